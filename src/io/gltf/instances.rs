//! The meshes of a scene, each with where its nodes put it.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use glam::{DMat4, DQuat, DVec3};

use super::data::Data;
use super::item;
use super::schema::{Node, Primitive, Root, TRIANGLES};
use crate::compute::require_memory;
use crate::{Result, error::refuse};

/// With all instances: vertices, faces, and primitives.
const MOST_ELEMENTS: usize = 1 << 27;

#[derive(Clone)]
pub(super) struct Instance<'a> {
    pub name: String,
    pub primitives: &'a [Primitive],
    pub matrix: DMat4,
    /// Of its morph targets.
    pub weights: &'a [f64],
    /// If it has a skin, what each joint does to a vertex.
    pub joints: Option<Rc<[DMat4]>>,
}

/// The nodes of the default scene, and those that a skin may take for joints.
pub(super) struct Hierarchy<'a> {
    root: &'a Root,
    /// Each mesh that is shown, and its node if the file has a scene.
    shown: Vec<(usize, Option<usize>)>,
    /// By node.
    matrices: Vec<Option<DMat4>>,
}

impl<'a> Hierarchy<'a> {
    pub fn new(root: &'a Root) -> Result<Self> {
        let mut found = Self { root, shown: Vec::new(), matrices: vec![None; root.nodes.len()] };
        if root.scenes.is_empty() {
            found.shown = (0..root.meshes.len()).map(|mesh| (mesh, None)).collect();
            return Ok(found);
        }
        let nodes = found.descend(&item(&root.scenes, root.scene.unwrap_or(0), "scene")?.nodes)?;
        found.shown = nodes
            .into_iter()
            .filter_map(|node| Some((root.nodes[node].mesh?, Some(node))))
            .collect();
        if !root.skins.is_empty() {
            let children: HashSet<_> = root.nodes.iter().flat_map(|node| &node.children).collect();
            let is_other_root =
                |node: &usize| found.matrices[*node].is_none() && !children.contains(node);
            let others: Vec<_> = (0..root.nodes.len()).filter(is_other_root).collect();
            // Only a joint that this leaves without a place is a fault.
            _ = found.descend(&others);
        }
        Ok(found)
    }

    /// Depth first, without recursion. A node has one parent, so none is met twice.
    fn descend(&mut self, roots: &[usize]) -> Result<Vec<usize>> {
        let mut open: Vec<_> = roots.iter().rev().map(|&index| (index, DMat4::IDENTITY)).collect();
        let mut met = Vec::new();
        while let Some((index, outer)) = open.pop() {
            let node = item(&self.root.nodes, index, "node")?;
            if self.matrices[index].is_some() {
                refuse!("node {index} has two parents, or is its own ancestor");
            }
            let matrix = *self.matrices[index].insert(outer * local_matrix(node));
            open.extend(node.children.iter().rev().map(|&child| (child, matrix)));
            met.push(index);
        }
        Ok(met)
    }

    fn matrix_of(&self, node: usize) -> Result<DMat4> {
        match item(&self.matrices, node, "node")? {
            Some(matrix) => Ok(*matrix),
            None => refuse!("node {node} has two parents, or is its own ancestor"),
        }
    }

    /// How many times a node places its mesh.
    fn copies(&self, node: Option<usize>) -> Option<usize> {
        let instancing = self.root.nodes[node?].extensions.instancing.as_ref()?;
        let accessors =
            instancing.attributes.values().filter_map(|&at| self.root.accessors.get(at));
        accessors.map(|accessor| accessor.count as usize).max()
    }

    /// A small file can place a large mesh many times, so this comes before anything is read. Gives
    /// the number of instances.
    pub fn check_size(&self) -> Result<usize> {
        let (mut sizes, mut kinds) = (HashMap::new(), HashSet::new());
        let (mut total, mut instances) = ([0usize; 3], 0);
        for &(mesh, node) in &self.shown {
            let primitives = &item(&self.root.meshes, mesh, "mesh")?.primitives;
            let size = sizes.entry(mesh).or_insert_with(|| {
                kinds.extend(primitives.iter().flat_map(|primitive| primitive.attributes.keys()));
                size_of_mesh(self.root, primitives)
            });
            let copies = self.copies(node).unwrap_or(1);
            total = [0, 1, 2].map(|i| total[i].saturating_add(size[i].saturating_mul(copies)));
            instances += copies;
            if total.iter().any(|&count| count > MOST_ELEMENTS) {
                refuse!(
                    "with all its instances it has more than {MOST_ELEMENTS} vertices, faces or \
                     primitives, which is the limit"
                );
            }
        }
        let [vertices, faces, _] = total;
        let bytes = (16 + 32 * kinds.len()) * vertices + 32 * faces + 128 * instances;
        require_memory(bytes, "its instances").map(|()| instances)
    }

