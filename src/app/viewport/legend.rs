//! The colour bar: a card in the viewport's corner that says what the colours mean.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, Visuals, pos2, vec2};
use serde::{Deserialize, Serialize};

use crate::analysis::format;
use crate::app::theme::color;
use crate::render::{
    Arrows, ColorMap, Coloring, INFINITY_COLOR, LABEL_COLORS, NAN_COLOR, Reading, Shown,
};

const MARGIN: f32 = 14.0;
const PADDING: f32 = 10.0;
const BAR_WIDTH: f32 = 14.0;
const ROW: f32 = 18.0;
/// In a narrower view the card is smaller, to hide less of the mesh.
const NARROW: f32 = 560.0;

/// What is written on a picture.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Captions {
    pub legend: Legend,
    /// It takes the place of the attribute's name.
    pub title: String,
    pub hides_axes: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Legend {
    #[default]
    Card,
    /// The colours and the title alone, with no card behind them.
    Plain,
    None,
}

/// The attribute that a legend explains.
pub struct Subject<'a> {
    pub shown: &'a Shown,
    pub arrows: Option<&'a Arrows>,
    /// The name of its mesh, if that is needed.
    pub owner: Option<&'a str>,
    pub coloring: Coloring,
    pub is_stale: bool,
}

/// Gives the room that it took.
pub fn paint(painter: &Painter, visuals: &Visuals, subject: Subject, captions: &Captions) -> Rect {
    let Subject { shown, arrows, owner, coloring, is_stale } = subject;
    let is_plain = captions.legend == Legend::Plain;
    let mut card = Card { painter, visuals, shapes: Vec::new(), y: 0.0 };
    match captions.title.trim() {
        "" if is_plain => {}
        "" if painter.clip_rect().width() < NARROW => {
            card.heading(shown.attribute.name().into(), 11.5, visuals.strong_text_color());
            card.note(format!("of {}", shown.attribute.domain().plural()));
        }
        "" => card.heading(shown.attribute.id().to_string(), 13.5, visuals.strong_text_color()),
        title => card.heading(title.into(), 15.0, visuals.strong_text_color()),
    }
    owner.into_iter().for_each(|name| card.note(format!("of {name}")));
    if shown.attribute.value_type().components() > 1 && !is_plain {
        card.note(shown.reading_name());
    }
    if is_stale {
        card.heading("stale: its inputs have changed".into(), 11.5, visuals.warn_fg_color);
    }
    card.y += 4.0;

    match (shown.reading, shown.extent()) {
        (Reading::Color | Reading::Texture | Reading::Arrows, _) | (_, None) => {}
        (Reading::Checker, _) if is_plain => {}
        (Reading::Checker, _) => card.note(format!("{} checks to the unit", coloring.checks)),
        (Reading::Direction, _) => {
            card.swatch([255, 128, 128], "+x".into());
            card.swatch([128, 255, 128], "+y".into());
            card.swatch([128, 128, 255], "+z".into());
        }
        (_, Some(extent)) if coloring.map == ColorMap::Labels => card.labels(shown, extent),
        (_, Some(extent)) => card.bar(shown, coloring, extent),
    }
    let summary = shown.summary;
    for (count, color, name) in
        [(summary.nan, NAN_COLOR, "NaN"), (summary.infinite, INFINITY_COLOR, "infinite")]
    {
        if count > 0 {
            card.swatch(color, format!("{} {name}", format::count(count)));
        }
    }

    if let Some(Arrows { id, full_length, .. }) = arrows.filter(|_| !is_plain) {
        if id != shown.attribute.id() {
            card.note(format!("arrows: {id}"));
        }
        card.note(format!(
            "full length from {} on",
            format::to_resolution(*full_length, full_length / 100.0)
        ));
    }
    if card.shapes.is_empty() {
        return Rect::from_pos(painter.clip_rect().right_top());
    }

    let mut content = Shape::Vec(card.shapes);
    let size = content.visual_bounding_rect().max.to_vec2();
    let corner = (painter.clip_rect().right_top()
        + vec2(-MARGIN - PADDING - size.x, MARGIN + PADDING))
    .round();
    content.translate(corner.to_vec2());
    let whole = Rect::from_min_size(corner, size).expand(PADDING);
    if !is_plain {
        painter.rect_filled(whole, 6.0, visuals.panel_fill.gamma_multiply(0.85));
    }
    painter.add(content);
    whole
}

/// Shapes stacked downwards from the origin.
struct Card<'a> {
    painter: &'a Painter,
    visuals: &'a Visuals,
    shapes: Vec<Shape>,
    y: f32,
}

