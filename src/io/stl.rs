//! STL, text and binary. Exactly equal positions are welded, and numbered as they first appear.

use std::hash::BuildHasher;
use std::io::{self, Write};

use glam::Vec3;
use hashbrown::HashTable;

use super::colors::Colors;
use super::draft::{Draft, check_point};
use super::omissions::Omissions;
use super::rows::{Values, put, write_lines};
use super::words::{Words, decode, quote};
use crate::compute::Progress;
use crate::mesh::{Domain, Mesh, Role};
use crate::{Error, Result, error::refuse};

const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;

pub(super) fn read(bytes: &[u8], progress: &Progress) -> Result<Draft> {
    let declared = bytes.get(80..HEADER_BYTES).map(bytemuck::pod_read_unaligned::<[u8; 4]>);
    let declared = declared.map(|count| u32::from_le_bytes(count) as usize);
    // Binary headers may start with "solid" too, but only they fit the length or hold a NUL.
    let start = decode(&bytes[..bytes.len().min(1024)]).to_lowercase();
    let is_text = declared.is_none_or(|count| bytes.len() != HEADER_BYTES + count * FACET_BYTES)
        && (start.contains("solid") || start.trim_start().starts_with("facet"))
        && !start.contains('\0');
    let mut reader = Reader::default();
    match declared {
        _ if is_text => reader.text(&mut Words::new(&decode(bytes), progress))?,
        Some(count) => reader.binary(bytes, count, progress)?,
        None => refuse!("it neither starts with `solid` nor is long enough to be binary STL"),
    }
    let Reader { mut draft, normals, .. } = reader;
    if normals.iter().any(|&normal| normal != [0.0; 3]) {
        draft.add(Domain::Face, "normal", normals);
    }
    Ok(draft)
}

#[derive(Default)]
struct Reader {
    draft: Draft,
    /// Indices into the points, which keeps the table small enough for the cache.
    numbers: HashTable<u32>,
    hasher: foldhash::fast::RandomState,
    normals: Vec<[f32; 3]>,
}

impl Reader {
    #[inline]
    fn corner(&mut self, point: [f64; 3]) {
        // Adding zero turns -0 into 0.
        let hash = |point: [f64; 3]| {
            let [x, y, z] = point.map(|x| (x + 0.0).to_bits());
            self.hasher.hash_one((x, y, z))
        };
        let points = &mut self.draft.points;
        let entry = self.numbers.entry(
            hash(point),
            |&known| points[known as usize] == point,
            |&known| hash(points[known as usize]),
        );
        let vertex = entry.or_insert_with(|| {
            points.push(point);
            points.len() as u32 - 1
        });
        self.draft.polygons.corners.push(*vertex.get());
    }

    fn binary(&mut self, bytes: &[u8], count: usize, progress: &Progress) -> Result<()> {
        let (header, body) = bytes.split_at(HEADER_BYTES);
        let facets = body.as_chunks::<FACET_BYTES>().0;
        if facets.len() < count {
            let (length, found) = (bytes.len(), facets.len());
            refuse!(
                "the file ends early, at byte {length}: {count} triangles are declared, but \
                 only {found} are there"
            );
        }
        if body.len() > count * FACET_BYTES {
            let extra = body.len() - count * FACET_BYTES;
            self.draft.warn(format!("ignored {extra} bytes after the last triangle"));
        }
        let is_materialise = memchr::memmem::find(header, b"COLOR=").is_some();
        let mut colors = Colors::default();
        // A closed surface has half as many vertices as faces.
        self.numbers = HashTable::with_capacity(count / 2 + 2);
        self.draft.points.reserve(count / 2 + 2);
        self.draft.polygons.corners.reserve(3 * count);
        self.normals.reserve(count);
        for (index, facet) in facets[..count].iter().enumerate() {
            if index.is_multiple_of(1 << 16) {
                progress.report("welding", index, count)?;
            }
            let floats = facet.as_chunks::<4>().0;
            let vector = |at: usize| [0, 1, 2].map(|i| f32::from_le_bytes(floats[3 * at + i]));
            let fault = |cause| Error::Invalid(format!("triangle {index}: {cause}"));
            for corner in 1..4 {
                self.corner(check_point(vector(corner).map(f64::from)).map_err(fault)?);
            }
            self.draft.polygons.close().map_err(fault)?;
            self.normals.push(vector(0));
            if let Some(color) = color(u16::from_le_bytes([facet[48], facet[49]]), is_materialise) {
                colors.set(index, &color);
            }
        }
        colors.add_to(&mut self.draft, Domain::Face, count);
        Ok(())
    }

