//! Decodes recordings. Kira's own loader has no limit, and a small file can hold hours of silence.

use std::{io::Cursor, panic::AssertUnwindSafe, sync::Arc};

use bevy::{tasks::futures_lite::FutureExt, utils::default};
use kira::{Frame, sound::static_sound::StaticSoundData};
use symphonia::{
    core::{codecs::CodecParameters, errors::Error, formats::TrackType, io::MediaSourceStream},
    default::{get_codecs, get_probe},
};
use tickrealm_core::translatable;

use super::share_thread;

/// Eight minutes at 48 kHz.
const MAX_SAMPLES: usize = 8 * 60 * 48_000;

pub(crate) async fn decode(bytes: Arc<[u8]>) -> Result<StaticSoundData, String> {
    // The file comes from a server, and a task hands its panic on to the frame that awaits it.
    AssertUnwindSafe(read(bytes))
        .catch_unwind()
        .await
        .unwrap_or_else(|_| Err(translatable("it is damaged").to_owned()))
}

async fn read(bytes: Arc<[u8]>) -> Result<StaticSoundData, String> {
    let to_text = |error: Error| error.to_string();
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), default());
    let mut file = get_probe().probe(&default(), stream, default(), default()).map_err(to_text)?;
    let track = file.default_track(TrackType::Audio).ok_or(translatable("it holds no sound"))?;
    let Some(CodecParameters::Audio(format)) = &track.codec_params else {
        return Err(translatable("it holds no sound").to_owned());
    };
    let sample_rate = format.sample_rate.filter(|it| (4_000..=192_000).contains(it));
    let sample_rate =
        sample_rate.ok_or(translatable("its sample rate must be from 4 to 192 kHz"))?;
    let mut decoder = get_codecs().make_audio_decoder(format, &default()).map_err(to_text)?;

    let (track, mut frames, mut samples) = (track.id, Vec::new(), Vec::<f32>::new());
    // A single NaN sample would silence the whole mix for good.
    let sanitize = |sample: f32| if sample.is_nan() { 0.0 } else { sample.clamp(-1.0, 1.0) };
    while let Some(packet) = file.next_packet().map_err(to_text)? {
        if packet.track_id != track {
            continue;
        }
        let decoded = decoder.decode(&packet).map_err(to_text)?;
        let channels @ 1..=2 = decoded.num_planes() else {
            return Err(translatable("it must be mono or stereo").to_owned());
        };
        decoded.copy_to_vec_interleaved(&mut samples);
        let pairs = samples.chunks_exact(channels);
        frames.extend(pairs.map(|it| Frame::new(sanitize(it[0]), sanitize(it[channels - 1]))));
        if frames.len() > MAX_SAMPLES {
            return Err(translatable("it has more samples than 8 minutes at 48 kHz").to_owned());
        }
        share_thread().await;
    }
    if frames.is_empty() {
        return Err(translatable("it holds no sound").to_owned());
    }
    Ok(StaticSoundData { sample_rate, frames: frames.into(), settings: default(), slice: None })
}
