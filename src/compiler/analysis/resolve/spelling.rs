//! One spelling for what PostgreSQL lets one write in several ways, and the names it gives columns.

use std::mem::replace;

use sqlparser::ast::{
    AccessExpr, ArrayElemTypeDef, BinaryOperator, CastKind, DataType, DuplicateTreatment,
    ExactNumberInfo, Expr, FunctionArguments, Ident, Interval, ObjectName, ObjectNamePart,
    OrderByOptions, OrderBySort, SelectItem, SetExpr, TimezoneInfo, TrimWhereField, TypedString,
};

use super::expression::hole;
use super::{Resolved, unsupported};
use crate::compiler::analysis::syntax::name_of;
use crate::compiler::target::Grammar;

/// Respells the top of an expression. Where its parentheses stay, so does the form of a cast.
pub(super) fn respell(expr: &mut Expr, drops_parentheses: bool, grammar: &Grammar) {
    if let Expr::TypedString(TypedString { data_type, value, uses_odbc_syntax: false }) = expr
        && grammar.untyped_strings
        // Without a length, `char 'ab'` keeps its text where a cast would cut it.
        && !matches!(&*type_name(data_type), "bpchar" | "bit")
    {
        let (data_type, value) = (data_type.clone(), Box::new(Expr::Value(value.clone())));
        *expr = Expr::Cast { kind: CastKind::Cast, expr: value, data_type, format: None };
    }
    if let Expr::Interval(Interval {
        value,
        leading_field: None,
        leading_precision: None,
        last_field: None,
        fractional_seconds_precision: None,
    }) = expr
        && matches!(**value, Expr::Value(_))
    {
        let data_type = DataType::Interval { fields: None, precision: None };
        *expr = Expr::Cast { kind: CastKind::Cast, expr: value.clone(), data_type, format: None };
    }
    match expr {
        Expr::BinaryOp { left, op: op @ (BinaryOperator::And | BinaryOperator::Or), right }
            if drops_parentheses =>
        {
            lean_left(left, op, right)
        }
        Expr::Cast { kind, data_type, .. } => {
            if *kind == CastKind::DoubleColon && drops_parentheses {
                *kind = CastKind::Cast;
            }
            respell_type(data_type);
        }
        Expr::AnyOp { is_some, .. } => *is_some = false,
        Expr::Function(function) => {
            if let FunctionArguments::List(list) = &mut function.args {
                list.duplicate_treatment.take_if(|it| *it == DuplicateTreatment::All);
            }
        }
        _ => {}
    }
}

/// Turns `a AND (b AND c)` into `(a AND b) AND c`.
fn lean_left(left: &mut Expr, operator: &BinaryOperator, right: &mut Expr) {
    loop {
        strip_parentheses(right);
        let Expr::BinaryOp { left: middle, op, right: last } = right else { return };
        if op != operator {
            return;
        }
        let [first, middle, last] = [&mut *left, middle, last].map(|it| replace(it, hole()));
        *left = Expr::BinaryOp { left: Box::new(first), op: op.clone(), right: Box::new(middle) };
        *right = last;
    }
}

pub(super) fn respell_order(options: &mut OrderByOptions, grammar: &Grammar) {
    options.sort.take_if(|sort| *sort == OrderBySort::Asc);
    match options.sort {
        None => options.nulls_first.take_if(|first| !*first),
        Some(OrderBySort::Desc) => {
            options.nulls_first.take_if(|first| *first == grammar.nulls_sort_high)
        }
        Some(_) => None,
    };
}

fn respell_type(data_type: &mut DataType) {
    use DataType as T;
    *data_type = match data_type {
        T::Int(None) | T::Integer(None) => T::Int4(None),
        T::SmallInt(None) => T::Int2(None),
        T::BigInt(None) => T::Int8(None),
        T::Real => T::Float4,
        T::DoublePrecision | T::Float(ExactNumberInfo::None) => T::Float8,
        T::Boolean => T::Bool,
        T::Decimal(digits) | T::Dec(digits) | T::Numeric(digits) => T::Numeric(match *digits {
            ExactNumberInfo::PrecisionAndScale(precision, 0) => {
                ExactNumberInfo::Precision(precision)
            }
            digits => digits,
        }),
        T::CharacterVarying(length) | T::CharVarying(length) => T::Varchar(*length),
        T::Character(length) => T::Char(*length),
        T::BitVarying(length) => T::VarBit(*length),
        T::Timestamp(_, zone) | T::Time(_, zone) => {
            *zone = match zone {
                TimezoneInfo::None | TimezoneInfo::WithoutTimeZone => TimezoneInfo::None,
                TimezoneInfo::Tz | TimezoneInfo::WithTimeZone => TimezoneInfo::Tz,
            };
            return;
        }
        T::Array(
            ArrayElemTypeDef::SquareBracket(element, _) | ArrayElemTypeDef::Qualified(element, _),
        ) => {
            respell_type(element);
            T::Array(ArrayElemTypeDef::SquareBracket(
                Box::new(replace(element, T::Unspecified)),
                None,
            ))
        }
        _ => return,
    };
}

/// The name of a select list's item that has no alias. `None` where it takes resolving to know.
pub(super) fn column_name(expr: &Expr) -> Option<String> {
    match figure(expr) {
        Figured::Named(name) | Figured::Fallback(name) => Some(name),
        Figured::Nameless => Some("?column?".to_owned()),
        Figured::Unknown => None,
    }
}

