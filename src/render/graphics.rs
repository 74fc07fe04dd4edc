//! A graphics device, and what every pass needs of it.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use pollster::block_on;
use wgpu::ErrorFilter;

use super::adapter;
use crate::{Error, Result};

/// A wgpu device. Clones share it.
#[derive(Clone, Debug)]
pub struct Graphics {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// The first error that no call was waiting for.
    failure: Arc<Mutex<Option<String>>>,
    loss: Arc<OnceLock<String>>,
}

/// Work that the adapter has been given, and whether it is done.
#[derive(Clone, Default)]
pub(crate) struct Submission(Arc<AtomicBool>);

impl Graphics {
    /// For drawing without a window.
    pub fn open() -> Result<Self> {
        let instance = wgpu::Instance::new(adapter::instance_descriptor());
        let adapters = block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        let adapter = adapter::choose(&adapters, None)?;
        let (device, queue) = block_on(
            adapter.request_device(&adapter::device_descriptor(&adapter)),
        )
        .map_err(|cause| {
            let name = adapter.get_info().name;
            Error::Graphics(format!("{name} cannot be opened: {cause}. {}", adapter::ADVICE))
        })?;
        Ok(Self::new(instance, adapter, device, queue))
    }

    /// Of a device that was opened as `adapter.rs` says.
    pub(crate) fn new(
        instance: wgpu::Instance,
        adapter: wgpu::Adapter,
        device: wgpu::Device,
        queue: wgpu::Queue,
    ) -> Self {
        // Left alone, wgpu panics on such errors.
        let failure = Arc::<Mutex<Option<String>>>::default();
        let slot = failure.clone();
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            slot.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(describe(error));
        }));
        let loss = Arc::<OnceLock<String>>::default();
        let slot = loss.clone();
        device.set_device_lost_callback(move |reason, message| {
            let reason = format!("{reason:?}").to_lowercase();
            _ = slot.set(if message.is_empty() { reason } else { message });
        });
        Self { instance, adapter, device, queue, failure, loss }
    }

    /// Every adapter on the machine.
    pub fn adapters() -> Vec<wgpu::AdapterInfo> {
        let instance = wgpu::Instance::new(adapter::instance_descriptor());
        let adapters = block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        adapters.iter().map(wgpu::Adapter::get_info).collect()
    }

    /// The adapter's name, and whether it is really the CPU.
    pub fn name(&self) -> String {
        let name = self.adapter.get_info().name;
        if self.is_software() { format!("{name}, on the CPU") } else { name }
    }

    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Whether it is a card with memory of its own.
    pub(super) fn is_discrete(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::DiscreteGpu
    }

    /// Why the device is lost, if it is. Nothing can be drawn with it again.
    pub fn loss(&self) -> Option<Error> {
        self.loss
            .get()
            .map(|cause| Error::Graphics(format!("the graphics device was lost ({cause})")))
    }

    /// Runs `work`, and turns what wgpu objects to into an error.
    pub(crate) fn guarded<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        let scopes = [ErrorFilter::Validation, ErrorFilter::OutOfMemory];
        let [invalid, exhausted] = scopes.map(|filter| self.device.push_error_scope(filter));
        let result = work();
        let error = block_on(exhausted.pop()).or(block_on(invalid.pop())).map(describe);
        let earlier = self.failure.lock().unwrap_or_else(PoisonError::into_inner).take();
        self.loss().or(error.or(earlier).map(Error::Graphics)).map_or(Ok(result), Err)
    }

    pub(crate) fn submit(
        &self,
        commands: impl IntoIterator<Item = wgpu::CommandBuffer>,
    ) -> Submission {
        self.queue.submit(commands);
        let submission = Submission::default();
        let is_done = submission.0.clone();
        self.queue.on_submitted_work_done(move || is_done.store(true, Ordering::Release));
        submission
    }

    /// Runs the callbacks of finished work. wgpu panics here on finding the device lost, but tells
    /// of the loss first.
    pub(super) fn poll(&self) {
        let outcome = catch_unwind(AssertUnwindSafe(|| self.device.poll(wgpu::PollType::Poll)));
        if let (Err(panic), None) = (outcome, self.loss.get()) {
            resume_unwind(panic);
        }
    }

    /// By polling. wgpu's own wait keeps other threads from submitting, and with a time limit it
    /// panics if another thread polls at the wrong moment.
    pub(crate) fn wait_for(&self, submission: &Submission) -> Result<()> {
        loop {
            self.poll();
            if submission.0.load(Ordering::Acquire) {
                return Ok(());
            }
            self.loss().map_or(Ok(()), Err)?;
            std::thread::sleep(Duration::from_micros(200));
        }
    }

    pub(crate) fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }

    pub(crate) fn texture(
        &self,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        sample_count: u32,
        usage: wgpu::TextureUsages,
    ) -> wgpu::TextureView {
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        self.texture_array(size, format, sample_count, usage).create_view(&Default::default())
    }

    pub(super) fn texture_array(
        &self,
        size: wgpu::Extent3d,
        format: wgpu::TextureFormat,
        sample_count: u32,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: 1,
            sample_count,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    }

    /// One that a shader can write, egui can show or paint over, and the host can read.
    pub(super) fn picture(&self, size: [u32; 2]) -> wgpu::TextureView {
        use wgpu::TextureUsages as Usage;
        let usage = Usage::STORAGE_BINDING
            | Usage::TEXTURE_BINDING
            | Usage::RENDER_ATTACHMENT
            | Usage::COPY_SRC;
        self.texture(size, wgpu::TextureFormat::Rgba8Unorm, 1, usage)
    }

    pub(super) fn shader(&self, parts: &[&str]) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(parts.concat().into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    }

    pub(super) fn compute_pipeline(&self, parts: &[&str]) -> wgpu::ComputePipeline {
        self.compute_entry(parts, None)
    }

    pub(super) fn compute_entry(
        &self,
        parts: &[&str],
        entry_point: Option<&str>,
    ) -> wgpu::ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &self.shader(parts),
            entry_point,
            compilation_options: Default::default(),
            cache: None,
        })
    }

    /// Runs a shader with workgroups of 8 × 8 for each of so many pixels.
    pub(super) fn dispatch<'a>(
        &self,
        pass: &mut wgpu::ComputePass,
        pipeline: &wgpu::ComputePipeline,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
        [width, height]: [u32; 2],
    ) {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.bind(&pipeline.get_bind_group_layout(0), resources), &[]);
        pass.dispatch_workgroups(width.div_ceil(8), height.div_ceil(8), 1);
    }

    /// Binds `resources` to 0, 1, 2 and so on.
    pub(super) fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = (0..).zip(resources).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }
}

fn describe(error: wgpu::Error) -> String {
    match error {
        wgpu::Error::OutOfMemory { .. } => "the graphics adapter is out of memory".into(),
        other => format!("the graphics adapter failed: {other}"),
    }
}
