//! The ways in which an attribute's values can be turned into a colour.

use crate::compute::{Channel, Value};
use crate::mesh::{Attribute, Domain, Mesh};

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
    /// Those that make sense for `attribute`, the best first.
    pub fn options(mesh: &Mesh, attribute: &Attribute) -> Vec<Self> {
        let (value_type, name) = (attribute.value_type(), attribute.name());
        let components = value_type.components();
        let mut options: Vec<_> =
            (0..components).map(|i| Self::Mapped(Channel::Component(i))).collect();
        // The stored positions of a far mesh are offsets, whose length and direction say nothing.
        if components == 1 || (attribute.is_position() && mesh.origin() != glam::DVec3::ZERO) {
            return options;
        }
        let is_coordinate = attribute.is_position() || name == "uv";
        options
            .insert(if is_coordinate { components } else { 0 }, Self::Mapped(Channel::Magnitude));
        if components >= 3 && !value_type.scalar().is_integer() {
            let named =
                |words: &[&str]| words.iter().any(|word| name.to_lowercase().ends_with(word));
            options
                .insert(if named(&["color", "colour"]) { 0 } else { options.len() }, Self::Color);
            options.insert(if named(&["normal"]) { 0 } else { options.len() }, Self::Direction);
            options.extend((components == 3).then_some(Self::Arrows));
        }
        if components == 2 && !value_type.scalar().is_integer() {
            options.insert(if is_coordinate { 0 } else { options.len() }, Self::Checker);
            let has_materials = mesh
                .get(Domain::Face, "material")
                .is_some_and(|found| found.value_type() == i32::TYPE);
            if has_materials && !mesh.dressing().textures.is_empty() {
                options.insert(if is_coordinate { 0 } else { options.len() }, Self::Texture);
            }
        }
        options
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Color => "colour",
            Self::Direction => "direction",
            Self::Checker => "checker",
            Self::Texture => "texture",
            Self::Arrows => "arrows",
            Self::Mapped(Channel::Magnitude) => "magnitude",
            Self::Mapped(Channel::Component(index)) => ["x", "y", "z", "w"][index],
        }
    }

    /// The number whose range and NaN count are reported.
    pub fn channel(self) -> Channel {
        match self {
            Self::Mapped(channel) => channel,
            _ => Channel::Magnitude,
        }
    }
}
