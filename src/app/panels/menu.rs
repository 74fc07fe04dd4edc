//! The menu bar, and the choice of back end.

use clap::ValueEnum;
use egui::Ui;

use crate::app::shell::icons::{Icon, action_button};
use crate::app::shell::widgets::from_right;
use crate::app::{Action, Layout, Leaving, Live, Settings, Workspace};
use crate::compute::Backend;
use crate::document::{BackendChoice, Move, Source};
use crate::io::Sample;
use crate::ops::Operator;
use crate::render::{Side, Style, UpAxis};

pub fn menu(ui: &mut Ui, workspace: &mut Workspace, settings: &mut Settings, live: &mut Live) {
    let has_mesh = workspace.document.mesh().is_some();
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 7.0;
        ui.menu_button("File", |ui| {
            ui.set_min_width(190.0);
            item(ui, Action::Open, true, false);
            item(ui, Action::OpenPath, true, false);
            item(ui, Action::OpenFrames, true, false);
            sources(ui, workspace, settings);
            item(ui, Action::Add, has_mesh, false);
            item(ui, Action::Attach, has_mesh, false);
            ui.separator();
            item(ui, Action::OpenKernel, true, false);
            item(ui, Action::SaveKernel, true, false);
            ui.separator();
            item(ui, Action::SaveScene, has_mesh, false);
            item(ui, Action::SaveSceneAs, has_mesh, false);
            item(ui, Action::Export, has_mesh, false);
            ui.checkbox(&mut settings.exports_selection, "Export with the selection")
                .on_hover_text(
                    "Operators on the exported file will then act on its selection alone",
                );
            item(ui, Action::Screenshot, has_mesh, false);
            item(ui, Action::Animate, has_mesh, false);
            ui.separator();
            item(ui, Action::Quit, true, false);
        });
        ui.menu_button("Edit", |ui| {
            item(ui, Action::Undo, workspace.document.can(Move::Undo), false);
            item(ui, Action::Redo, workspace.document.can(Move::Redo), false);
            item(ui, Action::CopyCommandLine, has_mesh, false);
            ui.separator();
            item(ui, Action::Delete, has_mesh, false);
            operators(ui, live, &["crop", "transform", "smooth", "paint"]);
        });
        ui.menu_button("Select", |ui| {
            for action in ["all", "none", "invert", "grow", "shrink", "component"] {
                item(ui, Action::Select(action), has_mesh, false);
            }
            ui.separator();
            operators(ui, live, &["select", "select_health", "select_elements"]);
        });
        ui.menu_button("Mesh", |ui| {
            operators(
                ui,
                live,
                &["weld", "clean", "split_nonmanifold", "orient", "fill_holes", "wrap"],
            );
            ui.separator();
            operators(ui, live, &["subdivide", "decimate", "remesh", "delaunay"]);
            ui.separator();
            operators(ui, live, &["split_edges", "collapse_edges", "flip_edges"]);
            ui.separator();
            operators(ui, live, &["align", "distance", "transfer", "merge", "extract"]);
        });
        ui.menu_button("View", |ui| {
            item(ui, Action::Frame, has_mesh, false);
            item(ui, Action::ShowKernel, true, false);
            item(ui, Action::ToggleEditorBeside, true, settings.is_editor_beside);
            item(ui, Action::ToggleUv, true, workspace.display.shows_uv);
            item(
                ui,
                Action::ToggleSideBySide,
                true,
                workspace.display.together.layout == Layout::SideBySide,
            );
            ui.separator();
            for &style in Style::value_variants() {
                item(ui, Action::Style(style), true, style == settings.appearance.style);
            }
            ui.separator();
            item(ui, Action::ToggleEdges, true, settings.appearance.draws_edges);
            item(ui, Action::TogglePoints, true, settings.appearance.draws_points);
            item(ui, Action::ToggleTint, true, settings.appearance.tints_backs);
            item(ui, Action::TogglePatches, true, workspace.display.shows_patches);
            item(ui, Action::ToggleClip, true, settings.appearance.clip.is_some());
            ui.separator();
            item(ui, Action::ToggleOrthographic, true, settings.is_orthographic);
            ui.menu_button("Look from", |ui| {
                for &side in Side::value_variants() {
                    item(ui, Action::Face(side), true, false);
                }
            });
            ui.menu_button("Up axis", |ui| {
                for &axis in UpAxis::value_variants() {
                    item(ui, Action::Up(axis), true, axis == settings.up_axis);
                }
            });
            item(ui, Action::CopyCamera, has_mesh, false);
            ui.separator();
            item(ui, Action::ToggleTheme, true, settings.is_light);
        });
        ui.menu_button("Find", |ui| {
            item(ui, Action::Palette, true, false);
            item(ui, Action::FindText, true, false);
            ui.separator();
            for command in [Action::FindMinimum, Action::FindMaximum, Action::FindNan] {
                item(ui, command, workspace.document.shown().is_some(), false);
            }
            item(ui, Action::FindFirstNan, workspace.document.meshes().frame_count() > 0, false);
            item(ui, Action::Measure, workspace.picker.picked.is_some(), false);
        });
        ui.menu_button("Help", |ui| {
            item(ui, Action::Help, true, false);
            item(ui, Action::KernelReference, true, false);
        });
        ui.add_space(12.0);
        let text =
            egui::RichText::new(format!("Find a command   {}", Action::Palette.keys(ui.ctx())))
                .weak();
        Action::Palette.bind(ui.add(egui::Button::new(text).fill(ui.visuals().extreme_bg_color)));
        from_right(ui, |ui| {
            ui.scope(|ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                let size = egui::vec2(26.0, 21.0);
                action_button(ui, Icon::RightPanel, Action::ToggleRightPanel, size, false);
                action_button(ui, Icon::LeftPanel, Action::ToggleLeftPanel, size, false);
            });
            backend(ui, workspace)
        });
    });
}

