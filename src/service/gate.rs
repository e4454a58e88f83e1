//! Asks a plan's gate, and keeps the plan's status in line with the answer.

use super::code::find_release;
use super::{Result, now};
use crate::domain::document;
use crate::domain::environment::Environment;
use crate::domain::event::News;
use crate::domain::gate::Gate;
use crate::domain::job::Task;
use crate::domain::log::Act;
use crate::domain::plan::{Plan, PlanReport, Status};
use crate::domain::project::Project;
use crate::domain::review::bearing_on;
use crate::store::Db;

const NEVER_PROMOTED: &str = "a shadow plan is never promoted";

pub async fn report(db: &mut Db, project: &Project, plan: Plan) -> Result<PlanReport> {
    Ok(judged(db, project, plan).await?.0)
}

/// The report, without restricted values, and the gate's verdict if there is a packet to judge.
pub async fn judged(
    db: &mut Db,
    project: &Project,
    plan: Plan,
) -> Result<(PlanReport, Option<Status>)> {
    if plan.digest.is_none() {
        return Ok((PlanReport::unexamined(plan), None));
    }
    let packet = db.packet(plan.id).await?.unwrap_or_default().redacted();
    let reviews = bearing_on(&plan, &packet, db.reviews(plan.id).await?);
    let Gate { verdict, approvals, mut missing } = match plan.release {
        // A released plan was judged by the reviews and the setting of its day.
        Some(number) => {
            let release = find_release(db, project.id, number).await?;
            Gate::of(&packet, &release.reviews, release.self_approval_allowed)
        }
        None => Gate::of(&packet, &reviews, project.allow_self_approval),
    };
    match (plan.release, &plan.break_glass) {
        (Some(number), Some(glass)) => {
            let owed = glass.unreviewed(&reviews, project.allow_self_approval);
            let is_moot = db.is_undone(project.id, number).await?;
            missing = owed.iter().filter(|_| !is_moot).map(ToString::to_string).collect();
        }
        (Some(_), None) => {}
        (None, _) => {
            let environment = db.environment(project.id, &plan.environment).await?;
            missing.extend(environment.and_then(|environment| environment.frozen(now())));
            missing.extend(plan.options.is_shadow().then(|| NEVER_PROMOTED.into()));
        }
    }
    let summary = document::summary(&packet);
    Ok((PlanReport { plan, summary, packet, approvals, reviews, missing }, Some(verdict)))
}

/// Sets the status, and starts a promotion that was waiting for it. The caller holds the project's lock.
pub async fn follow_gate(db: &mut Db, project: &Project, plan: Plan) -> Result<PlanReport> {
    let (mut report, verdict) = judged(db, project, plan).await?;
    let plan = &mut report.plan;
    if let Some(verdict) =
        verdict.filter(|v| *v != plan.status && Status::AT_THE_GATE.contains(&plan.status))
    {
        db.set_status(plan.id, verdict, None).await?;
        (plan.status, plan.error) = (verdict, None);
    }
    let Some(environment) = db.environment(project.id, &plan.environment).await? else {
        return Ok(report);
    };
    announce(db, project, &environment, &report).await?;
    let plan = &mut report.plan;
    if plan.auto_promote
        && plan.status == Status::Approved
        && report.missing.is_empty()
        && rival(db, project, &environment).await?.is_none()
    {
        if db.is_revoked_since(plan.promoter.as_ref(), plan.created_at).await? {
            plan.auto_promote = false;
            db.save_promotion(plan).await?;
            return Ok(report);
        }
        start_promotion(db, project, &environment, plan).await?;
        db.log(None, &Act::within(&project.name, "promote_plan").on(plan.id)).await?;
    }
    Ok(report)
}

/// Tells the feed where a plan stands at its gate, if that is news.
pub async fn announce(
    db: &mut Db,
    project: &Project,
    environment: &Environment,
    report: &PlanReport,
) -> Result<()> {
    if environment.protected {
        let last = db.last_about(project.id, &report.plan.id.to_string()).await?;
        if let Some(news) = News::of_gate(report, last.as_ref()) {
            db.publish(project.id, environment, news).await?;
        }
    }
    Ok(())
}

/// Why no other plan can start its promotion now.
pub async fn rival(
    db: &mut Db,
    project: &Project,
    environment: &Environment,
) -> Result<Option<String>> {
    let promoting = db.plans_in(project.id, &[Status::Promoting]).await?;
    let other = promoting.iter().find(|other| other.environment == environment.name);
    Ok(other.map(|other| format!("plan {} is being promoted to `{}`", other.id, environment.name)))
}

/// A promotion that fails is not tried again by itself.
pub async fn start_promotion(
    db: &mut Db,
    project: &Project,
    environment: &Environment,
    plan: &mut Plan,
) -> Result<()> {
    (plan.status, plan.error, plan.auto_promote) = (Status::Promoting, None, false);
    db.save_promotion(plan).await?;
    db.set_status(plan.id, plan.status, None).await?;
    Ok(db.enqueue(project.id, Task::Promote(plan.id), Some(environment.id)).await?)
}

/// Starts the promotions that something other than a review was holding up.
pub async fn promote_waiting(db: &mut Db, project: &Project) -> Result<()> {
    for plan in db.plans_in(project.id, &[Status::Approved]).await? {
        if plan.auto_promote {
            follow_gate(db, project, plan).await?;
        }
    }
    Ok(())
}

/// Why a plan that is not at the gate cannot be promoted.
pub fn out_of_play(plan: &Plan) -> Option<String> {
    Some(match plan.status {
        _ if plan.options.is_shadow() => NEVER_PROMOTED.into(),
        Status::Approved | Status::Blocked | Status::InReview | Status::Rejected => return None,
        Status::Building => "its evidence is not ready".into(),
        Status::Failed | Status::Withdrawn => plan.error.clone().unwrap_or_default(),
        Status::Promoting | Status::Released => "it has been promoted already".into(),
        Status::Stale => format!("`{}` has a newer release; rebase the plan", plan.environment),
        Status::Superseded => "a newer plan has taken its place".into(),
    })
}
