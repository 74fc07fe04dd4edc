//! What the window remembers from one start to the next.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::app::editor::KernelText;
use crate::render::{Appearance, UpAxis};

const MOST_RECENT: usize = 10;

/// Missing fields take their defaults, so that settings of any release can be read.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Newest first.
    pub recent: Vec<PathBuf>,
    pub is_light: bool,
    pub appearance: Appearance,
    pub is_orthographic: bool,
    pub exports_selection: bool,
    pub up_axis: UpAxis,
    /// The editor's open tab, its other tabs, and the place of the open one among all.
    pub kernel: KernelText,
    pub other_kernels: Vec<KernelText>,
    pub kernel_place: usize,
    pub is_editor_beside: bool,
    pub hides_left_panel: bool,
    pub hides_right_panel: bool,
}

impl Settings {
    pub fn theme(&self) -> egui::Theme {
        egui::Theme::from_dark_mode(!self.is_light)
    }

    /// A path that is not Unicode is left out, as it would keep all settings from being stored.
    pub fn remember(&mut self, path: &Path) {
        if let Some(path) = std::path::absolute(path).ok().filter(|path| path.to_str().is_some()) {
            self.recent.retain(|known| *known != path);
            self.recent.insert(0, path);
            self.recent.truncate(MOST_RECENT);
        }
    }
}
