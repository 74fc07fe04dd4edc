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

use super::{Entry, History, MeshStyle, Meshes, Source};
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
    /// Without this list, the manifest has the fields of its one mesh beside its own.
    meshes: Option<Vec<StoredEntry>>,
    /// An index into those.
    #[serde(default)]
    active: usize,
    view: serde_json::Value,
}

#[derive(Serialize, Deserialize)]
struct StoredEntry {
    name: Option<String>,
    #[serde(default)]
    style: MeshStyle,
    source: StoredSource,
    source_mesh: StoredMesh,
    steps: Vec<StoredStep>,
    position: usize,
    mesh: StoredMesh,
}

/// Only for its name: it is never read again.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredSource {
    File(String),
    Sample(String),
}

impl StoredEntry {
    fn of(Entry { name, style, history, .. }: &Entry, arrays: &mut ArrayWriter) -> Result<Self> {
        let source = match &history.source {
            Source::File(_) | Source::Arrays(_) => StoredSource::File(history.source.name()),
            Source::Sample(sample) => StoredSource::Sample(sample.name().into()),
        };
        let source_mesh = arrays.store(history.source_mesh())?;
        let steps = history.steps.iter().map(|step| StoredStep::of(step, arrays));
        Ok(Self {
            name: Some(name.clone()),
            style: *style,
            source,
            source_mesh,
            steps: steps.collect::<Result<_>>()?,
            position: history.position,
            mesh: arrays.store(history.mesh())?,
        })
    }

    fn add_to(self, meshes: &mut Meshes, arrays: &mut ArrayReader) -> Result<()> {
        let steps = (0..).zip(self.steps).map(|(index, step)| step.restored(index, arrays));
        let mut steps = steps.collect::<Result<Vec<_>>>()?;
        let current =
            steps.get_mut(self.position).ok_or_else(|| damaged("it has too few steps"))?;
        current.mesh = Some(arrays.mesh(&self.mesh)?);
        steps[0].mesh = Some(arrays.mesh(&self.source_mesh)?);
        let source = match self.source {
            StoredSource::File(path) => Source::File(path.into()),
            StoredSource::Sample(name) => {
                let sample = Sample::ALL.iter().find(|sample| sample.name() == name);
                sample.map_or(Source::File(PathBuf::from(&name)), |&sample| Source::Sample(sample))
            }
        };
        let name = self.name.unwrap_or(source.stem());
        let empty = History::new(source, steps[0].clone());
        let mut history = History { steps, position: self.position, stands_alone: true, ..empty };
        history.renew_lineage();
        let id = meshes.add(&name, history);
        let opacity = self.style.opacity.clamp(0.0, 1.0);
        meshes.get_mut(id).expect("it was just added").style = MeshStyle { opacity, ..self.style };
        Ok(())
    }
}

impl Meshes {
    /// The file appears whole or not at all.
    pub fn write_scene(&self, path: &Path, progress: &Progress) -> Result<()> {
        let mut arrays = ArrayWriter::default();
        let meshes = self.entries.iter().map(|entry| StoredEntry::of(entry, &mut arrays));
        let manifest = Manifest {
            header: Header {
                version: VERSION,
                written_by: concat!("meshlens ", env!("CARGO_PKG_VERSION")).into(),
            },
            meshes: Some(meshes.collect::<Result<_>>()?),
            active: self.entries.iter().position(|entry| entry.id == self.active).unwrap_or(0),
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
        let mut meshes = read(path, job.progress()).map_err(|error| match error {
            Error::Cancelled | Error::File { .. } => error,
            other => Error::file(path, other),
        })?;
        meshes.note_saved(path.into());
        meshes.update_staleness();
        job.record(Phase::Read, &meshes.title().unwrap_or_default(), start);
        Ok(meshes)
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("this is no scene, or a damaged one: {cause}"))
}

fn read(path: &Path, progress: &Progress) -> Result<Meshes> {
    let mut arrays = ArrayReader::open(path, progress)?;
    let text = arrays.entry(MANIFEST)?;
    let Header { version, written_by } = serde_json::from_slice(text.host()?).map_err(damaged)?;
    if version > VERSION {
        refuse!(
            "this scene has version {version}, from {written_by}, and this meshlens reads up to version {VERSION}: update it"
        );
    }
    let manifest: Manifest = serde_json::from_slice(text.host()?).map_err(damaged)?;
    let single = || Ok(vec![serde_json::from_slice(text.host()?).map_err(damaged)?]);
    let mut meshes = Meshes::default();
    for entry in manifest.meshes.map_or_else(single, Ok::<_, Error>)? {
        entry.add_to(&mut meshes, &mut arrays)?;
    }
    let active =
        meshes.entries.get(manifest.active).ok_or_else(|| damaged("it has too few meshes"))?;
    (meshes.active, meshes.saved_view) = (active.id, manifest.view);
    Ok(meshes)
}
