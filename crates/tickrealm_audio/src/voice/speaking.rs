use std::time::Duration;

use bevy::{platform::cell::SyncCell, prelude::*};
use opus::{Application, Bitrate, Channels, Encoder};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_net::prelude::*;
use tickrealm_online::{InVoiceChat, JoinVoice, Speak, prelude::*};

use super::{Microphone, PACKET_SAMPLES, RATE};
use crate::prelude::*;

const BITS_PER_SECOND: i32 = 24_000;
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
    let (wanted, now) = (preferences.voice_chat && settings.enabled, time.elapsed());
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
    if let Some(mut link) = link.filter(|_| may_talk && (is_talking || was_talking)) {
        let recorded = if *output == SoundOutput::Device { microphone.record() } else { Ok(()) };
        let samples = &mut microphone.samples;
        if !is_talking {
            samples.resize(samples.len().next_multiple_of(PACKET_SAMPLES), 0.0);
        }
        match recorded.and_then(|()| encode(samples, &mut encoder).map_err(|it| it.to_string())) {
            Ok(packets) if packets.is_empty() => {}
            Ok(packets) => {
                packets.into_iter().for_each(|packet| commands.act(packet));
                link.hurry();
            }
            Err(error) => {
                let error = error.trim_end_matches('.');
                let text =
                    phrase!("The microphone cannot be used: {error}.", error = phrase!(error));
                commands.write_message(Notice(printable(&catalog.tr(text))));
            }
        }
    }
    if !is_talking {
        microphone.close();
        *encoder = None;
    }
}

/// Takes every whole packet's worth of `samples`.
fn encode(
    samples: &mut Vec<f32>,
    encoder: &mut Option<SyncCell<Encoder>>,
) -> opus::Result<Vec<Speak>> {
    let rest = samples.split_off(samples.len() - samples.len() % PACKET_SAMPLES);
    let whole = std::mem::replace(samples, rest);
    let encoder = match encoder {
        Some(encoder) => encoder.get(),
        None => {
            let mut new = Encoder::new(RATE, Channels::Mono, Application::Voip)?;
            new.set_bitrate(Bitrate::Bits(BITS_PER_SECOND))?;
            encoder.insert(SyncCell::new(new)).get()
        }
    };
    let packets = whole.chunks(PACKET_SAMPLES);
    let stale = packets.len().saturating_sub(MAX_PACKETS_AT_ONCE);
    packets
        .skip(stale)
        .map(|it| encoder.encode_vec_float(it, Speak::MOST_BYTES).map(Speak))
        .collect()
}
