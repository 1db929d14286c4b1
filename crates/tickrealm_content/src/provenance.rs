//! What a save knows of its game, so that another game is not run over it by mistake.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use tickrealm_core::prelude::*;

use crate::{edition, handles::Link, prelude::*};

/// The setting `game`.
#[derive(Resource, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct GameSettings {
    id: String,
    adopts_saves: bool,
}

impl Settings for GameSettings {}

/// The game that last ran a world. It holds only strings, so it can be read before the rest of the save.
#[derive(Resource, Default, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    id: String,
    /// The ids of its own definitions, by kind.
    definitions: BTreeMap<String, BTreeSet<String>>,
    renames: BTreeSet<Link>,
}

impl Provenance {
    /// Its key among a world's state.
    pub const KEY: &str = "content.game";

    /// Holds a save against the game that is loaded, and tells that of the renames which the save has been
    /// through. `row` gives the text of a resource by its key. The error is for the operator.
    pub fn recall<'a>(world: &World, row: impl Fn(&str) -> Option<&'a str>) -> Result<(), String> {
        // If a row cannot be read, loading it reports that.
        let of_format_1 = || {
            let editions: BTreeMap<String, IgnoredAny> = ron::from_str(row(edition::KEY)?).ok()?;
            let definitions = [(Blueprint::NAME.to_owned(), editions.into_keys().collect())].into();
            Some(Self { definitions, ..default() })
        };
        let saved = row(Self::KEY).and_then(|text| ron::from_str(text).ok()).or_else(of_format_1);
        let Some(saved) = saved else { return Ok(()) };

        let content = world.resource::<Content>();
        let mut handles = content.handles.lock();
        handles.links.extend(saved.renames.iter().cloned());
        let written = handles.renames.clone();
        handles.rename(written, |kind, id| content.tables.index(kind, id).is_some());
        drop(handles);
        saved.admit(world.resource(), content).map_err(|why| {
            format!(
                "the save belongs to another game, and was left untouched: {why}. Name the right folder, or \
                 another save with --db. If this game is meant to take the save over, give it the setting \
                 `game: (adopts_saves: true)` for one start"
            )
        })
    }

    fn admit(&self, game: &GameSettings, content: &Content) -> Result<(), String> {
        if game.adopts_saves || (!self.id.is_empty() && self.id == game.id) {
            return Ok(());
        } else if !self.id.is_empty() {
            return Err(format!("its game has the id {:?}, and this one {:?}", self.id, game.id));
        }
        // A game that has no id is known by its definitions. Both growing and shrinking leave the smaller
        // set within the larger.
        let (now, handles) = (definitions_of(content), content.handles.lock());
        let (mut shared, mut had, mut has) = (0, 0, 0);
        for (kind, old) in &self.definitions {
            // Every game has a player.
            let is_telling = |id: &&String| kind != Blueprint::NAME || *id != "player";
            let new: BTreeSet<_> = now
                .get(kind)
                .into_iter()
                .flatten()
                .filter(is_telling)
                .map(String::as_str)
                .collect();
            for id in old.iter().filter(is_telling) {
                shared += usize::from(new.contains(handles.renames.get(kind, id).unwrap_or(id)));
                had += 1;
            }
            has += new.len();
        }
        match 2 * shared >= had.min(has) {
            true => Ok(()),
            false => Err(format!("this one has only {shared} of that game's {had} definitions")),
        }
    }
}

fn definitions_of(content: &Content) -> BTreeMap<String, BTreeSet<String>> {
    let kinds = content.tables.0.iter().map(|(&kind, table)| {
        let own =
            table.ids.iter().zip(&table.rows).filter(|(_, row)| row.is_some_and(|it| it.is_own));
        (kind.to_owned(), own.map(|(id, _)| id.clone()).collect::<BTreeSet<_>>())
    });
    kinds.filter(|(_, ids)| !ids.is_empty()).collect()
}

fn note_game(mut saved: ResMut<Provenance>, game: Res<GameSettings>, content: Res<Content>) {
    // The file that gives the id may be missing for a moment.
    let keeps_id = game.id.is_empty() && !game.adopts_saves;
    let id = if keeps_id { saved.id.clone() } else { game.id.clone() };
    let renames = content.handles.lock().links.clone();
    saved.set_if_neq(Provenance { id, definitions: definitions_of(&content), renames });
}

pub(crate) fn plugin(app: &mut App) {
    let spec = SystemSpec::once("content.note_game", "Notes in the save which game it belongs to.");
    app.declare_settings::<GameSettings>("game")
        .init_resource::<Provenance>()
        .declare_state_resource::<Provenance>(Provenance::KEY)
        .declare_system(spec.and_on_reload().only_on(Role::Server).priority(-30), note_game);
}
