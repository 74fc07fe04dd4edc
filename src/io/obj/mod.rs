//! Wavefront OBJ. Vertices are the `v` lines, whatever uv, normals, groups and materials do.

mod library;
mod mtl;
mod write;

use std::collections::BTreeSet;
use std::path::Path;

use super::colors::Colors;
use super::draft::Draft;
use super::labels::Labels;
use super::words::{Words, decode, quote};
use crate::compute::{Progress, Value};
use crate::mesh::Domain;
use crate::{Error, Result};
use mtl::MaterialReferences;
pub(super) use write::write;

const ABSENT: u32 = u32::MAX;
/// More would make a warning that nobody reads.
const MOST_IGNORED_KEYWORDS: usize = 8;

pub(super) fn read(bytes: &[u8], path: &Path, progress: &Progress) -> Result<Draft> {
    let text = decode(bytes);
    let mut words = Words::new(&text, progress);
    let mut reader = Reader::default();
    while let Some(keyword) = words.next_word()? {
        reader.statement(keyword, &mut words)?;
        words.finish_line();
    }
    if reader.colors.is_empty() {
        reader.add_polypaint(&text);
    }
    reader.finish(path, progress)
}

#[derive(Default)]
struct Reader {
    draft: Draft,
    colors: Colors,
    vertex_reach: Reach,
    uvs: Indexed<2>,
    normals: Indexed<3>,
    materials: MaterialReferences,
    groups: Labels,
    objects: Labels,
    has_smoothing_groups: bool,
    ignored: BTreeSet<String>,
}

impl Reader {
    fn statement(&mut self, keyword: &str, words: &mut Words) -> Result<()> {
        match keyword {
            "v" => {
                self.draft.points.push(words.point()?);
                // One more number is a weight, which only curves use.
                self.colors.set(self.draft.points.len() - 1, words.numbers(&mut [0.0; 4])?);
            }
            "vt" => {
                let uv = [words.number("u")?, words.optional_number()?.unwrap_or(0.0)];
                self.uvs.values.push(uv.map(|value| value as f32));
            }
            "vn" => {
                let normal = [words.number("x")?, words.number("y")?, words.number("z")?];
                self.normals.values.push(normal.map(|value| value as f32));
            }
            "f" => self.face(words)?,
            "usemtl" => self.materials.used.switch(words.rest(), self.draft.polygons.count()),
            "mtllib" => _ = self.materials.libraries.insert(words.rest().into()),
            "g" => self.groups.switch(words.rest(), self.draft.polygons.count()),
            "o" => self.objects.switch(words.rest(), self.draft.polygons.count()),
            "s" => {
                self.has_smoothing_groups |=
                    !["off", "0"].contains(&words.rest().to_lowercase().as_str())
            }
            _ if keyword.bytes().any(|byte| byte.is_ascii_uppercase()) => {
                return self.statement(&keyword.to_ascii_lowercase(), words);
            }
            // Such as `v1.0 2.0 3.0`: skipping it would shift every later index.
            _ if !keyword
                .bytes()
                .all(|byte| byte.is_ascii_alphabetic() || b"_2".contains(&byte)) =>
            {
                return Err(words.fault(format_args!("{} is not an OBJ keyword", quote(keyword))));
            }
            _ if self.ignored.len() < MOST_IGNORED_KEYWORDS => {
                self.ignored.insert(quote(keyword));
            }
            _ => {}
        }
        Ok(())
    }

    fn face(&mut self, words: &mut Words) -> Result<()> {
        while let Some(word) = words.word() {
            let Some([vertex, uv, normal]) = indices(word.as_bytes()) else {
                let forms = "v, v/vt, v//vn or v/vt/vn, counted from 1";
                return Err(words.fault(format_args!("{} is not a corner: {forms}", quote(word))));
            };
            let corners = &mut self.draft.polygons.corners;
            self.uvs.refer(corners.len(), uv, "uv", words)?;
            self.normals.refer(corners.len(), normal, "normal", words)?;
            let known = self.draft.points.len();
            corners.push(self.vertex_reach.resolve(vertex, known, "vertex", words)?);
        }
        let short = self.draft.polygons.open_corners() < 3;
        if short && words.remaining() == 0 {
            return Err(words.missing("the face has 3 corners"));
        }
        self.draft.polygons.close().map_err(|cause| words.fault(cause))
    }

    /// ZBrush's colours: comments `#MRGB` with eight hexadecimal digits a vertex, a mask and then
    /// red, green and blue.
    fn add_polypaint(&mut self, text: &str) {
        let lines = memchr::memmem::find_iter(text.as_bytes(), "#MRGB ").map(|at| &text[at + 6..]);
        let blocks = lines.filter_map(|rest| rest.split_ascii_whitespace().next());
        let entries = blocks.flat_map(|block| block.as_bytes().chunks_exact(8));
        let entries =
            entries.filter_map(|digits| u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok());
        let entries: Vec<_> =
            entries.map(|entry| entry.to_be_bytes().map(|byte| f32::from(byte) / 255.0)).collect();
        let (draft, count) = (&mut self.draft, entries.len());
        let vertices = draft.points.len();
        if count > 0 && count != vertices {
            draft.warn(format!("ignored {count} ZBrush colours, as there are {vertices} vertices"));
        } else if count > 0 {
            let colors = entries.iter().map(|&[_, red, green, blue]| [red, green, blue]);
            draft.add(Domain::Vertex, "color", colors.collect());
            if entries.iter().any(|entry| entry[0] < 1.0) {
                draft.add(Domain::Vertex, "mask", entries.iter().map(|entry| entry[0]).collect());
            }
        }
    }

