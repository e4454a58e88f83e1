//! The tools. None of them reviews, promotes or rolls back: those are for people.

use std::collections::BTreeMap;
use std::time::Duration;

use rmcp::ErrorData;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::compiler::{Direction, Name};
use crate::domain::document::{Detail, Document};
use crate::domain::environment::PRODUCTION;
use crate::domain::log::Act;
use crate::domain::page::Window;
use crate::domain::plan::{Intent, NewPlan, PlanReport};
use crate::service::{Caller, Demand, Error, PlanFilter, Released, Result, Service};

pub const SUBMIT_PLAN: &str = "submit_plan";

/// Within the minute that clients commonly allow a call.
const WAIT: Duration = Duration::from_secs(45);
const LISTED: u16 = 20;
const MAX_TEXT_BYTES: usize = 100_000;

pub fn tools() -> Vec<Tool> {
    fn tool<T: JsonSchema + 'static>(name: &'static str, description: &'static str) -> Tool {
        let hints = ToolAnnotations::new().read_only(name != SUBMIT_PLAN).destructive(false);
        let tool = Tool::new(name, description, JsonObject::new());
        tool.with_input_schema::<T>().annotate(hints.open_world(false))
    }
    vec![
        tool::<Place>("list_products", "List the data products, with their owners and models."),
        tool::<OfProduct>(
            "describe_product",
            "Give a product's views, their columns, and its versions.",
        ),
        tool::<OfProduct>(
            "product_status",
            "Say whether a product is safe to use, why not, and how fresh it is.",
        ),
        tool::<OfLineage>(
            "lineage",
            "Follow a model or one of its columns upstream or downstream.",
        ),
        tool::<OfNotes>(
            "release_notes",
            "Say what a release changed, or what lately changed in a product.",
        ),
        tool::<Place>("list_plans", "List the newest plans, with their status."),
        tool::<OfPlan>(
            "read_packet",
            "Give a plan's evidence. It waits a while for one that is building.",
        ),
        tool::<Proposal>(
            SUBMIT_PLAN,
            "Propose a change. It is built beside production and measured, and people decide.",
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Place {
    project: String,
    /// `prod`, unless given.
    environment: Option<String>,
}

impl Place {
    fn of(&self) -> Released<'_> {
        Released { project: &self.project, environment: self.environment.as_deref() }
    }
}

#[derive(Deserialize, JsonSchema)]
struct OfProduct {
    #[serde(flatten)]
    place: Place,
    product: String,
}

#[derive(Deserialize, JsonSchema)]
struct OfLineage {
    #[serde(flatten)]
    place: Place,
    /// A model or a source, as `schema.table`.
    #[schemars(with = "String")]
    model: Name,
    column: Option<String>,
    /// Follow it to what reads it, and not to where it comes from.
    #[serde(default)]
    downstream: bool,
}

#[derive(Deserialize, JsonSchema)]
struct OfNotes {
    #[serde(flatten)]
    place: Place,
    /// The environment's latest, unless this or `product` is given.
    release: Option<i32>,
    product: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct OfPlan {
    project: String,
    /// Its id.
    #[schemars(with = "String")]
    plan: uuid::Uuid,
}

#[derive(Deserialize, JsonSchema)]
struct Proposal {
    #[serde(flatten)]
    place: Place,
    /// The whole project: path to text.
    files: BTreeMap<String, String>,
    /// The business effect that you expect.
    summary: String,
    /// Names one line of work. A new plan supersedes the older ones with its key.
    key: Option<String>,
}

/// A refusal is the tool's result and no fault of the protocol, so that the agent can read it.
pub async fn call(
    service: &Service,
    caller: &Caller,
    name: &str,
    arguments: JsonObject,
) -> Result<CallToolResult, ErrorData> {
    let Some(tool) = tools().into_iter().find(|tool| tool.name == name) else {
        return Err(ErrorData::invalid_params(format!("there is no tool `{name}`"), None));
    };
    let is_known = |key: &&String| tool.input_schema["properties"].get(key).is_some();
    let result = match arguments.keys().find(|key| !is_known(key)) {
        _ if arguments.values().any(holds_nul) => {
            Err(Error::invalid("", "it holds a NUL character"))
        }
        Some(key) => Err(Error::invalid("", format!("`{name}` takes no `{key}`"))),
        None => Box::pin(Call { service, caller, arguments: arguments.into() }.run(name)).await,
    };
    Ok(result.unwrap_or_else(|error| {
        let message = if error.is_refusal() {
            error.to_string()
        } else {
            tracing::error!(%error, tool = name, "the call failed");
            "the service could not answer; its log has the cause".into()
        };
        CallToolResult::error(vec![ContentBlock::text(message)])
    }))
}

/// PostgreSQL cannot store one.
fn holds_nul(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains('\0'),
        Value::Object(fields) => fields.iter().any(|(key, it)| key.contains('\0') || holds_nul(it)),
        _ => false,
    }
}

struct Call<'a> {
    service: &'a Service,
    caller: &'a Caller,
    arguments: Value,
}

