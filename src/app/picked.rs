//! The picked element with its values, read from wherever each attribute lives.

use crate::Result;
use crate::compute::Scalar;
use crate::document::format;
use crate::mesh::{Attribute, Mesh};
use crate::render::Element;

pub struct Picked {
    pub element: Element,
    /// The name of each attribute of its domain, and the components of its value, in full.
    pub values: Vec<(String, Vec<String>)>,
}

impl Picked {
    pub(super) fn read(mesh: &Mesh, element: Element) -> Result<Self> {
        let row = |attribute: &Attribute| {
            let text = |(component, value): (usize, f64)| match (
                mesh.report_offset(attribute, component),
                attribute.value_type().scalar(),
            ) {
                (0.0, Scalar::F32) => format::exact(value as f32),
                (0.0, _) => format::exact(value),
                (offset, _) => format::to_resolution(value + offset, value.abs() * 1e-7),
            };
            let components = attribute.value_at(element.index)?.into_iter().enumerate();
            Ok((attribute.name().to_owned(), components.map(text).collect()))
        };
        let attributes = mesh.attributes().iter().filter(|found| found.domain() == element.domain);
        Ok(Self { values: attributes.map(row).collect::<Result<_>>()?, element })
    }
}
