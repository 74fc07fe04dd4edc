//! What each action does.

use super::actions::Action;
use crate::app::panels::Tab;
use crate::app::{App, Layout, Leaving, Purpose, Workspace};
use crate::document::{Command, History, Mode, Move};
use crate::render::Clip;

/// A narrower window hides its right panel while the editor stands beside the viewport.
const ROOM_FOR_ALL: f32 = 1600.0;

impl Action {
    pub fn execute(self, app: &mut App, context: &egui::Context) {
        let App { workspace, settings, live, tabs, .. } = app;
        if tabs.code.has_focus && matches!(self, Self::Run | Self::Play | Self::Verify) {
            live.choose_editor();
        }
        let frame = workspace.document.wanted_frame();
        match self {
            Self::Open => app.files.choose(context, Purpose::Open),
            Self::OpenPath => app.files.ask_for_path(Purpose::Open),
            Self::OpenFrames => app.files.choose(context, Purpose::OpenFrames),
            Self::Add => app.files.choose(context, Purpose::Add),
            Self::Duplicate => {
                let position = workspace.document.history().map(History::position);
                position.into_iter().for_each(|step| workspace.send(Command::Keep(step)));
            }
            Self::NextMesh => {
                let ids = workspace.document.meshes().entries().iter().map(|entry| entry.id);
                let after = ids.clone().skip_while(|&id| id != workspace.document.active()).skip(1);
                let next = after.chain(ids).next();
                next.into_iter().for_each(|id| workspace.document.activate(id));
            }
            Self::Attach => app.files.choose(context, Purpose::Attach),
            Self::Export => app.files.choose(context, Purpose::Export),
            Self::SaveScene => app.save_scene(context, None),
            Self::SaveSceneAs => {
                workspace.after_saving = None;
                app.files.choose(context, Purpose::SaveScene);
            }
            Self::CopyCommandLine => {
                let (text, omissions) =
                    workspace.document.meshes().command_line().unwrap_or_default();
                context.copy_text(text);
                for omission in omissions {
                    workspace.document.warn(omission);
                }
            }
            Self::Tool(tool) => app.viewport.tools.tool = tool,
            Self::Select(action) => {
                let domain = app.viewport.tools.domain.name();
                workspace
                    .document
                    .edit("selection", [("action", action.into()), ("domain", domain.into())]);
            }
            Self::Delete => workspace.document.edit("delete", []),
            Self::Quit => workspace.ask_to_leave(Leaving::Quit),
            Self::Undo => workspace.document.send(Command::Go(Move::Undo)),
            Self::Redo => workspace.document.send(Command::Go(Move::Redo)),
            Self::Run => live.run(Mode::Add, workspace),
            Self::Play if workspace.document.playing().is_some() => {
                workspace.document.stop_playing()
            }
            Self::Play => live.run(Mode::Play, workspace),
            Self::Verify => live.run(Mode::Verify, workspace),
            Self::Trace => {
                tabs.open = Tab::Kernel;
                live.toggle_trace(workspace);
            }
            Self::FindText => {
                (tabs.open, workspace.tracing) = (Tab::Kernel, None);
                tabs.code.open_search();
            }
            Self::ToggleComment => tabs.code.wants_comment = tabs.code.is_visible,
            Self::ToggleEditorBeside => {
                settings.is_editor_beside ^= true;
                settings.hides_right_panel =
                    settings.is_editor_beside && context.content_rect().width() < ROOM_FOR_ALL;
                Self::ShowKernel.request(context);
            }
            Self::KernelReference => app.reference.is_open ^= true,
            Self::Palette => app.palette.open(),
            Self::ShowForm => settings.hides_left_panel = false,
            Self::ToggleLeftPanel => settings.hides_left_panel ^= true,
            Self::ToggleRightPanel => settings.hides_right_panel ^= true,
            Self::ToggleUv => workspace.display.shows_uv ^= true,
            Self::CopyCamera => {
                let pose = app.viewport.origin.map(|origin| app.viewport.camera.pose(origin));
                pose.into_iter().for_each(|pose| context.copy_text(pose.to_string()));
            }
            Self::ShowKernel => {
                (tabs.open, workspace.tracing) = (Tab::Kernel, None);
                tabs.code.wants_focus = true;
                live.choose_editor();
            }
            Self::OpenKernel => app.files.choose(context, Purpose::OpenKernel),
            Self::SaveKernel if tabs.open == Tab::Kernel || settings.is_editor_beside => {
                live.save(workspace)
            }
            Self::SaveKernel => tabs.open = Tab::Kernel,
            Self::Cancel if app.reference.is_open => app.reference.is_open = false,
            Self::Cancel if tabs.listing.is_some() => tabs.listing = None,
            Self::Cancel if app.shows_help => app.shows_help = false,
            Self::Cancel => workspace.cancel(),
            Self::Frame => app.viewport.frame(workspace),
            Self::Style(style) => settings.appearance.style = style,
            Self::ToggleEdges => settings.appearance.draws_edges ^= true,
            Self::TogglePoints => settings.appearance.draws_points ^= true,
            Self::ToggleTint => settings.appearance.tints_backs ^= true,
            Self::TogglePatches => workspace.display.shows_patches ^= true,
            Self::ToggleClip => {
                settings.appearance.clip = settings.appearance.clip.xor(Some(Clip::default()))
            }
            Self::ToggleOrthographic => settings.is_orthographic ^= true,
            Self::ToggleSideBySide => {
                let layout = &mut workspace.display.together.layout;
                *layout =
                    if *layout == Layout::Overlaid { Layout::SideBySide } else { Layout::Overlaid };
            }
            Self::Face(side) => app.viewport.camera.face(side),
            Self::FindMinimum | Self::FindMaximum | Self::FindNan => {
                let Workspace { document, display, picker, .. } = workspace;
                let Some(shown) = display.scene().and_then(|scene| scene.shown.as_ref()) else {
                    return;
                };
                match (self, shown.summary.min, shown.summary.max) {
                    (Self::FindMinimum, Some(found), _) | (Self::FindMaximum, _, Some(found)) => {
                        picker.jump_to(document, (shown.attribute.domain(), found.index))
                    }
                    (Self::FindNan, ..) if shown.summary.nan > 0 => {
                        picker.jump_to_next_nan(document, shown)
                    }
                    _ => {}
                }
            }
            Self::FindFirstNan if workspace.document.meshes().frame_count() == 0 => {}
            Self::FindFirstNan => workspace.send(Command::FindNan),
            Self::PlayFrames => {
                let playback = &mut workspace.document.playback;
                playback.set_playing(!playback.is_playing());
            }
            Self::PreviousFrame => workspace.document.go_to_frame(frame.saturating_sub(1)),
            Self::NextFrame => workspace.document.go_to_frame(frame + 1),
            Self::FirstFrame => workspace.document.go_to_frame(0),
            Self::LastFrame => workspace.document.go_to_frame(usize::MAX),
            Self::Measure => app.probe.toggle_anchor(),
            Self::Benchmark => {
                tabs.open = Tab::Benchmark;
                live.benchmark(tabs.sweep, workspace);
            }
            Self::ExportTimings => app.files.choose(context, Purpose::Timings),
            Self::Screenshot => app.screenshot.open(Purpose::Screenshot, &workspace.document),
            Self::Animate => app.screenshot.open(Purpose::Animation, &workspace.document),
            Self::Up(axis) => settings.up_axis = axis,
            Self::ToggleTheme => {
                settings.is_light ^= true;
                context.set_theme(settings.theme());
            }
            Self::Help => app.shows_help ^= true,
        }
    }
}
