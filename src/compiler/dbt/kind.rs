//! The kind that gives a materialization's rows.

use super::model::{Values, literal};
use super::node::{Node, Resource};
use super::reading::Reading;
use super::seed;
use super::settings::{Setting, Settings};
use super::snapshot::Snapshot;
use crate::compiler::format::header::expression;
use crate::compiler::incremental::{Incremental, OnChange, Strategy};
use crate::compiler::lexer::{self, Token};
use crate::compiler::text::Text;
use crate::compiler::{Diagnostic, Kind};

pub struct Materialized {
    pub kind: Kind,
    pub snapshot: Option<Box<Snapshot>>,
    pub is_microbatch: bool,
}

/// A microbatch model's schedule goes into `header`.
pub fn read(
    reading: &Reading,
    node: &Node,
    header: &mut Values,
) -> Result<Materialized, Diagnostic> {
    let settings = &node.settings;
    let plain = |kind| Materialized { kind, snapshot: None, is_microbatch: false };
    let at = settings.get("materialized").map_or(node.at.clone(), |setting| setting.at);
    let name = node.materialized();
    let own =
        reading.engine.library.get(&reading.project().name, &format!("materialization {name}"));
    if let Some(own) = own {
        let message =
            format!("Assent cannot run the materialization `{name}` of {}", own.source.path());
        return Err(at.error(message));
    }
    Ok(match (node.resource, name.as_str()) {
        (Resource::Seed, _) => plain(Kind::Seed(seed::read(reading, node)?)),
        (Resource::Snapshot, _) => {
            let snapshot =
                Snapshot::read(node, reading.engine.target.adapter, reading.reader.target())?;
            let options = Incremental {
                disable_restatement: true,
                on_additive_change: OnChange::Allow,
                ..batches(snapshot.strategy(), settings)?
            };
            Materialized {
                snapshot: Some(snapshot.into()),
                ..plain(Kind::Incremental(Box::new(options)))
            }
        }
        (_, "view") => plain(Kind::View),
        (_, "table") => plain(Kind::Full),
        (_, "ephemeral") => plain(Kind::Embedded),
        (_, "materialized_view" | "dynamic_table") => plain(Kind::Managed),
        (_, "incremental") => {
            let is_microbatch =
                settings.text("incremental_strategy")?.as_deref() == Some("microbatch");
            let by_time = settings.get("time_column").filter(|_| !is_microbatch);
            let strategy = by_time.map_or_else(
                || strategy(reading, node, &at),
                |column| time_range(&column, settings, header),
            )?;
            let mut options = batches(strategy, settings)?;
            if is_microbatch {
                microbatch(settings, &at, &mut options, header)?;
            }
            Materialized { is_microbatch, ..plain(Kind::Incremental(Box::new(options))) }
        }
        _ => {
            let known = ["ephemeral", "incremental", "materialized_view", "table", "view"];
            let error = at.error(format!("Assent cannot run the materialization `{name}`"));
            return Err(error.hint(format!("it has {}", known.join(", "))).suggest(&name, known));
        }
    })
}

/// As in dbt, a change keeps the table, and only a restatement builds it afresh.
fn batches(strategy: Strategy, settings: &Settings) -> Result<Incremental, Diagnostic> {
    use OnChange::{Allow, Error, Ignore};
    let choices = [
        ("ignore", (Ignore, Ignore)),
        ("fail", (Error, Error)),
        ("append_new_columns", (Ignore, Allow)),
        ("sync_all_columns", (Allow, Allow)),
    ];
    let chosen = settings.get("on_schema_change").map(|it| it.sql()?.choice(&choices));
    let (on_destructive_change, on_additive_change) =
        chosen.transpose()?.unwrap_or((Ignore, Ignore));
    Ok(Incremental {
        strategy,
        batch_size: None,
        batch_concurrency: None,
        lookback: 0,
        forward_only: true,
        disable_restatement: settings.flag("full_refresh")? == Some(false),
        on_destructive_change,
        on_additive_change,
        auto_restatement: None,
    })
}

/// Columns or expressions. One string may list several.
pub fn expressions(setting: &Setting) -> Result<Vec<String>, Diagnostic> {
    let items: Result<Vec<_>, _> = setting.items().iter().map(Setting::sql).collect();
    items?.iter().flat_map(Text::list).map(|item| expression(&item)).collect()
}

