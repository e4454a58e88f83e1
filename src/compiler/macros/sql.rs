//! The macros that write SQL.

use std::collections::BTreeSet;

use super::eval::Constant;
use super::variables::plain;
use super::{Arguments, Call, Expander};
use crate::compiler::lexer::{Token, TokenKind};
use crate::compiler::name::quote_literal;
use crate::compiler::text::Text;
use crate::compiler::tokens::{self, is_any};
use crate::compiler::{Diagnostic, limits};

type Macro = fn(&mut Expander, &Call) -> Result<String, Diagnostic>;

/// They get their arguments expanded.
pub(super) const MACROS: &[(&str, Macro)] = &[
    ("and", connect),
    ("date_spine", date_spine),
    ("deduplicate", deduplicate),
    ("generate_surrogate_key", surrogate_key),
    ("haversine_distance", haversine_distance),
    ("or", connect),
    ("pivot", pivot),
    ("resolve_template", resolve_template),
    ("safe_add", safe_sum),
    ("safe_div", safe_div),
    ("safe_sub", safe_sum),
    ("star", star),
    ("union", union),
];

impl Call<'_> {
    fn bind(&self, parameters: &[&str]) -> Result<Arguments, Diagnostic> {
        Arguments::bind(&self.site, parameters, &self.arguments)
    }

    /// Every argument, those that an `@EACH` spliced in too.
    fn items(&self) -> Vec<Text> {
        self.arguments.iter().flat_map(Text::items).collect()
    }

    /// Refuses before it is written what would be too long.
    fn check_size(&self, items: usize, bytes_each: usize) -> Result<(), Diagnostic> {
        self.site.within(limits::SQL_BYTES, items.saturating_mul(bytes_each))
    }

    fn needs(&self, what: &str) -> Diagnostic {
        self.site.error(format!("`{}` needs {what}", self.site.as_str()))
    }
}

impl Expander<'_> {
    fn columns_of(
        &mut self,
        relation: &Text,
        call: &Call,
    ) -> Result<Option<Vec<String>>, Diagnostic> {
        let name = self.globals.destination.name(relation)?;
        let columns = (self.columns)(&name);
        self.charge(columns.iter().flatten().map(String::len).sum(), relation)?;
        if columns.is_none() {
            self.lacks_columns(&name, relation, &format!("`{}`", call.site.as_str()));
        }
        Ok(columns)
    }
}

fn joined(items: &[Text], separator: &str, each: impl Fn(&str) -> String) -> String {
    items.iter().map(|item| each(item.as_str())).collect::<Vec<_>>().join(separator)
}

fn connect(_: &mut Expander, call: &Call) -> Result<String, Diagnostic> {
    let mut conditions = call.items();
    conditions.retain(|condition| !condition.as_str().eq_ignore_ascii_case("null"));
    if conditions.is_empty() {
        return Ok("TRUE".into());
    }
    let connective = format!(" {} ", call.name.to_uppercase());
    Ok(format!("({})", joined(&conditions, &connective, |condition| format!("({condition})"))))
}

fn star(expander: &mut Expander, call: &Call) -> Result<String, Diagnostic> {
    let arguments = call.bind(&[
        "relation",
        "alias",
        "exclude",
        "prefix",
        "suffix",
        "quote_identifiers",
        "except_",
    ])?;
    let relation = arguments.required("relation")?;
    let alias = arguments.read("alias", Text::identifier)?;
    let alias = expander.quote(&alias.unwrap_or(relation.name()?.table));
    let excluded = arguments.get("exclude").or(arguments.get("except_")).map(Text::list);
    let excluded = excluded.unwrap_or_default().into_iter().map(|column| {
        let tokens = column.tokens();
        let name = column.covering(&tokens[tokens.len() - 1..]).identifier();
        name.map(|name| expander.target().fold(&name))
    });
    let excluded = excluded.collect::<Result<BTreeSet<_>, _>>()?;
    let rename = Rename::new(&arguments, "quote_identifiers")?;
    let Some(columns) = expander.columns_of(relation, call)? else {
        return Ok(format!("{alias}.*"));
    };
    call.check_size(columns.len(), alias.len() + rename.of("").len())?;
    let kept = columns.iter().filter(|column| !excluded.contains(*column));
    let item = |column: &String| {
        format!("{alias}.{} AS {}", expander.quote(column), expander.quote(&rename.of(column)))
    };
    Ok(kept.map(item).collect::<Vec<_>>().join(", "))
}

/// Names a generated column.
struct Rename {
    prefix: String,
    suffix: String,
    keeps_case: bool,
}

impl Rename {
    fn new(arguments: &Arguments, quote: &str) -> Result<Self, Diagnostic> {
        Ok(Self {
            prefix: arguments.read("prefix", Text::string)?.unwrap_or_default(),
            suffix: arguments.read("suffix", Text::string)?.unwrap_or_default(),
            keeps_case: arguments.read(quote, Text::boolean)?.unwrap_or(true),
        })
    }

