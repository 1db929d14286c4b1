//! What a task does to the realm. Its changes are kept aside, and written only if all of it succeeds.

use std::{borrow::Cow, collections::BTreeMap, ops::RangeInclusive};

use tickrealm_content::prelude::*;
use tickrealm_core::{
    prelude::*,
    wire::{ItemMove, ItemPlace, ParcelRow, RealmRows, RecordRow},
};
use tickrealm_items::{CargoTally, Flows, Transfer, prelude::*};

use crate::{
    Parcel, Stored,
    account_news::Discarded,
    parcel,
    stored::{self, fault},
};

const MAX_KEY_CHARS: usize = 200;
const MAX_LISTED: u32 = 1_000;
const MAX_COUNTED: u32 = 10_000;

/// A value that all the worlds of a realm share, under a key.
pub trait Record: Stored {
    /// Where it stands on a list, if it should be found in order.
    fn place(&self) -> Option<ListPlace> {
        None
    }

    /// All the items that it holds.
    fn cargo(&self) -> Vec<&Cargo> {
        Vec::new()
    }

    /// Whose those items are, and what the history calls the record under `key`. By default they are nobody's, and it is
    /// called by its kind.
    fn holder(&self, _key: &str) -> (Option<EntityUuid>, String) {
        (None, Self::KIND.to_owned())
    }
}

/// A record's place on one of the lists of its kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListPlace {
    /// The name of the list.
    pub list: String,
    /// Lower comes first.
    pub rank: i64,
    /// Decides between equal ranks.
    pub tie: i64,
}

/// The realm as one task sees it. No other task of any world runs meanwhile.
///
/// Keys and the names of lists are 1 to 200 printable characters. A task can only move items: it is undone unless all
/// that it has taken from records and from its [cargo](Self::carried) is put in records and parcels.
pub struct RealmTransaction<'a> {
    rows: &'a mut dyn RealmRows,
    /// Each record that was read, and whether it has been changed.
    records: BTreeMap<(&'static str, String), (Option<RecordRow>, bool)>,
    parcels: Vec<ParcelRow>,
    carried: Cargo,
    tally: CargoTally,
    now: u64,
    flows: Flows<ItemPlace>,
}

fn place(account: Option<EntityUuid>, name: impl Into<Cow<'static, str>>) -> ItemPlace {
    ItemPlace { account, name: name.into(), is_on_character: false }
}

fn check_key(kind: &str, key: &str) -> Verdict {
    let is_fit = (1..=MAX_KEY_CHARS).contains(&key.chars().count()) && printable(key) == key;
    is_fit.then_some(()).ok_or_else(|| {
        fault(
            kind,
            format!("a key or a list's name must be 1 to {MAX_KEY_CHARS} printable characters"),
        )
    })
}

impl<'a> RealmTransaction<'a> {
    pub(crate) fn new(
        rows: &'a mut dyn RealmRows,
        sender: Option<EntityUuid>,
        carried: &Cargo,
        now: u64,
    ) -> Self {
        let (records, parcels, tally, flows) = Default::default();
        let mut realm =
            Self { rows, records, parcels, carried: carried.clone(), tally, now, flows };
        realm.count_cargo(&place(sender, Cargo::PLACE), carried, -1);
        realm
    }

    fn count_cargo(&mut self, place: &ItemPlace, cargo: &Cargo, sign: i64) {
        self.tally.add(cargo, sign);
        cargo.iter().for_each(|it| self.flows.add(place, it, sign));
    }

    fn count_record(&mut self, key: &str, record: &impl Record, sign: i64) {
        for cargo in record.cargo() {
            let (owner, name) = record.holder(key);
            self.count_cargo(&place(owner, name), cargo, sign);
        }
    }

    /// Destroys `cargo`. The ledger counts that a commit later.
    pub fn discard(&mut self, cargo: Cargo) -> Verdict {
        if !cargo.is_empty() {
            self.post_to_own_world(&Discarded(
                cargo.iter().map(|it| (it.0.item, it.0.count)).collect(),
            ))?;
            self.tally.add(&cargo, 1);
        }
        Ok(())
    }

    /// The time at which the task was started, in seconds since 1970.
    pub fn now(&self) -> u64 {
        self.now
    }

    /// The items that the task was started with. What is left here goes back to its player.
    pub fn carried(&mut self) -> &mut Cargo {
        &mut self.carried
    }

    /// A number that is higher than any that the realm has given out.
    pub fn next_number(&mut self) -> u64 {
        self.rows.next_number()
    }

    /// The id and the exact name of the character called `name`, who need not be online.
    pub fn character(&mut self, name: &str) -> Verdict<(EntityUuid, String)> {
        let found = self.rows.character(plain_text(name, 64)?);
        found.ok_or_else(|| phrase!("There is nobody called {player}.", player = name).into())
    }

