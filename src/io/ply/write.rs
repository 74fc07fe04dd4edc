//! PLY with every attribute. Positions, normals, colours and uv get the names that other programs
//! look for.
//!
//! meshio knows no elements but vertices and faces, and no list but the vertices of a face; so values
//! of corners and edges are properties of their faces, apart from the uv that MeshLab needs as a
//! list. meshio and trimesh misread a binary file unless
//! its faces are all alike and have nothing else; so any other is written as text.

use std::io::{self, Write};

use super::textures::{TEXTURE_NUMBER, write_textures};
use super::{CORNER, SIDE};
use crate::compute::{Scalar, ValueType};
use crate::io::materials::placed_uv;
use crate::io::omissions::Omissions;
use crate::io::outlines::Outlines;
use crate::io::rows::{Values, as_word, positions_for_text, put, write_lines};
use crate::io::saving::SideFiles;
use crate::mesh::{Attribute, Domain, Mesh, Role};

/// Enough of the names that readers give a meaning to keep a user's attributes from getting one.
const RESERVED: &str = "x y z nx ny nz s t v g red green blue alpha diffuse_green diffuse_alpha \
    texture_v texture_t texcoord vertex_indices vertex_index vertex1 vertex2";
/// Every face has properties for as many corners as the largest.
const MOST_CORNERS_WITH_VALUES: usize = 8;

/// The properties of one attribute.
struct Block {
    kind: &'static str,
    names: Vec<String>,
    /// Those of the kind `uchar` are held as `u32`.
    values: Attribute,
}

impl Block {
    fn new(values: &Attribute, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let kind = match values.value_type().scalar() {
            Scalar::F32 => "float",
            Scalar::F64 => "double",
            Scalar::I32 => "int",
            Scalar::U32 => "uint",
        };
        Self { kind, names: names.into_iter().map(Into::into).collect(), values: values.clone() }
    }
}

fn declare(out: &mut impl Write, blocks: &[Block], prefix: &str) -> io::Result<()> {
    for Block { kind, names, .. } in blocks {
        for name in names {
            writeln!(out, "property {kind} {prefix}{name}")?;
        }
    }
    Ok(())
}

pub(in crate::io) fn write(
    out: &mut impl Write,
    mesh: &Mesh,
    side_files: &mut SideFiles,
    omissions: &mut Omissions,
) -> io::Result<()> {
    let (textures, texture_numbers) = write_textures(mesh, side_files, omissions)?;
    let placed = placed_uv(mesh, |_| true)?;
    let is_uv = |found: &Attribute| found.is_standard(Role::Uv);
    let mut attributes = omissions.take_all(|_| true);
    attributes.retain(|found| placed.is_none() || !is_uv(found));
    attributes.retain(|found| texture_numbers.is_none() || found.name() != TEXTURE_NUMBER);
    attributes.extend(placed.iter().chain(&texture_numbers));
    let has = |domain| attributes.iter().any(|found| found.domain() == domain);
    let most_corners = if has(Domain::Edge) {
        3
    } else if has(Domain::Corner) {
        MOST_CORNERS_WITH_VALUES
    } else {
        255
    };
    let outlines = Outlines::new(mesh, &attributes, most_corners)?;
    let sizes = || (0..outlines.count()).map(|polygon| outlines.corners(polygon).len());
    let largest = sizes().max().unwrap_or(3);
    // Reading numbers polygons in order, if any is no triangle. Any other numbers must be written.
    let is_implied = |all: &[u32]| {
        largest > 3
            && (0..outlines.count()).all(|polygon| all[outlines.face(polygon)] as usize == polygon)
    };
    attributes.extend(
        mesh.polygons().filter(|all| !is_implied(all)).and(mesh.get(Domain::Face, "polygon")),
    );

    let is_text = attributes.iter().any(|found| found.domain() != Domain::Vertex)
        || sizes().any(|size| size != largest);
    let positions =
        if is_text { positions_for_text(mesh)? } else { mesh.absolute(mesh.positions())? };
    let mut blocks: [Vec<Block>; 4] = Default::default();
    blocks[0].push(Block::new(&positions, ["x", "y", "z"]));
    let corner_uv =
        attributes.extract_if(.., |found| found.domain() == Domain::Corner && is_uv(found)).next();
    for found in &attributes {
        add_blocks(&mut blocks[found.domain() as usize], found, &mut omissions.notes)?;
    }
    let [of_vertices, of_edges, of_faces, of_corners] = &blocks;

    let format = if is_text { "ascii" } else { "binary_little_endian" };
    writeln!(out, "ply\nformat {format} 1.0\ncomment meshlens")?;
    textures.iter().try_for_each(|name| writeln!(out, "comment TextureFile {name}"))?;
    writeln!(out, "element vertex {}", positions.count())?;
    declare(out, of_vertices, "")?;
    writeln!(out, "element face {}\nproperty list uchar int vertex_indices", outlines.count())?;
    if corner_uv.is_some() {
        writeln!(out, "property list uchar float texcoord")?;
    }
    declare(out, of_faces, "")?;
    for (blocks, word) in [(of_corners, CORNER), (of_edges, SIDE)] {
        for place in 0..largest {
            declare(out, blocks, &format!("{word}{place}_"))?;
        }
    }
    writeln!(out, "end_header")?;
    if is_text {
        text_body(out, mesh, (&blocks, corner_uv), (&outlines, largest))
    } else {
        binary_body(out, mesh, of_vertices, &outlines)
    }
}

fn values_of(blocks: &[Block]) -> io::Result<Vec<Values<'_>>> {
    blocks.iter().map(|block| Values::of(&block.values)).collect()
}

