//! Carries out intents step by step. Players follow routes, and mobs head straight for their target.

use bevy::{ecs::system::SystemParam, prelude::*};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use tickrealm_core::prelude::*;

use crate::systems::{MOVE_MOBS, MOVE_PLAYERS};
use crate::{Immobile, Pace, Route, cells::EntityCells, position::Body, prelude::*, space::Flags};

/// The steps that led to an actor's [`Position`], in the last tick in which it moved. It is empty after a teleport.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct Trail(SmallVec<[Heading; 8]>);

impl Trail {
    /// The steps, in order.
    pub fn steps(&self) -> &[Heading] {
        &self.0
    }

    /// The tile from which the last step to `at` was taken.
    fn tile_left(&self, at: Tile) -> Option<Tile> {
        let (east, north) = self.0.last()?.delta();
        Some(at.offset(-east, -north))
    }
}

/// The tiles that `actor` stepped on in the tick `now`, latest first. If it did not move, the tile that it is on.
pub fn tiles_crossed(actor: EntityRef, now: CurrentTick) -> impl Iterator<Item = Tile> {
    let has_moved = actor.get::<LastTurn>().is_some_and(|it| it.moved_on == now.0);
    let steps = actor.get::<Trail>().filter(|_| has_moved).map_or(&[][..], Trail::steps);
    let mut back = steps.iter().skip(1).rev().map(|heading| heading.delta());
    std::iter::successors(actor.get::<Position>().map(|at| at.tile()), move |tile| {
        back.next().map(|(east, north)| tile.offset(-east, -north))
    })
}

/// How far an actor has got with its intent.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Movement {
    route: Route,
    /// The intent and the goal that the route was computed for.
    plan: Option<(Intent, Goal)>,
    /// The reach that the current verb needs, as last computed in the act stage.
    pub(super) reach: Reach,
}

/// Version 1 also had the ticks of [`LastTurn`], which are passed over.
#[derive(Serialize, Deserialize)]
struct MovementV1 {
    route: Route,
    plan: Option<(Intent, Goal)>,
    reach: Reach,
}

/// The latest ticks on which an actor used a verb, and took a step. They matter only for a moment, so they are not saved.
#[derive(Component, Clone, Copy, Default)]
pub(crate) struct LastTurn {
    pub(super) acted_on: u64,
    pub(crate) moved_on: u64,
}

impl Movement {
    pub(super) fn forget_route(&mut self) {
        self.route = Route::default();
        self.plan = None;
    }

    pub(super) fn has_route(&self) -> bool {
        self.plan.is_some()
    }

    fn needs_route(&self, intent: &Intent, goal: Goal) -> bool {
        let Some((planned_intent, planned_goal)) = &self.plan else {
            return true;
        };
        planned_intent != intent
            || (*planned_goal != goal && self.route.is_on_last_leg())
            || (matches!(intent, Intent::Interact(_)) && self.route.is_empty())
    }
}

pub(super) fn plugin(app: &mut App) {
    app.declare_state::<Movement>("tiles.movement")
        .declare_migration("tiles.movement", |MovementV1 { route, plan, reach }| Movement {
            route,
            plan,
            reach,
        })
        .declare_shared_state::<Trail>("tiles.trail", Audience::Everyone)
        .add_observer(reset_on_teleport)
        .declare_system(
            SystemSpec::tick(
                TickStage::MobMove,
                MOVE_MOBS,
                "Steps mobs toward their destinations.",
            ),
            move_mobs,
        )
        .declare_system(
            SystemSpec::tick(
                TickStage::PlayerMove,
                MOVE_PLAYERS,
                "Finds players' routes and walks them.",
            ),
            move_players,
        );
}

/// Steps change a position in place, so an insert is a teleport.
fn reset_on_teleport(
    teleport: On<Insert, Position>,
    mut actors: Query<(&mut Movement, &mut Trail), Without<InTransit>>,
) {
    if let Ok((mut movement, mut trail)) = actors.get_mut(teleport.entity) {
        movement.forget_route();
        trail.0.clear();
    }
}

