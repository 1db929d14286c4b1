use bevy::prelude::*;
use bevy_egui::egui::Ui;
use tickrealm_core::prelude::*;
use tickrealm_realm::InstanceInfo;
use tickrealm_social::{PartyMember, PartyView, prelude::*};
use tickrealm_tiles::prelude::*;

use super::{button, invitation, name_form, social_page, with_form};
use crate::{
    names,
    panels::{log::Log, status::innermost_region},
    prelude::*,
    widgets::{caption, gauge, gauge_button},
};

/// The most members whose health shows among the bars.
const MAX_BARS: usize = 4;

#[derive(Resource, Clone, Default)]
struct PartyForm {
    name: String,
    chosen: Option<EntityId>,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<PartyForm>()
        .declare_panel(
            social_page(
                "ui.party",
                "Shows the party, and invites to it.",
                translatable("Party"),
                -4,
            ),
            show_page,
        )
        .declare_panel(
            Panel::status("ui.party_bars", "Shows invitations to parties, and members' health.")
                .order(20),
            show_bars,
        );
}

fn fraction(health: Health) -> f32 {
    health.current as f32 / health.max.max(1) as f32
}

fn show_bars(ui: &mut Ui, hud: &mut Hud, party: &PartyView) {
    for member in party.members.iter().filter(|it| Some(&it.id) != hud.player.get()).take(MAX_BARS)
    {
        gauge(
            ui,
            Phrase::verbatim(&member.name),
            ui.number(member.health.current),
            fraction(member.health),
            ui.palette().green,
        );
    }
    if let Some(from) = party.invitations.first()
        && let Some(accepts) =
            invitation(ui, phrase!("{player} invites you to a party.", player = from))
    {
        hud.act(if accepts { PartyAction::Accept } else { PartyAction::Decline }(from.clone()));
    }
}

fn place_of(hud: &Hud, member: &PartyMember) -> Phrase {
    let instance = Plot::at(member.at)
        .and_then(|it| hud.content.get::<InstanceInfo>(it.template()))
        .map(|it| &it.name);
    let name = instance.or(innermost_region(hud.content, member.at).map(|it| &it.name));
    let here = hud
        .player
        .get::<Position>()
        .map(|it| it.tile())
        .filter(|&it| it.floor == member.at.floor && Plot::at(it) == Plot::at(member.at));
    let Some(here) = here.filter(|it| it.distance(member.at) > 0) else {
        return name.map_or(phrase!("Elsewhere"), |it| phrase!(it));
    };
    let distance = names::directions(here, member.at);
    name.map_or(distance.clone(), |it| {
        phrase!("{place}, {distance}", place = phrase!(it), distance = distance)
    })
}

fn show_page(ui: &mut Ui, hud: &mut Hud, party: &PartyView) {
    let own_id = hud.player.get::<EntityId>().copied();
    let leads = party.members.first().is_none_or(|it| Some(it.id) == own_id);
    with_form(hud, |hud, form: &mut PartyForm| {
        for (at, member) in party.members.iter().enumerate() {
            let name = if at == 0 {
                phrase!("{player} (leader)", player = &member.name)
            } else {
                Phrase::verbatim(&member.name)
            };
            let health =
                format!("{} / {}", ui.number(member.health.current), ui.number(member.health.max));
            if gauge_button(ui, name, health, fraction(member.health), ui.palette().green).clicked()
            {
                form.chosen = Some(member.id).filter(|&it| form.chosen != Some(it));
            }
            if Some(member.id) == own_id {
                continue;
            }
            ui.label(caption(ui, place_of(hud, member)));
            if leads && form.chosen == Some(member.id) {
                ui.horizontal_wrapped(|ui| {
                    for (label, action) in [
                        (phrase!("Make leader"), PartyAction::Promote as fn(_) -> _),
                        (phrase!("Put out"), PartyAction::Kick),
                    ] {
                        if button(ui, label) {
                            hud.act(action(member.name.clone()));
                        }
                    }
                });
            }
        }
        if party.members.is_empty() {
            ui.label(caption(ui, "You are not in a party. Invite someone to start one."));
        } else {
            ui.horizontal_wrapped(|ui| {
                if button(ui, phrase!("Party chat")) {
                    hud.queue(|world| Log::start_line(world, "/party ".to_owned()));
                }
                if button(ui, phrase!("Leave")) {
                    hud.act(PartyAction::Leave);
                }
            });
        }
        if leads {
            name_form(ui, hud, &mut form.name, &[(phrase!("Invite"), PartyAction::Invite)]);
        }
    });
}
