//! Queries as a whole: `WITH`, set operations, `VALUES` and `LIMIT`.

use std::collections::BTreeSet;
use std::mem::{replace, take};
use std::sync::Arc;

use sqlparser::ast::{
    self, LimitClause, OrderBy, OrderByExpr, OrderByKind, Query, SetExpr, SetOperator,
    SetQuantifier, TableAliasColumnDef, Values,
};

use super::from::rename;
use super::scope::{Scope, whole_row};
use super::select::is_output_key;
use super::spelling::is_star;
use super::{Resolved, Resolver, require, unsupported};
use crate::compiler::Name;
use crate::compiler::analysis::syntax::name_of;
use crate::compiler::analysis::trace::{
    Drift, Field, Part, Read, Shape, Trace, Tracer, Transformation,
};

pub(super) struct Cte {
    pub shape: Shape,
    /// How many scopes were open where it was defined.
    pub depth: usize,
}

/// The branches of a chain of set operations after the first.
type Branches<'q> = Vec<(SetOperator, bool, &'q mut SetExpr)>;

impl Resolver<'_> {
    pub(super) fn query(&mut self, query: &mut Query) -> Resolved<Shape> {
        self.query_as(query, None)
    }

    /// Reads a query. If it is the body of a `recursive` CTE, its later branches can read itself.
    fn query_as(
        &mut self,
        query: &mut Query,
        recursive: Option<&ast::TableAlias>,
    ) -> Resolved<Shape> {
        let Query {
            with,
            body,
            order_by,
            limit_clause,
            fetch,
            locks,
            for_clause: None,
            settings: None,
            format_clause: None,
            pipe_operators,
        } = query
        else {
            return Err(unsupported("a clause of another dialect"));
        };
        require(locks.is_empty() && pipe_operators.is_empty(), "locking clauses")?;
        let mut declared = Vec::new();
        if let Some(with) = with {
            for cte in &mut with.cte_tables {
                self.cte(cte, with.recursive)?;
                declared.push(name_of(&cte.alias.name));
            }
        }
        let order = match order_by {
            None => &mut [][..],
            Some(OrderBy { kind: OrderByKind::Expressions(keys), interpolate: None }) => keys,
            Some(_) => return Err(unsupported("this form of ORDER BY")),
        };
        let mut shape = match &mut **body {
            SetExpr::Select(select) => self.select(select, order)?,
            SetExpr::Query(inner) if order.is_empty() => self.query_as(inner, recursive)?,
            body => {
                let shape = self.set_operation(body, recursive)?;
                self.sorted(shape, order)?
            }
        };
        if limit_clause.is_some() || fetch.is_some() {
            self.limit(&mut shape, limit_clause, fetch)?;
        }
        for name in declared {
            self.ctes.get_mut(name).and_then(Vec::pop);
        }
        self.note(&shape)?;
        Ok(shape)
    }

    fn cte(&mut self, cte: &mut ast::Cte, recursive: bool) -> Resolved<()> {
        require(cte.from.is_none(), "this form of WITH")?;
        let mut shape = self.query_as(&mut cte.query, recursive.then_some(&cte.alias))?;
        shape.fields = rename(shape.fields, &cte.alias.columns);
        // A volatile CTE is computed once, so reading it twice is not like reading its twin.
        if shape.parts().any(|(_, trace)| trace.drift == Drift::Volatile) {
            self.volatile_ctes += 1;
            shape.rows = shape.rows.tagged(("volatile", self.volatile_ctes));
        }
        self.declare(name_of(&cte.alias.name), shape);
        Ok(())
    }

    fn declare(&mut self, name: &str, shape: Shape) {
        let cte = Cte { shape, depth: self.scopes.len() };
        self.ctes.entry(name.to_owned()).or_default().push(cte);
    }

    fn branch(&mut self, body: &mut SetExpr) -> Resolved<Shape> {
        let shape = match body {
            SetExpr::Select(select) => self.select(select, &mut [])?,
            SetExpr::Query(query) => return self.query(query),
            SetExpr::SetOperation { .. } => return self.set_operation(body, None),
            SetExpr::Values(values) => self.values(values)?,
            SetExpr::Table(table) => {
                let parts = [table.schema_name.take(), table.table_name.take()];
                self.relation(&parts.into_iter().flatten().collect::<Vec<_>>())?.0
            }
            _ => return Err(unsupported("statements that write")),
        };
        self.note(&shape)?;
        Ok(shape)
    }

    fn set_operation(
        &mut self,
        body: &mut SetExpr,
        recursive: Option<&ast::TableAlias>,
    ) -> Resolved<Shape> {
        let (first, branches) = flatten(body)?;
        let first = self.branch(first)?;
        if branches.is_empty() {
            return Ok(first);
        }
        let Some(alias) = recursive else { return self.combine(first, branches) };

        let stand_in = Name::new("", self.recursions.to_string());
        let name = name_of(&alias.name);
        self.declare(name, stand_in_shape(&stand_in, &first, &alias.columns)?);
        self.recursions += 1;
        let shape = self.combine(first, branches)?;
        self.recursions -= 1;
        self.ctes.get_mut(name).and_then(Vec::pop);
        Ok(close_recursion(&stand_in, &shape))
    }

    fn combine(&mut self, first: Shape, branches: Branches) -> Resolved<Shape> {
        let mut rows = Tracer::new("set operation");
        rows.add(&first.rows, Transformation::Identity);
        let mut compares_rows = false;
        let mut others = Vec::new();
        for (operator, all, body) in branches {
            let shape = self.branch(body)?;
            rows.mix((operator, all)).add(&shape.rows, Transformation::Identity);
            compares_rows |= !(all && operator == SetOperator::Union);
            let how = match operator {
                SetOperator::Union | SetOperator::Intersect => Transformation::Identity,
                SetOperator::Except | SetOperator::Minus => Transformation::Filter,
            };
            others.push((shape.fields, how));
        }
        let is_known = |fields: &[Field]| fields.iter().all(|field| field.name.is_some());
        let lines_up = |fields: &[Field]| is_known(fields) && fields.len() == first.fields.len();
        let aligned = is_known(&first.fields) && others.iter().all(|(it, _)| lines_up(it));
        if !aligned {
            others.iter_mut().for_each(|(fields, _)| {
                *fields = vec![Field { name: None, trace: whole_row(fields) }];
            });
        }
        let mut fields = first.fields;
        for (at, field) in fields.iter_mut().enumerate() {
            let mut column = Tracer::new("branches");
            column.mix((!aligned).then_some(at)).add(&field.trace, Transformation::Identity);
            for (fields, how) in &others {
                column.add(&fields[if aligned { at } else { 0 }].trace, *how);
            }
            let agrees = |(fields, _): &(Vec<Field>, _)| fields[at].trace.time == field.trace.time;
            let time = field.trace.time.filter(|_| aligned && others.iter().all(agrees));
            field.trace = Trace { time, ..column.finish() };
        }
        if compares_rows {
            rows.add_set(fields.iter().map(|field| &field.trace), Transformation::GroupBy);
        }
        Ok(Shape { fields, rows: rows.finish() })
    }

    fn values(&mut self, values: &mut Values) -> Resolved<Shape> {
        let width = values.rows.first().map_or(0, |row| row.content.len());
        let mut columns: Vec<_> = (0..width).map(|_| Tracer::new("values")).collect();
        self.scopes.push(Scope::default());
        for row in &mut values.rows {
            require(row.content.len() == width, "VALUES lists of different lengths")?;
            for (column, value) in columns.iter_mut().zip(&mut row.content) {
                require(!is_star(value), "`*` in VALUES")?;
                let value = self.expression(value)?;
                require(!value.shapes_rows, "unknown functions in VALUES")?;
                column.add(&value.trace, Transformation::Identity);
            }
        }
        self.scopes.pop();
        let field = |(at, column): (usize, &mut Tracer)| Field {
            name: Some(format!("column{}", at + 1).into()),
            trace: column.finish(),
        };
        Ok(Shape {
            fields: columns.iter_mut().enumerate().map(field).collect(),
            rows: Tracer::new("values").mix(values.rows.len()).finish(),
        })
    }

    /// An `ORDER BY` that sees only the output's columns.
    fn sorted(&mut self, mut shape: Shape, order: &mut [OrderByExpr]) -> Resolved<Shape> {
        if order.is_empty() {
            return Ok(shape);
        }
        // After `(SELECT …)` the keys may also name that query's inputs, which are gone by now.
        let is_plain = order.iter().all(|key| is_output_key(&key.expr));
        let faults = self.faults.len();
        let mut rows = Tracer::new("sorted");
        rows.add(&shape.rows, Transformation::Identity);
        self.scopes.push(Scope { fields: shape.fields.clone(), ..Scope::default() });
        self.order_by(order, &shape.fields, &mut rows)?;
        let scope = self.scopes.pop().unwrap_or_default();

        let is_local = self.faults.len() == faults && scope.escapes == 0;
        require(is_plain && is_local, "this ORDER BY outside its query's parentheses")?;
        shape.rows = rows.finish();
        Ok(shape)
    }

    fn limit(
        &mut self,
        shape: &mut Shape,
        clause: &mut Option<LimitClause>,
        fetch: &mut Option<ast::Fetch>,
    ) -> Resolved<()> {
        let (mut limit, offset) = match clause.take() {
            None => (None, None),
            Some(LimitClause::LimitOffset { limit, offset, limit_by }) if limit_by.is_empty() => {
                (limit, offset.map(|offset| offset.value))
            }
            Some(_) => return Err(unsupported("this form of LIMIT")),
        };
        let mut rows = Tracer::new("limit");
        rows.add(&shape.rows, Transformation::Identity);
        let mut with_ties = false;
        if let Some(fetch) = fetch.take() {
            require(limit.is_none() && !fetch.percent, "this form of FETCH")?;
            let one = || ast::Expr::value(ast::Value::Number("1".into(), false));
            (limit, with_ties) = (Some(fetch.quantity.unwrap_or_else(one)), fetch.with_ties);
        }
        self.scopes.push(Scope::default());
        for mut bound in [limit, offset] {
            rows.mix(bound.is_some());
            if let Some(bound) = &mut bound {
                rows.add(&self.expression(bound)?.trace, Transformation::Filter);
            }
        }
        self.scopes.pop();
        shape.rows = rows.mix(with_ties).finish();
        Ok(())
    }
}

