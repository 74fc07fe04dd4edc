//! The ways in which an attribute's values can be turned into a colour.

use super::shown::sorted_sample;
use crate::Result;
use crate::compute::{Channel, Job, Value, ValueType};
use crate::mesh::{Attribute, Domain, Mesh, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reading {
    /// The first three components are red, green and blue.
    Color,
    /// The same for the unit vector, with -1 to 1 spread over 0 to 1.
    Direction,
    /// One number, through a colour map.
    Mapped(Channel),
    /// Two components as texture coordinates of a checkerboard.
    Checker,
    /// Two components as coordinates in the texture of each face's material.
    Texture,
    /// Three components as arrows, thinned to stay apart.
    Arrows,
}

impl Reading {
    /// The default. Of unit vectors that is the direction, as their length is only rounding noise.
    pub fn best(job: &mut Job, mesh: &Mesh, attribute: &Attribute) -> Result<Self> {
        let options = Self::options(mesh, attribute);
        if options[0] == Self::Mapped(Channel::Magnitude) && options.contains(&Self::Arrows) {
            // Zero stands where there is no direction. The tolerance lets in half precision.
            let mut lengths = sorted_sample(job, attribute, Channel::Magnitude)?;
            lengths.retain(|&length| length != 0.0);
            if !lengths.is_empty() && lengths.iter().all(|length| (length - 1.0).abs() < 1e-3) {
                return Ok(Self::Direction);
            }
        }
        Ok(options[0])
    }

    /// Those that make sense for `attribute`, first the one that its role suggests.
    pub fn options(mesh: &Mesh, attribute: &Attribute) -> Vec<Self> {
        let (value_type, role) = (attribute.value_type(), attribute.role());
        let components = value_type.components();
        let mut options: Vec<_> =
            (0..components).map(|i| Self::Mapped(Channel::Component(i))).collect();
        // The stored positions of a far mesh are offsets, whose length and direction say nothing.
        if components == 1 || (attribute.is_position() && mesh.origin() != glam::DVec3::ZERO) {
            return options;
        }
        if !value_type.is_number_or_vector() {
            let whole = [Some(Channel::Magnitude), value_type.rows().map(|_| Channel::Determinant)];
            return whole.into_iter().flatten().map(Self::Mapped).chain(options).collect();
        }
        let mut offer = |reading, is_best: bool| {
            options.insert(if is_best { 0 } else { options.len() }, reading)
        };
        let is_coordinate = matches!(role, Role::Position | Role::Uv);
        offer(Self::Mapped(Channel::Magnitude), !is_coordinate);
        if components >= 3 && !value_type.scalar().is_integer() {
            offer(Self::Color, role == Role::Color);
            offer(Self::Direction, matches!(role, Role::Normal | Role::Tangent | Role::Direction));
            if components == 3 {
                offer(Self::Arrows, false);
            }
        }
        if components == 2 && !value_type.scalar().is_integer() {
            offer(Self::Checker, is_coordinate);
            let has_materials = mesh
                .get(Domain::Face, "material")
                .is_some_and(|found| found.value_type() == i32::TYPE);
            if has_materials && mesh.materials().color_maps().next().is_some() {
                offer(Self::Texture, is_coordinate);
            }
        }
        options
    }

    /// What it is called for values of this type.
    pub fn name(self, value_type: ValueType) -> String {
        match self {
            Self::Color => "colour",
            Self::Direction => "direction",
            Self::Checker => "checker",
            Self::Texture => "texture",
            Self::Arrows => "arrows",
            Self::Mapped(channel) => return channel.name(value_type),
        }
        .into()
    }

    /// The number whose range and NaN count are reported.
    pub fn channel(self) -> Channel {
        match self {
            Self::Mapped(channel) => channel,
            _ => Channel::Magnitude,
        }
    }
}
