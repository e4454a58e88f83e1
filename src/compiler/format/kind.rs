//! Reads `kind NAME (option value, …)`.

use super::header::{Header, expression};
use super::{Reader, partitions, timing};
use crate::compiler::incremental::{
    AutoRestatement, Detection, Incremental, OnChange, Scd, Strategy,
};
use crate::compiler::macros::Expander;
use crate::compiler::python::Part;
use crate::compiler::text::Text;
use crate::compiler::{Diagnostic, Kind, Target, tokens};

#[rustfmt::skip]
const INCREMENTAL: &[&str] = &[
    "auto_restatement_cron", "batch_concurrency", "batch_size", "dialect", "disable_restatement",
    "forward_only", "lookback", "on_additive_change", "on_destructive_change",
];
#[rustfmt::skip]
const SCD: &[&str] = &[
    "invalidate_hard_deletes", "time_data_type", "unique_key", "updated_at_name", "valid_from_name",
    "valid_to_name",
];
/// Each kind, with its options.
const KINDS: &[(&str, &[&[&str]])] = &[
    ("VIEW", &[&["materialized"]]),
    ("FULL", &[]),
    ("MANAGED", &[]),
    ("EMBEDDED", &[&["disable_restatement"]]),
    ("EXTERNAL", &[]),
    ("SEED", &[&["path", "batch_size", "csv_settings"]]),
    (
        "INCREMENTAL_BY_TIME_RANGE",
        &[INCREMENTAL, &["time_column", "auto_restatement_intervals", "partition_by_time_column"]],
    ),
    ("INCREMENTAL_BY_UNIQUE_KEY", &[INCREMENTAL, &["unique_key", "when_matched", "merge_filter"]]),
    ("INCREMENTAL_BY_PARTITION", &[INCREMENTAL]),
    ("INCREMENTAL_UNMANAGED", &[INCREMENTAL, &["insert_overwrite"]]),
    ("SCD_TYPE_2", &[INCREMENTAL, SCD, &["updated_at_as_valid_from"]]),
    ("SCD_TYPE_2_BY_TIME", &[INCREMENTAL, SCD, &["updated_at_as_valid_from"]]),
    ("SCD_TYPE_2_BY_COLUMN", &[INCREMENTAL, SCD, &["columns", "execution_time_as_valid_from"]]),
];
const SQL_OPTIONS: &[(&str, Part)] = &[
    ("columns", Part::Expression),
    ("merge_filter", Part::Expression),
    ("time_column", Part::Expression),
    ("time_data_type", Part::Type),
    ("unique_key", Part::Expression),
    ("when_matched", Part::Clauses),
];
const ON_CHANGE: [(&str, OnChange); 4] = [
    ("error", OnChange::Error),
    ("warn", OnChange::Warn),
    ("allow", OnChange::Allow),
    ("ignore", OnChange::Ignore),
];

/// A kind as it is written. A seed's file is still to be read.
pub enum Written<'r> {
    Kind(Kind),
    Seed(Header<'r>),
    External,
}

/// The kind of the model whose header is `model`.
pub fn read<'r>(
    reader: &Reader,
    model: &Header<'r>,
    expander: &mut Expander,
) -> Option<Written<'r>> {
    let report = model.report;
    let view = model.at.replaced("VIEW");
    let mut text = model.values.get("kind").unwrap_or(&view).clone();
    if text.as_str().starts_with('@') {
        text = report.keep(expander.expand(&text))?;
    }
    let (name, keys) = report.keep(text.call().and_then(|(name, _)| find(&name)))?;
    let mut options = Header::parse(&text, &keys.concat(), report)?;
    options.expand(expander, &[]);
    options.translate(expander, SQL_OPTIONS);
    options.default_to(&reader.config.defaults, &keys.concat());
    options.flag("materialized", false);
    Some(match name {
        "VIEW" => Written::Kind(Kind::View),
        "FULL" => Written::Kind(Kind::Full),
        "MANAGED" => Written::Kind(Kind::Managed),
        "EMBEDDED" => Written::Kind(Kind::Embedded),
        "EXTERNAL" => Written::External,
        "SEED" => Written::Seed(options),
        _ => {
            let strategy = strategy(name, &options, model, reader)?;
            Written::Kind(Kind::Incremental(Box::new(incremental(strategy, &options))))
        }
    })
}

fn find(name: &Text) -> Result<(&'static str, &'static [&'static [&'static str]]), Diagnostic> {
    let written = name.string()?.to_uppercase();
    KINDS.iter().copied().find(|(known, _)| *known == written).ok_or_else(|| {
        match written.as_str() {
            "CUSTOM" => name.error("a CUSTOM kind is a Python plug-in, which Assent cannot run"),
            _ => {
                let known = || KINDS.iter().map(|(known, _)| *known);
                name.error(format!("unknown kind `{written}`"))
                    .hint(format!("the kinds are {}", known().collect::<Vec<_>>().join(", ")))
                    .suggest(&written, known())
            }
        }
    })
}

