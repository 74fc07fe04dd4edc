//! The CUDA sources of the primitives, embedded in the binary.

use std::sync::LazyLock;

use crate::compute::{Reduction, Scalar};

/// A whole translation unit for NVRTC.
#[derive(Clone, Debug)]
pub struct Source {
    /// What timings and messages call it.
    pub name: String,
    /// The text, headers included.
    pub text: String,
    pub(super) hash: blake3::Hash,
}

const SCALARS: [Scalar; 4] = [Scalar::F32, Scalar::F64, Scalar::I32, Scalar::U32];

macro_rules! primitive {
    ($name:literal) => {
        primitive!($name, "")
    };
    ($name:literal, $preamble:expr) => {
        Source::new(
            concat!($name, ".cu"),
            [
                include_str!("../../../cuda/primitives/collectives.cuh"),
                $preamble,
                concat!("\n#line 1 \"", $name, ".cu\"\n"),
                include_str!(concat!("../../../cuda/primitives/", $name, ".cu")),
            ]
            .concat(),
        )
    };
}

pub(super) static DEDUP: LazyLock<Source> = LazyLock::new(|| primitive!("dedup"));
pub(super) static GATHER: LazyLock<Source> = LazyLock::new(|| primitive!("gather"));
pub(super) static HOLD: LazyLock<Source> = LazyLock::new(|| primitive!("hold"));
pub(super) static SELECT: LazyLock<Source> = LazyLock::new(|| primitive!("select"));
pub(super) static SORT: LazyLock<Source> = LazyLock::new(|| primitive!("sort"));

impl Source {
    pub(crate) fn new(name: &str, text: String) -> Self {
        Self { name: name.into(), hash: blake3::hash(text.as_bytes()), text }
    }

    pub(super) fn reduce(scalar: Scalar) -> Self {
        primitive!("reduce", &format!("using T = {};", scalar.cpp_name()))
    }

    pub(super) fn scan(scalar: Scalar, reduction: Reduction) -> Self {
        primitive!("scan", &format!("using T = {}; using Op = {reduction:?};", scalar.cpp_name()))
    }

    /// Every primitive, in every variant.
    pub fn primitives() -> Vec<Self> {
        let mut all = [&DEDUP, &GATHER, &HOLD, &SELECT, &SORT].map(|s| Self::clone(s)).to_vec();
        for scalar in SCALARS {
            all.push(Self::reduce(scalar));
            all.extend(Reduction::ALL.map(|reduction| Self::scan(scalar, reduction)));
        }
        all
    }
}
