//! Diffs and audits on demand.

use serde::Serialize;
use serde_json::{Value, json};
use sqlx::types::Json;
use sqlx::{query_as, query_scalar};

use super::{Db, Result};
use crate::domain::diff::RowCounts;
use crate::domain::id::{InquiryId, ProjectId};
use crate::domain::inquiry::{
    AuditReport, DiffReport, DiffSummary, Inquiry, InquiryKind, TableDiff,
};
use crate::domain::packet::AuditResult;
use crate::domain::page::{Page, Window};
use crate::domain::run::RunStatus;

/// An inquiry, with the fields of its answer beside its own.
const ONE: &str = "SELECT to_jsonb(i) - 'answer' || answer || jsonb_build_object('project', j.name)
                   FROM inquiries i JOIN projects j ON j.id = i.project_id
                   WHERE i.id = $1 AND kind = $2";

impl Db {
    pub async fn insert_inquiry(
        &mut self,
        project: ProjectId,
        kind: InquiryKind,
        inquiry: &Inquiry,
        request: &(impl Serialize + Sync),
    ) -> Result<()> {
        sqlx::query(
            "INSERT INTO inquiries (id, project_id, kind, status, request, starter, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
        )
        .bind(inquiry.id)
        .bind(project)
        .bind(kind)
        .bind(inquiry.status)
        .bind(Json(request))
        .bind(Json(&inquiry.starter))
        .bind(inquiry.created_at)
        .execute(self.connection())
        .await?;
        Ok(())
    }

    /// After an `error` the tables that could be compared are kept, but a sum of them would mislead.
    pub async fn finish_diff(
        &mut self,
        id: InquiryId,
        tables: &[TableDiff],
        error: Option<&str>,
    ) -> Result<()> {
        let rows: Option<RowCounts> =
            error.is_none().then(|| tables.iter().map(|table| table.rows).sum());
        self.finish_inquiry(id, json!({"rows": rows, "tables": tables}), error).await
    }

    pub async fn finish_audit(
        &mut self,
        id: InquiryId,
        passed: bool,
        audits: &[AuditResult],
    ) -> Result<()> {
        self.finish_inquiry(id, json!({"passed": passed, "audits": audits}), None).await
    }

    pub async fn fail_inquiry(&mut self, id: InquiryId, error: &str) -> Result<()> {
        self.finish_inquiry(id, json!({}), Some(error)).await
    }

    pub async fn diff(&mut self, id: InquiryId) -> Result<Option<DiffReport>> {
        self.optional(query_scalar(ONE).bind(id).bind(InquiryKind::Diff)).await
    }

    pub async fn audit(&mut self, id: InquiryId) -> Result<Option<AuditReport>> {
        self.optional(query_scalar(ONE).bind(id).bind(InquiryKind::Audit)).await
    }

    pub async fn diffs(&mut self, project: ProjectId, window: Window) -> Result<Page<DiffSummary>> {
        let sql = "SELECT i.position,
                       to_jsonb(i) - 'answer' || jsonb_build_object('project', j.name, 'rows', answer->'rows')
                   FROM inquiries i JOIN projects j ON j.id = i.project_id
                   WHERE project_id = $1 AND kind = $2 AND i.position < $3
                   ORDER BY i.position DESC LIMIT $4";
        self.page(query_as(sql).bind(project).bind(InquiryKind::Diff), window).await
    }

    async fn finish_inquiry(
        &mut self,
        id: InquiryId,
        answer: Value,
        error: Option<&str>,
    ) -> Result<()> {
        sqlx::query(
            "UPDATE inquiries SET status = $2, answer = $3, error = $4, finished_at = now() WHERE id = $1",
        )
        .bind(id)
        .bind(if error.is_some() { RunStatus::Failed } else { RunStatus::Succeeded })
        .bind(answer)
        .bind(error)
        .execute(self.connection())
        .await?;
        Ok(())
    }
}
