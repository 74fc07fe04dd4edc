//! The meshes that are part of the binary. `examples/make_samples` generates them.

use std::time::Instant;

use super::{Loaded, ply};
use crate::Result;
use crate::compute::{Job, Phase};

/// A mesh to try things on.
#[derive(Clone, Copy)]
pub struct Sample {
    name: &'static str,
    description: &'static str,
    file: &'static [u8],
}

impl Sample {
    /// Every sample. The window starts with the first.
    pub const ALL: &[Self] = &[
        Self {
            name: "ammonite",
            description: "A closed, smooth shell whose edges grow along the spiral",
            file: include_bytes!("../../assets/ammonite.ply"),
        },
        Self {
            name: "gear",
            description: "A machined part with sharp creases",
            file: include_bytes!("../../assets/gear.ply"),
        },
        Self {
            name: "amphora",
            description: "A dirty scan: holes, duplicate vertices, non-manifold edges and NaN",
            file: include_bytes!("../../assets/amphora.ply"),
        },
    ];

    /// Its name, which is also that of its file in `assets/`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it is good for.
    pub fn description(&self) -> &'static str {
        self.description
    }

    /// Reads it.
    pub fn load(&self, job: &mut Job) -> Result<Loaded> {
        let start = Instant::now();
        let loaded =
            ply::read(self.file, self.name.as_ref(), job.progress())?.finish(job.progress())?;
        job.record(Phase::Read, self.name, start);
        Ok(loaded)
    }
}

impl std::fmt::Debug for Sample {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Sample").field(&self.name).finish()
    }
}
