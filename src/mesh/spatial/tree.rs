//! The bounding volume hierarchy of a mesh's faces or vertices, built where the job runs.
//! `cuda/arrays/tree.cu` describes how, and `cuda/include/bvh.cuh` has the queries.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::compute::passes::{lists, points, tree};
use crate::compute::{
    Buffer, Job, Phase, Sorted, Writable, gather, offsets_of, order_within, sort,
};
use crate::mesh::{Domain, Mesh};
use crate::{Result, error::refuse};

/// These are as in `bvh.cuh` and `tree.cu`.
const LEAF_ITEMS: usize = 4;
const NODE_WORDS: usize = 32;
const MOMENT_WORDS: usize = 4 * 19;
const SLANT_WORDS: usize = 16;
const CROWD: usize = 32;
const MOST_ITEMS: usize = (1 << 28) - LEAF_ITEMS - 1;
/// With fewer slanting slivers, no query can be slowed enough to need slants.
const FEWEST_SLANTING: u64 = 512;
/// Each round of new keys resolves a thousand times finer.
const MOST_ROUNDS: usize = 8;
/// By how many 128ths of an octave the typical node may grow or shrink before refitting gives way to
/// building anew.
const MOST_DRIFT: f64 = 64.0;

/// Which items lie under which node. Any positions can be fitted with it.
#[derive(Debug)]
pub(crate) struct Layout {
    /// The element that each item is.
    pub order: Buffer,
    /// Four for each node.
    pub links: Buffer,
    /// Where each level's nodes start, and then their number. Children are in later levels.
    levels: Vec<usize>,
    /// Of the typical node, for the positions that it was made for.
    log_size: OnceLock<f64>,
}

#[derive(Debug)]
pub(crate) struct Tree {
    pub layout: Arc<Layout>,
    /// The ids of the positions that it was fitted to.
    sources: [Option<u64>; 2],
    nodes: Buffer,
    points: Buffer,
    residuals: Option<Buffer>,
    slants: Option<Buffer>,
    /// With whether the faces have no border.
    moments: OnceLock<(Buffer, bool)>,
    width: usize,
}

/// The latest tree of a topology's vertices, and that of its faces.
#[derive(Debug, Default)]
pub(crate) struct KnownTrees(Mutex<[Option<Arc<Tree>>; 2]>);

impl KnownTrees {
    pub fn lock(&self) -> MutexGuard<'_, [Option<Arc<Tree>>; 2]> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Mesh {
    /// Of its faces or its vertices.
    pub(crate) fn tree(&self, job: &mut Job, domain: Domain) -> Result<Arc<Tree>> {
        let place = usize::from(domain == Domain::Face);
        let known = self.topology.trees.lock()[place].clone();
        let fitted = match known {
            Some(known) if known.sources == self.position_ids() => return Ok(known),
            Some(known) => {
                job.stage(Phase::Adjacency, &format!("{domain} tree, refitted"), |job| {
                    Tree::fitted(job, self, domain, known.layout.clone())
                })?
            }
            None => None,
        };
        let build = |job: &mut Job| {
            let layout = Layout::new(job, self, domain)?.into();
            Ok(Tree::fitted(job, self, domain, layout)?.expect("it was made for these positions"))
        };
        let name = format!("{domain} tree");
        let tree = fitted.map_or_else(|| job.stage(Phase::Adjacency, &name, build), Ok)?;
        Ok(self.topology.trees.lock()[place].insert(tree.into()).clone())
    }

    /// That of its faces or, for a point cloud, of its vertices.
    pub(crate) fn surface_tree(&self, job: &mut Job) -> Result<Arc<Tree>> {
        self.tree(job, if self.count(Domain::Face) > 0 { Domain::Face } else { Domain::Vertex })
    }

    /// That of its faces, with what winding numbers need.
    pub(crate) fn winding_tree(&self, job: &mut Job) -> Result<Arc<Tree>> {
        let tree = self.tree(job, Domain::Face)?;
        if tree.moments.get().is_none() {
            let both = |job: &mut Job| Ok((tree.sum_moments(job)?, self.has_no_border(job)?));
            let both = job.stage(Phase::Adjacency, "moments", both)?;
            tree.moments.get_or_init(|| both);
        }
        Ok(tree)
    }

