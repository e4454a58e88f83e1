//! Products and consumers.

use serde_json::json;

use super::text::*;
use crate::domain::governance::anyone_of;
use crate::domain::listing::{ListedConsumer, ListedProduct, ProductReport};
use crate::domain::suggestion::{Found, SuggestedConsumer};
use crate::domain::words;

pub fn products(products: &[ListedProduct]) -> Text {
    let rows = products.iter().map(|listed| {
        vec![
            cell(STRONG, &listed.product.name),
            cell(PLAIN, listed.version.as_deref().unwrap_or_default()),
            cell(PLAIN, anyone_of(&listed.product.owners)),
            cell(PLAIN, listed.models.len()),
            cell(PLAIN, words::list(&listed.consumers, ", ")),
        ]
    });
    let header = ["product", "version", "owners", "models", "consumers"];
    Text::list(&header, rows.collect(), "Nothing has been released there.")
}

pub fn product(report: &ProductReport) -> Text {
    let mut text = products(std::slice::from_ref(&report.listed));
    for view in &report.views {
        text.heading(&view.view);
        view.description.iter().for_each(|description| text.line(2, FAINT, description));
        let rows = view.columns.iter().map(|column| {
            vec![
                cell(PLAIN, &column.name),
                cell(FAINT, &column.data_type),
                cell(NOTABLE, words::list(&column.tags, ", ")),
                cell(FAINT, column.description.as_deref().unwrap_or_default()),
            ]
        });
        text.table(2, rows);
    }
    if !report.versions.is_empty() {
        text.heading("Versions");
    }
    let versions = report.versions.iter().map(|it| {
        vec![
            cell(PLAIN, &it.version),
            cell(FAINT, format!("release {}, {}", it.release, words::minute(it.released_at))),
        ]
    });
    text.table(2, versions);
    text
}

pub fn consumers(consumers: &[ListedConsumer]) -> Text {
    let rows = consumers.iter().map(|consumer| {
        vec![
            cell(STRONG, &consumer.name),
            cell(FAINT, words::label(&consumer.kind)),
            cell(PLAIN, anyone_of(&consumer.owners)),
            cell(PLAIN, words::list(&consumer.reads, ", ")),
        ]
    });
    Text::list(&["consumer", "type", "owners", "reads"], rows.collect(), "No consumer is declared.")
}

/// Ready for `governance.yaml`. JSON's quoting is YAML's too.
pub fn suggestions(suggestions: &[SuggestedConsumer]) -> Text {
    if suggestions.is_empty() {
        return Text::of(
            "# Every view and grant on the released views belongs to a declared consumer.",
        );
    }
    let mut text = Text::of("consumers:");
    for SuggestedConsumer { name, found, reads } in suggestions {
        let (what, owner) = match found {
            Found::View { owner, .. } => ("a view; this is the role that owns it", owner),
            Found::Role { name } => ("a role with a grant", name),
        };
        text.line(2, STRONG, format!("{}:", json!(name)));
        text.line(4, PLAIN, format!("owners: [{}]  # {what}", json!(owner)));
        text.line(4, PLAIN, format!("reads: {}", json!(reads)));
    }
    text
}
