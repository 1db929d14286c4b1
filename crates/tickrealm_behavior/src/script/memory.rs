//! Limits the memory of one call. Rhai limits the size of each value but not the total, and does not report frees.
//!
//! So usage is estimated with two upper bounds, and a call is stopped only when both exceed the limit. The first is
//! everything that the call can have allocated so far, which overestimates a long loop. The second is its largest
//! value times its number of variables and temporaries, which overestimates a call with a large literal.

use rhai::{
    AST, ASTNode, Array, Blob, Dynamic, EvalAltResult, Expr, ImmutableString, Map, Position, Stmt,
};

use super::{sandbox::ScriptResult, source::walk};

/// The most that a built-in function, such as `split`, can allocate from small arguments.
const UNMEASURED_BYTES: u64 = 24 << 10;
/// That amount divided by the operations that such a call takes.
const BYTES_PER_OPERATION: u64 = 8 << 10;
/// The label that identifies this limit in an `ErrorDataTooLarge`.
pub(super) const MEMORY: &str = "memory";

pub(super) struct MemoryBudget {
    limit: u64,
    temporaries: u64,
    copied: u64,
    largest: u64,
    /// The number of variables in each frame of the call stack.
    variables: Vec<u64>,
}

impl MemoryBudget {
    pub(super) fn new(limit_mib: u16, temporaries: u64) -> Self {
        let limit = u64::from(limit_mib) << 20;
        Self { limit, temporaries, copied: 0, largest: UNMEASURED_BYTES, variables: vec![0] }
    }

    pub(super) fn enter(&mut self, level: usize, variables: usize) {
        self.variables.resize(level + 1, 0);
        self.variables[level] = variables as u64;
    }

    /// Counts `value` toward the limit. Call it whenever `value` may be copied.
    pub(super) fn charge(&mut self, value: &Dynamic, operations: u64) -> ScriptResult {
        let bytes = bytes_of(value);
        (self.copied, self.largest) = (self.copied + bytes, self.largest.max(bytes));
        let made = self.copied + operations * BYTES_PER_OPERATION;
        let places = || self.variables.iter().map(|it| it + self.temporaries).sum::<u64>();
        if made > self.limit && places() * self.largest > self.limit {
            return Err(EvalAltResult::ErrorDataTooLarge(MEMORY.to_owned(), Position::NONE).into());
        }
        Ok(())
    }
}

fn bytes_of(value: &Dynamic) -> u64 {
    /// A map allocates room for 11 entries at a time, and may fill only half of it.
    const MAP: (u64, u64) = (512, 96);
    let within = if let Some(map) = value.read_lock::<Map>() {
        MAP.0 + map.iter().map(|(key, it)| MAP.1 + key.len() as u64 + bytes_of(it)).sum::<u64>()
    } else if let Some(all) = value.read_lock::<Array>() {
        32 + all.iter().map(bytes_of).sum::<u64>()
    } else if let Some(text) = value.read_lock::<ImmutableString>() {
        48 + text.len() as u64
    } else {
        value.read_lock::<Blob>().map_or(0, |it| 32 + it.len() as u64)
    };
    size_of::<Dynamic>() as u64 + within
}

/// The most temporary values that any function of the script can hold while it evaluates an expression.
pub(super) fn max_temporaries(ast: &AST) -> u64 {
    let width = |node: &ASTNode| match node {
        ASTNode::Expr(Expr::FnCall(call, _) | Expr::MethodCall(call, _))
        | ASTNode::Stmt(Stmt::FnCall(call, _)) => call.args.len() + 1,
        // Rhai bounds a literal as a whole while it builds it, so it is no larger than a few values.
        ASTNode::Expr(Expr::Array(all, _)) => all.len().min(8),
        ASTNode::Expr(Expr::Map(all, _)) => all.0.len().min(8),
        _ => 1,
    };
    let mut most = 0;
    walk(ast, &mut |path| most = most.max(path.iter().map(width).sum()));
    most as u64
}
