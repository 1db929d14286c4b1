//! Chat, voice, friends, and messages between worlds.

mod chat;
mod contacts;
mod voice;
mod world_bus;

use bevy::prelude::*;

pub(crate) use self::world_bus::{BusMessage, Directory, WorldBus};
pub use self::{
    chat::{Channel, ChatLine, ChatSettings, Say},
    contacts::{ContactAction, Contacts, SocialView},
    voice::{InVoiceChat, JoinVoice, Speak, Speech, VoiceSettings},
};

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((world_bus::plugin, chat::plugin, contacts::plugin, voice::plugin));
}
