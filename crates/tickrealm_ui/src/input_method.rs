//! Typing through an input method, as for Japanese or Chinese.

use bevy_egui::egui::{Context, Event, ImeEvent, Key};

#[derive(Default)]
pub(crate) struct InputMethod {
    is_composing: bool,
}

impl InputMethod {
    /// Hides the `Enter` that confirms a composition, which would otherwise also send the chat line or the login form.
    /// Call it each frame, before any text field is drawn.
    pub(crate) fn hide_its_enter(&mut self, context: &Context) {
        // A field that loses the focus is not told that its composition has ended.
        self.is_composing &= context.text_edit_focused();
        let mut owns_enter = self.is_composing;
        context.input_mut(|input| {
            for event in &input.events {
                match event {
                    Event::Ime(ImeEvent::Preedit { text, .. }) => {
                        self.is_composing = !text.is_empty();
                        owns_enter |= self.is_composing;
                    }
                    Event::Ime(ImeEvent::Commit(_)) => {
                        (self.is_composing, owns_enter) = (false, true)
                    }
                    _ => {}
                }
            }
            if owns_enter {
                input.events.retain(|it| !matches!(it, Event::Key { key: Key::Enter, .. }));
            }
        });
    }
}
