//! Checks an export: JSON Lines of envelopes, the keys' endorsements and then one project's records.

use std::collections::BTreeMap;

use serde::Serialize;

use super::envelope::Envelope;
use super::key::PublicKey;
use super::statement::{Record, Unopened};
use super::succession::{self, Head, Succession};
use crate::compiler::Digest;
use crate::domain::plan::PlanReport;
use crate::domain::release::Release;
use crate::domain::release::{BrokenGlass, ProjectIdentity, ReleaseNumber};
use crate::domain::review::Decision;

/// What the reader knows from elsewhere than the export.
#[derive(Clone, Copy, Default)]
pub struct Known<'a> {
    pub keys: &'a [PublicKey],
    /// The project's name.
    pub project: Option<&'a str>,
    /// A record that the export must hold.
    pub head: Option<Digest>,
    /// Plans whose packets their records must name.
    pub plans: &'a [PlanReport],
}

#[derive(Debug, Serialize)]
pub struct Verdict {
    pub verified: bool,
    pub project: Option<ProjectIdentity>,
    /// The last record up to which the chain is whole.
    pub head: Option<Head>,
    /// The first break in the chain, if any; then what is wrong within the records before it.
    pub faults: Vec<Fault>,
    /// The releases that went past a closed gate, and say so.
    pub break_glass: BTreeMap<ReleaseNumber, BrokenGlass>,
}

#[derive(Debug, Serialize)]
pub struct Fault {
    pub kind: FaultKind,
    pub release: Option<ReleaseNumber>,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    Keys,
    Empty,
    Altered,
    Unreadable,
    Foreign,
    Duplicated,
    Reordered,
    Removed,
    WrongKey,
    Replaced,
    CutOff,
    Unapproved,
    OtherPacket,
}

impl FaultKind {
    fn of(self, release: ReleaseNumber, what: impl std::fmt::Display) -> Fault {
        Fault { kind: self, release: Some(release), message: format!("release {release} {what}") }
    }

    fn whole(self, message: impl ToString) -> Fault {
        Fault { kind: self, release: None, message: message.to_string() }
    }
}

type Line = Result<Record, Unopened>;

pub fn verify(export: &str, known: Known) -> Verdict {
    let lines = export.lines().filter(|line| !line.trim().is_empty());
    let mut envelopes = lines.map(|line| serde_json::from_str::<Envelope>(line).ok()).peekable();
    let is_endorsement =
        |line: &Option<Envelope>| line.as_ref().is_some_and(|it| it.is(succession::PAYLOAD_TYPE));
    let endorsements: Vec<_> = std::iter::from_fn(|| envelopes.next_if(is_endorsement)?).collect();
    let succession = match Succession::of(&endorsements, known.keys) {
        Ok(succession) => succession,
        Err(broken) => {
            let faults = vec![FaultKind::Keys.whole(broken)];
            return Verdict {
                verified: false,
                project: None,
                head: None,
                faults,
                break_glass: [].into(),
            };
        }
    };
    let lines: Vec<Line> = envelopes
        .map(|envelope| Record::open(envelope.ok_or(Unopened::Unsigned)?, succession.keys()))
        .collect();

    let project = project_of(&lines, known.project);
    let mut chain = Chain { succession: &succession, project, lines: &lines, whole: vec![] };
    let broken = chain.follow().and_then(|()| chain.check_end(known.head)).err();
    let releases = chain.whole.iter().map(|record| &record.release);
    let break_glass = releases.clone().filter_map(|it| Some((it.number, it.break_glass.clone()?)));
    let unapproved = releases.filter(|it| it.break_glass.is_none()).flat_map(|release| {
        let fault = |why| FaultKind::Unapproved.of(release.number, format!("is unapproved: {why}"));
        release.shortfalls().into_iter().map(fault)
    });
    let other_packets = known.plans.iter().filter_map(|plan| chain.check_packet(plan).err());
    let faults: Vec<_> = broken.into_iter().chain(unapproved).chain(other_packets).collect();
    Verdict {
        verified: faults.is_empty(),
        project: project.cloned(),
        head: chain.head(),
        faults,
        break_glass: break_glass.collect(),
    }
}

/// That of most records, so that a stranger among them is the one blamed even if it comes first.
fn project_of<'a>(lines: &'a [Line], name: Option<&str>) -> Option<&'a ProjectIdentity> {
    let projects = lines.iter().flatten().map(|record| &record.release.project);
    let projects = projects.filter(|project| name.is_none_or(|name| project.name == name));
    let mut counts = BTreeMap::<_, usize>::new();
    projects.clone().for_each(|project| *counts.entry(project.id).or_default() += 1);
    projects.rev().max_by_key(|project| counts[&project.id])
}

