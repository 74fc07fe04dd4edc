//! Changing an attribute's values.

use rayon::prelude::*;

use super::widened;
use crate::compute::{Channel, Scalar, with_scalar};
use crate::mesh::Attribute;
use crate::{Result, error::refuse};

/// One number of each element.
pub fn numbers(attribute: &Attribute, channel: Channel) -> Result<Vec<f64>> {
    with_scalar!(attribute.value_type().scalar(), T => {
        let elements = attribute.buffer().host::<T>()?.par_chunks(attribute.value_type().components());
        Ok(elements.map(|element| channel.of(element)).collect())
    })
}

fn check_fits(attribute: &Attribute, value: f64) -> Result<()> {
    let fits = match attribute.value_type().scalar() {
        Scalar::F32 => (value as f32).is_finite() || !value.is_finite() && !attribute.is_position(),
        Scalar::F64 => true,
        Scalar::I32 => f64::from(value as i32) == value,
        Scalar::U32 => f64::from(value as u32) == value,
    };
    if !fits {
        refuse!("{} holds {}, and cannot be {value}", attribute.id(), attribute.value_type());
    }
    Ok(())
}

/// With one number changed, counting through the components of all elements.
pub fn with_value(attribute: &Attribute, place: usize, value: f64) -> Result<Attribute> {
    check_fits(attribute, value)?;
    let values = with_scalar!(attribute.value_type().scalar(), T => {
        let mut values = attribute.buffer().host::<T>()?.to_vec();
        values[place] = value as T;
        values.into()
    });
    Ok(attribute.with_values(attribute.domain(), values))
}

/// Each element's first components go its weight's share of the way to `value`. Integers, and values
/// that are not finite, go all the way or stay.
pub fn painted(attribute: &Attribute, value: &[f64], weights: &[f32]) -> Result<Attribute> {
    value.iter().try_for_each(|&component| check_fits(attribute, component))?;
    let value_type = attribute.value_type();
    let values = with_scalar!(value_type.scalar(), T => {
        let mut values = attribute.buffer().host::<T>()?.to_vec();
        let elements = values.par_chunks_mut(value_type.components()).zip(weights);
        elements.filter(|(_, weight)| **weight > 0.0).for_each(|(element, &weight)| {
            for (own, &wanted) in element.iter_mut().zip(value) {
                let mixed = wanted + f64::from(1.0 - weight) * (widened(*own) - wanted);
                let is_abrupt = value_type.scalar().is_integer() || !mixed.is_finite();
                *own = if is_abrupt { wanted } else { mixed } as T;
            }
        });
        values.into()
    });
    Ok(attribute.with_values(attribute.domain(), values))
}
