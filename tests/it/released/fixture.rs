//! One released version's folder, and a service on its restored databases.

use std::collections::BTreeMap;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;

use chrono::{Days, Utc};

use crate::support::*;

/// Where the dump has its subscriber.
const SUBSCRIBER: &str = "http://subscriber.invalid";

pub struct Fixture {
    pub folder: PathBuf,
    /// Texts that are replaced wherever a file has them.
    replaced: Vec<(String, String)>,
}

/// Names each version as it is taken up, for the output of a test that fails.
pub fn fixtures() -> impl Iterator<Item = Fixture> {
    let entries = std::fs::read_dir(repository().join("tests/released")).unwrap();
    let mut folders = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
    folders.sort();
    assert!(!folders.is_empty(), "run `scripts/freeze`");
    folders.into_iter().map(|folder| {
        println!("against {}", folder.display());
        Fixture { folder, replaced: vec![] }
    })
}

impl Fixture {
    pub fn replace(&mut self, text: &str, with: &str) {
        self.replaced.push((text.into(), with.into()));
    }

    /// As if it had all happened yesterday, so that nothing has expired.
    pub fn rejuvenate(&mut self) {
        let yesterday = Utc::now().date_naive() - Days::new(1);
        self.replace(self.json("throwaway.json")["day"].as_str().unwrap(), &yesterday.to_string());
    }

    pub fn text(&self, file: &str) -> String {
        let text = std::fs::read_to_string(self.folder.join(file)).unwrap();
        self.replaced.iter().fold(text, |text, (from, to)| text.replace(from, to))
    }

    pub fn json(&self, file: &str) -> Value {
        self.text(file).parse().unwrap()
    }

    pub fn lines(&self, file: &str) -> Vec<Value> {
        self.text(file).lines().map(|line| line.parse().unwrap()).collect()
    }

    /// The files that `prod` serves.
    pub fn project(&self) -> BTreeMap<String, String> {
        let root = self.folder.join("project");
        let entries = walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap);
        let read = |path: &Path| {
            let name = path.strip_prefix(&root).unwrap().to_str().unwrap().to_owned();
            (name, std::fs::read_to_string(path).unwrap())
        };
        entries.filter(|it| it.file_type().is_file()).map(|it| read(it.path())).collect()
    }

    pub fn restore(&self) -> Databases {
        let databases = Databases::create();
        let dumps = [("state.sql", &databases.state), ("warehouse.sql", &databases.warehouse)];
        for (file, database) in dumps {
            let mut script = tempfile::NamedTempFile::new().unwrap();
            script.write_all(self.text(file).as_bytes()).unwrap();
            let mut psql = Command::new(CLUSTER.programs().join("psql"));
            psql.args(["-Xq1", "-v", "ON_ERROR_STOP=1", "--file"]).arg(script.path());
            let output = psql.arg(CLUSTER.url("superuser", database)).output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        }
        databases
    }

    /// Those of the released service, on these databases.
    pub fn settings(&self, databases: &Databases) -> BTreeMap<String, String> {
        let mut settings = databases.settings();
        let released = self.json("throwaway.json")["settings"].take();
        settings.extend(serde_json::from_value::<BTreeMap<_, _>>(released).unwrap());
        settings.insert("ASSENT_PRIVATE_NETWORKS".into(), "127.0.0.1/32".into());
        settings
    }

    /// Today's service on what was stored, and the subscriber that it sends to.
    pub fn serve(&mut self, more: &[(&str, &str)]) -> (World, Receiver) {
        let subscriber = Receiver::start();
        self.replace(SUBSCRIBER, &subscriber.url);
        let databases = self.restore();
        let mut settings = self.settings(&databases);
        settings.extend(more.iter().map(|(name, value)| (name.to_string(), value.to_string())));
        let mut world = World::without_project(databases, settings);
        world.files = self.project();
        (world, subscriber)
    }
}
