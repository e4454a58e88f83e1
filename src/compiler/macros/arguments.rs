//! Matches the arguments of a macro to its parameters.

use std::collections::BTreeMap;

use crate::compiler::Diagnostic;
use crate::compiler::text::Text;

/// Arguments by the name of their parameter.
pub struct Arguments {
    /// The name of what is called.
    site: Text,
    values: BTreeMap<String, Text>,
}

impl Arguments {
    pub fn new(site: &Text, values: BTreeMap<String, Text>) -> Self {
        Self { site: site.clone(), values }
    }

    /// Takes `written` by position, or by name where one is written `name := value`.
    pub fn bind(
        site: &Text,
        parameters: &[impl AsRef<str>],
        written: &[Text],
    ) -> Result<Self, Diagnostic> {
        let mut values = BTreeMap::new();
        for (position, argument) in written.iter().enumerate() {
            let (name, value) = match (argument.pair(&[":="]), parameters.get(position)) {
                (Some((key, value)), _) => {
                    let name = key.keyword()?;
                    if !parameters.iter().any(|parameter| parameter.as_ref() == name) {
                        let message = format!("`{}` has no argument `{name}`", site.as_str());
                        return Err(key.error(message).suggest(&name, parameters));
                    }
                    (name, value)
                }
                (None, Some(parameter)) => (parameter.as_ref().to_owned(), argument.clone()),
                (None, None) => {
                    let message = format!("too many arguments for `{}`", site.as_str());
                    return Err(argument.error(message));
                }
            };
            values.insert(name, value);
        }
        Ok(Self::new(site, values))
    }

    pub fn get(&self, name: &str) -> Option<&Text> {
        self.values.get(name)
    }

    pub fn required(&self, name: &str) -> Result<&Text, Diagnostic> {
        self.get(name).ok_or_else(|| self.error(&format!("needs the argument `{name}`")))
    }

    /// The argument as `read` understands it, if it is given.
    pub fn read<T>(
        &self,
        name: &str,
        read: impl Fn(&Text) -> Result<T, Diagnostic>,
    ) -> Result<Option<T>, Diagnostic> {
        self.get(name).map(read).transpose()
    }

    pub fn sql_or<'a>(&'a self, name: &str, default: &'a str) -> &'a str {
        self.get(name).map_or(default, Text::as_str)
    }

    /// An error that says of the callee that it `fault`.
    pub fn error(&self, fault: &str) -> Diagnostic {
        self.site.error(format!("`{}` {fault}", self.site.as_str()))
    }
}
