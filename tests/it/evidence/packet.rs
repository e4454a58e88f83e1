use super::*;

const RULES: &str = "
metrics:
  revenue: {model: s.orders, expression: SUM(total), by: [region], owners: [finance], tolerance: 0.01}
consumers:
  board: {type: dashboard, owners: [bi], reads: [s.orders.total]}
";

#[test]
fn it_opens_with_plain_sentences_and_comes_as_markdown() {
    let world = &mut open_shop(RULES);
    world.ship(&world.plan_with(json!({"environment": "dev"})));
    orders(world, &format!("{ORDERS} WHERE region = 'US'"));
    let plan =
        world.plan_with(json!({"intent": {"summary": "Leave <b>Europe</b> out\n# for good"}}));
    let markdown = world.ci().get(&format!("plans/{}/packet.md", plan["id"].as_str().unwrap()));
    assert_eq!(markdown.headers["content-type"], "text/markdown; charset=utf-8");
    let text = markdown.expect(200).as_str().unwrap().to_owned();
    let text = text
        .replace(&plan["id"].as_str().unwrap()[..8], "ID")
        .replace(plan["digest"].as_str().unwrap(), "DIGEST");
    insta::assert_snapshot!(text);
    assert_eq!(plan["summary"][0], "`revenue` falls by 25.7%, from 5050 to 3750.");
}

#[test]
fn the_published_schema_of_the_rules_is_current() {
    let (served, path) = (
        World::new().api.get("/governance.schema.json").expect(200),
        repository().join("openapi/governance.schema.json"),
    );
    let text = format!("{served:#}\n");
    if std::env::var_os("UPDATE_OPENAPI").is_some() {
        std::fs::write(&path, &text).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == text,
        "openapi/ is out of date: run `make openapi`"
    );
    assert_eq!(served["$defs"]["ProductRules"]["additionalProperties"], false);
}
