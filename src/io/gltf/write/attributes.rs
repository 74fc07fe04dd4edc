//! The vertex attributes of a GLB file, with the values that glTF allows them.

use std::io;

use glam::{Vec3, Vec4};

use crate::compute::{Backend, Job};
use crate::compute::{Scalar, Value};
use crate::edit::refitted_normals;
use crate::io::omissions::Omissions;
use crate::mesh::{Attribute, Domain, Material, Mesh, Role, linear_from_srgb};

/// By how much Khronos's validator lets a unit vector's length be off.
const UNIT_TOLERANCE: f32 = 5e-4;
/// A tangent that leans farther towards its normal has been left behind by an edit.
const TANGENT_LEAN: f32 = 0.01;

/// By glTF's names, positions first. It has no NaN, so an attribute with any stays an omission.
pub(super) fn attributes<'a>(
    mesh: &'a Mesh,
    omissions: &mut Omissions<'a>,
) -> io::Result<Vec<(String, Attribute)>> {
    let shared = &[Domain::Corner, Domain::Vertex][usize::from(mesh.count(Domain::Face) == 0)..];
    let is_finite = |found: &Attribute| {
        found.buffer().host::<f32>().is_ok_and(|all| all.iter().all(|x| x.is_finite()))
    };
    if !is_finite(mesh.positions()) {
        return Err(io::Error::other("GLB cannot hold positions that are not finite"));
    }
    let mut all = vec![("POSITION".to_owned(), mesh.positions().clone())];
    if let Some(normals) = omissions.take_role(shared, Role::Normal) {
        all.push(("NORMAL".into(), unit_normals(mesh, normals, &mut omissions.notes)?));
    }
    let is_float = |found: &Attribute| {
        found.value_type().scalar() == Scalar::F32 && found.value_type().is_number_or_vector()
    };
    let unwritable = omissions
        .take_all(|found| is_float(found) && shared.contains(&found.domain()) && !is_finite(found));
    for found in unwritable {
        let id = found.id().to_string();
        omissions
            .notes
            .push(format!("GLB cannot hold NaN or infinity, so {} is left out", id.escape_debug()));
    }
    // Sets must be numbered without gaps.
    for set in 0.. {
        let Some(uv) = omissions.take(shared, &Material::uv_name(set), <[f32; 2]>::TYPE) else {
            break;
        };
        all.push((format!("TEXCOORD_{set}"), uv.clone()));
    }
    for set in 0.. {
        let name = if set == 0 { "color".into() } else { format!("color_{set}") };
        let mut types = [<[f32; 3]>::TYPE, <[f32; 4]>::TYPE].into_iter();
        let Some(color) = types.find_map(|kind| omissions.take(shared, &name, kind)) else { break };
        if color.buffer().host::<f32>()?.iter().any(|part| !(0.0..=1.0).contains(part)) {
            omissions
                .notes
                .push(format!("GLB's colours run from 0 to 1, so {} was clamped", color.id()));
        }
        all.push((format!("COLOR_{set}"), color.clone()));
    }
    if all.iter().any(|found| found.0 == "NORMAL") {
        all.extend(
            omissions
                .take_role(shared, Role::Tangent)
                .map(|found| ("TANGENT".into(), found.clone())),
        );
    }
    // These names would be read back as the standard attributes.
    let is_own = |found: &Attribute| !["color", "normal", "uv"].contains(&found.name());
    let others = omissions
        .take_all(|found| found.domain() == Domain::Vertex && is_float(found) && is_own(found));
    all.extend(others.into_iter().map(|found| (format!("_{}", found.name()), found.clone())));
    Ok(all)
}

fn is_unit(vector: &Vec3) -> bool {
    (vector.length() - 1.0).abs() < UNIT_TOLERANCE
}

/// In `f64`, as the square of a tiny `f32` has few digits.
fn direction(vector: Vec3) -> Option<Vec3> {
    vector.as_dvec3().try_normalize().map(|unit| unit.as_vec3())
}

/// Those without a direction get that of the surface, or any if no face has them.
fn unit_normals(
    mesh: &Mesh,
    normals: &Attribute,
    notes: &mut Vec<String>,
) -> io::Result<Attribute> {
    let given = normals.values::<Vec3>()?;
    let missing = given.iter().filter(|normal| direction(**normal).is_none()).count();
    let refitted = (missing > 0)
        .then(|| refitted_normals(&mut Job::new(&Backend::Cpu), mesh, normals))
        .transpose()?;
    let refitted = refitted.as_ref().map_or(Ok(given), Attribute::values::<Vec3>)?;
    let changed = given.iter().filter(|normal| !is_unit(normal)).count();
    notes.extend((changed > 0).then(|| {
        format!("GLB's normals are unit vectors, so {changed} of {} were made so", normals.id())
    }));
    let unit = |(&own, &other): (&Vec3, &Vec3)| match is_unit(&own) {
        true => own,
        false => direction(own).or(direction(other)).unwrap_or(Vec3::Z),
    };
    Ok(Attribute::new(normals.domain(), "normal", given.iter().zip(refitted).map(unit).collect()))
}

/// Turns the numbers of the file's vertices into those that glTF means by `semantic`.
pub(super) fn convert(semantic: &str, floats: &mut [f32], width: usize, normals: &[f32]) {
    let elements = floats.chunks_mut(width);
    if semantic.starts_with("TEXCOORD_") {
        elements.for_each(|uv| uv[1] = 1.0 - uv[1]);
    } else if semantic.starts_with("COLOR_") {
        for color in elements {
            color.iter_mut().for_each(|part| *part = part.clamp(0.0, 1.0));
            color[..3].iter_mut().for_each(|part| *part = linear_from_srgb(*part));
        }
    } else if semantic == "TANGENT" {
        for (tangent, normal) in elements.zip(normals.chunks(3)) {
            let (given, normal) = (Vec4::from_slice(tangent), Vec3::from_slice(normal));
            let mut along = given.truncate();
            if !is_unit(&along) || along.dot(normal).abs() > TANGENT_LEAN {
                along =
                    direction(along.reject_from(normal)).unwrap_or(normal.any_orthonormal_vector());
            }
            along.extend(given.w.signum()).write_to_slice(tangent);
        }
    }
}
