//! `doctor`: what this machine offers, and what to do about the rest.

use crate::Result;
use crate::compute::{Backend, Cuda, Job, Nvrtc};
use crate::io::Sample;
use crate::kernel::compiler_version;
use crate::ops::Invocation;
use crate::render::{self, Graphics};

pub(super) fn examine() -> String {
    let (graphics, cuda) = (Graphics::open(), Cuda::open());
    let mut rows = vec![("CPU", try_kernel(&Backend::Cpu).map(|()| Backend::Cpu.device_name()))];
    rows.push((
        "NVRTC",
        Nvrtc::load().map(|nvrtc| format!("{}.{}", nvrtc.version.0, nvrtc.version.1)),
    ));
    rows.push((
        "CUDA",
        cuda.clone().and_then(|cuda| try_kernel(&Backend::Cuda(cuda.clone())).and(cuda.describe())),
    ));
    rows.push(("drawing", graphics.as_ref().map(Graphics::name).map_err(Clone::clone)));
    let mut rows: Vec<_> = rows
        .into_iter()
        .map(|(name, row)| (name, row.map_err(|error| error.to_string())))
        .collect();
    rows.extend(Graphics::adapters().into_iter().map(|info| {
        (
            "adapter",
            Ok(format!("{} ({}, {} {})", info.name, info.backend, info.driver, info.driver_info)),
        )
    }));
    if let (Ok(graphics), Ok(cuda)) = (&graphics, &cuda) {
        let route = render::sharing(graphics, cuda).map(|()| "GPU to GPU".into());
        rows.push((
            "hand-over",
            route.map_err(|reason| format!("results go through the host: {reason}")),
        ));
    }
    rows.extend([
        ("display", display()),
        ("compiler", compiler_version().map_err(|error| error.to_string())),
    ]);

    let line = |(name, row): (&str, Result<String, String>)| match row {
        Ok(text) => format!("ok       {name:<10} {text}\n"),
        Err(text) => format!("missing  {name:<10} {text}\n"),
    };
    rows.into_iter().map(line).collect()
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
