//! The project's `config.yaml`.

use std::collections::BTreeMap;

use super::BotSettings;
use super::script::{self, Piece};
use crate::compiler::glob::Globs;
use crate::compiler::macros::{Dialect, Globals, Value, Variables};
use crate::compiler::name::quote_literal;
use crate::compiler::text::{Report, Text};
use crate::compiler::yaml::{self, Node, Yaml};
use crate::compiler::{Bundle, Diagnostic, Severity, dbt};

/// Every key that SQLMesh takes. Those that `Config::read` passes over mean nothing to Assent.
#[rustfmt::skip]
const KEYS: &[&str] = &[
    "after_all", "before_all", "cache_dir", "cicd_bot", "dbt", "default_gateway",
    "default_target_environment", "disable_anonymized_analytics", "environment_catalog_mapping",
    "environment_suffix_target", "environment_ttl", "feature_flags", "format", "gateway",
    "gateway_managed_virtual_layer", "gateways", "ignore_patterns", "infer_python_dependencies",
    "janitor", "linter", "loader", "loader_kwargs", "log_limit", "migration", "model_defaults",
    "model_naming", "physical_schema_mapping", "physical_schema_override",
    "physical_table_naming_convention", "pinned_environments", "plan", "project", "run",
    "snapshot_ttl", "time_column_format", "ui", "username", "users", "variables",
    "virtual_environment_mode",
];
const GATEWAY_KEYS: &[&str] = &["model_defaults", "state_schema", "variables"];
/// Defaults that stand in for a header's property or a kind's option.
#[rustfmt::skip]
const DEFAULTS: &[&str] = &[
    "allow_partials", "batch_concurrency", "cron", "cron_tz", "dialect", "enabled", "gateway",
    "interval_unit", "on_additive_change", "on_destructive_change", "owner", "start",
];
#[rustfmt::skip]
const OTHER_DEFAULTS: &[&str] = &[
    "audits", "formatting", "kind", "on_virtual_update", "optimize_query", "physical_properties",
    "post_statements", "pre_statements", "session_properties", "storage_format", "table_format",
    "virtual_properties",
];
#[rustfmt::skip]
const LINT_RULES: &[&str] = &[
    "ambiguousorinvalidcolumn", "invalidselectstarexpansion", "noambiguousprojections",
    "nomissingaudits", "nomissingexternalmodels", "nomissingunittest", "noselectstar",
];

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub name: Option<String>,
    /// Without macros, which have files of their own.
    pub globals: Globals,
    /// `model_defaults`, as a header would write them.
    pub defaults: BTreeMap<&'static str, Text>,
    pub audits: Vec<Text>,
    pub pre_statements: Vec<Piece>,
    pub post_statements: Vec<Piece>,
    pub on_virtual_update: Vec<Piece>,
    pub before_all: Vec<Piece>,
    pub after_all: Vec<Piece>,
    pub environment_suffix: SuffixTarget,
    pub bot: BotSettings,
    pub infer_names: bool,
    /// Whether the models are those of a dbt project.
    pub is_dbt: bool,
    pub time_column_format: Option<String>,
    /// The rules that the linter applies, if it is enabled.
    pub lint_rules: BTreeMap<&'static str, Severity>,
    ignored: Globs,
}

/// Where a development environment's name goes: `shop__dev.orders`, or `shop.orders__dev`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SuffixTarget {
    #[default]
    Schema,
    Table,
}

impl Config {
    /// A project without a config file has the defaults.
    pub fn load(bundle: &Bundle, report: &Report) -> Self {
        let is_dbt = bundle.files().contains_key(dbt::PROJECT_FILE);
        let mut config = Self { name: dbt::name(bundle), is_dbt, ..Self::default() };
        let mut files = bundle.configs();
        let Some(file) = files.next() else { return config };
        for other in files {
            let message = format!("the project's config is already in {}", file.path());
            report.add(Diagnostic::in_file(other.path(), message));
        }
        if let Some(root) = report.keep(yaml::parse(&file)) {
            config.read(&root, &Source { file: &file, report });
        }
        config
    }

    /// How many bytes the defaults add to every model.
    pub fn defaults_size(&self) -> usize {
        let statements = [&self.pre_statements, &self.post_statements, &self.on_virtual_update];
        let texts = statements.into_iter().flatten().map(|piece| &piece.text);
        texts
            .chain(&self.audits)
            .chain(self.defaults.values())
            .map(|text| text.as_str().len())
            .sum()
    }

