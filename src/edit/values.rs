//! Changing an attribute's values, and moving it to another domain.

use rayon::prelude::*;

use super::selection::vertices_of;
use super::widened;
use crate::compute::{Channel, Scalar, with_scalar};
use crate::mesh::{Attribute, Domain, Mesh};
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

/// Each element of `domain` gets the mean of those that it touches or, for integers, the commonest
/// and then lowest value. One that touches none gets zero.
pub fn converted(
    mesh: &Mesh,
    attribute: &Attribute,
    domain: Domain,
    name: &str,
) -> Result<Attribute> {
    let value_type = attribute.value_type();
    if domain == attribute.domain() {
        return Ok(Attribute::from_buffer(domain, name, value_type, attribute.buffer().clone()));
    }
    let mut pairs = incidences(mesh, [domain, attribute.domain()]);
    pairs.par_sort_unstable();
    pairs.dedup();
    let width = value_type.components();
    let values = with_scalar!(value_type.scalar(), T => {
        let old: &[T] = attribute.buffer().host()?;
        let mut new = vec![T::default(); width * mesh.count(domain)];
        let mut found = Vec::new();
        for group in pairs.chunk_by(|a, b| a[0] == b[0]) {
            for component in 0..width {
                let place = |element: u32| element as usize * width + component;
                found.clear();
                found.extend(group.iter().map(|&[_, source]| widened(old[place(source)])));
                new[place(group[0][0])] = typical(&mut found, value_type.scalar()) as T;
            }
        }
        new.into()
    });
    Ok(Attribute::from_buffer(domain, name, value_type, values))
}

fn typical(values: &mut [f64], scalar: Scalar) -> f64 {
    if !scalar.is_integer() {
        return values.iter().sum::<f64>() / values.len() as f64;
    }
    values.sort_unstable_by(f64::total_cmp);
    values.chunk_by(|a, b| a == b).rev().max_by_key(|run| run.len()).map_or(0.0, |run| run[0])
}

/// Pairs of elements of two different domains that touch, perhaps more than once.
fn incidences(mesh: &Mesh, domains: [Domain; 2]) -> Vec<[u32; 2]> {
    let has_edges = domains.contains(&Domain::Edge);
    let sides = if has_edges { mesh.topology().face_edges().as_flattened() } else { &[] };
    // A corner touches the side that leaves it and the one that arrives.
    let at = |corner: u32, side: u32| {
        domains.map(|domain| match domain {
            Domain::Vertex => vertices_of(mesh, Domain::Corner, &corner)[0],
            Domain::Edge => sides[(corner - corner % 3 + side % 3) as usize] >> 1,
            Domain::Face => corner / 3,
            Domain::Corner => corner,
        })
    };
    let turns = &[0, 2][..1 + usize::from(has_edges)];
    let corners = 0..mesh.count(Domain::Corner) as u32;
    corners.flat_map(|corner| turns.iter().map(move |turn| at(corner, corner + turn))).collect()
}
