//! The panel under the viewport, and its tabs.

use egui::Ui;

use super::{kernel, notices, scrolled, timing};
use crate::app::Workspace;
use crate::app::commands::Command;
use crate::app::editor::CodeView;
use crate::app::live::Live;
use crate::app::viewport::FrameTime;

#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::app) enum Tab {
    #[default]
    Timing,
    Kernel,
    Log,
}

#[derive(Default)]
pub(in crate::app) struct Tabs {
    pub open: Tab,
    pub code: CodeView,
}

impl Tabs {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        live: &mut Live,
        workspace: &mut Workspace,
        frame_time: &FrameTime,
    ) -> Option<Command> {
        let mut command = None;
        // Or the panel would shrink to its contents, a little at every frame.
        ui.take_available_height();
        ui.horizontal(|ui| {
            for (tab, title, tip) in [
                (Tab::Timing, "Timing", "What the current step cost".into()),
                (Tab::Kernel, "Kernel", Command::ShowKernel.tooltip(ui.ctx())),
                (Tab::Log, "Log", "Errors, warnings, and what kernels printed".into()),
            ] {
                if ui.selectable_value(&mut self.open, tab, title).on_hover_text(tip).clicked()
                    && tab == Tab::Kernel
                {
                    live.choose_editor();
                }
            }
            match self.open {
                Tab::Timing => timing::totals(ui, workspace, frame_time),
                Tab::Kernel => command = kernel::toolbar(ui, live, workspace),
                Tab::Log => {}
            }
        });
        self.code.has_focus = false;
        ui.push_id(self.open as u8, |ui| match self.open {
            Tab::Timing => scrolled(ui, |ui| timing::table(ui, workspace, frame_time)),
            Tab::Kernel => kernel::editor(ui, &mut self.code, live, workspace),
            Tab::Log => scrolled(ui, |ui| log(ui, workspace)),
        });
        command
    }
}

fn log(ui: &mut Ui, workspace: &mut Workspace) {
    if workspace.log().is_empty() {
        ui.weak("No errors or warnings.");
    }
    let entries = workspace.log().iter().rev();
    if let Some(element) =
        entries.filter_map(|entry| notices::message(ui, entry, workspace.mesh(), usize::MAX)).last()
    {
        workspace.jump_to(element);
    }
}
