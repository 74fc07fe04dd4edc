//! Holding the document where there is no window.

use std::time::Duration;

use crate::app::{Host, Remote, SavedView};
use crate::document::{Document, Reply};

struct Headless {
    document: Document,
    view: SavedView,
    /// That of the mesh whose element is picked.
    numbering: Option<u64>,
}

impl Headless {
    fn numbering(&self) -> Option<u64> {
        self.document.mesh().map(|mesh| mesh.numbering())
    }
}

impl Host for Headless {
    fn document(&mut self) -> &mut Document {
        &mut self.document
    }

    fn view(&self) -> SavedView {
        let mut view = self.view.clone();
        view.set_picked(view.picked().filter(|_| self.numbering == self.numbering()));
        view
    }

    fn set_view(&mut self, view: SavedView) {
        (self.view, self.numbering) = (view, self.numbering());
    }
}

/// Until the program has ended, and no file is half written.
pub(super) fn run(remote: &Remote, (document, view): (Document, SavedView)) {
    let mut host = Headless { document, view: SavedView::default(), numbering: None };
    host.set_view(view);
    while !remote.has_ended() || host.document.is_writing() {
        // The program has been told the replies to its commands.
        let replies = host.document.poll(true);
        host.view.wants_framing |= replies.iter().any(|reply| matches!(reply, Reply::Added(..)));
        remote.serve(&mut host);
        // Waiting for anything else on this thread may have used up a wake-up.
        std::thread::park_timeout(Duration::from_millis(500));
    }
}
