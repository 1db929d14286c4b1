//! Finds accounts, and shows one with its character.

use std::{collections::BTreeMap, time::SystemTime};

use serde::{Deserialize, Serialize};
use tickrealm_core::prelude::*;
use tickrealm_items::{SavedStack, saved_stacks};
use tickrealm_store::{
    AccountRecord, StaffRole,
    wire::{Stamp, StoredCharacter},
};

use super::{Action, Operation, Report, Show, row_limit, table_of_actions, table_of_reports};
use crate::{
    Result, Staff,
    staff::typed,
    table::{Cell, Table},
    time::Time,
};

const LATEST: u32 = 20;
/// A ban or a mute that lasts longer is shown as lasting for ever.
const CENTURY_SECONDS: u64 = 100 * 365 * 86_400;

/// Lists accounts, those who are online first
#[derive(clap::Args, Deserialize)]
pub struct Players {
    /// Only those whose present or former names have this in them
    find: Option<String>,
    /// How many, up to 10,000 [default: 100]
    #[arg(long)]
    limit: Option<u32>,
}

#[derive(Serialize)]
pub struct FoundPlayers {
    players: Vec<Summary>,
}

#[derive(Serialize)]
pub(crate) struct Summary {
    pub(crate) name: String,
    id: EntityUuid,
    /// The world that they are in.
    online_in: Option<String>,
    pub(crate) role: Option<StaffRole>,
    banned_until: Option<Time>,
    muted_until: Option<Time>,
    unread_warning: Option<String>,
    must_rename: bool,
}

impl Summary {
    pub(crate) fn new(account: AccountRecord, online_in: Option<String>) -> Self {
        let AccountRecord {
            id, name, role, banned_until, muted_until, warning, must_rename, ..
        } = account;
        let [banned_until, muted_until] =
            [banned_until, muted_until].map(|it: Option<SystemTime>| it.map(Time::from));
        Self {
            name,
            id,
            online_in,
            role,
            banned_until,
            muted_until,
            unread_warning: warning,
            must_rename,
        }
    }
}

fn until(time: Option<Time>) -> Cell {
    let text = |it: Time| {
        if it.0 > Time::now().0 + CENTURY_SECONDS {
            "for ever".to_owned()
        } else {
            format!("until {it}")
        }
    };
    Cell::maybe(time.map(text)).alarming_if(true)
}

impl Operation for Players {
    const NEEDS: StaffRole = StaffRole::Moderator;
    type Output = FoundPlayers;

    fn run(self, staff: &mut Staff) -> Result<FoundPlayers> {
        let part = self.find.as_deref().map(|it| typed("a name", it)).transpose()?;
        let found =
            staff.store.find_accounts(part.unwrap_or_default(), row_limit(self.limit, 100)?)?;
        Ok(FoundPlayers {
            players: found
                .into_iter()
                .map(|(account, world)| Summary::new(account, world))
                .collect(),
        })
    }
}

impl Show for FoundPlayers {
    fn tables(&self) -> Vec<Table> {
        let row = |it: &Summary| {
            let (world, role) =
                (Cell::maybe(it.online_in.as_ref()), Cell::maybe(it.role.map(StaffRole::name)));
            vec![
                Cell::player(Some(&it.name)),
                world,
                role,
                until(it.banned_until),
                until(it.muted_until),
            ]
        };
        vec![Table::new(
            "Players",
            &["Name", "Online in", "Role", "Banned", "Muted"],
            self.players.iter().map(row),
        )]
    }
}

/// Shows an account and its character, online or not
#[derive(clap::Args, Deserialize)]
pub struct Inspect {
    player: String,
    /// Any world of the character's realm [default: the first]
    #[arg(long)]
    world: Option<String>,
}

#[derive(Serialize)]
pub struct Inspected {
    pub(crate) account: Summary,
    former_names: Vec<String>,
    pub(crate) character: Option<Character>,
    /// The times to which it can be rolled back.
    pub(crate) snapshots: Vec<Time>,
    reports: Vec<Report>,
    actions: Vec<Action>,
}

#[derive(Serialize)]
pub(crate) struct Character {
    /// When it last left a world, or was mended while offline.
    last_changed: Option<Time>,
    /// By the key of each container, belonging, parcel or record.
    items: BTreeMap<String, Vec<SavedStack>>,
    /// The RON under each key.
    pub(crate) state: BTreeMap<String, String>,
}

