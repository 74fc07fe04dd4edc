//! Binary PLY with every attribute. Positions, normals, colours and uv get the names that other
//! programs look for; edges and corners get elements of their own.

use std::borrow::Cow;
use std::io::{self, Write};

use super::SUFFIXES;
use crate::Result;
use crate::compute::{Scalar, Value};
use crate::mesh::{Attribute, Domain, Mesh};

/// Enough of the names that readers give a meaning to keep a user's attributes from getting one.
const RESERVED: &str = "x y z nx ny nz s t v g red green blue alpha diffuse_green diffuse_alpha \
    texture_v texture_t texcoord vertex_indices vertex_index vertex1 vertex2";

/// Some consecutive properties, and their bytes for every record.
struct Block<'a> {
    declarations: Vec<String>,
    /// A list's length, which precedes its values in each record.
    length: Option<u8>,
    bytes: Cow<'a, [u8]>,
}

impl<'a> Block<'a> {
    fn scalars(kind: &str, names: &[impl AsRef<str>], bytes: impl Into<Cow<'a, [u8]>>) -> Self {
        let declarations = names.iter().map(|name| format!("{kind} {}", name.as_ref())).collect();
        Self { declarations, length: None, bytes: bytes.into() }
    }

    fn list(kind: &str, name: &str, length: u8, bytes: &'a [u8]) -> Self {
        let declarations = vec![format!("list uchar {kind} {name}")];
        Self { declarations, length: Some(length), bytes: bytes.into() }
    }
}

pub(in crate::io) fn write(out: &mut impl Write, mesh: &Mesh) -> io::Result<Vec<String>> {
    let positions = mesh.absolute(mesh.positions()).map_err(io::Error::other)?;
    let left_out =
        |name| format!("PLY cannot hold macro.{name}, so it is left out: write an NPZ file");
    let mut warnings = mesh.macros().iter().map(|property| left_out(property.name())).collect();
    let elements = plan(mesh, &positions, &mut warnings).map_err(io::Error::other)?;
    let elements = || {
        let order = [Domain::Vertex, Domain::Face, Domain::Edge, Domain::Corner].into_iter();
        order.map(|domain| (domain, &elements[domain as usize])).filter(|e| !e.1.is_empty())
    };

    let order = if cfg!(target_endian = "big") { "big" } else { "little" };
    writeln!(out, "ply\nformat binary_{order}_endian 1.0\ncomment meshlens")?;
    for (domain, blocks) in elements() {
        writeln!(out, "element {domain} {}", mesh.count(domain))?;
        for declaration in blocks.iter().flat_map(|block| &block.declarations) {
            writeln!(out, "property {declaration}")?;
        }
    }
    writeln!(out, "end_header")?;
    for (domain, blocks) in elements() {
        let count = mesh.count(domain);
        let sizes: Vec<_> = blocks.iter().map(|block| block.bytes.len() / count.max(1)).collect();
        for record in 0..count {
            for (block, &size) in blocks.iter().zip(&sizes) {
                out.write_all(block.length.as_slice())?;
                out.write_all(&block.bytes[record * size..][..size])?;
            }
        }
    }
    Ok(warnings)
}

/// The blocks of each domain.
fn plan<'a>(
    mesh: &'a Mesh,
    positions: &'a Attribute,
    warnings: &mut Vec<String>,
) -> Result<[Vec<Block<'a>>; 4]> {
    let mut elements: [Vec<Block>; 4] = Default::default();
    let coordinates =
        Block::scalars(type_name(positions), &["x", "y", "z"], positions.buffer().host()?);
    elements[Domain::Vertex as usize].push(coordinates);
    let corners = bytemuck::cast_slice(mesh.topology().faces());
    elements[Domain::Face as usize].push(Block::list("int", "vertex_indices", 3, corners));
    if mesh.attributes().iter().any(|found| found.domain() == Domain::Edge) {
        let ends: &[u8] = bytemuck::cast_slice(mesh.topology().edges());
        elements[Domain::Edge as usize].push(Block::scalars("int", &["vertex1", "vertex2"], ends));
    }

    for attribute in &mesh.attributes()[1..] {
        let (domain, value_type) = (attribute.domain(), attribute.value_type());
        let bytes: &[u8] = attribute.buffer().host()?;
        let is = |name: &str, wanted| attribute.name() == name && value_type == wanted;
        if domain == Domain::Corner && is("uv", <[f32; 2]>::TYPE) {
            elements[Domain::Face as usize].push(Block::list("float", "texcoord", 6, bytes));
            continue;
        }
        let blocks = &mut elements[domain as usize];
        if is("color", <[f32; 3]>::TYPE) || is("color", <[f32; 4]>::TYPE) {
            let (block, is_exact) =
                color_bytes(attribute.buffer().host()?, value_type.components());
            blocks.push(block);
            if is_exact {
                continue;
            }
        }
        let names = match domain {
            _ if is("normal", <[f32; 3]>::TYPE) => ["nx", "ny", "nz"].map(String::from).to_vec(),
            Domain::Vertex if is("uv", <[f32; 2]>::TYPE) => ["s", "t"].map(String::from).to_vec(),
            _ => property_names(attribute, blocks, warnings),
        };
        blocks.push(Block::scalars(type_name(attribute), &names, bytes));
    }
    Ok(elements)
}

/// The colours as bytes, and whether reading those gives back the very same attribute.
fn color_bytes(values: &[f32], components: usize) -> (Block<'static>, bool) {
    let bytes: Vec<u8> = values.iter().map(|value| (value * 255.0).round() as u8).collect();
    let is_exact =
        values.iter().zip(&bytes).all(|(&value, &byte)| f32::from(byte) / 255.0 == value)
            && (components == 3 || bytes.iter().skip(3).step_by(4).any(|&alpha| alpha != 255));
    (Block::scalars("uchar", &["red", "green", "blue", "alpha"][..components], bytes), is_exact)
}

/// Single words that no earlier property has, and that no reader takes for something else.
fn property_names(
    attribute: &Attribute,
    earlier: &[Block],
    warnings: &mut Vec<String>,
) -> Vec<String> {
    let suffixes = match attribute.value_type().components() {
        1 => &[""],
        components => &SUFFIXES[..components],
    };
    let names = |stem: &str| suffixes.iter().map(|s| format!("{stem}{s}")).collect::<Vec<_>>();
    let is_taken = |name: &String| {
        let mut declarations = earlier.iter().flat_map(|block| &block.declarations);
        name.is_empty()
            || RESERVED.split(' ').any(|reserved| reserved.eq_ignore_ascii_case(name))
            || declarations.any(|declaration| declaration.rsplit(' ').next() == Some(name))
    };
    let mut stem = attribute.name().replace(|c: char| c.is_whitespace() || c.is_control(), "_");
    while names(&stem).iter().any(is_taken) {
        stem.push('_');
    }
    if stem != attribute.name() {
        warnings.push(format!("{:?} is written as `{stem}`", attribute.id().to_string()));
    }
    names(&stem)
}

fn type_name(attribute: &Attribute) -> &'static str {
    match attribute.value_type().scalar() {
        Scalar::F32 => "float",
        Scalar::F64 => "double",
        Scalar::I32 => "int",
        Scalar::U32 => "uint",
    }
}
