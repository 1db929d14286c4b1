//! Plays Tickrealm through its public API. Each module is one behaviour; `support` is what they share.

mod behavior;
mod combat;
mod engine;
mod faults;
#[cfg(feature = "client")]
mod instancing;
mod items;
mod online;
mod physics;
mod random_play;
mod reference;
mod refusals;
mod release_1;
mod reloading;
mod saves;
#[cfg(feature = "client")]
mod schedule;
mod skills;
#[cfg(feature = "client")]
mod sound;
mod starter;
mod story;
mod support;
mod tiles;
#[cfg(feature = "client")]
mod window;
