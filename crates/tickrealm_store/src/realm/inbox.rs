//! Finds the parcels that wait for a world, or for the characters in it. It hands each one over once in a stay.

use std::collections::BTreeMap;

use tickrealm_core::wire::ParcelRow;
use uuid::Uuid;

use super::rows::{PARCEL_COLUMNS, read_parcel};
use crate::{
    Result, WorldRecord,
    lease::Commit,
    sql::{Connection, values},
};

/// The most parcels that one commit fetches for one recipient, and about the most for all.
const MAX_PARCELS: (usize, usize) = (100, 2_000);

#[derive(Clone, Default)]
pub(crate) struct Inbox {
    /// The realm's counter at the last commit.
    pub(crate) seen: u64,
    /// The recipients that may have more parcels, each with the number after which those come.
    behind: BTreeMap<Uuid, u64>,
}

impl Inbox {
    /// Call it after the characters of `commit` have arrived and departed.
    pub(crate) fn fetch(
        &mut self,
        sql: &mut dyn Connection,
        world: &WorldRecord,
        commit: &Commit,
    ) -> Result<Vec<ParcelRow>> {
        let WorldRecord { realm, name, id, .. } = world;
        // Numbers are given out under a lock that lasts until the commit, so all up to this one can be seen.
        let Some(mut row) =
            sql.first("SELECT counter FROM realms WHERE realm = $1", values![realm])?
        else {
            return Ok(Vec::new());
        };
        let latest = row.int()?;
        self.behind.extend(commit.arrived.iter().map(|&account| (account, 0)));
        commit.departed.iter().for_each(|(account, _)| _ = self.behind.remove(account));
        if latest > self.seen {
            let statement = "SELECT DISTINCT recipient FROM parcels p WHERE realm = $1 AND number > $2 AND number <= $3 AND (recipient = $4
                OR EXISTS (SELECT 1 FROM characters c WHERE c.account = p.recipient AND c.realm = p.realm AND world = $5 AND left_on IS NULL))";
            for mut row in sql.run(statement, values![realm, self.seen, latest, *id, name])? {
                self.behind.entry(row.uuid()?).or_insert(self.seen);
            }
            self.seen = latest;
        }

        let statement = format!(
            "SELECT {PARCEL_COLUMNS} FROM parcels WHERE realm = $1 AND recipient = $2 AND number > $3 AND number <= $4 ORDER BY number LIMIT {}",
            MAX_PARCELS.0
        );
        let (mut parcels, mut unfinished) = (Vec::new(), Vec::new());
        while parcels.len() < MAX_PARCELS.1
            && let Some((recipient, after)) = self.behind.pop_first()
        {
            let rows = sql.run(&statement, values![realm, recipient, after, latest])?;
            let found: Vec<_> = rows.into_iter().map(read_parcel).collect::<Result<_>>()?;
            unfinished.extend(found.get(MAX_PARCELS.0 - 1).map(|last| (recipient, last.number)));
            parcels.extend(found);
        }
        self.behind.extend(unfinished);
        Ok(parcels)
    }
}

/// Gives `world` the parcels of its realm's worlds that are gone, as after a reset or in a copy.
pub(crate) fn adopt_parcels(sql: &mut dyn Connection, world: &WorldRecord) -> Result {
    let statement = "UPDATE parcels SET recipient = $2
                     WHERE realm = $1 AND is_for_world = 1 AND recipient NOT IN (SELECT id FROM worlds WHERE realm = $1)";
    sql.run(statement, values![&world.realm, world.id]).map(drop)
}
