//! The behavior of mobs and objects: behavior trees, state machines and Rhai scripts.
//!
//! All three use the same conditions and effects as dialogue, so one that a plugin declares works in each. With the
//! effect below, a tree can use `Do([Glow(3)])` and a script can call `me.Glow(3)`:
//!
//! ```
//! use bevy::prelude::*;
//! use serde::Deserialize;
//! use tickrealm_content::prelude::*;
//! use tickrealm_core::prelude::*;
//!
//! #[derive(Component, Clone, Copy, Deserialize)]
//! #[serde(transparent)]
//! struct Glow(u8);
//!
//! impl Effect for Glow {
//!     fn stage(&self, plan: &mut Plan) -> Verdict {
//!         let glow = *self;
//!         plan.then(move |subject| _ = subject.insert(glow));
//!         Ok(())
//!     }
//! }
//!
//! App::new().declare_effect::<Glow>("Glow");
//! ```

mod edits;
mod machine;
mod review;
#[cfg(feature = "scripting")]
mod script;
mod tree;

use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::{Needs, prelude::*};
use tickrealm_tiles::TilesPlugin;

pub use crate::prelude::*;
#[cfg(feature = "scripting")]
pub use crate::script::{ScriptFailure, ScriptFailures};

/// What most plugins need.
pub mod prelude {
    #[cfg(feature = "scripting")]
    pub use crate::script::ScriptSettings;
    pub use crate::{BehaviorPlugin, machine::MachineState};
}

/// Adds behavior trees, state machines and scripts. Without it mobs neither wander nor pick fights.
#[derive(Debug, Default)]
pub struct BehaviorPlugin;

impl Plugin for BehaviorPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((tree::plugin, machine::plugin, edits::plugin))
            .declare_review("behaviors", review::review_behaviors);
        #[cfg(feature = "scripting")]
        app.add_plugins(script::plugin);
    }

    fn finish(&self, app: &mut App) {
        Needs::of(self, app).plugin::<TilesPlugin>();
        tree::declare_standard_trees(app);
    }
}

fn is_alive(world: &World, entity: Entity) -> bool {
    world.get::<EntityId>(entity).is_some() && !world.get(entity).is_some_and(Health::is_dead)
}
