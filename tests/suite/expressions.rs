//! `expr`, the templates, the manual's kernels, and the comparison of two runs.

use meshlens::compute::{Backend, Job};
use meshlens::kernel::{Kernel, Template};
use meshlens::mesh::{Attribute, Domain};
use meshlens::ops::{Invocation, compare};

use crate::shapes::plane;
use crate::support::*;

on_both_backends!(
    an_expression_finds_its_type_and_domain,
    a_wrong_expression_says_why,
    every_template_and_example_runs_cleanly,
    a_comparison_finds_the_worst_element,
);

fn an_expression_finds_its_type_and_domain(job: &mut Job) {
    let mut mesh = square();
    mesh.insert(Attribute::new(Domain::Face, "area", vec![2f32, 3.])).unwrap();
    mesh.insert(Attribute::new(Domain::Vertex, "x", vec![5, 6, 7, 8])).unwrap();
    let mut result = |parameters: &str| run(job, &mesh, &format!("expr name=r {parameters}"));
    assert_close(&result("value=length(position)"), "vertex.r", [2f64.sqrt(); 4], 1e-6);
    assert_eq!(values::<i32>(&result("value='face.area > 2 && index == 1;'"), "face.r"), [0, 1]);
    assert_eq!(
        values::<f64>(&result("value='position.x * 0.5 + x'"), "vertex.r"),
        [4.5, 6.5, 7.5, 7.5]
    );
    assert_eq!(
        values::<[f32; 3]>(&result("value=position domain=edge"), "edge.r")[0],
        [0., -1., 0.]
    );
    assert_close(&result("value=3*area*position.x"), "face.r", [2., -3.], 1e-6);
    assert_eq!(values::<f32>(&result("value=x*area"), "corner.r"), [10., 12., 14., 15., 21., 24.]);
    assert_eq!(
        points(&run(job, &mesh, "expr name=position value=2*position"))[2].to_array(),
        [2., 2., 0.]
    );
}

fn a_wrong_expression_says_why(job: &mut Job) {
    let mesh = run(job, &square(), "edge_length");
    let mesh = run(job, &mesh, "face_area");
    for (value, parts) in [
        ("2*valence", &["no attribute `valence`", "face.area", "run valence"][..]),
        ("face.quality", &["`face.quality`", "run face_quality"]),
        ("'1 +'", &["`1 +` does not compile"]),
        ("area+edge_length", &["no kind of element", "area, edge_length"]),
        ("1 + 2", &["in quotes"]),
    ] {
        assert_mentions(&refusal(job, &mesh, &format!("expr value={value}")), parts);
    }
}

pub fn manual_examples() -> impl Iterator<Item = &'static str> {
    let blocks = include_str!("../../docs/kernels.md").split("```cpp\n").skip(1);
    blocks.map(|block| block.split("```").next().unwrap())
}

fn every_template_and_example_runs_cleanly(job: &mut Job) {
    let mesh = run(job, &plane(30), "face_area");
    let mut sources: Vec<_> = Template::all()
        .map(|found| found.source)
        .chain(manual_examples().map(String::from))
        .collect();
    assert_eq!(sources.len(), 32);
    sources.retain(|source| job.backend().name() == "cuda" || !source.contains("FOR_EACH_PATCH"));
    for source in sources {
        let outcome =
            Kernel::from_source("example", &source).and_then(|kernel| kernel.run(job, &mesh, &[]));
        let outcome = outcome.unwrap_or_else(|error| panic!("{source}\n{error}"));
        assert!(
            outcome.warnings.is_empty() && !outcome.results.is_empty(),
            "{source}\n{:?}",
            outcome.warnings
        );
    }
}

fn a_comparison_finds_the_worst_element(job: &mut Job) {
    let source = "Out<Vertex, float2> x; Out<Vertex, int> same; Macro<int> total; Param<float> off = 0;
        FOR_EACH(V, v) { x[v] = {v.id == 0 ? NAN : 1, off * (v.id % 3)}; same[v] = 4; total += off; }";
    let operator = Kernel::from_source("trial", source).unwrap().into();
    let [plain, off] = ["0", "2"].map(|off| {
        Invocation::of(Clone::clone(&operator), vec![("off".into(), off.into())]).unwrap()
    });
    let reference = plain.run(&mut Job::new(&Backend::Cpu), &square()).unwrap();
    let (outcome, findings) = compare(off.run(job, &square()).unwrap(), &reference).unwrap();
    assert_eq!(values::<f64>(&outcome.mesh, "x_difference"), [0., 2., 4., 0.]);
    assert_eq!(outcome.results[0].to_string(), "vertex.x_difference");
    assert_eq!(findings[0].element, Some((Domain::Vertex, 2)));
    assert_mentions(&findings[0].message, &["2 of 4 vertices", "by 4.00e0"]);
    assert_mentions(&findings[1].message, &["vertex.same is identical"]);
    assert_mentions(&findings[2].message, &["macro.total differs by up to 8.00e0"]);
}
