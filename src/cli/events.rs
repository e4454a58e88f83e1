//! `assent feed` and `subscription`.

use anyhow::Result;
use clap::{Args, Subcommand};
use reqwest::Method;
use serde::de::DeserializeOwned;

use super::client::Client;
use super::exit::Exit;
use super::{Globals, print, projects};
use crate::domain::event::{EventType, Feed};
use crate::domain::page::Page;
use crate::domain::subscription::{
    Channel, Delivery, NewReplay, NewSubscription, Replay, Subscription,
};
use crate::domain::words;

#[derive(Args)]
pub struct Follow {
    /// Start after the event with this sequence number
    #[arg(long, default_value_t = 0, value_name = "SEQUENCE")]
    after: i64,
    /// Keep waiting for more
    #[arg(short, long)]
    follow: bool,
}

impl Follow {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let (client, mut after) = (Client::new(globals)?, self.after.to_string());
        loop {
            let query = [
                ("after", &*after),
                ("limit", "500"),
                ("wait", if self.follow { "60" } else { "0" }),
            ];
            let Feed { items, next } = client.get(&["feed"], &query).await?;
            items.iter().for_each(|event| print::event(event, globals.json));
            if items.is_empty() && !self.follow {
                return Ok(Exit::Passed);
            }
            after = next;
        }
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// List where events are sent
    List,
    /// Have events sent to an address
    Add {
        name: String,
        /// webhook, slack, email or openlineage
        #[arg(value_parser = word::<Channel>)]
        channel: Channel,
        /// A URL, or a mail address
        address: String,
        /// Only this type, such as run.failed
        #[arg(long, value_parser = word::<EventType>, value_name = "TYPE")]
        event: Vec<EventType>,
        /// Only what concerns this owner
        #[arg(long)]
        owner: Vec<String>,
        /// Only this environment's [default: the protected ones]
        #[arg(long)]
        environment: Vec<String>,
        /// Sent to it as a bearer token
        #[arg(long, env = "ASSENT_SUBSCRIBER_TOKEN", hide_env_values = true)]
        subscriber_token: Option<String>,
    },
    /// Remove one
    Remove { name: String },
    /// Give a webhook a new secret. The old one signs beside it for 24 hours
    Rotate { name: String },
    /// List its latest deliveries
    Log { name: String },
    /// Send it what it has not had, from before it was added too
    Replay {
        name: String,
        /// The first event
        #[arg(long, value_name = "SEQUENCE")]
        from: Option<i64>,
        /// The last
        #[arg(long, value_name = "SEQUENCE")]
        through: Option<i64>,
        /// Also what it has had
        #[arg(long)]
        all: bool,
    },
}

fn word<T: DeserializeOwned>(text: &str) -> Result<T, serde_json::Error> {
    serde_json::from_value(text.into())
}

impl Command {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        const ALL: &str = "subscriptions";
        let client = Client::new(globals)?;
        match self {
            Self::List => {
                let page: Page<Subscription> = client.get(&[ALL], &[("limit", "500")]).await?;
                globals.print(&page, |page| print::subscriptions(&page.items));
            }
            Self::Add { name, channel, address, event, owner, environment, subscriber_token } => {
                projects::ensure(&client).await?;
                let new = NewSubscription {
                    name,
                    channel,
                    address,
                    events: event.into_iter().collect(),
                    owners: owner.into_iter().collect(),
                    environments: environment.into_iter().collect(),
                    token: subscriber_token,
                };
                globals.print(&client.post(&[ALL], &new).await?, print::subscription);
            }
            Self::Remove { name } => {
                let gone: Subscription =
                    client.alter(Method::DELETE, &[ALL, &name], &[], &()).await?;
                globals.print(&gone, |it| print::Text::of(format!("Removed `{}`.", it.name)));
            }
            Self::Rotate { name } => globals
                .print(&client.post(&[ALL, &name, "rotate"], &()).await?, print::subscription),
            Self::Log { name } => {
                let page: Page<Delivery> = client.get(&[ALL, &name, "deliveries"], &[]).await?;
                globals.print(&page, |page| print::deliveries(&page.items));
            }
            Self::Replay { name, from, through, all } => {
                let replay: Replay =
                    client.post(&[ALL, &name, "replay"], &NewReplay { from, through, all }).await?;
                globals.print(&replay, |it| {
                    print::Text::of(format!("Queued {}.", words::count(it.queued, "event")))
                });
            }
        }
        Ok(Exit::Passed)
    }
}
