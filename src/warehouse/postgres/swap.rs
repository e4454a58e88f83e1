//! The swap: every view of a release, and the marker, in one transaction.

use std::collections::BTreeSet;

use async_trait::async_trait;
use serde_json::json;

use super::session::Session;
use super::survey::{Method, Step, Survey, survey};
use super::{Postgres, bookkeeping, handover, patch, policy, view};
use crate::compiler::Name;
use crate::compiler::name::{DEFAULT_SCHEMA, quote_identifier, quote_literal};
use crate::domain::job::Fence;
use crate::domain::swap::{Marker, Swap, View, ViewChange};
use crate::domain::words;
use crate::failure;
use crate::warehouse::{Error, Pending, Result, Turnover, refusal};

pub async fn swap(warehouse: &Postgres, fence: Fence, turnover: Turnover<'_>) -> Result<Session> {
    let Turnover { swap, patches, clearings, from, to } = turnover;
    let mut session = warehouse.begin_fenced(fence).await?;
    let marker = Marker { environment: swap.environment, plan: from };
    bookkeeping::move_marker(&mut session, marker, to.map(|plan| (swap.project, plan))).await?;
    let mut found = clear_survey(&mut session, swap).await?;
    // Row work can be long, so it comes before the locks that hold readers up.
    for row_patch in patches {
        patch::apply(warehouse, &mut session, row_patch).await?;
    }
    bookkeeping::clear(&mut session, clearings).await?;
    handover::hold(&mut session, swap).await?;
    failure::point("swap.patched");

    lock(&mut session, &locks(swap, &found)).await?;
    failure::point("swap.locked");
    // Now nothing new can come to depend on what will leave its name, so look once more.
    if found.steps.iter().any(|it| matches!(it.method, Method::Recreate | Method::TakeOver { .. }))
    {
        found = clear_survey(&mut session, swap).await?;
    }
    let rebinding = found.bound.prepare(&mut session).await?;
    session.script(&handover::make_room(swap)).await?;
    apply(&mut session, &found).await?;
    rebinding.apply(&mut session).await?;
    bookkeeping::record_names(&mut session, swap).await?;
    Ok(session)
}

#[async_trait]
impl Pending for Session {
    async fn commit(mut self: Box<Self>) -> Result<()> {
        failure::point("swap.pending");
        Session::commit(&mut self).await.inspect(|()| failure::point("swap.committed"))
    }
}

async fn clear_survey<'a>(session: &mut Session, swap: &'a Swap) -> Result<Survey<'a>> {
    let survey = survey(session, swap).await?;
    if survey.obstacles.is_empty() { Ok(survey) } else { Err(Error::Obstructed(survey.obstacles)) }
}

/// Each view that will change, with its owner as SQL. Readers lock from the top down; so do we.
fn locks(swap: &Swap, survey: &Survey) -> Vec<(Name, String)> {
    let theirs = survey.dependents.iter().rev().filter_map(|dependent| dependent.view());
    let ours = survey
        .steps
        .iter()
        .filter(|step| !matches!(step.method, Method::Create | Method::TakeOver { .. }));
    theirs
        .map(|(name, owner)| (name, quote_identifier(owner)))
        .chain(survey.bound.locks())
        .chain(handover::locks(swap))
        .chain(ours.map(|step| (step.change.name.clone(), "CURRENT_USER".into())))
        .collect()
}

/// Takes every lock before changing anything. Giving a view to its own owner locks it without,
/// as `LOCK` would, locking the tables under it. The swap stops waiting for locks well before a
/// reader's deadlock check, at one second, could pick that reader as its victim. From then on it
/// takes only those that are free, however many there are.
/// Should this process stall with the locks, the server takes them back.
pub async fn lock(session: &mut Session, locks: &[(Name, String)]) -> Result<()> {
    let alter = |(view, owner): &(Name, String)| {
        quote_literal(&format!("ALTER TABLE {} OWNER TO {owner}", view.sql()))
    };
    let block = format!(
        "DECLARE locking text;
         BEGIN FOREACH locking IN ARRAY ARRAY[{}]::text[] LOOP
             IF clock_timestamp() > statement_timestamp() + interval '450ms' THEN
                 SET LOCAL lock_timeout = '1ms';
             END IF;
             EXECUTE locking;
         END LOOP; END",
        words::list(locks.iter().map(alter), ", ")
    );
    let brief = "SET LOCAL lock_timeout = '50ms'";
    let script = format!(
        "SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = '3s';
         {brief}; DO {}; {brief}",
        quote_literal(&block)
    );
    match session.script(&script).await {
        Ok(()) => Ok(()),
        Err(Error::Unavailable(_)) => {
            session.roll_back().await?;
            Err(Error::Busy(blockers(session, locks).await?))
        }
        Err(other) => Err(other),
    }
}

async fn blockers(session: &mut Session, locks: &[(Name, String)]) -> Result<Vec<String>> {
    let sql = "
        SELECT DISTINCT to_jsonb(format('process %s of %s, which is reading %s',
                                        l.pid, a.usename, l.relation::regclass))
        FROM pg_locks l JOIN pg_stat_activity a USING (pid)
        WHERE l.granted AND l.database = a.datid AND a.datname = current_database()
          AND l.relation IN (SELECT to_regclass(jsonb_array_elements_text($1)))
        LIMIT 5";
    session.fetch(sql, &locks.iter().map(|(view, _)| json!(view.sql())).collect()).await
}

