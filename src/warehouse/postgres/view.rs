//! Everything about a view that dropping it would lose, and the SQL that brings it back.

use serde::Deserialize;
use serde_json::json;

use super::session::Session;
use crate::compiler::Name;
use crate::compiler::name::{quote_identifier, quote_literal};
use crate::warehouse::Result;

#[derive(Default, Deserialize)]
pub struct Saved {
    /// `VIEW` or `TABLE`.
    noun: String,
    /// As SQL. `None` where it is the publisher.
    owner: Option<String>,
    /// As PostgreSQL prints it.
    pub query: String,
    pub options: Option<String>,
    /// Those on the view itself have no column.
    comments: Vec<(Option<String>, String)>,
    grants: Vec<Grant>,
}

#[derive(Deserialize)]
struct Grant {
    column: Option<String>,
    privilege: String,
    /// As SQL.
    grantee: String,
    grantable: bool,
}

const SAVE: &str = "
    SELECT json_build_object(
        'noun', CASE c.relkind WHEN 'v' THEN 'VIEW' ELSE 'TABLE' END,
        'owner', quote_ident(nullif(pg_get_userbyid(c.relowner), current_user)),
        'query', coalesce(rtrim(pg_get_viewdef(c.oid), ';'), ''),
        'options', array_to_string(c.reloptions, ', '),
        'comments', ARRAY(
            SELECT json_build_array(a.attname, d.description) FROM pg_description d
            LEFT JOIN pg_attribute a ON (a.attrelid, a.attnum) = (c.oid, d.objsubid)
            WHERE (d.classoid, d.objoid) = ('pg_class'::regclass, c.oid)),
        'grants', ARRAY(
            SELECT json_build_object(
                'column', name, 'privilege', g.privilege_type, 'grantable', g.is_grantable,
                'grantee', CASE g.grantee WHEN 0 THEN 'PUBLIC' ELSE g.grantee::regrole::text END)
            FROM (SELECT NULL::name, c.relacl
                  UNION ALL SELECT attname, attacl FROM pg_attribute WHERE attrelid = c.oid) l (name, acl),
                 aclexplode(acl) g
            WHERE g.grantee <> c.relowner))
    FROM pg_class c WHERE c.oid = ($1->>0)::regclass";

pub async fn save(session: &mut Session, view: &Name) -> Result<Saved> {
    session.fetch_one(SAVE, &json!([view.sql()])).await
}

impl Saved {
    /// For an incumbent. Its owner stays a reader, and nobody may write through Assent's view.
    pub fn for_readers(mut self) -> Self {
        self.grants.retain(|grant| grant.privilege == "SELECT");
        let reader =
            |grantee| Grant { column: None, privilege: "SELECT".into(), grantee, grantable: true };
        self.grants.extend(self.owner.take().map(reader));
        self
    }

    /// Puts the grants and comments on the relation that now has this name, where their columns remain.
    pub async fn restore(
        &self,
        session: &mut Session,
        view: &Name,
        remains: impl Fn(&str) -> bool,
    ) -> Result<()> {
        // Default privileges may have given the new view grants that the old one did not have.
        let Self { noun, grants: defaults, .. } = save(session, view).await?;
        let revokes =
            defaults.iter().map(|g| format!("REVOKE ALL ON {} FROM {};", view.sql(), g.grantee));
        let mut script: String = revokes.collect();
        for grant in self.grants.iter().filter(|grant| grant.column.as_deref().is_none_or(&remains))
        {
            let Grant { privilege, grantee, .. } = grant;
            let column = grant.column.as_ref().map(|name| format!("({})", quote_identifier(name)));
            let option = if grant.grantable { "WITH GRANT OPTION" } else { "" };
            let column = column.unwrap_or_default();
            script +=
                &format!("GRANT {privilege} {column} ON {} TO {grantee} {option};", view.sql());
        }
        for (column, text) in &self.comments {
            if column.as_deref().is_none_or(&remains) {
                script += &comment(&noun, view, column.as_deref(), Some(text));
            }
        }
        session.script(&script).await
    }
}

/// The `WITH (…)` of a view that has these options.
pub fn with_options(options: Option<&str>) -> String {
    options.map(|options| format!("WITH ({options})")).unwrap_or_default()
}

/// Sets or clears the comment on a view or a table, or on one of its columns.
pub fn comment(noun: &str, view: &Name, column: Option<&str>, text: Option<&String>) -> String {
    let text = text.map_or("NULL".into(), |text| quote_literal(text));
    match column {
        Some(column) => {
            format!("COMMENT ON COLUMN {}.{} IS {text};", view.sql(), quote_identifier(column))
        }
        None => format!("COMMENT ON {noun} {} IS {text};", view.sql()),
    }
}
