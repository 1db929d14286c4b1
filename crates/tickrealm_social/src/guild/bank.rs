//! A guild's bank, and the history of what went in and out.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{Review, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_realm::prelude::*;

use super::{
    GuildPermission, GuildRank, GuildSettings, GuildView,
    news::News,
    record::{Asker, no_guild},
};
use crate::{
    counter::{Counter, declare_counter},
    players::{about_items, about_tradeable, permit},
    screens::{RealmScreen, declare_realm_screen, refresh},
};

const BANKING: Cause = Cause::new("guild bank");
const HISTORY_ENTRIES: usize = 100;

/// A player who has their guild's bank open, and what it holds.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[component(storage = "SparseSet")]
#[non_exhaustive]
pub struct GuildBankScreen {
    /// The items.
    pub goods: Cargo,
    /// The last 100 moves, latest first.
    pub history: Vec<BankEntry>,
    /// When this was read, in seconds since 1970, rounded down to the minute.
    pub time: u64,
}

/// One move in or out of a guild's bank.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub struct BankEntry {
    /// When, in seconds since 1970.
    pub time: u64,
    /// Who moved it.
    pub player: String,
    /// What.
    pub item: Id<Item>,
    /// How many. Below 0, they were withdrawn.
    pub change: i64,
}

/// It has the key of its guild.
#[derive(Default, Serialize, Deserialize)]
struct GuildBank {
    goods: Cargo,
    history: Vec<BankEntry>,
}

impl Stored for GuildBank {
    const KIND: &str = "social.guild_bank";
}

impl Record for GuildBank {
    fn cargo(&self) -> Vec<&Cargo> {
        vec![&self.goods]
    }

    fn holder(&self, key: &str) -> (Option<EntityUuid>, String) {
        (None, format!("bank of the guild {key}"))
    }
}

impl GuildBank {
    /// Adds `moved` to the history, and returns what it is.
    fn note(
        &mut self,
        moved: &Cargo,
        sign: i64,
        asker: &Asker,
        time: u64,
    ) -> Verdict<(Id<Item>, u32)> {
        let item = moved.iter().next().ok_or(Refusal::new("That is no longer there."))?.0.item;
        let count = moved.iter().fold(0_u32, |sum, it| sum.saturating_add(it.0.count));
        let (change, player) = (sign * i64::from(count), asker.name.clone());
        // Moving one item after another must not push everything else out of the history.
        match self
            .history
            .first_mut()
            .filter(|it| (&it.player, it.item, it.change.signum()) == (&player, item, sign))
        {
            Some(last) => (last.change, last.time) = (last.change.saturating_add(change), time),
            None => self.history.insert(0, BankEntry { time, player, item, change }),
        }
        self.history.truncate(HISTORY_ENTRIES);
        Ok((item, count))
    }
}

impl RealmScreen for GuildBankScreen {
    fn load(&self, world: &World, player: Entity) -> RealmTask<Self> {
        let asker = Asker::new(world, player);
        RealmTask::new(move |realm| {
            let Ok((guild, _)) = asker.guild(realm) else { return Ok(default()) };
            let GuildBank { goods, history } = realm.get(&guild.key())?.unwrap_or_default();
            Ok(Self { goods, history, time: realm.now() / 60 * 60 })
        })
    }
}

impl Counter for GuildBankScreen {
    const FIELD: &str = "guild_bank";
    const EFFECT: &str = "OpenGuildBank";
    const VERB: &str = "social.open_guild_bank";
    const DESCRIPTION: &str = "Opens the bank of the player's guild.";
    const LABEL: &str = translatable_verb("Guild bank");

    fn check(world: &World, player: Entity) -> Verdict {
        world
            .get::<GuildView>(player)
            .and_then(|it| it.guild.as_ref())
            .map(drop)
            .ok_or_else(no_guild)
    }

    fn open(world: &mut World, player: Entity, anchor: Option<EntityId>) -> Verdict {
        Self::open_and_load(world, player, anchor)
    }
}

