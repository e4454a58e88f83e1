//! What each name in a template means.

use std::sync::Arc;

use minijinja::{Error, State, Value};

use super::library::BUILT_IN;
use super::native::{Arguments, Native, constant, function, refused};
use super::session::Session;
use super::values::{self, from_plain};
use super::{Relation, adapter, invalid, modules, needs_dbt};
use crate::compiler::dbt::index::Reference;
use crate::compiler::macros::Value as Plain;
use crate::compiler::macros::time::{self, Times};
use crate::compiler::{Digest, Name};

/// The version whose behaviour is followed.
const DBT_VERSION: &str = "1.10.0";

impl Session {
    /// `package` is that of the macro in which the name stands.
    pub fn lookup(self: &Arc<Self>, name: &str, package: &str) -> Option<Value> {
        let (library, project) = (&self.engine.library, &self.engine.project);
        let defined = |package: &str| library.get(package, name).map(|found| self.bind(found));
        self.overridden("macros", name)
            .map(|value| self.stand_in(name, value))
            .or_else(|| defined(&self.scene.package))
            .or_else(|| defined(project))
            .or_else(|| library.has_package(name).then(|| self.package(name)))
            .or_else(|| self.provided(name))
            .or_else(|| self.built_in(name))
            .or_else(|| defined(package))
    }

    fn overridden(&self, section: &str, name: &str) -> Option<Value> {
        self.scene.overrides.get(section)?.get(name).map(from_plain)
    }

    /// What a unit test puts in the place of a macro or a value.
    fn stand_in(&self, name: &str, value: Value) -> Value {
        let is_value = ["invocation_id", "run_started_at", "target", "this"].contains(&name);
        if is_value { value } else { constant(value) }
    }

    fn package(self: &Arc<Self>, package: &str) -> Value {
        let (session, package) = (self.clone(), package.to_owned());
        Native::object(&package).with(move |name| {
            let overridden = session.overridden("macros", &format!("{package}.{name}"));
            overridden.map(constant).or_else(|| match package.as_str() {
                BUILT_IN => session.overridden("macros", name).map(constant).or_else(|| {
                    let other = || session.of_dbt(&format!("`dbt.{name}`"));
                    Some(session.built_in(name).or(session.provided(name)).unwrap_or_else(other))
                }),
                _ => session.engine.library.get(&package, name).map(|found| session.bind(found)),
            })
        })
    }

    /// One of dbt's own macros, unless the project has its own for this adapter.
    fn built_in(self: &Arc<Self>, name: &str) -> Option<Value> {
        let library = &self.engine.library;
        match name.split_once("__") {
            Some(("default" | "postgres", name)) => library.get(BUILT_IN, name),
            _ => library.get(BUILT_IN, name).and_then(|_| self.dispatch(name, Some(BUILT_IN))),
        }
        .map(|found| self.bind(found))
    }

    /// A function that asks the warehouse. As in dbt, it gives nothing while the project is parsed.
    pub fn of_dbt(&self, what: &str) -> Value {
        let what = what.to_owned();
        match self.scene.index {
            Some(_) => function(move |_, _| Err(needs_dbt(&what))),
            None => constant(()),
        }
    }

    /// A function with a session.
    pub fn method(
        self: &Arc<Self>,
        call: fn(&Arc<Self>, &mut State, Arguments) -> Result<Value, Error>,
    ) -> Value {
        let session = self.clone();
        function(move |state, arguments| call(&session, state, arguments))
    }

