//! What can be done with the shown attribute: comparing it, and editing it as a whole.

use egui::Ui;

use crate::app::Workspace;
use crate::app::shell::widgets::{is_entered, set_label};
use crate::compute::Channel;
use crate::document::Command;
use crate::kernel::Argument;
use crate::mesh::{Attribute, Domain};
use crate::render::{ColorMap, Coloring, Reading, Shown};

const MOST_REVISIONS: usize = 6;

pub fn attribute_menus(ui: &mut Ui, workspace: &mut Workspace, shown: &Shown) {
    ui.horizontal(|ui| {
        let menu = egui::containers::menu::MenuButton::new("Use…");
        let closing = egui::containers::menu::MenuConfig::new()
            .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
        let (button, _) = menu.config(closing).ui(ui, |ui| {
            if let Some((operator, mut given)) = chosen_edit(ui, workspace, shown) {
                given.insert(0, ("attribute", shown.attribute.id().to_string().into()));
                workspace.document.edit(operator, given);
                ui.close();
            }
        });
        button.on_hover_text("Select by it, bake, convert, rename or delete it");
        comparison(ui, workspace, &shown.attribute);
    });
}

type Edit = (&'static str, Vec<(&'static str, Argument)>);

fn chosen_edit(ui: &mut Ui, workspace: &Workspace, shown: &Shown) -> Option<Edit> {
    let attribute = &shown.attribute;
    let mut chosen = None;
    if let Reading::Mapped(channel) = shown.reading {
        chosen = edit_by_range(ui, shown, channel, workspace.display.coloring(shown));
        ui.separator();
    }
    for domain in Domain::ALL.into_iter().filter(|&domain| domain != attribute.domain()) {
        if ui.button(format!("Convert to {}", domain.plural())).clicked() {
            chosen = Some(("convert", vec![("domain", domain.name().into())]));
        }
    }
    if attribute.is_position() {
        return chosen;
    }
    ui.separator();
    if workspace.document.is_stale(attribute.id())
        && ui.button("Keep these values (freeze)").clicked()
    {
        chosen = Some(("freeze", Vec::new()));
    }
    let renamed = new_name(ui, attribute).map(|name| ("rename", vec![("name", name.into())]));
    ui.button("Delete attribute").clicked().then(|| ("remove", Vec::new())).or(renamed).or(chosen)
}

fn edit_by_range(ui: &mut Ui, shown: &Shown, channel: Channel, coloring: Coloring) -> Option<Edit> {
    let [low, high] = coloring.range.map(|end| end + shown.offset);
    let is_scalar =
        channel == Channel::Component(0) && shown.attribute.value_type().components() == 1;
    let component = (!is_scalar).then(|| match channel {
        Channel::Component(index) if !shown.attribute.value_type().is_number_or_vector() => {
            ("entry", (index as i32).into())
        }
        Channel::Magnitude => ("component", "magnitude".into()),
        _ => ("component", shown.reading_name().into()),
    });
    let mut chosen = None;
    let mut offer = |label: &str, operator, given: &[(&'static str, Argument)]| {
        if ui.button(label).clicked() {
            let given = given.iter().chain(&component).cloned();
            chosen = Some((operator, given.collect()));
        }
    };
    if coloring.map != ColorMap::Labels {
        offer(
            "Select within the range",
            "select",
            &[("min", vec![low].into()), ("max", vec![high].into())],
        );
        offer("Select above the range", "select", &[("min", vec![high].into())]);
        offer("Select below the range", "select", &[("max", vec![low].into())]);
    }
    if shown.summary.nan > 0 {
        offer("Select the NaN", "select", &[("min", vec![f64::NAN].into())]);
    }
    offer(
        "Bake into vertex colours",
        "bake",
        &[
            ("map", coloring.map.name().into()),
            ("range", vec![low, high].into()),
            ("log", coloring.is_logarithmic.into()),
        ],
    );
    chosen
}

fn new_name(ui: &mut Ui, attribute: &Attribute) -> Option<String> {
    let key = egui::Id::unique(("new name", attribute.id()));
    let mut name: String = ui.data(|data| data.get_temp(key)).unwrap_or_default();
    let field =
        ui.add(egui::TextEdit::singleline(&mut name).hint_text("Rename to…").desired_width(170.0));
    set_label(&field, "New name");
    let is_entered = is_entered(&field) && !name.is_empty();
    ui.data_mut(|data| {
        data.insert_temp(key, if is_entered { String::new() } else { name.clone() })
    });
    is_entered.then_some(name)
}

fn comparison(ui: &mut Ui, workspace: &mut Workspace, own: &Attribute) {
    let shape = |found: &Attribute| (found.domain(), found.value_type().components());
    let attributes = workspace.document.mesh().into_iter().flat_map(|mesh| mesh.attributes());
    let alike = attributes.filter(|other| other.id() != own.id() && shape(other) == shape(own));
    let others: Vec<_> = alike.map(|found| found.id().to_string()).collect();
    let earlier =
        workspace.document.history().and_then(|history| history.earlier_version(own.id()));
    let step = workspace.document.history().map(|history| history.current());
    let last = step.and_then(|step| step.recipe.single_run()).cloned();
    let revisions = last
        .as_ref()
        .map(|run| workspace.records.other_revisions(run.operator()))
        .unwrap_or_default();
    if others.is_empty() && earlier.is_none() && revisions.is_empty() {
        return;
    }
    let menu = ui.menu_button("Compare with…", |ui| {
        for (number, operator) in revisions.into_iter().take(MOST_REVISIONS) {
            let button = ui.button(format!("the result of revision {number}"));
            let tip = "Run that source on the same mesh with the same parameters, and compare all results";
            if let Some(last) = last.clone().filter(|_| button.on_hover_text(tip).clicked()) {
                match last.with_operator(operator) {
                    Ok(other) => workspace.send(Command::CompareRuns([last, other].into(), Some(own.id().clone()))),
                    Err(error) => workspace.document.fail(error),
                }
            }
        }
        if let Some(step) = earlier
            && ui.button(format!("its values at step {}", step + 1)).clicked()
        {
            workspace.send(Command::Compare(own.id().clone(), step));
        }
        for other in others.into_iter().filter(|other| ui.button(other).clicked()) {
            workspace
                .document
                .edit("difference", [("a", own.id().to_string().into()), ("b", other.into())]);
        }
    });
    menu.response.on_hover_text("Make an attribute of this one less the other");
}
