//! Audits: queries that return the rows that break a rule.

mod built_in;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use built_in::BuiltIn;

use super::format::header::Header;
use super::format::script::{Piece, Script};
use super::format::{self, Reader, Role};
use super::macros::{Arguments, Columns, Dialect, Expander, Globals, Locals, Runtime, Seen, Value};
use super::python::Part;
use super::text::{Report, Text};
use super::{Diagnostic, Digest, Name, analysis, limits, tokens};

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "blocking", "cron", "cron_tz", "defaults", "depends_on", "description", "dialect", "end",
    "formatting", "interval_unit", "name", "owner", "skip", "stamp", "standalone", "start", "tags",
];

/// By name, in lower case.
pub type Library = BTreeMap<String, Arc<Custom>>;

/// `AUDIT (…)` with its query.
#[derive(Debug)]
pub struct Custom {
    pub name: String,
    pub at: Text,
    pub standalone: bool,
    pub skip: bool,
    pub owner: Option<String>,
    pub depends_on: BTreeSet<Name>,
    blocking: bool,
    defaults: BTreeMap<String, Text>,
    definitions: Vec<(String, Text)>,
    dialect: Option<Dialect>,
    query: Piece,
}

/// An audit as a model names it, with its arguments unexpanded.
#[derive(Clone, Debug)]
pub struct Use {
    pub name: String,
    pub at: Text,
    pub blocking: bool,
    audit: Audit,
    arguments: BTreeMap<String, Text>,
}

#[derive(Clone, Debug)]
enum Audit {
    BuiltIn(&'static BuiltIn),
    Custom(Arc<Custom>),
}

/// A use that is known to expand, with what is the same whenever it runs.
#[derive(Clone, Debug)]
pub struct Checked {
    pub audit: Use,
    pub label: String,
    pub code: Digest,
    /// The relations that it reads, besides its own model.
    pub reads: BTreeSet<Name>,
}

/// All that an audit's macros can see.
pub struct Setting<'a> {
    pub globals: &'a Globals,
    pub locals: &'a Locals,
    pub columns: Columns<'a>,
    pub runtime: Runtime<'a>,
}

/// The audits in `audits/`.
pub fn library(reader: &Reader) -> Library {
    let mut library = Library::new();
    for file in format::files(reader.bundle, reader.config, Role::Audits) {
        let Some(script) = reader.report.keep(Script::parse(&file)) else { continue };
        let body = &script.body;
        let strays = body.pre.iter().chain(&body.query).chain(&body.post).map(|piece| &piece.text);
        if let Some(stray) = script.header.iter().chain(strays).next() {
            reader.report.add(stray.error("expected `AUDIT (name …);`, followed by one query"));
        }
        for (header, query) in &script.audits {
            let Some(audit) = Custom::read(reader, header, query, &script.definitions) else {
                continue;
            };
            if let Some(other) = library.get(&audit.name) {
                let message =
                    format!("the audit `{}` is already defined in {}", audit.name, other.at.path());
                reader.report.add(audit.at.error(message));
            }
            library.entry(audit.name.clone()).or_insert(Arc::new(audit));
        }
    }
    library
}

/// Of what the audits check and whether they block, in any order.
pub fn digest(audits: &[Checked]) -> Digest {
    let each = audits.iter().map(|it| format!("{} {} {}", it.label, it.code, it.audit.blocking));
    Digest::of_parts(each.collect::<BTreeSet<_>>())
}

fn size(definitions: &[(String, Text)]) -> usize {
    definitions.iter().map(|(name, value)| name.len() + value.as_str().len()).sum()
}

impl Custom {
    pub fn read(
        reader: &Reader,
        header: &Text,
        query: &Piece,
        definitions: &[(String, Text)],
    ) -> Option<Self> {
        let mut header = Header::parse(header, KEYS, reader.report)?;
        header.expand(
            &mut Expander::new(reader.globals, &Locals::default(), &|_| None),
            &["defaults"],
        );
        let standalone = header.flag("standalone", false);
        let blocking = header.get("blocking", |flag| match flag.boolean()? {
            true if standalone => Err(flag.error("a standalone audit cannot block")),
            blocking => Ok(blocking),
        });
        let (name, at) = header.require("name", |name| Ok((name.keyword()?, name.clone())))?;
        reader.repeat(size(definitions), &at).ok()?;
        Some(Self {
            name,
            at,
            standalone,
            skip: header.flag("skip", false),
            owner: header.get("owner", Text::string),
            depends_on: header
                .each("depends_on", |name| reader.globals.destination.name(name))
                .into_iter()
                .collect(),
            blocking: blocking.unwrap_or(!standalone),
            defaults: header.get("defaults", Text::named).unwrap_or_default(),
            definitions: definitions.to_vec(),
            dialect: header.dialect(reader.config),
            query: query.clone(),
        })
    }
}

