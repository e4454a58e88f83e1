//! Expands a model's query, statements and audits once, with stand-ins for the times, to learn
//! what they mean.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use crate::compiler::audit::{self, Checked, Library, Setting};
use crate::compiler::format::column_comments;
use crate::compiler::format::definition::Definition;
use crate::compiler::format::script::Piece;
use crate::compiler::format::statement::{Effect, Sorter};
use crate::compiler::macros::time::Times;
use crate::compiler::macros::{Columns, Expander, Globals, Runtime, Stage};
use crate::compiler::model::Fittings;
use crate::compiler::name::DEFAULT_SCHEMA;
use crate::compiler::text::{Report, Text};
use crate::compiler::{Diagnostic, Digest, Kind, Model, Name, Wants, analysis, dbt, limits};

/// What a diagnostic is reckoned to cost.
const DIAGNOSTIC_BYTES: usize = 1024;

/// What all of a project's models are expanded against.
pub struct Shared<'a> {
    pub globals: &'a Globals,
    pub audits: &'a Library,
    pub definitions: &'a BTreeMap<Name, Definition>,
}

#[derive(Debug, Default)]
pub struct Expanded {
    pub query: Option<Text>,
    pub audits: Vec<Checked>,
    fittings: Fittings,
    /// What it reads without its query showing it.
    reads: BTreeSet<Name>,
    reads_blindly: bool,
    is_generated: bool,
    data: BTreeMap<&'static str, Digest>,
    metadata: BTreeMap<&'static str, Digest>,
    report: Report,
}

/// A statement that is to be run.
pub struct Run {
    pub text: Text,
    pub effect: Effect,
}

impl Shared<'_> {
    pub fn is_model(&self, name: &Name) -> bool {
        self.definitions.contains_key(name)
    }
}

/// Expands `pieces`, and gives those of their statements that `sorter` wants run.
pub fn runs(
    pieces: &[Piece],
    expander: &mut Expander,
    sorter: &mut Sorter,
    report: &Report,
) -> Vec<Run> {
    let mut runs = Vec::new();
    for piece in pieces {
        for text in report.keep(piece.expand(expander)).unwrap_or_default() {
            runs.extend(
                report.keep(sorter.sort(&text)).flatten().map(|effect| Run { text, effect }),
            );
        }
    }
    runs
}

/// Whether the model has `@start_ds` and its kin. An embedded one has those of its reader.
pub fn has_interval(kind: &Kind) -> bool {
    matches!(kind, Kind::Incremental(_) | Kind::Embedded)
}

impl Expanded {
    pub fn new(definition: &Definition, shared: &Shared, columns: Columns) -> Self {
        let Definition { model, locals, .. } = definition;
        let runtime = |stage| {
            let times = Times::stand_ins(has_interval(&model.kind));
            Runtime { stage, times, model: Some(&model.name) }
        };
        let expander = |stage| Expander::new(shared.globals, locals, columns).at(runtime(stage));
        let mut expanded = Self::default();
        let mut sorter = Sorter::new(Some(&model.name), shared.globals.destination.target);
        let evaluated =
            expanded.evaluate(definition, shared, expander(Stage::Evaluating), &mut sorter);
        if let Some(evaluated) = evaluated {
            expanded.create(definition, expander(Stage::Creating), &mut sorter, &evaluated);
        }
        if model.kind.incremental().is_some() && definition.body.query.iter().any(Piece::is_dbt) {
            expanded.add_later_batches(
                definition,
                shared,
                expander(Stage::Evaluating).given(dbt::increment()),
            );
        }
        let virtual_update = &definition.body.on_virtual_update;
        let mut promoting = expander(Stage::Promoting);
        for run in runs(virtual_update, &mut promoting, &mut sorter, &expanded.report) {
            let warning = run.text.error("this statement is not run: a release only swaps views");
            expanded.report.add(if run.effect == Effect::Writes {
                warning
            } else {
                warning.warning()
            });
        }
        expanded.fit(definition, sorter.fittings);
        let setting =
            Setting { globals: shared.globals, locals, columns, runtime: runtime(Stage::Auditing) };
        expanded.audit(definition, shared, &setting);
        let cost = expanded.report.count() * DIAGNOSTIC_BYTES;
        let blame = |message| definition.at.error(message);
        expanded.report.keep(shared.globals.budget.spend(limits::PROJECT_MACRO_BYTES, cost, blame));
        expanded
    }

