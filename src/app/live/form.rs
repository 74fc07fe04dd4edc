//! The chosen operator, and what the user has set its parameters to.

use std::collections::HashMap;

use crate::Result;
use crate::document::{Document, Entry};
use crate::kernel::{Parameter, ParameterKind, THIS_MESH};
use crate::ops::{Invocation, Operator};

pub struct Form {
    pub operator: Operator,
    /// By operator and key, as they would be typed. They outlive changes to a kernel's source.
    values: HashMap<(String, String), String>,
    /// The serial of the step whose parameters these are, and are to replace.
    pub revised: Option<u64>,
}

impl Default for Form {
    fn default() -> Self {
        let operator = Operator::named("edge_length").expect("it is built in").clone();
        Self { operator, values: HashMap::new(), revised: None }
    }
}

impl Form {
    /// Shows an invocation that was made elsewhere.
    pub fn adopt(&mut self, invocation: &Invocation) {
        self.operator = invocation.operator().clone();
        self.reset();
        for (key, value) in invocation.given() {
            self.set(key, value.clone());
        }
    }

    /// Gives the operator its defaults again.
    pub fn reset(&mut self) {
        self.values.retain(|(operator, _), _| operator != self.operator.name());
        self.revised = None;
    }

    /// The index of the step that is being revised.
    pub fn revised_index(&self, document: &Document) -> Option<usize> {
        document.history()?.steps().iter().position(|step| Some(step.serial) == self.revised)
    }

    pub fn set(&mut self, key: &str, value: String) {
        self.values.insert((self.operator.name().into(), key.into()), value);
    }

    /// What a mesh parameter, or one for an attribute of that mesh, can be set to, each with its title.
    pub fn choices(
        &self,
        operator: &Operator,
        parameter: &Parameter,
        document: &Document,
    ) -> Vec<(String, String)> {
        let Some(Entry { id, history, .. }) = document.meshes().active() else { return Vec::new() };
        let plain = |name: String| (name.clone(), name);
        let ParameterKind::InputOf(key) = &parameter.kind else {
            let others = document.meshes().entries().iter().filter(|other| other.id != *id);
            let steps = history
                .steps()
                .iter()
                .enumerate()
                .take(self.revised_index(document).unwrap_or(history.position() + 1));
            let steps = steps.map(|(index, step)| {
                (format!("@{index}"), format!("@{index}, after {}", step.label))
            });
            let this = parameter.default.iter().map(|_| (THIS_MESH.into(), "this mesh".into()));
            return this
                .chain(others.map(|other| plain(other.name.clone())))
                .chain(steps)
                .collect();
        };
        let owner = operator.parameters().iter().find(|found| found.name == *key);
        let name = owner.map(|owner| self.value(operator, owner, document)).unwrap_or_default();
        let step = name
            .strip_prefix('@')
            .and_then(|index| history.steps().get(index.parse::<usize>().ok()?));
        let named = document.meshes().named(&name).map(|other| other.history.mesh());
        let mesh = named.or(step.and_then(|step| step.mesh.as_ref())).unwrap_or(history.mesh());
        mesh.attributes().iter().rev().map(|found| plain(found.id().to_string())).collect()
    }

    /// What is set, else the default; an attribute that must be named starts as the one shown.
    pub fn value(&self, operator: &Operator, parameter: &Parameter, document: &Document) -> String {
        let exists = |name: &str| document.mesh().is_some_and(|mesh| mesh.attribute(name).is_ok());
        let set = self.values.get(&(operator.name().into(), parameter.name.clone()));
        let choices = || self.choices(operator, parameter, document);
        let fallback = || match (&parameter.default, &parameter.kind) {
            (Some(default), _) => default.clone(),
            (None, ParameterKind::Text) => "length(position)".into(),
            (None, ParameterKind::Mesh | ParameterKind::InputOf(_)) => {
                choices().into_iter().next().unwrap_or_default().0
            }
            (None, _) => document.shown().map_or("vertex.position".into(), ToString::to_string),
        };
        let is_fit = |value: &&String| match parameter.kind {
            ParameterKind::Input { .. } => {
                parameter.default.is_some() || self.revised.is_some() || exists(value)
            }
            // A file, or a mesh that a step still holds, is in no list.
            ParameterKind::Mesh
                if self.revised.is_some() || std::path::Path::new(value).is_file() =>
            {
                true
            }
            ParameterKind::Mesh => choices().iter().any(|choice| choice.0 == **value),
            ParameterKind::InputOf(_) => true,
            _ if is_typed_text(parameter) => true,
            _ => parameter.checked(value.as_str().into()).is_ok(),
        };
        set.filter(is_fit).cloned().unwrap_or_else(fallback)
    }

    pub fn invocation(&mut self, operator: &Operator, document: &Document) -> Result<Invocation> {
        let mut given = Vec::new();
        for parameter in operator.parameters() {
            let key = parameter.name.clone();
            let value = self.value(operator, parameter, document);
            // The result is about to be shown, and must not become the input of a second try.
            if parameter.default.is_none() {
                self.values.insert((operator.name().into(), key.clone()), value.clone());
            }
            if Some(&value) != parameter.default.as_ref() {
                given.push((key, value));
            }
        }
        Invocation::of(operator.clone(), given)
    }
}

/// Whether it is typed into a text field, where it may be wrong while it is being typed.
pub fn is_typed_text(parameter: &Parameter) -> bool {
    use ParameterKind::*;
    matches!(parameter.kind, Output | Text | Elements | Numbers(_) | File)
}
