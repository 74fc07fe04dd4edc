//! The CUDA sources of the primitives, embedded in the binary.

use std::sync::LazyLock;

use crate::compute::{Reduction, Scalar};

/// A whole translation unit for NVRTC.
#[derive(Clone, Debug)]
pub struct TranslationUnit {
    /// What timings and messages call it.
    pub name: String,
    /// The text, headers included.
    pub text: String,
    pub(crate) hash: blake3::Hash,
}

macro_rules! primitive {
    ($name:literal) => {
        primitive!($name, "")
    };
    ($name:literal, $preamble:expr) => {
        TranslationUnit::new(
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

pub(crate) static COLUMNS: LazyLock<TranslationUnit> = LazyLock::new(|| primitive!("columns"));
pub(crate) static DEDUP: LazyLock<TranslationUnit> = LazyLock::new(|| primitive!("dedup"));
pub(crate) static GATHER: LazyLock<TranslationUnit> = LazyLock::new(|| primitive!("gather"));
pub(crate) static HOLD: LazyLock<TranslationUnit> = LazyLock::new(|| primitive!("hold"));
pub(crate) static SELECT: LazyLock<TranslationUnit> = LazyLock::new(|| primitive!("select"));
pub(crate) static SORT: LazyLock<TranslationUnit> = LazyLock::new(|| primitive!("sort"));
static REDUCES: LazyLock<[TranslationUnit; 4]> = LazyLock::new(|| {
    Scalar::ALL.map(|scalar| primitive!("reduce", &format!("using T = {};", scalar.cpp_name())))
});
static SCANS: LazyLock<[[TranslationUnit; 4]; 4]> = LazyLock::new(|| {
    Scalar::ALL.map(Scalar::cpp_name).map(|name| {
        Reduction::ALL
            .map(|op| primitive!("scan", &format!("using T = {name}; using Op = {op:?};")))
    })
});

impl TranslationUnit {
    pub(crate) fn new(name: &str, text: String) -> Self {
        Self { name: name.into(), hash: blake3::hash(text.as_bytes()), text }
    }

    pub(crate) fn reduce(scalar: Scalar) -> &'static Self {
        &REDUCES[scalar as usize]
    }

    pub(crate) fn scan(scalar: Scalar, reduction: Reduction) -> &'static Self {
        &SCANS[scalar as usize][reduction as usize]
    }

    /// Every primitive, in every variant.
    pub fn primitives() -> Vec<Self> {
        let plain = [&COLUMNS, &DEDUP, &GATHER, &HOLD, &SELECT, &SORT].map(LazyLock::force);
        plain.into_iter().chain(&*REDUCES).chain(SCANS.as_flattened()).cloned().collect()
    }
}