    /// Expands the query and the statements as a build does. Gives the statements' digests if
    /// another stage might have other statements.
    fn evaluate(
        &mut self,
        definition: &Definition,
        shared: &Shared,
        mut expander: Expander,
        sorter: &mut Sorter,
    ) -> Option<BTreeSet<Digest>> {
        let Definition { model, body, .. } = definition;
        let report = &self.report;
        let pre = runs(&body.pre, &mut expander, sorter, report);
        self.query =
            body.query.as_ref().and_then(|query| report.keep(query.expand_query(&mut expander)));
        self.is_generated = expander.seen.python;
        let post = runs(&body.post, &mut expander, sorter, report);
        let is_model = |name: &Name| shared.is_model(name);

        let texts = pre.iter().chain(&post).map(|run| &run.text).chain(&self.query);
        self.reads_blindly = analysis::reads_blindly(texts.map(Text::as_str));

        let digest = |run: &Run| analysis::token_digest(run.text.as_str());
        for (key, runs) in [("pre_statements", &pre), ("post_statements", &post)] {
            let (harmless, others): (Vec<_>, Vec<_>) =
                runs.iter().partition(|run| run.effect == Effect::Harmless);
            for (properties, runs) in [(&mut self.metadata, harmless), (&mut self.data, others)] {
                properties.extend(
                    (!runs.is_empty())
                        .then(|| (key, Digest::of_parts(runs.into_iter().map(digest)))),
                );
            }
        }
        for Run { text, effect } in
            pre.iter().chain(&post).filter(|run| run.effect != Effect::Harmless)
        {
            self.reads.extend(analysis::relations(text.as_str(), &is_model));
            if !model.kind.has_table() {
                let message =
                    format!("this statement cannot affect a model of kind {}", model.kind.name());
                let error = text.error(message).hint("its query runs in each reader's own session");
                report.add(if *effect == Effect::Writes { error } else { error.warning() });
            }
        }
        if expander.seen.time_decides {
            let source = body.source();
            let code = model
                .file
                .ends_with(".py")
                .then(|| expander.function(&model.file, json!({})).fingerprint);
            let inputs = code
                .into_iter()
                .fold(expander.digest_of_inputs(&source), |a, b| Digest::of_parts([a, b]));
            self.data.insert("macros that depend on the time", inputs);
            self.reads.extend(mentioned_models(&source, shared));
        }
        let is_temporary = |name: &Name| {
            name.schema == "pg_temp"
                || name.schema == DEFAULT_SCHEMA && sorter.temporary.contains(&name.table)
        };
        self.reads.retain(|name| *name != model.name && !is_temporary(name));
        expander.seen.unknown_columns.into_iter().for_each(|error| report.add(error.warning()));
        expander.seen.stage.then(|| pre.iter().chain(&post).map(digest).collect())
    }

    /// Adds what a dbt model reads and does where `is_incremental()` is true.
    fn add_later_batches(&mut self, definition: &Definition, shared: &Shared, expander: Expander) {
        let mut later = Self::default();
        later.evaluate(
            definition,
            shared,
            expander,
            &mut Sorter::new(Some(&definition.model.name), shared.globals.destination.target),
        );
        self.query =
            self.query.take().zip(later.query).map(|(first, later)| dbt::either(&first, &later));
        for (key, digest) in later.data {
            self.data
                .insert(key, Digest::of_parts(self.data.get(key).into_iter().chain([&digest])));
        }
        self.reads.append(&mut later.reads);
        self.reads_blindly |= later.reads_blindly;
        later.report.into_vec().into_iter().for_each(|found| self.report.add(found));
    }

    /// Takes the fittings from statements that are meant for the table's creation alone.
    fn create(
        &mut self,
        definition: &Definition,
        mut expander: Expander,
        sorter: &mut Sorter,
        evaluated: &BTreeSet<Digest>,
    ) {
        let statements = [&definition.body.pre[..], &definition.body.post].concat();
        for Run { text, effect } in runs(&statements, &mut expander, sorter, &self.report) {
            if effect == Effect::Writes
                && !evaluated.contains(&analysis::token_digest(text.as_str()))
            {
                let error =
                    text.error("a statement that writes cannot run only when the table is created");
                self.report.add(
                    error.hint("statements run at the stage 'evaluating', around every batch"),
                );
            }
        }
    }

