//! The editor's tabs: one for each kernel that is open.

use super::Live;
use crate::app::Workspace;
use crate::app::editor::KernelText;

impl Live {
    /// In their order.
    pub fn tabs(&self) -> impl Iterator<Item = &KernelText> {
        let (before, after) = self.others.split_at(self.place);
        before.iter().chain([&self.editor]).chain(after)
    }

    /// Goes to the tab of its file, or gives it a new one. That replaces a template that was not changed.
    pub fn edit(&mut self, mut text: KernelText, workspace: &mut Workspace) {
        let known = self.tabs().position(|tab| tab.path.is_some() && tab.path == text.path);
        if let Some(place) = known {
            return self.go_to_tab(place, workspace);
        }
        let is_kept = self.editor.is_edited() || self.editor.path.is_some();
        if is_kept {
            self.others.insert(self.place, self.editor.clone());
            self.place += 1;
        }
        let is_free = |name: &String| {
            text.path.is_some() || self.others.iter().all(|other| other.name != *name)
        };
        let numbered = (2..).map(|number| format!("{}_{number}", text.name));
        text.name =
            [text.name.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
        self.open_tab(text, workspace);
    }

    pub fn go_to_tab(&mut self, place: usize, workspace: &mut Workspace) {
        self.others.insert(self.place, self.editor.clone());
        self.place = place;
        let text = self.others.remove(place);
        self.open_tab(text, workspace);
    }

    /// The open one, with any changes. The last is replaced by a template.
    pub fn close_tab(&mut self, workspace: &mut Workspace) {
        self.place = self.place.min(self.others.len().saturating_sub(1));
        let next = if self.others.is_empty() {
            KernelText::default()
        } else {
            self.others.remove(self.place)
        };
        self.open_tab(next, workspace);
    }

    fn open_tab(&mut self, text: KernelText, workspace: &mut Workspace) {
        (self.editor, self.offered, self.is_closing) = (text, None, false);
        workspace.mistakes = None;
        self.choose_editor();
        self.look_at_files(workspace);
    }
}
