//! Feeds one reader: `FORMAT=ply cargo fuzz run --sanitizer none read CORPUS`, with some files of
//! that extension in the folder `CORPUS`.
#![no_main]

use std::sync::LazyLock;

use meshlens::compute::{Backend, Job};
use meshlens::document::{Document, Source};
use meshlens::io;
use meshlens::kernel::Kernel;
use meshlens::mesh::Mesh;

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let format = std::env::var("FORMAT").expect("FORMAT names an extension");
    let mut path = FOLDER.path().join("a").with_extension(&format);
    std::fs::write(&path, bytes).unwrap();
    match format.as_str() {
        "cu" => _ = Kernel::load(&path).map(|kernel| _ = kernel.cuda_source()),
        "csv" | "npy" => {
            let mesh = Mesh::new(vec![[0.0; 3]; 4], vec![[0, 1, 2], [0, 2, 3]]).unwrap();
            _ = io::read_attributes(&path, &mesh, None, None);
        }
        _ => {
            if format == "mtl" {
                path.set_extension("obj");
                std::fs::write(&path, "mtllib a.mtl\nusemtl a\nv 0 0 0\nf 1 1 1\n").unwrap();
            }
            _ = Document::open(&mut Job::new(&Backend::Cpu), &Source::File(path));
        }
    }
});
