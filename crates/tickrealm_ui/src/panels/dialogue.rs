use bevy::prelude::*;
use bevy_egui::egui::{self, Key, RichText, Ui};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_story::prelude::*;

use crate::{
    prelude::*,
    widgets::{caption, heading},
};

const WIDTH: f32 = 440.0;
const KEYS: [Key; 9] = [
    Key::Num1,
    Key::Num2,
    Key::Num3,
    Key::Num4,
    Key::Num5,
    Key::Num6,
    Key::Num7,
    Key::Num8,
    Key::Num9,
];

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(Panel::screen("ui.dialogue", "Shows a conversation."), show);
}

fn show(ui: &mut Ui, hud: &mut Hud, conversation: &Conversation) {
    ui.set_width(ui.screen_width(WIDTH));
    ui.label(heading(ui, &conversation.speaker));
    ui.label(RichText::new(&conversation.text).size(15.0));
    ui.separator();
    let go_on = [ui.tr("Continue")];
    let responses =
        if conversation.responses.is_empty() { &go_on[..] } else { &conversation.responses };
    let is_typing = hud.world.resource::<HudFocus>().keyboard;
    for (choice, response) in responses.iter().enumerate() {
        let button = egui::Button::new((
            caption(ui, Phrase::verbatim(ui.number(choice + 1))),
            response.as_str(),
            egui::Atom::grow(),
        ))
        .wrap();
        let is_keyed = ui.input(|input| {
            KEYS.get(choice).is_some_and(|&key| input.key_pressed(key))
                || (responses.len() == 1 && input.key_pressed(Key::Space))
        });
        if ui.add(button.min_size(egui::vec2(ui.available_width(), 26.0))).clicked()
            || (is_keyed && !is_typing)
        {
            hud.act(Respond::new(conversation.serial, choice));
        }
    }
}
