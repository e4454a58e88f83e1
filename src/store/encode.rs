//! How the domain's small types are bound as parameters.

use sqlx::encode::IsNull;
use sqlx::error::BoxDynError;
use sqlx::postgres::{PgArgumentBuffer, PgTypeInfo};
use sqlx::{Encode, Postgres, Type};
use uuid::Uuid;

use crate::compiler::Digest;
use crate::domain::event::EventType;
use crate::domain::id::{
    EjectionId, EnvironmentId, InquiryId, JobId, PlanId, ProjectId, RunId, SnapshotId,
};
use crate::domain::inquiry::InquiryKind;
use crate::domain::plan::Status;
use crate::domain::run::RunStatus;
use crate::domain::subscription::{Channel, DeliveryStatus};
use crate::domain::words;

macro_rules! bind_as {
    ($stored:ty, $convert:expr, $($domain:ty),*) => {$(
        impl Type<Postgres> for $domain {
            fn type_info() -> PgTypeInfo {
                <$stored as Type<Postgres>>::type_info()
            }
        }

        impl Encode<'_, Postgres> for $domain {
            fn encode_by_ref(&self, buffer: &mut PgArgumentBuffer) -> Result<IsNull, BoxDynError> {
                let convert: fn(&Self) -> $stored = $convert;
                <$stored as Encode<Postgres>>::encode(convert(self), buffer)
            }
        }
    )*};
}

bind_as!(
    Uuid,
    |id| id.0,
    EjectionId,
    EnvironmentId,
    InquiryId,
    JobId,
    PlanId,
    ProjectId,
    RunId,
    SnapshotId
);
bind_as!(
    String,
    words::label,
    Channel,
    DeliveryStatus,
    Digest,
    EventType,
    InquiryKind,
    RunStatus,
    Status
);

pub fn labels<'a, T: serde::Serialize + 'a>(
    variants: impl IntoIterator<Item = &'a T>,
) -> Vec<String> {
    variants.into_iter().map(words::label).collect()
}
