//! Files that hold values for a mesh that is there already.

use std::path::Path;

use super::{contents, csv, extension, in_file, numpy};
use crate::compute::Progress;
use crate::mesh::{Attribute, Domain, Mesh};
use crate::{Error, Result, error::refuse};

/// The extensions that [`read_attributes`] knows, in any case.
pub(crate) const ATTRIBUTE_EXTENSIONS: &[&str] = &["npy", "csv", "tsv", "txt"];

/// Attributes fresh from a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoadedAttributes {
    /// At least one, in the file's order.
    pub attributes: Vec<Attribute>,
    /// What was ignored or assumed.
    pub warnings: Vec<String>,
}

/// Values for `mesh` from an NPY or CSV file, with a row for each element.
///
/// Without a `domain`, it is the one that has as many elements as there are rows. Without a `name`,
/// each column under a heading is an attribute, and anything else is named after the file. The
/// attributes are not yet [inserted](Mesh::insert). Rows that fit no domain, or several, are an
/// [`Error::File`].
pub fn read_attributes(
    path: &Path,
    mesh: &Mesh,
    domain: Option<Domain>,
    name: Option<&str>,
) -> Result<LoadedAttributes> {
    parse_attributes(path, &attribute_file(path)?, mesh, domain, name)
}

pub(crate) fn attribute_file(path: &Path) -> Result<Vec<u8>> {
    if !ATTRIBUTE_EXTENSIONS.contains(&extension(path).as_str()) {
        let valid = ATTRIBUTE_EXTENSIONS.join(", .");
        return Err(Error::file(path, format!("the extension must be one of .{valid}")));
    }
    Ok(contents(path, &Progress::default()).map_err(|error| in_file(path, error))?.0)
}

/// As [`read_attributes`], for a file that has been read already.
pub(crate) fn parse_attributes(
    path: &Path,
    bytes: &[u8],
    mesh: &Mesh,
    domain: Option<Domain>,
    name: Option<&str>,
) -> Result<LoadedAttributes> {
    let read = || {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        if extension(path) == "npy" {
            let array = numpy::NpyArray::parse(bytes)?;
            let attributes = vec![array.into_values_of(mesh, domain, name.unwrap_or(&stem))?];
            return Ok(LoadedAttributes { attributes, warnings: Vec::new() });
        }
        let table = csv::Table::parse(bytes)?;
        match domain_with(mesh, table.rows, domain.or(table.domain)) {
            Ok(domain) => Ok(LoadedAttributes {
                attributes: table.attributes(domain, name, &stem)?,
                warnings: table
                    .passed_over(name)
                    .into_iter()
                    .chain(table.unused_order(domain))
                    .collect(),
            }),
            Err(misfit) => match table.doubt()? {
                Some(doubt) => refuse!("{misfit} ({doubt})"),
                None => Err(misfit),
            },
        }
    };
    read().map_err(|error| in_file(path, error))
}

pub(super) fn domain_with(mesh: &Mesh, rows: usize, wanted: Option<Domain>) -> Result<Domain> {
    let allowed =
        || Domain::ALL.into_iter().filter(|&domain| wanted.is_none_or(|wanted| wanted == domain));
    match allowed().filter(|&domain| mesh.count(domain) == rows).collect::<Vec<_>>()[..] {
        [domain] => Ok(domain),
        [] => {
            let counts: Vec<_> = allowed()
                .map(|domain| format!("{} {}", mesh.count(domain), domain.plural()))
                .collect();
            refuse!("it has {rows} rows, but the mesh has {}", counts.join(", "))
        }
        [first, second, ..] => refuse!(
            "its {rows} rows fit both {} and {}: name the domain, as in {second}.NAME",
            first.plural(),
            second.plural()
        ),
    }
}
