//! Loads a game's RON files, checks them, and serves them as [`Content`].
//!
//! A file holds groups of definitions, each an id with fields. Files may be laid out in any way under
//! the game's folder. Plugins declare the groups and the fields, so one definition can have parts that
//! belong to several plugins, none of which knows the others.
//!
//! ```
//! use bevy::prelude::*;
//! use serde::Deserialize;
//! use tickrealm_content::prelude::*;
//! use tickrealm_core::{launch, prelude::*};
//!
//! #[derive(Deserialize)]
//! struct Song {
//!     verses: u32,
//!     reprise_of: Option<Id<Song>>,
//! }
//!
//! impl ContentKind for Song {
//!     const NAME: &str = "song";
//! }
//!
//! impl Section for Song {
//!     type Of = Song;
//!
//!     fn check(&self, check: &mut Check) {
//!         check.at_least("verses", self.verses, 1);
//!     }
//! }
//!
//! let file = r#"(songs: {
//!     "dawn": (verses: 3),
//!     "dusk": (verses: 1, reprise_of: "dawn"),
//! })"#;
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, CorePlugin::default()))
//!     .add_plugins(ContentPlugin::new(ContentSource::default().with_file("songs.ron", file)))
//!     .declare_content::<Song>("songs")
//!     .declare_fields::<Song>();
//! launch(app.world_mut()).unwrap();
//!
//! let content = app.world().resource::<Content>();
//! let dusk = content.get::<Song>(content.id("dusk").unwrap()).unwrap();
//! assert_eq!(dusk.reprise_of, content.id("dawn"));
//! ```

mod blueprint;
mod blueprint_version;
mod check;
mod content;
mod document;
mod encoding;
mod error;
mod extending;
mod folder;
mod formula;
mod handles;
mod json;
mod load;
mod logic;
mod media;
mod mention;
mod names;
mod optional;
mod outline;
mod parse;
mod reload;
mod review;
mod saved_game;
mod schema;
mod shape;
mod skill;
mod source;
mod span;
mod stash;
mod stats;
mod tables;
mod tokens;
mod translation;
mod watch;

use std::sync::Arc;

use bevy::prelude::*;
use tickrealm_core::{LaunchError, Needs, prelude::*};

/// What the link and the store need of content. Any release may change it.
#[doc(hidden)]
pub mod wire {
    pub use crate::{load::load_public, names::SavedNames, saved_game::SavedGameInfo};
}

#[cfg(not(target_family = "wasm"))]
pub use crate::folder::{FileChange, SaveError};
pub use crate::{
    encoding::decode_text,
    error::ContentError,
    folder::{ContentFolder, FileStamp},
    formula::{
        CalendarSettings, FromFormula, PendingValues, StalePlayers, ValueHolder, WorldValues,
    },
    json::{GameJson, ParsedAction},
    load::source_texts,
    logic::{
        After, AwaitedEvents, ContextItem, DefaultTarget, ItemMarks, WordError, retain_matching,
    },
    mention::Mention,
    optional::{KeyKind, declared_keys},
    outline::{RonPart, read_ron, ron_parts},
    prelude::*,
    reload::reload,
    review::{Review, review},
    schema::TextFault,
    shape::{ContentGroup, Field, Form, Shape, content_groups, setting_groups},
    stash::StashedEntity,
    stats::{DeclareStats, StatModifiers, StatRules, StatSource},
    translation::{
        ContentText, Language, LanguageName, Languages, SourceText, Template, TranslationSettings,
    },
};

/// What most plugins need.
pub mod prelude {
    pub use crate::{
        ContentPlugin,
        blueprint::{Blueprint, FromBlueprint, SpawnBlueprint},
        check::Check,
        content::Content,
        formula::{Formula, FormulaInputs, FormulaValue, Term},
        logic::{
            Condition, Conditions, DeclareWord, Effect, EffectContext, Effects, GameEvent, Plan,
            Scope,
        },
        media::Media,
        reload::Reloaded,
        schema::{DeclareContent, Section, Settings, TextFile},
        skill::SkillInfo,
        source::ContentSource,
        stats::{Stat, Stats},
    };
}

/// The system that loads content on a server. Systems that run once and read content come after it.
pub const LOAD_CONTENT: &str = "content.load";

/// A server that launches with this resource reads no files, which makes many short-lived worlds of one game cheap.
///
/// The content must come from a server with the same plugins. The worlds share their ids, so they should not be saved
/// or reloaded.
#[derive(Resource)]
pub struct PreloadedContent(pub Content);

/// Loads [`Content`] when a server launches. A client ignores the source, and is sent its content.
#[derive(Debug, Default)]
pub struct ContentPlugin {
    source: ContentSource,
}

impl ContentPlugin {
    /// Loads from `source`.
    pub fn new(source: ContentSource) -> Self {
        Self { source }
    }
}

impl Plugin for ContentPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Content>()
            .insert_resource(self.source.clone())
            .declare_settings::<Clocks>("clocks")
            .declare_settings::<ActionLimits>("actions")
            .declare_settings::<Dormancy>("dormancy")
            .declare_settings::<names::Renames>(names::Renames::KEY)
            .declare_content::<Media>(media::GROUP)
            .declare_fields::<Media>()
            .declare_content::<Skill>("skills")
            .declare_fields::<SkillInfo>()
            .add_plugins((
                blueprint::plugin,
                blueprint_version::plugin,
                logic::plugin,
                formula::plugin,
                stats::plugin,
                saved_game::plugin,
                translation::plugin,
                watch::plugin,
            ))
            .declare_system(
                SystemSpec::once(LOAD_CONTENT, "Reads and checks the game's content.")
                    .only_on(Role::Server)
                    .in_stage(LaunchStage::Content),
                load_content,
            );
    }

    fn finish(&self, app: &mut App) {
        Needs::of(self, app).plugin::<CorePlugin>();
    }
}

fn load_content(world: &mut World) {
    if let Some(PreloadedContent(content)) = world.remove_resource() {
        return load::install(world, content);
    }
    let source = world.resource::<ContentSource>().clone();
    let schema = Arc::new(world.resource::<schema::Schema>().clone());
    let handles = handles::SharedHandles::default();
    if source.is_watched {
        world.insert_resource(watch::Watcher::start(
            source.clone(),
            schema.clone(),
            handles.clone(),
        ));
    }
    match load::load_source(&source, schema, handles) {
        Ok(content) => load::install(world, content),
        Err(errors) => errors.into_iter().for_each(|error| LaunchError::raise(world, error)),
    }
}

impl Settings for Clocks {
    fn check(&self, check: &mut Check) {
        check.within("step_hz", self.step_hz, 1..=1_000);
        check.at_least("tick_ms", self.tick_ms, 1);
        check.at_least("send_hz", self.send_hz, 1);
    }
}

impl Settings for Dormancy {
    fn check(&self, check: &mut Check) {
        check.within("wake_tiles", self.wake_tiles, 1..=256);
    }
}

impl Settings for ActionLimits {
    fn check(&self, check: &mut Check) {
        check.at_least("per_tick", self.per_tick, 1);
        check.at_least("queued", self.queued, 1);
        check.at_least("reshuffle_ticks", self.reshuffle_ticks.0, 1);
        check.ascending("reshuffle_ticks", self.reshuffle_ticks);
    }
}
