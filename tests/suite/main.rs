//! Every test, in one binary so that it is linked once. Those that need a GPU are in modules
//! called `cuda`, are ignored by default, and fail without one.

/// Makes a test for each back end of each `fn(&mut Job)`.
macro_rules! on_both_backends {
    ($($name:ident),* $(,)?) => {
        mod cpu {
            use meshlens::compute::{Backend, Job};
            $(#[test]
            fn $name() {
                super::$name(&mut Job::new(&Backend::Cpu));
            })*
        }
        mod cuda {
            use meshlens::compute::{Backend, Job};
            $(#[test]
            #[ignore = "needs an NVIDIA GPU"]
            fn $name() {
                let job = &mut Job::new(&Backend::cuda().unwrap());
                super::$name(job);
                job.finish().unwrap();
            })*
        }
    };
}

/// The same, and a third test in which the CPU takes the methods of the GPU.
macro_rules! with_each_method {
    ($($name:ident),* $(,)?) => {
        on_both_backends!($($name),*);
        mod imitated {
            use meshlens::compute::{Backend, Job};
            $(#[test]
            fn $name() {
                let job = &mut Job::new(&Backend::Cpu);
                job.imitate_gpu();
                super::$name(job);
            })*
        }
    };
}

/// The same for each `fn(Window)`, which starts with a rectangle.
macro_rules! in_both_windows {
    ($($name:ident),* $(,)?) => {
        mod cpu {
            $(#[test]
            fn $name() {
                super::$name(crate::driver::Window::with_rectangle(meshlens::document::BackendChoice::Cpu));
            })*
        }
        mod cuda {
            $(#[test]
            #[ignore = "needs an NVIDIA GPU"]
            fn $name() {
                super::$name(crate::driver::Window::with_rectangle(meshlens::document::BackendChoice::Cuda));
            })*
        }
    };
}

mod aligning;
mod analysis;
mod attachments;
mod command_line;
mod cuda;
mod debugging;
mod decimating;
mod declarations;
mod dedup;
mod deforming;
mod digits;
mod display;
mod document;
mod drawing;
mod driver;
mod edge_edits;
mod editor;
mod edits;
mod exports;
mod expressions;
mod figures;
mod files;
mod finding;
mod flattening;
mod geodesics;
mod geometry;
mod gltf;
mod history;
mod holes;
mod intersections;
mod iterating;
mod kernels;
mod live;
mod loops;
mod macros;
mod manual;
mod materials;
mod matrices;
mod meshes;
mod mistakes;
mod numpy;
mod nvrtc;
mod operators;
mod orienting;
mod own_kernels;
mod patches;
#[cfg(target_os = "linux")]
mod platforms;
mod primitives;
mod queries;
mod rebuilding;
mod references;
mod reloading;
mod remeshing;
mod residency;
mod revisions;
mod saving;
mod scale;
mod scans;
mod seams;
mod selecting;
mod sequences;
mod shapes;
mod smoothing;
mod solving;
mod spatial;
mod staleness;
mod support;
mod surfaces;
mod tracing;
mod typing;
mod window;
mod wrapping;
