//! While a field of the HUD has the focus, a hidden field of the page takes the keys. That brings a phone's keyboard,
//! input methods and pasting.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm::{
    prelude::*,
    ui::{
        bevy_egui::{EguiContext, EguiInput, PrimaryEguiContext},
        egui::{Context, Event, Key, Modifiers, Rect, TextEdit},
    },
};

use super::{page, spec};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Typed {
    Text(String),
    /// Its name, and whether Shift and the key for commands are held.
    Key(String, bool, bool),
}

pub(super) fn plugin(app: &mut App) {
    app.declare_system(
        spec(Phase::Input, "web.type", "Gives the HUD what is typed on the page."),
        take_typed,
    )
    .declare_system(
        spec(Phase::PostRender, "web.focus", "Tells the page where text can be typed."),
        report_fields,
    );
}

fn take_typed(mut input: Single<&mut EguiInput, With<PrimaryEguiContext>>, focus: Res<HudFocus>) {
    // The canvas has lost the focus to the hidden field.
    input.0.focused |= focus.keyboard;
    while let Some(typed) = page::take_typed() {
        match serde_json::from_str(&typed) {
            Ok(Typed::Text(text)) => input.0.events.push(Event::Text(text)),
            Ok(Typed::Key(name, shift, command)) => {
                let Some(key) = Key::from_name(&name) else { continue };
                let modifiers = Modifiers { shift, command, ctrl: command, ..default() };
                let event = |pressed| Event::Key {
                    key,
                    physical_key: None,
                    pressed,
                    repeat: false,
                    modifiers,
                };
                input.0.events.extend([true, false].map(event));
            }
            Err(error) => error!(%error, "the page has sent typing that cannot be read"),
        }
    }
}

fn report_fields(mut egui: Single<&mut EguiContext, With<PrimaryEguiContext>>) {
    let context = &*egui.get_mut();
    let zoom = context.zoom_factor();
    let focused = context.memory(|it| it.focused()).and_then(|it| context.read_response(it));
    let at = focused.map(|it| it.rect.left_top() * zoom).unwrap_or_default();
    let fields = if context.is_touch_layout() { text_fields(context) } else { Vec::new() };
    let edges = fields.iter().flat_map(|it| [it.min.x, it.min.y, it.max.x, it.max.y]);
    let edges: Vec<_> = edges.map(|it| it * zoom).collect();
    page::set_typing(context.text_edit_focused(), at.x, at.y, &edges);
}

/// Safari opens its keyboard only while it handles a tap, so the page must know beforehand where a tap means typing.
fn text_fields(context: &Context) -> Vec<Rect> {
    let clickable: Vec<_> = context.viewport(|viewport| {
        let widgets = viewport.prev_pass.widgets.layers().flat_map(|(_, widgets)| widgets);
        widgets.filter(|it| it.enabled && it.sense.senses_click()).copied().collect()
    });
    let fields = clickable.into_iter().filter(|it| {
        TextEdit::load_state(context, it.id).is_some()
            && context.layer_id_at(it.interact_rect.center()) == Some(it.layer_id)
    });
    fields.map(|it| it.interact_rect).collect()
}
