//! Plays Tickrealm through its public API. Each module is one behaviour; `support` is what they share.

mod behavior;
mod combat;
mod cookbook;
mod engine;
mod faults;
mod instancing;
mod items;
mod mechanics;
mod online;
mod physics;
mod random_play;
mod reference;
mod refusals;
mod release_1;
mod reloading;
mod saves;
mod schedule;
mod skills;
mod sound;
mod starter;
mod story;
mod support;
mod tiles;
mod together;
mod translation;
mod window;
