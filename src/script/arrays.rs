//! The requests that give arrays, and those that ask for them.

use serde_json::Value;

use super::given::{Given, Place};
use super::protocol::{Array, Arrays};
use super::session::{Session, domain_named};
use crate::compute::{Backend, Buffer, Job, ValueType};
use crate::document::{Command, History, MeshId, Mode, Sequence, Update, check_name};
use crate::edit::{SELECTION, Selection};
use crate::io::{NpyArray, Stack};
use crate::mesh::{Domain, Query, RESIDUAL};
use crate::ops::Invocation;
use crate::{Error, Result, error::refuse};

/// The vertices, the faces and the attributes.
type Taken = (Option<NpyArray>, Option<NpyArray>, Vec<(String, NpyArray)>);

impl Session {
    /// `moved` is the mesh whose faces stay, if there is one.
    fn take_all(&mut self, arrays: Arrays, moved: Option<MeshId>) -> Result<Taken> {
        let Arrays { vertices, faces, attributes } = arrays;
        let vertices = vertices.map(|array| self.take_positions(array, moved)).transpose();
        let vertices = vertices.map_err(|error| error.within("vertices"))?;
        let mut take =
            |name: &str, array| self.transfer.take(array).map_err(|error| error.within(name));
        let faces = faces.map(|array| take("faces", array)).transpose()?;
        let named = |(name, array): (String, Array)| take(&name, array).map(|array| (name, array));
        Ok((vertices, faces, attributes.into_iter().map(named).collect::<Result<_>>()?))
    }

    fn take_positions(&mut self, array: Array, moved: Option<MeshId>) -> Result<NpyArray> {
        self.transfer
            .take_positions(array, moved.and_then(|id| self.given.get(&id)?.plain_source()))
    }

    pub(super) fn add(&mut self, name: String, arrays: Arrays) -> Result<MeshId> {
        check_name(&name)?;
        let job = &mut self.transfer.job();
        let (Some(vertices), faces, attributes) = self.take_all(arrays, None)? else {
            refuse!("a mesh needs vertices")
        };
        let (mesh, stack) = Stack::assemble(job, vertices, faces, attributes, None)?;
        job.finish()?;
        let id = MeshId::unused();
        self.given.insert(id, Given::of_arrays(mesh.clone(), stack.is_some()));
        let history =
            History::given(&name, mesh, stack.map(|stack| (Sequence::of_stack(stack).into(), 0)));
        self.shared.remote.post(move |host| host.document().insert(id, &name, history));
        Ok(id)
    }

    /// Up to date, as far as the source is concerned.
    fn given(&mut self, mesh: MeshId) -> Result<&mut Given> {
        if self.given.get(&mesh).is_none_or(Given::may_be_outdated) {
            self.look(mesh)?;
        }
        Ok(self.given.get_mut(&mesh).expect("it has been looked at"))
    }

    /// Never waits.
    fn feed(&mut self, mesh: MeshId, update: Update) {
        let feed = self.given[&mesh].feed.clone();
        self.has_chosen_frame &= update.source.is_none();
        if feed.add(update) {
            self.tell(mesh, Command::Update(feed));
        }
    }

    pub(super) fn update(&mut self, mesh: MeshId, arrays: Arrays, replaces: bool) -> Result<()> {
        let job = &mut self.transfer.job();
        let moved = (!replaces && arrays.faces.is_none()).then_some(mesh);
        let (vertices, faces, mut attributes) = self.take_all(arrays, moved)?;
        let given = self.given(mesh)?;
        let old = given.source.clone();
        let is_whole = replaces || faces.is_some() || old.count(Domain::Face) == 0;
        let (new, changed) = match vertices {
            Some(vertices) if is_whole => {
                let (mut new, stack) =
                    Stack::assemble(job, vertices, faces, attributes, Some(&old))?;
                if let Some(stack) = stack {
                    let update = given.replace_frames(new, Sequence::of_stack(stack))?;
                    job.finish()?;
                    self.feed(mesh, update);
                    return Ok(());
                }
                let changed: Vec<_> =
                    new.attributes().iter().map(|found| found.id().clone()).collect();
                if !replaces && new.numbering() == old.numbering() {
                    let fresh = std::mem::replace(&mut new, old);
                    for attribute in fresh.attributes().iter().filter(|own| own.name() != RESIDUAL)
                    {
                        new.assign(job, fresh.absolute(attribute)?)?;
                    }
                }
                (new, changed)
            }
            None if faces.is_some() => refuse!("new faces need their vertices too"),
            _ if given.has_fixed_frames => {
                refuse!("the mesh is a sequence: give it both vertices and faces to replace that")
            }
            _ => {
                attributes.splice(..0, vertices.map(|array| ("position".into(), array)));
                let (mut new, mut changed) = (old, Vec::new());
                for (name, array) in attributes {
                    let attribute = array
                        .into_attribute_of(job, [&new; 2], &name)
                        .map_err(|error| error.within(name))?;
                    changed.push(attribute.id().clone());
                    new.assign(job, attribute)?;
                }
                (new, changed)
            }
        };
        let update = given.replace(job, new, &changed)?;
        self.feed(mesh, update);
        Ok(())
    }

