use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{LOAD_CONTENT, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{
    Holder, Prices, UniqueItem, UniqueItemKey, aimed::announcement, container::holds, prelude::*,
};

/// Each unit is priced separately, so this limit bounds the work of one purchase or sale.
const MAX_UNITS_PER_DEAL: u32 = 10_000;
const STOCK_SLOTS: u16 = 200;
const SALE: Cause = Cause::new("shop");
const PAYMENT: Cause = Cause::new("shop payment");
const RESTOCK: Cause = Cause::new("shop stock");

/// The definition of a shop. All players share its stock.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Shop {
    /// What players see it called.
    pub name: String,
    /// The item that it uses as money.
    pub currency: Id<Item>,
    /// How its prices follow its stock.
    #[serde(default)]
    pub prices: Prices,
    /// Whether it also buys tradeable items that are not in `stock`.
    #[serde(default)]
    pub buys_anything: bool,
    /// Every this many ticks, the stock of each item moves by 1 toward its usual `count`. Default 100.
    #[serde(default = "default_restock")]
    pub restock: u32,
    /// What it sells: up to 200 entries, each for a different item. All players in a world share the stock.
    stock: Vec<StockEntry>,
}

fn default_restock() -> u32 {
    100
}

/// One item that a shop sells.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct StockEntry {
    /// Which item.
    item: Id<Item>,
    /// How many the shop usually has. It may be 0.
    count: u32,
    /// Replaces the shop's `restock` for this item. At least 1.
    restock: Option<u32>,
}

impl ContentKind for Shop {
    const NAME: &str = "shop";
}

impl Section for Shop {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        check.translatable(&self.name);
        check.at_least("restock", self.restock, 1);
        check.within("stock", self.stock.len(), 0..=STOCK_SLOTS.into());
        let Prices { asks, pays, change, asks_at_least, pays_at_least } = self.prices;
        if pays.saturating_add(change) > asks || pays_at_least > asks_at_least {
            check.fail("prices", "buying and selling back would make a profit: `asks` must cover `pays` and `change`");
        }
        for entry in &self.stock {
            check.within("count", entry.count, 0..=Stack::MAX);
            check.at_least("restock", entry.restock.unwrap_or(1), 1);
            if self.stock.iter().filter(|other| other.item == entry.item).count() > 1 {
                let id = check.content().id_text(entry.item);
                check.fail(id, format!("`{id}` is listed twice"));
            }
        }
    }
}

impl Shop {
    /// The price of each successive unit of `item` that a player buys, when the shop has `stock`.
    pub fn asks(
        &self,
        item: Id<Item>,
        stock: u32,
        content: &Content,
    ) -> impl Iterator<Item = u64> + use<> {
        self.prices
            .to_buy(value_of(item, content), self.usual_stock(item), stock)
            .take(stock as usize)
    }

    /// The payment for each successive unit of `item` that a player sells, or `None` if the shop does not buy it.
    pub fn pays(
        &self,
        item: Id<Item>,
        stock: u32,
        content: &Content,
    ) -> Option<impl Iterator<Item = u64> + use<>> {
        let is_wanted = self.buys_anything || self.entry(item).is_some();
        (is_wanted && item != self.currency && Stack::new(item, 1).is_tradeable(content))
            .then(|| self.prices.to_sell(value_of(item, content), self.usual_stock(item), stock))
    }

    fn entry(&self, item: Id<Item>) -> Option<&StockEntry> {
        self.stock.iter().find(|entry| entry.item == item)
    }

    pub(super) fn listed(&self) -> impl Iterator<Item = Id<Item>> {
        self.stock.iter().map(|entry| entry.item)
    }

    pub(super) fn usual_stock(&self, item: Id<Item>) -> u32 {
        self.entry(item).map_or(0, |entry| entry.count)
    }

    /// The shop's listed items, even if sold out, followed by any others that it has.
    fn visible_stock(&self, shop_stock: &Container) -> Vec<Stack> {
        let listed =
            self.stock.iter().map(|entry| Stack::new(entry.item, shop_stock.count(entry.item)));
        let mut all: Vec<_> = listed.collect();
        for stack in shop_stock.stacks() {
            if all.iter().all(|it| it.item != stack.item) {
                all.push(stack.with_count(shop_stock.count(stack.item)));
            }
        }
        all
    }
}

fn value_of(item: Id<Item>, content: &Content) -> u32 {
    content.get::<Item>(item).map_or(0, |item| item.value)
}

