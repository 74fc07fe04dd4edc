//! How a step is made from the one before.

use crate::Result;
use crate::mesh::{Attribute, AttributeId};
use crate::ops::Invocation;

/// A scene file holds it with its own forms of an invocation and an attribute.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Recipe<I = Invocation, A = Attribute> {
    #[default]
    Open,
    /// Each so many times, every run on the result of the last. There is at least one run.
    Runs(Vec<(I, usize)>),
    /// On both back ends.
    Verify(Box<I>),
    /// An attribute's change since the step of this index.
    Comparison(AttributeId, usize),
    /// What a program has attached, as [`Mesh::assign`](crate::mesh::Mesh::assign) takes it.
    Values(A),
}

impl<I, A> Recipe<I, A> {
    /// Both functions get the `store` that holds the arrays.
    pub(super) fn convert<S, J, B>(
        self,
        store: &mut S,
        run: impl Fn(I, &mut S) -> Result<J>,
        values: impl Fn(A, &mut S) -> Result<B>,
    ) -> Result<Recipe<J, B>> {
        Ok(match self {
            Self::Open => Recipe::Open,
            Self::Runs(runs) => {
                let runs = runs.into_iter().map(|(own, times)| Ok((run(own, store)?, times)));
                Recipe::Runs(runs.collect::<Result<_>>()?)
            }
            Self::Verify(own) => Recipe::Verify(run(*own, store)?.into()),
            Self::Comparison(id, with) => Recipe::Comparison(id, with),
            Self::Values(own) => Recipe::Values(values(own, store)?),
        })
    }

    pub fn invocations(&self) -> Vec<&I> {
        match self {
            Self::Runs(runs) => runs.iter().map(|run| &run.0).collect(),
            Self::Verify(invocation) => vec![invocation],
            Self::Open | Self::Comparison(..) | Self::Values(_) => Vec::new(),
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
            Self::Open | Self::Comparison(..) | Self::Values(_) => Vec::new(),
        }
    }
}
