//! Objects that Assent does not own, and that the swap would break or replace.

use super::Subject;
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::swap::Obstacle;
use crate::warehouse::Result;

pub(super) async fn check(subject: &Subject<'_>) -> Result<Vec<Finding>> {
    Ok(subject.warehouse.obstacles(subject.swap).await?.iter().map(finding).collect())
}

pub(super) fn finding(obstacle: &Obstacle) -> Finding {
    let (Obstacle { model, object, .. }, message) = (obstacle, obstacle.to_string());
    Finding::new(Check::Consumer, Grade::Blocked, Some(model), object, message)
}
