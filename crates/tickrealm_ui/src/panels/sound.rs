use bevy::prelude::*;
use bevy_egui::egui::{self, RichText, Ui};
use tickrealm_audio::{InterfaceClick, Microphone, Mixer, Voices, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_online::{InVoiceChat, prelude::*};

use crate::{prelude::*, theme::*};

const STEP: u8 = 5;

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::settings("ui.sound", "Sets volumes, and joins voice chat.", "Sound")
            .order(-5)
            .only_with::<SoundPreferences>(),
        show_settings,
    )
    .declare_panel(Panel::status("ui.voice", "Shows who is talking.").order(110), show_voices)
    .declare_panel(
        Panel::overlay("ui.clicks", "Tells the mixer of clicks on the HUD."),
        report_click,
    );
}

fn show_settings(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let Some(&before) = hud.world.get_resource::<SoundPreferences>() else { return };
    let mut now = before;
    egui::Grid::new("volumes").spacing([8.0, 8.0]).show(ui, |ui| {
        ui.spacing_mut().slider_width = 220.0;
        for (label, volume) in [
            ("Master", &mut now.master),
            ("Music", &mut now.music),
            ("Effects", &mut now.effects),
            ("Interface", &mut now.interface),
            ("Voice", &mut now.voice),
        ] {
            ui.label(label);
            // Keys and gamepads can click, but not drag.
            if ui.button("-").clicked() {
                *volume = volume.saturating_sub(STEP);
            }
            ui.add(egui::Slider::new(volume, 0..=100).show_value(false).trailing_fill(true));
            if ui.button("+").clicked() {
                *volume = volume.saturating_add(STEP).min(100);
            }
            ui.label(if *volume == 0 { "Off".to_owned() } else { format!("{volume}%") });
            ui.end_row();
        }
    });
    if !hud.world.contains_resource::<Mixer>() {
        ui.label(RichText::new("No sound device was found when the game started.").color(BAD));
    }
    ui.separator();
    if hud.world.resource::<VoiceSettings>().enabled {
        ui.checkbox(&mut now.voice_chat, "Voice chat");
        ui.label(caption(
            "Hear players nearby, and talk to them. The microphone is on only while you hold \
             Push to talk.",
        ));
    } else {
        ui.label(caption("This game has no voice chat."));
    }
    if now != before {
        hud.queue(move |world| world.insert_resource(now));
    }
}

fn show_voices(ui: &mut Ui, hud: &mut Hud, _: &InVoiceChat) {
    let (Some(microphone), Some(voices)) =
        (hud.world.get_resource::<Microphone>(), hud.world.get_resource::<Voices>())
    else {
        return;
    };
    let button = match microphone.is_talking() {
        true => egui::Button::new("Talking…").fill(DARK_GREEN),
        false => egui::Button::new("Hold to talk"),
    };
    // Also sense drags, because egui stops reporting a long press on a click-only button.
    let button = button.sense(egui::Sense::click_and_drag());
    if ui.add_sized([ui.available_width(), 20.0], button).is_pointer_button_down_on() {
        hud.queue(|world| world.resource_mut::<Microphone>().hold());
    }
    let index = hud.world.resource::<EntityIndex>();
    for name in voices.speakers().filter_map(|id| hud.world.get::<Name>(index.get(id)?)) {
        ui.label(RichText::new(format!("{name} is talking")).small().color(GOOD));
    }
}

fn report_click(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    if ui.ctx().interaction_snapshot(|it| it.clicked.is_some())
        && hud.world.contains_resource::<Messages<InterfaceClick>>()
    {
        hud.queue(|world| _ = world.write_message(InterfaceClick));
    }
}
