//! Exports or erases all that is held about one account.

use std::{
    collections::BTreeMap,
    thread,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};
use tickrealm_core::{prelude::*, wire::CharacterState};
use tickrealm_host::change_account;
use tickrealm_items::saved_stacks;
use tickrealm_realm::wire::{AccountNews, encode_parcel};
use tickrealm_store::{
    AccountChange, StaffRole, StoreError,
    wire::{MoveFilter, Stamp, StoredCharacter, WorldParcel},
};

use super::{Action, Done, Line, Move, Operation, Report, Show, Summary, reports::whole_report};
use crate::{
    Result, Staff, refuse,
    table::{Cell, Table},
    time::Time,
};

/// A character that is in a fight stays in its world for a minute.
const LOGOUT_TIMEOUT: Duration = Duration::from_secs(90);

/// Gathers all that is held about an account, for its owner. Use it with --json
#[derive(clap::Args, Deserialize)]
pub struct Export {
    player: String,
}

#[derive(Serialize)]
pub struct AccountData {
    account: Summary,
    former_names: Vec<String>,
    address_hashes: Vec<String>,
    realms: BTreeMap<String, RealmData>,
    moves: Vec<Move>,
    reports: Vec<Report>,
    /// Their own lines in those.
    reported_chat: Vec<Line>,
    actions: Vec<Action>,
}

#[derive(Serialize)]
struct RealmData {
    character: CharacterState,
    belongings_and_parcels: Vec<(String, String)>,
    records: Vec<[String; 3]>,
    snapshots: Vec<(Time, CharacterState)>,
}

impl Operation for Export {
    const NEEDS: StaffRole = StaffRole::Operator;
    type Output = AccountData;

    fn run(self, staff: &mut Staff) -> Result<AccountData> {
        let account = staff.account(&self.player)?;
        staff.act(Some(&account), "export the account's data".to_owned(), |_| {
            Ok("Done.".to_owned())
        })?;
        let (id, mut reports, mut reported_chat, mut realms) =
            (account.id, Vec::new(), Vec::new(), BTreeMap::new());
        for report in staff.store.reports_of(id)? {
            let mut whole = whole_report(staff, &report.id)?;
            if whole.report.reporter.as_ref() != Some(&account.name) {
                whole.hide_reporter();
            }
            reported_chat.extend(whole.chat.into_iter().filter(|it| it.speaker == account.name));
            reports.push(whole.report.without_staff());
        }
        let store = &mut *staff.store;
        for realm in store.realms_of(id)? {
            let Some(StoredCharacter { state, elsewhere, .. }) = store.character(&realm, id)?
            else {
                continue;
            };
            let snapshots = store.snapshots(&realm, id)?.into_iter();
            // One may be thinned out meanwhile.
            let snapshots = snapshots
                .filter_map(|at| Some((at.into(), store.snapshot(&realm, id, at).ok()?)))
                .collect();
            let records = store.records_of(&realm, id)?;
            realms.insert(
                realm,
                RealmData {
                    character: state,
                    belongings_and_parcels: elsewhere,
                    records,
                    snapshots,
                },
            );
        }
        let all = MoveFilter {
            realm: None,
            account: Some(id),
            item: None,
            between: (Stamp(0), Stamp::END),
            most: u32::MAX,
        };
        Ok(AccountData {
            account: Summary::new(account, store.live_world_of(id)?),
            former_names: store.former_names(id)?,
            address_hashes: store.known_addresses(id)?,
            realms,
            moves: store.moves(&all)?.into_iter().map(Move::from).collect(),
            reports,
            reported_chat,
            actions: store
                .actions(Some(id), Stamp::END, u32::MAX)?
                .into_iter()
                .map(|it| Action::from(it).without_staff())
                .collect(),
        })
    }
}

impl Show for AccountData {
    fn tables(&self) -> Vec<Table> {
        let counts = [
            ("Characters", self.realms.len()),
            ("Moves", self.moves.len()),
            ("Reports", self.reports.len()),
            ("Actions", self.actions.len()),
        ];
        vec![Table::facts(
            format!("Held about {}; --json prints it all", self.account.name),
            counts.map(|it| (it.0, Cell::new(it.1))),
        )]
    }
}

/// Erases an account, its characters and all that is held about it. This cannot be undone
#[derive(clap::Args, Deserialize)]
pub struct Erase {
    player: String,
    /// The account's name again
    #[arg(long, value_name = "PLAYER")]
    confirm: String,
}

fn farewell(
    account: EntityUuid,
    character: &StoredCharacter,
) -> std::result::Result<WorldParcel, StoreError> {
    let texts = character
        .state
        .parts
        .values()
        .map(|it| &it.1)
        .chain(character.elsewhere.iter().map(|it| &it.1));
    let items = texts.flat_map(|it| saved_stacks(it)).map(|it| (it.item, it.count)).collect();
    encode_parcel(&AccountNews::Erased(account, items))
        .map_err(|why| StoreError::Invalid(why.to_string()))
}

impl Operation for Erase {
    const NEEDS: StaffRole = StaffRole::Operator;
    type Output = Done;

    fn run(self, staff: &mut Staff) -> Result<Done> {
        let account = staff.account(&self.player)?;
        if fold_name(&self.confirm) != fold_name(&account.name) {
            return refuse(format!(
                "to confirm, give the account's name again, which is {}",
                account.name
            ));
        }
        // The action must outlast the account, so it is checked as one about it and recorded as one about nobody.
        staff.new_action(Some(&account), String::new())?;
        staff.act(None, format!("erase the account {}", account.id.0), |staff| {
            change_account(staff.store, &account.name, AccountChange::Ban(Duration::MAX))?;
            let started = Instant::now();
            loop {
                match staff.store.erase_account(account.id, |it| farewell(account.id, it)) {
                    Ok(()) => return Ok("The account is erased.".to_owned()),
                    Err(StoreError::Elsewhere(_)) if started.elapsed() < LOGOUT_TIMEOUT => {
                        thread::sleep(Duration::from_millis(250))
                    }
                    Err(error) => {
                        return refuse(format!("the account is banned, but not erased: {error}"));
                    }
                }
            }
        })
    }
}
