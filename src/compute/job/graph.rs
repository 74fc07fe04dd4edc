//! Launching a fixed series of small kernels as one CUDA graph, which spares the host a call for each.
#![expect(
    unsafe_code,
    reason = "cudarc builds graphs only by capturing a stream, and ours is shared"
)]

use std::ptr::null_mut;
use std::sync::Arc;

use cudarc::driver::{CudaFunction, sys};

use super::gpu::{Grid, parameters};
use crate::Result;
use crate::compute::cuda::DeviceMemory;
use crate::compute::{Backend, Cuda, Job};

/// Launches that have been put off.
#[derive(Default)]
pub(super) struct Recording {
    pub launches: Vec<(CudaFunction, Grid, Vec<u64>)>,
    pub inputs: Vec<Arc<DeviceMemory>>,
}

pub(crate) struct Graph {
    template: sys::CUgraph,
    executable: sys::CUgraphExec,
    recording: Recording,
}

impl Job {
    /// Runs `work`, within a stage. On a GPU it is called only while `graph` is empty, and its launches
    /// are kept there to be made again. So it may only launch kernels, with the same arguments at each
    /// call, on arrays that outlive the graph.
    pub(crate) fn replay(
        &mut self,
        graph: &mut Option<Graph>,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.progress.check()?;
        let Backend::Cuda(cuda) = self.backend.clone() else { return work(self) };
        let graph = match graph {
            Some(known) => known,
            None => {
                self.recording = Some(Recording::default());
                let recorded = work(self);
                let recording = self.recording.take().unwrap_or_default();
                graph.insert(recorded.and_then(|()| Graph::new(&cuda, recording))?)
            }
        };
        // SAFETY: the graph has been instantiated, in the stream's context.
        Ok(unsafe { sys::cuGraphLaunch(graph.executable, cuda.stream().cu_stream()) }.result()?)
    }
}

impl Graph {
    fn new(cuda: &Cuda, recording: Recording) -> Result<Self> {
        cuda.context().bind_to_thread()?;
        let mut graph = Self { template: null_mut(), executable: null_mut(), recording };
        // SAFETY: the driver writes only the handle.
        unsafe { sys::cuGraphCreate(&mut graph.template, 0) }.result()?;
        let mut last: sys::CUgraphNode = null_mut();
        for (function, grid, slots) in &graph.recording.launches {
            let mut parameters = parameters(slots)?;
            let launch = sys::CUDA_KERNEL_NODE_PARAMS {
                func: function.cu_function(),
                gridDimX: grid.blocks as u32,
                gridDimY: 1,
                gridDimZ: 1,
                blockDimX: grid.threads as u32,
                blockDimY: 1,
                blockDimZ: 1,
                sharedMemBytes: 0,
                kernelParams: parameters.as_mut_ptr(),
                extra: null_mut(),
                kern: null_mut(),
                ctx: null_mut(),
            };
            let (before, waits) = (last, usize::from(!last.is_null()));
            // SAFETY: the driver copies the parameters, as it does for a launch, and reads one node
            // of this graph or none.
            unsafe {
                sys::cuGraphAddKernelNode_v2(&mut last, graph.template, &before, waits, &launch)
            }
            .result()?;
        }
        // SAFETY: the template is live, and the driver writes only the handle.
        unsafe { sys::cuGraphInstantiateWithFlags(&mut graph.executable, graph.template, 0) }
            .result()?;
        Ok(graph)
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: each is destroyed once, and a null handle is only an error. The driver lets a graph
        // that is running finish first.
        unsafe {
            _ = sys::cuGraphExecDestroy(self.executable);
            _ = sys::cuGraphDestroy(self.template);
        }
    }
}
