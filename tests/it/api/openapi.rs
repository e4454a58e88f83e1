use crate::support::*;

#[test]
fn the_checked_in_document_is_current() {
    let path = repository().join("openapi/openapi.json");
    let generated = assent::api::openapi().to_pretty_json().unwrap() + "\n";
    if std::env::var_os("UPDATE_OPENAPI").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == generated,
        "openapi/ is out of date: run `make openapi`"
    );
}

#[test]
fn every_reference_in_it_resolves() {
    let document = json!(assent::api::openapi());
    let text = document.to_string();
    let references: Vec<_> =
        text.split(r##""$ref":"#"##).skip(1).map(|rest| rest.split('"').next().unwrap()).collect();
    assert!(!references.is_empty());
    for reference in references {
        assert!(document.pointer(reference).is_some(), "{reference}");
    }
}

#[test]
fn the_binary_serves_it_and_its_docs_without_a_token() {
    let world = World::new();
    assert_eq!(world.api.get("/openapi.json").expect(200), json!(assent::api::openapi()));
    assert_contains(world.api.get("/docs/").expect(200), "swagger-ui-bundle.js");
    assert_contains(world.api.get("/docs/swagger-initializer.js").expect(200), "/openapi.json");
    assert_eq!(world.api.get("/docs/swagger-ui-bundle.js").status, 200);
}

#[test]
fn only_text_is_described_as_a_string_and_every_status_is_named() {
    let document = json!(assent::api::openapi());
    let paths = document["paths"].as_object().unwrap().values();
    for operation in paths.flat_map(|item| item.as_object().unwrap().values()) {
        let (id, responses) = (&operation["operationId"], &operation["responses"]);
        assert_ne!(
            responses["200"]["content"]["application/yaml"]["schema"]["type"], "string",
            "{id}"
        );
        // A `default` would let any answer pass for a documented one.
        assert!(responses["default"].is_null(), "{id}");
        assert_eq!(responses["429"].is_object(), operation["security"].is_array(), "{id}");
    }
}
