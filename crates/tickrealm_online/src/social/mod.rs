//! Chat, voice, friends, and word between worlds.

mod chat;
mod contacts;
mod grapevine;
mod voice;

use bevy::prelude::*;

pub(crate) use self::grapevine::{Bulletin, Directory, Grapevine};
pub use self::{
    chat::{Channel, ChatLine, ChatSettings, Say},
    contacts::{ContactAction, Contacts, SocialView},
    voice::{InVoiceChat, JoinVoice, Speak, Speech, VoiceSettings},
};

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((grapevine::plugin, chat::plugin, contacts::plugin, voice::plugin));
}
