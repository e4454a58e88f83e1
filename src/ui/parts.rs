//! The small pieces that pages are made of. Maud escapes whatever is put into them.

use std::fmt::Display;

use maud::{Markup, html};
use url::{Url, form_urlencoded};

use crate::domain::access::Person;
use crate::domain::document::{Tone, status_tone};
use crate::domain::plan::{Source, Status};
use crate::domain::{DateTime, words};

/// A path, with each segment escaped.
pub fn href(segments: &[&str]) -> String {
    let escaped = |it: &&str| {
        String::from_iter(form_urlencoded::byte_serialize(it.as_bytes())).replace('+', "%20")
    };
    format!("/{}", words::list(segments.iter().map(escaped), "/"))
}

/// A page of a project.
pub fn at(project: &str, rest: &[&str]) -> String {
    href(&[&["ui", project], rest].concat())
}

pub fn query(pairs: &[(&str, &str)]) -> String {
    format!("?{}", form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish())
}

pub fn class(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain => "",
        Tone::Strong => "strong",
        Tone::Faint => "quiet",
        Tone::Good | Tone::Added => "good",
        Tone::Notable => "notable",
        Tone::Odd => "odd",
        Tone::Bad | Tone::Removed => "bad",
    }
}

/// A word, a sign and a colour, so that none of them has to do alone.
pub fn pill(tone: Tone, word: impl Display) -> Markup {
    let sign = match tone {
        Tone::Good | Tone::Added => "✓",
        Tone::Notable => "●",
        Tone::Odd => "▲",
        Tone::Bad | Tone::Removed => "✕",
        Tone::Plain | Tone::Strong | Tone::Faint => "○",
    };
    html! { span class={ "pill " (class(tone)) } { span aria-hidden="true" { (sign) } (capital(&word.to_string())) } }
}

pub fn status(status: Status) -> Markup {
    pill(status_tone(status), words::phrase(&status))
}

/// Someone's own words, or a value, exactly as they are.
pub fn verbatim(text: impl Display) -> String {
    words::visible(&text.to_string())
}

/// One of our sentences, in which names stand between backticks.
pub fn prose(text: &str) -> Markup {
    let text = verbatim(text);
    let is_paired = text.matches('`').count().is_multiple_of(2);
    html! {
        @if is_paired {
            @for (at, part) in text.split('`').enumerate() {
                @if at % 2 == 1 { code { (part) } } @else { (part) }
            }
        } @else { (text) }
    }
}

/// A message, which is written to follow other words, made to stand alone.
pub fn sentence(message: &str) -> Markup {
    let stop = if message.ends_with(['.', '!', '?', '…']) { "" } else { "." };
    prose(&format!("{}{stop}", capital(message)))
}

pub fn capital(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub fn time(instant: DateTime) -> Markup {
    let age = chrono::Utc::now() - instant;
    let said = match age.num_minutes() {
        0 => "just now".into(),
        1..10_080 => format!("{} ago", words::age(age)),
        _ => instant.format("%-d %b %Y").to_string(),
    };
    html! { time datetime=(instant.to_rfc3339()) title=(words::minute(instant)) { (said) } }
}

pub fn person(person: &Person) -> Markup {
    html! { span title=(verbatim(person)) { (verbatim(person.short_name())) } }
}

/// A link that a user gave. Any scheme but the web's could run a script.
pub fn outside(address: Option<&String>, label: Markup) -> Markup {
    let url = address
        .and_then(|it| Url::parse(it).ok())
        .filter(|it| matches!(it.scheme(), "http" | "https"));
    html! { @if let Some(url) = url { a href=(url) rel="noreferrer" { (label) } } @else { (label) } }
}

pub fn source(source: &Source) -> Option<Markup> {
    let commit = source
        .commit
        .as_ref()
        .map(|commit| html! { "commit " code { (verbatim(format!("{commit:.8}"))) } });
    let label = commit.or(source.url.as_ref().map(|_| html! { "its source" }))?;
    Some(outside(source.url.as_ref(), label))
}

/// It scrolls sideways by itself, by keyboard too, where the screen is too narrow.
pub fn wide(label: &str, content: Markup) -> Markup {
    html! { .scroll tabindex="0" role="group" aria-label=(label) { (content) } }
}

/// A title that starts with `#` is over numbers.
pub fn table(label: &str, header: &[&str], rows: Markup) -> Markup {
    wide(
        label,
        html! {
            table {
                thead { tr { @for title in header {
                    @if title.is_empty() { td {} } @else {
                        th.number[title.starts_with('#')] scope="col" { (title.trim_start_matches('#')) }
                    }
                } } }
                tbody { (rows) }
            }
        },
    )
}

pub fn empty(what: &str, next: Markup) -> Markup {
    html! { .empty { p.strong { (what) } p.quiet { (next) } } }
}

/// The way to the next page of a list.
pub fn older(next: Option<&String>, kept: &[(&str, &str)]) -> Markup {
    html! { @if let Some(cursor) = next {
        p.more { a.button href=(query(&[kept, &[("cursor", cursor)]].concat())) { "Older" } }
    } }
}

/// Reloads the page when `progress` says that the work is over.
pub fn working(progress: &str, step: &str) -> Markup {
    html! {
        .card.working data-progress=(progress) {
            p role="status" { (step) }
            progress aria-label="Progress" {}
            noscript { p.quiet { "Reload the page to see how far it is." } }
        }
    }
}

/// A button, or the reason why it cannot be pressed.
pub fn action(leave: &Result<(), String>, label: &str, form: Markup) -> Markup {
    html! { @match leave {
        Ok(()) => (form),
        Err(why) => .refused { button disabled { (label) } p.quiet { (prose(why)) } },
    } }
}
