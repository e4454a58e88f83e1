//! Code that belongs to no model: hooks, standalone audits, and the audits of sources.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, Utc};

use super::expand::{self, Run, Shared};
use super::render::Linker;
use super::{Context, Project, RenderedAudit};
use crate::compiler::audit::{self, Checked, Library, Setting, Use};
use crate::compiler::format::Reader;
use crate::compiler::format::definition::Definition;
use crate::compiler::format::external::External;
use crate::compiler::format::script::Piece;
use crate::compiler::format::statement::Sorter;
use crate::compiler::macros::time::Times;
use crate::compiler::macros::{
    Columns, Dialect, Expander, Globals, Locals, Runtime, Stage, Value, Variables,
};
use crate::compiler::text::Report;
use crate::compiler::{Diagnostic, Digest, Name, Wants};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hook {
    BeforeAll,
    AfterAll,
}

pub struct HookContext<'a> {
    pub environment: &'a str,
    pub schemas: &'a [String],
    pub views: &'a [Name],
    pub execution_time: DateTime<Utc>,
}

/// A standalone audit, which never blocks, or an audit of an external model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LooseAudit {
    pub audit: RenderedAudit,
    pub owner: Option<String>,
    /// The external model.
    pub subject: Option<Name>,
    /// Every relation that it reads, its subject too.
    pub reads: BTreeSet<Name>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Loose {
    before_all: Vec<Piece>,
    after_all: Vec<Piece>,
    dialect: Option<Dialect>,
    written: Vec<Entry<Use>>,
    audits: Vec<Entry<Checked>>,
}

#[derive(Clone, Debug)]
struct Entry<T> {
    audit: T,
    owner: Option<String>,
    subject: Option<Name>,
    depends_on: BTreeSet<Name>,
}

impl Hook {
    fn stage(self) -> Stage {
        match self {
            Self::BeforeAll => Stage::BeforeAll,
            Self::AfterAll => Stage::AfterAll,
        }
    }
}

impl Project {
    /// The hook's statements. They name models as they are written.
    pub fn render_hook(
        &self,
        hook: Hook,
        context: &HookContext,
    ) -> Result<Vec<String>, Diagnostic> {
        let report = Report::default();
        let runs = self.loose.hook(hook, context, &self.globals, &report);
        let sql = |run: Run| run.text.covering(&run.text.tokens()).as_str().to_owned();
        report.into_vec().into_iter().next().map_or(Ok(runs.into_iter().map(sql).collect()), Err)
    }

    /// Without an interval in `context`, they cover all time up to its `execution_time`.
    pub fn render_loose_audits(&self, context: &Context) -> Result<Vec<LooseAudit>, Diagnostic> {
        let interval =
            context.interval.clone().or(Some(DateTime::UNIX_EPOCH..context.execution_time));
        let context = Context { interval, ..*context };
        let linker = Linker::new(self, &context, Stage::Auditing);
        let mut audits = Vec::new();
        for Entry { audit, owner, subject, depends_on } in &self.loose.audits {
            let runtime = linker.runtime(subject.as_ref(), true);
            audits.push(LooseAudit {
                audit: linker.audit(audit, &Locals::default(), runtime, None)?,
                owner: owner.clone(),
                subject: subject.clone(),
                reads: audit.reads.iter().chain(subject).chain(depends_on).cloned().collect(),
            });
        }
        Ok(audits)
    }

    /// For the standalone audit with this label among `properties`: its owner, and what it reads.
    pub fn standalone(&self, label: &str) -> Option<(Option<&str>, &BTreeSet<Name>)> {
        let entry =
            self.loose.audits.iter().find(|it| it.subject.is_none() && it.label() == label)?;
        Some((entry.owner.as_deref(), &entry.audit.reads))
    }
}

impl Entry<Checked> {
    fn label(&self) -> String {
        match &self.subject {
            Some(source) => format!("audits of {source}"),
            None => format!("audit {}", self.audit.audit.name),
        }
    }
}