/// A shop's stock. No client sees this entity; customers are sent a [`ShopScreen`].
#[derive(Component, Serialize, Deserialize)]
#[require(EntityId, Private)]
struct ShopStock {
    shop: Id<Shop>,
    goods: Container,
}
holds!(ShopStock, goods, const PLACE: Option<&'static str> = Some("shop"););

#[derive(Resource, Default)]
struct StockByShop(BTreeMap<Id<Shop>, Entity>);

/// A player who has a shop open.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[non_exhaustive]
pub struct ShopScreen {
    /// Which shop.
    pub shop: Id<Shop>,
    /// What it has. Something that is sold out has a count of 0.
    pub stock: Vec<Stack>,
    /// Those of them that have data, and are bought one by one.
    #[serde(default)]
    pub unique: Vec<UniqueItem>,
}

impl ShopScreen {
    /// How many of `item` it has, with data or without. Prices go by this.
    pub fn count(&self, item: Id<Item>) -> u32 {
        self.stock.iter().find(|it| it.item == item).map_or(0, |it| it.count)
    }

    /// What is for sale: a line for the items of each kind that have no data, and one for each item that has.
    pub fn lines(&self) -> impl Iterator<Item = (Stack, Option<&UniqueItem>)> {
        self.stock.iter().flat_map(|&stack| {
            let unique: Vec<_> = self.unique.iter().filter(|it| it.item == stack.item).collect();
            let plain = stack.with_count(stack.count.saturating_sub(unique.len() as u32));
            let plain = (plain.count > 0 || unique.is_empty()).then_some((plain, None));
            plain.into_iter().chain(unique.into_iter().map(|it| (it.stack(), Some(it))))
        })
    }
}

/// Action: buy or sell up to 10,000 items at an open shop. It stops when stock, money or room runs out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ShopAction {
    /// Buys up to this many that have no data.
    Buy(Id<Item>, u32),
    /// Sells up to this many of what is in a slot.
    Sell(InventoryItem, u32),
    /// Buys an item that has data.
    BuyUnique(UniqueItemKey),
}

/// Opens a shop for the player. A blueprint with `shop: "bakery"` does so when it is used, and the effect is written
/// `OpenShop("bakery")`.
#[derive(Clone, Copy, Deserialize)]
#[serde(transparent)]
struct OpenShop(Id<Shop>);

