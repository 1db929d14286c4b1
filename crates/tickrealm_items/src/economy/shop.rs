use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{LOAD_CONTENT, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{Holder, Prices, container::holds, prelude::*};

/// Each unit has its own price, so the work of one deal is bounded.
const MOST_IN_A_DEAL: u32 = 10_000;
const SHELVES: u16 = 200;
const PAYMENT: Cause = Cause::new("shop payment");
const RESTOCK: Cause = Cause::new("shop stock");

/// The definition of a shop. All players share its stock.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Shop {
    /// What players see it called.
    pub name: String,
    /// The item in which it deals.
    pub currency: Id<Item>,
    /// How its prices follow its stock.
    #[serde(default)]
    pub prices: Prices,
    /// Whether it buys what it does not list.
    #[serde(default)]
    pub buys_anything: bool,
    /// The ticks in which stock moves one toward the usual, unless a line says otherwise. Default 100.
    #[serde(default = "usual_restock")]
    pub restock: u32,
    stock: Vec<Line>,
}

fn usual_restock() -> u32 {
    100
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    item: Id<Item>,
    count: u32,
    restock: Option<u32>,
}

impl ContentKind for Shop {
    const NAME: &str = "shop";
}

impl Section for Shop {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        check.at_least("restock", self.restock, 1);
        check.within("stock", self.stock.len(), 0..=SHELVES.into());
        let Prices { asks, pays, change, asks_at_least, pays_at_least } = self.prices;
        if pays.saturating_add(change) > asks || pays_at_least > asks_at_least {
            check.fail("prices", "buying and selling back would make a profit: `asks` must cover `pays` and `change`");
        }
        for line in &self.stock {
            check.within("count", line.count, 0..=Stack::MAX);
            check.at_least("restock", line.restock.unwrap_or(1), 1);
            if self.stock.iter().filter(|other| other.item == line.item).count() > 1 {
                let id = check.content().id_text(line.item);
                check.fail(id, format!("`{id}` is listed twice"));
            }
        }
    }
}

impl Shop {
    /// What a player pays for each in turn of `item`, when the shop has `stock`.
    pub fn asks(
        &self,
        item: Id<Item>,
        stock: u32,
        content: &Content,
    ) -> impl Iterator<Item = u64> + use<> {
        self.prices.to_buy(value_of(item, content), self.usual(item), stock).take(stock as usize)
    }

    /// What a player gets for each in turn of `item`, if the shop takes it at all.
    pub fn pays(
        &self,
        item: Id<Item>,
        stock: u32,
        content: &Content,
    ) -> Option<impl Iterator<Item = u64> + use<>> {
        let is_wanted = self.buys_anything || self.line(item).is_some();
        (is_wanted && item != self.currency && Stack::new(item, 1).is_tradeable(content))
            .then(|| self.prices.to_sell(value_of(item, content), self.usual(item), stock))
    }

    fn line(&self, item: Id<Item>) -> Option<&Line> {
        self.stock.iter().find(|line| line.item == item)
    }

    pub(super) fn listed(&self) -> impl Iterator<Item = Id<Item>> {
        self.stock.iter().map(|line| line.item)
    }

    pub(super) fn usual(&self, item: Id<Item>) -> u32 {
        self.line(item).map_or(0, |line| line.count)
    }

    /// What it lists, even when sold out, and then whatever else it has.
    fn display(&self, shelves: &Container) -> Vec<Stack> {
        let listed = self.stock.iter().map(|line| Stack::new(line.item, shelves.count(line.item)));
        listed.chain(shelves.stacks().filter(|it| self.line(it.item).is_none())).collect()
    }
}

fn value_of(item: Id<Item>, content: &Content) -> u32 {
    content.get::<Item>(item).map_or(0, |item| item.value)
}

/// A shop's stock. No client sees this entity; customers are sent a [`ShopScreen`].
#[derive(Component, Serialize, Deserialize)]
#[require(EntityId, Private)]
struct Shelves {
    shop: Id<Shop>,
    goods: Container,
}
holds!(Shelves, goods);

#[derive(Resource, Default)]
struct ShelvesByShop(BTreeMap<Id<Shop>, Entity>);

/// A player who has a shop open.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ShopScreen {
    /// Which shop.
    pub shop: Id<Shop>,
    /// What it has. Something that is sold out has a count of 0.
    pub stock: Vec<Stack>,
}

/// Action: a deal at an open shop, of at most 10,000. It stops when stock, money or room runs out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ShopAction {
    /// Buys up to this many.
    Buy(Id<Item>, u32),
    /// Sells up to this many of what is in a slot.
    Sell(Held, u32),
}

