//! Everything that a menu or a key can ask for, each with its words and its shortcut.

use egui::{Id, Key, KeyboardShortcut, Modifiers, Response};

use crate::app::viewport::tools::Tool;
use crate::render::{Side, Style, UpAxis};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Open,
    OpenPath,
    OpenFrames,
    Add,
    Duplicate,
    NextMesh,
    Attach,
    SaveScene,
    SaveSceneAs,
    Export,
    CopyCommandLine,
    Tool(Tool),
    /// An action of the `selection` operator.
    Select(&'static str),
    Delete,
    Quit,
    Undo,
    Redo,
    Run,
    Play,
    Verify,
    ShowKernel,
    OpenKernel,
    SaveKernel,
    Trace,
    FindText,
    ToggleComment,
    ToggleEditorBeside,
    KernelReference,
    Palette,
    ShowForm,
    ToggleLeftPanel,
    ToggleRightPanel,
    ToggleUv,
    CopyCamera,
    Cancel,
    Frame,
    Style(Style),
    ToggleEdges,
    TogglePoints,
    ToggleTint,
    TogglePatches,
    ToggleClip,
    ToggleOrthographic,
    ToggleSideBySide,
    Face(Side),
    FindMinimum,
    FindMaximum,
    FindNan,
    FindFirstNan,
    PlayFrames,
    PreviousFrame,
    NextFrame,
    FirstFrame,
    LastFrame,
    Measure,
    Benchmark,
    ExportTimings,
    Screenshot,
    Animate,
    Up(UpAxis),
    ToggleTheme,
    Help,
}

const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);
const SHIFT: Modifiers = Modifiers::SHIFT;
const PLAIN: Modifiers = Modifiers::NONE;

