//! Answering one request after another, and talking to the document for that.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, mpsc};

use serde_json::{Value, json};

use super::given::Given;
use super::protocol::{Argument, Envelope, Request};
use super::transfer::Transfer;
use crate::app::{Host, Offscreen, Remote};
use crate::compute::{Job, Progress};
use crate::document::{
    Addition, BackendChoice, Command, Entry, FoundNan, History, MeshId, Meshes, Mode, Move, Reply,
    Seek, Source, Step, check_name, is_scene,
};
use crate::kernel::Safeguards;
use crate::mesh::Domain;
use crate::ops::{Invocation, KernelFolder, Operator};
use crate::render::Graphics;
use crate::{Error, Finding, Result, error::refuse};

/// What all three threads use.
pub(super) struct Shared {
    pub remote: Remote,
    pub has_window: AtomicBool,
    graphics: OnceLock<Result<Graphics>>,
    messages: Mutex<Messages>,
}

/// For the next answer.
#[derive(Default)]
pub(super) struct Messages {
    pub warnings: Vec<String>,
    printed: Vec<String>,
    /// Of an update, whose own request has long been answered.
    failure: Option<Error>,
    /// Of what the session itself is working on.
    progress: Progress,
}

impl Shared {
    pub fn new(remote: Remote, has_window: bool) -> Self {
        Self {
            remote,
            has_window: has_window.into(),
            graphics: OnceLock::new(),
            messages: Mutex::default(),
        }
    }

    /// It is opened only if something is to be drawn.
    pub fn graphics(&self) -> Result<&Graphics> {
        self.graphics.get_or_init(Graphics::open).as_ref().map_err(Error::clone)
    }

    pub fn messages(&self) -> MutexGuard<'_, Messages> {
        self.messages.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn cancel(&self) {
        self.messages().progress.cancel();
        self.remote.post(|host| host.document().cancel_asked());
    }

    /// Keeps what the program is to be told of the replies to one of its commands, and gives the rest.
    fn sort(&self, replies: &[Reply]) -> Result<Answer> {
        let (mut answer, mut messages) = (Answer::default(), self.messages());
        for reply in replies {
            match reply {
                Reply::Warning(text) => messages.warnings.push(text.clone()),
                Reply::Printed(text) => messages.printed.push(text.clone()),
                Reply::Failed(_, error) => return Err(error.clone()),
                Reply::Added(.., mesh) => answer.added = Some(*mesh),
                Reply::Searched(found) => answer.nan.clone_from(found),
                Reply::Stepped(step) => {
                    messages
                        .warnings
                        .extend(step.warnings.iter().map(|found| found.message.clone()));
                    answer.step = Some(step.clone());
                }
                _ => {}
            }
        }
        Ok(answer)
    }
}

/// What came of a command.
#[derive(Default)]
pub(super) struct Answer {
    meshes: Meshes,
    step: Option<Box<Step>>,
    added: Option<MeshId>,
    nan: Option<FoundNan>,
}

pub(super) struct Session {
    pub shared: Arc<Shared>,
    pub transfer: Transfer,
    backend: BackendChoice,
    pub safeguards: Safeguards,
    pub given: HashMap<MeshId, Given>,
    /// Whether the program has moved the timeline since its last update. Otherwise it is to see the
    /// newest frame of a recording, wherever the user has gone.
    pub has_chosen_frame: bool,
    pub offscreen: Option<Offscreen>,
}

pub(super) fn domain_named(name: &str) -> Result<Domain> {
    Domain::named(name)
        .ok_or_else(|| Error::Usage(format!("`{name}` is none of vertex, edge, face and corner")))
}

impl Session {
    pub fn new(
        shared: Arc<Shared>,
        transfer: Transfer,
        backend: BackendChoice,
        safeguards: Safeguards,
    ) -> Self {
        Self {
            shared,
            transfer,
            backend,
            safeguards,
            given: HashMap::new(),
            has_chosen_frame: false,
            offscreen: None,
        }
    }

