use std::{
    collections::VecDeque,
    time::{Duration, SystemTime},
};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use super::{BusMessage, Contacts, Directory, WorldBus};
use crate::{
    account::{Muted, check_name},
    throttle::{Rate, TokenBucket},
};

const CHAT: &str = "online.chat";

/// The limits of chat.
#[derive(Resource, Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ChatSettings {
    /// The most characters in a line. Default 120.
    pub length: u16,
    /// How many lines a player may say at once. Default 5.
    pub burst: u16,
    /// The ticks that it takes a player to earn another line. Default 3.
    pub ticks_per_line: u16,
    /// How many lines of world chat go out in a tick, from all players together. Default 2.
    pub world_lines_per_tick: u16,
    /// How many more lines of world chat may be queued. Default 20.
    pub world_backlog: u16,
}

impl Default for ChatSettings {
    fn default() -> Self {
        Self {
            length: 120,
            burst: 5,
            ticks_per_line: 3,
            world_lines_per_tick: 2,
            world_backlog: 20,
        }
    }
}

impl Settings for ChatSettings {
    fn check(&self, check: &mut Check) {
        check.within("length", self.length, 1..=1_000);
        check.at_least("burst", self.burst, 1);
        check.at_least("world_lines_per_tick", self.world_lines_per_tick, 1);
    }
}

/// Who hears a line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Channel {
    /// Those who have the speaker in view.
    Nearby,
    /// Everyone in the world.
    World,
    /// The player with this name, in whichever world.
    Private(String),
}

/// Action: say something.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Say(pub Channel, pub String);

/// A line of chat. A client gets none from the players that it ignores.
#[derive(Message, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ChatLine {
    /// The channel that it was said on.
    pub channel: Channel,
    /// The speaker's name.
    pub from: String,
    /// Their character, if it was said nearby.
    pub speaker: Option<EntityId>,
    /// The text.
    pub text: String,
}

/// A line as it crosses the link. It is encoded once for all recipients, so each client filters out ignored players.
#[derive(Message, Serialize, Deserialize)]
struct UnfilteredLine(ChatLine);

#[derive(Resource, Default)]
struct ChatQueue {
    world: VecDeque<ChatLine>,
}

#[derive(Component, Default)]
struct RateLimit(TokenBucket);

pub(super) fn plugin(app: &mut App) {
    let spec = |role, description| {
        SystemSpec::frame(Phase::Network, CHAT, description).only_on(role).after("net.sync")
    };
    app.init_resource::<ChatQueue>()
        .declare_settings::<ChatSettings>("chat")
        .add_message::<ChatLine>()
        .replicate_message::<UnfilteredLine>("online.chat")
        .declare_action("online.say", "Says something nearby, to the world or in private.", say)
        .declare_system(
            spec(Role::Server, "Sends the world chat that is waiting, within its budget."),
            flush,
        )
        .declare_system(
            spec(Role::Client, "Passes on the chat of those who are not ignored."),
            filter,
        );
}

pub(super) fn tell_privately(world: &mut World, player: Entity, line: ChatLine) {
    world.resource_mut::<Outbox>().to_player(player, UnfilteredLine(line));
}

fn say(
    In(Request { player, action: Say(channel, text), .. }): In<Request<Say>>,
    world: &mut World,
) -> Verdict {
    // With the chat system disabled, nothing would empty the queue.
    if world.resource::<SystemRegistry>().get(CHAT).is_some_and(|it| !it.is_enabled()) {
        return Err(Refusal::unavailable());
    }
    let settings = *world.resource::<ChatSettings>();
    let text = plain_text(&text, settings.length.into())?.to_owned();
    if world.get::<Muted>(player).is_some_and(|it| SystemTime::now() < it.until) {
        return Err(Refusal::new("You are muted."));
    }
    match &channel {
        Channel::World
            if world.resource::<ChatQueue>().world.len()
                >= usize::from(settings.world_backlog)
                    + usize::from(settings.world_lines_per_tick) =>
        {
            return Err(Refusal::new(
                "World chat is too busy just now (the setting `chat.world_backlog`).",
            ));
        }
        Channel::Private(name) => {
            check_name(name)?;
            world
                .resource::<Directory>()
                .world_of(&fold_name(name))
                .ok_or_else(|| Refusal::new(format!("{name} is not online.")))?;
        }
        _ => {}
    }
    let in_ticks = Duration::from_secs;
    let (now, rate) = (
        in_ticks(world.resource::<CurrentTick>().0),
        Rate { burst: settings.burst.into(), every: in_ticks(settings.ticks_per_line.into()) },
    );
    if !world.entity_mut(player).entry::<RateLimit>().or_default().get_mut().0.spend(now, rate) {
        return Err(Refusal::new("You are talking too fast (the setting `chat.burst`)."));
    }

    let from = world.get::<Name>(player).map(Name::to_string).unwrap_or_default();
    let speaker = (channel == Channel::Nearby).then(|| EntityId::of(world, player));
    let line =
        ChatLine { channel: channel.clone(), from: from.clone(), speaker, text: text.clone() };
    match channel {
        Channel::Nearby => world.resource_mut::<Outbox>().to_viewers(player, UnfilteredLine(line)),
        Channel::World => world.resource_mut::<ChatQueue>().world.push_back(line),
        Channel::Private(to) => {
            tell_privately(world, player, line);
            world.resource_mut::<WorldBus>().post(BusMessage::Whisper { from, to, text });
        }
    }
    Ok(())
}

fn flush(
    mut queue: ResMut<ChatQueue>,
    mut outbox: ResMut<Outbox>,
    settings: Res<ChatSettings>,
    now: Res<CurrentTick>,
    mut flushed_on: Local<CurrentTick>,
) {
    if std::mem::replace(&mut *flushed_on, *now) != *now {
        let lines = queue.world.len().min(settings.world_lines_per_tick.into());
        queue.world.drain(..lines).for_each(|line| outbox.to_everyone(UnfilteredLine(line)));
    }
}

fn filter(
    mut heard: MessageReader<UnfilteredLine>,
    mut lines: MessageWriter<ChatLine>,
    contacts: Query<&Contacts, With<LocalPlayer>>,
) {
    let is_welcome = |line: &&ChatLine| !contacts.iter().any(|it| it.ignores(&line.from));
    lines.write_batch(heard.read().map(|it| &it.0).filter(is_welcome).cloned());
}
