//! Arrays that a running program gives, as a mesh or as values for one. Unlike a file's, their
//! positions may be NaN, as it is a simulation's failure that one wants to see.

use super::{NpyArray, in_singles};
use crate::compute::{Job, Scalar, Value};
use crate::io::attributes::domain_with;
use crate::io::draft::Draft;
use crate::io::polygons::{MAX_CORNERS, Polygons};
use crate::mesh::{Attribute, AttributeId, Domain, Mesh, Role};
use crate::{Result, error::refuse};

impl NpyArray {
    /// As `vertex.position`, which [`Mesh::assign`] takes.
    pub fn into_positions(self) -> Result<Attribute> {
        if self.layout().len() != 2 || self.width(3..=3).is_err() {
            refuse!("{}, but positions are N×3", self.describe());
        }
        match self.holds_singles() {
            true => self.into_attribute(Domain::Vertex, "position"),
            false => {
                let values = self.doubles()?;
                Ok(Attribute::from_buffer(Domain::Vertex, "position", <[f64; 3]>::TYPE, values))
            }
        }
    }

    /// The mesh that has these as its faces, which may be polygons of one size.
    pub fn into_mesh(self, job: &mut Job, positions: Attribute) -> Result<Mesh> {
        if self.layout().len() > 2 {
            refuse!("{}, but faces are F×3, or F×k for polygons", self.describe());
        }
        let corners = self.indices_below(positions.count(), 3..=MAX_CORNERS)?;
        if corners.len() == 3 * self.rows() {
            return Mesh::assembled(job, positions, corners.into());
        }
        let points = positions.values_at(&Vec::from_iter(0..positions.count() as u32))?;
        // Only the cutting of polygons sees these.
        let finite = |point: &[f64; 3]| point.map(|x| if (x as f32).is_finite() { x } else { 0.0 });
        let draft = Draft {
            points: points.as_chunks().0.iter().map(finite).collect(),
            polygons: Polygons::of_equal_size(corners, self.rows()),
            ..Draft::default()
        };
        let mut mesh = draft.finish(job.progress())?.mesh;
        mesh.assign(job, positions).map(|()| mesh)
    }

    /// On the `domain` or, without one, on that which has an element for each row.
    pub(in crate::io) fn into_values_of(
        self,
        mesh: &Mesh,
        domain: Option<Domain>,
        name: &str,
    ) -> Result<Attribute> {
        let fits = |rows| {
            let mut allowed = Domain::ALL.into_iter().filter(|&own| domain.unwrap_or(own) == own);
            allowed.any(|own| mesh.count(own) == rows)
        };
        let array = self.with_rows(mesh.count(Domain::Corner), fits);
        let domain = domain_with(mesh, array.rows(), domain);
        let domain = domain.map_err(|misfit| misfit.within(array.describe()))?;
        array.into_attribute(domain, name)
    }

    /// As what [`Mesh::assign`] takes. A `name` without a domain stays on the one that it has in
    /// `earlier`, if it fits that. Faces may have a row for each of the polygons that they came from.
    pub fn into_attribute_of(
        self,
        job: &mut Job,
        [mesh, earlier]: [&Mesh; 2],
        name: &str,
    ) -> Result<Attribute> {
        let id = AttributeId::try_from(name.to_owned()).ok();
        let (domain, own) = id.as_ref().map_or((None, name), |id| (Some(id.domain), &id.name));
        if own.trim().is_empty() || name.starts_with("macro.") {
            refuse!("an attribute cannot have this name");
        }
        if own == "position" && domain.is_none_or(|domain| domain == Domain::Vertex) {
            let (rows, shape) = (self.rows(), self.describe());
            let positions = self.into_positions()?;
            let fit = domain_with(mesh, rows, Some(Domain::Vertex));
            return fit.map(|_| positions).map_err(|misfit| misfit.within(shape));
        }
        let known = earlier.attribute(own).ok().map(Attribute::domain).filter(|_| id.is_none());
        let as_before = known.map(|known| self.clone().into_values_of(mesh, Some(known), own));
        let attribute = match as_before {
            Some(Ok(attribute)) => Ok(attribute),
            _ => self.clone().into_values_of(mesh, domain, own),
        };
        let polygons = mesh.polygons().and_then(|all| Some(*all.last()? as usize + 1));
        let is_of_polygons =
            polygons == Some(self.rows()) && domain.is_none_or(|domain| domain == Domain::Face);
        let attribute = match mesh.polygon_numbers().filter(|_| is_of_polygons) {
            Some(_) if attribute.is_ok() && domain.or(known).is_none() => refuse!(
                "its rows fit both {} and polygons: name the domain, as in face.NAME",
                attribute?.domain().plural()
            ),
            Some(numbers) if attribute.is_err() || domain.or(known) == Some(Domain::Face) => {
                let array = self.into_attribute(Domain::Face, own)?;
                array.gathered(job, Domain::Face, numbers.buffer())?
            }
            _ => attribute?,
        };
        let value_type = attribute.value_type();
        let role = Role::of_name(attribute.id()).fitted(value_type.with_scalar(Scalar::F32));
        let is_standard = matches!(role, Role::Color | Role::Normal | Role::Tangent | Role::Uv);
        match is_standard && value_type.scalar() != Scalar::F32 {
            true => in_singles(&attribute, own),
            false => Ok(attribute),
        }
    }
}
