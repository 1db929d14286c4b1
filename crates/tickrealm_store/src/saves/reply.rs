//! Decodes a character's rows into a [`SavedCharacter`] that a world can spawn.

use std::{
    collections::{BTreeMap, BTreeSet},
    panic::{AssertUnwindSafe, catch_unwind},
};

use serde::{Deserialize, Serialize};
use tickrealm_core::{prelude::*, wire::EntityNames};

use super::{SavedCharacter, codec::Codec};
use crate::{
    Result, StoreError,
    lease::{Claim, LEFT_BEHIND},
    rows::StateRow,
};

/// The database's answer to a world that asked for a character.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct LoadReply {
    pub(super) account: EntityUuid,
    /// The loading world's current tick. The character's deadlines are shifted to count from it.
    pub(super) now: u64,
    pub(super) claim: Result<Claim>,
}

impl LoadReply {
    pub(super) fn decode(self, codec: &Codec) -> Result<SavedCharacter> {
        // A plugin's migration may panic on one character. That must not stop saving for everyone else.
        catch_unwind(AssertUnwindSafe(|| decode(codec, self.account, self.claim?, self.now)))
            .unwrap_or_else(|_| Err(StoreError::Damaged("a plugin panicked on it".to_owned())))
    }
}

fn decode(codec: &Codec, account: EntityUuid, claim: Claim, now: u64) -> Result<SavedCharacter> {
    let Claim { mut rows, left_on, worlds } = claim;
    let left_behind: BTreeMap<_, u64> = rows
        .extract_if(.., |row| row.key == LEFT_BEHIND)
        .filter_map(|row| Some((row.entity, row.data.parse().ok()?)))
        .collect();

    // A belonging left in another world is not loaded while that world exists. After that, it is still skipped
    // while the plugin that would return it to its owner is missing.
    let is_from = |row: &StateRow, world| EntityNames::is_native(EntityUuid(row.entity), world);
    let stays_away = |row: &&StateRow| {
        row.entity != account.0
            && !is_from(row, codec.world)
            && (!codec.is_declared(&row.key) || worlds.iter().any(|&world| is_from(row, world)))
    };
    let away: BTreeSet<_> = rows.iter().filter(stays_away).map(|row| row.entity).collect();
    rows.retain(|row| !away.contains(&row.entity));

    let tick_shift =
        |entity| now.wrapping_sub(*left_behind.get(&entity).unwrap_or(&left_on)).cast_signed();
    let mut unknown = BTreeMap::new();
    let entities = codec.decode(&rows, tick_shift, &mut unknown)?;
    Ok(SavedCharacter { id: codec.entities.id(account), world: codec.world, entities, unknown })
}
