//! Headers, and the errors in them.

use super::*;

#[test]
fn headers_are_read_as_people_write_them() {
    let text = r#"/* Purchases, one row each. */
model (
  name S.M, -- unlike the file name
  kind full,
  owner "Käufe; Team",
  tags ['core', daily],
  grain (id, "Day"),
  cron @hourly,
  start '2024-01-01',
  audits [NOT_NULL(columns = [id, "Day"]), unique_values_non_blocking(columns := id)],
);
SELECT
  id::INT, -- the purchase
  -- when it was made
  ds AS "Day",
FROM RAW.Events WHERE 'a;b@c' <> '@start_ds';"#;
    let project = compile(text);
    let model = &project.models[&name("s.m")];
    assert_eq!(model.owner.as_deref(), Some("Käufe; Team"));
    assert_eq!(Vec::from_iter(&model.tags), ["core", "daily"]);
    assert_eq!(model.grains, [["id", "Day"]]);
    assert_eq!(model.fittings.description.as_deref(), Some("Purchases, one row each."));
    assert_eq!(model.fittings.column_descriptions["id"], "the purchase");
    assert_eq!(model.fittings.column_descriptions["Day"], "when it was made");
    let audits = with_context(&project, |context| project.render_audits(model, context).unwrap());
    let audits: Vec<_> =
        audits.iter().map(|audit| (audit.label.as_str(), audit.blocking)).collect();
    assert_eq!(
        audits,
        [("not_null(columns := (id, \"Day\"))", true), ("unique_values(columns := (id))", false)]
    );
    assert_eq!(
        query(text),
        "select id::int, ds as \"Day\" from raw.events where 'a;b@c' <> '@start_ds'"
    );
}

#[test]
fn a_missing_name_is_an_error() {
    assert_eq!(errors("MODEL (kind FULL); SELECT 1 AS a"), "models/m.sql:1:1: MODEL needs `name`");
}
