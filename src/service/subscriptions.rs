//! Registering where events are sent. Only an admin may, since the service then calls that address.

use url::Url;
use uuid::Uuid;

use super::{Caller, Error, Result, Service, now};
use crate::domain::access::Action;
use crate::domain::environment::normalize_name;
use crate::domain::event::audience;
use crate::domain::log::Act;
use crate::domain::page::{Page, Window};
use crate::domain::project::{Project, is_valid_name};
use crate::domain::subscription::{
    Channel, Credentials, Delivery, NewReplay, NewSubscription, Replay, Subscription,
};
use crate::integrations::{mail, webhook};
use crate::store::Db;

impl Service {
    pub async fn subscribe(
        &self,
        caller: &Caller,
        project: &str,
        new: NewSubscription,
    ) -> Result<Subscription> {
        let project = self.enter(caller, project, Action::Administer).await?;
        self.check_subscription(&new)?;
        let subscription = Subscription {
            id: Uuid::new_v4(),
            name: new.name.clone(),
            channel: new.channel,
            address: new.address.clone(),
            events: new.types().map_err(|cause| Error::invalid("/events", cause))?,
            owners: audience(&new.owners),
            environments: new.environments.iter().map(|name| normalize_name(name)).collect(),
            disabled: None,
            secret: None,
            created_at: now(),
        };
        let secret = (new.channel == Channel::Webhook).then(webhook::new_secret);
        let credentials = Credentials { token: new.token.clone(), secret, replaced: None };
        let shown = subscription.clone().redacted();
        // Every viewer reads the log, and some receivers keep their secret in the path.
        let url = Url::parse(&shown.address).ok().filter(Url::has_host);
        let address = url.map_or(shown.address.clone(), |url| url.origin().ascii_serialization());
        let detail = serde_json::json!({"channel": shown.channel, "address": address});
        let act = Act::within(&project.name, "subscribe").on(&new.name).with(&detail);
        self.change_with(caller, act, &new, async |db| {
            // So that every event is either before it or sent to it.
            db.lock_project(project.id).await?;
            if !db.insert_subscription(project.id, &subscription, &credentials).await? {
                let name = &subscription.name;
                return Err(Error::Conflict(format!("there is already a subscription `{name}`")));
            }
            Ok(Subscription { secret: credentials.secret, ..shown })
        })
        .await
    }

    fn check_subscription(&self, new: &NewSubscription) -> Result<()> {
        if !is_valid_name(&new.name) {
            let rule = "a name is 1 to 63 letters, digits, `_`, `-` and `.`";
            return Err(Error::invalid("/name", rule));
        }
        if new.token.as_ref().is_some_and(|it| !it.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(Error::invalid("/token", "a token is ASCII, without spaces"));
        }
        let address = match (new.channel, &self.outside.mailer) {
            (Channel::Email, None) => {
                let cause = "the service sends no mail until its operator sets ASSENT_SMTP_URL";
                return Err(Error::invalid("/channel", cause));
            }
            (Channel::Email, Some(_)) => mail::mailbox(&new.address).map(drop),
            _ => self.outside.outbound.check(&new.address).map(drop),
        };
        address.map_err(|cause| Error::invalid("/address", cause))
    }

    pub async fn subscriptions(
        &self,
        caller: &Caller,
        project: &str,
        window: Window,
    ) -> Result<Page<Subscription>> {
        let project = self.enter(caller, project, Action::Administer).await?;
        let page = self.store.read().await?.subscriptions(project.id, window).await?;
        Ok(page.map(Subscription::redacted))
    }

    pub async fn unsubscribe(
        &self,
        caller: &Caller,
        project: &str,
        name: &str,
    ) -> Result<Subscription> {
        let project = self.enter(caller, project, Action::Administer).await?;
        self.change(caller, Act::within(&project.name, "unsubscribe").on(name), async |db| {
            db.lock_project(project.id).await?;
            let (subscription, _) = find_subscription(db, &project, name).await?;
            db.delete_subscription(subscription.id).await?;
            Ok(subscription.redacted())
        })
        .await
    }

    pub async fn rotate_secret(
        &self,
        caller: &Caller,
        project: &str,
        name: &str,
    ) -> Result<Subscription> {
        let project = self.enter(caller, project, Action::Administer).await?;
        self.change(caller, Act::within(&project.name, "rotate_secret").on(name), async |db| {
            db.lock_project(project.id).await?;
            let (subscription, credentials) = find_subscription(db, &project, name).await?;
            if subscription.channel != Channel::Webhook {
                return Err(Error::Conflict("only a webhook has a secret".into()));
            }
            let credentials = credentials.rotated(webhook::new_secret(), now());
            db.save_credentials(subscription.id, &credentials).await?;
            Ok(Subscription { secret: credentials.secret, ..subscription.redacted() })
        })
        .await
    }

    pub async fn deliveries(
        &self,
        caller: &Caller,
        project: &str,
        name: &str,
        window: Window,
    ) -> Result<Page<Delivery>> {
        let project = self.enter(caller, project, Action::Administer).await?;
        let mut db = self.store.read().await?;
        let (subscription, _) = find_subscription(&mut db, &project, name).await?;
        Ok(db.deliveries(subscription.id, window).await?)
    }

    pub async fn replay(
        &self,
        caller: &Caller,
        project: &str,
        name: &str,
        new: NewReplay,
    ) -> Result<Replay> {
        let project = self.enter(caller, project, Action::Administer).await?;
        let act = Act::within(&project.name, "replay_events").on(name).with(&new);
        self.change(caller, act, async |db| {
            db.lock_project(project.id).await?;
            let (subscription, _) = find_subscription(db, &project, name).await?;
            Ok(Replay { queued: db.replay(subscription.id, &new).await? })
        })
        .await
    }
}

async fn find_subscription(
    db: &mut Db,
    project: &Project,
    name: &str,
) -> Result<(Subscription, Credentials)> {
    let missing = || Error::NotFound(format!("`{}` has no subscription `{name}`", project.name));
    db.subscription(project.id, name).await?.ok_or_else(missing)
}
