//! Going through all frames in the background, for the picked element's values and the colour range.

use std::sync::{Arc, Mutex, PoisonError};

use super::Display;
use crate::Result;
use crate::app::AttributeStyle;
use crate::compute::{Channel, Job};
use crate::document::{Document, History, MeshId, Runner, Task};
use crate::mesh::{AttributeId, Domain};
use crate::render::{Coloring, Reading};

/// The address of a mesh's sequence, and the serial and label of each later step.
type Recipe = (Option<usize>, Vec<(u64, String)>);

/// What is followed through the frames.
#[derive(Clone, PartialEq)]
struct Subject {
    mesh: MeshId,
    /// Of all meshes.
    recipes: Vec<Recipe>,
    /// The attribute that is shown, how it is read, and whether on a logarithmic scale.
    shown: Option<(AttributeId, Reading, bool)>,
    /// With the numbering that it holds for.
    element: Option<(Domain, u32, u64)>,
}

/// A broken frame has neither.
#[derive(Clone, Default)]
pub struct Sample {
    /// One for each of [`Survey::names`], unless the frame has other elements.
    pub values: Vec<f64>,
    coloring: Option<Coloring>,
}

#[derive(Default)]
pub struct Survey {
    subject: Option<Subject>,
    samples: Arc<Mutex<Vec<Sample>>>,
    task: Option<Task<()>>,
    has_failed: bool,
    /// Whether a panel has asked for it since the last poll, and for which element.
    wanted: Option<(Domain, u32)>,
    /// Whether the shown attribute is to get the range of all frames, once that is known.
    pub wants_range: bool,
}

impl Subject {
    fn of(document: &Document, display: &Display, element: Option<(Domain, u32)>) -> Option<Self> {
        let history = document.history().filter(|_| document.meshes().frame_count() > 0)?;
        let recipe = |history: &History| {
            let steps =
                history.done_steps()[1..].iter().map(|step| (step.serial, step.label.clone()));
            (history.sequence().map(|own| Arc::as_ptr(own).addr()), steps.collect())
        };
        let shown = display.scene()?.shown.as_ref().map(|shown| {
            let id = shown.attribute.id();
            (id.clone(), shown.reading, display.style(id).is_logarithmic)
        });
        Some(Self {
            mesh: document.active(),
            recipes: document
                .meshes()
                .entries()
                .iter()
                .map(|entry| recipe(&entry.history))
                .collect(),
            shown,
            element: element.map(|(domain, index)| (domain, index, history.mesh().numbering())),
        })
    }

    /// The shown number if the element has it, or else a vertex's coordinates.
    fn channels(&self) -> Vec<(AttributeId, Channel)> {
        let position = AttributeId { domain: Domain::Vertex, name: "position".into() };
        match (self.element, &self.shown) {
            (Some((domain, ..)), Some((id, reading, _))) if id.domain == domain => {
                vec![(id.clone(), reading.channel())]
            }
            (Some((Domain::Vertex, ..)), _) => {
                (0..3).map(|axis| (position.clone(), Channel::Component(axis))).collect()
            }
            _ => Vec::new(),
        }
    }

    fn sample(&self, job: &mut Job, history: &History) -> Result<Sample> {
        let (mesh, mut sample) = (history.mesh(), Sample::default());
        if let Some((_, index, _)) = self.element.filter(|element| element.2 == mesh.numbering()) {
            for (id, channel) in self.channels() {
                let Some(attribute) = mesh.get(id.domain, &id.name) else { break };
                let mut value = attribute.value_at(index)?;
                (0..)
                    .zip(&mut value)
                    .for_each(|(axis, x)| *x += mesh.report_offset(attribute, axis));
                let is_there =
                    !matches!(channel, Channel::Component(place) if place >= value.len());
                sample.values.extend(is_there.then(|| channel.of(&value)));
            }
        }
        if let Some((id, reading, is_logarithmic)) = &self.shown
            && let Some(attribute) = mesh.get(id.domain, &id.name)
        {
            let style = AttributeStyle {
                reading: Some(*reading),
                is_logarithmic: *is_logarithmic,
                ..Default::default()
            };
            sample.coloring = style.usual_coloring(&style.shown(job, mesh, attribute)?);
        }
        Ok(sample)
    }
}

impl Survey {
    /// Call at every frame in which this element's values are to be seen.
    pub fn want(&mut self, element: (Domain, u32)) {
        self.wanted = Some(element);
    }

    /// One for each frame so far.
    pub fn samples(&self) -> Vec<Sample> {
        self.samples.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn is_running(&self) -> bool {
        self.task.is_some()
    }

    /// What the values of a sample are. `None` if the samples are not yet those of this element.
    pub fn names(&self, element: (Domain, u32)) -> Option<Vec<String>> {
        let subject = self
            .subject
            .as_ref()
            .filter(|own| own.element.is_some_and(|own| (own.0, own.1) == element))?;
        Some(match &subject.channels()[..] {
            [(id, _)] => vec![id.to_string()],
            all => ["x", "y", "z"][..all.len()].iter().map(ToString::to_string).collect(),
        })
    }

    pub(super) fn poll(&mut self, document: &mut Document, display: &mut Display) {
        let element = self.wanted.take();
        let is_wanted = element.is_some() || self.wants_range;
        let subject = is_wanted.then(|| Subject::of(document, display, element)).flatten();
        if subject != self.subject {
            *self = Self {
                wants_range: self.wants_range && subject.is_some(),
                subject,
                ..Self::default()
            };
        }
        if let Some(Err(error)) = Task::take_finished(&mut self.task) {
            (self.has_failed, self.wants_range) = (true, false);
            document.fail(error);
        }
        let Some(subject) =
            self.subject.clone().filter(|_| self.task.is_none() && !self.has_failed)
        else {
            return;
        };
        let (samples, count) = (self.samples.clone(), document.meshes().frame_count());
        let done = samples.lock().map_or(0, |all| all.len());
        if done < count {
            let runner = Runner::of(document);
            // The last frame of a recording may have got more arrays since.
            self.task = Some(document.tasks.spawn(move |progress| {
                (done.saturating_sub(1)..count).try_for_each(|frame| {
                    let sample = runner.run(progress, |job, safeguards| {
                        let there = runner.meshes.unless_broken(job, safeguards, frame)?;
                        there
                            .map(|there| subject.sample(job, there.history_of(subject.mesh)))
                            .transpose()
                    })?;
                    progress.check()?;
                    let mut samples = samples.lock().unwrap_or_else(PoisonError::into_inner);
                    samples.truncate(frame);
                    samples.push(sample.0.unwrap_or_default());
                    Ok(())
                })
            }));
        }
        // A recording that goes on is never done, so the frames that there were must do.
        if done > 0
            && let Some((id, ..)) = self.subject.as_ref().and_then(|subject| subject.shown.clone())
            && std::mem::take(&mut self.wants_range)
        {
            let colorings: Vec<_> =
                self.samples().iter().filter_map(|sample| sample.coloring).collect();
            display.set_style(id.clone(), display.style(&id).holding(&colorings));
        }
    }
}
