//! What each product's owners approve, as a digest. A review carries over to another plan of its
//! line exactly where that digest is the same, so it covers all that they answer for and no more.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use serde_json::json;

use super::code::Code;
use super::governance::Product;
use super::options::Options;
use super::packet::Packet;
use super::plan::Plan;
use super::requirement::{Requirement, keeper_of, product_of};
use crate::compiler::{Digest, Name};

impl Packet {
    /// Sets each requirement's `evidence`, and gives the digest of the whole.
    pub fn seal(&mut self, plan: &Plan) -> Digest {
        let sealed: Vec<_> = self.requirements.iter().map(|it| self.evidence(it, plan)).collect();
        for (requirement, evidence) in self.requirements.iter_mut().zip(sealed) {
            requirement.evidence = evidence;
        }
        self.digest(plan)
    }

    /// Takes over the results that were attached before a rebase. A failure always holds; a pass
    /// only where nothing else has changed for anyone, since the harness did not run again.
    pub fn inherit(&mut self, stale: &Self, plan: &Plan) {
        let mut whole = self.clone();
        stale.attached.iter().for_each(|attached| whole.attach(attached.clone()));
        whole.seal(plan);
        let [old, new] = [stale, &whole].map(|it| it.requirements.iter().map(|it| it.evidence));
        let is_same = old.eq(new);
        let holding = stale.attached.iter().filter(|it| is_same || !it.result.passed);
        holding.for_each(|attached| self.attach(attached.clone()));
    }

    fn evidence(&self, requirement: &Requirement, plan: &Plan) -> Digest {
        let Requirement { product, owners, needed, models, waived_by, edits, .. } = requirement;
        let changes = self.changes.iter().filter(|change| models.contains(&change.model));
        let changes = changes.map(|it| {
            json!([it.model, it.change, it.rebuild, it.schema, it.rows, it.caused(), it.preview])
        });
        let findings = self.findings.iter().filter(|it| requirement.findings.contains(&it.id));
        // An outside harness's link and wording differ from one CI job to the next.
        let attached = self.attached.iter().map(|it| &it.result);
        let attached = attached.map(|it| json!([it.name, it.passed, it.score]).to_string());
        // What `select` left out is not in the files.
        let options = Options { select: vec![], ..plan.options.clone() };
        let evidence = json!([
            [json!(plan.project), json!(plan.environment), json!(plan.rollback_of), json!(options)],
            [json!(product), json!(owners), json!(needed), json!(waived_by), json!(edits)],
            Vec::from_iter(changes),
            Vec::from_iter(findings),
            BTreeSet::from_iter(attached),
        ]);
        Digest::of(evidence.to_string())
    }
}

/// The models and the rules that differ between two versions.
pub struct Edits<'a> {
    sides: [&'a Code; 2],
    /// Each rule that differs, before and after.
    rules: Vec<(Rule, [Option<Digest>; 2])>,
}

/// The name of a product that answers for it, and its own.
type Rule = (String, String);

impl<'a> Edits<'a> {
    pub fn between(released: &'a Code, proposed: &'a Code) -> Self {
        let sides = [released, proposed];
        let [before, after] = sides.map(|code| rules(code, released, proposed));
        let all: BTreeSet<_> = before.keys().chain(after.keys()).collect();
        let rules = all
            .into_iter()
            .map(|rule| (rule.clone(), [&before, &after].map(|side| side.get(rule).copied())));
        Self { sides, rules: rules.filter(|(_, [before, after])| before != after).collect() }
    }

    /// Those of one product and these models. Layout and comments do not count.
    pub fn of(&self, product: &str, models: &BTreeSet<Name>) -> Digest {
        let models = models.iter().map(|name| {
            let version = |code: &Code| {
                let metadata = code.model(name).map(|model| &model.metadata_properties);
                json!([code.project.graph.fingerprint(name), metadata])
            };
            (name, self.sides.map(version))
        });
        let rules = self.rules.iter().filter(|((answering, _), _)| answering == product);
        Digest::of(json!([Vec::from_iter(models), Vec::from_iter(rules)]).to_string())
    }
}

