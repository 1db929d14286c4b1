use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};
use tickrealm_core::prelude::*;
use tickrealm_online::prelude::*;

use super::{log::Log, moderation::ReportForm};
use crate::{
    prelude::*,
    widgets::{caption, row, text_field},
};

#[derive(Resource, Default)]
struct TypedName(String);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<TypedName>().declare_panel(
        Panel::tab(
            "ui.friends",
            "Shows the friends list, the ignore list and other worlds.",
            "Social",
        )
        .icon("icon_social")
        .page(translatable("Friends"))
        .order(-5),
        show,
    );
}

fn show(ui: &mut Ui, hud: &mut Hud, view: &SocialView) {
    let mut name = hud.world.resource::<TypedName>().0.clone();
    ui.add(
        text_field(ui, &mut name)
            .hint_text(ui.tr("A player's name"))
            .char_limit(16)
            .desired_width(f32::INFINITY),
    );
    ui.horizontal_wrapped(|ui| {
        for (label, action) in [
            (phrase!("Add friend"), ContactAction::Befriend as fn(_) -> _),
            (phrase!("Ignore"), ContactAction::Ignore),
        ] {
            if ui.add_enabled(!name.trim().is_empty(), egui::Button::new(ui.tr(label))).clicked() {
                hud.act(action(std::mem::take(&mut name).trim().to_owned()));
            }
        }
        if ui.button(ui.tr("Report a player")).clicked() {
            let name = std::mem::take(&mut name);
            hud.queue(move |world| ReportForm::open(world, name.trim()));
        }
    });
    hud.queue(|world| world.insert_resource(TypedName(name)));

    let Some(contacts) = hud.player.get::<Contacts>() else { return };
    for (name, is_friend) in
        contacts.friends().map(|it| (it, true)).chain(contacts.ignored().map(|it| (it, false)))
    {
        let world = view.friends_online.get(name);
        let remark = match world {
            Some(world) => Phrase::verbatim(world),
            None if is_friend => phrase!("offline"),
            None => phrase!("ignored"),
        };
        ui.horizontal(|ui| {
            if ui.button("×").on_hover_text(ui.tr("Take off the list")).clicked() {
                hud.act(ContactAction::Forget(name.to_owned()));
            }
            if row(ui, Phrase::verbatim(name), remark, false, world.is_some()).clicked()
                && world.is_some()
            {
                let name = name.to_owned();
                hud.queue(move |world| Log::start_private_message(world, &name));
            }
        });
    }

    ui.separator();
    ui.label(caption(ui, "Worlds"));
    for world in &view.worlds {
        let is_here = *world == view.world;
        let remark = if is_here { phrase!("you are here") } else { phrase!("go") };
        if row(ui, Phrase::verbatim(world), remark, is_here, true).clicked() && !is_here {
            hud.act(Hop(world.clone()));
        }
    }
}