/// Action, label, keys and tooltip. A command stands before any whose keys are part of its own.
#[rustfmt::skip]
const TABLE: &[(Action, &str, Modifiers, Key, &str)] = &[
    (Action::Palette, "Command or operator…", CTRL_SHIFT, Key::P, "Find any command or operator by typing"),
    (Action::Trace, "Trace", CTRL_SHIFT, Key::T, "Show what the picked element's thread reads and writes, or stop"),
    (Action::ToggleEditorBeside, "Editor beside the view", CTRL_SHIFT, Key::K, "Put the kernel editor beside the viewport, or under it"),
    (Action::CopyCamera, "Copy camera", CTRL_SHIFT, Key::H, "Copy the nine numbers that `render --camera` takes"),
    (Action::FindText, "Find and replace…", CTRL, Key::F, "Search the kernel in the editor"),
    (Action::ToggleComment, "Comment", CTRL, Key::Slash, "In the editor: turn the selected lines into comments, or back"),
    (Action::ShowForm, "Operator form", CTRL, Key::G, "Show the chosen operator's parameters"),
    (Action::KernelReference, "Kernel reference", SHIFT, Key::F1, "Read how kernels are written"),
    (Action::ToggleUv, "Flat uv view", SHIFT, Key::U, "Also show the mesh at its texture coordinates"),
    (Action::ToggleLeftPanel, "Left panel", CTRL, Key::OpenBracket, "Hide or show the operators and the history"),
    (Action::ToggleRightPanel, "Right panel", CTRL, Key::CloseBracket, "Hide or show the attributes and the display settings"),
    (Action::ExportTimings, "Export timings…", CTRL_SHIFT, Key::E, "Write the benchmarks as CSV or JSON"),
    (Action::OpenKernel, "Open kernel…", CTRL_SHIFT, Key::O, "Open a .cu file in the editor, without running it"),
    (Action::OpenFrames, "Open frames…", CTRL_SHIFT, Key::L, "Open a folder of meshes as a sequence"),
    (Action::Open, "Open…", CTRL, Key::O, "Choose a mesh file"),
    (Action::OpenPath, "Open path…", CTRL, Key::L, "Type the path of a mesh file, or a pattern of frames"),
    (Action::Add, "Add mesh…", CTRL, Key::M, "Open another mesh beside these"),
    (Action::Duplicate, "Duplicate", CTRL, Key::D, "Add a copy of the mesh as it is now, to compare with"),
    (Action::Attach, "Attach values…", CTRL, Key::T, "Add an NPY or CSV file as an attribute"),
    (Action::SaveSceneAs, "Save scene as…", CTRL_SHIFT, Key::S, "Write the mesh, its history and the view to another file"),
    (Action::SaveScene, "Save scene", CTRL, Key::S, "Write the mesh, its history and the view"),
    (Action::Export, "Export…", CTRL, Key::E, "Write the mesh and its attributes for other programs"),
    (Action::CopyCommandLine, "Copy as command line", CTRL, Key::H, "Copy the history as a command line"),
    (Action::Quit, "Quit", CTRL, Key::Q, "Close the window"),
    (Action::Redo, "Redo", CTRL_SHIFT, Key::Z, "Go forward one step"),
    (Action::Undo, "Undo", CTRL, Key::Z, "Go back one step"),
    (Action::Verify, "Verify", CTRL_SHIFT, Key::Enter, "Run on both back ends, and show where they differ"),
    (Action::Play, "Play", CTRL, Key::P, "Start or stop running the chosen operator at every frame"),
    (Action::ShowKernel, "Kernel editor", CTRL, Key::K, "Write a kernel of your own"),
    (Action::SaveKernel, "Save kernel", CTRL, Key::S, "In the editor: write its text to its file, or to your kernel folder"),
    (Action::Run, "Run", CTRL, Key::Enter, "Run the chosen operator"),
    (Action::Cancel, "Cancel", PLAIN, Key::Escape, "Stop the running work, or clear the pick"),
    (Action::Tool(Tool::Look), "Look", PLAIN, Key::Q, "Drag to orbit, click to read values"),
    (Action::Tool(Tool::Box), "Box", PLAIN, Key::W, "Select by click or box; the right button orbits"),
    (Action::Tool(Tool::Brush), "Brush", PLAIN, Key::D, "Select by click or brush; the right button orbits"),
    (Action::Tool(Tool::Move), "Move", PLAIN, Key::G, "Move the selection or the mesh; Ctrl snaps"),
    (Action::Tool(Tool::Rotate), "Rotate", PLAIN, Key::R, "Turn the selection or the mesh; Ctrl snaps"),
    (Action::Tool(Tool::Scale), "Scale", PLAIN, Key::S, "Scale the selection or the mesh; Ctrl snaps"),
    (Action::Tool(Tool::Paint), "Paint", PLAIN, Key::K, "Paint a colour or a number; the right button orbits"),
    (Action::Select("none"), "Select none", SHIFT, Key::A, "Do without a selection"),
    (Action::Select("all"), "Select all", PLAIN, Key::A, "Select everything"),
    (Action::Select("invert"), "Invert", PLAIN, Key::I, "Select just what is not selected"),
    (Action::Select("grow"), "Grow", PLAIN, Key::Period, "Add what touches the selection"),
    (Action::Select("shrink"), "Shrink", PLAIN, Key::Comma, "Take away the selection's rim"),
    (Action::Select("component"), "Whole components", PLAIN, Key::U, "Add all that is connected to the selection"),
    (Action::Delete, "Delete selection", PLAIN, Key::Delete, "Delete what is selected"),
    (Action::Frame, "Frame mesh", PLAIN, Key::F, "Fit all visible meshes in the view"),
    (Action::Style(Style::Smooth), "Smooth", PLAIN, Key::Num1, "Shade with vertex normals"),
    (Action::Style(Style::Flat), "Flat", PLAIN, Key::Num2, "Shade each face with its own normal"),
    (Action::Style(Style::Wireframe), "Wireframe", PLAIN, Key::Num3, "Draw the edges alone"),
    (Action::ToggleEdges, "Edges", PLAIN, Key::E, "Draw the edges over the surface"),
    (Action::TogglePoints, "Points", PLAIN, Key::V, "Draw the vertices that no face uses"),
    (Action::ToggleTint, "Tint back faces", PLAIN, Key::B, "Redden faces that are seen from behind"),
    (Action::TogglePatches, "Patches", PLAIN, Key::P, "Draw patch borders, and the picked patch's ribbon"),
    (Action::ToggleClip, "Clip", PLAIN, Key::C, "Cut the mesh open with a plane"),
    (Action::ToggleOrthographic, "Orthographic", PLAIN, Key::O, "Switch between perspective and parallel rays"),
    (Action::ToggleSideBySide, "Side by side", PLAIN, Key::J, "Show the meshes beside each other, or overlaid"),
    (Action::NextMesh, "Next mesh", PLAIN, Key::PageDown, "Make the next mesh the active one"),
    (Action::Face(Side::Front), "Front", PLAIN, Key::Num4, "Look from the front"),
    (Action::Face(Side::Right), "Right", PLAIN, Key::Num5, "Look from the right"),
    (Action::Face(Side::Back), "Back", PLAIN, Key::Num6, "Look from the back"),
    (Action::Face(Side::Left), "Left", PLAIN, Key::Num7, "Look from the left"),
    (Action::Face(Side::Top), "Top", PLAIN, Key::Num8, "Look from above"),
    (Action::Face(Side::Bottom), "Bottom", PLAIN, Key::Num9, "Look from below"),
    (Action::FindMinimum, "Find the minimum", PLAIN, Key::L, "Go to the lowest of the shown values"),
    (Action::FindMaximum, "Find the maximum", PLAIN, Key::H, "Go to the highest of the shown values"),
    (Action::PlayFrames, "Play frames", PLAIN, Key::Space, "Start or stop playing the sequence"),
    (Action::PreviousFrame, "Previous frame", PLAIN, Key::ArrowLeft, "Go back one frame"),
    (Action::NextFrame, "Next frame", PLAIN, Key::ArrowRight, "Go forward one frame"),
    (Action::FirstFrame, "First frame", PLAIN, Key::Home, "Go to the first frame"),
    (Action::LastFrame, "Last frame", PLAIN, Key::End, "Go to the last frame, and follow a recording"),
    (Action::FindFirstNan, "Find the first frame with a NaN", SHIFT, Key::N, "Go to the first frame that has a NaN"),
    (Action::FindNan, "Find the next NaN", PLAIN, Key::N, "Go to the next NaN among the shown values"),
    (Action::Measure, "Measure", PLAIN, Key::M, "Measure from this pick to the next, or stop"),
    (Action::Benchmark, "Benchmark", CTRL, Key::B, "Time the chosen operator until the noise settles"),
    (Action::Animate, "Export animation…", SHIFT, Key::F12, "Save a sequence, Play or a turntable as a GIF or an APNG"),
    (Action::Screenshot, "Screenshot…", PLAIN, Key::F12, "Save the view as a PNG file of any size"),
    (Action::Up(UpAxis::X), "X up", PLAIN, Key::X, "Stand the mesh on its x axis"),
    (Action::Up(UpAxis::Y), "Y up", PLAIN, Key::Y, "Stand the mesh on its y axis"),
    (Action::Up(UpAxis::Z), "Z up", PLAIN, Key::Z, "Stand the mesh on its z axis"),
    (Action::ToggleTheme, "Light theme", PLAIN, Key::T, "Switch between dark and light"),
    (Action::Help, "Mouse and keys", PLAIN, Key::F1, "List the controls"),
];

