//! Every CUDA source compiles, for the cards that `ARCHITECTURES` lists. This needs no GPU.

use meshlens::compute::{Nvrtc, TranslationUnit};
use meshlens::kernel::{Kernel, Template};
use rayon::prelude::*;

use crate::expressions::manual_examples;
use crate::support::{TEST_KERNELS, either_way, test_kernel};

/// A number that is not in the code cannot be in a message.
#[test]
#[ignore = "needs NVRTC"]
fn a_checked_kernel_knows_the_line_of_each_access() {
    let accesses = [
        "float a = position[Vertex{v.id + 1}].x;",
        "a += x[Vertex{v.id + 2}];",
        "x[Vertex{v.id + 3}] = a;",
        "atomic_add(x[Vertex{v.id + 4}], a);",
        "a += ring[v.id].id;",
        "a += context.query<FV>(Face{v.id}).size();",
        "x[v] = a + context.cotan_weight(Edge{v.id});",
    ];
    let (gap, body) = ("\n".repeat(7000), accesses.join("\n"));
    let source = format!(
        "In<Vertex, float3> position; InOut<Vertex, float> x; FOR_EACH(VV, v, ring) {{{gap}{body} }}"
    );
    let kernel = Kernel::from_source("trial", &source).unwrap();
    let ptx = Nvrtc::load().unwrap().compile(kernel.cuda_source(), "compute_90").unwrap();
    let ptx = String::from_utf8(ptx).unwrap();
    for (line, access) in (7001..).zip(accesses) {
        assert!(
            [",", ";"].iter().any(|end| ptx
                .lines()
                .any(|own| !own.contains(".loc") && own.contains(&format!(" {line}{end}")))),
            "{access}"
        );
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn compiles_every_source() {
    let nvrtc = Nvrtc::load().unwrap();
    let texts =
        Template::all().map(|template| template.source).chain(manual_examples().map(String::from));
    let checked = texts.map(|text| Kernel::from_source("example", &text).unwrap());
    let own = TEST_KERNELS.iter().flat_map(|(name, _)| either_way(name).take(2)).chain(checked);
    let own = own.chain(TEST_KERNELS.map(|(name, _)| test_kernel(name).traced()));
    let kernels =
        Kernel::built_in().iter().cloned().chain(own).map(|kernel| kernel.cuda_source().clone());
    let sources = Vec::from_iter(TranslationUnit::primitives().into_iter().cloned().chain(kernels));
    let architectures = std::env::var("ARCHITECTURES").unwrap_or("sm_90".into());
    let failure = |source: &TranslationUnit| {
        architectures.split(' ').find_map(|target| match nvrtc.compile(source, target) {
            Ok(image) if image.starts_with(b"\x7fELF") => None,
            other => Some(format!("{} for {target}: {:?}", source.name, other.map(|_| "no ELF"))),
        })
    };
    let failures: Vec<_> = sources.par_iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
