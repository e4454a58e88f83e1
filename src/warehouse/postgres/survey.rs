//! Looks at what stands under the names of a swap, and decides how each view can change.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::json;

use super::rebind::Bound;
use super::session::Session;
use super::{catalog, handover};
use crate::compiler::name::quote_identifier;
use crate::compiler::{Column, Name};
use crate::domain::schema::SchemaDiff;
use crate::domain::swap::{Obstacle, Swap, ViewChange};
use crate::domain::words;
use crate::warehouse::Result;

#[derive(Default)]
pub struct Survey<'a> {
    pub steps: Vec<Step<'a>>,
    /// Other people's views that must be dropped and made again, in the order of making.
    pub dependents: Vec<Dependent>,
    /// Other people's views that must be pointed away from an incumbent.
    pub bound: Bound,
    pub new_schemas: BTreeSet<&'a str>,
    pub obstacles: Vec<Obstacle>,
}

pub struct Step<'a> {
    pub change: &'a ViewChange,
    pub method: Method,
    /// Whether the publisher may let readers into the view's schema.
    pub may_open_schema: bool,
}

#[derive(PartialEq)]
pub enum Method {
    Create,
    /// In place, which can only append columns. It must be told the view's options again.
    Replace {
        options: Option<String>,
    },
    Recreate,
    /// From an incumbent, which is either redefined in place or set aside.
    TakeOver {
        is_in_place: bool,
    },
    Drop,
}

#[derive(Deserialize)]
struct Site {
    schema_exists: bool,
    may_create: bool,
    publisher: String,
    database: String,
    may_open_schema: bool,
    /// What holds the name now, in PostgreSQL's words.
    occupant: Option<String>,
    is_ours: bool,
    is_another_environments: bool,
    options: Option<String>,
    missing_roles: Vec<String>,
}

/// An object that would go, or break, if one of the swap's views were dropped.
#[derive(Deserialize)]
pub struct Dependent {
    /// The swap's view, as its place among those that were asked about.
    root: usize,
    depth: u32,
    object: String,
    /// The columns of the swap's view that it uses.
    uses: Vec<String>,
    /// Whether it takes a whole row, or names columns by their places. Made again from its text
    /// over other columns, it would then mean something else.
    by_position: bool,
    /// Its schema, name and owner, if it is a view that the publisher can make again.
    view: Option<(String, String, String)>,
}

impl Dependent {
    pub fn view(&self) -> Option<(Name, &str)> {
        self.view.as_ref().map(|(schema, name, owner)| (Name::new(schema, name), owner.as_str()))
    }
}

const SITES: &str = "
    SELECT json_build_object(
        'schema_exists', n.oid IS NOT NULL,
        'publisher', current_user, 'database', current_database(),
        'may_create', coalesce(has_schema_privilege(n.oid, 'CREATE') AND has_schema_privilege(n.oid, 'USAGE'),
                               has_database_privilege(current_database(), 'CREATE')),
        'may_open_schema', coalesce(has_schema_privilege(n.oid, 'USAGE WITH GRANT OPTION'), true),
        'occupant', pg_describe_object('pg_class'::regclass, c.oid, 0),
        'is_ours', coalesce(o.environment = ($1->>0)::uuid AND c.relkind = 'v'
                            AND pg_get_userbyid(c.relowner) = current_user, false),
        'is_another_environments', coalesce(o.environment <> ($1->>0)::uuid, false),
        'options', array_to_string(c.reloptions, ', '),
        'missing_roles', ARRAY(SELECT role FROM jsonb_array_elements_text(w.site->2) role
                               WHERE role <> 'public' AND to_regrole(quote_ident(role)) IS NULL))
    FROM jsonb_array_elements($1->1) WITH ORDINALITY w (site, place)
    LEFT JOIN pg_namespace n ON n.nspname = (w.site->>0)::name
    LEFT JOIN pg_class c ON (c.relnamespace, c.relname) = (n.oid, (w.site->>1)::name)
    LEFT JOIN names o ON (o.schema, o.name) = (w.site->>0, w.site->>1)
    ORDER BY w.place";

