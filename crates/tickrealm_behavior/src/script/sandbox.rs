//! Rhai with no way out: no files, clock or sleep, and nothing whose size or depth goes uncounted.

use std::sync::LazyLock;

use rhai::{
    Engine, EvalAltResult, FLOAT, INT, OptimizationLevel,
    packages::{Package, StandardPackage},
};

const STRING_BYTES: usize = 2_048;
/// In one value, at all levels together.
const ELEMENTS: usize = 256;
const VARIABLES: usize = 128;
/// Outside a function, and inside one.
const EXPRESSION_DEPTH: (usize, usize) = (32, 32);

pub(super) type Outcome<T = ()> = Result<T, Box<EvalAltResult>>;

pub(super) fn engine() -> Engine {
    static LIBRARY: LazyLock<StandardPackage> = LazyLock::new(StandardPackage::new);
    let mut engine = Engine::new_raw();
    LIBRARY.register_into_engine(&mut engine);
    // The optimiser would hide faults in code that it drops. Closures and curried functions can hold
    // themselves, or each other without end.
    engine
        .set_optimization_level(OptimizationLevel::None)
        .set_strict_variables(true)
        .set_allow_anonymous_fn(false)
        .set_max_string_size(STRING_BYTES)
        .set_max_array_size(ELEMENTS)
        .set_max_map_size(ELEMENTS)
        .set_max_variables(VARIABLES)
        .set_max_expr_depths(EXPRESSION_DEPTH.0, EXPRESSION_DEPTH.1);
    for symbol in ["import", "eval", "Fn", "curry"] {
        engine.disable_symbol(symbol);
    }
    let no_clock = || -> Outcome { Err("scripts have no clock; count ticks with `tick()`".into()) };
    engine
        .register_fn("sleep", move |_: INT| no_clock())
        .register_fn("sleep", move |_: FLOAT| no_clock())
        .register_fn("timestamp", no_clock);
    engine
}
