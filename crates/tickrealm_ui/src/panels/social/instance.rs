use bevy::prelude::*;
use bevy_egui::egui::Ui;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_realm::{InstanceInfo, prelude::*};
use tickrealm_social::{Dueling, DungeonView, HouseView};

use super::clock_until;
use crate::{
    prelude::*,
    widgets::{gauge, sized_button},
};

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::status("ui.instance", "Names the instance that the player is in, and leaves it.")
            .order(10),
        show_instance,
    )
    .declare_panel(
        Panel::status("ui.dungeon", "Shows a dungeon's bosses, and the time that is left.")
            .order(11),
        show_dungeon,
    );
}

fn show_instance(ui: &mut Ui, hud: &mut Hud, inside: &InInstance) {
    let Some(info) = hud
        .content
        .get::<InstanceInfo>(inside.template)
        .filter(|_| !hud.player.contains::<Dueling>())
    else {
        return;
    };
    let title = match hud.player.get::<HouseView>() {
        Some(HouseView { host: Some(host), is_home: false, .. }) => {
            phrase!("{player}'s house", player = host)
        }
        _ => phrase!(&info.name),
    };
    ui.colored_label(ui.palette().accent, ui.tr(title));
    if info.can_leave
        && sized_button(ui, [ui.available_width(), 20.0], ui.tr("Leave"), false).clicked()
    {
        hud.act(LeaveInstance);
    }
}

fn show_dungeon(ui: &mut Ui, hud: &mut Hud, dungeon: &DungeonView) {
    for &(boss, is_dead) in &dungeon.bosses {
        let name = hud.content.get::<Blueprint>(boss).map_or("", |it| &it.name);
        let (state, fill) = if is_dead {
            (ui.tr("beaten"), ui.palette().green)
        } else {
            (String::new(), ui.palette().red)
        };
        gauge(ui, name, state, 1.0, fill);
    }
    if let Some(tick) = dungeon.ends_on {
        gauge(ui, "Time left", clock_until(hud, tick), 0.0, ui.palette().raised);
    }
}
