//! Small pictures for buttons, drawn as lines so that they are sharp at any scale.

use std::f32::consts::PI;

use egui::{Pos2, Rect, Response, Shape, Stroke, Ui, Vec2, pos2, vec2};

use super::widgets::set_label;
use crate::app::Action;
use crate::app::viewport::tools::Tool;

#[derive(Clone, Copy)]
pub enum Icon {
    Tool(Tool),
    /// A window with a bar at its left, right or lower side.
    LeftPanel,
    RightPanel,
    BottomPanel,
    Close,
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
    let arc = |radius: f32, from: f32, to: f32| {
        let point = |step| {
            pos2(8.0, 8.0) + radius * Vec2::angled(PI * (from + (to - from) * step as f32 / 16.0))
        };
        Vec::from_iter((0..=16).map(point))
    };
    let window: &[f32] = &[8., 2.5, 15., 2.5, 15., 13.5, 1., 13.5, 1., 2.5, 8., 2.5];
    match icon {
        Icon::Tool(Tool::Look) => paths(&[&[
            3.5, 8., 3.5, 1.5, 13., 9.5, 8.8, 10., 10.8, 14., 8.8, 15., 6.8, 11., 3.5, 13.8, 3.5,
            8.,
        ]]),
        Icon::Tool(Tool::Box) => paths(&[
            &[1.5, 5., 1.5, 2., 4.5, 2.],
            &[11.5, 2., 14.5, 2., 14.5, 5.],
            &[14.5, 11., 14.5, 14., 11.5, 14.],
            &[4.5, 14., 1.5, 14., 1.5, 11.],
            &[6.5, 2., 9.5, 2.],
            &[6.5, 14., 9.5, 14.],
            &[1.5, 6.8, 1.5, 9.2],
            &[14.5, 6.8, 14.5, 9.2],
        ]),
        Icon::Tool(Tool::Brush) => {
            let dashes =
                (0..8).map(|dash| arc(6.8, dash as f32 / 4.0 - 0.08, dash as f32 / 4.0 + 0.08));
            dashes.chain([arc(1.0, 0.0, 2.0)]).collect()
        }
        Icon::Tool(Tool::Move) => paths(&[
            &[8., 1., 8., 15.],
            &[1., 8., 15., 8.],
            &[5.7, 3.3, 8., 1., 10.3, 3.3],
            &[5.7, 12.7, 8., 15., 10.3, 12.7],
            &[3.3, 5.7, 1., 8., 3.3, 10.3],
            &[12.7, 5.7, 15., 8., 12.7, 10.3],
        ]),
        Icon::Tool(Tool::Rotate) => {
            vec![arc(6.0, 0.15, 1.85), path(&[13.9, 1.2, 13.6, 5.5, 9.4, 5.2])]
        }
        Icon::Tool(Tool::Scale) => paths(&[
            &[4., 9., 7., 9., 7., 14.5, 1.5, 14.5, 1.5, 9., 4., 9.],
            &[8.5, 7.5, 14., 2.],
            &[9.5, 1.5, 14.5, 1.5, 14.5, 6.5],
        ]),
        Icon::Tool(Tool::Paint) => paths(&[
            &[6., 8.2, 13., 1.2, 14.8, 3., 7.8, 10., 6., 8.2],
            &[6., 9., 3.6, 9.8, 2.8, 12.8, 1.2, 14.6, 4.6, 14.4, 6.6, 12.8, 7., 10.],
        ]),
        Icon::LeftPanel => paths(&[window, &[5.5, 2.5, 5.5, 13.5]]),
        Icon::RightPanel => paths(&[window, &[10.5, 2.5, 10.5, 13.5]]),
        Icon::BottomPanel => paths(&[window, &[1., 9.5, 15., 9.5]]),
        Icon::Play => paths(&[&[4.5, 8., 4.5, 3., 12.5, 8., 4.5, 13., 4.5, 8.]]),
        Icon::Pause => paths(&[&[5.5, 3., 5.5, 13.], &[10.5, 3., 10.5, 13.]]),
        Icon::Previous => paths(&[&[4.5, 4., 4.5, 12.], &[11.5, 4., 7., 8., 11.5, 12.]]),
        Icon::Next => paths(&[&[11.5, 4., 11.5, 12.], &[4.5, 4., 9., 8., 4.5, 12.]]),
        Icon::Close => paths(&[&[5., 5., 11., 11.], &[11., 5., 5., 11.]]),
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