/// Takes a query out of an expression, and leaves one that holds nothing.
pub(super) fn take_query(query: &mut Query) -> Query {
    let empty = Values { explicit_row: false, value_keyword: false, rows: Vec::new() };
    Query {
        with: query.with.take(),
        body: replace(&mut query.body, Box::new(SetExpr::Values(empty))),
        order_by: query.order_by.take(),
        limit_clause: query.limit_clause.take(),
        fetch: query.fetch.take(),
        locks: take(&mut query.locks),
        for_clause: query.for_clause.take(),
        settings: query.settings.take(),
        format_clause: query.format_clause.take(),
        pipe_operators: take(&mut query.pipe_operators),
    }
}

/// `a UNION b UNION c` as a list, so that a long chain needs no recursion.
fn flatten(mut body: &mut SetExpr) -> Resolved<(&mut SetExpr, Branches<'_>)> {
    let mut branches = Vec::new();
    while let SetExpr::SetOperation { left, op, set_quantifier, right } = body {
        let all = *set_quantifier == SetQuantifier::All;
        let distinct = matches!(set_quantifier, SetQuantifier::Distinct | SetQuantifier::None);
        require((all || distinct) && *op != SetOperator::Minus, "this set operation")?;
        branches.push((*op, all, &mut **right));
        body = left;
    }
    branches.reverse();
    Ok((body, branches))
}