fn strategy(name: &str, options: &Header, model: &Header, reader: &Reader) -> Option<Strategy> {
    let target = reader.target();
    let values =
        |list: &Text| partitions::values(list, target)?.map_or_else(|| expressions(list), Ok);
    Some(match name {
        "INCREMENTAL_BY_TIME_RANGE" => {
            options.flag("partition_by_time_column", true);
            let (column, format) =
                options.require("time_column", |value| match value.list().as_slice() {
                    [column] => Ok((column.identifier()?, None)),
                    [_, format] if format.as_str().starts_with('"') && target.ignores_case() => {
                        Err(format.expected("a format in single quotes"))
                    }
                    [column, format] => Ok((column.identifier()?, Some(format.string()?))),
                    _ => Err(value.expected("a column, or `(column, 'format')`")),
                })?;
            let format = format.or(reader.config.time_column_format.clone());
            Strategy::TimeRange { column, format: format.unwrap_or("%Y-%m-%d".into()) }
        }
        "INCREMENTAL_BY_UNIQUE_KEY" => Strategy::UniqueKey {
            when_matched: options.get("when_matched", when_matched),
            merge_filter: options.get("merge_filter", expression),
            key: options.require("unique_key", expressions)?,
            kept: Vec::new(),
        },
        "INCREMENTAL_BY_PARTITION" => {
            Strategy::Partition { by: model.require("partitioned_by", values)? }
        }
        "INCREMENTAL_UNMANAGED" if options.flag("insert_overwrite", false) => Strategy::Unmanaged {
            overwrite: Some(model.get("partitioned_by", values).unwrap_or_default()),
        },
        "INCREMENTAL_UNMANAGED" => Strategy::Unmanaged { overwrite: None },
        _ => Strategy::Scd(scd(options, target, name == "SCD_TYPE_2_BY_COLUMN")?),
    })
}

fn scd(options: &Header, target: Target, by_column: bool) -> Option<Scd> {
    let key = options.require("unique_key", expressions);
    let name = |key| options.get(key, Text::identifier).map(|name| target.fold(&name));
    let updated_at = name("updated_at_name");
    let detection = if by_column {
        let columns = options.require("columns", expressions)?;
        Detection::ByColumn {
            columns: Some(columns)
                .filter(|columns| !matches!(columns.as_slice(), [all] if all == "*")),
            updated_at,
            execution_time_as_valid_from: options.flag("execution_time_as_valid_from", false),
        }
    } else {
        Detection::ByTime {
            updated_at: updated_at.unwrap_or("updated_at".into()),
            updated_at_as_valid_from: options.flag("updated_at_as_valid_from", false),
        }
    };
    let time_type = options.get("time_data_type", |value| {
        let written = value.string().unwrap_or_else(|_| value.as_str().to_owned());
        target.data_type(&written).map_err(|message| value.error(message))
    });
    Some(Scd {
        key: key?,
        detection,
        valid_from: name("valid_from_name").unwrap_or("valid_from".into()),
        valid_to: name("valid_to_name").unwrap_or("valid_to".into()),
        invalidate_hard_deletes: options.flag("invalidate_hard_deletes", false),
        time_type: time_type.or_else(|| target.data_type("timestamp").ok())?,
    })
}

fn incremental(strategy: Strategy, options: &Header) -> Incremental {
    let keeps_history = matches!(strategy, Strategy::Scd(_) | Strategy::Unmanaged { .. });
    let by_partition = matches!(strategy, Strategy::Partition { .. });
    let forward_only = options.get("forward_only", |value| match value.boolean()? {
        false if by_partition => {
            Err(value.error("INCREMENTAL_BY_PARTITION is always forward-only"))
        }
        flag => Ok(flag),
    });
    let intervals = options.get("auto_restatement_intervals", Text::positive);
    let on_change =
        |key, default| options.get(key, |value| value.choice(&ON_CHANGE)).unwrap_or(default);
    Incremental {
        strategy,
        batch_size: options.get("batch_size", Text::positive),
        batch_concurrency: options.get("batch_concurrency", Text::positive),
        lookback: options.get("lookback", Text::count).unwrap_or(0),
        forward_only: forward_only.unwrap_or(keeps_history || by_partition),
        disable_restatement: options.flag("disable_restatement", keeps_history),
        on_destructive_change: on_change("on_destructive_change", OnChange::Error),
        on_additive_change: on_change("on_additive_change", OnChange::Allow),
        auto_restatement: options
            .get("auto_restatement_cron", timing::parse)
            .map(|cron| AutoRestatement { cron, intervals }),
    }
}

/// One expression or more. A lone string names a column.
fn expressions(value: &Text) -> Result<Vec<String>, Diagnostic> {
    let read = |item: &Text| match item.tokens().as_slice() {
        [only] => {
            expression(&tokens::string_value(only).map_or(item.clone(), |name| item.replaced(name)))
        }
        [first, second, ..]
            if first.identifier().is_some()
                && second.identifier().is_some()
                && !first.is_word("case") =>
        {
            Err(item.expected("a column or an expression"))
        }
        _ => expression(item),
    };
    let items = value.list();
    if items.is_empty() {
        return Err(value.expected("at least one column"));
    }
    items.iter().map(read).collect()
}

fn when_matched(value: &Text) -> Result<String, Diagnostic> {
    let tokens = value.tokens();
    let clauses = tokens::inside(&tokens).unwrap_or(&tokens);
    match tokens::after(clauses, "when matched") {
        Some(_) => expression(&value.covering(clauses)),
        None => Err(value.expected("`(WHEN MATCHED THEN UPDATE SET target.a = source.a)`")),
    }
}
