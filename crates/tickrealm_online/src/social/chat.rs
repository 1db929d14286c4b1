use std::{collections::VecDeque, time::Duration};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_net::systems::SYNC;

use super::{Contacts, DeclareWorldMessage, FromWorldBus, WorldBus, WorldDirectory};
use web_time::SystemTime;

use crate::login::LoggedIn;
use crate::systems::CHAT;
use crate::{
    account::{Muted, check_name},
    throttle::{Rate, TokenBucket},
};

/// The limits of chat.
#[derive(Resource, Clone, Copy, Debug, Deserialize, Reflect)]
#[reflect(Resource)]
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
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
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
#[derive(Message, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Message)]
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

#[derive(Component)]
struct RateLimit(TokenBucket);

pub(super) fn plugin(app: &mut App) {
    app.declare_world_message::<Whisper>("online.whisper").add_observer(receive_whisper);
    let spec = |role, description| {
        SystemSpec::frame(Phase::Network, CHAT, description).only_on(role).after(SYNC)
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

fn say(
    In(Request { player, action: Say(channel, text), .. }): In<Request<Say>>,
    mut commands: Commands,
    speakers: Query<(&EntityId, &Name, Option<&Muted>, Option<&RateLimit>)>,
    (mut queue, mut outbox, mut bus): (ResMut<ChatQueue>, ResMut<Outbox>, ResMut<WorldBus>),
    (registry, directory): (Res<SystemRegistry>, Res<WorldDirectory>),
    (settings, now): (Res<ChatSettings>, Res<CurrentTick>),
) -> Verdict {
    // With the chat system disabled, nothing would empty the queue.
    if registry.get(CHAT).is_some_and(|it| !it.is_enabled()) {
        return Err(Refusal::unavailable());
    }
    let (&id, own_name, muted, limit) = speakers.get(player).map_err(|_| Refusal::unavailable())?;
    let text = plain_text(&text, settings.length.into())?.to_owned();
    if muted.is_some_and(|it| SystemTime::now() < it.until) {
        return Err(Refusal::new("You are muted."));
    }
    let room = usize::from(settings.world_backlog) + usize::from(settings.world_lines_per_tick);
    match &channel {
        Channel::World if queue.world.len() >= room => {
            return Err(Refusal::new(
                "World chat is too busy just now (the setting `chat.world_backlog`).",
            ));
        }
        Channel::Private(name) => {
            check_name(name)?;
            if directory.world_of(&fold_name(name)).is_none() {
                return Err(phrase!("{player} is not online.", player = name).into());
            }
        }
        _ => {}
    }
    let in_ticks = Duration::from_secs;
    let rate =
        Rate { burst: settings.burst.into(), every: in_ticks(settings.ticks_per_line.into()) };
    let mut bucket = limit.map(|it| it.0).unwrap_or_default();
    if !bucket.spend(in_ticks(now.0), rate) {
        return Err(Refusal::new("You are talking too fast (the setting `chat.burst`)."));
    }
    commands.entity(player).insert(RateLimit(bucket));

    let (from, speaker) = (own_name.to_string(), (channel == Channel::Nearby).then_some(id));
    let line =
        ChatLine { channel: channel.clone(), from: from.clone(), speaker, text: text.clone() };
    match channel {
        Channel::Nearby => outbox.to_viewers(player, UnfilteredLine(line)),
        Channel::World => queue.world.push_back(line),
        Channel::Private(to) => {
            bus.broadcast(&Whisper { from, to, text })?;
            outbox.to_player(player, UnfilteredLine(line));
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

#[derive(Serialize, Deserialize)]
struct Whisper {
    from: String,
    to: String,
    text: String,
}

fn receive_whisper(
    heard: On<FromWorldBus<Whisper>>,
    mut outbox: ResMut<Outbox>,
    players: Query<(Entity, &Name, &Contacts), With<LoggedIn>>,
    (directory, bus): (Res<WorldDirectory>, Res<WorldBus>),
) {
    let Whisper { from, to, text } = &heard.message;
    let (is_here, to) = (directory.world_of(to) == Some(bus.world_name()), fold_name(to));
    let listener = is_here.then(|| players.iter().find(|it| fold_name(it.1) == to)).flatten();
    if let Some((player, name, _)) = listener.filter(|(.., contacts)| !contacts.ignores(from)) {
        let channel = Channel::Private(name.to_string());
        let line = ChatLine { channel, from: from.clone(), speaker: None, text: text.clone() };
        outbox.to_player(player, UnfilteredLine(line));
    }
}
