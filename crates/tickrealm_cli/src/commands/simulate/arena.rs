//! An empty field in the game's world, where a character fights or gathers from one new target after another.

use std::sync::Arc;

use bevy::prelude::*;
use tickrealm::{mechanics::Casting, prelude::*, tiles::PlacementRemoved};

use super::{
    loadout::{self, Loadout},
    statistics::{Report, Statistics},
};
use crate::commands::{GameFactory, Result};

/// Far from where any game is likely to have a region.
const CORNER: Tile = Tile::new(-500_000, -500_000);
const SIDE: usize = 48;
const MIDDLE: Tile = CORNER.offset(SIDE as i32 / 2, SIDE as i32 / 2);
const TARGET: Tile = MIDDLE.offset(1, 0);
const MAX_FIGHT_TICKS: u64 = 3_000;
/// An order may be refused because of bad timing. This many refusals in a row are an error.
const MAX_REFUSALS: u32 = 5;

pub(super) struct Arena {
    game: Harness,
    player: TestClient,
    tick_seconds: f64,
}

/// What the character has at the start of each round.
struct RoundStart {
    levels: Levels,
    bag: Inventory,
    worn: Equipment,
    food: Option<Id<Item>>,
    statuses: Vec<Arc<dyn Effect>>,
    abilities: Vec<Id<Ability>>,
}

fn field_content() -> String {
    let (rows, Tile { x, z, .. }) = (vec![".".repeat(SIDE); SIDE], CORNER);
    format!(
        r#"(
            grounds: {{"simulation.field": ()}},
            legends: {{"simulation.field": (tiles: {{'.': (ground: "simulation.field")}})}},
            maps: {{"simulation.field": (origin: ({x}, {z}), legend: "simulation.field", rows: {rows:?})}},
        )"#
    )
}

impl Arena {
    pub(super) fn open(factory: &GameFactory, content: ContentSource, seed: u64) -> Result<Self> {
        let (factory, content) =
            (factory.clone(), content.with_file("the simulation's field", field_content()));
        let mut game = Harness::try_new(move |app| (factory.0)(app, content.clone()))?;
        let world = game.server_mut();
        world.insert_resource(Random::new(seed));
        // The rules count ticks, so running one fixed step per tick gives the same results faster.
        let mut clocks = world.resource_mut::<Clocks>();
        let tick_seconds = clocks.tick().as_secs_f64();
        (clocks.tick_ms, clocks.step_hz) = (200, 5);
        clear(world);

        let player = game.join("Simulation");
        #[cfg(feature = "physics")]
        game.character(player).remove::<FreeMovement>();
        game.character(player).insert(Position::new(MIDDLE));
        Ok(Self { game, player, tick_seconds })
    }

    pub(super) fn simulate(
        mut self,
        target: &str,
        loadout: &Loadout,
        minutes: u32,
    ) -> Result<Report> {
        let blueprint = self.game.server().resource::<Content>().find(target)?;
        let food = loadout.apply(&mut self.game, self.player)?;
        let content = self.game.server().resource::<Content>().clone();
        let statuses = loadout.statuses(&content)?;
        self.reset_statuses(&statuses);
        // Maximum health and the bar are updated from these in the next tick.
        self.game.tick();
        let mut character = self.game.character(self.player);
        let parts = character.get_components::<(&Levels, &Inventory, &Equipment)>();
        let (levels, bag, worn) = parts.map_err(|_| "a simulation needs combat and items")?;
        let round_start = RoundStart {
            levels: levels.clone(),
            bag: bag.clone(),
            worn: worn.clone(),
            food,
            statuses,
            abilities: loadout.abilities(character.as_readonly(), &content)?,
        };
        character.insert(Experience::default());

        let mut statistics = Statistics::new(self.game.server(), self.tick_seconds);
        let end = self.game.now().0 + (f64::from(minutes) * 60.0 / self.tick_seconds).ceil() as u64;
        while self.game.now().0 < end {
            let (entity, order) = self
                .start_round(blueprint, &round_start)
                .ok_or_else(|| format!("`{target}` can be neither attacked nor gathered from"))?;
            let outcome = if order.verb == ATTACK {
                self.fight(entity, &order, &round_start, &mut statistics)
            } else {
                self.gather(entity, &order, &round_start, &mut statistics, end)
            };
            outcome.map_err(|error| format!("{target}: {error}"))?;
        }
        Ok(statistics.report(target, self.game.server()))
    }

    /// Clears the field, resets the character, and spawns a target. Returns the target and the order to use on it.
    fn start_round(
        &mut self,
        blueprint: Id<Blueprint>,
        round_start: &RoundStart,
    ) -> Option<(Entity, Interact)> {
        self.reset_statuses(&round_start.statuses);
        let mut character = self.game.character(self.player);
        let (actor, health) = (character.id(), Health::full(character.get::<Health>()?.max));
        character.insert((
            round_start.levels.clone(),
            round_start.bag.clone(),
            round_start.worn.clone(),
        ));
        character.insert((health, Position::new(MIDDLE), Intent::Idle));

        let world = self.game.server_mut();
        // Cancels the respawn of the previous target.
        world.trigger(PlacementRemoved::new(blueprint, TARGET));
        world.flush();
        clear(world);
        let entity = world.spawn_blueprint(blueprint, (Position::new(TARGET), Home(TARGET)));
        world.flush();
        let (actor, target) = (world.entity(actor), world.entity(entity));
        let encounter = VerbContext::new(actor, target, world.resource());
        let offers = world.resource::<Verbs>().offers(encounter);
        let verb = offers.iter().map(|it| it.verb).find(|it| [ATTACK, GATHER].contains(it))?;
        Some((entity, Interact::new(verb, *target.get()?)))
    }

