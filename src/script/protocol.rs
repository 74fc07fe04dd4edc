//! What the Python package asks. `python/meshlens/_channel.py` is the other side.

use std::path::PathBuf;

use serde::Deserialize;

use crate::document::MeshId;
use crate::{Error, Result};

pub(super) struct Envelope {
    /// The answer has it too.
    pub id: u64,
    /// The bytes of an array that has been put into the shared memory on the GPU since the last request.
    pub on_gpu: Option<usize>,
    pub request: Result<Request>,
}

impl Envelope {
    pub fn parse(line: &str) -> Self {
        let value: serde_json::Value = serde_json::from_str(line).unwrap_or_default();
        let invalid = |cause| Error::Usage(format!("meshlens cannot take this request: {cause}"));
        Self {
            id: value["id"].as_u64().unwrap_or(0),
            on_gpu: value["on_gpu"].as_u64().map(|bytes| bytes as usize),
            request: Request::deserialize(value).map_err(invalid),
        }
    }
}

/// An array that comes with a request.
#[derive(Deserialize)]
pub(super) struct Array {
    /// As NumPy spells it.
    pub dtype: String,
    pub shape: Vec<usize>,
    /// Its place in the shared file. `None` for the next of those that were staged on the GPU.
    pub start: Option<u64>,
}

#[derive(Deserialize)]
pub(super) struct Arrays {
    pub vertices: Option<Array>,
    pub faces: Option<Array>,
    pub attributes: Vec<(String, Array)>,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Argument {
    Text(String),
    Mesh(MeshId),
}

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(super) enum Request {
    Add {
        name: String,
        arrays: Arrays,
    },
    /// With `replaces`, the attributes that are not given go.
    Update {
        mesh: MeshId,
        arrays: Arrays,
        replaces: bool,
    },
    Set {
        mesh: MeshId,
        name: String,
        array: Array,
    },
    Attach {
        mesh: MeshId,
        name: String,
        array: Array,
    },
    Delete {
        mesh: MeshId,
        name: String,
    },
    Record {
        mesh: MeshId,
    },
    Get {
        mesh: MeshId,
        name: String,
    },
    /// The vertices of each face, or of each edge.
    Elements {
        mesh: MeshId,
        of_edges: bool,
    },
    Selected {
        mesh: MeshId,
        domain: Option<String>,
    },
    Open {
        path: PathBuf,
        name: Option<String>,
    },
    /// Relative paths among the arguments start at `folder`.
    Run {
        mesh: MeshId,
        operator: String,
        arguments: Vec<(String, Argument)>,
        folder: Option<PathBuf>,
    },
    Undo {
        mesh: MeshId,
    },
    Remove {
        mesh: MeshId,
    },
    /// Without a mesh, it is a scene.
    Save {
        mesh: Option<MeshId>,
        path: PathBuf,
        with_selection: bool,
    },
    /// The meshes, with their attributes and steps.
    List,
    /// The names of all, or the help and the parameters of one.
    Operators {
        name: Option<String>,
    },
    /// Without an index, it only tells where the timeline is.
    Frame {
        index: Option<usize>,
    },
    FindNan {
        mesh: MeshId,
    },
    /// `flags` are those of `render`.
    Show {
        mesh: MeshId,
        attribute: Option<String>,
        flags: Vec<String>,
    },
    Look {
        flags: Vec<String>,
        fits: bool,
    },
    /// Without a path, it gives the pixels or, with `as_png`, the bytes of a file.
    Draw {
        only: Option<MeshId>,
        path: Option<PathBuf>,
        flags: Vec<String>,
        as_png: bool,
    },
    Pick {
        mesh: MeshId,
        domain: String,
        index: i64,
    },
    Picked,
    /// Whether there is a window, and how often the user has clicked in it.
    Window,
    /// The handle of so much memory on the GPU, in place of any from before.
    ShareGpuMemory {
        bytes: usize,
    },
    /// Only frees that memory for the next array.
    Stage,
    Cancel,
    Close,
}
