//! The window. Panels show the [`Workspace`], and send commands to its document.

mod editor;
mod files;
mod live;
mod offscreen;
mod panels;
mod remote;
mod shell;
mod viewport;
mod workspace;

use std::path::{Path, PathBuf};
use std::time::Duration;

use egui::Ui;
use files::recovery::Recovery;
pub use files::saved_view::SavedView;
use files::{FileChooser, Purpose};
use live::Live;
pub use offscreen::Offscreen;
pub use offscreen::canvas::{paint_over, png_bytes};
pub use offscreen::options::{PictureOptions, ViewOptions};
use panels::Tab;
pub use remote::{Host, Remote};
use shell::actions::Action;
pub use shell::{run, wgpu_setup};
use shell::{settings::Settings, theme};
use viewport::Viewport;
pub use viewport::arrangement::{Arrangement, Layout, Member, Together};
pub use viewport::legend::{Captions, Legend};
use viewport::probe::Probe;
pub use workspace::Workspace;
pub use workspace::picked::Picked;
pub use workspace::style::AttributeStyle;
use workspace::{Display, Leaving, Picker, Records, fetch::Fetch};

use crate::Result;
use crate::document::{Addition, BackendChoice, Command, Mode, Source, Tasks, is_scene};
use crate::io::{self, Sample};
use crate::kernel::Safeguards;
use crate::ops::{Invocation, KernelFolder};
use crate::render::{Graphics, Presenter};

/// How long typing in the kernel editor may go unstored, and how long all other settings may.
const UNSTORED_TYPING: Duration = Duration::from_secs(1);
const UNSTORED_SETTINGS: Duration = Duration::from_secs(30);

/// What the window does first.
pub struct Startup {
    /// `None` if a program is to give the meshes.
    pub source: Option<Source>,
    /// That program.
    pub remote: Option<Remote>,
    /// The meshes to open beside the first.
    pub others: Vec<Addition>,
    pub operators: Vec<Invocation>,
    /// The attribute to show once the operators have run.
    pub show: Option<String>,
    pub backend: BackendChoice,
    pub safeguards: Safeguards,
    pub kernels: KernelFolder,
    /// Where unsaved edits are kept against a crash.
    pub recovery: Option<PathBuf>,
}

pub struct App {
    workspace: Workspace,
    settings: Settings,
    viewport: Viewport,
    files: FileChooser,
    mesh_list: panels::MeshList,
    operators: panels::OperatorList,
    palette: panels::Palette,
    reference: panels::Reference,
    live: Live,
    tabs: panels::Tabs,
    probe: Probe,
    screenshot: panels::ScreenshotForm,
    graphics: Graphics,
    shows_help: bool,
    recovery: Recovery,
    title: String,
}

