//! The whole window without a display, and the ways to drive it.

use std::path::Path;

use egui::{Event, Key, Modifiers, PointerButton, Pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use meshlens::app::{self, App, Remote, Startup};
use meshlens::document::{BackendChoice, Source};
use meshlens::glam::DVec3;
use meshlens::io::Sample;
use meshlens::kernel::Safeguards;
use meshlens::mesh::Domain;
use meshlens::ops::KernelFolder;
use meshlens::render::{Graphics, Presenter};

use crate::support::{graphics, worker};

/// Sides of 3 and 4, and a diagonal of 5.
pub const RECTANGLE: &str = "v 0 0 0\nv 3 0 0\nv 3 4 0\nv 0 4 0\nf 1 2 3\nf 1 3 4\n";

pub struct Window {
    pub harness: Harness<'static, App>,
    pub backend: BackendChoice,
    /// For files of the test, and the personal kernels.
    pub folder: tempfile::TempDir,
}

impl Window {
    pub fn open(source: Source, backend: BackendChoice, presenter: Presenter) -> Self {
        Self::in_folder(
            tempfile::tempdir().unwrap(),
            (source, None),
            backend,
            (graphics(), presenter),
        )
    }

    /// With a sample, and a program on the line.
    pub fn serving(remote: Remote) -> Self {
        let start = (Source::Sample(Sample::ALL[1]), Some(remote));
        let drawing = (graphics(), Presenter::new(graphics()));
        Self::in_folder(tempfile::tempdir().unwrap(), start, BackendChoice::Cpu, drawing)
    }

    /// On a device of its own.
    pub fn with_graphics(graphics: &Graphics, source: Source) -> Self {
        let drawing = (graphics, Presenter::new(graphics));
        Self::in_folder(tempfile::tempdir().unwrap(), (source, None), BackendChoice::Cpu, drawing)
    }

    /// Ends this window as a crash would, and starts another.
    pub fn restarted(self, source: Source) -> Self {
        let Self { harness, backend, folder } = self;
        drop(harness);
        Self::in_folder(folder, (source, None), backend, (graphics(), Presenter::new(graphics())))
    }

    fn in_folder(
        folder: tempfile::TempDir,
        (source, remote): (Source, Option<Remote>),
        backend: BackendChoice,
        (graphics, presenter): (&Graphics, Presenter),
    ) -> Self {
        let (safeguards, kernels) = (
            Safeguards::default().with_worker(worker()),
            KernelFolder::new(folder.path().join("kernels")),
        );
        let launch = Startup {
            source: Some(source),
            remote,
            others: Vec::new(),
            operators: Vec::new(),
            show: None,
            backend,
            safeguards,
            kernels,
            recovery: Some(folder.path().join("recovery")),
        };
        let builder = Harness::builder().with_size(vec2(1200.0, 800.0));
        let harness = builder
            .wgpu_setup(app::wgpu_setup(graphics))
            .build_eframe(|context| App::new(context, graphics, presenter, launch).unwrap());
        let mut window = Self { harness, backend, folder };
        window.settle();
        window
    }

    pub fn with_gear(backend: BackendChoice) -> Self {
        Self::open(Source::Sample(Sample::ALL[1]), backend, Presenter::new(graphics()))
    }

    pub fn with_rectangle(backend: BackendChoice) -> Self {
        let file = tempfile::Builder::new().suffix(".obj").tempfile().unwrap();
        std::fs::write(&file, RECTANGLE).unwrap();
        Self::open(Source::File(file.path().into()), backend, Presenter::new(graphics()))
    }

    /// Runs frames until the condition holds, and leaves any work running.
    #[track_caller]
    pub fn until_busy(&mut self, condition: impl Fn(&Self) -> bool) {
        let holds = |_| {
            self.harness.step();
            std::thread::sleep(std::time::Duration::from_millis(2));
            condition(self)
        };
        assert!((0..20_000).any(holds), "{:?}", self.workspace().log.entries());
    }

    #[track_caller]
    pub fn until(&mut self, condition: impl Fn(&Self) -> bool) {
        self.until_busy(condition);
        self.settle();
    }

    /// Runs frames until three in a row have found no work left.
    pub fn settle(&mut self) {
        let mut idle = 0;
        while idle < 3 {
            self.harness.step();
            idle = if self.workspace().is_idle() { idle + 1 } else { 0 };
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
    }

    pub fn workspace(&self) -> &app::Workspace {
        self.harness.state().workspace()
    }

    pub fn click(&mut self, label: &str) {
        self.harness.get_by_role_and_label(egui::Role::Button, label).click();
        self.settle();
    }

    /// Clicks anything but a button.
    pub fn follow(&mut self, label: &str) {
        self.harness.get_by_label(label).click();
        self.settle();
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    pub fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    pub fn type_text(&mut self, text: &str) {
        text.chars().for_each(|letter| self.harness.event(Event::Text(letter.into())));
        self.settle();
    }

    pub fn retype(&mut self, label: &str, text: &str) {
        self.harness.get_by_label(label).focus();
        self.press(Modifiers::COMMAND, Key::A);
        self.harness.event(Event::Paste(text.into()));
        self.settle();
    }

    pub fn choose(&mut self, operator: &str) {
        self.retype("Search operators", operator);
        self.click(operator);
    }

    pub fn run(&mut self, operator: &str) {
        self.choose(operator);
        self.click("Run");
    }

    pub fn type_path(&mut self, path: &Path) {
        self.press(Modifiers::COMMAND, Key::L);
        self.answer_path(path);
    }

    /// Into the field that stands in for a file dialog.
    pub fn answer_path(&mut self, path: &Path) {
        self.until(|window| window.shows_text("Path of the file"));
        self.harness.event(Event::Text(path.to_str().unwrap().into()));
        self.press(Modifiers::NONE, Key::Enter);
    }

    pub fn mesh(&self) -> &meshlens::mesh::Mesh {
        self.workspace().document.mesh().unwrap()
    }

    pub fn place_of(&self, point: DVec3) -> Pos2 {
        self.harness.state().project(point).unwrap()
    }

    pub fn drag(&mut self, button: PointerButton, from: Pos2, to: Pos2) {
        self.drag_along(button, &[from, to]);
    }

    pub fn drag_along(&mut self, button: PointerButton, path: &[Pos2]) {
        let press = |pos, pressed| Event::PointerButton {
            pos,
            button,
            pressed,
            modifiers: Modifiers::NONE,
        };
        let mut events: Vec<_> = path.iter().copied().map(Event::PointerMoved).collect();
        events.insert(1, press(path[0], true));
        events.push(press(path[path.len() - 1], false));
        events.into_iter().for_each(|event| self.harness.event(event));
        self.settle();
    }

    pub fn pick(&mut self, point: DVec3) -> (Domain, u32) {
        let place = self.place_of(point);
        self.drag(PointerButton::Primary, place, place);
        self.picked()
    }

    pub fn picked(&self) -> (Domain, u32) {
        let element = &self.workspace().picker.picked.as_ref().expect("a pick").element;
        (element.domain, element.index)
    }

    pub fn shown(&self) -> Option<String> {
        Some(self.workspace().display.scene()?.shown.as_ref()?.attribute.id().to_string())
    }

    pub fn shows_text(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    pub fn vertices(&self) -> usize {
        self.workspace().document.mesh().unwrap().count(Domain::Vertex)
    }

    pub fn write(&mut self, source: &str) {
        if self.harness.query_by_label("Kernel source").is_none() {
            self.press(Modifiers::COMMAND, Key::K);
        }
        self.retype("Kernel source", source);
    }

    pub fn write_and_run(&mut self, source: &str) {
        self.write(source);
        self.press(Modifiers::COMMAND, Key::Enter);
    }

    pub fn steps(&self) -> usize {
        self.workspace().document.history().unwrap().steps().len()
    }

    pub fn last_message(&self) -> &str {
        &self.workspace().log.entries().last().unwrap().text
    }
}
