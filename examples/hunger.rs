//! A whole mechanic: saved, sent only to its owner, shown in the HUD, and a word for dialogue.
//! To try it, talk to the soup cook by the well, who is in `soup_cook.ron`.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm::{prelude::*, ui::egui::Ui};

#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Hunger(pub(crate) u32);

fn starve(mut commands: Commands, players: Query<(Entity, Option<&Hunger>), With<Player>>) {
    for (player, hunger) in &players {
        commands.entity(player).insert(Hunger(hunger.map_or(1, |it| it.0 + 1).min(100)));
    }
}

fn show(ui: &mut Ui, _: &mut Hud, hunger: &Hunger) {
    ui.label(format!("Hunger {}", hunger.0));
}

pub(crate) fn game(app: &mut App) {
    let content = starter_content().with_file("soup_cook.ron", include_str!("soup_cook.ron"));
    let spec = SystemSpec::tick(TickStage::World, "hunger.starve", "Adds hunger.").every(10);
    app.add_plugins(GamePlugins::new(content))
        .declare_shared_state::<Hunger>("hunger.level", Audience::Owner)
        .declare_system(spec, starve)
        .declare_condition_on("MyHungry", |hunger: &Hunger, least: &u32| hunger.0 >= *least)
        .declare_effect_on("MyFeed", |hunger: &mut Hunger, (): &()| hunger.0 = 0)
        .declare_panel(Panel::status("hunger.panel", "Shows hunger."), show);
}

fn main() -> AppExit {
    let single_player = SinglePlayerPlugin::new(Game::new(game));
    App::new().add_plugins((DefaultPlugins, single_player, ClientPlugins)).run()
}
