//! Bundles, stored by content.

use std::collections::BTreeMap;

use sqlx::types::Json;

use super::{Db, Result};
use crate::compiler::{Bundle, Digest};
use crate::domain::id::ProjectId;

impl Db {
    pub async fn insert_bundle(&mut self, project: ProjectId, bundle: &Bundle) -> Result<()> {
        let digests: BTreeMap<&str, String> = bundle
            .files()
            .iter()
            .map(|(path, text)| (&**path, Digest::of(text).to_string()))
            .collect();
        let insert = sqlx::query("INSERT INTO bundles VALUES ($1, $2, $3) ON CONFLICT DO NOTHING")
            .bind(project)
            .bind(bundle.digest())
            .bind(Json(&digests));
        if insert.execute(self.connection()).await?.rows_affected() == 0 {
            return Ok(());
        }
        let texts = digests.values().map(String::as_str).zip(bundle.files().values());
        let texts: BTreeMap<_, _> = texts.collect();
        let sql = "SELECT to_json(new) FROM unnest($2::text[]) new
                   WHERE NOT EXISTS (SELECT FROM files WHERE (project_id, digest) = ($1, new))";
        let query =
            sqlx::query_scalar(sql).bind(project).bind(Vec::from_iter(texts.keys().copied()));
        let new: Vec<String> = self.all(query).await?;
        sqlx::query(
            "INSERT INTO files SELECT $1, * FROM unnest($2::text[], $3::text[]) ON CONFLICT DO NOTHING",
        )
        .bind(project)
        .bind(&new)
        .bind(Vec::from_iter(new.iter().map(|digest| texts[digest.as_str()].as_str())))
        .execute(self.connection())
        .await?;
        Ok(())
    }

    /// A bundle's files: path to text.
    pub async fn files(
        &mut self,
        project: ProjectId,
        bundle: Digest,
    ) -> Result<BTreeMap<String, String>> {
        let files = sqlx::query_as(
            "SELECT entry.key, f.content
             FROM bundles b, jsonb_each_text(b.files) entry, files f
             WHERE (b.project_id, b.digest) = ($1, $2) AND (f.project_id, f.digest) = ($1, entry.value)",
        );
        Ok(files
            .bind(project)
            .bind(bundle)
            .fetch_all(self.connection())
            .await?
            .into_iter()
            .collect())
    }
}
