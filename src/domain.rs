//! The kinds of element, which errors name too. `build/main.rs` shares this file: use only `std`.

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

    /// The one of this [name](Self::name).
    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|domain| domain.name() == name)
    }

    /// The name's plural.
    pub(crate) fn plural(self) -> &'static str {
        ["vertices", "edges", "faces", "corners"][self as usize]
    }

    /// The name, or its plural, to follow this number.
    pub(crate) fn noun(self, count: usize) -> &'static str {
        if count == 1 { self.name() } else { self.plural() }
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// For a noun with a regular plural, as in "1 border" and "2 borders".
pub(crate) fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
