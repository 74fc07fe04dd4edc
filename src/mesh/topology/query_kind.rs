//! The queries between the kinds of element. `build/main.rs` shares this file: use only `std`.

use crate::mesh::Domain;

/// A relation from each element of one domain, the seed, to its neighbours. All are defined on any
/// mesh, and their order is the same in every run and on both back ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Query {
    /// The vertices around a vertex, ascending. Entry `i` is the far end of entry `i` of `VE`.
    VV,
    /// The edges at a vertex, ascending.
    VE,
    /// The faces around a vertex, ascending.
    VF,
    /// An edge's lower and higher vertex.
    EV,
    /// The faces on an edge, ascending.
    EF,
    /// `[v0, a, v1, b]`: the edge's ends, the vertex `a` opposite it in the face that runs from
    /// `v0` to `v1`, and `b` in the face that runs back. Of several such faces, the one with the
    /// lowest number is used. If all faces run one way, the second fills the other place. A
    /// place without a face holds an invalid handle.
    EVDiamond,
    /// A face's vertices, as in the file.
    FV,
    /// A face's edges: entry `i` joins corners `i` and `i + 1`. Stored as `edge << 1 | dir`, where
    /// `dir` is 0 if the face runs from the edge's lower vertex to its higher.
    FE,
    /// For each of a face's three edges in turn, every other face on it.
    FF,
    /// `VV` in the order of `OrientedVF`, each vertex where it first appears.
    OrientedVV,
    /// `VE` in the order of `OrientedVV`.
    OrientedVE,
    /// `VF` in the faces' winding order. Open fans come first, each from its boundary; a closed
    /// one starts at its lowest face.
    OrientedVF,
}

impl Query {
    /// Every query.
    pub const ALL: &[Self] = &[
        Self::VV,
        Self::VE,
        Self::VF,
        Self::EV,
        Self::EF,
        Self::EVDiamond,
        Self::FV,
        Self::FE,
        Self::FF,
        Self::OrientedVV,
        Self::OrientedVE,
        Self::OrientedVF,
    ];

    /// The domain of the seeds.
    pub fn seed(self) -> Domain {
        match self {
            Self::EV | Self::EF | Self::EVDiamond => Domain::Edge,
            Self::FV | Self::FE | Self::FF => Domain::Face,
            _ => Domain::Vertex,
        }
    }

    /// The domain of the neighbours.
    pub fn neighbour(self) -> Domain {
        match self {
            Self::VE | Self::FE | Self::OrientedVE => Domain::Edge,
            Self::VF | Self::EF | Self::FF | Self::OrientedVF => Domain::Face,
            _ => Domain::Vertex,
        }
    }

    /// The number of neighbours, where every seed has the same.
    pub(crate) fn width(self) -> Option<usize> {
        match self {
            Self::EV => Some(2),
            Self::FV | Self::FE => Some(3),
            Self::EVDiamond => Some(4),
            _ => None,
        }
    }
}