    /// Lays the statements' fittings over those of the header and the comments.
    fn fit(&mut self, definition: &Definition, stated: Fittings) {
        let model = &definition.model;
        let mut fittings = model.fittings.clone();
        if let Some(query) = self.query.as_ref().filter(|_| definition.column_comments) {
            fittings.column_descriptions = column_comments(query.as_str());
        }
        fittings.description = stated.description.or(fittings.description);
        fittings.column_descriptions.extend(stated.column_descriptions);
        fittings.readers.extend(stated.readers);
        if model.kind.has_table() {
            (fittings.indexes, fittings.checks) = (stated.indexes, stated.checks);
        } else if !stated.indexes.is_empty() || !stated.checks.is_empty() {
            let message =
                format!("a model of kind {} can have no indexes or constraints", model.kind.name());
            self.report.add(definition.at.error(message).hint("they are left out").warning());
        }
        let indexes =
            fittings.indexes.iter().map(|index| format!("{} {}", index.unique, index.definition));
        self.metadata.extend([
            ("description", Digest::of_parts(&fittings.description)),
            (
                "column_descriptions",
                Digest::of_parts(fittings.column_descriptions.iter().flat_map(|(k, v)| [k, v])),
            ),
            ("grants", Digest::of_parts(&fittings.readers)),
            ("indexes", Digest::of_parts(indexes.collect::<BTreeSet<_>>())),
            ("constraints", Digest::of_parts(BTreeSet::from_iter(&fittings.checks))),
        ]);
        self.fittings = fittings;
    }

    fn audit(&mut self, definition: &Definition, shared: &Shared, setting: &Setting) {
        let report = &self.report;
        let mut expander = Expander::new(setting.globals, setting.locals, setting.columns);
        let inline = &definition.inline_audits;
        let mut uses =
            audit::uses(&definition.audits, inline, shared.audits, &mut expander, report);
        for unused in inline
            .iter()
            .filter(|it| !it.skip && !it.standalone && uses.iter().all(|used| used.name != it.name))
        {
            let warning =
                unused.at.error(format!("the audit `{}` never runs", unused.name)).warning();
            report.add(warning.hint("name it in the model's `audits`"));
        }
        if definition.model.kind == Kind::Embedded {
            for unused in uses.drain(..).filter(|unused| unused.at.path() == definition.model.file)
            {
                report.add(
                    unused.at.error("an embedded model has no rows of its own to audit").warning(),
                );
            }
        }
        let mut codes = BTreeMap::new();
        for audit in uses {
            let checked = report.keep(audit.check(setting, &|name| shared.is_model(name)));
            let Some(checked) = checked else { continue };
            // The same audit twice is one, which blocks if either does.
            let at =
                *codes.entry((checked.label.clone(), checked.code)).or_insert(self.audits.len());
            match self.audits.get_mut(at) {
                Some(first) => first.audit.blocking |= checked.audit.blocking,
                None => self.audits.push(checked),
            }
        }
        self.metadata.insert("audits", audit::digest(&self.audits));
    }

    pub fn wants(&self) -> Wants {
        let mut wants = analysis::wants(self.query.as_ref().map_or("", Text::as_str));
        let audits = self.audits.iter().flat_map(|audit| &audit.reads);
        wants.relations.extend(audits.chain(&self.reads).cloned());
        wants
    }

    /// Gives `model` what its header could not say, and `report` the diagnostics.
    pub fn complete(&mut self, model: &mut Model, report: &Report) {
        model.query = self.query.as_ref().map(|query| query.as_str().trim_end().to_owned());
        model.fittings = std::mem::take(&mut self.fittings);
        model.is_generated = self.is_generated;
        model.reads_blindly = self.reads_blindly;
        model.depends_on.append(&mut self.reads);
        model.data_properties.append(&mut self.data);
        model.metadata_properties.append(&mut self.metadata);
        let found: Vec<Diagnostic> = std::mem::take(&mut self.report).into_vec();
        found.into_iter().for_each(|diagnostic| report.add(diagnostic));
    }
}

/// The models whose names stand anywhere in unexpanded text, in a branch not taken too.
fn mentioned_models(source: &str, shared: &Shared) -> Vec<Name> {
    let words = source.split(|c: char| !c.is_alphanumeric() && !"_.\"$".contains(c));
    words.filter_map(|word| word.parse().ok()).filter(|name| shared.is_model(name)).collect()
}
