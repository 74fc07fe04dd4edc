//! Making a scene of a mesh, off the UI thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::DVec3;

use super::handover::{AdapterBuffer, Handover};
use super::preview::{Numbered, Preview};
use super::scene::Textures;
use super::shown::gathered;
use super::{Arrows, Element, Embedding, Graphics, Marks, Overlays, Reading, Scene, Shown, texels};
use crate::Result;
use crate::compute::{Backend, Buffer, Job, Phase};
use crate::edit::{PINNED, Selection};
use crate::mesh::{Attribute, Domain, Mesh, Query, Role};
use crate::ops::shading_normals;

/// Beyond this, faces are too small on the screen for normals at every corner to be worth it.
const MOST_CREASED_FACES: usize = 300_000;
/// Beyond this, a mesh gets a preview.
const MOST_WITHOUT_PREVIEW: usize = 200_000;
/// So many highlighted elements are also ringed, as they may be tiny or hidden.
const MOST_RINGED: usize = 2000;

/// Makes scenes, and keeps what one can share with the next.
pub struct Presenter {
    handover: Handover,
    /// A card with memory of its own draws whatever fits there fast enough.
    makes_previews: bool,
    shape: Option<Shape>,
    /// With the numbering that it was made for.
    unreferenced: Option<(u64, Buffer)>,
    mark_bits: Option<MarkBits>,
    texels: Option<(Vec<u64>, Buffer)>,
    embedding: Option<Embedding>,
    /// For the scenes to come.
    pub overlays: Overlays,
    /// For the scenes to come. Its elements must be those of their mesh.
    pub marks: Marks,
    /// The domains whose `normal` is stale, and must not shade the scenes to come.
    pub stale_normals: Vec<Domain>,
}

struct MarkBits {
    /// The numbering, the marks, and the ids of the values of the selection, the polygons and the pins.
    key: (u64, Marks, [Option<u64>; 3]),
    bits: Buffer,
    selected: Option<(Domain, usize)>,
}

/// What follows from positions and faces alone.
#[derive(Clone)]
struct Shape {
    sources: [u64; 2],
    normals: Option<Attribute>,
    extent: Extent,
    preview: Option<Preview<Buffer>>,
}

/// Of a mesh's finite positions, about its origin.
#[derive(Clone, Copy)]
pub struct Extent {
    pub bounds: [DVec3; 2],
    /// About the box's centre. The box's own corners would leave a round mesh small in the view.
    pub sphere: (DVec3, f64),
}

impl Presenter {
    pub fn new(graphics: &Graphics) -> Self {
        Self {
            handover: Handover::new(graphics),
            makes_previews: !graphics.is_discrete(),
            shape: None,
            unreferenced: None,
            mark_bits: None,
            texels: None,
            embedding: None,
            overlays: Overlays::default(),
            marks: Marks::default(),
            stale_normals: Vec::new(),
        }
    }

    /// One for another mesh, on the same adapter.
    pub fn sibling(&self) -> Self {
        let mut sibling = Self::new(&self.handover.graphics);
        sibling.handover.allows_sharing = self.handover.allows_sharing;
        sibling
    }

    /// Sends CUDA's results through the host, even where memory could be shared.
    pub fn without_sharing(mut self) -> Self {
        self.handover.allows_sharing = false;
        self
    }

    /// A scene of `mesh`, coloured by one of its attributes if that is given. If the GPU has no room
    /// for the work, the CPU does it.
    pub fn present(
        &mut self,
        job: &mut Job,
        mesh: &Mesh,
        shown: Option<(&Attribute, Reading)>,
    ) -> Result<Scene> {
        match self.attempt(job, mesh, shown) {
            Err(error) if error.is_out_of_gpu_memory() => {
                (self.shape, self.mark_bits, self.embedding) = (None, None, None);
                self.attempt(&mut Job::watched(&Backend::Cpu, job.progress()), mesh, shown)
            }
            result => result,
        }
    }

    fn attempt(
        &mut self,
        job: &mut Job,
        mesh: &Mesh,
        shown: Option<(&Attribute, Reading)>,
    ) -> Result<Scene> {
        let scene = self.build(job, mesh, shown);
        let timings = self.handover.receive(job);
        let scene = scene.and_then(|scene| Ok(Scene { timings: timings?, ..scene }));
        match scene {
            Ok(_) => self.handover.trim(),
            Err(_) => self.handover.clear(),
        }
        scene
    }

