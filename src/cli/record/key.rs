//! `assent key`.

use anyhow::Result;
use clap::Subcommand;
use reqwest::Method;
use serde_json::json;

use crate::cli::Globals;
use crate::cli::client::Client;
use crate::cli::exit::Exit;
use crate::cli::print::Text;
use crate::domain::document::{Document, Tone, cell};
use crate::domain::page::Page;
use crate::domain::record::key::SecretKey;
use crate::domain::record::succession::KeyTerm;
use crate::domain::words;

#[derive(Subcommand)]
pub enum Command {
    /// Print a new signing key and its public key, without a service
    Generate,
    /// List the service's public keys, newest first
    List,
    /// Retire the key that signs, for the unused one in the service's ASSENT_SIGNING_KEY
    Rotate,
}

impl Command {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        match self {
            Self::Generate => {
                let key = SecretKey::from_seed(rand::random());
                let (secret, public) = (key.reveal(), key.public());
                globals.print(&json!({"signing_key": secret, "public_key": public}), |_| {
                    Text::of(format!("ASSENT_SIGNING_KEY={secret}\nASSENT_PUBLIC_KEY={public}"))
                });
            }
            Self::List => globals.print(&Client::new(globals)?.get(&["keys"], &[]).await?, list),
            Self::Rotate => {
                let client = Client::new(globals)?;
                let term: KeyTerm =
                    client.change(Method::POST, &["keys", "rotate"], &json!({})).await?;
                globals.print(&term, |term| {
                    let key = term.public_key;
                    Text::of(format!("{key} signs from now on. The old secret can be destroyed."))
                });
            }
        }
        Ok(Exit::Passed)
    }
}

fn list(keys: &Page<KeyTerm>) -> Text {
    let rows = keys.items.iter().enumerate().map(|(at, term)| {
        vec![
            cell(Tone::Strong, term.public_key),
            cell(Tone::Plain, words::minute(term.since)),
            if at == 0 { cell(Tone::Good, "signs") } else { cell(Tone::Faint, "retired") },
        ]
    });
    let mut page = Document::default();
    page.table(&["public key", "since", "state"], rows);
    Text::from(&page)
}
