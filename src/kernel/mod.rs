//! Kernel files: one source that NVRTC compiles for the GPU and a C++ compiler for the CPU.
//! `docs/kernels.md` describes the format.

mod arguments;
mod codegen;
mod diagnostics;
mod dispatch;
mod launch;
mod native;
mod outcome;
mod reports;
mod resources;
mod safeguards;
mod syntax;
mod templates;
mod trace;
mod worker;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

pub use arguments::Arguments;
use codegen::slots::{Slot, Stage, slots, stages};
pub use launch::Launch;
use native::Native;
pub(crate) use native::compiler_version;
pub use outcome::Outcome;
pub use reports::{LoopReport, Series, SolveReport};
pub use resources::PassResources;
pub use safeguards::Safeguards;
use syntax::Declarations;
pub(crate) use syntax::lexer::{Token, tokenize};
pub(crate) use syntax::parameter::THIS_MESH;
pub use syntax::parameter::{Argument, Parameter, ParameterKind};
#[doc(hidden)]
pub use templates::Template;
pub use trace::{Trace, TraceEvent, TraceKind, TracePart};
pub use worker::Worker;
pub(crate) use worker::{RELAYING, serve};

use crate::compute::{BLOCK_SIZES, Job, TranslationUnit, Tuning};
use crate::mesh::{AttributeId, Domain, Mesh};
use crate::{Error, Finding, Result};

/// The prefix of the generated entry points.
const ENTRY: &str = "stage_entry";

/// A parsed kernel file. It is compiled for each back end on first use. Clones share all that.
///
/// A kernel is native code with your rights: run only what you would link into your program. Unless
/// its [`Safeguards`] name a worker, it also runs in this process.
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
pub struct Kernel {
    parsed: Arc<Parsed>,
    path: Option<PathBuf>,
    safeguards: Safeguards,
    /// On CUDA.
    block_size: usize,
}

#[derive(Debug)]
struct Parsed {
    name: String,
    source: String,
    file: Declarations,
    /// What a compiler has found wrong with it.
    mistakes: OnceLock<Vec<Finding>>,
    /// For each block size, without checks, with them, and traced.
    builds: [[OnceLock<Build>; 3]; BLOCK_SIZES.len()],
}

/// What is compiled and launched.
#[derive(Debug)]
struct Build {
    file: Declarations,
    slots: Vec<Slot>,
    stages: Vec<Stage>,
    /// With its prelude and wrapper, for either compiler.
    wrapped: TranslationUnit,
    native: OnceLock<Native>,
}

/// Far more than anyone writes, and little enough to parse at every keystroke.
const LONGEST_SOURCE: usize = 256 << 10;

impl Kernel {
    /// Parses the declarations of `source`. Messages and timings call it `name`. A mistake in them
    /// is an [`Error::Compile`]; one in the C++ shows only when the kernel first runs.
    pub fn from_source(name: &str, source: &str) -> Result<Self> {
        if source.len() > LONGEST_SOURCE {
            return Err(Error::Compile(format!(
                "{name}.cu: a kernel can have {} KiB at most",
                LONGEST_SOURCE >> 10
            )));
        }
        let source = with_plain_line_ends(source);
        let file = syntax::parse(&source)
            .map_err(|(line, cause)| Error::Compile(format!("{name}.cu:{line}: {cause}")))?;
        let parsed = Arc::new(Parsed {
            name: name.into(),
            source,
            file,
            mistakes: OnceLock::new(),
            builds: Default::default(),
        });
        Ok(Self {
            parsed,
            path: None,
            safeguards: Safeguards::default(),
            block_size: Tuning::default().block_size,
        })
    }

