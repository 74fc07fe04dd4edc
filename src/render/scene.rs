//! A mesh made ready to draw: its arrays on the adapter, and the range of what is shown.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DVec3, Vec3};

use super::handover::{Array, Handover};
use super::{ColorMap, Coloring, Graphics, Reading, Route};
use crate::Result;
use crate::compute::{Backend, Buffer, Channel, Job, Summary, Timing, Value, with_scalar};
use crate::mesh::{Attribute, Domain, Mesh, Query};
use crate::ops::Invocation;

/// Values from which percentiles are taken, if there are more. Only these leave the GPU.
const SAMPLE: usize = 1 << 14;
/// The share of values at each end that the default range leaves out.
const TAIL: f64 = 0.02;
/// Beyond this, faces are too small on the screen for normals at every corner to be worth it.
const MOST_CREASED_FACES: usize = 300_000;
/// Integers under such names tell things apart rather than measure them.
const LABEL_NAMES: [&str; 7] =
    ["material", "polygon", "component", "patch", "group", "label", "part"];

pub struct Scene {
    pub mesh: Mesh,
    pub shown: Option<Shown>,
    /// What it cost to make.
    pub timings: Vec<Timing>,
    /// The centre and radius of a sphere about the mesh.
    pub sphere: (DVec3, f64),
    /// No two scenes have the same.
    pub(super) serial: u64,
    pub(super) positions: Arc<Array>,
    pub(super) corners: Arc<Array>,
    pub(super) normals: Option<(Domain, Arc<Array>)>,
    pub(super) sides: Option<Arc<Array>>,
}

impl Scene {
    /// The way that what is shown took to the adapter.
    pub fn route(&self) -> &Route {
        &self.shown.as_ref().map_or(&self.positions, |shown| &shown.values).route
    }

    /// In the order that the shader names them.
    pub(super) fn arrays(&self) -> [Option<&Array>; 5] {
        let normals = self.normals.as_ref().map(|(_, array)| &**array);
        let values = self.shown.as_ref().map(|shown| &*shown.values);
        [Some(&self.positions), Some(&self.corners), self.sides.as_deref(), normals, values]
    }

    pub(super) fn is_cloud(&self) -> bool {
        self.mesh.count(Domain::Face) == 0
    }
}

/// The attribute that colours a scene.
pub struct Shown {
    pub attribute: Attribute,
    pub reading: Reading,
    pub summary: Summary,
    /// What to add to a value to report it.
    pub offset: f64,
    percentiles: Option<[f64; 2]>,
    pub(super) values: Arc<Array>,
}

impl Shown {
    /// From the least to the greatest finite value.
    pub fn extent(&self) -> Option<[f64; 2]> {
        Some([self.summary.min?.value, self.summary.max?.value])
    }

    /// Whether the values shown are integers.
    pub fn is_discrete(&self) -> bool {
        let is_component = matches!(self.reading, Reading::Mapped(Channel::Component(_)));
        is_component && self.attribute.value_type().scalar().is_integer()
    }

    /// Whether the values can be coloured with `map`.
    pub fn accepts(&self, map: ColorMap) -> bool {
        map != ColorMap::Labels || self.is_discrete()
    }

    /// A range that no outlier flattens, centred on zero if the values have both signs.
    pub fn default_coloring(&self) -> Coloring {
        let robust = self.percentiles.filter(|[low, high]| low < high && !self.is_discrete());
        let [low, high] = robust.or(self.extent()).unwrap_or([0.0, 1.0]);
        let name = self.attribute.name().to_lowercase();
        if self.is_discrete() && LABEL_NAMES.iter().any(|label| name.ends_with(label)) {
            Coloring { map: ColorMap::Labels, range: [low, high] }
        } else if low < 0.0 && high > 0.0 && self.offset == 0.0 {
            Coloring { map: ColorMap::BlueRed, range: [low.min(-high), high.max(-low)] }
        } else {
            Coloring { map: ColorMap::Viridis, range: [low, high] }
        }
    }
}

/// Makes scenes, and keeps what one can share with the next.
pub struct Presenter {
    handover: Handover,
    shape: Option<Shape>,
}

/// What follows from positions and faces alone.
#[derive(Clone)]
struct Shape {
    sources: [u64; 2],
    normals: Option<Attribute>,
    sphere: (DVec3, f64),
}

impl Presenter {
    pub fn new(graphics: &Graphics) -> Self {
        Self { handover: Handover::new(graphics), shape: None }
    }

    /// Sends CUDA's results through the host, even where memory could be shared.
    pub fn without_sharing(mut self) -> Self {
        self.handover.allows_sharing = false;
        self
    }

