//! The list of operators, and a form made from the chosen one's parameters.

use std::collections::HashMap;

use egui::{RichText, Ui};

use super::{drop_down, entry, field, section};
use crate::app::Workspace;
use crate::app::commands::Command;
use crate::kernel::{Parameter, ParameterKind};
use crate::mesh::{Attribute, Mesh};
use crate::ops::{Invocation, Operator};

pub(in crate::app) struct Operators {
    search: String,
    chosen: &'static Operator,
    /// What the user has set, by operator and key, as it would be typed.
    values: HashMap<(&'static str, &'static str), String>,
}

impl Default for Operators {
    fn default() -> Self {
        let chosen = Operator::named("edge_length").expect("it is built in");
        Self { search: String::new(), chosen, values: HashMap::new() }
    }
}

impl Operators {
    pub fn show(&mut self, ui: &mut Ui, workspace: &Workspace) -> Option<Command> {
        section(ui, "Operators");
        self.list(ui);
        ui.add_space(4.0);
        ui.label(RichText::new(self.chosen.description()).weak().size(12.5));
        ui.add_space(2.0);

        // Every kernel has parameters that rename its attributes, and few runs need them.
        let is_kernel = self.chosen.kernel().is_some();
        let (names, others): (Vec<_>, Vec<_>) =
            self.chosen.parameters().iter().partition(|parameter| {
                is_kernel
                    && matches!(parameter.kind, ParameterKind::Input { .. } | ParameterKind::Output)
            });
        ui.push_id(self.chosen.name(), |ui| {
            others.into_iter().for_each(|parameter| self.parameter(ui, parameter, workspace));
            if !names.is_empty() {
                ui.collapsing("Inputs and outputs", |ui| {
                    names
                        .into_iter()
                        .for_each(|parameter| self.parameter(ui, parameter, workspace));
                });
            }
        });

        ui.add_space(4.0);
        let text = RichText::new(Command::Run.label()).color(ui.visuals().selection.stroke.color);
        let button = egui::Button::new(text).fill(ui.visuals().selection.bg_fill);
        let is_ready = workspace.mesh().is_some() && !workspace.is_working();
        let run =
            ui.add_enabled_ui(is_ready, |ui| ui.add_sized([ui.available_width(), 26.0], button));
        run.inner.on_hover_text(Command::Run.tooltip(ui.ctx())).clicked().then_some(Command::Run)
    }

    fn list(&mut self, ui: &mut Ui) {
        let search = egui::TextEdit::singleline(&mut self.search).hint_text("Search");
        let search = ui.add(search.desired_width(f32::INFINITY));
        search.ctx.accesskit_node_builder(search.id, |node| node.set_label("Search operators"));
        let wanted = self.search.trim().to_lowercase();
        let matching: Vec<_> = (Operator::all().iter())
            .filter(|found| {
                found.name().contains(&wanted)
                    || found.description().to_lowercase().contains(&wanted)
            })
            .collect();
        if matching.is_empty() {
            ui.weak("No operator matches.");
        }
        egui::ScrollArea::vertical().id_salt("list").max_height(200.0).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for operator in matching {
                let response =
                    entry(ui, operator.name() == self.chosen.name(), operator.name(), "");
                if response.on_hover_text(operator.description()).clicked() {
                    self.chosen = operator;
                }
            }
        });
    }

    /// What is set, else the default; an attribute that must be named starts as the one shown.
    fn value(&self, parameter: &'static Parameter, workspace: &Workspace) -> String {
        let exists = |name: &str| workspace.mesh().is_some_and(|mesh| mesh.attribute(name).is_ok());
        let set = self.values.get(&(self.chosen.name(), parameter.name.as_str()));
        let set = set.filter(|name| parameter.default.is_some() || exists(name));
        let shown = || workspace.shown().map_or("vertex.position".into(), ToString::to_string);
        set.or(parameter.default.as_ref()).cloned().unwrap_or_else(shown)
    }

    fn parameter(&mut self, ui: &mut Ui, parameter: &'static Parameter, workspace: &Workspace) {
        let before = self.value(parameter, workspace);
        let mut value = before.clone();
        let help = if parameter.help.is_empty() { &parameter.expects() } else { &parameter.help };
        field(ui, &parameter.name, help, |ui, label| {
            widget(ui, label, parameter, &mut value, workspace.mesh()).on_hover_text(help);
        });
        if value != before {
            self.values.insert((self.chosen.name(), &parameter.name), value);
        }
    }

    pub fn run(&mut self, workspace: &mut Workspace) {
        // The result is about to be shown, and must not become the input of a second try.
        for parameter in self.chosen.parameters().iter().filter(|found| found.default.is_none()) {
            let value = self.value(parameter, workspace);
            self.values.insert((self.chosen.name(), &parameter.name), value);
        }
        let changed = self.chosen.parameters().iter().filter_map(|parameter| {
            let value = self.value(parameter, workspace);
            (Some(&value) != parameter.default.as_ref()).then(|| (parameter.name.clone(), value))
        });
        match Invocation::new(self.chosen.name(), changed.collect()) {
            Ok(invocation) => workspace.run(invocation),
            Err(error) => workspace.fail(error),
        }
    }
}

fn widget(
    ui: &mut Ui,
    label: egui::Id,
    parameter: &Parameter,
    value: &mut String,
    mesh: Option<&Mesh>,
) -> egui::Response {
    match &parameter.kind {
        ParameterKind::Bool => {
            let mut is_on = value == "true";
            let response = ui.add(egui::Checkbox::without_text(&mut is_on));
            *value = is_on.to_string();
            response.labelled_by(label)
        }
        ParameterKind::Choice(words) => drop_down(ui, label, value, words.clone(), String::clone),
        ParameterKind::Input { accepts, keywords } => {
            let fits = |found: &&Attribute| {
                accepts.is_none_or(|wanted| wanted == (found.domain(), found.value_type()))
            };
            let attributes = mesh.into_iter().flat_map(Mesh::attributes).filter(fits);
            let options =
                keywords.iter().cloned().chain(attributes.map(|found| found.id().to_string()));
            drop_down(ui, label, value, options, String::clone)
        }
        _ => ui
            .add(egui::TextEdit::singleline(value).desired_width(f32::INFINITY))
            .labelled_by(label),
    }
}
