//! What is shown together with the colours: arrows, other positions, and the uv view.

use egui::{Slider, Ui};

use super::{drop_down, field, slider};
use crate::app::{Action, Workspace};
use crate::mesh::{Attribute, AttributeId};
use crate::render::{ArrowStyle, Overlays};

pub fn layers(ui: &mut Ui, workspace: &mut Workspace, style: &mut ArrowStyle) {
    let Workspace { document, display, .. } = workspace;
    let Some(mesh) = document.mesh() else { return };
    let mut overlays = display.overlays_of(document.active());
    let list = |ui: &mut Ui,
                label,
                chosen: &mut Option<AttributeId>,
                fits: fn(&Attribute) -> bool,
                none: &str| {
        let fitting = mesh.attributes().iter().filter(|found| fits(found) && !found.is_position());
        let options =
            Vec::from_iter([None].into_iter().chain(fitting.map(|found| Some(found.id().clone()))));
        // One that is missing at this step stays chosen for the steps that have it.
        let before = chosen.clone().filter(|_| options.contains(chosen));
        let mut after = before.clone();
        drop_down(ui, label, &mut after, options, |id| {
            id.as_ref().map_or(none.into(), ToString::to_string)
        });
        if after != before {
            *chosen = after;
        }
    };
    field(ui, "Arrows", "A vector attribute to draw over the colours", |ui, label| {
        list(ui, label, &mut overlays.arrows, Overlays::can_be_arrows, "none")
    });
    if display.scene().is_some_and(|scene| scene.arrows.is_some()) {
        let spacing =
            Slider::new(&mut style.spacing, ArrowStyle::SPACINGS).step_by(4.0).fixed_decimals(0);
        slider(
            ui,
            "Spacing",
            "The room for each arrow on the screen. Less gives more arrows",
            spacing,
        );
        let length = Slider::new(&mut style.length, ArrowStyle::LENGTHS).fixed_decimals(1);
        slider(ui, "Length", "Of the longest, in units of the spacing", length);
        field(ui, "", "", |ui, _| {
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.selectable_value(&mut style.has_heads, true, "With heads");
            ui.selectable_value(&mut style.has_heads, false, "Lines")
                .on_hover_text("For directions that have no sign");
        });
    }
    field(
        ui,
        "Show at",
        "Draw the mesh at the values of a vector attribute. This changes no data",
        |ui, label| {
            list(ui, label, &mut overlays.positions, Overlays::can_be_positions, "its positions")
        },
    );
    display.set_overlays_of(document.active(), overlays);
    ui.checkbox(&mut display.shows_uv, Action::ToggleUv.label())
        .on_hover_text(Action::ToggleUv.tooltip(ui.ctx()));
}
