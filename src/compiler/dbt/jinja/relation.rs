//! What `ref`, `source` and `this` give. It prints without a database, as a warehouse is one.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use minijinja::value::{DynObject, Enumerator, Object};
use minijinja::{Error, ErrorKind, State, Value};

use super::call::split;
use super::values;
use crate::compiler::Name;
use crate::compiler::dbt::target::{Adapter, Target};
use crate::compiler::macros::time::timestamp;

#[derive(Clone, Debug)]
pub struct Relation {
    pub name: Name,
    database: String,
    adapter: Adapter,
    shows_schema: bool,
    shows_table: bool,
    /// A condition on the rows that it stands for.
    filter: Option<String>,
}

impl Relation {
    pub fn of(name: &Name, target: &Target) -> Self {
        Self {
            name: name.clone(),
            database: target.database.clone(),
            adapter: target.adapter,
            shows_schema: true,
            shows_table: true,
            filter: None,
        }
    }

    /// Only the rows whose `column` falls in `batch`.
    pub fn within(self, column: &str, batch: &Range<DateTime<Utc>>) -> Self {
        let [start, end] = [batch.start, batch.end].map(timestamp);
        let filter = format!("{column} >= '{start}+00:00' and {column} < '{end}+00:00'");
        Self { filter: Some(filter), ..self }
    }

    fn path(&self) -> String {
        let parts = [(self.shows_schema, &self.name.schema), (self.shows_table, &self.name.table)];
        let shown = parts.into_iter().filter(|(is_shown, _)| *is_shown);
        shown.map(|(_, part)| self.adapter.spell(part)).collect::<Vec<_>>().join(".")
    }

    fn changed(&self, changes: Vec<(String, Value)>) -> Self {
        let mut changed = self.clone();
        for (key, value) in changes {
            match (key.as_str(), value.as_str()) {
                ("schema", Some(schema)) => changed.name.schema = schema.into(),
                ("identifier", Some(table)) => changed.name.table = table.into(),
                ("schema", None) => changed.shows_schema = value.is_true(),
                ("identifier", None) => changed.shows_table = value.is_true(),
                _ => {}
            }
        }
        changed
    }
}

impl From<Relation> for Value {
    fn from(relation: Relation) -> Self {
        Self::from_object(relation)
    }
}

impl Object for Relation {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        Some(match key.as_str()? {
            "database" => (&self.database).into(),
            "schema" => (&self.name.schema).into(),
            "identifier" | "name" | "table" => (&self.name.table).into(),
            // Whatever its kind, a model can be read and described as a table can.
            "type" => "table".into(),
            "is_table" => true.into(),
            "is_view" | "is_cte" | "is_materialized_view" => false.into(),
            "metadata" => values::dict([("type", "Relation".into())]),
            _ => return None,
        })
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Str(&["database", "schema", "identifier"])
    }

    fn call_method(
        self: &Arc<Self>,
        state: &mut State,
        method: &str,
        args: &[Value],
    ) -> Result<Value, Error> {
        let (_, named) = split(args);
        Ok(match method {
            "render" => self.path().into(),
            "quote" => (**self).clone().into(),
            "include" | "replace_path" => self.changed(named).into(),
            "without_identifier" => Self { shows_table: false, ..(**self).clone() }.into(),
            "incorporate" => {
                let mut changes = Vec::new();
                for (_, path) in named.iter().filter(|(key, _)| key == "path") {
                    let parts = values::pairs(state, path)?.into_iter();
                    changes.extend(parts.map(|(key, value)| (values::text(&key), value)));
                }
                self.changed(changes).into()
            }
            _ => return Err(ErrorKind::UnknownMethod.into()),
        })
    }

    fn custom_cmp(self: &Arc<Self>, other: &DynObject) -> Option<Ordering> {
        Some(self.name.cmp(&other.downcast_ref::<Self>()?.name))
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.filter {
            Some(filter) => {
                let alias = self.adapter.spell(&self.name.table);
                write!(f, "(select * from {} where {filter}) {alias}", self.path())
            }
            None => f.write_str(&self.path()),
        }
    }
}
