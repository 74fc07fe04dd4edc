//! A kernel file, prepared once and launched often, with CUDA if there is any.
//!
//! `cargo run --example prepared_launch [MESH]`

use meshlens::compute::{Backend, Job, Phase};
use meshlens::io;
use meshlens::kernel::Kernel;

fn main() -> meshlens::Result<()> {
    let path = std::env::args_os().nth(1).unwrap_or("assets/ammonite.ply".into());
    let job = &mut Job::new(&Backend::auto());
    let mesh = io::read(job, path.as_ref())?.mesh;
    let kernel = Kernel::from_source("heat", include_str!("heat.cu"))?;

    let mut launch = kernel.prepare(job, &mesh, &[("rate", "0.9")])?;
    for round in 1..=4 {
        for _ in 0..100 {
            launch.run(job)?;
        }
        let warm: u32 = launch.snapshot(job)?.mesh.macro_property("warm")?.get(&[])?;
        println!("after {round}00 steps, {warm} vertices are warm");
    }

    let kernels = job.finish()?.into_iter().filter(|timing| timing.phase == Phase::Kernel);
    let total: f64 = kernels.map(|timing| timing.milliseconds).sum();
    println!("{total:.1} ms in kernels on {}", job.backend().device_name());
    Ok(())
}
