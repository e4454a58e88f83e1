//! What the reader accepts, and where it says that the rest goes wrong.

use super::*;
use crate::domain::code::Code;

fn compile(rules: &str) -> Result<Code, String> {
    let code = Code::of(&[
        ("models/a.sql", "MODEL (name shop.orders, owner sales); SELECT 1 AS id, 2 AS total"),
        ("models/b.sql", "MODEL (name shop.stock, owner supply); SELECT id FROM raw.stock"),
        ("governance.yaml", rules),
    ])?;
    code.check_names(&Code::default()).map_err(|errors| errors.to_string())?;
    Ok(code)
}

#[test]
fn a_declared_product_comes_before_the_owner() {
    let code =
        compile("products:\n  money: {models: [shop.ord*], owners: [finance], approvals: 2}")
            .unwrap();
    let products: Vec<_> = code.models().map(|model| code.governance.product(model)).collect();
    let money = Product { approvals: 2, ..Product::new("money", ["finance".into()].into()) };
    assert_eq!(products, [money, Product::of_owner(Some("supply"))]);
}

#[test]
fn a_wildcard_takes_in_names_that_need_quotes() {
    let code = Code::of(&[
        ("models/a.sql", r#"MODEL (name shop."order_x y"); SELECT 1 AS id"#),
        ("governance.yaml", "products: {orders: {models: [shop.order_*]}}"),
    ]);
    assert_eq!(code.unwrap().models_of("orders").count(), 1);
}

#[test]
fn many_rules_may_share_an_anchor() {
    let consumer = |at| format!("  c{at}: {{type: agent, owners: *all, reads: [SHOP.orders]}}\n");
    let products = "products: {p: {models: [SHOP.orders], owners: &all [a, b]}}\nconsumers:\n";
    let code = compile(&(products.to_owned() + &(0..200).map(consumer).collect::<String>()));
    assert_eq!(code.unwrap().governance.consumers["c199"].owners.owners.len(), 2);
}

#[test]
fn a_pattern_that_is_too_deep_is_an_error() {
    let pattern = format!("{}a{}", "{a,".repeat(250), "}".repeat(250));
    let error = compile(&format!("products: {{p: {{models: ['{pattern}']}}}}")).map(drop);
    assert!(error.unwrap_err().contains("is not a valid pattern"));
}

#[test]
fn a_file_of_comments_or_empty_sections_has_no_rules() {
    for text in ["# later\n", "products:\ntags:\nmetrics:\n"] {
        assert!(compile(text).unwrap().governance.products.is_empty());
    }
}

#[test]
fn versions_and_ages_are_read_as_people_write_them() {
    for (version, age, read) in
        [("1.10", "26h", ("1.10.0", 93_600)), ("v2", "1.5 days", ("2.0.0", 129_600))]
    {
        let code = compile(&format!(
            "products:\n  a: {{models: ['*'], version: {version}, freshness: {age}}}"
        ))
        .unwrap();
        let Promises { version, freshness, .. } = &code.governance.products[0].promises;
        assert_eq!((&*version.unwrap().to_string(), freshness.unwrap().as_secs()), read);
    }
}

#[test]
fn faults_name_their_place() {
    let product = |rest: &str| format!("products:\n  a: {{models: ['*'], {rest}}}");
    let eval = |rest: &str| {
        format!("consumers:\n  c:\n    reads: [shop.orders]\n    evals:\n    - {{name: e, {rest}}}")
    };
    let metric = |rest: &str| format!("metrics:\n  m: {{model: shop.orders, {rest}}}");
    let policy = |rows: &str| {
        format!("policies:\n  p:\n    models: [shop.orders]\n    role: r\n    rows: {rows}")
    };
    for (rules, expected) in [
        (
            "products:\n  a:\n    models: [shop.order]".into(),
            "3:14: `shop.order` matches no model (did",
        ),
        ("products:\n  a:\n    models: []\n    owner: [x]".into(), "4:5: unknown field `owner`"),
        (
            "products:\n  a: {models: [], approvals: 0}".into(),
            "2:30: `approvals` must be at least 1",
        ),
        ("products:\n  a:\n    models: []\n    approvals:\n".into(), "a whole number"),
        ("products:\n  a: {models: ['*']}\n  b: {models: [shop.stock]}".into(), "in two products"),
        (product("version: soon"), "a version is like"),
        (product("freshness: 26"), "`26` is not a length of time"),
        (product("require: [intnet]"), "expected one of `intent`"),
        (product("contract: contracts/none.yaml"), "the project has no file"),
        (product("diff: {blocked_above: 50}"), "5% is 0.05"),
        (product("diff: {blocked_above: 5%}"), "a number like 0.05"),
        (product("diff: {ignore: [totl]}"), "did you mean `total`"),
        (product("diff: {tolerance: {totl: 1}}"), "did you mean `total`"),
        (
            "tags:\n  t: {columns: [shop.orders.totl]}".into(),
            "2:17: `shop.orders` has no column `totl`",
        ),
        ("tags:\n  t: {columns: [raw.stok.id]}".into(), "did you mean `raw.stock`"),
        ("tags:\n  t: {columns: [shop.orders]}".into(), "not a name like `schema.table.column`"),
        ("tags:\n  t: {columns: [], never_in: [shpo.*]}".into(), "matches no model"),
        (policy("totl > 0"), "did you mean `total`"),
        (policy("true) OR (true"), "nothing opens this `)`"),
        (policy("id IN (SELECT id FROM raw.stock)"), "only models that have a view"),
        (metric("expression: SUM(totl)"), "did you mean `total`"),
        (metric("expression: SUM(total), by: [region]"), "`region`"),
        (metric("expression: 1; DROP TABLE t"), "a `;` ends the statement"),
        (
            "metrics:\n  m: {model: shop.order, expression: COUNT(*)}".into(),
            "2:14: `shop.order` is neither",
        ),
        ("consumers:\n  c: {reads: [shop.orders.totl]}".into(), "has no column `totl`"),
        ("consumers:\n  c: {type: robot}".into(), "unknown variant `robot`"),
        (eval("sql: SELECT 1 FROM shop.order"), "did you mean `shop.orders`"),
        (eval("sql: SELECT 1, retrieval: SELECT 1"), "exactly one of"),
        (eval("sql: SELECT 1, min_overlap: 0.5"), "`min_overlap` means nothing"),
        (eval("endpoint: 'http://agent', prompt: p, contains: c"), "not its URL"),
        (eval("endpoint: agent, prompt: p"), "one of `contains`"),
        (eval("endpoint: agent, prompt: p, matches: '('"), "no regular expression"),
        (eval("endpoint: agent, prompt: p, number: 1, repeats: 999"), "at most 50"),
    ] {
        let error = compile(&rules).err().unwrap_or_else(|| panic!("{rules}"));
        assert!(
            error.starts_with("governance.yaml:") && error.contains(expected),
            "{rules}\n{error}"
        );
    }
}