    fn of(&self, stem: &str) -> String {
        let name = format!("{}{stem}{}", self.prefix, self.suffix);
        if self.keeps_case { name } else { name.to_ascii_lowercase() }
    }
}

fn surrogate_key(expander: &mut Expander, call: &Call) -> Result<String, Diagnostic> {
    let (named, fields): (Vec<_>, Vec<_>) =
        call.items().into_iter().partition(|item| item.pair(&[":="]).is_some());
    if fields.is_empty() {
        return Err(call.needs("at least one field"));
    }
    let arguments = Arguments::bind(&call.site, &["hash_function"], &named)?;
    let hashes = ["md5", "sha224", "sha256", "sha384", "sha512"].map(|hash| (hash, hash));
    let text = joined(&fields, " || '|' || ", |field| {
        format!("COALESCE(CAST({field} AS TEXT), '_sqlmesh_surrogate_key_null_')")
    });
    let function = arguments.read("hash_function", |hash| hash.choice(&hashes))?.unwrap_or("md5");
    let target = expander.target();
    let hash = target.hash(function, &text);
    hash.ok_or_else(|| call.site.error(format!("{target} has no function `{function}`")))
}

fn safe_sum(_: &mut Expander, call: &Call) -> Result<String, Diagnostic> {
    let fields = call.items();
    if fields.is_empty() {
        return Err(call.needs("at least one field"));
    }
    let all_null = joined(&fields, " AND ", |field| format!("({field}) IS NULL"));
    let sign = if call.name == "safe_add" { " + " } else { " - " };
    let sum = joined(&fields, sign, |field| format!("COALESCE({field}, 0)"));
    Ok(format!("CASE WHEN {all_null} THEN NULL ELSE {sum} END"))
}

fn safe_div(_: &mut Expander, call: &Call) -> Result<String, Diagnostic> {
    let arguments = call.bind(&["numerator", "denominator"])?;
    let (top, bottom) = (arguments.required("numerator")?, arguments.required("denominator")?);
    // PostgreSQL rounds only `numeric` to a number of places.
    let is_exact = is_in_round(call.before) || casts_to_numeric(top) || casts_to_numeric(bottom);
    let data_type = if is_exact { "NUMERIC" } else { "DOUBLE PRECISION" };
    Ok(format!("(CAST({} AS {data_type}) / NULLIF({}, 0))", top.as_str(), bottom.as_str()))
}

fn casts_to_numeric(operand: &Text) -> bool {
    operand.tokens().windows(2).any(|pair| {
        (pair[0].is_symbol("::") || pair[0].is_word("as"))
            && is_any(&pair[1], &["numeric", "decimal"])
    })
}

fn is_in_round(before: &[Token]) -> bool {
    const REACH: usize = 256;
    let mut depth = 0;
    before.windows(2).rev().take(REACH).any(|pair| {
        if tokens::closes(&pair[1]) {
            depth += 1;
        } else if tokens::opens(&pair[1]) && depth > 0 {
            depth -= 1;
        } else if tokens::opens(&pair[1]) {
            return pair[0].is_word("round");
        }
        false
    })
}

fn union(expander: &mut Expander, call: &Call) -> Result<String, Diagnostic> {
    let items = call.items();
    let mut tables = items.as_slice();
    let mut all_tables = true;
    if let [first, rest @ ..] = tables
        && let Ok(Constant::Bool(holds)) = expander.evaluate(first)
    {
        (all_tables, tables) = (holds, rest);
    }
    let mut operator = " UNION ALL ";
    if let [first, rest @ ..] = tables
        && first.tokens()[0].kind == TokenKind::String
    {
        operator = first.choice(&[("all", " UNION ALL "), ("distinct", " UNION ")])?;
        tables = rest;
    }
    call.site.within(limits::UNION_TABLES, tables.len())?;
    let columns = tables.iter().map(|table| expander.columns_of(table, call));
    let columns: Option<Vec<_>> = columns.collect::<Result<Vec<_>, _>>()?.into_iter().collect();
    let list = match columns.as_deref() {
        None => "*".to_owned(),
        Some([]) => return Err(call.needs("at least one table")),
        Some([first, others @ ..]) => {
            let others = Vec::from_iter(others.iter().map(BTreeSet::from_iter));
            let shared = first.iter().filter(|column| others.iter().all(|o| o.contains(column)));
            shared.map(|column| expander.quote(column)).collect::<Vec<_>>().join(", ")
        }
    };
    if list.is_empty() {
        return Err(call.needs("tables that share a column"));
    }
    let tables = if all_tables { tables } else { &tables[..1] };
    call.check_size(tables.len(), list.len())?;
    Ok(joined(tables, operator, |table| format!("SELECT {list} FROM {table}")))
}

