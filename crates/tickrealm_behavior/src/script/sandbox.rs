//! A sandboxed Rhai engine: no files, clock or sleep, and limits on every size and depth.

use std::sync::LazyLock;

use rhai::{
    Array, Dynamic, Engine, EvalAltResult, FLOAT, FnPtr, INT, ImmutableString, NativeCallContext,
    OptimizationLevel, Position,
    packages::{Package, StandardPackage},
};

use super::call::with_call;

const STRING_BYTES: usize = 2_048;
/// The most elements in one value, counting nested ones.
pub(super) const ELEMENTS: usize = 256;
/// The most bytes of map keys in one value.
const KEY_BYTES: usize = 4_096;
const VARIABLES: usize = 128;
/// The deepest nesting of expressions outside a function, and inside one.
pub(super) const EXPRESSION_DEPTH: (usize, usize) = (32, 32);

/// Functions that Rhai's library has and scripts do not, each with what to do instead.
pub(super) const UNAVAILABLE: [(&str, &str); 3] = [
    ("timestamp", "use `now()` or `tick()`"),
    ("sleep", "use `after`, or count ticks in `on_tick`"),
    ("parse_json", "write a map, as in `#{key: 1}`"),
];

pub(super) type ScriptResult<T = ()> = Result<T, Box<EvalAltResult>>;

pub(super) fn engine() -> Engine {
    static LIBRARY: LazyLock<StandardPackage> = LazyLock::new(StandardPackage::new);
    let mut engine = Engine::new_raw();
    LIBRARY.register_into_engine(&mut engine);
    // The optimiser is off because it would hide errors in code that it removes. Closures and curried functions are
    // off because they can form cycles or endless chains. `this` is off because its value would escape size checks.
    engine
        .set_optimization_level(OptimizationLevel::None)
        .set_strict_variables(true)
        .set_allow_anonymous_fn(false)
        .set_max_string_size(STRING_BYTES)
        .set_max_array_size(ELEMENTS)
        .set_max_map_size(ELEMENTS)
        .set_max_variables(VARIABLES)
        .set_max_expr_depths(EXPRESSION_DEPTH.0, EXPRESSION_DEPTH.1);
    for symbol in ["eval", "Fn", "curry", "this"] {
        engine.disable_symbol(symbol);
    }
    let no_clock = || -> ScriptResult {
        Err("scripts have no clock of their own; use `now()` or `tick()`".into())
    };
    engine
        // Function `sleep(seconds)`: always fails. Use `after`, or count ticks in `on_tick`.
        .register_fn("sleep", move |_: INT| no_clock())
        .register_fn("sleep", move |_: FLOAT| no_clock())
        // Function `timestamp()`: always fails. Use `now()` or `tick()`.
        .register_fn("timestamp", no_clock)
        // Rhai's `parse_json` is `eval` by another name.
        // Function `parse_json(text)`: always fails. Write a map, as in `#{key: 1}`.
        .register_fn("parse_json", |_: &str| -> ScriptResult {
            Err("scripts have no `parse_json`".into())
        })
        // Function `value.pad(length, padding)`: lengthens a text or an array to `length`, by repeating `padding` at
        //   its end.
        .register_fn("pad", pad_text)
        .register_fn("pad", pad_array)
        // Function `array.map(function)`: a new array of what a function of the script gives for each element.
        .register_fn("map", map)
        .register_fn("map", |context: NativeCallContext, all: &mut Array, name: &str| {
            map(context, all, FnPtr::new(name)?)
        })
        // Function `array.zip(other, function)`: a new array of what a function of the script gives for each pair of
        //   elements from two arrays.
        .register_fn("zip", zip);
    // Rhai does not check a value's size after an indexed assignment, so each variable is checked whenever it is
    // used.
    #[expect(deprecated, reason = "Rhai marks it so only to say that it may change")]
    engine.on_var(|name, _, context| {
        let Some(value) = context.scope().get(name) else { return Ok(None) };
        check_size(context.engine(), value)?;
        with_call(|_, call| {
            call.memory.enter(context.call_level(), context.scope().len());
            call.charge(value).map(|()| None)
        })
    });
    engine
}

fn too_large(what: &str) -> Box<EvalAltResult> {
    EvalAltResult::ErrorDataTooLarge(what.to_owned(), Position::NONE).into()
}

fn check_size(engine: &Engine, value: &Dynamic) -> ScriptResult {
    engine.ensure_data_size_within_limits(value)?;
    check_keys(key_bytes(value))
}

fn check_keys(bytes: usize) -> ScriptResult {
    if bytes > KEY_BYTES { Err(too_large("Keys of object map")) } else { Ok(()) }
}

fn key_bytes(value: &Dynamic) -> usize {
    if let Some(map) = value.read_lock::<rhai::Map>() {
        map.iter().map(|(key, it)| key.len() + key_bytes(it)).sum()
    } else {
        value.read_lock::<Array>().map_or(0, |all| all.iter().map(key_bytes).sum())
    }
}

/// Replaces Rhai's `pad` for strings, which never returns if `padding` is empty.
fn pad_text(text: &mut ImmutableString, length: INT, padding: &str) -> ScriptResult {
    let missing = usize::try_from(length).unwrap_or(0).saturating_sub(text.chars().count());
    if padding.is_empty() {
        return Err("`pad` has no text to pad with".into());
    } else if missing > STRING_BYTES {
        return Err(too_large("Length of string"));
    }
    *text = text.chars().chain(padding.chars().cycle().take(missing)).collect::<String>().into();
    Ok(())
}

/// Replaces Rhai's `pad` for arrays, whose size check overflows on a huge `length` and ignores map keys.
fn pad_array(
    context: NativeCallContext,
    all: &mut Array,
    length: INT,
    item: Dynamic,
) -> ScriptResult {
    let missing = usize::try_from(length).unwrap_or(0).saturating_sub(all.len());
    if missing > ELEMENTS {
        return Err(too_large("Size of array"));
    }
    check_keys(missing * key_bytes(&item))?;
    let padding = Dynamic::from_array(vec![item; missing]);
    context.engine().ensure_data_size_within_limits(&padding)?;
    with_call(|_, call| call.charge(&padding))?;
    all.extend(padding.cast::<Array>());
    Ok(())
}

/// Checks the size after each result. Rhai's own `map` and `zip` check it only at the end.
fn collect_checked(
    context: &NativeCallContext,
    results: impl Iterator<Item = ScriptResult<Dynamic>>,
) -> ScriptResult<Dynamic> {
    let mut all = Dynamic::from_array(Array::new());
    for result in results {
        all.as_array_mut()?.push(result?);
        check_size(context.engine(), &all)?;
    }
    with_call(|_, call| call.charge(&all)).map(|()| all)
}

fn map(context: NativeCallContext, all: &mut Array, function: FnPtr) -> ScriptResult<Dynamic> {
    let results = all.iter_mut().zip(0..).map(|(item, index): (_, INT)| {
        function.call_raw_with_extra_args("map", &context, Some(item), [], [index.into()], Some(0))
    });
    collect_checked(&context, results)
}

fn zip(
    context: NativeCallContext,
    all: &mut Array,
    others: Array,
    function: FnPtr,
) -> ScriptResult<Dynamic> {
    let results = all.iter().zip(others).zip(0..).map(|((one, other), index): (_, INT)| {
        function.call_raw_with_extra_args(
            "zip",
            &context,
            None,
            [one.clone(), other],
            [index.into()],
            None,
        )
    });
    collect_checked(&context, results)
}