/// Matches the tree of a view that takes a whole row, or names columns by their places.
pub const BY_POSITION: &str = ":varattno 0 |:alias [{]ALIAS :aliasname [^ ]+ :colnames [(][^}]*[}] :eref [{][^}]*[}] :rtekind 0 ";

/// Whatever refers to a view or to its row type, and so on up through other views. Triggers, rules
/// and defaults count too: PostgreSQL would drop those without a word.
const DEPENDENTS: &str = "
    WITH RECURSIVE found (root, depth, class, object, view, used, path) AS (
        SELECT place::int - 1, 0, 0::oid, 0::oid, name::regclass::oid, NULL::name, '{}'::oid[]
        FROM jsonb_array_elements_text($1->0) WITH ORDINALITY w (name, place)
        UNION
        SELECT f.root, f.depth + 1, d.classid, d.objid, r.ev_class,
               (SELECT attname FROM pg_attribute WHERE (attrelid, attnum) = (c.oid, d.refobjsubid)
                AND f.depth = 0),
               f.path || c.oid
        FROM found f
        JOIN pg_class c ON c.oid = f.view AND c.oid <> ALL (f.path)
        JOIN pg_type t ON t.oid = c.reltype
        JOIN LATERAL (VALUES ('pg_class'::regclass, c.oid), ('pg_type', t.oid), ('pg_type', t.typarray))
             o (class, object) ON true
        JOIN pg_depend d ON (d.refclassid, d.refobjid) = (o.class, o.object) AND d.deptype IN ('n', 'a')
        LEFT JOIN pg_rewrite r
            ON (d.classid, d.objid) = ('pg_rewrite'::regclass, r.oid) AND r.rulename = '_RETURN'
        WHERE r.ev_class IS DISTINCT FROM c.oid)
    SELECT json_build_object(
        'root', f.root,
        'depth', f.depth,
        'uses', f.uses,
        'by_position', f.is_direct AND EXISTS (
            SELECT FROM pg_rewrite WHERE ev_class = f.view
            AND ev_action::text ~ ($1->>1)),
        'object', coalesce(pg_describe_object('pg_class'::regclass, f.view, 0),
                           pg_describe_object(f.class, f.object, 0)),
        'view', CASE WHEN c.relkind = 'v' AND c.relpersistence = 'p' AND pg_has_role(c.relowner, 'USAGE')
                      AND has_schema_privilege(c.relowner, n.oid, 'CREATE')
                THEN json_build_array(n.nspname, c.relname, pg_get_userbyid(c.relowner)) END)
    FROM (SELECT root, class, object, view, max(depth) AS depth, min(depth) = 1 AS is_direct,
                 array_remove(array_agg(DISTINCT used), NULL) AS uses
          FROM found WHERE depth > 0 GROUP BY root, class, object, view) f
    LEFT JOIN pg_class c ON c.oid = f.view
    LEFT JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE NOT (f.class = 'pg_class'::regclass AND EXISTS (SELECT FROM found WHERE view = f.object))";

pub async fn survey<'a>(session: &mut Session, swap: &'a Swap) -> Result<Survey<'a>> {
    let wanted: Vec<_> = swap
        .changes
        .iter()
        .map(|ViewChange { name, after, .. }| {
            json!([
                name.schema,
                name.table,
                after.iter().flat_map(|view| &view.readers).collect::<Vec<_>>()
            ])
        })
        .collect();
    let sites: Vec<Site> = session.fetch(SITES, &json!([swap.environment, wanted])).await?;
    let names: Vec<_> = swap.changes.iter().map(|change| &change.name).collect();
    let shapes = catalog::columns_of(session, &names).await?;
    let shape = |change: &ViewChange| shapes.get(&change.name).map_or(&[][..], Vec::as_slice);

    let (bound, obstacles) = handover::survey(session, &swap.claims()).await?;
    let mut survey = Survey { bound, obstacles, ..Survey::default() };
    for (change, site) in swap.changes.iter().zip(sites) {
        survey.visit(change, site, shape(change));
    }

    let leaving =
        survey.steps.iter().filter(|step| matches!(step.method, Method::Recreate | Method::Drop));
    let leaving: Vec<_> = leaving.map(|step| step.change).collect();
    if !leaving.is_empty() {
        let roots: Vec<_> = leaving.iter().map(|change| change.name.sql()).collect();
        let mut dependents: Vec<Dependent> =
            session.fetch(DEPENDENTS, &json!([roots, BY_POSITION])).await?;
        // A view reached by several paths must be made after the longest of them.
        dependents.sort_by_key(|dependent| std::cmp::Reverse(dependent.depth));
        for dependent in dependents {
            let change = leaving[dependent.root];
            survey.carry(change, shape(change), dependent);
        }
        survey.dependents.reverse();
    }
    Ok(survey)
}

