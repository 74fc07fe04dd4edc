//! Opening a mesh or a scene, up to the point where its first step can start at full speed.

use super::{BackendChoice, Meshes, Source};
use crate::Result;
use crate::compute::{Backend, Job, Phase, Progress, Timing};

/// The GPU gets ready while the file is read, and then receives the positions and faces. Also gives
/// what opening a scene cost; for a mesh, that is in its first step.
pub(super) fn open(
    choice: BackendChoice,
    progress: &Progress,
    source: &Source,
) -> Result<(Meshes, Vec<Timing>)> {
    std::thread::scope(|scope| {
        let starting = scope.spawn(|| match choice.open() {
            Ok(Backend::Cuda(cuda)) => cuda.warm_up().ok().map(|()| Backend::Cuda(cuda)),
            _ => None,
        });
        let job = &mut Job::watched(&Backend::Cpu, progress);
        let mut meshes = Meshes::open(job, source)?;
        let is_scene = meshes.scene_path.is_some();
        let history = &mut meshes.get_mut(meshes.active).expect("there is a mesh").history;
        let start = std::time::Instant::now();
        // Whatever is wrong with the GPU, the first step that needs it will say so.
        if let Some(backend) = starting.join().expect("it does not panic") {
            job.record(Phase::Allocate, "waiting for the GPU to start", start);
            let uploading = &mut Job::watched(&backend, progress);
            history.mesh().upload(uploading).ok();
            job.adopt(uploading.finish().unwrap_or_default());
        }
        let mut timings = job.finish()?;
        if !is_scene {
            history.current_mut().timings.append(&mut timings);
        }
        Ok((meshes, timings))
    })
}