    /// The default one. A fault in it is reported by the headers that take it.
    pub fn dialect(&self) -> Option<Dialect> {
        Dialect::read(self.defaults.get("dialect")?, self.globals.destination.target).ok()?
    }

    pub fn ignores(&self, path: &str) -> bool {
        self.ignored.matches(path)
    }

    fn read(&mut self, root: &Node, source: &Source) {
        let Source { file, report } = source;
        source.check_keys(root, KEYS);
        let text = |key| report.keep(root.get(key)?.text(file));
        self.name = text("project").filter(|name| !name.is_empty()).or(self.name.take());
        self.time_column_format = text("time_column_format");
        self.globals.variables = source.variables(root);
        self.before_all = source.statements(root, "before_all");
        self.after_all = source.statements(root, "after_all");
        self.ignored = report.keep(source.patterns(root)).unwrap_or_default();
        self.lint_rules =
            root.get("linter").map(|linter| source.lint_rules(linter)).unwrap_or_default();
        let infer_names = root.get("model_naming").and_then(|naming| naming.get("infer_names"));
        self.infer_names =
            infer_names.and_then(|node| report.keep(node.boolean(file))) == Some(true);
        if let Some(node) = root.get("environment_suffix_target") {
            self.environment_suffix = report.keep(suffix_target(node, file)).unwrap_or_default();
        }
        self.bot = BotSettings::read(root, file, report);
        source.check_unfollowed(root);
        let gateway = self.read_gateways(root, source);
        for scope in [Some(root), gateway].into_iter().flatten() {
            scope.get("model_defaults").inspect(|defaults| self.read_defaults(defaults, source));
        }
    }

    /// Gives the default gateway.
    fn read_gateways<'n>(&mut self, root: &'n Node, source: &Source) -> Option<&'n Node> {
        let gateways = root.get("gateways").or(root.get("gateway"))?;
        let entries = source.report.keep(gateways.entries(source.file))?;
        // A project with one gateway may leave out its name.
        if entries.iter().any(|entry| GATEWAY_KEYS.contains(&entry.key.as_str())) {
            self.globals.gateways.insert(String::new(), source.variables(gateways));
            return Some(gateways);
        }
        for entry in entries {
            source.check_keys(&entry.node, GATEWAY_KEYS);
            self.globals.gateways.insert(entry.key.to_lowercase(), source.variables(&entry.node));
        }
        let mut chosen = entries.first()?;
        if let Some(node) = root.get("default_gateway")
            && let Some(name) =
                source.report.keep(node.text(source.file)).filter(|name| !name.is_empty())
        {
            match entries.iter().find(|entry| entry.key.eq_ignore_ascii_case(&name)) {
                Some(entry) => chosen = entry,
                None => {
                    let error = node.error(source.file, format!("there is no gateway `{name}`"));
                    source.report.add(error.suggest(&name, self.globals.gateways.keys()));
                }
            }
        }
        self.globals.default_gateway = chosen.key.to_lowercase();
        Some(&chosen.node)
    }

    fn read_defaults(&mut self, defaults: &Node, source: &Source) {
        let Source { file, report } = source;
        source.check_keys(defaults, &[DEFAULTS, OTHER_DEFAULTS].concat());
        for key in DEFAULTS {
            if let Some(node) = defaults.get(key)
                && let Some(value) = report.keep(node.text(file))
            {
                self.defaults.insert(key, file.generate(node.span.clone(), quote_literal(&value)));
            }
        }
        if let Some(node) = defaults.get("kind")
            && !matches!(&node.value, Yaml::Text(kind) if kind.eq_ignore_ascii_case("view"))
        {
            let warning =
                node.error(file, "a default kind has no effect on SQL models, as in SQLMesh");
            report.add(warning.hint("give each model its `kind`").warning());
        }
        self.audits.extend(source.sql(defaults, "audits"));
        self.pre_statements.extend(source.statements(defaults, "pre_statements"));
        self.post_statements.extend(source.statements(defaults, "post_statements"));
        self.on_virtual_update.extend(source.statements(defaults, "on_virtual_update"));
    }
}

