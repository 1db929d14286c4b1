//! Reporting a player, and answering a moderator's notices.

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_online::{AccountNotices, AnswerNotice, Offence, ReportPlayer};

use crate::{
    client_spec,
    layout::central_window,
    prelude::*,
    widgets::{self, caption, heading, text_field},
};

const WIDTH: f32 = 340.0;
const REPORT: &str = "ui.report";
const NOTICES: &str = "ui.notices";

/// The report that the player is writing.
#[derive(Resource, Clone)]
pub(super) struct ReportForm {
    name: String,
    offence: Option<Offence>,
    comment: String,
}

impl ReportForm {
    pub(super) fn open(world: &mut World, name: &str) {
        world.insert_resource(Self {
            name: name.to_owned(),
            offence: None,
            comment: String::new(),
        });
    }
}

/// The name that the player is typing, and whether they have put the choice off until their next login.
#[derive(Component, Clone, Default)]
struct NameForm(String, bool);

pub(super) fn plugin(app: &mut App) {
    let spec = client_spec(
        Phase::Input,
        "ui.offer_report",
        "Offers to report the players under the pointer.",
    );
    app.declare_system(spec.after(LIST_CHOICES).before(TAKE_CHOICE), offer_report)
        .declare_panel(
            Panel::overlay(REPORT, "Shows the form for reporting a player.")
                .only_with::<ReportForm>(),
            show_report,
        )
        .declare_panel(
            Panel::overlay(NOTICES, "Shows a moderator's warning, or asks for a new name."),
            show_notices,
        );
}

fn offer_report(
    mut choices: ResMut<Choices>,
    pointed: Res<PointerTarget>,
    players: Query<&Name, With<RemotePlayer>>,
) {
    choices.extend(players.iter_many(&pointed.entities).map(Name::to_string).map(|name| {
        Choice::new(translatable_verb("Report"), Phrase::verbatim(&name), move |world| {
            ReportForm::open(world, &name)
        })
    }));
}

fn field(ui: &mut Ui, text: &mut String, hint: Phrase, most: usize) {
    ui.add(
        text_field(ui, text).hint_text(ui.tr(hint)).char_limit(most).desired_width(f32::INFINITY),
    );
}

fn show_report(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let Some(mut form) = hud.world.get_resource::<ReportForm>().cloned() else { return };
    let mut is_sent = false;
    let is_closed = central_window(ui.ctx(), REPORT, |ui| {
        ui.set_width(ui.screen_width(WIDTH));
        ui.label(heading(ui, "Report a player"));
        field(ui, &mut form.name, phrase!("A player's name"), 16);
        widgets::picker(ui, Offence::ALL.map(|it| (Some(it), it.title())), 2, &mut form.offence);
        field(ui, &mut form.comment, phrase!("What happened?"), 200);
        ui.label(caption(ui, "The moderators also get what the two of you have said lately."));
        let name = form.name.trim().to_owned();
        let send = ui.add_enabled(
            form.offence.is_some() && !name.is_empty(),
            egui::Button::new(ui.tr("Send the report")),
        );
        if let Some(offence) = form.offence.filter(|_| send.clicked()) {
            hud.act(ReportPlayer { name, offence, comment: form.comment.clone() });
            is_sent = true;
        }
    });
    hud.queue(move |world| match is_sent || is_closed {
        true => _ = world.remove_resource::<ReportForm>(),
        false => world.insert_resource(form),
    });
}

fn show_notices(ui: &mut Ui, hud: &mut Hud, notices: &AccountNotices) {
    let (NameForm(mut name, mut is_put_off), player) =
        (hud.player.get().cloned().unwrap_or_default(), hud.player.id());
    if let Some(warning) = &notices.warning {
        let mut is_read = false;
        let is_closed = central_window(ui.ctx(), NOTICES, |ui| {
            ui.set_width(ui.screen_width(WIDTH));
            ui.label(heading(ui, "A warning from a moderator"));
            ui.label(warning);
            is_read = ui.button(ui.tr("I have read it")).clicked();
        });
        if is_read || is_closed {
            hud.act(AnswerNotice::Acknowledge);
        }
    } else if notices.must_rename && !is_put_off {
        is_put_off = central_window(ui.ctx(), NOTICES, |ui| {
            ui.set_width(ui.screen_width(WIDTH));
            ui.label(heading(ui, "Choose a new name"));
            ui.label(ui.tr("A moderator has taken your name away. You can still log in with it."));
            field(ui, &mut name, phrase!("Your new name"), 16);
            if ui
                .add_enabled(!name.trim().is_empty(), egui::Button::new(ui.tr("Take this name")))
                .clicked()
            {
                hud.act(AnswerNotice::ChooseName(name.trim().to_owned()));
            }
        });
        hud.queue(move |world| {
            _ = world.get_entity_mut(player).map(|mut it| _ = it.insert(NameForm(name, is_put_off)))
        });
    }
}
