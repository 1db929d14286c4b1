//! What operators can look up later. An entry is written by the commit that saves what it tells of.

use std::{borrow::Cow, collections::BTreeMap};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::prelude::*;

/// The entries that wait for a world's next commit. A world that is not saved does not have it.
#[derive(Resource, Default)]
pub struct History {
    /// Whether moves of items are recorded.
    pub keeps_moves: bool,
    /// Each with its time, in seconds since 1970.
    pub entries: Vec<(u64, HistoryEntry)>,
}

impl History {
    /// Adds `entry`, if the world is saved.
    pub fn record(world: &mut World, entry: HistoryEntry) {
        let now = world.resource::<WallClock>().seconds();
        if let Some(mut history) = world.get_resource_mut::<Self>() {
            history.entries.push((now, entry));
        }
    }
}

/// Something that has happened in a world.
#[derive(Clone, Debug)]
pub enum HistoryEntry {
    /// Items have moved.
    Move(ItemMove),
    /// An operator has done something in the game, such as run a command.
    Command {
        /// Their name.
        author: String,
        /// What they did. If its second word is a player's name, it is about that player.
        line: String,
        /// Why, if they said.
        reason: String,
        /// The answer, or the refusal.
        outcome: Result<String, String>,
    },
    /// The world has dealt with what an operator asked of it from outside.
    Outcome {
        /// The id of that action.
        action: String,
        /// What was done, or why nothing was.
        outcome: Result<String, String>,
        /// The request that undoes it.
        undo: Option<String>,
    },
    /// A player has reported another.
    Report {
        /// The report's id.
        id: String,
        /// Who made it.
        reporter: EntityUuid,
        /// The name of the other.
        accused: String,
        /// What they are said to have done.
        offence: &'static str,
        /// The reporter's own words.
        comment: String,
    },
    /// A line of chat that goes with a report.
    ReportedLine {
        /// The report's id.
        report: String,
        /// When it was said, in seconds since 1970.
        time: u64,
        /// Who said it.
        speaker: EntityUuid,
        /// Where.
        channel: String,
        /// What.
        text: String,
    },
}

/// Some of one item, going from one place to another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ItemMove {
    /// The item's id.
    pub item: String,
    /// How many.
    pub count: u64,
    /// Its own data as RON, if it has any.
    pub data: Option<String>,
    /// `None` if the items were created.
    pub from: Option<ItemPlace>,
    /// `None` if they were destroyed.
    pub to: Option<ItemPlace>,
    /// The cause.
    pub why: Cow<'static, str>,
    /// Where in the world: x, z and floor.
    pub tile: Option<[i32; 3]>,
}

/// One end of an [`ItemMove`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ItemPlace {
    /// Whose it is.
    pub account: Option<EntityUuid>,
    /// What it is, such as `"bank"`.
    pub name: Cow<'static, str>,
    /// Whether it is part of a character, and so goes back with it in a rollback.
    pub is_on_character: bool,
}

/// A character's own state at one moment, as a save holds it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CharacterState {
    /// The tick from which its deadlines count.
    pub tick: u64,
    /// The version and RON of each key.
    pub parts: BTreeMap<String, (u32, String)>,
    /// The keys that a rollback leaves alone.
    pub exempt: Vec<String>,
}
