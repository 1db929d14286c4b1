//! Lets a script import another: `import "shared/dice.rhai" as dice;`

use std::{
    collections::BTreeMap,
    sync::{Mutex, PoisonError},
};

use rhai::{AST, Engine, Expr, Module, ModuleResolver, Position, Scope, Shared, Stmt};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use super::{Script, call::with_call, sandbox::ScriptResult, source::line_and_column};

/// The longest chain of scripts that import each other.
const MAX_DEPTH: usize = 8;

/// The path that `statement` imports, if it is an import of a path in quotes.
pub(super) fn imported_path(statement: &Stmt) -> Option<(&str, Position)> {
    let Stmt::Import(import, _) = statement else { return None };
    let Expr::StringConstant(path, at) = &import.0 else { return None };
    Some((path, *at))
}

/// The scripts that `ast` imports itself.
pub(super) fn imports<'a>(
    ast: &'a AST,
    content: &'a Content,
) -> impl Iterator<Item = Id<Script>> + 'a {
    ast.statements().iter().filter_map(|it| content.id(imported_path(it)?.0))
}

/// `script` and all that it imports, directly or not. `None` if they go round in a circle, or nest too deep.
pub(super) fn with_imports(script: Id<Script>, content: &Content) -> Option<Vec<Id<Script>>> {
    let (mut all, mut level) = (vec![script], vec![script]);
    for _ in 0..MAX_DEPTH {
        level = level
            .iter()
            .filter_map(|&id| content.file(id))
            .flat_map(|it| imports(&it.ast, content))
            .collect();
        level.sort_unstable();
        level.dedup();
        all.extend(&level);
    }
    level.is_empty().then_some(all)
}

pub(super) fn check_imports(ast: &AST, check: &mut Check) {
    let content = check.content();
    let Some(first) = ast.statements().iter().find_map(imported_path) else { return };
    let known = content.ids::<Script>();
    for (path, at) in ast.statements().iter().filter_map(imported_path) {
        check.one_of_at(line_and_column(at), "script", path, &known);
    }
    if check.id().is_some_and(|id| with_imports(id, content).is_none()) {
        check.fail(
            first.0,
            format!("scripts import each other in a circle, or over {MAX_DEPTH} deep"),
        );
        check.suggest("move what they share into a script of its own");
    }
}

/// Turns each script into a module the first time that it is imported.
#[derive(Default)]
pub(super) struct Modules(Mutex<BTreeMap<String, Shared<Module>>>);

impl ModuleResolver for Modules {
    fn resolve(
        &self,
        engine: &Engine,
        _: Option<&str>,
        path: &str,
        _: Position,
    ) -> ScriptResult<Shared<Module>> {
        let made = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(module) = made().get(path) {
            return Ok(module.clone());
        }
        let (content, operations) =
            with_call(|world, call| (world.resource::<Content>().clone(), call.operations));
        let script = content.id::<Script>(path).and_then(|id| content.file(id));
        let mut ast = script.ok_or("there is no such script")?.ast.clone();
        let module = Module::eval_ast_as_new(Scope::new(), ast.set_source(path), engine)?;
        // A call must cost the same whether or not it was the first.
        with_call(|_, call| call.operations = operations);
        Ok(made().entry(path.to_owned()).or_insert(module.into()).clone())
    }
}
