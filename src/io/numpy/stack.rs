//! Frames that lie along the first dimension of arrays, as in positions of T×N×3.

use super::{NpyArray, within};
use crate::Result;
use crate::compute::Job;
use crate::mesh::{Domain, Mesh};

#[derive(Clone, Debug)]
pub(crate) struct Stack {
    /// What all frames have in common.
    common: Mesh,
    /// With their names, the positions first.
    arrays: Vec<(String, NpyArray)>,
}

/// If there are several. Without faces to tell, F×3×3 is the corners of F triangles.
pub(super) fn frame_count(positions: &NpyArray, faces: Option<&NpyArray>) -> Option<usize> {
    let is_triangle = || faces.is_some_and(|faces| faces.indices_below(3, 3..=3).is_ok());
    match *positions.layout() {
        [frames, vertices, 3] if frames > 1 && (vertices != 3 || is_triangle()) => Some(frames),
        _ => None,
    }
}

/// Whether it has values for each of so many frames, in a number that `fits`.
pub(super) fn holds(array: &NpyArray, frames: usize, fits: impl Fn(usize) -> bool) -> bool {
    matches!(*array.layout(), [first, rows, ..] if first == frames && fits(rows))
}

impl Stack {
    pub(in crate::io) fn of(common: Mesh, arrays: Vec<(String, NpyArray)>) -> Option<Self> {
        (!arrays.is_empty()).then_some(Self { common, arrays })
    }

    /// A program's mesh with its attributes, and all its frames if it has several. A name without
    /// a domain keeps the one that it has in `earlier`.
    pub fn assemble(
        job: &mut Job,
        positions: NpyArray,
        faces: Option<NpyArray>,
        attributes: Vec<(String, NpyArray)>,
        earlier: Option<&Mesh>,
    ) -> Result<(Mesh, Option<Self>)> {
        let frames = frame_count(&positions, faces.as_ref());
        let mut arrays = Vec::from_iter(frames.map(|_| ("position".into(), positions.clone())));
        let first = if frames.is_some() { positions.slice(0)? } else { positions };
        let first = first.into_positions().map_err(|error| error.within("vertices"))?;
        let mut mesh = match faces {
            Some(faces) => faces.into_mesh(job, first).map_err(|error| error.within("faces"))?,
            None => Mesh::assembled(job, first, Vec::<u32>::new().into())?,
        };
        earlier.into_iter().try_for_each(|earlier| mesh.share_numbering(earlier))?;
        for (name, array) in attributes {
            // Before all else, as the frames may by chance be as many as the elements of a domain.
            let fits = |rows| Domain::ALL.iter().any(|&domain| mesh.count(domain) == rows);
            if frames.is_some_and(|frames| holds(&array, frames, fits)) {
                arrays.push((name, array));
                continue;
            }
            let meshes = [&mesh, earlier.unwrap_or(&mesh)];
            match array.clone().into_attribute_of(job, meshes, &name) {
                Ok(attribute) => mesh.assign(job, attribute)?,
                Err(_) if frames.is_some_and(|frames| holds(&array, frames, |_| true)) => {
                    arrays.push((name, array))
                }
                Err(error) => return Err(error.within(name)),
            }
        }
        match Self::of(mesh.clone(), arrays) {
            Some(stack) => Ok((stack.frame(job, 0)?, Some(stack))),
            None => Ok((mesh, None)),
        }
    }

    pub fn count(&self) -> usize {
        self.arrays[0].1.layout()[0]
    }

    /// Its arrays are copies, so what is uploaded of them goes when they do.
    pub fn frame(&self, job: &mut Job, index: usize) -> Result<Mesh> {
        let mut mesh = self.common.clone();
        for (name, array) in &self.arrays {
            let attribute = array.slice(index)?.into_attribute_of(job, [&self.common; 2], name);
            mesh.assign(job, attribute.map_err(|error| within(name, error))?)?;
        }
        Ok(mesh)
    }
}
