//! A view is bound to the relation that it was made on, not to its name. When a name passes to
//! another relation, other people's views must be pointed at that. Each is redefined where it
//! stands, so it keeps its grants, and nothing above it is disturbed.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;

use super::session::Session;
use super::survey::BY_POSITION;
use super::{catalog, view};
use crate::compiler::name::quote_identifier;
use crate::compiler::{Column, Name};
use crate::domain::schema::SchemaDiff;
use crate::domain::swap::Obstacle;
use crate::domain::words;
use crate::warehouse::{Error, Result, refusal};

/// A name that passes to another relation.
pub struct Passing<'a> {
    pub name: &'a Name,
    pub before: &'a [Column],
    pub after: &'a [Column],
}

/// The views to point again, each with its owner.
#[derive(Default)]
pub struct Bound(pub BTreeMap<Name, String>);

#[derive(Deserialize)]
struct Dependent {
    root: usize,
    object: String,
    uses: Vec<String>,
    by_position: bool,
    view: Option<BoundView>,
}

#[derive(Deserialize)]
struct BoundView {
    schema: String,
    name: String,
    owner: Owner,
    may_create: bool,
}

/// A relation's owner, as the publisher stands to it.
#[derive(Deserialize)]
pub struct Owner {
    name: String,
    is_superuser: bool,
    is_held: bool,
    publisher: String,
}

/// The JSON of the [`Owner`] of `c`, which is shaped like `pg_class`.
pub const OWNER: &str = "(
    SELECT json_build_object('name', rolname, 'is_superuser', rolsuper,
                             'is_held', pg_has_role(oid, 'USAGE'), 'publisher', current_user)
    FROM pg_roles WHERE oid = c.relowner)";

impl Owner {
    /// What keeps the publisher from altering the relation, and the SQL that mends it.
    pub fn withholds(&self, relation: &Name) -> Option<(String, String)> {
        let (owner, publisher) = (quote_identifier(&self.name), quote_identifier(&self.publisher));
        // Membership of a superuser's role would make the publisher one.
        let mend = match self.is_superuser {
            true => format!("ALTER TABLE {} OWNER TO {publisher};", relation.sql()),
            false => format!("GRANT {owner} TO {publisher};"),
        };
        let why = format!("belongs to `{}`, whose rights the publisher lacks", self.name);
        (!self.is_held).then_some((why, mend))
    }
}

/// Whatever refers to one of `passing`. Those that are parts of a relation in `leaving`, as its
/// indexes or its query, leave with that.
pub async fn survey(
    session: &mut Session,
    passing: &[Passing<'_>],
    leaving: &[&Name],
) -> Result<(Bound, Vec<Obstacle>)> {
    let sql = format!(
        "WITH leaving AS (
             SELECT c.oid AS id FROM jsonb_to_recordset($1->1) w (schema text, name text)
             JOIN pg_namespace n ON n.nspname = w.schema::name
             JOIN pg_class c ON (c.relnamespace, c.relname) = (n.oid, w.name::name)),
         found AS (
             SELECT place::int - 1 AS root, d.classid, d.objid,
                    array_remove(array_agg(DISTINCT a.attname), NULL) AS uses
             FROM jsonb_array_elements($1->0) WITH ORDINALITY w (site, place)
             JOIN pg_namespace n ON n.nspname = (site->>'schema')::name
             JOIN pg_class c ON (c.relnamespace, c.relname) = (n.oid, (site->>'name')::name)
             JOIN pg_type t ON t.oid = c.reltype
             JOIN LATERAL (VALUES ('pg_class'::regclass, c.oid), ('pg_type', t.oid), ('pg_type', t.typarray))
                  o (class, object) ON true
             JOIN pg_depend d ON (d.refclassid, d.refobjid) = (o.class, o.object) AND d.deptype IN ('n', 'a')
             LEFT JOIN pg_attribute a ON (a.attrelid, a.attnum) = (c.oid, d.refobjsubid)
             GROUP BY 1, 2, 3)
         SELECT json_build_object(
             'root', root, 'uses', uses,
             'object', coalesce(pg_describe_object('pg_class'::regclass, c.oid, 0),
                                pg_describe_object(f.classid, f.objid, 0)),
             'by_position', coalesce(r.ev_action::text ~ '{BY_POSITION}', false),
             'view', CASE WHEN c.relkind = 'v' THEN json_build_object(
                 'schema', n.nspname, 'name', c.relname, 'owner', {OWNER},
                 'may_create', has_schema_privilege(n.oid, 'CREATE') AND has_schema_privilege(n.oid, 'USAGE')) END)
         FROM found f
         LEFT JOIN pg_rewrite r ON (f.classid, f.objid) = ('pg_rewrite'::regclass, r.oid) AND r.rulename = '_RETURN'
         LEFT JOIN pg_class c ON c.oid = r.ev_class LEFT JOIN pg_namespace n ON n.oid = c.relnamespace
         WHERE c.relpersistence IS DISTINCT FROM 't' AND (f.classid = 'pg_publication_rel'::regclass OR NOT EXISTS (
             SELECT FROM pg_depend p JOIN leaving ON (p.refclassid, p.refobjid) = ('pg_class'::regclass, id)
             WHERE (p.classid, p.objid) = (f.classid, f.objid) AND p.deptype IN ('a', 'i')))
         ORDER BY root, f.objid"
    );
    let roots = catalog::parameters(passing.iter().map(|it| it.name));
    let names = json!([roots, catalog::parameters(leaving.iter().copied())]);
    let (mut bound, mut obstacles) = (Bound::default(), vec![]);
    for dependent in session.fetch::<Dependent>(&sql, &names).await? {
        let passing = &passing[dependent.root];
        obstacles.extend(dependent.obstacle(passing));
        bound.0.extend(dependent.view.map(|it| (Name::new(it.schema, it.name), it.owner.name)));
    }
    Ok((bound, obstacles))
}

