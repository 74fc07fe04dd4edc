//! Errors, warnings and notes, on their way into the log.

use super::{Question, Workspace};
use crate::app::log::{Entry, Severity};
use crate::document::Document;
use crate::{Error, Finding};

impl Workspace {
    pub(in crate::app) fn fail(&mut self, error: Error) {
        self.queued = Default::default();
        self.after_saving = None;
        if matches!(error, Error::Check(_) | Error::Compile(_)) {
            self.kernel_error = Some(error.clone());
        }
        match error {
            Error::Untrusted(_) if self.intent.is_some() => {
                self.question = self.intent.take().map(Question::Trust)
            }
            Error::Cancelled => self.report(Severity::Note, error.to_string().into()),
            Error::Check(finding) => self.report(Severity::Error, finding),
            _ => self.report(Severity::Error, error.to_string().into()),
        }
    }

    pub(in crate::app) fn warn(&mut self, text: String) {
        self.report(Severity::Warning, text.into());
    }

    pub(super) fn report(&mut self, severity: Severity, finding: Finding) {
        let mesh = self.document.as_ref().map(Document::mesh);
        self.log.add(severity, finding, mesh);
        self.context.request_repaint();
    }

    pub fn log(&self) -> &[Entry] {
        self.log.entries()
    }

    pub(in crate::app) fn unread(&self) -> &[Entry] {
        self.log.unread()
    }

    pub(in crate::app) fn dismiss(&mut self) {
        self.log.dismiss();
    }

    /// If the newest message passes the test.
    pub(in crate::app) fn dismiss_if(&mut self, test: impl Fn(&str) -> bool) {
        if self.unread().last().is_some_and(|entry| test(&entry.text)) {
            self.dismiss();
        }
    }
}
