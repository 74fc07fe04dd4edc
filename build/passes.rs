//! Makes entry points and Rust functions for the array kernels in `cuda/arrays/`.

use std::fmt::Write;

/// What precedes every file.
pub const HEADERS: [&str; 16] = [
    "cuda/include/target.cuh",
    "cuda/include/maths.cuh",
    "cuda/include/lines.cuh",
    "cuda/include/matrices.cuh",
    "cuda/include/atomics.cuh",
    "cuda/include/lanes.cuh",
    "cuda/include/triangles.cuh",
    "cuda/include/bvh.cuh",
    "cuda/arrays/prelude.cuh",
    "cuda/arrays/entry.cuh",
    "cuda/arrays/geometry.cuh",
    "cuda/arrays/sparse.cuh",
    "cuda/arrays/tree.cuh",
    "cuda/arrays/corner_table.cuh",
    "cuda/arrays/locate.cuh",
    "cuda/arrays/edge_edits.cuh",
];

/// The file with its entry points, and a Rust module that calls them. `number` is its place in `FILES`.
pub fn generate(file: &str, number: usize, source: &str) -> (String, String) {
    let (mut entries, mut functions) = (String::new(), String::new());
    for text in source.split("\nPASS ").skip(1) {
        let (head, rest) = text.split_once('(').expect("a pass is a function");
        let (result, name) = head.split_once(' ').expect("a pass has a return type");
        let list = rest.split_once(')').expect("its parameters end").0;
        let parameters = list.split(',').skip(1).map(|text| text.trim().rsplit_once(' '));
        let parameters: Vec<_> = parameters.map(|found| found.expect("each is named")).collect();
        let each = |spell: &dyn Fn(&str, &str) -> String| -> String {
            parameters.iter().map(|(kind, name)| spell(kind, name)).collect()
        };
        let (runner, returned, ending) = match result {
            "void" => ("each", "()", "run()".into()),
            "bool" => ("test", "Subset", "test()".into()),
            "Sum" => ("sum", "u64", "sum()".into()),
            other => ("map", "Buffer", format!("map({})", size_of_type(other))),
        };
        let entry = format!("{file}_{name}");
        let taking = each(&|kind, name| format!("const auto {name}_ = take<{kind}>(slots); "));
        let passing = each(&|_, name| format!(", {name}_"));
        _ = writeln!(
            entries,
            "ENTRY({entry}) {{ BEGIN_ENTRY {taking}run_{runner}(begin, end, slots, \
             [&](uint32_t i) {{ return {name}(i{passing}); }}); }}"
        );
        let declaring = each(&|kind, name| format!(", {name}: {}", rust_type(kind)));
        let pushing = each(&|kind, name| {
            let searching = if kind == "Tree" { "call.searches = true; " } else { "" };
            format!("{name}.push(&mut call)?; {searching}")
        });
        _ = writeln!(
            functions,
            "pub fn {name}(job: &mut Job, count: usize{declaring}) -> Result<{returned}> {{
                unsafe extern \"C\" {{ fn {entry}(slots: *const u64, begin: u32, end: u32); }}
                let mut call = Call::new(job, {number}, {entry:?}, {entry}, count);
                {pushing}call.{ending}
            }}"
        );
    }
    (
        format!(
            "namespace meshlens::arrays::{file} {{\n#line 1 \"{file}.cu\"\n{source}{entries}}}\n"
        ),
        format!("pub mod {file} {{ use super::*;\n{functions}}}\n"),
    )
}

fn rust_type(kind: &str) -> &'static str {
    match kind.split('<').next().unwrap_or(kind) {
        "In" => "&Buffer",
        "Maybe" => "Option<&Buffer>",
        "Out" => "&mut Writable",
        "Subset" => "&Subset",
        "MaybeSubset" => "Option<&Subset>",
        "Lists" => "&Lists",
        "Column" => "Column",
        "MaybeColumn" => "Option<Column>",
        "Editable" => "&mut [Writable; 5]",
        "Original" => "&[Buffer; 3]",
        "Round" => "(&Buffer, &mut Writable, [usize; 2])",
        "Errors" => "(&mut Writable, &mut Writable, f64)",
        "Points" | "Sources" | "EdgeFaces" => "[Option<&Buffer>; 2]",
        "Elements" => "&(Option<Buffer>, usize)",
        "Tree" => "([Option<&Buffer>; 5], usize, bool)",
        "Grid" => "(glam::DVec3, glam::DVec3, f64)",
        "bool" => "bool",
        "uint32_t" => "usize",
        "double" => "f64",
        "double2" => "glam::DVec2",
        "double3" => "glam::DVec3",
        "double4" => "glam::DVec4",
        "SparseMatrix" => "(&Lists, &Buffer, &Buffer)",
        "System" => "(&Lists, &Buffer, &[Buffer; 3])",
        "Intrinsic" => "&mut [Writable; 4]",
        "double3x3" => "glam::DMat3",
        "ScreenView" => "[f64; 20]",
        _ => panic!("a pass cannot take {kind}"),
    }
}

fn size_of_type(kind: &str) -> usize {
    match kind {
        "int" | "uint32_t" | "float" => 4,
        "uint2" | "double" => 8,
        "uint3" | "float3" => 12,
        "uint4" | "float4" | "Candidate" => 16,
        "double3" | "Blend" => 24,
        _ => panic!("a pass cannot return {kind}"),
    }
}