    fn provided(self: &Arc<Self>, name: &str) -> Option<Value> {
        let (scene, target, session) = (&self.scene, &self.engine.target, self.clone());
        Some(match name {
            "ref" => self.method(Self::model),
            "source" => self.method(|session, _, it| {
                session.refer(Reference::Source(it.text(0, "source")?, it.text(1, "table")?))
            }),
            "this" => Relation::of(scene.this.as_ref()?, target).into(),
            "_relation" => self.method(|session, _, it| {
                let name = Name::new(it.text(0, "schema")?, it.text(1, "table")?);
                Ok(Relation::of(&name, &session.engine.target).into())
            }),
            "is_incremental" => constant(scene.is_incremental),
            "should_full_refresh" => constant(false),
            "execute" => scene.index.is_some().into(),
            "config" => self.config(),
            "model" => from_plain(&scene.node),
            "var" => {
                let has_var = self.method(|session, _, it| {
                    Ok(session.variable(&it.text(0, "name")?).is_some().into())
                });
                Native::function(move |state, it| session.var(state, &it))
                    .with(move |name| (name == "has_var").then(|| has_var.clone()))
            }
            "env_var" => self.method(Self::env_var),
            "doc" => self.method(|session, _, it| {
                let name = it.positional.last().map(values::text).unwrap_or_default();
                let text = session.engine.docs.get(&name).map(Value::from);
                text.ok_or_else(|| invalid(format!("there is no docs block `{name}`")))
            }),
            "return" => self
                .method(|session, state, it| Err(session.give_back(state, it.require(0, "data")?))),
            "render" => {
                self.method(|session, state, it| session.expand(state, &it.text(0, "string")?))
            }
            "target" => Native::object(name).with(move |key| {
                let get = session.method(|session, _, it| {
                    let found = session.engine.target.field(&it.text(0, "key")?).map(Value::from);
                    Ok(found.or(it.get(1, "default")).into())
                });
                let found = session
                    .engine
                    .target
                    .field(key)
                    .map(Value::from)
                    .or((key == "get").then_some(get));
                found.or_else(|| Some(refused(&format!("`target.{key}`"))))
            }),
            "project_name" => (&self.engine.project).into(),
            "schema" => scene.this.as_ref().map_or(&target.schema, |this| &this.schema).into(),
            "database" => (&target.database).into(),
            "dbt_version" => DBT_VERSION.into(),
            "flags" => values::dict([("FULL_REFRESH", false.into()), ("WHICH", "run".into())]),
            "invocation_args_dict" => values::dict([("which", "run".into())]),
            "run_started_at" => modules::moment(self.time().fixed_offset()),
            // What SQLMesh gives a model that it builds by time range.
            "sqlmesh_incremental" if scene.interval.is_some() => true.into(),
            _ if time::is_variable(name) && scene.interval.is_some() => {
                let times = Times { execution: self.time(), interval: scene.interval.clone() };
                from_plain(&times.get(name)?.0)
            }
            "invocation_id" => {
                let hex = Digest::of(self.time().to_rfc3339()).to_string();
                let hex = &hex[hex.len() - 32..];
                [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-").into()
            }
            "log" | "print" => constant(""),
            "exceptions" => Native::object(name).with(|name| {
                let raise = function(|_, it| Err(invalid(it.text(0, "msg")?.trim())));
                Some(if name.starts_with("warn") { constant("") } else { raise })
            }),
            "builtins" => Native::object(name).with(move |name| session.provided(name)),
            "context" => Native::object(name).with(move |name| {
                let get = session.method(|session, _, it| {
                    let found = session.lookup(&it.text(0, "key")?, &session.scene.package);
                    Ok(found.or(it.get(1, "default")).unwrap_or(().into()))
                });
                session.lookup(name, &session.scene.package).or((name == "get").then_some(get))
            }),
            "modules" => modules::modules(self),
            "adapter" => adapter::adapter(self),
            "api" => adapter::api(self),
            "load_relation" | "load_cached_relation" => self.method(Self::load_relation),
            "get_columns_in_relation" => self.method(Self::columns),
            "run_query"
            | "statement"
            | "load_result"
            | "store_result"
            | "get_columns_in_query"
            | "local_md5"
            | "toyaml"
            | "function"
            | "metric" => self.of_dbt(&format!("`{name}`")),
            "graph" | "selected_resources" | "results" | "schemas" if scene.index.is_some() => {
                refused(&format!("`{name}`"))
            }
            "graph" => values::dict::<&str>([]),
            _ => return None,
        })
    }

    /// The time of the plan or the run.
    pub fn time(&self) -> chrono::DateTime<chrono::Utc> {
        self.notes().uses_time = true;
        self.scene.time
    }

    fn model(self: &Arc<Self>, _: &mut State, arguments: Arguments) -> Result<Value, Error> {
        let (package, name) = match arguments.positional {
            [name] => (None, values::text(name)),
            [package, name] => (Some(values::text(package)), values::text(name)),
            _ => return Err(invalid("`ref` takes a model's name, or a package's and a model's")),
        };
        let version = arguments.optional_text(2, "version").or(arguments.optional_text(2, "v"));
        self.refer(Reference::Model { package, name, version })
    }

    fn refer(&self, reference: Reference) -> Result<Value, Error> {
        let (scene, target) = (&self.scene, &self.engine.target);
        self.notes().references.insert(reference.clone());
        let Some(index) = &scene.index else {
            let name = Name::new(&target.schema, reference.name());
            return Ok(Relation::of(&name, target).into());
        };
        let found = index.find(&reference, &scene.package).map_err(invalid)?;
        let relation = Relation::of(&found.name, target);
        Ok(
            match found
                .event_time
                .as_ref()
                .zip(scene.interval.as_ref().filter(|_| scene.cuts_inputs))
            {
                Some((column, batch)) => relation.within(column, batch).into(),
                None => relation.into(),
            },
        )
    }

    fn config(self: &Arc<Self>) -> Value {
        let (session, reader) = (self.clone(), self.clone());
        let set = Native::function(move |state, arguments| {
            let mut settings = arguments.named;
            for map in arguments.positional {
                let entries = values::pairs(state, map)?.into_iter();
                settings.extend(entries.map(|(key, value)| (values::text(&key), value)));
            }
            for (key, value) in settings {
                let value = values::to_plain(&value)?;
                session.notes().settings.push((key, value));
            }
            Ok("".into())
        });
        set.with(move |member| {
            let (session, member) = (reader.clone(), member.to_owned());
            Some(function(move |_, arguments| {
                let key = arguments.text(0, "name")?;
                let config = session.scene.node.get("config");
                let map = config.and_then(|it| {
                    if member.starts_with("meta") { it.get("meta") } else { Some(it) }
                });
                match map.and_then(|map| map.get(&key)) {
                    Some(value) => Ok(from_plain(value)),
                    None if member.ends_with("require") && session.scene.index.is_some() => {
                        Err(invalid(format!("the config has no `{key}`")))
                    }
                    None => Ok(arguments.get(1, "default").unwrap_or(().into())),
                }
            }))
        })
    }

    fn variable(&self, name: &str) -> Option<&Plain> {
        let overridden = self.scene.overrides.get("vars").and_then(|vars| vars.get(name));
        overridden.or_else(|| self.engine.vars.get(&self.scene.package)?.get(name))
    }

    fn var(self: &Arc<Self>, state: &mut State, arguments: &Arguments) -> Result<Value, Error> {
        let name = arguments.text(0, "var_name")?;
        match (self.variable(&name), arguments.get(1, "default")) {
            (Some(Plain::Text(text)), _) => self.expand(state, text),
            (Some(value), _) => Ok(from_plain(value)),
            (None, Some(default)) => Ok(default),
            // The template may turn out to be disabled.
            (None, None) if self.scene.index.is_none() && self.scene.this.is_some() => {
                Ok(().into())
            }
            (None, None) => Err(invalid(format!("`vars` in dbt_project.yml has no `{name}`"))),
        }
    }

    fn env_var(self: &Arc<Self>, _: &mut State, arguments: Arguments) -> Result<Value, Error> {
        let name = arguments.text(0, "var")?;
        if let Some(value) = self.overridden("env_vars", &name) {
            return Ok(value);
        }
        match (self.engine.target.env.get(&name), arguments.get(1, "default")) {
            (Some(Some(value)), _) => Ok(value.into()),
            (Some(None), _) => Err(invalid(format!(
                "the variable {name} is named like a secret, so its value is not sent with a plan"
            ))),
            (None, Some(default)) => Ok(default),
            (None, None) => {
                Err(invalid(format!("the variable {name} is not set, and has no default")))
            }
        }
    }
}
