//! A snapshot, as a merge on the id of each version. A batch gives the versions that open, and
//! those that close with the time at which they do.

use chrono::{DateTime, Utc};

use super::kind::{expressions, require};
use super::node::Node;
use super::target::Adapter;
use crate::compiler::format::header::expression;
use crate::compiler::incremental::Strategy;
use crate::compiler::macros::time::timestamp;
use crate::compiler::name::show_identifier;
use crate::compiler::text::Text;
use crate::compiler::{Diagnostic, Name, Target};

#[derive(Clone, Debug)]
pub struct Snapshot {
    pub table: Name,
    adapter: Adapter,
    /// Whose functions it writes. Any other adapter's are translated from the default's.
    target: Target,
    key: Vec<String>,
    changes: Changes,
    /// Without one, a version dates from the run that found it.
    updated_at: Option<String>,
    deletes: Deletes,
    /// What an open version has for its end, in place of NULL.
    open_until: Option<String>,
    names: Names,
}

/// What makes a new version.
#[derive(Clone, Debug)]
enum Changes {
    LaterTime,
    InColumns(Vec<String>),
    InAnyColumn,
}

/// What becomes of a key that the source no longer has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Deletes {
    Ignore,
    Invalidate,
    NewRecord,
}

/// Those of the columns that follow the query's.
#[derive(Clone, Debug)]
struct Names {
    id: String,
    updated_at: String,
    from: String,
    to: String,
    is_deleted: String,
}

impl Snapshot {
    pub fn read(node: &Node, adapter: Adapter, target: Target) -> Result<Self, Diagnostic> {
        let (settings, at) = (&node.settings, &node.at);
        let sql = |key| settings.get(key).map(|it| expression(&it.sql()?)).transpose();
        let strategy = require(settings, "strategy", at)?.sql()?;
        let changes = if strategy.choice(&[("timestamp", true), ("check", false)])? {
            require(settings, "updated_at", at).map(|_| Changes::LaterTime)?
        } else {
            match require(settings, "check_cols", at)? {
                all if all.value.text().as_deref() == Some("all") => Changes::InAnyColumn,
                columns => Changes::InColumns(expressions(&columns)?),
            }
        };
        let choices = [
            ("ignore", Deletes::Ignore),
            ("invalidate", Deletes::Invalidate),
            ("new_record", Deletes::NewRecord),
        ];
        let deletes = match settings.get("hard_deletes") {
            Some(chosen) => chosen.sql()?.choice(&choices)?,
            None if settings.flag("invalidate_hard_deletes")? == Some(true) => Deletes::Invalidate,
            None => Deletes::Ignore,
        };
        let name = |default: &str| match settings.within("snapshot_meta_column_names", default) {
            Some(name) => name.sql()?.identifier().map(|name| show_identifier(&name)),
            None => Ok(default.to_owned()),
        };
        Ok(Self {
            table: node.relation.clone(),
            adapter,
            target: if target.speaks(adapter.dialect) { target } else { Target::default() },
            key: expressions(&require(settings, "unique_key", at)?)?,
            changes,
            updated_at: sql("updated_at")?,
            deletes,
            open_until: sql("dbt_valid_to_current")?,
            names: Names {
                id: name("dbt_scd_id")?,
                updated_at: name("dbt_updated_at")?,
                from: name("dbt_valid_from")?,
                to: name("dbt_valid_to")?,
                is_deleted: name("dbt_is_deleted")?,
            },
        })
    }

    pub fn strategy(&self) -> Strategy {
        let Names { id, to, .. } = &self.names;
        let close = format!(
            "WHEN MATCHED AND {} THEN UPDATE SET {to} = source.{to}",
            self.is_open("target")
        );
        Strategy::UniqueKey {
            key: vec![id.clone()],
            when_matched: Some(close),
            merge_filter: None,
            kept: Vec::new(),
        }
    }

    fn is_open(&self, side: &str) -> String {
        let to = format!("{side}.{}", self.names.to);
        let until = self.open_until.as_ref().map(|until| format!(" OR {to} = ({until})"));
        format!("({to} IS NULL{})", until.unwrap_or_default())
    }

