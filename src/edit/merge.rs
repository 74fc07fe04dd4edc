//! Appending one mesh to another, with the attributes and materials of both.

use glam::{DVec3, DVec4};

use super::{Selection, check_size, converted};
use crate::compute::passes::{lists, merge, points};
use crate::compute::{Buffer, Channel, Column, Job, Scalar, Value, ValueType, Writable};
use crate::mesh::{Attribute, Domain, Mesh, Placement, RESIDUAL, Role, Topology};
use crate::{Result, error::refuse};

/// The elements of `other` follow those of `mesh`. Where only one has an attribute, the other's
/// elements get NaN, or what [`filler`] says. Macro properties are those of `mesh`.
pub fn merge(job: &mut Job, mesh: &Mesh, other: &Mesh) -> Result<Mesh> {
    let [mut mesh, mut other] = [Selection::removed_from(mesh)?, Selection::removed_from(other)?];
    check_size((mesh.count(Domain::Face) + other.count(Domain::Face)) as f64, 100)?;
    adapt(job, &mut mesh, &other)?;
    adapt(job, &mut other, &mesh)?;
    let parts = [&mesh, &other];
    let mut merged = joined_shape(job, parts)?;
    let mut materials = mesh.materials().clone();
    let only_other = other.attributes().iter().filter(|found| !has(&mesh, found));
    for found in mesh.attributes().iter().chain(only_other) {
        if found.is_position() || found.name() == RESIDUAL {
            continue;
        }
        let pair = parts.map(|part| part.get(found.domain(), found.name()));
        let is_named = |part: &&Mesh| part.materials().names.contains_key(found.name());
        let is_numbered = found.domain() == Domain::Face
            && found.value_type().scalar().is_integer()
            && (["material", "polygon"].contains(&found.name()) || parts.iter().any(is_named));
        let mut raise = 0;
        if is_numbered {
            let last = pair[0].map(|own| own.summary(job, Channel::Component(0))).transpose()?;
            let used = last.and_then(|found| found.max).map_or(0.0, |last| last.value + 1.0);
            raise = materials.append(other.materials(), found.name(), used as usize);
        }
        let kinds = pair.map(|own| own.unwrap_or(found).value_type());
        let scalar = match kinds.map(|kind| kind.scalar()) {
            [a, b] if a == b => a,
            [a, b] if a.is_integer() && b.is_integer() && is_numbered => a,
            _ => Scalar::F64,
        };
        if kinds[0].rows() != kinds[1].rows() {
            refuse!(
                "{} holds {} in one mesh and {} in the other: rename one of them",
                found.id(),
                kinds[0],
                kinds[1]
            );
        }
        let kind =
            kinds[usize::from(kinds[1].components() > kinds[0].components())].with_scalar(scalar);
        let columns = pair.map(|own| own.map(|own| own.column(Channel::Magnitude)));
        let counts = parts.map(|part| part.count(found.domain()));
        let values = joined(job, columns, counts, kind, filler(found.role(), scalar), raise)?;
        let both = Attribute::from_buffer(found.domain(), found.name(), kind, values);
        merged.insert(both.with_role(found.role()))?;
    }
    mesh.macros().iter().for_each(|property| merged.insert_macro(property.clone()));
    Ok(merged.with_materials(materials))
}

fn has(mesh: &Mesh, like: &Attribute) -> bool {
    mesh.get(like.domain(), like.name()).is_some()
}

/// Gives `mesh` what it must have where `other` has it: polygon numbers, and normals, uv and colours
/// on corners.
fn adapt(job: &mut Job, mesh: &mut Mesh, other: &Mesh) -> Result<()> {
    if other.polygon_numbers().is_some() && mesh.polygon_numbers().is_none() {
        let numbers = Writable::counting(job, mesh.count(Domain::Face))?.freeze();
        mesh.insert(Attribute::from_buffer(Domain::Face, "polygon", u32::TYPE, numbers))?;
    }
    for found in mesh.attributes().to_vec() {
        let is_on_corners = |mesh: &Mesh| mesh.get(Domain::Corner, found.name()).is_some();
        if [Role::Normal, Role::Tangent, Role::Uv, Role::Color].contains(&found.role())
            && is_on_corners(other)
            && !is_on_corners(mesh)
            && !has(other, &found)
            && mesh.count(Domain::Face) > 0
        {
            let on_corners = converted(job, mesh, &found, Domain::Corner)?;
            mesh.remove(found.id())?;
            mesh.insert(on_corners.with_role(found.role()))?;
        }
    }
    Ok(())
}

/// What stands for no value. It keeps files that need a sound one sound.
fn filler(role: Role, scalar: Scalar) -> DVec4 {
    match (role, scalar) {
        (Role::Color, _) => DVec4::ONE,
        (Role::Tangent, _) => DVec4::new(1.0, 0.0, 0.0, 1.0),
        (Role::Label, Scalar::I32) => DVec4::NEG_ONE,
        (Role::Uv | Role::Normal, _) | (_, Scalar::I32 | Scalar::U32) => DVec4::ZERO,
        _ => DVec4::NAN,
    }
}

fn joined_shape(job: &mut Job, parts: [&Mesh; 2]) -> Result<Mesh> {
    let [vertices, corners] =
        [Domain::Vertex, Domain::Corner].map(|domain| parts.map(|part| part.count(domain)));
    let columns = parts.map(|part| Some(Column::of(part.topology().corners(), Scalar::U32)));
    let corners = joined(job, columns, corners, u32::TYPE, DVec4::ZERO, vertices[0])?;
    let [first, second] = parts.map(|part| {
        points::absolute(job, part.count(Domain::Vertex), part.point_arrays(), part.origin())
    });
    let all = lists::joined(job, 6 * (vertices[0] + vertices[1]), &first?, Some(&second?))?;
    let topology = Topology::trusted(vertices[0] + vertices[1], corners)?;
    let origin = Some(parts[0].origin());
    let placement = Placement::new(job, &all, |job| topology.some_edges(job), origin)?;
    placement.apply_to(Mesh::without_positions(topology))
}

/// The second's numbers are raised by `raise`.
fn joined(
    job: &mut Job,
    columns: [Option<Column>; 2],
    counts: [usize; 2],
    kind: ValueType,
    filler: DVec4,
    raise: usize,
) -> Result<Buffer> {
    let mut values =
        Writable::unfilled(job, "the merged mesh", (counts[0] + counts[1]) * kind.size())?;
    let (scalar, components) = (kind.scalar() as usize, kind.components());
    let (most, last): (DVec3, _) = (filler.truncate(), filler.w);
    for (part, (first, raise)) in [(0, 0), (counts[0], raise)].into_iter().enumerate() {
        let (count, column) = (counts[part], columns[part]);
        merge::write_part(
            job,
            count,
            column,
            first,
            scalar,
            components,
            most,
            last,
            raise,
            &mut values,
        )?;
    }
    Ok(values.freeze())
}
