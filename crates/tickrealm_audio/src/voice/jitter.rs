//! Holds speech back a little, so that packets which come unevenly play without gaps. The link keeps
//! them in order.

use std::convert::Infallible;

use kira::{
    Frame,
    info::Info,
    sound::{Sound, SoundData},
};
use rtrb::{Consumer, Producer, RingBuffer};

use super::RATE;

const MILLISECOND: usize = RATE as usize / 1_000;
const MIN_DELAY: usize = 100 * MILLISECOND;
const MAX_DELAY: usize = 500 * MILLISECOND;
/// When more than this is waiting, as after a stall, the oldest is skipped.
const MAX_WAITING: usize = 900 * MILLISECOND;
/// How fast the sound is faded in and out at a gap, for each sample.
const EASE: f32 = 0.01;

/// Playing it returns the producer end of a ring buffer, into which samples are pushed.
pub(super) struct JitterBuffer;

impl SoundData for JitterBuffer {
    type Error = Infallible;
    type Handle = Producer<f32>;

    fn into_sound(self) -> Result<(Box<dyn Sound>, Self::Handle), Infallible> {
        let (producer, samples) = RingBuffer::new(2 * RATE as usize);
        let playout = Playout {
            samples,
            delay: MIN_DELAY,
            state: State::Empty(MAX_DELAY),
            gain: 0.0,
            pair: [0.0; 2],
            between: 0.0,
        };
        Ok((Box::new(playout), producer))
    }
}

/// Times are counted in samples.
#[derive(Clone, Copy)]
enum State {
    /// The buffer ran empty this long ago.
    Empty(usize),
    /// Playback starts after this long.
    Filling(usize),
    Playing,
}

struct Playout {
    samples: Consumer<f32>,
    delay: usize,
    state: State,
    gain: f32,
    /// The two samples that the output is between.
    pair: [f32; 2],
    between: f64,
}

impl Playout {
    fn next(&mut self) -> f32 {
        self.state = match self.state {
            State::Empty(time) if self.samples.is_empty() => State::Empty(time.saturating_add(1)),
            // The packet was late. The gap has already delayed this sentence, and the next starts with that delay.
            State::Empty(time) if time < MAX_DELAY => {
                self.delay = (self.delay + time).min(MAX_DELAY);
                State::Filling(MIN_DELAY)
            }
            State::Empty(_) => State::Filling(self.delay),
            State::Filling(0) => State::Playing,
            State::Filling(time) => State::Filling(time - 1),
            State::Playing => match self.samples.pop() {
                Ok(sample) => {
                    self.gain += EASE * (1.0 - self.gain);
                    return self.pair[1] + self.gain * (sample - self.pair[1]);
                }
                Err(_) => State::Empty(0),
            },
        };
        self.gain = 0.0;
        if self.pair[1].abs() < 1e-6 { 0.0 } else { self.pair[1] * (1.0 - EASE) }
    }
}

impl Sound for Playout {
    fn on_start_processing(&mut self) {
        let waiting = self.samples.slots();
        if waiting > MAX_WAITING
            && let Ok(stale) = self.samples.read_chunk(waiting - MAX_DELAY)
        {
            stale.commit_all();
            self.gain = 0.0;
        }
    }

    fn process(&mut self, out: &mut [Frame], seconds_per_frame: f64, _: &Info) {
        for frame in out {
            self.between += seconds_per_frame * f64::from(RATE);
            while self.between >= 1.0 {
                self.between -= 1.0;
                self.pair = [self.pair[1], self.next()];
            }
            let [last, next] = self.pair;
            *frame = Frame::from_mono(last + (next - last) * self.between as f32);
        }
    }

    fn finished(&self) -> bool {
        self.samples.is_abandoned() && self.samples.is_empty()
    }
}