impl Call<'_> {
    async fn run(self, name: &str) -> Result<CallToolResult> {
        let Self { service, caller, .. } = self;
        match name {
            "list_products" => {
                let place: Place = self.read()?;
                structured(json!({"products": service.products(caller, place.of()).await?}))
            }
            "describe_product" => {
                let OfProduct { place, product } = self.read()?;
                structured(service.product(caller, place.of(), &product).await?)
            }
            "product_status" => {
                let OfProduct { place, product } = self.read()?;
                structured(service.product_status(caller, place.of(), &product).await?)
            }
            "lineage" => self.lineage(self.read()?).await,
            "release_notes" => self.notes(self.read()?).await.map(|notes| prose(&notes)),
            "list_plans" => {
                let Place { project, environment } = self.read()?;
                let filter = PlanFilter { environment, ..PlanFilter::default() };
                let plans = service.plans(caller, &project, filter, Window::first(LISTED)).await?;
                structured(json!({"plans": plans.items}))
            }
            "read_packet" => {
                let OfPlan { project, plan } = self.read()?;
                Ok(self.packet(service.plan(caller, &project, plan.into(), WAIT).await?))
            }
            _ => self.submit(self.read()?).await,
        }
    }

    fn read<T: DeserializeOwned>(&self) -> Result<T> {
        serde_path_to_error::deserialize(&self.arguments)
            .map_err(|it| Error::invalid("", it.to_string()))
    }

    async fn lineage(&self, asked: OfLineage) -> Result<CallToolResult> {
        let (Self { service, caller, .. }, of, model) = (self, asked.place.of(), &asked.model);
        let way = if asked.downstream { Direction::Downstream } else { Direction::Upstream };
        match &asked.column {
            Some(column) => {
                structured(service.column_lineage(caller, of, (model, column), way).await?)
            }
            None => structured(service.model_lineage(caller, of, model, way).await?),
        }
    }

    async fn notes(&self, OfNotes { place, release, product }: OfNotes) -> Result<Document> {
        let Self { service, caller, .. } = self;
        let number = match (release, &product) {
            (Some(number), _) => number,
            (None, Some(product)) => {
                return service.product_notes(caller, place.of(), product, Window::first(5)).await;
            }
            (None, None) => {
                let environment = place.environment.as_deref().or(Some(PRODUCTION));
                let latest =
                    service.releases(caller, &place.project, environment, Window::first(1));
                let latest = latest.await?.items.first().map(|release| release.number);
                latest.ok_or_else(|| Error::NotFound("nothing has been released there".into()))?
            }
        };
        service.release_notes(caller, &place.project, number, product.as_deref()).await
    }

    async fn submit(&self, proposal: Proposal) -> Result<CallToolResult> {
        let (Self { service, caller, .. }, project) = (self, &proposal.place.project);
        service.admit(&caller.actor, Demand::Change)?;
        let new = NewPlan {
            environment: proposal.place.environment.unwrap_or(PRODUCTION.into()),
            files: proposal.files,
            intent: Intent { summary: Some(proposal.summary), expect: vec![] },
            key: proposal.key,
            ..NewPlan::default()
        };
        let submitted = service.submit(caller, project, new).await;
        let report =
            service.witnessed(caller, Act::within(project, SUBMIT_PLAN), submitted).await?;
        Ok(self.packet(service.plan(caller, project, report.plan.id, WAIT).await?))
    }

    /// Whatever the token's roles, restricted values stay out of a model's context.
    fn packet(&self, report: PlanReport) -> CallToolResult {
        let report = report.redacted();
        let PlanReport { plan, summary, missing, .. } = &report;
        let url = self.service.links().plan(&plan.project, plan.id);
        let mut result = prose(&Document::of_plan(&report, Detail::Changes));
        result.structured_content = Some(json!({
            "id": plan.id, "status": plan.status, "error": plan.error, "summary": summary,
            "findings": report.packet.findings, "missing": missing, "url": url,
        }));
        result
    }
}

fn structured(answer: impl Serialize) -> Result<CallToolResult> {
    Ok(CallToolResult::structured(json!(answer)))
}

fn prose(document: &Document) -> CallToolResult {
    let text = document.markdown_within(MAX_TEXT_BYTES, "The rest is too long to show here.");
    CallToolResult::success(vec![ContentBlock::text(text)])
}
