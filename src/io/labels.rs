//! Named runs of faces, such as groups and materials.

use std::collections::HashMap;

use super::draft::Draft;
use crate::mesh::Domain;

#[derive(Default)]
pub(super) struct Labels {
    /// Numbered in order of first use.
    pub numbers: HashMap<String, i32>,
    /// The polygon from which each holds.
    switches: Vec<(usize, i32)>,
}

impl Labels {
    pub fn switch(&mut self, name: &str, first_polygon: usize) {
        let next = self.numbers.len() as i32;
        self.switches.push((first_polygon, *self.numbers.entry(name.into()).or_insert(next)));
    }

    /// For each polygon; -1 before the first name. `None` if no polygon has one.
    pub fn of_polygons(&self, polygons: usize) -> Option<Vec<i32>> {
        self.switches.first().filter(|first| first.0 < polygons)?;
        let mut labels = Vec::with_capacity(polygons);
        let mut current = -1;
        for &(first, label) in self.switches.iter().chain(&[(polygons, -1)]) {
            labels.resize(first, std::mem::replace(&mut current, label));
        }
        Some(labels)
    }

    pub fn add_to(self, draft: &mut Draft, attribute: &str) {
        let Some(labels) = self.of_polygons(draft.polygons.count()) else { return };
        let mut names = vec![String::new(); self.numbers.len()];
        for (name, number) in self.numbers {
            names[number as usize] = name;
        }
        draft.add(Domain::Face, attribute, labels);
        draft.materials.names.insert(attribute.into(), names);
    }
}
