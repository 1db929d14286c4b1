//! Damages good inputs at random. Each round has dice of its own, so that any one can be run again.
//!
//! `TICKREALM_FUZZ_SECONDS` has each fuzzer go on for that long, and `TICKREALM_FUZZ_ROUND` says where it starts.

use std::{
    env, thread,
    time::{Duration, Instant},
};

use super::Dice;

const NUMBERS: [&str; 16] = [
    "0",
    "1",
    "-1",
    "255",
    "256",
    "65535",
    "65536",
    "2147483647",
    "-2147483648",
    "4294967295",
    "4294967296",
    "9223372036854775807",
    "18446744073709551615",
    "0.5",
    "1e39",
    "NaN",
];

/// Yields the dice of each round, and names the round in which a test fails.
pub(crate) struct Rounds {
    first: u64,
    done: u64,
    least: u64,
    until: Instant,
}

impl Rounds {
    pub(crate) fn at_least(least: u64) -> Self {
        let number = |name| env::var(name).map_or(0, |it| it.parse().expect("a number"));
        let until = Instant::now() + Duration::from_secs(number("TICKREALM_FUZZ_SECONDS"));
        Self { first: number("TICKREALM_FUZZ_ROUND"), done: 0, least, until }
    }
}

impl Iterator for Rounds {
    type Item = Dice;

    fn next(&mut self) -> Option<Dice> {
        (self.done < self.least || Instant::now() < self.until).then(|| {
            self.done += 1;
            Dice::new(self.first + self.done - 1)
        })
    }
}

impl Drop for Rounds {
    fn drop(&mut self) {
        match thread::panicking() {
            true => {
                println!("repeat this with TICKREALM_FUZZ_ROUND={}", self.first + self.done - 1)
            }
            false => println!("{} rounds", self.done),
        }
    }
}

fn index(dice: &mut Dice, length: usize) -> usize {
    dice.roll(0..=length.saturating_sub(1) as u32) as usize
}

/// Words, numbers and single other bytes.
fn tokens(text: &[u8]) -> Vec<&[u8]> {
    let is_in_word = |it: &u8| it.is_ascii_alphanumeric() || matches!(it, b'_' | b'-' | b'.');
    text.chunk_by(|a, b| is_in_word(a) && is_in_word(b)).collect()
}

/// `text` with up to three changes, most of which keep its syntax. Some of them borrow from `other`.
pub(crate) fn garble(text: &str, other: &str, dice: &mut Dice) -> Vec<u8> {
    let (mut parts, others) = (tokens(text.as_bytes()), tokens(other.as_bytes()));
    let byte = [dice.roll(0..=255) as u8];
    let is_number = |it: &[u8]| matches!(it, [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..]);
    for _ in 0..dice.roll(1..=5).saturating_sub(2).max(1) {
        let at = index(dice, parts.len());
        let next = |fits: &dyn Fn(&[u8]) -> bool| {
            (at..parts.len()).chain(0..at).find(|&it| fits(parts[it]))
        };
        let (number, word) = (next(&is_number), next(&|it| it[0].is_ascii_alphabetic()));
        let span = at..parts.len().min(at + dice.roll(1..=12) as usize);
        let borrowed = &others[index(dice, others.len())..];
        match (dice.roll(0..=11), number, word) {
            (0..=5, Some(at), _) => parts[at] = dice.pick(&NUMBERS).unwrap().as_bytes(),
            (0..=7, _, Some(at)) => {
                parts[at] =
                    borrowed.iter().find(|it| it[0].is_ascii_alphabetic()).unwrap_or(&parts[at])
            }
            (8, ..) => _ = parts.drain(span),
            (9, ..) => {
                _ = parts.splice(at..at, parts[span].repeat(*dice.pick(&[1, 2, 300]).unwrap()))
            }
            (10, ..) => _ = parts.splice(at..at, borrowed.iter().take(span.len()).copied()),
            _ => _ = parts.splice(span, [&byte[..]]),
        }
    }
    parts.concat()
}