impl<'a> Survey<'a> {
    fn obstruct(&mut self, change: &ViewChange, object: &str, message: String) {
        self.obstacles.push(Obstacle::new(&change.model, object, message));
    }

    fn visit(&mut self, change: &'a ViewChange, site: Site, shape: &[Column]) {
        let name = &change.name;
        let method = match (&change.after, &site.occupant) {
            (None, _) if site.is_ours => Method::Drop,
            // Whatever stands there is not Assent's to drop.
            (None, _) => return,
            (Some(view), _) if let Some(handover) = &change.handover => {
                Method::TakeOver { is_in_place: handover.is_in_place(&view.columns) }
            }
            (Some(_), None) => Method::Create,
            (Some(_), Some(occupant)) if !site.is_ours => {
                let holder = if site.is_another_environments {
                    "a view of another project or environment".into()
                } else if *name == change.model {
                    format!("{occupant}, which Assent does not own; `assent adopt` takes it over")
                } else {
                    format!("{occupant}, which Assent does not own")
                };
                return self.obstruct(
                    change,
                    occupant,
                    format!("the name `{name}` is held by {holder}"),
                );
            }
            (Some(view), Some(_)) if view.columns.starts_with(shape) => {
                Method::Replace { options: site.options }
            }
            (Some(_), Some(_)) => Method::Recreate,
        };
        for role in &site.missing_roles {
            self.obstruct(
                change,
                role,
                format!("it is granted to the role `{role}`, which does not exist"),
            );
        }
        if method != Method::Drop && !site.may_create {
            let [schema, publisher, database] =
                [&name.schema, &site.publisher, &site.database].map(|it| quote_identifier(it));
            let right = match site.schema_exists {
                true => format!("USAGE, CREATE ON SCHEMA {schema}"),
                false => format!("CREATE ON DATABASE {database}"),
            };
            let message = format!("the publisher may not create `{name}`");
            let obstacle = Obstacle::new(&change.model, &schema, message);
            self.obstacles.push(obstacle.mend(format!("GRANT {right} TO {publisher};")));
        }
        if !site.schema_exists {
            self.new_schemas.insert(&name.schema);
        }
        self.steps.push(Step { change, method, may_open_schema: site.may_open_schema });
    }

    /// Decides whether `dependent` can be carried over the dropping of `change`'s view.
    fn carry(&mut self, change: &ViewChange, shape: &[Column], dependent: Dependent) {
        let (name, object) = (&change.name, &dependent.object);
        let Some(after) = &change.after else {
            return self.obstruct(
                change,
                object,
                format!("{object} depends on `{name}`, which goes away"),
            );
        };
        let diff = SchemaDiff::between(shape, &after.columns);
        let lost: Vec<_> =
            diff.lost().filter(|lost| dependent.uses.iter().any(|used| used == lost)).collect();
        if !lost.is_empty() {
            let lost = words::names(lost);
            let message =
                format!("{object} uses {lost} of `{name}`, which this plan drops or retypes");
            self.obstruct(change, object, message);
        } else if dependent.by_position {
            let message = format!(
                "{object} reads whole rows, or columns by position, and `{name}` changes shape"
            );
            self.obstruct(change, object, message);
        } else if dependent.view.is_none() {
            let message = format!(
                "`{name}` changes shape and must be recreated, but {object} depends on it and Assent \
                 may not recreate that. Only append columns, or, for a view, make the publisher a \
                 member of its owner's role"
            );
            self.obstruct(change, object, message);
        } else if self.dependents.iter().all(|seen| seen.view != dependent.view) {
            self.dependents.push(dependent);
        }
    }
}
