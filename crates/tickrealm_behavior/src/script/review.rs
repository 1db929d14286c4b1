//! Finds mistakes in scripts: calls that are sure to fail, and code that is never run.

use std::collections::{BTreeMap, BTreeSet};

use rhai::{AST, ASTNode, Expr, FnCallExpr, Stmt};
use serde_json::Value;
use tickrealm_content::{Review, prelude::*};
use tickrealm_core::{DeclaredActions, prelude::*};
use tickrealm_tiles::{Search, prelude::*};

use super::{
    ScriptSection, api,
    hooks::Hook,
    modules, reach,
    sandbox::UNAVAILABLE,
    source::{Script, line_and_column, walk},
    variables::{review_comparisons, review_properties},
};
use crate::ScriptSettings;

/// Rhai's built-in functions that its function metadata does not list.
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

/// How many arguments each function may be given.
type Functions = BTreeMap<String, BTreeSet<usize>>;

pub(super) fn review_scripts(review: &mut Review) {
    let content = review.content();
    let engine = api::engine(content, review.world().resource::<ScriptSettings>());
    let (mut offered, mut of_entities) = (Functions::new(), BTreeSet::new());
    let listed = engine.collect_fn_metadata(
        None,
        |it| Some((it.metadata.name.to_string(), it.metadata.param_types.to_vec())),
        true,
    );
    for (name, parameters) in listed {
        if parameters.first() == Some(&std::any::TypeId::of::<api::EntityHandle>()) {
            of_entities.insert(name.clone());
        }
        offered.entry(name).or_default().insert(parameters.len());
    }
    for (_, data) in content.iter::<KeyValues>() {
        data.keys().for_each(|key| _ = of_entities.remove(key));
    }
    // A script may well store a value under the name of a term.
    reach::terms(content).for_each(|(name, _)| _ = of_entities.remove(name));
    of_entities.remove("owner");
    for id in review.ids::<Script>() {
        let Some(Script { ast, .. }) = content.file(id) else { continue };
        let called = review_calls(review, id, ast, &offered);
        review_hooks(review, id, ast, &called);
        review_properties(review, id, ast, &of_entities);
        review_comparisons(review, id, ast);
    }
    review_uses(review);
}

/// Reports calls that are sure to fail, and returns the names of all functions that are called.
fn review_calls(
    review: &mut Review,
    id: Id<Script>,
    ast: &AST,
    offered: &Functions,
) -> BTreeSet<String> {
    let (mut own, mut called) = (Functions::new(), BTreeSet::new());
    for function in ast.iter_fn_def() {
        own.entry(function.name.to_string()).or_default().insert(function.params.len());
    }
    walk(ast, &mut |path| {
        let (call, at, is_method) = match path.last() {
            Some(ASTNode::Expr(Expr::MethodCall(call, at))) => (call, at, true),
            Some(ASTNode::Expr(Expr::FnCall(call, at)) | ASTNode::Stmt(Stmt::FnCall(call, at))) => {
                (call, at, false)
            }
            // A function can be passed by its name.
            Some(ASTNode::Expr(Expr::Variable(it, ..))) => {
                called.insert(it.1.to_string());
                return;
            }
            _ => return,
        };
        called.insert(call.name.to_string());
        let error = match call.namespace.is_empty() {
            true => call_error(review, call, is_method, [&own, offered]),
            false => imported_call_error(review, ast, call),
        };
        if let Some((message, help)) = error {
            review.report(review.place_in_file(id, line_and_column(*at)), message, help);
        }
    });
    called
}

fn imported_call_error(
    review: &mut Review,
    ast: &AST,
    call: &FnCallExpr,
) -> Option<(String, String)> {
    let has_alias = |it: &&Stmt| matches!(it, Stmt::Import(import, _) if import.1.name == call.namespace.root());
    let (path, _) = modules::imported_path(ast.statements().iter().find(has_alias)?)?;
    let module = &review.content().file::<Script>(review.content().id(path)?)?.ast;
    let fits =
        module.iter_fn_def().any(|it| it.name == call.name && it.params.len() == call.args.len());
    let known: Vec<_> =
        module.iter_fn_def().map(|it| it.name.as_str()).filter(|&it| it != call.name).collect();
    let message =
        format!("{path} has no function `{}` that takes {} arguments", call.name, call.args.len());
    (!fits).then(|| (message, review.suggestion(&call.name, &known, "define it there")))
}

