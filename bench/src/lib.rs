//! What the benchmarks share.

mod province;
mod report;
mod samples;
mod stage;

pub use self::{
    province::Province,
    report::Report,
    samples::{Samples, in_turns, timed},
    stage::{Stage, advance},
};

/// The allocator of the `tickrealm` command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
