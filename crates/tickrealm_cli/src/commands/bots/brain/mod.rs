//! Chooses a bot's next action. It uses no game's content ids, only the verbs that entities offer.

mod together;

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

const TICKS_PER_ACTIVITY: u32 = 30;
const CHAT_LINES: [&str; 4] = [
    "Fine day for it.",
    "Has anyone seen my axe?",
    "Mind the goblins.",
    "Back to the bank, I think.",
];

pub(super) fn keep_needed_components(kit: LightClientKit) -> LightClientKit {
    let kit = kit
        .keeping::<Position>()
        .keeping::<FromBlueprint>()
        .keeping::<Name>()
        .keeping::<Mob>()
        .keeping::<Dying>()
        .keeping::<Depleted>();
    together::keep_needed_components(kit)
        .keeping::<Pile>()
        .keeping::<Inventory>()
        .keeping::<Bank>()
        .keeping::<BankScreen>()
        .keeping::<Trading>()
}

/// What all bots share: the game's timing, and which verbs each blueprint offers.
pub(super) struct SharedKnowledge {
    verbs: Verbs,
    prefix: String,
    started: Instant,
    tick: Duration,
    /// The mean number of ticks from one accepted action to the next.
    pace: f32,
    /// What bots do in turn. If it is empty, they do everything.
    chosen: Vec<Activity>,
    /// Every pair of a blueprint and a verb that it offers. `None` until the content has arrived.
    offers: Option<HashSet<(Id<Blueprint>, &'static str)>>,
}

impl SharedKnowledge {
    pub(super) fn new(client: &World, prefix: &str, pace: f32, chosen: &[Activity]) -> Self {
        let verbs = client.get_resource().cloned().unwrap_or_default();
        Self {
            verbs,
            prefix: prefix.to_owned(),
            started: Instant::now(),
            tick: Clocks::default().tick(),
            pace,
            chosen: chosen.to_vec(),
            offers: None,
        }
    }

    pub(super) fn tick(&self) -> Duration {
        self.tick
    }

    pub(super) fn update_from(&mut self, client: &LightClient) {
        self.tick = client.clocks().tick();
        self.offers.get_or_insert_with(|| {
            let (content, mut app, mut offers) = (client.content(), App::new(), HashSet::new());
            app.add_plugins((MinimalPlugins, CorePlugin::default()));
            for (id, _) in content.iter::<Blueprint>() {
                let target = app.world_mut().spawn(FromBlueprint(id)).id();
                let target = app.world().entity(target);
                offers.extend(
                    self.verbs
                        .offers(VerbContext::new(target, target, content))
                        .iter()
                        .map(|it| (id, it.verb)),
                );
            }
            offers
        });
    }
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Activity {
    Walk,
    Fight,
    Gather,
    Bank,
    Trade,
    DropAndTake,
    Party,
    Dungeon,
    House,
    Duel,
    Guild,
    Mail,
    Market,
    Leaderboard,
}

pub(super) struct Brain {
    number: u32,
    dice: Dice,
    home: Option<Tile>,
    target: Option<EntityId>,
}

/// The kind and serial number of the action that was sent, if one was.
type Sent = Option<(&'static str, u32)>;

/// What one bot needs while it chooses one action.
struct Decision<'a> {
    client: &'a mut LightClient,
    character: EntityId,
    at: Tile,
    knowledge: &'a SharedKnowledge,
}

impl Brain {
    pub(super) fn new(number: u32) -> Self {
        Self { number, dice: Dice::new(number.into()), home: None, target: None }
    }

    pub(super) fn next_delay(&mut self, knowledge: &SharedKnowledge) -> Duration {
        knowledge.tick.mul_f32(knowledge.pace) * self.dice.roll(60..=140) / 100
    }

    /// Bots are paired, and both of a pair follow the same timetable so that they can trade.
    fn activity(&self, knowledge: &SharedKnowledge) -> Activity {
        use Activity::*;
        let pair = self.number / 2;
        let period = (knowledge.started.elapsed().div_duration_f64(knowledge.tick) as u32 + pair)
            / TICKS_PER_ACTIVITY;
        let turn = (period + pair) as usize;
        let together = [Market, Party, Mail, Duel, Guild, House, Dungeon, Leaderboard];
        let together = together[(turn / 9 + pair as usize) % together.len()];
        let usual = [Walk, Gather, Bank, Trade, Fight, DropAndTake, Gather, Fight, together];
        let timetable = if knowledge.chosen.is_empty() { &usual[..] } else { &knowledge.chosen };
        timetable[turn % timetable.len()]
    }

