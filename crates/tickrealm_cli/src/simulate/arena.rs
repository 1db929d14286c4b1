//! An empty field of the game's world, on which a character meets one fresh target after another.

use bevy::prelude::*;
use tickrealm::{prelude::*, tiles::Unplaced};

use super::{
    outfit::{self, Outfit},
    tally::{Report, Tally},
};
use crate::{Maker, Result};

/// Far from where any game is likely to have a region.
const CORNER: Tile = Tile::new(-500_000, -500_000);
const SIDE: usize = 48;
const MIDDLE: Tile = CORNER.offset(SIDE as i32 / 2, SIDE as i32 / 2);
const TARGET: Tile = MIDDLE.offset(1, 0);
const LONGEST_FIGHT_TICKS: u64 = 3_000;
/// One order may come to nothing by bad timing, but not this many in a row.
const MOST_REFUSALS: u32 = 5;

pub(super) struct Arena {
    game: Harness,
    player: TestClient,
    tick_seconds: f64,
}

/// What the character has at the start of each round.
struct Kit {
    levels: Levels,
    bag: Inventory,
    worn: Equipment,
    food: Option<Id<Item>>,
}

fn field() -> String {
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
    pub(super) fn open(maker: &Maker, content: ContentSource, seed: u64) -> Result<Self> {
        let (maker, content) =
            (maker.clone(), content.with_file("the simulation's field", field()));
        let mut game = Harness::try_new(move |app| (maker.0)(app, content.clone()))?;
        let world = game.server_mut();
        world.insert_resource(Random::new(seed));
        // The rules count ticks, so one fixed step to each changes nothing but the wait.
        let mut clocks = world.resource_mut::<Clocks>();
        let tick_seconds = clocks.tick().as_secs_f64();
        (clocks.tick_ms, clocks.step_hz) = (200, 5);
        clear(world);

        let player = game.join("Simulation");
        game.character(player).remove::<FreeMovement>().insert(Position::new(MIDDLE));
        Ok(Self { game, player, tick_seconds })
    }

    pub(super) fn simulate(
        mut self,
        target: &str,
        outfit: &Outfit,
        minutes: u32,
    ) -> Result<Report> {
        let blueprint = self.game.server().resource::<Content>().find(target)?;
        let food = outfit.put_on(&mut self.game, self.player)?;
        // Health follows the new levels in the next tick.
        self.game.tick();
        let mut character = self.game.character(self.player);
        let parts = character.get_components::<(&Levels, &Inventory, &Equipment)>();
        let (levels, bag, worn) = parts.map_err(|_| "a simulation needs combat and items")?;
        let kit = Kit { levels: levels.clone(), bag: bag.clone(), worn: worn.clone(), food };
        character.insert(Experience::default());

        let mut tally = Tally::new(self.game.server(), self.tick_seconds);
        let end = self.game.now().0 + (f64::from(minutes) * 60.0 / self.tick_seconds).ceil() as u64;
        while self.game.now().0 < end {
            let (entity, order) = self
                .set_up(blueprint, &kit)
                .ok_or_else(|| format!("`{target}` can be neither attacked nor gathered from"))?;
            let outcome = if order.verb == ATTACK {
                self.fight(entity, &order, &kit, &mut tally)
            } else {
                self.gather(entity, &order, &kit, &mut tally, end)
            };
            outcome.map_err(|error| format!("{target}: {error}"))?;
        }
        Ok(tally.report(target, self.game.server()))
    }

    /// Clears the field, makes the character whole, and brings on a target.
    fn set_up(&mut self, blueprint: Id<Blueprint>, kit: &Kit) -> Option<(Entity, Interact)> {
        let mut character = self.game.character(self.player);
        let (actor, health) = (character.id(), Health::full(character.get::<Health>()?.max));
        character.insert((kit.levels.clone(), kit.bag.clone(), kit.worn.clone()));
        character.insert((health, Position::new(MIDDLE), Intent::Idle));

        let world = self.game.server_mut();
        // So that the last one does not come back.
        world.trigger(Unplaced::new(blueprint, TARGET));
        world.flush();
        clear(world);
        let entity = world.spawn_blueprint(blueprint, (Position::new(TARGET), Home(TARGET)));
        world.flush();
        let (actor, target) = (world.entity(actor), world.entity(entity));
        let encounter = Encounter::new(actor, target, world.resource());
        let offers = world.resource::<Verbs>().offers(encounter);
        let verb = offers.iter().map(|it| it.verb).find(|it| [ATTACK, GATHER].contains(it))?;
        Some((entity, Interact::new(verb, *target.get()?)))
    }

    fn fight(&mut self, mob: Entity, order: &Interact, kit: &Kit, tally: &mut Tally) -> Result {
        let (began, player) = (self.game.now().0, self.game.character(self.player).id());
        let mut refusals = 0;
        while self.is_standing(mob) && self.is_standing(player) {
            if self.game.now().0 - began >= LONGEST_FIGHT_TICKS {
                return Err(format!("neither side fell in {LONGEST_FIGHT_TICKS} ticks").into());
            }
            let health = self.game.server().get::<Health>(player).copied().unwrap_or_default();
            if let Some(food) = kit.food.filter(|_| health.current <= health.max / 2) {
                outfit::eat(&mut self.game, self.player, food);
            }
            self.keep_at(order, &mut refusals)?;
            self.tick(kit, tally);
        }
        let kill_ticks = self.has::<Dying>(mob).then(|| self.game.now().0 - began);
        // Loot falls once the dying is over, and an arrow in flight may yet land.
        let mut died = self.has::<Dying>(player);
        while self.has::<Dying>(mob) || self.has::<Dying>(player) {
            self.tick(kit, tally);
            died |= self.has::<Dying>(player);
        }
        tally.count_fight(kill_ticks, died);
        Ok(())
    }

    fn gather(
        &mut self,
        node: Entity,
        order: &Interact,
        kit: &Kit,
        tally: &mut Tally,
        end: u64,
    ) -> Result {
        let mut refusals = 0;
        while self.game.now().0 < end && self.has::<EntityId>(node) && !self.has::<Spent>(node) {
            self.keep_at(order, &mut refusals)?;
            self.tick(kit, tally);
            // It never fills, and its bait never runs out.
            self.game.character(self.player).insert(kit.bag.clone());
        }
        Ok(())
    }

    /// Gives the order again if the character has stopped.
    fn keep_at(&mut self, order: &Interact, refusals: &mut u32) -> Result {
        if self.game.character(self.player).get() != Some(&Intent::Idle) {
            *refusals = 0;
        } else if *refusals == MOST_REFUSALS {
            return Err(self.game.last_notice(self.player).into());
        } else {
            *refusals += 1;
            self.game.act(self.player, order.clone());
        }
        Ok(())
    }

    /// Experience is counted and taken away, so that the figures are for the levels that were asked about.
    fn tick(&mut self, kit: &Kit, tally: &mut Tally) {
        self.game.tick();
        let content = self.game.server().resource::<Content>().clone();
        let mut character = self.game.character(self.player);
        let earned = character.get::<Experience>().cloned().unwrap_or_default();
        if earned == Experience::default() {
            return;
        }
        character.insert(Experience::default());
        for (skill, _) in content.iter::<SkillInfo>() {
            tally.count_xp(skill, earned.get(skill));
            let asked = kit.levels.get(skill);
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

    fn is_standing(&self, fighter: Entity) -> bool {
        self.has::<EntityId>(fighter) && !self.has::<Dying>(fighter)
    }
}

/// Removes all that has a place, but for the character.
fn clear(world: &mut World) {
    let mut placed = world.query_filtered::<Entity, (With<Position>, Without<Player>)>();
    for entity in placed.iter(world).collect::<Vec<_>>() {
        world.commands().entity(entity).retire();
    }
    world.flush();
}
