//! An operator's `key=value` words, checked against its parameters.

use super::syntax::parameter::{Parameter, Setting};
use crate::{Error, Result};

/// A valid value for every parameter of an operator.
///
/// The getters panic on a key or type that the operator did not declare, which is a bug in it.
#[derive(Clone, Debug)]
pub(crate) struct Arguments(Vec<(String, Setting)>);

impl Arguments {
    pub fn new(
        operator: &str,
        parameters: &[Parameter],
        given: &[(impl AsRef<str>, impl AsRef<str>)],
    ) -> Result<Self> {
        let usage = |message: String| Error::Usage(format!("{operator}: {message}"));
        let given: Vec<_> =
            given.iter().map(|(key, value)| (key.as_ref(), value.as_ref())).collect();
        for (i, &(key, _)) in given.iter().enumerate() {
            Self::parameter(operator, parameters, key)?;
            if given[..i].iter().any(|earlier| earlier.0 == key) {
                return Err(usage(format!("`{key}` is given twice")));
            }
        }
        let setting = |parameter: &Parameter| {
            let Parameter { name, default, .. } = parameter;
            let text = given.iter().find(|pair| pair.0 == name).map(|pair| pair.1);
            let missing = || format!("it needs `{name}=`, followed by {}", parameter.expects());
            Ok((name.clone(), parameter.parse(text.or(default.as_deref()).ok_or_else(missing)?)?))
        };
        parameters.iter().map(setting).collect::<Result<_, String>>().map(Self).map_err(usage)
    }

    /// The one of `parameters` that has this key.
    pub fn parameter<'a>(
        operator: &str,
        parameters: &'a [Parameter],
        key: &str,
    ) -> Result<&'a Parameter> {
        parameters.iter().find(|parameter| parameter.name == key).ok_or_else(|| {
            let names: Vec<_> =
                parameters.iter().map(|parameter| parameter.name.as_str()).collect();
            let valid = if names.is_empty() { "none".into() } else { names.join(", ") };
            Error::Usage(format!("{operator}: there is no parameter `{key}`; it takes {valid}"))
        })
    }

    pub fn set(&mut self, operator: &str, parameter: &Parameter, text: &str) -> Result<()> {
        let setting =
            parameter.parse(text).map_err(|cause| Error::Usage(format!("{operator}: {cause}")))?;
        self.0.retain(|pair| pair.0 != parameter.name);
        self.0.push((parameter.name.clone(), setting));
        Ok(())
    }

    pub fn get(&self, key: &str) -> Option<&Setting> {
        self.0.iter().find(|pair| pair.0 == key).map(|pair| &pair.1)
    }

    pub fn flag(&self, key: &str) -> bool {
        let Some(&Setting::Bool(value)) = self.get(key) else { panic!("`{key}` is no flag") };
        value
    }

    pub fn int(&self, key: &str) -> i32 {
        let Some(&Setting::Int(value)) = self.get(key) else {
            panic!("`{key}` is no whole number")
        };
        value
    }

    pub fn float(&self, key: &str) -> f64 {
        let Some(&Setting::Float(value)) = self.get(key) else { panic!("`{key}` is no number") };
        value
    }

    pub fn vector(&self, key: &str) -> glam::DVec3 {
        let Some(&Setting::Float3(value)) = self.get(key) else { panic!("`{key}` is no vector") };
        value.into()
    }

    /// The entry of `options` that stands where the chosen word does.
    pub fn choice<T: Copy>(&self, key: &str, options: &[T]) -> T {
        let Some(&Setting::Choice(index)) = self.get(key) else { panic!("`{key}` is no choice") };
        options[index]
    }

    pub fn name(&self, key: &str) -> &str {
        let Some(Setting::Name(name)) = self.get(key) else { panic!("`{key}` is no name") };
        name
    }
}