/// The audits that `lists` name, but for skipped ones. `inline` hides `library`, which hides the
/// built-in audits.
pub fn uses(
    lists: &[Text],
    inline: &[Arc<Custom>],
    library: &Library,
    expander: &mut Expander,
    report: &Report,
) -> Vec<Use> {
    let mut uses = Vec::new();
    for written in lists.iter().flat_map(Text::list) {
        let items = match written.as_str().starts_with('@') {
            true => {
                report.keep(expander.expand(&written)).map(|list| list.list()).unwrap_or_default()
            }
            false => vec![written],
        };
        for item in items {
            uses.extend(
                report.keep(Use::parse(&item, inline, library, expander, report)).flatten(),
            );
        }
    }
    uses
}

impl Use {
    pub fn of(audit: &Arc<Custom>) -> Self {
        Self {
            name: audit.name.clone(),
            at: audit.at.clone(),
            blocking: audit.blocking,
            audit: Audit::Custom(audit.clone()),
            arguments: BTreeMap::new(),
        }
    }

    fn parse(
        item: &Text,
        inline: &[Arc<Custom>],
        library: &Library,
        expander: &mut Expander,
        report: &Report,
    ) -> Result<Option<Self>, Diagnostic> {
        let (at, arguments) = item.call()?;
        let name = at.keyword()?;
        let mut arguments = arguments.named()?;
        let blocking = arguments
            .remove("blocking")
            .map(|flag| expander.expand(&flag)?.boolean())
            .transpose()?;
        let custom = inline.iter().find(|audit| audit.name == name).or(library.get(&name));
        let stem = name.trim_end_matches("_non_blocking");
        let (name, audit, blocks) =
            match (custom, built_in::ALL.iter().find(|audit| audit.name == stem)) {
                (Some(audit), _) if audit.standalone => {
                    return Err(
                        at.error(format!("`{name}` is standalone, so no model can name it"))
                    );
                }
                (Some(audit), _) if audit.skip => return Ok(None),
                (Some(audit), _) => (name.clone(), Audit::Custom(audit.clone()), audit.blocking),
                (None, Some(audit)) => {
                    arguments.retain(|key, value| {
                        report.keep(audit.check_argument(key, value)).is_some()
                    });
                    (stem.to_owned(), Audit::BuiltIn(audit), stem == name)
                }
                (None, None) => {
                    let built_in = built_in::ALL
                        .iter()
                        .flat_map(|it| [it.name.into(), format!("{}_non_blocking", it.name)]);
                    let custom =
                        inline.iter().chain(library.values()).map(|audit| audit.name.clone());
                    return Err(at
                        .error(format!("unknown audit `{name}`"))
                        .suggest(&name, custom.chain(built_in)));
                }
            };
        Ok(Some(Self { name, at, blocking: blocking.unwrap_or(blocks), audit, arguments }))
    }

