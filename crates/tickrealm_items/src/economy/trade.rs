//! Offered items stay in their owner's inventory, locked, until one transaction swaps both offers.

use bevy::{ecs::resource::IsResource, prelude::*};
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::{IgnoreList, prelude::*};
use tickrealm_tiles::prelude::*;

use crate::{UniqueItem, UniqueItemKey, prelude::*};

/// The two screens of a trade.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub enum TradeStep {
    /// Offers may change.
    Offer,
    /// Both have accepted once, and look the offers over.
    Confirm,
}

/// One player's side of a trade. Closing the screen cancels the trade for both.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[component(storage = "SparseSet")]
#[non_exhaustive]
pub struct Trading {
    /// The other player.
    pub partner: EntityId,
    /// Which screen both are on.
    pub step: TradeStep,
    /// Changes whenever an offer or the step changes. [`TradeAction::Accept`] must give the current value.
    pub revision: u64,
    /// What this player offers of items with no data.
    pub offer: Vec<Stack>,
    /// What the partner offers of those.
    pub partner_offer: Vec<Stack>,
    /// The items with data that this player offers.
    #[serde(default)]
    pub unique_offer: Vec<UniqueItem>,
    /// Those that the partner offers.
    #[serde(default)]
    pub partner_unique_offer: Vec<UniqueItem>,
    /// Whether this player has accepted this revision.
    pub accepted: bool,
    /// Whether the partner has accepted this revision.
    pub partner_accepted: bool,
    #[serde(with = "deadline")]
    changed_on: u64,
}

impl Trading {
    /// Whether `bag` holds exactly what this player offers.
    pub(crate) fn is_covered_by(&self, bag: &Container) -> bool {
        let has_enough = |item: &UniqueItem| {
            bag.unique_items().filter(|it| it.1 == *item).count()
                >= self.unique_offer.iter().filter(|&it| it == item).count()
        };
        self.offer.iter().all(|&it| bag.count_plain(it) >= it.count)
            && self.unique_offer.iter().all(has_enough)
    }

    fn revise(&mut self, now: CurrentTick) {
        self.revision = self.revision.wrapping_add(1);
        self.accepted = false;
        self.partner_accepted = false;
        self.changed_on = now.0;
    }

    /// The same trade as the partner sees it.
    fn mirrored(&self, partner: EntityId) -> Self {
        Self {
            partner,
            offer: self.partner_offer.clone(),
            partner_offer: self.offer.clone(),
            unique_offer: self.partner_unique_offer.clone(),
            partner_unique_offer: self.unique_offer.clone(),
            accepted: self.partner_accepted,
            partner_accepted: self.accepted,
            ..*self
        }
    }
}

/// Action: something done in a trade.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum TradeAction {
    /// Adds up to this many of what is in a slot to the offer.
    Offer(InventoryItem, u32),
    /// Takes up to this stack out of the offer.
    Retract(Stack),
    /// Accepts the trade as it stood at this [revision](Trading::revision).
    Accept(u64),
    /// Takes an item that has data out of the offer.
    RetractUnique(UniqueItemKey),
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(storage = "SparseSet")]
struct AskedToTrade {
    with: EntityId,
    #[serde(with = "deadline")]
    until: u64,
}

pub(super) fn plugin(app: &mut App) {
    let verb = Verb::new("items.ask_to_trade", "Asks another player to trade.", |it| {
        it.target.contains::<Player>().then_some("Trade with")
    });
    app.declare_screen::<Trading>("items.trading")
        .declare_state::<AskedToTrade>("items.asked_to_trade")
        .declare_verb(verb.priority(Verb::MENU_ONLY), request_trade)
        .declare_action("items.trade", "Changes or accepts an offer.", handle_trade_action)
        // Event `trade`: the subject finished a trade with another player, who is the target.
        .declare_event("trade", &[])
        .add_observer(cancel_for_partner)
        .declare_system(
            SystemSpec::once(
                "items.end_stale_trades",
                "Cancels trades that offer an item which a reload has changed.",
            )
            .in_stage(LaunchStage::Setup)
            .and_on_reload()
            .only_on(Role::Server),
            end_stale_trades,
        )
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "items.end_idle_trades",
                "Cancels trades that have been idle for too long.",
            )
            .skip_when_empty::<With<Trading>>(),
            end_idle_trades,
        );
}

