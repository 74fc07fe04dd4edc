//! Finding the copies of NVRTC on the machine, and choosing one that fits the card and the driver.

use std::path::PathBuf;

use super::Nvrtc;
use crate::{Error, Result};

const FILES: [&str; 2] = match cfg!(windows) {
    true => ["nvrtc64_130_0.dll", "nvrtc64_120_0.dll"],
    false => ["libnvrtc.so.13", "libnvrtc.so.12"],
};

/// What code is compiled for.
pub(in crate::compute::cuda) struct Card<'a> {
    pub name: &'a str,
    /// As in 86 for compute capability 8.6.
    pub architecture: i32,
    /// The newest version of CUDA that its driver knows.
    pub driver: (i32, i32),
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn in_folder(folder: PathBuf) -> impl Iterator<Item = Nvrtc> {
    FILES.into_iter().filter_map(move |file| Nvrtc::open(&folder.join(file)))
}

fn named() -> impl Iterator<Item = Nvrtc> {
    variable("MESHLENS_NVRTC").into_iter().flat_map(in_folder)
}

/// Each is loaded only when it is asked for. The last are on the loader's path.
fn others() -> impl Iterator<Item = Nvrtc> {
    // Where `scripts/setup` unpacks the wheels of versions 13 and 12.
    let own =
        directories::BaseDirs::new().map(|dirs| dirs.data_dir().join("meshlens/nvrtc/nvidia"));
    let wheels = own.into_iter().flat_map(|own| [own.join("cu13/lib"), own.join("cuda_nvrtc/lib")]);
    let roots = [variable("CUDA_HOME"), variable("CUDA_PATH"), Some("/usr/local/cuda".into())];
    let within: &[_] = if cfg!(windows) { &["bin/x64", "bin"] } else { &["lib64", "lib"] };
    let toolkits = roots
        .into_iter()
        .flatten()
        .flat_map(move |root| within.iter().map(move |part| root.join(part)));
    wheels.chain(toolkits).chain([PathBuf::new()]).flat_map(in_folder)
}

fn advice(wheel: &str) -> String {
    format!(
        "Run scripts/setup, or `pip install {wheel}` and set MESHLENS_NVRTC to the folder that holds \
         its libraries"
    )
}

pub(super) fn first() -> Result<Nvrtc> {
    let missing = "NVRTC, the CUDA run-time compiler, was not found";
    let error = || Error::Cuda(format!("{missing}. {}", advice("nvidia-cuda-nvrtc")));
    named().chain(others()).next().ok_or_else(error)
}

impl Card<'_> {
    /// With the architecture to compile for. Machine code goes before PTX, which the driver must
    /// compile again, but the user's own choice goes before both.
    pub fn choose_nvrtc(&self) -> Result<(Nvrtc, String)> {
        let machine_code = |nvrtc: Nvrtc| Some((nvrtc, self.machine_code(&nvrtc)?));
        let ptx = |nvrtc: Nvrtc| Some((nvrtc, self.ptx(&nvrtc)?));
        let chosen = named().find_map(|nvrtc| machine_code(nvrtc).or(ptx(nvrtc)));
        let chosen = chosen.or_else(|| others().find_map(machine_code));
        chosen.or_else(|| others().find_map(ptx)).ok_or_else(|| self.refusal())
    }

    /// It runs with any driver of the compiler's major version, and on later cards of one family.
    fn machine_code(&self, nvrtc: &Nvrtc) -> Option<String> {
        let is_family = |&own: &i32| own / 10 == self.architecture / 10;
        let best = self.newest_known(nvrtc).filter(is_family)?;
        (nvrtc.version.0 <= self.driver.0).then(|| format!("sm_{best}"))
    }

    /// It runs on any later card, but the driver must be as new as the compiler.
    fn ptx(&self, nvrtc: &Nvrtc) -> Option<String> {
        let best = self.newest_known(nvrtc)?;
        (nvrtc.version <= self.driver).then(|| format!("compute_{best}"))
    }

    fn newest_known(&self, nvrtc: &Nvrtc) -> Option<i32> {
        let all = nvrtc.library.architectures().ok()?;
        all.into_iter().filter(|&known| known <= self.architecture).max()
    }

    fn refusal(&self) -> Error {
        let Self { name, architecture, driver: (major, minor) } = *self;
        let takes_13 = major >= 13 && architecture >= 75;
        let wheel = if takes_13 { "nvidia-cuda-nvrtc" } else { "nvidia-cuda-nvrtc-cu12" };
        let found = match first() {
            Ok(nvrtc) => format!("NVRTC {nvrtc} cannot"),
            Err(_) => "NVRTC, the CUDA run-time compiler, is needed to".into(),
        };
        Error::Cuda(format!(
            "{found} compile for {name} (sm_{architecture}) with a driver for CUDA {major}.{minor}. {}",
            advice(wheel)
        ))
    }
}
