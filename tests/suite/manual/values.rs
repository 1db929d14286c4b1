//! Writes Rust's constant expressions as content would.

use std::collections::BTreeMap;

use syn::{Expr, Lit, RangeLimits, Stmt, Type, UnOp};

/// The constants and functions of one file, by name.
pub(super) type Constants = BTreeMap<String, Expr>;

pub(super) fn last_expression(block: &syn::Block) -> Option<&Expr> {
    if let Some(Stmt::Expr(it, None)) = block.stmts.last() { Some(it) } else { None }
}

pub(super) fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|it| it.ident.to_string()).unwrap_or_default()
}

/// `None` if it is nothing that can be written shortly.
pub(super) fn written(value: &Expr, constants: &Constants) -> Option<String> {
    let list = |parts: &mut dyn Iterator<Item = &Expr>| {
        Some(format!(
            "({})",
            parts.map(|it| written(it, constants)).collect::<Option<Vec<_>>>()?.join(", ")
        ))
    };
    match value {
        Expr::Lit(it) => match &it.lit {
            Lit::Int(it) => Some(it.base10_digits().to_owned()),
            Lit::Float(it) => Some(it.base10_digits().trim_end_matches(".0").to_owned()),
            Lit::Bool(it) => Some(it.value.to_string()),
            Lit::Str(it) => Some(format!("{:?}", it.value())),
            _ => None,
        },
        Expr::Unary(it) if matches!(it.op, UnOp::Neg(_)) => {
            Some(format!("-{}", written(&it.expr, constants)?))
        }
        Expr::Tuple(it) => list(&mut it.elems.iter()),
        Expr::Array(it) => list(&mut it.elems.iter()),
        Expr::MethodCall(it) if it.method == "to_owned" || it.method == "into" => {
            written(&it.receiver, constants)
        }
        Expr::Path(it) => match (last_name(&it.path), it.path.segments.len()) {
            (name, _) if constants.contains_key(&name) => written(&constants[&name], constants),
            // A variant has a capital and then small letters.
            (name, 2)
                if name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase) =>
            {
                Some(name)
            }
            _ => None,
        },
        Expr::Call(call) => {
            let Expr::Path(function) = &*call.func else { return None };
            match (&*last_name(&function.path), call.args.first()) {
                ("Some" | "Self", Some(inner)) => written(inner, constants),
                ("Rgb", Some(Expr::Array(parts))) => {
                    let byte =
                        |it| Some(format!("{:02x}", written(it, constants)?.parse::<u8>().ok()?));
                    Some(format!(
                        "\"#{}\"",
                        parts.elems.iter().map(byte).collect::<Option<String>>()?
                    ))
                }
                (name, None) if function.path.segments.len() == 1 => {
                    written(constants.get(name)?, constants)
                }
                _ => None,
            }
        }
        _ => None,
    }
}

/// What `Default` gives for a number or a `bool`.
pub(super) fn zero_of(kind: &Type) -> Option<String> {
    let Type::Path(kind) = kind else { return None };
    match &*last_name(&kind.path) {
        "bool" => Some("false".to_owned()),
        "u8" | "u16" | "u32" | "u64" | "usize" | "i8" | "i16" | "i32" | "i64" | "f32" | "f64" => {
            Some("0".to_owned())
        }
        _ => None,
    }
}

/// As in "From 1 to 8."
pub(super) fn range(value: &Expr, constants: &Constants) -> Option<String> {
    let Expr::Range(range) = value else { return None };
    let [start, end] = [&range.start, &range.end].map(|it| written(it.as_ref()?, constants));
    matches!(range.limits, RangeLimits::Closed(_))
        .then_some(format!("From {} to {}.", start?, end?))
}