    /// A batch's query. `None` if that takes the columns of `query`, and they are not known.
    pub fn sql(
        &self,
        query: &Text,
        time: DateTime<Utc>,
        is_later: bool,
        columns: impl Fn() -> Option<Vec<String>>,
    ) -> Option<Text> {
        let now = format!("CAST('{}' AS timestamp)", timestamp(time));
        let at = self.updated_at.as_ref().unwrap_or(&now);
        let mut sql = query.replaced("WITH snapshotted AS (\n");
        sql.append(query);
        let versions =
            format!("SELECT *, {} FROM snapshotted", self.opening(&self.key, at, "False"));
        if !is_later {
            sql.push(&format!("\n)\n{versions}"));
            return Some(sql);
        }

        let Names { id, updated_at, from, is_deleted, .. } = &self.names;
        let quoted =
            || Some(columns()?.iter().map(|it| self.adapter.spell(it)).collect::<Vec<_>>());
        let watched = match &self.changes {
            Changes::LaterTime => Vec::new(),
            Changes::InColumns(columns) => columns.clone(),
            Changes::InAnyColumn => quoted()?,
        };
        // Keys and watched values may be expressions, so each side computes them under one name.
        let named = |prefix: &str, all: &[String]| -> String {
            all.iter().enumerate().map(|(n, it)| format!(", {it} AS {prefix}{n}")).collect()
        };
        let compared = named("key_", &self.key) + &named("value_", &watched);
        let same_key = (0..self.key.len()).map(|n| format!("seen.key_{n} = held.key_{n}"));
        let same_key = same_key.collect::<Vec<_>>().join(" AND ");
        let mut differs: Vec<_> = (0..watched.len())
            .map(|n| format!("seen.value_{n} IS DISTINCT FROM held.value_{n}"))
            .collect();
        differs.extend(watched.is_empty().then(|| "held.since < seen.since".into()));
        let mut gone = "seen.id IS NULL".to_owned();
        let mut flag = String::new();
        if self.deletes == Deletes::NewRecord {
            flag = format!(", {is_deleted} AS deleted");
            differs.push("held.deleted = 'True'".into());
            gone += " AND held.deleted IS DISTINCT FROM 'True'";
        }
        let differs = differs.join(" OR ");
        let closes = if self.deletes == Deletes::Ignore { "false" } else { &gone };
        let table = self.adapter.path(&self.table);
        let tail = if self.deletes == Deletes::NewRecord { ", NULL" } else { "" };
        sql.push(&format!(
            "
),
versions AS ({versions}),
seen AS (SELECT {id} AS id, {updated_at} AS since{compared} FROM versions),
held AS (SELECT {id} AS id, {from} AS since{flag}{compared} FROM {table} AS stored WHERE {open}),
closed AS (
  SELECT held.id, CASE WHEN seen.id IS NULL THEN {now} ELSE seen.since END AS until
  FROM held LEFT JOIN seen ON {same_key} WHERE seen.id IS NOT NULL AND ({differs}) OR {closes}
)
SELECT * FROM versions WHERE {id} IN (
  SELECT seen.id FROM seen LEFT JOIN held ON {same_key} WHERE held.id IS NULL OR {differs}
)
UNION ALL
SELECT snapshotted.*, closed.id, NULL, NULL, closed.until{tail} FROM closed LEFT JOIN snapshotted ON false",
            open = self.is_open("stored"),
        ));
        if self.deletes == Deletes::NewRecord {
            sql.push(&format!(
                "\nUNION ALL\nSELECT {}, {} FROM {table} WHERE {id} IN (
  SELECT held.id FROM held LEFT JOIN seen ON {same_key} WHERE {gone}\n)",
                quoted()?.join(", "),
                self.opening(std::slice::from_ref(id), &now, "True"),
            ));
        }
        Some(sql)
    }

    /// The added columns of a version of `key` that opens at `at`.
    fn opening(&self, key: &[String], at: &str, deleted: &str) -> String {
        let Names { id, updated_at, from, to, is_deleted } = &self.names;
        let parts = key.iter().map(String::as_str).chain([at]);
        let parts: Vec<_> =
            parts.map(|it| format!("coalesce(CAST({it} AS varchar), '')")).collect();
        // A NULL of the same type as the time.
        let never = format!("nullif({at}, {at})");
        let until =
            self.open_until.as_ref().map_or(never.clone(), |it| format!("coalesce({never}, {it})"));
        let flag = (self.deletes == Deletes::NewRecord)
            .then(|| format!(", CAST('{deleted}' AS text) AS {is_deleted}"));
        format!(
            "{} AS {id}, {at} AS {updated_at}, {at} AS {from}, {until} AS {to}{}",
            self.target.hash("md5", &parts.join(" || '|' || ")).unwrap_or_default(),
            flag.unwrap_or_default()
        )
    }
}
