//! A project while it is read: its packages and macros, and YAML that may hold Jinja.

use std::sync::Arc;

use super::jinja::blocks::{blocks, tags};
use super::jinja::{Engine, Library, Outcome, Scene};
use super::layout::{self, Folder, Found, PACKAGE_LISTS, Package};
use super::settings::{Setting, Settings};
use super::target::Target;
use crate::compiler::format::Reader;
use crate::compiler::limits;
use crate::compiler::macros::{Value, Variables};
use crate::compiler::text::{Report, Text};
use crate::compiler::yaml::{self, Node, Yaml};

/// What a rendering costs besides its fuel.
const RENDER_STEPS: usize = 300;

pub struct Reading<'a> {
    pub reader: &'a Reader<'a>,
    pub report: &'a Report,
    /// The project's own is the first.
    pub packages: Vec<Package>,
    pub engine: Arc<Engine>,
}

impl<'a> Reading<'a> {
    pub fn new(reader: &'a Reader<'a>) -> Option<Self> {
        let (files, report) = (reader.bundle.files(), reader.report);
        let packages = layout::packages(files, reader.budget(), report);
        let project = packages.first()?;
        check_installed(reader, &packages);

        let target = Target::read(files, &project.name, report);
        let native = Some(target.adapter.dialect).filter(|it| reader.target().speaks(it));
        let mut library = Library::with_built_ins(native);
        for package in &packages {
            let generic = package.files(files, &[Folder::Tests], &["sql"]).into_iter();
            let generic =
                generic.filter(|found| found.folders.first().is_some_and(|it| it == "generic"));
            for found in
                package.files(files, &[Folder::Macros], &["sql"]).into_iter().chain(generic)
            {
                library.add(&package.name, &found.file, report);
            }
        }
        let mut engine = Engine::new(project.name.clone(), target, library);
        for package in packages.iter().rev() {
            let vars = [vars(package, &package.name), vars(project, &package.name)];
            let vars = vars.into_iter().flatten().chain(engine.target.vars.clone());
            let vars: Variables = vars.collect();
            reader.repeat(vars.values().map(Value::size).sum(), &package.file).ok()?;
            engine.vars.insert(package.name.clone(), vars);
            for found in package.files(files, &Folder::ALL, &["md"]) {
                let docs = blocks(&found.file).unwrap_or_default().into_iter();
                let docs = docs.filter(|block| block.kind == "docs");
                engine.docs.extend(
                    docs.map(|it| (it.name.as_str().into(), it.body.as_str().trim().into())),
                );
            }
        }
        for entry in project.root.get("dispatch").map_or(&[][..], Node::list) {
            let text = |node: &Node| report.keep(node.text(&project.file));
            let order = entry.get("search_order").map_or(&[][..], Node::list).iter();
            let namespace = entry.get("macro_namespace").and_then(text);
            engine.search_orders.extend(namespace.map(|it| (it, order.filter_map(text).collect())));
        }
        Some(Self { reader, report, packages, engine: Arc::new(engine) })
    }

    pub fn project(&self) -> &Package {
        &self.packages[0]
    }

    pub fn files(&self, package: &Package, folder: Folder, extension: &str) -> Vec<Found> {
        package.files(self.reader.bundle.files(), &[folder], &[extension])
    }

    /// `None` once the project has passed a limit.
    pub fn render(&self, template: &Text, scene: Scene) -> Option<Outcome> {
        self.reader.budget().check().ok()?;
        let outcome = self.engine.render(template, scene);
        self.burn(outcome.fuel, template).map(|()| outcome)
    }

    /// What a string stands for.
    pub fn evaluate(&self, text: &Text, scene: Scene, report: &Report) -> Option<Value> {
        if tags(text.as_str()).is_empty() {
            return Some(Value::Text(text.as_str().into()));
        }
        self.reader.budget().check().ok()?;
        let (value, fuel) = self.engine.evaluate(text, scene);
        self.burn(fuel, text).and_then(|()| report.keep(value))
    }

    fn burn(&self, fuel: u64, at: &Text) -> Option<()> {
        let blame = |message| at.error(message);
        self.reader
            .budget()
            .spend(limits::DBT_PROJECT_STEPS, fuel as usize + RENDER_STEPS, blame)
            .ok()
    }

