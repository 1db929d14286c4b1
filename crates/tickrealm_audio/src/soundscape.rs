//! Music, ambience and the weather's sound, which cross-fade as the place and the hour change.

use std::time::Duration;

use bevy::prelude::*;
use kira::sound::static_sound::StaticSoundHandle;
use tickrealm_art::{Weather, WeatherSettings, prelude::*, sound::Soundscape};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{
    Mixer, audio_spec,
    bank::{Playback, SoundBank},
    listener::Listener,
    mixer::{Bus, decibels, fade_in, fade_out},
};

/// The fade time where no soundscape applies.
const FADE: Duration = Duration::from_secs(2);
/// The share of its volume that the weather has indoors.
const UNDER_A_ROOF: f32 = 0.35;

pub(crate) fn plugin(app: &mut App) {
    app.declare_system(
        audio_spec(
            "audio.soundscape",
            "Cross-fades music, ambience and weather by place and hour.",
            0,
        ),
        follow,
    );
}

fn follow(
    (mut mixer, mut bank): (If<ResMut<Mixer>>, SoundBank),
    mut loops: Local<[Option<(Id<Sound>, StaticSoundHandle)>; 3]>,
    mut muffled: Local<Option<(Id<Sound>, bool)>>,
    (now, settings, map): (Res<CurrentTick>, Res<WeatherSettings>, Res<WorldMap>),
    (listener, content, hour): (Res<Listener>, Res<Content>, Res<TimeOfDay>),
) {
    let scape = listener.0.and_then(|(_, tile)| Soundscape::at(&content, tile, *hour));
    let fade = scape.map_or(FADE, |it| Duration::from_secs_f32(it.fade_seconds));
    let weather = listener.0.and_then(|(_, tile)| Weather::at(tile, *now, *settings, &content));
    let wanted = [
        (Bus::Music, scape.and_then(|it| it.music)),
        (Bus::Effects, scape.and_then(|it| it.ambience)),
        (Bus::Effects, weather.and_then(|it| it.1.sound)),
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

    let [.., Some((id, handle))] = &mut *loops else { return *muffled = None };
    let is_sheltered = listener.0.is_some_and(|(_, tile)| Roof::shelters(tile, &map, &content));
    if muffled.replace((*id, is_sheltered)) != Some((*id, is_sheltered)) {
        let volume = content.get::<Sound>(*id).map_or(0.0, |it| it.volume);
        handle.set_volume(
            decibels(volume * if is_sheltered { UNDER_A_ROOF } else { 1.0 }),
            fade_out(FADE / 2),
        );
    }
}
