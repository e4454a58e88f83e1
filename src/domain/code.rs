//! A bundle, compiled: its models and the rules that govern them.

use std::collections::{BTreeMap, BTreeSet};

use super::governance::{Governance, Product};
use super::words;
use crate::compiler::{self, Bundle, Catalog, Diagnostics, Draft, Model, Name, Project, Version};

#[derive(Default)]
pub struct Code {
    /// Path to text.
    pub files: BTreeMap<String, String>,
    pub catalog: Catalog,
    pub project: Project,
    pub governance: Governance,
}

impl Code {
    /// Compiles `draft`, which was loaded from `bundle`.
    pub fn compile(bundle: &Bundle, draft: Draft, catalog: Catalog) -> Result<Self, Diagnostics> {
        let catalog = Catalog { destination: draft.destination().clone(), ..catalog };
        let project = draft.compile(&catalog);
        let governance = Governance::read(bundle, project.as_ref().ok());
        match (project, governance) {
            (Ok(mut project), Ok(governance)) => {
                let catalog = Catalog { answers: std::mem::take(&mut project.answers), ..catalog };
                Ok(Self { files: bundle.files().clone(), catalog, project, governance })
            }
            (Err(errors), Ok(_)) | (Ok(_), Err(errors)) => Err(errors),
            (Err(first), Err(second)) => {
                let all = [first.into_vec(), second.into_vec()].concat();
                Diagnostics::check(all).map(|_| Self::default())
            }
        }
    }

    /// Fails on names in the rules that match nothing, unless they did in `released`.
    pub fn check_names(&self, released: &Self) -> Result<(), Diagnostics> {
        let slips = self.governance.slips(&released.governance);
        Diagnostics::check(slips.map(|slip| slip.fault.clone()).collect()).map(drop)
    }

    pub fn model(&self, name: &Name) -> Option<&Model> {
        self.project.models.get(name)
    }

    /// Parents before their children.
    pub fn models(&self) -> impl Iterator<Item = &Model> {
        self.project.graph.order().iter().filter_map(|name| self.model(name))
    }

    /// Those that were declared, and one for each owner of the other models.
    pub fn products(&self) -> BTreeSet<Product> {
        self.models().map(|model| self.governance.product(model)).collect()
    }

    pub fn models_of<'a>(&'a self, product: &'a str) -> impl Iterator<Item = &'a Model> {
        self.models().filter(move |model| self.governance.product(model).name == product)
    }

    /// No selectors means every model.
    pub fn select(&self, selectors: &[String]) -> Result<BTreeSet<Name>, String> {
        if selectors.is_empty() {
            return Ok(self.project.models.keys().cloned().collect());
        }
        compiler::select(self.version(), selectors)
    }

    pub fn no_such_model(&self, name: &Name) -> String {
        let hint =
            words::did_you_mean(&name.to_string(), self.project.models.keys().map(Name::to_string));
        format!("there is no model `{name}`{hint}")
    }

    pub fn version(&self) -> Version<'_> {
        Version { models: &self.project.models, graph: &self.project.graph }
    }
}

#[cfg(test)]
impl Code {
    pub fn of(files: &[(&str, &str)]) -> Result<Self, String> {
        let bundle = Bundle::new(
            files.iter().map(|(path, text)| (path.to_string(), text.to_string())).collect(),
        );
        let bundle = bundle.map_err(|errors| errors.to_string())?;
        Self::compile(&bundle, Draft::load(&bundle), Catalog::default())
            .map_err(|errors| errors.to_string())
    }
}