impl OpenShop {
    fn screen(self) -> ShopScreen {
        // `show_stock` fills in the stock before the tick ends.
        ShopScreen { shop: self.0, stock: Vec::new(), unique: Vec::new() }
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
    app.init_resource::<StockByShop>()
        .declare_content::<Shop>("shops")
        .declare_fields::<Shop>()
        .declare_review("shops", super::review::review_shops)
        .declare_section::<OpenShop>("shop")
        .declare_effect::<OpenShop>("OpenShop")
        .declare_container::<ShopStock>("items.shelves", Audience::Owner)
        .declare_screen::<ShopScreen>("items.shop_screen")
        // Event `buy`: the subject bought from a shop.
        .declare_event("buy", &["item", "count"])
        // Event `sell`: the subject sold to a shop.
        .declare_event("sell", &["item", "count"])
        .declare_verb(verb.priority(1), open)
        .declare_action("items.shop", "Buys or sells at an open shop.", handle_shop_action)
        .declare_system(
            SystemSpec::once("items.stock_shops", "Gives each new or edited shop its usual stock.")
                .in_stage(LaunchStage::Setup)
                .and_on_reload()
                .only_on(Role::Server)
                .requires(LOAD_CONTENT),
            stock_shops,
        )
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "items.restock",
                "Moves each shop's stock toward its usual counts.",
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
        .query::<(Entity, &ShopStock)>()
        .iter(world)
        .map(|(entity, it)| (it.shop, entity))
        .collect();
    world.insert_resource(StockByShop(saved));
    for (id, shop) in content.iter::<Shop>() {
        let edit = world.get_resource::<Reloaded>().filter(|it| it.changes(id)).cloned();
        let (is_edited, before) =
            (edit.is_some(), edit.as_ref().and_then(|it| it.before().get::<Shop>(id)));
        let is_new = !world.resource::<StockByShop>().0.contains_key(&id);
        let shop_stock = match world.resource::<StockByShop>().0.get(&id) {
            Some(&shop_stock) if is_edited => shop_stock,
            Some(_) => continue,
            None => {
                world.spawn(ShopStock { shop: id, goods: Container::stacking(STOCK_SLOTS) }).id()
            }
        };
        world.resource_mut::<StockByShop>().0.insert(id, shop_stock);
        for entry in &shop.stock {
            let held =
                world.get::<ShopStock>(shop_stock).map_or(0, |it| it.goods.count(entry.item));
            // A content edit adds only the increase in the usual count, so what has sold out stays sold out.
            let had = before
                .map_or(if is_new { 0 } else { entry.count }, |it| it.usual_stock(entry.item));
            add_stock(
                world,
                shop_stock,
                Stack::new(entry.item, entry.count.saturating_sub(held.max(had))),
            );
        }
    }
}

/// If the shop has no room, nothing is created.
fn add_stock(world: &mut World, shop_stock: Entity, stack: Stack) {
    _ = world.transact(|items| items.produce(RESTOCK, ShopStock::of(shop_stock), stack));
}

/// What players have brought in with data of its own goes first, so that it does not take the place of the usual stock.
fn remove_one(world: &mut World, shop_stock: Holder, item: Id<Item>) {
    _ = world.transact(|items| {
        let unique = items.view(shop_stock)?.unique_items().find(|it| it.1.item == item);
        let one = match unique {
            Some((slot, _)) => items.take_slot(shop_stock, slot, 1)?,
            None => items.take(shop_stock, Stack::new(item, 1))?,
        };
        items.destroy(RESTOCK, one);
        Ok(())
    });
}

fn restock(world: &mut World) {
    let (content, now) = (world.resource::<Content>().clone(), world.resource::<CurrentTick>().0);
    for (id, shop_stock) in world.resource::<StockByShop>().0.clone() {
        let Some((shop, held)) = content.get::<Shop>(id).zip(world.get::<ShopStock>(shop_stock))
        else {
            continue;
        };
        for Stack { item, count, .. } in shop.visible_stock(&held.goods) {
            let period = shop.entry(item).and_then(|entry| entry.restock).unwrap_or(shop.restock);
            let (one, is_due) = (Stack::new(item, 1), now.is_multiple_of(period.into()));
            if is_due && count < shop.usual_stock(item) {
                add_stock(world, shop_stock, one);
            } else if is_due && count > shop.usual_stock(item) {
                remove_one(world, ShopStock::of(shop_stock), item);
            }
        }
    }
}

fn show_stock(
    mut screens: Query<&mut ShopScreen>,
    shop_stock: Query<Ref<ShopStock>>,
    by_shop: Res<StockByShop>,
    content: Res<Content>,
) {
    for mut screen in &mut screens {
        if let Some(shop_stock) =
            by_shop.0.get(&screen.shop).and_then(|&it| shop_stock.get(it).ok())
            && (shop_stock.is_changed() || screen.is_changed() || content.is_changed())
            && let Some(shop) = content.get::<Shop>(screen.shop)
        {
            screen.stock = shop.visible_stock(&shop_stock.goods);
            screen.unique = shop_stock.goods.unique_items().map(|it| it.1).collect();
        }
    }
}

fn open(
    In(attempt): In<Attempt>,
    mut commands: Commands,
    keepers: Query<(&FromBlueprint, Option<&EntityId>)>,
    content: Res<Content>,
) -> Verdict<Progress> {
    let (blueprint, anchor) = keepers.get(attempt.target).map_err(|_| Refusal::unavailable())?;
    let shop = content.get::<OpenShop>(blueprint.0).ok_or_else(Refusal::unavailable)?;
    commands.entity(attempt.actor).open_screen(shop.screen(), anchor.copied());
    Ok(Progress::Done)
}

fn handle_shop_action(
    In(Request { player, action, .. }): In<Request<ShopAction>>,
    mut items: ItemTransactions,
    mut commands: Commands,
    customers: Query<(&ShopScreen, Option<&Inventory>)>,
    by_shop: Res<StockByShop>,
    content: Res<Content>,
) -> Verdict {
    let (screen, inventory) =
        customers.get(player).map_err(|_| Refusal::new("You are not at a shop."))?;
    let shop_stock = by_shop.0.get(&screen.shop).copied();
    let (shop, shop_stock) =
        content.get::<Shop>(screen.shop).zip(shop_stock).ok_or_else(Refusal::unavailable)?;
    let shop_deal =
        ShopDeal { shop, shop_stock: ShopStock::of(shop_stock), bag: Inventory::of(player) };
    let (event, stack) = match action {
        ShopAction::Buy(_, 0) | ShopAction::Sell(_, 0) => {
            return Err(Refusal::new("You must deal in at least one."));
        }
        ShopAction::Buy(item, count) => {
            ("buy", items.transact_for(SALE, |items| shop_deal.buy(items, item, count, None))?)
        }
        ShopAction::BuyUnique(key) => (
            "buy",
            items.transact_for(SALE, |items| {
                let slot = key.find_in(items.view(shop_deal.shop_stock)?)?;
                shop_deal.buy(items, key.item(), 1, Some(slot))
            })?,
        ),
        ShopAction::Sell(held, count) => {
            let stack = held.confirm_in(inventory)?.with_count(count);
            let unique = inventory.and_then(|it| it.data(held.slot)).map(|_| held.slot);
            ("sell", items.transact_for(SALE, |items| shop_deal.sell(items, stack, unique))?)
        }
    };
    commands.queue(announcement(player, event, stack));
    Ok(())
}

struct ShopDeal<'a> {
    shop: &'a Shop,
    shop_stock: Holder,
    bag: Holder,
}