impl App {
    /// eframe must have been given [`wgpu_setup`] of the same `graphics`.
    pub fn new(
        context: &eframe::CreationContext,
        graphics: &Graphics,
        presenter: Presenter,
        mut launch: Startup,
    ) -> Result<Self> {
        let state = context.wgpu_render_state.clone().expect("eframe is built for wgpu alone");
        let stored =
            context.storage.and_then(|storage| eframe::get_value(storage, eframe::APP_KEY));
        let settings: Settings = stored.unwrap_or_default();
        theme::install(&context.egui_ctx);
        context.egui_ctx.set_theme(settings.theme());
        let file = launch.source.as_ref().and_then(Source::path);
        let kernel_file = file.filter(|path| io::extension(path) == "cu").map(PathBuf::from);
        if kernel_file.is_some() {
            launch.source = Some(Source::Sample(Sample::ALL[0]));
        }
        let folder = launch.kernels.clone();
        let last = launch.operators.last().cloned();
        let mut recovery = Recovery::new(launch.recovery.take());
        let egui = context.egui_ctx.clone();
        let tasks = match &launch.remote {
            Some(remote) => {
                // They would take the place of the program's meshes, and so wait for a plain start.
                recovery.orphans.clear();
                remote.attach(&egui);
                remote.tasks()
            }
            None => Tasks::new(move |delay| egui.request_repaint_after(delay)),
        };
        let mut workspace = Workspace::new(tasks, presenter, launch);
        let mut live = Live::new(folder, &settings, &mut workspace);
        if let Some(invocation) = last {
            live.adopt(&invocation, &mut workspace);
        }
        if let Some(path) = kernel_file {
            live.open(&path, &mut workspace);
        }
        let mut tabs = panels::Tabs::default();
        if live.is_editor_chosen || live.offered.is_some() {
            tabs.open = Tab::Kernel;
        }
        Ok(Self {
            workspace,
            live,
            tabs,
            viewport: Viewport::new(graphics, state, settings.up_axis)?,
            files: FileChooser::default(),
            mesh_list: panels::MeshList::default(),
            operators: panels::OperatorList::default(),
            palette: panels::Palette::default(),
            reference: panels::Reference::default(),
            probe: Probe::default(),
            screenshot: panels::ScreenshotForm::default(),
            graphics: graphics.clone(),
            shows_help: false,
            recovery,
            title: String::new(),
            settings,
        })
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// Where a point of the mesh appears in the window.
    pub fn project(&self, point: glam::DVec3) -> Option<egui::Pos2> {
        self.viewport.project(point)
    }

    /// The same for texture coordinates in the uv view.
    pub fn project_uv(&self, uv: glam::DVec2) -> Option<egui::Pos2> {
        self.viewport.flat.project(uv)
    }

    fn has_unstored_typing(&self) -> bool {
        let stored =
            self.settings.other_kernels.iter().chain([&self.settings.kernel]).map(|tab| &tab.text);
        stored.ne(self.live.others.iter().chain([&self.live.editor]).map(|tab| &tab.text))
    }

    fn take_results(&mut self, context: &egui::Context) {
        let dropped: Vec<_> = context.input(|input| {
            input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect()
        });
        let is_a_scene = dropped.first().is_some_and(|path| is_scene(path));
        self.use_paths(if is_a_scene { Purpose::Open } else { Purpose::Add }, dropped);
        if let Some((purpose, paths)) = self.files.poll(context) {
            self.use_paths(purpose, paths);
        }
        self.live.poll(context, &mut self.workspace);
        self.probe.poll(&self.workspace.document, &self.workspace.picker);
    }

    /// Meshes come first, so that any values among the files go onto them.
    fn use_paths(&mut self, purpose: Purpose, paths: Vec<PathBuf>) {
        paths.last().into_iter().for_each(|path| self.files.start_beside(path));
        let is_mesh = |path: &PathBuf| {
            let extension = io::extension(path);
            matches!(purpose, Purpose::Open | Purpose::OpenFrames | Purpose::Add)
                && extension != "cu"
                && !io::ATTRIBUTE_EXTENSIONS.contains(&extension.as_str())
        };
        let (meshes, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(is_mesh);
        let sources: Vec<_> = meshes.into_iter().map(Source::File).collect();
        match purpose {
            _ if sources.is_empty() => {}
            Purpose::Add => self.workspace.add(sources),
            _ => self.workspace.ask_to_leave(Leaving::Open(sources)),
        }
        others.into_iter().for_each(|path| self.use_path(purpose, path));
    }

    /// For any file but a mesh that is to be read.
    fn use_path(&mut self, purpose: Purpose, path: PathBuf) {
        let extension = io::extension(&path);
        let with_selection = self.settings.exports_selection;
        match purpose {
            Purpose::SaveScene => self.save_scene_as(path),
            Purpose::Export => self.workspace.send(Command::Export { path, with_selection }),
            Purpose::Screenshot => self.save_screenshot(path),
            Purpose::Animation => self.save_animation(path),
            Purpose::Timings => self.export_timings(path),
            _ if purpose == Purpose::OpenKernel || extension == "cu" => {
                self.live.open(&path, &mut self.workspace);
                self.tabs.open = Tab::Kernel;
            }
            _ => self.attach(&path),
        }
    }

    /// It also goes into the form, where its domain can be named if it has to be.
    fn attach(&mut self, path: &Path) {
        match Invocation::attaching(path, None) {
            Ok(invocation) => {
                self.live.choose_invocation(&invocation);
                self.workspace.send(Command::Run(invocation, Mode::Add));
            }
            Err(error) => self.workspace.document.fail(error),
        }
    }
}

impl eframe::App for App {
    fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        for (source, is_alone) in self.workspace.poll() {
            self.take_opened(source, is_alone);
        }
        self.serve_remote();
        for (source, is_alone) in self.workspace.catch_up() {
            self.take_opened(source, is_alone);
        }
        self.guard_edits(context);
        if self.graphics.loss().is_some()
            || self.is_orphaned() && !self.workspace.document.is_working()
        {
            context.send_viewport_cmd(egui::ViewportCommand::Close);
        } else {
            self.guard_closing(context);
        }
    }

    fn ui(&mut self, ui: &mut Ui, frame: &mut eframe::Frame) {
        let context = ui.ctx().clone();
        self.take_results(&context);
        let is_asking = context.memory(|memory| memory.top_modal_layer().is_some());
        let is_in_editor = self.tabs.code.has_focus
            || self.tabs.open == Tab::Kernel && context.text_edit_focused();
        let has_frames = self.workspace.document.meshes().frame_count() > 0;
        let pressed = match if is_asking { None } else { Action::pressed(&context, has_frames) } {
            Some(Action::SaveScene) if is_in_editor => Some(Action::SaveKernel),
            other => other,
        };
        self.lay_out(ui);
        let longest = self.graphics.device.limits().max_texture_dimension_2d;
        let size = self.viewport.size(&context);
        if let Some(purpose) =
            self.screenshot.show(&context, &mut self.workspace.document, size, longest)
        {
            self.files.choose(&context, purpose);
        }
        if let Some(leaving) = panels::questions(&context, &mut self.workspace, &mut self.recovery)
        {
            self.save_scene(&context, Some(leaving));
        }
        panels::help(&context, &mut self.shows_help);
        self.reference.show(&context);
        self.palette.show(&context, &mut self.live, &mut self.workspace);
        if let Some(command) = pressed.or(Action::take_requested(&context)) {
            // It may be about text that was typed before it.
            match self.tabs.code.is_behind() {
                true => command.request(&context),
                false => command.execute(self, &context),
            }
            context.request_repaint();
        }
        self.workspace.present();
        if self.workspace.is_quitting && !self.workspace.document.is_writing() {
            context.send_viewport_cmd(egui::ViewportCommand::Close);
        }
        // eframe stores only after a frame.
        if self.has_unstored_typing() && frame.storage().is_some() {
            context.request_repaint_after(UNSTORED_TYPING);
        }
    }

    fn auto_save_interval(&self) -> Duration {
        if self.has_unstored_typing() { UNSTORED_TYPING } else { UNSTORED_SETTINGS }
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        let Settings { kernel, other_kernels, kernel_place, .. } = &mut self.settings;
        (*kernel, *other_kernels, *kernel_place) =
            (self.live.editor.clone(), self.live.others.clone(), self.live.place);
        // One that is not Unicode would keep all settings from being stored.
        for tab in other_kernels.iter_mut().chain([kernel]) {
            tab.path.take_if(|path| path.to_str().is_none());
        }
        eframe::set_value(storage, eframe::APP_KEY, &self.settings);
    }
}
