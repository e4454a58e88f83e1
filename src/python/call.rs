//! Calls a model's function or a signal, and answers its queries meanwhile.

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{Mutex, mpsc};
use tokio::time::Instant;

use super::Runtime;
use super::process::Process;
use crate::compiler::python::{Fault, Function, HOW_TO_TURN_ON};
use crate::compiler::{self, Column, Model, Name};
use crate::domain::code::Code;
use crate::domain::diff::Row;
use crate::domain::interval::Interval;
use crate::domain::lineup::{Lineup, Overlays, When};
use crate::domain::secrets::Secrets;
use crate::domain::words;
use crate::warehouse::{Error, Frames, Loan, Result, refusal};

/// Points a query over models under their own names at the tables that it is to read.
pub type Link<'a> = &'a (dyn Fn(&str) -> Result<String, String> + Sync);

pub fn link(
    lineup: &Lineup,
    when: When,
    extra: &Overlays,
) -> impl Fn(&str) -> Result<String, String> {
    move |sql| lineup.renderer(when, extra).sql(sql).map_err(|error| error.message)
}

/// On whose behalf Python is called.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    pub runtime: Option<&'a Runtime>,
    pub code: &'a Code,
    pub model: &'a Model,
    pub secrets: &'a Secrets,
    pub link: Link<'a>,
}

/// One call. Its process starts when the first answer is wanted.
pub struct Call<'a> {
    caller: Caller<'a>,
    function: &'a Function,
    order: Value,
    columns: Vec<Column>,
    running: Mutex<Option<(Process, Instant)>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Event {
    Query(String),
    Rows(Vec<Row>),
    Ready(Vec<bool>),
    Done,
    Fault(Fault),
}

impl<'a> Caller<'a> {
    /// The rows of one batch, if the model is one that returns frames.
    pub fn frames(self, When { time, interval }: When) -> Option<Call<'a>> {
        let added = self.model.kind.strategy().map(|it| it.added_columns()).unwrap_or_default();
        let mut columns = self.model.declared_columns.clone();
        columns.retain(|column| !added.contains(&column.name.as_str()));
        let times = json!({"start": interval.start, "end": interval.end, "execution": time});
        let mut call = self.call(self.model.program.as_ref()?);
        (call.order["times"], call.order["columns"]) = (times, json!(columns));
        Some(Call { columns, ..call })
    }

    /// Those of `intervals` that the signal does not find ready.
    pub async fn unready(
        self,
        signal: &'a Function,
        intervals: &[Interval],
        session: &mut dyn Loan,
    ) -> Result<Vec<Interval>> {
        let mut call = self.call(signal);
        call.order["batch"] = intervals.iter().map(|it| json!([it.start, it.end])).collect();
        match call.next_event(session).await? {
            Event::Ready(ready) if ready.len() == intervals.len() => {
                Ok(intervals.iter().zip(ready).filter(|(_, is)| !is).map(|(it, _)| *it).collect())
            }
            _ => Err(call.fails("its answer cannot be read".into())),
        }
    }

    fn call(self, function: &'a Function) -> Call<'a> {
        let order = function.order.clone();
        Call { caller: self, function, order, columns: vec![], running: Mutex::default() }
    }
}

