//! Compiles every kernel file in `cuda/ops/` as C++, for the CPU back end.
#![allow(dead_code, reason = "the shared files serve the library too")]

use std::path::PathBuf;
use std::{env, fs};

#[path = "src/compute/value/value_type.rs"]
mod compute;
#[path = "src/domain.rs"]
mod domain;
#[path = "src/mesh"]
mod mesh {
    #[path = "attributes/macro_type.rs"]
    mod macro_type;
    #[path = "topology/query_kind.rs"]
    mod query_kind;
    pub use {crate::domain::*, macro_type::*, query_kind::*};
}
#[path = "src/kernel"]
mod kernel {
    pub mod codegen;
    pub mod syntax;
}
use kernel::{codegen, syntax};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=cuda/ops");
    let mut paths = fs::read_dir("cuda/ops")?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "cu"));
    paths.sort();

    let mut cpp = syntax::PRELUDE.to_owned();
    let (mut externs, mut table) = (String::new(), String::new());
    for path in paths {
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

    let out = PathBuf::from(env::var("OUT_DIR")?);
    let rust = format!(
        "unsafe extern \"C\" {{ {externs} }} const BUILT_IN: &[(&str, &str, Entry)] = &[{table}];"
    );
    fs::write(out.join("built_in.rs"), rust)?;
    fs::write(out.join("built_in.cpp"), cpp)?;
    let mut build = cc::Build::new();
    build.cpp(true).cpp_link_stdlib(None).file(out.join("built_in.cpp"));
    for flag in codegen::CPU_FLAGS {
        build.flag(flag);
    }
    Ok(build.try_compile("meshlens_kernels")?)
}