fn strategy(reading: &Reading, node: &Node, at: &Text) -> Result<Strategy, Diagnostic> {
    let settings = &node.settings;
    let key = settings.get("unique_key").map_or(Ok(Vec::new()), |key| expressions(&key))?;
    let predicates = settings.get("incremental_predicates").or(settings.get("predicates"));
    let predicates = predicates.map(|it| it.items()).unwrap_or_default();
    let mut conditions = predicates.iter().map(predicate).collect::<Result<Vec<_>, _>>()?;
    let written = settings.get("incremental_strategy").map(|it| it.sql()).transpose()?;
    let deletes =
        ["postgres", "redshift", "duckdb"].contains(&reading.engine.target.adapter.dialect);
    let default = if deletes { "delete+insert" } else { "merge" };
    Ok(match written.as_ref().map(Text::as_str).filter(|it| *it != "default").unwrap_or(default) {
        "microbatch" if key.is_empty() => {
            let column = require(settings, "event_time", at)?.sql()?.identifier()?;
            Strategy::TimeRange { column, format: "%Y-%m-%d".into() }
        }
        "insert_overwrite" => {
            let by = settings.get("partition_by").map(|by| partitions(&by)).transpose()?;
            Strategy::Unmanaged { overwrite: Some(by.unwrap_or_default()) }
        }
        "append" => Strategy::Unmanaged { overwrite: None },
        "delete+insert" | "merge" if key.is_empty() => Strategy::Unmanaged { overwrite: None },
        "delete+insert" => {
            let filter = (!conditions.is_empty()).then(|| conditions.join(" AND "));
            Strategy::DeleteInsert { key, filter }
        }
        "merge" | "microbatch" => {
            // dbt compares keys with `=`, so that a NULL matches nothing.
            conditions.extend(key.iter().map(|part| match lexer::lone_identifier(part) {
                Some(_) => format!("source.{part} IS NOT NULL"),
                None => format!("(SELECT {part} FROM (SELECT source.*) AS source) IS NOT NULL"),
            }));
            let columns = |key| settings.get(key).map_or(Ok(Vec::new()), |it| expressions(&it));
            let updated = columns("merge_update_columns")?;
            let updated: Vec<_> = updated.iter().map(|it| format!("{it} = source.{it}")).collect();
            let kept = columns("merge_exclude_columns")?;
            Strategy::UniqueKey {
                key,
                when_matched: (!updated.is_empty())
                    .then(|| format!("WHEN MATCHED THEN UPDATE SET {}", updated.join(", "))),
                merge_filter: Some(conditions.join(" AND ")),
                kept: kept
                    .iter()
                    .filter_map(|it| lexer::lone_identifier(it).map(String::from))
                    .collect(),
            }
        }
        other => {
            let error =
                written.as_ref().unwrap_or(at).error(format!("Assent has no strategy `{other}`"));
            return Err(
                error.hint("it has append, delete+insert, insert_overwrite, merge and microbatch")
            );
        }
    })
}

/// As SQLMesh builds a dbt model that has a `time_column`.
fn time_range(
    column: &Setting,
    settings: &Settings,
    header: &mut Values,
) -> Result<Strategy, Diagnostic> {
    header.insert("start", literal(&require(settings, "start", &column.at)?.sql()?));
    let name = column.get("column").unwrap_or(column.clone()).sql()?.identifier()?;
    let format = column.get("format").map_or(Ok("%Y-%m-%d".into()), |it| it.text())?;
    Ok(Strategy::TimeRange { column: name, format })
}

/// Columns, or BigQuery's map of a field and the unit to which it is cut.
fn partitions(by: &Setting) -> Result<Vec<String>, Diagnostic> {
    let Some(field) = by.get("field") else { return expressions(by) };
    if by.get("range").is_some() {
        return Err(by.at.error("partitions by a range of numbers cannot be overwritten"));
    }
    let unit = by.get("granularity").map_or(Ok(by.at.replaced("day")), |unit| unit.sql())?;
    Ok(vec![format!("date_trunc({}, {})", literal(&unit).as_str(), expression(&field.sql()?)?)])
}

/// With the merge's two sides under the names that they have here.
fn predicate(setting: &Setting) -> Result<String, Diagnostic> {
    let sql = setting.sql()?;
    let (mut renamed, mut copied) = (sql.replaced(""), 0);
    let side = |token: &Token| match token.identifier()?.to_lowercase().as_str() {
        "dbt_internal_dest" => Some((token.span(), "target")),
        "dbt_internal_source" => Some((token.span(), "source")),
        _ => None,
    };
    for (span, name) in sql.tokens().iter().filter_map(side) {
        renamed.copy(&sql, copied..span.start);
        renamed.push(name);
        copied = span.end;
    }
    renamed.copy(&sql, copied..sql.as_str().len());
    Ok(format!("({})", expression(&renamed)?))
}

fn microbatch(
    settings: &Settings,
    at: &Text,
    options: &mut Incremental,
    header: &mut Values,
) -> Result<(), Diagnostic> {
    require(settings, "event_time", at)?;
    let unit = require(settings, "batch_size", at)?.sql()?;
    let daily = ["day", "month", "year"].map(|unit| (unit, "'@daily'"));
    let cron = unit.choice(&[&daily[..], &[("hour", "'@hourly'")]].concat())?;
    header.extend([
        ("start", literal(&require(settings, "begin", at)?.sql()?)),
        ("interval_unit", literal(&unit)),
        ("cron", unit.replaced(cron)),
        ("allow_partials", unit.replaced("true")),
    ]);
    let lookback = settings.get("lookback").map_or(Ok(1), |it| it.sql()?.count())?;
    // dbt counts back from the batch that is under way, and Assent from the one that has just ended.
    (options.batch_size, options.lookback) = (Some(1), lookback.saturating_sub(1));
    Ok(())
}

pub fn require(settings: &Settings, key: &str, at: &Text) -> Result<Setting, Diagnostic> {
    settings.get(key).ok_or_else(|| at.error(format!("the config needs `{key}`")))
}
