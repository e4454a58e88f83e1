//! Whether one OpenAPI document can stand in for another.

use super::schema::{Comparison, Way, resolve};
use super::{assert_breaks, edited, items, members};
use crate::support::{Value, json};

pub fn breaks(old: &Value, new: &Value) -> Vec<String> {
    let mut check = Check { old, new, breaks: vec![] };
    for (path, methods) in members(&old["paths"]) {
        for (method, operation) in members(methods) {
            let at = format!("{} {path}", method.to_uppercase());
            check.operation(operation, &new["paths"][path][method], &at);
        }
    }
    for (name, error) in members(&old["components"]["responses"]) {
        check.response(error, &new["components"]["responses"][name], &format!("error {name}"));
    }
    check.breaks
}

struct Check<'a> {
    old: &'a Value,
    new: &'a Value,
    breaks: Vec<String>,
}

impl<'a> Check<'a> {
    fn operation(&mut self, old: &'a Value, new: &'a Value, at: &str) {
        if self.is_gone(new, at) {
            return;
        }
        // Generated clients name their methods by it.
        if old["operationId"] != new["operationId"] {
            self.breaks.push(format!("{at} has another operationId"));
        }
        let (before, after) = (items(&old["security"]), items(&new["security"]));
        if !after.is_empty() && (before.is_empty() || before.iter().any(|it| !after.contains(it))) {
            self.breaks.push(format!("{at} needs other credentials"));
        }
        for parameter in items(&old["parameters"]).iter().chain(items(&new["parameters"])) {
            let [before, after] = [old, new].map(|operation| {
                let is_it =
                    |it: &&Value| ["name", "in"].iter().all(|key| it[key] == parameter[key]);
                items(&operation["parameters"]).iter().find(is_it).unwrap_or(&Value::Null)
            });
            self.input(before, after, &format!("{at} {}", parameter["name"].as_str().unwrap()));
        }
        self.input(&old["requestBody"], &new["requestBody"], &format!("{at} body"));
        for (status, response) in members(&old["responses"]) {
            self.response(response, &new["responses"][status], &format!("{at} {status}"));
        }
    }

    /// A parameter or a body, which either side may lack.
    fn input(&mut self, old: &'a Value, new: &'a Value, at: &str) {
        if new["required"] == true && old["required"] != true {
            self.breaks.push(format!("{at} is now required"));
        }
        if !old.is_null() && !self.is_gone(new, at) {
            self.schemas(old, new, Way::In, at);
        }
    }

    fn response(&mut self, old: &'a Value, new: &'a Value, at: &str) {
        if self.is_gone(new, at) {
            return;
        }
        let (old, new) = (resolve(old, self.old), resolve(new, self.new));
        self.schemas(old, new, Way::Out, at);
        for (name, header) in members(&old["headers"]) {
            self.response(header, &new["headers"][name], &format!("{at} {name}"));
        }
    }

    /// Its own schema, and that of each of its media types.
    fn schemas(&mut self, old: &'a Value, new: &'a Value, way: Way, at: &str) {
        let mut comparison = Comparison::new(self.old, self.new, way);
        self.breaks.extend(comparison.breaks(&old["schema"], &new["schema"], at));
        for (media_type, content) in members(&old["content"]) {
            let now = &new["content"][media_type];
            if !self.is_gone(now, &format!("{at} as {media_type}")) {
                self.schemas(content, now, way, at);
            }
        }
    }

    fn is_gone(&mut self, new: &Value, at: &str) -> bool {
        self.breaks.extend(new.is_null().then(|| format!("{at} is gone")));
        new.is_null()
    }
}

#[test]
fn each_break_of_the_real_document_is_found() {
    let mut old = json!(assent::api::openapi());
    let edited_paths = ["/healthz", "/v1/projects/{project}/plans"];
    old["paths"].as_object_mut().unwrap().retain(|path, _| edited_paths.contains(&path.as_str()));
    let plans = "/paths/~1v1~1projects~1{project}~1plans";
    let parameter = |required| json!({"name": "more", "in": "query", "required": required});
    let at = |start: &str, rest: &str| format!("{start}/{rest}");
    let schemas = "/components/schemas";
    for (pointer, value, expected) in [
        (at("/paths", "new"), json!({"get": {}}), ""),
        (at(plans, "get/parameters/0"), parameter(false), ""),
        (at(schemas, "NewPlan/properties/more"), json!({}), ""),
        (at(schemas, "Finding/required/0"), json!("model"), ""),
        (at(plans, "post"), json!(null), "POST /v1/projects/{project}/plans is gone"),
        (at(plans, "post/operationId"), json!("other"), "another operationId"),
        (at("/paths/~1healthz", "get/security"), json!([{"token": []}]), "other credentials"),
        (at(plans, "get/parameters/0"), parameter(true), "plans more is now required"),
        (at(plans, "get/parameters/0/name"), json!("other"), "plans environment is gone"),
        (at(plans, "get/parameters/0/required"), json!(true), "environment is now required"),
        (at(plans, "get/parameters/0/schema/type"), json!("integer"), "no longer be string"),
        (at(plans, "get/requestBody"), json!({"required": true}), "body is now required"),
        (at(plans, "post/requestBody/content"), json!({}), "as application/json is gone"),
        (at(plans, "post/responses/202"), json!(null), "plans 202 is gone"),
        (at("/components/responses", "TooMany/headers"), json!(null), "Retry-After is gone"),
        (at(schemas, "NewPlan/required/0"), json!("key"), "body.key is now required"),
        (at(schemas, "Finding/required"), json!([]), "findings[].grade is now optional"),
        (at(schemas, "Finding/properties/grade"), json!(null), "findings[].grade is gone"),
    ] {
        assert_breaks(breaks(&old, &edited(&old, &pointer, value)), expected, &pointer);
    }
}
