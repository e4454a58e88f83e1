//! What people read in a terminal. Colour goes when the output is piped or `NO_COLOR` is set, and
//! never carries meaning alone.

mod catalog;
mod document;
mod events;
mod inquiries;
mod lineage;
mod moving;
mod packet;
mod records;
mod runs;
mod status;
mod text;

use std::io::Write as _;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};

pub use self::catalog::{consumers, product, products, suggestions};
pub use self::events::{deliveries, event, mappings, subscription, subscriptions};
pub use self::inquiries::{audit, diff};
pub use self::lineage::{column_lineage, model_graph};
pub use self::moving::{checkup, ejection};
pub use self::packet::{outcome, packet};
pub use self::records::{endpoints, log, plans, receipt, release, releases, tests, warehouses};
pub use self::runs::{environments, run, runs, sweep};
pub use self::status::{drift, inbox, reconciliation, status};
pub use self::text::Text;
use crate::compiler::{Diagnostic, Severity};
use crate::domain::document::Document;
use crate::domain::words::visible;

// A reader that has gone, like `head`, is no reason to fail, so errors in writing are dropped.

pub fn json(value: &impl serde::Serialize) {
    let mut out = std::io::BufWriter::new(std::io::stdout());
    serde_json::to_writer_pretty(&mut out, value).ok();
    writeln!(out).ok();
}

pub fn markdown(document: &Document) {
    write!(std::io::stdout(), "{}", document.markdown()).ok();
}

/// As it is, to be piped.
pub fn sql(script: &str) {
    write!(std::io::stdout(), "{script}").ok();
}

/// On standard error, so that it stays out of JSON.
pub fn note(message: &str) {
    writeln!(anstream::stderr(), "{}", visible(message)).ok();
}

pub fn error(message: &str) {
    let style = text::BAD;
    writeln!(anstream::stderr(), "{style}error{style:#}: {}", visible(message)).ok();
}

pub fn diagnostics(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        writeln!(anstream::stderr(), "{}\n", annotated(diagnostic)).ok();
    }
}

fn annotated(diagnostic: &Diagnostic) -> String {
    let Diagnostic { file, excerpt, message, hint, .. } = diagnostic;
    let (line, column) = (diagnostic.line as usize, diagnostic.column as usize);
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let offset =
        |characters| excerpt.char_indices().nth(characters).map_or(excerpt.len(), |(at, _)| at);
    let start = column.saturating_sub(1);
    let span = offset(start)..offset(start + diagnostic.length.max(1) as usize);
    let (title, file) = (level.primary_title(message), visible(file));
    let group = if excerpt.is_empty() {
        title.element(Origin::path(file).line(line).char_column(column))
    } else {
        title.element(
            Snippet::source(excerpt)
                .line_start(line)
                .path(file)
                .annotation(AnnotationKind::Primary.span(span)),
        )
    };
    Renderer::styled()
        .render(&[group.elements(hint.iter().map(|hint| Level::HELP.message(visible(hint))))])
}
