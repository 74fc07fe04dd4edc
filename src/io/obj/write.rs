//! OBJ, with its materials and their textures in files beside it.

use std::collections::HashMap;
use std::io::{self, Write};

use super::library::{is_from_mtl, write_library};
use crate::compute::Value;
use crate::io::materials::placed_uv;
use crate::io::omissions::Omissions;
use crate::io::outlines::Outlines;
use crate::io::rows::{Values, as_word, positions_for_text, put, write_lines};
use crate::io::saving::SideFiles;
use crate::mesh::{Attribute, Domain, Mesh, Role};

const SHARED: [Domain; 2] = [Domain::Corner, Domain::Vertex];

pub(in crate::io) fn write(
    out: &mut impl Write,
    mesh: &Mesh,
    side_files: &mut SideFiles,
    omissions: &mut Omissions,
) -> io::Result<()> {
    let color = omissions.take(&[Domain::Vertex], "color", <[f32; 3]>::TYPE);
    let placed = placed_uv(mesh, |material| !is_from_mtl(material))?;
    let indexed = [
        placed.as_ref().or(omissions.take_role(&SHARED, Role::Uv)),
        omissions.take_role(&SHARED, Role::Normal),
    ];
    let labels = [("o", "object"), ("g", "group"), ("usemtl", "material")]
        .map(|(keyword, name)| Some((keyword, omissions.take(&[Domain::Face], name, i32::TYPE)?)));
    writeln!(out, "# meshlens")?;
    if let Some(name) = write_library(mesh, side_files, omissions)? {
        writeln!(out, "mtllib {name}")?;
    }
    omissions.has_names = false;

    let positions = positions_for_text(mesh)?;
    let columns =
        [&positions].into_iter().chain(color).map(Values::of).collect::<io::Result<Vec<_>>>()?;
    write_lines(out, positions.count(), |line, vertex| {
        line.push(b'v');
        for values in &columns {
            values.put(line, b' ', vertex);
        }
    })?;
    let [uvs, normals] = [(indexed[0], "vt"), (indexed[1], "vn")]
        .map(|(found, keyword)| found.map(|found| write_indexed(out, mesh, found, keyword)));
    let (uvs, normals) = (uvs.transpose()?, normals.transpose()?);

    let written: Vec<_> =
        indexed.into_iter().chain(labels.map(|found| Some(found?.1))).flatten().collect();
    let outlines = Outlines::new(mesh, &written, usize::MAX)?;
    let vertices = mesh.topology().faces().as_flattened();
    let labels = labels
        .into_iter()
        .flatten()
        .map(|(keyword, found)| Ok((keyword, found, found.values::<i32>()?)));
    let labels = labels.collect::<io::Result<Vec<_>>>()?;
    let given = indexed[1].map(|found| found.values::<[f32; 3]>()).transpose()?.unwrap_or_default();
    let is_on_vertices = indexed[1].is_some_and(|found| found.domain() == Domain::Vertex);
    let lacks_normal = |corner: usize| {
        given[if is_on_vertices { vertices[corner] as usize } else { corner }] == [0.0; 3]
    };
    write_lines(out, outlines.count(), |line, polygon| {
        for &(keyword, attribute, values) in &labels {
            let own = values[outlines.face(polygon)];
            if own != polygon.checked_sub(1).map_or(-1, |before| values[outlines.face(before)]) {
                put(line, format_args!("{keyword} {}\n", name_of(mesh, attribute, own)));
            }
        }
        line.push(b'f');
        // Zero stands for a normal that the face never had.
        let normals = normals.as_ref().filter(|_| !outlines.corners(polygon).all(lacks_normal));
        for corner in outlines.corners(polygon) {
            put(line, format_args!(" {}", vertices[corner] + 1));
            match [uvs.as_ref(), normals].map(|all| all.map(|all| all[corner] + 1)) {
                [Some(uv), Some(normal)] => put(line, format_args!("/{uv}/{normal}")),
                [Some(uv), None] => put(line, format_args!("/{uv}")),
                [None, Some(normal)] => put(line, format_args!("//{normal}")),
                [None, None] => {}
            }
        }
    })
}

pub(super) fn name_of(mesh: &Mesh, attribute: &Attribute, label: i32) -> String {
    let known = mesh.materials().name_of(attribute, label.into());
    let on_one_line = |name: &str| name.split(' ').map(as_word).collect::<Vec<_>>().join(" ");
    known.map_or(format!("{}_{label}", attribute.name()), on_one_line)
}

/// Those of vertices in their order; those of corners once each. Gives each corner's line.
fn write_indexed(
    out: &mut impl Write,
    mesh: &Mesh,
    attribute: &Attribute,
    keyword: &str,
) -> io::Result<Vec<u32>> {
    let (values, mut elements) = (Values::of(attribute)?, Vec::new());
    let lines = if attribute.domain() == Domain::Vertex {
        elements.extend(0..attribute.count());
        mesh.topology().faces().as_flattened().to_vec()
    } else {
        let mut known = HashMap::<_, _, foldhash::fast::RandomState>::default();
        let line_of = |corner| {
            *known.entry(values.bytes_at(corner)).or_insert_with(|| {
                elements.push(corner);
                elements.len() as u32 - 1
            })
        };
        (0..attribute.count()).map(line_of).collect()
    };
    write_lines(out, elements.len(), |line, row| {
        line.extend(keyword.bytes());
        values.put(line, b' ', elements[row]);
    })?;
    Ok(lines)
}
