//! A whole mechanic: saved, sent only to its owner, shown in the HUD, and a word for dialogue.
//! To try it, talk to the soup cook by the well.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm::prelude::*;

const COOK: &str = r#"(
    npcs: {"soup_cook": (name: "Soup cook", model: "ranger", dialogue: "soup")},
    legends: {"soup": (tiles: {'C': (spawn: "soup_cook")})},
    maps: {"soup": (origin: (2, 1), legend: "soup", layer: 4, rows: ["C"])},
    dialogues: {"soup": (
        start: [(when: [Hungry(3)], node: "serve"), (node: "wait")],
        nodes: {"serve": (says: "Have some soup.", then: [Feed]), "wait": (says: "You look well fed.")},
    )},
)"#;

#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Hunger(pub(crate) u32);

#[derive(Deserialize)]
struct Hungry(u32);

impl Condition for Hungry {
    fn holds(&self, _: &World, subject: EntityRef) -> bool {
        subject.get::<Hunger>().is_some_and(|hunger| hunger.0 >= self.0)
    }
}

#[derive(Deserialize)]
struct Feed;

impl Effect for Feed {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        plan.then(|subject| _ = subject.insert(Hunger(0)));
        Ok(())
    }
}

fn starve(mut commands: Commands, players: Query<(Entity, Option<&Hunger>), With<Player>>) {
    for (player, hunger) in &players {
        commands.entity(player).insert(Hunger(hunger.map_or(1, |it| it.0 + 1).min(100)));
    }
}

pub(crate) fn game(app: &mut App) {
    let spec = SystemSpec::tick(TickStage::World, "hunger.starve", "Adds hunger.").every(10);
    app.add_plugins(GamePlugins::new(starter_content().with_file("cook.ron", COOK)))
        .declare_shared_state::<Hunger>("hunger.level", Audience::Owner)
        .declare_system(spec, starve)
        .declare_condition::<Hungry>("Hungry")
        .declare_effect::<Feed>("Feed")
        .declare_panel::<Hunger>(
            Panel::status("hunger.panel", "Shows hunger."),
            |ui, _, hunger| {
                ui.label(format!("Hunger {}", hunger.0));
            },
        );
}

fn main() -> AppExit {
    let single_player = SinglePlayerPlugin::new(Game::new(game));
    App::new().add_plugins((DefaultPlugins, single_player, ClientPlugins)).run()
}
