//! Jinja as dbt has it: macros that return values, packages, and the names that a template sees.

mod adapter;
pub mod blocks;
mod call;
mod containers;
mod context;
mod library;
mod modules;
mod native;
mod python;
mod relation;
mod rewrite;
mod session;
mod values;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use chrono::{DateTime, Utc};
pub use library::Library;
use minijinja::{Environment, Error, ErrorKind, UndefinedBehavior};
pub use python::json;
use relation::Relation;
pub use session::{Fault, Outcome};

use super::index::Index;
use super::target::Target;
use crate::compiler::macros::time::Times;
use crate::compiler::macros::{Value, Variables, jinja};
use crate::compiler::text::Text;
use crate::compiler::{Diagnostic, Digest, Name, limits};

/// For one template, with all of the macros that it calls.
const FUEL: u64 = limits::DBT_STEPS.most as u64;

/// What every template of a project is rendered with.
#[derive(Debug)]
pub struct Engine {
    pub project: String,
    pub target: Target,
    pub library: Arc<Library>,
    /// By package: the `vars` that its templates see.
    pub vars: BTreeMap<String, Variables>,
    /// By namespace: the packages in which `adapter.dispatch` looks.
    pub search_orders: BTreeMap<String, Vec<String>>,
    /// The text of each docs block.
    pub docs: BTreeMap<String, String>,
    environment: Environment<'static>,
}

/// The circumstances of one rendering.
#[derive(Clone, Debug)]
pub struct Scene {
    pub package: String,
    /// `model`, which holds `config`.
    pub node: Arc<Value>,
    pub this: Option<Name>,
    /// `None` while the project is parsed, when no model's name is known yet.
    pub index: Option<Arc<Index>>,
    pub is_incremental: bool,
    pub time: DateTime<Utc>,
    /// The batch, for a model that is built by time.
    pub interval: Option<Range<DateTime<Utc>>>,
    /// Whether inputs with an `event_time` are cut to that.
    pub cuts_inputs: bool,
    /// Further names for the template itself.
    pub locals: Variables,
    /// A unit test's `vars`, `env_vars` and `macros`, as maps under those names.
    pub overrides: Variables,
    /// The columns that `adapter.get_columns_in_relation` may give.
    pub columns: BTreeMap<Name, Vec<String>>,
}

impl Scene {
    pub fn of(package: &str) -> Self {
        Self {
            package: package.into(),
            node: Arc::new(Value::Null),
            this: None,
            index: None,
            is_incremental: false,
            time: Times::stand_ins(false).execution,
            interval: None,
            cuts_inputs: false,
            locals: Variables::new(),
            overrides: Variables::new(),
            columns: BTreeMap::new(),
        }
    }
}

impl Engine {
    pub fn new(project: String, target: Target, library: Library) -> Self {
        let library = Arc::new(library);
        let mut environment = jinja::environment();
        environment.set_fuel(Some(FUEL));
        environment.set_undefined_behavior(UndefinedBehavior::Lenient);
        // Its errors would each copy every variable in sight.
        environment.set_debug(false);
        python::extend(&mut environment);
        let macros = library.clone();
        environment.set_loader(move |id| {
            let found = id.rsplit_once('.').and_then(|(package, name)| macros.get(package, name));
            Ok(found.map(|found| found.source.as_str().to_owned()))
        });
        let (vars, search_orders, docs) = Default::default();
        Self { project, target, library, vars, search_orders, docs, environment }
    }

    pub fn render(self: &Arc<Self>, template: &Text, scene: Scene) -> Outcome {
        session::render(self.clone(), template, scene)
    }

    /// What a string in a YAML file stands for. A lone `{{ … }}` need not be text.
    pub fn evaluate(
        self: &Arc<Self>,
        text: &Text,
        scene: Scene,
    ) -> (Result<Value, Diagnostic>, u64) {
        let template = match blocks::tags(text.as_str()).as_slice() {
            [only] if only.word.is_empty() && text.as_str().trim().len() == only.span.len() => {
                let mut template = text.replaced("{{ return((");
                template.copy(text, only.inner.clone());
                template.push(")) }}");
                template
            }
            _ => text.clone(),
        };
        let Outcome { text, returned, fuel, .. } = self.render(&template, scene);
        let value = text.map(|text| returned.unwrap_or_else(|| Value::Text(text.as_str().into())));
        (value.map_err(|fault| fault.error), fuel)
    }

    /// Of the macros and variables that `template` could draw on, in any branch.
    pub fn digest(&self, template: &Text) -> Digest {
        let mut words: BTreeSet<_> = jinja::words(template.as_str()).collect();
        let mut macros = BTreeMap::new();
        let mut others: Vec<_> = self.library.all().collect();
        loop {
            // A dispatched macro is named without its adapter's prefix.
            let is_named = |name: &str| {
                words.contains(name) || name.split_once("__").is_some_and(|it| words.contains(it.1))
            };
            let named: Vec<_> = others.extract_if(.., |it| is_named(&it.name)).collect();
            if named.is_empty() {
                break;
            }
            words.extend(named.iter().flat_map(|it| jinja::words(it.source.as_str())));
            macros.extend(named.iter().map(|it| (it.id(), it.source.as_str())));
        }
        let vars = self.vars.values().flatten().filter(|(name, _)| words.contains(name.as_str()));
        let env = self.target.env.iter().filter(|(name, _)| words.contains(name.as_str()));
        let (vars, env) = (Vec::from_iter(vars), Vec::from_iter(env));
        let target = words.iter().filter_map(|word| self.target.field(word)).collect::<Vec<_>>();
        Digest::of(format!("{:?}", (macros, vars, env, target, &self.search_orders)))
    }
}

const NEEDS_ITSELF: &str = "needs dbt itself";

fn explain(error: &Error, source: &Text) -> Diagnostic {
    jinja::explain_within(limits::DBT_STEPS, error, source, 0)
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidOperation, message.into())
}

/// Stops a template that asks for what only dbt itself can give.
fn needs_dbt(what: &str) -> Error {
    // Not `UnknownMethod`, after which MiniJinja tries another way and loses the cause.
    Error::new(ErrorKind::UnknownFilter, format!("{what} {NEEDS_ITSELF}"))
}
