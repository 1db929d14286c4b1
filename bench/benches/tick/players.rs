//! What the players do. They choose by looking at the server, which is not timed.

use bevy::{platform::collections::HashMap, prelude::*};
use tickrealm::{core::Dice, prelude::*};
use tickrealm_bench::Stage;

const TICKS_BETWEEN_ACTIONS: u64 = 4;
const TICKS_PER_CHORE: u64 = 24;
const CELL: i32 = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Chore {
    Walk,
    Fight,
    Gather,
    Bank,
}

/// What each chore can be done to, by cell.
struct Targets(HashMap<(Chore, i32, i32), Vec<(Tile, EntityId)>>);

impl Targets {
    fn of(world: &mut World) -> Self {
        let id = |id| world.resource::<Content>().id::<Blueprint>(id).map(FromBlueprint);
        let (tree, booth, mut cells) = (id("tree"), id("bank_booth"), HashMap::<_, Vec<_>>::new());
        let mut things = world.query_filtered::<(&EntityId, &Position, &FromBlueprint, Has<Mob>), (Without<Depleted>, Without<Dying>)>();
        for (&id, at, &blueprint, is_mob) in things.iter(world) {
            let chore = match Some(blueprint) {
                _ if is_mob => Chore::Fight,
                it if it == tree => Chore::Gather,
                it if it == booth => Chore::Bank,
                _ => continue,
            };
            cells.entry((chore, at.x / CELL, at.z / CELL)).or_default().push((at.tile(), id));
        }
        Self(cells)
    }

    fn nearest(&self, chore: Chore, to: Tile) -> Option<EntityId> {
        let cells =
            (-1..=1).flat_map(|x| (-1..=1).map(move |z| (to.x / CELL + x, to.z / CELL + z)));
        let near = cells.filter_map(|(x, z)| self.0.get(&(chore, x, z))).flatten();
        near.min_by_key(|(at, id)| (at.distance(to), *id)).map(|it| it.1)
    }
}

/// Has a quarter of the players send an action each, and returns how many did.
pub(crate) fn act(stage: &mut Stage, dice: &mut Dice) -> u64 {
    use Chore::*;
    let (targets, now) = (Targets::of(stage.server.world_mut()), stage.now());
    let mut sent = 0;
    for number in (0..stage.clients.len())
        .skip((now % TICKS_BETWEEN_ACTIONS) as usize)
        .step_by(TICKS_BETWEEN_ACTIONS as usize)
    {
        let (character, turn) = (stage.character(number), number as u64);
        let (Some(at), Some(&Home(home))) = (character.get::<Position>(), character.get()) else {
            continue;
        };
        // In a dungeon they stroll about where they are.
        let home = if home.floor == at.floor { home } else { at.tile() };
        let timetable = [Walk, Gather, Bank, Fight, Fight];
        let chore = timetable[((now + 7 * turn) / TICKS_PER_CHORE) as usize % timetable.len()];
        let (target, is_at_bank) =
            (targets.nearest(chore, at.tile()), character.contains::<BankScreen>());
        // The first two slots hold a sword and an axe.
        let spare = character.get::<Inventory>().and_then(|bag| bag.iter().find(|it| it.0 >= 2));

        let client = &mut stage.clients[number];
        let serial = match (chore, target, spare) {
            _ if dice.chance(1, 12) => {
                client.act(&Say(Channel::Nearby, "Has anyone seen my axe?".into()))
            }
            (Bank, _, Some((slot, stack))) if is_at_bank => {
                client.act(&BankAction::Deposit(InventoryItem { slot, item: stack.item }, 5))
            }
            (Bank, Some(booth), _) => client.act(&Interact::new("items.open_bank", booth)),
            (Gather, Some(tree), _) => client.act(&Interact::new(GATHER, tree)),
            (Fight, Some(mob), _) => client.act(&Interact::new(ATTACK, mob)),
            _ => {
                client.act(&tickrealm::prelude::Walk(home.offset(dice.offset(14), dice.offset(14))))
            }
        };
        sent += u64::from(serial.is_some());
    }
    sent
}
