//! Kernel files: one source that NVRTC compiles for the GPU and a C++ compiler for the CPU.
//! `docs/kernels.md` describes the format.

mod arguments;
mod binding;
mod dispatch;
mod launch;
mod macros;
mod native;
mod outcome;
mod scan;
mod syntax;

use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};

pub(crate) use arguments::Arguments;
pub use launch::Launch;
use native::Native;
pub(crate) use native::compiler_version;
pub use outcome::Outcome;
pub use syntax::parameter::{Parameter, ParameterKind};
use syntax::slots::{Slot, Stage, slots, stages};
use syntax::{Declarations, wrapper};

use crate::compute::{Job, Source};
use crate::mesh::Mesh;
use crate::{Error, Result};

/// The prefix of the generated entry points.
const ENTRY: &str = "stage_entry";

/// A parsed kernel file. It is compiled for each back end on first use. Clones share all that.
///
/// A kernel is native code, and runs in this process with its rights and its memory. Run only what
/// you would link into your program.
///
/// ```
/// use meshlens::compute::{Backend, Job};
/// use meshlens::kernel::Kernel;
/// use meshlens::mesh::Mesh;
///
/// let kernel = Kernel::from_source(
///     "perimeter",
///     "In<Vertex, float3> position;
///      Macro<float> total;
///      FOR_EACH(EV, e, v) { total += distance(position[v[0]], position[v[1]]); }",
/// )?;
/// let mesh = Mesh::new(vec![[0., 0., 0.], [3., 0., 0.], [0., 4., 0.]], vec![[0, 1, 2]])?;
/// let mesh = kernel.run(&mut Job::new(&Backend::auto()), &mesh, &[])?.mesh;
/// assert_eq!(mesh.macro_property("total")?.get::<f32>(&[])?, 12.0);
/// # Ok::<(), meshlens::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Kernel(Arc<Parsed>);

#[derive(Debug)]
struct Parsed {
    name: String,
    source: String,
    file: Declarations,
    slots: Vec<Slot>,
    stages: Vec<Stage>,
    /// With its prelude and wrapper, for either compiler.
    wrapped: Source,
    native: OnceLock<Native>,
}

impl Kernel {
    /// Parses the declarations of `source`. Messages and timings call it `name`.
    pub fn from_source(name: &str, source: &str) -> Result<Self> {
        let (file_name, source) =
            (format!("{name}.cu"), &source.replace("\r\n", "\n").replace('\r', "\n"));
        let file = syntax::parse(source)
            .map_err(|(line, cause)| Error::Compile(format!("{file_name}:{line}: {cause}")))?;
        let wrapped = wrapper::wrap(&file_name, source, &file, ENTRY);
        Ok(Self(Arc::new(Parsed {
            name: name.into(),
            source: source.into(),
            slots: slots(&file),
            stages: stages(&file),
            file,
            wrapped: Source::new(&file_name, [wrapper::PRELUDE, &wrapped].concat()),
            native: OnceLock::new(),
        })))
    }

    /// Reads and parses a `.cu` file, in UTF-8 or, with a byte-order mark, UTF-16.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|cause| Error::file(path, cause))?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Self::from_source(&name, &encoding_rs::UTF_8.decode(&bytes).0)
    }

    /// The kernels of `cuda/ops/`, which are part of the binary and need no C++ compiler.
    pub fn built_in() -> &'static [Self] {
        static KERNELS: LazyLock<Vec<Kernel>> = LazyLock::new(|| {
            let parse = |(name, source, native)| {
                let kernel = Kernel::from_source(name, source).expect("build.rs parsed it");
                kernel.0.native.get_or_init(|| native);
                kernel
            };
            native::built_in().map(parse).collect()
        });
        &KERNELS
    }

    /// The file's name, without `.cu`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The file's text.
    pub fn source(&self) -> &str {
        &self.0.source
    }

    /// The file's first comment.
    pub fn description(&self) -> &str {
        &self.file().description
    }

    /// Its `Param`s, and a parameter for each attribute through which it can be bound to another.
    pub fn parameters(&self) -> &[Parameter] {
        &self.file().parameters
    }

    /// All that NVRTC is given.
    #[doc(hidden)]
    pub fn cuda_source(&self) -> &Source {
        &self.0.wrapped
    }

    /// Runs every pass on the job's back end. `arguments` are `(key, value)` pairs.
    pub fn run(&self, job: &mut Job, mesh: &Mesh, arguments: &[(&str, &str)]) -> Result<Outcome> {
        self.run_checked(job, mesh, &Arguments::new(self.name(), self.parameters(), arguments)?)
    }

    /// Does all that [`Self::run`] does before the first pass, for a kernel that is to run often.
    pub fn prepare(
        &self,
        job: &mut Job,
        mesh: &Mesh,
        arguments: &[(&str, &str)],
    ) -> Result<Launch> {
        Launch::new(self, job, mesh, Arguments::new(self.name(), self.parameters(), arguments)?)
    }

    pub(crate) fn run_checked(
        &self,
        job: &mut Job,
        mesh: &Mesh,
        arguments: &Arguments,
    ) -> Result<Outcome> {
        let mut launch = Launch::new(self, job, mesh, arguments.clone())?;
        launch.run(job)?;
        launch.finish(job)
    }

    fn file(&self) -> &Declarations {
        &self.0.file
    }

    fn slots(&self) -> &[Slot] {
        &self.0.slots
    }
}