#[derive(SystemParam)]
struct MovementContext<'w, 's> {
    bodies: Query<'w, 's, (Body, Option<&'static mut Trail>)>,
    paces: Query<'w, 's, (Option<&'static Pace>, Has<Immobile>), Or<(With<Pace>, With<Immobile>)>>,
    cells: ResMut<'w, EntityCells>,
    collision: ResMut<'w, Collision>,
    index: Res<'w, EntityIndex>,
    now: Res<'w, CurrentTick>,
}

impl MovementContext<'_, '_> {
    fn area(&self, entity: Entity) -> Option<Area> {
        Some(self.bodies.get(entity).ok()?.0.area())
    }

    /// `None` if there is nowhere to go.
    fn goal(&self, mover: Area, intent: &Intent, reach: Reach) -> Option<Goal> {
        let goal = match intent {
            Intent::Idle => return None,
            Intent::Walk(tile) => Goal::new(*tile, Reach::Upon),
            Intent::Interact(interact) => {
                Goal::new(self.area(self.index.get(interact.target)?)?, reach)
            }
            Intent::Follow(leader) => {
                let (body, trail) = self.bodies.get(self.index.get(*leader)?).ok()?;
                match trail.and_then(|trail| trail.tile_left(body.area().corner)) {
                    Some(left) if body.area().size == default() => Goal::new(left, Reach::Upon),
                    _ => Goal::new(body.area(), Reach::default()),
                }
            }
        };
        (goal.area.corner.floor == mover.corner.floor).then_some(goal)
    }

    /// Whether a slow pace gives `actor` no step in this tick.
    fn is_held_back(&self, actor: Entity, usual: u8) -> bool {
        self.paces
            .get(actor)
            .is_ok_and(|it| it.0.is_some_and(|pace| pace.steps(usual, *self.now) == 0))
    }

    /// Takes up to `usual` steps at the usual pace, updating collision after each one. Returns where the actor ends up,
    /// if it moved.
    fn walk(
        &mut self,
        actor: Entity,
        usual: u8,
        mut choose: impl FnMut(&Collision, Area) -> Option<Heading>,
    ) -> Option<Tile> {
        let most = match self.paces.get(actor) {
            Ok((Some(pace), false)) => pace.steps(usual, *self.now),
            Ok(_) => 0,
            Err(_) => usual,
        };
        let (mut body, trail) = self.bodies.get_mut(actor).ok()?;
        let mut trail = trail?;
        let (start, mut steps) = (body.area().corner, SmallVec::new());
        while steps.len() < most.into()
            && let Some(heading) = choose(&self.collision, body.area())
        {
            body.step(heading, &mut self.collision);
            steps.push(heading);
            if self.collision.has(body.area().corner, Flags::WARP) {
                break;
            }
        }
        let end = (!steps.is_empty()).then(|| body.area().corner)?;
        trail.set_if_neq(Trail(steps));
        self.cells.relocate(actor, Some(start), Some(end));
        Some(end)
    }

    /// Where `actor` is and where it wants to be, if it has a move to make.
    fn pending_move(
        &self,
        actor: Entity,
        intent: &mut Mut<Intent>,
        movement: &mut Mut<Movement>,
    ) -> Option<(Area, Goal)> {
        let area = self.area(actor)?;
        let goal = self.goal(area, intent, movement.reach);
        if goal.is_none() {
            intent.set_if_neq(Intent::Idle);
            movement.forget_route();
        }
        Some((area, goal?))
    }
}

fn move_mobs(
    mut context: MovementContext,
    mut mobs: Query<(Entity, &mut Intent, &mut Movement, &mut LastTurn), Without<Player>>,
    mut random: ResMut<Random>,
    order: Res<TurnOrder>,
    settings: Res<MovementSettings>,
) {
    let dice = random.stream("tiles.sidestep");
    let due = mobs
        .iter()
        .filter(|(_, intent, _, last)| **intent != Intent::Idle && last.acted_on != context.now.0);
    for mob in order.sort(Side::Mobs, due.map(|it| it.0)) {
        let Ok((_, mut intent, mut movement, mut last)) = mobs.get_mut(mob) else {
            continue;
        };
        let Some((start, goal)) = context.pending_move(mob, &mut intent, &mut movement) else {
            continue;
        };
        let end = context.walk(mob, settings.walk_steps, |collision, area| {
            if goal.reach == Reach::Upon {
                collision.step_toward(area, goal.area.corner)
            } else if area.distance(goal.area) == 0 {
                let aside = *dice.pick(&Edge::ALL)?;
                collision.step_toward(area, area.corner.step(aside))
            } else {
                collision.chase_step(area, goal.area)
            }
        });
        if end.is_some() {
            last.moved_on = context.now.0;
        }
        let has_arrived = end.unwrap_or(start.corner) == goal.area.corner;
        if matches!(*intent, Intent::Walk(_))
            && (has_arrived || (end.is_none() && !context.is_held_back(mob, settings.walk_steps)))
        {
            *intent = Intent::Idle;
        }
    }
}

fn move_players(
    mut context: MovementContext,
    mut players: Query<(
        &mut Intent,
        &mut Movement,
        &mut LastTurn,
        Option<&RunEnergy>,
        Option<&mut CustomMovement>,
    )>,
    mut outbox: ResMut<Outbox>,
    order: Res<TurnOrder>,
    settings: Res<MovementSettings>,
) {
    let mut routes_left = settings.routes_per_tick;
    for player in order.of(Side::Players) {
        let Ok((mut intent, mut movement, mut last, energy, mut custom)) = players.get_mut(player)
        else {
            continue;
        };
        if let Some(custom) = custom.as_mut().filter(|it| !it.route_ahead.is_empty()) {
            custom.route_ahead.clear();
        }
        if last.acted_on == context.now.0 || (*intent == Intent::Idle && !movement.has_route()) {
            continue;
        }
        let Some((area, goal)) = context.pending_move(player, &mut intent, &mut movement) else {
            continue;
        };
        if movement.needs_route(&intent, goal) {
            let Some(left) = routes_left.checked_sub(1) else {
                continue;
            };
            routes_left = left;
            movement.route = context.collision.route(area, goal);
            movement.plan = Some((intent.clone(), goal));
            let is_stuck = movement.route.is_empty() && !context.collision.reaches(area, goal);
            if is_stuck && matches!(*intent, Intent::Interact(_)) {
                outbox.tell(player, "You cannot reach that.");
                *intent = Intent::Idle;
            }
        }

        let speed = match energy {
            Some(energy) if energy.running => settings.run_steps,
            _ => settings.walk_steps,
        };
        if let Some(custom) = &mut custom {
            custom.route_ahead.extend(movement.route.tiles(area.corner));
        } else if context
            .walk(player, speed, |collision, area| next_step(&mut movement, collision, area))
            .is_some()
        {
            last.moved_on = context.now.0;
        }
        if matches!(*intent, Intent::Walk(_))
            && movement.plan.is_some()
            && movement.route.is_empty()
        {
            *intent = Intent::Idle;
            movement.forget_route();
        }
    }
}

/// Each step is checked as it is taken. If the map now blocks it, the route is dropped so that a new one is found. If a
/// solid mob blocks it, the player waits.
fn next_step(movement: &mut Movement, collision: &Collision, area: Area) -> Option<Heading> {
    let heading = movement.route.heading(area.corner)?;
    if collision.can_step_among(area, heading, Flags::SOLID_ACTOR) {
        movement.route.arrive(area.corner.step(heading));
        return Some(heading);
    }
    if !collision.can_step(area, heading) {
        movement.forget_route();
    }
    None
}
