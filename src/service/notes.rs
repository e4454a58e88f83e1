//! Release notes. Only a caller who may read packets gets the values in them.

use super::code::find_release;
use super::{Caller, Error, Released, Result, Service};
use crate::domain::access::Action;
use crate::domain::document::{Block, Document, Notes};
use crate::domain::page::{Page, Window};
use crate::domain::project::Project;
use crate::domain::release::ReleaseNumber;
use crate::domain::status::ProductRelease;

/// Each takes its release's code, so a long history comes in pages.
const MAX_RELEASES: u16 = 20;

impl Service {
    pub async fn release_notes(
        &self,
        caller: &Caller,
        project: &str,
        number: ReleaseNumber,
        product: Option<&str>,
    ) -> Result<Document> {
        let project = self.enter(caller, project, Action::ReadRecords).await?;
        self.notes(caller, &project, number, product).await
    }

    /// The releases that changed a product, newest first.
    pub async fn product_history(
        &self,
        caller: &Caller,
        of: Released<'_>,
        name: &str,
        window: Window,
    ) -> Result<Page<ProductRelease>> {
        let served = self.visit(caller, of, Action::ReadRecords).await?;
        served.product(name)?;
        Ok(self.store.read().await?.product_releases(served.environment.id, name, window).await?)
    }

    pub async fn product_notes(
        &self,
        caller: &Caller,
        of: Released<'_>,
        name: &str,
        window: Window,
    ) -> Result<Document> {
        let project = self.enter(caller, of.project, Action::ReadRecords).await?;
        let window = Window { limit: window.limit.min(MAX_RELEASES), ..window };
        let history = self.product_history(caller, of, name, window).await?;
        let mut page = Document::default();
        for release in history.items {
            page.0.extend(self.notes(caller, &project, release.number, Some(name)).await?.0);
        }
        page.0.extend(history.next.map(|cursor| {
            Block::Title(format!("Earlier releases are on the page with the cursor {cursor}"))
        }));
        Ok(page)
    }

    async fn notes(
        &self,
        caller: &Caller,
        project: &Project,
        number: ReleaseNumber,
        product: Option<&str>,
    ) -> Result<Document> {
        let mut db = self.store.read().await?;
        let release = &find_release(&mut db, project.id, number).await?;
        // Notes are passed around, so not even a steward's hold restricted values.
        let packet = match caller.actor.may(&project.name, Action::Read) {
            true => db.packet(release.plan_id).await?.map(|packet| packet.redacted()),
            false => None,
        };
        drop(db);
        let before = &*self.released_code(project.id, release.base_release).await?;
        let after = &*self.released_code(project.id, Some(number)).await?;
        if let Some(name) = product
            && [before, after].iter().all(|code| code.models_of(name).next().is_none())
        {
            return Err(Error::NotFound(format!("release {number} has no product `{name}`")));
        }
        Ok(Notes { release, packet: packet.as_ref(), before, after, product }.document())
    }
}
