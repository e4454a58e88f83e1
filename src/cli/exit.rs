//! How a command ends: with a code that CI can act on, and an error in the form that was asked for.

use std::process::ExitCode;

use serde_json::json;

use super::client::Refusal;
use super::print;
use crate::compiler::Diagnostics;
use crate::domain::plan::{Plan, Status};

/// 2 is taken: it is how a wrong command line ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Passed = 0,
    Failed = 1,
    WaitingForReview = 3,
    Blocked = 4,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        (exit as u8).into()
    }
}

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        match status {
            Status::Approved | Status::Released => Self::Passed,
            Status::InReview => Self::WaitingForReview,
            Status::Blocked
            | Status::Rejected
            | Status::Stale
            | Status::Superseded
            | Status::Withdrawn => Self::Blocked,
            // Unfinished work has not passed.
            Status::Failed | Status::Building | Status::Promoting => Self::Failed,
        }
    }
}

impl Exit {
    /// A promotion that could not get through leaves its plan approved, to be tried again.
    pub fn of_promotion(plan: &Plan) -> Self {
        match plan.status {
            Status::Approved if plan.auto_promote => Self::WaitingForReview,
            Status::Approved => Self::Failed,
            status => status.into(),
        }
    }
}

pub fn report(error: &anyhow::Error, as_json: bool) -> Exit {
    let problem = error.downcast_ref::<Refusal>().map(|refusal| &*refusal.0);
    let diagnostics = match (problem, error.downcast_ref::<Diagnostics>()) {
        (Some(problem), _) => problem.errors.clone(),
        (_, Some(diagnostics)) => diagnostics.clone().into_vec(),
        _ => vec![],
    };
    let detail = format!("{error:#}");
    match problem {
        Some(problem) if as_json => print::json(problem),
        None if as_json => print::json(&json!({"detail": detail, "errors": diagnostics})),
        _ if diagnostics.is_empty() => print::error(&detail),
        _ => print::diagnostics(&diagnostics),
    }
    match problem.and_then(|problem| problem.plan_status) {
        None | Some(Status::Released) => Exit::Failed,
        // Refused all the same, as by a freeze.
        Some(Status::Approved) => Exit::Blocked,
        Some(status) => status.into(),
    }
}
