//! Buffers that Vulkan allocates and CUDA writes, joined through a file descriptor.
#![expect(unsafe_code, reason = "neither wgpu nor cudarc has safe calls for external memory")]

use std::fs::File;
use std::os::fd::FromRawFd;

use ash::vk;
use cudarc::driver::{DevicePtr, MappedBuffer};
use wgpu::hal::{api::Vulkan, vulkan};

use super::Graphics;
use super::graphics::Submission;
use crate::compute::Cuda;

const HANDLE_TYPE: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD;

fn buffer_usage() -> vk::BufferUsageFlags {
    use vk::BufferUsageFlags as Usage;
    Usage::STORAGE_BUFFER | Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::TRANSFER_DST
}

/// CUDA's side of a shared buffer. Drop it before the wgpu buffer.
pub(super) struct Mapping {
    pub address: u64,
    _memory: MappedBuffer,
}

// SAFETY: CUDA's handles belong to a context, not to a thread, and cudarc binds that context before
// it frees them.
unsafe impl Send for Mapping {}
// SAFETY: a shared reference gives access to the address alone.
unsafe impl Sync for Mapping {}

/// Why the adapter and `cuda` cannot share memory, if they cannot.
pub(super) fn check(graphics: &Graphics, cuda: &Cuda) -> Result<(), String> {
    // SAFETY: the raw device is only queried.
    let device =
        unsafe { graphics.device.as_hal::<Vulkan>() }.ok_or("the adapter is not Vulkan")?;
    let mut identity = vk::PhysicalDeviceIDProperties::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut identity);
    if device.shared_instance().instance_api_version() < vk::API_VERSION_1_1 {
        return Err("sharing memory needs Vulkan 1.1".into());
    }
    let instance = device.shared_instance().raw_instance();
    // SAFETY: the physical device is of this instance, which has the call from version 1.1 on.
    unsafe {
        instance.get_physical_device_properties2(device.raw_physical_device(), &mut properties)
    };
    let uuid = cuda.context().uuid().map_err(|cause| cause.to_string())?;
    if uuid.bytes.map(|byte| byte as u8) != identity.device_uuid {
        return Err(format!("the picture is drawn by another device, {}", graphics.name()));
    }
    let kind = vk::PhysicalDeviceExternalBufferInfo::default()
        .usage(buffer_usage())
        .handle_type(HANDLE_TYPE);
    let mut offered = vk::ExternalBufferProperties::default();
    // SAFETY: as for the properties above.
    unsafe {
        instance.get_physical_device_external_buffer_properties(
            device.raw_physical_device(),
            &kind,
            &mut offered,
        )
    };
    let features = offered.external_memory_properties.external_memory_features;
    if !device.enabled_device_extensions().contains(&ash::khr::external_memory_fd::NAME)
        || !features.contains(vk::ExternalMemoryFeatureFlags::EXPORTABLE)
    {
        return Err("the Vulkan driver cannot export memory".into());
    }
    // CUDA would have to be told of that, and cudarc has no way to.
    if features.contains(vk::ExternalMemoryFeatureFlags::DEDICATED_ONLY) {
        return Err("the Vulkan driver exports only dedicated memory".into());
    }
    Ok(())
}

/// Takes buffers of [`allocate`] over from CUDA, which must have finished writing them. Without
/// that, Vulkan leaves their contents undefined. None is handed back, as CUDA only overwrites.
pub(super) fn acquire(graphics: &Graphics, buffers: Vec<wgpu::Buffer>) -> Submission {
    // SAFETY: the raw device only records into an encoder of its own.
    let device = unsafe { graphics.device.as_hal::<Vulkan>() }.expect("only Vulkan shares memory");
    let barrier = |buffer: &wgpu::Buffer| {
        // SAFETY: the buffer is not destroyed until the barrier has run.
        let raw = unsafe { buffer.as_hal::<Vulkan>()?.raw_handle() };
        Some(
            vk::BufferMemoryBarrier::default()
                .buffer(raw)
                .size(vk::WHOLE_SIZE)
                .src_queue_family_index(vk::QUEUE_FAMILY_EXTERNAL)
                .dst_queue_family_index(device.queue_family_index())
                .dst_access_mask(vk::AccessFlags::MEMORY_READ),
        )
    };
    let barriers: Vec<_> = buffers.iter().filter_map(barrier).collect();
    let mut encoder = graphics.device.create_command_encoder(&Default::default());
    // SAFETY: wgpu has begun the command buffer, records nothing else into it, and ends it.
    unsafe {
        encoder.as_hal_mut::<Vulkan, _, _>(|encoder| {
            // There is none if the device is lost.
            let Some(encoder) = encoder else { return };
            device.raw_device().cmd_pipeline_barrier(
                encoder.raw_handle(),
                vk::PipelineStageFlags::TOP_OF_PIPE,
                vk::PipelineStageFlags::ALL_COMMANDS,
                vk::DependencyFlags::empty(),
                &[],
                &barriers,
                &[],
            );
        });
    }
    drop(device);
    let submission = graphics.submit([encoder.finish()]);
    // wgpu cannot see that the barriers use them.
    graphics.queue.on_submitted_work_done(move || drop(buffers));
    submission
}

