//! The records of a PLY file, read the same way from text and from bytes.

use std::fmt::Display;

use super::columns::{self, Column};
use super::header::{Element, Header, Kind, Property};

use crate::io::draft::{Draft, check_point};
use crate::io::words::quote;
use crate::mesh::{Attribute, Domain};
use crate::{Error, Result, error::refuse};

/// What is done with a property's values.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Coordinate(usize),
    Corners,
    CornerUvs,
    Strips,
    Column(usize),
    Ignored,
}

pub(super) trait Body: Sized {
    /// The most records of `element` that what is left of the file could hold.
    fn room_for(&self, element: &Element) -> usize;
    fn start_record(&mut self, element: &Element, index: usize) -> Result<()>;
    fn value(&mut self, kind: Kind, name: &str) -> Result<f64>;
    fn end_record(&mut self) -> Result<()>;
    /// Where the data that no element declares starts, if there is any.
    fn surplus(&mut self) -> Result<Option<String>>;
    fn fault(&self, cause: impl Display) -> Error;

    /// Reads all of an element's records at once, if it can.
    fn read_uniform(&mut self, _: &Element, _: &[Role], _: &mut Records) -> bool {
        false
    }

    fn read_elements(mut self, header: &Header) -> Result<Draft> {
        let mut draft = Draft::default();
        let vertices = header.elements.iter().find(|element| element.name == "vertex");
        let vertices = vertices.map_or(0, |element| element.count);
        let has_faces =
            header.elements.iter().any(|element| element.name == "face" && element.count > 0);
        let mut unread = Domain::ALL.to_vec();
        for element in &header.elements {
            if element.count == 0 || element.properties.is_empty() {
                continue;
            }
            let domain = unread.extract_if(.., |domain| domain.name() == element.name).next();
            if element.count > self.room_for(element) {
                let count = element.count;
                let name = quote(&element.name);
                let elements = domain.map_or(name.as_str(), |domain| domain.plural());
                refuse!("the file is too short for the {count} {elements} that it declares");
            }
            let is_strips = element.name == "tristrips" && !has_faces;
            let (roles, mut columns) = plan(element, domain, is_strips, &mut draft.warnings)?;
            let mut records =
                Records { draft: &mut draft, columns: &mut columns, uvs: Vec::new(), vertices };
            let is_read = self.read_uniform(element, &roles, &mut records);
            for index in 0..if is_read { 0 } else { element.count } {
                self.start_record(element, index)?;
                records.read_one(&mut self, element, &roles, domain == Some(Domain::Vertex))?;
                self.end_record()?;
            }
            records.add_corner_uvs();
            if let Some(domain) = domain {
                columns::add_attributes(&mut draft, domain, columns);
            }
        }
        if let Some(place) = self.surplus()? {
            draft.warn(format!("ignored what follows the declared elements, from {place}"));
        }
        let corners = draft.polygons.corners.len();
        let is_misfit =
            |found: &Attribute| found.domain() == Domain::Corner && found.count() != corners;
        if draft.attributes.iter().any(is_misfit) {
            refuse!("the `corner` element must have one record for each of the {corners} corners");
        }
        Ok(draft)
    }
}

