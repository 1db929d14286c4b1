//! Compiles a script's file, and checks it for mistakes before it runs.

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock, Mutex, PoisonError},
};

use rhai::{AST, ASTNode, Engine, Expr, ImmutableString, ParseErrorType, Position, Stmt};
use tickrealm_content::{TextFault, prelude::*};
use tickrealm_core::prelude::*;

use super::{
    api,
    hooks::Hook,
    memory, modules,
    review::literal,
    sandbox::{self, EXPRESSION_DEPTH},
};

pub(super) struct Script {
    pub(super) ast: AST,
    pub(super) temporaries: u64,
    hooks: [Option<Arc<Program>>; Hook::ALL.len()],
    /// The other functions that `RunScript` has called.
    others: Mutex<BTreeMap<String, Arc<Program>>>,
}

/// The body of a hook, as a script of its own. Rhai reports an exceeded limit at the line of the outermost call, so
/// a hook called as a function from Rust would have no line number.
pub(super) struct Program {
    pub(super) parameters: Vec<ImmutableString>,
    pub(super) body: AST,
}

impl Program {
    fn of(name: &str, ast: &AST) -> Option<Arc<Self>> {
        let function = ast.iter_fn_def().find(|it| it.name == name)?;
        let span = function.body.start_position()..=function.body.end_position();
        // These are the imports.
        let mut statements = ast.statements().to_vec();
        ast.walk(&mut |path| {
            if let &[ASTNode::Stmt(outermost)] = path
                && span.contains(&outermost.position())
            {
                statements.push(outermost.clone());
            }
            true
        });
        let body = AST::new(statements, ast.shared_lib().clone());
        Some(Arc::new(Self { parameters: function.params.to_vec(), body }))
    }
}

impl Script {
    /// The function `name`, or else that of `hook`.
    pub(super) fn program(&self, hook: Hook, name: Option<&str>) -> Option<Arc<Program>> {
        let Some(name) = name else { return self.hooks[hook as usize].clone() };
        let mut others = self.others.lock().unwrap_or_else(PoisonError::into_inner);
        if !others.contains_key(name) {
            others.insert(name.to_owned(), Program::of(name, &self.ast)?);
        }
        others.get(name).cloned()
    }

    pub(super) fn has_function(&self, name: &str) -> bool {
        self.ast.iter_fn_def().any(|it| it.name == name)
    }

    pub(super) fn has(&self, hook: Hook) -> bool {
        self.hooks[hook as usize].is_some()
    }
}

/// Visits each node. The visitor gets the node's ancestors, followed by the node itself.
pub(super) fn walk(ast: &AST, visit: &mut dyn FnMut(&[ASTNode])) {
    ast.walk(&mut |path| {
        visit(path);
        true
    });
}

pub(super) fn line_and_column(at: Position) -> (usize, usize) {
    (at.line().unwrap_or(1), at.position().unwrap_or(1))
}

impl ContentKind for Script {
    const NAME: &str = "script";
}

impl TextFile for Script {
    const EXTENSION: &str = "rhai";

    fn parse(text: &str) -> Result<Self, TextFault> {
        static COMPILER: LazyLock<Engine> = LazyLock::new(sandbox::engine);
        let ast = COMPILER.compile(text).map_err(|error| {
            let message = match error.err_type() {
                ParseErrorType::ExprTooDeep => {
                    format!("nested deeper than the limit of {} steps", EXPRESSION_DEPTH.1)
                }
                other => other.to_string(),
            };
            TextFault::new(line_and_column(error.position()), message)
        })?;
        let mut nested_import = None;
        walk(&ast, &mut |path| {
            if let [.., ASTNode::Stmt(Stmt::Import(_, at))] = path
                && ast.statements().iter().all(|it| it.position() != *at)
            {
                nested_import.get_or_insert(*at);
            }
        });
        if let Some(at) = nested_import {
            return Err(TextFault::new(
                line_and_column(at),
                "`import` goes at the top of the script, outside any function",
            ));
        }
        if let Some(stray) = ast.statements().iter().find(|it| modules::imported_path(it).is_none())
        {
            let message =
                "a script holds only functions and imports, and this is outside any function"
                    .to_owned();
            return Err(TextFault::new(line_and_column(stray.position()), message));
        }
        Ok(Self {
            hooks: Hook::ALL.map(|hook| Program::of(hook.name(), &ast)),
            others: Mutex::default(),
            temporaries: memory::max_temporaries(&ast),
            ast,
        })
    }

    fn check(&self, check: &mut Check) {
        modules::check_imports(&self.ast, check);
        let names = Hook::ALL.map(Hook::name);
        for function in self.ast.iter_fn_def().filter(|it| it.name.starts_with("on_")) {
            let Some(hook) = Hook::ALL.into_iter().find(|hook| function.name == hook.name()) else {
                let hooks = names.join(", ");
                check.fail(
                    &function.name,
                    format!("`{}` is no hook; they are {hooks}", function.name),
                );
                check.suggest("give it one of those names, or one that does not start with `on_`");
                continue;
            };
            if function.params.len() > hook.parameters().len() {
                let given = hook.parameters().join(", ");
                check.fail(hook.name(), format!("`{}` is given only ({given})", hook.name()));
            }
        }

        let own = self.ast.iter_fn_def().map(|it| it.name.as_str());
        let words = api::words(check.content()).map(|(name, _)| name as &str);
        let known: Vec<_> = words.chain(["E", "PI"]).chain(own).collect();
        walk(&self.ast, &mut |path| {
            if let Some(
                ASTNode::Expr(Expr::FnCall(call, at) | Expr::MethodCall(call, at))
                | ASTNode::Stmt(Stmt::FnCall(call, at)),
            ) = path.last()
                && call.name.starts_with(char::is_uppercase)
                && call.namespace.is_empty()
            {
                check.one_of_at(line_and_column(*at), "word", &call.name, &known);
            }
        });
        if check.is_extracting() {
            walk(&self.ast, &mut |path| mark_texts(path.last(), check));
        }
    }
}

/// Marks the texts that a call of `tr`, or of an effect, has written out.
fn mark_texts(node: Option<&ASTNode>, check: &mut Check) {
    let (name, arguments) = match node {
        Some(ASTNode::Expr(Expr::MethodCall(call, _))) => (&call.name, &call.args[..]),
        Some(ASTNode::Expr(Expr::FnCall(call, _)) | ASTNode::Stmt(Stmt::FnCall(call, _))) => {
            (&call.name, call.args.get(usize::from(call.name != "tr")..).unwrap_or_default())
        }
        _ => return,
    };
    match (name.as_str(), arguments) {
        ("tr", [Expr::StringConstant(one, _), Expr::StringConstant(many, _), ..]) => {
            check.translatable(Phrase::new(one.to_string()).with_plural(many.to_string()));
        }
        ("tr", [Expr::StringConstant(text, _), ..]) => check.translatable(text),
        _ => {
            let values: Option<Vec<_>> = arguments.iter().map(literal).collect();
            let effect = values.and_then(|it| check.content().effect(name, &it).ok());
            effect.inspect(|it| it.check(check));
        }
    }
}
