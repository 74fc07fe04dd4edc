//! What lies around the pick: its neighbours by every query, and the place it is measured from.

use crate::Result;
use crate::app::{Fetch, Picker};
use crate::document::Document;
use crate::mesh::{Domain, Mesh, Query};
use crate::render::Element;

/// Of one query.
const MOST_LISTED: usize = 48;

pub struct Neighbours {
    pub query: Query,
    pub total: usize,
    /// The first of them, in order; `None` is an invalid handle. Or why the query was refused.
    pub listed: Result<Vec<Option<Element>>>,
}

#[derive(Default)]
pub struct Surroundings {
    pub neighbours: Vec<Neighbours>,
    pub anchor: Option<Element>,
}

#[derive(Clone, Copy, PartialEq)]
struct Place {
    numbering: u64,
    domain: Domain,
    index: u32,
}

#[derive(PartialEq)]
struct Key {
    pick: Place,
    anchor: Option<Place>,
    positions: u64,
}

#[derive(Default)]
pub struct Probe {
    /// The query whose neighbours are drawn on the surface.
    pub query: Option<Query>,
    anchor: Option<Place>,
    pick: Option<Place>,
    fetch: Fetch<Key, Surroundings>,
}

impl Probe {
    /// Call at every frame.
    pub fn poll(&mut self, document: &Document, picker: &Picker) {
        self.pick = None;
        let Some(picked) = picker.picked.as_ref() else { return };
        let mesh = &picked.mesh;
        let Element { domain, index, .. } = picked.element;
        let pick = Place { numbering: mesh.numbering(), domain, index };
        self.pick = Some(pick);
        self.anchor.take_if(|anchor| anchor.numbering != pick.numbering);
        let anchor = self.anchor;
        let positions = mesh.positions().buffer().id();
        self.fetch.want(&document.tasks, Key { pick, anchor, positions }, || {
            let (mesh, seed) = (mesh.clone(), picked.element.clone());
            move || {
                let queries = Query::ALL.iter().filter(|query| query.seed() == pick.domain);
                let anchor =
                    anchor.map(|at| Element::new(&mesh, at.domain, at.index)).transpose()?;
                Ok(Surroundings {
                    neighbours: queries.map(|&query| neighbours(&mesh, query, &seed)).collect(),
                    anchor,
                })
            }
        });
    }

    pub fn surroundings(&self) -> Option<&Surroundings> {
        let is_current = |key: &Key| (Some(key.pick), key.anchor) == (self.pick, self.anchor);
        self.fetch.latest().filter(|(key, _)| is_current(key)).map(|(_, found)| found)
    }

    /// Those of the chosen query, or else of the first.
    pub fn drawn(&self) -> Option<&Neighbours> {
        let all = &self.surroundings()?.neighbours;
        all.iter().find(|found| Some(found.query) == self.query).or(all.first())
    }

    /// What the pick is measured from.
    pub fn anchor(&self) -> Option<&Element> {
        self.surroundings()?.anchor.as_ref()
    }

    pub fn is_measuring(&self) -> bool {
        self.anchor.is_some()
    }

    /// Starts measuring from the pick, or stops.
    pub fn toggle_anchor(&mut self) {
        self.anchor = self.pick.filter(|_| self.anchor.is_none());
    }
}

fn neighbours(mesh: &Mesh, query: Query, seed: &Element) -> Neighbours {
    let found = seed.neighbours(mesh, query, MOST_LISTED);
    let total = found.as_ref().map_or(0, |found| found.0);
    Neighbours { query, total, listed: found.map(|found| found.1) }
}
