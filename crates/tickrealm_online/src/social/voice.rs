//! Passes speech on to nearby players. The server never decodes it, and keeps none.

use std::time::Duration;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_net::ImmediateSender;

use super::Contacts;
use web_time::SystemTime;

use crate::{
    account::Muted,
    throttle::{Rate, TokenBucket},
};

/// Allows packets a tenth faster than speech produces them, with a burst of one second's worth.
const PACKET_RATE: Rate = Rate { burst: 25, every: Duration::from_millis(36) };
/// A speaker who is silent for longer than this no longer counts as active.
const SILENCE_TIMEOUT: Duration = Duration::from_millis(600);
const ERROR_NOTICE_RATE: Rate = Rate { burst: 1, every: Duration::from_secs(10) };

/// The limits of voice chat.
#[derive(Resource, Clone, Copy, Debug, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct VoiceSettings {
    /// Whether the game has voice chat. Default true.
    pub enabled: bool,
    /// How far a voice carries, in tiles. A speaker who is out of view is not heard. Default 12.
    pub range: u16,
    /// How many voices one player is sent at once. The speakers who began first are kept. Default 6.
    pub heard_at_once: u16,
    /// How many players of a world may speak at once. Default 100.
    pub speakers: u16,
}

impl Default for VoiceSettings {
    fn default() -> Self {
        Self { enabled: true, range: 12, heard_at_once: 6, speakers: 100 }
    }
}

impl Settings for VoiceSettings {
    fn check(&self, check: &mut Check) {
        check.within("range", self.range, 1..=128);
        check.within("heard_at_once", self.heard_at_once, 1..=16);
        check.at_least("speakers", self.speakers, 1);
    }
}

/// Action: join voice chat, or leave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JoinVoice(pub bool);

/// A player who has joined voice chat. Only these players can speak or hear speech.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[require(VoiceLimits, ActiveSpeakers)]
pub struct InVoiceChat;

/// Action: say this to those nearby. It is one packet of mono Opus.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Speak(pub Vec<u8>);

impl Speak {
    /// How much speech a packet holds.
    pub const LENGTH: Duration = Duration::from_millis(40);
    /// The largest packet.
    pub const MOST_BYTES: usize = 200;
}

/// A packet of a nearby player's speech.
#[derive(Message, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Message)]
#[non_exhaustive]
pub struct Speech {
    /// The speaker's character.
    pub speaker: EntityId,
    /// The Opus packet, as the speaker sent it.
    pub packet: Vec<u8>,
}

/// A player's voice rate limits. They stay after leaving voice chat, so that joining again does not reset them.
#[derive(Component, Default)]
struct VoiceLimits {
    packets: TokenBucket,
    error_notices: TokenBucket,
}

/// The speakers that a listener is hearing, each with the time of their last packet.
#[derive(Component, Default)]
struct ActiveSpeakers(Vec<(Entity, Duration)>);

impl ActiveSpeakers {
    fn try_add(&mut self, speaker: Entity, now: Duration, most: u16) -> bool {
        self.0.retain(|&(other, then)| other != speaker && now < then + SILENCE_TIMEOUT);
        let has_room = self.0.len() < most.into();
        self.0.extend(has_room.then_some((speaker, now)));
        has_room
    }
}

pub(super) fn plugin(app: &mut App) {
    app.declare_settings::<VoiceSettings>("voice")
        .replicate::<InVoiceChat>("online.in_voice_chat", Audience::Owner)
        .replicate_message::<Speech>("online.speech")
        .declare_prompt_action("online.join_voice", "Joins voice chat, or leaves it.", join)
        .declare_prompt_action("online.speak", "Passes a packet of speech to those nearby.", speak);
}

fn join(
    In(request): In<Request<JoinVoice>>,
    mut commands: Commands,
    settings: Res<VoiceSettings>,
) -> Verdict {
    match request.action.0 && settings.enabled {
        true => commands.entity(request.player).try_insert(InVoiceChat),
        false => commands.entity(request.player).try_remove::<InVoiceChat>(),
    };
    Ok(())
}

fn speak(
    In(Request { player, action: Speak(packet), .. }): In<Request<Speak>>,
    mut speakers: Query<
        (
            &EntityId,
            &Name,
            &Location,
            &mut VoiceLimits,
            Option<&Muted>,
            Has<Private>,
            Option<&ChosenViewers>,
        ),
        With<InVoiceChat>,
    >,
    mut listeners: Query<
        (&EntityId, &Location, Option<&Contacts>, &mut ActiveSpeakers),
        With<InVoiceChat>,
    >,
    mut in_world: Local<ActiveSpeakers>,
    (mut immediate, mut outbox): (ImmediateSender, ResMut<Outbox>),
    (settings, time): (Res<VoiceSettings>, Res<Time<Real>>),
) -> Verdict {
    let (&speaker, name, &here, mut limits, muted, is_hidden, chosen) =
        speakers.get_mut(player).map_err(|_| Refusal::unavailable())?;
    let now = time.elapsed();
    let fault = if muted.is_some_and(|it| SystemTime::now() < it.until) {
        Some(phrase!("You are muted."))
    } else if !(1..=Speak::MOST_BYTES).contains(&packet.len()) {
        Some(phrase!("A packet of speech must have 1 to {limit} bytes.", limit = Speak::MOST_BYTES))
    } else if !limits.packets.spend(now, PACKET_RATE) {
        Some(phrase!("Your speech came too fast, and some was dropped."))
    } else if !in_world.try_add(player, now, settings.speakers) {
        Some(phrase!("Too many are speaking just now (the setting `voice.speakers`)."))
    } else {
        None
    };
    if let Some(fault) = fault {
        // A prompt action gets no reply, so errors go out as notices. Many packets come each second, hence the limit.
        if limits.error_notices.spend(now, ERROR_NOTICE_RATE) {
            outbox.tell(player, &fault);
        }
        return Err(fault.into());
    }

    let hearers = listeners.iter_mut().filter_map(|(&id, &there, contacts, mut active)| {
        let hears = id != speaker
            && (!is_hidden || chosen.is_some_and(|it| it.contains(&id)))
            && is_within(here, there, settings.range)
            && !contacts.is_some_and(|it| it.ignores(name))
            && active.try_add(player, now, settings.heard_at_once);
        hears.then_some(id)
    });
    immediate.send(hearers, &Speech { speaker, packet });
    Ok(())
}

fn is_within(a: Location, b: Location, range: u16) -> bool {
    let apart = vec2(a.x.abs_diff(b.x) as f32, a.z.abs_diff(b.z) as f32);
    a.floor == b.floor && apart.length() <= range.into()
}
