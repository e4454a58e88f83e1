//! From the names in a diff's request to the tables that they stand for.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use crate::compiler::name::{MAX_IDENTIFIER_BYTES, RESERVED_PREFIX};
use crate::compiler::{Column, Model, Name, Wants};
use crate::domain::code::Code;
use crate::domain::environment::{Environment, PRODUCTION};
use crate::domain::inquiry::{ComparedTable, NewDiff};
use crate::domain::lineup::Lineup;
use crate::domain::options::select_either;
use crate::domain::project::Project;
use crate::domain::words;
use crate::service::projects::find_environment;
use crate::service::{Error, Result, Service};
use crate::warehouse::Rowset;

/// One side of a diff.
pub struct Table {
    /// The model or the source.
    pub name: Name,
    /// The code that governs it.
    pub code: Arc<Code>,
    /// The one that serves it, if it is a model.
    environment: Option<String>,
    relation: Name,
    columns: Vec<Column>,
}

/// A side is absent for a model that only the other environment has.
pub struct Pair {
    pub source: Option<Table>,
    pub target: Option<Table>,
}

struct Served {
    environment: Environment,
    lineup: Lineup,
}

impl Service {
    pub(super) async fn pairs(&self, project: &Project, request: &NewDiff) -> Result<Vec<Pair>> {
        let (old, new) =
            (request.source_environment.as_deref(), request.target_environment.as_deref());
        match (&request.source, &request.target, old.zip(new)) {
            (Some(_), Some(_), _) if !request.select.is_empty() => {
                Err(Error::invalid("/select", "it goes with two environments, not two tables"))
            }
            (Some(source), Some(target), _) => Ok(vec![Pair {
                source: Some(self.table(project, "/source", source, old).await?),
                target: Some(self.table(project, "/target", target, new).await?),
            }]),
            (None, None, Some((old, new))) => {
                let (old, new) =
                    (self.served(project, old).await?, self.served(project, new).await?);
                differing(&old, &new, &request.select)
            }
            (source, ..) => Err(Error::invalid(
                if source.is_none() { "/source" } else { "/target" },
                "a diff needs `source` and `target`, or else `source_environment` and `target_environment`",
            )),
        }
    }

    async fn served(&self, project: &Project, environment: &str) -> Result<Served> {
        let environment =
            find_environment(&mut self.store.read().await?, project, environment).await?;
        Ok(Served { lineup: self.lineup(project.id, environment.release).await?, environment })
    }

    /// A model of the environment; else an environment's view of one; else a source.
    async fn table(
        &self,
        project: &Project,
        pointer: &str,
        name: &Name,
        environment: Option<&str>,
    ) -> Result<Table> {
        let schema = &name.schema;
        if schema.starts_with(RESERVED_PREFIX) {
            let message = format!("`{schema}` is Assent's own schema; name the model instead");
            return Err(Error::invalid(pointer, message));
        }
        if schema.starts_with("pg_") || schema == "information_schema" {
            return Err(Error::invalid(
                pointer,
                format!("`{schema}` is the warehouse's own schema"),
            ));
        }
        let served = self.served(project, environment.unwrap_or(PRODUCTION)).await?;
        let code = &served.lineup.code;
        if code.model(name).is_some() {
            let embedded =
                || Error::invalid(pointer, format!("`{name}` is embedded: it has no rows"));
            return served.model(name).ok_or_else(embedded);
        }
        let unknown = || {
            let hint =
                words::did_you_mean(&name.to_string(), code.models().map(|m| m.name.to_string()));
            let environment = &served.environment.name;
            Error::NotFound(format!(
                "`{name}` is neither a model in `{environment}` nor a source{hint}"
            ))
        };

        let warehouse = self.warehouse(project).await?;
        // Another project's protected view is a source here, as it is for a plan.
        if let Some((_, holder)) = warehouse.holders(&[name]).await?.pop()
            && !self.store.read().await?.is_readable_by(holder, project.id).await?
        {
            let (owner, holder) = self.store.read().await?.environment_by_id(holder).await?;
            let contradicts = environment.is_some() && holder.id != served.environment.id;
            if owner != project.name || contradicts {
                return Err(unknown());
            }
            return self.served(project, &holder.name).await?.behind(name).ok_or_else(unknown);
        }
        // The warehouse would cut a longer name, and so read a table that was not asked about above.
        if schema.len().max(name.table.len()) > MAX_IDENTIFIER_BYTES {
            return Err(unknown());
        }
        let wants = Wants { relations: [name.clone()].into(), ..Wants::default() };
        let columns = warehouse.catalog(&wants).await?.relations.remove(name);
        Ok(Table {
            name: name.clone(),
            code: code.clone(),
            environment: None,
            relation: name.clone(),
            columns: columns.ok_or_else(unknown)?,
        })
    }
}

/// The selected models that the two do not serve from the same snapshot.
fn differing(old: &Served, new: &Served, selectors: &[String]) -> Result<Vec<Pair>> {
    let models = if selectors.is_empty() {
        old.lineup.snapshots.keys().chain(new.lineup.snapshots.keys()).cloned().collect()
    } else {
        select_either(&old.lineup.code, &new.lineup.code, selectors)
            .map_err(|cause| Error::invalid("/select", cause))?
    };
    let models = models.iter().filter(|it| old.lineup.relation(it) != new.lineup.relation(it));
    Ok(models.map(|model| Pair { source: old.model(model), target: new.model(model) }).collect())
}

impl Served {
    fn model(&self, name: &Name) -> Option<Table> {
        let snapshot = self.lineup.snapshots.get(name)?;
        Some(Table {
            name: name.clone(),
            code: self.lineup.code.clone(),
            environment: Some(self.environment.name.clone()),
            relation: snapshot.relation.clone(),
            columns: snapshot.columns.clone(),
        })
    }

    /// The model that one of the environment's views shows.
    fn behind(&self, view: &Name) -> Option<Table> {
        let suffix = self.lineup.code.project.environment_suffix;
        let mut models = self.lineup.snapshots.keys();
        self.model(models.find(|model| self.environment.view_name(model, suffix) == *view)?)
    }
}

impl Table {
    pub fn model(&self) -> Option<&Model> {
        self.code.model(&self.name)
    }

    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    /// `filter` has passed the guard. The line breaks end any comment in it.
    pub fn filtered(&self, filter: Option<&str>) -> Rowset {
        let table = self.relation.sql();
        let sql = match filter {
            Some(filter) => format!("(SELECT * FROM {table} AS side WHERE (\n{filter}\n))"),
            None => table,
        };
        Rowset { sql, columns: self.columns.clone() }
    }

    pub fn compared(&self) -> ComparedTable {
        ComparedTable { name: self.name.clone(), environment: self.environment.clone() }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.compared().fmt(f)
    }
}

impl Pair {
    pub fn tables(&self) -> impl DoubleEndedIterator<Item = &Table> {
        self.source.iter().chain(&self.target)
    }

    pub fn shared_columns(&self) -> BTreeSet<&str> {
        let columns = self.tables().map(|table| table.columns().collect::<BTreeSet<_>>());
        columns.reduce(|old, new| &old & &new).unwrap_or_default()
    }
}

impl fmt::Display for Pair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&words::list(self.tables(), " and "))
    }
}
