//! What a walkthrough can say, and how a player does it.

use tickrealm::mechanics::GroundWarning;

use super::{Adventurer, diary::Diary};
use crate::support::*;

/// 200 words a minute.
const WORDS_PER_TICK: usize = 2;
/// How long a player takes to find what to click next: nearly two seconds.
const DECIDING_TICKS: usize = 3;
const MAX_ROUNDS: u32 = 60;
/// What is eaten in a fight, best first.
const FOOD: [&str; 8] = [
    "cooked_trout",
    "cooked_pork",
    "cooked_perch",
    "bread",
    "cooked_beef",
    "cooked_chicken",
    "cooked_minnow",
    "turnip",
];

/// One decision of the player's. Things are named by their blueprints, and the nearest in view is taken.
#[derive(Debug, Deserialize)]
pub(super) enum Step {
    /// Runs to within two tiles of an `x` and a `z`. In an instance they are those of the original map.
    Go(i32, i32),
    /// Talks to someone, gives these answers, and reads on to the end.
    Talk(String, Vec<String>),
    /// Uses a verb on a thing, and waits until that is over.
    Use(String, String),
    /// Uses a verb on a carried item.
    UseItem(String, String),
    /// Uses one carried item on another.
    Combine(String, String),
    /// Uses a carried item on the nearest thing of a blueprint but so many.
    UseOn(String, String, usize),
    /// From a resource, gathers so many more of an item.
    Gather(String, String, u32),
    /// From the open menu, makes a recipe so many times.
    Make(String, u32),
    /// Fights a mob to the end. It eats when hurt, and steps out of marked ground.
    Kill(String),
    /// The same, opening with an ability.
    KillWith(String, String),
    /// Picks up those of these items that lie within a few tiles.
    Loot(Vec<String>),
    /// At the open shop, buys so many.
    Buy(String, u32),
    /// At the open shop, sells all of these.
    Sell(Vec<String>),
    /// At the open bank, deposits all of these.
    Deposit(Vec<String>),
    Spell(Option<String>),
    Pray(String, bool),
    /// Picks one of the weapon's styles, from 0.
    Style(u8),
    /// In the house, places furniture so many tiles east and north of the player.
    Furnish(String, i32, i32),
    Close,
    /// Repeats steps for as long as a quest is at the stage with this number, from 1.
    During(String, usize, Vec<Step>),
    /// Repeats steps for as long as an item is carried.
    WhileCarrying(String, Vec<Step>),
}

impl Step {
    /// Returns for how many ticks the player was reading or deciding.
    pub(super) fn take(&self, ada: &mut Adventurer) -> u64 {
        let me = ada.me;
        match self {
            Self::During(quest, stage, steps) => repeat(ada, steps, |game| {
                let progress =
                    game.replica(me).get::<Journal>().and_then(|it| it.progress(game.id(quest)));
                game.quest(me, quest) == QuestStatus::InProgress
                    && progress.is_some_and(|it| it.stage + 1 == *stage)
            }),
            Self::WhileCarrying(item, steps) => {
                repeat(ada, steps, |game| game.carried(me, item) > 0)
            }
            _ => {
                // Shown if the step fails.
                eprintln!(
                    "{:>6} {self:?}, with {} health at {:?}",
                    super::diary::time(ada.game.now().0),
                    ada.game.health(me),
                    ada.game.at(me)
                );
                let unread =
                    std::mem::take(&mut ada.game.client_mut(me).resource_mut::<Diary>().unread);
                pause(ada, unread) + self.act(ada)
            }
        }
    }

    fn act(&self, ada: &mut Adventurer) -> u64 {
        let me = ada.me;
        match self {
            Self::Talk(speaker, answers) => return talk(ada, speaker, answers),
            &Self::Go(x, z) => {
                let here = ada.game.at(me);
                let content = ada.game.client(me).resource::<Content>();
                ada.go_near(Plot::translate(
                    tile(x, z).on_floor(Plot::original(here, content).floor),
                    here,
                    content,
                ));
            }
            Self::Use(verb, thing) => {
                ada.interact(verb.clone().leak(), thing);
                settle(ada);
            }
            Self::UseItem(verb, item) => ada.game.use_item(me, verb.clone().leak(), item),
            Self::Combine(item, other) => {
                ada.game.send(me, ada.game.item_on_item(me, item, other));
                settle(ada);
            }
            Self::UseOn(item, thing, passed_over) => {
                let (here, wanted) = (ada.game.at(me), FromBlueprint(ada.game.id(thing)));
                let mut things = ada.game.in_view::<FromBlueprint>(me);
                things.retain(|it| it.get() == Some(&wanted));
                things.sort_by_key(|it| it.get::<Position>().unwrap().distance(here));
                let target = UseTarget::Entity(*things[*passed_over].get().unwrap());
                ada.game.send(me, UseItemOn::new(ada.game.held(me, item), target));
                settle(ada);
            }
            Self::Gather(node, item, count) => ada.gather(node, item, *count),
            Self::Make(recipe, count) => {
                ada.game.send(me, Make(ada.game.id(recipe), *count));
                ada.wait(200, |game, me| !game.has::<OpenScreen>(me));
            }
            Self::Kill(mob) => fight(ada, mob, None),
            Self::KillWith(ability, mob) => fight(ada, mob, Some(ability)),
            Self::Loot(items) => items.iter().for_each(|item| loot(ada, item)),
            Self::Buy(item, count) => {
                let wanted = ada.game.carried(me, item) + count;
                ada.game.send(me, ShopAction::Buy(ada.game.id(item), *count));
                ada.wait(1, |game, me| game.carried(me, item) == wanted);
            }
            Self::Sell(items) => with_each(ada, items, |held| ShopAction::Sell(held, Stack::MAX)),
            Self::Deposit(items) => {
                with_each(ada, items, |held| BankAction::Deposit(held, Stack::MAX))
            }
            Self::Spell(spell) => {
                ada.game.send(me, CombatAction::Cast(spell.as_ref().map(|it| ada.game.id(it))))
            }
            Self::Pray(prayer, is_on) => ada.game.send(me, SetPrayer(ada.game.id(prayer), *is_on)),
            &Self::Style(style) => ada.game.send(me, CombatAction::Style(style)),
            Self::Furnish(item, east, north) => {
                let place = ada.game.at(me).offset(*east, *north);
                ada.game.send(me, HouseAction::Place(ada.game.held(me, item), place, Edge::South));
            }
            Self::Close => ada.game.send(me, CloseScreen),
            Self::During(..) | Self::WhileCarrying(..) => unreachable!("`take` repeats these"),
        }
        0
    }
}

