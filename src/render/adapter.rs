//! Choosing the graphics adapter, in the same way for the window, for `render` and for tests.

use wgpu::{Adapter, DeviceType, Features, PowerPreference, Surface};

use crate::{Error, Result};

pub(super) const ADVICE: &str = "Install your card's Vulkan driver or, to draw on the CPU, Mesa's \
    (Debian and Ubuntu: `apt install mesa-vulkan-drivers libvulkan1`)";

pub fn instance_descriptor() -> wgpu::InstanceDescriptor {
    let defaults = wgpu::InstanceDescriptor::new_without_display_handle();
    wgpu::InstanceDescriptor { backends: wgpu::Backends::PRIMARY, ..defaults }.with_env()
}

pub fn device_descriptor(adapter: &Adapter) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor {
        required_features: adapter.features()
            & (Features::PRIMITIVE_INDEX | Features::TIMESTAMP_QUERY),
        required_limits: adapter.limits(),
        ..Default::default()
    }
}

/// The best of those that can do the work, or the one that `WGPU_ADAPTER_NAME` names.
pub fn choose(adapters: &[Adapter], window: Option<&Surface>) -> Result<Adapter> {
    let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default();
    let is_wanted = |adapter: &&Adapter| {
        adapter.get_info().name.to_lowercase().contains(&wanted.to_lowercase())
    };
    let preference = PowerPreference::from_env().unwrap_or(PowerPreference::HighPerformance);
    let best = adapters.iter().filter(is_wanted).min_by_key(|adapter| {
        (shortcoming(adapter, window).is_some(), rank(adapter.get_info().device_type, preference))
    });
    let cause = match best.map(|best| (best, shortcoming(best, window))) {
        Some((best, None)) => return Ok(best.clone()),
        Some((best, Some(cause))) => {
            format!("the adapter {} {cause}. {ADVICE}", best.get_info().name)
        }
        None if wanted.is_empty() => format!("no graphics adapter was found. {ADVICE}"),
        None => {
            format!("no adapter matches WGPU_ADAPTER_NAME={wanted}; `meshlens doctor` lists them")
        }
    };
    Err(Error::Graphics(cause))
}

fn shortcoming(adapter: &Adapter, window: Option<&Surface>) -> Option<&'static str> {
    if !adapter.features().contains(Features::PRIMITIVE_INDEX) {
        return Some("cannot tell a shader which triangle it is drawing");
    }
    // On a laptop with two, only one may be wired to the screen.
    window
        .filter(|surface| !adapter.is_surface_supported(surface))
        .map(|_| "cannot present to the window")
}

/// Lower is better.
fn rank(kind: DeviceType, preference: PowerPreference) -> u8 {
    match (kind, preference) {
        (DeviceType::DiscreteGpu, PowerPreference::LowPower) => 1,
        (DeviceType::IntegratedGpu, PowerPreference::HighPerformance) => 1,
        (DeviceType::DiscreteGpu | DeviceType::IntegratedGpu, _) => 0,
        (DeviceType::Other | DeviceType::VirtualGpu, _) => 2,
        (DeviceType::Cpu, _) => 3,
    }
}
