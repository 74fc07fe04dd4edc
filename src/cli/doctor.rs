//! `doctor`: what this machine offers, and what to do about the rest.

use crate::Result;
use crate::compute::{Backend, Cuda, Job, Nvrtc};
use crate::io::Sample;
use crate::kernel::compiler_version;
use crate::ops::Invocation;
use crate::render::{self, Graphics};

pub(super) fn examine() -> String {
    let (graphics, cuda) = (Graphics::open(), Cuda::open());
    let mut text = row("CPU", try_kernel(&Backend::Cpu).map(|()| Backend::Cpu.device_name()));
    text += &row(
        "NVRTC",
        Nvrtc::load().map(|nvrtc| format!("{}.{}", nvrtc.version.0, nvrtc.version.1)),
    );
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
    text + &row("display", display()) + &row("compiler", compiler_version())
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
