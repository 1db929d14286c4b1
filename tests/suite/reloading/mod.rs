//! Content changes under a running world.

mod definitions;
mod items;
mod maps;
mod watching;

use crate::support::*;

/// The name of an item in the content that a client has.
fn name_on_client(game: &TestGame, client: TestClient, item: &str) -> Option<String> {
    let content = game.client(client).resource::<Content>();
    Some(content.get::<Item>(content.id(item)?)?.name.clone())
}
