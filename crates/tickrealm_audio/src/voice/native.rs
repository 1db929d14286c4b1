//! Records with cpal, and codes speech with libopus.

use std::{
    sync::mpsc::{self, Receiver, Sender},
    thread,
};

use kira::backend::cpal::cpal::{
    self, FromSample, SampleFormat, SizedSample,
    traits::{DeviceTrait, HostTrait, StreamTrait},
};
use opus::{Application, Bitrate, Channels};
use rtrb::{Consumer, Producer, RingBuffer};
use tickrealm_core::translatable;

use super::{BITS_PER_SECOND, PACKET_SAMPLES, RATE};
use tickrealm_online::Speak;

/// Samples that may wait for a frame. The device's thread drops any more.
const MAX_WAITING: usize = RATE as usize;

pub(crate) fn has_voice() -> bool {
    true
}

pub(super) struct Encoder(opus::Encoder, Vec<Vec<u8>>);

impl Encoder {
    pub(super) fn new() -> Option<Self> {
        let mut encoder = opus::Encoder::new(RATE, Channels::Mono, Application::Voip).ok()?;
        encoder.set_bitrate(Bitrate::Bits(BITS_PER_SECOND)).ok()?;
        Some(Self(encoder, Vec::new()))
    }

    /// Adds one packet's worth of samples.
    pub(super) fn push(&mut self, samples: &[f32]) {
        self.1.extend(self.0.encode_vec_float(samples, Speak::MOST_BYTES));
    }

    pub(super) fn take_packets(&mut self) -> Vec<Vec<u8>> {
        std::mem::take(&mut self.1)
    }
}

pub(super) struct Decoder(opus::Decoder, Vec<f32>);

impl Decoder {
    pub(super) fn new() -> Option<Self> {
        Some(Self(opus::Decoder::new(RATE, Channels::Mono).ok()?, Vec::new()))
    }

    /// A packet that is not valid Opus, or that holds too many samples, is dropped.
    pub(super) fn push(&mut self, packet: &[u8]) {
        let mut samples = [0.0; PACKET_SAMPLES];
        let count = self.0.decode_float(packet, &mut samples, false).unwrap_or(0);
        self.1.extend_from_slice(&samples[..count]);
    }

    pub(super) fn take_samples(&mut self) -> Vec<f32> {
        std::mem::take(&mut self.1)
    }
}

pub(super) struct Recording {
    samples: Consumer<f32>,
    errors: Receiver<String>,
    /// Dropping it closes the device.
    _keep_open: Sender<()>,
}

impl Recording {
    /// Opening a device can take longer than a frame, so it has a thread.
    pub(super) fn start() -> Self {
        let (recorded, samples) = RingBuffer::new(MAX_WAITING);
        let ((report, errors), (_keep_open, closed)) = (mpsc::channel(), mpsc::channel());
        thread::spawn(move || match open(recorded, report.clone()) {
            Ok(_stream) => _ = closed.recv(),
            Err(error) => _ = report.send(error),
        });
        Self { samples, errors, _keep_open }
    }

    /// Moves what has been recorded to the end of `into`.
    pub(super) fn take(&mut self, into: &mut Vec<f32>) -> Result<(), String> {
        into.extend(self.samples.read_chunk(self.samples.slots()).into_iter().flatten());
        self.errors.try_iter().last().map_or(Ok(()), Err)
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
