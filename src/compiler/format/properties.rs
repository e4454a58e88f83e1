//! Digests a header, and says which of its properties decide rows.

use super::header::Header;
use crate::compiler::incremental::Incremental;
use crate::compiler::text::Text;
use crate::compiler::{Digest, Kind, Model, Name, tokens};

/// Properties that Assent has no use for, or that others read, and that count as they are written.
#[rustfmt::skip]
const AS_WRITTEN: &[&str] = &[
    "clustered_by", "formatting", "gateway", "grants_target_layer", "ignored_rules",
    "optimize_query", "partitioned_by", "physical_properties", "physical_schema_override",
    "physical_version", "project", "retention", "session_properties", "storage_format",
    "table_format", "table_properties", "virtual_properties",
];

/// Goes by what the header means, so that another spelling changes nothing.
pub fn record(model: &mut Model, header: &Header) {
    let keys = |keys: &[Vec<String>]| Digest::of_parts(keys.iter().map(Digest::of_parts));
    let schedule = &model.schedule;
    let debug = |value: &dyn std::fmt::Debug| Digest::of(format!("{value:?}"));
    let data = &mut model.data_properties;
    let metadata = &mut model.metadata_properties;
    metadata.extend([
        ("owner", Digest::of_parts(&model.owner)),
        ("tags", Digest::of_parts(&model.tags)),
        ("grain", keys(&model.grains)),
        ("references", keys(&model.references)),
        ("cron", Digest::of_parts([schedule.cron.as_str(), schedule.zone.name()])),
        ("start", debug(&schedule.start)),
        ("end", debug(&schedule.end)),
        ("allow_partials", debug(&schedule.allow_partials)),
        ("depends_on", Digest::of_parts(model.depends_on.iter().map(Name::sql))),
    ]);
    if !model.signals.is_empty() {
        metadata.insert("signals", Digest::of_parts(model.signals.iter().map(|it| it.fingerprint)));
    }
    for (key, value) in header.values.iter().filter(|(key, _)| AS_WRITTEN.contains(key)) {
        metadata.insert(key, Digest::of(tokens::normalise(value.as_str())));
    }

    data.insert("kind", Digest::of(model.kind.name()));
    if model.program.is_some() && model.kind.is_refreshed() {
        data.insert("start", debug(&(schedule.start, schedule.end)));
    }
    data.extend(header.get("stamp", Text::string).map(|stamp| ("stamp", Digest::of(stamp))));
    if !model.declared_columns.is_empty() {
        let columns =
            model.declared_columns.iter().flat_map(|column| [&column.name, &column.data_type]);
        data.insert("columns", Digest::of_parts(columns));
    }
    match &model.kind {
        Kind::Incremental(incremental) => {
            let Incremental {
                strategy,
                lookback,
                batch_size,
                batch_concurrency,
                forward_only,
                disable_restatement,
                on_destructive_change,
                on_additive_change,
                auto_restatement,
            } = &**incremental;
            let restatement = auto_restatement.as_ref().map(|it| (it.cron.as_str(), it.intervals));
            metadata.extend([
                ("batches", debug(&(batch_size, batch_concurrency))),
                ("forward_only", debug(forward_only)),
                ("disable_restatement", debug(disable_restatement)),
                ("on_destructive_change", debug(on_destructive_change)),
                ("on_additive_change", debug(on_additive_change)),
                ("auto_restatement", debug(&restatement)),
            ]);
            data.insert("kind", debug(&(strategy, lookback)));
            data.insert("interval_unit", debug(&schedule.unit));
        }
        _ if header.values.contains_key("interval_unit") => {
            metadata.insert("interval_unit", debug(&schedule.unit));
        }
        _ => {}
    }
}
