//! The choice of tool, and its options, over the viewport's corner.

use egui::{DragValue, Pos2, Rect, Ui, vec2};

use super::{Tool, Tools};
use crate::analysis::format::{brief, typed_number};
use crate::app::shell::icons::{Icon, action_button};
use crate::app::shell::widgets::set_label;
use crate::app::{Action, Workspace};
use crate::document::Document;
use crate::edit::{PINNED, Selection};
use crate::mesh::{AttributeId, Domain};

fn card(context: &egui::Context, name: &str, corner: Pos2, contents: impl FnOnce(&mut Ui)) -> Rect {
    let area = egui::Area::new(egui::Id::unique(name))
        .order(egui::Order::Middle)
        .fixed_pos(corner)
        .fade_in(false);
    let shown = area.show(context, |ui| {
        let frame = egui::Frame::new().fill(ui.visuals().panel_fill.gamma_multiply(0.92));
        frame.corner_radius(6).inner_margin(4).show(ui, contents);
    });
    shown.response.rect
}

fn named(ui: &mut Ui, name: &str, tip: &str, widget: impl egui::Widget) {
    let label = ui.weak(name);
    ui.add(widget).labelled_by(label.id).on_hover_text(tip);
}

fn pin_buttons(ui: &mut Ui, document: &mut Document) {
    let Some(mesh) = document.mesh() else { return };
    let (has_selection, has_pins) =
        (Selection::attribute(mesh).is_some(), mesh.get(Domain::Vertex, PINNED).is_some());
    let tip =
        "Hold the selected vertices still. Moving or turning others then bends the surface between";
    if ui
        .add_enabled(has_selection, egui::Button::new("Pin"))
        .on_hover_text(tip)
        .on_disabled_hover_text(tip)
        .clicked()
    {
        document.edit("pin", []);
    }
    if has_pins && ui.button("Unpin all").on_hover_text("Remove every pin").clicked() {
        document.edit("pin", [("action", "clear".into())]);
    }
}

impl Tools {
    /// `embedded` is the attribute at whose values the mesh is drawn, where no tool can work on it.
    pub fn bar(
        &mut self,
        context: &egui::Context,
        area: Rect,
        workspace: &mut Workspace,
        embedded: Option<&AttributeId>,
    ) {
        if let Some(id) = embedded {
            card(context, "embedding", area.min + vec2(10.0, 10.0), |ui| {
                let tip = "To use the tools, show the mesh at its positions again";
                ui.add(egui::Label::new(format!(" Shown at {id} ")).extend()).on_hover_text(tip);
            });
            return;
        }
        // A low viewport has no room for a column above the axes.
        let is_row = area.height() < 320.0;
        let strip = card(context, "tools", area.min + vec2(10.0, 10.0), |ui| {
            ui.spacing_mut().item_spacing = vec2(1.0, 1.0);
            if is_row {
                ui.horizontal(|ui| self.buttons(ui));
            } else {
                self.buttons(ui);
            }
        });
        let beside = if is_row {
            strip.left_bottom() + vec2(0.0, 4.0)
        } else {
            strip.right_top() + vec2(6.0, 0.0)
        };
        if self.tool != Tool::Look {
            card(context, "tool options", beside, |ui| {
                ui.set_max_width((area.right() - beside.x - 18.0).max(120.0));
                ui.horizontal_wrapped(|ui| {
                    ui.spacing_mut().item_spacing.x = 5.0;
                    self.options(ui, workspace);
                    ui.add_space(2.0);
                });
            });
        }
    }

    fn buttons(&self, ui: &mut Ui) {
        for tool in Tool::ALL {
            action_button(
                ui,
                Icon::Tool(tool),
                Action::Tool(tool),
                vec2(28.0, 27.0),
                self.tool == tool,
            );
        }
    }

    fn options(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        if self.tool == Tool::Paint {
            self.paint_options(ui, &workspace.document);
        } else {
            let document = &mut workspace.document;
            let has_selection = document.mesh().and_then(Selection::attribute).is_some();
            let tip = "What is selected. Shift adds, and Ctrl subtracts";
            for domain in Selection::DOMAINS {
                let button = ui.selectable_value(&mut self.domain, domain, domain.plural());
                if button.on_hover_text(tip).changed() && has_selection {
                    let given = [("action", "keep".into()), ("domain", domain.name().into())];
                    document.edit("selection", given);
                }
            }
        }
        if matches!(self.tool, Tool::Brush | Tool::Paint) {
            named(
                ui,
                "Radius",
                "Of the brush, on the screen",
                DragValue::new(&mut self.radius).range(2.0..=300.0).max_decimals(0),
            );
        }
        if self.tool.strokes() {
            ui.checkbox(&mut self.sees_through, "Through")
                .on_hover_text("Also reach what is hidden");
        } else if workspace.document.mesh().is_some_and(|mesh| self.tool.bends(mesh)) {
            ui.weak("Bends")
                .on_hover_text("A drag bends the surface between the selection and the pins");
        } else {
            let size = workspace.display.scene().map_or(1.0, |scene| scene.sphere.1);
            let drag = DragValue::new(&mut self.falloff)
                .range(0.0..=f32::MAX)
                .speed(size / 200.0)
                .max_decimals(15);
            let drag = drag.custom_formatter(|value, _| brief(value)).custom_parser(typed_number);
            named(
                ui,
                "Fall-off",
                "How far from the selection, along the surface, vertices are drawn along",
                drag,
            );
        }
        if !matches!(self.tool, Tool::Paint | Tool::Scale) {
            pin_buttons(ui, &mut workspace.document);
        }
    }

    fn paint_options(&mut self, ui: &mut Ui, document: &Document) {
        let field = ui.add(egui::TextEdit::singleline(&mut self.paint.name).desired_width(64.0));
        set_label(&field, "Painted attribute");
        field.on_hover_text("The attribute to paint. A new one holds colours if its name ends in color, and else numbers");
        if self.paints_color(document.mesh()) {
            ui.color_edit_button_srgb(&mut self.paint.color);
        } else {
            named(
                ui,
                "Value",
                "What is painted",
                DragValue::new(&mut self.paint.scalar).speed(0.01).custom_parser(typed_number),
            );
        }
        let strength =
            DragValue::new(&mut self.paint.strength).range(0.0..=1.0).speed(0.01).max_decimals(2);
        named(ui, "Strength", "The share of the way to that value", strength);
    }
}