/// Both the section `shop` of a shopkeeper and the effect `OpenShop`.
#[derive(Clone, Copy, Deserialize)]
#[serde(transparent)]
struct OpenShop(Id<Shop>);

impl OpenShop {
    fn screen(self) -> ShopScreen {
        // It is filled before the tick ends.
        ShopScreen { shop: self.0, stock: Vec::new() }
    }
}

impl Section for OpenShop {
    type Of = Blueprint;
}

impl Effect for OpenShop {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let screen = self.screen();
        plan.then(|player| player.open_screen(screen, None));
        Ok(())
    }
}

pub(super) fn plugin(app: &mut App) {
    let verb = Verb::new("items.open_shop", "Opens a shop.", |it| {
        it.section::<OpenShop>().map(|_| "Shop")
    });
    app.init_resource::<ShelvesByShop>()
        .declare_content::<Shop>("shops")
        .declare_fields::<Shop>()
        .declare_review("shops", super::review::review_shops)
        .declare_section::<OpenShop>("shop")
        .declare_effect::<OpenShop>("OpenShop")
        .declare_container::<Shelves>("items.shelves", Audience::Owner)
        .declare_screen::<ShopScreen>("items.shop_screen")
        .declare_verb(verb.priority(1), open)
        .declare_action("items.shop", "Buys or sells at an open shop.", deal)
        .declare_system(
            SystemSpec::once("items.stock_shops", "Gives each new or edited shop its usual stock.")
                .and_on_reload()
                .only_on(Role::Server)
                .requires(LOAD_CONTENT),
            stock_shops,
        )
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "items.restock",
                "Moves shops' stock toward the usual.",
            ),
            restock,
        )
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "items.show_stock",
                "Shows customers what their shop has.",
            )
            .priority(100)
            .skip_when_empty::<With<ShopScreen>>(),
            show_stock,
        );
}

fn stock_shops(world: &mut World) {
    let content = world.resource::<Content>().clone();
    let saved = world
        .query::<(Entity, &Shelves)>()
        .iter(world)
        .map(|(entity, it)| (it.shop, entity))
        .collect();
    world.insert_resource(ShelvesByShop(saved));
    for (id, shop) in content.iter::<Shop>() {
        let edit = world.get_resource::<Reloaded>().filter(|it| it.changes(id)).cloned();
        let (is_edited, before) =
            (edit.is_some(), edit.as_ref().and_then(|it| it.before().get::<Shop>(id)));
        let is_new = !world.resource::<ShelvesByShop>().0.contains_key(&id);
        let shelves = match world.resource::<ShelvesByShop>().0.get(&id) {
            Some(&shelves) if is_edited => shelves,
            Some(_) => continue,
            None => world.spawn(Shelves { shop: id, goods: Container::stacking(SHELVES) }).id(),
        };
        world.resource_mut::<ShelvesByShop>().0.insert(id, shelves);
        for line in &shop.stock {
            let held = world.get::<Shelves>(shelves).map_or(0, |it| it.goods.count(line.item));
            // An edit brings only what it adds, so what has sold out stays so.
            let had = before.map_or(if is_new { 0 } else { line.count }, |it| it.usual(line.item));
            deliver(
                world,
                shelves,
                Stack::new(line.item, line.count.saturating_sub(held.max(had))),
            );
        }
    }
}

/// Full shelves take nothing, and then nothing is made.
fn deliver(world: &mut World, shelves: Entity, stack: Stack) {
    _ = world.transact(|items| items.produce(RESTOCK, Shelves::of(shelves), stack));
}

fn restock(world: &mut World) {
    let (content, now) = (world.resource::<Content>().clone(), world.resource::<CurrentTick>().0);
    for (id, shelves) in world.resource::<ShelvesByShop>().0.clone() {
        let Some((shop, held)) = content.get::<Shop>(id).zip(world.get::<Shelves>(shelves)) else {
            continue;
        };
        for Stack { item, count, .. } in shop.display(&held.goods) {
            let period = shop.line(item).and_then(|line| line.restock).unwrap_or(shop.restock);
            let (one, is_due) = (Stack::new(item, 1), now.is_multiple_of(period.into()));
            if is_due && count < shop.usual(item) {
                deliver(world, shelves, one);
            } else if is_due && count > shop.usual(item) {
                _ = world.transact(|items| items.consume(RESTOCK, Shelves::of(shelves), one));
            }
        }
    }
}