fn call_error(
    review: &mut Review,
    call: &FnCallExpr,
    is_method: bool,
    [own, offered]: [&Functions; 2],
) -> Option<(String, String)> {
    let name = call.name.as_str();
    if !name.starts_with(char::is_lowercase) {
        let values: Vec<_> = call.args.iter().skip(usize::from(!is_method)).map(literal).collect();
        let is_exact = values.iter().all(Option::is_some);
        // Arguments that are not literals are assumed to be 1, since most are counts. An id given as a literal must
        // exist either way.
        let values: Vec<_> = values.into_iter().map(|it| it.unwrap_or(1.into())).collect();
        let why = argument_error(review.content(), name, &values)
            .filter(|it| is_exact || it.contains("unknown "))?;
        return Some((why, "give it the ids and values that it takes in content".to_owned()));
    } else if let ("act", Some(Expr::StringConstant(action, _))) =
        (name, call.args.get(usize::from(!is_method)))
        && !own.contains_key(name)
    {
        let known: Vec<_> = review.world().resource::<DeclaredActions>().names().collect();
        let help = || format!("the actions are {}", known.join(", "));
        return (!known.contains(&action.as_str())).then(|| {
            (format!("unknown action `{action}`"), review.suggestion(action, &known, &help()))
        });
    } else if let Some(Expr::StringConstant(argument, _)) = call.args.last()
        && !own.contains_key(name)
        && let Err(why) = review.content().check_term(name, argument)
    {
        return Some((why, "give it an id that content defines".to_owned()));
    } else if let ("after", Some(Expr::StringConstant(function, _))) =
        (name, call.args.get(1 + usize::from(!is_method)))
        && !own.contains_key(name)
        && !own.contains_key(function.as_str())
    {
        let help = review.suggestion(
            function,
            &Vec::from_iter(own.keys().map(String::as_str)),
            "define it in this file",
        );
        return Some((format!("unknown function `{function}`"), help));
    } else if let ("find", Some(search @ Value::Object(_))) =
        (name, call.args.last().and_then(literal))
        && !own.contains_key(name)
        && let Err(why) = review.content().read_argument::<Search>(&search)
    {
        return Some((format!("`find`: {why}"), "give it the fields of a search".to_owned()));
    } else if BUILT_IN.contains(&name) {
        return None;
    } else if let Some((_, instead)) =
        UNAVAILABLE.iter().find(|it| it.0 == name && !own.contains_key(name))
    {
        return Some((format!("scripts have no `{name}`"), (*instead).to_owned()));
    }
    // In a method call, a function defined by the script does not get the receiver as an argument.
    let subject = usize::from(is_method);
    let counts = offered.get(name).into_iter().flatten().filter_map(|it| it.checked_sub(subject));
    let counts: BTreeSet<_> = counts.chain(own.get(name).into_iter().flatten().copied()).collect();
    if !own.contains_key(name) && !offered.contains_key(name) {
        let known: Vec<_> =
            own.keys().chain(offered.keys()).map(String::as_str).chain(BUILT_IN).collect();
        let help = review.suggestion(name, &known, "define it in this file");
        Some((format!("unknown function `{name}`"), help))
    } else if !counts.contains(&call.args.len()) {
        let help = match counts.iter().map(usize::to_string).collect::<Vec<_>>().join(" or ") {
            none if none.is_empty() => format!("call it as `{name}(…)`, with nothing before it"),
            counts => format!("give it {counts}"),
        };
        Some((format!("`{name}` does not take {} arguments", call.args.len()), help))
    } else {
        None
    }
}

/// Reports functions that are never called and whose names look like misspelled hooks.
fn review_hooks(review: &mut Review, id: Id<Script>, ast: &AST, called: &BTreeSet<String>) {
    let bare = |name: &str| name.to_lowercase().replace('_', "");
    for function in ast
        .iter_fn_def()
        .filter(|it| !it.name.starts_with("on_") && !called.contains(it.name.as_str()))
    {
        let name = bare(&function.name);
        let is_meant = |hook: &&str| bare(hook) == name || bare(hook) == format!("on{name}");
        let hooks = Hook::ALL.map(Hook::name);
        let looks_like_hook = function.name.get(2..).is_some_and(|rest| {
            name.starts_with("on") && rest.starts_with(|it: char| it.is_uppercase() || it == '_')
        });
        let help = match hooks.into_iter().find(is_meant) {
            Some(hook) => format!("did you mean `{hook}`?"),
            None if looks_like_hook => format!("the hooks are {}", hooks.join(", ")),
            None => continue,
        };
        let place = review.place_in_file(id, line_and_column(function.body.start_position()));
        review.report(
            place,
            format!("`{}` is no hook, so it is never called", function.name),
            help,
        );
    }
}

