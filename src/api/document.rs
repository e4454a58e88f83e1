//! The parts of the OpenAPI document that every route shares.

use utoipa::OpenApi as _;
use utoipa::openapi::header::HeaderBuilder;
use utoipa::openapi::path::{Operation, ParameterBuilder, ParameterIn};
use utoipa::openapi::security::{HttpAuthScheme, HttpBuilder, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, ObjectBuilder, OpenApi, Ref, ResponseBuilder, Type};

use super::problem::{self, Problem};
use crate::domain::plan::Status;
use crate::integrations::openlineage::{ProductFacet, ReleaseFacet};

#[derive(utoipa::OpenApi)]
#[openapi(
    info(
        title = "Assent",
        description = "Change control for data products. Post a project as a plan, read its packet, \
                       review it and promote it. Errors are RFC 9457 problem documents.",
    ),
    components(schemas(Problem, Status, ProductFacet, ReleaseFacet))
)]
struct Outline;

/// The problems that a route with a token can answer with: each one's status, name and meaning.
const PROBLEMS: [(u16, &str, &str); 11] = [
    (400, "Malformed", "The URL, a header or the body cannot be read."),
    (401, "Unauthenticated", "The token is missing or not accepted."),
    (403, "Forbidden", "A role is missing, or this caller may not do this."),
    (404, "NotFound", "Something that the request names does not exist."),
    (408, "TooSlow", "The body did not arrive in time. `limit` is `body_time`."),
    (409, "Conflict", "It cannot be done as things stand."),
    (413, "TooLarge", "The body is too large. `limit` is `body_size` or `body_values`."),
    (422, "Invalid", "A field is at fault, or the project does not compile."),
    (429, "TooMany", "`limit` is `read_rate`, `change_rate`, `large_bodies` or `open_plans`."),
    (500, "Fault", "The service failed. Its log has the cause, under the request's id."),
    (503, "Unavailable", "Something that the service needs does not answer. Try again."),
];

pub fn outline() -> OpenApi {
    Outline::openapi()
}

/// Everything under `/v1`, and the metrics, takes a token and can answer with a problem; every change takes a key.
pub fn complete(mut api: OpenApi) -> OpenApi {
    let bearer = HttpBuilder::new().scheme(HttpAuthScheme::Bearer).bearer_format("JWT").build();
    let components = api.components.get_or_insert_default();
    components.add_security_scheme("token", SecurityScheme::Http(bearer));
    for (status, name, meaning) in PROBLEMS {
        let content = Content::new(Some(Ref::from_schema_name("Problem")));
        let mut response =
            ResponseBuilder::new().description(meaning).content(problem::CONTENT_TYPE, content);
        if status == 429 {
            let seconds = HeaderBuilder::new().description(Some("Seconds to wait."));
            response = response.header("Retry-After", seconds.build());
        }
        components.responses.insert(name.into(), response.build().into());
    }
    let is_guarded = |path: &str| path.starts_with("/v1/") || path == "/metrics";
    for (_, item) in api.paths.paths.iter_mut().filter(|(path, _)| is_guarded(path)) {
        item.get.iter_mut().for_each(secure);
        for operation in [&mut item.post, &mut item.patch, &mut item.delete].into_iter().flatten() {
            secure(operation);
            let key = ParameterBuilder::new()
                .name("Idempotency-Key")
                .parameter_in(ParameterIn::Header)
                .description(Some(
                    "For 24 hours, a repeat of this request with this key gets the first answer.",
                ))
                .schema(Some(ObjectBuilder::new().schema_type(Type::String).min_length(Some(1))));
            operation.parameters.get_or_insert_default().push(key.build().into());
        }
    }
    api
}

fn secure(operation: &mut Operation) {
    operation.security = Some(vec![SecurityRequirement::new("token", Vec::<String>::new())]);
    let takes_body = operation.request_body.is_some();
    for (status, name, _) in PROBLEMS.iter().filter(|it| takes_body || ![408, 413].contains(&it.0))
    {
        let response = operation.responses.responses.entry(status.to_string());
        response.or_insert(Ref::from_response_name(*name).into());
    }
}
