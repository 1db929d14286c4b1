//! Records and codes speech with the browser's own means. Their results come a frame or more later.

use tickrealm_online::Speak;

use super::{BITS_PER_SECOND, PACKET_SAMPLES};
use crate::page;
pub(crate) use crate::page::has_voice;

pub(super) struct Encoder(page::OpusEncoder);

impl Encoder {
    pub(super) fn new() -> Option<Self> {
        let microseconds = Speak::LENGTH.as_micros() as u32;
        has_voice().then(|| Self(page::OpusEncoder::new(BITS_PER_SECOND, microseconds)))
    }

    pub(super) fn push(&mut self, samples: &[f32]) {
        self.0.push(samples);
    }

    pub(super) fn take_packets(&mut self) -> Vec<Vec<u8>> {
        std::iter::from_fn(|| self.0.take()).filter(|it| it.len() <= Speak::MOST_BYTES).collect()
    }
}

impl Drop for Encoder {
    fn drop(&mut self) {
        self.0.close();
    }
}

pub(super) struct Decoder(page::OpusDecoder);

impl Decoder {
    pub(super) fn new() -> Option<Self> {
        has_voice().then(|| Self(page::OpusDecoder::new()))
    }

    pub(super) fn push(&mut self, packet: &[u8]) {
        self.0.push(packet);
    }

    pub(super) fn take_samples(&mut self) -> Vec<f32> {
        let packets = std::iter::from_fn(|| self.0.take());
        packets.filter(|it| it.len() <= PACKET_SAMPLES).flatten().collect()
    }
}

impl Drop for Decoder {
    fn drop(&mut self) {
        self.0.close();
    }
}

pub(super) struct Recording(page::Recorder);

impl Recording {
    pub(super) fn start() -> Self {
        Self(page::Recorder::new())
    }

    pub(super) fn take(&mut self, into: &mut Vec<f32>) -> Result<(), String> {
        into.extend(self.0.take_samples());
        self.0.take_error().map_or(Ok(()), Err)
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.0.close();
    }
}
