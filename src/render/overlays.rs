//! Attributes that take part in a picture beside the one that colours it.

use serde::{Deserialize, Serialize};

use super::{Element, Reading, Shown};
use crate::Result;
use crate::compute::{Buffer, Channel, Job, Scalar, Value, Writable};
use crate::mesh::{Attribute, AttributeId, Domain, Mesh, Query, Role, Topology};

/// At a seam, an element is drawn in at most so many places.
const MOST_COPIES: usize = 32;

/// They are kept by name. One that the mesh lacks, or that does not fit, is passed over.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Overlays {
    pub arrows: Option<AttributeId>,
    /// Where the mesh is drawn, in place of its positions.
    pub positions: Option<AttributeId>,
}

impl Overlays {
    pub fn can_be_arrows(attribute: &Attribute) -> bool {
        let value_type = attribute.value_type();
        value_type.is_number_or_vector()
            && value_type.components() >= 3
            && !value_type.scalar().is_integer()
    }

    pub fn can_be_positions(attribute: &Attribute) -> bool {
        (2..=3).contains(&attribute.value_type().components())
            && matches!(attribute.domain(), Domain::Vertex | Domain::Corner)
    }

    /// The texture coordinates to lay the mesh flat by: the shown ones, or else its first.
    pub fn uv_of<'a>(mesh: &'a Mesh, shown: Option<&'a Attribute>) -> Option<&'a Attribute> {
        let mut all = shown.into_iter().chain(mesh.attributes());
        all.find(|found| found.role() == Role::Uv && Self::can_be_positions(found))
    }

    pub fn arrows_in<'a>(&self, mesh: &'a Mesh) -> Option<&'a Attribute> {
        let id = self.arrows.as_ref()?;
        mesh.get(id.domain, &id.name).filter(|found| Self::can_be_arrows(found))
    }

    pub fn positions_in<'a>(&self, mesh: &'a Mesh) -> Option<&'a Attribute> {
        let id = self.positions.as_ref()?;
        mesh.get(id.domain, &id.name)
            .filter(|found| Self::can_be_positions(found) && !found.is_position())
    }
}

/// A vector attribute that is drawn as arrows.
#[derive(Clone)]
pub struct Arrows {
    pub id: AttributeId,
    /// The magnitude from which on they have their full length.
    pub full_length: f64,
    /// In units of that.
    pub(super) vectors: Attribute,
}

impl Arrows {
    pub(super) fn new(job: &mut Job, mesh: &Mesh, attribute: &Attribute) -> Result<Self> {
        let vectors = vectors(job, attribute, [0.0; 3], 1.0)?;
        // A tangent's fourth component is no part of its length.
        let measured = if attribute.value_type().components() == 3 { attribute } else { &vectors };
        let usual =
            Shown::new(job, mesh, measured, Reading::Arrows)?.default_coloring(false).range[1];
        let full_length = if usual > 0.0 { usual } else { 1.0 };
        let vectors = self::vectors(job, attribute, [0.0; 3], full_length.recip())?;
        Ok(Self { id: attribute.id().clone(), full_length, vectors })
    }
}

fn vectors(
    job: &mut Job,
    attribute: &Attribute,
    origin: [f64; 3],
    scale: f64,
) -> Result<Attribute> {
    let values = attribute.column(Channel::Magnitude).vectors(job, origin, scale)?;
    Ok(Attribute::from_buffer(attribute.domain(), attribute.name(), <[f32; 3]>::TYPE, values))
}

/// A mesh at other positions than its own.
#[derive(Clone)]
pub struct Embedding {
    pub id: AttributeId,
    /// It has the same faces. If the positions are those of corners, each corner is a vertex.
    pub mesh: Mesh,
    /// The ids of the values and of the numbering that it was made from.
    pub sources: [u64; 2],
}

impl Embedding {
    pub fn new(job: &mut Job, mesh: &Mesh, attribute: &Attribute) -> Result<Self> {
        let value_type = attribute.value_type();
        // Doubles are in the file's coordinates, and floats about the mesh's origin.
        let is_absolute = (value_type.scalar(), value_type.components()) == (Scalar::F64, 3);
        let origin = if is_absolute { mesh.origin().to_array() } else { [0.0; 3] };
        let values = vectors(job, attribute, origin, 1.0)?.buffer().clone();
        let positions = mesh.positions().with_values(Domain::Vertex, values);
        let drawn = match attribute.domain() {
            Domain::Corner => {
                let corners = Writable::counting(job, attribute.count())?.freeze();
                mesh.with_elements(positions, Topology::trusted(attribute.count(), corners)?)
            }
            _ => mesh.with_only_positions(positions),
        };
        Ok(Self {
            id: attribute.id().clone(),
            mesh: drawn,
            sources: Self::sources(mesh, attribute),
        })
    }

    pub(super) fn sources(mesh: &Mesh, attribute: &Attribute) -> [u64; 2] {
        [attribute.buffer().id(), mesh.numbering()]
    }

    /// The values of one of `mesh`'s arrays, as the drawn mesh numbers its elements.
    pub(super) fn values(&self, job: &mut Job, mesh: &Mesh, own: &Attribute) -> Result<Buffer> {
        match (self.id.domain, own.domain()) {
            (Domain::Corner, Domain::Vertex) => {
                Ok(own.gathered(job, Domain::Vertex, mesh.topology().corners())?.buffer().clone())
            }
            _ => Ok(own.buffer().clone()),
        }
    }

    /// Where an element of `mesh` is drawn: once, or at a seam several times.
    pub fn copies(&self, mesh: &Mesh, element: &Element) -> Result<Vec<Element>> {
        let query = match (self.id.domain, element.domain) {
            (Domain::Corner, Domain::Vertex) => Query::VF,
            (Domain::Corner, Domain::Edge) => Query::EF,
            (_, domain) => return Element::many(&self.mesh, domain, &[element.index]),
        };
        let mut copies: Vec<Element> = Vec::new();
        for face in element.neighbours(mesh, query, MOST_COPIES)?.1.into_iter().flatten() {
            let drawn = Element::new(&self.mesh, Domain::Face, face.index)?;
            let corner = |vertex| face.vertices.iter().position(|own| own == vertex);
            let points =
                element.vertices.iter().filter_map(|vertex| Some(drawn.points[corner(vertex)?]));
            let copy = Element { points: points.collect(), ..element.clone() };
            if !copies.contains(&copy) {
                copies.push(copy);
            }
        }
        Ok(copies)
    }
}
