//! Products: who approves them, and what they promise.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::file::{At, DiffRules, Harmless, ProductRules};
use super::patterns::Patterns;
use super::read::Reading;
use crate::compiler::contract::{self, Contract};
use crate::compiler::{Name, limits, schedule};
use crate::domain::code::Code;
use crate::domain::review::STEWARDS;
use crate::domain::words;

/// Something that is owned and approved as one: a set of models, a metric, a consumer, or the
/// stewards' rules.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct Product {
    pub name: String,
    /// Empty means any reviewer.
    pub owners: BTreeSet<String>,
    /// How many distinct people must approve.
    pub approvals: u32,
}

impl Product {
    pub fn new(name: impl Into<String>, owners: BTreeSet<String>) -> Self {
        Self { name: name.into(), owners, approvals: 1 }
    }

    /// Whatever has no owner: any one reviewer may approve it.
    pub fn unowned() -> Self {
        Self::new("unowned", BTreeSet::new())
    }

    /// What is in no declared product forms one per owner.
    pub fn of_owner(owner: Option<&str>) -> Self {
        owner.map_or_else(Self::unowned, |owner| Self::new(owner, [owner.into()].into()))
    }

    /// Tags and row policies.
    pub fn stewards() -> Self {
        Self::new("stewardship", [STEWARDS.into()].into())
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

/// A product of `governance.yaml`.
#[derive(Clone, Debug)]
pub struct Declared {
    pub product: Product,
    pub models: Patterns,
    pub promises: Promises,
}

impl Declared {
    /// The model behind an object of its contract, which may leave out the schema.
    pub fn model_of<'a>(&self, object: &str, code: &'a Code) -> Result<&'a Name, String> {
        let own = || code.project.models.keys().filter(|model| self.models.matches(model));
        let is_it = |model: &&Name| {
            model.table.eq_ignore_ascii_case(object)
                || object.parse::<Name>().is_ok_and(|it| it == **model)
        };
        match Vec::from_iter(own().filter(is_it))[..] {
            [model] => Ok(model),
            [] => Err(format!(
                "the product has no model `{object}`{}",
                words::did_you_mean(object, own().map(|it| &it.table))
            )),
            ref several => Err(format!(
                "`{object}` may be any of {}; give its schema in `physicalName`",
                words::names(several)
            )),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Promises {
    pub version: Option<Version>,
    pub contract: Option<Contract>,
    /// The stricter of its own and its contract's.
    pub freshness: Option<Duration>,
    pub require: BTreeSet<Evidence>,
    pub auto_approve: BTreeSet<Harmless>,
    pub diff: DiffLimits,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DiffLimits {
    pub suspicious_above: Option<f64>,
    pub blocked_above: Option<f64>,
    pub ignore: BTreeSet<String>,
    pub tolerance: BTreeMap<String, f64>,
}

/// What a product can `require` of a plan.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    Intent,
    Diff,
    Audits,
    Tests,
    /// The result of this eval, or of any.
    Eval(Option<String>),
}

impl Evidence {
    const WORDS: [(&str, Self); 5] = [
        ("intent", Self::Intent),
        ("diff", Self::Diff),
        ("audits", Self::Audits),
        ("tests", Self::Tests),
        ("evals", Self::Eval(None)),
    ];

    fn parse(word: &str) -> Option<Self> {
        let named = word.strip_prefix("eval:").map(str::trim).filter(|name| !name.is_empty());
        let plain = || Self::WORDS.into_iter().find(|(it, _)| *it == word).map(|(_, it)| it);
        named.map(|name| Self::Eval(Some(name.into()))).or_else(plain)
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Eval(Some(name)) => write!(f, "eval:{name}"),
            _ => Self::WORDS
                .iter()
                .filter(|(_, it)| it == self)
                .try_for_each(|(word, _)| f.write_str(word)),
        }
    }
}

/// Major, minor and patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version([u32; 3]);

impl Version {
    /// `1.2` is `1.2.0`.
    fn parse(text: &str) -> Option<Self> {
        let parts = text.trim_start_matches('v').split('.').map(|part| part.parse().ok());
        match parts.collect::<Option<Vec<u32>>>()?[..] {
            [major] => Some(Self([major, 0, 0])),
            [major, minor] => Some(Self([major, minor, 0])),
            [major, minor, patch] => Some(Self([major, minor, patch])),
            _ => None,
        }
    }

    pub fn next_major(self) -> Self {
        Self([self.0[0].saturating_add(1), 0, 0])
    }

    pub fn next_minor(self) -> Self {
        Self([self.0[0], self.0[1].saturating_add(1), 0])
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&words::list(self.0, "."))
    }
}

impl Reading<'_> {
    pub(super) fn product(&mut self, name: &str, rules: &ProductRules) {
        if let Some(zero) = rules.approvals.as_ref().filter(|approvals| ***approvals == 0) {
            self.refuse(zero, "`approvals` must be at least 1");
        }
        rules.models.iter().for_each(|pattern| self.check_unclaimed(name, pattern));
        let models = self.patterns(&rules.models);
        let contract = rules.contract.as_ref().and_then(|path| self.contract(path));
        let version = rules.version.as_ref().and_then(|text| {
            self.keep(
                Version::parse(text).ok_or_else(|| self.error(text, "a version is like `1.2.0`")),
            )
        });
        let freshness = rules.freshness.as_ref().and_then(|text| {
            self.keep(schedule::duration(text).map_err(|cause| self.error(text, cause)))
        });
        let require = rules.require.iter().filter_map(|word| {
            let known = Evidence::WORDS.map(|(word, _)| word);
            let unknown = || {
                self.error(word, format!("expected one of {} and `eval:NAME`", words::names(known)))
            };
            self.keep(Evidence::parse(word).ok_or_else(unknown))
        });
        let promises = Promises {
            require: require.collect(),
            version: version.or_else(|| Version::parse(contract.as_ref()?.version.as_ref()?)),
            freshness: freshness
                .into_iter()
                .chain(contract.as_ref().and_then(|it| it.freshness))
                .min(),
            contract,
            auto_approve: rules.auto_approve.clone(),
            diff: rules.diff.as_ref().map(|diff| self.limits(diff, &models)).unwrap_or_default(),
        };
        let approvals = rules.approvals.as_deref().copied().unwrap_or(1);
        let product = Product { name: name.into(), owners: rules.owners.clone(), approvals };
        self.rules.products.push(Declared { product, models, promises });
    }

