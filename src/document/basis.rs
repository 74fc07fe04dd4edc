//! What a step that names elements by number was meant for: a hash of the mesh's faces.

use crate::Result;
use crate::compute::Job;
use crate::mesh::{Domain, Mesh};

/// Equal, in any process, for meshes whose elements are numbered alike.
pub(super) fn basis_of(job: &mut Job, mesh: &Mesh) -> Result<String> {
    Ok(format!("{}:{:016x}", mesh.count(Domain::Vertex), mesh.topology().hash(job)?))
}

pub(super) fn fits(basis: &str, mesh: &Mesh) -> Result<bool> {
    if basis.contains(':') {
        return Ok(basis == mesh.beside(|job| basis_of(job, mesh))?);
    }
    // Scenes of version 1 hold this hash, which needs the faces on the host.
    let mut hasher = blake3::Hasher::new();
    hasher.update(&(mesh.count(Domain::Vertex) as u64).to_le_bytes());
    hasher.update(mesh.topology().corners().host()?);
    Ok(basis == hasher.finalize().to_string())
}
