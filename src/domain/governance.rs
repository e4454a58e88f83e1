//! `governance.yaml`: which models form a product, who approves changes to it, and when a
//! source is ready.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Deserialize;
use serde_saphyr::{Location, Spanned};

use super::lineup::When;
use super::{DateTime, words};
use crate::compiler::{Bundle, Diagnostic, Diagnostics, Model, Name, Project};

const FILES: [&str; 2] = ["governance.yaml", "governance.yml"];

/// Models that are owned and approved together.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Product {
    pub name: String,
    /// Empty means any reviewer.
    pub owners: BTreeSet<String>,
    /// How many distinct people must approve.
    pub approvals: u32,
}

impl Product {
    /// Whatever has no owner: any one reviewer may approve it.
    pub fn unowned() -> Self {
        Self { name: "unowned".into(), owners: BTreeSet::new(), approvals: 1 }
    }

    /// What is in no declared product forms one per owner.
    pub fn of_owner(owner: Option<&str>) -> Self {
        owner.map_or_else(Self::unowned, |owner| Self {
            name: owner.into(),
            owners: [owner.into()].into(),
            approvals: 1,
        })
    }
}

impl fmt::Display for Product {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let approvals = words::count(self.approvals.into(), "approval");
        write!(f, "`{}` ({approvals} from {})", self.name, anyone_of(&self.owners))
    }
}

/// `finance or risk`, or `any reviewer`.
pub fn anyone_of(owners: &BTreeSet<String>) -> String {
    if owners.is_empty() { "any reviewer".into() } else { words::list(owners, " or ") }
}

#[derive(Default)]
pub struct Governance {
    products: Vec<(Product, Vec<globset::GlobMatcher>)>,
    sources: BTreeMap<Name, Readiness>,
}

/// How a source says that an interval of it is complete.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Readiness {
    /// Its loader calls the API.
    Loader,
    /// A condition, with time variables.
    When(String),
}

impl Governance {
    /// The product of `model` under these rules.
    pub fn product(&self, model: &Model) -> Product {
        let declared = self.declared(&model.name).next().cloned();
        declared.unwrap_or_else(|| Product::of_owner(model.owner.as_deref()))
    }

    /// The declared products that claim this name, whether or not such a model exists yet.
    pub fn declared(&self, model: &Name) -> impl Iterator<Item = &Product> {
        let name = model.to_string();
        self.products
            .iter()
            .filter(move |(_, patterns)| patterns.iter().any(|pattern| pattern.is_match(&name)))
            .map(|(product, _)| product)
    }

    pub fn readiness(&self, source: &Name) -> Option<&Readiness> {
        self.sources.get(source)
    }

    /// Whether a source can become ready without anyone saying so.
    pub fn polls(&self) -> bool {
        self.sources.values().any(|readiness| *readiness != Readiness::Loader)
    }

    /// Each declared product with its patterns: equal exactly where the rules are.
    pub fn rules(&self) -> BTreeSet<(&Product, BTreeSet<&str>)> {
        self.products
            .iter()
            .map(|(product, patterns)| {
                (product, patterns.iter().map(|p| p.glob().glob()).collect())
            })
            .collect()
    }

    /// Reads the bundle's rules, and checks them against its models if those compiled.
    pub fn read(bundle: &Bundle, project: Option<&Project>) -> Result<Self, Diagnostics> {
        let mut present = FILES.iter().filter_map(|file| bundle.files().get_key_value(*file));
        let Some((file, text)) = present.next() else { return Ok(Self::default()) };
        if let Some((twin, _)) = present.next() {
            return Err(Diagnostic::in_file(twin, format!("`{file}` exists too; keep one")).into());
        }
        let mut reader = Reader { file, text, project, claimed: BTreeMap::new(), found: vec![] };
        let File { products, sources } = reader.parse()?;
        let products =
            products.into_iter().map(|(name, rules)| reader.product(name, rules)).collect();
        let sources = sources.into_iter().map(|(name, rules)| reader.source(name, rules)).collect();
        Diagnostics::check(reader.found)?;
        Ok(Self { products, sources })
    }
}

// A rule that is not enforced must not look as if it were, so unknown keys are errors.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    products: BTreeMap<String, ProductRules>,
    #[serde(default)]
    sources: BTreeMap<Name, SourceRules>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SourceRules {
    ready: Spanned<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ProductRules {
    models: Vec<Spanned<String>>,
    #[serde(default)]
    owners: BTreeSet<String>,
    /// Left blank, it is an error rather than 1: someone meant to say something.
    #[serde(default, deserialize_with = "given")]
    approvals: Option<Spanned<u32>>,
}

fn given<'de, D: serde::Deserializer<'de>>(value: D) -> Result<Option<Spanned<u32>>, D::Error> {
    Deserialize::deserialize(value).map(Some)
}

struct Reader<'a> {
    file: &'a str,
    text: &'a str,
    project: Option<&'a Project>,
    claimed: BTreeMap<&'a Name, String>,
    found: Vec<Diagnostic>,
}

