//! What an attribute's values mean. This is the one place where a name suggests that.

use crate::compute::ValueType;
use crate::mesh::{AttributeId, Domain};

/// Integers whose names end like these tell things apart, and do not measure them.
const LABELS: [&str; 8] =
    ["material", "polygon", "component", "patch", "group", "object", "label", "part"];

/// Decides how an attribute is interpolated, transformed, first shown and exported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// `vertex.position`.
    Position,
    /// A unit vector that stands on the surface, and turns with it.
    Normal,
    /// A unit vector along the surface and a handedness, as glTF has it.
    Tangent,
    /// Any other vector that is best shown by its direction.
    Direction,
    /// Texture coordinates.
    Uv,
    /// sRGB from 0 to 1, with or without alpha.
    Color,
    /// An integer that names a class, such as a material.
    Label,
    /// Not zero where an element is selected.
    Selection,
    /// Any other numbers.
    Plain,
}

impl Role {
    /// What files and operators call the mesh's main attribute of this role.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Position => "position",
            Self::Normal => "normal",
            Self::Tangent => "tangent",
            Self::Direction => "direction",
            Self::Uv => "uv",
            Self::Color => "color",
            Self::Label => "label",
            Self::Selection => "selection",
            Self::Plain => "value",
        }
    }

    /// What a name alone suggests.
    pub(crate) fn of_name(AttributeId { domain, name }: &AttributeId) -> Self {
        let lower = name.to_lowercase();
        match name.as_str() {
            "position" if *domain == Domain::Vertex => Self::Position,
            "normal" => Self::Normal,
            "tangent" => Self::Tangent,
            "selection" => Self::Selection,
            _ if name == "uv" || name.starts_with("texcoord_") => Self::Uv,
            _ if lower.ends_with("color") || lower.ends_with("colour") => Self::Color,
            _ if lower.ends_with("normal") => Self::Direction,
            _ if LABELS.iter().any(|label| lower.ends_with(label)) => Self::Label,
            _ => Self::Plain,
        }
    }

    /// The same, unless values of this type cannot have it.
    pub(crate) fn fitted(self, value_type: ValueType) -> Self {
        match (self, value_type.scalar().is_integer(), value_type.components()) {
            (Self::Position | Self::Selection, ..) => self,
            _ if !value_type.is_number_or_vector() => Self::Plain,
            (Self::Normal, false, 3)
            | (Self::Tangent, false, 4)
            | (Self::Direction | Self::Color, false, 3 | 4)
            | (Self::Uv, false, 2)
            | (Self::Label, true, _) => self,
            (Self::Normal | Self::Tangent, false, 3 | 4) => Self::Direction,
            _ => Self::Plain,
        }
    }
}
