//! The HUD's panels for sound and voice.

use bevy::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_online::{InVoiceChat, prelude::*};
use tickrealm_ui::{
    egui::{self, Ui},
    prelude::*,
    widgets::caption,
};

use crate::{InterfaceClick, Microphone, Mixer, Voices, prelude::*, voice::has_voice};

const STEP: u8 = 5;
/// The width of the labels and buttons in a row of volumes.
const BESIDE_SLIDER: f32 = 236.0;

pub(crate) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::settings("ui.sound", "Sets volumes, and joins voice chat.", "Sound").order(-5),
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
    let slider_width = (ui.available_width() - BESIDE_SLIDER).clamp(60.0, 220.0);
    egui::Grid::new("volumes").spacing([8.0, 8.0]).show(ui, |ui| {
        ui.spacing_mut().slider_width = slider_width;
        for (label, volume) in [
            (phrase!("Master"), &mut now.master),
            (phrase!("Music"), &mut now.music),
            (phrase!("Effects"), &mut now.effects),
            (phrase!("Interface"), &mut now.interface),
            (phrase!("Voice"), &mut now.voice),
        ] {
            ui.label(ui.tr(label));
            // Keys and gamepads can click, but not drag.
            if ui.button("-").clicked() {
                *volume = volume.saturating_sub(STEP);
            }
            ui.add(egui::Slider::new(volume, 0..=100).show_value(false).trailing_fill(true));
            if ui.button("+").clicked() {
                *volume = volume.saturating_add(STEP).min(100);
            }
            ui.label(ui.tr(match *volume {
                0 => phrase!("Off"),
                percent => phrase!("{percent}%", percent = percent),
            }));
            ui.end_row();
        }
    });
    if !hud.world.contains_resource::<Mixer>() {
        let text = ui.tr("No sound device was found when the game started.");
        ui.colored_label(ui.palette().bad, text);
    }
    ui.separator();
    if !hud.world.resource::<VoiceSettings>().enabled {
        ui.label(caption(ui, "This game has no voice chat."));
    } else if has_voice() {
        ui.checkbox(&mut now.voice_chat, ui.tr("Voice chat"));
        ui.label(caption(
            ui,
            "Hear players nearby, and talk to them. The microphone is on only while you hold \
             Push to talk.",
        ));
    } else {
        ui.label(caption(
            ui,
            "Voice chat needs a browser with WebCodecs, and a page that is served over HTTPS.",
        ));
    }
    if now != before {
        hud.queue(move |world| world.insert_resource(now));
    }
}

fn show_voices(ui: &mut Ui, hud: &mut Hud, _: &InVoiceChat) {
    let palette = ui.palette();
    let (Some(microphone), Some(voices)) =
        (hud.world.get_resource::<Microphone>(), hud.world.get_resource::<Voices>())
    else {
        return;
    };
    let button = match microphone.is_talking() {
        true => egui::Button::new(ui.tr("Talking…")).fill(palette.green),
        false => egui::Button::new(ui.tr("Hold to talk")),
    };
    // Also sense drags, because egui stops reporting a long press on a click-only button.
    let button = button.wrap().sense(egui::Sense::click_and_drag());
    if ui
        .add_sized([ui.available_width(), ui.target_height(20.0)], button)
        .is_pointer_button_down_on()
    {
        hud.queue(|world| world.resource_mut::<Microphone>().hold());
    }
    let index = hud.world.resource::<EntityIndex>();
    for name in voices.speakers().filter_map(|id| hud.world.get::<Name>(index.get(id)?)) {
        let text = phrase!("{name} is talking", name = name.as_str());
        ui.label(caption(ui, text).color(palette.good));
    }
}

fn report_click(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    if ui.ctx().interaction_snapshot(|it| it.clicked.is_some()) {
        hud.queue(|world| _ = world.write_message(InterfaceClick));
    }
}
