//! How a step is made from the one before.

use crate::Result;
use crate::mesh::AttributeId;
use crate::ops::Invocation;

/// A scene file holds it with its own form of an invocation.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Recipe<I = Invocation> {
    #[default]
    Open,
    /// Each so many times, every run on the result of the last. There is at least one run.
    Runs(Vec<(I, usize)>),
    /// On both back ends.
    Verify(Box<I>),
    /// An attribute's change since the step of this index.
    Comparison(AttributeId, usize),
}

impl<I> Recipe<I> {
    pub(super) fn convert<J>(self, mut convert: impl FnMut(I) -> Result<J>) -> Result<Recipe<J>> {
        Ok(match self {
            Self::Open => Recipe::Open,
            Self::Runs(runs) => {
                let runs = runs.into_iter().map(|(run, times)| Ok((convert(run)?, times)));
                Recipe::Runs(runs.collect::<Result<_>>()?)
            }
            Self::Verify(run) => Recipe::Verify(convert(*run)?.into()),
            Self::Comparison(id, with) => Recipe::Comparison(id, with),
        })
    }

    pub fn invocations(&self) -> Vec<&I> {
        match self {
            Self::Runs(runs) => runs.iter().map(|run| &run.0).collect(),
            Self::Verify(invocation) => vec![invocation],
            Self::Open | Self::Comparison(..) => Vec::new(),
        }
    }

    /// Its invocation, if that was run just once.
    pub fn single_run(&self) -> Option<&I> {
        match self {
            Self::Runs(runs) if matches!(runs[..], [(_, 1)]) => Some(&runs[0].0),
            Self::Verify(invocation) => Some(invocation),
            _ => None,
        }
    }

    pub(super) fn invocations_mut(&mut self) -> Vec<&mut I> {
        match self {
            Self::Runs(runs) => runs.iter_mut().map(|run| &mut run.0).collect(),
            Self::Verify(invocation) => vec![invocation],
            Self::Open | Self::Comparison(..) => Vec::new(),
        }
    }
}