/// A buffer of `size` bytes with arbitrary contents. [`check`] must have passed.
pub(super) fn allocate(
    graphics: &Graphics,
    cuda: &Cuda,
    size: u64,
    usage: wgpu::BufferUsages,
) -> Result<(Mapping, wgpu::Buffer), String> {
    // SAFETY: nothing that wgpu owns is changed or destroyed.
    let device =
        unsafe { graphics.device.as_hal::<Vulkan>() }.ok_or("the adapter is not Vulkan")?;
    let failed = |cause: vk::Result| format!("Vulkan could not share {size} bytes: {cause}");
    let (raw, memory, allocated) = create_exportable(&device, size).map_err(failed)?;
    let exporter = ash::khr::external_memory_fd::Device::new(
        device.shared_instance().raw_instance(),
        device.raw_device(),
    );
    drop(device);

    let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
    // SAFETY: the buffer is of this device, has this size and every usage that callers ask for, and
    // is filled before it is read. From here on wgpu frees it and its memory.
    let buffer = unsafe {
        let managed = vulkan::Buffer::from_raw_managed(raw, memory, 0, allocated);
        graphics.device.create_buffer_from_hal::<Vulkan>(managed, &descriptor)
    };
    let request = vk::MemoryGetFdInfoKHR::default().memory(memory).handle_type(HANDLE_TYPE);
    // SAFETY: the memory was allocated for export, so the call gives a new descriptor that we own.
    let file = unsafe { File::from_raw_fd(exporter.get_memory_fd(&request).map_err(failed)?) };
    // SAFETY: `allocated` is the size of the memory behind the descriptor.
    let imported = unsafe { cuda.context().import_external_memory(file, allocated) };
    let mapped = imported.and_then(|memory| memory.map_all());
    let mapped =
        mapped.map_err(|cause| format!("CUDA could not import Vulkan's memory: {cause}"))?;
    let address = mapped.device_ptr(cuda.stream()).0;
    Ok((Mapping { address, _memory: mapped }, buffer))
}

/// A buffer, the memory bound to it, and that memory's size.
fn create_exportable(
    device: &vulkan::Device,
    size: u64,
) -> Result<(vk::Buffer, vk::DeviceMemory, u64), vk::Result> {
    let (raw, instance) = (device.raw_device(), device.shared_instance().raw_instance());
    let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(HANDLE_TYPE);
    let description =
        vk::BufferCreateInfo::default().size(size).usage(buffer_usage()).push_next(&mut external);
    // SAFETY: every handle is of this device, and is destroyed only if it is not returned.
    unsafe {
        let buffer = raw.create_buffer(&description, None)?;
        let needs = raw.get_buffer_memory_requirements(buffer);
        let offered = instance.get_physical_device_memory_properties(device.raw_physical_device());
        let fits = |&index: &u32| {
            let flags = offered.memory_types[index as usize].property_flags;
            needs.memory_type_bits >> index & 1 == 1
                && flags.contains(vk::MemoryPropertyFlags::DEVICE_LOCAL)
        };
        let kind =
            (0..offered.memory_type_count).find(fits).ok_or(vk::Result::ERROR_FEATURE_NOT_PRESENT);
        let mut export = vk::ExportMemoryAllocateInfo::default().handle_types(HANDLE_TYPE);
        let request =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).push_next(&mut export);
        let bound = kind.and_then(|kind| {
            let memory = raw.allocate_memory(&request.memory_type_index(kind), None)?;
            raw.bind_buffer_memory(buffer, memory, 0)
                .inspect_err(|_| raw.free_memory(memory, None))?;
            Ok((buffer, memory, needs.size))
        });
        bound.inspect_err(|_| raw.destroy_buffer(buffer, None))
    }
}
