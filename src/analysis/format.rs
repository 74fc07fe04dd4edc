//! Numbers as the window and the command line write them.

use crate::compute::Scalar;
use crate::mesh::{Attribute, MacroProperty, Mesh, with_entries};
use crate::number::PLAIN;
pub use crate::number::exact;

/// `5,996,544`.
pub fn count(count: usize) -> String {
    indicatif::HumanCount(count as u64).to_string()
}

/// Always three decimals, so that columns line up.
pub fn milliseconds(milliseconds: f64) -> String {
    format!("{milliseconds:.3} ms")
}

/// `1.52 G`.
pub fn rate(per_second: f64) -> String {
    let thousands = (per_second.max(1.0).log10() as usize / 3).min(4);
    let prefix = ["", " k", " M", " G", " T"][thousands];
    format!("{:.2}{prefix}", per_second / 1000f64.powi(thousands as i32))
}

/// The components of one of the attribute's values, in full.
pub fn components(mesh: &Mesh, attribute: &Attribute, value: &[f64]) -> Vec<String> {
    let scalar = attribute.value_type().scalar();
    let text = |(component, &value): (usize, &f64)| match (
        mesh.report_offset(attribute, component),
        scalar,
    ) {
        (0.0, Scalar::F32) => exact(value as f32),
        (0.0, _) => exact(value),
        // Without the digits that only stem from rounding the offset to `f32`.
        (offset, _) => to_resolution(value + offset, value.abs() * 2e-6)
            .parse::<f64>()
            .map_or("NaN".into(), exact),
    };
    value.iter().enumerate().map(text).collect()
}

/// A line for each row, with four digits in columns that line up.
pub fn matrix_rows(entries: &[f64], rows: usize) -> Vec<String> {
    let short = |value: &f64| exact(format!("{value:.3e}").parse::<f64>().unwrap_or(*value) + 0.0);
    let texts = Vec::from_iter(entries.iter().map(short));
    let width = |column| texts[column..].iter().step_by(rows).map(String::len).max().unwrap_or(0);
    let line = |row: &[String]| {
        let cells = row.iter().enumerate().map(|(at, text)| format!("{text:>0$}", width(at)));
        cells.collect::<Vec<_>>().join(" ")
    };
    texts.chunks(rows).map(line).collect()
}

/// A finite number, with a decimal point or a decimal comma.
pub fn typed_number(text: &str) -> Option<f64> {
    text.trim().replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

/// With just the digits that tell apart numbers `resolution` away from each other.
pub fn to_resolution(value: f64, resolution: f64) -> String {
    if !(value.is_finite() && resolution.is_normal()) {
        return exact(value);
    }
    let last_place = resolution.log10().floor();
    if value.abs() < 10f64.powf(last_place) / 2.0 {
        return "0".into();
    }
    // By the resolution too, so that the numbers of one scale look alike.
    if value.abs() < PLAIN.end && (value.abs() >= PLAIN.start || last_place >= -6.0) {
        return format!("{value:.*}", (-last_place).max(0.0) as usize);
    }
    format!("{value:.*e}", (value.abs().log10().floor() - last_place).clamp(0.0, 16.0) as usize)
}

/// Six digits, or all of a whole number.
pub fn brief(value: f64) -> String {
    if value.fract() == 0.0 && value.abs() < PLAIN.end {
        exact(value + 0.0)
    } else {
        exact(format!("{value:.5e}").parse::<f64>().unwrap_or(value))
    }
}

/// The first `most` entries, in row-major order.
pub fn entries(property: &MacroProperty, most: usize) -> String {
    let texts: Vec<_> = with_entries!(property, values => {
        values.iter().take(most + 1).map(|value| format!("{value:?}")).collect()
    });
    if texts.len() > most { texts[..most].join(", ") + ", …" } else { texts.join(", ") }
}

/// `value + offset`, to the digits that [`brief`] would give `value`.
pub fn reported(value: f64, offset: f64) -> String {
    if offset == 0.0 {
        brief(value)
    } else {
        to_resolution(value + offset, value.abs().max(1e-3) * 1e-5)
    }
}
