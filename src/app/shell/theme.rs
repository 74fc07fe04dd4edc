//! Colours and spacing, dark and light.

use egui::{Color32, CornerRadius, FontId, Frame, Margin, Stroke, TextStyle, Theme, Ui, vec2};

use crate::render::Backdrop;

/// The pick's outline. No colour map and no special value has it.
pub const HIGHLIGHT: Color32 = Color32::WHITE;

/// The outline of its neighbours.
pub const NEIGHBOUR: Color32 = Color32::from_rgb(255, 200, 70);

/// Of x, y and z.
pub const AXES: [[u8; 3]; 3] = [[228, 96, 96], [112, 190, 104], [92, 152, 240]];

pub fn install(context: &egui::Context) {
    context.all_styles_mut(|style| {
        style.spacing.item_spacing = vec2(8.0, 5.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.spacing.interact_size.y = 21.0;
        style.spacing.scroll.floating_allocated_width = 8.0;
        // A list that goes on must show it.
        style.spacing.scroll.dormant_handle_opacity = 0.5;
        style.interaction.selectable_labels = false;
        style.text_styles.insert(TextStyle::Body, FontId::proportional(13.5));
        style.text_styles.insert(TextStyle::Button, FontId::proportional(13.5));
        style.text_styles.insert(TextStyle::Small, FontId::proportional(11.5));
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(12.0));
    });
    // Panel, field, button, hovered, line, text, strong text, weak text, selection, selected text.
    let dark = [
        0x1d2026, 0x14161a, 0x2d323b, 0x3a414d, 0x30353e, 0xd3d7de, 0xffffff, 0x8f97a5, 0x2c5384,
        0xf2f7ff,
    ];
    let light = [
        0xf4f5f7, 0xffffff, 0xe0e3e8, 0xd0d5dd, 0xd5d9df, 0x22262c, 0x000000, 0x5f6773, 0xc2dafa,
        0x0b2f5e,
    ];
    for (theme, colors) in [(Theme::Dark, dark), (Theme::Light, light)] {
        context.style_mut_of(theme, |style| paint(&mut style.visuals, colors.map(from_hex)));
    }
}

fn paint(visuals: &mut egui::Visuals, colors: [Color32; 10]) {
    let [panel, field, button, hovered, line, text, strong, weak, selection, selected] = colors;
    visuals.panel_fill = panel;
    visuals.window_fill = panel;
    visuals.extreme_bg_color = field;
    visuals.window_stroke = Stroke::new(1.0, line);
    visuals.weak_text_color = Some(weak);
    let alarms = if visuals.dark_mode { [0xff8a80, 0xf0b262] } else { [0xc4281c, 0xa65400] };
    [visuals.error_fg_color, visuals.warn_fg_color] = alarms.map(from_hex);
    visuals.selection.bg_fill = selection;
    visuals.selection.stroke.color = selected;
    visuals.hyperlink_color = from_hex(if visuals.dark_mode { 0x6aa8f7 } else { 0x2566bd });
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.bg_stroke.color = line;
    for (widget, fill, ink) in [
        (&mut widgets.noninteractive, panel, text),
        (&mut widgets.inactive, button, text),
        (&mut widgets.hovered, hovered, strong),
        (&mut widgets.active, hovered, strong),
        (&mut widgets.open, hovered, strong),
    ] {
        widget.bg_fill = fill;
        widget.weak_bg_fill = fill;
        widget.fg_stroke.color = ink;
        widget.corner_radius = CornerRadius::same(4);
    }
}

fn from_hex(hex: u32) -> Color32 {
    let [_, red, green, blue] = hex.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

pub fn color([red, green, blue]: [u8; 3]) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub fn accent(ui: &Ui) -> Color32 {
    from_hex(if ui.visuals().dark_mode { 0x5b9cf0 } else { 0x2f74d0 })
}

pub fn backdrop(theme: Theme) -> Backdrop {
    match theme {
        Theme::Dark => Backdrop {
            sky: [48, 53, 63],
            ground: [22, 24, 29],
            surface: [196, 203, 214],
            ink: [200, 208, 220],
            is_transparent: false,
        },
        Theme::Light => Backdrop {
            sky: [255, 255, 255],
            ground: [222, 226, 233],
            surface: [190, 199, 214],
            ink: [48, 56, 70],
            is_transparent: false,
        },
    }
}

/// A dialog that keeps the rest of the window from being used.
pub fn modal(context: &egui::Context, name: &str) -> egui::Modal {
    let frame = Frame::popup(&context.global_style()).inner_margin(14);
    egui::Modal::new(egui::Id::unique(name)).frame(frame)
}

pub fn bar_frame(ui: &Ui) -> Frame {
    Frame::new().fill(ui.visuals().panel_fill).inner_margin(Margin::symmetric(10, 4))
}

pub fn panel_frame(ui: &Ui) -> Frame {
    Frame::new().fill(ui.visuals().panel_fill).inner_margin(Margin::symmetric(12, 8))
}
