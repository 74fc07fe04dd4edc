//! How the user wants one attribute shown. It is kept by name, and so outlives a re-run.

use crate::mesh::{Attribute, Mesh};
use crate::render::{ColorMap, Coloring, Reading, Shown};

/// `None` stands for the default.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Look {
    pub reading: Option<Reading>,
    pub map: Option<ColorMap>,
    pub range: Option<[f64; 2]>,
}

impl Look {
    pub fn reading(&self, mesh: &Mesh, attribute: &Attribute) -> Reading {
        let options = Reading::options(mesh, attribute);
        self.reading.filter(|reading| options.contains(reading)).unwrap_or(options[0])
    }

    pub fn coloring(&self, shown: &Shown) -> Coloring {
        let default = shown.default_coloring();
        let map = self.map.filter(|&map| shown.accepts(map));
        Coloring { map: map.unwrap_or(default.map), range: self.range.unwrap_or(default.range) }
    }
}
