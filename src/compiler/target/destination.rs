//! The warehouse that a project is compiled for, as far as that decides what its files mean.

use serde::{Deserialize, Serialize};

use super::Target;
use crate::compiler::text::Text;
use crate::compiler::{Diagnostic, Name, analysis, guard, lexer, tokens};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Destination {
    pub target: Target,
    /// Its own catalog, if that is known and the engine can read others too.
    catalog: Option<String>,
}

impl Destination {
    pub fn new(target: Target, catalog: Option<&str>) -> Self {
        let catalog = catalog.filter(|_| target == Target::Trino).map(|name| target.fold(name));
        Self { target, catalog }
    }

    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// SQL that is no statement of a model, as the warehouse takes it and fit to be pasted.
    pub(in crate::compiler) fn admit(&self, sql: &Text) -> Result<Text, Diagnostic> {
        let sql = self.target.respell(sql)?;
        self.check_relations(&sql)?;
        guard::check(&sql).map(|()| sql)
    }

    /// The same, for SQL that comes from no file.
    pub fn admit_sql(&self, sql: &str) -> Result<String, String> {
        let admitted = self.admit(&Text::of_file("", sql));
        admitted.map(|sql| sql.as_str().to_owned()).map_err(|error| error.message)
    }

    /// The relation that `written` names.
    pub(in crate::compiler) fn name(&self, written: &Text) -> Result<Name, Diagnostic> {
        let Name { schema, table } = written.name()?;
        let quoted = written.tokens().first().and_then(tokens::string_value);
        let path = lexer::significant(quoted.as_deref().unwrap_or(written.as_str()));
        if let Some((parts, _)) = tokens::dotted(&path).filter(|(parts, _)| parts.len() == 3) {
            self.check_catalog(&parts[0], written)?;
        }
        Ok(Name::new(self.target.fold(&schema), self.target.fold(&table)))
    }

    /// Refuses SQL that names a relation of another catalog.
    pub(in crate::compiler) fn check_relations(&self, sql: &Text) -> Result<(), Diagnostic> {
        if self.catalog.is_none() {
            return Ok(());
        }
        let mut named = analysis::catalogs(sql.as_str()).into_iter();
        named.try_for_each(|(catalog, span)| self.check_catalog(&catalog, &sql.slice(span)))
    }

    /// A name is a schema and a table, so one of another catalog would pass for its namesake here.
    pub(in crate::compiler) fn check_catalog(
        &self,
        named: &str,
        at: &Text,
    ) -> Result<(), Diagnostic> {
        match &self.catalog {
            Some(own) if *own != self.target.fold(named) => Err(at
                .error(format!("this is in the catalog `{named}`, and the warehouse is `{own}`"))
                .hint(format!("to read it, make a view of it in `{own}`"))),
            _ => Ok(()),
        }
    }
}