fn plan(
    element: &Element,
    domain: Option<Domain>,
    is_strips: bool,
    warnings: &mut Vec<String>,
) -> Result<(Vec<Role>, Vec<Column>)> {
    let (mut roles, mut columns) = (Vec::new(), Vec::new());
    for Property { name, kind, length } in &element.properties {
        let role = match (domain, length, name.to_ascii_lowercase().as_str()) {
            (Some(Domain::Vertex), None, "x") => Role::Coordinate(0),
            (Some(Domain::Vertex), None, "y") => Role::Coordinate(1),
            (Some(Domain::Vertex), None, "z") => Role::Coordinate(2),
            (Some(Domain::Face), Some(_), "vertex_indices" | "vertex_index") => Role::Corners,
            (Some(Domain::Face), Some(_), "texcoord") => Role::CornerUvs,
            (None, Some(_), "vertex_indices" | "vertex_index") if is_strips => Role::Strips,
            (Some(_), None, _) => Role::Column(columns.len()),
            _ => Role::Ignored,
        };
        match role {
            Role::Column(_) => columns.push(Column::new(name, *kind)),
            Role::Ignored if domain.is_some() => {
                warnings.push(format!("ignored the list {}", quote(name)))
            }
            Role::Ignored => {}
            _ if roles.contains(&role) => refuse!("the property {} is declared twice", quote(name)),
            _ => {}
        }
        roles.push(role);
    }
    match domain {
        Some(Domain::Vertex) if !(0..3).all(|axis| roles.contains(&Role::Coordinate(axis))) => {
            refuse!("the vertices need the properties x, y and z")
        }
        Some(Domain::Face) if !roles.contains(&Role::Corners) => {
            refuse!("the faces need the list `vertex_indices`")
        }
        None if roles != [Role::Strips] && roles.contains(&Role::Strips) => {
            warnings.push("ignored all properties of the strips but their vertices".into())
        }
        None if roles != [Role::Strips] => {
            warnings.push(format!("ignored the element {}", quote(&element.name)))
        }
        _ => {}
    }
    Ok((roles, columns))
}

/// Where the values of one element go.
pub(super) struct Records<'a> {
    pub draft: &'a mut Draft,
    pub columns: &'a mut [Column],
    uvs: Vec<f32>,
    pub vertices: usize,
}

impl Records<'_> {
    #[inline]
    fn read_one(
        &mut self,
        body: &mut impl Body,
        element: &Element,
        roles: &[Role],
        is_vertex: bool,
    ) -> Result<()> {
        let (mut point, mut strip) = ([0.0; 3], Vec::new());
        for (Property { name, kind, length }, &role) in element.properties.iter().zip(roles) {
            let length = length.map_or(Ok(1.0), |length| body.value(length, name))?;
            for _ in 0..length as usize {
                let value = body.value(*kind, name)?;
                match role {
                    Role::Coordinate(axis) => point[axis] = value,
                    Role::Corners if (0.0..self.vertices as f64).contains(&value) => {
                        self.draft.polygons.corners.push(value as u32);
                    }
                    Role::Strips if value == -1.0 => strip.clear(),
                    Role::Strips if (0.0..self.vertices as f64).contains(&value) => {
                        strip.push(value as u32);
                        self.extend_strip(&strip).map_err(|cause| body.fault(cause))?;
                    }
                    Role::Corners | Role::Strips => {
                        let total = self.vertices;
                        let cause = format_args!(
                            "vertex index {value} is out of range: the file has {total}"
                        );
                        return Err(body.fault(cause));
                    }
                    Role::CornerUvs => self.uvs.push(value as f32),
                    Role::Column(column) => self.columns[column].values.push(value),
                    Role::Ignored => {}
                }
            }
            if role == Role::Corners {
                self.draft.polygons.close().map_err(|cause| body.fault(cause))?;
            }
        }
        if is_vertex {
            self.draft.points.push(check_point(point).map_err(|cause| body.fault(cause))?);
        }
        Ok(())
    }

    /// Adds the face that a strip ends with, unless that only turns it round.
    fn extend_strip(&mut self, strip: &[u32]) -> Result<(), String> {
        match *strip {
            [.., a, b, c] if a != b && b != c && c != a => {
                self.draft.polygons.corners.extend(if strip.len() % 2 == 1 {
                    [a, b, c]
                } else {
                    [b, a, c]
                });
                self.draft.polygons.close()
            }
            _ => Ok(()),
        }
    }

    fn add_corner_uvs(self) {
        if self.uvs.is_empty() {
            return;
        }
        if self.uvs.len() != 2 * self.draft.polygons.corners.len() {
            let warning = "ignored `texcoord`, which does not have two numbers for each corner";
            return self.draft.warn(warning);
        }
        self.draft.add(Domain::Corner, "uv", self.uvs.as_chunks::<2>().0.to_vec());
    }
}
