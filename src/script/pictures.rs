//! The requests about the view: what is shown, the pick, and pictures.

use std::path::PathBuf;
use std::sync::atomic::Ordering::SeqCst;

use clap::Parser;
use serde_json::{Value, json};

use super::session::{Session, domain_named};
use crate::app::{Offscreen, PictureOptions, SavedView, ViewOptions, png_bytes};
use crate::document::{Command, MeshId};
use crate::render::Element;
use crate::{Error, Result};

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Flags<T: clap::Args> {
    #[command(flatten)]
    own: T,
}

#[derive(clap::Args)]
struct Drawing {
    #[command(flatten)]
    view: ViewOptions,
    #[command(flatten)]
    picture: PictureOptions,
}

fn parse<T: clap::Args>(flags: &[String]) -> Result<T> {
    let refusal = |error: clap::Error| {
        let text = error.to_string();
        let cause = text.split("\nUsage:").next().unwrap_or_default().trim_start_matches("error: ");
        Error::Usage(cause.split_whitespace().collect::<Vec<_>>().join(" "))
    };
    Flags::try_parse_from(flags).map(|flags| flags.own).map_err(refusal)
}

impl Session {
    fn view(&self) -> Result<SavedView> {
        self.call(|host| host.view())
    }

    /// The user may be moving the camera, so the change is made to the view as it is by then.
    fn change_view(
        &self,
        active: Option<MeshId>,
        change: impl FnOnce(&mut SavedView) + Send + 'static,
    ) {
        self.shared.remote.post(move |host| {
            let (mut view, document) = (host.view(), host.document());
            if let Some(active) = active.filter(|&active| active != document.active()) {
                document.activate(active);
                view.set_picked(None);
            }
            change(&mut view);
            host.set_view(view);
        });
    }

    pub(super) fn show(
        &mut self,
        mesh: MeshId,
        attribute: Option<String>,
        flags: &[String],
    ) -> Result<()> {
        let flags: ViewOptions = parse(flags)?;
        let (mut meshes, mut view) = (self.settle(Some(mesh))?, self.view()?);
        let entry = meshes.get_mut(mesh).expect("it was waited for");
        let shown = attribute
            .map(|name| entry.history.mesh().attribute(&name).map(|own| own.id().clone()))
            .transpose()?;
        let name = entry.name.clone();
        entry.history.current_mut().shown.clone_from(&shown);
        flags.set_style(&mut self.job()?, &meshes.with_active(mesh), mesh, &mut view)?;
        let (styles, overlays) =
            (view.styles.remove_entry(&name), view.overlays.remove_entry(&name));
        self.change_view(Some(mesh), move |view| {
            view.styles.extend(styles);
            view.overlays.extend(overlays);
            flags.set_view(view);
        });
        self.shared.remote.post(|host| host.document().show(shown));
        Ok(())
    }

    pub(super) fn set_camera(&mut self, flags: &[String], fits: bool) -> Result<()> {
        let flags: ViewOptions = parse(flags)?;
        let (meshes, mut view) = (self.settle(None)?, self.view()?);
        let job = &mut self.job()?;
        meshes
            .active()
            .into_iter()
            .try_for_each(|active| flags.set_style(job, &meshes, active.id, &mut view))?;
        self.change_view(None, move |own| {
            (own.styles, own.overlays) = (view.styles, view.overlays);
            own.wants_framing |= fits;
            flags.set_view(own);
        });
        Ok(())
    }

    pub(super) fn draw(
        &mut self,
        only: Option<MeshId>,
        path: Option<PathBuf>,
        flags: &[String],
        as_png: bool,
    ) -> Result<Value> {
        let Drawing { view: flags, picture } = parse(flags)?;
        if path.is_none() && picture.turntable.or(picture.play).is_some() {
            return Err(Error::Usage("an animation needs the path of a file".into()));
        }
        let (mut meshes, mut view) = (self.settle(only)?, self.view()?);
        let (job, has_window) = (&mut self.job()?, self.shared.has_window.load(SeqCst));
        if let Some(only) = only {
            meshes = meshes.with_only(only);
            view.wants_framing = true;
        } else if path.as_deref().is_some_and(|path| picture.is_animation(&meshes, path)) {
            // Nobody has aimed the camera, so it is to take in all frames.
            view.wants_framing |= !has_window;
        } else if view.wants_framing && !has_window {
            view.frame_if_wanted(job, &meshes)?;
            let framed = view.clone();
            self.change_view(None, |view| *view = framed);
        }
        flags.set_view(&mut view);
        meshes
            .active()
            .into_iter()
            .try_for_each(|active| flags.set_style(job, &meshes, active.id, &mut view))?;
        let offscreen = match &mut self.offscreen {
            Some(offscreen) => offscreen,
            none => none.insert(Offscreen::new(self.shared.graphics()?)?),
        };
        if let Some(path) = path {
            let warnings =
                offscreen.save(job, &self.safeguards, &meshes, &mut view, &picture, &path)?;
            self.shared.messages().warnings.extend(warnings);
            return Ok(Value::Null);
        }
        let image = offscreen.draw(job, &meshes, &mut view, &picture)?;
        match as_png.then(|| png_bytes(&image)) {
            Some(bytes) => self.transfer.give(&bytes, "u8", &[bytes.len()]),
            None => self.transfer.give(
                &image,
                "u8",
                &[image.height() as usize, image.width() as usize, 4],
            ),
        }
    }

    pub(super) fn pick(&mut self, mesh: MeshId, domain: &str, index: i64) -> Result<()> {
        let domain = domain_named(domain)?;
        let index = self.look(mesh)?.mesh().checked_index(domain, index)?;
        self.change_view(Some(mesh), move |view| view.set_picked(Some((domain, index))));
        Ok(())
    }

    pub(super) fn picked(&mut self) -> Result<Value> {
        self.ask(MeshId::default(), Command::Wait)?;
        let (view, active) =
            self.call(|host| (host.view(), host.document().meshes().active().cloned()))?;
        let Some(((domain, index), entry)) = view.picked().zip(active) else {
            return Ok(Value::Null);
        };
        let mesh = entry.history.mesh();
        // The window may not have noticed yet that it is gone.
        let Ok(index) = mesh.checked_index(domain, index.into()) else { return Ok(Value::Null) };
        let element = Element::new(mesh, domain, index)?;
        let position = (element.centre() + mesh.origin()).to_array();
        Ok(
            json!({ "mesh": entry.id, "domain": domain.name(), "index": index, "vertices": element.vertices, "position": position }),
        )
    }

    pub(super) fn save_scene(&mut self, path: PathBuf) -> Result<()> {
        let meshes = self.settle(None)?;
        let (active, view) = (meshes.active().map(|entry| entry.id), self.view()?.to_json(&meshes));
        self.ask(active.unwrap_or_default(), Command::Save(path, view))?;
        self.shared.messages().warnings.extend(meshes.scene_warning());
        Ok(())
    }
}
