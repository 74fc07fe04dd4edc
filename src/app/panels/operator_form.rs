//! A form made from the chosen operator's parameters.

use egui::{RichText, Ui};

use super::parameter::{flag, formula, widget};
use super::{drop_down, field, from_left, from_right, is_entered, truncated};
use crate::app::live::form::is_typed_text;
use crate::app::{Action, Live, Workspace};
use crate::kernel::{Parameter, ParameterKind};
use crate::mesh::Domain;

pub fn operator_form(ui: &mut Ui, live: &mut Live, workspace: &mut Workspace) {
    let chosen = live.form.operator.clone();
    ui.separator();
    ui.horizontal(|ui| {
        from_right(ui, |ui| {
            let tip = "Open its kernel in the editor; of a built-in one, a copy";
            if chosen.source().is_some() && ui.small_button("Source").on_hover_text(tip).clicked() {
                live.edit_operator(&chosen, workspace);
                Action::ShowKernel.request(ui.ctx());
            }
            from_left(ui, |ui| {
                truncated(ui, RichText::new(chosen.title()).strong()).on_hover_text(chosen.name())
            });
        });
    });
    ui.label(RichText::new(chosen.description()).weak().size(12.5));
    ui.add_space(2.0);

    // Every kernel has parameters that rename its attributes, and few runs need them.
    let (names, others): (Vec<_>, Vec<_>) =
        chosen.parameters().iter().filter(|found| !found.is_hidden).partition(|parameter| {
            chosen.kernel().is_some()
                && matches!(parameter.kind, ParameterKind::Input { .. } | ParameterKind::Output)
        });
    let mut rows = |ui: &mut Ui, parameters: Vec<&Parameter>| {
        for parameter in parameters {
            row(ui, parameter, live, workspace);
        }
    };
    ui.push_id(chosen.name(), |ui| {
        rows(ui, others);
        if !names.is_empty() {
            let group =
                egui::CollapsingHeader::new("Inputs and outputs").default_open(!chosen.is_built_in);
            group.show_unindented(ui, |ui| rows(ui, names));
        }
    });
    ui.add_space(4.0);
    match live.form.revised_index(&workspace.document) {
        Some(index) => revising_buttons(ui, live, index),
        None => buttons(ui, live, workspace),
    }
}

fn row(ui: &mut Ui, parameter: &Parameter, live: &mut Live, workspace: &mut Workspace) {
    let before = live.form.value(&live.form.operator, parameter, &workspace.document);
    let mut value = before.clone();
    let help = if parameter.help.is_empty() { &parameter.expects() } else { &parameter.help };
    let faces = parameter.counts_faces.then(|| input_faces(live, workspace)).flatten();
    let range = faces.map(|faces| [0.0, faces as f64]).or(parameter.range);
    let parameter = &Parameter { range, ..parameter.clone() };
    let response = match parameter.kind {
        ParameterKind::Mesh | ParameterKind::InputOf(_) => {
            let choices = live.form.choices(&live.form.operator, parameter, &workspace.document);
            field(ui, &parameter.name, help, |ui, label| {
                let title = |value: &String| {
                    choices
                        .iter()
                        .find(|choice| choice.0 == *value)
                        .map_or(value, |choice| &choice.1)
                        .clone()
                };
                drop_down(
                    ui,
                    label,
                    &mut value,
                    choices.iter().map(|choice| choice.0.clone()),
                    title,
                )
            })
        }
        ParameterKind::Text if live.form.operator.runs_code => formula(ui, parameter, &mut value),
        ParameterKind::Bool => flag(ui, parameter, &mut value),
        _ => field(ui, &parameter.name, help, |ui, label| {
            widget(ui, label, parameter, &mut value, workspace.document.mesh())
        }),
    }
    .on_hover_text(help);
    // Another name or text is another result, which must not take the place of the last.
    let is_named = is_typed_text(parameter) || parameter.is_binding();
    if value != before {
        live.form.set(&parameter.name, value);
        if !is_named {
            live.rerun(workspace);
        }
    }
    if is_entered(&response) && is_typed_text(parameter) && parameter.kind != ParameterKind::Output
    {
        Action::Run.request(ui.ctx());
    }
}

/// Of the mesh that a changed value would be tried on.
fn input_faces(live: &Live, workspace: &Workspace) -> Option<usize> {
    let history = workspace.document.history()?;
    let is_rerun = live.follows_sliders && history.replaceable(live.form.operator.name()).is_some();
    let step =
        live.form.revised_index(&workspace.document).or(is_rerun.then(|| history.position()));
    let mesh = match step {
        Some(step) => history.steps()[step.checked_sub(1)?].mesh.as_ref()?,
        None => history.mesh(),
    };
    Some(mesh.count(Domain::Face))
}

fn revising_buttons(ui: &mut Ui, live: &mut Live, index: usize) {
    ui.horizontal(|ui| {
        let apply = egui::Button::new(format!("Change step {}", index + 1))
            .selected(true)
            .min_size(egui::vec2(0.0, 26.0));
        let tip = "Run it with these parameters, and then the later steps";
        if ui.add(apply).on_hover_text(tip).clicked() {
            Action::Run.request(ui.ctx());
        }
        if ui.button("Leave it").clicked() {
            live.stop_revising();
        }
    });
}

fn buttons(ui: &mut Ui, live: &mut Live, workspace: &mut Workspace) {
    let is_ready = workspace.document.mesh().is_some();
    let is_playing = workspace.document.playing().is_some();
    let lacks_cuda = workspace.cuda.as_ref().and_then(|cuda| cuda.as_ref().err());
    let text = RichText::new(Action::Run.label()).color(ui.visuals().selection.stroke.color);
    let run = egui::Button::new(text).fill(ui.visuals().selection.bg_fill);
    let play = egui::Button::new(if is_playing { "Stop" } else { "Play" });
    let all = [
        (Action::Run, run, is_ready, 0.44),
        (Action::Play, play, is_ready || is_playing, 0.28),
        (Action::Verify, egui::Button::new("Verify"), is_ready && lacks_cuda.is_none(), 0.28),
    ];
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        let width = ui.available_width() - 8.0;
        for (command, button, is_enabled, share) in all {
            let size = [(share * width).floor(), 26.0];
            let response = ui.add_enabled_ui(is_enabled, |ui| ui.add_sized(size, button)).inner;
            command.bind(match lacks_cuda.filter(|_| command == Action::Verify) {
                Some(cause) => {
                    response.on_disabled_hover_text(format!("It needs both back ends, but {cause}"))
                }
                None => response,
            });
        }
    });
    ui.horizontal_wrapped(|ui| switches(ui, live, workspace));
}

fn switches(ui: &mut Ui, live: &mut Live, workspace: &mut Workspace) {
    ui.checkbox(&mut live.follows_sliders, "Live")
        .on_hover_text("Changing a value reruns the last step, if this operator made it");
    let checks = &mut workspace.document.safeguards.checks;
    let tip =
        "Catch bad indices, races, unwritten elements and NaN. Turn this off to time the kernel";
    if live.form.operator.runs_code && ui.checkbox(checks, "Checks").on_hover_text(tip).changed() {
        live.rerun(workspace);
    }
    let has_temps = live.form.operator.runs_code
        && live.form.operator.kernel().is_some_and(|kernel| kernel.has_temps());
    let keeps_temps = &mut workspace.document.safeguards.keeps_temps;
    let tip = "Keep what each Temp holds after the run, as the attribute temp_NAME";
    if has_temps && ui.checkbox(keeps_temps, "Keep Temp").on_hover_text(tip).changed() {
        live.rerun(workspace);
    }
}