/// How many units, up to `most`, can be had at `prices` within `budget`, and their total price.
fn within_budget(prices: impl Iterator<Item = u64>, most: u32, budget: u32) -> (u32, u32) {
    let (mut count, mut total) = (0, 0);
    for price in prices.take(most.min(MAX_UNITS_PER_DEAL) as usize) {
        match u32::try_from(price) {
            Ok(price) if price <= budget - total => (count, total) = (count + 1, total + price),
            _ => break,
        }
    }
    (count, total)
}

impl ShopDeal<'_> {
    /// Buys the item with data that is in the slot `unique`, or else only items with none. Returns what was bought.
    fn buy(
        &self,
        items: &mut Transaction,
        item: Id<Item>,
        wanted: u32,
        unique: Option<usize>,
    ) -> Verdict<Stack> {
        let shelves = items.view(self.shop_stock)?;
        let stock = shelves.count(item);
        let wanted =
            if unique.is_some() { 1 } else { wanted.min(shelves.count_plain(Stack::new(item, 1))) };
        if wanted == 0 {
            return Err(Refusal::new("The shop has none of that."));
        }
        let money = items.view(self.bag)?.count(self.shop.currency);
        // One is tried even with no room, since paying may free a slot.
        let room = items.room(self.bag, Stack::new(item, 1))?.max(1);
        let (count, cost) =
            within_budget(self.shop.asks(item, stock, items.content()), wanted.min(room), money);
        if count == 0 {
            return Err(Refusal::new("You cannot afford that."));
        }
        items.consume(PAYMENT, self.bag, Stack::new(self.shop.currency, cost))?;
        hand_over(items, [self.shop_stock, self.bag], Stack::new(item, count), unique)
    }

    /// Like [`buy`](Self::buy), the other way.
    fn sell(
        &self,
        items: &mut Transaction,
        offered: Stack,
        unique: Option<usize>,
    ) -> Verdict<Stack> {
        let stock = items.view(self.shop_stock)?.count(offered.item);
        let prices = self.shop.pays(offered.item, stock, items.content());
        let prices = prices.ok_or(Refusal::new("The shop does not buy that."))?;
        let stock_room = items.room(self.shop_stock, Stack::new(offered.item, 1))?;
        if stock_room == 0 {
            return Err(Refusal::new("The shop has no room for that."));
        }
        let bag = items.view(self.bag)?;
        let most = if unique.is_some() {
            1
        } else {
            offered.count.min(bag.count_plain(offered)).min(stock_room)
        };
        let money_room = Stack::MAX.saturating_sub(bag.count(self.shop.currency));
        let (count, pay) = within_budget(prices, most, money_room);
        if count == 0 {
            return Err(Refusal::new("You cannot carry any more money."));
        }
        let sold =
            hand_over(items, [self.bag, self.shop_stock], offered.with_count(count), unique)?;
        items.produce(PAYMENT, self.bag, Stack::new(self.shop.currency, pay)).map(|()| sold)
    }
}

fn hand_over(
    items: &mut Transaction,
    [from, to]: [Holder; 2],
    stack: Stack,
    unique: Option<usize>,
) -> Verdict<Stack> {
    match unique {
        Some(slot) => items.transfer_slot(from, slot, to)?,
        None => items.transfer(from, to, stack, false)?,
    }
    Ok(stack)
}
