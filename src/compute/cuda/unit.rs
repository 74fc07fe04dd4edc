//! The CUDA sources of the primitives, embedded in the binary.

use std::sync::LazyLock;

use crate::compute::{Reduction, Scalar, passes};

/// A whole translation unit for NVRTC.
#[derive(Clone, Debug)]
pub struct TranslationUnit {
    /// What timings and messages call it.
    pub name: String,
    /// The text, headers included.
    pub text: String,
    pub(crate) hash: blake3::Hash,
    /// Whether a product is rounded before it is added, as it is on the CPU.
    pub(super) rounds_products: bool,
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

pub(crate) static DEDUP: LazyLock<TranslationUnit> = LazyLock::new(|| primitive!("dedup"));
pub(crate) static GATHER: LazyLock<TranslationUnit> = LazyLock::new(|| primitive!("gather"));
pub(crate) static HOLD: LazyLock<TranslationUnit> = LazyLock::new(|| primitive!("hold"));
pub(crate) static SELECT: LazyLock<TranslationUnit> = LazyLock::new(|| primitive!("select"));
pub(crate) static SORT: LazyLock<TranslationUnit> = LazyLock::new(|| primitive!("sort"));
static REDUCES: LazyLock<[TranslationUnit; 4]> = LazyLock::new(|| {
    Scalar::ALL.map(|scalar| primitive!("reduce", &format!("using T = {};", scalar.cpp_name())))
});
static SCANS: LazyLock<[[TranslationUnit; 4]; 4]> =
    LazyLock::new(|| Scalar::ALL.map(|scalar| Reduction::ALL.map(|op| scan(scalar, op, false))));
/// The sum of floats, for a card with slow doubles.
pub(crate) static COMPENSATED_SCAN: LazyLock<TranslationUnit> =
    LazyLock::new(|| scan(Scalar::F32, Reduction::Plus, true));

fn scan(scalar: Scalar, op: Reduction, avoids_doubles: bool) -> TranslationUnit {
    let types = format!("using T = {}; using Op = {op:?};", scalar.cpp_name());
    primitive!("scan", &format!("{types} constexpr bool AVOIDS_DOUBLES = {avoids_doubles};"))
}

/// The files of `cuda/arrays/`.
pub(crate) static ARRAYS: LazyLock<Vec<TranslationUnit>> = LazyLock::new(|| {
    let unit = |&(name, text)| TranslationUnit {
        rounds_products: true,
        ..TranslationUnit::new(name, [passes::PRELUDE, text].concat())
    };
    passes::FILES.iter().map(unit).collect()
});

impl TranslationUnit {
    pub(crate) fn new(name: &str, text: String) -> Self {
        Self {
            name: name.into(),
            hash: blake3::hash(text.as_bytes()),
            text,
            rounds_products: false,
        }
    }

    pub(crate) fn reduce(scalar: Scalar) -> &'static Self {
        &REDUCES[scalar as usize]
    }

    pub(crate) fn scan(scalar: Scalar, reduction: Reduction) -> &'static Self {
        &SCANS[scalar as usize][reduction as usize]
    }

    /// Every primitive in every variant, and the array kernels.
    pub fn primitives() -> Vec<&'static Self> {
        let plain =
            [&COMPENSATED_SCAN, &DEDUP, &GATHER, &HOLD, &SELECT, &SORT].map(LazyLock::force);
        plain.into_iter().chain(&*REDUCES).chain(SCANS.as_flattened()).chain(&*ARRAYS).collect()
    }

    /// Of one of [`Self::primitives`].
    pub(super) fn entry_points(&self) -> impl Iterator<Item = &str> {
        let rests = self.text.lines();
        let rests =
            rests.filter_map(|line| line.strip_prefix("KERNEL ").or(line.strip_prefix("ENTRY(")));
        rests.filter_map(|rest| rest.split(['(', ')']).next())
    }
}
