//! An on-screen keyboard, for typing with a gamepad or by touch.

use bevy::prelude::*;
use bevy_egui::{
    EguiContext, EguiInput, PrimaryEguiContext,
    egui::{self, Align2, Event, Key, SurrenderFocusOn},
};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;

use crate::systems::{CLOSE_SETTINGS, VIRTUAL_KEYBOARD};
use crate::{
    PlatformUi, client_spec,
    layout::SCREEN_OFFSET,
    prelude::*,
    style::MARGIN,
    widgets::{sized_button, window_frame},
};

const ROWS: [[&str; 2]; 4] = [
    ["1234567890-", "!@#$%^&*()_"],
    ["qwertyuiop/", "QWERTYUIOP?"],
    ["asdfghjkl;'", "ASDFGHJKL:\""],
    ["zxcvbnm,.=\\", "ZXCVBNM<>+|"],
];
const KEY_SIZE: egui::Vec2 = egui::vec2(38.0, 34.0);

#[derive(Resource, Default)]
pub(crate) struct VirtualKeyboard {
    is_shifted: bool,
    /// The events to feed to egui in its next pass.
    typed: Vec<Event>,
}

impl VirtualKeyboard {
    fn press_key(&mut self, key: Key) {
        let event = |pressed| Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers: default(),
        };
        self.typed.extend([true, false].map(event));
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<VirtualKeyboard>().declare_system(
        client_spec(Phase::Input, VIRTUAL_KEYBOARD, "Sends on-screen keyboard presses to egui.")
            .after(READ_DEVICES)
            .before(CLOSE_SETTINGS),
        type_keys,
    );
}

fn type_keys(
    mut virtual_keyboard: ResMut<VirtualKeyboard>,
    mut input: Single<&mut EguiInput, With<PrimaryEguiContext>>,
    mut controls: ResMut<Controls>,
    focus: Res<HudFocus>,
) {
    if focus.keyboard && controls.take(Control::Cancel) {
        virtual_keyboard.press_key(Key::Escape);
    }
    input.0.events.append(&mut virtual_keyboard.typed);
}

pub(crate) fn show(
    mut virtual_keyboard: ResMut<VirtualKeyboard>,
    mut egui: Single<&mut EguiContext, With<PrimaryEguiContext>>,
    (controls, platform): (Res<Controls>, Res<PlatformUi>),
) {
    let context = &*egui.get_mut();
    let has_no_keys = controls.device == Device::Gamepad
        || (controls.device == Device::Touch && !platform.has_keyboard);
    let is_shown = has_no_keys && context.text_edit_focused();
    // Otherwise a press on a key would take the focus from the field.
    let surrender = if is_shown { SurrenderFocusOn::Never } else { default() };
    context.options_mut(|options| options.input_options.surrender_focus_on = surrender);
    if !is_shown {
        return;
    }
    let area = egui::Area::new("keypad".into()).order(egui::Order::Foreground).fade_in(false);
    // Put the keyboard on the other half of the window, so that it does not cover the field.
    let field = context.memory(egui::Memory::focused).and_then(|it| context.read_response(it));
    let (side, inset) =
        match field.is_some_and(|it| it.rect.top() < context.content_rect().center().y) {
            true => (Align2::CENTER_BOTTOM, -MARGIN),
            false => (Align2::CENTER_TOP, MARGIN),
        };
    area.anchor(side, egui::vec2(SCREEN_OFFSET.x, inset)).show(context, |ui| {
        window_frame(ui, 1.0, |ui| {
            for row in ROWS {
                ui.horizontal(|ui| {
                    for letter in
                        row[usize::from(virtual_keyboard.is_shifted)].chars().map(String::from)
                    {
                        if ui.add_sized(KEY_SIZE, egui::Button::new(&letter)).clicked() {
                            virtual_keyboard.typed.push(Event::Text(letter));
                        }
                    }
                });
            }
            ui.horizontal(|ui| {
                let is_shifted = virtual_keyboard.is_shifted;
                let mut is_clicked = |label: Phrase, is_selected| {
                    let label = ui.tr(label);
                    sized_button(ui, [88.4, KEY_SIZE.y], label, is_selected).clicked()
                };
                virtual_keyboard.is_shifted ^= is_clicked(phrase!("button" => "Shift"), is_shifted);
                if is_clicked(phrase!("button" => "Space"), false) {
                    virtual_keyboard.typed.push(Event::Text(" ".to_owned()));
                }
                for (label, key) in [
                    (phrase!("Delete"), Key::Backspace),
                    (phrase!("Close"), Key::Escape),
                    (phrase!("button" => "Enter"), Key::Enter),
                ] {
                    if is_clicked(label, false) {
                        virtual_keyboard.press_key(key);
                    }
                }
            });
        });
    });
}
