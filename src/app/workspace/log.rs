//! Errors, warnings and what kernels printed.

use crate::Finding;
use crate::mesh::{Domain, Mesh};

/// Play can add to the log at every frame.
const MOST_ENTRIES: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Printed,
    Note,
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub severity: Severity,
    pub text: String,
    /// An element, and the faces among which it has that number.
    place: Option<((Domain, u32), u64)>,
}

impl Entry {
    /// The element that it is about, unless `mesh` numbers its elements otherwise.
    pub fn element_in(&self, mesh: &Mesh) -> Option<(Domain, u32)> {
        let ((domain, index), faces) = self.place?;
        (faces == mesh.numbering()).then_some((domain, index))
    }
}

#[derive(Default)]
pub struct Log {
    entries: Vec<Entry>,
    /// The entries from this one on have not been dismissed.
    first_unread: usize,
}

impl Log {
    /// An entry that is there already moves to the end.
    pub fn add(&mut self, severity: Severity, finding: Finding, mesh: Option<&Mesh>) {
        let entry = Entry {
            severity,
            text: finding.message,
            place: finding.element.zip(mesh.map(Mesh::numbering)),
        };
        let oldest = (self.entries.len() >= MOST_ENTRIES).then_some(0);
        if let Some(at) = self.entries.iter().position(|earlier| *earlier == entry).or(oldest) {
            self.entries.remove(at);
            self.first_unread -= usize::from(at < self.first_unread);
        }
        self.entries.push(entry);
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn unread(&self) -> &[Entry] {
        &self.entries[self.first_unread..]
    }

    /// If the newest message passes the test.
    pub fn dismiss_if(&mut self, test: impl Fn(&str) -> bool) {
        if self.unread().last().is_some_and(|entry| test(&entry.text)) {
            self.dismiss();
        }
    }

    pub fn dismiss(&mut self) {
        self.first_unread = self.entries.len();
    }
}
