//! A widget for each kind of parameter. Values are text, as they would be typed.

use egui::{DragValue, Response, Slider, Ui};

use super::drop_down;
use crate::analysis::format::{exact, typed_number};
use crate::app::Action;
use crate::kernel::{Parameter, ParameterKind};
use crate::mesh::{Attribute, Mesh};

/// For the number beside a slider.
const NUMBER_WIDTH: f32 = 62.0;

/// For any kind but a [`flag`].
pub fn widget(
    ui: &mut Ui,
    label: egui::Id,
    parameter: &Parameter,
    value: &mut String,
    mesh: Option<&Mesh>,
) -> Response {
    match &parameter.kind {
        ParameterKind::Int
        | ParameterKind::Element
        | ParameterKind::Float
        | ParameterKind::Float3 => numbers(ui, label, parameter, value),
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
        _ => {
            let field = egui::TextEdit::singleline(value).desired_width(f32::INFINITY);
            let is_code = parameter.kind != ParameterKind::Output;
            ui.add(if is_code { field.font(egui::TextStyle::Monospace) } else { field })
                .labelled_by(label)
        }
    }
}

/// For code, which gets the panel's whole width and as many lines as it needs.
pub fn formula(ui: &mut Ui, parameter: &Parameter, value: &mut String) -> Response {
    let label = ui.label(&parameter.name);
    let field = egui::TextEdit::multiline(value).font(egui::TextStyle::Monospace).desired_rows(2);
    let field = ui.add(field.return_key(None).desired_width(f32::INFINITY)).labelled_by(label.id);
    if field.has_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)) {
        Action::Run.request(ui.ctx());
    }
    field
}

/// It carries its own name.
pub fn flag(ui: &mut Ui, parameter: &Parameter, value: &mut String) -> Response {
    let mut is_on = parameter.checked(value.as_str().into()) == Ok(true.into());
    let response = ui.checkbox(&mut is_on, &parameter.name);
    if response.changed() {
        *value = is_on.to_string();
    }
    response
}

fn numbers(ui: &mut Ui, label: egui::Id, parameter: &Parameter, value: &mut String) -> Response {
    let mut numbers: Vec<f64> =
        value.split(',').map(|text| text.trim().parse().unwrap_or(0.0)).collect();
    if parameter.kind == ParameterKind::Float3 {
        numbers.resize(3, numbers[0]);
    }
    let is_whole = matches!(parameter.kind, ParameterKind::Int | ParameterKind::Element);
    let count = numbers.len() as f32;
    let limit = if is_whole { i32::MAX.into() } else { f64::from(f32::MAX) };
    ui.spacing_mut().item_spacing.x = 4.0;
    let width = (ui.available_width() + 4.0) / count - 4.0;
    ui.spacing_mut().slider_width = (width - NUMBER_WIDTH).max(30.0);
    let widget = |number: &mut f64| {
        let response = match parameter.range {
            Some([low, high]) if count == 1.0 && high.is_finite() => {
                let unit = if is_whole { low.max(1.0) } else { low };
                let is_wide = low >= 0.0 && unit > 0.0 && high > 500.0 * unit;
                let slider = Slider::new(number, low..=high)
                    .logarithmic(is_wide)
                    .clamping(egui::SliderClamping::Edits);
                let slider = slider.custom_parser(typed_number).update_while_editing(false);
                ui.add(if is_whole { slider.integer() } else { slider })
            }
            range => {
                let [low, high] = range.unwrap_or([-limit, limit]);
                let speed = if is_whole { 0.25 } else { (number.abs() / 100.0).max(1e-3) };
                let drag = DragValue::new(number)
                    .range(low..=high.min(limit))
                    .speed(speed)
                    .custom_parser(typed_number)
                    .update_while_editing(false);
                let drag = if is_whole {
                    drag.fixed_decimals(0)
                } else {
                    drag.max_decimals(15).custom_formatter(|x, _| exact(x))
                };
                ui.add_sized([width, ui.spacing().interact_size.y], drag)
            }
        };
        response.labelled_by(label)
    };
    let response =
        numbers.iter_mut().map(widget).reduce(|a, b| a | b).expect("there is at least one");
    if response.changed() {
        let text = |&number: &f64| {
            if is_whole { (number.round() as i32).to_string() } else { number.to_string() }
        };
        *value = numbers.iter().map(text).collect::<Vec<_>>().join(",");
    }
    response
}
