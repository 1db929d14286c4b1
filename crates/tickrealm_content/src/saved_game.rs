//! Records which game a save belongs to, so that another game is not run on it by mistake.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::{LaunchError, prelude::*};

use crate::{blueprint_version, handles::Rename, prelude::*};

/// One game is far larger than another if it has over twice as many definitions, plus this many.
const FAR_LARGER_MARGIN: usize = 50;

/// Which game this is, so that it is not run on another game's save by mistake.
#[derive(Resource, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct GameSettings {
    /// Any text that tells this game's saves from those of other games. Without it, they are told apart by their
    /// definitions. A bundle for the web needs one.
    id: String,
    /// Lets the game run on the save of any game, and makes that save its own. Take it out again after one start.
    adopts_saves: bool,
}

impl Settings for GameSettings {}

/// A hash of the text of each of a game's own definitions, by kind and id.
type Definitions = BTreeMap<String, BTreeMap<String, u64>>;

/// The game that last ran a world. It holds no [`Id`], so it can be read before the rest of the save.
#[derive(Resource, Default, PartialEq, Serialize, Deserialize)]
pub struct SavedGameInfo {
    id: String,
    definitions: Definitions,
    /// The renames that the save has been through, each with whether its old id may be defined again.
    renames: BTreeMap<Rename, bool>,
}

impl SavedGameInfo {
    /// Its key among a world's state.
    pub const KEY: &str = "content.game";

    /// The `id` in the setting `game`, which may be empty.
    pub fn id_of_loaded_game(world: &World) -> &str {
        &world.resource::<GameSettings>().id
    }

    /// Checks that a save belongs to the loaded game, and adds the save's past renames to the loaded content. `row`
    /// returns the saved text of a resource by its key. The error is a message for the operator.
    pub fn recall<'a>(world: &World, row: impl Fn(&str) -> Option<&'a str>) -> Result<(), String> {
        // An unreadable row is ignored here. It is reported when the save is loaded.
        let of_format_1 = || {
            let blueprints = ron::from_str(row(blueprint_version::KEY)?).ok()?;
            Some(Self {
                definitions: [(Blueprint::NAME.to_owned(), blueprints)].into(),
                ..default()
            })
        };
        let saved = row(Self::KEY).and_then(|text| ron::from_str(text).ok()).or_else(of_format_1);
        let Some(saved) = saved else { return Ok(()) };

        let content = world.resource::<Content>();
        let mut handles = content.handles.lock();
        handles.links.extend(saved.renames.keys().cloned());
        let written = handles.renames.clone();
        handles.rename(written, |kind, id| content.tables.index(kind, id).is_some());
        drop(handles);
        saved.check_same_game(world.resource(), content).map_err(|why| {
            format!(
                "the save belongs to another game, so this one was not started: {why}. Name the right folder, or \
                 another save with --db. If this game is meant to take the save over, give it the setting \
                 `game: (adopts_saves: true)` for one start"
            )
        })
    }

    fn check_same_game(&self, game: &GameSettings, content: &Content) -> Result<(), String> {
        if game.adopts_saves || (!self.id.is_empty() && self.id == game.id) {
            return Ok(());
        } else if !self.id.is_empty() {
            return Err(format!("its game has the id {:?}, and this one {:?}", self.id, game.id));
        }
        // A game with no id is recognized by its definitions. The overlap is compared with the smaller set,
        // so that a game still matches after it has grown or shrunk.
        let (now, handles) = (definitions_of(content), content.handles.lock());
        let (mut shared, mut unchanged, mut had, mut has) = (0, 0, 0, 0);
        for (kind, old) in &self.definitions {
            // Every game defines `player`, so that id does not tell games apart.
            let is_distinctive = |id: &str| kind != Blueprint::NAME || id != "player";
            let new = now.get(kind);
            for (id, hash) in old.iter().filter(|it| is_distinctive(it.0)) {
                let current_hash =
                    new.and_then(|it| it.get(handles.renames.get(kind, id).unwrap_or(id)));
                shared += usize::from(current_hash.is_some());
                unchanged += usize::from(current_hash == Some(hash));
                had += 1;
            }
            has += new.into_iter().flatten().filter(|it| is_distinctive(it.0)).count();
        }
        // A far larger game, such as the starter, shares many common ids by chance, so the text must match too.
        let (smaller, larger) = (had.min(has), had.max(has));
        let alike = if larger > 2 * smaller + FAR_LARGER_MARGIN { unchanged } else { shared };
        match 2 * alike >= smaller {
            true => Ok(()),
            false => Err(format!("this one has only {alike} of that game's {had} definitions")),
        }
    }
}

fn definitions_of(content: &Content) -> Definitions {
    let kinds = content.tables.0.iter().map(|(&kind, table)| {
        let rows = table.ids.iter().zip(&table.rows);
        let own = rows.filter_map(|(id, row)| {
            Some((id.clone(), row.filter(|it| it.is_game_defined)?.text_hash))
        });
        (kind.to_owned(), own.collect::<BTreeMap<_, _>>())
    });
    kinds.filter(|(_, ids)| !ids.is_empty()).collect()
}

#[derive(Debug, thiserror::Error)]
#[error(
    "the {} `{}` was renamed to `{}`, and characters who have been away since still hold it under its old id. Give the new one another id. If they are meant to get it, give the game the setting `game: (adopts_saves: true)` for one start",
    .0.0, .0.1, .0.2
)]
struct ReusedId(Rename);

fn record_game(world: &mut World) {
    let (saved, game) = (world.resource::<SavedGameInfo>(), world.resource::<GameSettings>());
    let (content, was_defined) = (world.resource::<Content>(), |kind: &str, id: &str| {
        saved.definitions.get(kind).is_some_and(|it| it.contains_key(id))
    });
    // A rename is forgotten once both its ids are defined. That is safe only if it merged two existing ids,
    // or if it is older than the world.
    let links = content.handles.lock().links.clone();
    let reused =
        saved.renames.iter().find(|&(link, is_reusable)| !is_reusable && !links.contains(link));
    if let Some((link, _)) = reused.filter(|_| !game.adopts_saves) {
        let link = link.clone();
        content.handles.lock().links.insert(link.clone());
        return LaunchError::raise(world, ReusedId(link));
    }
    let renames = links.into_iter().map(|link| {
        let is_merge = was_defined(&link.0, &link.1) && was_defined(&link.0, &link.2);
        let is_reusable =
            saved.renames.get(&link).copied().unwrap_or(is_merge || saved.definitions.is_empty());
        (link, is_reusable)
    });
    // Keep the saved game id if none is set now: the file that sets it may be missing only temporarily.
    let keeps_id = game.id.is_empty() && !game.adopts_saves;
    let id = if keeps_id { saved.id.clone() } else { game.id.clone() };
    let now =
        SavedGameInfo { id, definitions: definitions_of(content), renames: renames.collect() };
    world.resource_mut::<SavedGameInfo>().set_if_neq(now);
}

pub(crate) fn plugin(app: &mut App) {
    let spec =
        SystemSpec::once("content.note_game", "Records in the save which game it belongs to.");
    app.declare_settings::<GameSettings>("game")
        .init_resource::<SavedGameInfo>()
        .declare_state_resource::<SavedGameInfo>(SavedGameInfo::KEY)
        .declare_system(
            spec.and_on_reload().only_on(Role::Server).in_stage(LaunchStage::Migrate),
            record_game,
        );
}
