use bevy::{platform::collections::HashSet, prelude::*};
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::prelude::*;

/// Makes an actor that has nothing else to do stroll about its [`Home`], and find its way back there.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Strayed)]
#[non_exhaustive]
pub struct Wander {
    /// How far from home it goes. At 0 it only returns. Default 5.
    pub radius: u16,
    /// It picks a new tile on one tick in this many. Default 8.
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
}

/// The ticks for which a wanderer with no target has been out of its range.
#[derive(Component, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Strayed(u32);

pub(super) fn plugin(app: &mut App) {
    app.declare_section::<Wander>("wander")
        .declare_state::<Wander>("tiles.wander")
        .declare_state::<Strayed>("tiles.strayed")
        .declare_system(
            SystemSpec::tick(
                TickStage::World,
                "tiles.wander",
                "Sends idle mobs strolling, or home.",
            )
            .priority(100)
            .skip_when_empty::<With<Wander>>(),
            wander,
        );
}

fn wander(
    mut commands: Commands,
    mut random: ResMut<Random>,
    mut wanderers: Query<(
        &EntityId,
        &Wander,
        &Home,
        &Position,
        &mut Intent,
        &mut Strayed,
        Option<&Health>,
    )>,
    screens: Query<&Attending>,
    order: Res<TurnOrder>,
    settings: Res<MovementSettings>,
) {
    let dice = random.stream("tiles.wander");
    // Whoever a player is dealing with stands still.
    let attended: HashSet<_> = screens.iter().filter_map(|screen| screen.anchor).collect();
    for mob in order.of(Side::Mobs) {
        let Ok((id, wander, &Home(home), at, mut intent, mut strayed, health)) =
            wanderers.get_mut(mob)
        else {
            continue;
        };
        if attended.contains(id) {
            intent.set_if_neq(Intent::Idle);
            continue;
        }
        let is_free = intent.target().is_none() && !health.is_some_and(Health::is_dead);
        let is_astray = is_free && at.distance(home) > wander.radius.into();
        let ticks = if is_astray { strayed.0 + 1 } else { 0 };
        strayed.set_if_neq(Strayed(ticks));
        if ticks > settings.stray_ticks {
            commands.entity(mob).insert(Position::new(home));
        } else if is_free && (wander.radius > 0 || is_astray) && dice.chance(1, wander.one_in) {
            *intent =
                Intent::Walk(home.offset(dice.offset(wander.radius), dice.offset(wander.radius)));
        }
    }
}
