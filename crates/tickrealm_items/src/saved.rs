//! Finds items in the text of a save, with no game to say what types it has.

use std::{collections::BTreeMap, fmt};

use ron::value::RawValue;
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{MapAccess, SeqAccess, Visitor},
};

use crate::LedgerTotals;

/// The key under which a world's [`Ledger`](crate::Ledger) is saved.
pub const LEDGER_KEY: &str = "items.ledger";
const MAX_DEPTH: usize = 32;

/// One slot of a saved [`Container`](crate::Container) or [`Cargo`](crate::Cargo).
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SavedStack {
    /// The item's id.
    pub item: String,
    /// How many.
    pub count: u32,
    /// Its own data as RON, if it has any.
    pub data: Option<String>,
}

#[derive(Deserialize)]
struct Slot<'a> {
    item: String,
    count: u32,
    #[serde(default, borrow)]
    data: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Slots<'a> {
    #[serde(borrow)]
    slots: Vec<Option<Slot<'a>>>,
    #[serde(default, borrow)]
    data: BTreeMap<usize, &'a RawValue>,
}

/// The text of each field, element or value of something.
struct Parts<'a>(Vec<&'a RawValue>);

impl<'de> Deserialize<'de> for Parts<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Parts<'de> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("something with parts")
    }

    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<Self, D::Error> {
        Ok(Self(vec![Deserialize::deserialize(inner)?]))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut parts: A) -> Result<Self, A::Error> {
        while let Some(part) = parts.next_element()? {
            self.0.push(part);
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut parts: A) -> Result<Self, A::Error> {
        while let Some((_, part)) = parts.next_entry::<ron::Value, _>()? {
            self.0.push(part);
        }
        Ok(self)
    }
}

/// What the containers and cargo in one row of state, record or parcel hold.
pub fn saved_stacks(text: &str) -> Vec<SavedStack> {
    let mut stacks = Vec::new();
    find_stacks(text, MAX_DEPTH, &mut stacks);
    stacks
}

fn find_stacks(text: &str, depth: usize, found: &mut Vec<SavedStack>) {
    // A container's slots are optional, and those of cargo are not.
    let options =
        ron::Options::default().with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME);
    if depth == 0 || !text.contains("slots:") {
        return;
    }
    if let Ok(Slots { slots, data: by_slot }) = options.from_str(text) {
        found.extend(slots.into_iter().enumerate().filter_map(|(at, slot)| {
            let Slot { item, count, data } = slot?;
            let data = data.or(by_slot.get(&at).copied()).map(|it| it.get_ron().trim().to_owned());
            Some(SavedStack { item, count, data })
        }));
    } else if let Ok(Parts(parts)) = ron::from_str(text) {
        parts.into_iter().for_each(|it| find_stacks(it.get_ron(), depth - 1, found));
    }
}

/// The totals in the row [`LEDGER_KEY`], by item and then by cause.
pub fn saved_ledger(text: &str) -> Option<BTreeMap<String, BTreeMap<String, LedgerTotals>>> {
    ron::from_str(text).ok()
}
