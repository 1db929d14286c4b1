use bevy::prelude::*;
use bevy_egui::egui::{Sense, Ui};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_social::{LetterView, MailScreen, prelude::*};

use super::{MAX_NAME_CHARS, button, button_if, careful_button, describe_item, field, with_form};
use crate::{
    prelude::*,
    widgets::{self, Quantity, caption, heading},
};

#[derive(Resource, Clone, Default)]
struct MailForm {
    is_writing: bool,
    /// The number of the letter that is open.
    open: Option<u64>,
    to: String,
    text: String,
    attached: Vec<(InventoryItem, u32)>,
    /// How many letters had been sent when the last was handed in. Its text stays until that rises.
    sent_before: Option<u32>,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<MailForm>()
        .declare_panel(
            Panel::screen("ui.mail", "Shows the mailbox, and writes letters.").with_inventory(),
            show,
        )
        .declare_item_choices::<MailScreen>(attach_choices);
}

fn attach_choices(hud: &Hud, held: InventoryItem, stack: Stack) -> Vec<Choice> {
    let verbs = [phrase!("verb" => "Attach {count}"), phrase!("verb" => "Attach all")];
    let attach = |(verb, count): (Phrase, u32)| {
        Choice::new(verb, Item::name_of(stack.item, hud.content), move |world| {
            let most = world.resource::<MailSettings>().attachments.into();
            let form = world.resource_mut::<MailForm>().into_inner();
            match form.attached.iter_mut().find(|it| it.0 == held) {
                Some(attached) => attached.1 = attached.1.saturating_add(count),
                None => form.attached.push((held, count)),
            }
            form.attached.truncate(most);
            form.is_writing = true;
        })
    };
    Quantity::counts(hud, verbs).map(attach).collect()
}

fn show(ui: &mut Ui, hud: &mut Hud, mail: &MailScreen) {
    ui.set_width(ui.screen_width(420.0));
    ui.label(heading(ui, "Mail"));
    with_form(hud, |hud, form: &mut MailForm| {
        if form.sent_before.take_if(|before| *before < mail.sent).is_some() {
            *form = default();
        }
        widgets::picker(
            ui,
            [
                (false, phrase!("Letters ({count})", count = mail.letters.len())),
                (true, phrase!("Write")),
            ],
            2,
            &mut form.is_writing,
        );
        if form.is_writing {
            return show_draft(ui, hud, form, mail.sent);
        }
        widgets::scroll_area(ui, "letters", 230.0, |ui| {
            if mail.letters.is_empty() {
                ui.label(caption(ui, "You have no mail."));
            }
            mail.letters.iter().for_each(|letter| {
                _ = ui.push_id(letter.number, |ui| show_letter(ui, hud, letter, form))
            });
        });
    });
}

fn show_letter(ui: &mut Ui, hud: &mut Hud, letter: &LetterView, form: &mut MailForm) {
    let (is_open, has_goods) = (form.open == Some(letter.number), !letter.goods.is_empty());
    let left = phrase!("{count} day left" | "{count} days left", count = letter.days_left);
    let remark = if has_goods { phrase!("with items, {time}", time = left) } else { left };
    if widgets::row(ui, Phrase::verbatim(&letter.from), remark, is_open, true).clicked() {
        form.open = (!is_open).then_some(letter.number);
    }
    if !is_open {
        return;
    }
    ui.label(&letter.text);
    letter.goods.iter().for_each(|(stack, data)| describe_item(ui, hud, stack, data));
    ui.horizontal_wrapped(|ui| {
        if has_goods && button(ui, phrase!("Take the items")) {
            hud.act(MailAction::Take(letter.number));
        }
        if button(ui, phrase!("Reply")) {
            (form.is_writing, form.to) = (true, letter.from.clone());
        }
        if careful_button(ui, if has_goods { phrase!("Send back") } else { phrase!("Delete") }) {
            hud.act(MailAction::Delete(letter.number));
        }
    });
}

fn show_draft(ui: &mut Ui, hud: &mut Hud, form: &mut MailForm, sent: u32) {
    field(ui, &mut form.to, phrase!("A player's name"), MAX_NAME_CHARS);
    field(
        ui,
        &mut form.text,
        phrase!("Your message"),
        hud.world.resource::<MailSettings>().length.into(),
    );
    let Some(bag) = hud.player.get::<Inventory>() else { return };
    form.attached.retain(|it| it.0.confirm_in(Some(bag)).is_ok());
    if form.attached.is_empty() {
        ui.label(caption(ui, "Choose items in your pack to attach them."));
    }
    widgets::grid(ui, 6, form.attached.clone(), |ui, (held, count)| {
        let (data, stack) = (bag.data(held.slot), bag.get(held.slot));
        let stack = stack.map(|it| {
            it.with_count(count.min(if data.is_some() { 1 } else { bag.count_plain(it) }))
        });
        if widgets::slot(ui, hud, stack, Sense::click())
            .on_hover_text(ui.tr("Take off the list"))
            .clicked()
        {
            form.attached.retain(|it| it.0 != held);
        }
    });
    ui.horizontal_wrapped(|ui| Quantity::picker(ui, hud));
    if button_if(
        ui,
        !form.to.trim().is_empty() && (!form.text.trim().is_empty() || !form.attached.is_empty()),
        phrase!("Send"),
    ) {
        hud.act(MailAction::Send {
            to: form.to.clone(),
            text: form.text.clone(),
            items: std::mem::take(&mut form.attached),
        });
        form.sent_before = Some(sent);
    }
}
