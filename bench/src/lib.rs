//! What the benchmarks share.

mod report;
mod samples;

pub use self::{
    report::Report,
    samples::{Samples, in_turns, timed},
};
