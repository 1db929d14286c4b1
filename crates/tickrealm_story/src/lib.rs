//! Dialogue, quests and triggers, all written in content with conditions and effects.
//!
//! A plugin can declare conditions and effects of its own. After the code below, any dialogue, quest or trigger can use
//! the condition `MyIsHurt`:
//!
//! ```
//! use bevy::prelude::*;
//! use serde::Deserialize;
//! use tickrealm_content::prelude::*;
//! use tickrealm_core::prelude::*;
//!
//! #[derive(Deserialize)]
//! struct IsHurt;
//!
//! impl Condition for IsHurt {
//!     fn holds(&self, _: &World, subject: EntityRef) -> bool {
//!         subject.get::<Health>().is_some_and(|health| health.current < health.max)
//!     }
//! }
//!
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, CorePlugin::default())).declare_condition::<IsHurt>("MyIsHurt");
//!
//! let patient = app.world_mut().spawn(Health { current: 3, max: 10 }).id();
//! assert!(Conditions::default().and(IsHurt).hold(app.world(), patient));
//! ```

mod at_stage;
mod dialogue;
mod events;
mod happening;
mod hint;
mod journal;
mod outline;
mod quest;
mod reachable;
mod realm;
mod timers;
mod timetable;
mod trigger;
mod usable;

use bevy::prelude::*;
use tickrealm_core::Needs;
use tickrealm_tiles::TilesPlugin;

pub use crate::{
    hint::Hint,
    journal::QuestProgress,
    prelude::*,
    quest::{QuestGoal, QuestOffers, QuestStage},
};

/// What most plugins need.
pub mod prelude {
    pub use crate::{
        StoryPlugin,
        dialogue::{Conversation, Respond, TALK},
        happening::{Happening, Happenings},
        journal::{Journal, QuestStatus, TrackQuest},
        quest::Quest,
    };
}

/// Adds dialogue, quests and triggers.
#[derive(Debug, Default)]
pub struct StoryPlugin;

impl Plugin for StoryPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((
            happening::plugin,
            events::plugin,
            dialogue::plugin,
            quest::plugin,
            at_stage::plugin,
            journal::plugin,
            outline::plugin,
            timers::plugin,
            trigger::plugin,
            realm::plugin,
            usable::plugin,
            hint::plugin,
        ));
    }

    fn finish(&self, app: &mut App) {
        Needs::of(self, app).plugin::<TilesPlugin>();
    }
}
