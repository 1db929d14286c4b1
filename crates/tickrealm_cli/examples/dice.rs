//! A game with a Rust plugin, played from a link. The plugin adds a die, which the server rolls and saves, and a tab to
//! roll it from. This one program is the server, the native client and the web client:
//!
//! ```sh
//! cargo run --example dice -- web build
//! cargo run --example dice -- serve
//! ```

use std::process::ExitCode;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm::{prelude::*, ui::egui};

fn main() -> ExitCode {
    tickrealm_cli::run(|app, content| {
        app.add_plugins((GamePlugins::new(content), dice_plugin));
    })
}

fn dice_plugin(app: &mut App) {
    app.declare_shared_state::<LastRoll>("dice.last_roll", Audience::Owner)
        .declare_action("dice.roll", "Rolls a die.", roll)
        .declare_panel(Panel::tab("dice.tab", "Rolls a die.", "Dice"), show);
}

#[derive(Serialize, Deserialize)]
struct Roll;

#[derive(Component, Serialize, Deserialize)]
struct LastRoll(u32);

fn roll(
    In(request): In<Request<Roll>>,
    mut commands: Commands,
    mut random: ResMut<Random>,
) -> Verdict {
    commands.entity(request.player).insert(LastRoll(random.stream("dice").roll(1..=6)));
    Ok(())
}

fn show(ui: &mut egui::Ui, hud: &mut Hud, _: &Player) {
    if ui.button(ui.tr("Roll")).clicked() {
        hud.act(Roll);
    }
    if let Some(&LastRoll(eyes)) = hud.player.get() {
        ui.label(ui.tr(phrase!("You rolled {eyes}.", eyes = eyes)));
    }
}