    pub fn answer(&mut self, Envelope { id, on_gpu, request }: Envelope) -> Value {
        let is_staging = matches!(request, Ok(Request::Stage | Request::ShareGpuMemory { .. }));
        self.shared.messages().progress = Progress::default();
        let work = || {
            on_gpu.into_iter().try_for_each(|bytes| self.transfer.stage(bytes))?;
            self.execute(request?)
        };
        let result = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::bug()));
        let result = on_gpu.map_or(Ok(()), |_| self.transfer.wait_for_gpu()).and(result);
        if !is_staging {
            self.transfer.drop_staged();
        }
        let Messages { warnings, printed, .. } = &mut *self.shared.messages();
        let (value, error) = result
            .map_or_else(|error| (Value::Null, Some(error.to_string())), |value| (value, None));
        json!({ "id": id, "value": value, "error": error, "warnings": std::mem::take(warnings), "printed": std::mem::take(printed) })
    }

    fn execute(&mut self, request: Request) -> Result<Value> {
        match request {
            Request::Add { name, arrays } => return Ok(json!(self.add(name, arrays)?)),
            Request::Update { mesh, arrays, replaces } => self.update(mesh, arrays, replaces)?,
            Request::Set { mesh, name, array } => self.set(mesh, &name, array)?,
            Request::Attach { mesh, name, array } => self.attach(mesh, &name, array)?,
            Request::Delete { mesh, name } => self.delete(mesh, &name)?,
            Request::Record { mesh } => self.record(mesh)?,
            Request::Get { mesh, name } => return self.get(mesh, &name),
            Request::Elements { mesh, of_edges } => return self.elements(mesh, of_edges),
            Request::Selected { mesh, domain } => return self.selected(mesh, domain),
            Request::Open { path, name } => {
                name.as_deref().map(check_name).transpose()?;
                let addition = Addition { name, ..Source::File(path).into() };
                return Ok(json!(self.ask(MeshId::default(), Command::Add(addition))?.added));
            }
            Request::Run { mesh, operator, arguments, folder } => {
                return self.run(mesh, &operator, arguments, folder);
            }
            Request::Undo { mesh } => _ = self.change(mesh, Command::Go(Move::Undo))?,
            Request::Remove { mesh } => {
                self.ask(mesh, Command::Remove(mesh))?;
                self.given.remove(&mesh);
            }
            Request::Save { mesh: Some(mesh), path, with_selection } if !is_scene(&path) => {
                self.change(mesh, Command::Export { path, with_selection })?;
            }
            Request::Save { path, .. } if is_scene(&path) => self.save_scene(path)?,
            Request::Save { path, .. } => {
                return Err(Error::file(&path, "the extension of a scene must be .meshlens"));
            }
            Request::List => {
                return Ok(self.settle(None)?.entries().iter().map(entry_json).collect());
            }
            Request::Operators { name } => return operators_json(name),
            Request::Frame { index } => return self.frame(index),
            Request::FindNan { mesh } => {
                self.has_chosen_frame = true;
                let found = self.change(mesh, Command::FindNan)?.nan;
                return Ok(json!(found.map(|found| (found.frame, found.attribute, found.index))));
            }
            Request::Show { mesh, attribute, flags } => self.show(mesh, attribute, &flags)?,
            Request::Look { flags, fits } => self.set_camera(&flags, fits)?,
            Request::Draw { only, path, flags, as_png } => {
                return self.draw(only, path, &flags, as_png);
            }
            Request::Pick { mesh, domain, index } => self.pick(mesh, &domain, index)?,
            Request::Picked => return self.picked(),
            Request::Window => {
                return Ok(
                    json!({ "is_open": self.shared.has_window.load(SeqCst), "clicks": self.shared.remote.clicks() }),
                );
            }
            Request::ShareGpuMemory { bytes } => {
                return self.transfer.share_gpu_memory(self.backend.open()?, bytes);
            }
            Request::Stage | Request::Cancel | Request::Close => {}
        }
        Ok(Value::Null)
    }

    /// For work of the session's own, on a stream of its own.
    pub fn job(&self) -> Result<Job> {
        let backend = self.backend.open()?.with_new_stream()?;
        Ok(Job::watched(&backend, &self.shared.messages().progress))
    }

    /// Waits for the host, but not for the document's commands.
    pub fn call<T: Send + 'static>(
        &self,
        call: impl FnOnce(&mut dyn Host) -> T + Send + 'static,
    ) -> Result<T> {
        let (sender, answer) = mpsc::channel();
        self.shared.remote.post(move |host| _ = sender.send(call(host)));
        answer.recv().map_err(|_| Error::Cancelled)
    }

    /// Does not wait. If the command fails, the next one that is waited for does.
    pub fn tell(&self, mesh: MeshId, command: Command) {
        let shared = self.shared.clone();
        let listener = move |replies: &[Reply], _: &Meshes| {
            let failure = shared.sort(replies).err();
            shared.messages().failure =
                failure.map(|error| Error::Invalid(format!("the last update has failed: {error}")));
        };
        self.shared.remote.post(move |host| host.document().ask(mesh, command, Box::new(listener)));
    }

    pub fn ask(&self, mesh: MeshId, command: Command) -> Result<Answer> {
        let ((sender, answer), shared) = (mpsc::channel(), self.shared.clone());
        let listener = move |replies: &[Reply], meshes: &Meshes| {
            _ = sender.send(
                shared.sort(replies).map(|answer| Answer { meshes: meshes.clone(), ..answer }),
            );
        };
        self.shared.remote.post(move |host| host.document().ask(mesh, command, Box::new(listener)));
        let answer = answer.recv().map_err(|_| Error::Cancelled)?;
        self.shared.messages().failure.take().map_or(answer, Err)
    }

    /// The meshes once they have taken all updates. Fails unless `wanted` is among them.
    pub fn settle(&self, wanted: Option<MeshId>) -> Result<Meshes> {
        let mut meshes = self.ask(MeshId::default(), Command::Wait)?.meshes;
        let is_behind = |entry: &Entry| {
            self.given.get(&entry.id).and_then(Given::newest_frame) > Some(entry.history.frame())
        };
        if !self.has_chosen_frame && meshes.entries().iter().any(is_behind) {
            meshes = self
                .ask(MeshId::default(), Command::Frame(meshes.frame_count() - 1, Seek::Exact))?
                .meshes;
        }
        if wanted.is_some_and(|wanted| meshes.get(wanted).is_none()) {
            refuse!("this mesh has been removed");
        }
        Ok(meshes)
    }

    /// For telling the program something of the mesh.
    pub fn look(&mut self, mesh: MeshId) -> Result<History> {
        let history = self.settle(Some(mesh))?.history_of(mesh).clone();
        self.see(mesh, &history);
        Ok(history)
    }

    fn see(&mut self, mesh: MeshId, history: &History) {
        self.given.entry(mesh).or_insert_with(|| Given::of_history(history)).see(history);
    }

    /// As [`Self::ask`], for a command that acts on the mesh as the program is to see it.
    pub fn change(&mut self, mesh: MeshId, command: Command) -> Result<Answer> {
        if self.given.values().any(|given| given.newest_frame().is_some()) {
            self.settle(Some(mesh))?;
        }
        let answer = self.ask(mesh, command)?;
        self.see(mesh, answer.meshes.history_of(mesh));
        Ok(answer)
    }

    fn run(
        &mut self,
        mesh: MeshId,
        operator: &str,
        arguments: Vec<(String, Argument)>,
        folder: Option<PathBuf>,
    ) -> Result<Value> {
        folder.iter().try_for_each(|folder| {
            std::env::set_current_dir(folder).map_err(|cause| Error::file(folder, cause))
        })?;
        let text = |(key, value)| match value {
            Argument::Text(text) => Ok((key, text)),
            Argument::Mesh(other) => match self.call(move |host| {
                host.document().meshes().get(other).map(|entry| entry.name.clone())
            })? {
                Some(name) => Ok((key, name)),
                None => refuse!("the mesh for `{key}` has been removed"),
            },
        };
        let invocation = match arguments.is_empty() {
            true => operator.parse()?,
            false => {
                Invocation::new(operator, arguments.into_iter().map(text).collect::<Result<_>>()?)?
            }
        };
        let step = self
            .change(mesh, Command::Run(invocation, Mode::Script))?
            .step
            .expect("a run makes a step");
        let Step { label, device, result, timings, warnings, notes, loops, solves, .. } = *step;
        let finding = |(kind, Finding { message, element, .. }): (&str, Finding)| {
            let (domain, index) = element.map(|(domain, index)| (domain.name(), index)).unzip();
            json!({ "kind": kind, "message": message, "domain": domain, "index": index })
        };
        let findings = warnings
            .into_iter()
            .map(|own| ("warning", own))
            .chain(notes.into_iter().map(|own| ("note", own)));
        let findings: Vec<_> = findings.map(finding).collect();
        Ok(
            json!({ "op": label, "device": device, "attribute": result, "timings": timings, "findings": findings, "loops": loops, "solves": solves }),
        )
    }

    fn frame(&mut self, index: Option<usize>) -> Result<Value> {
        let command = index.map_or(Command::Wait, |index| Command::Frame(index, Seek::Exact));
        let meshes = self.ask(MeshId::default(), command)?.meshes;
        self.has_chosen_frame |= index.is_some();
        Ok(json!({ "frame": meshes.frame(), "count": meshes.frame_count() }))
    }
}

fn entry_json(Entry { id, name, history, .. }: &Entry) -> Value {
    let mesh = history.mesh();
    let attributes = mesh.attributes().iter().map(|found| found.id().to_string());
    let macros = mesh.macros().iter().map(|found| format!("macro.{}", found.name()));
    json!({
        "id": id,
        "name": name,
        "vertices": mesh.count(Domain::Vertex),
        "faces": mesh.count(Domain::Face),
        "names": attributes.chain(macros).collect::<Vec<_>>(),
        "steps": history.done_steps().iter().map(|step| &step.label).collect::<Vec<_>>(),
        "shown": history.shown(),
    })
}

fn operators_json(name: Option<String>) -> Result<Value> {
    let Some(name) = name else {
        let personal = KernelFolder::personal().kernels().into_iter().map(|found| found.0);
        return Ok(Operator::all()
            .iter()
            .map(|found| found.name().to_owned())
            .chain(personal)
            .collect());
    };
    let operator = Operator::find(&name)?;
    let parameters: Vec<_> =
        operator.parameters().iter().map(|found| (&found.name, &found.default)).collect();
    Ok(json!({ "help": operator.help(), "parameters": parameters }))
}
