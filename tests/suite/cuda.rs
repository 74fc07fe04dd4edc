//! What only a GPU has: streams, and a memory of its own to run out of.

use meshlens::compute::{Backend, Cuda, Job, Phase};
use meshlens::kernel::{Kernel, Safeguards};

use crate::support::*;

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_launch_moves_between_streams() {
    let home = Cuda::open().unwrap();
    let backends = [home.with_new_stream().unwrap(), home.with_new_stream().unwrap(), home];
    let mut jobs = backends.map(|cuda| Job::new(&Backend::Cuda(cuda)));
    let kernel =
        Kernel::from_source("count", "InOut<Vertex, int> n; FOR_EACH(V, v) { n[v] += 1; }");
    let mut launch = kernel
        .unwrap()
        .with_safeguards(Safeguards::default().with_checks(false))
        .prepare(&mut jobs[2], &cloud(1 << 22), &[])
        .unwrap();
    (0..20).for_each(|turn| launch.run(&mut jobs[turn % 3]).unwrap());
    assert_mentions(&launch.run(&mut Job::new(&Backend::Cpu)).unwrap_err().to_string(), &["cuda"]);
    assert!(
        values::<i32>(&launch.finish(&mut jobs[0]).unwrap().mesh, "n").iter().all(|&n| n == 20)
    );
    let launches =
        |job: &mut Job| job.finish().unwrap().iter().filter(|t| t.phase == Phase::Kernel).count();
    assert_eq!(jobs.each_mut().map(launches), [7, 7, 6]);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn running_out_of_memory_loses_nothing() {
    let job = &mut Job::new(&Backend::cuda().unwrap());
    let before = run(job, &square(), "edge_length squared=true");
    // Each is 16 GiB.
    let names: Vec<_> = (0..32).map(|i| format!("t{i}")).collect();
    let source = format!(
        "Temp<Vertex, double4> {}; FOR_EACH(V, v) {{ {}[v] = {{}}; }}",
        names.join(", "),
        names.join("[v] = ")
    );
    assert_mentions(&kernel_refusal(job, &cloud(1 << 29), &source), &["out of memory"]);
    let after = run(job, &before, "scan attribute=edge_length");
    assert_eq!(values::<f32>(&after, "edge_length_scan"), [4., 12., 16., 20., 24.]);
}
