//! Stairs, which a player uses, and warps, which take whoever steps on them.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::{
    actors::{MOVE_PLAYERS, Movement},
    position::Stamp,
    prelude::*,
    space::Flags,
};

/// A blocked destination is swapped for a free tile this near.
const LANDING_RADIUS: u8 = 2;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Destination {
    /// This many floors up from where the player stands.
    Floors(i16),
    At(Tile),
}

impl Destination {
    fn landing(self, from: Tile, collision: &Collision) -> Verdict<Position> {
        let aim = match self {
            Self::Floors(floors) => from.on_floor(from.floor.saturating_add(floors)),
            Self::At(tile) => tile,
        };
        let landing = collision.nearest_walkable(aim, LANDING_RADIUS);
        landing.map(Position::new).ok_or(Refusal::new("The way is blocked."))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stairs {
    verb: String,
    to: Destination,
}

impl Section for Stairs {
    type Of = Blueprint;
}

/// Sends on a player who steps on it. It is never in the way, whatever its [`Blocks`].
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Warp {
    to: Destination,
}

impl Section for Warp {
    type Of = Blueprint;

    fn spawn(&self, entity: &mut EntityWorldMut, _: &Content) {
        entity.insert(*self);
    }

    fn strip(entity: &mut EntityWorldMut) {
        entity.remove::<Self>();
    }
}

/// Effect: puts the subject on a tile, or on a free one beside it.
#[derive(Deserialize)]
#[serde(transparent)]
struct Teleport(Tile);

impl Effect for Teleport {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let landing = Destination::At(self.0).landing(self.0, plan.world().resource())?;
        plan.then(move |subject| {
            subject.trigger(Interrupted::new).insert(landing);
        });
        Ok(())
    }
}

pub(crate) fn plugin(app: &mut App) {
    let climb = Verb::new("tiles.stairs", "Takes stairs or a ladder.", |it| {
        Some(&it.section::<Stairs>()?.verb)
    });
    app.declare_section::<Stairs>("stairs")
        .declare_section::<Warp>("warp")
        .declare_shared_state::<Warp>("tiles.warp", Audience::Everyone)
        .declare_effect::<Teleport>("Teleport")
        .declare_verb(climb, take_stairs)
        .declare_system(
            SystemSpec::tick(
                TickStage::PlayerMove,
                "tiles.warp",
                "Sends on players who stepped on a warp.",
            )
            .after(MOVE_PLAYERS)
            .skip_when_empty::<With<Warp>>(),
            warp_players,
        );
}

fn take_stairs(
    In(attempt): In<Attempt>,
    mut commands: Commands,
    entities: Query<(&Position, Option<&FromBlueprint>)>,
    content: Res<Content>,
    collision: Res<Collision>,
) -> Verdict<Progress> {
    if let Ok([(from, _), (_, Some(blueprint))]) =
        entities.get_many([attempt.actor, attempt.target])
        && let Some(stairs) = content.get::<Stairs>(blueprint.0)
    {
        commands.entity(attempt.actor).insert(stairs.to.landing(from.tile(), &collision)?);
    }
    Ok(Progress::Done)
}

fn warp_players(
    mut commands: Commands,
    mut outbox: ResMut<Outbox>,
    players: Query<(&Position, &Movement)>,
    warps: Query<(&EntityId, &Stamp, &Warp)>,
    order: Res<TurnOrder>,
    collision: Res<Collision>,
    now: Res<CurrentTick>,
) {
    for player in order.of(Side::Players) {
        let Ok((position, movement)) = players.get(player) else {
            continue;
        };
        // Only a step sets a warp off, so that two can lead to each other.
        if movement.moved_on != now.0 || !collision.has(position.tile(), Flags::WARP) {
            continue;
        }
        let underfoot = warps.iter().filter(|(_, stamp, _)| stamp.area().contains(position.tile()));
        if let Some((.., warp)) = underfoot.min_by_key(|&(id, ..)| id) {
            commands.trigger(Interrupted::new(player));
            match warp.to.landing(position.tile(), &collision) {
                Ok(landing) => _ = commands.entity(player).insert(landing),
                Err(refusal) => outbox.tell(player, refusal),
            }
        }
    }
}
