use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{prelude::*, retain_matching};
use tickrealm_core::prelude::*;

use crate::prelude::*;

const DICE: &str = "tiles.wander";

/// Makes a mob or NPC stroll about its home, as in `wander: (radius: 5, one_in: 8)`. The effect `Stroll` does the
/// strolling, and the standard behavior tree runs that effect.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[serde(default, deny_unknown_fields)]
#[require(TicksOutOfRange)]
#[non_exhaustive]
pub struct Wander {
    /// How many tiles from home it goes. At 0 it only returns home. Default 5.
    pub radius: u16,
    /// Each tick, it picks a new tile with a chance of one in this many. Default 8.
    pub one_in: u32,
}

impl Wander {
    /// Strolls up to `radius` from home.
    pub const fn within(radius: u16) -> Self {
        Self { radius, one_in: 8 }
    }
}

impl Default for Wander {
    fn default() -> Self {
        Self::within(5)
    }
}

impl Section for Wander {
    type Of = Blueprint;

    fn check(&self, check: &mut Check) {
        check.within("radius", self.radius, 0..=64);
        check.at_least("one_in", self.one_in, 1);
    }

    fn spawn(&self, entity: &mut EntityWorldMut, _: &Content) {
        entity.insert(*self);
    }

    fn strip(entity: &mut EntityWorldMut) {
        // A fighter still goes home after a chase.
        match entity.contains::<Combatant>() {
            true => entity.insert(Self::within(0)),
            false => entity.remove::<Self>(),
        };
    }
}

/// How many ticks a wandering mob with no target has been outside its radius.
#[derive(Component, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct TicksOutOfRange(u32);

/// Effect: does one tick of the subject's `wander`, unless the subject has a target.
#[derive(Deserialize)]
struct Stroll;

impl Effect for Stroll {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        plan.then(|mob| _ = stroll(mob));
        Ok(())
    }

    fn narrow(&self, world: &World, mobs: &mut Vec<Entity>) {
        type Stroller = (
            &'static EntityId,
            &'static Wander,
            &'static Home,
            &'static Position,
            &'static TicksOutOfRange,
        );
        let dice = world.resource::<Random>().by_entity(DICE, *world.resource());
        retain_matching::<Stroller>(world, mobs, |(&id, wander, home, at, strayed)| {
            dice(id).chance(1, wander.one_in)
                || strayed.0 > 0
                || at.distance(home.0) > wander.radius.into()
        });
    }
}

fn stroll(mob: &mut EntityWorldMut) -> Option<()> {
    let is_free =
        mob.get::<Intent>()?.target().is_none() && !mob.get().is_some_and(Health::is_dead);
    let (&wander, &Home(home), &at) = (mob.get::<Wander>()?, mob.get()?, mob.get::<Position>()?);
    let is_astray = is_free && at.distance(home) > wander.radius.into();
    let mut strayed = mob.get_mut::<TicksOutOfRange>()?;
    let ticks = if is_astray { strayed.0.saturating_add(1) } else { 0 };
    strayed.set_if_neq(TicksOutOfRange(ticks));
    if is_astray && ticks > mob.resource::<MovementSettings>().stray_ticks {
        mob.insert(Position::new(home));
    } else if is_free && (wander.radius > 0 || is_astray) {
        let mut dice = mob.resource::<Random>().by_entity(DICE, *mob.resource())(*mob.get()?);
        if dice.chance(1, wander.one_in) {
            let aim = home.offset(dice.offset(wander.radius), dice.offset(wander.radius));
            *mob.get_mut()? = Intent::Walk(aim.clamped());
        }
    }
    Some(())
}

pub(super) fn plugin(app: &mut App) {
    app.declare_section::<Wander>("wander")
        .declare_state::<Wander>("tiles.wander")
        .declare_state::<TicksOutOfRange>("tiles.strayed")
        .declare_effect::<Stroll>("Stroll")
        .declare_system(
            SystemSpec::tick(
                TickStage::World,
                "tiles.stand_still",
                "Keeps a mob or NPC still while a player has its screen open.",
            )
            .priority(100)
            .skip_when_empty::<With<OpenScreen>>(),
            stand_still,
        );
}

fn stand_still(
    screens: Query<&OpenScreen>,
    mut mobs: Query<&mut Intent, Without<Player>>,
    index: Res<EntityIndex>,
) {
    for mob in screens.iter().filter_map(|screen| index.get(screen.anchor?)) {
        if let Ok(mut intent) = mobs.get_mut(mob) {
            intent.set_if_neq(Intent::Idle);
        }
    }
}