fn show_stock(
    mut screens: Query<&mut ShopScreen>,
    shelves: Query<Ref<Shelves>>,
    by_shop: Res<ShelvesByShop>,
    content: Res<Content>,
) {
    for mut screen in &mut screens {
        if let Some(shelves) = by_shop.0.get(&screen.shop).and_then(|&it| shelves.get(it).ok())
            && (shelves.is_changed() || screen.is_changed() || content.is_changed())
            && let Some(shop) = content.get::<Shop>(screen.shop)
        {
            screen.stock = shop.display(&shelves.goods);
        }
    }
}

fn open(In(attempt): In<Attempt>, world: &mut World) -> Verdict<Progress> {
    let keeper = world.entity(attempt.target);
    let shop = world.resource::<Content>().of_entity::<OpenShop>(keeper);
    let (screen, anchor) = (shop.ok_or_else(Refusal::unavailable)?.screen(), keeper.get().copied());
    world.entity_mut(attempt.actor).open_screen(screen, anchor);
    Ok(Progress::Done)
}

fn deal(In(Request { player, action, .. }): In<Request<ShopAction>>, world: &mut World) -> Verdict {
    let id = world.get::<ShopScreen>(player).ok_or(Refusal::new("You are not at a shop."))?.shop;
    let content = world.resource::<Content>().clone();
    let shelves = world.resource::<ShelvesByShop>().0.get(&id).copied();
    let (shop, shelves) = content.get::<Shop>(id).zip(shelves).ok_or_else(Refusal::unavailable)?;
    let counter = Counter { shop, shelves: Shelves::of(shelves), bag: Inventory::of(player) };
    match action {
        ShopAction::Buy(_, 0) | ShopAction::Sell(_, 0) => {
            Err(Refusal::new("You must deal in at least one."))
        }
        ShopAction::Buy(item, count) => world.transact(|items| counter.buy(items, item, count)),
        ShopAction::Sell(held, count) => {
            let stack = held.confirm(world, player)?.with_count(count);
            world.transact(|items| counter.sell(items, stack))
        }
    }
}

struct Counter<'a> {
    shop: &'a Shop,
    shelves: Holder,
    bag: Holder,
}

/// How many of `prices`, up to `most`, stay within `budget`, and what those come to.
fn within_budget(prices: impl Iterator<Item = u64>, most: u32, budget: u32) -> (u32, u32) {
    let (mut count, mut total) = (0, 0);
    for price in prices.take(most.min(MOST_IN_A_DEAL) as usize) {
        match u32::try_from(price) {
            Ok(price) if price <= budget - total => (count, total) = (count + 1, total + price),
            _ => break,
        }
    }
    (count, total)
}

impl Counter<'_> {
    fn buy(&self, items: &mut Transaction, item: Id<Item>, wanted: u32) -> Verdict {
        let stock = items.view(self.shelves)?.count(item);
        if stock == 0 {
            return Err(Refusal::new("The shop has none of that."));
        }
        let purse = items.view(self.bag)?.count(self.shop.currency);
        // One is tried even with no room, since paying may free a slot.
        let room = items.room(self.bag, Stack::new(item, 1))?.max(1);
        let (count, cost) =
            within_budget(self.shop.asks(item, stock, items.content()), wanted.min(room), purse);
        if count == 0 {
            return Err(Refusal::new("You cannot afford that."));
        }
        items.consume(PAYMENT, self.bag, Stack::new(self.shop.currency, cost))?;
        items.transfer(self.shelves, self.bag, Stack::new(item, count), false)
    }

    fn sell(&self, items: &mut Transaction, offered: Stack) -> Verdict {
        let stock = items.view(self.shelves)?.count(offered.item);
        let prices = self.shop.pays(offered.item, stock, items.content());
        let prices = prices.ok_or(Refusal::new("The shop does not buy that."))?;
        let shelf_room = items.room(self.shelves, Stack::new(offered.item, 1))?;
        if shelf_room == 0 {
            return Err(Refusal::new("The shop has no room for that."));
        }
        let bag = items.view(self.bag)?;
        let most = offered.count.min(bag.count_like(offered)).min(shelf_room);
        let purse_room = Stack::MAX.saturating_sub(bag.count(self.shop.currency));
        let (count, pay) = within_budget(prices, most, purse_room);
        if count == 0 {
            return Err(Refusal::new("You cannot carry any more money."));
        }
        items.transfer(self.bag, self.shelves, offered.with_count(count), false)?;
        items.produce(PAYMENT, self.bag, Stack::new(self.shop.currency, pay))
    }
}
