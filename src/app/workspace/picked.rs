//! The picked element with its values, read from wherever each attribute lives.

use crate::Result;
use crate::analysis::format;
use crate::mesh::{Attribute, Mesh};
use crate::render::Element;

pub struct Picked {
    pub element: Element,
    /// The name of each attribute of its domain, and its value: a line for each component, in
    /// full, or for each row of a matrix.
    pub values: Vec<(String, Vec<String>)>,
    pub patch: u32,
    pub local_id: u32,
    /// What it was read from.
    pub mesh: Mesh,
    /// For a jump, a face that holds it.
    pub face: Option<Element>,
}

impl Picked {
    pub fn read(mesh: &Mesh, element: Element) -> Result<Self> {
        let row = |attribute: &Attribute| {
            let value = attribute.value_at(element.index)?;
            let mut texts = format::components(mesh, attribute, &value);
            if let Some(rows) = attribute.value_type().rows() {
                texts = format::matrix_rows(&value, rows);
            }
            texts.extend(mesh.materials().name_of(attribute, value[0]).map(String::from));
            Ok((attribute.name().to_owned(), texts))
        };
        let attributes = mesh.attributes().iter().filter(|found| found.domain() == element.domain);
        let values = attributes.map(row).collect::<Result<_>>()?;
        let prefix = mesh.topology().patch_offsets(element.domain);
        let patch = prefix.partition_point(|&start| start <= element.index) - 1;
        let local_id = element.index - prefix[patch];
        Ok(Self { element, values, patch: patch as u32, local_id, mesh: mesh.clone(), face: None })
    }
}