    /// Whether as many faces run along each edge one way as the other, across seams.
    fn has_no_border(&self, job: &mut Job) -> Result<bool> {
        let (joined, positions) = (self.joined_topology(job)?, self.positions());
        Ok(joined.edge_uses(job)?.1
            && points::is_not_finite(job, positions.count(), positions.buffer())?.count()? == 0)
    }

    /// The elements along a Morton curve.
    pub(crate) fn spatial_order(&self, job: &mut Job, domain: Domain) -> Result<Buffer> {
        self.topology.spatial_order(job, domain, |job| Ok(self.sorted_in_space(job, domain)?.order))
    }

    fn sorted_in_space(&self, job: &mut Job, domain: Domain) -> Result<Sorted> {
        let (elements, positions) = (self.topology.vertices_of(job, domain)?, self.positions());
        let [low, high] = self.bounds_of(job, None)?.unwrap_or_default();
        let keys = tree::key(job, self.count(domain), &elements, positions.buffer(), low, high)?;
        sort(job, &keys)
    }
}

impl Layout {
    fn new(job: &mut Job, mesh: &Mesh, domain: Domain) -> Result<Self> {
        let count = mesh.count(domain);
        if count > MOST_ITEMS {
            refuse!("a surface can have {MOST_ITEMS} {} at most", domain.plural());
        }
        let Sorted { keys, mut order } = mesh.sorted_in_space(job, domain)?;
        let mut keys = Writable::copy_of(job, &keys)?;
        let mut ranges = Writable::words(job, 4 * (count + 1))?;
        let mut links = Writable::words(job, 4 * (count + 1))?;
        let mut added = Writable::zeros(job, 1)?;
        let (mut levels, mut crowds) = (vec![0, 1], None::<Buffer>);
        for round in 1.. {
            let mut waiting = Writable::list(job, count / CROWD)?;
            loop {
                let (first, end) = (levels[levels.len() - 2], levels[levels.len() - 1]);
                let listed = crowds.take();
                let nodes = listed.as_ref().map_or(end - first, Buffer::word_count);
                let (listed, ranges) = (listed.as_ref(), &mut ranges);
                tree::split(
                    job,
                    nodes,
                    listed,
                    first,
                    &mut keys,
                    ranges,
                    &mut links,
                    &mut waiting,
                    &mut added,
                )?;
                match 1 + added.word(0)? as usize {
                    total if total > end => levels.push(total),
                    _ => break,
                }
            }
            let waiting = waiting.into_list()?;
            if waiting.byte_len() == 0 {
                break;
            }
            let crowded = (&waiting, &mut ranges, round == MOST_ROUNDS);
            order = with_new_keys(job, mesh, domain, crowded, &order, &mut keys)?;
            crowds = Some(waiting);
        }
        let words = 4 * levels[levels.len() - 1];
        let links = lists::joined(job, words, &links.freeze(), None)?;
        Ok(Self { order, links, levels, log_size: OnceLock::new() })
    }

    pub fn node_count(&self) -> usize {
        self.links.word_count() / 4
    }

    /// The slots of each level, from the bottom up.
    pub fn slots_by_level(&self) -> impl Iterator<Item = Range<usize>> {
        self.levels.windows(2).rev().map(|ends| 4 * ends[0]..4 * ends[1])
    }
}

