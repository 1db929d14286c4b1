//! The places where a screen opens: a field for blueprints, its verb, and an effect that does the same.

use std::marker::PhantomData;

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

pub(crate) trait Counter: Send + Sync + 'static {
    const FIELD: &'static str;
    const EFFECT: &'static str;
    const VERB: &'static str;
    const DESCRIPTION: &'static str;
    /// The word in the menu.
    const LABEL: &'static str;

    /// Whether `player` may open it.
    fn check(_world: &World, _player: Entity) -> Verdict {
        Ok(())
    }

    fn open(world: &mut World, player: Entity, anchor: Option<EntityId>) -> Verdict;
}

/// Written `()`. A player who uses it opens the screen that the field is named after: their own mailbox, the market,
/// their guild's bank, or their house's storage while they are at home.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "")]
struct Field<C> {
    #[serde(skip)]
    _counter: PhantomData<C>,
}

impl<C: Counter> Section for Field<C> {
    type Of = Blueprint;
}

/// Effect: opens the screen that the effect is named after, for a subject who is a player. It refuses for any other
/// subject. `OpenGuildBank` also refuses for a player with no guild, `OpenHouseStorage` for a player who is not at
/// home, and `OpenMarket` if the market has no currency.
#[derive(Deserialize)]
#[serde(from = "Word", bound = "")]
struct Open<C>(PhantomData<C>);

/// It has no arguments.
#[derive(Deserialize)]
struct Word;

impl<C> From<Word> for Open<C> {
    fn from(_: Word) -> Self {
        Self(PhantomData)
    }
}

impl<C: Counter> Effect for Open<C> {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let player = plan.subject().id();
        plan.subject().get::<Player>().ok_or_else(Refusal::unavailable)?;
        C::check(plan.world(), player)?;
        plan.then(move |it| {
            if let Err(refusal) = it.world_scope(|world| C::open(world, player, None)) {
                it.resource_mut::<Outbox>().tell(player, refusal.phrase());
            }
        });
        Ok(())
    }
}

pub(crate) fn declare_counter<C: Counter>(app: &mut App) {
    let verb = Verb::new(C::VERB, C::DESCRIPTION, |it| it.section::<Field<C>>().map(|_| C::LABEL));
    let open = |In(Attempt { actor, target, .. }): In<Attempt>, world: &mut World| {
        world.get::<Player>(actor).ok_or_else(Refusal::unavailable)?;
        C::check(world, actor)?;
        C::open(world, actor, world.get(target).copied()).map(|()| Progress::Done)
    };
    app.declare_section::<Field<C>>(C::FIELD)
        .declare_effect::<Open<C>>(C::EFFECT)
        .declare_verb(verb.priority(2), open);
}
