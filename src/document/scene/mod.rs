//! Scene files: a ZIP archive, not compressed, of `scene.json` and the arrays that it names.
//! `docs/formats.md` describes it. What a version stores must open in every later one.

mod meshes;
mod steps;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use meshes::{ArrayReader, ArrayWriter, StoredMesh};
use serde::{Deserialize, Serialize};
use steps::StoredStep;

use super::{History, Source};
use crate::compute::{Job, Phase, Progress};
use crate::io::{self, Sample};
use crate::{Error, Result, error::refuse};

pub const SCENE_EXTENSION: &str = "meshlens";
const VERSION: u32 = 2;
const MANIFEST: &str = "scene.json";

pub fn is_scene(path: &Path) -> bool {
    io::extension(path) == SCENE_EXTENSION
}

/// What every version starts with.
#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    written_by: String,
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    #[serde(flatten)]
    header: Header,
    source: StoredSource,
    source_mesh: StoredMesh,
    steps: Vec<StoredStep>,
    position: usize,
    mesh: StoredMesh,
    view: serde_json::Value,
}

/// Only for its name: it is never read again.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredSource {
    File(String),
    Sample(String),
}

impl History {
    /// The file appears whole or not at all.
    pub fn write_scene(&self, path: &Path, progress: &Progress) -> Result<()> {
        let source = match &self.source {
            Source::File(_) => StoredSource::File(self.source.name()),
            Source::Sample(sample) => StoredSource::Sample(sample.name().into()),
        };
        let mut arrays = ArrayWriter::default();
        let source_mesh = arrays.store(self.source_mesh())?;
        let steps = self.steps.iter().map(|step| StoredStep::of(step, &mut arrays));
        let manifest = Manifest {
            header: Header {
                version: VERSION,
                written_by: concat!("meshlens ", env!("CARGO_PKG_VERSION")).into(),
            },
            source,
            source_mesh,
            steps: steps.collect::<Result<_>>()?,
            position: self.position,
            mesh: arrays.store(self.mesh())?,
            view: self.saved_view.clone(),
        };
        io::replace_file(path, |out| {
            let mut archive = zip::ZipWriter::new(out);
            archive.start_file(MANIFEST, io::archive_entry(0))?;
            archive.write_all(&serde_json::to_vec(&manifest)?)?;
            arrays.write(&mut archive, progress)?;
            archive.finish()?;
            Ok(())
        })
    }

    pub(super) fn read_scene(job: &mut Job, path: &Path) -> Result<Self> {
        let start = Instant::now();
        let mut history = read(path, job.progress()).map_err(|error| match error {
            Error::Cancelled | Error::File { .. } => error,
            other => Error::file(path, other),
        })?;
        (history.scene_path, history.stands_alone) = (Some(path.into()), true);
        history.saved = Some(history.edits());
        job.record(Phase::Read, &history.name(), start);
        Ok(history)
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("this is no scene, or a damaged one: {cause}"))
}

fn read(path: &Path, progress: &Progress) -> Result<History> {
    let mut arrays = ArrayReader::open(path, progress)?;
    let text = arrays.entry(MANIFEST)?;
    let Header { version, written_by } = serde_json::from_slice(text.host()?).map_err(damaged)?;
    if version > VERSION {
        refuse!(
            "this scene has version {version}, from {written_by}, and this meshlens reads up to version {VERSION}: update it"
        );
    }
    let manifest: Manifest = serde_json::from_slice(text.host()?).map_err(damaged)?;
    let steps = (0..).zip(manifest.steps).map(|(index, step)| step.restored(index, &mut arrays));
    let mut steps = steps.collect::<Result<Vec<_>>>()?;
    let current =
        steps.get_mut(manifest.position).ok_or_else(|| damaged("it has too few steps"))?;
    current.mesh = Some(arrays.mesh(&manifest.mesh)?);
    steps[0].mesh = Some(arrays.mesh(&manifest.source_mesh)?);
    let source = match manifest.source {
        StoredSource::File(path) => Source::File(path.into()),
        StoredSource::Sample(name) => {
            let sample = Sample::ALL.iter().find(|sample| sample.name() == name);
            sample.map_or(Source::File(PathBuf::from(&name)), |&sample| Source::Sample(sample))
        }
    };
    let empty = History::new(source, steps[0].clone());
    let mut history =
        History { steps, position: manifest.position, saved_view: manifest.view, ..empty };
    history.renew_lineage();
    Ok(history)
}
