//! The swap. No transaction spans several views, so it is decided at one stroke in the books, and
//! then carried out step by step until it is over, by whoever finds it unfinished.
//!
//! A view that keeps its columns is first *armed*: it reads its old relation unless the table of
//! pointers has the swap's row, and its new one if it has. Adding that row is one Iceberg commit,
//! which switches all of them at once. Then each is given its plain query again.

use std::collections::BTreeSet;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::{join_all, try_join_all};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::client::Effect;
use super::journal::{Entry, Lease, Scope};
use super::{Trino, removal, scratch, survey};
use crate::compiler::name::{RESERVED_PREFIX, quote_identifier, quote_literal};
use crate::compiler::{Column, Name};
use crate::domain::abilities::Caveat;
use crate::domain::job::Fence;
use crate::domain::swap::{Marker, Swap, View, ViewChange};
use crate::domain::words;
use crate::failure;
use crate::warehouse::postgres::bookkeeping;
use crate::warehouse::postgres::session::Session;
use crate::warehouse::{Error, Pending, Removal, Result, RowPatch, Turnover, refusal};

/// Time for the queries that are being planned to have read all their views and the pointer.
const GRACE: Duration = Duration::from_secs(2);

/// Each statement is safe to repeat. A step's lists run side by side, and each list in order.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Run(Vec<Vec<String>>),
    /// The swap goes on without what Trino refuses.
    Try(Vec<Vec<String>>),
    Pause,
}

pub struct Decided {
    warehouse: Trino,
    session: Session,
    lease: Lease,
    entry: Entry,
}

pub async fn swap(warehouse: &Trino, fence: Fence, turnover: Turnover<'_>) -> Result<Decided> {
    let Turnover { swap, patches, clearings, from, to } = turnover;
    let tables = patches.iter().map(|it| &it.table).chain(clearings.iter().map(|it| &it.table));
    let environment = Some(swap.environment);
    let scope = Scope { tables: tables.collect(), environment, is_swap: true, ..Scope::default() };
    warehouse.settle(&scope).await?;
    let (changes, obstacles) = survey::survey(warehouse, swap).await?;
    if !obstacles.is_empty() {
        return Err(Error::Obstructed(obstacles));
    }
    let pointers = Name::new(warehouse.naming.records_schema(), "pointers");
    rehearse(warehouse, swap, &changes, &pointers).await?;
    let mut rewrites = vec![];
    for patch in patches.iter().filter(|patch| patch.removal != Removal::Nothing) {
        let RowPatch { table, removal, rows, .. } = patch;
        rehearse_patch(warehouse, patch).await?;
        rewrites
            .push((patch, removal::replacement(&warehouse.publisher, table, removal, rows).await?));
    }
    let (lease, entry) = (Lease::new(), Entry::Swap(steps(&changes, &rewrites, &pointers)));

    let mut session = warehouse.begin_alone(fence, &scope).await?;
    let marker = Marker { environment: swap.environment, plan: from };
    bookkeeping::move_marker(&mut session, marker, to.map(|plan| (swap.project, plan))).await?;
    survey::hold_names(&mut session, swap).await?;
    for patch in patches {
        bookkeeping::record_patch(&mut session, patch).await?;
    }
    bookkeeping::clear(&mut session, clearings).await?;
    bookkeeping::record_names(&mut session, swap).await?;
    lease.enter(&mut session, fence.job, &scope, &entry).await?;
    session.script("SET LOCAL idle_in_transaction_session_timeout = '3s'").await?;
    Ok(Decided { warehouse: warehouse.clone(), session, lease, entry })
}

#[async_trait]
impl Pending for Decided {
    async fn commit(self: Box<Self>) -> Result<()> {
        let Self { warehouse, mut session, lease, entry } = *self;
        failure::point("swap.pending");
        session.commit().await?;
        drop(session);
        failure::point("swap.committed");
        match &entry {
            Entry::Swap(steps) => {
                warehouse.holding(lease, carry_out(&warehouse, lease, steps, 0)).await
            }
            Entry::Publish(_) => Ok(()),
        }
    }
}

