//! How a step is made from the one before.

use crate::mesh::AttributeId;
use crate::ops::Invocation;

#[derive(Clone, Debug, Default)]
pub enum Recipe {
    #[default]
    Open,
    /// Each so many times, every run on the result of the last. There is at least one run.
    Runs(Vec<(Invocation, usize)>),
    /// On both back ends.
    Verify(Box<Invocation>),
    /// An attribute's change since the step of this index.
    Comparison(AttributeId, usize),
}

impl Recipe {
    pub fn invocations(&self) -> Vec<&Invocation> {
        match self {
            Self::Runs(runs) => runs.iter().map(|run| &run.0).collect(),
            Self::Verify(invocation) => vec![invocation],
            Self::Open | Self::Comparison(..) => Vec::new(),
        }
    }

    /// Its invocation, if that was run just once.
    pub fn single_run(&self) -> Option<&Invocation> {
        match self {
            Self::Runs(runs) => match &runs[..] {
                [(invocation, 1)] => Some(invocation),
                _ => None,
            },
            Self::Verify(invocation) => Some(invocation),
            Self::Open | Self::Comparison(..) => None,
        }
    }

    pub(super) fn invocations_mut(&mut self) -> Vec<&mut Invocation> {
        match self {
            Self::Runs(runs) => runs.iter_mut().map(|run| &mut run.0).collect(),
            Self::Verify(invocation) => vec![invocation],
            Self::Open | Self::Comparison(..) => Vec::new(),
        }
    }
}
