//! The keys that mean more in the editor than in a plain field.

use egui::{Event, Key, Ui};

use super::{Buffer, CodeView, Offer};
use crate::app::editor::completion::Completion;
use crate::app::editor::edits;
use crate::mesh::Mesh;

impl CodeView {
    /// Several may come in one slow frame, so any that follows a plain one waits until the field has
    /// taken that.
    pub(super) fn take_keys(&mut self, ui: &Ui, buffer: &mut Buffer, mesh: Option<&Mesh>) {
        if !ui.memory(|memory| memory.has_focus(buffer.id)) {
            return self.waiting.clear();
        }
        let is_typing = |event: &mut Event| {
            matches!(
                event,
                Event::Text(_) | Event::Key { .. } | Event::Paste(_) | Event::Cut | Event::Copy
            )
        };
        ui.input_mut(|input| self.waiting.extend(input.events.extract_if(.., is_typing)));
        let mut plain = Vec::new();
        while let Some(event) = self.waiting.pop_front() {
            let (key, held) = match &event {
                Event::Key { key, pressed: true, modifiers, .. } => (Some(*key), *modifiers),
                Event::Text(text) if text == "}" => {
                    (Some(Key::CloseCurlyBracket), egui::Modifiers::NONE)
                }
                _ => (None, egui::Modifiers::NONE),
            };
            let is_own = match key {
                Some(Key::Enter | Key::Tab) => !held.command,
                Some(Key::Space) => held.ctrl,
                Some(Key::ArrowUp | Key::ArrowDown | Key::Escape) => self.offer.is_some(),
                Some(Key::CloseCurlyBracket) => matches!(event, Event::Text(_)),
                _ => false,
            };
            match key.filter(|_| is_own) {
                Some(_)
                    if plain
                        .iter()
                        .any(|earlier| !matches!(earlier, Event::Key { pressed: false, .. })) =>
                {
                    self.waiting.push_front(event);
                    ui.ctx().request_repaint();
                    break;
                }
                Some(key) if self.act_on(ui, (key, held.shift), buffer, mesh) => {}
                _ => {
                    self.follow_typing(&event);
                    plain.push(event);
                }
            }
        }
        ui.input_mut(|input| input.events.extend(plain));
    }

    /// Typing a word starts an offer, and leaving the word ends it.
    fn follow_typing(&mut self, event: &Event) {
        match event {
            Event::Text(text) => {
                let goes_on = text.ends_with(|c: char| c.is_alphanumeric() || "_.".contains(c));
                self.offer =
                    goes_on.then(|| Offer { chosen: None, ..self.offer.unwrap_or_default() });
            }
            Event::Key {
                key:
                    Key::ArrowLeft
                    | Key::ArrowRight
                    | Key::ArrowUp
                    | Key::ArrowDown
                    | Key::Home
                    | Key::End,
                pressed: true,
                ..
            }
            | Event::Paste(_) => self.offer = None,
            _ => {}
        }
    }

    /// Tells whether the key was of any use.
    fn act_on(
        &mut self,
        ui: &Ui,
        (key, is_shifted): (Key, bool),
        buffer: &mut Buffer,
        mesh: Option<&Mesh>,
    ) -> bool {
        let (completion, offer) =
            (self.completion(buffer, mesh), self.offer.take().unwrap_or_default());
        match (key, completion) {
            (Key::Space, _) => self.offer = Some(Offer { is_asked: true, chosen: None }),
            (Key::ArrowUp | Key::ArrowDown, Some((Completion { candidates, .. }, chosen))) => {
                let step = if key == Key::ArrowUp { candidates.len() - 1 } else { 1 };
                self.offer =
                    Some(Offer { chosen: Some((chosen + step) % candidates.len()), ..offer });
            }
            (Key::Tab | Key::Enter, Some((completion, chosen)))
                if key == Key::Tab || offer.chosen.is_some() =>
            {
                buffer.edit(ui, |text, _| completion.accept(text, chosen))
            }
            (Key::Escape, Some(_)) => {}
            (Key::Tab, _) => {
                buffer.edit(ui, if is_shifted { edits::outdent } else { edits::indent })
            }
            (Key::Enter, _) => buffer.edit(ui, edits::break_line),
            (Key::CloseCurlyBracket, _) => buffer.edit(ui, edits::close_block),
            _ => return false,
        }
        true
    }
}
