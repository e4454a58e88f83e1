//! An impact-only plan.

use super::Tone::*;
use super::{Block, Document, cell};
use crate::domain::forecast::Forecast;
use crate::domain::words;

impl Document {
    pub fn of_forecast(forecast: &Forecast) -> Self {
        let Forecast { environment, base_release, changes, .. } = forecast;
        let base = base_release.map(|number| format!(", against release {number}"));
        let title = format!("The impact of a plan for {environment}{}", base.unwrap_or_default());
        let mut page = Self(vec![Block::Title(title)]);
        page.line(Plain, work(forecast));
        page.section("Findings so far", |page| page.findings(&forecast.findings));
        let rows = changes.iter().map(|it| {
            let rows = it.rows.filter(|rows| *rows > 0).map(words::number);
            vec![
                cell(Strong, &it.model),
                cell(Plain, words::label(&it.change)),
                cell(Faint, format!("{}{}", it.kind, if it.rebuild { ", new table" } else { "" })),
                cell(Plain, rows.unwrap_or_default()),
                cell(Faint, it.reasons.first().map_or("", String::as_str)),
            ]
        });
        page.section("Changes", |page| {
            page.table(&["model", "change", "kind", "rows", "why"], rows)
        });
        for (title, products) in [
            ("Would be asked", &forecast.asked),
            ("Also, if their rows move", &forecast.asked_if_moved),
        ] {
            page.section(title, |page| products.iter().for_each(|it| page.item(Plain, it)));
        }
        page.line(Faint, "Nothing was built, so no audit, test or diff has run.");
        page
    }
}

fn work(Forecast { changes, .. }: &Forecast) -> String {
    let count = |number: usize, noun| words::count(number as u64, noun);
    let unknown = changes.iter().filter(|it| it.rows.is_none()).count();
    let rest = (unknown > 0)
        .then(|| format!(", and those of {} of unknown size", count(unknown, "model")));
    format!(
        "It would change {}, make {}, and write about {}{}.",
        count(changes.len(), "model"),
        count(changes.iter().filter(|it| it.rebuild).count(), "new table"),
        words::count(changes.iter().filter_map(|it| it.rows).sum(), "row"),
        rest.unwrap_or_default()
    )
}
