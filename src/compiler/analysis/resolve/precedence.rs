//! Decides when parentheses can be left out of a digest.
//!
//! `sqlparser` does not always group operators as PostgreSQL does. Where it has, the tree is the
//! meaning and parentheses add nothing. Where it has not, they all stay in the digest, so only the
//! very same run of operators and parentheses can match.

use sqlparser::ast::{BinaryOperator, CastKind, Expr, InTarget, UnaryOperator};

/// PostgreSQL's levels, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Or,
    And,
    Not,
    Is,
    Comparison,
    Pattern,
    Other,
    Sum,
    Product,
    Power,
    TimeZone,
    Collate,
    Sign,
    Cast,
    Subscript,
}

/// An operator with the operands that no bracket of its own encloses.
struct Operator<'a> {
    /// `None` if PostgreSQL has no such operator.
    level: Option<Level>,
    left: Option<&'a Expr>,
    right: [Option<&'a Expr>; 2],
}

/// Whether PostgreSQL groups the run of operators at the top of `expr` as the tree does.
pub(super) fn agrees(expr: &Expr) -> bool {
    if !is_operator(expr) {
        return true;
    }
    let mut queue = vec![expr];
    while let Some(expr) = queue.pop() {
        if let Expr::Nested(inner) = expr {
            queue.push(inner);
        }
        let Some(Operator { level, left, right }) = operator(expr) else { continue };
        let Some(level) = level else { return false };
        let fits = |operand: &Expr, fits: fn(&Level, &Level) -> bool| {
            operator(operand).is_none_or(|it| it.level.is_some_and(|it| fits(&it, &level)))
        };
        // A prefix operator may repeat, as in `NOT NOT a`; all others group to the left.
        let on_right = if left.is_some() { Level::gt } else { Level::ge };
        let right = right.into_iter().flatten();
        if !left.is_none_or(|it| fits(it, Level::ge)) || !right.clone().all(|it| fits(it, on_right))
        {
            return false;
        }
        queue.extend(left.into_iter().chain(right));
        queue.extend(enclosed(expr));
    }
    true
}

pub(super) fn is_operator(expr: &Expr) -> bool {
    matches!(expr, Expr::Nested(_)) || operator(expr).is_some()
}

/// Operands inside the operator's own brackets. They share its verdict, so they are checked too.
fn enclosed(expr: &Expr) -> Vec<&Expr> {
    match expr {
        Expr::In { target: InTarget::List(list), .. } => list.iter().collect(),
        Expr::In { target: InTarget::Unnest(inner), .. }
        | Expr::AnyOp { right: inner, .. }
        | Expr::AllOp { right: inner, .. } => vec![inner],
        _ => Vec::new(),
    }
}

fn operator(expr: &Expr) -> Option<Operator<'_>> {
    let postfix = |level, left| Operator { level: Some(level), left: Some(left), right: [None; 2] };
    let infix = |level, left, right, third| Operator {
        level,
        left: Some(left),
        right: [Some(right), third],
    };
    Some(match expr {
        Expr::BinaryOp { left, op, right } => infix(binary(op), &**left, &**right, None),
        Expr::AnyOp { left, compare_op: op, .. } | Expr::AllOp { left, compare_op: op, .. } => {
            Operator { level: binary(op), left: Some(left), right: [None; 2] }
        }
        Expr::UnaryOp { op, expr } => {
            let level = match op {
                UnaryOperator::Not => Level::Not,
                UnaryOperator::Plus | UnaryOperator::Minus => Level::Sign,
                _ => Level::Other,
            };
            Operator { level: Some(level), left: None, right: [Some(expr), None] }
        }
        Expr::IsFalse(expr)
        | Expr::IsNotFalse(expr)
        | Expr::IsTrue(expr)
        | Expr::IsNotTrue(expr)
        | Expr::IsNull(expr)
        | Expr::IsNotNull(expr)
        | Expr::IsUnknown(expr)
        | Expr::IsNotUnknown(expr)
        | Expr::IsJson { expr, .. }
        | Expr::IsNormalized { expr, .. } => postfix(Level::Is, &**expr),
        Expr::IsDistinctFrom(left, right) | Expr::IsNotDistinctFrom(left, right) => {
            infix(Some(Level::Is), left, right, None)
        }
        Expr::In { expr, .. } => postfix(Level::Pattern, expr),
        Expr::Between { expr, low, high, .. } => infix(Some(Level::Pattern), expr, low, Some(high)),
        Expr::Like { expr, pattern, escape_char, .. }
        | Expr::ILike { expr, pattern, escape_char, .. }
        | Expr::SimilarTo { expr, pattern, escape_char, .. } => {
            infix(Some(Level::Pattern), expr, pattern, escape_char.as_deref())
        }
        Expr::AtTimeZone { timestamp, time_zone } => {
            infix(Some(Level::TimeZone), timestamp, time_zone, None)
        }
        Expr::Collate { expr, .. } => postfix(Level::Collate, expr),
        Expr::Cast { kind: CastKind::DoubleColon, expr, .. } => postfix(Level::Cast, expr),
        // `(a[1])[2]` is not `a[1][2]`, but the tree keeps those apart without parentheses too.
        Expr::CompoundFieldAccess { root, .. } if operator(root).is_some() => {
            postfix(Level::Subscript, root)
        }
        Expr::Interval(interval) if !matches!(*interval.value, Expr::Value(_)) => {
            Operator { level: None, left: None, right: [Some(&interval.value), None] }
        }
        Expr::RLike { .. } | Expr::MemberOf(_) | Expr::Prior(_) | Expr::OuterJoin(_) => {
            Operator { level: None, left: None, right: [None; 2] }
        }
        _ => return None,
    })
}

fn binary(operator: &BinaryOperator) -> Option<Level> {
    use BinaryOperator as Op;
    Some(match operator {
        Op::Or => Level::Or,
        Op::And => Level::And,
        Op::Eq | Op::NotEq | Op::Lt | Op::LtEq | Op::Gt | Op::GtEq => Level::Comparison,
        Op::Custom(_)
        | Op::StringConcat
        | Op::PGRegexMatch
        | Op::PGRegexIMatch
        | Op::PGRegexNotMatch
        | Op::PGRegexNotIMatch
        | Op::PGCustomBinaryOperator(_) => Level::Other,
        Op::Plus | Op::Minus => Level::Sum,
        Op::Multiply | Op::Divide | Op::Modulo => Level::Product,
        Op::PGExp => Level::Power,
        _ => return None,
    })
}
