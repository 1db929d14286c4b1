use std::time::Duration;

use bevy::{platform::cell::SyncCell, prelude::*};

use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_net::prelude::*;
use tickrealm_online::{InVoiceChat, JoinVoice, Speak, prelude::*};

use super::{Microphone, PACKET_SAMPLES, backend::Encoder, has_voice};
use crate::prelude::*;

/// After a stall, speech older than this is not worth sending.
const MAX_PACKETS_AT_ONCE: usize = 20;
/// A request is lost if the link drops, so it is sent again after this long.
const RETRY_AFTER: Duration = Duration::from_secs(1);

pub(super) fn join(
    mut commands: Commands,
    mut asked: Local<Option<(bool, Duration)>>,
    has_joined: Single<Has<InVoiceChat>, With<LocalPlayer>>,
    (preferences, settings, time): (Res<SoundPreferences>, Res<VoiceSettings>, Res<Time<Real>>),
) {
    let (wanted, now) = (preferences.voice_chat && settings.enabled && has_voice(), time.elapsed());
    let is_pending = asked.is_some_and(|(it, then)| it == wanted && now < then + RETRY_AFTER);
    if wanted != *has_joined && !is_pending {
        *asked = Some((wanted, now));
        commands.act(JoinVoice(wanted));
    }
}

pub(super) fn talk(
    mut commands: Commands,
    (mut microphone, link): (ResMut<Microphone>, Option<ResMut<ServerLink>>),
    mut encoder: Local<Option<SyncCell<Encoder>>>,
    member: Query<(), (With<LocalPlayer>, With<InVoiceChat>)>,
    controls: Option<Res<Controls>>,
    (preferences, output, catalog): (Res<SoundPreferences>, Res<SoundOutput>, Res<Catalog>),
) {
    let is_held = std::mem::take(&mut microphone.is_held)
        || controls.is_some_and(|it| it.pressed(Control::Talk));
    let may_talk = preferences.voice_chat && !member.is_empty() && link.is_some();
    let is_talking = is_held && may_talk;
    // In the frame in which the button is let go, the end of the last word is still to be sent.
    let was_talking = std::mem::replace(&mut microphone.is_talking, is_talking);
    let Some(mut link) = link.filter(|_| may_talk) else {
        *encoder = None;
        return microphone.close();
    };
    if is_talking && !was_talking {
        *encoder = Encoder::new().map(SyncCell::new);
    }
    let mut encoder = encoder.as_mut().map(SyncCell::get);
    if let Some(encoder) = encoder.as_mut().filter(|_| is_talking || was_talking) {
        if *output == SoundOutput::Device
            && let Err(error) = microphone.record()
        {
            let error = phrase!(error.trim_end_matches('.'));
            let text = phrase!("The microphone cannot be used: {error}.", error = error);
            commands.write_message(Notice(printable(&catalog.tr(text))));
        }
        let samples = &mut microphone.samples;
        if !is_talking {
            samples.resize(samples.len().next_multiple_of(PACKET_SAMPLES), 0.0);
        }
        encode(samples, encoder);
    }
    // A browser's last packets come after the button is let go.
    for packet in encoder.into_iter().flat_map(Encoder::take_packets) {
        commands.act(Speak(packet));
        link.hurry();
    }
    if !is_talking {
        microphone.close();
    }
}

/// Takes every whole packet's worth of `samples`.
fn encode(samples: &mut Vec<f32>, encoder: &mut Encoder) {
    let rest = samples.split_off(samples.len() - samples.len() % PACKET_SAMPLES);
    let whole = std::mem::replace(samples, rest);
    let packets = whole.chunks(PACKET_SAMPLES);
    let stale = packets.len().saturating_sub(MAX_PACKETS_AT_ONCE);
    packets.skip(stale).for_each(|it| encoder.push(it));
}
