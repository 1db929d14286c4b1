//! The built-in panels.

mod abilities;
mod account;
mod appearance;
mod bank;
mod bindings;
mod combat;
mod dialogue;
mod equipment;
mod friends;
mod graphics;
mod inventory;
mod journal;
mod log;
mod moderation;
mod recipes;
mod screens;
mod shop;
mod skills;
mod social;
mod status;
mod statuses;
mod trade;

use bevy::prelude::*;

pub(crate) use self::{bindings::BINDINGS, log::LOG};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<crate::widgets::Quantity>().add_plugins((
        status::plugin,
        log::plugin,
        inventory::plugin,
        equipment::plugin,
        skills::plugin,
        combat::plugin,
        journal::plugin,
        friends::plugin,
        dialogue::plugin,
        bank::plugin,
        shop::plugin,
        trade::plugin,
        (recipes::plugin, abilities::plugin, screens::plugin, statuses::plugin, social::plugin),
        (
            account::plugin,
            appearance::plugin,
            graphics::plugin,
            bindings::plugin,
            moderation::plugin,
        ),
    ));
}
