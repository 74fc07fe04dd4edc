//! Giving a kernel its surfaces. A tree is built only once a pass that can ask for it is to run.

use super::memory::LaunchMemory;
use crate::Result;
use crate::compute::Job;
use crate::kernel::Arguments;
use crate::kernel::codegen::slots::SURFACE_FIELDS;
use crate::kernel::syntax::surfaces::SurfaceUse;
use crate::mesh::{Domain, Mesh};

/// Where the fields of each tree start in [`SURFACE_FIELDS`], and then the others.
const FACES: usize = 0;
const VERTICES: usize = 7;
const MESH: usize = 14;

/// What stands behind one `Surface` declaration.
pub(crate) struct Surface {
    name: String,
    pub mesh: Mesh,
    pub fields: [u64; SURFACE_FIELDS.len()],
}

impl Surface {
    /// `own` is the running mesh.
    pub fn all(
        job: &mut Job,
        memory: &mut LaunchMemory,
        names: &[String],
        arguments: &Arguments,
        own: &Mesh,
    ) -> Result<Vec<Self>> {
        let mut all = Vec::<Self>::new();
        for name in names {
            let mesh = arguments.mesh(name, own).clone();
            let [vertices, faces] = [Domain::Vertex, Domain::Face].map(|domain| mesh.count(domain));
            // Meshes that are numbered alike can use each other's handles.
            let earlier = [own].into_iter().chain(all.iter().map(|found| &found.mesh));
            let number = earlier.map(Mesh::numbering).position(|other| other == mesh.numbering());
            let corners =
                memory.input(job, &format!("faces of {name}"), mesh.topology().corners())?;
            let [x, y, z] = (own.origin() - mesh.origin()).to_array().map(f64::to_bits);
            let number = number.unwrap_or(all.len() + 1) as u64;
            let mut fields = [0; SURFACE_FIELDS.len()];
            fields[MESH..].copy_from_slice(&[
                corners,
                vertices as u64,
                faces as u64,
                number,
                x,
                y,
                z,
            ]);
            all.push(Self { name: name.clone(), mesh, fields });
        }
        Ok(all)
    }

    pub fn prepare(
        &mut self,
        job: &mut Job,
        memory: &mut LaunchMemory,
        used: SurfaceUse,
    ) -> Result<()> {
        let is_cloud = self.mesh.count(Domain::Face) == 0;
        let wanted = [
            (FACES, Domain::Face, used.needs_faces, used.needs_moments),
            (VERTICES, Domain::Vertex, used.needs_vertices || used.needs_faces && is_cloud, false),
        ];
        for (first, domain, is_needed, needs_moments) in wanted {
            let fields = &mut self.fields[first..first + VERTICES];
            if !is_needed || fields[0] != 0 && (fields[3] != 0 || !needs_moments) {
                continue;
            }
            let tree = if needs_moments {
                self.mesh.winding_tree(job)?
            } else {
                self.mesh.tree(job, domain)?
            };
            let (arrays, width, is_closed) = tree.arrays();
            for (place, array) in arrays.into_iter().enumerate() {
                let name = format!("{}.{}", self.name, SURFACE_FIELDS[first + place]);
                fields[place] = array.map_or(Ok(0), |array| memory.input(job, &name, array))?;
            }
            fields[arrays.len()..].copy_from_slice(&[width as u64, is_closed.into()]);
        }
        Ok(())
    }
}
