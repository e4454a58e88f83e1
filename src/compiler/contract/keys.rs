//! The keys that the standard allows. Any other is an error: a misspelt `required` promises nothing.

#[rustfmt::skip]
pub const CONTRACT: &[&str] = &[
    "apiVersion", "authoritativeDefinitions", "contractCreatedTs", "customProperties", "dataProduct",
    "description", "domain", "id", "kind", "name", "price", "roles", "schema", "servers",
    "slaDefaultElement", "slaProperties", "status", "support", "tags", "team", "tenant", "version",
];

/// Of objects and properties alike.
#[rustfmt::skip]
pub const ELEMENT: &[&str] = &[
    "authoritativeDefinitions", "businessName", "customProperties", "description", "id", "logicalType",
    "name", "physicalName", "physicalType", "properties", "quality", "relationships", "tags",
];

pub const OBJECT: &[&str] = &["dataGranularityDescription"];

#[rustfmt::skip]
pub const PROPERTY: &[&str] = &[
    "classification", "criticalDataElement", "encryptedName", "examples", "items", "logicalTypeOptions",
    "partitionKeyPosition", "partitioned", "primaryKey", "primaryKeyPosition", "required",
    "transformDescription", "transformLogic", "transformSourceObjects", "unique",
];

#[rustfmt::skip]
pub const LOGICAL_TYPES: &[&str] = &[
    "array", "boolean", "date", "integer", "number", "object", "string", "time", "timestamp",
];

#[rustfmt::skip]
pub const QUALITY: &[&str] = &[
    "arguments", "authoritativeDefinitions", "businessImpact", "customProperties", "description",
    "dimension", "engine", "id", "implementation", "method", "metric", "mustBe", "mustBeBetween",
    "mustBeGreaterOrEqualTo", "mustBeGreaterThan", "mustBeLessOrEqualTo", "mustBeLessThan", "mustNotBe",
    "mustNotBeBetween", "name", "query", "rule", "schedule", "scheduler", "severity", "tags", "type", "unit",
];

pub const METRICS: &[&str] =
    &["duplicateValues", "invalidValues", "missingValues", "nullValues", "rowCount"];

#[rustfmt::skip]
pub const SERVICE_LEVEL: &[&str] = &[
    "description", "driver", "element", "id", "property", "schedule", "scheduler", "unit", "value", "valueExt",
];
