//! The kinds of element, and the queries between them. `build.rs` shares this file: use only `std`.

use std::fmt;

/// A kind of mesh element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Domain {
    /// Vertices, in the file's order.
    Vertex,
    /// The distinct pairs (lower vertex, higher vertex), ascending.
    Edge,
    /// Triangles, in the file's order.
    Face,
    /// Corner `i` of face `f` is number `3f + i`.
    Corner,
}

impl Domain {
    /// Every domain.
    pub const ALL: [Self; 4] = [Self::Vertex, Self::Edge, Self::Face, Self::Corner];

    /// `"vertex"`, `"edge"`, `"face"` or `"corner"`.
    pub fn name(self) -> &'static str {
        ["vertex", "edge", "face", "corner"][self as usize]
    }

    /// The name's plural.
    pub fn plural(self) -> &'static str {
        ["vertices", "edges", "faces", "corners"][self as usize]
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A relation from each element of one domain, the seed, to its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Query {
    /// The faces around a vertex, ascending.
    VF,
    /// An edge's lower and higher vertex.
    EV,
    /// A face's vertices, as in the file.
    FV,
    /// A face's edges: entry `i` joins corners `i` and `i + 1`. Stored as `edge << 1 | dir`, where
    /// `dir` is 0 if the face runs from the edge's lower vertex to its higher.
    FE,
}

impl Query {
    /// Every query.
    pub const ALL: &[Self] = &[Self::VF, Self::EV, Self::FV, Self::FE];

    /// The domain of the seeds.
    pub fn seed(self) -> Domain {
        match self {
            Self::VF => Domain::Vertex,
            Self::EV => Domain::Edge,
            Self::FV | Self::FE => Domain::Face,
        }
    }

    /// The domain of the neighbours.
    pub fn neighbour(self) -> Domain {
        match self {
            Self::EV | Self::FV => Domain::Vertex,
            Self::FE => Domain::Edge,
            Self::VF => Domain::Face,
        }
    }

    /// The number of neighbours, where every seed has the same.
    pub fn width(self) -> Option<usize> {
        match self {
            Self::EV => Some(2),
            Self::FV | Self::FE => Some(3),
            Self::VF => None,
        }
    }
}
