//! Loops that come from a place, such as a fire or a river.

use std::{collections::BTreeMap, time::Duration};

use bevy::prelude::*;
use kira::{sound::static_sound::StaticSoundHandle, track::SpatialTrackHandle};
use tickrealm_art::{prelude::*, sound::SoundSource};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{
    Mixer, audio_spec,
    bank::{Playback, SoundBank},
    listener::{Listener, Positions},
    mixer::{Bus, fade_in, fade_out, linear_tween},
};

/// How often the nearest is looked for, and how long a loop takes to move, start or stop.
const PERIOD: Duration = Duration::from_millis(300);

#[derive(Default)]
struct Sources {
    playing: BTreeMap<Id<SoundSource>, (SpatialTrackHandle, StaticSoundHandle)>,
    /// A track that is dropped falls silent at once, so these are kept while they fade.
    fading: Vec<SpatialTrackHandle>,
    next_search: Duration,
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_system(
        audio_spec("audio.sources", "Plays loops from the nearest fire, water and the like.", 0),
        follow,
    );
}

fn follow(
    (mut mixer, mut bank, mut sources): (If<ResMut<Mixer>>, SoundBank, Local<Sources>),
    (things, positions): (Query<(Entity, &FromBlueprint)>, Positions),
    (listener, content, time): (Res<Listener>, Res<Content>, Res<Time<Real>>),
) {
    if time.elapsed() < sources.next_search && !content.is_changed() {
        return;
    }
    sources.next_search = time.elapsed() + PERIOD;
    sources.fading.retain(|track| track.num_sounds() > 0);

    let mut before = std::mem::take(&mut sources.playing);
    for (id, source) in content.iter::<SoundSource>().filter(|_| !content.is_changed()) {
        let mut keep_up = || {
            let ((head, tile), range) = (listener.0?, content.get::<Sound>(source.sound)?.range);
            let things = things.iter().filter(|it| source.blueprints.contains(&it.1.0));
            let all = things.filter_map(|it| positions.of(it.0));
            let nearest = (all.chain(nearest_ground(source, tile, range, &positions.map)))
                .min_by(|a, b| a.distance_squared(head).total_cmp(&b.distance_squared(head)))
                .filter(|it| it.distance(head) < range)?;
            if let Some((mut track, sound)) = before.remove(&id) {
                track.set_position(nearest.to_array(), linear_tween(PERIOD));
                return Some((track, sound));
            }
            let data = bank.get(source.sound, Playback::Loop)?.fade_in_tween(fade_in(PERIOD));
            let mut track = mixer.spatial_track(Bus::Effects, nearest, range)?;
            let sound = track.play(data).ok()?;
            Some((track, sound))
        };
        sources.playing.extend(keep_up().map(|it| (id, it)));
    }
    for (track, mut sound) in before.into_values() {
        sound.stop(fade_out(PERIOD));
        sources.fading.push(track);
    }
}

fn nearest_ground(source: &SoundSource, from: Tile, range: f32, map: &WorldMap) -> Option<Vec3> {
    let reach = if source.grounds.is_empty() { 0 } else { range as u8 };
    let sounds =
        |&tile: &Tile| map.surface(tile).is_some_and(|it| source.grounds.contains(&it.ground));
    let tiles = Area::around(from, reach).tiles().filter(sounds);
    let nearest = tiles.min_by_key(|it| (it.x - from.x).pow(2) + (it.z - from.z).pow(2))?;
    Some(map.centre(nearest.into()))
}
