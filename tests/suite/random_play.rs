//! Three players do whatever comes to mind, sensible or not, and no item is ever lost or doubled.

use std::{cell::RefCell, collections::BTreeSet};

use proptest::{
    collection::vec,
    prelude::any,
    test_runner::{Config, RngSeed, TestRunner},
};
use tickrealm::{core::Dice, items::audit};

use crate::support::*;

pub(crate) const MARKET: &str = r#"(
    settings: (
        items: (private_ticks: 4, loot_ticks: 25, dropped_ticks: 25, piles_per_tile: 3),
        login: (character: "pedlar"),
    ),
    players: {"pedlar": (
        name: "Pedlar", start: (0, 0), levels: {"hitpoints": 10, "prayer": 20},
        carries: [(item: "coins", count: 900), (item: "berry", count: 4), (item: "bread", count: 3),
                  (item: "rune", count: 40), (item: "sword"), (item: "keepsake")],
        wears: [(item: "bow"), (item: "arrow", count: 40)],
        banked: [(item: "coins", count: 2147483000), (item: "shield", count: 40), (item: "berry", count: 99)],
    )},
    mobs: {"troll": (name: "Troll", loot: "rat", levels: {"attack": 50}, combat: (health: 20, max_hit: 15, respawn: 5, leash: 2))},
    regions: {"alley": (name: "Alley", from: (-2, -3), to: (2, -2), player_combat: true)},
    legends: {"market": (tiles: {
        'B': (spawn: "booth"), 'S': (spawn: "stall"), 'C': (spawn: "stove"), '*': (spawn: "bush"), 'r': (spawn: "rat"), 'T': (spawn: "troll"),
    })},
    maps: {"market": (origin: (-2, -2), legend: "market", rows: [" B S ", "C   *", "     ", "r   T", "     "])},
)"#;

/// The only ways in which the rules let an item leave the world.
pub(crate) const LAWFUL: [&str; 7] =
    ["ammunition", "consumed", "expired", "recipe", "shop payment", "shop stock", "spell"];

#[test]
fn random_actions_never_lose_or_double_an_item() {
    let config = Config {
        cases: 6,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 20,
        failure_persistence: None,
        ..default()
    };
    let witnessed = RefCell::new(BTreeSet::new());

    // Each tick has a whim for each player.
    let outcome = TestRunner::new(config).run(&vec(any::<[u64; 3]>(), 350), |script| {
        play(&script, &mut witnessed.borrow_mut());
        Ok(())
    });
    outcome.unwrap_or_else(|error| panic!("{error}"));

    let deeds = [
        "traded",
        "banked",
        "withdrew",
        "dropped",
        "died",
        "buried",
        "refused",
        "gathering",
        "loot",
    ];
    let witnessed = witnessed.into_inner();
    let missing: Vec<_> =
        deeds.iter().chain(&LAWFUL).filter(|it| !witnessed.contains(**it)).collect();
    assert!(missing.is_empty(), "the players never got as far as {missing:?}");
}

fn play(script: &[[u64; 3]], witnessed: &mut BTreeSet<String>) {
    let (mut game, ada) = TestGame::start(MARKET);
    game.settings::<CombatSettings>().headstone_ticks = 30;
    game.settings::<CombatSettings>().in_combat_ticks = 4;
    let players = [ada, game.join("Bob"), game.join("Cy")];

    for whims in script {
        for (me, &whim) in players.into_iter().zip(whims) {
            follow_whim(&mut game, me, whim);
        }
        let before = players.map(|me| (me, game.seen::<Inventory>(me).clone()));
        game.tick();

        assert_eq!(audit(game.server()), [], "on tick {}", game.now().0);
        witnessed
            .extend(before.iter().flat_map(|(me, bag)| deeds(&game, *me, bag)).map(str::to_owned));
    }
    for (_, cause, flow) in game.server().resource::<Ledger>().iter() {
        assert!(flow.destroyed == 0 || LAWFUL.contains(&cause.name()), "{cause:?} destroyed items");
        witnessed.insert(cause.name().to_owned());
    }
}

/// Has a player in the market do what `whim` suggests, given what they see.
pub(crate) fn follow_whim(game: &mut TestGame, me: TestClient, whim: u64) {
    Whim { game, me, dice: Dice::new(whim) }.follow();
}

/// What the last tick showed of a player, who carried `before` until then.
fn deeds(game: &TestGame, me: TestClient, before: &Inventory) -> Vec<&'static str> {
    let was_told = |text: &str| game.messages::<Notice>(me).contains(&Notice(text.into()));
    let has_just_left_the_bag = |pile: &EntityRef| {
        let stack = pile.get::<Pile>().and_then(Pile::stack).unwrap();
        pile.get() == Some(game.seen::<Position>(me))
            && before.count_like(stack)
                == game.seen::<Inventory>(me).count_like(stack) + stack.count
    };
    let deeds = [
        ("traded", was_told("The trade is done.") && game.seen::<Inventory>(me) != before),
        ("banked", game.seen::<Bank>(me).stacks().count() > 3),
        ("withdrew", game.carried(me, "shield") > 0),
        ("dropped", game.in_view::<Pile>(me).iter().any(has_just_left_the_bag)),
        ("died", was_told("You have died.")),
        ("buried", was_told("A headstone holds what you lost.")),
        ("refused", was_told("You no longer have that.")),
    ];
    deeds.into_iter().filter_map(|(deed, happened)| happened.then_some(deed)).collect()
}

/// What one player does in one tick. It mostly suits the moment, so that long chains of actions come about.
struct Whim<'a> {
    game: &'a mut TestGame,
    me: TestClient,
    dice: Dice,
}

