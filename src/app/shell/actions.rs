//! Everything that a menu or a key can ask for, each with its words and its shortcut.

use egui::{Id, Key, KeyboardShortcut, Modifiers, Response};

use crate::app::panels::Tab;
use crate::app::viewport::tools::Tool;
use crate::app::{App, Layout, Leaving, Purpose, Workspace};
use crate::document::{Command, History, Mode, Move};
use crate::render::{Clip, Side, Style, UpAxis};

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
                let is_theirs = !shortcut.modifiers.command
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

    pub fn execute(self, app: &mut App, context: &egui::Context) {
        let App { workspace, settings, live, tabs, .. } = app;
        if tabs.code.has_focus && matches!(self, Self::Run | Self::Play | Self::Verify) {
            live.choose_editor();
        }
        let frame = workspace.document.wanted_frame();
        match self {
            Self::Open => app.files.choose(context, Purpose::Open),
            Self::OpenPath => app.files.ask_for_path(Purpose::Open),
            Self::OpenFrames => app.files.choose(context, Purpose::OpenFrames),
            Self::Add => app.files.choose(context, Purpose::Add),
            Self::Duplicate => {
                let position = workspace.document.history().map(History::position);
                position.into_iter().for_each(|step| workspace.send(Command::Keep(step)));
            }
            Self::NextMesh => {
                let ids = workspace.document.meshes().entries().iter().map(|entry| entry.id);
                let after = ids.clone().skip_while(|&id| id != workspace.document.active()).skip(1);
                let next = after.chain(ids).next();
                next.into_iter().for_each(|id| workspace.document.activate(id));
            }
            Self::Attach => app.files.choose(context, Purpose::Attach),
            Self::Export => app.files.choose(context, Purpose::Export),
            Self::SaveScene => app.save_scene(context, None),
            Self::SaveSceneAs => {
                workspace.after_saving = None;
                app.files.choose(context, Purpose::SaveScene);
            }
            Self::CopyCommandLine => {
                let (text, omissions) =
                    workspace.document.meshes().command_line().unwrap_or_default();
                context.copy_text(text);
                for omission in omissions {
                    workspace.document.warn(omission);
                }
            }
            Self::Tool(tool) => app.viewport.tools.tool = tool,
            Self::Select(action) => {
                let domain = app.viewport.tools.domain.name();
                workspace
                    .document
                    .edit("selection", [("action", action.into()), ("domain", domain.into())]);
            }
            Self::Delete => workspace.document.edit("delete", []),
            Self::Quit => workspace.ask_to_leave(Leaving::Quit),
            Self::Undo => workspace.document.send(Command::Go(Move::Undo)),
            Self::Redo => workspace.document.send(Command::Go(Move::Redo)),
            Self::Run => live.run(Mode::Add, workspace),
            Self::Play if workspace.document.playing().is_some() => {
                workspace.document.stop_playing()
            }
            Self::Play => live.run(Mode::Play, workspace),
            Self::Verify => live.run(Mode::Verify, workspace),
            Self::ShowKernel => {
                tabs.open = Tab::Kernel;
                tabs.code.wants_focus = true;
                live.choose_editor();
            }
            Self::OpenKernel => app.files.choose(context, Purpose::OpenKernel),
            Self::SaveKernel if tabs.open == Tab::Kernel => live.save(workspace),
            Self::SaveKernel => tabs.open = Tab::Kernel,
            Self::Cancel if app.shows_help => app.shows_help = false,
            Self::Cancel => workspace.cancel(),
            Self::Frame => app.viewport.frame(workspace),
            Self::Style(style) => settings.appearance.style = style,
            Self::ToggleEdges => settings.appearance.draws_edges ^= true,
            Self::TogglePoints => settings.appearance.draws_points ^= true,
            Self::ToggleTint => settings.appearance.tints_backs ^= true,
            Self::TogglePatches => workspace.display.shows_patches ^= true,
            Self::ToggleClip => {
                settings.appearance.clip = settings.appearance.clip.xor(Some(Clip::default()))
            }
            Self::ToggleOrthographic => settings.is_orthographic ^= true,
            Self::ToggleSideBySide => {
                let layout = &mut workspace.display.together.layout;
                *layout =
                    if *layout == Layout::Overlaid { Layout::SideBySide } else { Layout::Overlaid };
            }
            Self::Face(side) => app.viewport.camera.face(side),
            Self::FindMinimum | Self::FindMaximum | Self::FindNan => {
                let Workspace { document, display, picker, .. } = workspace;
                let Some(shown) = display.scene().and_then(|scene| scene.shown.as_ref()) else {
                    return;
                };
                match (self, shown.summary.min, shown.summary.max) {
                    (Self::FindMinimum, Some(found), _) | (Self::FindMaximum, _, Some(found)) => {
                        picker.jump_to(document, (shown.attribute.domain(), found.index))
                    }
                    (Self::FindNan, ..) if shown.summary.nan > 0 => {
                        picker.jump_to_next_nan(document, shown)
                    }
                    _ => {}
                }
            }
            Self::FindFirstNan if workspace.document.meshes().frame_count() == 0 => {}
            Self::FindFirstNan => workspace.send(Command::FindNan),
            Self::PlayFrames => {
                let playback = &mut workspace.document.playback;
                playback.set_playing(!playback.is_playing());
            }
            Self::PreviousFrame => workspace.document.go_to_frame(frame.saturating_sub(1)),
            Self::NextFrame => workspace.document.go_to_frame(frame + 1),
            Self::FirstFrame => workspace.document.go_to_frame(0),
            Self::LastFrame => workspace.document.go_to_frame(usize::MAX),
            Self::Measure => app.probe.toggle_anchor(),
            Self::Benchmark => {
                tabs.open = Tab::Benchmark;
                live.benchmark(tabs.sweep, workspace);
            }
            Self::ExportTimings => app.files.choose(context, Purpose::Timings),
            Self::Screenshot => app.screenshot.open(Purpose::Screenshot, &workspace.document),
            Self::Animate => app.screenshot.open(Purpose::Animation, &workspace.document),
            Self::Up(axis) => settings.up_axis = axis,
            Self::ToggleTheme => {
                settings.is_light ^= true;
                context.set_theme(settings.theme());
            }
            Self::Help => app.shows_help ^= true,
        }
    }
}