    /// In the order of the scene.
    pub fn for_each_instance(
        &self,
        data: &mut Data,
        mut visit: impl FnMut(&mut Data, &Instance<'a>) -> Result<()>,
    ) -> Result<()> {
        let mut skins = HashMap::new();
        for &(index, node) in &self.shown {
            let mesh = &self.root.meshes[index];
            let mut instance = Instance {
                name: format!("mesh_{index}"),
                primitives: &mesh.primitives,
                matrix: DMat4::IDENTITY,
                weights: &mesh.weights,
                joints: None,
            };
            let Some((index, node)) = node.map(|index| (index, &self.root.nodes[index])) else {
                visit(data, &instance)?;
                continue;
            };
            instance.name = node.name.clone().unwrap_or(format!("node_{index}"));
            instance.matrix = self.matrix_of(index)?;
            instance.weights = node.weights.as_deref().unwrap_or(&mesh.weights);
            if let Some(skin) = node.skin {
                if let std::collections::hash_map::Entry::Vacant(entry) = skins.entry(skin) {
                    entry.insert(self.joints(data, skin)?);
                }
                instance.joints = skins.get(&skin).cloned();
            }
            let Some(copies) = self.copies(Some(index)) else {
                visit(data, &instance)?;
                continue;
            };
            let local = gpu_instances(data, node, copies)?;
            for copy in 0..copies {
                let (name, matrix) =
                    (format!("{}_{copy}", instance.name), instance.matrix * local(copy));
                visit(data, &Instance { name, matrix, ..instance.clone() })?;
            }
        }
        Ok(())
    }

    fn joints(&self, data: &mut Data, index: usize) -> Result<Rc<[DMat4]>> {
        let skin = item(&self.root.skins, index, "skin")?;
        let inverses =
            skin.inverse_bind_matrices.map(|accessor| data.numbers(accessor)).transpose()?;
        if inverses
            .as_ref()
            .is_some_and(|found| found.width != 16 || found.count() < skin.joints.len())
        {
            refuse!("skin {index} needs an inverse bind matrix for each joint");
        }
        let inverse = |joint: usize| {
            inverses
                .as_ref()
                .map_or(DMat4::IDENTITY, |all| DMat4::from_cols_slice(&all.values[16 * joint..]))
        };
        skin.joints
            .iter()
            .enumerate()
            .map(|(joint, &node)| Ok(self.matrix_of(node)? * inverse(joint)))
            .collect()
    }
}

/// Where `EXT_mesh_gpu_instancing` puts each of the copies, within the node.
fn gpu_instances(
    data: &mut Data,
    node: &Node,
    copies: usize,
) -> Result<impl Fn(usize) -> DMat4 + use<>> {
    let mut read = |semantic: &str, width: usize| {
        let accessor =
            node.extensions.instancing.as_ref().and_then(|found| found.attributes.get(semantic));
        match accessor.map(|&accessor| data.numbers(accessor)).transpose()? {
            Some(found) if (found.width, found.count()) != (width, copies) => {
                refuse!("{semantic} must have {width} numbers for each of the {copies} instances")
            }
            found => Ok(found.map_or(Vec::new(), |found| found.values)),
        }
    };
    let (translations, rotations, scales) =
        (read("TRANSLATION", 3)?, read("ROTATION", 4)?, read("SCALE", 3)?);
    Ok(move |copy: usize| {
        let translation = translations.as_chunks().0.get(copy).copied().unwrap_or_default();
        composed(
            translation,
            rotations.as_chunks().0.get(copy).copied(),
            scales.as_chunks().0.get(copy).copied(),
        )
    })
}

fn local_matrix(node: &Node) -> DMat4 {
    let given = node.matrix.as_ref().map(DMat4::from_cols_array);
    given.unwrap_or_else(|| composed(node.translation, node.rotation, node.scale))
}

fn composed(translation: [f64; 3], rotation: Option<[f64; 4]>, scale: Option<[f64; 3]>) -> DMat4 {
    let rotation = rotation.map_or(DQuat::IDENTITY, |parts| DQuat::from_array(parts).normalize());
    DMat4::from_scale_rotation_translation(
        scale.map_or(DVec3::ONE, DVec3::from),
        rotation,
        translation.into(),
    )
}

/// At most so many vertices, faces and primitives.
fn size_of_mesh(root: &Root, primitives: &[Primitive]) -> [usize; 3] {
    let count = |accessor: Option<&usize>| Some(root.accessors.get(*accessor?)?.count as usize);
    let mut seen = HashSet::new();
    let (mut vertices, mut faces) = (0, 0);
    for primitive in primitives {
        let own = count(primitive.attributes.get("POSITION")).unwrap_or(0);
        let corners = count(primitive.indices.as_ref()).unwrap_or(own);
        if seen.insert(primitive.vertex_source()) {
            vertices += own;
        }
        faces += if primitive.mode() == TRIANGLES { corners / 3 } else { corners };
    }
    [vertices, faces, primitives.len().max(1)]
}
