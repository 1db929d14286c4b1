//! Changes to a character, which a running world carries out.

use std::{thread, time::Duration};

use serde::Deserialize;
use tickrealm_realm::wire::{Repair, RepairRequest, RepairedItems, encode_parcel};
use tickrealm_store::{
    AccountRecord, StaffRole,
    wire::{ActionRecord, NewAction, Stamp, StoredCharacter},
};

use super::{Done, Operation};
use crate::{AdminError, Result, Staff, refuse, staff::typed, time::Time};

/// A world that has not begun a repair by then refuses it.
const VALID_FOR: Duration = Duration::from_secs(20);
/// By then, one that it has begun is saved.
const ANSWERED_WITHIN: Duration = Duration::from_secs(30);

pub(super) fn is_overdue(action: &ActionRecord) -> bool {
    action.succeeded.is_none() && action.at < Stamp::now().before(ANSWERED_WITHIN)
}

/// The character that is to be mended.
pub(super) struct Patient {
    pub(super) account: AccountRecord,
    pub(super) realm: String,
    pub(super) character: StoredCharacter,
}

impl Patient {
    pub(super) fn find(staff: &mut Staff, player: &str, world: Option<&str>) -> Result<Self> {
        let (account, realm) = (staff.account(player)?, staff.world(world)?.realm);
        Self::in_realm(staff, account, realm)
    }

    pub(super) fn in_realm(
        staff: &mut Staff,
        account: AccountRecord,
        realm: String,
    ) -> Result<Self> {
        match staff.store.character(&realm, account.id)?.filter(|it| !it.state.parts.is_empty()) {
            Some(character) => Ok(Self { account, realm, character }),
            None => refuse(format!("{} has not played in that realm", account.name)),
        }
    }

    /// Has the world that holds the character, or else any of its realm, make `repair`, and waits for the outcome.
    pub(super) fn mend(
        self,
        staff: &mut Staff,
        what: String,
        repair: Repair,
        undoes: Option<String>,
    ) -> Result<Done> {
        let action = NewAction { undoes, ..staff.new_action(Some(&self.account), what)? };
        let worlds =
            staff.store.worlds()?.into_iter().filter(|it| it.is_live && it.realm == self.realm);
        let Some(world) = worlds.min_by_key(|it| Some(&it.name) != self.character.world.as_ref())
        else {
            return refuse(
                "a repair is made by a running world, and that realm has none; start the server",
            );
        };
        let not_after = Time::now().0 + VALID_FOR.as_secs();
        let request = RepairRequest {
            action: action.id.clone(),
            account: self.account.id,
            not_after,
            repair,
        };
        let parcel = encode_parcel(&request).map_err(|why| AdminError::Refused(why.to_string()))?;
        staff.store.send_action(&action, &world, parcel, Stamp::now().before(ANSWERED_WITHIN))?;
        loop {
            match staff.store.find_action(&action.id)? {
                Some(ActionRecord { succeeded: Some(true), what, .. }) => {
                    return Ok(Done {
                        action: action.id,
                        message: format!("Done for {}: {what}.", self.account.name),
                    });
                }
                Some(ActionRecord { succeeded: Some(false), outcome, .. }) => {
                    return refuse(format!(
                        "the character of {} is unchanged. {}",
                        self.account.name,
                        outcome.unwrap_or_default()
                    ));
                }
                Some(waiting) if !is_overdue(&waiting) => thread::sleep(Duration::from_millis(100)),
                _ => {
                    return refuse(format!(
                        "the world {} has not answered. Its game needs `RealmPlugin`. Look for {} among the actions before you try again",
                        world.name, action.id
                    ));
                }
            }
        }
    }
}

#[derive(clap::Args, Deserialize)]
struct ItemArguments {
    player: String,
    /// The item's id
    item: String,
    /// How many [default: 1]
    count: Option<u32>,
    /// The item's own data, as the history shows it
    #[arg(long, value_name = "RON")]
    data: Option<String>,
    /// Any world of the character's realm [default: the first]
    #[arg(long)]
    world: Option<String>,
}

impl ItemArguments {
    fn mend(
        self,
        staff: &mut Staff,
        verb: &str,
        repair: fn(RepairedItems) -> Repair,
    ) -> Result<Done> {
        let (item, count) = (typed("an item", &self.item)?.to_owned(), self.count.unwrap_or(1));
        let what = format!("{verb} {count} × {item} {}", self.data.as_deref().unwrap_or_default())
            .trim_end()
            .to_owned();
        Patient::find(staff, &self.player, self.world.as_deref())?.mend(
            staff,
            what,
            repair(RepairedItems { item, count, data: self.data }),
            None,
        )
    }
}

/// Creates items for a character, online or not
#[derive(clap::Args, Deserialize)]
#[serde(transparent)]
pub struct Give {
    #[command(flatten)]
    items: ItemArguments,
}

impl Operation for Give {
    const NEEDS: StaffRole = StaffRole::Support;
    type Output = Done;

    fn run(self, staff: &mut Staff) -> Result<Done> {
        self.items.mend(staff, "give", Repair::Give)
    }
}

/// Destroys items that a character carries, wears or has banked
#[derive(clap::Args, Deserialize)]
#[serde(transparent)]
pub struct Take {
    #[command(flatten)]
    items: ItemArguments,
}

impl Operation for Take {
    const NEEDS: StaffRole = StaffRole::Support;
    type Output = Done;

    fn run(self, staff: &mut Staff) -> Result<Done> {
        self.items.mend(staff, "take", Repair::Take)
    }
}
