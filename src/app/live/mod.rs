//! The loop from a kernel's text to new colours: what is chosen, and when it runs again.
//!
//! Nothing runs a kernel but Run, Play, Verify, Benchmark or Trace, or a change to one that they have run.

pub(super) mod files;
pub(super) mod form;
mod tabs;

use std::path::{Path, PathBuf};

use files::Followed;

use super::editor::KernelText;
use super::workspace::{Mistakes, Tracing};
use super::{Settings, Workspace};
use crate::analysis::Sweep;
use crate::document::{Command, Mode, Watch};
use crate::kernel::Kernel;
use crate::ops::{Invocation, KernelFolder, Operator};
use crate::{Error, Result};
use form::Form;

const QUIET: std::time::Duration = std::time::Duration::from_millis(15);

pub struct Live {
    pub form: Form,
    /// Whether the form's operator is the editor's text, as it last parsed.
    pub is_editor_chosen: bool,
    /// Whether moving a slider reruns the last step.
    pub follows_sliders: bool,
    /// The editor's open tab.
    pub editor: KernelText,
    /// Its other tabs, and the place of the open one among all.
    pub others: Vec<KernelText>,
    pub place: usize,
    /// What the open tab's file holds, where that clashes with unsaved changes.
    pub offered: Option<KernelText>,
    /// Whether the open tab is to be closed once its unsaved changes are given up.
    pub is_closing: bool,
    pub folder: KernelFolder,
    pub personal: Vec<(String, PathBuf)>,
    followed: Option<Followed>,
    watch: Watch,
    /// The serial of the last step by a gesture that was looked at.
    dragged: Option<u64>,
}

impl Live {
    pub fn new(folder: KernelFolder, settings: &Settings, workspace: &mut Workspace) -> Self {
        let mut live = Self {
            form: Form::default(),
            is_editor_chosen: false,
            follows_sliders: true,
            editor: settings.kernel.clone(),
            others: settings.other_kernels.clone(),
            place: settings.kernel_place.min(settings.other_kernels.len()),
            is_closing: false,
            offered: None,
            folder,
            personal: Vec::new(),
            followed: None,
            watch: Watch::new(&workspace.document.tasks, QUIET),
            dragged: None,
        };
        live.look_at_files(workspace);
        live
    }

    /// Goes on from an operator of the command line.
    pub fn adopt(&mut self, invocation: &Invocation, workspace: &mut Workspace) {
        if let Some(path) = invocation.operator().kernel().and_then(Kernel::path) {
            self.open(path, workspace);
        }
        self.form.adopt(invocation);
        self.follow(workspace);
    }

    pub fn choose(&mut self, operator: Operator) {
        self.stop_revising();
        self.form.operator = operator;
        self.is_editor_chosen = false;
    }

    /// With its parameters.
    pub fn choose_invocation(&mut self, invocation: &Invocation) {
        self.choose(invocation.operator().clone());
        self.form.adopt(invocation);
    }

    pub fn stop_revising(&mut self) {
        if self.form.revised.is_some() {
            self.form.reset();
        }
    }

    /// One that does not parse is opened in the editor. Tells whether it was.
    pub fn choose_file(&mut self, path: &Path, workspace: &mut Workspace) -> bool {
        match Kernel::load(path) {
            _ if self.editor.path.as_deref() == Some(path) => self.choose_editor(),
            Ok(kernel) => self.choose(kernel.into()),
            Err(error) => {
                self.open(path, workspace);
                self.refuse(error, workspace);
                return true;
            }
        }
        false
    }

    /// While its text does not parse, the form stays as it was.
    pub fn choose_editor(&mut self) {
        self.stop_revising();
        self.is_editor_chosen = true;
        if let Ok(kernel) = self.editor.kernel() {
            self.form.operator = kernel.into();
        }
    }

    pub fn run(&mut self, mode: Mode, workspace: &mut Workspace) {
        if let Some(index) =
            self.form.revised_index(&workspace.document).filter(|_| mode == Mode::Add)
        {
            let invocation = self.form.invocation(&self.form.operator.clone(), &workspace.document);
            return self.send(invocation.map(|new| Command::Revise(index, new)), workspace);
        }
        let invocation = self.invocation(workspace);
        self.follow(workspace);
        // Trying a changed source again is no new step.
        let is_retry = invocation.as_ref().is_ok_and(|new| {
            let last = workspace.document.predecessor(new.operator().name());
            last.is_some_and(|last| last.source() != new.source())
        });
        let mode = if is_retry && mode == Mode::Add { Mode::Replace } else { mode };
        self.send(invocation.map(|new| Command::Run(new, mode)), workspace);
    }

