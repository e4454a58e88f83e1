//! Picks, reads and decodes the files that a project uses.

use std::collections::{BTreeMap, BTreeSet};

use encoding_rs::{Encoding, UTF_8};

use super::{Bundle, CONFIG_FILES, Tally, clean, environment};
use crate::compiler::format::{self, Config, Role};
use crate::compiler::text::Report;
use crate::compiler::{Diagnostic, Diagnostics, dbt, python};

/// The bundle of a project on the client. `paths` lists every file under its folder, `read` gives
/// one's bytes, and `variables` is the environment that the config is settled in.
pub fn gather(
    paths: &[String],
    read: &dyn Fn(&str) -> Result<Vec<u8>, String>,
    variables: &BTreeMap<String, String>,
) -> Result<Bundle, Diagnostics> {
    let paths: BTreeSet<&str> = paths.iter().map(String::as_str).collect();
    let tally = Tally::default();
    let load = |path: &str, encoding| {
        tally.0.check()?;
        let bytes = read(path)
            .map_err(|cause| Diagnostic::in_file(path, format!("cannot read the file: {cause}")))?;
        tally.add(path, bytes.len())?;
        decode_as(path, &bytes, encoding)
    };

    let mut variables = variables.clone();
    // A folder or an encrypted file of this name is no list of variables.
    if let Some(Ok(bytes)) = paths.contains(".env").then(|| read(".env")) {
        match decode(".env", &bytes) {
            Err(_) if bytes.contains(&0) => {}
            text => variables.extend(environment::dotenv(&text?)),
        }
    }
    let mut files = BTreeMap::new();
    for path in CONFIG_FILES.into_iter().filter(|path| paths.contains(path)) {
        files.insert(path.to_owned(), environment::settle(path, &load(path, UTF_8)?, &variables)?);
    }
    if files.is_empty() && variables.keys().any(|name| name.starts_with("SQLMESH__")) {
        let overrides = environment::settle(CONFIG_FILES[0], "", &variables)?;
        files.extend((!overrides.is_empty()).then(|| (CONFIG_FILES[0].to_owned(), overrides)));
    }
    if paths.contains(dbt::PROJECT_FILE) {
        files.extend(dbt::gather(&paths, &|path| load(path, UTF_8), &variables)?);
    } else if paths.contains(python::CONFIG_FILE) {
        // It only has to be refused, so it stays unread.
        files.insert(python::CONFIG_FILE.to_owned(), String::new());
    }

    let mut bundle = Bundle::new(files)?;
    // Faults in the config are reported when the bundle is compiled.
    let config = Config::load(&bundle, &Report::default());
    let report = Report::default();
    let add = |bundle: &mut Bundle, path: &str, encoding| {
        let admitted = load(path, encoding).and_then(|text| super::admit(path, text));
        bundle.files.extend(report.keep(admitted).flatten());
    };
    for path in paths.iter().filter(|path| Role::of(path, &config).is_some()) {
        add(&mut bundle, path, UTF_8);
    }
    for (path, encoding) in format::data_files(&bundle, &config) {
        if paths.contains(path.as_str()) && !bundle.files.contains_key(&path) {
            add(&mut bundle, &path, encoding);
        }
    }
    let mut pending = Vec::from_iter(bundle.files.keys().filter(|it| it.ends_with(".py")).cloned());
    while let Some(path) = pending.pop() {
        let text = bundle.files.get(&path).filter(|_| path.ends_with(".py"));
        for needed in text.map(|text| python::needs(&path, text, &paths)).unwrap_or_default() {
            if !bundle.files.contains_key(&needed) {
                add(&mut bundle, &needed, UTF_8);
                pending.push(needed);
            }
        }
    }
    tally.0.check()?;
    Diagnostics::check(report.into_vec())?;
    Ok(bundle)
}

/// The text of a file in UTF-8, or with a byte order mark.
pub fn decode(path: &str, bytes: &[u8]) -> Result<String, Diagnostic> {
    decode_as(path, bytes, UTF_8)
}

/// A byte order mark overrules `encoding`.
fn decode_as(path: &str, bytes: &[u8], encoding: &'static Encoding) -> Result<String, Diagnostic> {
    let (text, encoding, malformed) = encoding.decode(bytes);
    if !malformed {
        return Ok(clean(text.into_owned()));
    }
    let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
    let message = format!("the file is not valid {}", encoding.name());
    let error =
        Diagnostic { excerpt: String::new(), ..Diagnostic::error(path, &text, at..at, message) };
    let is_code = [".md", ".py", ".sql", ".yaml", ".yml"].iter().any(|it| path.ends_with(it));
    Err(error.hint(match is_code || path.starts_with('.') {
        true => "save it as UTF-8",
        false => "save it as \"CSV UTF-8\"; `csv_settings` may instead name an `encoding`, such as 'cp1252'",
    }))
}
