//! Shows the hints that content sends, one at a time.

use std::collections::VecDeque;

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, Ui, vec2};
use tickrealm_core::prelude::*;
use tickrealm_presentation::prelude::*;
use tickrealm_story::Hint;
use tickrealm_tiles::prelude::*;

use crate::{
    banners, client_spec,
    layout::STATUS_WIDTH,
    prelude::*,
    settings,
    style::{FINGER, MARGIN},
    touch_layout::TouchAreas,
    widgets::{caption, icon_named, paint_icon, window_frame},
};

const SECONDS: f32 = 25.0;
/// A hint has this long while another waits.
const HURRIED_SECONDS: f32 = 8.0;
const MAX_WAITING: usize = 4;
const WIDTH: f32 = 380.0;
const ICON: f32 = 32.0;
/// On a phone, the height that is left for the latest lines of the log.
const LOG_HEIGHT: f32 = 70.0;

#[derive(Resource, Default)]
pub(crate) struct Hints {
    waiting: VecDeque<Hint>,
    /// For how many seconds the first has shown.
    age: f32,
}

impl Hints {
    /// The name of the tab to which the current hint draws attention.
    pub(crate) fn tab_pointed_at(world: &World) -> Option<&str> {
        world.resource::<Self>().waiting.front()?.tab.as_deref()
    }

    fn dismiss(&mut self) {
        self.waiting.pop_front();
        self.age = 0.0;
    }
}

pub(super) fn plugin(app: &mut App) {
    app.add_message::<Hint>()
        .init_resource::<Hints>()
        .declare_system(
            client_spec(Phase::Logic, "ui.queue_hints", "Keeps hints until they have been shown."),
            queue,
        )
        .declare_panel(Panel::overlay("ui.hints", "Shows a hint.").order(-4), show);
}

fn queue(
    mut hints: ResMut<Hints>,
    mut sent: MessageReader<Hint>,
    preferences: Res<InterfacePreferences>,
) {
    hints.waiting.extend(sent.read().cloned());
    let room = if preferences.hints { MAX_WAITING } else { 0 };
    let lifetime = if hints.waiting.len() > 1 { HURRIED_SECONDS } else { SECONDS };
    if hints.age > lifetime {
        hints.dismiss();
    }
    while hints.waiting.len() > room {
        hints.dismiss();
    }
}

fn show(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let Some(hint) = hud.world.resource::<Hints>().waiting.front() else { return };
    // Its time does not run while something covers it.
    let is_loading = hud.world.get_resource().and_then(Loading::progress).is_some();
    let has_window = hud.player.contains::<OpenScreen>() || settings::is_open(hud.world);
    if is_loading || has_window || banners::is_showing(hud.world) {
        return;
    }
    let whole = ui.max_rect();
    let between_corners = whole.width() - 2.0 * (STATUS_WIDTH + 7.0 * MARGIN);
    let (pivot, at, width) = match TouchAreas::get(ui.ctx()) {
        Some(areas) if between_corners < WIDTH / 2.0 => {
            let at = areas.free.left_bottom() - vec2(0.0, LOG_HEIGHT);
            (Align2::LEFT_BOTTOM, at, areas.free.width() - FINGER - 4.0 * MARGIN)
        }
        Some(_) => (Align2::CENTER_TOP, whole.center_top() + vec2(0.0, MARGIN), between_corners),
        // The bars and the minimap are wider than the tracker, so the room between them is left of the middle.
        None => (Align2::CENTER_TOP, whole.center_top() + vec2(-42.0, 66.0), WIDTH - 12.0),
    };
    let text = hint.touch.as_ref().filter(|_| ui.is_touch_layout()).unwrap_or(&hint.text);
    let (mut is_read, mut wants_more) = (false, true);
    egui::Area::new("hint".into()).pivot(pivot).fixed_pos(at).show(ui.ctx(), |ui| {
        window_frame(ui, 1.0, |ui| {
            ui.set_width(width.min(WIDTH));
            ui.horizontal_top(|ui| {
                if let Some(icon) = icon_named(hud, "icon_hint") {
                    let (_, place) = ui.allocate_space(vec2(ICON, ICON));
                    paint_icon(ui.painter(), hud, icon, place, Color32::WHITE);
                }
                ui.add(egui::Label::new(text).wrap());
            });
            ui.horizontal(|ui| {
                ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                    is_read = ui.button(ui.tr("Got it")).clicked();
                    wants_more = !ui
                        .add(
                            egui::Button::new(caption(ui, "No more hints"))
                                .frame_when_inactive(false),
                        )
                        .clicked();
                });
            });
        });
    });
    hud.queue(move |world| {
        world.resource_mut::<Hints>().age += world.resource::<Time>().delta_secs();
        if is_read {
            world.resource_mut::<Hints>().dismiss();
        } else if !wants_more {
            world.resource_mut::<InterfacePreferences>().hints = false;
            let text = world
                .resource::<Catalog>()
                .tr(phrase!("Hints are off. You can turn them on again in the settings."));
            world.write_message(Notice(text));
        }
    });
}