    pub fn benchmark(&mut self, sweep: Sweep, workspace: &mut Workspace) {
        let invocation = self.invocation(workspace);
        let name = self.form.operator.name();
        let redoes = workspace.document.history().and_then(|all| all.replaceable(name)).is_some();
        let command = invocation.map(|invocation| Command::Benchmark { invocation, sweep, redoes });
        self.send(command, workspace);
    }

    pub fn toggle_trace(&mut self, workspace: &mut Workspace) {
        self.choose_editor();
        let source = self.editor.text.clone();
        workspace.tracing =
            workspace.tracing.is_none().then(|| Tracing { source, ..Tracing::default() });
    }

    /// Traces anew when the pick, the mesh or a parameter has changed.
    fn follow_pick(&mut self, workspace: &mut Workspace) {
        workspace
            .tracing
            .take_if(|tracing| tracing.source != self.editor.text || !self.is_editor_chosen);
        let step =
            workspace.document.history().map(|history| (history.current().serial, history.mesh()));
        let Some((element, (serial, mesh))) = workspace.picker.element().zip(step) else { return };
        if workspace.tracing.is_none() || workspace.document.is_working() {
            return;
        }
        let arrays = mesh.fingerprint();
        match self.invocation(workspace) {
            Ok(invocation) => {
                let wanted = Some((element, serial, arrays, invocation.to_string()));
                if let Some(tracing) =
                    workspace.tracing.as_mut().filter(|tracing| tracing.asked != wanted)
                {
                    tracing.asked = wanted;
                    workspace.document.send(Command::Trace(invocation, element));
                }
            }
            Err(error) => {
                workspace.tracing = None;
                self.refuse(error, workspace);
            }
        }
    }

    fn send(&self, command: Result<Command>, workspace: &mut Workspace) {
        match command {
            Ok(command) => workspace.send(command),
            Err(error) => self.refuse(error, workspace),
        }
    }

    /// If the editor's declarations are to blame, it marks the line.
    fn refuse(&self, error: Error, workspace: &mut Workspace) {
        if let (Error::Compile(_), Some(found)) =
            (&error, Kernel::syntax_mistake(&self.editor.text))
        {
            let kernel = self.editor.name.clone();
            workspace.mistakes =
                Some(Mistakes { kernel, error: error.clone(), found: vec![found] });
        }
        workspace.document.fail(error);
    }

    /// Of the chosen operator as it now stands in the editor or on the disk.
    fn invocation(&mut self, workspace: &Workspace) -> Result<Invocation> {
        if self.is_editor_chosen {
            self.form.operator = self.editor.kernel()?.into();
        } else if let Some(path) = self.form.operator.kernel().and_then(Kernel::path) {
            self.form.operator = Kernel::load(path)?.into();
        }
        self.form.invocation(&self.form.operator.clone(), &workspace.document)
    }

    /// After a slider has moved. Only a source that has been run already is run again.
    pub fn rerun(&mut self, workspace: &mut Workspace) {
        let is_live = self.follows_sliders || workspace.document.playing().is_some();
        if is_live
            && self.form.revised.is_none()
            && let Some(last) = workspace.document.predecessor(self.form.operator.name())
        {
            self.replace_with(Ok(last.operator().clone()), workspace);
        }
    }

    fn replace_with(&mut self, operator: Result<Operator>, workspace: &mut Workspace) {
        let invocation =
            operator.and_then(|found| self.form.invocation(&found, &workspace.document));
        self.send(invocation.map(|new| Command::Run(new, Mode::Replace)), workspace);
    }

    /// Call at every frame.
    pub fn poll(&mut self, context: &egui::Context, workspace: &mut Workspace) {
        self.follow_history(workspace);
        self.follow_pick(workspace);
        // The personal folder may have been made while another window had the focus.
        let is_back =
            context.input(|input| input.events.contains(&egui::Event::WindowFocused(true)));
        if self.watch.has_changed() || is_back {
            self.look_at_files(workspace);
        }
    }

    /// Brings into the form a step that is to be revised, or that the gizmo has made.
    fn follow_history(&mut self, workspace: &mut Workspace) {
        if self.form.revised_index(&workspace.document).is_none() {
            self.stop_revising();
        }
        let edited = workspace.step_to_edit.take_if(|_| workspace.question.is_none());
        let edited = edited.and_then(|index| workspace.document.history()?.steps().get(index));
        let edited = edited.and_then(|step| Some((step.recipe.single_run()?, step.serial)));
        let dragged = workspace.document.gesture_step();
        let dragged = dragged.filter(|step| self.dragged.replace(step.serial) != Some(step.serial));
        if let Some((invocation, serial)) = edited.filter(|found| !found.0.is_foreign) {
            self.choose_invocation(invocation);
            self.form.revised = Some(serial);
        } else if let Some(invocation) = dragged.and_then(|step| step.recipe.single_run())
            && invocation.operator().name() == "transform"
        {
            self.choose_invocation(invocation);
        }
    }
}
