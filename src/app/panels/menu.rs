//! The menu bar, and the choice of back end.

use egui::Ui;

use crate::app::Workspace;
use crate::app::commands::Command;
use crate::app::live::Live;
use crate::app::settings::Settings;
use crate::app::widgets::from_right;
use crate::compute::Backend;
use crate::document::{BackendChoice, Move, Source};
use crate::io::Sample;
use crate::ops::Operator;

pub(in crate::app) fn menu(
    ui: &mut Ui,
    workspace: &mut Workspace,
    settings: &mut Settings,
    live: &mut Live,
) -> Option<Command> {
    let mut clicked = None;
    let mut item = |ui: &mut Ui, command: Command, is_enabled, is_on| {
        clicked = command.menu_item(ui, is_enabled, is_on).or(clicked);
    };
    let has_mesh = workspace.mesh().is_some();
    let is_free = !workspace.is_working();
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 7.0;
        ui.menu_button("File", |ui| {
            ui.set_min_width(190.0);
            item(ui, Command::Open, true, false);
            item(ui, Command::OpenPath, true, false);
            sources(ui, workspace, settings);
            item(ui, Command::Attach, has_mesh, false);
            ui.separator();
            item(ui, Command::OpenKernel, true, false);
            item(ui, Command::SaveKernel, true, false);
            ui.separator();
            item(ui, Command::SaveScene, is_free && has_mesh, false);
            item(ui, Command::SaveSceneAs, is_free && has_mesh, false);
            item(ui, Command::Export, is_free && has_mesh, false);
            ui.checkbox(&mut settings.exports_selection, "Export with the selection")
                .on_hover_text(
                    "Operators on the exported file will then act on its selection alone",
                );
            item(ui, Command::Screenshot, is_free && has_mesh, false);
            ui.separator();
            item(ui, Command::Quit, true, false);
        });
        ui.menu_button("Edit", |ui| {
            item(ui, Command::Undo, workspace.can(Move::Undo), false);
            item(ui, Command::Redo, workspace.can(Move::Redo), false);
            item(ui, Command::CopyCommandLine, has_mesh, false);
            ui.separator();
            item(ui, Command::Delete, has_mesh, false);
            operators(ui, live, &["transform", "smooth", "paint"]);
        });
        ui.menu_button("Select", |ui| {
            for action in ["all", "none", "invert", "grow", "shrink", "component"] {
                item(ui, Command::Select(action), has_mesh, false);
            }
            ui.separator();
            operators(ui, live, &["select", "select_health", "select_elements"]);
        });
        ui.menu_button("Mesh", |ui| {
            operators(ui, live, &["weld", "clean", "split_nonmanifold", "orient", "fill_holes"]);
            ui.separator();
            operators(ui, live, &["subdivide", "decimate", "remesh", "delaunay"]);
        });
        ui.menu_button("View", |ui| {
            item(ui, Command::Frame, has_mesh, false);
            item(ui, Command::ShowKernel, true, false);
            ui.separator();
            for style in Command::STYLES {
                item(ui, style, true, style == Command::Style(settings.appearance.style));
            }
            ui.separator();
            item(ui, Command::ToggleEdges, true, settings.appearance.draws_edges);
            item(ui, Command::TogglePoints, true, settings.appearance.draws_points);
            item(ui, Command::ToggleTint, true, settings.appearance.tints_backs);
            item(ui, Command::TogglePatches, true, workspace.shows_patches);
            item(ui, Command::ToggleClip, true, settings.appearance.clip.is_some());
            ui.separator();
            item(ui, Command::ToggleOrthographic, true, settings.is_orthographic);
            ui.menu_button("Look from", |ui| {
                for side in Command::SIDES {
                    item(ui, side, true, false);
                }
            });
            ui.separator();
            for axis in Command::UP_AXES {
                item(ui, axis, true, axis == Command::Up(settings.up_axis));
            }
            ui.separator();
            item(ui, Command::ToggleTheme, true, settings.is_light);
        });
        ui.menu_button("Find", |ui| {
            for command in [Command::FindMinimum, Command::FindMaximum, Command::FindNan] {
                item(ui, command, workspace.shown().is_some(), false);
            }
            item(ui, Command::Measure, workspace.picked().is_some(), false);
        });
        ui.menu_button("Help", |ui| item(ui, Command::Help, true, false));
        from_right(ui, |ui| backend(ui, workspace));
    });
    clicked
}

/// A click brings one into the form, with its parameters.
fn operators(ui: &mut Ui, live: &mut Live, names: &[&str]) {
    for operator in names.iter().flat_map(|name| Operator::named(name)) {
        let (initial, rest) = operator.name().split_at(1);
        let label = format!("{}{}…", initial.to_uppercase(), rest.replace('_', " "));
        if ui.button(label).on_hover_text(operator.description()).clicked() {
            live.choose(operator.clone());
        }
    }
}

fn sources(ui: &mut Ui, workspace: &mut Workspace, settings: &mut Settings) {
    ui.add_enabled_ui(!settings.recent.is_empty(), |ui| {
        ui.menu_button("Open recent", |ui| {
            for path in &settings.recent {
                let source = Source::File(path.clone());
                if ui.button(source.name()).on_hover_text(path.to_string_lossy()).clicked() {
                    workspace.open(source);
                }
            }
            ui.separator();
            if ui.button("Clear the list").clicked() {
                settings.recent.clear();
            }
        });
    });
    ui.menu_button("Open sample", |ui| {
        for &sample in Sample::ALL {
            if ui.button(sample.name()).on_hover_text(sample.description()).clicked() {
                workspace.open(Source::Sample(sample));
            }
        }
    });
}

fn backend(ui: &mut Ui, workspace: &mut Workspace) {
    let (cuda, obstacle) = match workspace.cuda() {
        Some(Ok(cuda)) => (format!("CUDA: {}", cuda.name()), None),
        Some(Err(error)) => ("CUDA: not available".into(), Some(error.to_string())),
        None => ("CUDA: starting…".into(), None),
    };
    let cpu = Backend::Cpu.device_name();
    let is_cuda = workspace.backend != BackendChoice::Cpu && obstacle.is_none();
    ui.reset_style();
    let list =
        egui::ComboBox::from_id_salt("backend").selected_text(if is_cuda { &cuda } else { &cpu });
    let list = list.show_ui(ui, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        let button = ui.add_enabled(obstacle.is_none(), egui::Button::selectable(is_cuda, &cuda));
        if button.on_disabled_hover_text(obstacle.unwrap_or_default()).clicked() {
            workspace.backend = BackendChoice::Auto;
        }
        if ui.selectable_label(!is_cuda, &cpu).clicked() {
            workspace.backend = BackendChoice::Cpu;
        }
    });
    list.response.on_hover_text("Where operators run").labelled_by(ui.weak("Run on").id);
}