/// A recursive CTE as its own body sees it: a relation whose columns are named by their numbers.
fn stand_in_shape(name: &Name, first: &Shape, aliases: &[TableAliasColumnDef]) -> Resolved<Shape> {
    require(first.names().is_some(), "a recursive query over unknown columns")?;
    let numbers: Vec<_> = (1..=first.fields.len()).map(|number| number.to_string()).collect();
    let mut shape = Shape::of_columns(name, Some(numbers.iter().map(String::as_str)));
    for (field, named) in shape.fields.iter_mut().zip(rename(first.fields.clone(), aliases)) {
        field.name = named.name;
    }
    Ok(shape)
}

/// Replaces each read of the stand-in with all that can flow into that part over any iterations.
fn close_recursion(stand_in: &Name, shape: &Shape) -> Shape {
    let traces: Vec<_> = shape.parts().map(|(_, trace)| trace).collect();
    let number = |read: &Read| match &read.part {
        _ if *read.relation != *stand_in => None,
        Part::Column(number) => number.parse().ok(),
        Part::Rows | Part::Rest => Some(0),
    };
    let close = |start: usize| {
        let mut reached = BTreeSet::from([(start, Transformation::Identity)]);
        let mut queue = vec![(start, Transformation::Identity)];
        while let Some((at, how)) = queue.pop() {
            let steps =
                traces[at].reads.iter().filter_map(|it| Some((number(it)?, how.over(it.how))));
            queue.extend(steps.filter(|step| step.0 < traces.len() && reached.insert(*step)));
        }
        let mut tracer = Tracer::new("recursive");
        tracer.mix(start);
        for (at, how) in reached {
            let reads: Arc<[Read]> =
                traces[at].reads.iter().filter(|read| number(read).is_none()).cloned().collect();
            tracer.mix(at).add(&Trace { reads, ..traces[at].clone() }, how);
        }
        tracer.finish()
    };
    let field = |(at, field): (usize, &Field)| Field { trace: close(at + 1), ..field.clone() };
    Shape { fields: shape.fields.iter().enumerate().map(field).collect(), rows: close(0) }
}
