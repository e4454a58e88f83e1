//! Finds what columns models would have, without building them.

use std::collections::{BTreeMap, BTreeSet};

use super::Result;
use crate::compiler::name::quote_identifier;
use crate::compiler::{Column, Context, Model, Name};
use crate::domain::lineup::{self, Lineup, When};
use crate::domain::{DateTime, words};
use crate::warehouse::{Login, Probe, Warehouse};

pub type Shapes<'a> = BTreeMap<&'a Name, std::result::Result<Vec<Column>, String>>;

/// The columns of the tables of `wanted`, or why they cannot be known. Models that `lineup` has
/// no snapshot of are described in turn, parents first.
pub async fn describe<'a>(
    warehouse: &dyn Warehouse,
    lineup: &'a Lineup,
    wanted: &[&Name],
    time: DateTime,
) -> Result<Shapes<'a>> {
    if wanted.is_empty() {
        return Ok(Shapes::new());
    }
    let graph = &lineup.code.project.graph;
    let mut needed: BTreeSet<&Name> = wanted.iter().copied().collect();
    for model in graph.order().iter().rev() {
        if needed.contains(model) {
            needed.extend(
                graph.parents(model).into_iter().filter(|parent| lineup.relation(parent).is_none()),
            );
        }
    }
    let models: Vec<_> =
        lineup.code.models().filter(|model| needed.contains(&model.name)).collect();
    let scratch: BTreeMap<_, _> =
        models.iter().enumerate().map(|(at, m)| (&m.name, warehouse.scratch_name(at))).collect();
    let probes = models.iter().map(|model| {
        // A model that reads itself has no scratch view yet, and so reads what has its name today.
        let scratch = |name: &Name| scratch.get(name).filter(|_| *name != model.name);
        let relations = |name: &Name| scratch(name).or(lineup.relation(name)).map(Name::sql);
        probe(lineup, model, &When::at(time).context(&relations, ""))
    });
    let probes: Vec<_> = probes.collect();
    let described = warehouse.describe(Login::Builder, &probes).await?;
    Ok(models.iter().map(|model| &model.name).zip(described).collect())
}

fn probe(lineup: &Lineup, model: &Model, context: &Context) -> Probe {
    let null = |name: &str, data_type: &str| {
        format!("CAST(NULL AS {data_type}) AS {}", quote_identifier(name))
    };
    let this_model = model.name.sql();
    let rendered = lineup.code.project.render(
        model,
        &Context { this_model: &this_model, interval: context.interval.clone(), ..*context },
    );
    // A model that cannot be rendered fails in the warehouse as an empty query would, and properly when it is built.
    let rendered = rendered.unwrap_or_default();
    let added = lineup::added_columns(model)
        .into_iter()
        .map(|column| format!(", {}", null(&column.name, &column.data_type)));
    let own = match model.declared_columns.as_slice() {
        [] => rendered.query.unwrap_or_default(),
        declared => format!(
            "SELECT {}",
            words::list(declared.iter().map(|c| null(&c.name, &c.data_type)), ", ")
        ),
    };
    Probe {
        pre: rendered.pre,
        query: format!("SELECT *{} FROM (\n{own}\n) AS model", added.collect::<String>()),
    }
}