    /// A scene of `mesh`, coloured by one of its attributes if that is given.
    pub fn present(
        &mut self,
        job: &mut Job,
        mesh: &Mesh,
        shown: Option<(&Attribute, Reading)>,
    ) -> Result<Scene> {
        let scene = self.build(job, mesh, shown);
        let timings = job.finish();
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
        let own = [Domain::Corner, Domain::Vertex].into_iter().find_map(|domain| {
            mesh.get(domain, "normal").filter(|found| found.value_type() == Vec3::TYPE)
        });
        let shape = self.shape(job, mesh, own.is_none() && mesh.count(Domain::Face) > 0)?;

        let handover = &mut self.handover;
        let positions = handover.array(job, "vertex.position", mesh.positions().buffer())?;
        let corners = handover.array(job, "faces", mesh.topology().corners().buffer())?;
        let normals = match own.or(shape.normals.as_ref()) {
            Some(found) => Some((found.domain(), handover.array(job, "normals", found.buffer())?)),
            None => None,
        };
        let mut sides = None;
        if shown.is_some_and(|(attribute, _)| attribute.domain() == Domain::Edge) {
            let items = &mesh.topology().prepare(job, Query::FE)?.items;
            sides = Some(handover.array(job, "FE", items.buffer())?);
        }
        let shown = shown
            .map(|(attribute, reading)| self.show(job, mesh, attribute, reading))
            .transpose()?;
        let serial = NEXT_SERIAL.fetch_add(1, Ordering::Relaxed);
        let (mesh, sphere) = (mesh.clone(), shape.sphere);
        Ok(Scene {
            mesh,
            shown,
            timings: Vec::new(),
            sphere,
            serial,
            positions,
            corners,
            normals,
            sides,
        })
    }

    fn shape(&mut self, job: &mut Job, mesh: &Mesh, needs_normals: bool) -> Result<Shape> {
        let sources = [mesh.positions().buffer().id(), mesh.topology().corners().buffer().id()];
        let mut shape = match self.shape.take().filter(|shape| shape.sources == sources) {
            Some(shape) => shape,
            None => Shape { sources, normals: None, sphere: sphere(job, mesh)? },
        };
        if needs_normals && shape.normals.is_none() {
            shape.normals = Some(normals(job, mesh)?);
        }
        Ok(self.shape.insert(shape).clone())
    }

    fn show(
        &mut self,
        job: &mut Job,
        mesh: &Mesh,
        attribute: &Attribute,
        reading: Reading,
    ) -> Result<Shown> {
        let values = self.handover.array(job, &attribute.id().to_string(), attribute.buffer())?;
        let (channel, attribute) = (reading.channel(), attribute.clone());
        let summary = attribute.summary(job, channel)?;
        let offset = match channel {
            Channel::Component(component) => mesh.report_offset(&attribute, component),
            Channel::Magnitude => 0.0,
        };
        let mut sample = with_scalar!(attribute.value_type().scalar(), T => {
            let sample = sample(job, &attribute)?;
            let elements = sample.host::<T>()?.chunks_exact(attribute.value_type().components());
            elements.map(|element| channel.of(element)).filter(|x| x.is_finite()).collect::<Vec<_>>()
        });
        sample.sort_unstable_by(f64::total_cmp);
        let tail = (sample.len() as f64 * TAIL) as usize;
        let percentiles = sample.get(tail).map(|&low| [low, sample[sample.len() - 1 - tail]]);
        Ok(Shown { attribute, reading, summary, offset, percentiles, values })
    }
}

fn normals(job: &mut Job, mesh: &Mesh) -> Result<Attribute> {
    let mut run = |name, mesh: &Mesh| Invocation::new(name, Vec::new())?.run(job, mesh);
    let mesh = run("vertex_normal", mesh)?.mesh;
    if mesh.count(Domain::Face) > MOST_CREASED_FACES {
        return mesh.attribute("vertex.normal").cloned();
    }
    run("corner_normal", &mesh)?.mesh.attribute("corner.normal").cloned()
}

/// Some of the values, spread by the golden ratio so that no pattern in the mesh can bias them.
fn sample(job: &mut Job, attribute: &Attribute) -> Result<Buffer> {
    let count = attribute.count();
    let spread = |i: u32| ((u64::from(i.wrapping_mul(0x9e37_79b9)) * count as u64) >> 32) as u32;
    let indices = (0..count.min(SAMPLE) as u32).map(|i| if count > SAMPLE { spread(i) } else { i });
    let indices = indices.collect::<Vec<_>>().into();
    let mut on_host = Job::new(&Backend::Cpu);
    let job = if attribute.buffer().is_on_host() { &mut on_host } else { job };
    Ok(attribute.gathered(job, attribute.domain(), &indices)?.buffer().clone())
}

/// About the box's centre. The box's own corners would leave a round mesh small in the view, so a
/// sample of the vertices gives the radius, which the box's longest side keeps from falling short.
fn sphere(job: &mut Job, mesh: &Mesh) -> Result<(DVec3, f64)> {
    let [low, high] = mesh.bounds(job)?.unwrap_or_default().map(|corner| corner.as_dvec3());
    let centre = (low + high) / 2.0;
    let sample = sample(job, mesh.positions())?;
    let distances = sample.host::<Vec3>()?.iter().map(|point| point.as_dvec3().distance(centre));
    Ok((centre, distances.filter(|d| d.is_finite()).fold((high - centre).max_element(), f64::max)))
}