pub(super) fn plugin(app: &mut App) {
    declare_realm_screen::<GuildBankScreen>(
        app,
        "social.guild_bank_screen",
        "social.refresh_guild_banks",
    );
    declare_counter::<GuildBankScreen>(app);
    app.declare_review("guilds", review_banks);
}

fn review_banks(review: &mut Review) {
    if GuildRank::all(review.content()).is_empty() {
        for bank in review.mentions(GuildBankScreen::FIELD) {
            review.report(
                bank.place,
                "nobody can use this bank, since the game has no guilds",
                "define `guild_ranks`",
            );
        }
    }
}

fn check_is_open(world: &World, player: Entity) -> Verdict {
    world
        .get::<GuildBankScreen>(player)
        .map(drop)
        .ok_or(Refusal::new("You are not at your guild's bank."))
}

pub(super) fn deposit(
    world: &mut World,
    player: Entity,
    held: InventoryItem,
    count: u32,
) -> Verdict {
    check_is_open(world, player)?;
    permit(world, player, "guild.deposit", &about_tradeable(world, player, held, count)?)?;
    let (asker, slots) =
        (Asker::new(world, player), usize::from(world.resource::<GuildSettings>().bank_slots));
    let task = RealmTask::new(move |realm| {
        let key = asker.guild_that_lets(GuildPermission::Deposit, realm)?.0.key();
        let (mut bank, moved) =
            (realm.get::<GuildBank>(&key)?.unwrap_or_default(), std::mem::take(realm.carried()));
        let (before, (item, count)) =
            (bank.goods.len(), bank.note(&moved, 1, &asker, realm.now())?);
        bank.goods.add(moved);
        if bank.goods.len() > slots.max(before) {
            return Err(Refusal::new("There is not enough room in the guild's bank."));
        }
        realm.put(&key, &bank)?;
        realm.post(asker.id, &News::Deposited(item, count), default())
    });
    task.because(BANKING).start_with(world, player, |items| {
        Ok(vec![items.take_like(Inventory::of(player), held.slot, count)?])
    })?;
    refresh::<GuildBankScreen>(world, player);
    Ok(())
}

pub(super) fn withdraw(
    world: &mut World,
    player: Entity,
    (item, most): (Id<Item>, u32),
    take: impl Fn(&mut Cargo) -> Cargo + Send + Sync + 'static,
) -> Verdict {
    check_is_open(world, player)?;
    permit(world, player, "guild.withdraw", &about_items(world.resource(), item, most))?;
    let asker = Asker::new(world, player);
    let task = RealmTask::new(move |realm| {
        let key = asker.guild_that_lets(GuildPermission::Withdraw, realm)?.0.key();
        let mut bank = realm.get::<GuildBank>(&key)?.unwrap_or_default();
        let moved = take(&mut bank.goods);
        let (item, count) = bank.note(&moved, -1, &asker, realm.now())?;
        realm.put(&key, &bank)?;
        realm.post(asker.id, &News::Withdrew(item, count), moved)
    });
    task.because(BANKING).start(world, player)?;
    refresh::<GuildBankScreen>(world, player);
    Ok(())
}

/// Changes a member's name in the bank's history.
pub(super) fn rename_member(
    realm: &mut RealmTransaction,
    key: &str,
    old: &str,
    new: &str,
) -> Verdict {
    let Some(mut bank) = realm.get::<GuildBank>(key)? else { return Ok(()) };
    bank.history.iter_mut().filter(|it| it.player == old).for_each(|it| it.player = new.to_owned());
    realm.put(key, &bank)
}

/// Removes the bank of the guild `key`, and destroys what it holds.
pub(super) fn discard(realm: &mut RealmTransaction, key: &str) -> Verdict {
    let goods = realm.get::<GuildBank>(key)?.unwrap_or_default().goods;
    realm.remove::<GuildBank>(key).and_then(|()| realm.discard(goods))
}

/// Removes the bank of the guild `key`, or refuses if it holds anything.
pub(super) fn close(realm: &mut RealmTransaction, key: &str) -> Verdict {
    match realm.get::<GuildBank>(key)? {
        Some(bank) if !bank.goods.is_empty() => Err(Refusal::new("Empty the guild's bank first.")),
        _ => realm.remove::<GuildBank>(key),
    }
}
