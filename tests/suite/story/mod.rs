//! Dialogue, quests and triggers.

mod dialogue;
mod own_words;
mod quests;
mod triggers;

use crate::support::*;

const USE_OBJECT: &str = "story.use_object";
const TOO_LATE: &str = "That answer is no longer on offer.";
