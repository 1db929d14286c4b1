use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::{LaunchError, prelude::*};
use tickrealm_net::systems::SYNC;

use super::{Contacts, DeclareWorldMessage, FromWorldBus, WorldBus, WorldDirectory};

use crate::login::LoggedIn;
use crate::systems::CHAT;
use crate::{
    account::{check_name, check_not_muted},
    moderation::RecentChat,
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
    /// The speaker's [group](DeclareChatGroup) of this sort, such as `"party"`.
    Group(String),
}

type PassOn = fn(&mut World, Entity, ChatLine) -> Verdict;

/// The sorts of group that players can talk to.
#[derive(Resource, Default)]
pub struct ChatGroups(BTreeMap<&'static str, (&'static str, PassOn)>);

impl ChatGroups {
    /// What players see the group `name` called, if there is such a group.
    pub fn title(&self, name: &str) -> Option<&'static str> {
        self.0.get(name).map(|it| it.0)
    }
}

/// Declares channels of chat.
pub trait DeclareChatGroup {
    /// Lets players talk on `Channel::Group(name)`, which they type as `/name TEXT`. The log marks such lines with
    /// `title`. Once a line has passed the limits of chat, `pass_on` gets it with its speaker, and
    /// [sends](ChatLine::send_to) it to those who should hear it.
    fn declare_chat_group(
        &mut self,
        name: &'static str,
        title: &'static str,
        pass_on: PassOn,
    ) -> &mut Self;
}

impl DeclareChatGroup for App {
    fn declare_chat_group(
        &mut self,
        name: &'static str,
        title: &'static str,
        pass_on: PassOn,
    ) -> &mut Self {
        let world = self.world_mut();
        if world.get_resource_or_init::<ChatGroups>().0.insert(name, (title, pass_on)).is_some() {
            LaunchError::declared_twice(world, "chat group", name);
        }
        self
    }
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

impl ChatLine {
    /// Sends it to `listener`, who sees it unless they ignore the speaker.
    pub fn send_to(&self, listener: Entity, outbox: &mut Outbox) {
        outbox.to_player(listener, UnfilteredLine(self.clone()));
    }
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
        .init_resource::<ChatGroups>()
        .declare_settings::<ChatSettings>("chat")
        .add_message::<ChatLine>()
        .replicate_message::<UnfilteredLine>("online.chat")
        .declare_action(
            "online.say",
            "Says something nearby, to the world, to a group or in private.",
            say,
        )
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
    world: &mut World,
) -> Verdict {
    // With the chat system disabled, nothing would empty the queue.
    if world.resource::<SystemRegistry>().get(CHAT).is_some_and(|it| !it.is_enabled()) {
        return Err(Refusal::unavailable());
    }
    let (settings, speaker) = (*world.resource::<ChatSettings>(), world.entity(player));
    let text = plain_text(&text, settings.length.into())?.to_owned();
    check_not_muted(speaker, RealTime(world.resource::<WallClock>().seconds()))?;
    check_is_open(world, &channel)?;
    let in_ticks = Duration::from_secs;
    let rate =
        Rate { burst: settings.burst.into(), every: in_ticks(settings.ticks_per_line.into()) };
    let mut bucket = speaker.get::<RateLimit>().map(|it| it.0).unwrap_or_default();
    if !bucket.spend(in_ticks(world.resource::<CurrentTick>().0), rate) {
        return Err(Refusal::new("You are talking too fast (the setting `chat.burst`)."));
    }

    let from = speaker.get::<Name>().map(Name::to_string).unwrap_or_default();
    let speaker = speaker.get().copied().filter(|_| channel == Channel::Nearby);
    let line =
        ChatLine { channel: channel.clone(), from: from.clone(), speaker, text: text.clone() };
    let said = line.clone();
    match channel {
        Channel::Nearby => world.resource_mut::<Outbox>().to_viewers(player, UnfilteredLine(line)),
        Channel::World => world.resource_mut::<ChatQueue>().world.push_back(line),
        Channel::Private(to) => {
            world.resource_mut::<WorldBus>().broadcast(&Whisper { from, to, text })?;
            line.send_to(player, &mut world.resource_mut());
        }
        Channel::Group(name) => {
            let group = world.resource::<ChatGroups>().0.get(&*name);
            group.ok_or(Refusal::new("There is no such channel."))?.1(world, player, line)?;
        }
    }
    world.entity_mut(player).insert(RateLimit(bucket));
    RecentChat::add(world, player, said);
    Ok(())
}

fn check_is_open(world: &World, channel: &Channel) -> Verdict {
    let settings = world.resource::<ChatSettings>();
    let room = usize::from(settings.world_backlog) + usize::from(settings.world_lines_per_tick);
    match channel {
        Channel::World if world.resource::<ChatQueue>().world.len() >= room => {
            Err(Refusal::new("World chat is too busy just now (the setting `chat.world_backlog`)."))
        }
        Channel::Private(name) => {
            check_name(name)?;
            let place = world.resource::<WorldDirectory>().world_of(name);
            place.map(drop).ok_or_else(|| phrase!("{player} is not online.", player = name).into())
        }
        _ => Ok(()),
    }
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