    fn text(&mut self, words: &mut Words) -> Result<()> {
        let (mut normal, mut is_in_solid) = (None, false);
        while let Some(word) = words.next_word()? {
            // Some exporters write `end loop`, `end facet` and `end solid`.
            let ended = if word.eq_ignore_ascii_case("end") { words.word() } else { None };
            let is = |keyword: &str| match ended {
                Some(word) => {
                    keyword.strip_prefix("end").is_some_and(|rest| word.eq_ignore_ascii_case(rest))
                }
                None => word.eq_ignore_ascii_case(keyword),
            };
            if is("vertex") && normal.is_some() {
                self.corner(words.point()?);
            } else if is("facet") && normal.is_none() {
                normal = Some([0.0; 3]);
            } else if is("normal") && normal.is_some() {
                // Some exporters write `-1.#IND` for the normal of a facet without area.
                let mut number = || words.number("the normal").map_or(f32::NAN, |x| x as f32);
                normal = Some([number(), number(), number()]);
            } else if is("endfacet") && normal.is_some() {
                self.draft.polygons.close().map_err(|cause| words.fault(cause))?;
                self.normals.extend(normal.take());
            } else if (is("solid") || is("endsolid")) && normal.is_none() {
                is_in_solid = is("solid");
                // Its name, unless the facets follow on the same line.
                words.skip_line_until(|word, next| {
                    word.eq_ignore_ascii_case("facet") && next.eq_ignore_ascii_case("normal")
                });
            } else if !(is("outer") || is("loop") || is("endloop")) {
                return Err(words.fault(format_args!("{} is not expected here", quote(word))));
            }
        }
        if is_in_solid || normal.is_some() {
            return Err(words.missing("`endsolid`"));
        }
        Ok(())
    }
}

/// Five bits each. Materialise puts red lowest and clears the top bit; VisCAM does the opposite.
fn color(bits: u16, is_materialise: bool) -> Option<[f64; 3]> {
    let shifts = if is_materialise { [0, 5, 10] } else { [10, 5, 0] };
    ((bits >> 15 == 0) == is_materialise).then(|| shifts.map(|s| f64::from(bits >> s & 31) / 31.0))
}

/// Binary, unless the mesh lies so far out that it needs the digits of text.
pub(super) fn write(
    out: &mut impl Write,
    mesh: &Mesh,
    omissions: &mut Omissions,
) -> io::Result<()> {
    let points = mesh.positions().values::<Vec3>()?;
    let faces = mesh.topology().faces();
    if faces.is_empty() {
        return Err(io::Error::other("STL holds only faces, and the mesh has none"));
    }
    let loss = "STL holds loose triangles, so the vertices' numbers, unused vertices and polygons \
                are lost";
    omissions.notes.push(loss.into());
    // A facet's normal follows from its corners, whatever the mesh holds.
    omissions.take_role(&[Domain::Face], Role::Normal);
    let exact = mesh.points()?;
    let corners = |face: usize| faces[face].map(|vertex| points[vertex as usize]);
    let normal = |face: usize| {
        let [a, b, c] = faces[face].map(|vertex| exact.at(vertex));
        (b - a).cross(c - a).normalize_or_zero().as_vec3()
    };
    if !mesh.needs_doubles() {
        write!(out, "{:80}", "meshlens")?;
        out.write_all(&(faces.len() as u32).to_le_bytes())?;
        return (0..faces.len()).try_for_each(|face| {
            let [a, b, c] = corners(face);
            out.write_all(bytemuck::bytes_of(&[normal(face), a, b, c]))?;
            out.write_all(&[0; 2])
        });
    }
    let positions = mesh.absolute(mesh.positions())?;
    let values = Values::of(&positions)?;
    writeln!(out, "solid meshlens")?;
    write_lines(out, faces.len(), |line, face| {
        let Vec3 { x, y, z } = normal(face);
        put(line, format_args!("facet normal {x} {y} {z}\nouter loop"));
        for vertex in faces[face] {
            line.extend(b"\nvertex");
            values.put(line, b' ', vertex as usize);
        }
        line.extend(b"\nendloop\nendfacet");
    })?;
    writeln!(out, "endsolid meshlens")
}
