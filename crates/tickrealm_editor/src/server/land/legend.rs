//! A legend as it is written in a file, and the characters that are added to it.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::{normalize_nfc, prelude::*};
use tickrealm_tiles::{Placement, prelude::*};

use crate::{
    legend::Meaning,
    ron_text::quote,
    server::{
        draft::Draft,
        index::{Definition, Span},
    },
};

/// The fields of a legend. A cell's is `PARTS[usize::from(is_edge)]`.
pub(super) const PARTS: [&str; 2] = ["tiles", "edges"];

pub(super) struct Legend {
    pub(super) is_own: bool,
    pub(super) parts: [BTreeMap<char, Entry>; 2],
}

pub(super) struct Entry {
    /// `None` if it names what the running content lacks.
    pub(super) meaning: Option<Meaning>,
    pub(super) key: Span,
}

#[derive(Deserialize)]
struct Written {
    ground: Option<String>,
    wall: Option<String>,
    spawn: Option<String>,
    facing: Option<Edge>,
}

fn resolve<K: ContentKind>(id: Option<String>, content: &Content) -> Option<Option<Id<K>>> {
    id.map_or(Some(None), |id| content.id(&id).map(Some))
}

impl Legend {
    pub(super) fn of(definition: &Definition, draft: &Draft, content: &Content) -> Self {
        let entry = |(key, value): (Span, Span)| {
            let meaning = value.read(draft).and_then(|Written { ground, wall, spawn, facing }| {
                Some(Meaning {
                    ground: resolve(ground, content)?,
                    wall: resolve(wall, content)?,
                    spawn: resolve(spawn, content)?,
                    facing,
                })
            });
            Some((
                tickrealm_content::read_ron(&normalize_nfc(key.text(draft)))?,
                Entry { meaning, key },
            ))
        };
        let part = |name| {
            definition
                .field(name)
                .and_then(|it| it.parts(draft))
                .into_iter()
                .flatten()
                .filter_map(entry)
                .collect()
        };
        Self { is_own: definition.is_own(draft), parts: PARTS.map(part) }
    }

    /// The character that has `meaning`. If several have, it is `preferred` or else the first.
    pub(super) fn key_for(
        &self,
        part: usize,
        meaning: Meaning,
        preferred: char,
    ) -> Option<(char, &Span)> {
        let keys = self.parts[part].iter().filter(|it| it.1.meaning == Some(meaning));
        keys.min_by_key(|it| *it.0 != preferred).map(|(&key, it)| (key, &it.key))
    }
}

impl Meaning {
    pub(in crate::server) fn of_thing(thing: Option<Placement>) -> Self {
        Self {
            spawn: thing.map(|it| it.blueprint),
            facing: thing.and_then(|it| it.facing),
            ..default()
        }
    }

    pub(in crate::server) fn thing(self) -> Option<Placement> {
        self.spawn.map(|blueprint| Placement { blueprint, facing: self.facing })
    }
}

/// A character for `meaning` that reads well: a letter of its name for a thing, and punctuation for ground and walls.
pub(in crate::server) fn free_key(
    meaning: Meaning,
    content: &Content,
    is_taken: impl Fn(char) -> bool,
) -> char {
    let name = meaning.spawn.map_or("", |it| content.id_text(it));
    let letters = name
        .chars()
        .filter(char::is_ascii_alphabetic)
        .flat_map(|it| [it.to_ascii_uppercase(), it.to_ascii_lowercase()]);
    let signs = match meaning {
        Meaning { spawn: Some(_), .. } => "",
        Meaning { wall: Some(_), .. } => "#:=!%+",
        Meaning { ground: Some(_), .. } => ".,:;=~%-",
        _ => "_",
    };
    let rest = ('a'..='z')
        .chain('A'..='Z')
        .chain('!'..='~')
        .chain('à'..='ɏ')
        .chain('\u{4e00}'..='\u{9fff}');
    letters
        .chain(signs.chars())
        .chain(rest)
        .find(|&it| !matches!(it, '"' | '\'' | '\\') && !is_taken(it))
        .unwrap_or('?')
}

pub(in crate::server) fn entry_text(
    key: char,
    Meaning { ground, wall, spawn, facing }: Meaning,
    content: &Content,
) -> String {
    let fields = [
        ground.map(|it| format!("ground: {}", quote(content.id_text(it)))),
        wall.map(|it| format!("wall: {}", quote(content.id_text(it)))),
        spawn.map(|it| format!("spawn: {}", quote(content.id_text(it)))),
        facing.map(|it| format!("facing: {it:?}")),
    ];
    format!("'{key}': ({})", fields.into_iter().flatten().collect::<Vec<_>>().join(", "))
}
