//! The audits that every project has.

use crate::compiler::macros::Arguments;
use crate::compiler::name::quote_identifier;
use crate::compiler::text::Text;
use crate::compiler::tokens::listed;
use crate::compiler::{Diagnostic, Target};

#[derive(Debug)]
pub struct BuiltIn {
    pub name: &'static str,
    /// All of them also take `condition`.
    parameters: &'static [&'static str],
    query: fn(&Call) -> Sql,
}

type Sql = Result<String, Diagnostic>;

/// The parameters that take a list.
pub const LISTS: [&str; 4] = ["columns", "criteria", "is_in", "patterns"];

const COLUMN: &[&str] = &["column"];
const RANGE: &[&str] = &["column", "min_v", "max_v", "inclusive"];
const PATTERNS: &[&str] = &["column", "patterns"];
const THRESHOLD: &[&str] = &["column", "threshold"];

const UUID: &str = "[0-9a-f]{8}-[0-9a-f]{4}-[1-5][0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}";
const EMAIL: &str = "[a-z0-9_.+-]+@[a-z0-9-]+[.][a-z0-9.-]+";
const URL: &str = "(https?|ftp)://[^[:space:]/$.?#][^[:space:]]+";
const HTTP_METHOD: &str = "(GET|HEAD|POST|PUT|PATCH|DELETE|CONNECT|OPTIONS|TRACE)";

const fn audit(
    name: &'static str,
    parameters: &'static [&'static str],
    query: fn(&Call) -> Sql,
) -> BuiltIn {
    BuiltIn { name, parameters, query }
}

pub const ALL: &[BuiltIn] = &[
    audit("not_null", &["columns"], |call| {
        call.rows(call.join("columns", " OR ", |column| format!("({column}) IS NULL"))?)
    }),
    audit("unique_values", &["columns"], unique_values),
    audit("unique_combination_of_columns", &["columns"], unique_combination),
    audit("accepted_values", &["column", "is_in"], |call| {
        call.rows(format!("{} NOT IN ({})", call.get("column")?, call.values()?))
    }),
    audit("not_accepted_values", &["column", "is_in"], |call| {
        call.rows(format!("{} IN ({})", call.get("column")?, call.values()?))
    }),
    audit("accepted_range", RANGE, |call| call.rows(call.outside(&call.get("column")?)?)),
    audit("string_length_between", RANGE, |call| {
        call.rows(call.outside(&format!("LENGTH({})", call.text()?))?)
    }),
    audit("mean_in_range", RANGE, |call| call.statistic_outside("AVG", "mean")),
    audit("stddev_in_range", RANGE, |call| call.statistic_outside("STDDEV_SAMP", "stddev")),
    audit("string_length_equal", &["column", "v"], |call| {
        call.rows(format!("LENGTH({}) <> {}", call.text()?, call.get("v")?))
    }),
    audit("not_empty_string", COLUMN, |call| call.rows(format!("{} = ''", call.text()?))),
    audit("number_of_rows", &["threshold"], |call| {
        Ok(call
            .summary("COUNT(*) AS row_count", &format!("COUNT(*) <= {}", call.get("threshold")?)))
    }),
    audit("forall", &["criteria"], |call| {
        call.rows(call.join("criteria", " OR ", |criterion| format!("NOT ({criterion})"))?)
    }),
    audit("at_least_one", COLUMN, |call| {
        Ok(call.summary(
            "COUNT(*) AS row_count",
            &format!("COUNT(*) > 0 AND COUNT({}) = 0", call.get("column")?),
        ))
    }),
    audit("not_constant", COLUMN, |call| {
        let count = format!("COUNT(DISTINCT {})", call.get("column")?);
        Ok(call.summary(&format!("{count} AS distinct_values"), &format!("{count} < 2")))
    }),
    audit("not_null_proportion", THRESHOLD, |call| {
        let count = format!("COUNT({})", call.get("column")?);
        let failure = format!("{count} <= COUNT(*) * {}", call.get("threshold")?);
        Ok(call.summary(&format!("{count} AS not_null_count, COUNT(*) AS row_count"), &failure))
    }),
    audit("sequential_values", &["column", "interval"], sequential_values),
    audit(
        "mutually_exclusive_ranges",
        &["lower_bound_column", "upper_bound_column"],
        exclusive_ranges,
    ),
    audit("match_regex_pattern_list", PATTERNS, |call| {
        call.rows(format!("NOT ({})", call.matches(Target::matches_any)?))
    }),
    audit("not_match_regex_pattern_list", PATTERNS, |call| {
        call.rows(call.matches(Target::matches_any)?)
    }),
    audit("match_like_pattern_list", PATTERNS, |call| {
        call.rows(format!("NOT ({})", call.matches(Target::is_like_any)?))
    }),
    audit("not_match_like_pattern_list", PATTERNS, |call| {
        call.rows(call.matches(Target::is_like_any)?)
    }),
    audit("valid_uuid", COLUMN, |call| call.lacking_form(UUID, true)),
    audit("valid_email", COLUMN, |call| call.lacking_form(EMAIL, true)),
    audit("valid_url", COLUMN, |call| call.lacking_form(URL, false)),
    audit("valid_http_method", COLUMN, |call| call.lacking_form(HTTP_METHOD, false)),
    audit("z_score", THRESHOLD, z_score),
    audit("kl_divergence", &["source_column", "target_column", "threshold"], kl_divergence),
    audit("chi_square", &["column_a", "column_b", "critical_value", "dependent"], chi_square),
];

