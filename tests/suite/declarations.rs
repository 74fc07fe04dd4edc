//! What meshlens reads of a kernel file is what the compiler reads, or the file is refused.

use std::f64::consts::LN_2;

use meshlens::compute::Job;
use meshlens::kernel::Kernel;

use crate::support::*;

on_both_backends!(
    defaults_are_what_the_compiler_makes_of_them,
    sizes_follow_the_preprocessor,
    intrinsics_give_what_cuda_documents,
);

const CONSTANTS: &str = "#define TWICE 2 *\n#define SUM 1 + 2\nconstexpr int N = 7;
    constexpr float THIRD = 1.0f / 3; enum class Way { up = 4, down = 0 };";

fn defaults_are_what_the_compiler_makes_of_them(job: &mut Job) {
    let defaults = [
        ("float3", "= {1}"),
        ("float3", "= {1, -2}"),
        ("float3", "{}"),
        ("float3", "= make_float3(PI, 1 / 2, 1 / 2.0f)"),
        ("float3", "= float3{N, THIRD, SUM * 2}"),
        ("float", "= PI / 4"),
        ("float", "= 7 / 2"),
        ("float", "= -1e-3f * (N + .5)"),
        ("float", "= 1'000.25"),
        ("float", "{TWICE THIRD}"),
        ("float", "= -1u"),
        ("float", "= (int)2.9f + float(N) / 2"),
        ("int", "= 0x10"),
        ("int", "= 010"),
        ("int", "= 0b101 << 2 | 1"),
        ("int", "= -N / 2 + -N % 4"),
        ("int", "= N > 3 ? ~0 : 1"),
        ("int", "= -1 < 1u"),
        ("bool", "= 2"),
        ("bool", "= !N || 0"),
        ("Way", "= Way::down"),
        ("Way", "{}"),
    ];
    // The same initializer is given to a local, of which meshlens knows nothing.
    let (mut members, mut body) = (String::new(), String::new());
    for (at, (kind, initializer)) in defaults.iter().enumerate() {
        members += &format!("Param<{kind}> p{at} {initializer};\n");
        body += &format!(
            "{{ {kind} own {initializer}; if (v.id == {at}) agrees[v] = own == p{at}; }}\n"
        );
    }
    let source =
        format!("{CONSTANTS}\n{members}Out<Vertex, int> agrees; FOR_EACH(V, v) {{ {body} }}");
    let kernel = Kernel::from_source("trial", &source).unwrap();
    let found = values::<i32>(&run_kernel(job, &cloud(defaults.len()), &kernel), "agrees");
    for (agrees, default) in found.into_iter().zip(defaults) {
        assert_eq!(agrees, 1, "{default:?}");
    }
}

fn sizes_follow_the_preprocessor(job: &mut Job) {
    let source = "#define FINE\n#define LEVEL 2
        #ifdef FINE\n#define BINS 64\n#else\n#define BINS 8\n#endif
        #if defined(COARSE) || LEVEL > 2\nconstexpr int ROWS = 9;\n#elif LEVEL == 2\nconstexpr int ROWS = 3;
        #else\nconstexpr int ROWS = 1;\n#endif
        #if 0\nOut<Vertex, int> never;\n#endif
        Macro<int, ROWS, BINS / 2> counts;
        #undef BINS\n#define BINS 5
        Macro<int, BINS> later;
        FOR_EACH(V, v) { counts[ROWS - 1][31] += ROWS; later[BINS - 1] += 1; }";
    let mesh = run_kernel(job, &cloud(2), &Kernel::from_source("trial", source).unwrap());
    let [counts, later] = ["counts", "later"].map(|name| mesh.macro_property(name).unwrap());
    assert_eq!((counts.shape(), later.shape()), (&[3, 32][..], &[5][..]));
    assert_eq!((counts.get::<i32>(&[2, 31]), mesh.attributes().len()), (Ok(6), 1));
}

#[test]
fn what_only_the_compiler_could_tell_is_refused() {
    for (declarations, cause) in [
        (
            "#ifdef __CUDACC__\n#define N 4\n#else\n#define N 8\n#endif\nMacro<int, N> m;",
            "the size `N`",
        ),
        ("#ifdef __CUDACC__\nParam<int> a = 1;\n#endif", "both back ends"),
        ("#define DECLARE Param<int> a = 1;", "#define"),
        ("#define float double\nOut<Face, float> a;", "write the type out"),
        ("Param<float> a = sqrt(2.0f);", "the default of `a`"),
        ("Param<int> a = 1 << 31;", "the default of `a`"),
        ("Param<float3> a = {1, 2, 3, 4};", "the default of"),
        ("enum class Way { up = 1, down = 1 }; Param<Way> a;", "distinct values"),
    ] {
        let source = format!("{declarations}\nOut<Vertex, int> x; FOR_EACH(V, v) {{ x[v] = 1; }}");
        let refusal = Kernel::from_source("trial", &source).map(drop).expect_err(&source);
        assert_mentions(&refusal.to_string(), &[cause]);
    }
}

fn intrinsics_give_what_cuda_documents(job: &mut Job) {
    let mesh = run_kernel(job, &cloud(16), &test_kernel("intrinsics"));
    let wholes: [i64; 16] = [
        2,
        61,
        28,
        32,
        3,
        0x3000_0000,
        0x3f00_0000,
        0xbf00_0000,
        2,
        -1,
        0,
        0x7fff_ffff,
        6,
        -144,
        11,
        -3,
    ];
    assert_eq!(values::<u32>(&mesh, "whole"), wholes.map(|x| x as u32));
    let (half, power) = (0.5f64, 2f64.powi(65));
    let reals = [
        half.exp(),
        -LN_2,
        half.sin(),
        half.cos(),
        0.125,
        2.0,
        1.0,
        0.0,
        0.5,
        power,
        3.0,
        2.0,
        1.0,
        1.5,
        10f64.sqrt(),
        1.5f64.ln(),
    ];
    assert_close(&mesh, "real", reals, 1e-5);
}
