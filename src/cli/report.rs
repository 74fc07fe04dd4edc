//! What each attribute's values come to, as a table or as JSON.

use serde_json::{Value, json};

use crate::Result;
use crate::analysis::format::{count, reported};
use crate::compute::{Channel, Job, Summary};
use crate::mesh::{Attribute, Mesh};

/// For each component its summary, and what to add to its values.
fn summaries(job: &mut Job, mesh: &Mesh, attribute: &Attribute) -> Result<Vec<(Summary, f64)>> {
    let of =
        |i| Ok((attribute.summary(job, Channel::Component(i))?, mesh.report_offset(attribute, i)));
    (0..attribute.value_type().components()).map(of).collect()
}

pub(super) fn attribute_json(job: &mut Job, mesh: &Mesh, attribute: &Attribute) -> Result<Value> {
    let parts = summaries(job, mesh, attribute)?;
    let each = |measure: fn(&Summary, f64) -> Option<f64>| {
        let values: Vec<_> =
            parts.iter().map(|(summary, offset)| measure(summary, *offset)).collect();
        if let [only] = values[..] { json!(only) } else { json!(values) }
    };
    Ok(json!({
        "type": attribute.value_type().to_string(),
        "min": each(|summary, offset| Some(summary.min?.value + offset)),
        "max": each(|summary, offset| Some(summary.max?.value + offset)),
        "mean": each(|summary, offset| Some(summary.mean()? + offset)),
        "sum": each(|summary, offset| Some(summary.sum + offset * summary.finite as f64)),
        "nan": parts.iter().map(|part| part.0.nan).sum::<usize>(),
        "infinite": parts.iter().map(|part| part.0.infinite).sum::<usize>(),
    }))
}

pub(super) fn attributes_table(job: &mut Job, mesh: &Mesh) -> Result<String> {
    let names: Vec<_> = mesh
        .attributes()
        .iter()
        .map(|found| found.id().to_string().escape_debug().to_string())
        .collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    let line = |[name, kind, total, min, mean, max, note]: [&str; 7]| {
        format!("{name:width$}  {kind:<7} {total:>12} {min:>15} {mean:>15} {max:>15}  {note}")
            .trim_end()
            .to_owned()
            + "\n"
    };
    let mut text = line(["attribute", "type", "count", "min", "mean", "max", ""]);
    for (attribute, name) in mesh.attributes().iter().zip(names) {
        let mut head = [name, attribute.value_type().to_string(), count(attribute.count())];
        for (summary, offset) in summaries(job, mesh, attribute)? {
            let values = [
                summary.min.map(|min| min.value),
                summary.mean(),
                summary.max.map(|max| max.value),
            ];
            let [min, mean, max] =
                values.map(|value| value.map_or("-".into(), |value| reported(value, offset)));
            let special = [(summary.nan, "NaN"), (summary.infinite, "infinite")]
                .into_iter()
                .filter(|found| found.0 > 0);
            let note = special
                .map(|(total, kind)| format!("{} {kind}", count(total)))
                .collect::<Vec<_>>()
                .join(", ");
            let [name, kind, total] = std::mem::take(&mut head);
            text += &line([&name, &kind, &total, &min, &mean, &max, &note]);
        }
    }
    Ok(text)
}
