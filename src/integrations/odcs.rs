//! A product's contract in the Open Data Contract Standard 3.1.0, pointed at the views that serve it.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use crate::domain::listing::{ListedColumn, ListedView, Location, ProductReport};

pub struct Export<'a> {
    pub project: &'a str,
    pub report: &'a ProductReport,
    pub location: &'a Location,
    /// The text of the product's own contract. Without one, its views are described as they are.
    pub written: Option<&'a str>,
    /// Only the tables of this schema, since a server names one, and tools test one server.
    pub schema: Option<&'a str>,
}

impl Export<'_> {
    pub fn yaml(&self) -> Result<String, String> {
        let listed = &self.report.listed;
        let mut contract: Map<_, _> = match self.written {
            Some(text) => serde_saphyr::from_str(text).map_err(|error| error.to_string())?,
            None => self.drafted().into_iter().map(|(key, it)| (key.into(), it)).collect(),
        };
        let mut schemas = BTreeSet::new();
        if let Some(Value::Array(objects)) = contract.get_mut("schema") {
            objects.retain_mut(|object| {
                let Some(view) = self.view_of(object).map(|it| &it.view) else { return true };
                object["physicalName"] = json!(view.table);
                self.schema.is_none_or(|wanted| wanted == view.schema) && {
                    schemas.insert(&view.schema);
                    true
                }
            });
        }
        let Location { engine, host, port, database } = self.location;
        let servers = schemas.into_iter().map(|schema| {
            json!({"server": schema, "type": engine, "environment": self.report.environment,
                   "host": host, "port": port, "database": database, "schema": schema})
        });
        contract.insert("servers".into(), servers.collect());
        contract.extend(listed.version.iter().map(|version| ("version".into(), json!(version))));
        let members =
            listed.product.owners.iter().map(|it| json!({"username": it, "role": "owner"}));
        for (key, value) in [
            ("apiVersion", json!("v3.1.0")),
            ("kind", json!("DataContract")),
            ("id", json!(format!("{}.{}", self.project, listed.product.name))),
            ("name", json!(listed.product.name)),
            ("version", json!("0.0.0")),
            ("status", json!(if self.written.is_some() { "active" } else { "draft" })),
            ("team", json!({"name": listed.product.name, "members": Vec::from_iter(members)})),
        ] {
            contract.entry(key).or_insert(value);
        }
        serde_saphyr::to_string(&contract).map_err(|error| error.to_string())
    }

    fn drafted(&self) -> Vec<(&'static str, Value)> {
        let objects = self.report.views.iter().map(|view| {
            let properties = view.columns.iter().map(property);
            without_nulls(json!({
                "name": view.model.table, "physicalName": view.model, "physicalType": "view",
                "description": view.description, "properties": Vec::from_iter(properties),
            }))
        });
        let latency = self.report.listed.freshness_seconds.map(|seconds| {
            let promise = json!({"property": "latency", "value": seconds / 60, "unit": "minutes"});
            ("slaProperties", json!([promise]))
        });
        [("schema", objects.collect())].into_iter().chain(latency).collect()
    }

    /// An object may leave out its schema.
    fn view_of(&self, object: &Value) -> Option<&ListedView> {
        let name = object.get("physicalName").or(object.get("name"))?.as_str()?;
        self.report.views.iter().find(|ListedView { model, .. }| {
            model.table.eq_ignore_ascii_case(name) || name.parse().ok().as_ref() == Some(model)
        })
    }
}

fn property(column: &ListedColumn) -> Value {
    without_nulls(json!({
        "name": column.name,
        "logicalType": logical_type(&column.data_type),
        "physicalType": column.data_type,
        "description": column.description,
        "classification": column.restricted.then_some("restricted"),
        "tags": Some(&column.tags).filter(|tags| !tags.is_empty()),
    }))
}

fn logical_type(physical: &str) -> Option<&'static str> {
    if physical.ends_with("[]") {
        return Some("array");
    }
    Some(match physical.split(['(', ' ']).next()? {
        "smallint" | "integer" | "bigint" => "integer",
        "numeric" | "decimal" | "real" | "double" => "number",
        "text" | "character" | "varchar" | "uuid" => "string",
        "json" | "jsonb" | "map" | "row" => "object",
        "array" => "array",
        "boolean" => "boolean",
        "date" => "date",
        "time" => "time",
        "timestamp" => "timestamp",
        _ => return None,
    })
}

fn without_nulls(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|it| it.retain(|_, value| !value.is_null()));
    object
}
