//! Release notes: what a release meant for those who use the data.

use super::Tone::*;
use super::{Block, Document, cell};
use crate::compiler::{ChangeKind, Name};
use crate::domain::code::Code;
use crate::domain::governance::ConsumerKind;
use crate::domain::packet::Packet;
use crate::domain::reads::Reads;
use crate::domain::release::{Release, ReleasedChange};
use crate::domain::words;

pub struct Notes<'a> {
    pub release: &'a Release,
    /// Without it, the notes hold no value from the data.
    pub packet: Option<&'a Packet>,
    pub before: &'a Code,
    pub after: &'a Code,
    /// Only what concerns this one.
    pub product: Option<&'a str>,
}

impl Notes<'_> {
    pub fn document(&self) -> Document {
        let Release { number, project, environment, released_at, .. } = self.release;
        let subject = self.product.unwrap_or(&project.name);
        let mut page = Document(vec![Block::Title(format!("{subject}: release {number}"))]);
        let commit =
            self.release.source.commit.iter().map(|it| format!(", from commit `{it:.12}`"));
        let (when, commit) = (words::minute(*released_at), String::from_iter(commit));
        page.line(Faint, format!("Went live in {environment} on {when}{commit}."));
        self.release.summary.iter().for_each(|summary| page.line(Plain, summary));
        self.release
            .rollback_of
            .iter()
            .for_each(|it| page.line(Notable, format!("It undoes release {it}.")));
        if let Some(glass) = &self.release.break_glass {
            page.line(Bad, format!("Glass was broken {}", glass.declared));
        }
        page.section("Versions", |page| self.versions(page));
        page.section("Changes", |page| {
            page.table(
                &["model", "change", "rows", "values changed in", "columns"],
                self.changes().map(row),
            );
        });
        page.section("Metrics", |page| self.metrics(page));
        self.packet.iter().for_each(|packet| self.retrieval(&mut page, packet));
        page.section("Approved by", |page| self.approvers(page));
        page
    }

    fn concerns(&self, model: &Name) -> bool {
        let is_of = |code: &Code, product| {
            code.model(model).is_some_and(|it| code.governance.product(it).name == product)
        };
        self.product.is_none_or(|product| is_of(self.before, product) || is_of(self.after, product))
    }

    fn is_read_by(&self, reads: &Reads) -> bool {
        reads.relations().any(|model| self.concerns(model))
    }

    fn changes(&self) -> impl Iterator<Item = &ReleasedChange> {
        self.release.changes.iter().filter(|change| self.concerns(&change.model))
    }

    fn versions(&self, page: &mut Document) {
        for declared in &self.after.governance.products {
            let name = &declared.product.name;
            let old = self.before.governance.named(name).and_then(|it| it.promises.version);
            match (old, declared.promises.version) {
                _ if self.product.is_some_and(|product| product != name) => {}
                (Some(old), Some(new)) if old != new => {
                    page.item(Plain, format!("`{name}` {old} → {new}"))
                }
                (None, Some(new)) => page.item(Plain, format!("`{name}` {new}")),
                _ => {}
            }
        }
    }

    fn metrics(&self, page: &mut Document) {
        let is_shown = |name: &String| {
            let metric = [self.after, self.before].map(|code| code.governance.metrics.get(name));
            metric.into_iter().flatten().any(|metric| self.is_read_by(&metric.reads))
        };
        if let Some(packet) = self.packet {
            let metrics = packet.metrics.iter().filter(|metric| is_shown(&metric.name));
            return page.metrics(&Vec::from_iter(metrics.cloned()));
        }
        for metric in self.release.evidence.metrics.iter().filter(|it| is_shown(&it.name)) {
            let verb = match metric.moved {
                Some(true) => "moved",
                Some(false) => "did not move",
                None => "could not be measured",
            };
            page.item(Plain, format!("`{}` {verb}.", metric.name));
        }
    }

    /// The tables that agents and vector indexes read, and what their evals made of the change.
    fn retrieval(&self, page: &mut Document, packet: &Packet) {
        let consumers = &self.after.governance.consumers;
        let retrieving = consumers.values();
        let retrieving = retrieving
            .filter(|it| matches!(it.kind, ConsumerKind::Agent | ConsumerKind::VectorIndex));
        let read: Vec<_> = retrieving.flat_map(|consumer| consumer.reads.relations()).collect();
        let changes = packet.changes.iter().filter(|it| it.change != ChangeKind::Added);
        for change in changes.filter(|it| read.contains(&&it.model) && self.concerns(&it.model)) {
            if let Some((rows, diff)) =
                change.rows.filter(|it| it.moved()).zip(change.diff.as_ref())
            {
                page.section(format!("Retrieval table {}", change.model), |page| {
                    page.row_diff(rows, diff)
                });
            }
        }
        let is_shown = |name| consumers.get(name).is_some_and(|it| self.is_read_by(&it.reads));
        let evals: Vec<_> =
            packet.evals.iter().filter(|it| is_shown(&it.consumer)).cloned().collect();
        page.section("Evals", |page| page.evals(&evals, &[]));
    }

    fn approvers(&self, page: &mut Document) {
        let is_shown = |name: &String| self.product.is_none_or(|product| product == name);
        for approver in
            self.release.approvers().iter().filter(|it| it.products.iter().any(is_shown))
        {
            let note = String::from_iter(approver.note.iter().map(|note| format!(": {note}")));
            page.item(
                Plain,
                format!("{}, for {}{note}", approver.person, words::names(&approver.products)),
            );
        }
        for approval in self.release.approvals.iter().filter(|it| is_shown(&it.product)) {
            if let Some(rule) = approval.waived_by.as_ref().map(words::label) {
                page.item(
                    Faint,
                    format!("the rule `auto_approve: {rule}`, for `{}`", approval.product),
                );
            }
        }
    }
}

fn row(change: &ReleasedChange) -> Vec<super::Cell> {
    let columns =
        change.schema.iter().filter(|_| change.change != ChangeKind::Added).flat_map(|schema| {
            let added = schema.added.iter().map(|it| format!("adds `{}`", it.name));
            let removed = schema.removed.iter().map(|it| format!("removes `{}`", it.name));
            let retyped =
                schema.retyped.iter().map(|it| format!("makes `{}` {}", it.name, it.after));
            added.chain(removed).chain(retyped)
        });
    vec![
        cell(Strong, &change.model),
        cell(Plain, words::label(&change.change)),
        cell(Plain, change.rows.map(|rows| rows.to_string()).unwrap_or_default()),
        cell(Plain, words::some_names(change.moved.keys())),
        cell(Plain, words::list(columns, ", ")),
    ]
}
