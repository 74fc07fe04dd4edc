//! The faces as they are to be written: as their polygons, wherever reading those back gives the very
//! same triangles and values.

use super::rows::Values;
use crate::mesh::{Attribute, Domain, Mesh, cut_polygon};

/// For each polygon, one of the mesh's corners at each of its own.
pub(super) struct Outlines {
    starts: Vec<u32>,
    corners: Vec<u32>,
}

impl Outlines {
    /// `written` are the attributes that the file is to hold.
    pub fn new(mesh: &Mesh, written: &[&Attribute], most_corners: usize) -> std::io::Result<Self> {
        let values = |domain| {
            written
                .iter()
                .filter(|found| found.domain() == domain)
                .map(|found| Values::of(found))
                .collect::<Result<Vec<_>, _>>()
        };
        let (of_faces, of_corners) = (values(Domain::Face)?, values(Domain::Corner)?);
        let agree = |all: &[Values], a: usize, b: usize| {
            all.iter().all(|values| values.bytes_at(a) == values.bytes_at(b))
        };
        let points = mesh.points()?;
        let vertices = mesh.topology().faces().as_flattened();
        let is_faithful = |outline: &[usize], first: usize| {
            let (mut face, mut is_same) = (first, true);
            let places: Vec<_> =
                outline.iter().map(|&corner| points.at(vertices[corner])).collect();
            cut_polygon(&places, |triangle| {
                let mut pairs = (3 * face..).zip(triangle.map(|place| outline[place]));
                is_same &= agree(&of_faces, first, face)
                    && pairs.all(|(a, b)| vertices[a] == vertices[b] && agree(&of_corners, a, b));
                face += 1;
            });
            is_same
        };
        let mut outlines = Self { starts: vec![0], corners: Vec::with_capacity(vertices.len()) };
        let polygons = mesh.polygons();
        let mut first = 0;
        while 3 * first < vertices.len() {
            let count = polygons
                .map_or(1, |all| all[first..].iter().take_while(|&&own| own == all[first]).count());
            let corners = 3 * first..3 * (first + count);
            let mut guesses =
                [as_fan, as_tree].into_iter().filter(|_| count > 1 && count + 2 <= most_corners);
            let outline = guesses.find_map(|guess| {
                Some(guess(vertices, corners.clone()))
                    .filter(|found| found.len() == count + 2 && is_faithful(found, first))
            });
            match outline {
                Some(outline) => outlines.push(outline),
                None => {
                    for corner in corners.step_by(3) {
                        outlines.push(corner..corner + 3);
                    }
                }
            }
            first += count;
        }
        Ok(outlines)
    }

    fn push(&mut self, corners: impl IntoIterator<Item = usize>) {
        self.corners.extend(corners.into_iter().map(|corner| corner as u32));
        self.starts.push(self.corners.len() as u32);
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn corners(&self, polygon: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        let range = self.starts[polygon] as usize..self.starts[polygon + 1] as usize;
        self.corners[range].iter().map(|&corner| corner as usize)
    }

    /// The face that stands for it.
    pub fn face(&self, polygon: usize) -> usize {
        self.corners[self.starts[polygon] as usize] as usize / 3
    }
}

/// These two undo the two ways of [`cut_polygon`].
fn as_fan(_: &[u32], corners: std::ops::Range<usize>) -> Vec<usize> {
    [corners.start, corners.start + 1].into_iter().chain(corners.skip(2).step_by(3)).collect()
}

fn as_tree(vertices: &[u32], corners: std::ops::Range<usize>) -> Vec<usize> {
    let mut open = vec![[corners.start, corners.start + 2]];
    let mut next = corners.start;
    let mut outline = Vec::new();
    while let Some([first, last]) = open.pop() {
        if next < corners.end
            && [vertices[next], vertices[next + 2]] == [vertices[first], vertices[last]]
        {
            open.extend([[next + 1, last], [first, next + 1]]);
            next += 3;
        } else {
            outline.push(first);
        }
    }
    outline.push(corners.start + 2);
    outline
}
