//! The panel under the viewport, and its tabs.

use egui::Ui;

use super::convergence::Convergence;
use super::health::HealthTab;
use super::listing::Listing;
use super::table::Table;
use super::trace::TraceView;
use super::{benchmark, kernel, notices, scrolled, timing};
use crate::analysis::Sweep;
use crate::app::editor::CodeView;
use crate::app::{Action, Live, Workspace};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tab {
    #[default]
    Timing,
    Benchmark,
    Table,
    Kernel,
    Health,
    Log,
}

#[derive(Default)]
pub struct Tabs {
    pub open: Tab,
    pub code: CodeView,
    pub sweep: Sweep,
    pub listing: Option<Listing>,
    /// While the editor stands beside the viewport, the tab that stays open in place of its own.
    beside: Option<Tab>,
    trace: TraceView,
    table: Table,
    convergence: Convergence,
    health: HealthTab,
}

impl Tabs {
    pub fn begin_frame(&mut self, is_editor_beside: bool) {
        if is_editor_beside && self.open == Tab::Kernel {
            self.open = self.beside.unwrap_or_default();
        }
        self.beside = is_editor_beside.then_some(self.open);
        (self.code.has_focus, self.code.is_visible) = (false, false);
    }

    pub fn editor(&mut self, ui: &mut Ui, live: &mut Live, workspace: &mut Workspace) {
        kernel::bars(ui, self.beside.is_some(), live, workspace);
        match workspace.tracing.is_some() {
            true => self.code.wanted_line = self.trace.show(ui, workspace),
            false => kernel::editor(ui, &mut self.code, live, workspace),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, live: &mut Live, workspace: &mut Workspace) {
        // Or the panel would shrink to its contents, a little at every frame.
        ui.take_available_height();
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.spacing_mut().button_padding.x =
                ui.spacing().button_padding.x.min(ui.available_width() / 70.0);
            for (tab, title, tip) in [
                (Tab::Timing, "Timing", "What the current step cost".into()),
                (Tab::Benchmark, "Benchmark", "Careful timings, and their differences".into()),
                (Tab::Table, "Table", "Every value of every element".into()),
                (Tab::Kernel, "Kernel", Action::ShowKernel.tooltip(ui.ctx())),
                (Tab::Health, "Health", "Holes, duplicates and other defects".into()),
                (Tab::Log, "Log", "Errors, warnings, and what kernels printed".into()),
            ] {
                if tab == Tab::Kernel && self.beside.is_some() {
                    continue;
                }
                if ui.selectable_value(&mut self.open, tab, title).on_hover_text(tip).clicked()
                    && tab == Tab::Kernel
                {
                    live.choose_editor();
                }
            }
            if self.open == Tab::Timing {
                timing::totals(ui, &workspace.document, &workspace.records);
            }
        });
        self.listing.take_if(|listing| !listing.show(ui.ctx()));
        ui.push_id(self.open as u8, |ui| {
            let Workspace { document, picker, records, .. } = workspace;
            match self.open {
                Tab::Timing => timing::show(ui, document, records, &mut self.convergence),
                Tab::Benchmark => benchmark::show(
                    ui,
                    &mut self.sweep,
                    &mut self.listing,
                    live.form.operator.name(),
                    workspace,
                ),
                Tab::Table => self.table.show(ui, document, picker),
                Tab::Kernel => self.editor(ui, live, workspace),
                Tab::Health => scrolled(ui, |ui| self.health.show(ui, document, picker)),
                Tab::Log => scrolled(ui, |ui| log(ui, workspace)),
            }
        });
    }
}

fn log(ui: &mut Ui, workspace: &mut Workspace) {
    if workspace.log.entries().is_empty() {
        ui.weak("No errors or warnings.");
    }
    let entries = workspace.log.entries().iter().rev();
    if let Some(element) = entries
        .filter_map(|entry| notices::message(ui, entry, workspace.document.mesh(), usize::MAX))
        .last()
    {
        workspace.picker.jump_to(&workspace.document, element);
    }
}
