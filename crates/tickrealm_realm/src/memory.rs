//! The realm of a world that is not saved. Its only characters are those who are in the world.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::RangeInclusive,
};

use bevy::prelude::*;
use tickrealm_core::{
    prelude::*,
    wire::{ParcelRow, RealmLink, RealmReplies, RealmRows, RecordRow},
};

#[derive(Default)]
pub(crate) struct MemoryRealm {
    records: BTreeMap<(String, String), RecordRow>,
    /// Rank, tie and key, by kind and list.
    lists: BTreeMap<(String, String), BTreeSet<(i64, i64, String)>>,
    characters: Vec<(EntityUuid, String)>,
    parcels: Vec<ParcelRow>,
    counter: u64,
}

impl MemoryRealm {
    pub(crate) fn serve(&mut self, world: &mut World) -> RealmReplies {
        let work = std::mem::take(&mut world.resource_mut::<RealmLink>().requests).work;
        if !work.is_empty() {
            let mut players = world.query_filtered::<(&EntityUuid, &Name), With<Player>>();
            self.characters =
                players.iter(world).map(|(&id, name)| (id, name.to_string())).collect();
        }
        let answers = work.iter().map(|work| work(self)).collect();
        RealmReplies { answers, parcels: std::mem::take(&mut self.parcels), counter: self.counter }
    }

    fn keys(
        &self,
        kind: &str,
        list: &str,
        ranks: RangeInclusive<i64>,
    ) -> impl Iterator<Item = &String> {
        let (list, first) = (
            self.lists.get(&(kind.to_owned(), list.to_owned())),
            (*ranks.start(), i64::MIN, String::new()),
        );
        list.map(|it| it.range(first..))
            .into_iter()
            .flatten()
            .take_while(move |it| ranks.contains(&it.0))
            .map(|it| &it.2)
    }
}

impl RealmRows for MemoryRealm {
    fn record(&mut self, kind: &str, key: &str) -> Option<RecordRow> {
        self.records.get(&(kind.to_owned(), key.to_owned())).cloned()
    }

    fn list(
        &mut self,
        kind: &str,
        list: &str,
        ranks: RangeInclusive<i64>,
        most: u32,
    ) -> Vec<(String, RecordRow)> {
        let row =
            |key: &String| (key.clone(), self.records[&(kind.to_owned(), key.clone())].clone());
        self.keys(kind, list, ranks).take(most as usize).map(row).collect()
    }

    fn count(&mut self, kind: &str, list: &str, ranks: RangeInclusive<i64>, most: u32) -> u32 {
        self.keys(kind, list, ranks).take(most as usize).count() as u32
    }

    fn character(&mut self, name: &str) -> Option<(EntityUuid, String)> {
        self.characters.iter().find(|it| fold_name(&it.1) == fold_name(name)).cloned()
    }

    fn next_number(&mut self) -> u64 {
        self.counter += 1;
        self.counter
    }

    fn write(&mut self, kind: &str, key: &str, row: Option<RecordRow>) {
        let (kind, key) = (kind.to_owned(), key.to_owned());
        if let Some((list, rank, tie)) =
            self.records.remove(&(kind.clone(), key.clone())).and_then(|it| it.place)
        {
            self.lists.entry((kind.clone(), list)).or_default().remove(&(rank, tie, key.clone()));
        }
        if let Some((list, rank, tie)) = row.as_ref().and_then(|it| it.place.clone()) {
            self.lists.entry((kind.clone(), list)).or_default().insert((rank, tie, key.clone()));
        }
        self.records.extend(row.map(|it| ((kind, key), it)));
    }

    fn post(&mut self, parcel: ParcelRow) {
        self.parcels.push(parcel);
    }
}