fn request_trade(
    In(Attempt { actor, target, .. }): In<Attempt>,
    mut commands: Commands,
    mut outbox: ResMut<Outbox>,
    players: Query<(EntityRef, &EntityId), Without<IsResource>>,
    settings: Res<ItemSettings>,
    now: Res<CurrentTick>,
) -> Verdict<Progress> {
    let [(asker, &own_id), (other, &partner)] =
        players.get_many([actor, target]).map_err(|_| Refusal::unavailable())?;
    if asker.contains::<InCombat>() || other.contains::<InCombat>() {
        return Err(Refusal::new("There is no trading in the middle of a fight."));
    }
    if other.contains::<OpenScreen>() {
        return Err(Refusal::new("They are busy."));
    }

    if other.get::<AskedToTrade>().is_some_and(|asked| asked.with == own_id && now.0 <= asked.until)
    {
        let trading = Trading {
            partner,
            step: TradeStep::Offer,
            // Starts from the tick, so that it cannot equal a revision of an earlier trade.
            revision: now.0 << 24,
            offer: Vec::new(),
            partner_offer: Vec::new(),
            unique_offer: Vec::new(),
            partner_unique_offer: Vec::new(),
            accepted: false,
            partner_accepted: false,
            changed_on: now.0,
        };
        for (player, side) in [(target, trading.mirrored(own_id)), (actor, trading)] {
            let anchor = Some(side.partner);
            let mut player = commands.entity(player);
            player.remove::<AskedToTrade>().insert(Intent::Idle).open_screen(side, anchor);
        }
    } else {
        // The requester is not told that they are ignored, and a request that is still open is not announced again.
        let has_asked =
            asker.get::<AskedToTrade>().is_some_and(|it| it.with == partner && now.0 <= it.until);
        let should_notify = !has_asked && !IgnoreList::holds(other, asker);
        let until = now.after(settings.trade_request_ticks);
        if !has_asked {
            commands.entity(actor).insert(AskedToTrade { with: partner, until });
        }
        outbox.tell(actor, "You ask to trade.");
        if should_notify {
            let name = Phrase::name_of(asker);
            outbox.tell(target, phrase!("{player} would like to trade with you.", player = name));
        }
    }
    Ok(Progress::Done)
}

fn handle_trade_action(
    In(Request { player, action, .. }): In<Request<TradeAction>>,
    mut commands: Commands,
    traders: Query<(&EntityId, &Trading, Option<&Inventory>)>,
    content: Res<Content>,
    index: Res<EntityIndex>,
    now: Res<CurrentTick>,
) -> Verdict {
    let not_trading = || Refusal::new("You are not trading.");
    let (&own_id, trading, inventory) = traders.get(player).map_err(|_| not_trading())?;
    let partner = index.get(trading.partner).ok_or_else(not_trading)?;
    let (mut trading, now) = (trading.clone(), *now);
    match action {
        TradeAction::Accept(revision) if revision != trading.revision => {
            return Err(Refusal::new("The trade has changed. Look it over again."));
        }
        TradeAction::Accept(_) if trading.accepted => {
            return Err(Refusal::new("You have already accepted."));
        }
        TradeAction::Accept(_) if !trading.partner_accepted => trading.accepted = true,
        TradeAction::Accept(_) if trading.step == TradeStep::Offer => {
            trading.step = TradeStep::Confirm;
            trading.revise(now);
        }
        TradeAction::Accept(_) => {
            let sides = [(player, trading.clone()), (partner, trading.mirrored(own_id))];
            commands.queue(move |world: &mut World| complete_trade(world, sides));
            return Ok(());
        }
        _ if trading.step == TradeStep::Confirm => {
            return Err(Refusal::new("The offers can no longer change."));
        }
        TradeAction::Offer(held, count) => {
            let stack = held.confirm_in(inventory)?;
            if !stack.is_tradeable(&content) {
                return Err(Refusal::new("That cannot be traded."));
            }
            let bag = inventory.ok_or_else(Refusal::unavailable)?;
            if let Some(data) = bag.data(held.slot) {
                trading.unique_offer.push(UniqueItem { item: stack.item, data: data.clone() });
                if count == 0 || !trading.is_covered_by(bag) {
                    return Err(no_change());
                }
            } else {
                change_offer(&mut trading.offer, stack, |offered| {
                    offered.saturating_add(count).min(bag.count_plain(stack))
                })?;
            }
            trading.revise(now);
        }
        TradeAction::RetractUnique(key) => {
            let at = trading.unique_offer.iter().position(|it| it.key() == key);
            trading.unique_offer.remove(at.ok_or_else(no_change)?);
            trading.revise(now);
        }
        TradeAction::Retract(stack) => {
            change_offer(&mut trading.offer, stack, |offered| offered.saturating_sub(stack.count))?;
            trading.revise(now);
        }
    }
    commands.entity(partner).insert(trading.mirrored(own_id));
    commands.entity(player).insert(trading);
    Ok(())
}

