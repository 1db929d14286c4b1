//! Compiles a script's file, and checks it for mistakes before it runs.

use std::sync::LazyLock;

use rhai::{AST, ASTNode, Engine, Expr, ImmutableString, ParseErrorType, Position, Stmt};
use tickrealm_content::{TextFault, prelude::*};
use tickrealm_core::prelude::*;

use super::{
    api,
    hooks::Hook,
    memory,
    review::literal,
    sandbox::{self, EXPRESSION_DEPTH},
};

pub(super) struct Script {
    pub(super) ast: AST,
    pub(super) temporaries: u64,
    hooks: [Option<Program>; Hook::ALL.len()],
}

/// The body of a hook, as a script of its own. Rhai reports an exceeded limit at the line of the outermost call, so
/// a hook called as a function from Rust would have no line number.
pub(super) struct Program {
    pub(super) parameters: Vec<ImmutableString>,
    pub(super) body: AST,
}

impl Program {
    fn of(hook: Hook, ast: &AST) -> Option<Self> {
        let function = ast.iter_fn_def().find(|it| it.name == hook.name())?;
        let span = function.body.start_position()..=function.body.end_position();
        let mut statements = Vec::new();
        ast.walk(&mut |path| {
            if let &[ASTNode::Stmt(outermost)] = path
                && span.contains(&outermost.position())
            {
                statements.push(outermost.clone());
            }
            true
        });
        let body = AST::new(statements, ast.shared_lib().clone());
        Some(Self { parameters: function.params.to_vec(), body })
    }
}

impl Script {
    pub(super) fn hook(&self, hook: Hook) -> Option<&Program> {
        self.hooks[hook as usize].as_ref()
    }

    pub(super) fn has(&self, hook: Hook) -> bool {
        self.hook(hook).is_some()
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
        if let Some(stray) = ast.statements().first() {
            let message = "a script holds only functions, and this is outside any".to_owned();
            return Err(TextFault::new(line_and_column(stray.position()), message));
        }
        Ok(Self {
            hooks: Hook::ALL.map(|hook| Program::of(hook, &ast)),
            temporaries: memory::max_temporaries(&ast),
            ast,
        })
    }

    fn check(&self, check: &mut Check) {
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
