//! Unit tests and audits as JUnit XML, which CI systems know how to show.

use anyhow::{Error, Result};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::domain::packet::{AuditOutcome, AuditResult};
use crate::domain::plan::{PlanReport, Status};
use crate::domain::unit_test::TestResult;
use crate::domain::words;

/// A change that could not be built is an error here too, and not an empty report.
pub fn xml(ended: Result<(&[TestResult], &PlanReport), &Error>) -> Result<String> {
    let mut report = Report::new("assent");
    let mut add = |name: &str, cases: Vec<TestCase>| {
        let mut suite = TestSuite::new(name);
        suite.add_test_cases(cases);
        report.add_test_suite(suite);
    };
    let unbuilt = match ended {
        Ok((tests, PlanReport { plan, packet, .. })) => {
            // The packet's results are typed by the built tables, but cover only what changes.
            let result = |test: &TestResult| {
                let own =
                    packet.tests.iter().find(|it| (&it.file, &it.name) == (&test.file, &test.name));
                unit_test(own.unwrap_or(test))
            };
            add("unit tests", tests.iter().map(result).collect());
            add("audits", packet.audits.iter().map(audit).collect());
            plan.error.clone().filter(|_| plan.status == Status::Failed)
        }
        Err(error) => Some(format!("{error:#}")),
    };
    add("plan", vec![TestCase::new("it builds", status(NonSuccessKind::Error, unbuilt))]);
    Ok(report.to_string()?)
}

fn unit_test(test: &TestResult) -> TestCase {
    let mut case = TestCase::new(&test.name, status(NonSuccessKind::Failure, test.failure.clone()));
    case.set_classname(test.model.to_string());
    case
}

/// One that does not block is not a failure, since it does not close the gate.
fn audit(audit: &AuditResult) -> TestCase {
    let (kind, fault) = match &audit.outcome {
        AuditOutcome::Passed => (NonSuccessKind::Failure, None),
        AuditOutcome::Failed(it) => {
            (NonSuccessKind::Failure, Some(format!("it fails on {}", words::count(it.rows, "row"))))
        }
        AuditOutcome::Error { error } => (NonSuccessKind::Error, Some(error.clone())),
    };
    let mut case =
        TestCase::new(&audit.audit, status(kind, fault.clone().filter(|_| audit.blocking)));
    case.set_classname(audit.model.as_ref().map_or("standalone".into(), ToString::to_string));
    if let Some(fault) = fault.filter(|_| !audit.blocking) {
        case.set_system_out(format!("It does not block, but {fault}."));
    }
    case
}

fn status(kind: NonSuccessKind, fault: Option<String>) -> TestCaseStatus {
    let Some(fault) = fault else { return TestCaseStatus::success() };
    let mut status = TestCaseStatus::non_success(kind);
    status.set_message(&fault).set_description(&fault);
    status
}