fn repeat(ada: &mut Adventurer, steps: &[Step], goes_on: impl Fn(&TestGame) -> bool) -> u64 {
    let mut idle = 0;
    for step in (0..MAX_ROUNDS).flat_map(|_| steps.iter().enumerate()) {
        if step.0 == 0 && !goes_on(&ada.game) {
            return idle;
        }
        idle += step.1.take(ada);
    }
    panic!("it goes on without end: {}", ada.game.last_notice(ada.me));
}

/// Nobody stands and reads while they are being hit.
fn pause(ada: &mut Adventurer, words: usize) -> u64 {
    let ticks =
        if ada.game.has::<InCombat>(ada.me) { 1 } else { DECIDING_TICKS + words / WORDS_PER_TICK };
    ada.game.ticks(ticks as u32);
    ticks as u64
}

/// Waits until the character has arrived and finished, or a screen is open.
fn settle(ada: &mut Adventurer) {
    ada.wait(200, |game, me| {
        let is_idle = game.on_server::<Intent>(game.id_of(me)) == Some(&Intent::Idle);
        (is_idle && !game.has::<tickrealm::mechanics::Casting>(me)) || game.has::<OpenScreen>(me)
    });
}

fn talk(ada: &mut Adventurer, speaker: &str, answers: &[String]) -> u64 {
    ada.talk(speaker, &[]);
    let (me, mut answers, mut idle) = (ada.me, answers.iter(), 0);
    while let Some(Conversation { text, responses, serial, .. }) =
        ada.game.replica(me).get().cloned()
    {
        idle += pause(ada, responses.iter().chain([&text]).map(|it| it.split(' ').count()).sum());
        match if responses.is_empty() { None } else { Some(answers.next()) } {
            None => ada.game.send(me, Respond::new(serial, 0)),
            Some(Some(answer)) => ada.game.send(me, ada.game.response(me, answer)),
            Some(None) => ada.game.send(me, CloseScreen),
        }
    }
    assert_eq!(answers.next(), None, "the conversation ended early");
    idle
}

fn with_each<A: Serialize + Send + 'static>(
    ada: &mut Adventurer,
    items: &[String],
    action: fn(InventoryItem) -> A,
) {
    for item in items {
        if ada.game.carried(ada.me, item) > 0 {
            ada.game.send(ada.me, action(ada.game.held(ada.me, item)));
            ada.game.tick();
        }
    }
}

fn loot(ada: &mut Adventurer, item: &str) {
    let me = ada.me;
    for pile in ada.game.piles(me, item) {
        if ada.game.sees::<Position>(me, pile).is_some_and(|it| it.distance(ada.game.at(me)) <= 8) {
            ada.game.interact(me, "items.take", pile);
            settle(ada);
        }
    }
}

/// The nearest tile that no warning covers, if one covers the player.
fn escape(game: &TestGame, me: TestClient) -> Option<Tile> {
    let (here, warnings) = (game.at(me), game.in_view::<GroundWarning>(me));
    let is_marked = |tile: Tile| {
        warnings.iter().any(|it| {
            it.get::<Position>().unwrap().distance(tile)
                <= it.get::<GroundWarning>().unwrap().radius.into()
        })
    };
    let collision = game.client(me).resource::<Collision>();
    let is_safe = |&tile: &Tile| {
        !is_marked(tile) && collision.is_walkable(tile) && collision.sees(here.into(), tile.into())
    };
    Area::around(here, 4)
        .tiles()
        .filter(is_safe)
        .min_by_key(|it| it.distance(here))
        .filter(|_| is_marked(here))
}

fn fight(ada: &mut Adventurer, mob: &str, opening: Option<&str>) {
    let (mob, me) = (ada.find(mob), ada.me);
    let game = &mut ada.game;
    match opening {
        Some(ability) => game.cast_on(me, ability, mob),
        None => game.interact(me, ATTACK, mob),
    }
    for _ in 0..1_000 {
        assert!(!game.has::<Dying>(me), "the fight was lost");
        if game.sees::<Dying>(me, mob).is_some() || game.sees::<Mob>(me, mob).is_none() {
            return ada.wait(10, |game, me| game.sees::<Mob>(me, mob).is_none());
        }
        let food = FOOD.iter().find(|it| game.carried(me, it) > 0);
        if let Some(safe) = escape(game, me) {
            game.send(me, Walk(safe));
        } else if let Some(food) =
            food.filter(|_| 2 * game.health(me) <= game.seen::<Health>(me).max)
        {
            game.use_item(me, "combat.consume", food);
        } else if game.seen::<Focus>(me).0 != Some(mob)
            && game.in_view::<GroundWarning>(me).is_empty()
        {
            game.interact(me, ATTACK, mob);
        } else {
            game.tick();
        }
    }
    panic!("the fight did not end: {}", game.last_notice(me));
}
