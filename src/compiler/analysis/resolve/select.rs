//! One `SELECT`: its columns, and the clauses that decide its rows.

use std::collections::HashSet;

use sqlparser::ast::{
    Distinct, Expr, GroupByExpr, Ident, OrderByExpr, Select, SelectFlavor, SelectItem,
    SelectItemQualifiedWildcardKind, Value, WildcardAdditionalOptions,
};

use super::scope::{Match, Scope, find, one_of, whole_row};
use super::spelling::{self, column_name, identifiers, without_parentheses};
use super::{Resolved, Resolver, require, unsupported};
use crate::compiler::analysis::syntax::name_of;
use crate::compiler::analysis::trace::{Field, Shape, Trace, Tracer, Transformation};

impl Resolver<'_> {
    pub(super) fn select(
        &mut self,
        select: &mut Select,
        order: &mut [OrderByExpr],
    ) -> Resolved<Shape> {
        let Select {
            select_token: _,
            optimizer_hints: _,
            distinct,
            select_modifiers: None,
            top: None,
            top_before_distinct: _,
            projection,
            exclude: None,
            into: None,
            from,
            lateral_views,
            prewhere: None,
            selection,
            connect_by,
            group_by: GroupByExpr::Expressions(groups, modifiers),
            cluster_by,
            distribute_by,
            sort_by,
            having,
            named_window,
            qualify: None,
            window_before_qualify: _,
            value_table_mode: None,
            flavor: SelectFlavor::Standard,
        } = select
        else {
            return Err(unsupported("a clause of another dialect"));
        };
        let foreign = lateral_views.len() + connect_by.len() + modifiers.len() + sort_by.len();
        require(
            foreign + cluster_by.len() + distribute_by.len() == 0,
            "a clause of another dialect",
        )?;

        self.scopes.push(Scope::default());
        let mut rows = Tracer::new("select");
        rows.mix(from.len());
        for tables in from {
            rows.add(&self.joined(tables)?, Transformation::Identity);
        }
        let mut shaping = self.name_windows(named_window)?;

        let mut fields = Vec::new();
        for item in projection {
            self.project(item, &mut fields, &mut shaping)?;
        }
        if self.scope().hides_sets {
            shaping.extend(fields.iter().map(|field| field.trace.clone()));
        }
        rows.add_set(&shaping, Transformation::Join);
        let has_groups = !groups.is_empty() || having.is_some();
        for condition in [selection, having] {
            rows.mix(condition.is_some());
            if let Some(condition) = condition {
                rows.add(&self.expression(condition)?.trace, Transformation::Filter);
            }
        }
        let groups = groups.iter_mut().map(|key| self.group(key, &fields));
        rows.add_set(&groups.collect::<Resolved<Vec<_>>>()?, Transformation::GroupBy);
        self.distinct(distinct, &fields, &mut rows)?;
        self.order_by(order, &fields, &mut rows)?;

        let aggregated = self.scopes.pop().is_some_and(|scope| scope.aggregated);
        Ok(Shape { fields, rows: rows.mix(aggregated || has_groups).finish() })
    }

    /// Adds one item of the select list to `fields`, and to `shaping` if it can change the rows.
    fn project(
        &mut self,
        item: &mut SelectItem,
        fields: &mut Vec<Field>,
        shaping: &mut Vec<Trace>,
    ) -> Resolved<()> {
        let is_plain = |options: &_| *options == WildcardAdditionalOptions::default();
        let (name, expression) = match item {
            SelectItem::UnnamedExpr(expr) => (column_name(expr).map(Into::into), expr),
            SelectItem::ExprWithAlias { expr, alias } => (Some(name_of(alias).into()), expr),
            SelectItem::Wildcard(options) if is_plain(options) => {
                let all = self.scope().fields.clone();
                self.spend(all.len())?;
                fields.extend(all);
                return Ok(());
            }
            SelectItem::QualifiedWildcard(
                SelectItemQualifiedWildcardKind::ObjectName(name),
                options,
            ) if is_plain(options) => {
                let all = self.fields_of(&identifiers(name)?);
                self.spend(all.len())?;
                fields.extend(all);
                return Ok(());
            }
            SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::Expr(expr), options)
                if is_plain(options) =>
            {
                (None, expr)
            }
            _ => return Err(unsupported("a select list of another dialect")),
        };
        require(!spelling::is_star(expression), "`*` in parentheses")?;
        let value = self.expression(expression)?;
        if value.shapes_rows {
            shaping.push(value.trace.clone());
        }
        let trace = match name {
            Some(_) => value.trace,
            None => {
                Tracer::new("spread").add(&value.trace, Transformation::Transformation).finish()
            }
        };
        fields.push(Field { name, trace });
        Ok(())
    }

    fn distinct(
        &mut self,
        distinct: &mut Option<Distinct>,
        fields: &[Field],
        rows: &mut Tracer,
    ) -> Resolved<()> {
        match distinct {
            None | Some(Distinct::All) => {
                rows.mix("all");
            }
            Some(Distinct::Distinct) => {
                let columns = fields.iter().map(|field| &field.trace);
                rows.mix("distinct").add_set(columns, Transformation::GroupBy);
            }
            Some(Distinct::On(keys)) => {
                rows.mix(("distinct on", keys.len()));
                for key in keys {
                    rows.add(&self.sort_key(key, fields)?, Transformation::GroupBy);
                }
            }
        }
        Ok(())
    }

    /// Order counts as part of the row-set even without `LIMIT`: `string_agg` can see it.
    pub(super) fn order_by(
        &mut self,
        order: &mut [OrderByExpr],
        fields: &[Field],
        rows: &mut Tracer,
    ) -> Resolved<()> {
        rows.mix(order.len());
        for key in order {
            require(key.with_fill.is_none(), "this form of ORDER BY")?;
            spelling::respell_order(&mut key.options, self.grammar());
            let trace = self.sort_key(&mut key.expr, fields)?;
            rows.mix(&key.options).add(&trace, Transformation::Sort);
        }
        Ok(())
    }

    /// In `ORDER BY` and `DISTINCT ON`, a bare name is first an output's.
    fn sort_key(&mut self, key: &mut Expr, fields: &[Field]) -> Resolved<Trace> {
        if let Some(trace) = by_position(key, fields) {
            return Ok(trace);
        }
        let mut candidates = Vec::new();
        if let Some(name) = bare_name(key) {
            match find(fields, name_of(name)) {
                Match::One(trace) | Match::Ambiguous(trace) => return Ok(trace),
                Match::Maybe(traces) => candidates = traces,
            }
        }
        if self.grammar().sorts_by_aliases && bare_name(key).is_none() {
            self.scope().outputs = fields.to_vec();
        }
        let input = self.expression(key)?.trace;
        self.scope().outputs.clear();
        candidates.retain(|candidate| candidate.digest != input.digest);
        candidates.push(input.clone());
        Ok(one_of(candidates).unwrap_or(input))
    }

    /// In `GROUP BY`, a bare name is first an input's.
    fn group(&mut self, key: &mut Expr, fields: &[Field]) -> Resolved<Trace> {
        if let Some(trace) = by_position(key, fields) {
            return Ok(trace);
        }
        if let Some(name) = bare_name(key).map(name_of)
            && let Match::One(output) | Match::Ambiguous(output) = find(fields, name)
            && let Match::Maybe(mut inputs) = find(&self.scope().fields, name)
        {
            inputs.retain(|input| input.digest != output.digest);
            inputs.push(output.clone());
            return Ok(one_of(inputs).unwrap_or(output));
        }
        let (label, sets) = match key {
            Expr::Nested(inner) => return self.group(inner, fields),
            Expr::GroupingSets(sets) => ("grouping sets", &mut sets[..]),
            Expr::Cube(sets) => ("cube", &mut sets[..]),
            Expr::Rollup(sets) => ("rollup", &mut sets[..]),
            Expr::Tuple(keys) => ("keys", std::slice::from_mut(keys)),
            _ => return Ok(self.expression(key)?.trace),
        };
        // A grouping set can blank one of two equal columns and keep the other.
        if label != "keys" {
            let fields = &self.scope().fields;
            let digests: HashSet<_> = fields.iter().map(|field| field.trace.digest).collect();
            let count = fields.len();
            require(digests.len() == count, "grouping sets over equal columns")?;
            self.spend(count)?;
        }
        let mut tracer = Tracer::new(label);
        for keys in sets {
            tracer.mix(keys.len());
            for key in keys {
                let key = self.group(key, fields)?;
                let outputs = fields.iter().filter(|field| field.trace.digest == key.digest);
                require(outputs.count() < 2, "grouping sets over equal columns")?;
                tracer.add(&key, Transformation::Identity);
            }
        }
        Ok(tracer.finish())
    }
}

/// Whether a sort key is a name or a number, and so can be an output's.
pub(super) fn is_output_key(key: &Expr) -> bool {
    matches!(without_parentheses(key), Expr::Identifier(_) | Expr::Value(_))
}

fn bare_name(key: &Expr) -> Option<&Ident> {
    match without_parentheses(key) {
        Expr::Identifier(name) => Some(name),
        _ => None,
    }
}

/// The output that `GROUP BY 2` or `ORDER BY 2` means.
fn by_position(key: &Expr, fields: &[Field]) -> Option<Trace> {
    let Expr::Value(value) = without_parentheses(key) else { return None };
    let Value::Number(number, _) = &value.value else { return None };
    let number: usize = number.parse().ok()?;
    let known = fields.get(..number).filter(|it| it.iter().all(|field| field.name.is_some()));
    Some(match known.and_then(<[Field]>::last) {
        Some(field) => field.trace.clone(),
        None => whole_row(fields).tagged(number),
    })
}
