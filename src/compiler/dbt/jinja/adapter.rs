//! `adapter` and `api`, as far as they can be answered without asking the warehouse.

use std::sync::Arc;

use minijinja::{Error, State, Value};

use super::library::{BUILT_IN, Macro};
use super::native::{Arguments, Native, constant, function, refused};
use super::session::Session;
use super::{Relation, invalid, values};
use crate::compiler::Name;

/// These ask the warehouse how long their spine is. The built-in one gives the same rows without.
const SPINES: [&str; 2] = ["dbt_utils.default__date_spine", "dbt_date.default__date_spine"];

pub fn adapter(session: &Arc<Session>) -> Value {
    let session = session.clone();
    Native::object("adapter").with(move |name| {
        let adapter = session.engine.target.adapter;
        Some(match name {
            "type" => constant(adapter.name),
            "quote" => function(move |_, it| Ok(adapter.quote(&it.text(0, "identifier")?).into())),
            "dispatch" => session.method(|session, _, it| {
                let name = it.text(0, "macro_name")?;
                let namespace = it.optional_text(1, "macro_namespace");
                let found = session.dispatch(&name, namespace.as_deref());
                let missing = || invalid(format!("no package has a macro `default__{name}`"));
                found.map(|found| session.bind(found)).ok_or_else(missing)
            }),
            "get_columns_in_relation" => session.method(Session::columns),
            "get_relation" => {
                session.method(|session, _, it| Ok(session.find(&session.named(&it)?)))
            }
            _ => session.of_dbt(&format!("`adapter.{name}`")),
        })
    })
}

pub fn api(session: &Arc<Session>) -> Value {
    let create = session.method(|session, _, it| {
        Ok(Relation::of(&session.named(&it)?, &session.engine.target).into())
    });
    let column = Native::object("api.Column").with(|name| match name {
        "translate_type" => Some(function(|_, it| {
            let written = it.text(0, "dtype")?;
            Ok(if written.eq_ignore_ascii_case("string") { "TEXT".into() } else { written.into() })
        })),
        "numeric_type" => Some(function(|_, it| {
            let (name, digits) = (
                it.text(0, "dtype")?,
                it.optional_text(1, "precision").zip(it.optional_text(2, "scale")),
            );
            Ok(digits
                .map_or(name.clone(), |(precision, scale)| format!("{name}({precision},{scale})"))
                .into())
        })),
        _ => Some(refused(&format!("`api.Column.{name}`"))),
    });
    values::dict([("Relation", values::dict([("create", create)])), ("Column", column)])
}

impl Session {
    /// The macro that does `name`'s work for this adapter.
    pub fn dispatch(&self, name: &str, namespace: Option<&str>) -> Option<&Arc<Macro>> {
        let (engine, library) = (&self.engine, &self.engine.library);
        let packages = match namespace {
            Some(namespace) => engine.search_orders.get(namespace).map_or_else(
                || vec![&engine.project, namespace],
                |order| order.iter().map(String::as_str).collect(),
            ),
            None => vec![self.scene.package.as_str(), &engine.project],
        };
        let found = packages.into_iter().find_map(|package| {
            let mut prefixes = engine.target.adapter.prefixes();
            prefixes.find_map(|prefix| library.get(package, &format!("{prefix}__{name}")))
        });
        let is_replaced = |found: &&Arc<Macro>| SPINES.contains(&found.id().as_str());
        found.filter(|found| !is_replaced(found)).or_else(|| library.get(BUILT_IN, name))
    }

    /// From the arguments `database`, `schema` and `identifier`.
    fn named(&self, arguments: &Arguments) -> Result<Name, Error> {
        let target = &self.engine.target;
        let schema = arguments.optional_text(1, "schema").unwrap_or(target.schema.clone());
        let table = arguments.text(2, "identifier")?;
        Ok(Name::new(target.adapter.fold(&schema, None), target.adapter.fold(&table, None)))
    }

    /// The relation, if it exists. A model's own table does not before its first batch.
    fn find(&self, name: &Name) -> Value {
        let scene = &self.scene;
        let exists = match &scene.index {
            None => false,
            Some(_) if scene.this.as_ref() == Some(name) => scene.is_incremental,
            Some(index) => index.is_model(name) || scene.columns.contains_key(name),
        };
        if !exists && scene.this.as_ref() != Some(name) {
            self.notes().absent.insert(name.clone());
        }
        exists.then(|| Value::from(Relation::of(name, &self.engine.target))).into()
    }

    pub fn load_relation(self: &Arc<Self>, _: &mut State, it: Arguments) -> Result<Value, Error> {
        Ok(self.find(&relation(&it)?))
    }

    /// Their names are known from the SQL. Their types only the warehouse knows.
    pub fn columns(self: &Arc<Self>, _: &mut State, it: Arguments) -> Result<Value, Error> {
        if self.scene.index.is_none() {
            return Ok(values::list([]));
        }
        let name = relation(&it)?;
        if self.scene.this.as_ref() == Some(&name) {
            return match self.scene.is_incremental {
                true => Err(super::needs_dbt("listing a model's own columns")),
                false => Ok(values::list([])),
            };
        }
        let columns = self.scene.columns.get(&name).cloned().unwrap_or_else(|| {
            self.notes().undescribed.insert(name);
            // The template goes on, to show what else it asks for.
            vec!["unknown".into()]
        });
        let adapter = self.engine.target.adapter;
        Ok(values::list(columns.into_iter().map(|column| {
            let session = self.clone();
            Native::object(&column).with(move |member| match member {
                "name" | "column" => Some((&column).into()),
                "quoted" => Some(adapter.quote(&column).into()),
                _ => {
                    session.notes().reads_types = true;
                    Some(refused("a column's type"))
                }
            })
        })))
    }
}

fn relation(arguments: &Arguments) -> Result<Name, Error> {
    let given = arguments.require(0, "relation")?;
    match given.downcast_object_ref::<Relation>() {
        Some(relation) => Ok(relation.name.clone()),
        None => values::text(&given).parse().map_err(|_| invalid("expected a relation")),
    }
}
