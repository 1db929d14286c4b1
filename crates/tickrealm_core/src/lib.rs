//! The base of every Tickrealm plugin: the [`Phase`]s of a frame, the game tick and its [`TickStage`]s, the
//! [`SystemRegistry`], entity kinds and ids, timers, random streams, and the declarations through which a
//! feature joins the game.
//!
//! A feature *declares* what it has, and other crates act on the declaration:
//!
//! | Declaration | Meaning |
//! |---|---|
//! | [`declare_system`](DeclareSystem::declare_system) | run this, in this place |
//! | [`declare_action`](DeclareAction::declare_action) | players may ask for this |
//! | [`replicate`](Replicate::replicate) | send this component to clients |
//! | [`replicate_message`](Replicate::replicate_message) | send this message to clients |
//! | [`declare_state`](DeclareState::declare_state) | this is part of the world's state, and is saved |
//! | [`declare_command`](DeclareCommand::declare_command) | operators may type this |
//!
//! ```
//! use bevy::{prelude::*, time::TimeUpdateStrategy};
//! use tickrealm_core::prelude::*;
//!
//! fn heal(mut healths: Query<&mut Health>) {
//!     for mut health in &mut healths {
//!         health.heal(1);
//!     }
//! }
//!
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, CorePlugin::default()))
//!     .declare_system(
//!         SystemSpec::tick(TickStage::World, "my_game.heal", "Heals every entity.").every(2),
//!         heal,
//!     );
//! let entity = app.world_mut().spawn(Health { current: 1, max: 10 }).id();
//!
//! // Four ticks are 72 fixed steps. The first update only starts the clock.
//! app.insert_resource(TimeUpdateStrategy::FixedTimesteps(72));
//! app.update();
//! app.update();
//! assert_eq!(app.world().get::<Health>(entity).unwrap().current, 3);
//! ```

mod action;
mod changes;
mod character_store;
mod clock;
mod command;
mod dormancy;
mod entity;
mod floors;
mod history;
mod home;
mod id;
mod ignore_list;
mod launch;
mod motion;
mod needs;
mod phase;
mod random;
mod real_time;
mod realm_link;
mod registry;
mod replicate;
mod role;
mod serde_context;
mod state;
pub mod systems;
mod text;
mod timer;
mod transforms;
mod translation;
mod turn;

use bevy::{prelude::*, time::TimePlugin};

pub use uuid::Uuid;

pub use crate::{
    action::DeclaredActions,
    command::tell_operators,
    floors::FloorStacks,
    home::user_folder,
    ignore_list::IgnoreList,
    launch::{LaunchError, launch},
    needs::Needs,
    phase::{FrameStart, GameTick},
    prelude::*,
    random::Dice,
    registry::{
        Handler, OrderWarning, Rate, RegistryError, SystemEntry, Timing, UnknownOrder,
        make_essential,
    },
    replicate::{Recipients, Redact},
    text::{closest_name, normalize_nfc},
    transforms::propagate_transforms,
    translation::{CatalogEntries, PhraseValue, PluralRule, placeholders},
};

/// What most plugins need.
pub mod prelude {
    pub use crate::{
        CorePlugin,
        action::{
            Act, ActionAnswered, ActionLimits, DeclareAction, GuardContext, Notice, Refusal,
            Request, Verdict,
        },
        clock::{Clocks, CurrentTick, Paused, SmoothTick},
        command::{CommandFinished, DeclareCommand, Invocation, Operator, RunCommand},
        dormancy::{AlwaysAwake, Dormancy, NearPlayers},
        entity::{
            Belonging, ChosenViewers, CloseScreens, Combatant, DataValue, Departing, Despawned,
            EntityId, EntityIndex, EntityUuid, Gesture, GroundItem, Headstone, Health, InCombat,
            InTransit, Interactable, Interrupted, KeyValues, Level, Levels, LocalPlayer, Location,
            Mob, Model, Npc, Orphaned, OverheadSpeech, Owner, Player, Private, Prop, RemotePlayer,
            ResourceNode, Resumed, Retire, Scenery, Skill, Spawned, Visual, WorldClosing,
        },
        id::{ContentKind, Id},
        launch::LaunchStage,
        motion::Motion,
        phase::{Phase, TickStage},
        phrase,
        random::Random,
        real_time::{RealTime, WallClock},
        registry::{DeclareSystem, SystemRegistry, SystemSpec},
        replicate::{Audience, Outbox, Replicate},
        role::Role,
        serde_context::deadline,
        state::{DeclareState, state_hash},
        text::{fold_name, plain_text, printable},
        timer::{TimerFired, Timers},
        translation::{
            Catalog, IntoPhrase, NamePhrase, Phrase, PlayerLanguage, translatable,
            translatable_verb,
        },
        turn::{Actor, Side, TurnOrder},
    };
}

/// Type-erased declarations, for the crates that send them over the network or write them to a save. Any
/// release may change them.
#[doc(hidden)]
pub mod wire {
    pub use crate::{
        action::{ActionQueue, EncodedAction, OutgoingActions, PromptActions},
        changes::{ChangeFeed, ChangeScan},
        character_store::{Arrival, CharacterStore, LoadFailure, LoadedCharacter},
        entity::EntityNames,
        history::{CharacterState, History, HistoryEntry, ItemMove, ItemPlace},
        id::with_id_resolver,
        launch::run_reload_systems,
        realm_link::{
            ParcelRow, RealmLink, RealmReplies, RealmRequests, RealmRows, RealmWork, RecordRow,
        },
        replicate::{EncodedMessage, ReplicatedComponent, ReplicatedMessage, Replication},
        serde_context::{ContentNames, SerdeContext},
        state::{DeclaredState, StatePart, Storage, encode_into},
    };
}

/// Adds phases, clocks, the registry and entity bookkeeping. Every other plugin of the suite needs it.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct CorePlugin {
    /// The rates at which the world runs, unless its content sets them.
    pub clocks: Clocks,
    /// Seeds every random stream. The same seed and the same actions give the same world.
    pub seed: u64,
}

impl CorePlugin {
    /// Sets the [`clocks`](Self::clocks).
    #[must_use]
    pub fn with_clocks(self, clocks: Clocks) -> Self {
        Self { clocks, ..self }
    }

    /// Sets the [`seed`](Self::seed).
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}

impl Plugin for CorePlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Role>()
            .init_resource::<Catalog>()
            .init_resource::<FloorStacks>()
            .insert_resource(self.clocks)
            .insert_resource(Random::new(self.seed))
            .declare_state_resource::<Random>("core.random")
            .add_plugins((
                phase::plugin,
                launch::plugin,
                clock::plugin,
                entity::plugin,
                dormancy::plugin,
                turn::plugin,
                action::plugin,
                command::plugin,
                state::plugin,
                timer::plugin,
                real_time::plugin,
                motion::plugin,
            ));
    }

    fn finish(&self, app: &mut App) {
        Needs::of(self, app).plugin::<TaskPoolPlugin>().plugin::<TimePlugin>();
    }
}
