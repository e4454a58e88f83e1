//! Unit tests: the proposed ones, and the released ones that the plan changes or removes.

use std::collections::{BTreeMap, BTreeSet};

use super::{Subject, concurrently, unrendered};
use crate::compiler::{self, Column, Fixture, FixtureData, Name, TestCase, UnitTest};
use crate::domain::code::Code;
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::interval::Interval;
use crate::domain::lineup::When;
use crate::domain::secrets::Secrets;
use crate::domain::unit_test::{TestResult, mismatch};
use crate::python::{Caller, Link, Runtime};
use crate::warehouse::{Error, Frames as _, Login, Result, Warehouse, refusal};

const MAX_FRAME_ROWS: usize = 10_000;

/// What tests run on: some code, and the real columns of its models, as far as those are known.
pub struct Bench<'a> {
    pub warehouse: &'a dyn Warehouse,
    pub code: &'a Code,
    pub secrets: &'a Secrets,
    pub python: Option<&'a Runtime>,
    pub columns: BTreeMap<&'a Name, &'a [Column]>,
}

pub(super) async fn check(
    subject: &Subject<'_>,
    models: &[&Name],
) -> Result<(Vec<TestResult>, Vec<Finding>)> {
    let (released, proposed) = (subject.released(), subject.proposed());
    let columns =
        subject.candidate.snapshots.iter().map(|(model, snapshot)| (model, &*snapshot.columns));
    let bench = Bench {
        warehouse: subject.warehouse,
        code: proposed,
        secrets: subject.secrets,
        python: subject.python,
        columns: columns.collect(),
    };
    let models: BTreeSet<_> = models.iter().copied().collect();
    let in_scope = |test: &&UnitTest| models.contains(&test.model);
    let kept: BTreeSet<_> = proposed.project.tests.iter().map(|it| (&it.model, it.code)).collect();
    let is_kept = |old: &UnitTest| kept.contains(&(&old.model, old.code));

    let tests = proposed.project.tests.iter().filter(in_scope);
    let results =
        concurrently(subject.concurrency, tests.map(|test| bench.run(test)).collect()).await?;
    let gone = released.project.tests.iter().filter(in_scope).filter(|test| !is_kept(test));
    let gone =
        concurrently(subject.concurrency, gone.map(|test| bench.run(test)).collect()).await?;

    let finding = |check, grade, test: &TestResult, message| {
        Finding::new(
            check,
            grade,
            Some(&test.model),
            &format!("{grade:?} {} {}", test.file, test.name),
            message,
        )
    };
    let mut findings = vec![];
    for test in &results {
        let message = test
            .failure
            .as_ref()
            .map(|failure| format!("the test `{}` fails: {failure}", test.name));
        findings.extend(message.map(|message| finding(Check::Test, Grade::Blocked, test, message)));
    }
    for test in &gone {
        let how =
            if results.iter().any(|new| new.name == test.name) { "changes" } else { "removes" };
        findings.push(finding(
            Check::Rule,
            Grade::Review,
            test,
            format!("the plan {how} the test `{}`", test.name),
        ));
        if let Some(failure) = &test.failure {
            let message = format!(
                "the released test `{}`, which the plan {how}, fails: {failure}",
                test.name
            );
            findings.push(finding(Check::Test, Grade::Suspicious, test, message));
        }
    }
    Ok((results, findings))
}

impl Bench<'_> {
    /// A test that cannot run has failed.
    pub async fn run(&self, test: &UnitTest) -> Result<TestResult> {
        let failure = refusal(self.attempt(test).await)?.err();
        Ok(TestResult {
            name: test.name.clone(),
            file: test.file.clone(),
            model: test.model.clone(),
            failure,
        })
    }

    async fn attempt(&self, test: &UnitTest) -> Result<()> {
        let (target, mut inputs) = (self.warehouse.target(), BTreeMap::new());
        for (name, fixture) in &test.inputs {
            let source = || self.code.catalog.relations.get(name).map(Vec::as_slice);
            let sql = fixture.sql(self.columns.get(name).copied().or_else(source), target);
            let sql =
                sql.map_err(|cause| Error::Refused(format!("its input `{name}`: {cause}")))?;
            inputs.insert(name, format!("(\n{sql}\n)"));
        }
        let render = |instead: Option<&str>| {
            self.code.project.render_test(test, instead, &|name| inputs.get(name).cloned())
        };
        let link = |sql: &str| render(Some(sql)).map_err(|error| error.message);
        let query = match self.frames(test, &link).await? {
            Some(rows) => rows,
            None => render(None).map_err(unrendered)?,
        };
        for case in test.cases(&query, target).map_err(unrendered)? {
            if let Err(cause) = refusal(self.compare(&case).await)? {
                return Err(Error::Refused(format!("its {}: {cause}", case.label)));
            }
        }
        Ok(())
    }

    /// A query for the rows that the model returns, if it is one that returns frames.
    async fn frames(&self, test: &UnitTest, link: Link<'_>) -> Result<Option<String>> {
        let Self { code, secrets, python: runtime, .. } = *self;
        let interval = Interval { start: test.interval.start, end: test.interval.end };
        let when = When { time: test.execution_time.unwrap_or_default(), interval };
        let call = |model| Caller { runtime, code, model, secrets, link }.frames(when);
        let Some(frames) = code.model(&test.model).and_then(call) else { return Ok(None) };
        let frames = frames.given(test.python_variables());
        let (mut session, mut rows) = (self.warehouse.lend(Login::Builder).await?, vec![]);
        while let Some(part) = frames.next(&mut *session).await? {
            rows.extend(part.into_iter().map(|row| row.into_iter().map(Into::into).collect()));
            if rows.len() > MAX_FRAME_ROWS {
                return Err(Error::Refused(format!("it returns more than {MAX_FRAME_ROWS} rows")));
            }
        }
        let columns = frames.columns().iter().map(|column| column.name.clone()).collect();
        let fixture =
            Fixture { types: frames.columns().to_vec(), data: FixtureData::Rows { columns, rows } };
        fixture.sql(None, self.warehouse.target()).map(Some).map_err(Error::Refused)
    }

    async fn compare(&self, case: &TestCase) -> Result<()> {
        let mut columns = self.warehouse.columns_of(Login::Builder, &case.sql).await?;
        let expected =
            case.expected.sql(Some(&columns), self.warehouse.target()).map_err(Error::Refused)?;
        let named = match &case.expected.data {
            FixtureData::Rows { columns, .. } => Some(columns.clone()),
            FixtureData::Query(query) => compiler::output_columns(query, &|_| None),
        };
        if let Some(named) = named.filter(|_| case.partial) {
            columns
                .retain(|column| named.iter().any(|name| name.eq_ignore_ascii_case(&column.name)));
        }
        // A fixture that is a query can read real tables.
        let is_restricted = self.secrets.show_in(&case.sql) || self.secrets.show_in(&expected);
        let actual = self.warehouse.rows(Login::Builder, &case.sql, &columns).await?;
        let expected = self.warehouse.rows(Login::Builder, &expected, &columns).await?;
        mismatch(&columns, &expected, &actual, case.ordered)
            .map(|how| {
                if is_restricted {
                    "the rows differ, and they hold restricted values".into()
                } else {
                    how
                }
            })
            .map_or(Ok(()), |how| Err(Error::Refused(how)))
    }
}
