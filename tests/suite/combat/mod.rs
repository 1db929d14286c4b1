//! Fighting, and what comes of it.

mod aggression;
mod attacks;
mod chasing;
mod death;
mod experience;
mod headstones;
mod prayers;
mod recovery;
mod regeneration;
mod retaliation;
mod summons;
mod tuning;
mod zones;

use crate::support::*;

/// Gives the player health to last a test, and has them take blows without hitting back.
fn stand_firm(game: &mut TestGame, client: TestClient) {
    game.act(client, CombatAction::Retaliate(false));
    game.train_to(client, "hitpoints", 99);
}

/// Has `mob` attack the player from the next tick on.
fn set_on(game: &mut TestGame, mob: EntityId, client: TestClient) {
    let attack = Interact::new(ATTACK, game.id_of(client));
    game.entity(mob).insert(Intent::Interact(attack));
}

/// Ada and Bob side by side, where players may fight.
fn rivals() -> (TestGame, TestClient, TestClient) {
    let (mut game, ada) = TestGame::start("");
    game.teleport(ada, WILDS);
    let bob = game.join_at("Bob", WILDS.offset(1, 0));
    (game, ada, bob)
}

fn take_up_bow(game: &mut TestGame, client: TestClient, arrows: u32) {
    game.arm(client, "bow", 1);
    game.arm(client, "arrow", arrows);
}

fn take_up_magic(game: &mut TestGame, client: TestClient, runes: u32) {
    game.give(client, "rune", runes);
    game.send(client, CombatAction::Cast(Some(game.id("spark"))));
}

/// Runs `ticks`, and returns those, counted from 1, on which a hit landed on `victim`.
fn landings(game: &mut TestGame, client: TestClient, victim: EntityId, ticks: u32) -> Vec<u32> {
    game.hits_on(client, victim, ticks).into_iter().map(|(tick, _)| tick).collect()
}

fn hardest(hits: &[(u32, u32)]) -> Option<u32> {
    hits.iter().map(|&(_, damage)| damage).max()
}
