//! Which expressions are sure to be dates or timestamps, and which strings are compared with one.
//!
//! No digest depends on any of this. A type that is not known is left to the warehouse.

use sqlparser::ast::{
    BinaryOperator as Op, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments,
    InTarget, Value, ValueWithSpan,
};

use super::Resolver;
use super::spelling::without_parentheses;
use crate::compiler::lexer::Span;
use crate::compiler::target::TimeType;

/// Each comparison looks into its operands, so this keeps the work linear.
const MAX_DEPTH: usize = 16;

/// A string, and the type that it stands for.
pub(in crate::compiler::analysis) struct TimeString {
    pub span: Span,
    pub text: String,
    pub data_type: TimeType,
}

impl Resolver<'_> {
    pub(super) fn time_type(&self, expr: &Expr) -> Option<TimeType> {
        (!self.grammar().untyped_strings).then(|| self.time_within(expr, MAX_DEPTH))?
    }

    /// Notes the strings among the operands at the top of `expr` that have to be times.
    pub(super) fn note_time_strings(&mut self, expr: &Expr) {
        if self.grammar().untyped_strings {
            return;
        }
        let operands: Vec<&Expr> = match expr {
            Expr::BinaryOp {
                left,
                op: Op::Eq | Op::NotEq | Op::Lt | Op::LtEq | Op::Gt | Op::GtEq,
                right,
            }
            | Expr::IsDistinctFrom(left, right)
            | Expr::IsNotDistinctFrom(left, right) => vec![left, right],
            Expr::Between { expr, low, high, .. } => vec![expr, low, high],
            Expr::In { expr, target: InTarget::List(list), .. } => {
                list.iter().chain([&**expr]).collect()
            }
            Expr::Function(call) if matches!(name(call), "coalesce" | "greatest" | "least") => {
                arguments(call)
            }
            // Only a string without a time of day can be cast to a date.
            Expr::Cast { expr: value, .. }
                if string(value).is_some_and(|it| it.1.contains(':')) =>
            {
                let is_date = self.time_type(expr) == Some(TimeType::Date);
                return self.note_strings(&[value], is_date.then_some(TimeType::Date));
            }
            _ => return,
        };
        if operands.iter().any(|operand| string(operand).is_some()) {
            self.note_strings(&operands, self.common(&operands, MAX_DEPTH));
        }
    }

    fn note_strings(&mut self, operands: &[&Expr], data_type: Option<TimeType>) {
        let noted = |operand: &&Expr| {
            let ((span, text), data_type) = string(operand).zip(data_type)?;
            Some(TimeString { span, text: text.to_owned(), data_type })
        };
        self.time_strings.extend(operands.iter().filter_map(noted));
    }

    /// The type that all of them have, strings and NULL apart.
    fn common(&self, operands: &[&Expr], depth: usize) -> Option<TimeType> {
        let typed = operands.iter().filter(|it| !matches!(without_parentheses(it), Expr::Value(_)));
        let mut types = typed.map(|operand| self.time_within(operand, depth));
        let first = types.next()??;
        types.all(|other| other == Some(first)).then_some(first)
    }

    fn time_within(&self, expr: &Expr, depth: usize) -> Option<TimeType> {
        let depth = depth.checked_sub(1)?;
        match without_parentheses(expr) {
            Expr::Identifier(name) => self.peek(std::slice::from_ref(name))?.time,
            Expr::CompoundIdentifier(parts) => self.peek(parts)?.time,
            Expr::Cast { data_type, .. } => TimeType::of(&data_type.to_string()),
            Expr::TypedString(typed) => match TimeType::of(&typed.data_type.to_string())? {
                // Its text decides whether it has a zone.
                TimeType::Timestamp => None,
                data_type => Some(data_type),
            },
            Expr::AtTimeZone { .. } => Some(TimeType::Zoned),
            Expr::BinaryOp { left, op: Op::Plus | Op::Minus, right }
                if matches!(without_parentheses(right), Expr::Interval(_)) =>
            {
                self.time_within(left, depth)
            }
            Expr::Case { conditions, else_result, .. } => {
                let results = conditions.iter().map(|when| &when.result);
                self.common(&Vec::from_iter(results.chain(else_result.as_deref())), depth)
            }
            Expr::Function(call) => match (name(call), arguments(call).as_slice()) {
                ("current_date" | "date" | "from_iso8601_date" | "last_day_of_month", _) => {
                    Some(TimeType::Date)
                }
                ("date_parse" | "localtimestamp", _) => Some(TimeType::Timestamp),
                ("current_timestamp" | "from_iso8601_timestamp" | "from_unixtime" | "now", _) => {
                    Some(TimeType::Zoned)
                }
                ("date_add" | "date_trunc", [.., time])
                | ("any_value" | "arbitrary" | "first_value" | "last_value", [time])
                | ("max" | "min", [time])
                | ("max_by" | "min_by" | "nullif", [time, _])
                | ("lag" | "lead", [time] | [time, _]) => self.time_within(time, depth),
                ("coalesce" | "greatest" | "least", all) | ("if", [_, all @ ..]) => {
                    self.common(all, depth)
                }
                _ => None,
            },
            _ => None,
        }
    }
}

fn string(expr: &Expr) -> Option<(Span, &str)> {
    match without_parentheses(expr) {
        Expr::Value(ValueWithSpan { value: Value::SingleQuotedString(text), span }) => {
            Some((span.start.column as usize..span.end.column as usize, text))
        }
        _ => None,
    }
}

/// Empty for a function of some schema.
fn name(call: &Function) -> &str {
    match call.name.0.as_slice() {
        [name] => name.as_ident().map_or("", |name| &name.value),
        _ => "",
    }
}

fn arguments(call: &Function) -> Vec<&Expr> {
    let FunctionArguments::List(list) = &call.args else { return Vec::new() };
    let values = list.args.iter().map(|argument| match argument {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(value)) => Some(value),
        _ => None,
    });
    values.collect::<Option<_>>().unwrap_or_default()
}