impl Call<'_> {
    /// Stands the variables of a unit test in for the project's.
    pub fn given(mut self, variables: impl Iterator<Item = (String, Value)>) -> Self {
        variables.for_each(|(name, value)| self.order["variables"][name] = value);
        self
    }

    /// Neither a query nor a fault.
    async fn next_event(&self, session: &mut dyn Loan) -> Result<Event> {
        let off = || self.fails(format!("it needs Python, which is off: {HOW_TO_TURN_ON}"));
        let installed = &*self.caller.runtime.ok_or_else(off)?.0;
        let limit = installed.settings.time_limit;
        let mut running = self.running.lock().await;
        let (process, deadline) = match &mut *running {
            Some(running) => running,
            idle => {
                let mut process =
                    Process::start(installed, &self.function.files).map_err(Error::Unavailable)?;
                process.send(&self.order).await.map_err(|cause| self.fails(cause))?;
                idle.insert((process, Instant::now() + limit))
            }
        };
        let event = async {
            loop {
                match process.receive().await.map_err(|cause| self.fails(cause))? {
                    Event::Query(sql) => self.answer(process, session, &sql).await?,
                    Event::Fault(fault) => return Err(self.raised(&fault)),
                    event => return Ok(event),
                }
            }
        };
        let late = |_| {
            let seconds = words::count(limit.as_secs(), "second");
            self.fails(format!("it took more than {seconds}, the limit of ASSENT_PYTHON_SECONDS"))
        };
        tokio::time::timeout_at(*deadline, event).await.map_err(late)?
    }

    /// A refusal goes back as an exception, so that the traceback shows who asked.
    async fn answer(&self, process: &mut Process, session: &mut dyn Loan, sql: &str) -> Result<()> {
        let read = match self.check(sql).and_then(|()| (self.caller.link)(sql)) {
            Ok(query) => {
                let (sender, mut parts) = mpsc::channel(2);
                let forward = async {
                    while let Some(rows) = parts.recv().await {
                        process.send(&json!({"rows": rows})).await.map_err(|it| self.fails(it))?;
                    }
                    Ok(())
                };
                tokio::try_join!(async { refusal(session.read(&query, sender).await) }, forward)?.0
            }
            // It is made of names alone, so it can be told whatever is restricted.
            Err(cause) if self.is_discreet() => return Err(self.fails(cause)),
            Err(cause) => Err(cause),
        };
        let end = read.map_or_else(|cause| json!({"refused": cause}), |it| json!({"columns": it}));
        process.send(&end).await.map_err(|cause| self.fails(cause))
    }

    /// A read that the plan did not know of would go around the order of building, or around the rules.
    fn check(&self, sql: &str) -> Result<(), String> {
        let Caller { code, model, secrets, .. } = self.caller;
        let has_rules = !secrets.is_empty()
            || !code.governance.tags.is_empty()
            || !code.governance.policies.is_empty();
        if has_rules && compiler::reads_blindly([sql]) {
            return Err("its query could read tables that it does not name".into());
        }
        let is_signal = model.program.as_ref() != Some(self.function);
        let matters = |read: &Name| !is_signal && (has_rules || code.model(read).is_some());
        code.project.check_reads(model, sql, matters).map_err(|cause| match self.is_discreet() {
            true => "it reads a relation that is not in the model's `depends_on`".into(),
            false => cause,
        })
    }

    fn is_discreet(&self) -> bool {
        let Caller { secrets, model, .. } = self.caller;
        let is_signal = model.program.as_ref() != Some(self.function);
        secrets.are_handled_by(model) || is_signal && !secrets.is_empty()
    }

    fn raised(&self, fault: &Fault) -> Error {
        let cause = match self.is_discreet() {
            true => {
                "it raised an exception, which is withheld, as it could hold a restricted value"
                    .into()
            }
            false => fault.cause(),
        };
        match fault.traceback(&self.function.files) {
            Some(traceback) => self.fails(format!("{cause}\n{traceback}")),
            None => self.fails(cause),
        }
    }

    fn fails(&self, cause: String) -> Error {
        Error::Refused(format!("{}: {cause}", self.function.file))
    }
}

#[async_trait]
impl Frames for Call<'_> {
    fn columns(&self) -> &[Column] {
        &self.columns
    }

    async fn next(&self, session: &mut dyn Loan) -> Result<Option<Vec<Row>>> {
        match self.next_event(session).await? {
            Event::Rows(rows) if rows.iter().all(|row| row.len() == self.columns.len()) => {
                Ok(Some(rows))
            }
            Event::Done => Ok(None),
            _ => Err(self.fails("its answer cannot be read".into())),
        }
    }
}
