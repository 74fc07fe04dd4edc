//! Everything that a menu or a key can ask for, each with its words and its shortcut.

use egui::{Key, KeyboardShortcut, Modifiers, Ui};

use super::App;
use super::files::Purpose;
use crate::render::{Style, UpAxis};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Command {
    Open,
    OpenPath,
    Export,
    Quit,
    Undo,
    Redo,
    Run,
    Cancel,
    Frame,
    Style(Style),
    ToggleEdges,
    Up(UpAxis),
    ToggleTheme,
    Help,
}

const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);
const PLAIN: Modifiers = Modifiers::NONE;

/// Command, label, keys and tooltip. Redo stands before Undo, whose keys are part of its own.
#[rustfmt::skip]
const TABLE: [(Command, &str, Modifiers, Key, &str); 18] = [
    (Command::Open, "Open…", CTRL, Key::O, "Choose a mesh file"),
    (Command::OpenPath, "Open path…", CTRL, Key::L, "Type the path of a mesh file"),
    (Command::Export, "Export…", CTRL, Key::E, "Write the mesh and its attributes as PLY or NPZ"),
    (Command::Quit, "Quit", CTRL, Key::Q, "Close the window"),
    (Command::Redo, "Redo", CTRL_SHIFT, Key::Z, "Go forward one step"),
    (Command::Undo, "Undo", CTRL, Key::Z, "Go back one step"),
    (Command::Run, "Run", CTRL, Key::Enter, "Run the chosen operator"),
    (Command::Cancel, "Cancel", PLAIN, Key::Escape, "Stop the running work, or clear the pick"),
    (Command::Frame, "Frame mesh", PLAIN, Key::F, "Fit the whole mesh in the view"),
    (Command::Style(Style::Smooth), "Smooth", PLAIN, Key::Num1, "Shade with vertex normals"),
    (Command::Style(Style::Flat), "Flat", PLAIN, Key::Num2, "Shade each face with its own normal"),
    (Command::Style(Style::Wireframe), "Wireframe", PLAIN, Key::Num3, "Draw the edges alone"),
    (Command::ToggleEdges, "Edges", PLAIN, Key::E, "Draw the edges over the surface"),
    (Command::Up(UpAxis::X), "X up", PLAIN, Key::X, "Stand the mesh on its x axis"),
    (Command::Up(UpAxis::Y), "Y up", PLAIN, Key::Y, "Stand the mesh on its y axis"),
    (Command::Up(UpAxis::Z), "Z up", PLAIN, Key::Z, "Stand the mesh on its z axis"),
    (Command::ToggleTheme, "Light theme", PLAIN, Key::T, "Switch between dark and light"),
    (Command::Help, "Mouse and keys", PLAIN, Key::F1, "List the controls"),
];

impl Command {
    pub const STYLES: [Self; 3] =
        [Self::Style(Style::Smooth), Self::Style(Style::Flat), Self::Style(Style::Wireframe)];
    pub const UP_AXES: [Self; 3] = [Self::Up(UpAxis::X), Self::Up(UpAxis::Y), Self::Up(UpAxis::Z)];

    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().map(|row| row.0)
    }

    fn row(self) -> (&'static str, KeyboardShortcut, &'static str) {
        let &(_, label, modifiers, key, tip) =
            TABLE.iter().find(|row| row.0 == self).expect("all are listed");
        (label, KeyboardShortcut::new(modifiers, key), tip)
    }

    pub fn label(self) -> &'static str {
        self.row().0
    }

    pub fn description(self) -> &'static str {
        self.row().2
    }

    pub fn keys(self, context: &egui::Context) -> String {
        context.format_shortcut(&self.row().1)
    }

    pub fn tooltip(self, context: &egui::Context) -> String {
        format!("{} ({})", self.description(), self.keys(context))
    }

    /// The command whose keys were pressed. Text fields and menus keep the keys that they use.
    pub fn pressed(context: &egui::Context) -> Option<Self> {
        let is_typing = context.text_edit_focused() || egui::Popup::is_any_open(context);
        Self::all().find(|&command| {
            let shortcut = command.row().1;
            let is_theirs =
                shortcut.modifiers == PLAIN || matches!(command, Self::Undo | Self::Redo);
            !(is_typing && is_theirs)
                && context.input_mut(|input| input.consume_shortcut(&shortcut))
        })
    }

    pub fn menu_item(self, ui: &mut Ui, is_enabled: bool, is_on: bool) -> Option<Self> {
        let button =
            egui::Button::selectable(is_on, self.label()).shortcut_text(self.keys(ui.ctx()));
        ui.add_enabled(is_enabled, button)
            .on_hover_text(self.description())
            .clicked()
            .then_some(self)
    }

    pub fn execute(self, app: &mut App, context: &egui::Context) {
        let App { workspace, settings, .. } = app;
        let position = workspace.document().map_or(0, |document| document.position());
        match self {
            Self::Open => app.files.choose(context, Purpose::Open),
            Self::OpenPath => app.files.ask_for_path(Purpose::Open),
            Self::Export => app.files.choose(context, Purpose::Export),
            Self::Quit => context.send_viewport_cmd(egui::ViewportCommand::Close),
            Self::Undo => workspace.go_to(position.saturating_sub(1)),
            Self::Redo => workspace.go_to(position + 1),
            Self::Run => app.operators.run(workspace),
            Self::Cancel if app.shows_help => app.shows_help = false,
            Self::Cancel => workspace.cancel(),
            Self::Frame => app.viewport.frame(workspace),
            Self::Style(style) => settings.style = style,
            Self::ToggleEdges => settings.draws_edges ^= true,
            Self::Up(axis) => settings.up_axis = axis,
            Self::ToggleTheme => {
                settings.is_light ^= true;
                context.set_theme(settings.theme());
            }
            Self::Help => app.shows_help ^= true,
        }
    }
}