/// Sorts the items of each crowded node within their own box, and gives the new order of all.
fn with_new_keys(
    job: &mut Job,
    mesh: &Mesh,
    domain: Domain,
    (crowds, ranges, is_last): (&Buffer, &mut Writable, bool),
    order: &Buffer,
    keys: &mut Writable,
) -> Result<Buffer> {
    let (elements, positions) =
        (&mesh.topology.vertices_of(job, domain)?, mesh.positions().buffer());
    let count = crowds.word_count();
    let sizes = tree::crowd_size(job, count + 1, crowds, ranges)?;
    let starts = offsets_of(job, &sizes)?;
    let total = starts.item::<u32>(count)? as usize;
    let owners = lists::list_holding(job, total, &starts)?;
    let places = tree::crowd_place(job, total, &owners, crowds, &starts, ranges)?;
    let items = gather(job, order, 4, &places)?;

    let mut boxes = Writable::words(job, 6 * count)?;
    tree::clear_box(job, 6 * count, &mut boxes)?;
    tree::bound_crowd(job, total, &owners, &items, elements, positions, &mut boxes)?;
    let boxes = &boxes.freeze();
    let new =
        tree::crowd_key(job, total, &owners, &items, elements, positions, boxes, &starts, is_last)?;
    let sorted = order_within(job, &owners, &new)?;
    let mut order = Writable::copy_of(job, order)?;
    lists::put_back(job, total, &places, &new, &sorted, keys)?;
    lists::put_back(job, total, &places, &items, &sorted, &mut order)?;
    Ok(order.freeze())
}

impl Tree {
    /// `None` if the positions have moved so far that the layout no longer suits them.
    fn fitted(
        job: &mut Job,
        mesh: &Mesh,
        domain: Domain,
        layout: Arc<Layout>,
    ) -> Result<Option<Self>> {
        let elements = mesh.topology.vertices_of(job, domain)?;
        let (items, width, count) =
            (mesh.count(domain) + LEAF_ITEMS, elements.1, layout.node_count());
        let has_residuals = mesh.residuals().is_some();
        let mut points = Writable::words(job, 4 * width * items)?;
        let mut residuals = Writable::words(job, usize::from(has_residuals) * 4 * width * items)?;
        let arrays = mesh.point_arrays();
        tree::gather_points(
            job,
            items,
            &layout.order,
            &elements,
            arrays,
            &mut points,
            &mut residuals,
        )?;
        let (points, mut nodes) = (points.freeze(), Writable::words(job, NODE_WORDS * count)?);
        for slots in layout.slots_by_level() {
            tree::fit(job, slots.len(), slots.start, &layout.links, &points, width, &mut nodes)?;
        }
        let residuals = has_residuals.then(|| residuals.freeze());
        let mut slants = None;
        if width == 3 && tree::count_slanting(job, items, &points)? >= FEWEST_SLANTING {
            let mut all = Writable::words(job, 4 * SLANT_WORDS * count)?;
            let own = ([None, Some(&points), residuals.as_ref(), None, None], width, false);
            for slots in layout.slots_by_level() {
                tree::fit_slant(
                    job,
                    slots.len(),
                    slots.start,
                    &layout.links,
                    own,
                    &mut all,
                    &mut nodes,
                )?;
            }
            slants = Some(all.freeze());
        }
        let nodes = nodes.freeze();
        let log_size = tree::log_size(job, count, &nodes)? as f64 / count as f64;
        let drift = log_size - layout.log_size.get_or_init(|| log_size);
        let (sources, moments) = (mesh.position_ids(), OnceLock::new());
        let fitted = Self { layout, sources, nodes, points, residuals, slants, moments, width };
        Ok((drift.abs() <= MOST_DRIFT).then_some(fitted))
    }

    fn sum_moments(&self, job: &mut Job) -> Result<Buffer> {
        let mut all = Writable::words(job, MOMENT_WORDS * self.layout.node_count())?;
        for slots in self.layout.slots_by_level() {
            let (links, own) = (&self.layout.links, self.arrays());
            tree::sum_moments(job, slots.len(), slots.start, links, &self.nodes, own, &mut all)?;
        }
        Ok(all.freeze())
    }

    /// As `Tree` in `tree.cuh`.
    pub fn arrays(&self) -> ([Option<&Buffer>; 5], usize, bool) {
        let Self { nodes, points, residuals, slants, width, .. } = self;
        let (moments, is_closed) = self.moments.get().map(|both| (&both.0, both.1)).unzip();
        let arrays = [Some(nodes), Some(points), residuals.as_ref(), moments, slants.as_ref()];
        (arrays, *width, is_closed == Some(true))
    }

    pub fn buffers(&self) -> impl Iterator<Item = &Buffer> {
        self.arrays().0.into_iter().flatten().chain([&self.layout.order, &self.layout.links])
    }
}
