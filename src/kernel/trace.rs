//! What the threads of one element have read and written.

use std::fmt;

use crate::Finding;
use crate::mesh::Domain;

/// The result of [`Kernel::trace`](super::Kernel::trace).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trace {
    /// Whose threads these are. For a copy of a vertex or an edge at a joined seam, it is the first copy.
    pub element: (Domain, u32),
    /// In the order in which they happened.
    pub events: Vec<TraceEvent>,
    /// How many more there were than the 4,096 that are kept.
    pub omitted: usize,
    /// The check that the run failed, at this element or another.
    pub failure: Option<Finding>,
}

/// One thing that a thread did. It displays as in `read position[vertex 5] = (0, 1, 0)`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TraceEvent {
    /// Of the kernel file, from 1.
    pub line: usize,
    /// What it did.
    pub kind: TraceKind,
    /// To what, in words.
    pub parts: Vec<TracePart>,
}

/// The kinds of [`TraceEvent`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TraceKind {
    /// A pass has begun.
    Begin,
    /// Of an attribute, a macro property, a query or a surface.
    Read,
    /// Of an attribute or a macro property.
    Write,
    /// A `WATCH`.
    Watch,
    /// A check has failed.
    Fault,
}

/// A piece of the words for a [`TraceEvent`].
#[derive(Clone, Debug, PartialEq)]
pub enum TracePart {
    /// Plain text.
    Text(String),
    /// The number of an element of the running mesh.
    Element(Domain, u32),
}

impl TraceKind {
    /// `began`, `read`, `wrote`, `watch` or `fault`.
    pub fn name(self) -> &'static str {
        ["began", "read", "wrote", "watch", "fault"][self as usize]
    }
}

impl fmt::Display for TraceEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.kind.name())?;
        self.parts.iter().try_for_each(|part| match part {
            TracePart::Text(text) => f.write_str(text),
            TracePart::Element(_, index) => write!(f, "{index}"),
        })
    }
}
