//! A scene's steps, with the source of every kernel that is not built in.

use serde::{Deserialize, Serialize};

use super::damaged;
use super::meshes::{ArrayReader, ArrayWriter, StoredAttribute, StoredMesh};
use crate::Result;
use crate::compute::Timing;
use crate::document::lineage::Change;
use crate::document::{Recipe, Step};
use crate::kernel::Kernel;
use crate::mesh::AttributeId;
use crate::ops::{Invocation, Operator};

#[derive(Serialize, Deserialize)]
pub(super) struct StoredStep {
    label: String,
    recipe: Recipe<StoredInvocation, StoredAttribute>,
    basis: Option<String>,
    failure: Option<String>,
    result: Option<AttributeId>,
    shown: Option<AttributeId>,
    change: Change,
    timings: Vec<Timing>,
    device: String,
}

#[derive(Serialize, Deserialize)]
struct StoredInvocation {
    operator: String,
    arguments: Vec<(String, String)>,
    source: Option<String>,
    path: Option<String>,
    /// The entry with the contents of the file that it reads. Version 1 had none.
    #[serde(default)]
    contents: Option<String>,
    /// By key, the other meshes as they were when it ran.
    #[serde(default)]
    meshes: Vec<(String, StoredMesh)>,
}

impl StoredInvocation {
    fn of(invocation: &Invocation, arrays: &mut ArrayWriter) -> Result<Self> {
        let operator = invocation.operator();
        let own = operator.kernel().filter(|_| !operator.is_built_in);
        let held = invocation.file().and_then(|file| file.2);
        let meshes = invocation.arguments().meshes.iter();
        let meshes = meshes.map(|(key, mesh)| Ok((key.clone(), arrays.store(mesh)?)));
        let meshes: Vec<_> = meshes.collect::<Result<_>>()?;
        Ok(Self {
            operator: operator.name().into(),
            arguments: match held.is_some() || !meshes.is_empty() {
                true => invocation.given_without_folders(),
                false => invocation.given().into(),
            },
            meshes,
            contents: held.map(|bytes| arrays.add(&bytes.to_vec().into())),
            source: own.map(|kernel| kernel.source().into()),
            path: own.and_then(|kernel| kernel.path()?.to_str()).map(String::from),
        })
    }

    /// Reads no file, and compiles nothing.
    fn restored(self, arrays: &mut ArrayReader) -> Result<Invocation> {
        let operator = match self.source {
            Some(source) => Kernel::from_source(&self.operator, &source)?
                .with_path(self.path.map(Into::into))
                .into(),
            None => Operator::named(&self.operator)?.clone(),
        };
        let mut invocation = Invocation::of(operator, self.arguments)?;
        invocation.is_foreign = invocation.operator().runs_code;
        if let Some(entry) = self.contents {
            invocation.hold(Some(arrays.entry(&entry)?.host()?.to_vec().into()));
        }
        for (key, mesh) in &self.meshes {
            invocation = invocation.with_mesh(key, arrays.mesh(mesh)?);
        }
        Ok(invocation)
    }
}

impl StoredStep {
    pub fn of(step: &Step, arrays: &mut ArrayWriter) -> Result<Self> {
        let Step { label, recipe, basis, failure, result, shown, change, timings, device, .. } =
            step.clone();
        let recipe = recipe.convert(
            arrays,
            |run, arrays| StoredInvocation::of(&run, arrays),
            |values, arrays| Ok(arrays.attribute(&values)),
        )?;
        Ok(Self { label, recipe, basis, failure, result, shown, change, timings, device })
    }

    pub fn restored(self, index: usize, arrays: &mut ArrayReader) -> Result<Step> {
        let Self { label, recipe, basis, failure, result, shown, change, timings, device } = self;
        let makes_sense = match &recipe {
            Recipe::Runs(runs) => runs.iter().any(|run| run.1 > 0),
            Recipe::Comparison(_, with) => *with < index,
            Recipe::Open | Recipe::Verify(_) | Recipe::Values(_) => true,
        };
        if !makes_sense {
            return Err(damaged(format!("step {} makes no sense", index + 1)));
        }
        let recipe = recipe.convert(arrays, StoredInvocation::restored, |values, arrays| {
            arrays.attribute(&values)
        })?;
        let step = Step::new(label, recipe);
        Ok(Step { basis, failure, result, shown, change, timings, device, ..step })
    }
}