struct Chain<'a> {
    succession: &'a Succession,
    project: Option<&'a ProjectIdentity>,
    lines: &'a [Line],
    /// The records that have been found sound, from the first on.
    whole: Vec<&'a Record>,
}

impl<'a> Chain<'a> {
    fn head(&self) -> Option<Head> {
        self.whole.last().map(|last| Head { number: last.release.number, digest: last.digest })
    }

    fn follow(&mut self) -> Result<(), Fault> {
        for (line, due) in self.lines.iter().zip(1..) {
            let record = self.place(line, due)?;
            self.check_key(record)?;
            if record.release.previous != self.head().map(|head| head.digest) {
                // Both are well signed, and it is the later that vouches for the earlier.
                let earlier = self.whole.pop().map_or(due, |it| it.release.number);
                let what = format!("is not the record that release {due} follows");
                return Err(FaultKind::Replaced.of(earlier, what));
            }
            self.whole.push(record);
        }
        Ok(())
    }

    /// The line's record, if it is release `due` of this project.
    fn place(&self, line: &'a Line, due: ReleaseNumber) -> Result<&'a Record, Fault> {
        let record = line.as_ref().map_err(|unopened| match unopened {
            Unopened::Unsigned => FaultKind::Altered
                .of(due, "is signed by no trusted key: it was altered, or the wrong key is pinned"),
            Unopened::Unreadable(why) => FaultKind::Unreadable
                .of(due, format!("is signed, but this version cannot read it: {why}")),
        })?;
        let is_ours = |record: &Record| Some(&record.release.project) == self.project;
        let is_due = |record: &Record| is_ours(record) && record.release.number == due;
        let (ProjectIdentity { name, id }, found) =
            (&record.release.project, record.release.number);
        Err(if is_due(record) {
            return Ok(record);
        } else if !is_ours(record) {
            FaultKind::Foreign.of(due, format!("is from another project, `{name}` ({id})"))
        } else if found < due {
            FaultKind::Duplicated.of(found, "appears twice")
        } else if self.lines.iter().flatten().any(is_due) {
            FaultKind::Reordered.of(due, format!("is out of order: {found} stands in its place"))
        } else {
            FaultKind::Removed.of(due, format!("was removed: {found} stands in its place"))
        })
    }

    fn check_key(&self, Record { release, digest, signer, .. }: &Record) -> Result<(), Fault> {
        let (project, number) = (release.project.id, release.number);
        let rightful = self.succession.signer(project, number);
        if *signer != rightful {
            let what = format!("is signed by {signer} outside its term; {rightful} had to sign");
            return Err(FaultKind::WrongKey.of(number, what));
        }
        if self.succession.heads(project).any(|it| it.number == number && it.digest != *digest) {
            return Err(FaultKind::Replaced.of(number, "is not the record that was endorsed"));
        }
        Ok(())
    }

    fn check_end(&self, known: Option<Digest>) -> Result<(), Fault> {
        let Some((project, head)) = self.project.zip(self.head()) else {
            return Err(FaultKind::Empty.whole("the export holds no release"));
        };
        let next = head.number + 1;
        if self.succession.heads(project.id).any(|endorsed| endorsed.number >= next) {
            return Err(
                FaultKind::CutOff.of(next, "was cut off: an endorsement shows that it exists")
            );
        }
        match known.filter(|known| self.whole.iter().all(|record| record.digest != *known)) {
            Some(known) => Err(FaultKind::CutOff.of(
                next,
                format!("was cut off, or the records were signed anew: none is the head {known}"),
            )),
            None => Ok(()),
        }
    }

    fn check_packet(&self, copy: &PlanReport) -> Result<(), Fault> {
        let PlanReport { plan, packet, approvals, reviews, .. } = copy;
        let id = plan.id;
        let mut releases = self.whole.iter().map(|record| &record.release);
        let Some(release) = releases.find(|release| release.plan_id == id) else {
            return Err(FaultKind::OtherPacket.whole(format!("no sound record is of plan {id}")));
        };
        if release.digest != Some(packet.digest(plan)) {
            let what = format!("names another packet than this copy of plan {id} holds");
            return Err(FaultKind::OtherPacket.of(release.number, what));
        }
        // A copy may also have comments, and the reviews of a break-glass, from after the release.
        let (until, later) = reviews.split_at(release.reviews.len().min(reviews.len()));
        let told = serde_json::json!((&plan.submitter, &plan.source, approvals, until));
        let Release { submitter, source, approvals, reviews, .. } = release;
        if told != serde_json::json!((submitter, source, approvals, reviews))
            || later.iter().any(|it| it.decision != Decision::Comment && !it.afterwards)
        {
            let what =
                format!("names other people, or another source, than this copy of plan {id}");
            return Err(FaultKind::OtherPacket.of(release.number, what));
        }
        Ok(())
    }
}
