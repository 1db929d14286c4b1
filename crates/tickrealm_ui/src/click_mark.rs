//! Marks the pointer in the frame of a click on the world: a ring for a walk, and a cross for an action.

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, Ui};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;

use crate::{client_spec, menu::from_window, prelude::*};

const SECONDS: f32 = 0.4;
const RADIUS: f32 = 12.0;

#[derive(Resource)]
struct ClickMark {
    at: Vec2,
    is_walk: bool,
    age: f32,
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_system(
        client_spec(Phase::Logic, "ui.note_click", "Notes where the world was clicked."),
        note_click,
    )
    .declare_panel(
        Panel::overlay("ui.click_mark", "Marks that place for a moment.").only_with::<ClickMark>(),
        show,
    );
}

fn note_click(
    mut commands: Commands,
    mut orders: MessageReader<MoveOrder>,
    mark: Option<ResMut<ClickMark>>,
    (controls, focus, time): (Res<Controls>, Res<HudFocus>, Res<Time<Real>>),
) {
    if let Some((order, at)) = orders.read().last().zip(controls.pointer.filter(|_| !focus.pointer))
    {
        commands.insert_resource(ClickMark { at, is_walk: order.is_walk, age: 0.0 });
    } else if let Some(mut mark) = mark {
        mark.age += time.delta_secs();
        if mark.age > SECONDS {
            commands.remove_resource::<ClickMark>();
        }
    }
}

fn show(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let (mark, palette) = (hud.world.resource::<ClickMark>(), ui.palette().on_black());
    let (at, reach) = (from_window(mark.at, ui.ctx()), RADIUS * (1.0 - 0.7 * mark.age / SECONDS));
    for stroke in
        [(5.0, Color32::BLACK), (3.0, if mark.is_walk { palette.accent } else { palette.bad })]
    {
        if mark.is_walk {
            ui.painter().circle_stroke(at, reach - stroke.0 / 2.0, stroke);
        } else {
            for arm in [egui::vec2(0.8, 0.8), egui::vec2(0.8, -0.8)] {
                ui.painter().line_segment([at - arm * reach, at + arm * reach], stroke);
            }
        }
    }
}