fn suffix_target(node: &Node, file: &Text) -> Result<SuffixTarget, Diagnostic> {
    let target = node.sql(file)?;
    if target.as_str().eq_ignore_ascii_case("catalog") {
        let message = "an environment cannot have a catalog of its own";
        return Err(target.error(message).hint("use `schema` or `table`"));
    }
    target.choice(&[("schema", SuffixTarget::Schema), ("table", SuffixTarget::Table)])
}

struct Source<'a> {
    file: &'a Text,
    report: &'a Report,
}

impl Source<'_> {
    /// Settings that someone may be relying on to keep rows, and that Assent takes from elsewhere.
    fn check_unfollowed(&self, root: &Node) {
        let Self { file, report } = self;
        for (key, hint) in [
            ("pinned_environments", "pin each with `assent env set NAME --pinned`"),
            ("environment_ttl", "the service's ASSENT_ENVIRONMENT_HOURS decides"),
            ("snapshot_ttl", "the service's ASSENT_ROLLBACK_HOURS decides"),
        ] {
            let is_default = |node: &&Node| node.text(file).is_ok_and(|text| text == "in 1 week");
            if let Some(node) = root.get(key).filter(|node| !is_default(node)) {
                report.add(node.error(file, format!("`{key}` has no effect")).hint(hint).warning());
            }
        }
        if let Some(node) = root.get("plan").and_then(|plan| plan.get("forward_only"))
            && report.keep(node.boolean(file)) == Some(true)
        {
            let error = node.error(file, "a config cannot make every plan forward-only");
            report.add(
                error.hint("plan with `--forward-only`, or set `forward_only true` in the kinds"),
            );
        }
    }

    fn check_keys(&self, map: &Node, known: &[&str]) {
        self.report.keep(map.entries(self.file));
        for unknown in map.unknown_keys(self.file, known) {
            self.report.add(unknown.warning());
        }
    }

    fn variables(&self, scope: &Node) -> Variables {
        let entries =
            scope.get("variables").and_then(|map| self.report.keep(map.entries(self.file)));
        let entries = entries.unwrap_or_default().iter();
        entries.map(|entry| (entry.key.to_lowercase(), Value::from(&entry.node))).collect()
    }

    fn sql(&self, map: &Node, key: &str) -> Vec<Text> {
        let items = map.get(key).map_or(&[][..], Node::list);
        items.iter().filter_map(|item| self.report.keep(item.sql(self.file))).collect()
    }

    fn statements(&self, map: &Node, key: &str) -> Vec<Piece> {
        let texts = self.sql(map, key);
        texts.iter().filter_map(|text| self.report.keep(script::split(text))).flatten().collect()
    }

    /// A rule that is named outright overrules an `ALL` in another list.
    fn lint_rules(&self, linter: &Node) -> BTreeMap<&'static str, Severity> {
        self.check_keys(linter, &["enabled", "ignored_rules", "rules", "warn_rules"]);
        if linter.get("enabled").and_then(|flag| self.report.keep(flag.boolean(self.file)))
            != Some(true)
        {
            return BTreeMap::new();
        }
        let lists = [
            ("rules", Some(Severity::Error)),
            ("warn_rules", Some(Severity::Warning)),
            ("ignored_rules", None),
        ];
        let (mut others, mut named) = (None, BTreeMap::new());
        for (key, severity) in lists {
            for rule in self.sql(linter, key) {
                match rule.as_str().to_lowercase() {
                    name if name == "all" => others = severity,
                    name if LINT_RULES.contains(&name.as_str()) || severity.is_none() => {
                        named.extend([(name, severity)])
                    }
                    name => {
                        let warning = rule.error(format!(
                            "the rule `{name}` is not built in, so it is not applied"
                        ));
                        self.report.add(warning.suggest(&name, LINT_RULES).warning());
                    }
                }
            }
        }
        LINT_RULES
            .iter()
            .filter_map(|rule| Some((*rule, named.get(*rule).copied().unwrap_or(others)?)))
            .collect()
    }

    /// A pattern matches from the root or against a path's tail, and covers what is below it.
    fn patterns(&self, root: &Node) -> Result<Globs, Diagnostic> {
        let mut globs = Globs::default();
        for pattern in self.sql(root, "ignore_patterns") {
            let glob = pattern.as_str().trim_start_matches("./").trim_matches('/');
            let forms = [format!("**/{glob}"), format!("{glob}/**")];
            globs.add_paths(glob, forms).map_err(|message| pattern.error(message))?;
        }
        Ok(globs)
    }
}
