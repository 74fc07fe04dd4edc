//! Small pictures for buttons, drawn as lines so that they are sharp at any scale.

use egui::{Pos2, Rect, Response, Shape, Stroke, Ui, Vec2, pos2, vec2};

use super::widgets::set_label;
use crate::app::Action;

#[derive(Clone, Copy)]
pub enum Icon {
    Play,
    Pause,
    Previous,
    Next,
}

/// Within a square of 16.
fn lines(icon: Icon) -> Vec<Vec<Pos2>> {
    let path =
        |numbers: &[f32]| Vec::from_iter(numbers.chunks(2).map(|pair| pos2(pair[0], pair[1])));
    let paths = |all: &[&[f32]]| Vec::from_iter(all.iter().map(|numbers| path(numbers)));
    match icon {
        Icon::Play => paths(&[&[4.5, 8., 4.5, 3., 12.5, 8., 4.5, 13., 4.5, 8.]]),
        Icon::Pause => paths(&[&[5.5, 3., 5.5, 13.], &[10.5, 3., 10.5, 13.]]),
        Icon::Previous => paths(&[&[4.5, 4., 4.5, 12.], &[11.5, 4., 7., 8., 11.5, 12.]]),
        Icon::Next => paths(&[&[11.5, 4., 11.5, 12.], &[4.5, 4., 9., 8., 4.5, 12.]]),
    }
}

pub fn icon_button(ui: &mut Ui, icon: Icon, label: &str, size: Vec2, is_on: bool) -> Response {
    let response = ui.add(egui::Button::selectable(is_on, "").min_size(size));
    set_label(&response, label);
    let stroke = Stroke::new(1.3, ui.style().interact_selectable(&response, is_on).text_color());
    let corner = Rect::from_center_size(response.rect.center(), vec2(16.0, 16.0)).min.to_vec2();
    for line in lines(icon) {
        ui.painter()
            .add(Shape::line(line.into_iter().map(|point| point + corner).collect(), stroke));
    }
    response
}

/// Its tooltip gives the action's name too, as the button does not.
pub fn action_button(ui: &mut Ui, icon: Icon, action: Action, size: Vec2, is_on: bool) {
    let button = icon_button(ui, icon, action.label(), size, is_on);
    action.bind(button.on_hover_text(egui::RichText::new(action.label()).strong()));
}
