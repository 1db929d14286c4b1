//! Finds calls in scripts that are sure to fail when they are come to.

use rhai::{ASTNode, Expr, Stmt};
use serde_json::Value;
use tickrealm_content::{Review, prelude::*};

use super::{
    api,
    source::{Script, line_and_column},
};
use crate::ScriptSettings;

/// Functions that Rhai has without listing them.
const BUILT_IN: [&str; 10] = [
    "call",
    "contains",
    "curry",
    "debug",
    "eval",
    "is_def_fn",
    "is_def_var",
    "is_shared",
    "print",
    "type_of",
];

pub(super) fn review_scripts(review: &mut Review) {
    let content = review.content();
    let engine = api::engine(content, review.world().resource::<ScriptSettings>());
    let offered = engine.collect_fn_metadata(None, |it| Some(it.metadata.name.to_string()), true);
    for id in review.ids::<Script>() {
        let Some(Script { ast, .. }) = content.file(id) else { continue };
        let own = ast.iter_fn_def().map(|it| it.name.as_str());
        let known: Vec<_> = offered.iter().map(String::as_str).chain(own).chain(BUILT_IN).collect();
        ast.walk(&mut |path| {
            let (call, at, subjects) = match path.last() {
                Some(ASTNode::Expr(Expr::MethodCall(call, at))) => (call, at, 0),
                Some(
                    ASTNode::Expr(Expr::FnCall(call, at)) | ASTNode::Stmt(Stmt::FnCall(call, at)),
                ) => (call, at, 1),
                _ => return true,
            };
            let (name, place) =
                (call.name.as_str(), review.place_in_file(id, line_and_column(*at)));
            let values: Option<Vec<_>> = call.args.iter().skip(subjects).map(literal).collect();
            if name.starts_with(char::is_lowercase) {
                review.one_of(place, "function", name, &known);
            } else if let Some(why) = values.and_then(|values| misuse(content, name, &values)) {
                review.report(place, why, "give it the ids and values that it takes in content");
            }
            true
        });
    }
}

fn literal(argument: &Expr) -> Option<Value> {
    match argument {
        Expr::StringConstant(text, _) => Some(text.as_str().into()),
        Expr::IntegerConstant(number, _) => Some((*number).into()),
        Expr::BoolConstant(truth, _) => Some((*truth).into()),
        _ => None,
    }
}

fn misuse(content: &Content, word: &str, values: &[Value]) -> Option<String> {
    if content.effect_names().any(|it| it == word) {
        content.effect(word, values).err().map(|it| it.to_string())
    } else if content.condition_names().any(|it| it == word) {
        content.condition(word, values).err().map(|it| it.to_string())
    } else {
        None
    }
}