fn no_change() -> Refusal {
    Refusal::new("That would not change your offer.")
}

fn change_offer(offer: &mut Vec<Stack>, sample: Stack, change: impl FnOnce(u32) -> u32) -> Verdict {
    let at = offer.iter().position(|stack| stack.is_like(sample));
    let before = at.map_or(0, |at| offer[at].count);
    match (at, change(before)) {
        (_, count) if count == before => return Err(no_change()),
        (Some(at), 0) => _ = offer.remove(at),
        (Some(at), count) => offer[at].count = count,
        (None, count) => offer.push(sample.with_count(count)),
    }
    Ok(())
}

/// Swaps the two offers. The trade ends whether or not the swap succeeds.
fn complete_trade(world: &mut World, sides: [(Entity, Trading); 2]) {
    // Offered items are locked while the trade screen is open, so it is closed first.
    for (player, _) in &sides {
        world.entity_mut(*player).insert(CompletingTrade);
    }
    world.entity_mut(sides[0].0).close_screen();
    let swapped = world.transact_for(Cause::new("trade"), |items| {
        let mut transfers = Vec::new();
        for ((giver, side), (taker, _)) in sides.iter().zip(sides.iter().rev()) {
            let bag = Inventory::of(*giver);
            for &stack in &side.offer {
                transfers.push((*taker, items.take(bag, stack)?));
            }
            for item in &side.unique_offer {
                let found = items.view(bag)?.unique_items().find(|it| it.1 == *item);
                transfers.push((
                    *taker,
                    items.take_slot(bag, found.ok_or_else(Refusal::unavailable)?.0, 1)?,
                ));
            }
        }
        transfers.into_iter().try_for_each(|(taker, goods)| items.put(Inventory::of(taker), goods))
    });
    let outcome = match swapped {
        Ok(()) => translatable("The trade is done."),
        Err(_) => translatable("The trade is off: one of you has too little room."),
    };
    for (player, side) in sides {
        world.entity_mut(player).remove::<CompletingTrade>();
        world.resource_mut::<Outbox>().tell(player, outcome);
        if swapped.is_ok() {
            GameEvent::announce(world, player, "trade", |_| EffectContext::targeting(side.partner));
        }
    }
}

/// Keeps the end of a trade from being announced as a cancellation.
#[derive(Component)]
struct CompletingTrade;

fn cancel_for_partner(
    ended: On<Remove, Trading>,
    mut commands: Commands,
    sides: Query<&Trading>,
    index: Res<EntityIndex>,
    role: Res<Role>,
) {
    if *role == Role::Server
        && let Some(partner) = sides.get(ended.entity).ok().and_then(|side| index.get(side.partner))
    {
        commands.entity(partner).queue_silenced(cancel_trade);
    }
}

fn cancel_trade(mut side: EntityWorldMut) {
    if !side.contains::<Trading>() {
        return;
    }
    let player = side.id();
    if !side.contains::<CompletingTrade>() {
        side.resource_mut::<Outbox>().tell(player, "The trade is off.");
    }
    side.close_screen();
}

fn end_stale_trades(
    reloaded: If<Res<Reloaded>>,
    mut commands: Commands,
    sides: Query<(Entity, &Trading)>,
) {
    for (entity, trading) in &sides {
        let mut offered = trading
            .offer
            .iter()
            .map(|it| it.item)
            .chain(trading.unique_offer.iter().map(|it| it.item));
        if offered.any(|item| reloaded.changes(item)) {
            commands.entity(entity).queue_silenced(cancel_trade);
        }
    }
}

fn end_idle_trades(
    mut commands: Commands,
    sides: Query<(Entity, &Trading)>,
    settings: Res<ItemSettings>,
    now: Res<CurrentTick>,
) {
    for (entity, trading) in &sides {
        if now.0 >= trading.changed_on.saturating_add(settings.trade_idle_ticks.into()) {
            // Cancelling one side also cancels and notifies the other, so the second call does nothing.
            commands.entity(entity).queue_silenced(cancel_trade);
        }
    }
}
