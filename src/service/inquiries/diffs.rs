//! Compares two tables, or what two environments serve.

use std::time::Duration;

use super::tables::{Pair, Table};
use super::{queue, rules};
use crate::compiler::Wants;
use crate::domain::access::Action;
use crate::domain::id::InquiryId;
use crate::domain::inquiry::{DiffReport, DiffSummary, InquiryKind, NewDiff, TableDiff};
use crate::domain::job::Fence;
use crate::domain::log::Act;
use crate::domain::page::{Page, Window};
use crate::domain::project::Project;
use crate::domain::run::RunStatus;
use crate::domain::schema::SchemaDiff;
use crate::domain::secrets::Secrets;
use crate::domain::words;
use crate::evidence::concurrently;
use crate::service::code::destination_of;
use crate::service::{Caller, Error, Result, Service, find_project};
use crate::warehouse::{self, Login, Probe, Warehouse, refusal};

impl Service {
    pub async fn start_diff(
        &self,
        caller: &Caller,
        project: &str,
        mut new: NewDiff,
    ) -> Result<DiffReport> {
        let project = self.enter(caller, project, Action::Submit).await?;
        let pairs = self.pairs(&project, &new).await?;
        rules::check(&new, &pairs)?;
        if let Some(filter) = &mut new.filter {
            let warehouse = &*self.warehouse(&project).await?;
            let admitted = destination_of(warehouse).admit_sql(filter);
            *filter = admitted.map_err(|cause| Error::invalid("/where", cause))?;
            check_filter(warehouse, filter, &pairs).await?;
            // Counts under a filter of one's own choosing would spell a value out.
            let secrets = self.secrets_of(&project, &pairs).await?;
            let probe = |table: &Table| format!("SELECT (\n{filter}\n) FROM {}", table.name);
            if !caller.sees_restricted(&project.name)
                && pairs.iter().flat_map(Pair::tables).any(|it| secrets.are_read_by(&probe(it)))
            {
                return Err(Error::Forbidden(
                    "only a steward may filter on restricted values".into(),
                ));
            }
        }
        let act = Act::within(&project.name, "start_diff").with(&new);
        self.change(caller, act, async |db| {
            let inquiry = queue(db, caller, &project, InquiryKind::Diff, &new).await?;
            let summary = DiffSummary { inquiry, request: new.clone(), rows: None };
            Ok(DiffReport { summary, tables: vec![] })
        })
        .await
    }

    /// Waits up to `wait` while the diff is going on.
    pub async fn diff(
        &self,
        caller: &Caller,
        project: &str,
        id: InquiryId,
        wait: Duration,
    ) -> Result<DiffReport> {
        self.enter(caller, project, Action::Read).await?;
        let read = || async {
            let found = self.store.read().await?.diff(id).await?;
            let found = found.filter(|report| report.summary.inquiry.project == project);
            found.ok_or_else(|| Error::NotFound(format!("`{project}` has no diff {id}")))
        };
        let mut report = self
            .settled(id.0, wait, read, |it| it.summary.inquiry.status == RunStatus::Running)
            .await?;
        if !caller.sees_restricted(project) {
            report.tables.iter_mut().for_each(|table| table.diff.redact());
        }
        Ok(report)
    }

    pub async fn diffs(
        &self,
        caller: &Caller,
        project: &str,
        window: Window,
    ) -> Result<Page<DiffSummary>> {
        let project = self.enter(caller, project, Action::Read).await?;
        Ok(self.store.read().await?.diffs(project.id, window).await?)
    }

    /// Names are looked up again, since a release may have come between the request and its turn.
    pub(in crate::service) async fn perform_diff(&self, fence: Fence, id: InquiryId) -> Result<()> {
        let mut db = self.store.read().await?;
        let report = db.diff(id).await?.ok_or_else(|| Error::internal("a job has no diff"))?;
        let DiffSummary { inquiry, request, .. } = report.summary;
        let project = find_project(&mut db, &inquiry.project).await?;
        drop(db);

        let pairs = self.pairs(&project, &request).await?;
        rules::check(&request, &pairs)?;
        let secrets = &self.secrets_of(&project, &pairs).await?;
        let warehouse = &*self.warehouse_for(&project, secrets).await?;
        let work = pairs.iter().map(|pair| compare(warehouse, &request, pair, secrets)).collect();
        let (mut tables, mut errors) = (vec![], vec![]);
        for (pair, compared) in pairs.iter().zip(concurrently(warehouse.concurrency(), work).await?)
        {
            match compared {
                Ok(table) => tables.push(table),
                Err(cause) => errors.push(format!("{pair} could not be compared: {cause}")),
            }
        }
        let error = (!errors.is_empty()).then(|| words::list(errors, "; "));

        let mut db = self.store.begin().await?;
        db.finish(fence).await?;
        db.finish_diff(id, &tables, error.as_deref()).await?;
        Ok(db.commit().await?)
    }

    async fn secrets_of(&self, project: &Project, pairs: &[Pair]) -> Result<Secrets> {
        let tables = || pairs.iter().flat_map(Pair::tables);
        let mut secrets =
            self.secrets(project, &Vec::from_iter(tables().map(|it| &it.code))).await?;
        let sources = tables().filter(|it| it.code.model(&it.name).is_none());
        let relations = sources.map(|source| source.name.clone()).collect();
        let wants = Wants { relations, ..Wants::default() };
        secrets.pass_through(&self.warehouse(project).await?.catalog(&wants).await?.views);
        Ok(secrets)
    }
}

/// Has the warehouse read the filter against each table, without running it.
async fn check_filter(warehouse: &dyn Warehouse, filter: &str, pairs: &[Pair]) -> Result<()> {
    let tables: Vec<_> = pairs.iter().flat_map(Pair::tables).collect();
    let probes = tables.iter().map(|table| Probe {
        pre: vec![],
        query: format!("SELECT 1 FROM {} AS filtered", table.filtered(Some(filter)).sql),
    });
    let described = warehouse.describe(Login::Builder, &Vec::from_iter(probes)).await?;
    for (table, described) in tables.iter().zip(described) {
        described.map_err(|cause| Error::invalid("/where", format!("on {table}: {cause}")))?;
    }
    Ok(())
}

async fn compare(
    warehouse: &dyn Warehouse,
    request: &NewDiff,
    pair: &Pair,
    secrets: &Secrets,
) -> warehouse::Result<std::result::Result<TableDiff, String>> {
    let (source, target) = (pair.source.as_ref(), pair.target.as_ref());
    let [before, after] =
        [source, target].map(|table| Some(table?.filtered(request.filter.as_deref())));
    let (before, after, rules) =
        (before.as_ref(), after.as_ref(), rules::of(request, pair, secrets));
    let compared = refusal(warehouse.diff(Login::Builder, before, after, &rules).await)?;
    let [old, new] = [before, after].map(|rows| rows.map_or(&[][..], |rows| &rows.columns));
    Ok(compared.map(|(rows, diff)| TableDiff {
        source: source.map(Table::compared),
        target: target.map(Table::compared),
        schema: SchemaDiff::between(old, new),
        rows,
        diff,
    }))
}