async fn apply(session: &mut Session, survey: &Survey<'_>) -> Result<()> {
    let mut theirs = vec![];
    for (name, owner) in survey.dependents.iter().filter_map(|dependent| dependent.view()) {
        theirs.push((view::save(session, &name).await?, name, owner));
    }
    let schemas = survey.new_schemas.iter().map(|schema| quote_identifier(schema));
    let mut script: String =
        schemas.map(|schema| format!("CREATE SCHEMA IF NOT EXISTS {schema};")).collect();
    script.extend(theirs.iter().rev().map(|(_, name, _)| format!("DROP VIEW {};", name.sql())));

    for step in &survey.steps {
        let name = &step.change.name;
        let Some(after) = &step.change.after else {
            script += &format!("DROP VIEW {};", name.sql());
            continue;
        };
        let (saved, mode, options) = match &step.method {
            Method::Replace { options } => (None, "OR REPLACE", options.clone()),
            Method::Recreate => {
                let saved = view::save(session, name).await?;
                script += &format!("DROP VIEW {};", name.sql());
                let options = saved.options.clone();
                (Some(saved), "", options)
            }
            Method::TakeOver { is_in_place } => {
                let saved = view::save(session, name).await?.for_readers();
                script.extend(
                    step.change.handover.iter().map(|it| handover::vacate(it, *is_in_place)),
                );
                (Some(saved), if *is_in_place { "OR REPLACE" } else { "" }, None)
            }
            Method::Create | Method::Drop => (None, "", None),
        };
        let definition = define(mode, step.change, options.as_deref(), after);
        if after.filters.is_empty() {
            script += &format!("{definition};");
        } else {
            // A policy is submitted SQL, so it goes as a statement of its own.
            script += &format!("SET LOCAL search_path = {DEFAULT_SCHEMA}");
            session.script(&std::mem::take(&mut script)).await?;
            session.execute(&definition).await?;
            script += "RESET search_path;";
        }
        if let Some(saved) = saved {
            session.script(&std::mem::take(&mut script)).await?;
            saved
                .restore(session, name, |column| after.columns.iter().any(|c| c.name == column))
                .await?;
        }
        script += &describe_and_grant(step, after);
    }
    session.script(&script).await?;

    for (saved, name, owner) in theirs {
        let options = view::with_options(saved.options.as_deref());
        let create = format!("CREATE VIEW {} {options} AS {}", name.sql(), saved.query);
        if let Err(cause) = refusal(session.execute(&create).await)? {
            return Err(Error::Refused(format!("the view {name} could not be recreated: {cause}")));
        }
        session
            .script(&format!("ALTER VIEW {} OWNER TO {}", name.sql(), quote_identifier(owner)))
            .await?;
        saved.restore(session, &name, |_| true).await?;
    }
    Ok(())
}

fn define(mode: &str, change: &ViewChange, options: Option<&str>, view: &View) -> String {
    let had_filters = change.before.as_ref().is_some_and(|before| !before.filters.is_empty());
    format!(
        "CREATE {mode} VIEW {} {} AS {}",
        change.name.sql(),
        view::with_options(
            policy::options(options, had_filters, !view.filters.is_empty()).as_deref()
        ),
        policy::query(&change.model, &view.relation.sql(), &view.columns, &view.filters)
    )
}

/// Touches only what the project itself said before or says now, so comments and grants that
/// someone added by hand stay.
fn describe_and_grant(step: &Step, after: &View) -> String {
    let name = &step.change.name;
    let before = step.change.before.as_ref().filter(|_| step.method != Method::Create);
    let mut script = String::new();
    if after.description.is_some() || before.is_some_and(|view| view.description.is_some()) {
        script += &view::comment("VIEW", name, None, after.description.as_ref());
    }
    for column in after.columns.iter().map(|column| &column.name) {
        let text = after.column_descriptions.get(column);
        if text.is_some()
            || before.is_some_and(|view| view.column_descriptions.contains_key(column))
        {
            script += &view::comment("VIEW", name, Some(column), text);
        }
    }

    let none = BTreeSet::new();
    let readers = before.map_or(&none, |view| &view.readers).difference(&after.readers);
    let writers = step.change.writers.iter().map(|role| ("INSERT, UPDATE, DELETE", role));
    for (rights, role) in readers.map(|role| ("SELECT", role)).chain(writers) {
        // A role that has been dropped since has nothing left to revoke.
        let revoke = format!(
            "BEGIN REVOKE {rights} ON {} FROM {}; EXCEPTION WHEN undefined_object THEN END",
            name.sql(),
            quote_identifier(role)
        );
        script += &format!("DO {};", quote_literal(&revoke));
    }
    if !after.readers.is_empty() {
        let roles = words::list(after.readers.iter().map(|role| quote_identifier(role)), ", ");
        script += &format!("GRANT SELECT ON {} TO {roles};", name.sql());
        if step.may_open_schema {
            script +=
                &format!("GRANT USAGE ON SCHEMA {} TO {roles};", quote_identifier(&name.schema));
        }
    }
    script
}
