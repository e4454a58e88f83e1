//! Runs: how each went, and trying again.

use std::time::Duration;

use axum::Json;
use axum::extract::{Path, State};
use axum::response::{IntoResponse as _, Redirect};
use maud::{Markup, html};
use uuid::Uuid;

use super::layout::Tab;
use super::parts::{action, at, empty, person, pill, prose, table, time, verbatim, working};
use super::visitor::{Posted, Visitor};
use super::{App, Page, document};
use crate::domain::access::Action;
use crate::domain::allowed::may;
use crate::domain::document::{Document, Tone};
use crate::domain::environment::Environment;
use crate::domain::log::Act;
use crate::domain::run::{ModelRunStatus, NewRun, Run, RunStatus};
use crate::domain::words;

fn state(run: &Run) -> Markup {
    match run.status {
        RunStatus::Running => pill(Tone::Notable, "running"),
        RunStatus::Succeeded => pill(Tone::Good, "succeeded"),
        RunStatus::Failed if run.cancelled_by.is_some() => pill(Tone::Faint, "cancelled"),
        RunStatus::Failed => pill(Tone::Bad, "failed"),
    }
}

fn origin(run: &Run) -> Markup {
    html! { span { "started by " @if let Some(starter) = &run.starter { (person(starter)) } @else { "the scheduler" } ", " (time(run.created_at)) } }
}

fn step(run: &Run) -> String {
    format!("Running: {} done", words::count(run.models.len() as u64, "model"))
}

pub fn list(runs: &[Run]) -> Markup {
    html! { @if runs.is_empty() {
        (empty("There has been no run.", html! { "“Run now” builds what has come due. So does the scheduler, where it is on." }))
    } @else { ul.rows { @for run in runs { li {
        div {
            a.title href=(at(&run.project, &["runs", &run.id.to_string()])) { "Run for " (words::minute(run.execution_time)) }
            @if let Some(error) = &run.error { p { (prose(&words::brief(error, 160))) } }
            p.meta { (origin(run)) span { (words::count(run.models.len() as u64, "model")) } }
        }
        (state(run))
    } } } } }
}

pub async fn page(
    State(service): App,
    visitor: Visitor,
    Path((project, id)): Path<(String, Uuid)>,
) -> Page {
    let run = service.run(&visitor.caller, &project, id.into(), Duration::ZERO).await?;
    let environment = service.environment(&visitor.caller, &project, &run.environment).await.ok();
    let mut models: Vec<_> = run.models.iter().collect();
    models.sort_by_key(|model| model.status == ModelRunStatus::Built);
    let mut audits = Document::default();
    run.models
        .iter()
        .map(|model| &model.audits)
        .chain([&run.audits])
        .for_each(|it| audits.failed_audits(it));
    let rows = html! { @for model in &models { tr {
        th scope="row" { (verbatim(&model.model)) }
        td { @match model.status {
            ModelRunStatus::Built => (pill(Tone::Good, "built")),
            ModelRunStatus::Waiting => (pill(Tone::Notable, "waiting for its inputs")),
            ModelRunStatus::Failed => (pill(Tone::Bad, "failed")),
            ModelRunStatus::Held => (pill(Tone::Odd, "held back by a failure")),
        } }
        td.number { (words::number(model.rows)) }
        td.number { (format!("{:.1} s", model.milliseconds as f64 / 1000.0)) }
    } } };
    let title = format!("Run for {}", words::minute(run.execution_time));
    let main = html! {
        .heading { h1 { (title) } (state(&run)) }
        p.meta { span { "In " a href=(at(&project, &["environments", &run.environment])) { (run.environment) } } (origin(&run)) }
        @if run.status == RunStatus::Running { (working(&at(&project, &["runs", &id.to_string(), "progress"]), &step(&run))) }
        @if let Some(error) = &run.error {
            .notice.bad { p.words { (prose(error)) } p { "What failed was not published, so readers still see the rows from before." } }
            @if let Some(report) = &environment { (start_form(&visitor, &project, &report.environment, "Try again", &run.selectors)) }
        }
        @if !audits.0.is_empty() { h2 { "Audits that failed" } .card { (document::draw(&audits, 3)) } }
        h2 { "Models" }
        @if models.is_empty() { p.quiet { "None has been built in this run." } } @else {
            .card { (table("Models", &["Model", "State", "#Rows written", "#Took"], rows)) }
        }
    };
    Ok(visitor.page(&title, Some((&project, Tab::Environments)), main))
}

pub async fn progress(
    State(service): App,
    visitor: Visitor,
    Path((project, id)): Path<(String, Uuid)>,
) -> Page {
    let run = service.run(&visitor.caller, &project, id.into(), Duration::from_secs(1)).await?;
    let answer = serde_json::json!({"working": run.status == RunStatus::Running, "step": step(&run), "done": 0, "total": 0});
    Ok(Json(answer).into_response())
}

pub fn start_form(
    visitor: &Visitor,
    project: &str,
    environment: &Environment,
    label: &str,
    select: &[String],
) -> Markup {
    let needed = Action::in_environment(environment.protected);
    action(
        &may(&visitor.caller.actor, project, needed),
        label,
        html! {
            form method="post" action=(at(project, &["environments", &environment.name])) {
                (visitor.seal())
                @for selector in select { input type="hidden" name="select" value=(selector); }
                button { (label) }
            }
        },
    )
}

pub async fn start(
    State(service): App,
    Path((project, name)): Path<(String, String)>,
    Posted(visitor, fields): Posted,
) -> Page {
    let new = NewRun { execution_time: None, select: fields.all("select").cloned().collect() };
    let started = service.start_run(&visitor.caller, &project, &name, new).await;
    let run = service
        .witnessed(&visitor.caller, Act::within(&project, "start_run").on(&name), started)
        .await?;
    Ok(Redirect::to(&at(&project, &["runs", &run.id.to_string()])).into_response())
}