    /// With the Jinja in its strings rendered.
    pub fn value(&self, node: &Node, file: &Text, package: &str) -> Value {
        match &node.value {
            Yaml::Text(_) => {
                let text = self.report.keep(node.sql(file));
                let value =
                    text.and_then(|text| self.evaluate(&text, Scene::of(package), self.report));
                value.unwrap_or(Value::Null)
            }
            Yaml::List(items) => {
                Value::List(items.iter().map(|item| self.value(item, file, package)).collect())
            }
            Yaml::Map(entries) => Value::Map(
                entries
                    .iter()
                    .map(|it| (it.key.clone(), self.value(&it.node, file, package)))
                    .collect(),
            ),
            _ => Value::from(node),
        }
    }

    /// Hooks stay as they are written, since they are rendered with their model.
    pub fn set(&self, settings: &mut Settings, key: &str, node: &Node, file: &Text, package: &str) {
        if self.reader.budget().check().is_err() {
            return;
        }
        if key.ends_with("hook") || key.ends_with("sql_header") {
            for hook in node.list().iter().map(|hook| hook.get("sql").unwrap_or(hook)) {
                if let Some(sql) = self.report.keep(hook.sql(file))
                    && self.reader.repeat(sql.as_str().len(), &sql).is_ok()
                {
                    settings.set(key, Value::Text(sql.as_str().into()), sql);
                }
            }
        } else {
            let (value, at) =
                (self.value(node, file, package), file.generate(node.span.clone(), ""));
            if self.reader.repeat(value.size(), &at).is_ok() {
                settings.set(key, value, at);
            }
        }
    }

    /// What a project file's `sections` say of the resource at `path`, which starts with its package.
    pub fn settings(&self, of: &Package, sections: &[&str], path: &[String]) -> Settings {
        let mut settings = Settings::default();
        for section in sections.iter().filter_map(|section| of.root.get(section)) {
            let below = path.iter().scan(section, |level, name| {
                *level = level.get(name)?;
                Some(*level)
            });
            for level in [section].into_iter().chain(below) {
                for entry in level.entries(&of.file).unwrap_or_default() {
                    let is_folder = matches!(entry.node.value, Yaml::Map(_) | Yaml::Null);
                    if entry.key.starts_with('+') || !is_folder {
                        self.set(&mut settings, &entry.key, &entry.node, &of.file, &of.name);
                    }
                }
            }
        }
        settings
    }

    pub fn check_database(&self, Setting { value, at }: &Setting) {
        let named = value.text().filter(|name| *name != self.engine.target.database);
        let destination = &self.reader.globals.destination;
        if let Some(Err(error)) = named.map(|name| destination.check_catalog(&name, at)) {
            return self.report.add(error);
        }
        if value.text().is_some_and(|name| !name.eq_ignore_ascii_case(&self.engine.target.database))
        {
            self.report
                .add(at.error("a warehouse is one database, so this has no effect").warning());
        }
    }

    /// `own` between what its package's project file says and, for a package, the last word of ours.
    pub fn layered(
        &self,
        of: &Package,
        sections: &[&str],
        path: &[String],
        own: Settings,
    ) -> Settings {
        let mut settings = self.settings(of, sections, path);
        settings.overlay(own);
        if of.name != self.project().name {
            settings.overlay(self.settings(self.project(), sections, path));
        }
        settings
    }
}

/// The `vars` of one project file that hold in `package`.
fn vars(of: &Package, package: &str) -> Variables {
    let all = of.root.get("vars");
    let scopes = all.into_iter().chain(all.and_then(|all| all.get(package)));
    let entries = scopes.flat_map(|scope| scope.entries(&of.file).unwrap_or_default());
    entries.map(|entry| (entry.key.clone(), Value::from(&entry.node))).collect()
}

/// A package that is missing would take its models and tests with it.
fn check_installed(reader: &Reader, packages: &[Package]) {
    let installed = packages.len() - 1;
    for (path, text) in
        PACKAGE_LISTS.iter().filter_map(|it| reader.bundle.files().get_key_value(*it))
    {
        let file = Text::of_file(path, text);
        let Ok(root) = yaml::parse(&file) else { continue };
        if let Some(listed) = root.get("packages").filter(|listed| listed.list().len() > installed)
        {
            let folder = packages[0].package_folder();
            let message = format!("{folder} has fewer packages than are listed here");
            let warning = listed.error(&file, message).warning();
            reader.report.add(warning.hint("run `dbt deps`, or their models are left out"));
        }
    }
}
