//! Music and ambience, which cross-fade as the place and the hour change.

use std::time::Duration;

use bevy::prelude::*;
use kira::sound::static_sound::StaticSoundHandle;
use tickrealm_art::{prelude::*, sound::Soundscape};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::{
    Mixer, audio_spec,
    bank::{Playback, SoundBank},
    listener::Listener,
    mixer::{Bus, fade_in, fade_out},
};

/// The fade time where no soundscape applies.
const FADE: Duration = Duration::from_secs(2);

pub(crate) fn plugin(app: &mut App) {
    app.declare_system(
        audio_spec("audio.soundscape", "Cross-fades music and ambience by place and hour.", 0),
        follow,
    );
}

fn follow(
    (mut mixer, mut bank): (If<ResMut<Mixer>>, SoundBank),
    mut loops: Local<[Option<(Id<Sound>, StaticSoundHandle)>; 2]>,
    (listener, content, hour): (Res<Listener>, Res<Content>, Res<TimeOfDay>),
) {
    let scape = listener.0.and_then(|(_, tile)| Soundscape::at(&content, tile, *hour));
    let fade = scape.map_or(FADE, |it| Duration::from_secs_f32(it.fade_seconds));
    let wanted = [
        (Bus::Music, scape.and_then(|it| it.music)),
        (Bus::Effects, scape.and_then(|it| it.ambience)),
    ];
    for (playing, (bus, wanted)) in loops.iter_mut().zip(wanted) {
        // In new content an id may mean another sound.
        let wanted =
            wanted.filter(|&id| !content.is_changed() && !bank.is_broken(id, Playback::Loop));
        if playing.as_ref().map(|it| it.0) == wanted {
            continue;
        }
        let next = wanted.and_then(|id| {
            let data = bank.get(id, Playback::Loop)?.fade_in_tween(fade_in(fade));
            Some((id, mixer.bus(bus).play(data).ok()?))
        });
        // The old one plays on while the new one is fetched or made.
        if (next.is_some() || wanted.is_none())
            && let Some((_, mut old)) = std::mem::replace(playing, next)
        {
            old.stop(fade_out(fade));
        }
    }
}
