//! A world or a character as one RON file that a person can read and edit.

use std::collections::BTreeMap;

use ron::{ser::PrettyConfig, value::RawValue};
use serde::{Deserialize, Serialize};
use tickrealm_content::wire::SavedGameInfo;
use tickrealm_core::prelude::*;
use uuid::Uuid;

use crate::{
    NewWorldOptions, Result, Store, StoreError, WorldRecord, WorldStatus, accounts, confusables,
    journal::{Journal, Overlay},
    realm::ExportedRealm,
    rows::{self, StateRow},
    schema::MIGRATIONS,
    sql::{Access, Connection, values},
    worlds::{self, LEFT_ON},
};

/// The version and data of each piece of state, by entity and then by key.
type Entities = BTreeMap<Uuid, BTreeMap<String, (u32, Box<RawValue>)>>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Export {
    format: i64,
    game: String,
    world: Option<ExportedWorld>,
    /// When only a character is exported, the version and data of its world's [`SavedGameInfo`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    provenance: Option<(u32, Box<RawValue>)>,
    characters: Vec<ExportedCharacter>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    realm: Option<ExportedRealm>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ExportedWorld {
    id: Uuid,
    seed: Option<u64>,
    tick: u64,
    entities: Entities,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ExportedCharacter {
    name: String,
    account: Uuid,
    password_hash: Option<String>,
    banned_until: u64,
    muted_until: u64,
    left_on: u64,
    entities: Entities,
}

fn options() -> ron::Options {
    ron::Options::default().with_recursion_limit(512)
}

fn export_entities(
    sql: &mut dyn Connection,
    realm: &str,
    keeper: Uuid,
    newer: &Overlay,
) -> Result<Entities> {
    let (mut entities, mut rows) = (Entities::new(), rows::of(sql, realm, keeper)?);
    newer.apply_to_rows(keeper, &mut rows);
    for StateRow { entity, key, version, data, .. } in rows {
        let data = RawValue::from_boxed_ron(data.into())
            .map_err(|error| StoreError::Damaged(format!("`{key}` of {entity}: {error}")))?;
        entities.entry(entity).or_default().insert(key, (version, data));
    }
    Ok(entities)
}

fn import_entities(
    sql: &mut dyn Connection,
    realm: &str,
    keeper: Uuid,
    entities: Entities,
) -> Result {
    let rows = entities.into_iter().flat_map(|(entity, parts)| {
        parts.into_iter().map(move |(key, (version, data))| StateRow {
            keeper,
            entity,
            key,
            version,
            data: data.get_ron().trim().to_owned(),
        })
    });
    rows::write(sql, realm, &rows.collect::<Vec<_>>())
}

impl Store {
    /// Exports a world's last commit with all the characters, records and parcels of its realm, or only the given
    /// `character` and its parcels. The export includes password hashes, but not operator roles or tokens.
    pub fn export(&mut self, world: &str, character: Option<&str>) -> Result<String> {
        let export = self.transaction(Access::Read, |sql| {
            let WorldRecord { realm, id, game, seed, tick, .. } = worlds::find(sql, world)?;
            let statement = format!(
                "SELECT name, id, password_hash, banned_until, muted_until, {LEFT_ON} FROM characters c JOIN accounts ON id = account
                 WHERE realm = $1 AND folded_name = COALESCE($2, folded_name) ORDER BY folded_name"
            );
            let (mut characters, newer) = (Vec::new(), Journal::overlay_of(sql, &realm)?);
            for mut row in sql.run(&statement, values![&realm, character.map(fold_name).as_ref()])? {
                let (name, account) = (row.text()?, row.uuid()?);
                let (password_hash, banned_until, muted_until, left_on) = (row.maybe_text()?, row.int()?, row.int()?, row.int()?);
                characters.push(ExportedCharacter { name, account, password_hash, banned_until, muted_until, left_on, entities: export_entities(sql, &realm, account, &newer)? });
            }
            let world = match character {
                Some(name) if characters.is_empty() => return Err(StoreError::Missing(format!("character called {name:?} in that world's realm"))),
                Some(_) => None,
                None => Some(ExportedWorld { id, seed, tick, entities: export_entities(sql, &realm, id, &newer)? }),
            };
            let provenance = match world {
                Some(_) => None,
                None => export_entities(sql, &realm, id, &newer)?.remove(&Uuid::nil()).and_then(|mut it| it.remove(SavedGameInfo::KEY)),
            };
            let realm = ExportedRealm::read(sql, &realm, character.and(characters.first()).map(|it| it.account))?;
            Ok(Export { format: MIGRATIONS.len() as i64, game, world, provenance, characters, realm })
        })?;
        options()
            .to_string_pretty(&export, PrettyConfig::new())
            .map_err(|error| StoreError::Invalid(error.to_string()))
    }

    /// Creates the world `name` in a new realm from an export, in one transaction. Missing accounts are created. An
    /// export of one character gets an empty world. The world is stopped until someone starts it.
    pub fn import(&mut self, text: &str, name: &str) -> Result<WorldRecord> {
        #[derive(Deserialize)]
        #[serde(rename = "Export")]
        struct Header {
            format: i64,
        }
        let text = text.trim_start_matches('\u{FEFF}');
        let unreadable = |error: ron::error::SpannedError| {
            StoreError::Invalid(format!("the export cannot be read: {error}"))
        };
        let known = MIGRATIONS.len() as i64;
        let export: Export = match options().from_str::<Export>(text) {
            Ok(export) if export.format <= known => export,
            read => {
                let Header { format: found } = options().from_str(text).map_err(unreadable)?;
                return Err(read
                    .err()
                    .filter(|_| found <= known)
                    .map_or(StoreError::NewerFormat { found, known }, unreadable));
            }
        };

        self.transaction(Access::Copy, |sql| {
            let provenance =
                export.provenance.map(|it| [(SavedGameInfo::KEY.to_owned(), it)].into());
            let ExportedWorld { id, seed, tick, entities } =
                export.world.unwrap_or(ExportedWorld {
                    id: Uuid::new_v4(),
                    seed: None,
                    tick: 0,
                    entities: provenance.map(|it| (Uuid::nil(), it)).into_iter().collect(),
                });
            let new = NewWorldOptions {
                name: name.to_owned(),
                realm: Some(Uuid::new_v4().to_string()),
                game: export.game,
                seed,
            };
            worlds::insert(sql, &new, id, WorldStatus::Active, tick)?;
            worlds::set_stopped(sql, name, true)?;
            let world = worlds::find(sql, name)?;
            import_entities(sql, &world.realm, id, entities)?;
            export.realm.map_or(Ok(()), |it| it.write(sql, &world))?;
            export
                .characters
                .into_iter()
                .try_for_each(|character| import_character(sql, &world.realm, character))?;
            Ok(world)
        })
    }
}

fn import_character(sql: &mut dyn Connection, realm: &str, character: ExportedCharacter) -> Result {
    let ExportedCharacter {
        name,
        account,
        password_hash,
        banned_until,
        muted_until,
        left_on,
        entities,
    } = character;
    plain_text(&name, 64).map_err(|refusal| {
        StoreError::Invalid(format!("the name {name:?} is refused: {refusal}"))
    })?;
    match accounts::by_name(sql, &name)? {
        Some(existing) if existing.id.0 == account => {}
        Some(_) => return Err(StoreError::Taken(format!("another account called {name:?}"))),
        None => {
            accounts::insert(sql, account, &name, password_hash.as_deref())?;
            confusables::register(sql, account, &name)?;
            sql.run(
                "UPDATE accounts SET banned_until = $2, muted_until = $3 WHERE id = $1",
                values![account, banned_until, muted_until],
            )?;
        }
    }
    let added = sql.first(
        "INSERT INTO characters (realm, account, left_on) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING 1",
        values![realm, account, left_on],
    )?;
    added.ok_or_else(|| StoreError::Invalid(format!("the export has {name:?} twice")))?;
    import_entities(sql, realm, account, entities)
}