/// Once a swap is decided there is no way back, so what could refuse it is tried before.
async fn rehearse(
    warehouse: &Trino,
    swap: &Swap,
    changes: &[&ViewChange],
    pointers: &Name,
) -> Result<()> {
    let client = &warehouse.publisher;
    let made = || changes.iter().filter_map(|change| Some((&change.name, change.after.as_ref()?)));
    let schemas: BTreeSet<_> = made().map(|(name, _)| &name.schema).collect();
    let rights = schemas.into_iter().map(|schema| async move {
        let probe =
            Name::new(schema, format!("{RESERVED_PREFIX}_{}", swap.environment.0.simple())).sql();
        client.write(&format!("CREATE SCHEMA IF NOT EXISTS {}", quote_identifier(schema))).await?;
        client.write(&format!("CREATE OR REPLACE VIEW {probe} AS SELECT 1 AS probe")).await?;
        client.write(&format!("DROP VIEW {probe}")).await
    });
    let queries =
        made().map(|(_, view)| async move { super::query::columns(client, &query(view)).await });
    tokio::try_join!(try_join_all(Vec::from_iter(rights)), try_join_all(Vec::from_iter(queries)))?;
    if !armed(changes).is_empty() {
        let columns = "swap varchar, switched_at timestamp(6) with time zone";
        client.write(&format!("CREATE TABLE IF NOT EXISTS {} ({columns})", pointers.sql())).await?;
    }
    Ok(())
}

/// Rows that were built batch by batch go in by one statement, which may be too many partitions.
async fn rehearse_patch(warehouse: &Trino, patch: &RowPatch) -> Result<()> {
    let (client, RowPatch { table, removal, rows, .. }) = (&warehouse.publisher, patch);
    let with = &removal::properties(client, table).await?;
    if !with.contains("partitioning =") {
        return Ok(());
    }
    let tried = scratch::with_table(warehouse, |twin| async move {
        let create =
            format!("CREATE TABLE {} {with} AS TABLE {} WITH NO DATA", twin.sql(), table.sql());
        client.write(&create).await?;
        client.write(&removal::replacement(client, &twin, removal, rows).await?).await
    });
    let refused =
        |cause| Error::Refused(format!("the restated rows cannot be put into {table}: {cause}"));
    refusal(tried.await)?.map(drop).map_err(refused)
}

/// The views that the pointer switches, each as it was and as it will be. One alone needs no pointer.
fn armed<'a>(changes: &[&'a ViewChange]) -> Vec<(&'a Name, &'a View, &'a View)> {
    let armed = changes.iter().filter_map(|change| {
        let (before, after) = change.before.as_ref().zip(change.after.as_ref())?;
        let keeps_columns = before.columns.iter().all(|column| after.columns.contains(column));
        (before.relation != after.relation && keeps_columns).then_some((
            &change.name,
            before,
            after,
        ))
    });
    Some(Vec::from_iter(armed)).filter(|armed| armed.len() > 1).unwrap_or_default()
}

fn steps(changes: &[&ViewChange], rewrites: &[(&RowPatch, String)], pointers: &Name) -> Vec<Step> {
    let (armed, pointers, id) = (armed(changes), pointers.sql(), Uuid::new_v4());
    let is_switched = format!("EXISTS (SELECT 1 FROM {pointers} WHERE swap = '{id}')");
    let arm = armed.iter().map(|(name, before, after)| {
        let [old, new] = [before, after].map(|view| select(&before.columns, &view.relation));
        let query = format!("{old} WHERE NOT {is_switched} UNION ALL {new} WHERE {is_switched}");
        vec![define(name, before, &query)]
    });
    let set_aside = rewrites.iter().map(|(RowPatch { table, displaced, removal, .. }, _)| {
        let rows = format!("SELECT * FROM {} AS old WHERE {}", table.sql(), removal.takes());
        vec![format!("CREATE TABLE IF NOT EXISTS {} AS {rows}", displaced.sql())]
    });
    let switch = format!("INSERT INTO {pointers} VALUES ('{id}', current_timestamp)");
    let plainly = |is_armed: bool| {
        let chosen =
            changes.iter().filter(|it| armed.iter().any(|arm| *arm.0 == it.name) == is_armed);
        let statement = |change: &&ViewChange| match &change.after {
            Some(view) => vec![define(&change.name, view, &query(view))],
            None => vec![format!("DROP VIEW IF EXISTS {}", change.name.sql())],
        };
        Step::Run(chosen.map(statement).collect())
    };
    let drop_rows =
        |(patch, _): &(&RowPatch, _)| vec![format!("DROP TABLE IF EXISTS {}", patch.rows.sql())];

    let mut steps = vec![Step::Run(set_aside.collect())];
    // An old relation that no longer works must not keep its replacement out.
    let with_pointer = |steps: Vec<Step>| steps.into_iter().filter(|_| !armed.is_empty());
    steps.extend(with_pointer(vec![Step::Try(arm.collect()), Step::Pause]));
    steps.push(Step::Run(rewrites.iter().map(|(_, sql)| vec![sql.clone()]).collect()));
    steps.extend(with_pointer(vec![Step::Run(vec![vec![switch]])]));
    steps.push(plainly(false));
    steps.extend(with_pointer(vec![Step::Pause, plainly(true)]));
    steps.push(Step::Try(changes.iter().map(|change| comments(change)).collect()));
    steps.push(Step::Try(rewrites.iter().map(drop_rows).collect()));
    steps.retain(|step| !matches!(step, Step::Run(lists) | Step::Try(lists) if lists.iter().all(Vec::is_empty)));
    steps
}