fn rules(code: &Code, released: &Code, proposed: &Code) -> BTreeMap<Rule, Digest> {
    let mut rules = BTreeMap::new();
    // `Debug` takes in every field, so one that is added later cannot be forgotten here. Should
    // an upgrade change that form, the cost is one more review.
    let mut add = |product: &str, name: String, rule: &dyn Debug| {
        rules.insert((product.to_owned(), name), Digest::of(format!("{rule:?}")));
    };
    let of_model = |model: &Name| product_of(model, released, proposed).name;
    let (governance, project) = (&code.governance, &code.project);
    for declared in &governance.products {
        let claimed = project.models.keys().filter(|model| declared.models.matches(model));
        let present: BTreeSet<_> = claimed.map(of_model).collect();
        for product in present.iter().chain([&declared.product.name]) {
            add(product, format!("product {}", declared.product.name), declared);
        }
    }
    for (name, metric) in &governance.metrics {
        let ruling = released.governance.metrics.get(name).unwrap_or(metric);
        add(&ruling.owners.name, format!("metric {name}"), metric);
    }
    for (name, consumer) in &governance.consumers {
        add(&consumer.owners.name, format!("consumer {name}"), consumer);
    }
    let stewards = Product::stewards().name;
    governance.tags.iter().for_each(|(name, it)| add(&stewards, format!("tag {name}"), it));
    governance.policies.iter().for_each(|(name, it)| add(&stewards, format!("policy {name}"), it));
    for (label, digest) in &project.properties {
        add(&keeper_of(label, released, proposed).name, label.clone(), &digest.to_string());
    }
    for test in &project.tests {
        let name = format!("test {} of {}", test.name, test.model);
        add(&of_model(&test.model), name, &test.code.to_string());
    }
    for model in project.models.keys() {
        for source in project.graph.sources(model) {
            if let Some(readiness) = governance.readiness(source) {
                add(&of_model(model), format!("source {source}"), readiness);
            }
        }
    }
    rules
}

#[cfg(test)]
mod tests {
    use super::*;

    const RULES: &str = "
products:
  one: {models: [s.a], owners: [x], freshness: 2d}
  two: {models: [s.b], owners: [y], freshness: 3d}
policies:
  low: {models: [s.a], role: r, rows: id < 5}";

    fn code(a: &str, rules: &str) -> Code {
        let a = format!("MODEL (name s.a, kind FULL); {a}");
        let b = "MODEL (name s.b, kind FULL); SELECT 1 AS id";
        let config = "model_defaults: {dialect: postgres}";
        let files = [("models/a.sql", &*a), ("models/b.sql", b), ("config.yaml", config)];
        Code::of(&[&files[..], &[("governance.yaml", rules)]].concat()).unwrap()
    }

    /// The products for which it differs from a plan that edits `s.a` alone.
    fn differing(a: &str, rules: &str) -> Vec<&'static str> {
        let released = code("SELECT 1 AS id", RULES);
        let (first, second) = (code("SELECT 2 AS id", RULES), code(a, rules));
        let products = [("one", Some("s.a")), ("two", Some("s.b")), ("stewardship", None)];
        let differs = |(product, model): &(&str, Option<&str>)| {
            let models = model.iter().map(|name| name.parse().unwrap()).collect();
            let [first, second] =
                [&first, &second].map(|code| Edits::between(&released, code).of(product, &models));
            first != second
        };
        products.into_iter().filter(differs).map(|(product, _)| product).collect()
    }

    #[test]
    fn an_edit_concerns_only_those_who_answer_for_it() {
        assert_eq!(differing("select   2 as id", &format!("# A comment.{RULES}")), [""; 0]);
        assert_eq!(differing("SELECT 3 AS id", RULES), ["one"]);
        assert_eq!(differing("SELECT 2 AS id", &RULES.replace("3d", "4d")), ["two"]);
        assert_eq!(differing("SELECT 2 AS id", &RULES.replace("< 5", "< 6")), ["stewardship"]);
    }
}