impl Action {
    pub const TIMELINE: [Self; 5] =
        [Self::PlayFrames, Self::PreviousFrame, Self::NextFrame, Self::FirstFrame, Self::LastFrame];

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
    pub fn pressed(context: &egui::Context, has_frames: bool) -> Option<Self> {
        let is_typing = context.text_edit_focused() || egui::Popup::is_any_open(context);
        // Space and the arrows also work a widget that has the focus.
        let are_free = has_frames && context.memory(|memory| memory.focused().is_none());
        Self::all().filter(|command| are_free || !Self::TIMELINE.contains(command)).find(
            |&command| {
                let shortcut = command.row().1;
                let is_function_key = matches!(shortcut.logical_key, Key::F1 | Key::F12);
                let is_theirs = !shortcut.modifiers.command && !is_function_key
                    || matches!(command, Self::Undo | Self::Redo | Self::CopyCommandLine);
                !(is_typing && is_theirs)
                    && context.input_mut(|input| input.consume_shortcut(&shortcut))
            },
        )
    }

    /// Gives the widget this action's tooltip, and has a click on it request the action.
    pub fn bind(self, widget: Response) {
        let context = widget.ctx.clone();
        if widget.on_hover_text(self.tooltip(&context)).clicked() {
            self.request(&context);
        }
    }

    /// It is executed once the panels of this frame have been shown.
    pub fn request(self, context: &egui::Context) {
        context.data_mut(|data| data.insert_temp(Id::NULL, Some(self)));
    }

    pub fn take_requested(context: &egui::Context) -> Option<Self> {
        context.data_mut(|data| data.remove_temp(Id::NULL)).flatten()
    }
}
