//! Behavior trees, state machines and scripts.

mod dormancy;
mod machines;
mod manual;
mod narrowing;
mod queues;
mod script_limits;
mod scripts;
mod trees;

use tickrealm::behavior::{ScriptFailure, ScriptFailures};

use crate::support::*;

const USE: &str = "story.use_object";
const SCRIPTED: &str = r#"(
    npcs: {"imp": (name: "Imp", use_verb: "Poke", script: "imp.rhai")},
    mobs: {"gnat": (name: "Gnat", script: "imp.rhai", combat: (health: 2, max_hit: 0, bonuses: (defence: (crush: -9000))))},
)"#;

/// The test world in which the imp and the gnat have `script`.
fn with_script(script: &str) -> ContentSource {
    field(SCRIPTED).with_file("imp.rhai", script)
}

impl TestGame {
    /// What `client` heard said in `ticks`, each with its tick.
    fn remarks(&mut self, client: TestClient, ticks: u32) -> Vec<(u32, String)> {
        self.record::<OverheadSpeech>(client, ticks)
            .into_iter()
            .map(|(tick, it)| (tick, it.text))
            .collect()
    }

    fn stored(&self, entity: EntityId, key: &str) -> Option<DataValue> {
        self.on_server::<KeyValues>(entity)?.get(key).cloned()
    }

    fn failures(&self) -> Vec<ScriptFailure> {
        self.server().resource::<ScriptFailures>().iter().cloned().collect()
    }
}

/// Ada stands beside an imp that has `script`.
#[track_caller]
fn beside_imp(script: &str) -> (TestGame, TestClient, EntityId) {
    let (mut game, ada) = TestGame::start_from(with_script(script));
    let imp = game.spawn("imp", tile(1, 0));
    (game, ada, imp)
}

fn texts(remarks: &[(u32, String)]) -> Vec<&str> {
    remarks.iter().map(|(_, text)| text.as_str()).collect()
}
