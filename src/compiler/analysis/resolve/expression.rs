//! Expressions: each name and subquery is resolved and leaves a hole, then the rest is hashed.

use std::hash::Hash;
use std::mem::{replace, take};
use std::ops::ControlFlow;

use sqlparser::ast::{
    AccessExpr, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArgOperator,
    FunctionArgumentClause, FunctionArguments, Ident, InTarget, ObjectName, OrderByExpr, Query,
    SetExpr, Value, ValueWithSpan, VisitMut, VisitorMut, WindowType,
};

use super::query::take_query;
use super::scope::whole_row;
use super::spelling::{self, identifiers};
use super::{Resolved, Resolver, precedence, require, unsupported};
use crate::compiler::analysis::functions;
use crate::compiler::analysis::syntax::{MAX_DEPTH, Unread, name_of};
use crate::compiler::analysis::trace::{Drift, Trace, Tracer, Transformation};

/// No column has such a name, so the parser has lost its way: `SELECT a and FROM t` is valid.
#[rustfmt::skip]
const RESERVED: &[&str] = &[
    "all", "and", "any", "as", "distinct", "else", "end", "except", "fetch", "for", "from", "group",
    "having", "in", "intersect", "into", "limit", "offset", "on", "or", "order", "select", "table",
    "then", "union", "variadic", "when", "where", "window", "with",
];

pub(super) struct Reduced {
    pub trace: Trace,
    /// In a select list it could change which rows exist.
    pub shapes_rows: bool,
}

impl Resolver<'_> {
    pub(super) fn expression(&mut self, expr: &mut Expr) -> Resolved<Reduced> {
        let trace = match spelling::without_parentheses(expr) {
            Expr::Identifier(name)
                if name.quote_style.is_none() && RESERVED.contains(&&*name.value) =>
            {
                return Err(unsupported(&format!("`{}` in this place", name.value)));
            }
            Expr::Identifier(name) => self.column(std::slice::from_ref(name)),
            Expr::CompoundIdentifier(parts) => self.column(parts),
            _ => {
                let time = self.time_type(expr);
                let reduced = self.reduce(expr)?;
                return Ok(Reduced { trace: Trace { time, ..reduced.trace }, ..reduced });
            }
        };
        // Passing over a field costs far less than copying a read.
        let searched: usize = self.scopes.iter().map(|scope| scope.fields.len()).sum();
        self.spend(trace.reads.len() + searched / 256)?;
        *expr = hole();
        Ok(Reduced { trace, shapes_rows: false })
    }

    /// Reduces any piece of a tree whose names are all in expressions.
    pub(super) fn reduce(&mut self, node: &mut (impl VisitMut + Hash)) -> Resolved<Reduced> {
        let mut walk = Walk {
            resolver: self,
            tracer: Tracer::new("expression"),
            frames: Vec::new(),

            shapes_rows: false,
        };
        if let ControlFlow::Break(unread) = node.visit(&mut walk) {
            return Err(*unread);
        }
        Ok(Reduced { trace: walk.tracer.mix(&*node).finish(), shapes_rows: walk.shapes_rows })
    }
}

/// Digests of the holes go into the tracer in an order that the remaining tree determines.
struct Walk<'r, 'a> {
    resolver: &'r mut Resolver<'a>,
    tracer: Tracer,
    frames: Vec<Frame>,

    shapes_rows: bool,
}

/// One expression that the walk is inside.
struct Frame {
    how: Transformation,
    /// Whether it is part of a run of operators, and if so, whether its parentheses can go.
    drops_parentheses: Option<bool>,
    /// Of a call that may aggregate: the scope's hits and escapes before its arguments.
    aggregate: Option<(usize, usize)>,
}

impl VisitorMut for Walk<'_, '_> {
    type Break = Box<Unread>;

    fn pre_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<Self::Break> {
        flow(self.enter(expr))
    }

    fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<Self::Break> {
        if let Expr::Lambda(lambda) = expr {
            let parameters = &mut self.resolver.parameters;
            parameters.truncate(parameters.len() - lambda.params.len());
        }
        self.resolver.depth -= 1;
        if let Some((hits, escapes)) = self.frames.pop().and_then(|frame| frame.aggregate) {
            // An aggregate of outer columns alone belongs to an outer query, and collapses that.
            let scope = self.resolver.scope();
            if scope.hits == hits && scope.escapes > escapes {
                self.resolver.outer_aggregates += 1;
            }
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_query(&mut self, query: &mut Query) -> ControlFlow<Self::Break> {
        flow(self.subquery(query, true))
    }

    fn pre_visit_order_by_expr(&mut self, key: &mut OrderByExpr) -> ControlFlow<Self::Break> {
        spelling::respell_order(&mut key.options, self.resolver.grammar());
        ControlFlow::Continue(())
    }

    fn pre_visit_value(&mut self, value: &mut ValueWithSpan) -> ControlFlow<Self::Break> {
        if let Value::SingleQuotedString(text) | Value::Number(text, _) = &value.value
            && functions::is_present_time(text)
        {
            self.tracer.drift(Drift::Clock);
        }
        ControlFlow::Continue(())
    }
}

impl Walk<'_, '_> {
    fn how(&self) -> Transformation {
        self.frames.last().map_or(Transformation::Transformation, |frame| frame.how)
    }

    fn enter(&mut self, expr: &mut Expr) -> Resolved<()> {
        let inherited = self.frames.last().and_then(|frame| frame.drops_parentheses);
        let drops = inherited.unwrap_or_else(|| {
            spelling::strip_parentheses(expr);
            let agrees = precedence::agrees(expr);
            if !agrees {
                // This marks the run: one that agrees is left with no parentheses at all.
                *expr = Expr::Nested(Box::new(replace(expr, hole())));
            }
            agrees
        });
        if drops {
            spelling::strip_parentheses(expr);
        }
        let drops_parentheses = precedence::is_operator(expr).then_some(drops);
        self.frames.push(Frame { how: self.how(), drops_parentheses, aggregate: None });
        self.resolver.depth += 1;
        require(self.resolver.depth <= MAX_DEPTH, "an expression this deep")?;
        spelling::respell(expr, drops, self.resolver.grammar());
        self.resolver.note_time_strings(expr);
        match expr {
            Expr::Identifier(_) | Expr::CompoundIdentifier(_) => self.apart(expr, self.how())?,
            Expr::QualifiedWildcard(name, _) => {
                self.row(name)?;
                *expr = Expr::Tuple(vec![hole()]);
            }
            Expr::CompoundFieldAccess { root, access_chain } => self.access(root, access_chain)?,
            Expr::Function(function) => self.call(function)?,
            Expr::Case { operand, conditions, .. } => {
                let conditions = conditions.iter_mut().map(|when| &mut when.condition);
                for condition in operand.as_deref_mut().into_iter().chain(conditions) {
                    self.apart(condition, Transformation::Conditional)?;
                }
            }
            Expr::Lambda(lambda) => {
                let names = lambda.params.iter().map(|it| name_of(&it.name).to_owned());
                self.resolver.parameters.extend(names);
            }
            Expr::Exists { subquery, .. } => self.subquery(subquery, false)?,
            Expr::In { target: InTarget::Table { .. }, .. }
            | Expr::Wildcard(_)
            | Expr::JsonAccess { .. }
            | Expr::MatchAgainst { .. }
            | Expr::Convert { .. } => return Err(unsupported("an expression of another dialect")),
            _ => {}
        }
        Ok(())
    }

    /// Reduces a part on its own, because it is used in another way than its surroundings.
    fn apart(&mut self, expr: &mut Expr, how: Transformation) -> Resolved<()> {
        let reduced = self.resolver.expression(&mut replace(expr, hole()))?;
        self.tracer.add(&reduced.trace, self.how().over(how));
        self.shapes_rows |= reduced.shapes_rows;
        Ok(())
    }

    fn row(&mut self, qualifier: &ObjectName) -> Resolved<()> {
        let row = whole_row(&self.resolver.fields_of(&identifiers(qualifier)?));
        let how = self.how();
        self.resolver.spend(row.reads.len())?;
        self.tracer.mix("star").add(&row, how);
        Ok(())
    }

    fn subquery(&mut self, query: &mut Query, with_columns: bool) -> Resolved<()> {
        if is_taken(query) {
            return Ok(());
        }
        let before = self.resolver.outer_aggregates;
        let shape = self.resolver.query(&mut take_query(query))?;
        let has_outer_aggregate = self.resolver.outer_aggregates > before;
        self.shapes_rows |= has_outer_aggregate;
        let how = self.how();
        self.tracer.add(&shape.rows, how);
        if with_columns || has_outer_aggregate {
            self.tracer.mix(shape.fields.len());
            for field in &shape.fields {
                self.tracer.add(&field.trace, how);
            }
        }
        Ok(())
    }

    /// In `t.a[1].b` the names up to the first subscript are a column; later ones are its fields.
    fn access(&mut self, root: &mut Expr, chain: &mut Vec<AccessExpr>) -> Resolved<()> {
        if let Expr::Identifier(first) = root {
            let mut parts = vec![first.clone()];
            parts.extend(chain.iter().map_while(|access| match access {
                AccessExpr::Dot(Expr::Identifier(part)) => Some(part.clone()),
                _ => None,
            }));
            chain.drain(..parts.len() - 1);
            *root = Expr::CompoundIdentifier(parts);
        }
        for access in chain {
            match access {
                AccessExpr::Dot(Expr::Identifier(field)) => {
                    // `(x).sum` is `sum(x)`, if `x` has no such field.
                    let call = functions::behaviour(None, name_of(field), self.resolver.catalog);
                    self.shapes_rows |= call.known && (call.aggregate || call.shapes_rows);
                    *access = AccessExpr::Dot(label(field));
                }
                AccessExpr::Dot(_) => return Err(unsupported("this kind of field access")),
                AccessExpr::Subscript(_) => {}
            }
        }
        Ok(())
    }

    fn call(&mut self, function: &mut Function) -> Resolved<()> {
        let parts = identifiers(&function.name)?;
        let mut names = parts.iter().rev().map(name_of);
        let (name, schema) = (names.next().unwrap_or_default(), names.next());
        let behaviour = functions::behaviour(schema, name, self.resolver.catalog);
        let aggregates = behaviour.aggregate || function.filter.is_some();
        self.tracer.drift(behaviour.drift);
        let scope = self.resolver.scope();
        let counts = (scope.hits, scope.escapes);
        if function.over.is_none() {
            scope.aggregated |= aggregates;
            self.shapes_rows |= behaviour.shapes_rows;
        }
        if let Some(frame) = self.frames.last_mut() {
            let may_aggregate = function.over.is_none() && (aggregates || !behaviour.known);
            frame.aggregate = may_aggregate.then_some(counts);
            if aggregates {
                let counts = name == "count" && matches!(schema, None | Some("pg_catalog"));
                let how = if counts { Transformation::Count } else { Transformation::Aggregation };
                frame.how = frame.how.over(how);
            }
        }
        if let Some(filter) = &mut function.filter {
            self.apart(filter, Transformation::Conditional)?;
        }
        if let Some(over) = &mut function.over {
            let window =
                self.resolver.window(replace(over, WindowType::NamedWindow(Ident::new(""))))?;
            self.shapes_rows |= window.shapes_rows;
            let how = self.how().over(Transformation::Window);
            self.tracer.add(&window.trace, how);
        }
        let FunctionArguments::List(list) = &mut function.args else { return Ok(()) };
        if name == "age" && list.args.len() == 1 {
            self.tracer.drift(Drift::Clock);
        }
        for clause in &mut list.clauses {
            if let FunctionArgumentClause::OrderBy(keys) = clause {
                keys.iter_mut()
                    .try_for_each(|key| self.apart(&mut key.expr, Transformation::Sort))?;
            }
        }
        list.args.iter_mut().try_for_each(|argument| self.argument(argument))
    }

    fn argument(&mut self, argument: &mut FunctionArg) -> Resolved<()> {
        let value = match argument {
            FunctionArg::ExprNamed { name, arg, operator } => {
                if let (Expr::Identifier(parameter), FunctionArgOperator::RightArrow) =
                    (&*name, operator)
                {
                    *name = label(parameter);
                }
                arg
            }
            FunctionArg::Named { arg, .. } | FunctionArg::Unnamed(arg) => arg,
        };
        match value {
            FunctionArgExpr::QualifiedWildcard(qualifier) => {
                self.row(&ObjectName(take(&mut qualifier.0)))
            }
            FunctionArgExpr::WildcardWithOptions(_) => Err(unsupported("options after `*`")),
            FunctionArgExpr::Expr(_) | FunctionArgExpr::Wildcard => Ok(()),
        }
    }
}

fn is_taken(query: &Query) -> bool {
    matches!(&*query.body, SetExpr::Values(values) if values.rows.is_empty())
}

/// What a resolved name leaves behind. No SQL parses to it.
pub(super) fn hole() -> Expr {
    Expr::value(Value::Placeholder(String::new()))
}

/// A name that is not a column's.
fn label(name: &Ident) -> Expr {
    Expr::value(Value::Placeholder(name.value.clone()))
}

fn flow(result: Resolved<()>) -> ControlFlow<Box<Unread>> {
    result.map_or_else(|unread| ControlFlow::Break(Box::new(unread)), ControlFlow::Continue)
}