    fn build(
        &mut self,
        job: &mut Job,
        mesh: &Mesh,
        shown: Option<(&Attribute, Reading)>,
    ) -> Result<Scene> {
        static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);
        let embedding = self.embedding(job, mesh)?;
        let drawn = embedding.as_ref().map_or(mesh, |found| &found.mesh);
        let own = [Domain::Corner, Domain::Vertex]
            .into_iter()
            .filter(|domain| !self.stale_normals.contains(domain))
            .find_map(|domain| drawn.standard(domain, Role::Normal));
        let shape = self.shape(job, drawn, own.is_none() && mesh.count(Domain::Face) > 0)?;
        let as_arrows = shown.filter(|found| found.1 == Reading::Arrows).map(|found| found.0);
        let arrows = self.overlays.arrows_in(mesh).or(as_arrows);
        let arrows = arrows.map(|found| Arrows::new(job, mesh, found)).transpose()?;

        let handover = &mut self.handover;
        let positions = handover.array(job, "vertex.position", drawn.positions().buffer())?;
        let corners = handover.array(job, "faces", drawn.topology().corners())?;
        let normals = match own.or(shape.normals.as_ref()) {
            Some(found) => Some((found.domain(), handover.array(job, "normals", found.buffer())?)),
            None => None,
        };
        let mut attributes =
            shown.iter().map(|found| found.0).chain(arrows.iter().map(|found| &found.vectors));
        let mut sides = None;
        if attributes.any(|found| found.domain() == Domain::Edge) {
            let items = mesh.topology().items(job, Query::FE)?;
            sides = Some(handover.array(job, "FE", &items)?);
        }
        let mut shown =
            shown.map(|(found, reading)| Shown::new(job, mesh, found, reading)).transpose()?;
        let mut hand_over = |job: &mut Job, found: &Attribute| {
            let moved = embedding.as_ref().map(|own| own.values(job, mesh, found)).transpose()?;
            handover.array(job, &found.id().to_string(), moved.as_ref().unwrap_or(found.buffer()))
        };
        let values = shown.as_ref().map(|shown| shown.values(job)).transpose()?;
        let values = values.map(|found| hand_over(job, &found)).transpose()?;
        let vectors = arrows.as_ref().map(|found| hand_over(job, &found.vectors)).transpose()?;
        let points = self.points(job, drawn)?;
        let marks = self.marks(job, mesh)?;
        let preview = self.preview(job, drawn)?;
        let is_textured = shown.as_ref().is_some_and(|shown| shown.reading == Reading::Texture);
        let textures = is_textured.then(|| self.textures(job, mesh)).transpose()?;
        let few = self.marks.highlight.as_ref().filter(|found| found.count() <= MOST_RINGED);
        let mut ringed = few.map_or(Ok(Vec::new()), |found| {
            Element::many(mesh, found.domain, found.elements.host()?)
        })?;
        if let Some(embedding) = &embedding {
            for all in shown.iter_mut().map(|shown| &mut shown.ringed).chain([&mut ringed]) {
                let copies = all.iter().map(|own| embedding.copies(mesh, own));
                *all = copies.collect::<Result<Vec<_>>>()?.concat();
            }
        }
        Ok(Scene {
            mesh: mesh.clone(),
            shown,
            arrows,
            vectors,
            timings: Vec::new(),
            sphere: shape.extent.sphere,
            serial: NEXT_SERIAL.fetch_add(1, Ordering::Relaxed),
            positions,
            corners,
            values,
            normals,
            sides,
            points,
            marks,
            bounds: shape.extent.bounds,
            embedding,
            textures,
            preview,
            ringed,
            selected: self.mark_bits.as_ref().and_then(|known| known.selected),
        })
    }

    fn embedding(&mut self, job: &mut Job, mesh: &Mesh) -> Result<Option<Embedding>> {
        let (known, wanted) = (self.embedding.take(), self.overlays.positions_in(mesh));
        let Some(wanted) = wanted else { return Ok(None) };
        let known = known.filter(|known| {
            known.id == *wanted.id() && known.sources == Embedding::sources(mesh, wanted)
        });
        self.embedding = Some(known.map_or_else(|| Embedding::new(job, mesh, wanted), Ok)?);
        Ok(self.embedding.clone())
    }

    fn shape(&mut self, job: &mut Job, mesh: &Mesh, needs_normals: bool) -> Result<Shape> {
        let sources = [mesh.positions().buffer().id(), mesh.numbering()];
        let mut shape = match self.shape.take().filter(|shape| shape.sources == sources) {
            Some(shape) => shape,
            None => Shape { sources, normals: None, extent: Extent::of(job, mesh)?, preview: None },
        };
        if needs_normals && shape.normals.is_none() {
            shape.normals =
                Some(shading_normals(job, mesh, mesh.count(Domain::Face) <= MOST_CREASED_FACES)?);
        }
        Ok(self.shape.insert(shape).clone())
    }

    /// The positions and numbers of the vertices that no face uses, if there are any.
    fn points(&mut self, job: &mut Job, mesh: &Mesh) -> Result<Option<Numbered>> {
        let known = self.unreferenced.take().filter(|known| known.0 == mesh.numbering());
        let find = |job: &mut Job| mesh.topology().unreferenced(job);
        let numbers = match known {
            Some(known) => known.1,
            None => job.stage(Phase::Adjacency, "unused vertices", find)?,
        };
        let numbers = &self.unreferenced.insert((mesh.numbering(), numbers)).1;
        let positions = match numbers.byte_len() / 4 {
            0 => return Ok(None),
            count if count == mesh.count(Domain::Vertex) => mesh.positions().buffer().clone(),
            _ => gathered(job, mesh.positions(), numbers)?,
        };
        Ok(Some(Numbered {
            positions: self.handover.array(job, "points", &positions)?,
            numbers: self.handover.array(job, "point numbers", numbers)?,
        }))
    }

    /// Call after [`Self::shape`] and [`Self::points`].
    fn preview(&mut self, job: &mut Job, mesh: &Mesh) -> Result<Option<Preview>> {
        let (Some(shape), Some((_, strays))) = (&mut self.shape, &self.unreferenced) else {
            return Ok(None);
        };
        if !self.makes_previews
            || mesh.count(Domain::Face) + strays.word_count() <= MOST_WITHOUT_PREVIEW
        {
            return Ok(None);
        }
        let Preview { triangles, points } = match &mut shape.preview {
            Some(known) => known,
            unknown => unknown.insert(Preview::of(mesh, strays.host()?)?),
        };
        let mut hand_over = |part: &Numbered<Buffer>| -> Result<_> {
            Ok(Numbered {
                positions: self.handover.array(job, "preview", &part.positions)?,
                numbers: self.handover.array(job, "preview", &part.numbers)?,
            })
        };
        Ok(Some(Preview { triangles: hand_over(triangles)?, points: hand_over(points)? }))
    }

    fn textures(&mut self, job: &mut Job, mesh: &Mesh) -> Result<Textures> {
        let materials = mesh.attribute("face.material")?;
        let key = texels::key(mesh);
        let known = self.texels.take().filter(|known| known.0 == key).map(|known| known.1);
        let texels = known.map_or_else(|| texels::texels(job, mesh, materials), Ok)?;
        let texels = &self.texels.insert((key, texels)).1;
        Ok(Textures {
            materials: self.handover.array(job, "face.material", materials.buffer())?,
            texels: self.handover.array(job, "textures", texels)?,
        })
    }

    fn marks(&mut self, job: &mut Job, mesh: &Mesh) -> Result<Option<Arc<AdapterBuffer>>> {
        let sources = [
            Selection::attribute(mesh),
            mesh.get(Domain::Face, "polygon"),
            mesh.get(Domain::Vertex, PINNED),
        ]
        .map(|found| Some(found?.buffer().id()));
        let key = (mesh.numbering(), self.marks.clone(), sources);
        let known = self.mark_bits.take().filter(|known| known.key == key);
        if self.marks == Marks::default() && sources == [None; 3] {
            return Ok(None);
        }
        let known = match known {
            Some(known) => known,
            None => job.stage(Phase::Kernel, "marks", |job| {
                let selection = Selection::of(job, mesh)?;
                let selected = match &selection {
                    Some(found) => Some((found.domain, found.members(job)?.count()?)),
                    None => None,
                };
                Ok(MarkBits { bits: self.marks.bits(job, mesh, selection)?, key, selected })
            })?,
        };
        self.handover.array(job, "marks", &self.mark_bits.insert(known).bits).map(Some)
    }
}

impl Extent {
    pub fn of(job: &mut Job, mesh: &Mesh) -> Result<Self> {
        job.stage(Phase::Kernel, "bounds", |job| {
            let bounds @ [low, high] = mesh.bounds_of(job, None)?.unwrap_or_default();
            let centre = low.midpoint(high);
            Ok(Self { bounds, sphere: (centre, mesh.radius_about(job, centre)?) })
        })
    }
}