    /// Reads and parses a `.cu` file, in UTF-8 or, with a byte-order mark, UTF-16.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Ok(Self { path: Some(path.into()), ..Self::from_source(&name, &Self::read_source(path)?)? })
    }

    pub(crate) fn read_source(path: &Path) -> Result<String> {
        let metadata = path.metadata().map_err(|cause| Error::file(path, cause))?;
        if !metadata.is_file() || metadata.len() > 2 * LONGEST_SOURCE as u64 {
            return Err(Error::file(
                path,
                format!("a kernel is a regular file of {} KiB at most", LONGEST_SOURCE >> 10),
            ));
        }
        let bytes = std::fs::read(path).map_err(|cause| Error::file(path, cause))?;
        Ok(with_plain_line_ends(&encoding_rs::UTF_8.decode(&bytes).0))
    }

    /// The kernels of `cuda/ops/`, which are part of the binary. They have no checks, and so need no
    /// C++ compiler.
    pub fn built_in() -> &'static [Self] {
        static KERNELS: LazyLock<Vec<Kernel>> = LazyLock::new(|| {
            let parse = |(name, source, native)| {
                let kernel = Kernel::from_source(name, source).expect("the build parsed it");
                let kernel = kernel.with_safeguards(Safeguards::default().with_checks(false));
                kernel.build().native.get_or_init(|| native);
                kernel
            };
            native::built_in().map(parse).collect()
        });
        &KERNELS
    }

    /// The same kernel, to be run with these.
    pub fn with_safeguards(self, safeguards: Safeguards) -> Self {
        Self { safeguards, ..self }
    }

    pub(crate) fn with_path(self, path: Option<PathBuf>) -> Self {
        Self { path, ..self }
    }

    /// The file that it was loaded from.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The attributes that it writes, unless it is told other names, as `domain.name`.
    pub(crate) fn results(&self) -> impl Iterator<Item = String> {
        let all = self.parsed.file.attributes.iter();
        all.filter(|declared| declared.access.is_result()).filter_map(|declared| {
            let parameter =
                self.parameters().iter().find(|found| found.name == declared.variable)?;
            Some(format!("{}.{}", declared.domain, parameter.default.as_ref()?))
        })
    }

    /// The attributes that a run would read, each with whether it is an `InOut`.
    pub(crate) fn inputs(&self, arguments: &Arguments) -> Vec<(AttributeId, bool)> {
        use syntax::members::Access;
        let file = &self.parsed.file;
        let own = file.attributes.iter().filter(|found| {
            found.surface.is_none_or(|index| arguments.is_this_mesh(&file.surfaces[index]))
        });
        let read = own.filter(|found| !matches!(found.access, Access::Out | Access::Temp));
        read.map(|found| (launch::binding::id_of(found, arguments), found.access == Access::InOut))
            .collect()
    }

    pub(crate) fn has_temps(&self) -> bool {
        self.parsed
            .file
            .attributes
            .iter()
            .any(|found| found.access == syntax::members::Access::Temp)
    }

    /// Whether it declares a `Surface`.
    pub(crate) fn has_surfaces(&self) -> bool {
        !self.parsed.file.surfaces.is_empty()
    }

    /// The file's name, without `.cu`.
    pub fn name(&self) -> &str {
        &self.parsed.name
    }

    /// The file's text.
    pub fn source(&self) -> &str {
        &self.parsed.source
    }

    /// The file's first comment.
    pub fn description(&self) -> &str {
        &self.parsed.file.description
    }

    /// Its `Param`s, and a parameter for each attribute through which it can be bound to another.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parsed.file.parameters
    }

    /// All that NVRTC is given.
    #[doc(hidden)]
    pub fn cuda_source(&self) -> &TranslationUnit {
        &self.build().wrapped
    }

    /// Runs every pass on the job's back end. `arguments` are `(key, value)` pairs.
    ///
    /// # Errors
    /// [`Error::Usage`] for a wrong argument, [`Error::Missing`] for an input that the mesh lacks,
    /// [`Error::Compile`], [`Error::Check`], and with a worker [`Error::Crash`].
    pub fn run(&self, job: &mut Job, mesh: &Mesh, arguments: &[(&str, &str)]) -> Result<Outcome> {
        self.run_with(job, mesh, &Arguments::new(self.name(), self.parameters(), arguments)?)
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

    pub(crate) fn run_with(
        &self,
        job: &mut Job,
        mesh: &Mesh,
        arguments: &Arguments,
    ) -> Result<Outcome> {
        let mut launch = Launch::new(self, job, mesh, arguments.clone())?;
        launch.run(job)?;
        launch.finish(job)
    }

    /// Runs it with checks, and gives what the threads of one element did in place of the results.
    /// A failed check is part of the trace, and no error.
    pub fn trace(
        &self,
        job: &mut Job,
        mesh: &Mesh,
        arguments: &[(&str, &str)],
        element: (Domain, u32),
    ) -> Result<Trace> {
        let arguments = Arguments::new(self.name(), self.parameters(), arguments)?;
        self.trace_with(job, mesh, arguments, element)
    }

    pub(crate) fn trace_with(
        &self,
        job: &mut Job,
        mesh: &Mesh,
        arguments: Arguments,
        element: (Domain, u32),
    ) -> Result<Trace> {
        Launch::new(&self.traced(), job, mesh, arguments)?.trace(job, element)
    }

    /// As it is compiled for a trace.
    #[doc(hidden)]
    pub fn traced(&self) -> Self {
        let safeguards = Safeguards { checks: true, traces: true, ..self.safeguards.clone() };
        self.clone().with_safeguards(safeguards)
    }

    /// A pass for each patch is written for blocks of 256 threads; the others take any.
    pub(crate) fn has_free_block_size(&self) -> bool {
        !self.parsed.file.passes.iter().any(|pass| pass.is_per_patch())
    }

    fn tuned_for(&self, job: &Job) -> Self {
        Self { block_size: job.tuning.block_size, ..self.clone() }
    }

    fn build(&self) -> &Build {
        let Parsed { name, source, file, builds, .. } = &*self.parsed;
        let Safeguards { checks: is_checked, traces: is_traced, .. } = self.safeguards;
        let size = BLOCK_SIZES
            .iter()
            .position(|&size| size == self.block_size)
            .expect("it is one of them");
        builds[size][usize::from(is_checked) + usize::from(is_traced)].get_or_init(|| {
            let mut file = file.clone();
            (file.is_checked, file.is_traced) = (is_checked, is_traced);
            let trace = if is_traced { "#define MESHLENS_TRACE\n" } else { "" };
            let checks = if is_checked { "#define MESHLENS_CHECKS\n" } else { "" };
            let (surfaces, queries) = match file.surfaces.is_empty() {
                true => ("", ""),
                false => ("#define MESHLENS_SURFACES\n", syntax::SURFACE_PRELUDE),
            };
            let entries = if file.has_entries() { "#define MESHLENS_ENTRIES\n" } else { "" };
            let switches = format!(
                "{checks}{trace}{surfaces}{entries}#define MESHLENS_THREADS {}\n",
                self.block_size
            );
            let own = codegen::wrap(diagnostics::ALIAS, source, &file, ENTRY);
            let text = [&switches, syntax::PRELUDE, queries, &own].concat();
            let wrapped = TranslationUnit::new(&format!("{name}.cu"), text);
            Build {
                slots: slots(&file),
                stages: stages(&file),
                file,
                wrapped,
                native: OnceLock::new(),
            }
        })
    }

    fn file(&self) -> &Declarations {
        &self.build().file
    }

    fn slots(&self) -> &[Slot] {
        &self.build().slots
    }
}

fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