impl Whim<'_> {
    fn follow(&mut self) {
        let character = self.game.replica(self.me);
        let is_occupied = character.get::<Focus>().is_some_and(|it| it.0.is_some())
            || character.contains::<OpenScreen>();

        if self.dice.chance(1, 8) {
            match self.dice.roll(0..=3) {
                0 => self.change_offer(),
                1 => self.bank(),
                2 => self.shop(),
                _ => self.anything(),
            }
        } else if character.contains::<Trading>() {
            self.change_offer();
        } else if character.contains::<BankScreen>() && self.dice.chance(3, 4) {
            self.bank();
        } else if character.contains::<ShopScreen>() && self.dice.chance(3, 4) {
            self.shop();
        } else if character.contains::<RecipeMenu>() {
            self.send(|it| Make(it.game.id("jam"), it.count()));
        } else if let Some(suitor) = self.suitor() {
            self.send(|_| Interact::new("items.ask_to_trade", suitor));
        } else if !is_occupied || self.dice.chance(1, 5) {
            self.anything();
        }
    }

    fn anything(&mut self) {
        match self.dice.roll(0..=16) {
            0 => self.send(|it| Walk(tile(it.dice.offset(3), it.dice.offset(3)))),
            1..=3 => self.send(|it| {
                let verb = it.pick(&["items.drop", "items.equip", "combat.consume", "nonsense"]);
                UseItem::new(it.held(), verb)
            }),
            4 => self.send(|it| {
                Unequip(it.pick(&[
                    EquipmentSlot::Weapon,
                    EquipmentSlot::Shield,
                    EquipmentSlot::Ammunition,
                ]))
            }),
            5 => self.send(|it| SwapSlots { from: it.held(), to: it.count() as usize }),
            6 => self.send(|it| UseItemOn::new(it.held(), UseTarget::Entity(it.target::<Prop>()))),
            7 | 12 => {
                self.send(|it| CombatAction::Cast(it.pick(&[None, Some(Id::from_index(0))])));
                self.send(|it| Interact::new(ATTACK, it.target::<Combatant>()));
            }
            8 => {
                self.send(|it| SetPrayer(Id::from_index(it.dice.roll(0..=2)), it.dice.chance(1, 2)))
            }
            9 | 13 => {
                self.send(|it| Interact::new("items.ask_to_trade", it.target::<RemotePlayer>()))
            }
            10 => self.send(|it| Interact::new("combat.recover", it.target::<Headstone>())),
            11 => self.send(|it| Interact::new("items.take", it.target::<Pile>())),
            _ => self.send(|it| {
                let (verb, object) = it.pick(&[
                    ("items.open_bank", "booth"),
                    ("items.open_shop", "stall"),
                    ("skills.use_station", "stove"),
                    (GATHER, "bush"),
                ]);
                Interact::new(verb, it.game.nearest(it.me, object).unwrap())
            }),
        }
    }

    /// Whoever has just asked to trade.
    fn suitor(&self) -> Option<EntityId> {
        let name = self.game.last_notice(self.me).strip_suffix(" would like to trade with you.")?;
        let others = self.game.in_view::<RemotePlayer>(self.me);
        others.iter().find(|it| it.get::<Name>().unwrap().as_str() == name)?.get().copied()
    }

    fn change_offer(&mut self) {
        let revision = self.game.replica(self.me).get::<Trading>().map_or(0, |it| it.revision);
        self.send(|it| match it.dice.roll(0..=9) {
            0..=2 => TradeAction::Offer(it.held(), it.count()),
            3 => TradeAction::Retract(it.stack()),
            _ => TradeAction::Accept(revision),
        });
    }

    fn bank(&mut self) {
        self.send(|it| match it.dice.roll(0..=15) {
            0 => BankAction::DepositCarried,
            1 => BankAction::DepositWorn,
            2 => BankAction::MoveToTab(it.stack().item, it.count() as u8),
            3..=6 => BankAction::Deposit(it.held(), it.count()),
            _ => BankAction::Withdraw(it.stack()),
        });
    }

    fn shop(&mut self) {
        self.send(|it| match it.dice.chance(1, 2) {
            true => ShopAction::Buy(it.stack().item, it.count()),
            false => ShopAction::Sell(it.held(), it.count()),
        });
    }

    /// Now and then it is sent twice, as by a double click.
    fn send<A: Serialize + Clone + Send + 'static>(&mut self, choose: impl FnOnce(&mut Self) -> A) {
        let action = choose(self);
        if self.dice.chance(1, 6) {
            self.game.act(self.me, action.clone());
        }
        self.game.act(self.me, action);
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *self.dice.pick(choices).unwrap()
    }

    fn count(&mut self) -> u32 {
        self.pick(&[0, 1, 1, 2, 5, 27, 29, 1_431_655_766, Stack::MAX, u32::MAX])
    }

    fn stack(&mut self) -> Stack {
        let item = self.pick(&["coins", "shield", "berry", "bread", "sword", "arrow", ""]);
        let item = self.game.server().resource::<Content>().id(item);
        let item = item.unwrap_or(Id::from_index(u32::MAX));
        Stack { item, count: self.count(), noted: self.dice.chance(1, 3) }
    }

    fn held(&mut self) -> InventoryItem {
        let carried = self.game.seen::<Inventory>(self.me).iter();
        let mut choices: Vec<_> =
            carried.map(|(slot, it)| InventoryItem { slot, item: it.item }).collect();
        choices.push(InventoryItem { slot: self.count() as usize, item: self.stack().item });
        self.pick(&choices)
    }

    fn target<C: Component>(&mut self) -> EntityId {
        let in_view = self.game.in_view::<C>(self.me);
        self.dice.pick(&in_view).and_then(|it| it.get().copied()).unwrap_or_default()
    }
}
