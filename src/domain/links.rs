//! The addresses of the service's pages, as people outside reach them.

use url::Url;

use super::id::{PlanId, RunId};
use super::release::ReleaseNumber;

#[derive(Clone, Debug)]
pub struct Links(pub Url);

impl Links {
    pub fn to(&self, path: &[&str]) -> String {
        let mut url = self.0.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        url.into()
    }

    pub fn plan(&self, project: &str, id: PlanId) -> String {
        self.to(&["ui", project, "plans", &id.to_string()])
    }

    pub fn release(&self, project: &str, number: ReleaseNumber) -> String {
        self.to(&["ui", project, "releases", &number.to_string()])
    }

    pub fn run(&self, project: &str, id: RunId) -> String {
        self.to(&["ui", project, "runs", &id.to_string()])
    }

    pub fn product(&self, project: &str, name: &str) -> String {
        self.to(&["ui", project, "products", name])
    }

    pub fn environment(&self, project: &str, name: &str) -> String {
        self.to(&["ui", project, "environments", name])
    }
}
