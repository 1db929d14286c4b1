use std::{
    sync::mpsc::{self, Receiver, Sender},
    thread,
};

use bevy::{platform::cell::SyncCell, prelude::*};
use kira::backend::cpal::cpal::{
    self, FromSample, SampleFormat, SizedSample,
    traits::{DeviceTrait, HostTrait, StreamTrait},
};
use rtrb::{Consumer, Producer, RingBuffer};
use tickrealm_core::translatable;

use super::RATE;

/// Samples that may wait for a frame. The device's thread drops any more.
const MAX_WAITING: usize = RATE as usize;

/// The player's side of voice chat. The device is open only while they hold the button to talk.
#[derive(Resource, Default)]
pub struct Microphone {
    pub(super) is_held: bool,
    pub(super) is_talking: bool,
    /// Mono, at 48 kHz, and not yet sent.
    pub(super) samples: Vec<f32>,
    recording: Option<SyncCell<Recording>>,
}

struct Recording {
    samples: Consumer<f32>,
    errors: Receiver<String>,
    /// Dropping it closes the device.
    _keep_open: Sender<()>,
}

impl Microphone {
    /// Counts as holding the button to talk, for the next frame.
    pub fn hold(&mut self) {
        self.is_held = true;
    }

    /// Adds mono samples at 48 kHz, as if they had been recorded. They are dropped unless the player is
    /// talking in the next frame.
    pub fn feed(&mut self, samples: &[f32]) {
        self.samples.extend_from_slice(samples);
    }

    /// Whether the player is being recorded.
    pub fn is_talking(&self) -> bool {
        self.is_talking
    }

    /// Takes what the device has recorded, and opens it first if need be.
    pub(super) fn record(&mut self) -> Result<(), String> {
        let recording = self.recording.get_or_insert_with(|| SyncCell::new(Recording::start()));
        let Recording { samples, errors, .. } = recording.get();
        self.samples.extend(samples.read_chunk(samples.slots()).into_iter().flatten());
        errors.try_iter().last().map_or(Ok(()), Err)
    }

    pub(super) fn close(&mut self) {
        self.recording = None;
        self.samples.clear();
    }
}

impl Recording {
    /// Opening a device can take longer than a frame, so it has a thread.
    fn start() -> Self {
        let (recorded, samples) = RingBuffer::new(MAX_WAITING);
        let ((report, errors), (_keep_open, closed)) = (mpsc::channel(), mpsc::channel());
        thread::spawn(move || match open(recorded, report.clone()) {
            Ok(_stream) => _ = closed.recv(),
            Err(error) => _ = report.send(error),
        });
        Self { samples, errors, _keep_open }
    }
}

fn open(recorded: Producer<f32>, report: Sender<String>) -> Result<cpal::Stream, String> {
    let device =
        cpal::default_host().default_input_device().ok_or(translatable("there is none"))?;
    let format = device.default_input_config().map_err(|error| error.to_string())?;
    let stream = match format.sample_format() {
        SampleFormat::I16 => listen::<i16>(&device, format.config(), recorded, report),
        SampleFormat::I32 => listen::<i32>(&device, format.config(), recorded, report),
        _ => listen::<f32>(&device, format.config(), recorded, report),
    };
    stream.and_then(|it| it.play().map(|()| it)).map_err(|error| error.to_string())
}

/// Mixes the device's channels into one, at the rate of speech.
fn listen<T: SizedSample>(
    device: &cpal::Device,
    config: cpal::StreamConfig,
    mut recorded: Producer<f32>,
    report: Sender<String>,
) -> Result<cpal::Stream, cpal::Error>
where
    f32: FromSample<T>,
{
    let (channels, step) = (usize::from(config.channels), config.sample_rate as f32 / RATE as f32);
    let (mut last, mut between) = (0.0, 0.0);
    let on_samples = move |input: &[T], _: &cpal::InputCallbackInfo| {
        for frame in input.chunks(channels) {
            let next = frame.iter().map(|&it| f32::from_sample_(it)).sum::<f32>() / channels as f32;
            while between < 1.0 {
                _ = recorded.push(last + (next - last) * between);
                between += step;
            }
            (last, between) = (next, between - 1.0);
        }
    };
    let on_error = move |error: cpal::Error| {
        if error.kind() == cpal::ErrorKind::DeviceNotAvailable {
            _ = report.send(error.to_string());
        }
    };
    device.build_input_stream(config, on_samples, on_error, None)
}
