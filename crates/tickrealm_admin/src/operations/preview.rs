//! What a repair that replaces state would do to a character's items.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, VecDeque},
};

use serde::Serialize;
use sha2::{Digest, Sha256};
use tickrealm_core::wire::CharacterState;
use tickrealm_items::saved_stacks;
use tickrealm_online::wire::hexadecimal;
use tickrealm_realm::wire::Repair;
use tickrealm_store::wire::{MoveFilter, MovePlace, MoveRecord, Stamp};

use super::{Done, Move, Show, repairs::Patient, table_of_moves};
use crate::{
    Result, Staff, refuse,
    table::{Cell, Table},
    time::Time,
};

const MAX_MOVES: u32 = 200_000;
const MOVES_SHOWN: usize = 100;
/// How many kinds of item are followed to their later owners, and through how many players each.
const FOLLOWED: (usize, usize) = (20, 8);
const REPAIR: &str = "repair";

#[derive(Serialize)]
#[serde(untagged)]
pub enum Outcome {
    Preview(Preview),
    Done(Done),
}

#[derive(Default, Serialize)]
pub struct Preview {
    pub(crate) player: String,
    what: String,
    /// The time of the state that it would get.
    time: Option<Time>,
    items: Vec<ItemChange>,
    /// The other keys of state that would change.
    state: Vec<String>,
    /// The latest of the moves by which items have changed hands since.
    moves: Vec<Move>,
    /// False if the history no longer has all of those.
    pub(super) is_complete: bool,
    pub(crate) confirm: String,
    #[serde(skip)]
    needs_code: bool,
}

#[derive(Default, Serialize)]
struct ItemChange {
    item: String,
    data: Option<String>,
    now: u64,
    then: u64,
    /// It would get back what is now somewhere else.
    duplicated: u64,
    /// It would lose what has come from somewhere else.
    lost: u64,
}

/// What those who got an item by the moves `given` have done with such items since, and then those who got them next.
fn follow<'m>(
    staff: &mut Staff,
    patient: &Patient,
    given: impl DoubleEndedIterator<Item = &'m MoveRecord>,
) -> Result<Vec<MoveRecord>> {
    let owner = |place: &Option<MovePlace>| place.as_ref().and_then(|it| it.account);
    let (mut seen, mut later) = (vec![patient.account.id], Vec::new());
    let mut leads: VecDeque<_> = given.rev().cloned().collect();
    while let Some(lead) = leads.pop_front().filter(|_| seen.len() <= FOLLOWED.1) {
        let Some(holder) = owner(&lead.to).filter(|it| !seen.contains(it)) else { continue };
        seen.push(holder);
        let mut moves = staff.store.moves(&MoveFilter {
            realm: Some(patient.realm.clone()),
            account: Some(holder),
            item: Some(lead.item),
            between: (lead.at, Stamp::END),
            most: MOVES_SHOWN as u32,
        })?;
        moves.retain(|it| {
            it.data == lead.data && (it.why == REPAIR || owner(&it.to) != Some(holder))
        });
        leads.extend(moves.iter().rev().cloned());
        later.extend(moves);
    }
    Ok(later)
}

impl Preview {
    /// `since` is the time of the state that `repair` brings back, if it brings any back.
    pub(super) fn of(
        staff: &mut Staff,
        patient: &Patient,
        what: String,
        repair: &Repair,
        since: Option<Stamp>,
    ) -> Result<Self> {
        let preview = match repair {
            Repair::Give(_) | Repair::Take(_) => Self::default(),
            Repair::RollBack(state) => {
                Self { needs_code: true, ..Self::compare(staff, patient, since, state)? }
            }
            Repair::Set(key, value, _) => {
                let mut state = patient.character.state.clone();
                state.parts.remove(key);
                state.parts.extend(value.clone().map(|it| (key.clone(), it)));
                let mut preview = Self::compare(staff, patient, since, &state)?;
                preview.items.retain(|it| it.now != it.then);
                Self { needs_code: !preview.items.is_empty(), ..preview }
            }
        };
        Ok(Self { what, ..preview })
    }

