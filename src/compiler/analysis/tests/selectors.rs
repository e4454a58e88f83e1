//! Selectors and diagrams.

use insta::assert_snapshot;

use super::*;

fn selected(selectors: &str) -> Result<String, String> {
    let mut fixture = Fixture::new(&[
        "stg.orders: SELECT id FROM raw.events",
        "stg.users: SELECT id FROM raw.users",
        "shop.sales: SELECT id FROM stg.orders",
        "shop.\"Report\": SELECT id FROM shop.sales",
    ]);
    fixture.models.get_mut(&name("shop.sales")).unwrap().tags.insert("finance".into());
    let selectors: Vec<_> = selectors.split(' ').map(String::from).collect();
    let names = select(fixture.version(), &selectors)?;
    Ok(names.iter().map(|name| &*name.table).collect::<Vec<_>>().join(" "))
}

#[test]
fn selects_by_name_glob_tag_and_lineage() {
    for (selectors, expected) in [
        ("SHOP.Sales stg.users", "sales users"),
        ("shop.\"Report\"", "Report"),
        ("+shop.sales", "sales orders"),
        ("shop.sales+", "Report sales"),
        ("+tag:fin*+", "Report sales orders"),
        ("stg.*", "orders users"),
        ("raw.users+", "users"),
    ] {
        assert_eq!(selected(selectors).unwrap(), expected, "{selectors}");
    }
}

#[test]
fn a_selector_that_matches_nothing_suggests_one_that_would() {
    let errors =
        ["shop.slaes+", "sales", "tag:finanse", "x.*", "a["].map(|it| selected(it).unwrap_err());
    assert_snapshot!(errors.join("\n"), @r"
    no model matches `shop.slaes`; did you mean `shop.sales`?
    no model matches `sales`; did you mean `shop.sales`?
    no model has the tag `finanse`; did you mean `tag:finance`?
    no model matches `x.*`
    `a[` is not a valid pattern: unclosed character class; missing ']'
    ");
}

#[test]
fn names_stay_text_in_diagrams() {
    let edges = [(name("raw.events"), Name::new("s", "a\"] --> <b>\\"))];
    assert_snapshot!(mermaid(&edges, &[name("s.end")]), @r#"
    flowchart LR
      n0["raw.events"]
      n1["s.#34;a#34;#34;#93; #45;#45;#62; #60;b#62;#92;#34;"]
      n2["s.end"]
      n0 --> n1
    "#);
    assert_snapshot!(dot(&edges, &[name("s.end")]), @r#"
    digraph {
      rankdir=LR
      node [shape=box]
      n0 [label="raw.events"]
      n1 [label="s.\"a\"\"] --> <b>\\\""]
      n2 [label="s.end"]
      n0 -> n1
    }
    "#);
}