impl Loose {
    pub fn read(
        reader: &Reader,
        [before_all, after_all]: [Vec<Piece>; 2],
        library: &Library,
        externals: &BTreeMap<Name, External>,
        definitions: &BTreeMap<Name, Definition>,
    ) -> Self {
        let inline = definitions.values().flat_map(|definition| &definition.inline_audits);
        let standalone =
            inline.chain(library.values()).filter(|audit| audit.standalone && !audit.skip);
        let standalone: BTreeMap<_, _> = standalone.map(|audit| (&audit.name, audit)).collect();
        let mut written = Vec::new();
        for audit in standalone.into_values() {
            let (owner, depends_on) = (audit.owner.clone(), audit.depends_on.clone());
            written.push(Entry { audit: Use::of(audit), owner, subject: None, depends_on });
        }
        let locals = Locals::default();
        let mut expander = Expander::new(reader.globals, &locals, &|_| None);
        for (name, External { audits, owner, .. }) in externals {
            for audit in audit::uses(audits, &[], library, &mut expander, reader.report) {
                let (owner, subject) = (owner.clone(), Some(name.clone()));
                written.push(Entry { audit, owner, subject, depends_on: BTreeSet::new() });
            }
        }
        let before_all = [&reader.config.before_all[..], &before_all].concat();
        let after_all = [&reader.config.after_all[..], &after_all].concat();
        Self {
            before_all,
            after_all,
            dialect: reader.config.dialect(),
            written,
            audits: Vec::new(),
        }
    }

    pub fn add_wants(&self, shared: &Shared, wants: &mut Wants) {
        for entry in self.checked(shared, &|_| None, &Report::default()) {
            wants.relations.extend(entry.audit.reads.into_iter().chain(entry.subject));
        }
    }

    /// Expands all of it once, and gives each part a digest in `properties`.
    pub fn check(
        &mut self,
        shared: &Shared,
        columns: Columns,
        properties: &mut BTreeMap<String, Digest>,
        report: &Report,
    ) {
        self.audits = self.checked(shared, columns, report);
        let mut parts = BTreeMap::<String, Vec<Digest>>::new();
        for entry @ Entry { audit, owner, depends_on, .. } in &self.audits {
            let label = entry.label();
            let header =
                Digest::of_parts(owner.iter().cloned().chain(depends_on.iter().map(Name::sql)));
            parts
                .entry(label)
                .or_default()
                .extend([audit::digest(std::slice::from_ref(audit)), header]);
        }
        properties
            .extend(parts.into_iter().map(|(label, digests)| (label, Digest::of_parts(digests))));

        let (schemas, views) = (["schema".to_owned()], [Name::new("schema", "view")]);
        for (hook, pieces) in
            [(Hook::BeforeAll, &self.before_all), (Hook::AfterAll, &self.after_all)]
        {
            // Hooks often branch on the environment.
            for environment in ["prod", "dev"] {
                let execution_time = Times::stand_ins(false).execution;
                let context =
                    HookContext { environment, schemas: &schemas, views: &views, execution_time };
                self.hook(hook, &context, shared.globals, report);
            }
            let source: String = pieces.iter().map(Piece::source).collect();
            let digest = Expander::new(shared.globals, &Locals::default(), columns)
                .digest_of_inputs(&source);
            properties
                .extend((!pieces.is_empty()).then(|| (hook.stage().name().to_owned(), digest)));
        }
    }

    fn checked(&self, shared: &Shared, columns: Columns, report: &Report) -> Vec<Entry<Checked>> {
        let check = |entry: &Entry<Use>| {
            let Entry { audit, owner, subject, depends_on } = entry.clone();
            let runtime = Runtime {
                stage: Stage::Auditing,
                times: Times::stand_ins(true),
                model: subject.as_ref(),
            };
            let setting =
                Setting { globals: shared.globals, locals: &Locals::default(), columns, runtime };
            let audit = report.keep(audit.check(&setting, &|name| shared.is_model(name)))?;
            Some(Entry { audit, owner, subject, depends_on })
        };
        self.written.iter().filter_map(check).collect()
    }

    fn hook(
        &self,
        hook: Hook,
        context: &HookContext,
        globals: &Globals,
        report: &Report,
    ) -> Vec<Run> {
        let pieces = if hook == Hook::BeforeAll { &self.before_all } else { &self.after_all };
        let list = |items: Vec<String>| Value::List(items.into_iter().map(Value::Text).collect());
        let given = Variables::from([
            ("this_env".into(), Value::Text(context.environment.into())),
            ("schemas".into(), list(context.schemas.to_vec())),
            ("views".into(), list(context.views.iter().map(Name::to_string).collect())),
        ]);
        let time = context.execution_time;
        let times = Times { execution: time, interval: Some(DateTime::UNIX_EPOCH..time) };
        let runtime = Runtime { stage: hook.stage(), times, model: None };
        let locals = Locals { dialect: self.dialect.clone(), ..Locals::default() };
        let mut expander = Expander::new(globals, &locals, &|_| None).at(runtime).given(given);
        let mut sorter = Sorter::new(None, expander.target());
        expand::runs(pieces, &mut expander, &mut sorter, report)
    }
}