impl Card<'_> {
    fn heading(&mut self, text: String, size: f32, color: Color32) {
        let galley = self.painter.layout(text, FontId::proportional(size), color, 220.0);
        let top = self.y;
        self.y += galley.size().y + 1.0;
        self.shapes.push(Shape::galley(pos2(0.0, top), galley, color));
    }

    fn note(&mut self, text: String) {
        self.heading(text, 11.5, self.visuals.weak_text_color());
    }

    fn label(&mut self, y: f32, text: String) {
        let color = self.visuals.text_color();
        let galley = self.painter.layout_no_wrap(text, FontId::monospace(11.5), color);
        let place = Align2::LEFT_CENTER.anchor_size(pos2(BAR_WIDTH + 9.0, y), galley.size());
        self.shapes.push(Shape::galley(place.min, galley, color));
    }

    fn swatch(&mut self, fill: [u8; 3], text: String) {
        let square = Rect::from_min_size(pos2(0.0, self.y + 2.0), egui::Vec2::splat(BAR_WIDTH));
        self.shapes.push(Shape::rect_filled(square, 2.0, color(fill)));
        self.label(square.center().y, text);
        self.y += ROW;
    }

    fn labels(&mut self, shown: &Shown, [low, high]: [f64; 2]) {
        for label in (low as i64..=high as i64).take(LABEL_COLORS) {
            let place = (label.rem_euclid(LABEL_COLORS as i64) as f64 + 0.5) / LABEL_COLORS as f64;
            let name = usize::try_from(label).ok().and_then(|label| shown.names.get(label));
            let name: String = name.into_iter().flat_map(|name| name.chars()).take(24).collect();
            self.swatch(ColorMap::Labels.color(place), format!("{label} {name}").trim_end().into());
        }
        if high - low >= LABEL_COLORS as f64 {
            self.note(format!("repeating, up to {high}"));
        }
    }

    fn bar(&mut self, shown: &Shown, coloring: Coloring, [least, greatest]: [f64; 2]) {
        let Coloring { map, range: [low, high], is_logarithmic, isoline_steps, .. } = coloring;
        let text = |value: f64| {
            let resolution =
                if is_logarithmic { (high - low).min(2.0 * value) } else { high - low } / 200.0;
            let is_whole = shown.is_discrete() && value.fract() == 0.0;
            let is_power = is_logarithmic && value.log10().fract() == 0.0;
            if is_whole || is_power {
                format::exact(value)
            } else {
                format::to_resolution(value + shown.offset, resolution)
            }
        };
        if low == high && (least..=greatest).contains(&low) && shown.is_rounding([least, greatest])
        {
            let value = match greatest - least {
                0.0 => format::reported(low, shown.offset),
                noise => format::to_resolution(low + shown.offset, 10.0 * noise),
            };
            return self.swatch(map.color(0.5), format!("{value} everywhere"));
        }
        let room = self.painter.clip_rect();
        let height =
            (room.height() - 170.0).clamp(60.0, if room.width() < NARROW { 100.0 } else { 220.0 });
        let bar = Rect::from_min_size(pos2(0.0, self.y + 8.0), vec2(BAR_WIDTH, height));
        self.shapes.push(gradient(bar, map));
        let y_of = |value: f64| bar.bottom() - height * coloring.place_of(value) as f32;
        let end = |value, is_exceeded, sign| {
            let sign = if is_exceeded && map != ColorMap::Cyclic { sign } else { "" };
            format!("{sign}{}", text(value))
        };
        let mut marks = vec![
            (bar.top(), end(high, greatest > high, "≥ ")),
            (bar.bottom(), end(low, least < low, "≤ ")),
        ];
        for tick in ticks(shown, coloring) {
            let y = y_of(tick);
            if isoline_steps.is_some_and(|steps| height / steps as f32 >= 3.0) {
                self.shapes.push(Shape::hline(
                    bar.x_range(),
                    y,
                    Stroke::new(1.0, Color32::from_black_alpha(170)),
                ));
            }
            if marks.iter().all(|mark| (mark.0 - y).abs() >= ROW - 2.0) {
                marks.push((y, text(tick)));
            }
        }
        for (y, text) in marks {
            let stroke = Stroke::new(1.0, self.visuals.weak_text_color());
            self.shapes.push(Shape::hline(BAR_WIDTH..=BAR_WIDTH + 4.0, y, stroke));
            self.label(y, text);
        }
        self.y = bar.bottom() + 12.0;
        if is_logarithmic {
            self.note("logarithmic".into());
        }
        if map == ColorMap::Cyclic {
            self.note("repeats".into());
        }
    }
}

/// The values to mark between the bar's ends.
fn ticks(shown: &Shown, coloring: Coloring) -> Vec<f64> {
    let [low, high] = coloring.range;
    if let Some(steps) = coloring.isoline_steps {
        (1..steps).map(|step| coloring.value_at(step as f64 / steps as f64)).collect()
    } else if coloring.is_logarithmic && high > 30.0 * low {
        let powers = round_values([low, high].map(f64::log10), true);
        powers.map(|power| format!("1e{power}").parse().unwrap_or(low)).collect()
    } else {
        let reported = round_values([low, high].map(|end| end + shown.offset), shown.is_discrete());
        reported.map(|tick| tick - shown.offset).collect()
    }
}

/// Multiples of 1, 2 or 5 times a power of ten: three to six of them.
fn round_values([low, high]: [f64; 2], is_whole: bool) -> impl Iterator<Item = f64> {
    let rough = (high - low) / 6.0;
    let unit = 10f64.powf(rough.log10().floor());
    let step = [1.0, 2.0, 5.0]
        .map(|n| n * unit)
        .into_iter()
        .find(|&step| step >= rough)
        .unwrap_or(10.0 * unit);
    let step = if is_whole { step.max(1.0) } else { step };
    (0..7)
        .map(move |i| ((low / step).ceil() + f64::from(i)) * step)
        .filter(move |&value| value < high)
}

/// From bottom to top.
fn gradient(area: Rect, map: ColorMap) -> Shape {
    const STEPS: u32 = 64;
    let mut mesh = egui::Mesh::default();
    for step in 0..=STEPS {
        let place = step as f32 / STEPS as f32;
        for side in [0.0, 1.0] {
            let position: Pos2 = area.lerp_inside(vec2(side, 1.0 - place));
            mesh.colored_vertex(position, color(map.color(place.into())));
        }
        if step < STEPS {
            mesh.add_triangle(2 * step, 2 * step + 1, 2 * step + 2);
            mesh.add_triangle(2 * step + 1, 2 * step + 2, 2 * step + 3);
        }
    }
    Shape::mesh(mesh)
}