impl BuiltIn {
    /// An argument that it does not take is an error: ignoring it could let bad rows pass.
    pub fn check_argument(&self, name: &str, value: &Text) -> Result<(), Diagnostic> {
        let known = || self.parameters.iter().copied().chain(["condition", "blocking"]);
        if known().any(|known| known == name) {
            return Ok(());
        }
        Err(value
            .error(format!("`{}` has no argument `{name}`", self.name))
            .hint(format!("it takes {}", listed(known())))
            .suggest(name, known()))
    }

    /// The query for the failing rows of `model`.
    pub fn sql(&self, arguments: &Arguments, model: &str, target: Target) -> Sql {
        (self.query)(&Call { arguments, model, target })
    }
}

struct Call<'a> {
    arguments: &'a Arguments,
    model: &'a str,
    target: Target,
}

impl Call<'_> {
    /// An argument, in parentheses so that it binds as one operand.
    fn get(&self, name: &str) -> Sql {
        match self.list(name)?.as_slice() {
            [only] => Ok(format!("({})", only.as_str())),
            _ => Err(self.arguments.error(&format!("takes one `{name}`"))),
        }
    }

    fn text(&self) -> Sql {
        Ok(format!("CAST({} AS TEXT)", self.get("column")?))
    }

    fn list(&self, name: &str) -> Result<Vec<Text>, Diagnostic> {
        let items = self.arguments.required(name)?.list();
        if items.is_empty() {
            return Err(self.arguments.error(&format!("needs at least one item in `{name}`")));
        }
        // Auditing a constant says nothing, so a string can only be meant as a column's name.
        let column = |item: Text| match name.contains("column") && item.as_str().starts_with('\'') {
            true => Ok(item.replaced(quote_identifier(&item.identifier()?))),
            false => Ok(item),
        };
        items.into_iter().map(column).collect()
    }

    fn join(&self, name: &str, separator: &str, each: impl Fn(&str) -> String) -> Sql {
        Ok(self
            .list(name)?
            .iter()
            .map(|item| each(item.as_str()))
            .collect::<Vec<_>>()
            .join(separator))
    }

    /// `is_in` without NULL, which would make `NOT IN` pass every row.
    fn values(&self) -> Sql {
        let items = self.list("is_in")?;
        let values: Vec<_> = items
            .iter()
            .map(Text::as_str)
            .filter(|value| !value.eq_ignore_ascii_case("null"))
            .collect();
        if values.is_empty() {
            return Err(self.arguments.error("needs a value other than NULL in `is_in`"));
        }
        Ok(values.join(", "))
    }

    fn matches(&self, test: fn(Target, &str, &[&str]) -> String) -> Sql {
        let patterns = self.list("patterns")?;
        Ok(test(self.target, &self.text()?, &Vec::from_iter(patterns.iter().map(Text::as_str))))
    }

    fn lacking_form(&self, form: &str, any_case: bool) -> Sql {
        self.rows(self.target.lacks_form(&self.text()?, form, any_case))
    }

    /// The column, as its statistics need it.
    fn number(&self) -> Sql {
        Ok(self.target.fractional(&self.get("column")?))
    }

    /// `FROM` and `WHERE` for the rows that are audited.
    fn source(&self) -> String {
        format!("FROM {} WHERE ({})", self.model, self.arguments.sql_or("condition", "TRUE"))
    }

    fn rows(&self, failure: String) -> Sql {
        Ok(format!("SELECT * {} AND ({failure})", self.source()))
    }

    /// One row of `figures`, if the table as a whole fails.
    fn summary(&self, figures: &str, failure: &str) -> String {
        format!("SELECT {figures} {} HAVING {failure}", self.source())
    }

    /// The rows that fail, judged with the help of the further columns `computed`.
    fn windowed(&self, computed: &str, failure: &str) -> String {
        format!("SELECT * FROM (SELECT *, {computed} {}) AS audited WHERE {failure}", self.source())
    }

    fn outside(&self, value: &str) -> Sql {
        let inclusive = self.arguments.read("inclusive", Text::boolean)?.unwrap_or(true);
        let signs = if inclusive { ["<", ">"] } else { ["<=", ">="] };
        let test = |(name, sign)| {
            let bound = self.arguments.sql_or(name, "NULL");
            (!bound.eq_ignore_ascii_case("null")).then(|| format!("{value} {sign} ({bound})"))
        };
        let tests: Vec<_> = ["min_v", "max_v"].into_iter().zip(signs).filter_map(test).collect();
        if tests.is_empty() {
            return Err(self.arguments.error("needs `min_v`, `max_v` or both"));
        }
        Ok(tests.join(" OR "))
    }

    fn statistic_outside(&self, function: &str, name: &str) -> Sql {
        let statistic = format!("{function}{}", self.number()?);
        Ok(self.summary(&format!("{statistic} AS {name}"), &self.outside(&statistic)?))
    }
}