    fn check_unclaimed(&mut self, product: &str, text: &At<String>) {
        let Ok(pattern) = self.pattern(text) else { return };
        for model in self.models(&pattern) {
            let other = self.claimed.entry(model).or_insert_with(|| product.into()).clone();
            if other != product && self.budget.check().is_ok() {
                self.refuse(
                    text,
                    format!("`{model}` is in two products, `{other}` and `{product}`"),
                );
            }
        }
    }

    fn contract(&mut self, path: &At<String>) -> Option<Contract> {
        let files = self.bundle.files();
        self.budget.check().ok()?;
        let Some((file, text)) = files.get_key_value(path.trim_start_matches("./")) else {
            let error = self.error(path, format!("the project has no file `{}`", **path));
            let error = error.hint("a contract goes in `contracts/`, or is named `*.odcs.yaml`");
            self.found.push(error.suggest(path, files.keys()));
            return None;
        };
        self.spend(limits::REPEATED_BYTES, text.len(), path).ok()?;
        let (contract, faults) = contract::read(file, text, self.project.target(), &self.budget);
        self.found.extend(faults);
        Some(contract)
    }

    fn limits(&mut self, rules: &DiffRules, models: &Patterns) -> DiffLimits {
        let project = self.project;
        let columns: Option<Vec<_>> =
            self.models(models).into_iter().map(|model| project.graph.columns(model)).collect();
        let known = columns.map(|columns| BTreeSet::from_iter(columns.concat()));
        let unknown = |column: &str| {
            let known = known.as_ref().filter(|known| !known.contains(&column))?;
            Some(format!(
                "no model of the product has a column `{column}`{}",
                words::did_you_mean(column, known)
            ))
        };
        for column in &rules.ignore {
            let Ok(()) = self.budget.check() else { break };
            unknown(column).into_iter().for_each(|fault| self.refuse(column, fault));
        }
        let mut tolerance = BTreeMap::new();
        for (column, amount) in &rules.tolerance {
            let Ok(()) = self.budget.check() else { break };
            unknown(column).into_iter().for_each(|fault| self.refuse(amount, fault));
            tolerance
                .extend(self.number(Some(amount), f64::MAX).map(|amount| (column.clone(), amount)));
        }
        DiffLimits {
            suspicious_above: self.number(rules.suspicious_above.as_ref(), 1.0),
            blocked_above: self.number(rules.blocked_above.as_ref(), 1.0),
            ignore: rules.ignore.iter().map(|column| column.to_string()).collect(),
            tolerance,
        }
    }
}