    fn finish(self, path: &Path, progress: &Progress) -> Result<Draft> {
        let Self { mut draft, mut ignored, .. } = self;
        // Normals say all that smoothing groups do.
        if self.has_smoothing_groups && self.normals.values.is_empty() {
            ignored.insert(quote("s"));
        }
        let vertices = draft.points.len();
        self.vertex_reach.check(vertices, "vertex")?;
        self.uvs.add_to(&mut draft, "uv")?;
        self.normals.add_to(&mut draft, "normal")?;
        self.colors.add_to(&mut draft, Domain::Vertex, vertices);
        self.materials.add_to(&mut draft, path, progress)?;
        self.groups.add_to(&mut draft, "group");
        self.objects.add_to(&mut draft, "object");
        if !ignored.is_empty() {
            let keywords = Vec::from_iter(ignored).join(", ");
            draft.warn(format!("ignored the lines that start with {keywords}"));
        }
        Ok(draft)
    }
}

/// The three indices of `v/vt/vn`, with 0 for one that is left out.
#[inline]
fn indices(word: &[u8]) -> Option<[i64; 3]> {
    let mut indices = [0i64; 3];
    for (place, part) in word.split(|&byte| byte == b'/').enumerate() {
        let (sign, digits) = match part {
            [b'-', digits @ ..] if !digits.is_empty() => (-1, digits),
            [b'+', digits @ ..] | digits => (1, digits),
        };
        if digits.len() > 18 || !digits.iter().all(u8::is_ascii_digit) {
            return None;
        }
        let size = digits.iter().fold(0, |size, digit| 10 * size + i64::from(digit - b'0'));
        *indices.get_mut(place)? = sign * size;
    }
    (indices[0] != 0).then_some(indices)
}

/// The highest index that was used before its item was defined, and its line. The item may follow.
#[derive(Default)]
struct Reach(Option<(i64, usize)>);

impl Reach {
    #[inline]
    fn resolve(&mut self, index: i64, known: usize, what: &str, words: &Words) -> Result<u32> {
        if index < -(known as i64) {
            let cause = format_args!("{what} index {index} is out of range: {known} come before");
            return Err(words.fault(cause));
        }
        if index > known as i64 && self.0.is_none_or(|(highest, _)| index > highest) {
            self.0 = Some((index, words.line()));
        }
        Ok(if index < 0 { known as i64 + index } else { index - 1 } as u32)
    }

    fn check(&self, total: usize, what: &str) -> Result<()> {
        match self.0 {
            Some((index, line)) if index > total as i64 => Err(Error::Invalid(format!(
                "line {line}: {what} index {index} is out of range: the file has {total}"
            ))),
            _ => Ok(()),
        }
    }
}

/// Values that corners refer to by an index of their own.
#[derive(Default)]
struct Indexed<const N: usize> {
    values: Vec<[f32; N]>,
    /// Stays empty until a corner has one.
    of_corner: Vec<u32>,
    reach: Reach,
}

impl<const N: usize> Indexed<N>
where
    [f32; N]: Value,
{
    #[inline]
    fn refer(&mut self, corner: usize, index: i64, what: &str, words: &Words) -> Result<()> {
        if index != 0 {
            self.of_corner.resize(corner, ABSENT);
            self.of_corner.push(self.reach.resolve(index, self.values.len(), what, words)?);
        }
        Ok(())
    }

    /// On the vertices if all corners of each agree, else on the corners. Missing ones are zero.
    fn add_to(mut self, draft: &mut Draft, name: &str) -> Result<()> {
        let corners = &draft.polygons.corners;
        let vertices = draft.points.len();
        if self.of_corner.is_empty() {
            // Point clouds, and some exporters, pair them with the vertices by order.
            if self.values.len() == vertices {
                draft.add(Domain::Vertex, name, self.values);
            } else if !self.values.is_empty() {
                draft.warn(format!("ignored {name} values that no face uses"));
            }
            return Ok(());
        }
        if self.values.is_empty() {
            draft.warn(format!("faces refer to {name} values, but the file has none"));
            return Ok(());
        }
        self.reach.check(self.values.len(), name)?;
        self.of_corner.resize(corners.len(), ABSENT);
        match self.of_corner.iter().filter(|&&index| index == ABSENT).count() {
            0 => {}
            missing => draft.warnings.push(format!("{missing} corners have no {name}, and got 0")),
        }

        let value = |&index: &u32| self.values.get(index as usize).copied().unwrap_or([0.0; N]);
        // If they are listed as the vertices are, those of unused vertices are kept too.
        let is_in_step = self.values.len() == vertices && self.of_corner == *corners;
        let mut of_vertex =
            if is_in_step { (0..vertices as u32).collect() } else { vec![ABSENT; vertices] };
        let uses = || corners.iter().map(|&vertex| vertex as usize).zip(&self.of_corner);
        for (vertex, &index) in uses() {
            of_vertex[vertex] = index;
        }
        let bits = |index| value(index).map(f32::to_bits);
        let agree = uses().all(|(vertex, index)| bits(&of_vertex[vertex]) == bits(index));
        let (domain, indices) =
            if agree { (Domain::Vertex, &of_vertex) } else { (Domain::Corner, &self.of_corner) };
        draft.add(domain, name, indices.iter().map(value).collect());
        Ok(())
    }
}
