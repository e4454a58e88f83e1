//! Row policies, as the queries of the views that enforce them.

use std::collections::BTreeSet;

use serde_json::json;

use super::catalog::column_list;
use super::session::Pool;
use crate::compiler::name::{quote_identifier, quote_literal};
use crate::compiler::{Column, Name};
use crate::domain::swap::RowFilter;
use crate::domain::words;
use crate::warehouse::Result;

/// Keeps a reader's own functions from seeing a row before the policy has.
const BARRIER: &str = "security_barrier=true";

/// The query of a view of `model`. A reader who has several of the roles is held to all their filters.
pub fn query(model: &Name, rows: &str, columns: &[Column], filters: &[RowFilter]) -> String {
    let select =
        format!("SELECT {} FROM {rows}", column_list(columns.iter().map(|column| &column.name)));
    if filters.is_empty() {
        return format!("{select} AS {}", quote_identifier(&model.table));
    }
    format!("{select} AS {} WHERE {}", quote_identifier(&model.table), condition(filters))
}

/// The statements that hold a plain table's readers to the same. It binds the table's owner too,
/// or a view of the owner's would be a way around it.
pub fn row_security(table: &Name, filters: &[RowFilter]) -> Vec<String> {
    if filters.is_empty() {
        return vec![];
    }
    let table = table.sql();
    vec![
        format!("ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY"),
        format!("CREATE POLICY row_policies ON {table} USING ({})", condition(filters)),
    ]
}

fn condition(filters: &[RowFilter]) -> String {
    let conditions = filters.iter().map(|RowFilter { role, condition }| {
        // PostgreSQL counts a superuser as a member of every role. A role that is dropped has none.
        format!(
            "(NOT EXISTS (SELECT FROM pg_catalog.pg_roles me, pg_catalog.pg_roles them
                          WHERE me.rolname = CURRENT_USER AND NOT me.rolsuper AND them.rolname = {}
                            AND pg_catalog.pg_has_role(me.oid, them.oid, 'MEMBER'))
              OR (\n{condition}\n))",
            quote_literal(role)
        )
    });
    words::list(conditions, " AND ")
}

/// A view's options, with the barrier if it has filters, and without it if it has only had some.
pub fn options(own: Option<&str>, had_filters: bool, has_filters: bool) -> Option<String> {
    let own = own.into_iter().flat_map(|options| options.split(", "));
    let own = own
        .filter(|option| !((had_filters || has_filters) && option.starts_with("security_barrier")));
    Some(words::list(own.chain(has_filters.then_some(BARRIER)), ", "))
        .filter(|options| !options.is_empty())
}

pub async fn missing_roles(publisher: &Pool, roles: &[&str]) -> Result<BTreeSet<String>> {
    if roles.is_empty() {
        return Ok(BTreeSet::new());
    }
    let sql = "SELECT to_json(role) FROM jsonb_array_elements_text($1) role
               WHERE NOT EXISTS (SELECT FROM pg_roles WHERE rolname::text = role)";
    Ok(publisher.session().await?.fetch(sql, &json!(roles)).await?.into_iter().collect())
}