/// Reports scripts that nothing uses, and hooks that are missing or can never be called.
fn review_uses(review: &mut Review) {
    let (content, runs) = (review.content(), review.mentions(api::RUN_SCRIPT));
    let has = |id, hook| content.file::<Script>(id).is_some_and(|it| it.has(hook));
    let mut used: BTreeSet<_> = content.iter::<ScriptSection>().map(|it| it.1.0).collect();
    for (run, id) in runs.iter().filter_map(|it| Some((it, content.id::<Script>(it.string?)?))) {
        used.insert(id);
        if run.second.is_none_or(|it| it == ")") && !has(id, Hook::Run) {
            let message = format!("{} has no `on_run` to call", content.id_text(id));
            review.report(run.place, message, "give it `fn on_run(subject)`");
        }
    }
    let scripts = review.ids::<Script>().filter_map(|id| content.file(id));
    used.extend(scripts.flat_map(|it| modules::imports(&it.ast, content)));
    let may_run_any = runs.iter().any(|it| it.string.is_none());
    for id in review.ids::<Script>().filter(|id| !used.contains(id) && !may_run_any) {
        let help =
            format!("give a blueprint `script: {:?}`, or use `RunScript`", content.id_text(id));
        review.report(review.place_in_file(id, (1, 1)), "nothing uses this script", help);
    }

    let having = |field| -> BTreeSet<Id<Blueprint>> {
        review.mentions(field).iter().filter_map(|it| it.owner()).collect()
    };
    let (volumes, fighters, blueprints_without_verbs) =
        (having("volume"), having("combat"), Verbs::blueprints_without_verbs(review.world()));
    let fights =
        |id| fighters.contains(&id) || matches!(content.group_of(id), Some("mobs" | "players"));
    let needs: [(_, _, &dyn Fn(Id<Blueprint>) -> bool); 4] = [
        (Hook::Trigger, "a `volume`", &|id| volumes.contains(&id)),
        (Hook::Hit, "`combat`", &fights),
        (Hook::Death, "`combat`", &fights),
        (Hook::Interact, "a `use_verb`", &|id| !blueprints_without_verbs.contains(&id)),
    ];
    for (hook, need, is_met) in needs {
        // Blueprints may share a script and each use only some of its hooks.
        let scripted = || content.iter::<ScriptSection>().map(|(id, it)| (id, it.0));
        let called: BTreeSet<_> = scripted().filter(|it| is_met(it.0)).map(|it| it.1).collect();
        for (id, script) in scripted().filter(|it| has(it.1, hook) && !called.contains(&it.1)) {
            let message =
                format!("`{}` of {} is never called", hook.name(), content.id_text(script));
            review.report(
                review.place(id, &["script"]),
                message,
                format!("give this blueprint {need}"),
            );
        }
    }
}

pub(super) fn literal(argument: &Expr) -> Option<Value> {
    match argument {
        Expr::StringConstant(text, _) => Some(text.as_str().into()),
        Expr::IntegerConstant(number, _) => Some((*number).into()),
        Expr::BoolConstant(truth, _) => Some((*truth).into()),
        Expr::Array(all, _) => all.iter().map(literal).collect::<Option<_>>().map(Value::Array),
        Expr::Map(map, _) => {
            let entries = map.0.iter().map(|(key, it)| Some((key.name.to_string(), literal(it)?)));
            entries.collect::<Option<_>>().map(Value::Object)
        }
        _ => None,
    }
}

fn argument_error(content: &Content, word: &str, values: &[Value]) -> Option<String> {
    if content.effect_names().any(|it| it == word) {
        content.effect(word, values).err().map(|it| it.to_string())
    } else if content.condition_names().any(|it| it == word) {
        content.condition(word, values).err().map(|it| it.to_string())
    } else {
        None
    }
}
