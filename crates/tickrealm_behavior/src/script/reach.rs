//! The functions with which a script reaches beyond the entities that it is given.

use std::sync::Arc;

use bevy::prelude::*;
use rhai::{Array, Dynamic, Engine, INT, Map};
use tickrealm_content::{After, ValueHolder, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_tiles::{Plot, Position, Search, Tile};

use super::{
    api::{EntityHandle, RUN_SCRIPT, read_stored, write_stored},
    call::with_call,
    sandbox::{ELEMENTS, ScriptResult},
    values,
};

/// A search costs one operation for this many entities that it looks at.
const ENTITIES_PER_OPERATION: usize = 4;
/// The terms that scripts have as functions of their own.
const OWN_FUNCTIONS: [&str; 11] = [
    "id",
    "name",
    "health",
    "max_health",
    "x",
    "z",
    "floor",
    "is_player",
    "tick",
    "world",
    "value",
];

/// The terms that are methods of entities, each with whether it takes an argument.
pub(super) fn terms(content: &Content) -> impl Iterator<Item = (&'static str, bool)> {
    content.term_names().filter(|it| !OWN_FUNCTIONS.contains(&it.0))
}

pub(super) fn register(engine: &mut Engine, content: &Content) {
    engine
        // Function `world(key)`: a value that is stored on the world, or `()`.
        .register_fn("world", |key: &str| read_stored(ValueHolder::World, key))
        // Function `set_world(key, value)`: stores a value on the world. Storing `()` removes it.
        .register_fn("set_world", |key: &str, value: Dynamic| {
            write_stored(ValueHolder::World, key, value)
        })
        // Function `it.owner()`: the entity that this one belongs to, or `()`.
        .register_fn("owner", |it: EntityHandle| {
            with_call(|world, _| {
                world
                    .get::<Owner>(it.0)
                    .map_or(Dynamic::UNIT, |owner| EntityHandle::find(world, owner.0))
            })
        })
        // Function `it.find(search)`: an array of up to 256 entities that a search around the entity finds, as in
        //   `it.find(#{within: 5, who: "Players"})`. Every 4 entities that it looks at cost one operation.
        .register_fn("find", find)
        // Function `aim_at(it)`: makes an entity the target of the conditions and effects that follow in this call.
        //   `aim_at(x, z, floor)` aims them at a tile instead.
        .register_fn("aim_at", |it: EntityHandle| {
            with_call(|world, call| {
                (call.context.target, call.context.tile) =
                    (world.get(it.0).copied(), world.get(it.0).copied());
            })
        })
        .register_fn("aim_at", |x: INT, z: INT, floor: INT| -> ScriptResult {
            let tile =
                Tile::from_numbers(&[x, z, floor]).ok_or("`aim_at`: there is no such tile")?;
            with_call(|world, call| {
                let here = world.get::<Position>(call.subject).map(|at| at.tile());
                call.context.tile = Some(Plot::translate(tile, here, world.resource()).into());
            });
            Ok(())
        })
        // Function `it.after(ticks, function)`: calls a function of this script later, as `on_run` is called, with the
        //   entity as its subject: `it.after(5, "ring")`. A name for the timer may follow, as for the effect `After`.
        .register_fn("after", |it: EntityHandle, ticks: INT, function: &str| {
            after(it, ticks, function, None)
        })
        .register_fn("after", |it: EntityHandle, ticks: INT, function: &str, name: &str| {
            after(it, ticks, function, Some(name))
        });
    for (name, has_argument) in terms(content) {
        if has_argument {
            engine.register_fn(name, move |it: EntityHandle, argument: &str| {
                term(Some(it), name, argument)
            });
        } else {
            engine.register_fn(name, move |it: EntityHandle| term(Some(it), name, ""));
            engine.register_fn(name, move || term(None, name, ""));
        }
    }
}

fn term(of: Option<EntityHandle>, name: &str, argument: &str) -> ScriptResult<Dynamic> {
    with_call(|world, call| {
        world.resource::<Content>().check_term(name, argument)?;
        let value = call.scope(world, of.map_or(call.subject, |it| it.0)).term(name, argument);
        Ok(value.into_data().as_ref().map_or(Dynamic::UNIT, values::from_data))
    })
}

fn find(around: EntityHandle, search: Map) -> ScriptResult<Array> {
    let search = values::to_json(search.into())?;
    with_call(|world, call| {
        let search: Search = world
            .resource::<Content>()
            .read_argument(&search)
            .map_err(|it| format!("`find`: {it}"))?;
        let (found, looked_at) = search.run(&Scope::new(world, world.entity(around.0)));
        call.operations += (looked_at / ENTITIES_PER_OPERATION) as u64;
        Ok(found.into_iter().take(ELEMENTS).map(|it| Dynamic::from(EntityHandle(it))).collect())
    })
}

fn after(subject: EntityHandle, ticks: INT, function: &str, name: Option<&str>) -> ScriptResult {
    let ticks = u32::try_from(ticks).map_err(|_| "`after` takes a number of ticks, from 0")?;
    with_call(|world, call| {
        let content = world.resource::<Content>();
        if !content.file(call.script).is_some_and(|it| it.has_function(function)) {
            return Err(format!("this script has no function `{function}`").into());
        }
        let effects = format!("[{RUN_SCRIPT}({:?}, {function:?})]", content.id_text(call.script));
        let effect = After::new(ticks, &effects, name.map(str::to_owned), content)?;
        call.add(world, subject.0, Arc::new(effect))
    })
}

/// What `on_run` is given as its second argument.
pub(super) fn event(scope: &Scope) -> Dynamic {
    let handle =
        |it: Option<EntityRef>| it.map_or(Dynamic::UNIT, |it| Dynamic::from(EntityHandle(it.id())));
    let mut event: Map = scope
        .context()
        .values
        .iter()
        .map(|(key, it)| (key.into(), values::from_data(it)))
        .collect();
    event.insert("source".into(), handle(scope.source()));
    event.insert("target".into(), handle(scope.target()));
    event.into()
}
