//! What an operator is told, checked against its parameters.

use super::{Argument, Parameter, Safeguards};
use crate::{Error, Result};

/// A valid value for every parameter of an operator.
///
/// The getters panic on a key or a kind that the operator did not declare, which is a bug in it.
#[derive(Clone, Debug)]
pub struct Arguments {
    pub(crate) values: Vec<(String, Argument)>,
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
            Ok((name.clone(), parameter.checked(value.ok_or_else(missing)?)?))
        };
        let values = parameters.iter().map(value).collect::<Result<_, String>>().map_err(usage)?;
        Ok(Self { values, safeguards: Safeguards::default() })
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

    getter!(/** A flag. */ flag -> bool, Argument::Bool(value) => *value);
    getter!(/** A whole number, or an element's. */ int -> i32, Argument::Int(value) => *value);
    getter!(/** A number. */ float -> f64, Argument::Float(value) => *value);
    getter!(/** A vector. */ vector -> glam::DVec3, Argument::Float3(value) => (*value).into());
    getter!(/** A choice's word, a name or a text. */ text -> &str, Argument::Text(text) => text);
    getter!(/** A list of numbers. */ numbers -> &[f64], Argument::Numbers(all) => all);
    getter!(/** The ends of ranges of elements. */ elements -> &[[u32; 2]], Argument::Elements(all) => all);
}
