//! Compiles the kernel files of `cuda/ops/` and `cuda/arrays/` as C++, for the CPU back end.
#![allow(dead_code, reason = "the shared files serve the library too")]

mod passes;

use std::path::{Path, PathBuf};
use std::{env, fs};

#[path = "../src/compute/value/value_type.rs"]
mod compute;
#[path = "../src/domain.rs"]
mod domain;
#[path = "../src/mesh"]
mod mesh {
    #[path = "attributes/macro_type.rs"]
    mod macro_type;
    #[path = "topology/query_kind.rs"]
    mod query_kind;
    pub use {crate::domain::*, macro_type::*, query_kind::*};
}
#[path = "../src/kernel"]
mod kernel {
    pub mod codegen;
    pub mod syntax;
}
use kernel::{codegen, syntax};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome<()> {
    for folder in ["arrays", "include", "ops"] {
        println!("cargo::rerun-if-changed=cuda/{folder}");
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut build = cc::Build::new();
    build.cpp(true).cpp_link_stdlib(None);
    if build.try_get_compiler().is_ok_and(|compiler| compiler.is_like_msvc()) {
        // The kernels use GCC's builtins and vectors, which Microsoft's compiler lacks.
        build.compiler("clang++");
    }
    for flag in codegen::CPU_FLAGS {
        build.flag(flag);
    }
    build.clone().file(operators(&out)?).try_compile("meshlens_kernels")?;
    Ok(build.flag("-ffp-contract=off").file(arrays(&out)?).try_compile("meshlens_arrays")?)
}

fn sources_in(folder: &str) -> Outcome<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "cu"));
    paths.sort();
    Ok(paths)
}

/// Writes the Rust side, and gives the C++ file.
fn arrays(out: &Path) -> Outcome<PathBuf> {
    let prelude: String =
        passes::HEADERS.iter().map(fs::read_to_string).collect::<Result<_, _>>()?;
    let (mut cpp, mut rust, mut units) = (prelude.clone(), String::new(), Vec::new());
    for (number, path) in sources_in("cuda/arrays")?.iter().enumerate() {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let (text, module) = passes::generate(&name, number, &fs::read_to_string(path)?);
        cpp += &text;
        rust += &module;
        units.push((format!("{name}.cu"), text));
    }
    rust += &format!("pub const PRELUDE: &str = {prelude:?};\n");
    rust += &format!("pub const FILES: &[(&str, &str)] = &{units:?};\n");
    fs::write(out.join("passes.rs"), rust)?;
    fs::write(out.join("passes.cpp"), cpp)?;
    Ok(out.join("passes.cpp"))
}

/// The same for the built-in operators.
fn operators(out: &Path) -> Outcome<PathBuf> {
    let mut cpp = [syntax::PRELUDE, syntax::SURFACE_PRELUDE].concat();
    let (mut externs, mut table) = (String::new(), String::new());
    for path in sources_in("cuda/ops")? {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let file_name = format!("cuda/ops/{name}.cu");
        let entry = format!("meshlens_{name}");
        let source = fs::read_to_string(&path)?;
        let declarations = syntax::parse(&source)
            .map_err(|(line, cause)| format!("{file_name}:{line}: {cause}"))?;
        cpp += &codegen::wrap(&file_name, &source, &declarations, &entry);
        externs += &format!("fn {entry}(stage: u32, slots: *const u64, begin: u32, end: u32);\n");
        table += &format!("({name:?}, {source:?}, {entry}),\n");
    }

    let rust = format!(
        "unsafe extern \"C\" {{ {externs} }} const BUILT_IN: &[(&str, &str, Entry)] = &[{table}];"
    );
    fs::write(out.join("built_in.rs"), rust)?;
    fs::write(out.join("built_in.cpp"), cpp)?;
    Ok(out.join("built_in.cpp"))
}
