//! What a bot does next. It knows no ids of any game, only what verbs are on offer.

use std::{
    collections::HashSet,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use tickrealm::{
    core::Dice,
    net::{LightClient, LightClientKit},
    prelude::*,
};

const OPEN_BANK: &str = "items.open_bank";
const TICKS_PER_CHORE: u32 = 30;
const LINES: [&str; 4] = [
    "Fine day for it.",
    "Has anyone seen my axe?",
    "Mind the goblins.",
    "Back to the bank, I think.",
];

pub(super) fn keep_what_is_needed(kit: LightClientKit) -> LightClientKit {
    let kit = kit
        .keeping::<Position>()
        .keeping::<FromBlueprint>()
        .keeping::<Name>()
        .keeping::<Mob>()
        .keeping::<Dying>()
        .keeping::<Spent>();
    kit.keeping::<Pile>()
        .keeping::<Inventory>()
        .keeping::<Bank>()
        .keeping::<BankScreen>()
        .keeping::<Trading>()
}

/// What all bots know.
pub(super) struct Lore {
    verbs: Verbs,
    prefix: String,
    started: Instant,
    tick: Duration,
    /// The mean number of ticks from one accepted action to the next.
    pace: f32,
    /// Each blueprint with each verb that it takes, once the content has come.
    offers: Option<HashSet<(Id<Blueprint>, &'static str)>>,
}

impl Lore {
    pub(super) fn new(client: &World, prefix: &str, pace: f32) -> Self {
        let verbs = client.get_resource().cloned().unwrap_or_default();
        Self {
            verbs,
            prefix: prefix.to_owned(),
            started: Instant::now(),
            tick: Clocks::default().tick(),
            pace,
            offers: None,
        }
    }

    pub(super) fn tick(&self) -> Duration {
        self.tick
    }

    pub(super) fn learn(&mut self, client: &LightClient) {
        self.tick = client.clocks().tick();
        self.offers.get_or_insert_with(|| {
            let (content, mut app, mut offers) = (client.content(), App::new(), HashSet::new());
            app.add_plugins((MinimalPlugins, CorePlugin::default()));
            for (id, _) in content.iter::<Blueprint>() {
                let target = app.world_mut().spawn(FromBlueprint(id)).id();
                let target = app.world().entity(target);
                offers.extend(
                    self.verbs
                        .offers(Encounter::new(target, target, content))
                        .iter()
                        .map(|it| (id, it.verb)),
                );
            }
            offers
        });
    }
}

#[derive(Clone, Copy)]
enum Chore {
    Walk,
    Fight,
    Gather,
    Bank,
    Trade,
    Litter,
}

pub(super) struct Brain {
    number: u32,
    dice: Dice,
    home: Option<Tile>,
    target: Option<EntityId>,
}

/// The kind of an action that was sent, and its serial.
type Sent = Option<(&'static str, u32)>;

/// One decision of one bot.
struct Turn<'a> {
    client: &'a mut LightClient,
    character: EntityId,
    at: Tile,
    lore: &'a Lore,
}

impl Brain {
    pub(super) fn new(number: u32) -> Self {
        Self { number, dice: Dice::new(number.into()), home: None, target: None }
    }

    pub(super) fn pause(&mut self, lore: &Lore) -> Duration {
        lore.tick.mul_f32(lore.pace) * self.dice.roll(60..=140) / 100
    }

    /// Bots go in pairs that keep one timetable, so that they can trade.
    fn chore(&self, lore: &Lore) -> Chore {
        use Chore::*;
        let pair = self.number / 2;
        let period =
            (lore.started.elapsed().div_duration_f64(lore.tick) as u32 + pair) / TICKS_PER_CHORE;
        let timetable = [Walk, Gather, Bank, Trade, Fight, Litter, Gather, Fight];
        timetable[(period + pair) as usize % timetable.len()]
    }

    pub(super) fn act(
        &mut self,
        client: &mut LightClient,
        character: EntityId,
        lore: &Lore,
    ) -> Sent {
        let at = client.get::<Position>(character).map_or(default(), Position::tile);
        let home = *self.home.get_or_insert(at);
        if client.get::<Dying>(character).is_some() {
            return None;
        }
        let mut turn = Turn { client, character, at, lore };
        let sent = match self.chore(lore) {
            _ if self.dice.chance(1, 12) => {
                turn.send("chat", Say(Channel::Nearby, (*self.dice.pick(&LINES)?).to_owned()))
            }
            Chore::Walk => None,
            Chore::Fight => self.go_at(&mut turn, "fight", ATTACK, |turn, id| {
                turn.client.get::<Mob>(id).is_some() && turn.client.get::<Dying>(id).is_none()
            }),
            Chore::Gather => self.go_at(&mut turn, "gather", GATHER, |turn, id| {
                turn.takes(id, GATHER) && turn.client.get::<Spent>(id).is_none()
            }),
            Chore::Bank => self.bank(&mut turn),
            Chore::Trade => self.trade(&mut turn, home),
            Chore::Litter if self.dice.chance(1, 3) => self
                .held(&turn)
                .and_then(|held| turn.send("drop", UseItem::new(held, "items.drop"))),
            Chore::Litter => self.go_at(&mut turn, "take", "items.take", |turn, id| {
                turn.client.get::<Pile>(id).is_some()
            }),
        };
        sent.or_else(|| {
            let centre = if at.distance(home) > 40 && at.floor == home.floor { home } else { at };
            turn.send("walk", Walk(centre.offset(self.dice.offset(14), self.dice.offset(14))))
        })
    }

    /// Keeps to its target while that fits, or else picks one of the nearest that do.
    fn go_at(
        &mut self,
        turn: &mut Turn,
        kind: &'static str,
        verb: &'static str,
        fits: impl Fn(&Turn, EntityId) -> bool,
    ) -> Sent {
        if !self.target.is_some_and(|id| fits(turn, id)) {
            let distance = |id| Some((turn.client.get::<Position>(id)?.distance(turn.at), id));
            let mut found: Vec<_> =
                turn.client.entities().filter(|&id| fits(turn, id)).filter_map(distance).collect();
            found.sort_unstable();
            self.target = self.dice.pick(&found[..found.len().min(4)]).map(|it| it.1);
        }
        turn.send(kind, Interact::new(verb, self.target?))
    }

    /// Something that it carries. The first two slots are likely its tools, which it keeps.
    fn held(&mut self, turn: &Turn) -> Option<Held> {
        let slots: Vec<_> = turn
            .client
            .get::<Inventory>(turn.character)?
            .iter()
            .filter(|&(slot, _)| slot >= 2)
            .collect();
        self.dice.pick(&slots).map(|&(slot, stack)| Held { slot, item: stack.item })
    }

    fn bank(&mut self, turn: &mut Turn) -> Sent {
        if turn.client.get::<BankScreen>(turn.character).is_none() {
            return self.go_at(turn, "bank", OPEN_BANK, |turn, id| turn.takes(id, OPEN_BANK));
        }
        let banked: Vec<_> = turn.client.get::<Bank>(turn.character)?.stacks().collect();
        let deposit = self
            .held(turn)
            .filter(|_| self.dice.chance(1, 2))
            .map(|held| BankAction::Deposit(held, 5));
        turn.send(
            "bank",
            deposit
                .or_else(|| Some(BankAction::Withdraw(self.dice.pick(&banked)?.with_count(2))))?,
        )
    }

    fn trade(&mut self, turn: &mut Turn, home: Tile) -> Sent {
        let Some(trade) = turn.client.get::<Trading>(turn.character) else {
            let partner = format!("{}{}", turn.lore.prefix, self.number ^ 1);
            let asked = self.go_at(turn, "trade", "items.ask_to_trade", |turn, id| {
                turn.client.get::<Name>(id).is_some_and(|it| it.as_str() == partner)
            });
            return asked.or_else(|| turn.send("walk", Walk(home)));
        };
        let may_offer = trade.offer.is_empty() && trade.step == tickrealm::items::TradeStep::Offer;
        let offer = self.held(turn).filter(|_| may_offer).map(|held| TradeAction::Offer(held, 2));
        turn.send("trade", offer.unwrap_or(TradeAction::Accept(trade.revision)))
    }
}

impl Turn<'_> {
    fn send(&mut self, kind: &'static str, action: impl serde::Serialize + 'static) -> Sent {
        self.client.act(&action).map(|serial| (kind, serial))
    }

    fn takes(&self, id: EntityId, verb: &'static str) -> bool {
        self.client
            .get::<FromBlueprint>(id)
            .zip(self.lore.offers.as_ref())
            .is_some_and(|(blueprint, offers)| offers.contains(&(blueprint.0, verb)))
    }
}
