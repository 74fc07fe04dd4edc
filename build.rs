//! Compiles every kernel file in `cuda/ops/` as C++, for the CPU back end.
#![allow(dead_code, reason = "the shared files serve the library too")]

use std::path::PathBuf;
use std::{env, fs};

#[path = "src/compute/value_type.rs"]
mod compute;
#[path = "src/mesh/domain.rs"]
mod mesh;
#[path = "src/kernel"]
mod kernel {
    pub mod declaration;
    pub mod lexer;
    pub mod parameter;
    pub mod wrapper;
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=cuda/ops");
    let mut paths = fs::read_dir("cuda/ops")?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "cu"));
    paths.sort();

    let mut cpp = kernel::wrapper::PRELUDE.to_owned();
    let (mut externs, mut table) = (String::new(), String::new());
    for path in paths {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let (file_name, entry) = (format!("cuda/ops/{name}.cu"), format!("meshlens_{name}"));
        let source = fs::read_to_string(&path)?;
        let declarations = kernel::declaration::parse(&source)
            .map_err(|(line, cause)| format!("{file_name}:{line}: {cause}"))?;
        cpp += &kernel::wrapper::wrap(&file_name, &source, &declarations, &entry);
        externs += &format!("fn {entry}(pass: u32, slots: *const u64, begin: u32, end: u32);\n");
        table += &format!("({name:?}, {source:?}, {entry}),\n");
    }

    let out = PathBuf::from(env::var("OUT_DIR")?);
    let rust = format!(
        "unsafe extern \"C\" {{ {externs} }} const BUILT_IN: &[(&str, &str, Entry)] = &[{table}];"
    );
    fs::write(out.join("built_in.rs"), rust)?;
    fs::write(out.join("built_in.cpp"), cpp)?;
    let mut build = cc::Build::new();
    build.cpp(true).cpp_link_stdlib(None).opt_level(3).file(out.join("built_in.cpp"));
    for flag in kernel::wrapper::CPU_FLAGS {
        build.flag(flag);
    }
    Ok(build.try_compile("meshlens_kernels")?)
}