fn haversine_distance(_: &mut Expander, call: &Call) -> Result<String, Diagnostic> {
    let arguments = call.bind(&["lat1", "lon1", "lat2", "lon2", "unit"])?;
    let get = |name| arguments.required(name).map(Text::as_str);
    let (lat1, lon1, lat2, lon2) = (get("lat1")?, get("lon1")?, get("lat2")?, get("lon2")?);
    let factor = arguments.read("unit", |unit| unit.choice(&[("mi", "1.0"), ("km", "1.60934")]))?;
    let haversine = |from, to| format!("POWER(SIN(RADIANS((({to}) - ({from})) / 2.0)), 2)");
    Ok(format!(
        "(7922 * ASIN(SQRT({} + COS(RADIANS({lat1})) * COS(RADIANS({lat2})) * {})) * {})",
        haversine(lat1, lat2),
        haversine(lon1, lon2),
        factor.unwrap_or("1.0"),
    ))
}

fn pivot(expander: &mut Expander, call: &Call) -> Result<String, Diagnostic> {
    let arguments = call.bind(&[
        "column",
        "values",
        "alias",
        "agg",
        "cmp",
        "prefix",
        "suffix",
        "then_value",
        "else_value",
        "quote",
        "distinct",
    ])?;
    let column = arguments.required("column")?.as_str();
    let aggregate = arguments.read("agg", Text::string)?.unwrap_or("SUM".into());
    let comparison = arguments.read("cmp", Text::string)?.unwrap_or("=".into());
    let distinct = arguments.read("distinct", Text::boolean)?.unwrap_or(false);
    let distinct = if distinct { "DISTINCT " } else { "" };
    let (then, otherwise) =
        (arguments.sql_or("then_value", "1"), arguments.sql_or("else_value", "0"));
    let named = arguments.read("alias", Text::boolean)?.unwrap_or(true);
    let rename = Rename::new(&arguments, "quote")?;
    let values = arguments.required("values")?.list();
    let each = column.len() + then.len() + otherwise.len() + aggregate.len() + comparison.len();
    call.check_size(values.len(), each + rename.of("").len())?;
    let item = |value: &Text| {
        let alias = if named {
            format!(" AS {}", expander.quote(&rename.of(&plain(value))))
        } else {
            String::new()
        };
        let test = format!("{column} {comparison} {}", value.as_str());
        format!("{aggregate}({distinct}CASE WHEN {test} THEN {then} ELSE {otherwise} END){alias}")
    };
    Ok(values.iter().map(item).collect::<Vec<_>>().join(", "))
}

fn deduplicate(expander: &mut Expander, call: &Call) -> Result<String, Diagnostic> {
    let arguments = call.bind(&["relation", "partition_by", "order_by"])?;
    let relation = arguments.required("relation")?.as_str();
    let keys = joined(&arguments.required("partition_by")?.list(), ", ", str::to_owned);
    let order = arguments.required("order_by")?.list();
    let order = order.iter().map(|item| item.replaced(plain(item))).collect::<Vec<_>>();
    let order = joined(&expander.expand_all(&order)?, ", ", str::to_owned);
    if keys.is_empty() || order.is_empty() {
        return Err(call.needs("keys to partition by, and an order"));
    }
    let rank = format!("ROW_NUMBER() OVER (PARTITION BY {keys} ORDER BY {order})");
    Ok(format!("SELECT * FROM (SELECT *, {rank} AS _w FROM {relation}) AS _t WHERE _w = 1"))
}

fn date_spine(expander: &mut Expander, call: &Call) -> Result<String, Diagnostic> {
    let arguments = call.bind(&["datepart", "start_date", "end_date"])?;
    let parts = ["day", "week", "month", "quarter", "year"].map(|part| (part, part));
    let part = arguments.required("datepart")?.choice(&parts)?;
    let bound =
        |name| arguments.required(name).map(|day| format!("CAST({} AS DATE)", day.as_str()));
    Ok(expander.target().date_spine(part, &bound("start_date")?, &bound("end_date")?))
}

fn resolve_template(expander: &mut Expander, call: &Call) -> Result<String, Diagnostic> {
    let arguments = call.bind(&["template", "mode"])?;
    let written = arguments.required("template")?;
    let Some(runtime) = &expander.runtime else { return Ok(written.as_str().to_owned()) };
    let model = runtime.model.ok_or_else(|| call.needs("a model"))?;
    let template = written.string()?;
    if template.contains("@{catalog_name}") && !template.starts_with("@{catalog_name}.") {
        return Err(written.error("`@{catalog_name}` can only start a table's name"));
    }
    // The model's own name, not its table's: that one changes with every build.
    let filled = template
        .replace("@{catalog_name}.", "")
        .replace("@{schema_name}", &model.schema)
        .replace("@{table_name}", &model.table);
    match arguments.read("mode", |mode| mode.choice(&[("literal", false), ("table", true)]))? {
        Some(true) => Ok(written.replaced(filled).name()?.sql()),
        _ => Ok(quote_literal(&filled)),
    }
}