fn binary_body(
    out: &mut impl Write,
    mesh: &Mesh,
    blocks: &[Block],
    outlines: &Outlines,
) -> io::Result<()> {
    let all = values_of(blocks)?;
    let vertices = mesh.topology().faces().as_flattened();
    let mut record = Vec::new();
    for vertex in 0..mesh.count(Domain::Vertex) {
        record.clear();
        for (block, values) in blocks.iter().zip(&all) {
            let step = if block.kind == "uchar" { 4 } else { 1 };
            record.extend(values.bytes_at(vertex).iter().step_by(step));
        }
        out.write_all(&record)?;
    }
    for mut corners in (0..outlines.count()).map(|polygon| outlines.corners(polygon)) {
        out.write_all(&[corners.len() as u8])?;
        corners.try_for_each(|corner| out.write_all(&vertices[corner].to_le_bytes()))?;
    }
    Ok(())
}

fn text_body(
    out: &mut impl Write,
    mesh: &Mesh,
    (blocks, corner_uv): (&[Vec<Block>; 4], Option<&Attribute>),
    (outlines, largest): (&Outlines, usize),
) -> io::Result<()> {
    let on = |domain: Domain| values_of(&blocks[domain as usize]);
    let (of_vertices, of_edges) = (on(Domain::Vertex)?, on(Domain::Edge)?);
    let (of_faces, of_corners) = (on(Domain::Face)?, on(Domain::Corner)?);
    let vertices = mesh.topology().faces().as_flattened();
    let corner_uv = corner_uv.map(Values::of).transpose()?;
    let sides = if of_edges.is_empty() { &[] } else { mesh.topology().face_edges().as_flattened() };
    let put_all = |line: &mut Vec<u8>, all: &[Values], element| {
        for values in all {
            values.put(line, b' ', element);
        }
    };
    write_lines(out, mesh.count(Domain::Vertex), |line, vertex| {
        put_all(line, &of_vertices, vertex)
    })?;
    write_lines(out, outlines.count(), |line, polygon| {
        let corners = outlines.corners(polygon);
        put(line, corners.len());
        for corner in corners.clone() {
            put(line, format_args!(" {}", vertices[corner]));
        }
        if let Some(uv) = corner_uv {
            put(line, format_args!(" {}", 2 * corners.len()));
            corners.clone().for_each(|corner| uv.put(line, b' ', corner));
        }
        put_all(line, &of_faces, outlines.face(polygon));
        for corner in corners.clone().cycle().take(largest) {
            put_all(line, &of_corners, corner);
        }
        for side in corners.filter_map(|corner| sides.get(corner)) {
            put_all(line, &of_edges, *side as usize >> 1);
        }
    })
}

fn add_blocks(
    blocks: &mut Vec<Block>,
    attribute: &Attribute,
    notes: &mut Vec<String>,
) -> io::Result<()> {
    let (domain, value_type) = (attribute.domain(), attribute.value_type());
    // Only one attribute can have the properties that are usual for a role.
    let is = |role: Role| attribute.is_standard(role) && attribute.name() == role.name();
    if is(Role::Color) {
        let values = attribute.buffer().host::<f32>()?;
        let width = value_type.components();
        let bytes: Vec<u32> =
            values.iter().map(|value| ((value * 255.0).round() as u8).into()).collect();
        let is_exact = values
            .iter()
            .zip(&bytes)
            .all(|(value, &byte)| (byte as f32 / 255.0).to_bits() == value.to_bits())
            && (width == 3 || bytes.iter().skip(3).step_by(4).any(|&alpha| alpha != 255));
        let bytes =
            Attribute::from_buffer(domain, "", ValueType::new(Scalar::U32, width), bytes.into());
        blocks.push(Block {
            kind: "uchar",
            ..Block::new(&bytes, ["red", "green", "blue", "alpha"].into_iter().take(width))
        });
        if is_exact {
            return Ok(());
        }
    }
    blocks.push(match domain {
        _ if is(Role::Normal) => Block::new(attribute, ["nx", "ny", "nz"]),
        Domain::Vertex if is(Role::Uv) => Block::new(attribute, ["s", "t"]),
        _ => Block::new(attribute, property_names(attribute, blocks, notes)),
    });
    Ok(())
}

/// Single words that no earlier property has, and that no reader takes for something else.
fn property_names(
    attribute: &Attribute,
    earlier: &[Block],
    notes: &mut Vec<String>,
) -> Vec<String> {
    let value_type = attribute.value_type();
    let names = |stem: &str| {
        Vec::from_iter((0..value_type.components()).map(|i| value_type.heading(stem, '_', i)))
    };
    let is_taken = |name: &String| {
        name.is_empty()
            || RESERVED.split(' ').any(|reserved| reserved.eq_ignore_ascii_case(name))
            || earlier.iter().any(|block| block.names.contains(name))
    };
    let mut stem = as_word(attribute.name());
    if attribute.domain() == Domain::Face
        && [CORNER, SIDE].iter().any(|word| stem.starts_with(&format!("{word}0_")))
    {
        stem.insert(0, '_');
    }
    // As the next component of what stands before it, it would be read as part of a vector.
    let is_component = |name: &String| {
        let parts = name.rsplit_once('_').filter(|_| value_type.components() == 1);
        parts.is_some_and(|(stem, end)| {
            let is_numbered =
                end.strip_prefix(['e', 'm']).is_some_and(|rest| rest.parse::<u8>().is_ok());
            (is_numbered || ["y", "z", "w"].contains(&end))
                && earlier.last().is_some_and(|block| block.names[0].starts_with(stem))
        })
    };
    while names(&stem).iter().any(|name| is_taken(name) || is_component(name)) {
        stem.push('_');
    }
    if stem != attribute.name() {
        notes.push(format!("{:?} is written as `{stem}`", attribute.id().to_string()));
    }
    names(&stem)
}