impl Reader<'_> {
    fn parse(&self) -> Result<File, Diagnostic> {
        serde_saphyr::from_str::<Option<File>>(self.text).map(Option::unwrap_or_default).map_err(
            |error| {
                let message = error.without_snippet().to_string();
                let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
                self.error(
                    error.location(),
                    &cause.replace("invalid u32", "expected a whole number, without quotes"),
                )
            },
        )
    }

    fn product(
        &mut self,
        name: String,
        rules: ProductRules,
    ) -> (Product, Vec<globset::GlobMatcher>) {
        if let Some(zero) = rules.approvals.as_ref().filter(|approvals| approvals.value == 0) {
            self.found.push(self.error(Some(zero.referenced), "`approvals` must be at least 1"));
        }
        let patterns = rules.models.iter().filter_map(|pattern| self.pattern(&name, pattern));
        let patterns = patterns.collect();
        let approvals = rules.approvals.map_or(1, |approvals| approvals.value);
        (Product { name, owners: rules.owners, approvals }, patterns)
    }

    fn pattern(
        &mut self,
        product: &str,
        pattern: &Spanned<String>,
    ) -> Option<globset::GlobMatcher> {
        let (text, at) = (&pattern.value, Some(pattern.referenced));
        let glob = globset::GlobBuilder::new(text).case_insensitive(true).build();
        let matcher = match glob {
            Ok(glob) => glob.compile_matcher(),
            Err(error) => {
                self.found.push(self.error(at, &error.to_string()));
                return None;
            }
        };
        let models = self.project?.models.keys();
        let matched: Vec<_> = models.clone().filter(|m| matcher.is_match(m.to_string())).collect();
        if matched.is_empty() {
            let error = self.error(at, &format!("`{text}` matches no model"));
            self.found.push(error.suggest(text, models.map(Name::to_string)));
        }
        for model in matched {
            if let Some(other) = self.claimed.insert(model, product.into()).filter(|p| p != product)
            {
                let message = format!("`{model}` is in two products, `{other}` and `{product}`");
                self.found.push(self.error(at, &message));
            }
        }
        Some(matcher)
    }

    fn source(&mut self, name: Name, SourceRules { ready }: SourceRules) -> (Name, Readiness) {
        let readiness =
            if ready.value == "loader" { Readiness::Loader } else { Readiness::When(ready.value) };
        let Some(project) = self.project else { return (name, readiness) };
        let readers = project.graph.children(&name);
        let reader = readers
            .first()
            .filter(|_| !project.models.contains_key(&name))
            .and_then(|it| project.models.get(*it));
        let fault = match (reader, &readiness) {
            (None, _) => Some(format!("`{name}` is not a source that a model reads")),
            (Some(model), Readiness::When(condition)) => {
                let context = When::at(DateTime::UNIX_EPOCH).context(&|_| None, "");
                project.render_fragment(model, condition, &context).err().map(|error| error.message)
            }
            _ => None,
        };
        self.found.extend(fault.map(|fault| self.error(Some(ready.referenced), &fault)));
        (name, readiness)
    }

    fn error(&self, at: Option<Location>, message: &str) -> Diagnostic {
        let characters = at.map_or(0, |at| at.span().offset() as usize);
        let start = self.text.char_indices().nth(characters).map_or(self.text.len(), |(at, _)| at);
        Diagnostic::error(self.file, self.text, start..start + 1, message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::code::Code;

    fn compile(rules: &str) -> Result<Code, String> {
        let files = [
            ("models/a.sql", "MODEL (name shop.orders, owner sales); SELECT 1 AS id"),
            ("models/b.sql", "MODEL (name shop.stock, owner supply); SELECT 1 AS id"),
            ("governance.yaml", rules),
        ];
        Code::of(&files)
    }

    #[test]
    fn a_declared_product_comes_before_the_owner() {
        let code =
            compile("products:\n  money: {models: [shop.ord*], owners: [finance], approvals: 2}");
        let code = code.unwrap();
        let products: Vec<_> = code.models().map(|model| code.governance.product(model)).collect();
        let money =
            Product { name: "money".into(), owners: ["finance".into()].into(), approvals: 2 };
        assert_eq!(products, [money, Product::of_owner(Some("supply"))]);
    }

    #[test]
    fn a_file_of_comments_has_no_rules() {
        assert!(compile("# later\n").unwrap().governance.rules().is_empty());
    }

    #[test]
    fn faults_name_their_place() {
        for (rules, expected) in [
            (
                "products:\n  a:\n    models: [shop.order]",
                "3:14: `shop.order` matches no model (did",
            ),
            ("products:\n  a:\n    models: []\n    owner: [x]", "4:5: unknown field `owner`"),
            ("products:\n  a: {models: [], approvals: 0}", "2:30: `approvals` must be at least 1"),
            ("products:\n  a:\n    models: []\n    approvals:\n", "a whole number"),
            ("products:\n  a: {models: ['*']}\n  b: {models: [shop.stock]}", "in two products"),
        ] {
            let error = compile(rules).err().unwrap();
            assert!(error.starts_with("governance.yaml:") && error.contains(expected), "{error}");
        }
    }
}
