//! Every CUDA source compiles. This needs no GPU.

use meshlens::compute::{Nvrtc, TranslationUnit};
use meshlens::kernel::{Kernel, Template};

use crate::expressions::manual_examples;
use crate::support::{TEST_KERNELS, either_way, test_kernel};

#[test]
#[ignore = "needs NVRTC"]
fn compiles_every_source_for_the_oldest_and_the_measured_card() {
    let nvrtc = Nvrtc::load().unwrap();
    let texts =
        Template::all().map(|template| template.source).chain(manual_examples().map(String::from));
    let checked = texts.map(|text| Kernel::from_source("example", &text).unwrap());
    let own = TEST_KERNELS.iter().flat_map(|(name, _)| either_way(name).take(2)).chain(checked);
    let own = own.chain(TEST_KERNELS.map(|(name, _)| test_kernel(name).traced()));
    let kernels =
        Kernel::built_in().iter().cloned().chain(own).map(|kernel| kernel.cuda_source().clone());
    let mut failures = Vec::new();
    for source in TranslationUnit::primitives().into_iter().cloned().chain(kernels) {
        let compile = |architecture| nvrtc.compile(&source, architecture);
        match ["sm_75", "sm_90"].into_iter().map(compile).collect::<Result<Vec<_>, _>>() {
            Ok(images) => assert!(images.iter().all(|image| image.starts_with(b"\x7fELF"))),
            Err(error) => failures.push(format!("{}: {error}", source.name)),
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