/// Takes the steps after the first `done`.
pub async fn carry_out(warehouse: &Trino, lease: Lease, steps: &[Step], done: usize) -> Result<()> {
    for (at, step) in steps.iter().enumerate().skip(done) {
        let run = |list| run(warehouse, lease, list);
        let outcomes = match step {
            Step::Run(lists) | Step::Try(lists) => {
                join_all(Vec::from_iter(lists.iter().map(Vec::as_slice).map(run))).await
            }
            Step::Pause => {
                tokio::time::sleep(GRACE).await;
                vec![]
            }
        };
        for error in outcomes.into_iter().filter_map(Result::err) {
            match (step, error) {
                (Step::Try(_), Error::Refused(cause)) => tracing::warn!(cause, "the swap goes on"),
                (
                    _,
                    Error::Refused(cause) | Error::Exhausted(cause) | Error::Unavailable(cause),
                ) => {
                    let message =
                        format!("a swap is under way, and goes on once this passes: {cause}");
                    return Err(Error::Unavailable(message));
                }
                (_, other) => return Err(other),
            }
        }
        failure::point(&format!("journal.step{at}"));
        warehouse.advance(lease, at + 1).await?;
    }
    lease.strike_out(&mut warehouse.books.session().await?).await
}

async fn run(warehouse: &Trino, lease: Lease, statements: &[String]) -> Result<()> {
    for sql in statements {
        let query = warehouse.publisher.post(&lease.tagged(sql), Effect::Writes).await?;
        // At the last moment before it starts, as a later swap may have changed the view by now.
        warehouse.renew(lease).await?;
        query.uncancellable().finish().await?;
    }
    Ok(())
}

/// The query of an environment's view, between swaps.
pub fn query(view: &View) -> String {
    select(&view.columns, &view.relation)
}

fn select(columns: &[Column], relation: &Name) -> String {
    let names = columns.iter().map(|column| quote_identifier(&column.name));
    format!("SELECT {} FROM {}", words::list(names, ", "), relation.sql())
}

fn define(name: &Name, view: &View, query: &str) -> String {
    let comment = view.description.iter().map(|text| format!(" COMMENT {}", quote_literal(text)));
    format!("CREATE OR REPLACE VIEW {}{} AS {query}", name.sql(), String::from_iter(comment))
}

fn comments(ViewChange { name, after, .. }: &ViewChange) -> Vec<String> {
    let described = after.iter().flat_map(|view| &view.column_descriptions);
    let comment = |(column, text): (&String, &String)| {
        format!(
            "COMMENT ON COLUMN {}.{} IS {}",
            name.sql(),
            quote_identifier(column),
            quote_literal(text)
        )
    };
    described.map(comment).collect()
}

/// Names what does not change at the same instant as the rest.
pub fn caveats(swap: &Swap, patched: &[&Name]) -> Vec<Caveat> {
    let relation = |view: &Option<View>| view.as_ref().map(|view| view.relation.clone());
    let moving = swap.changes.iter().filter(|it| relation(&it.before) != relation(&it.after));
    let moving = Vec::from_iter(moving);
    let armed = armed(&moving);
    let apart = moving.iter().filter(|it| armed.iter().all(|arm| *arm.0 != it.name));
    let apart = Vec::from_iter(apart.map(|change| &change.model).chain(patched.iter().copied()));
    if apart.is_empty() || apart.len() + armed.len() < 2 {
        return vec![];
    }
    let message = format!(
        "A query may see part of this release, for some seconds or until a crashed swap is finished: \
         {} cannot change at the same instant as the other models that it changes.",
        words::some_names(apart)
    );
    vec![Caveat { promise: 2, message }]
}
