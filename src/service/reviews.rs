//! Reviewing a plan.

use super::plans::{find_plan, judged};
use super::projects::find_environment;
use super::{Caller, Error, Result, Service, now};
use crate::domain::access::{Action, Role};
use crate::domain::finding::Grade;
use crate::domain::id::PlanId;
use crate::domain::log::Act;
use crate::domain::packet::Packet;
use crate::domain::plan::{Plan, PlanReport, Status};
use crate::domain::project::Project;
use crate::domain::review::{Decision, NewReview, Review, ReviewReceipt, Standing};
use crate::domain::words;
use crate::store::Db;

impl Service {
    pub async fn review(
        &self,
        caller: &Caller,
        project: &str,
        id: PlanId,
        new: NewReview,
    ) -> Result<ReviewReceipt> {
        let project = self.enter(caller, project, Action::Review).await?;
        let act = Act::within(&project.name, "review_plan").on(id).with(&new);
        self.change(caller, act, async |db| {
            db.lock_swap(id).await?;
            let project = db.lock_project(project.id).await?;
            let plan = find_plan(db, &project, id).await?;
            if plan.status == Status::Promoting && new.decision != Decision::Comment {
                let environment = find_environment(db, &project, &plan.environment).await?;
                if self.warehouse.marker(environment.id).await?.plan == Some(id) {
                    return Err(Error::Conflict(
                        "the plan has just gone live, so it cannot be reviewed".into(),
                    ));
                }
            }
            let review = admit(caller, &project, &plan, new.clone())?;
            let packet = db.packet(id).await?.unwrap_or_default();
            check_accepted(&review, &packet)?;
            db.insert_review(id, &review).await?;

            let report = follow_gate(db, &project, plan).await?;
            let owned =
                packet.requirements.into_iter().filter(|needed| review.speaks_for(&needed.owners));
            let products = owned.map(|requirement| requirement.product).collect();
            Ok(ReviewReceipt {
                review,
                products,
                plan_status: report.plan.status,
                missing: report.missing,
            })
        })
        .await
    }
}

/// Brings a plan's status into line with its gate. The caller holds the project's lock.
pub(super) async fn follow_gate(db: &mut Db, project: &Project, plan: Plan) -> Result<PlanReport> {
    let (mut report, verdict) = judged(db, project, plan).await?;
    let plan = &mut report.plan;
    if let Some(verdict) =
        verdict.filter(|v| *v != plan.status && Status::AT_THE_GATE.contains(&plan.status))
    {
        db.set_status(plan.id, verdict, None).await?;
        (plan.status, plan.error) = (verdict, None);
    }
    Ok(report)
}

fn admit(caller: &Caller, project: &Project, plan: &Plan, new: NewReview) -> Result<Review> {
    let self_review = plan.is_by(&caller.actor.person);
    if self_review && !project.allow_self_approval {
        return Err(Error::Forbidden(
            "a plan's submitter and authors cannot review it. To work alone, an admin can allow \
             that: `assent project set --allow-self-approval true`"
                .into(),
        ));
    }
    let is_decision = new.decision != Decision::Comment;
    // An owner can still stop a promotion that is waiting for its locks.
    let stops = new.decision == Decision::Reject && plan.status == Status::Promoting;
    let open = !is_decision || stops || Status::AT_THE_GATE.contains(&plan.status);
    let Some(digest) = plan.digest.filter(|_| open) else {
        return Err(Error::Conflict(format!(
            "the plan is {}, so it cannot be reviewed",
            plan.status
        )));
    };
    match &new.digest {
        None if is_decision => {
            return Err(Error::invalid(
                "/digest",
                "a review must name the digest of the packet that it is about",
            ));
        }
        Some(seen) if *seen != digest.to_string() => {
            return Err(Error::Conflict(format!(
                "the review names another packet than this plan's, whose digest is {digest}; read it again"
            )));
        }
        _ => {}
    }
    let has = |role| caller.actor.has(&project.name, role);
    Ok(Review {
        reviewer: caller.actor.person.clone(),
        standing: Standing { reviewer: has(Role::Reviewer), steward: has(Role::Steward) },
        self_review,
        decision: new.decision,
        digest,
        note: new.note.filter(|note| !note.trim().is_empty()),
        accept: new.accept,
        created_at: now(),
    })
}

fn check_accepted(review: &Review, packet: &Packet) -> Result<()> {
    if let Some(unknown) =
        review.accept.iter().find(|id| packet.findings.iter().all(|f| f.id != **id))
    {
        return Err(Error::invalid("/accept", format!("this plan has no finding `{unknown}`")));
    }
    if review.decision != Decision::Approve {
        return Ok(());
    }
    let owned =
        || packet.requirements.iter().filter(|requirement| review.speaks_for(&requirement.owners));
    let suspicious = packet.findings.iter().filter(|finding| finding.grade == Grade::Suspicious);
    let theirs: Vec<_> =
        suspicious.filter(|f| owned().any(|r| r.must_accept.contains(&f.id))).collect();
    let unaccepted = theirs.iter().filter(|finding| !review.accept.contains(&finding.id));
    let unaccepted: Vec<_> =
        unaccepted.map(|finding| format!("{} ({})", finding.id, finding.message)).collect();
    if !unaccepted.is_empty() {
        let message = format!(
            "an approval must accept these suspicious findings: {}",
            words::list(unaccepted, "; ")
        );
        return Err(Error::invalid("/accept", message));
    }
    if !theirs.is_empty() && review.note.is_none() {
        return Err(Error::invalid(
            "/note",
            "accepting a suspicious finding needs a note that says why",
        ));
    }
    Ok(())
}
