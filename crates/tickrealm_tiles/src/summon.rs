//! The effects that bring something into the world, and take it out again.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::{
    Expires, Lifetimes,
    prelude::*,
    vacancy::{Reserved, vacancies},
};

/// The event that a summon is the subject of just before it goes.
pub const DESPAWN: &str = "despawn";
/// How far from the wanted tile something may appear.
const RADIUS: u8 = 2;

/// Marks an entity that an effect made. Such a mob is leashed to where it appeared, or to its owner, and does not
/// respawn.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct Summoned {
    #[serde(with = "deadline")]
    pub(crate) gone_on: Option<u64>,
}

impl Expires for Summoned {
    fn end(&self) -> Option<u64> {
        self.gone_on
    }

    fn set_end(&mut self, tick: u64) {
        self.gone_on = Some(tick);
    }
}

/// Effect: spawns a blueprint within 2 tiles of the subject, where the whole of it fits. `Spawn("rat")` is for good,
/// and `Spawn("rat", 100)` is for 100 ticks. A mob that is spawned so does not respawn. It refuses if there is no room.
#[derive(Deserialize)]
struct Spawn(Id<Blueprint>, #[serde(default)] Option<u32>);

impl Effect for Spawn {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let summon = Summon {
            what: self.0,
            ticks: self.1.map(Formula::from),
            owned: false,
            private: false,
            exact: false,
            at: None,
            then: default(),
        };
        summon.stage_around(plan, area_of(plan.subject()))
    }

    fn spawns(&self) -> u32 {
        1
    }
}

/// Effect: spawns a blueprint within 2 tiles of the tile that was aimed at, or else of the subject, as in
/// `Summon(what: "wolf", owned: true)`. It refuses if there is no room.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Summon {
    /// The blueprint. It cannot be one of `players`.
    what: Id<Blueprint>,
    /// How long it stays, as a formula. A summon that is in a fight stays until the fight ends. Without this, it stays
    /// for good.
    ticks: Option<Formula<u32>>,
    /// Whether it belongs to the subject. What a player owns is saved with them, and leaves the world while they are
    /// away.
    #[serde(default)]
    owned: bool,
    /// Whether only the subject sees it. It then also belongs to the subject.
    #[serde(default)]
    private: bool,
    /// Puts it on exactly that tile, whatever is there.
    #[serde(default)]
    exact: bool,
    /// The tile to use in place of the one that was aimed at.
    at: Option<Tile>,
    /// Effects, with the new entity as the subject.
    #[serde(default)]
    then: Effects,
}

impl Summon {
    fn stage_around(&self, plan: &mut Plan, around: Option<Area>) -> Verdict {
        let (blueprint, world) = (self.what, plan.world());
        let spot = around.and_then(|around| match self.exact {
            true => Some(around.corner).filter(|&it| world.resource::<Collision>().covers(it)),
            false => {
                plan.draft::<Reserved>().pick(vacancies(world, blueprint, around, RADIUS), 1).pop()
            }
        });
        let (spot, scope) = (spot.ok_or(Refusal::new("There is no room here."))?, plan.scope());
        let gone_on =
            self.ticks.as_ref().map(|it| world.resource::<CurrentTick>().after(it.get(&scope)));
        let owner =
            plan.subject().get().map(|&id| Owner(id)).filter(|_| self.owned || self.private);
        let (is_private, effects, context) = (self.private, self.then.clone(), scope.handed_on());
        plan.then(move |subject| {
            let parts = (Position::new(spot), Home(spot), Summoned { gone_on });
            let is_player = subject.contains::<Player>();
            subject.world_scope(|world| {
                let new = match owner {
                    None => world.spawn_blueprint(blueprint, parts),
                    Some(owner) if !is_player => world.spawn_blueprint(blueprint, (parts, owner)),
                    // It must not fall asleep when its owner teleports away.
                    Some(owner) => {
                        world.spawn_blueprint(blueprint, (parts, owner, Belonging, AlwaysAwake))
                    }
                };
                if is_private {
                    world.entity_mut(new).insert(Private);
                }
                _ = effects.run(world, new, &context);
            });
        });
        Ok(())
    }
}

impl Effect for Summon {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let aim = self.at.map(|it| Plot::translate_for(it, &plan.scope())).or(plan
            .scope()
            .context()
            .tile
            .map(Tile::from));
        self.stage_around(plan, aim.map(Area::from).or_else(|| area_of(plan.subject())))
    }

    fn check(&self, check: &mut Check) {
        if check.content().group_of(self.what) == Some("players") {
            check.fail("what", "a character cannot be summoned");
        }
    }

    fn spawns(&self) -> u32 {
        1
    }
}

/// Effect: removes the subject at the end of the tick. It refuses unless an effect summoned or spawned the subject, and
/// it refuses a second time in the same tick.
#[derive(Deserialize)]
struct Despawn;

impl Effect for Despawn {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        if plan.subject().contains::<Dismissed>() {
            return Err(Refusal::new("That is no longer there."));
        }
        plan.subject().get::<Summoned>().ok_or_else(Refusal::unavailable)?;
        // It goes at the end of the tick, so that the effects after this one still find it.
        plan.then(|subject| _ = subject.insert((Summoned { gone_on: Some(0) }, Dismissed)));
        Ok(())
    }
}

/// A summon that goes in this tick, even if it is in a fight.
#[derive(Component)]
#[component(storage = "SparseSet")]
pub(crate) struct Dismissed;

pub(crate) fn plugin(app: &mut App) {
    Lifetimes::add::<Summoned>(app);
    app.declare_effect::<Spawn>("Spawn")
        .declare_effect::<Summon>("Summon")
        .declare_effect::<Despawn>("Despawn")
        // Event `despawn`: the subject is a summon that is about to be removed. Its triggers fire at once.
        .declare_event(DESPAWN, &[])
        .declare_state::<Summoned>("tiles.summoned")
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "tiles.dismiss",
                "Removes summoned entities whose time is up.",
            )
            .priority(90)
            .skip_when_empty::<With<Summoned>>(),
            remove_expired_summons,
        );
}

/// Summons that are in combat stay until the fight ends, so that nobody is cheated of a kill.
fn remove_expired_summons(
    mut commands: Commands,
    summoned: Query<
        (Entity, &EntityId, &Summoned, Has<Dismissed>),
        Or<(Without<InCombat>, With<Dismissed>)>,
    >,
    now: Res<CurrentTick>,
) {
    for (entity, _, summoned, is_dismissed) in summoned.iter().sort::<&EntityId>() {
        if is_dismissed || summoned.gone_on.is_some_and(|tick| tick <= now.0) {
            commands.queue(GameEvent::command(entity, DESPAWN, |_| default()));
            commands.entity(entity).retire();
        }
    }
}
