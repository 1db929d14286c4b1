//! Chat, voice, friends, and messages between worlds.

mod chat;
mod contacts;
mod directory;
mod operators;
mod voice;
mod world_bus;

use bevy::prelude::*;

pub use self::{
    chat::{Channel, ChatGroups, ChatLine, ChatSettings, DeclareChatGroup, Say},
    contacts::{ContactAction, Contacts, SocialView},
    directory::WorldDirectory,
    voice::{InVoiceChat, JoinVoice, Speak, Speech, VoiceSettings},
    world_bus::{BusMessage, DeclareWorldMessage, Destination, FromWorldBus, WorldBus},
};

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((
        world_bus::plugin,
        operators::plugin,
        chat::plugin,
        contacts::plugin,
        voice::plugin,
    ));
}
