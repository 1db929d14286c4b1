use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{UniqueItemKey, container::holds, prelude::*};

const BANKING: Cause = Cause::new("bank");

/// A character's bank, which is the same at every booth. Everything stacks, and deposited notes turn into items.
#[derive(Component, Clone, Debug, PartialEq, Eq, Deref, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct Bank {
    #[deref]
    vault: Container,
    /// The tab of each item that has a place, in the order shown.
    layout: Vec<(Id<Item>, u8)>,
    placeholders: bool,
}
holds!(
    Bank,
    vault,
    fn no_room() -> Refusal {
        Refusal::new("There is not enough room in your bank.")
    }
);

impl Bank {
    /// The main tab is 0, and the others run up to the setting `bank_tabs`, which is at most this.
    pub const LAST_TAB: u8 = 9;

    /// An empty one.
    pub const fn with_slots(slots: u16) -> Self {
        Self { vault: Container::stacking(slots), layout: Vec::new(), placeholders: false }
    }

    /// What it holds, with each one's tab, in the order shown. A placeholder has a count of 0. Items with data are
    /// not among these, but in [`unique_items`](Container::unique_items).
    pub fn entries(&self) -> Vec<(Stack, u8)> {
        let plain = || self.vault.iter_plain().map(|it| it.1);
        let mut counts: BTreeMap<_, _> = plain().map(|it| (it.item, it.count)).collect();
        let mut take = |item| Stack::new(item, counts.remove(&item).unwrap_or(0));
        let mut entries: Vec<_> =
            self.layout.iter().map(|&(item, tab)| (take(item), tab)).collect();
        entries.extend(plain().filter(|it| counts.contains_key(&it.item)).map(|it| (it, 0)));
        entries.retain(|(stack, _)| stack.count > 0 || self.placeholders);
        entries
    }

    /// Whether an item keeps its place when the last is withdrawn.
    pub fn keeps_placeholders(&self) -> bool {
        self.placeholders
    }

    fn rebuild_layout(&mut self) {
        self.layout = self.entries().into_iter().map(|(stack, tab)| (stack.item, tab)).collect();
    }
}

/// A player who has their bank open.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[component(storage = "SparseSet")]
pub struct BankScreen;

/// Action: something done at an open bank. A count that is too large moves as many as it can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum BankAction {
    /// Deposits up to this many of what is in a slot.
    Deposit(InventoryItem, u32),
    /// Deposits everything carried.
    DepositCarried,
    /// Deposits everything worn.
    DepositWorn,
    /// Withdraws up to this stack, as notes if the stack is noted and the item has a noted form.
    Withdraw(Stack),
    /// Moves an item to the end of a tab.
    MoveToTab(Id<Item>, u8),
    /// Moves the first item to the place and tab of the second.
    MoveBefore(Id<Item>, Id<Item>),
    /// Says whether items keep their places when the last is withdrawn.
    KeepPlaceholders(bool),
    /// Withdraws an item that has data.
    WithdrawUnique(UniqueItemKey),
}

/// With `bank: ()`, a player can open their bank here.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BankBooth {}

impl Section for BankBooth {
    type Of = Blueprint;
}

/// Effect: opens the subject's bank.
#[derive(Deserialize)]
struct OpenBank;

impl Effect for OpenBank {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        plan.then(|player| player.open_screen(BankScreen, None));
        Ok(())
    }
}

pub(super) fn plugin(app: &mut App) {
    let verb = Verb::new("items.open_bank", "Opens the bank.", |it| {
        it.section::<BankBooth>().map(|_| "Bank")
    });
    app.declare_section::<BankBooth>("bank")
        .declare_container::<Bank>("items.bank", Audience::Owner)
        .declare_screen::<BankScreen>("items.bank_screen")
        .declare_effect::<OpenBank>("OpenBank")
        .declare_verb(verb.priority(1), open)
        .declare_action("items.bank", "Uses an open bank.", use_bank);
}

fn open(
    In(attempt): In<Attempt>,
    mut commands: Commands,
    ids: Query<&EntityId>,
) -> Verdict<Progress> {
    let booth = ids.get(attempt.target).ok().copied();
    commands.entity(attempt.actor).open_screen(BankScreen, booth);
    Ok(Progress::Done)
}

fn use_bank(
    In(Request { player, action, .. }): In<Request<BankAction>>,
    world: &mut World,
) -> Verdict {
    if !world.entity(player).contains::<BankScreen>() {
        return Err(Refusal::new("You are not at a bank."));
    }
    let (bag, vault) = (Inventory::of(player), Bank::of(player));
    match action {
        BankAction::Deposit(held, count) => {
            let stack = held.confirm(world, player)?.with_count(count);
            world.transact_for(BANKING, |items| {
                if count == 0 || items.view(bag)?.data(held.slot).is_none() {
                    return items.transfer(bag, vault, stack, false);
                }
                // The one that was clicked goes first, and others of its kind follow as far as they fit.
                items.transfer_slot(bag, held.slot, vault)?;
                items.transfer(bag, vault, stack.with_count(count - 1), false).or(Ok(()))
            })?;
        }
        BankAction::DepositCarried => {
            world.transact_for(BANKING, |items| items.transfer_all(bag, vault, true))?
        }
        BankAction::DepositWorn => {
            world.transact_for(BANKING, |items| {
                items.transfer_all(Equipment::of(player), vault, true)
            })?;
        }
        BankAction::Withdraw(Stack { item, count, noted }) => {
            world.transact_for(BANKING, |items| {
                let noted = noted && items.content().get::<Item>(item).is_some_and(Item::has_note);
                let plain = items.view(vault)?.count_plain(Stack::new(item, 1));
                items.transfer(vault, bag, Stack::new(item, count.min(plain)), noted)
            })?
        }
        BankAction::WithdrawUnique(key) => world.transact_for(BANKING, |items| {
            let slot = key.find_in(items.view(vault)?)?;
            items.transfer_slot(vault, slot, bag)
        })?,
        _ => {}
    }
    let last_tab = world.resource::<ItemSettings>().bank_tabs.min(Bank::LAST_TAB);
    let mut bank = world.get_mut::<Bank>(player).ok_or_else(Refusal::unavailable)?;
    let mut arranged = bank.clone();
    arranged.rebuild_layout();
    arrange(&mut arranged, action, last_tab)
        .ok_or(Refusal::new("There is no such place in your bank."))?;
    *bank = arranged;
    Ok(())
}

fn arrange(bank: &mut Bank, action: BankAction, last_tab: u8) -> Option<()> {
    let place = |item| bank.layout.iter().position(|entry| entry.0 == item);
    match action {
        BankAction::MoveToTab(item, tab) => {
            bank.layout.remove(place(item).filter(|_| tab <= last_tab)?);
            bank.layout.push((item, tab));
        }
        BankAction::MoveBefore(item, other) => {
            let (from, to) = (place(item)?, place(other)?);
            let tab = bank.layout[to].1;
            bank.layout.remove(from);
            bank.layout.insert(to, (item, tab));
        }
        BankAction::KeepPlaceholders(keep) => {
            bank.placeholders = keep;
            bank.rebuild_layout();
        }
        _ => {}
    }
    Some(())
}
