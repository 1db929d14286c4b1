//! What the benchmarks share.

mod cpu;
mod province;
mod report;
mod samples;
mod square;
mod stage;

pub use self::{
    cpu::{cpu_of, helpers_cpu, other_threads},
    province::Province,
    report::Report,
    samples::{Samples, in_turns, timed},
    square::add_square,
    stage::{Stage, advance},
};

/// The allocator of the `tickrealm` command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The number after `name=` among the program's arguments.
pub fn argument(name: &str) -> Option<u32> {
    std::env::args()
        .find_map(|it| Some(it.strip_prefix(name)?.strip_prefix('=')?.parse().expect("a number")))
}
