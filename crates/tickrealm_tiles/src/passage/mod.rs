//! Stairs, which a player must use, and warps, which teleport any player who steps on them.

mod review;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::systems::WARP;
use crate::{
    actors::LastTurn, position::CollisionMarks, prelude::*, space::Flags, systems::MOVE_PLAYERS,
};

/// If the destination is blocked, a free tile within this radius is used instead.
const LANDING_RADIUS: u8 = 2;
const BLOCKED: &str = translatable("The way is blocked.");

/// Where stairs or a warp lead. If that tile is blocked, the player lands on a walkable tile within 2, with no wall
/// between.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, Reflect)]
enum Destination {
    /// This many floors up from the player's tile, as in `Floors(1)`. Below 0 it leads down.
    Floors(i16),
    /// A tile, as in `At(10, 4, -1)`.
    At(Tile),
}

impl Destination {
    fn aim(self, from: Tile) -> Tile {
        match self {
            Self::Floors(floors) => from.on_floor(from.floor.saturating_add(floors)),
            Self::At(tile) => tile,
        }
    }

    fn landing(self, from: Tile, collision: &Collision, content: &Content) -> Verdict<Position> {
        // Stairs that lead out of a plot's template lead out of the plot.
        let aim = Plot::translate(self.aim(Plot::original(from, content)), from, content);
        let landing = collision.nearest_walkable(aim, LANDING_RADIUS);
        landing.map(Position::new).ok_or(Refusal::new(BLOCKED))
    }
}

/// Moves a player who uses it, as in `stairs: (verb: "Climb", to: Floors(1))`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stairs {
    /// The word in the menu, such as `"Climb"`.
    verb: String,
    /// Where it leads.
    to: Destination,
}

impl Section for Stairs {
    type Of = Blueprint;

    fn check(&self, check: &mut Check) {
        check.translatable(phrase!("verb" => &self.verb));
    }
}

/// Teleports a player who steps on it, as in `warp: (to: At(10, 4, -1))`. It never stops walking or sight, whatever its
/// `blocks` says.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[serde(deny_unknown_fields)]
pub struct Warp {
    /// Where it leads.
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

/// Where stairs or a warp of `blueprint` lead, if one stands on `tile`.
pub fn passage_destination(
    blueprint: Id<Blueprint>,
    tile: Tile,
    content: &Content,
) -> Option<Tile> {
    let stairs = content.get::<Stairs>(blueprint).map(|it| it.to);
    Some(stairs.or(content.get::<Warp>(blueprint).map(|it| it.to))?.aim(tile))
}

/// Effect: moves the subject to a tile, as in `Teleport(2, 2, 0)`, or to a free tile within 2 of it. It refuses if none
/// is walkable.
#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct Teleport(pub(crate) Tile);

impl Effect for Teleport {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let (collision, size) = (
            plan.world().resource::<Collision>(),
            plan.subject().get().copied().unwrap_or_default(),
        );
        let fits = |area: Area| {
            area.tiles().all(|it| collision.is_walkable(it)) && !collision.has_wall_through(area)
        };
        let mut near = collision
            .walkable_near(Plot::translate_for(self.0, &plan.scope()), LANDING_RADIUS)
            .into_iter();
        let landing = near
            .find(|&it| fits(Area::new(it, size)))
            .map(Position::new)
            .ok_or(Refusal::new(BLOCKED))?;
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
        .declare_shared_state::<Warp>(WARP, Audience::Everyone)
        .declare_effect::<Teleport>("Teleport")
        .declare_review("passages", review::review_passages)
        .declare_verb(climb, take_stairs)
        .declare_system(
            SystemSpec::tick(
                TickStage::PlayerMove,
                WARP,
                "Teleports players who stepped on a warp.",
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
        commands.entity(attempt.actor).insert(stairs.to.landing(
            from.tile(),
            &collision,
            &content,
        )?);
    }
    Ok(Progress::Done)
}

fn warp_players(
    mut commands: Commands,
    mut outbox: ResMut<Outbox>,
    players: Query<(&Position, &LastTurn)>,
    warps: Query<(&EntityId, &CollisionMarks, &Warp)>,
    order: Res<TurnOrder>,
    collision: Res<Collision>,
    content: Res<Content>,
    now: Res<CurrentTick>,
) {
    for player in order.of(Side::Players) {
        let Ok((position, last)) = players.get(player) else {
            continue;
        };
        // Only a step triggers a warp. Arriving by teleport does not, so two warps can lead to each other.
        if last.moved_on != now.0 || !collision.has(position.tile(), Flags::WARP) {
            continue;
        }
        let underfoot = warps.iter().filter(|(_, marks, _)| marks.area().contains(position.tile()));
        if let Some((.., warp)) = underfoot.min_by_key(|&(id, ..)| id) {
            commands.trigger(Interrupted::new(player));
            match warp.to.landing(position.tile(), &collision, &content) {
                Ok(landing) => _ = commands.entity(player).insert(landing),
                Err(refusal) => outbox.tell(player, refusal.phrase()),
            }
        }
    }
}