impl Dependent {
    fn obstacle(&self, Passing { name, before, after }: &Passing) -> Option<Obstacle> {
        let object = &self.object;
        let obstacle = |message| Obstacle::new(name, object, message);
        let Some(view) = &self.view else {
            return Some(obstacle(format!(
                "{object} is bound to what holds the name `{name}` now, and only a view can be \
                 pointed at what follows it; drop it, and make it again afterwards"
            )));
        };
        let diff = SchemaDiff::between(before, after);
        let lost = words::names(diff.lost().filter(|lost| self.uses.iter().any(|it| it == lost)));
        if !lost.is_empty() {
            return Some(obstacle(format!(
                "{object} uses {lost} of `{name}`, which the model lacks or gives another type"
            )));
        }
        if self.by_position && before != after {
            return Some(obstacle(format!(
                "{object} reads whole rows, or columns by position, and `{name}` changes shape"
            )));
        }
        let closed = (!view.may_create).then(|| {
            let [schema, publisher] =
                [&view.schema, &view.owner.publisher].map(|it| quote_identifier(it));
            let mend = format!("GRANT USAGE, CREATE ON SCHEMA {schema} TO {publisher};");
            ("is in a schema where the publisher may not create".into(), mend)
        });
        let (why, mend) = view.owner.withholds(&Name::new(&view.schema, &view.name)).or(closed)?;
        Some(
            obstacle(format!("{object} must be pointed at the new `{name}`, but {why}")).mend(mend),
        )
    }
}

/// The statements that redefine them. They are taken while the names still mean what they did.
pub struct Rebinding(Vec<(Name, String)>);

impl Bound {
    pub fn locks(&self) -> impl Iterator<Item = (Name, String)> {
        self.0.iter().map(|(view, owner)| (view.clone(), quote_identifier(owner)))
    }

    pub async fn prepare(&self, session: &mut Session) -> Result<Rebinding> {
        let mut statements = vec![];
        for name in self.0.keys() {
            let saved = view::save(session, name).await?;
            let options = view::with_options(saved.options.as_deref());
            let sql = format!("CREATE OR REPLACE VIEW {} {options} AS {}", name.sql(), saved.query);
            statements.push((name.clone(), sql));
        }
        Ok(Rebinding(statements))
    }
}

impl Rebinding {
    pub async fn apply(self, session: &mut Session) -> Result<()> {
        for (name, sql) in self.0 {
            refusal(session.execute(&sql).await)?.map_err(|cause| {
                Error::Refused(format!("the view {name} could not be redefined: {cause}"))
            })?;
        }
        Ok(())
    }
}
