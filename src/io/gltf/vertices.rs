//! A primitive's vertices as the scene shows them: decompressed, morphed, and placed by a node or a skin.

use std::collections::BTreeMap;

use glam::{DMat3, DMat4, DVec3, DVec4};

use super::compression::Draco;
use super::data::{Data, Numbers};
use super::instances::Instance;
use super::schema::Primitive;
use crate::io::words::quote;
use crate::mesh::turned_tangent;
use crate::{Result, error::refuse};

pub(super) struct Vertices<'a> {
    /// By semantic. There is a `POSITION` of three components, and all have as many elements.
    pub attributes: BTreeMap<&'a str, Numbers>,
    /// Whether they have been mirrored, so that the faces must be turned over.
    pub is_mirrored: bool,
}

impl<'a> Vertices<'a> {
    pub fn read(
        data: &mut Data,
        primitive: &'a Primitive,
        draco: Option<&Draco>,
        instance: &Instance,
    ) -> Result<Self> {
        let ids = primitive.extensions.draco.as_ref().map(|extension| &extension.attributes);
        let mut attributes = BTreeMap::new();
        for (semantic, &accessor) in &primitive.attributes {
            let numbers = match draco.zip(ids.and_then(|ids| ids.get(semantic))) {
                Some((draco, &id)) => data.decoded_numbers(accessor, draco, id)?,
                None => data.numbers(accessor)?,
            };
            attributes.insert(semantic.as_str(), numbers);
        }
        let count = attributes["POSITION"].count();
        for (&semantic, numbers) in &attributes {
            let (accessor, found) = (primitive.attributes[semantic], numbers.count());
            if numbers.width > 4 || semantic == "POSITION" && numbers.width != 3 {
                refuse!("accessor {accessor} has the wrong type for {}", quote(semantic));
            }
            if found != count {
                refuse!(
                    "accessor {accessor} has {found} values of {}, for {count} positions",
                    quote(semantic)
                );
            }
        }
        let mut vertices = Self { attributes, is_mirrored: false };
        vertices.morph(data, primitive, instance.weights)?;
        match vertices.skinning(instance)? {
            Some(matrices) => vertices.place(|vertex| matrices[vertex]),
            None if instance.matrix == DMat4::IDENTITY => {}
            None => vertices.place(|_| instance.matrix),
        }
        Ok(vertices)
    }

    fn morph(&mut self, data: &mut Data, primitive: &Primitive, weights: &[f64]) -> Result<()> {
        for (target, &weight) in
            primitive.targets.iter().zip(weights).filter(|found| *found.1 != 0.0)
        {
            for (semantic, &accessor) in target {
                let Some(own) = self.attributes.get_mut(semantic.as_str()) else { continue };
                let shifts = data.numbers(accessor)?;
                if shifts.count() != own.count() {
                    refuse!(
                        "accessor {accessor} has {} values, to morph {}",
                        shifts.count(),
                        own.count()
                    );
                }
                for (value, shift) in own.values.chunks_mut(own.width).zip(shifts.elements()) {
                    value.iter_mut().zip(shift).for_each(|(x, shift)| *x += weight * shift);
                }
                if semantic == "NORMAL" {
                    own.map_vectors(|_, normal| normal.normalize_or_zero());
                }
            }
        }
        Ok(())
    }

    /// Each vertex's mean of its joints' matrices. The transform of a skinned node itself is ignored.
    fn skinning(&self, Instance { joints, .. }: &Instance) -> Result<Option<Vec<DMat4>>> {
        let set = |n| {
            self.attributes
                .get(&*format!("JOINTS_{n}"))
                .zip(self.attributes.get(&*format!("WEIGHTS_{n}")))
        };
        let Some(joints) = joints.as_ref().filter(|_| set(0).is_some()) else { return Ok(None) };
        let mut sums = vec![(DMat4::ZERO, 0.0); self.attributes["POSITION"].count()];
        for (indices, weights) in (0..).map_while(set) {
            for ((sum, total), (indices, weights)) in
                sums.iter_mut().zip(indices.elements().zip(weights.elements()))
            {
                for (&joint, &weight) in indices.iter().zip(weights).filter(|found| *found.1 != 0.0)
                {
                    let Some(matrix) = joints.get(joint as usize) else {
                        refuse!("joint {joint} is out of range: the skin has {}", joints.len())
                    };
                    (*sum, *total) = (*sum + *matrix * weight, *total + weight);
                }
            }
        }
        let mean =
            |(sum, total): (DMat4, f64)| if total > 0.0 { sum / total } else { DMat4::IDENTITY };
        Ok(Some(sums.into_iter().map(mean).collect()))
    }

    fn place(&mut self, matrix_of: impl Fn(usize) -> DMat4) {
        let linear = |vertex| DMat3::from_mat4(matrix_of(vertex));
        self.is_mirrored = self.attributes["POSITION"].count() > 0 && linear(0).determinant() < 0.0;
        for (&semantic, numbers) in &mut self.attributes {
            match (semantic, numbers.width) {
                ("POSITION", _) => {
                    numbers.map_vectors(|vertex, point| matrix_of(vertex).transform_point3(point))
                }
                ("NORMAL", _) => numbers.map_vectors(|vertex, normal| match linear(vertex) {
                    linear if linear == DMat3::IDENTITY => normal,
                    linear => (linear.inverse().transpose() * normal).normalize_or_zero(),
                }),
                ("TANGENT", 4) => {
                    for (vertex, tangent) in
                        numbers.values.as_chunks_mut::<4>().0.iter_mut().enumerate()
                    {
                        if linear(vertex) != DMat3::IDENTITY {
                            let turned =
                                turned_tangent(linear(vertex), DVec4::from(*tangent).as_vec4());
                            *tangent = turned.as_dvec4().into();
                        }
                    }
                }
                _ => {}
            }
        }
    }
}

impl Numbers {
    /// Does nothing unless the elements have three components.
    fn map_vectors(&mut self, map: impl Fn(usize, DVec3) -> DVec3) {
        if self.width == 3 {
            let vectors = self.values.as_chunks_mut::<3>().0.iter_mut().enumerate();
            vectors.for_each(|(element, vector)| *vector = map(element, (*vector).into()).into());
        }
    }
}