/// Of rows that share a value, all but one fail.
fn unique_values(call: &Call) -> Sql {
    let (mut ranks, mut repeats) = (Vec::new(), Vec::new());
    for (column, number) in call.list("columns")?.iter().zip(1..) {
        ranks.push(format!(
            "ROW_NUMBER() OVER (PARTITION BY {}) AS _occurrence_{number}",
            column.as_str()
        ));
        repeats.push(format!("_occurrence_{number} > 1"));
    }
    Ok(call.windowed(&ranks.join(", "), &repeats.join(" OR ")))
}

fn unique_combination(call: &Call) -> Sql {
    let columns = call.join("columns", ", ", str::to_owned)?;
    Ok(format!(
        "SELECT {columns}, COUNT(*) AS _occurrences {} GROUP BY {columns} HAVING COUNT(*) > 1",
        call.source()
    ))
}

fn sequential_values(call: &Call) -> Sql {
    let (column, step) = (call.get("column")?, call.arguments.sql_or("interval", "1"));
    let in_sequence =
        format!("{column} = LAG({column}) OVER (ORDER BY {column}) + ({step}) AS _in_sequence");
    Ok(call.windowed(&in_sequence, "NOT _in_sequence"))
}

fn exclusive_ranges(call: &Call) -> Sql {
    let (lower, upper) = (call.get("lower_bound_column")?, call.get("upper_bound_column")?);
    let computed = format!(
        "{lower} <= {upper} AS _is_range, {upper} > LEAD({lower}) OVER (ORDER BY {lower}, {upper}) AS _overlaps"
    );
    Ok(call.windowed(&computed, "_is_range IS DISTINCT FROM TRUE OR _overlaps"))
}

/// `condition` narrows the rows that the mean and the deviation are taken from, not those judged.
fn z_score(call: &Call) -> Sql {
    let (column, threshold, source) = (call.number()?, call.get("threshold")?, call.source());
    Ok(format!(
        "SELECT * FROM {} WHERE ABS({column} - (SELECT AVG{column} {source})) \
         / NULLIF((SELECT STDDEV_SAMP{column} {source}), 0) > {threshold}",
        call.model
    ))
}

/// In nats. A value that only the source has makes it infinite.
fn kl_divergence(call: &Call) -> Sql {
    let shares = |name| {
        let column = call.get(name)?;
        let count = call.target.fractional("COUNT(*)");
        let share = format!("CAST({count} / SUM(COUNT(*)) OVER () AS DOUBLE PRECISION)");
        Sql::Ok(format!(
            "SELECT {column} AS value, {share} AS share {} AND {column} IS NOT NULL GROUP BY 1",
            call.source()
        ))
    };
    let divergence =
        "SUM(COALESCE(p.share * LN(p.share / q.share), CAST('Infinity' AS DOUBLE PRECISION)))";
    Ok(format!(
        "SELECT {divergence} AS kl_divergence FROM ({}) AS p LEFT JOIN ({}) AS q USING (value) HAVING {divergence} > {}",
        shares("source_column")?,
        shares("target_column")?,
        call.get("threshold")?,
    ))
}

fn chi_square(call: &Call) -> Sql {
    let (a, b, critical) =
        (call.get("column_a")?, call.get("column_b")?, call.get("critical_value")?);
    let dependent = call.arguments.read("dependent", Text::boolean)?.unwrap_or(true);
    let pairs = format!(
        "SELECT {a} AS a, {b} AS b, COUNT(*) AS observed {} AND {a} IS NOT NULL AND {b} IS NOT NULL GROUP BY 1, 2",
        call.source()
    );
    let expected = format!(
        "{} * SUM(observed) OVER (PARTITION BY b) / SUM(observed) OVER ()",
        call.target.fractional("SUM(observed) OVER (PARTITION BY a)")
    );
    let statistic = "SUM(POWER(observed - expected, 2) / expected)";
    Ok(format!(
        "SELECT {statistic} AS chi_square FROM (SELECT observed, {expected} AS expected FROM ({pairs}) AS pairs) AS cells \
         HAVING {statistic} {} {critical}",
        if dependent { "<=" } else { ">" },
    ))
}