    /// Its query, with models under their own names, and what that depended on.
    pub fn expand(&self, setting: &Setting) -> Result<(Text, Seen), Diagnostic> {
        let Setting { globals, locals, columns, runtime } = setting;
        let mut expander = Expander::new(globals, locals, columns).at(runtime.clone());
        let (defaults, own) = match &self.audit {
            Audit::Custom(audit) => (Some(&audit.defaults), &audit.definitions[..]),
            Audit::BuiltIn(_) => (None, &[][..]),
        };
        let copied = size(&locals.definitions) + size(own);
        let copied = copied + locals.blueprint.values().map(Value::size).sum::<usize>();
        globals.budget.spend(limits::REPEATED_BYTES, copied, |message| self.at.error(message))?;
        let mut arguments = BTreeMap::new();
        for (name, value) in defaults.into_iter().flatten().chain(&self.arguments) {
            let expand = |expander: &mut Expander| Ok(vec![expander.expand(value)?]);
            let expanded = match self.is_built_in() {
                true => expander.translated(Part::Expression, value, expand)?,
                false => expand(&mut expander)?,
            };
            arguments.extend(expanded.into_iter().map(|value| (name.clone(), value)));
        }
        match &self.audit {
            Audit::BuiltIn(audit) => {
                let model = runtime.model.map(Name::sql).unwrap_or_default();
                let sql =
                    audit.sql(&Arguments::new(&self.at, arguments), &model, expander.target())?;
                let locals = Locals { dialect: None, ..(*locals).clone() };
                let mut native = Expander::new(globals, &locals, columns).at(runtime.clone());
                native.seen = expander.seen;
                Ok((Piece::sql(self.at.replaced(sql)).expand_query(&mut native)?, native.seen))
            }
            Audit::Custom(audit) => {
                let definitions = [&locals.definitions[..], &audit.definitions].concat();
                let locals =
                    Locals { definitions, dialect: audit.dialect.clone(), ..(*locals).clone() };
                let given = arguments
                    .into_iter()
                    .map(|(name, value)| (name, Value::Sql(value.as_str().into())));
                let mut inner = Expander::new(globals, &locals, columns)
                    .at(runtime.clone())
                    .given(given.collect());
                inner.seen = expander.seen;
                let query = audit
                    .query
                    .expand_query(&mut inner)
                    .map_err(|error| self.blame(error, audit))?;
                Ok((query, inner.seen))
            }
        }
    }

    /// A variable that an audit lacks is most likely an argument that its user left out.
    fn blame(&self, error: Diagnostic, audit: &Custom) -> Diagnostic {
        match error.message.strip_prefix("unknown variable `@").filter(|_| !audit.standalone) {
            Some(name) => self
                .at
                .error(format!("`{}` needs the argument `{name}", self.name))
                .hint(format!("{}:{} uses it", error.file, error.line)),
            None => error,
        }
    }

    /// Expands it once, in a `setting` whose times are stand-ins.
    pub fn check(
        &self,
        setting: &Setting,
        is_model: &dyn Fn(&Name) -> bool,
    ) -> Result<Checked, Diagnostic> {
        let (query, seen) = self.expand(setting)?;
        let mut expander = Expander::new(setting.globals, setting.locals, setting.columns);
        let label = self.label(&mut expander);
        let mut code = vec![analysis::token_digest(query.as_str())];
        let mut reads = analysis::relations(query.as_str(), is_model);
        if seen.time_decides {
            let source = match &self.audit {
                Audit::Custom(audit) => audit.query.source(),
                Audit::BuiltIn(_) => String::new(),
            };
            code.push(expander.digest_of_inputs(&format!("{label} {source}")));
            reads.extend(analysis::relations(&source, is_model).into_iter().filter(is_model));
        }
        reads.retain(|name| Some(name) != setting.runtime.model);
        Ok(Checked { audit: self.clone(), label, code: Digest::of_parts(code), reads })
    }

    fn label(&self, expander: &mut Expander) -> String {
        let argument = |(name, value): (&String, &Text)| {
            let value = expander.expand(value).unwrap_or_else(|_| value.clone());
            let is_list = value.as_str().starts_with('[')
                || self.is_built_in() && built_in::LISTS.contains(&name.as_str());
            let items = if is_list { value.list() } else { vec![value] };
            let items: Vec<_> = items.iter().map(|item| tokens::normalise(item.as_str())).collect();
            if is_list {
                format!("{name} := ({})", items.join(", "))
            } else {
                format!("{name} := {}", items.concat())
            }
        };
        match self.arguments.iter().map(argument).collect::<Vec<_>>().as_slice() {
            [] => self.name.clone(),
            arguments => format!("{}({})", self.name, arguments.join(", ")),
        }
    }

    fn is_built_in(&self) -> bool {
        matches!(self.audit, Audit::BuiltIn(_))
    }

    /// The arguments of a built-in audit that are plainly columns, with their names.
    pub fn columns(&self) -> Vec<(String, Text)> {
        let arguments =
            self.arguments.iter().filter(|(name, _)| self.is_built_in() && name.contains("column"));
        let column = |item: Text| {
            let name = match item.tokens().as_slice() {
                [token] => token.identifier().map(String::from),
                _ => None,
            };
            Some((name?, item))
        };
        arguments.flat_map(|(_, value)| value.list()).filter_map(column).collect()
    }
}
