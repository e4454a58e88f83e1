//! The signed record: its envelopes, and the public keys that verify them.

use std::collections::BTreeMap;

use sqlx::query_scalar;
use sqlx::types::Json;

use super::{Db, Result};
use crate::domain::id::ProjectId;
use crate::domain::record::envelope::Envelope;
use crate::domain::record::key::PublicKey;
use crate::domain::record::succession::{Head, KeyTerm};
use crate::domain::release::ReleaseNumber;

impl Db {
    /// No key takes over until this transaction ends.
    pub async fn hold_keys(&mut self) -> Result<()> {
        sqlx::query("LOCK signing_keys IN ROW SHARE MODE").execute(self.connection()).await?;
        Ok(())
    }

    /// No release is recorded, and no other key takes over, until this transaction ends.
    pub async fn lock_keys(&mut self) -> Result<()> {
        sqlx::query("LOCK signing_keys IN EXCLUSIVE MODE").execute(self.connection()).await?;
        Ok(())
    }

    /// Newest first, which is the one that signs.
    pub async fn keys(&mut self) -> Result<Vec<KeyTerm>> {
        self.all(query_scalar("SELECT to_json(k) FROM signing_keys k ORDER BY position DESC")).await
    }

    pub async fn insert_key(
        &mut self,
        key: PublicKey,
        endorsement: Option<&Envelope>,
    ) -> Result<KeyTerm> {
        let sql = "INSERT INTO signing_keys AS k (public_key, endorsement) VALUES ($1, $2)
                   RETURNING to_json(k)";
        self.one(query_scalar(sql).bind(key.to_string()).bind(endorsement.map(Json))).await
    }

    /// The latest record of one project, or of each.
    pub async fn heads(&mut self, only: Option<ProjectId>) -> Result<BTreeMap<ProjectId, Head>> {
        let sql = "SELECT coalesce(json_object_agg(p.id, head), '{}') FROM projects p, LATERAL (
                       SELECT number, record->'record_digest' AS digest FROM releases
                       WHERE project_id = p.id ORDER BY number DESC LIMIT 1) head
                   WHERE $1::uuid IS NULL OR p.id = $1";
        self.one(query_scalar(sql).bind(only)).await
    }

    /// Those of releases `first` to `last`, in order and as they were written.
    pub async fn envelopes(
        &mut self,
        project: ProjectId,
        first: ReleaseNumber,
        last: ReleaseNumber,
    ) -> Result<Vec<String>> {
        let sql = "SELECT envelope FROM releases
                   WHERE project_id = $1 AND number BETWEEN $2 AND $3 ORDER BY number";
        let query = query_scalar(sql).bind(project).bind(first).bind(last);
        Ok(query.fetch_all(self.connection()).await?)
    }
}
