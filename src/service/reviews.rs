//! Reviewing a plan.

use super::gate::follow_gate;
use super::plans::{check_digest, find_plan};
use super::projects::find_environment;
use super::{Caller, Error, Result, Service, now};
use crate::domain::access::Action;
use crate::domain::finding::Grade;
use crate::domain::id::PlanId;
use crate::domain::log::Act;
use crate::domain::packet::Packet;
use crate::domain::plan::{Plan, Status};
use crate::domain::project::Project;
use crate::domain::requirement::Requirement;
use crate::domain::review::{Decision, NewReview, Review, ReviewReceipt, Standing};
use crate::domain::words;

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
            db.lock_swap(id.0).await?;
            let project = db.lock_project(project.id).await?;
            let plan = find_plan(db, &project, id).await?;
            if plan.status == Status::Promoting && new.decision != Decision::Comment {
                let environment = find_environment(db, &project, &plan.environment).await?;
                if self.warehouse(&project).await?.decided(environment.id).await?.plan == Some(id) {
                    return Err(Error::Conflict(
                        "the plan has just gone live, so it cannot be reviewed".into(),
                    ));
                }
            }
            let mut review = admit(caller, &project, &plan, new.clone())?;
            let packet = db.packet(id).await?.unwrap_or_default();
            let glass = plan.break_glass.as_ref().filter(|_| review.afterwards);
            let asked = glass.map_or(&packet.requirements, |glass| &glass.requirements);
            let owned: Vec<_> = asked.iter().filter(|it| review.speaks_for(&it.owners)).collect();
            review.evidence = owned.iter().map(|requirement| requirement.evidence).collect();
            check_accepted(&review, &packet, &owned)?;
            db.insert_review(&review).await?;
            db.wake_pull_of(id).await?;

            let products = owned.iter().map(|requirement| requirement.product.clone()).collect();
            if let Some(later) = db.successor(id).await? {
                follow_gate(db, &project, later).await?;
            }
            let wait = (review.created_at - plan.created_at).to_std().unwrap_or_default();
            let report = follow_gate(db, &project, plan).await?;
            self.meters.review(&project.name, review.decision, wait);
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

fn admit(caller: &Caller, project: &Project, plan: &Plan, new: NewReview) -> Result<Review> {
    let self_review = plan.is_insider(&caller.actor.person);
    // Someone who is named as an author after their review must still be able to take it back.
    if self_review && !project.allow_self_approval && new.decision != Decision::Withdraw {
        return Err(Error::Forbidden(
            "a plan's submitter and authors, and whoever broke glass for it, cannot review it. To \
             work alone, an admin can allow that: `assent project set --allow-self-approval true`"
                .into(),
        ));
    }
    let afterwards = plan.status == Status::Released && plan.break_glass.is_some();
    let open = match new.decision {
        Decision::Comment => true,
        _ if afterwards || Status::AT_THE_GATE.contains(&plan.status) => true,
        Decision::Approve => false,
        // An owner can still stop a promotion that waits for its locks, and an approval that
        // would carry over to a later plan.
        Decision::Reject | Decision::Withdraw => plan.status != Status::Released,
    };
    let Some(digest) = plan.digest.filter(|_| open) else {
        return Err(Error::Conflict(format!(
            "the plan is {}, so it cannot be reviewed",
            plan.status
        )));
    };
    if new.digest.is_none() && matches!(new.decision, Decision::Approve | Decision::Reject) {
        let message = "a review must name the digest of the packet that it is about";
        return Err(Error::invalid("/digest", message));
    }
    check_digest(plan, new.digest.as_deref())?;
    Ok(Review {
        plan_id: plan.id,
        reviewer: caller.actor.person.clone(),
        standing: Standing::of(&caller.actor, &project.name),
        evidence: Default::default(),
        afterwards,
        self_review,
        decision: new.decision,
        digest,
        note: new.note.filter(|note| !note.trim().is_empty()),
        accept: new.accept,
        created_at: now(),
    })
}

fn check_accepted(review: &Review, packet: &Packet, owned: &[&Requirement]) -> Result<()> {
    if let Some(unknown) =
        review.accept.iter().find(|id| packet.findings.iter().all(|f| f.id != **id))
    {
        return Err(Error::invalid("/accept", format!("this plan has no finding `{unknown}`")));
    }
    if review.decision != Decision::Approve {
        return Ok(());
    }
    let suspicious = packet.findings.iter().filter(|finding| finding.grade == Grade::Suspicious);
    let theirs: Vec<_> =
        suspicious.filter(|f| owned.iter().any(|r| r.must_accept.contains(&f.id))).collect();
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
