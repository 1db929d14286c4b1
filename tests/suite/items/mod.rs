//! Carrying, wearing, dropping and dealing in items.

mod bank;
mod equipment;
mod ground;
mod inventory;
mod loot;
mod shops;
mod trade;

use tickrealm::items::audit;

use crate::support::*;

const NO_ROOM: &str = "There is not enough room in your inventory.";

/// Opens the bank at a new booth beside the player.
fn visit_bank(game: &mut TestGame, client: TestClient) -> EntityId {
    let booth = game.spawn("booth", game.at(client).offset(0, 1));
    game.open::<BankScreen>(client, "items.open_bank", booth);
    booth
}

/// Gives the player one stack of notes.
fn give_notes(game: &mut TestGame, client: TestClient, item: &str, count: u32) -> Stack {
    let notes = Stack { noted: true, ..game.stack(item, count) };
    game.give(client, item, count);
    visit_bank(game, client);
    game.act(client, BankAction::Deposit(game.held(client, item), count));
    game.act(client, BankAction::Withdraw(notes));
    game.send(client, CloseScreen);
    notes
}

fn slots(game: &TestGame, client: TestClient) -> Vec<(usize, Stack)> {
    game.seen::<Inventory>(client).iter().collect()
}