    /// The record under `key`.
    pub fn get<R: Record>(&mut self, key: &str) -> Verdict<Option<R>> {
        check_key(R::KIND, key)?;
        let entry = self.records.entry((R::KIND, key.to_owned()));
        let (row, _) = entry.or_insert_with(|| (self.rows.record(R::KIND, key), false));
        row.as_ref().map(|it| stored::read(it.version, &it.data)).transpose()
    }

    /// Adds or replaces the record under `key`.
    pub fn put<R: Record>(&mut self, key: &str, record: &R) -> Verdict {
        let place = record.place().map(|it| (it.list, it.rank, it.tie));
        place.iter().try_for_each(|it| check_key(R::KIND, &it.0))?;
        let row = RecordRow { place, version: R::VERSION, data: stored::write(R::KIND, record)? };
        self.replace::<R>(key, Some(row))?;
        self.count_record(key, record, 1);
        Ok(())
    }

    /// Removes the record under `key`, if there is one.
    pub fn remove<R: Record>(&mut self, key: &str) -> Verdict {
        self.replace::<R>(key, None)
    }

    fn replace<R: Record>(&mut self, key: &str, row: Option<RecordRow>) -> Verdict {
        let old = self.get::<R>(key)?;
        old.iter().for_each(|it| self.count_record(key, it, -1));
        if let Some(kept) =
            self.records.get_mut(&(R::KIND, key.to_owned())).filter(|it| it.0 != row)
        {
            *kept = (row, true);
        }
        Ok(())
    }

    /// The first `most` records on `list` whose ranks are in `ranks`, and at most 1,000, with their keys. Records have
    /// the places that they had when the task began.
    pub fn list<R: Record>(
        &mut self,
        list: &str,
        ranks: RangeInclusive<i64>,
        most: u32,
    ) -> Verdict<Vec<(String, R)>> {
        check_key(R::KIND, list)?;
        let mut found = Vec::new();
        for (key, row) in self.rows.list(R::KIND, list, ranks, most.min(MAX_LISTED)) {
            self.records.entry((R::KIND, key.clone())).or_insert((Some(row), false));
            found.extend(self.get(&key)?.map(|record| (key, record)));
        }
        Ok(found)
    }

    /// How many records were on `list` with ranks in `ranks` when the task began. It stops at 10,000.
    pub fn count<R: Record>(&mut self, list: &str, ranks: RangeInclusive<i64>) -> Verdict<u32> {
        check_key(R::KIND, list).map(|()| self.rows.count(R::KIND, list, ranks, MAX_COUNTED))
    }

    /// Sends a parcel, which reaches the character `to` exactly once.
    pub fn post(&mut self, to: EntityUuid, parcel: &impl Parcel, cargo: Cargo) -> Verdict {
        self.add_parcel(Some(to), parcel, &cargo)
    }

    /// Sends a parcel to the world that started the task. Unlike an answer, it arrives even after a crash.
    pub fn post_to_own_world(&mut self, parcel: &impl Parcel) -> Verdict {
        self.add_parcel(None, parcel, &Cargo::default())
    }

    fn add_parcel<P: Parcel>(
        &mut self,
        recipient: Option<EntityUuid>,
        parcel: &P,
        cargo: &Cargo,
    ) -> Verdict {
        let (data, kind) = (parcel::wrap(parcel, cargo)?, P::KIND.to_owned());
        self.parcels.push(ParcelRow {
            number: self.rows.next_number(),
            recipient,
            kind,
            version: P::VERSION,
            data,
        });
        self.count_cargo(&place(recipient, Cargo::PLACE), cargo, 1);
        Ok(())
    }

    /// Sends what is still carried back to `sender`, and writes everything. With `history`, the moves are recorded too.
    pub(crate) fn finish(
        mut self,
        sender: Option<EntityUuid>,
        history: Option<&(Cause, Content)>,
    ) -> Verdict {
        if let Some(sender) = sender.filter(|_| !self.carried.is_empty()) {
            let rest = std::mem::take(&mut self.carried);
            self.post(sender, &parcel::Plain, rest)?;
        }
        if !self.tally.is_balanced() {
            let kinds: Vec<_> = self.records.keys().map(|it| it.0).collect();
            return Err(fault(
                kinds.first().unwrap_or(&""),
                "a realm task would have made or lost items, and was undone",
            ));
        }
        for ((kind, key), (row, _)) in self.records.into_iter().filter(|it| it.1.1) {
            self.rows.write(kind, &key, row);
        }
        self.parcels.into_iter().for_each(|it| self.rows.post(it));
        let Some((why, content)) = history else { return Ok(()) };
        for Transfer { from, to, item, data, count } in self.flows.into_transfers() {
            let (item, data) = (content.saved_id_text(item), data.map(|it| it.to_ron(content)));
            let (from, to, why) = (Some(from), Some(to), why.name().to_owned().into());
            self.rows.record_move(ItemMove { item, count, data, from, to, why, tile: None });
        }
        Ok(())
    }
}
