//! `assent provenance`.

use anyhow::Result;
use clap::Args;

use crate::cli::Globals;
use crate::cli::client::Client;
use crate::cli::exit::Exit;
use crate::cli::print::Text;
use crate::compiler::Name;
use crate::domain::document::{Block, Document, Tone};
use crate::domain::record::provenance::{Backing, Cause, Provenance};
use crate::domain::words;

#[derive(Args)]
pub struct Ask {
    model: Name,
    /// Only this column
    column: Option<String>,
    /// A timestamp, or a date, which stands for its end in UTC [default: now]
    #[arg(long, value_name = "TIME")]
    at: Option<String>,
    /// [default: prod]
    #[arg(long)]
    environment: Option<String>,
}

impl Ask {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let model = self.model.to_string();
        let path: Vec<_> =
            ["provenance", &model].into_iter().chain(self.column.as_deref()).collect();
        let query = [("at", &self.at), ("environment", &self.environment)];
        let query: Vec<_> =
            query.iter().filter_map(|(name, value)| Some((*name, value.as_deref()?))).collect();
        globals.print(&Client::new(globals)?.get(&path, &query).await?, describe);
        Ok(Exit::Passed)
    }
}

fn describe(provenance: &Provenance) -> Text {
    let Provenance { model, column, environment, at, served, changed, cause } = provenance;
    let name = column.as_ref().map_or(model.to_string(), |column| format!("{model}.{column}"));
    let title = format!("{name} in {environment}, {}", words::minute(*at));
    let mut page = Document(vec![Block::Title(title)]);
    let did = match cause {
        Cause::Added => "Added",
        Cause::Definition => "Last redefined",
        Cause::RowSet => "Its set of rows last changed",
        Cause::Restated => "Last restated",
    };
    if served.release == changed.release {
        backing(&mut page, &format!("{did} and served"), changed);
    } else {
        backing(&mut page, did, changed);
        backing(&mut page, "Served", served);
    }
    Text::from(&page)
}

fn backing(page: &mut Document, did: &str, it: &Backing) {
    let when = words::minute(it.released_at);
    page.heading(format!("{did} by release {} in {}, {when}", it.release, it.environment));
    let facts = [
        ("summary", it.summary.clone()),
        ("file", it.file.clone()),
        ("commit", it.source.commit.clone()),
        ("bundle", Some(it.bundle.into())),
        ("record", it.record_digest.map(String::from)),
    ];
    for (name, value) in facts {
        value.iter().for_each(|value| page.item(Tone::Plain, format!("{name}: {value}")));
    }
    for approver in &it.approvers {
        let (who, products) = (&approver.person.sub, words::names(&approver.products));
        let note = approver.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
        page.item(Tone::Plain, format!("approved by {who} for {products}{note}"));
    }
    if it.approvers.is_empty() {
        page.item(Tone::Plain, "approved by nobody");
    }
}
