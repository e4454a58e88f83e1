//! A project's Python files: what they declare, and which of them each one needs.

use std::collections::{BTreeMap, BTreeSet};

use super::lexer::{self, Token};
use super::{CONFIG_FILE, Files};
use crate::compiler::Digest;

/// Python may open a text file from these folders, if it spells out the file's name.
const DATA_FOLDERS: [&str; 4] = ["data/", "macros/", "models/", "seeds/"];
const DATA_ENDINGS: [&str; 7] = [".csv", ".json", ".sql", ".tsv", ".txt", ".yaml", ".yml"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Decorator {
    Macro,
    Signal,
}

#[derive(Default)]
pub struct Sources {
    files: Files,
    needs: BTreeMap<String, BTreeSet<String>>,
    /// The file of each macro and signal, by its name in lower case.
    declared: BTreeMap<(Decorator, String), String>,
    digest: Option<Digest>,
}

impl Sources {
    pub fn of(bundle: &Files) -> Self {
        let mut sources = Self::default();
        let python = || bundle.iter().filter(|(path, _)| path.ends_with(".py"));
        if python().all(|(_, text)| text.trim().is_empty()) {
            return sources;
        }
        let paths = bundle.keys().map(String::as_str).collect();
        for (path, text) in python() {
            sources.declared.extend(declarations(&lexer::lex(text)).map(|key| (key, path.clone())));
            let needs = needs(path, text, &paths);
            let own = needs.iter().chain([path]);
            sources.files.extend(own.map(|path| (path.clone(), bundle[path].clone())));
            sources.needs.insert(path.clone(), needs);
        }
        let parts = sources.files.iter().flat_map(|(path, text)| [path, text]);
        Self { digest: Some(Digest::of_parts(parts)), ..sources }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn all(&self) -> Files {
        self.files.clone()
    }

    pub fn digest(&self) -> Digest {
        self.digest.unwrap_or_else(|| Digest::of(""))
    }

    pub fn file_of(&self, decorator: Decorator, name: &str) -> Option<&str> {
        self.declared.get(&(decorator, name.to_owned())).map(String::as_str)
    }

    /// Each name with its file.
    pub fn declared(&self, wanted: Decorator) -> impl Iterator<Item = (&str, &str)> {
        let declared = self.declared.iter().filter(move |((decorator, _), _)| *decorator == wanted);
        declared.map(|((_, name), file)| (name.as_str(), file.as_str()))
    }

    /// A file, with all that it imports or opens, and so on.
    pub fn closure(&self, file: &str) -> Files {
        let (mut found, mut pending) = (Files::new(), vec![file]);
        while let Some(path) = pending.pop() {
            if let Some(text) = self.files.get(path).filter(|_| !found.contains_key(path)) {
                found.insert(path.to_owned(), text.clone());
                pending.extend(self.needs.get(path).into_iter().flatten().map(String::as_str));
            }
        }
        found
    }

    /// Of a file's closure.
    pub fn fingerprint(&self, file: &str) -> Digest {
        Digest::of_parts(self.closure(file).iter().flat_map(|(path, text)| {
            let code =
                if path.ends_with(".py") { lexer::fingerprint(text) } else { Digest::of(text) };
            [Digest::of(path), code]
        }))
    }

    /// Where a file, or a helper that it imports, may call `model(…)`.
    pub fn declares_models(&self, file: &str) -> bool {
        let calls = |text: &String| {
            lexer::lex(text).windows(2).any(|it| it == [Token::Word("model"), Token::Symbol('(')])
        };
        self.closure(file).iter().any(|(path, text)| path.ends_with(".py") && calls(text))
    }

    /// Whether what a file computes may depend on the day, without its being told the day.
    pub fn reads_clock(&self, file: &str) -> bool {
        const CALLS: [&str; 5] = ["now(", "today(", "time.time(", "yesterday(", "yesterday_ds("];
        let reads = |text: &String| CALLS.iter().any(|call| text.contains(call));
        self.closure(file).iter().any(|(path, text)| path.ends_with(".py") && reads(text))
    }
}

/// Those of `paths` that the Python file at `path` imports or opens.
pub fn needs(path: &str, text: &str, paths: &BTreeSet<&str>) -> BTreeSet<String> {
    let tokens = &lexer::lex(text);
    let package: Vec<_> = path.split('/').take(path.matches('/').count()).collect();
    let mut wanted = vec![];
    for module in imports(tokens, &package).into_iter().chain([package.clone()]) {
        for stem in (1..=module.len()).map(|length| module[..length].join("/")) {
            wanted.extend([format!("{stem}.py"), format!("{stem}/__init__.py")]);
        }
    }
    let texts = tokens.iter().filter_map(|token| token.text());
    let opened: BTreeSet<_> = texts
        .filter(|text| DATA_ENDINGS.iter().any(|ending| text.ends_with(ending)))
        .filter_map(|text| text.rsplit('/').next())
        .collect();
    if !opened.is_empty() {
        let data = paths.iter().filter(|path| DATA_FOLDERS.iter().any(|it| path.starts_with(it)));
        let named =
            data.filter(|path| path.rsplit('/').next().is_some_and(|it| opened.contains(it)));
        wanted.extend(named.map(ToString::to_string));
    }
    let is_there = |it: &String| it != CONFIG_FILE && it != path && paths.contains(it.as_str());
    wanted.into_iter().filter(is_there).collect()
}

/// Every dotted name that may be an imported module, from the project's root.
fn imports<'a>(tokens: &[Token<'a>], package: &[&'a str]) -> Vec<Vec<&'a str>> {
    let mut modules = vec![];
    for statement in tokens.split(|it| matches!(it, Token::Line(_) | Token::Symbol(';' | ':'))) {
        let (origin, names) = match statement {
            [Token::Word("import"), names @ ..] => (&[][..], names),
            [Token::Word("from"), rest @ ..] => {
                rest.split_at(rest.iter().position(|it| *it == Token::Word("import")).unwrap_or(0))
            }
            _ => continue,
        };
        let base = match origin.iter().take_while(|it| **it == Token::Symbol('.')).count() {
            0 => &[][..],
            dots => &package[..package.len().saturating_sub(dots - 1)],
        };
        for name in names.split(|it| *it == Token::Symbol(',')) {
            let name = name.iter().take_while(|it| **it != Token::Word("as"));
            let words = origin.iter().chain(name).filter_map(|token| match token {
                Token::Word(word) if *word != "import" => Some(*word),
                _ => None,
            });
            modules.push(base.iter().copied().chain(words).collect());
        }
    }
    modules
}

/// Each `@macro(…)` and `@signal(…)`, under the name that it gives or else that of its function.
fn declarations(tokens: &[Token]) -> impl Iterator<Item = (Decorator, String)> {
    use Token::{Line, Symbol, Word};
    (0..tokens.len()).filter_map(|at| {
        let (decorator, rest) = match &tokens[at..] {
            [Line(_), Symbol('@'), Word(_), Symbol('.'), Word(name), rest @ ..]
            | [Line(_), Symbol('@'), Word(name), rest @ ..] => match *name {
                "macro" => (Decorator::Macro, rest),
                "signal" => (Decorator::Signal, rest),
                _ => return None,
            },
            _ => return None,
        };
        let given = match rest {
            [Symbol('('), Word("name"), Symbol('='), name, ..] | [Symbol('('), name, ..] => {
                name.text()
            }
            _ => None,
        };
        let function = || {
            rest.windows(2)
                .find_map(|it| if let [Word("def"), Word(name)] = it { Some(*name) } else { None })
        };
        Some((decorator, given.filter(|name| !name.is_empty()).or_else(function)?.to_lowercase()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_closure_has_every_kind_of_import_and_nothing_else() {
        let model = "import os, lib.a as x\nfrom . import b\nfrom ..c import (\n  d,\n  e as f)\n\
                     def g():\n    if x: from top import *\n    open('seeds/rates.csv')\n\
                     # import unused\n'import unused'\nimport config\n";
        let others = "lib/__init__.py lib/a.py lib/deep.py lib/other.py models/s/b.py models/c/d.py \
                      models/c/f.py top.py unused.py config.py seeds/rates.csv seeds/other.csv";
        let mut files: Files = others.split(' ').map(|path| (path.into(), String::new())).collect();
        files.insert("models/s/m.py".into(), model.into());
        files.insert("lib/a.py".into(), "from .deep import x".into());
        assert_eq!(
            Vec::from_iter(Sources::of(&files).closure("models/s/m.py").into_keys()).join(" "),
            "lib/__init__.py lib/a.py lib/deep.py models/c/d.py models/s/b.py models/s/m.py seeds/rates.csv top.py"
        );
    }

    #[test]
    fn a_macro_goes_by_the_name_that_it_is_given() {
        let text = "@macro()\ndef A(e): ...\n@sqlmesh.macro(name='b')\ndef x(e): ...\n\
                    @macro('c', metadata_only=True)\n@cache\ndef y(e): ...\n@signal()\ndef d(b): ...";
        let sources = Sources::of(&[("macros/m.py".into(), text.into())].into());
        assert_eq!(
            Vec::from_iter(sources.declared(Decorator::Macro).map(|it| it.0)),
            ["a", "b", "c"]
        );
        assert_eq!(sources.file_of(Decorator::Signal, "d"), Some("macros/m.py"));
    }
}
