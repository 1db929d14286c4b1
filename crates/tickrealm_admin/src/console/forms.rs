//! The parts of forms.

use maud::{Markup, html};
use tickrealm_store::wire::NewAction;

use super::session::Session;

/// Gives a form an id of its own, so that sending it twice does its work once.
pub(super) fn signed(session: &Session) -> Markup {
    let id = NewAction::new_id();
    html! { (hidden("id", &id)) (hidden("signature", &session.sign(&id))) }
}

pub(super) fn hidden(name: &str, value: &str) -> Markup {
    html! { input type="hidden" name=(name) value=(value); }
}

pub(super) fn field(label: &str, name: &str, value: &str, hint: &str) -> Markup {
    html! { label { (label) input name=(name) value=(value) placeholder=(hint) autocapitalize="off" autocomplete="off"; } }
}

pub(super) fn required(label: &str, name: &str, value: &str, hint: &str) -> Markup {
    html! { label { (label) input name=(name) value=(value) placeholder=(hint) autocapitalize="off" autocomplete="off" required; } }
}

pub(super) fn reason() -> Markup {
    html! { label { "Reason" input name="reason" maxlength="300" placeholder="Kept for staff to read" required; } }
}

/// Each choice is a value and its label.
pub(super) fn choice<'a>(
    label: &str,
    name: &str,
    choices: impl IntoIterator<Item = (&'a str, &'a str)>,
    chosen: &str,
) -> Markup {
    html! {
        label { (label) select name=(name) { @for (value, text) in choices { option value=(value) selected[value == chosen] { (text) } } } }
    }
}

/// A form that asks for a page.
pub(super) fn search(page: &str, button: &str, fields: Markup) -> Markup {
    html! { form.fields action={ "/admin/" (page) } { (fields) button { (button) } } }
}

/// Makes the forms of one page.
pub(super) struct Forms<'a> {
    pub(super) session: &'a Session,
    /// The page to show afterwards.
    pub(super) back: String,
}

impl Forms<'_> {
    /// A form that does `operation`.
    pub(super) fn open(&self, operation: &str, button: &str, fields: Markup) -> Markup {
        html! {
            form.fields method="post" action={ "/admin/do/" (operation) } {
                (signed(self.session)) (hidden("back", &self.back)) (fields) button { (button) }
            }
        }
    }

    /// The same, with a reason, and folded away under its title.
    pub(super) fn folded(&self, operation: &str, title: &str, fields: Markup) -> Markup {
        html! { details { summary { (title) } (self.open(operation, title, html! { (fields) (reason()) })) } }
    }

    /// What a moderator can do to `player`.
    pub(super) fn moderation(&self, player: &str) -> Markup {
        let who = hidden("player", player);
        let lengths = [
            ("1h", "An hour"),
            ("1d", "A day"),
            ("7d", "A week"),
            ("30d", "30 days"),
            ("forever", "For ever"),
            ("0", "Lift it"),
        ];
        let timed = html! { (who) (choice("For", "length", lengths, "1d")) };
        html! {
            (self.folded("warn", "Warn", html! { (who) (required("What they read", "text", "", "")) }))
            (self.folded("mute", "Mute", timed.clone()))
            (self.folded("kick", "Kick", who.clone()))
            (self.folded("ban", "Ban", timed))
            (self.folded("rename", "Rename", html! { (who) (field("New name", "name", "", "Empty: they choose")) }))
        }
    }
}
