//! A checkup, and an ejection.

use std::path::Path;

use super::text::*;
use crate::cli::record::archive::{KEY, RECORD};
use crate::compiler::Severity;
use crate::domain::checkup::{Bearing, Checkup, Mend};
use crate::domain::ejection::{Ejection, Left};
use crate::domain::takeover::RelationKind;
use crate::domain::words;

pub fn checkup(checkup: &Checkup) -> Text {
    let mut text = Text::default();
    let errors = checkup.diagnostics.iter().filter(|it| it.severity == Severity::Error).count();
    match checkup.fails(Bearing::Work) {
        true if errors > 0 => {
            text.line(0, BAD, format!("The project has {}.", words::count(errors as u64, "error")))
        }
        true => text.line(0, BAD, "The project compiles, but cannot be planned yet."),
        false => text.line(0, GOOD, "The project compiles, and the warehouse is ready for it."),
    }
    let titles = [
        (Bearing::Work, "To mend"),
        (Bearing::Adoption, "To mend before `assent adopt`"),
        (Bearing::Risk, "Risks"),
    ];
    for (bearing, title) in titles {
        for (at, ailment) in checkup.ailments.iter().filter(|it| it.bearing == bearing).enumerate()
        {
            if at == 0 {
                text.heading(title);
            }
            text.line(2, PLAIN, format!("- {}", ailment.message));
            match &ailment.mend {
                Mend::Sql(sql) => text.line(6, COMMAND, sql),
                Mend::Step(step) => text.line(6, FAINT, step),
            }
        }
    }
    if !checkup.unchecked.is_empty() {
        text.heading("Not checked");
        checkup.unchecked.iter().for_each(|what| text.line(2, PLAIN, format!("- {what}")));
    }
    if !checkup.incumbents.is_empty() {
        text.gap();
        text.line(
            0,
            PLAIN,
            format!("Another tool holds {}.", words::some_names(&checkup.incumbents)),
        );
        text.commands(&[
            ("assent shadow", "compares with it"),
            ("assent adopt", "takes over from it"),
        ]);
    }
    text
}

pub fn ejection(ejection: &Ejection, folder: Option<&Path>) -> Text {
    let Ejection { owner, release, relations, skipped, dry_run, .. } = ejection;
    let verb = if *dry_run { "would be" } else { "is" };
    let mut text = Text::default();
    text.line(0, GOOD, format!("Release {release} {verb} left to `{owner}`, as:"));
    let rows = relations.iter().map(|Left { name, kind, filtered_for }| {
        let how = if *kind == RelationKind::Table { "row security" } else { "its filter" };
        let roles = words::names(filtered_for);
        let policies = if roles.is_empty() { roles } else { format!("{how} holds for {roles}") };
        vec![cell(STRONG, name), cell(PLAIN, kind), cell(NOTABLE, policies)]
    });
    text.table(2, rows);
    if relations.iter().any(|it| it.kind == RelationKind::Table && !it.filtered_for.is_empty()) {
        text.line(0, NOTABLE, "Row security goes when a table is dropped and made again. It does not bind a role with BYPASSRLS, nor a view of such a role's or a superuser's.");
    }
    if !skipped.is_empty() {
        text.line(
            0,
            NOTABLE,
            format!("No longer Assent's, and left alone: {}.", words::names(skipped)),
        );
    }
    if let Some(folder) = folder {
        text.line(
            0,
            PLAIN,
            format!(
                "Nothing refreshes them now. The code and the records are in {}; there,",
                folder.display()
            ),
        );
        text.commands(&[(
            &format!("assent verify {RECORD} --key {KEY}"),
            "checks them without a service",
        )]);
    }
    text
}
