use bevy::prelude::*;
use bevy_egui::egui::Ui;
use tickrealm_core::prelude::*;
use tickrealm_social::{
    GuildPermission, GuildRank, GuildRoster, GuildView, RosterEntry, prelude::*,
};

use super::{
    button, button_if, careful_button, field, invitation, name_form, social_page, with_form,
};
use crate::{
    panels::log::Log,
    prelude::*,
    widgets::{self, caption},
};

#[derive(Resource, Clone, Default)]
struct GuildForm {
    name: String,
    tag: String,
    recruit: String,
    /// The member whose buttons show.
    chosen: Option<String>,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<GuildForm>()
        .declare_panel(
            social_page(
                "ui.guild",
                "Shows the guild's roster, or founds a guild.",
                translatable("Guild"),
                -3,
            ),
            show_page,
        )
        .declare_panel(
            Panel::status("ui.guild_invitation", "Shows an invitation to a guild.").order(22),
            show_invitation,
        );
}

fn show_invitation(ui: &mut Ui, hud: &mut Hud, view: &GuildView) {
    if let Some(it) = view.invitations.first()
        && let Some(accepts) = invitation(
            ui,
            phrase!(
                "{player} invites you to the guild {guild}.",
                player = &it.from,
                guild = &it.guild
            ),
        )
    {
        hud.act(if accepts { GuildAction::Join } else { GuildAction::Decline }(it.guild.clone()));
    }
}

fn show_page(ui: &mut Ui, hud: &mut Hud, view: &GuildView) {
    with_form(hud, |hud, form: &mut GuildForm| match &view.guild {
        Some(guild) => show_roster(ui, hud, guild, form),
        None => show_founding(ui, hud, form),
    });
}

fn show_founding(ui: &mut Ui, hud: &mut Hud, form: &mut GuildForm) {
    ui.label(caption(ui, "You are not in a guild. Ask a member to invite you, or found your own."));
    field(ui, &mut form.name, phrase!("The guild's name"), 24);
    field(ui, &mut form.tag, phrase!("Its tag, of 2 to 4 letters"), 4);
    widgets::list_amounts(ui, hud, hud.world.resource::<GuildSettings>().cost);
    if button_if(
        ui,
        !form.name.trim().is_empty() && !form.tag.trim().is_empty(),
        phrase!("Found a guild"),
    ) {
        hud.act(GuildAction::Found(form.name.clone(), form.tag.clone()));
    }
}

fn show_roster(ui: &mut Ui, hud: &mut Hud, guild: &GuildRoster, form: &mut GuildForm) {
    let (content, own_name) = (hud.content, hud.player.get::<Name>().map_or("", Name::as_str));
    let Some(own) = guild.members.iter().find(|it| it.name == own_name).map(|it| it.rank) else {
        return;
    };
    ui.colored_label(ui.palette().accent, format!("[{}] {}", guild.tag, guild.name));
    for same_rank in guild.members.chunk_by(|one, other| one.rank == other.rank) {
        ui.label(caption(
            ui,
            content.get::<GuildRank>(same_rank[0].rank).map_or("", |it| &it.name),
        ));
        for member in same_rank {
            let (is_chosen, place) = (
                form.chosen.as_ref() == Some(&member.name),
                member.world.as_ref().map_or(phrase!("offline"), Phrase::verbatim),
            );
            if widgets::row(
                ui,
                Phrase::verbatim(&member.name),
                place,
                is_chosen,
                member.world.is_some(),
            )
            .clicked()
            {
                form.chosen = (!is_chosen).then(|| member.name.clone());
            }
            if is_chosen
                && GuildRank::level_of(member.rank, content) < GuildRank::level_of(own, content)
            {
                ui.horizontal_wrapped(|ui| show_powers(ui, hud, member, own));
            }
        }
    }
    ui.separator();
    if GuildRank::allows(own, GuildPermission::Invite, content) {
        name_form(ui, hud, &mut form.recruit, &[(phrase!("Invite"), GuildAction::Invite)]);
    }
    ui.horizontal_wrapped(|ui| {
        if button(ui, phrase!("Guild chat")) {
            hud.queue(|world| Log::start_line(world, "/guild ".to_owned()));
        }
        let (label, action) = match GuildRank::is_leaders(own, content) {
            true => (phrase!("Disband"), GuildAction::Disband),
            false => (phrase!("Leave"), GuildAction::Leave),
        };
        if careful_button(ui, label) {
            hud.act(action);
        }
    });
}

/// What one of the rank `own` can do to `member`, whose rank is lower.
fn show_powers(ui: &mut Ui, hud: &mut Hud, member: &RosterEntry, own: Id<GuildRank>) {
    let content = hud.content;
    let ranks = GuildRank::all(content).into_iter().filter(|it| {
        it.0 != member.rank && GuildRank::allows(own, GuildPermission::Promote, content)
    });
    for (id, rank) in ranks {
        let is_clicked = match GuildRank::is_leaders(id, content) {
            true => id == own && careful_button(ui, phrase!("Make leader")),
            false => rank.level < GuildRank::level_of(own, content) && button(ui, &rank.name),
        };
        if is_clicked {
            hud.act(GuildAction::SetRank(member.name.clone(), id));
        }
    }
    if GuildRank::allows(own, GuildPermission::Kick, content)
        && careful_button(ui, phrase!("Put out"))
    {
        hud.act(GuildAction::Kick(member.name.clone()));
    }
}
