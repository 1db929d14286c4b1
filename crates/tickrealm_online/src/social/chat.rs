use std::{
    collections::VecDeque,
    time::{Duration, SystemTime},
};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use super::{Bulletin, Contacts, Directory, Grapevine};
use crate::{
    account::{Muted, check_name},
    throttle::{Allowance, Rate},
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
    /// The ticks in which a player earns another. Default 3.
    pub ticks_per_line: u16,
    /// How many lines of world chat go out in a tick, from all players together. Default 2.
    pub world_lines_per_tick: u16,
    /// How many more may wait their turn. Default 20.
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

/// Something that was said. A client gets none from those whom it ignores.
#[derive(Message, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ChatLine {
    /// To whom.
    pub channel: Channel,
    /// By whom.
    pub from: String,
    /// Their character, if it was said nearby.
    pub speaker: Option<EntityId>,
    /// What.
    pub text: String,
}

/// A line as it crosses the link. It is encoded once for all who hear it, so clients do the ignoring.
#[derive(Message, Serialize, Deserialize)]
struct Heard(ChatLine);

#[derive(Resource, Default)]
struct Buffer {
    world: VecDeque<ChatLine>,
}

#[derive(Component, Default)]
struct Breath(Allowance);

pub(super) fn plugin(app: &mut App) {
    let spec = |role, description| {
        SystemSpec::frame(Phase::Network, CHAT, description).only_on(role).after("net.sync")
    };
    app.init_resource::<Buffer>()
        .declare_settings::<ChatSettings>("chat")
        .add_message::<ChatLine>()
        .replicate_message::<Heard>("online.chat")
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
    world.resource_mut::<Outbox>().to_player(player, Heard(line));
}

fn say(
    In(Request { player, action: Say(channel, text), .. }): In<Request<Say>>,
    world: &mut World,
) -> Verdict {
    // Nothing would empty the buffer.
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
            if world.resource::<Buffer>().world.len()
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
    if !world.entity_mut(player).entry::<Breath>().or_default().get_mut().0.spend(now, rate) {
        return Err(Refusal::new("You are talking too fast (the setting `chat.burst`)."));
    }

    let from = world.get::<Name>(player).map(Name::to_string).unwrap_or_default();
    let speaker = (channel == Channel::Nearby).then(|| EntityId::of(world, player));
    let line =
        ChatLine { channel: channel.clone(), from: from.clone(), speaker, text: text.clone() };
    match channel {
        Channel::Nearby => world.resource_mut::<Outbox>().to_viewers(player, Heard(line)),
        Channel::World => world.resource_mut::<Buffer>().world.push_back(line),
        Channel::Private(to) => {
            tell_privately(world, player, line);
            world.resource_mut::<Grapevine>().post(Bulletin::Whisper { from, to, text });
        }
    }
    Ok(())
}

fn flush(
    mut buffer: ResMut<Buffer>,
    mut outbox: ResMut<Outbox>,
    settings: Res<ChatSettings>,
    now: Res<CurrentTick>,
    mut flushed_on: Local<CurrentTick>,
) {
    if std::mem::replace(&mut *flushed_on, *now) != *now {
        let lines = buffer.world.len().min(settings.world_lines_per_tick.into());
        buffer.world.drain(..lines).for_each(|line| outbox.to_everyone(Heard(line)));
    }
}

fn filter(
    mut heard: MessageReader<Heard>,
    mut lines: MessageWriter<ChatLine>,
    contacts: Query<&Contacts, With<LocalPlayer>>,
) {
    let is_welcome = |line: &&ChatLine| !contacts.iter().any(|it| it.ignores(&line.from));
    lines.write_batch(heard.read().map(|it| &it.0).filter(is_welcome).cloned());
}
