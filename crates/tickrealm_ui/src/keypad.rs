//! A keyboard on the screen, for typing with a gamepad or by touch.

use bevy::prelude::*;
use bevy_egui::{
    EguiContext, EguiInput, PrimaryEguiContext,
    egui::{self, Align2, Event, Key, SurrenderFocusOn},
};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;

use crate::{client_spec, layout::SCREEN_OFFSET, plaque::plaque, theme};

const ROWS: [[&str; 2]; 4] = [
    ["1234567890-", "!@#$%^&*()_"],
    ["qwertyuiop/", "QWERTYUIOP?"],
    ["asdfghjkl;'", "ASDFGHJKL:\""],
    ["zxcvbnm,.=\\", "ZXCVBNM<>+|"],
];
const KEY: egui::Vec2 = egui::vec2(38.0, 34.0);

#[derive(Resource, Default)]
pub(crate) struct Keypad {
    is_shifted: bool,
    /// For egui's next pass.
    typed: Vec<Event>,
}

impl Keypad {
    fn strike(&mut self, key: Key) {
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
    app.init_resource::<Keypad>().declare_system(
        client_spec(Phase::Input, "ui.keypad", "Types what is pressed on the screen's keyboard.")
            .after(READ_DEVICES)
            .before("ui.close_settings"),
        type_keys,
    );
}

fn type_keys(
    mut keypad: ResMut<Keypad>,
    mut input: Single<&mut EguiInput, With<PrimaryEguiContext>>,
    mut controls: ResMut<Controls>,
    focus: Res<HudFocus>,
) {
    if focus.keyboard && controls.take(Control::Cancel) {
        keypad.strike(Key::Escape);
    }
    input.0.events.append(&mut keypad.typed);
}

pub(crate) fn show(
    mut keypad: ResMut<Keypad>,
    mut egui: Single<&mut EguiContext, With<PrimaryEguiContext>>,
    controls: Res<Controls>,
) {
    let context = &*egui.get_mut();
    let is_shown =
        matches!(controls.device, Device::Gamepad | Device::Touch) && context.text_edit_focused();
    // Otherwise a press on a key would take the focus from the field.
    let surrender = if is_shown { SurrenderFocusOn::Never } else { default() };
    context.options_mut(|options| options.input_options.surrender_focus_on = surrender);
    if !is_shown {
        return;
    }
    let area = egui::Area::new("keypad".into()).order(egui::Order::Foreground).fade_in(false);
    // It keeps out of the way of the field.
    let field = context.memory(egui::Memory::focused).and_then(|it| context.read_response(it));
    let (side, inset) =
        match field.is_some_and(|it| it.rect.top() < context.content_rect().center().y) {
            true => (Align2::CENTER_BOTTOM, -theme::MARGIN),
            false => (Align2::CENTER_TOP, theme::MARGIN),
        };
    area.anchor(side, egui::vec2(SCREEN_OFFSET.x, inset)).show(context, |ui| {
        plaque(ui, 1.0, |ui| {
            for row in ROWS {
                ui.horizontal(|ui| {
                    for letter in row[usize::from(keypad.is_shifted)].chars().map(String::from) {
                        if ui.add_sized(KEY, egui::Button::new(&letter)).clicked() {
                            keypad.typed.push(Event::Text(letter));
                        }
                    }
                });
            }
            ui.horizontal(|ui| {
                let is_shifted = keypad.is_shifted;
                let mut is_struck = |label| {
                    let button = egui::Button::new(label).selected(is_shifted && label == "Shift");
                    ui.add_sized([88.4, KEY.y], button).clicked()
                };
                keypad.is_shifted ^= is_struck("Shift");
                if is_struck("Space") {
                    keypad.typed.push(Event::Text(" ".to_owned()));
                }
                for (label, key) in
                    [("Delete", Key::Backspace), ("Close", Key::Escape), ("Enter", Key::Enter)]
                {
                    if is_struck(label) {
                        keypad.strike(key);
                    }
                }
            });
        });
    });
}
