//! OFF, and its variants with uv (`ST`), colours (`C`) and normals (`N`).

use std::io::{self, Write};

use super::colors::Colors;
use super::draft::Draft;
use super::outlines::Outlines;
use super::rows::{Values, positions_for_text, put, write_lines};
use super::words::{Words, decode, quote};
use crate::Result;
use crate::compute::Progress;
use crate::mesh::{Attribute, Domain, Mesh};

pub(super) fn read(bytes: &[u8], progress: &Progress) -> Result<Draft> {
    let text = decode(bytes);
    let words = &mut Words::new(&text, progress);
    let (variant, vertices, faces) = header(words)?;
    let mut draft = Draft::default();

    let (mut normals, mut uvs, mut colors) = (Vec::new(), Vec::new(), Colors::default());
    for vertex in 0..vertices {
        words.start_record("vertex", vertex, vertices)?;
        draft.points.push(words.point()?);
        if variant.contains('N') {
            let mut number = || words.number("the normal").map(|value| value as f32);
            normals.push([number()?, number()?, number()?]);
        }
        let mut numbers = [0.0; 6];
        let mut numbers = words.numbers(&mut numbers)?;
        if variant.contains("ST") {
            let (before, uv) =
                numbers.split_last_chunk::<2>().ok_or_else(|| words.missing("uv"))?;
            uvs.push(uv.map(|value| value as f32));
            numbers = before;
        }
        if variant.contains('C') {
            colors.set(vertex, numbers);
        }
        words.finish_line();
    }
    colors.add_to(&mut draft, Domain::Vertex, vertices);
    let found = [
        Attribute::new(Domain::Vertex, "normal", normals),
        Attribute::new(Domain::Vertex, "uv", uvs),
    ];
    draft.attributes.extend(found.into_iter().filter(|attribute| attribute.count() > 0));

    let mut colors = Colors::default();
    for face in 0..faces {
        words.start_record("face", face, faces)?;
        for _ in 0..words.count("the number of corners")? {
            // A record may go on in the next line.
            let index = words.advance().and_then(|_| words.count("a vertex index"))?;
            if index >= vertices {
                let cause =
                    format_args!("vertex index {index} is out of range: the file has {vertices}");
                return Err(words.fault(cause));
            }
            draft.polygons.corners.push(index as u32);
        }
        draft.polygons.close().map_err(|cause| words.fault(cause))?;
        colors.set(face, words.numbers(&mut [0.0; 4])?);
        words.finish_line();
    }
    colors.add_to(&mut draft, Domain::Face, faces);
    if words.advance()? {
        let line = words.line();
        draft.warn(format!("ignored what follows the last declared face, from line {line}"));
    }
    Ok(draft)
}

/// The letters before `OFF`, and the numbers of vertices and faces.
fn header(words: &mut Words) -> Result<(String, usize, usize)> {
    let keyword = words.next_word()?.unwrap_or_default().to_uppercase();
    let is_known = |variant: &str| variant.chars().all(|letter| "STCN".contains(letter));
    let Some((variant, glued)) = keyword.split_once("OFF").filter(|parts| is_known(parts.0)) else {
        let cause = format_args!("expected OFF, COFF, NOFF or STOFF, not {}", quote(&keyword));
        return Err(words.fault(cause));
    };
    let mut count = |what| words.advance().and_then(|_| words.count(what));
    // ModelNet's files have no blank between the keyword and the first count.
    let vertices = glued.parse().or_else(|_| count("the number of vertices"))?;
    let faces = count("the number of faces")?;
    words.finish_line();
    Ok((variant.into(), vertices, faces))
}

/// Without colours or normals: few programs read those variants.
pub(super) fn write(out: &mut impl Write, mesh: &Mesh) -> io::Result<()> {
    let positions = positions_for_text(mesh)?;
    let outlines = Outlines::new(mesh, &[], usize::MAX)?;
    let values = Values::of(&positions)?;
    let vertices = mesh.topology().faces().as_flattened();
    writeln!(out, "OFF\n{} {} 0", positions.count(), outlines.count())?;
    write_lines(out, positions.count(), |line, vertex| values.put(line, b' ', vertex))?;
    write_lines(out, outlines.count(), |line, polygon| {
        put(line, outlines.corners(polygon).len());
        for corner in outlines.corners(polygon) {
            put(line, format_args!(" {}", vertices[corner]));
        }
    })
}