enum Figured {
    Named(String),
    /// A name that an enclosing cast or `CASE` replaces with its own.
    Fallback(String),
    Nameless,
    Unknown,
}

fn figure(mut expr: &Expr) -> Figured {
    let mut fallback = None;
    let name = loop {
        expr = match expr {
            Expr::Nested(inner) | Expr::Collate { expr: inner, .. } => inner,
            Expr::Cast { expr, data_type, .. } => {
                fallback.get_or_insert_with(|| type_name(data_type));
                expr
            }
            Expr::Case { else_result, .. } => {
                fallback.get_or_insert_with(|| "case".to_owned());
                let Some(result) = else_result else { break None };
                result
            }
            Expr::CompoundFieldAccess { root, access_chain } => {
                match access_chain.iter().rfind(|access| matches!(access, AccessExpr::Dot(_))) {
                    Some(AccessExpr::Dot(field)) => field,
                    _ => root,
                }
            }
            Expr::TypedString(typed) => {
                fallback.get_or_insert_with(|| type_name(&typed.data_type));
                break None;
            }
            Expr::Interval(_) => {
                fallback.get_or_insert_with(|| "interval".to_owned());
                break None;
            }
            Expr::Subquery(query) => {
                return first_name(&query.body).map_or(Figured::Unknown, Figured::Named);
            }
            _ => break own_name(expr),
        };
    };
    let named = name.map(|name| Figured::Named(name.to_owned()));
    named.or(fallback.map(Figured::Fallback)).unwrap_or(Figured::Nameless)
}

fn own_name(expr: &Expr) -> Option<&str> {
    Some(match expr {
        Expr::Identifier(name) => name_of(name),
        Expr::CompoundIdentifier(parts) => name_of(parts.last()?),
        Expr::Function(function) => name_of(function.name.0.last()?.as_ident()?),
        Expr::QualifiedWildcard(name, _) => name_of(name.0.last()?.as_ident()?),
        Expr::Array(_) => "array",
        Expr::Tuple(_) => "row",
        Expr::Exists { negated: false, .. } => "exists",
        Expr::Extract { .. } => "extract",
        Expr::Ceil { .. } => "ceil",
        Expr::Floor { .. } => "floor",
        Expr::Position { .. } => "position",
        Expr::Overlay { .. } => "overlay",
        Expr::AtTimeZone { .. } => "timezone",
        Expr::IsNormalized { negated: false, .. } => "is_normalized",
        Expr::BinaryOp { op: BinaryOperator::Overlaps, .. } => "overlaps",
        Expr::Substring { shorthand: true, .. } => "substr",
        Expr::Substring { .. } => "substring",
        Expr::Trim { trim_where: Some(TrimWhereField::Leading), .. } => "ltrim",
        Expr::Trim { trim_where: Some(TrimWhereField::Trailing), .. } => "rtrim",
        Expr::Trim { .. } => "btrim",
        _ => return None,
    })
}

fn first_name(mut body: &SetExpr) -> Option<String> {
    loop {
        body = match body {
            SetExpr::Query(query) => &query.body,
            SetExpr::SetOperation { left, .. } => left,
            SetExpr::Values(_) => return Some("column1".to_owned()),
            SetExpr::Select(select) => {
                return match select.projection.first()? {
                    SelectItem::UnnamedExpr(expr) => column_name(expr),
                    SelectItem::ExprWithAlias { alias, .. } => Some(name_of(alias).to_owned()),
                    _ => None,
                };
            }
            _ => return None,
        };
    }
}

/// The name that PostgreSQL's catalog has for a type, or for an array's elements.
fn type_name(mut data_type: &DataType) -> String {
    while let DataType::Array(
        ArrayElemTypeDef::SquareBracket(element, _) | ArrayElemTypeDef::Qualified(element, _),
    ) = data_type
    {
        data_type = element;
    }
    let mut data_type = data_type.clone();
    respell_type(&mut data_type);
    let name = match &data_type {
        DataType::Custom(name, _) => {
            name.0.last().and_then(ObjectNamePart::as_ident).map_or("", name_of)
        }
        DataType::Char(_) => "bpchar",
        DataType::Float(ExactNumberInfo::Precision(..=24)) => "float4",
        DataType::Float(_) => "float8",
        DataType::Timestamp(_, TimezoneInfo::Tz) => "timestamptz",
        DataType::Time(_, TimezoneInfo::Tz) => "timetz",
        other => {
            let printed = other.to_string().to_ascii_lowercase();
            return printed.split(['(', ' ']).next().unwrap_or_default().to_owned();
        }
    };
    name.to_owned()
}

pub(super) fn identifiers(name: &ObjectName) -> Resolved<Vec<Ident>> {
    let parts: Option<_> = name.0.iter().map(|part| part.as_ident().cloned()).collect();
    parts.ok_or_else(|| unsupported("this kind of name"))
}

/// Whether an item of a list is `t.*`, which spreads into several.
pub(super) fn is_star(expr: &Expr) -> bool {
    matches!(without_parentheses(expr), Expr::QualifiedWildcard(..))
}

pub(super) fn without_parentheses(mut expr: &Expr) -> &Expr {
    while let Expr::Nested(inner) = expr {
        expr = inner;
    }
    expr
}

pub(super) fn strip_parentheses(expr: &mut Expr) {
    while let Expr::Nested(inner) = expr {
        *expr = replace(inner, hole());
    }
}
