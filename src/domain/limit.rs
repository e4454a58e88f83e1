//! The service's limits, by the names that a refusal gives them.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    BodySize,
    BodyValues,
    BodyTime,
    LargeBodies,
    ReadRate,
    ChangeRate,
    OpenPlans,
}
