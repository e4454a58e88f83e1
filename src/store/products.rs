//! Each product's own history, which is an index into the release records.

use std::collections::{BTreeMap, BTreeSet};

use sqlx::types::Json;
use sqlx::{query_as, query_scalar};

use super::{Db, Result};
use crate::domain::id::EnvironmentId;
use crate::domain::listing::ProductVersion;
use crate::domain::page::{Page, Window};
use crate::domain::release::Release;
use crate::domain::status::ProductRelease;

impl Db {
    pub async fn insert_product_releases(
        &mut self,
        environment: EnvironmentId,
        release: &Release,
        products: BTreeSet<String>,
    ) -> Result<()> {
        sqlx::query(
            "INSERT INTO product_releases
             SELECT $1, product, $3, $4::jsonb->>product, $5, $6 FROM unnest($2::text[]) product",
        )
        .bind(environment)
        .bind(Vec::from_iter(products))
        .bind(release.number)
        .bind(Json(&release.products))
        .bind(release.released_at)
        .bind(&release.summary)
        .execute(self.connection())
        .await?;
        Ok(())
    }

    pub async fn product_releases(
        &mut self,
        environment: EnvironmentId,
        product: &str,
        window: Window,
    ) -> Result<Page<ProductRelease>> {
        let sql = "SELECT number::bigint, to_json(r) FROM product_releases r
                   WHERE (environment_id, product) = ($1, $2) AND number < $3
                   ORDER BY r.number DESC LIMIT $4";
        self.page(query_as(sql).bind(environment).bind(product), window).await
    }

    /// The latest of each of these products that has one.
    pub async fn latest_releases(
        &mut self,
        environment: EnvironmentId,
        products: &[&str],
    ) -> Result<BTreeMap<String, ProductRelease>> {
        let sql = "SELECT coalesce(json_object_agg(name, r), '{}') FROM unnest($2::text[]) name, LATERAL (
                       SELECT * FROM product_releases WHERE (environment_id, product) = ($1, name)
                       ORDER BY number DESC LIMIT 1) r";
        self.one(query_scalar(sql).bind(environment).bind(products)).await
    }

    /// Newest first.
    pub async fn product_versions(
        &mut self,
        environment: EnvironmentId,
        product: &str,
    ) -> Result<Vec<ProductVersion>> {
        let sql = "SELECT to_json(r) FROM (
                       SELECT version, number AS release, released_at, lag(version) OVER (ORDER BY number)
                       FROM product_releases WHERE (environment_id, product) = ($1, $2)) r
                   WHERE version IS DISTINCT FROM lag AND version IS NOT NULL ORDER BY release DESC";
        self.all(query_scalar(sql).bind(environment).bind(product)).await
    }
}
