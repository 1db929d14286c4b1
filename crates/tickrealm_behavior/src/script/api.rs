//! The functions that scripts can call.

use std::{any::TypeId, sync::Arc};

use bevy::prelude::*;
use rhai::{Dynamic, Engine, INT, ImmutableString, Map};
use tickrealm_content::{GameJson, ValueHolder, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use super::{
    call::with_call,
    modules::Modules,
    reach,
    sandbox::{self, ScriptResult},
    values,
};
use crate::ScriptSettings;

/// Scripts cannot use this effect, since they could then call each other forever.
pub(super) const RUN_SCRIPT: &str = "RunScript";
const MAX_ARGUMENTS: usize = 6;

/// An entity, as a script holds it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct EntityHandle(pub(super) Entity);

impl EntityHandle {
    /// The handle of the entity with `id`, or `()` if there is none.
    pub(super) fn find(world: &World, id: EntityId) -> Dynamic {
        world.resource::<EntityIndex>().get(id).map_or(Dynamic::UNIT, |it| Dynamic::from(Self(it)))
    }

    /// In a plot, scripts know tiles by their originals.
    fn coordinate(self, pick: fn(Tile) -> i32) -> Dynamic {
        with_call(|world, _| {
            let tile =
                world.get::<Position>(self.0).map(|at| Plot::original(at.tile(), world.resource()));
            tile.map_or(Dynamic::UNIT, |it| INT::from(pick(it)).into())
        })
    }

    /// Reads from the entity's component `C`, or returns `()` if it has none.
    fn read<C: Component, T: Into<Dynamic>>(self, read: impl Fn(&C) -> T) -> Dynamic {
        with_call(|world, _| world.get(self.0).map_or(Dynamic::UNIT, |it| read(it).into()))
    }
}

type WordFn = fn(&str, EntityHandle, &[serde_json::Value]) -> ScriptResult<Dynamic>;

pub(super) fn words(content: &Content) -> impl Iterator<Item = (&'static str, WordFn)> {
    let effects = content.effect_names().filter(|&name| name != RUN_SCRIPT);
    content
        .condition_names()
        .map(|name| (name, test_condition as WordFn))
        .chain(effects.map(|name| (name, queue_effect as WordFn)))
}

pub(super) fn engine(content: &Content, limits: &ScriptSettings) -> Engine {
    let (mut engine, max_operations) = (sandbox::engine(), u64::from(limits.operations));
    engine
        .set_max_call_levels(limits.depth.into())
        // Rhai's own count misses the operations in callbacks from built-in functions such as `map`.
        .on_progress(move |_| {
            with_call(|_, call| {
                call.operations += 1;
                (call.operations > max_operations).then_some(Dynamic::UNIT)
            })
        })
        .on_print(|text| with_call(|_, call| call.print(text)))
        .on_debug(|text, _, _| with_call(|_, call| call.print(text)))
        .register_type_with_name::<EntityHandle>("Entity")
        .register_fn("==", |one: EntityHandle, other: EntityHandle| one == other)
        .register_fn("!=", |one: EntityHandle, other: EntityHandle| one != other)
        // Function `it.name()`: the entity's name.
        .register_fn("name", |it: EntityHandle| it.read(Name::to_string))
        // Function `it.id()`: the entity's number in this world.
        .register_fn("id", |it: EntityHandle| {
            it.read(|id: &EntityId| serde_json::json!(id).as_i64().unwrap_or(0))
        })
        // Function `it.health()`: the entity's health, or `()` if it has none.
        .register_fn("health", |it: EntityHandle| {
            it.read(|health: &Health| INT::from(health.current))
        })
        // Function `it.max_health()`: the entity's full health, or `()` if it has none.
        .register_fn("max_health", |it: EntityHandle| {
            it.read(|health: &Health| INT::from(health.max))
        })
        // Function `it.x()`: how far east the entity's tile is. In an instance, it is that of the original tile.
        .register_fn("x", |it: EntityHandle| it.coordinate(|at| at.x))
        // Function `it.z()`: how far north the entity's tile is. In an instance, it is that of the original tile.
        .register_fn("z", |it: EntityHandle| it.coordinate(|at| at.z))
        // Function `it.floor()`: the floor that the entity is on. In an instance, it is that of the original tile.
        .register_fn("floor", |it: EntityHandle| it.coordinate(|at| at.floor.into()))
        // Function `it.is_player()`: whether the entity is a player.
        .register_fn("is_player", |it: EntityHandle| {
            with_call(|world, _| world.get::<Player>(it.0).is_some())
        })
        // Function `it.target()`: what the entity is attacking, using or following, or `()`.
        .register_fn("target", target)
        // Function `tick()`: the number of this tick.
        .register_fn("tick", || with_call(|world, _| world.resource::<CurrentTick>().0 as INT))
        // Function `roll(least, most)`: a random whole number from `least` to `most`, which follows from the world's
        //   seed.
        .register_fn("roll", roll)
        // Function `tr(text, values)`: a text for `Say` or `Tell` that can be translated, as in
        //   `tr("Hello, {who}.", #{who: name})`. The values may be left out. With two texts before the values, the
        //   value `count` chooses between them as singular and plural.
        .register_fn("tr", |text: ImmutableString| template(text, None, Map::new()))
        .register_fn("tr", |text: ImmutableString, values: Map| template(text, None, values))
        .register_fn("tr", |one: ImmutableString, many: ImmutableString, values: Map| {
            template(one, Some(many), values)
        })
        .set_module_resolver(Modules::default())
        // Function `player.act(action, value)`: queues an action, written as for agents, as in
        //   `player.act("tiles.walk", [2, 3])`. It is checked in its turn, as the player's own actions are. Leave out
        //   the value if the action has none. It takes no operator's command, and no prompt action such as steering.
        .register_fn("act", act)
        .register_fn("act", |it: EntityHandle, name: &str| act(it, name, Dynamic::UNIT))
        // Function `it["key"]`: a value that is stored on the entity, or `()`. `it["key"] = value` stores one, and
        //   assigning `()` removes it.
        .register_indexer_get(|it: &mut EntityHandle, key: ImmutableString| {
            read_stored(ValueHolder::Entity(it.0), &key)
        })
        .register_indexer_set(|it: &mut EntityHandle, key: ImmutableString, value: Dynamic| {
            write_stored(ValueHolder::Entity(it.0), &key, value)
        });
    reach::register(&mut engine, content);
    for (name, word_fn) in words(content) {
        register_word(&mut engine, name, word_fn);
    }
    engine
}

pub(super) fn read_stored(holder: ValueHolder, key: &str) -> ScriptResult<Dynamic> {
    with_call(|world, call| {
        let value = call.stored(world, holder, key).map_or(Dynamic::UNIT, values::from_data);
        call.charge(&value).map(|()| value)
    })
}

pub(super) fn write_stored(holder: ValueHolder, key: &str, value: Dynamic) -> ScriptResult {
    let value = (!value.is_unit()).then(|| values::to_data(value)).transpose()?;
    with_call(|world, call| call.store(world, holder, key, value))
}

fn register_word(engine: &mut Engine, name: &'static str, word_fn: WordFn) {
    let mut types = vec![TypeId::of::<EntityHandle>()];
    for _ in 0..=MAX_ARGUMENTS {
        engine.register_raw_fn(name, &types, move |_, arguments| {
            let values = arguments[1..].iter().map(|it| values::to_json(it.flatten_clone()));
            word_fn(name, arguments[0].clone_cast(), &values.collect::<ScriptResult<Vec<_>>>()?)
        });
        types.push(TypeId::of::<Dynamic>());
    }
}

fn test_condition(
    name: &str,
    subject: EntityHandle,
    arguments: &[serde_json::Value],
) -> ScriptResult<Dynamic> {
    with_call(|world, call| {
        let condition =
            world.resource::<Content>().condition(name, arguments).map_err(|it| it.to_string())?;
        Ok(condition.holds_in(&call.scope(world, subject.0)).into())
    })
}

fn queue_effect(
    name: &str,
    subject: EntityHandle,
    arguments: &[serde_json::Value],
) -> ScriptResult<Dynamic> {
    with_call(|world, call| {
        let effect =
            world.resource::<Content>().effect(name, arguments).map_err(|it| it.to_string())?;
        call.add(world, subject.0, effect).map(Dynamic::from)
    })
}

fn target(of: EntityHandle) -> Dynamic {
    with_call(|world, _| {
        let target = world.get::<Intent>(of.0).and_then(Intent::target);
        target.map_or(Dynamic::UNIT, |id| EntityHandle::find(world, id))
    })
}

fn roll(least: INT, most: INT) -> ScriptResult<INT> {
    let span = most.checked_sub(least).and_then(|span| u32::try_from(span).ok());
    let span = span.ok_or("`roll` takes the least and then the most, up to 4 billion apart")?;
    Ok(least + INT::from(with_call(|_, call| call.dice.roll(0..=span))))
}

/// Queues an action as if the player had sent it, so that it goes through the same checks.
fn act(player: EntityHandle, name: &str, value: Dynamic) -> ScriptResult {
    let json = values::to_json(value)?;
    with_call(|world, call| {
        let action = GameJson::new(world).action(name, json)?;
        action.check_for(world, player.0)?;
        call.add(world, player.0, Arc::new(action))
    })
}

/// A text with values, in the form that [`ContentText`](tickrealm_content::ContentText) reads. As a plain map it is
/// held to the same limits as any other value.
fn template(text: ImmutableString, plural: Option<ImmutableString>, values: Map) -> Map {
    let fields = [("text", text.into()), ("values", values.into())];
    let fields = fields.into_iter().chain(plural.map(|it| ("plural", it.into())));
    fields.map(|(key, value)| (key.into(), value)).collect()
}