    pub(super) fn act(
        &mut self,
        client: &mut LightClient,
        character: EntityId,
        knowledge: &SharedKnowledge,
    ) -> Sent {
        let at = client.get::<Position>(character).map_or(default(), Position::tile);
        let (home, activity) = (*self.home.get_or_insert(at), self.activity(knowledge));
        if client.get::<Dying>(character).is_some() {
            return None;
        }
        let mut decision = Decision { client, character, at, knowledge };
        if let Some(sent) = self.wind_up(&mut decision, activity) {
            return Some(sent);
        }
        let sent = match activity {
            _ if self.dice.chance(1, 12) => decision
                .send("chat", Say(Channel::Nearby, (*self.dice.pick(&CHAT_LINES)?).to_owned())),
            Activity::Walk => None,
            Activity::Fight => self.fight(&mut decision),
            Activity::Gather => {
                self.interact_with_nearby(&mut decision, "gather", GATHER, |decision, id| {
                    decision.offers_verb(id, GATHER)
                        && decision.client.get::<Depleted>(id).is_none()
                })
            }
            Activity::Bank => self.bank(&mut decision),
            Activity::Trade => self.trade(&mut decision, home),
            Activity::DropAndTake if self.dice.chance(1, 3) => self
                .pick_carried_item(&decision)
                .and_then(|held| decision.send("drop", UseItem::new(held, "items.drop"))),
            Activity::DropAndTake => {
                self.interact_with_nearby(&mut decision, "take", "items.take", |decision, id| {
                    decision.client.get::<Pile>(id).is_some()
                })
            }
            Activity::Party => self.party(&mut decision),
            Activity::Dungeon => self.dungeon(&mut decision),
            Activity::House => self.house(&mut decision),
            Activity::Duel => self.duel(&mut decision, home),
            Activity::Guild => self.guild(&mut decision),
            Activity::Mail => self.mail(&mut decision),
            Activity::Market => self.market(&mut decision),
            Activity::Leaderboard => self.leaderboard(&mut decision),
        };
        sent.or_else(|| {
            let centre = if at.distance(home) > 40 && at.floor == home.floor { home } else { at };
            decision.send("walk", Walk(centre.offset(self.dice.offset(14), self.dice.offset(14))))
        })
    }

    /// Uses `verb` on the current target while that still `fits`, or else on one of the nearest entities that do.
    fn interact_with_nearby(
        &mut self,
        decision: &mut Decision,
        kind: &'static str,
        verb: &'static str,
        fits: impl Fn(&Decision, EntityId) -> bool,
    ) -> Sent {
        if !self.target.is_some_and(|id| fits(decision, id)) {
            let distance =
                |id| Some((decision.client.get::<Position>(id)?.distance(decision.at), id));
            let mut found: Vec<_> = decision
                .client
                .entities()
                .filter(|&id| fits(decision, id))
                .filter_map(distance)
                // That is the distance to another floor.
                .filter(|it| it.0 != u32::MAX)
                .collect();
            found.sort_unstable();
            self.target = self.dice.pick(&found[..found.len().min(4)]).map(|it| it.1);
        }
        decision.send(kind, Interact::new(verb, self.target?))
    }

    fn use_nearby(
        &mut self,
        decision: &mut Decision,
        kind: &'static str,
        verb: &'static str,
    ) -> Sent {
        self.interact_with_nearby(decision, kind, verb, |decision, id| {
            decision.offers_verb(id, verb)
        })
    }

    fn fight(&mut self, decision: &mut Decision) -> Sent {
        self.interact_with_nearby(decision, "fight", ATTACK, |decision, id| {
            decision.client.get::<Mob>(id).is_some() && decision.client.get::<Dying>(id).is_none()
        })
    }

    fn partner(&self, decision: &Decision) -> String {
        format!("{}{}", decision.knowledge.prefix, self.number ^ 1)
    }

    /// A random item from the inventory. It skips the first two slots, which likely hold the bot's tools.
    fn pick_carried_item(&mut self, decision: &Decision) -> Option<InventoryItem> {
        let slots: Vec<_> = decision
            .client
            .get::<Inventory>(decision.character)?
            .iter()
            .filter(|&(slot, _)| slot >= 2)
            .collect();
        self.dice.pick(&slots).map(|&(slot, stack)| InventoryItem { slot, item: stack.item })
    }

    fn bank(&mut self, decision: &mut Decision) -> Sent {
        if decision.client.get::<BankScreen>(decision.character).is_none() {
            return self.use_nearby(decision, "bank", "items.open_bank");
        }
        let banked: Vec<_> = decision.client.get::<Bank>(decision.character)?.stacks().collect();
        let deposit = self
            .pick_carried_item(decision)
            .filter(|_| self.dice.chance(1, 2))
            .map(|held| BankAction::Deposit(held, 5));
        decision.send(
            "bank",
            deposit
                .or_else(|| Some(BankAction::Withdraw(self.dice.pick(&banked)?.with_count(2))))?,
        )
    }

    fn trade(&mut self, decision: &mut Decision, home: Tile) -> Sent {
        let Some(trade) = decision.client.get::<Trading>(decision.character) else {
            let partner = self.partner(decision);
            let asked = self.interact_with_nearby(
                decision,
                "trade",
                "items.ask_to_trade",
                |decision, id| {
                    decision.client.get::<Name>(id).is_some_and(|it| it.as_str() == partner)
                },
            );
            return asked.or_else(|| decision.send("walk", Walk(home)));
        };
        let may_offer = trade.offer.is_empty() && trade.step == tickrealm::items::TradeStep::Offer;
        let offer = self
            .pick_carried_item(decision)
            .filter(|_| may_offer)
            .map(|held| TradeAction::Offer(held, 2));
        decision.send("trade", offer.unwrap_or(TradeAction::Accept(trade.revision)))
    }
}

impl Decision<'_> {
    /// The `C` of the bot's own character.
    fn own<C: Component + serde::de::DeserializeOwned>(&self) -> Option<C> {
        self.client.get(self.character)
    }

    fn send(&mut self, kind: &'static str, action: impl serde::Serialize + 'static) -> Sent {
        self.client.act(&action).map(|serial| (kind, serial))
    }

    fn offers_verb(&self, id: EntityId, verb: &'static str) -> bool {
        self.client
            .get::<FromBlueprint>(id)
            .zip(self.knowledge.offers.as_ref())
            .is_some_and(|(blueprint, offers)| offers.contains(&(blueprint.0, verb)))
    }
}
