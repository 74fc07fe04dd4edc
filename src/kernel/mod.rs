//! Kernel files: one source that NVRTC compiles for the GPU and a C++ compiler for the CPU.

mod arguments;
mod binding;
mod declaration;
mod launch;
mod lexer;
mod native;
mod parameter;
mod wrapper;

use std::sync::LazyLock;

pub(crate) use arguments::Arguments;
use declaration::Declarations;
use native::Native;
pub use parameter::{Parameter, ParameterKind};

use crate::compute::{Job, Source};
use crate::mesh::{AttributeId, Mesh};
use crate::{Error, Result};

/// The prefix of the generated entry points.
const ENTRY: &str = "pass";

/// What running a kernel or an operator gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The mesh afterwards. It shares whatever did not change with the mesh before.
    pub mesh: Mesh,
    /// The attributes that were made or changed, the main one first.
    pub results: Vec<AttributeId>,
}

/// A parsed kernel file.
#[derive(Debug)]
pub struct Kernel {
    name: String,
    source: String,
    declarations: Declarations,
    cuda: Source,
    native: Native,
}

impl Kernel {
    fn new(name: &str, source: &str, native: Native) -> Result<Self> {
        let file_name = format!("{name}.cu");
        let declarations = declaration::parse(source)
            .map_err(|(line, cause)| Error::Compile(format!("{file_name}:{line}: {cause}")))?;
        let wrapped = wrapper::wrap(&file_name, source, &declarations, ENTRY);
        let cuda = Source::new(&file_name, [wrapper::PRELUDE, &wrapped].concat());
        Ok(Self { name: name.into(), source: source.into(), declarations, cuda, native })
    }

    /// The kernels of `cuda/ops/`, which are part of the binary.
    pub fn built_in() -> &'static [Self] {
        static KERNELS: LazyLock<Vec<Kernel>> = LazyLock::new(|| {
            let parse = |(name, source, native)| Kernel::new(name, source, native);
            native::built_in().map(parse).collect::<Result<_>>().expect("build.rs parsed them")
        });
        &KERNELS
    }

    /// The file's name, without `.cu`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The file's text.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The file's first comment.
    pub fn description(&self) -> &str {
        &self.declarations.description
    }

    /// Its `Param`s, and a parameter for each attribute through which it can be bound to another.
    pub fn parameters(&self) -> &[Parameter] {
        &self.declarations.parameters
    }

    /// All that NVRTC is given.
    #[doc(hidden)]
    pub fn cuda_source(&self) -> &Source {
        &self.cuda
    }

    /// Runs every pass on the job's back end. `arguments` are `(key, value)` pairs.
    pub fn run(&self, job: &mut Job, mesh: &Mesh, arguments: &[(&str, &str)]) -> Result<Outcome> {
        self.run_checked(job, mesh, &Arguments::new(&self.name, self.parameters(), arguments)?)
    }

    pub(crate) fn run_checked(
        &self,
        job: &mut Job,
        mesh: &Mesh,
        arguments: &Arguments,
    ) -> Result<Outcome> {
        let mut launch = launch::Launch::new(self, job, mesh, arguments)?;
        launch.run(job)?;
        launch.finish()
    }
}