fn item(ui: &mut Ui, action: Action, is_enabled: bool, is_on: bool) {
    // From the menu, those keys save the scene.
    let keys = if action == Action::SaveKernel { String::new() } else { action.keys(ui.ctx()) };
    let keys = egui::RichText::new(keys);
    let keys = if is_on { keys } else { keys.weak() };
    let button = egui::Button::selectable(is_on, action.label()).right_text(keys);
    if ui.add_enabled(is_enabled, button).on_hover_text(action.description()).clicked() {
        action.request(ui.ctx());
    }
}

/// A click brings one into the form, with its parameters.
fn operators(ui: &mut Ui, live: &mut Live, names: &[&str]) {
    for operator in names.iter().flat_map(|name| Operator::named(name)) {
        let label = format!("{}…", operator.title());
        if ui.button(label).on_hover_text(operator.description()).clicked() {
            live.choose(operator.clone());
            Action::ShowForm.request(ui.ctx());
        }
    }
}

fn sources(ui: &mut Ui, workspace: &mut Workspace, settings: &mut Settings) {
    ui.add_enabled_ui(!settings.recent.is_empty(), |ui| {
        ui.menu_button("Open recent", |ui| {
            for path in &settings.recent {
                let source = Source::File(path.clone());
                if ui.button(source.name()).on_hover_text(path.to_string_lossy()).clicked() {
                    workspace.ask_to_leave(Leaving::Open(vec![source]));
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
                workspace.ask_to_leave(Leaving::Open(vec![Source::Sample(sample)]));
            }
        }
    });
}

fn backend(ui: &mut Ui, workspace: &mut Workspace) {
    let (cuda, obstacle) = match workspace.cuda.as_ref() {
        Some(Ok(cuda)) => (format!("CUDA: {}", cuda.name()), None),
        Some(Err(error)) => ("CUDA: not available".into(), Some(error.to_string())),
        None => ("CUDA: starting…".into(), None),
    };
    let cpu = Backend::Cpu.device_name();
    let is_cuda = workspace.document.backend != BackendChoice::Cpu && obstacle.is_none();
    ui.reset_style();
    let list =
        egui::ComboBox::from_id_salt("backend").selected_text(if is_cuda { &cuda } else { &cpu });
    let list = list.show_ui(ui, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        let button = ui.add_enabled(obstacle.is_none(), egui::Button::selectable(is_cuda, &cuda));
        if button.on_disabled_hover_text(obstacle.unwrap_or_default()).clicked() {
            workspace.document.backend = BackendChoice::Auto;
        }
        if ui.selectable_label(!is_cuda, &cpu).clicked() {
            workspace.document.backend = BackendChoice::Cpu;
        }
    });
    list.response.on_hover_text("Where operators run").labelled_by(ui.weak("Run on").id);
}
