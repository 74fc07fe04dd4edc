//! What an operator is told, checked against its parameters.

use std::path::Path;

use super::{Argument, Parameter, ParameterKind, Safeguards, THIS_MESH};
use crate::compute::Job;
use crate::mesh::Mesh;
use crate::{Error, Result, error::refuse};

/// A valid value for every parameter of an operator.
///
/// The getters panic on a key or a kind that the operator did not declare, which is a bug in it.
#[derive(Clone, Debug)]
pub struct Arguments {
    pub(crate) values: Vec<(String, Argument)>,
    /// By key, the meshes that its mesh parameters stand for, as far as they have been found.
    pub(crate) meshes: Vec<(String, Mesh)>,
    /// For any code of the user's that the operator runs.
    pub(crate) safeguards: Safeguards,
}

macro_rules! getter {
    ($(#[$doc:meta])* $name:ident -> $type:ty, $pattern:pat => $value:expr) => {
        $(#[$doc])*
        pub fn $name(&self, key: &str) -> $type {
            let Some($pattern) = self.get(key) else { panic!("`{key}` is of another kind") };
            $value
        }
    };
}

impl Arguments {
    pub(crate) fn new<K: AsRef<str>, V: Clone + Into<Argument>>(
        operator: &str,
        parameters: &[Parameter],
        given: &[(K, V)],
    ) -> Result<Self> {
        let usage = |message: String| Error::Usage(format!("{operator}: {message}"));
        for (i, key) in given.iter().map(|pair| pair.0.as_ref()).enumerate() {
            Self::parameter(operator, parameters, key)?;
            if given[..i].iter().any(|earlier| earlier.0.as_ref() == key) {
                return Err(usage(format!("`{key}` is given twice")));
            }
        }
        let value = |parameter @ Parameter { name, default, .. }: &Parameter| {
            let own = given.iter().find(|pair| pair.0.as_ref() == name);
            let value =
                own.map(|pair| pair.1.clone().into()).or(default.clone().map(Argument::Text));
            let missing = || format!("it needs `{name}=`, followed by {}", parameter.expects());
            let mut value = parameter.checked(value.ok_or_else(missing)?)?;
            if let (ParameterKind::InputOf(key), Argument::Text(text)) =
                (&parameter.kind, &mut value)
            {
                *text = text.strip_prefix(&format!("{key}.")).unwrap_or(text).into();
            }
            Ok((name.clone(), value))
        };
        let values = parameters.iter().map(value).collect::<Result<_, String>>().map_err(usage)?;
        Ok(Self { values, meshes: Vec::new(), safeguards: Safeguards::default() })
    }

    /// The one of `parameters` that has this key.
    pub(super) fn parameter<'a>(
        operator: &str,
        parameters: &'a [Parameter],
        key: &str,
    ) -> Result<&'a Parameter> {
        parameters.iter().find(|parameter| parameter.name == key).ok_or_else(|| {
            let names: Vec<_> = parameters.iter().map(|found| found.name.as_str()).collect();
            let valid = if names.is_empty() { "none".into() } else { names.join(", ") };
            Error::Usage(format!("{operator}: there is no parameter `{key}`; it takes {valid}"))
        })
    }

    pub(super) fn set(&mut self, operator: &str, parameter: &Parameter, text: &str) -> Result<()> {
        let value = parameter.checked(text.into());
        let value = value.map_err(|cause| Error::Usage(format!("{operator}: {cause}")))?;
        self.values.retain(|pair| pair.0 != parameter.name);
        self.values.push((parameter.name.clone(), value));
        Ok(())
    }

    /// The value for a key of any kind.
    pub fn get(&self, key: &str) -> Option<&Argument> {
        self.values.iter().find(|pair| pair.0 == key).map(|pair| &pair.1)
    }

    /// The mesh that a mesh parameter stands for. `own` is the one that the operator runs on.
    pub fn mesh<'a>(&'a self, key: &str, own: &'a Mesh) -> &'a Mesh {
        self.held_mesh(key).unwrap_or(own)
    }

    pub(crate) fn held_mesh(&self, key: &str) -> Option<&Mesh> {
        self.meshes.iter().find(|held| held.0 == key).map(|held| &held.1)
    }

    pub(crate) fn is_this_mesh(&self, key: &str) -> bool {
        self.held_mesh(key).is_none() && self.mesh_references().all(|found| found.0 != key)
    }

    /// The key and the text of each mesh parameter that names another mesh than this one.
    pub(crate) fn mesh_references(&self) -> impl Iterator<Item = (&str, &str)> {
        self.values.iter().filter_map(|(key, value)| match value {
            Argument::Mesh(text) if text != THIS_MESH => Some((key.as_str(), text.as_str())),
            _ => None,
        })
    }

    pub(crate) fn hold_mesh(&mut self, key: &str, mesh: Mesh) {
        self.meshes.retain(|held| held.0 != key);
        self.meshes.push((key.into(), mesh));
    }

    /// Takes each mesh that has not been found otherwise from the file of that path.
    pub(crate) fn read_meshes(&mut self, job: &mut Job) -> Result<()> {
        let lacking = self.mesh_references().filter(|found| self.held_mesh(found.0).is_none());
        for (key, text) in
            Vec::from_iter(lacking.map(|(key, text)| (key.to_owned(), text.to_owned())))
        {
            if !Path::new(&text).exists() {
                refuse!("`{key}={text}` names no mesh and no file");
            }
            self.hold_mesh(&key, crate::io::read(job, text.as_ref())?.mesh);
        }
        Ok(())
    }

    getter!(/** A flag. */ flag -> bool, Argument::Bool(value) => *value);
    getter!(/** A whole number, or an element's. */ int -> i32, Argument::Int(value) => *value);
    getter!(/** A number. */ float -> f64, Argument::Float(value) => *value);
    getter!(/** A vector. */ vector -> glam::DVec3, Argument::Float3(value) => (*value).into());
    getter!(/** A choice's word, a name or a text. */ text -> &str, Argument::Text(text) => text);
    getter!(/** A list of numbers. */ numbers -> &[f64], Argument::Numbers(all) => all);
    getter!(/** The ends of ranges of elements. */ elements -> &[[u32; 2]], Argument::Elements(all) => all);
}
