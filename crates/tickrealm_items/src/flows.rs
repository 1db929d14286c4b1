//! Works out what went where from what each place gained and lost.

use tickrealm_content::{prelude::*, wire::SavedNames};
use tickrealm_core::{prelude::*, wire::SerdeContext};

use crate::prelude::*;

/// The net gains and losses of places of type `P`.
#[derive(Clone, Debug)]
pub struct Flows<P>(Vec<Flow<P>>);

#[derive(Clone, Debug)]
pub(crate) struct Flow<P> {
    pub(crate) place: P,
    pub(crate) item: Id<Item>,
    pub(crate) data: Option<ItemData>,
    pub(crate) gain: i64,
}

/// What one place has lost to another.
#[derive(Clone, Debug)]
pub struct Transfer<P> {
    /// The place that lost.
    pub from: P,
    /// The place that gained.
    pub to: P,
    /// Which item.
    pub item: Id<Item>,
    /// Its data as it arrived.
    pub data: Option<ItemData>,
    /// How many.
    pub count: u64,
}

impl<P> Default for Flows<P> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<P: Clone + PartialEq> Flows<P> {
    /// Counts `stack` into `place`, or with a `sign` of -1 out of it.
    pub fn add(&mut self, place: &P, (stack, data): (Stack, Option<&ItemData>), sign: i64) {
        self.add_gain(place, stack.item, data, sign * i64::from(stack.count));
    }

    pub(crate) fn add_gain(
        &mut self,
        place: &P,
        item: Id<Item>,
        data: Option<&ItemData>,
        gain: i64,
    ) {
        let is_same =
            |it: &&mut Flow<P>| it.item == item && it.place == *place && it.data.as_ref() == data;
        match self.0.iter_mut().find(is_same) {
            Some(flow) => flow.gain += gain,
            None => self.0.push(Flow { place: place.clone(), item, data: data.cloned(), gain }),
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Flow<P>> {
        self.0.iter().filter(|it| it.gain != 0)
    }

    /// Pairs each loss with gains of the same item. Those with the same data are paired first, so that two swords that
    /// are swapped each keep their own history.
    pub fn into_transfers(self) -> Vec<Transfer<P>> {
        let (mut flows, mut transfers) = (self.0, Vec::new());
        flows.retain(|it| it.gain != 0);
        for needs_same_data in [true, false] {
            for (from, to) in pairs(flows.len()) {
                let Ok([from, to]) = flows.get_disjoint_mut([from, to]) else { continue };
                let count = to.gain.min(-from.gain);
                if count <= 0 || from.item != to.item || (needs_same_data && from.data != to.data) {
                    continue;
                }
                (from.gain, to.gain) = (from.gain + count, to.gain - count);
                transfers.extend((from.place != to.place).then(|| Transfer {
                    from: from.place.clone(),
                    to: to.place.clone(),
                    item: to.item,
                    data: to.data.clone(),
                    count: count.unsigned_abs(),
                }));
            }
        }
        transfers
    }
}

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |first| (0..count).map(move |second| (first, second)))
}

impl ItemData {
    /// Its RON, as saves and the history hold it.
    pub fn to_ron(&self, content: &Content) -> String {
        by_name(content).scope(|| ron::to_string(self)).unwrap_or_default()
    }

    /// Reads what [`to_ron`](Self::to_ron) writes.
    pub fn from_ron(text: &str, content: &Content) -> Verdict<Self> {
        let read = by_name(content).scope(|| ron::from_str::<Self>(text));
        read.map_err(|why| Refusal::new(format!("The item's data cannot be read: {why}")))
    }
}

fn by_name(content: &Content) -> SerdeContext {
    let content = Some(std::sync::Arc::new(SavedNames::of(content)) as _);
    SerdeContext { content, ..Default::default() }
}
