//! `doctor`: what this machine offers, and what to do about the rest.

use crate::compute::{Backend, Cuda, Job, Nvrtc};
use crate::io::Sample;
use crate::kernel::{Kernel, RELAYING, Safeguards, compiler_version};
use crate::mesh::Mesh;
use crate::ops::Invocation;
use crate::render::{self, Graphics};
use crate::{Result, error::refuse};

pub(super) fn examine(safeguards: &Safeguards) -> String {
    let (graphics, cuda) = (Graphics::open(), Cuda::open());
    let mut text = row("CPU", try_kernel(&Backend::Cpu).map(|()| Backend::Cpu.device_name()));
    let any = |_| Nvrtc::load().map(|nvrtc| nvrtc.to_string());
    text += &row("NVRTC", cuda.as_ref().map(Cuda::describe_compiler).or_else(any));
    let try_cuda = |cuda: Cuda| try_kernel(&Backend::Cuda(cuda.clone())).and(cuda.describe());
    text += &row("CUDA", cuda.clone().and_then(try_cuda));
    text += &row("drawing", graphics.as_ref().map(Graphics::name));
    for wgpu::AdapterInfo { name, backend, driver, driver_info, .. } in Graphics::adapters() {
        text +=
            &row::<String>("adapter", Ok(format!("{name} ({backend}, {driver} {driver_info})")));
    }
    if let (Ok(graphics), Ok(cuda)) = (&graphics, &cuda) {
        let route = render::sharing(graphics, cuda).map(|()| "GPU to GPU".into());
        text += &row(
            "hand-over",
            route.map_err(|reason| format!("results go through the host: {reason}")),
        );
    }
    text += &(row("display", display()) + &row("compiler", compiler_version()));
    for backend in [Backend::Cpu].into_iter().chain(cuda.map(Backend::Cuda)) {
        let on = |text: String| format!("on {}: {text}", backend.device_name());
        let finding = try_worker(&backend, safeguards);
        text += &row("kernels", finding.map(on).map_err(|error| on(error.to_string())));
    }
    text
}

fn row<E: std::fmt::Display>(name: &str, finding: Result<String, E>) -> String {
    match finding {
        Ok(text) => format!("ok       {name:<10} {text}\n"),
        Err(cause) => format!("missing  {name:<10} {cause}\n"),
    }
}

fn try_kernel(backend: &Backend) -> Result<()> {
    let job = &mut Job::new(backend);
    let mesh = Sample::ALL[0].load(job)?.mesh;
    "edge_length".parse::<Invocation>()?.run(job, &mesh)?;
    job.finish().map(drop)
}

/// Runs a kernel as a user's own is run, and checks its answer.
fn try_worker(backend: &Backend, safeguards: &Safeguards) -> Result<String> {
    let source = "In<Vertex, float3> position; Out<Vertex, float> y;
        FOR_EACH(V, v) { y[v] = 2 * position[v].y; }";
    let kernel = Kernel::from_source("trial", source)?.with_safeguards(safeguards.clone());
    let (job, mesh) = (&mut Job::new(backend), Mesh::new(vec![[0., 21., 0.]], Vec::new())?);
    if kernel.run(job, &mesh, &[])?.mesh.attribute("y")?.values::<f32>()? != [42.0] {
        refuse!("a kernel gave a wrong answer");
    }
    Ok(match job.finish()?.iter().any(|timing| timing.name == RELAYING) {
        true => "your own run in a worker, with copies through the host, as there is no IPC".into(),
        false => "your own run in a worker".into(),
    })
}

fn display() -> Result<String, String> {
    if cfg!(not(target_os = "linux")) {
        return Ok("the desktop".into());
    }
    let setting = |name| {
        std::env::var(name)
            .ok()
            .filter(|value| !value.is_empty())
            .map(|value| format!("{name}={value}"))
    };
    let advice = "neither WAYLAND_DISPLAY nor DISPLAY is set, so there can be no window; `meshlens render` needs none";
    setting("WAYLAND_DISPLAY").or(setting("DISPLAY")).ok_or(advice.into())
}