    pub(super) fn set(&mut self, mesh: MeshId, name: &str, array: Array) -> Result<()> {
        // A selection is an argument of the steps to come, and must not change those before.
        if name.rsplit('.').next() == Some(SELECTION) {
            return self.attach(mesh, name, array);
        }
        let job = &mut self.transfer.job();
        let moved = matches!(name, "position" | "vertex.position").then_some(mesh);
        let array = self.take_positions(array, moved).map_err(|error| error.within(name))?;
        let given = self.given(mesh)?;
        let update = match given.place(job, name, array).map_err(|error| error.within(name))? {
            Place::Step(attribute) => job.finish().map(|_| given.attach(attribute))?,
            Place::Source(attribute) => {
                let (mut new, id) = (given.source.clone(), attribute.id().clone());
                new.assign(job, attribute)?;
                given.replace(job, new, &[id])?
            }
        };
        self.feed(mesh, update);
        Ok(())
    }

    pub(super) fn attach(&mut self, mesh: MeshId, name: &str, array: Array) -> Result<()> {
        let job = &mut self.transfer.job();
        let array = self.transfer.take(array).map_err(|error| error.within(name))?;
        let history = self.look(mesh)?;
        let attribute = array
            .into_attribute_of(job, [history.mesh(); 2], name)
            .map_err(|error| error.within(name))?;
        job.finish()?;
        self.change(mesh, Command::Attach(attribute)).map(drop)
    }

    pub(super) fn delete(&mut self, mesh: MeshId, name: &str) -> Result<()> {
        let history = self.look(mesh)?;
        let id = history.mesh().attribute(name)?.id().clone();
        let given = self.given(mesh)?;
        // Steps may need it, and may have made it.
        if history.position() > 0 || given.has_fixed_frames {
            let removal = Invocation::named("remove", [("attribute", id.to_string().into())])?;
            return self.change(mesh, Command::Run(removal, Mode::Script)).map(drop);
        }
        let mut new = given.source.clone();
        new.remove(&id)?;
        let update = given.replace(&mut Job::new(&Backend::Cpu), new, &[id])?;
        self.feed(mesh, update);
        Ok(())
    }

    pub(super) fn record(&mut self, mesh: MeshId) -> Result<()> {
        let update = self.given(mesh)?.record()?;
        update.into_iter().for_each(|update| self.feed(mesh, update));
        Ok(())
    }

    pub(super) fn get(&mut self, mesh: MeshId, name: &str) -> Result<Value> {
        let history = self.look(mesh)?;
        let mesh = history.mesh();
        if let Some(own) = name.strip_prefix("macro.") {
            let property = mesh.macro_property(own)?;
            return self.transfer.give(
                property.buffer().host()?,
                property.macro_type(),
                property.shape(),
            );
        }
        let skipped = (1..).zip(history.done_steps()).find_map(|(number, step)| {
            Some(format!("step {number}, {}, was skipped: {}", step.label, step.failure.as_ref()?))
        });
        let attribute = match (mesh.attribute(name), skipped) {
            (Err(error), Some(skipped)) => {
                return Err(Error::Invalid(format!("{error}; {skipped}")));
            }
            (found, _) => mesh.absolute(found?)?,
        };
        let id = attribute.id();
        let stale =
            history.current().lineage.staleness(id).map(|cause| format!("{id} is stale: {cause}"));
        self.shared.messages().warnings.extend(stale);
        let value_type = attribute.value_type();
        let shape = [vec![attribute.count()], value_type.shape()].concat();
        self.transfer.give(
            attribute.buffer().host()?,
            ValueType::new(value_type.scalar(), 1),
            &shape,
        )
    }

    pub(super) fn elements(&mut self, mesh: MeshId, of_edges: bool) -> Result<Value> {
        let (history, (query, width)) =
            (self.look(mesh)?, if of_edges { (Query::EV, 2) } else { (Query::FV, 3) });
        let items = history.mesh().beside(|job| history.mesh().topology().items(job, query))?;
        self.give_indices(&items, &[items.word_count() / width, width])
    }

    pub(super) fn selected(&mut self, mesh: MeshId, domain: Option<String>) -> Result<Value> {
        let (history, domain) =
            (self.look(mesh)?, domain.as_deref().map(domain_named).transpose()?);
        if domain == Some(Domain::Corner) {
            refuse!("vertices, edges or faces can be selected, but not corners");
        }
        let members = history.mesh().beside(|job| {
            let Some(selection) = Selection::of(job, history.mesh())? else {
                return Ok(Vec::<u32>::new().into());
            };
            selection
                .on(job, history.mesh(), domain.unwrap_or(selection.domain))?
                .members(job)?
                .list(job)
        })?;
        self.give_indices(&members, &[members.word_count()])
    }

    fn give_indices(&mut self, indices: &Buffer, shape: &[usize]) -> Result<Value> {
        self.transfer.give(indices.host()?, "u32", shape)
    }
}
