//! One domain's attributes as a table. The name's last word chooses it, as in `bunny.face.csv`.

use std::io::{self, Write};
use std::path::Path;

use crate::io::omissions::Omissions;
use crate::io::rows::{Values, positions_for_text, put, write_lines};
use crate::mesh::{Attribute, Domain, Mesh, RESIDUAL};

/// So that a spreadsheet takes it for one cell of text, and never for a formula.
pub(crate) fn spreadsheet_text(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    if text.trim_start().starts_with(['=', '+', '-', '@', '"']) { format!("'{text}") } else { text }
}

pub(in crate::io) fn write(
    out: &mut impl Write,
    mesh: &Mesh,
    path: &Path,
    omissions: &mut Omissions,
) -> io::Result<()> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let word = stem.rsplit(['.', '_', '-', ' ']).next().unwrap_or_default();
    let named =
        Domain::ALL.into_iter().find(|domain| [domain.name(), domain.plural()].contains(&word));
    let domain = named.unwrap_or(Domain::Vertex);
    let own = match domain {
        Domain::Vertex => positions_for_text(mesh)?,
        Domain::Edge => Attribute::new(domain, "vertices", mesh.topology().edges().to_vec()),
        Domain::Face => Attribute::new(domain, "vertices", mesh.topology().faces().to_vec()),
        Domain::Corner => {
            Attribute::new(domain, "vertices", mesh.topology().faces().as_flattened().to_vec())
        }
    };
    omissions.take_all(|found| found.domain() == domain);
    omissions.notes.push(format!(
        "this CSV file holds the {} alone; a name such as a.face.csv chooses another domain",
        domain.plural()
    ));
    let others = mesh.attributes()[1..]
        .iter()
        .filter(|found| found.domain() == domain && found.name() != RESIDUAL);
    let attributes: Vec<_> = [&own].into_iter().chain(others).collect();
    let headings = attributes.iter().flat_map(|found| {
        let (name, value_type) = (found.name(), found.value_type());
        (0..value_type.components())
            .map(move |index| spreadsheet_text(&value_type.heading(name, '.', index)))
    });
    // In quotes, as a spreadsheet may also part cells at semicolons.
    let mut writer =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(&mut *out);
    writer.write_record([domain.name().to_owned()].into_iter().chain(headings))?;
    writer.flush()?;
    drop(writer);
    let columns = attributes.into_iter().map(Values::of).collect::<io::Result<Vec<_>>>()?;
    write_lines(out, mesh.count(domain), |line, element| {
        put(line, element);
        for values in &columns {
            values.put(line, b',', element);
        }
    })
}
