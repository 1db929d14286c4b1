//! Finds mistakes in the use of a hook's parameters: entities, and the names of verbs and visits.

use std::collections::{BTreeMap, BTreeSet};

use rhai::{AST, ASTNode, Expr, FnCallExpr, Position, Stmt};
use tickrealm_content::Review;
use tickrealm_core::prelude::*;
use tickrealm_tiles::Visit;
use tickrealm_tiles::prelude::*;

use super::{
    hooks::Hook,
    source::{Script, line_and_column, walk},
};

/// A function's name, and one of its parameters.
type Parameter = (String, String);

/// A script's functions, by where their bodies start.
struct Functions(BTreeMap<Position, (String, Vec<String>)>);

impl Functions {
    fn of(ast: &AST) -> Self {
        let functions = ast.iter_fn_def().map(|it| {
            let parameters = it.params.iter().map(ToString::to_string).collect();
            (it.body.start_position(), (it.name.to_string(), parameters))
        });
        Self(functions.collect())
    }

    fn around(&self, at: Position) -> Option<&(String, Vec<String>)> {
        self.0.range(..=at).next_back().map(|it| it.1)
    }

    /// The parameter that `expression` would be, if it is a plain variable.
    fn parameter(&self, expression: &Expr) -> Option<Parameter> {
        let Expr::Variable(variable, _, at) = expression else { return None };
        Some((self.around(*at)?.0.clone(), variable.1.to_string()))
    }
}

fn call_at<'a>(path: &[ASTNode<'a>]) -> Option<&'a FnCallExpr> {
    match path.last()? {
        ASTNode::Expr(Expr::FnCall(call, _)) | ASTNode::Stmt(Stmt::FnCall(call, _)) => Some(call),
        _ => None,
    }
}

/// Finds the parameters that hold entities: the first two of each hook, and any that those are passed on to.
fn entity_parameters(ast: &AST, functions: &Functions) -> BTreeSet<Parameter> {
    let by_name: BTreeMap<_, _> = functions.0.values().map(|it| (it.0.as_str(), &it.1)).collect();
    let (mut passed, mut shadowed) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
    walk(ast, &mut |path| {
        let declared = match path.last() {
            Some(ASTNode::Stmt(Stmt::Var(it, ..))) => Some(&it.0),
            Some(ASTNode::Stmt(Stmt::For(it, _))) => Some(&it.0),
            _ => None,
        };
        let local = declared.and_then(|it| Some((functions.around(it.pos)?.0.clone(), &it.name)));
        shadowed.extend(local.map(|(function, name)| (function, name.to_string())));
        if let Some(call) = call_at(path)
            && let Some(parameters) = by_name.get(call.name.as_str())
        {
            for (argument, parameter) in call.args.iter().zip(*parameters) {
                let to = (call.name.to_string(), parameter.clone());
                functions
                    .parameter(argument)
                    .inspect(|it| passed.entry(it.clone()).or_default().push(to));
            }
        }
    });
    let hooks = functions.0.values().filter(|it| it.0.starts_with("on_"));
    let mut due: Vec<_> = hooks
        .flat_map(|(name, all)| {
            all.iter()
                .take(if name == Hook::Run.name() { 1 } else { 2 })
                .map(|it| (name.clone(), it.clone()))
        })
        .collect();
    let mut found = BTreeSet::new();
    while let Some(parameter) = due.pop() {
        if !shadowed.contains(&parameter) {
            due.extend(passed.remove(&parameter).unwrap_or_default());
            found.insert(parameter);
        }
    }
    found
}

/// Reports `player.name` where `player.name()` was meant. The first reads a stored value and gives `()`. `names`
/// are the names of the functions that entities have.
pub(super) fn review_properties(
    review: &mut Review,
    id: Id<Script>,
    ast: &AST,
    names: &BTreeSet<String>,
) {
    let functions = Functions::of(ast);
    let (entity_parameters, mut read, mut stored) =
        (entity_parameters(ast, &functions), Vec::new(), BTreeMap::new());
    walk(ast, &mut |path| {
        let [outer @ .., ASTNode::Expr(whole @ Expr::Dot(dot, ..))] = path else { return };
        let first = match &dot.rhs {
            Expr::Dot(rest, ..) | Expr::Index(rest, ..) => &rest.lhs,
            only => only,
        };
        let is_entity =
            functions.parameter(&dot.lhs).is_some_and(|it| entity_parameters.contains(&it));
        let Expr::Property(property, at) = first else { return };
        let name = property.2.to_string();
        let is_assigned = matches!(outer.last(), Some(ASTNode::Stmt(Stmt::Assignment(it))) if std::ptr::eq(&it.1.lhs, *whole));
        match is_entity && names.contains(&name) {
            true if is_assigned => _ = stored.insert(name, *at),
            true => read.push((name, *at)),
            false => {}
        }
    });
    if let Some(&at) = stored.get("health") {
        let message = "`.health` is a stored value, and setting it does not change the health";
        let help = "use `Heal` or `Damage`, or write `[\"health\"]` if you mean the value";
        review.report(review.place_in_file(id, line_and_column(at)), message, help);
    }
    for (name, at) in read.into_iter().filter(|it| !stored.contains_key(&it.0)) {
        let message = format!("`.{name}` reads a stored value, and does not call the function");
        let help = format!("write `.{name}()`, or `[\"{name}\"]` if you mean the value");
        review.report(review.place_in_file(id, line_and_column(at)), message, help);
    }
}

/// Reports a hook's verb or visit parameter being compared with a name that it can never have.
pub(super) fn review_comparisons(review: &mut Review, id: Id<Script>, ast: &AST) {
    let functions = Functions::of(ast);
    let verbs: Vec<_> = review.world().resource::<Verbs>().names().collect();
    let visits = [Visit::Enter, Visit::Stay, Visit::Leave].map(Visit::name);
    walk(ast, &mut |path| {
        let Some(call) = call_at(path).filter(|it| matches!(it.name.as_str(), "==" | "!=")) else {
            return;
        };
        if let [Expr::Variable(variable, ..), Expr::StringConstant(text, at)] = &call.args[..]
            && let Some((hook, parameters)) = functions.around(*at)
            && parameters.get(2).is_some_and(|it| it == variable.1.as_str())
        {
            let place = || review.place_in_file(id, line_and_column(*at));
            if hook == Hook::Interact.name() && !verbs.contains(&text.as_str()) {
                review.one_of(place(), "verb", text, &verbs);
            } else if hook == Hook::Trigger.name() && !visits.contains(&text.as_str()) {
                review.one_of(place(), "visit", text, &visits);
            }
        }
    });
}
