//! The meshes of a scene, each with where its nodes put it.

use std::collections::{HashMap, HashSet};

use glam::{DMat4, DQuat, DVec3};

use super::item;
use super::schema::{Node, Primitive, Root, TRIANGLES};
use crate::compute::require_memory;
use crate::{Result, error::refuse};

/// With all instances: vertices, faces, and primitives.
const MOST_ELEMENTS: usize = 1 << 27;

pub(super) struct Instance<'a> {
    pub name: String,
    pub primitives: &'a [Primitive],
    pub matrix: DMat4,
}

/// Depth first, without recursion. A node has one parent, so there are no more instances than nodes.
pub(super) fn of_default_scene(root: &Root) -> Result<Vec<Instance<'_>>> {
    if root.scenes.is_empty() {
        let as_it_is = |index: usize| Instance {
            name: format!("mesh_{index}"),
            primitives: &root.meshes[index].primitives,
            matrix: DMat4::IDENTITY,
        };
        return Ok((0..root.meshes.len()).map(as_it_is).collect());
    }
    let scene = item(&root.scenes, root.scene.unwrap_or(0), "scene")?;
    let mut open: Vec<_> =
        scene.nodes.iter().rev().map(|&index| (index, DMat4::IDENTITY)).collect();
    let mut instances = Vec::new();
    let mut is_seen = vec![false; root.nodes.len()];
    while let Some((index, outer)) = open.pop() {
        let node = item(&root.nodes, index, "node")?;
        if std::mem::replace(&mut is_seen[index], true) {
            refuse!("node {index} has two parents, or is its own ancestor");
        }
        let matrix = outer * local_matrix(node);
        open.extend(node.children.iter().rev().map(|&child| (child, matrix)));
        if let Some(mesh) = node.mesh {
            let name = node.name.clone().unwrap_or(format!("node_{index}"));
            let primitives = &item(&root.meshes, mesh, "mesh")?.primitives;
            instances.push(Instance { name, primitives, matrix });
        }
    }
    Ok(instances)
}

fn local_matrix(node: &Node) -> DMat4 {
    if let Some(columns) = &node.matrix {
        return DMat4::from_cols_array(columns);
    }
    let scale = node.scale.map_or(DVec3::ONE, DVec3::from);
    let rotation =
        node.rotation.map_or(DQuat::IDENTITY, |parts| DQuat::from_array(parts).normalize());
    DMat4::from_scale_rotation_translation(scale, rotation, node.translation.into())
}

/// A small file can place a large mesh many times, so this comes before anything is read.
pub(super) fn check_size(root: &Root, instances: &[Instance]) -> Result<()> {
    let mut sizes = HashMap::new();
    let mut total = [0; 3];
    for Instance { primitives, .. } in instances {
        let size =
            sizes.entry(primitives.as_ptr()).or_insert_with(|| size_of_mesh(root, primitives));
        total = [0, 1, 2].map(|i| total[i] + size[i]);
        if total.iter().any(|&count| count > MOST_ELEMENTS) {
            refuse!(
                "with all its instances it has more than {MOST_ELEMENTS} vertices, faces or \
                 primitives, which is the limit"
            );
        }
    }
    let [vertices, faces, _] = total;
    require_memory(48 * vertices + 32 * faces, "its instances")
}

/// At most so many vertices, faces and primitives.
fn size_of_mesh(root: &Root, primitives: &[Primitive]) -> [usize; 3] {
    let count = |accessor: Option<&usize>| Some(root.accessors.get(*accessor?)?.count as usize);
    let mut seen = HashSet::new();
    let (mut vertices, mut faces) = (0, 0);
    for primitive in primitives {
        let own = count(primitive.attributes.get("POSITION")).unwrap_or(0);
        let corners = count(primitive.indices.as_ref()).unwrap_or(own);
        if seen.insert(&primitive.attributes) {
            vertices += own;
        }
        faces += if primitive.mode() == TRIANGLES { corners / 3 } else { corners };
    }
    [vertices, faces, primitives.len()]
}