impl Character {
    fn new(
        StoredCharacter { left_at, state, elsewhere, .. }: StoredCharacter,
        records: Vec<[String; 3]>,
    ) -> Self {
        let state: BTreeMap<_, _> =
            state.parts.into_iter().map(|(key, (_, text))| (key, text)).collect();
        let (mut items, elsewhere) =
            (BTreeMap::<_, Vec<_>>::new(), elsewhere.iter().map(|(key, text)| (key, text)));
        for (key, text) in
            state.iter().chain(elsewhere).chain(records.iter().map(|[kind, _, text]| (kind, text)))
        {
            saved_stacks(text)
                .into_iter()
                .for_each(|it| items.entry(key.clone()).or_default().push(it));
        }
        Self { last_changed: left_at.map(Time::from), items, state }
    }

    fn table_of_items(&self, player: &str) -> Table {
        let mut totals = BTreeMap::<_, u64>::new();
        for (place, stacks) in &self.items {
            stacks.iter().for_each(|it| {
                *totals.entry((place, &it.item, &it.data)).or_default() += u64::from(it.count)
            });
        }
        let row = |((place, item, data), count): ((&String, &String, &Option<String>), u64)| {
            let item = Cell::new(item).linked_to("history", &[("player", player), ("item", item)]);
            vec![
                Cell::new(place.rsplit('.').next().unwrap_or(place)),
                Cell::new(count),
                item,
                Cell::maybe(data.as_ref()),
            ]
        };
        Table::new("Items", &["Place", "Count", "Item", "Data"], totals.into_iter().map(row))
    }
}

impl Operation for Inspect {
    const NEEDS: StaffRole = StaffRole::Moderator;
    type Output = Inspected;

    fn run(self, staff: &mut Staff) -> Result<Inspected> {
        let (account, realm) =
            (staff.account(&self.player)?, staff.world(self.world.as_deref())?.realm);
        let (id, store) = (account.id, &mut *staff.store);
        let records = store.records_of(&realm, id)?;
        Ok(Inspected {
            account: Summary::new(account, store.live_world_of(id)?),
            former_names: store.former_names(id)?,
            character: store.character(&realm, id)?.map(|it| Character::new(it, records)),
            snapshots: store.snapshots(&realm, id)?.into_iter().map(Time::from).collect(),
            reports: store
                .reports_of(id)?
                .into_iter()
                .take(LATEST as usize)
                .map(Report::from)
                .collect(),
            actions: store
                .actions(Some(id), Stamp::END, LATEST)?
                .into_iter()
                .map(Action::from)
                .collect(),
        })
    }
}

impl Show for Inspected {
    fn tables(&self) -> Vec<Table> {
        let (account, character) = (&self.account, self.character.as_ref());
        let state = |key| Cell::maybe(character.and_then(|it| it.state.get(key)));
        let snapshots: Vec<_> = self.snapshots.iter().map(Time::to_string).collect();
        let facts = [
            ("Online in", Cell::maybe(account.online_in.as_ref())),
            ("Last played or mended", Cell::maybe(character.and_then(|it| it.last_changed))),
            ("Character", Cell::maybe(character.is_none().then_some("none in this realm"))),
            ("Role", Cell::maybe(account.role.map(StaffRole::name))),
            ("Banned", until(account.banned_until)),
            ("Muted", until(account.muted_until)),
            ("Unread warning", Cell::maybe(account.unread_warning.as_ref())),
            ("New name", Cell::maybe(account.must_rename.then_some("not chosen yet"))),
            ("Former names", Cell::new(self.former_names.join(", "))),
            ("Snapshots", Cell::new(snapshots.join(", "))),
            ("Tile", state("tiles.position")),
            ("Health", state("core.health")),
            ("Account", Cell::new(account.id.0)),
        ];
        let mut tables = vec![Table::facts(&account.name, facts)];
        tables.extend(character.map(|it| it.table_of_items(&account.name)));
        tables.extend([
            table_of_reports("Latest reports", &self.reports),
            table_of_actions("Latest actions", &self.actions),
        ]);
        tables.extend(character.map(|it| {
            Table::facts("State", it.state.iter().map(|(key, text)| (&**key, Cell::new(text))))
        }));
        tables
    }
}
