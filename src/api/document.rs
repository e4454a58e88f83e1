//! The parts of the OpenAPI document that every route shares.

use utoipa::OpenApi as _;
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

pub fn outline() -> OpenApi {
    Outline::openapi()
}

/// Everything under `/v1` takes a token and can answer with a problem; every change takes a key.
pub fn complete(mut api: OpenApi) -> OpenApi {
    let bearer = HttpBuilder::new().scheme(HttpAuthScheme::Bearer).bearer_format("JWT").build();
    api.components
        .get_or_insert_default()
        .add_security_scheme("token", SecurityScheme::Http(bearer));
    for (_, item) in api.paths.paths.iter_mut().filter(|(path, _)| path.starts_with("/v1/")) {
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
    let response = ResponseBuilder::new()
        .description(
            "A problem: 401 for a missing or bad token, 403 for a missing role, and so on.",
        )
        .content(problem::CONTENT_TYPE, Content::new(Some(Ref::from_schema_name("Problem"))));
    operation.responses.responses.insert("default".into(), response.build().into());
}
