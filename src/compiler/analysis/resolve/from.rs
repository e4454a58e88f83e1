//! `FROM`: relations, subqueries, functions and joins. Each adds its names to the current scope.

use std::mem::{replace, take};

use sqlparser::ast::{
    Expr, Function, FunctionArg, FunctionArgExpr, FunctionArgumentList, FunctionArguments, Ident,
    Join, JoinConstraint, JoinOperator, ObjectName, TableAlias, TableAliasColumnDef, TableFactor,
    TableFunctionArgs, TableWithJoins,
};

use super::scope::{Item, Mark, Match, Scope, find, one_of, unknown, whole_row};
use super::spelling::identifiers;
use super::{Resolved, Resolver, require, unsupported};
use crate::compiler::Name;
use crate::compiler::analysis::functions;
use crate::compiler::analysis::syntax::name_of;
use crate::compiler::analysis::trace::{Drift, Field, Shape, Trace, Tracer, Transformation};
use crate::compiler::name::show_identifier;

#[derive(Clone, Copy, Hash)]
enum Side {
    Inner,
    Left,
    Right,
    Full,
}

impl Resolver<'_> {
    pub(super) fn scope(&mut self) -> &mut Scope {
        if self.scopes.is_empty() {
            self.scopes.push(Scope::default());
        }
        let last = self.scopes.len() - 1;
        &mut self.scopes[last]
    }

    /// Reads one element of a `FROM` list, and gives its rows.
    pub(super) fn joined(&mut self, tables: &mut TableWithJoins) -> Resolved<Trace> {
        let start = self.scope().mark();
        let first = self.factor(&mut tables.relation)?;
        if tables.joins.is_empty() {
            return Ok(first);
        }
        let mut rows = Tracer::new("join");
        rows.add(&first, Transformation::Identity);
        for join in &mut tables.joins {
            self.join(join, start, &mut rows)?;
        }
        Ok(rows.finish())
    }

    fn join(&mut self, join: &mut Join, start: Mark, rows: &mut Tracer) -> Resolved<()> {
        use JoinOperator as Op;
        let is_cross = matches!(join.join_operator, Op::CrossJoin(_));
        let (side, constraint) = match &mut join.join_operator {
            _ if join.global => return Err(unsupported("this kind of join")),
            Op::Join(on) | Op::Inner(on) | Op::CrossJoin(on) => (Side::Inner, on),
            Op::Left(on) | Op::LeftOuter(on) => (Side::Left, on),
            Op::Right(on) | Op::RightOuter(on) => (Side::Right, on),
            Op::FullOuter(on) => (Side::Full, on),
            _ => return Err(unsupported("this kind of join")),
        };
        let middle = self.scope().fields.len();
        rows.mix(side).add(&self.factor(&mut join.relation)?, Transformation::Identity);
        let (names, alias) = match constraint {
            JoinConstraint::None => {
                rows.mix("cross");
                return require(is_cross, "a join without its condition");
            }
            JoinConstraint::On(condition) => {
                let floor = replace(&mut self.scope().floor, start);
                let condition = self.expression(condition)?.trace;
                self.scope().floor = floor;
                rows.mix("on").add(&condition, Transformation::Join);
                return Ok(());
            }
            JoinConstraint::Using(names) => (Some(names), None),
            JoinConstraint::UsingAlias(names, alias) => (Some(names), Some(alias)),
            JoinConstraint::Natural => (None, None),
        };
        let right = self.scope().fields.split_off(middle);
        let left = self.scope().fields.split_off(start.fields);
        self.spend(left.len() + right.len())?;
        let names = match names {
            Some(names) => names.iter().map(identifiers).collect::<Resolved<Vec<_>>>()?.concat(),
            None => natural(&left, &right, rows),
        };
        rows.mix(("using", names.len()));
        let merged: Vec<_> =
            names.iter().map(|it| self.merge(it, side, [&left, &right], rows)).collect();
        let is_merged = |field: &Field| merged.iter().any(|it| it.name == field.name);
        let others: Vec<_> = left.into_iter().chain(right).filter(|it| !is_merged(it)).collect();
        if self.grammar().using_hides_columns {
            let joined = &mut self.scope().items[start.items..];
            joined.iter_mut().for_each(|item| item.fields.retain(|it| !is_merged(it)));
        }
        if let Some(alias) = alias {
            let alias = name_of(alias).to_owned();
            self.scope().items.push(Item { alias, schema: None, fields: merged.clone() });
        }
        self.scope().fields.extend(merged.into_iter().chain(others));
        Ok(())
    }

    /// The one column that `USING` makes out of two.
    fn merge(
        &mut self,
        ident: &Ident,
        side: Side,
        sides: [&[Field]; 2],
        rows: &mut Tracer,
    ) -> Field {
        let name = name_of(ident);
        let [left, right] = sides.map(|fields| match find(fields, name) {
            Match::One(trace) | Match::Ambiguous(trace) => trace,
            Match::Maybe(candidates) => one_of(candidates).unwrap_or_else(|| {
                let message =
                    format!("`{}` is not on both sides of the join", show_identifier(name));
                self.faults.push(unknown(ident, message, fields.iter()));
                Tracer::new("no column").mix(name).finish()
            }),
        });
        rows.add(&left, Transformation::Join).add(&right, Transformation::Join);
        let mut merged = Tracer::new("merged");
        merged.mix((left.digest, right.digest));
        if !matches!(side, Side::Right) {
            merged.read(&left, Transformation::Identity);
        }
        if !matches!(side, Side::Left) {
            merged.read(&right, Transformation::Identity);
        }
        let time = left.time.filter(|_| left.time == right.time);
        Field { name: Some(name.into()), trace: Trace { time, ..merged.finish() } }
    }

    fn factor(&mut self, factor: &mut TableFactor) -> Resolved<Trace> {
        match factor {
            TableFactor::Table {
                name,
                alias,
                args,
                with_hints,
                version: None,
                with_ordinality,
                partitions,
                json_path: None,
                sample,
                index_directives,
                inheritance,
            } if with_hints.len() + partitions.len() + index_directives.len() == 0 => {
                if let Some(TableFunctionArgs { args, settings }) = args {
                    require(settings.is_none() && sample.is_none(), "this function in FROM")?;
                    return self.function(name, take(args), *with_ordinality, alias);
                }
                let parts = identifiers(name)?;
                let (mut shape, schema) = self.relation(&parts)?;
                if inheritance.is_some() {
                    shape.rows = shape.rows.tagged(inheritance);
                }
                if let Some(sample) = sample {
                    let mut rows = Tracer::new("sample");
                    rows.add(&self.reduce(sample)?.trace, Transformation::Filter);
                    rows.add(&shape.rows, Transformation::Identity).drift(Drift::Volatile);
                    shape.rows = rows.finish();
                }
                self.enter(shape, parts.last(), schema, alias)
            }
            TableFactor::Derived { lateral, subquery, alias, sample: None } => {
                let hidden = self.scope().mark();
                let floor = self.scope().floor;
                self.scope().floor = if *lateral { floor } else { hidden };
                let shape = self.query(subquery)?;
                self.scope().floor = floor;
                self.enter(shape, None, None, alias)
            }
            TableFactor::Function { lateral: _, name, args, with_ordinality, alias } => {
                self.function(name, take(args), *with_ordinality, alias)
            }
            TableFactor::UNNEST {
                alias,
                array_exprs,
                with_offset: false,
                with_offset_alias: None,
                with_ordinality,
            } => {
                let argument = |array| FunctionArg::Unnamed(FunctionArgExpr::Expr(array));
                let args = array_exprs.drain(..).map(argument).collect();
                self.function(&Ident::new("unnest").into(), args, *with_ordinality, alias)
            }
            TableFactor::NestedJoin { table_with_joins, alias } => {
                let start = self.scope().mark();
                let rows = self.joined(table_with_joins)?;
                if alias.is_none() {
                    return Ok(rows);
                }
                self.scope().items.truncate(start.items);
                let fields = self.scope().fields.split_off(start.fields);
                self.enter(Shape { fields, rows }, None, None, alias)
            }
            _ => Err(unsupported("this kind of FROM item")),
        }
    }

    /// A CTE, or else a model or source, which comes with its schema.
    pub(super) fn relation(&mut self, parts: &[Ident]) -> Resolved<(Shape, Option<String>)> {
        if let [name] = parts
            && let Some(cte) = self.ctes.get(name_of(name)).and_then(|ctes| ctes.last())
        {
            let mut shape = cte.shape.clone();
            // Its outer references were counted from where it was defined.
            if cte.depth > 0 {
                shape.rows = shape.rows.tagged(("defined", self.scopes.len() - cte.depth));
            }
            return Ok((shape, None));
        }
        let written: Vec<_> = parts.iter().map(|part| &part.value).collect();
        let name = Name::from_parts(&written);
        let input = name.and_then(|name| self.inputs.get_key_value(&name));
        let (name, shape) = input.ok_or_else(|| unsupported("one of the names in FROM"))?;
        self.unseen.remove(name);
        Ok((shape.clone(), Some(name.schema.clone())))
    }

    fn function(
        &mut self,
        name: &ObjectName,
        args: Vec<FunctionArg>,
        with_ordinality: bool,
        alias: &Option<TableAlias>,
    ) -> Resolved<Trace> {
        let list = FunctionArgumentList { duplicate_treatment: None, args, clauses: Vec::new() };
        let mut call = Expr::Function(Function {
            name: name.clone(),
            uses_odbc_syntax: false,
            parameters: FunctionArguments::None,
            args: FunctionArguments::List(list),
            within_group: Vec::new(),
            filter: None,
            null_treatment: None,
            over: None,
        });
        // With types, the names are not aliases: they say what to take out of a record.
        let columns = alias.iter().flat_map(|alias| &alias.columns);
        let record: Vec<_> = columns.filter(|column| column.data_type.is_some()).collect();
        let value = self.expression(&mut call)?.trace.tagged((&record, with_ordinality));
        let rows = Tracer::new("function").add(&value, Transformation::Join).finish();

        let parts = identifiers(name)?;
        let field = |name: &str| Field { name: Some(name.into()), trace: value.tagged(name) };
        let mut fields = match &parts[..] {
            _ if !record.is_empty() => record.iter().map(|it| field(name_of(&it.name))).collect(),
            [function] if functions::gives_one_column(&function.value) => {
                let name = name_of(alias.as_ref().map_or(function, |alias| &alias.name));
                vec![Field { name: Some(name.into()), trace: value.clone() }]
            }
            _ => vec![Field { name: None, trace: value.clone() }],
        };
        if with_ordinality {
            fields.push(field("ordinality"));
        }
        self.enter(Shape { fields, rows }, parts.last(), None, alias)
    }

    /// Puts an item's names into the scope.
    fn enter(
        &mut self,
        shape: Shape,
        name: Option<&Ident>,
        schema: Option<String>,
        alias: &Option<TableAlias>,
    ) -> Resolved<Trace> {
        require(alias.as_ref().is_none_or(|alias| alias.at.is_none()), "this kind of alias")?;
        self.spend(shape.fields.len() + shape.rows.reads.len())?;
        let columns = alias.as_ref().map_or(&[][..], |alias| &alias.columns);
        let mut fields = rename(shape.fields, columns);
        if self.grammar().aliases_are_complete && !columns.is_empty() {
            fields.truncate(columns.len());
        }
        let scope = self.scope();
        let mut calls = 0;
        for field in &mut fields {
            // Two calls of `random()` look alike, and are not one value.
            let call = (field.trace.drift == Drift::Volatile).then_some(calls);
            calls += usize::from(call.is_some());
            field.trace = field.trace.tagged((scope.count, call));
        }
        scope.count += 1;
        scope.fields.extend(fields.iter().cloned());
        if let Some(name) = alias.as_ref().map(|alias| &alias.name).or(name) {
            let schema = schema.filter(|_| alias.is_none());
            scope.items.push(Item { alias: name_of(name).to_owned(), schema, fields });
        }
        Ok(shape.rows)
    }
}

/// Applies `AS t (a, b)`, which renames by position.
pub(super) fn rename(mut fields: Vec<Field>, aliases: &[TableAliasColumnDef]) -> Vec<Field> {
    let known = fields.iter().take(aliases.len()).take_while(|field| field.name.is_some()).count();
    let names = aliases.iter().map(|alias| Some(name_of(&alias.name).into()));
    if known < aliases.len() {
        // From here on any column may be at any position, and some may be left over.
        let tail = whole_row(&fields.split_off(known));
        let field = |at| Field { name: None, trace: tail.tagged(at) };
        fields.extend((known..=aliases.len()).map(field));
    }
    fields.iter_mut().zip(names).for_each(|(field, name)| field.name = name);
    fields
}

/// The names that both sides share. With unknown columns, any column may be one of them.
fn natural(left: &[Field], right: &[Field], rows: &mut Tracer) -> Vec<Ident> {
    if left.iter().chain(right).any(|field| field.name.is_none()) {
        rows.add_fields(left, Transformation::Join).add_fields(right, Transformation::Join);
    }
    let shared = left.iter().filter(|field| right.iter().any(|other| other.name == field.name));
    shared.filter_map(|field| field.name.as_deref()).map(Ident::new).collect()
}