    /// What an earlier round has left on the character is taken off. Its pools and cooldowns carry on.
    fn reset_statuses(&mut self, statuses: &[Arc<dyn Effect>]) {
        let player = self.game.character(self.player).id();
        let world = self.game.server_mut();
        let content = world.resource::<Content>();
        let harmful = content.iter::<Status>().filter(|it| it.1.harmful);
        let cures = harmful.filter_map(|(id, _)| {
            content.effect("RemoveStatus", &[content.id_text(id).into()]).ok()
        });
        let all: Vec<_> = cures.chain(statuses.iter().cloned()).collect();
        _ = Plan::carry_out(world, player, |plan| all.iter().try_for_each(|it| it.stage(plan)));
    }

    fn fight(
        &mut self,
        mob: Entity,
        order: &Interact,
        round_start: &RoundStart,
        statistics: &mut Statistics,
    ) -> Result {
        let (began, player) = (self.game.now().0, self.game.character(self.player).id());
        let mut refusals = 0;
        while self.is_alive(mob) && self.is_alive(player) {
            if self.game.now().0 - began >= MAX_FIGHT_TICKS {
                return Err(format!("neither side fell in {MAX_FIGHT_TICKS} ticks").into());
            }
            let health = self.game.server().get::<Health>(player).copied().unwrap_or_default();
            if let Some(food) = round_start.food.filter(|_| health.current <= health.max / 2) {
                loadout::eat(&mut self.game, self.player, food);
            }
            self.repeat_order_if_idle(order, &mut refusals)?;
            loadout::use_ability(&mut self.game, self.player, &round_start.abilities, order.target);
            self.tick(round_start, statistics);
        }
        let kill_ticks = self.has::<Dying>(mob).then(|| self.game.now().0 - began);
        // Loot drops only when `Dying` ends, and an arrow in flight may still land.
        let mut died = self.has::<Dying>(player);
        while self.has::<Dying>(mob) || self.has::<Dying>(player) {
            self.tick(round_start, statistics);
            died |= self.has::<Dying>(player);
        }
        statistics.count_fight(kill_ticks, died);
        Ok(())
    }

    fn gather(
        &mut self,
        node: Entity,
        order: &Interact,
        round_start: &RoundStart,
        statistics: &mut Statistics,
        end: u64,
    ) -> Result {
        let mut refusals = 0;
        while self.game.now().0 < end && self.has::<EntityId>(node) && !self.has::<Depleted>(node) {
            self.repeat_order_if_idle(order, &mut refusals)?;
            self.tick(round_start, statistics);
            // Resets the inventory, so that it never fills and bait never runs out.
            self.game.character(self.player).insert(round_start.bag.clone());
        }
        Ok(())
    }

    /// Gives the order again if the character has stopped.
    fn repeat_order_if_idle(&mut self, order: &Interact, refusals: &mut u32) -> Result {
        let character = self.game.character(self.player);
        if character.contains::<Casting>() {
            return Ok(());
        }
        // A status such as a stun may refuse orders for a long time.
        if character.get::<Statuses>().is_some_and(|all| all.iter().any(|it| it.until.is_some())) {
            *refusals = 0;
        }
        if character.get() != Some(&Intent::Idle) {
            *refusals = 0;
        } else if *refusals == MAX_REFUSALS {
            return Err(self.game.last_notice(self.player).into());
        } else {
            *refusals += 1;
            self.game.act(self.player, order.clone());
        }
        Ok(())
    }

    /// Runs one tick. XP is counted and then removed, so that the character stays at the requested levels.
    fn tick(&mut self, round_start: &RoundStart, statistics: &mut Statistics) {
        self.game.tick();
        let content = self.game.server().resource::<Content>().clone();
        let mut character = self.game.character(self.player);
        let earned = character.get::<Experience>().cloned().unwrap_or_default();
        if earned == Experience::default() {
            return;
        }
        character.insert(Experience::default());
        for (skill, _) in content.iter::<SkillInfo>() {
            statistics.count_xp(skill, earned.get(skill));
            let asked = round_start.levels.get(skill);
            if let Some(mut levels) = character.get_mut::<Levels>()
                && levels.get(skill).base != asked.base
            {
                levels.set(skill, asked);
            }
        }
    }

    fn has<C: Component>(&self, entity: Entity) -> bool {
        self.game.server().get::<C>(entity).is_some()
    }

    fn is_alive(&self, fighter: Entity) -> bool {
        self.has::<EntityId>(fighter) && !self.has::<Dying>(fighter)
    }
}

/// Removes every entity with a `Position`, except the character.
fn clear(world: &mut World) {
    let mut placed = world.query_filtered::<Entity, (With<Position>, Without<Player>)>();
    for entity in placed.iter(world).collect::<Vec<_>>() {
        world.commands().entity(entity).retire();
    }
    world.flush();
}