    fn compare(
        staff: &mut Staff,
        patient: &Patient,
        since: Option<Stamp>,
        then: &CharacterState,
    ) -> Result<Self> {
        let (account, now) = (Some(patient.account.id), &patient.character.state);
        let filter = MoveFilter {
            realm: Some(patient.realm.clone()),
            account,
            item: None,
            between: (since.unwrap_or(Stamp::END), Stamp::END),
            most: MAX_MOVES,
        };
        let mut moves = staff.store.moves(&filter)?;
        let is_complete = moves.len() < MAX_MOVES as usize;
        let is_own = |place: &Option<MovePlace>| {
            place.as_ref().map(|it| it.is_on_character && it.account == account)
        };
        let outflow = |it: &MoveRecord| match (is_own(&it.from), is_own(&it.to)) {
            (Some(true), Some(false)) => it.count.cast_signed(),
            (Some(false), Some(true)) => -it.count.cast_signed(),
            _ => 0,
        };

        // By item and data: how many it has now, had then, and has handed out since.
        let mut counts = BTreeMap::<_, (u64, u64, i64)>::new();
        let stacks = |state: &CharacterState| {
            state.parts.values().flat_map(|it| saved_stacks(&it.1)).collect::<Vec<_>>()
        };
        stacks(now)
            .into_iter()
            .for_each(|it| counts.entry((it.item, it.data)).or_default().0 += u64::from(it.count));
        stacks(then)
            .into_iter()
            .for_each(|it| counts.entry((it.item, it.data)).or_default().1 += u64::from(it.count));
        moves.iter().for_each(|it| {
            counts.entry((it.item.clone(), it.data.clone())).or_default().2 += outflow(it)
        });
        counts.retain(|_, &mut (now, then, out)| now != then || out != 0);
        // Those that only lead on from a parcel say who has the items now.
        let has_moved = |it: &MoveRecord| {
            counts.get(&(it.item.clone(), it.data.clone())).is_some_and(|it| it.2 != 0)
        };
        moves.retain(|it| {
            let leads_on = [is_own(&it.from), is_own(&it.to)] == [Some(false); 2];
            has_moved(it) && (outflow(it) != 0 || leads_on || it.why == REPAIR)
        });
        let confirm =
            hexadecimal(&Sha256::digest(format!("{account:?} {since:?} {counts:?}"))[..4]);

        for ((item, data), (.., out)) in counts.iter_mut().filter(|it| it.1.2 > 0).take(FOLLOWED.0)
        {
            let given = moves.iter().filter(|it| it.item == *item && it.data == *data);
            let later = follow(staff, patient, given)?;
            let repaired =
                |it: &MoveRecord| it.count.cast_signed() * if it.to.is_none() { 1 } else { -1 };
            let taken_back: i64 = later.iter().filter(|it| it.why == REPAIR).map(repaired).sum();
            *out -= taken_back.clamp(0, *out);
            moves.extend(later);
        }
        moves.sort_by_key(|it| Reverse(it.at));
        moves.dedup();
        let differs = |key: &&String| {
            !then.exempt.contains(key) && now.parts.get(*key) != then.parts.get(*key)
        };
        let added = now.parts.keys().filter(|it| !then.parts.contains_key(*it));
        let change = |((item, data), (now, then, out)): (_, (u64, u64, i64))| ItemChange {
            item,
            data,
            now,
            then,
            duplicated: out.max(0).unsigned_abs().min(then.saturating_sub(now)),
            lost: out.min(0).unsigned_abs().min(now.saturating_sub(then)),
        };
        Ok(Self {
            time: since.map(Time::from),
            state: then.parts.keys().chain(added).filter(differs).cloned().collect(),
            items: counts.into_iter().map(change).collect(),
            moves: moves.into_iter().take(MOVES_SHOWN).map(Move::from).collect(),
            is_complete,
            confirm,
            ..Self::default()
        })
    }

    /// Makes `repair` if it needs no preview, or if `confirm` shows that this is the one that was seen.
    pub(super) fn settle(
        self,
        staff: &mut Staff,
        patient: Patient,
        confirm: Option<String>,
        repair: Repair,
        undoes: Option<String>,
    ) -> Result<Outcome> {
        let is_confirmed = confirm.as_ref() == Some(&self.confirm);
        if is_confirmed || (!self.needs_code && staff.action_id.is_some()) {
            return patient.mend(staff, self.what, repair, undoes).map(Outcome::Done);
        }
        match confirm {
            None => Ok(Outcome::Preview(Self { player: patient.account.name, ..self })),
            Some(_) => refuse(
                "that is not the preview's code. The character's items may have changed since, so look at the preview again. A short ban holds them still",
            ),
        }
    }
}

impl Show for Outcome {
    fn tables(&self) -> Vec<Table> {
        let preview = match self {
            Self::Done(done) => return done.tables(),
            Self::Preview(preview) => preview,
        };
        let has_moves = preview.needs_code && preview.time.is_some();
        let is_partial = has_moves && !preview.is_complete;
        let facts = [
            ("Player", Cell::player(Some(&preview.player))),
            ("What", Cell::new(&preview.what)),
            ("State that changes", Cell::new(preview.state.join(", "))),
            (
                "Careful",
                Cell::maybe(is_partial.then_some("Some of the moves since then are not counted."))
                    .alarming_if(true),
            ),
            ("Code to confirm", Cell::maybe(preview.needs_code.then_some(&preview.confirm))),
        ];
        let row = |it: &ItemChange| {
            let [duplicated, lost] = [it.duplicated, it.lost]
                .map(|it| Cell::maybe((it > 0).then_some(it)).alarming_if(true));
            vec![
                Cell::new(&it.item),
                Cell::new(it.now),
                Cell::new(it.then),
                duplicated,
                lost,
                Cell::maybe(it.data.as_ref()),
            ]
        };
        let mut tables = vec![Table::facts("Preview: nothing has been changed", facts)];
        if preview.needs_code {
            tables.push(Table::new(
                "Items",
                &["Item", "Has now", "Would have", "Duplicated", "Lost", "Data"],
                preview.items.iter().map(row),
            ));
        }
        tables.extend(has_moves.then(|| table_of_moves("How they changed hands", &preview.moves)));
        tables
    }

    fn action(&self) -> Option<&str> {
        if let Self::Done(done) = self { done.action() } else { None }
    }
}
