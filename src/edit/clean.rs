//! Taking things away: what is selected, and what is of no use.

use super::edges::dissolve;
use super::remap::subset;
use super::{Edited, Selection, counted, removed};
use crate::compute::passes::{clean, lists};
use crate::compute::{Job, Subset};
use crate::mesh::{Domain, Mesh, Query};
use crate::{Result, error::refuse};

/// What is to go.
pub struct Cleaning {
    pub degenerate: bool,
    pub duplicate: bool,
    pub unreferenced: bool,
    /// Faces that hang by a non-manifold edge alone.
    pub fins: bool,
    /// Components with fewer faces.
    pub least_faces: usize,
}

/// With the faces at the selected vertices or edges, and the vertices that this leaves unused.
pub fn delete(job: &mut Job, mesh: &Mesh) -> Result<Mesh> {
    let Some(selection) = Selection::unless_empty(job, mesh)? else {
        refuse!("nothing is selected")
    };
    let (topology, Selection { domain, flags }) = (mesh.topology(), &selection);
    let items = match domain {
        Domain::Vertex => Some(topology.corners().clone()),
        Domain::Edge => Some(topology.items(job, Query::FE)?),
        _ => None,
    };
    let (count, shift) = (mesh.count(Domain::Face), usize::from(*domain == Domain::Edge));
    let faces = clean::is_unselected(job, count, flags, items.as_ref(), shift)?;
    let uses = topology.vertex_uses(job, Some(&faces))?;
    let selected = Some(flags).filter(|_| *domain == Domain::Vertex);
    let vertices = clean::keeps_vertex(job, mesh.count(Domain::Vertex), &uses, true, selected)?;
    keeping(job, &Selection::removed_from(mesh)?, &vertices, &faces)
}

/// The selected faces with their vertices. Where no whole face is selected, the selected vertices.
pub fn crop(job: &mut Job, mesh: &Mesh) -> Result<Mesh> {
    let Some(selection) = Selection::unless_empty(job, mesh)? else {
        refuse!("nothing is selected")
    };
    let on_faces = selection.on(job, mesh, Domain::Face)?;
    let faces = on_faces.members(job)?;
    let whole = if faces.count()? > 0 { on_faces } else { selection };
    let vertices = whole.on(job, mesh, Domain::Vertex)?.members(job)?;
    keeping(job, &Selection::removed_from(mesh)?, &vertices, &faces)
}

pub(super) fn keeping(
    job: &mut Job,
    mesh: &Mesh,
    vertices: &Subset,
    faces: &Subset,
) -> Result<Mesh> {
    let counts = [Domain::Vertex, Domain::Face].map(|domain| mesh.count(domain));
    match [vertices.count()?, faces.count()?] {
        [0, _] => refuse!("nothing would be left"),
        kept if kept == counts => Ok(mesh.clone()),
        _ => {
            let places = lists::rank_in(job, counts[0], vertices, None)?;
            let lists = [vertices.list(job)?, faces.list(job)?];
            subset(job, mesh, lists, &places)
        }
    }
}

/// A face without area that holds a surface together is collapsed or flipped away, not cut out.
pub fn clean(job: &mut Job, old: &Mesh, cleaning: &Cleaning) -> Result<Edited> {
    let (mut mesh, mut flips) = (old.clone(), 0);
    let mut flat = cleaning.degenerate.then(|| old.degenerate_faces(job)).transpose()?;
    flat = flat.filter(|flat| flat.count() != Ok(0));
    if let Some(found) = &flat {
        let proper =
            clean::is_proper(job, old.count(Domain::Face), found, old.topology().corners())?;
        if proper.count()? > 0 {
            (mesh, flips) = dissolve(job, old, &proper)?;
            flat = Some(mesh.degenerate_faces(job)?);
        }
    }
    let [vertices, faces] = [Domain::Vertex, Domain::Face].map(|domain| mesh.count(domain));
    let mut kept = lists::everything(job, faces)?;
    for useless in useless_faces(job, &mesh, cleaning, flat.as_ref())? {
        kept = clean::is_left(job, faces, &kept, &useless)?;
    }
    let needed = match &flat {
        Some(flat) => flat.count()? - clean::is_left(job, faces, flat, &kept)?.count()?,
        None => 0,
    };
    let used = if cleaning.unreferenced {
        let uses = mesh.topology().vertex_uses(job, Some(&kept))?;
        clean::keeps_vertex(job, vertices, &uses, false, None)?
    } else {
        lists::everything(job, vertices)?
    };
    let cleaned = keeping(job, &mesh, &used, &kept)?;
    let flipped = format!("flipped {}", counted(flips, Domain::Edge));
    let note = match (removed(old, &cleaned), flips) {
        (None, 0) if needed > 0 => "removed nothing".into(),
        (None, 0) => "nothing to clean".into(),
        (None, _) => flipped,
        (Some(removed), 0) => removed,
        (Some(removed), _) => format!("{removed}, and {flipped}"),
    };
    Ok(Edited::noted(cleaned, note).warning(needed, |needed| {
        format!(
            "{needed} faces without area were kept, as the surface would have holes without them"
        )
    }))
}

/// Those that go for each reason.
fn useless_faces(
    job: &mut Job,
    mesh: &Mesh,
    cleaning: &Cleaning,
    flat: Option<&Subset>,
) -> Result<Vec<Subset>> {
    let (topology, count, mut useless) = (mesh.topology(), mesh.count(Domain::Face), Vec::new());
    if cleaning.least_faces > 1 {
        let parts = mesh.joined_topology(job)?.components(job)?;
        let sizes = parts.sizes(job)?;
        useless.push(clean::is_in_small_part(
            job,
            count,
            &parts.labels,
            &sizes,
            cleaning.least_faces,
        )?);
    }
    if cleaning.duplicate {
        useless.push(topology.duplicate_faces(job)?);
    }
    if cleaning.fins {
        let joined = mesh.joined_topology(job)?;
        let (sides, edges) = (joined.items(job, Query::FE)?, joined.edge_faces(job, false)?);
        useless.push(clean::is_fin(job, count, &sides, edges.arrays())?);
    }
    if let Some(flat) = flat {
        let (sides, edges) = (topology.items(job, Query::FE)?, topology.edge_faces(job, false)?);
        useless.push(clean::is_needless(
            job,
            count,
            flat,
            topology.corners(),
            &sides,
            edges.arrays(),
        )?);
    }
    Ok(useless)
}
