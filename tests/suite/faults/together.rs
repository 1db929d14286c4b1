//! Three worlds, whose players hop, send parcels and mail, and use the market, guild banks, duels and instances.

use tickrealm::social::*;

use super::*;
use crate::together::{OPEN_GUILD_BANK, OPEN_MAIL, OPEN_MARKET, TOWN};

/// All turn to the same thing for this many ticks, so that they meet.
const TICKS_PER_TOPIC: u64 = 45;
const GOODS: [&str; 3] = ["rune", "berry", "bread"];

const EXTRAS: &str = r#"(
    abilities: {
        "to_ada": (name: "A", on_bar: [], then: [SendParcel(to: "'Ada'", item: "coins", count: 3, taken: true)]),
        "to_bob": (name: "B", on_bar: [], then: [SendParcel(to: "'Bob'", item: "rune", taken: true)]),
        "to_nobody": (name: "C", on_bar: [], then: [SendParcel(to: "'Zed'", item: "coins", taken: true)]),
        "burrow": (name: "D", on_bar: [], then: [EnterInstance("cave")]),
    },
    triggers: {
        "withdrew": (on: Event("guild_withdraw"), then: [Tell("You withdrew from the guild.")]),
        "left": (on: Event("instance_leave"), then: [Tell("You left an instance.")]),
        "wages": (every: 20, when: [Is("carried.rune < 20")], then: [GiveItem(item: "rune", count: 20), GiveItem(item: "coins", count: 99)]),
    },
)"#;

pub(super) const TOGETHER: Scenario = Scenario {
    worlds: &["main", "east", "west"],
    content: || field(MARKET).with_file("town.ron", TOWN).with_file("extras.ron", EXTRAS),
    whim: |game, me, whim, now| {
        Whim { game, me, dice: Dice::new(whim) }.follow(now / TICKS_PER_TOPIC)
    },
    planted: |_| {},
};

struct Whim<'a> {
    game: &'a mut TestGame,
    me: TestClient,
    dice: Dice,
}

impl Whim<'_> {
    fn follow(&mut self, topic: u64) {
        let is_inside = self.game.has::<InInstance>(self.me);
        match topic % 6 {
            _ if self.game.has::<Dueling>(self.me) || self.game.has::<DuelScreen>(self.me) => {
                self.duel()
            }
            _ if self.dice.chance(1, 60) => {
                self.send(|it| Hop(it.pick(&["main", "main", "main", "east", "west"]).to_owned()))
            }
            0 => self.instance(is_inside),
            _ if is_inside => self.send(|_| LeaveInstance),
            _ if self.dice.chance(1, 25) => {
                follow_whim(self.game, self.me, self.dice.roll(0..=u32::MAX).into())
            }
            1 => self.post(),
            2 => self.market(),
            3 => self.guild(),
            4 => self.duel(),
            _ if self.dice.chance(1, 2) => self.market(),
            _ => self.guild(),
        }
    }

    fn instance(&mut self, is_inside: bool) {
        match self.dice.roll(0..=9) {
            0 if !is_inside => self.send(|_| HouseAction::Enter),
            _ if !is_inside => self.cast("burrow"),
            0 | 1 => self.send(|_| LeaveInstance),
            2 => self.send(|it| UseItem::new(it.held(), "items.drop")),
            3 => self.send(|_| HouseAction::OpenStorage),
            4 => self.send(|it| HouseAction::Store(it.held(), it.count())),
            _ => {}
        }
    }

    fn post(&mut self) {
        let screen = self.own::<MailScreen>();
        match (self.dice.roll(0..=5), screen.as_ref().and_then(|it| it.letters.first())) {
            (0, _) => {
                let deed = self.pick(&["to_ada", "to_bob", "to_nobody"]);
                self.cast(deed);
            }
            _ if screen.is_none() => self.open(OPEN_MAIL, "post_box"),
            (1, Some(letter)) => self.send(|_| MailAction::Delete(letter.number)),
            (2 | 3, Some(letter)) => self.send(|_| MailAction::Take(letter.number)),
            _ => self.send(|it| MailAction::Send {
                to: it.name(),
                text: String::new(),
                items: vec![(it.held(), it.count())],
            }),
        }
    }

    fn market(&mut self) {
        let Some(screen) = self.own::<MarketScreen>() else {
            return self.open(OPEN_MARKET, "exchange");
        };
        let order = self.dice.pick(&screen.orders).map(|it| it.number);
        self.send(|it| match (it.dice.roll(0..=6), order) {
            (0 | 1, Some(order)) => MarketAction::Cancel(order),
            (2, Some(order)) => MarketAction::Collect(order),
            (3 | 4, _) => MarketAction::Buy(it.item(), it.count(), it.dice.roll(10..=13)),
            _ => MarketAction::Sell(it.item(), it.count(), it.dice.roll(8..=11)),
        });
    }

    fn guild(&mut self) {
        let view = self.own::<GuildView>().unwrap_or_default();
        if view.guild.is_some() && !self.game.has::<GuildBankScreen>(self.me) {
            return self.open(OPEN_GUILD_BANK, "guild_chest");
        }
        self.send(|it| match (view.invitations.first(), it.dice.roll(0..=11)) {
            (Some(invitation), _) => GuildAction::Join(invitation.guild.clone()),
            _ if view.guild.is_none() => GuildAction::Found("Owls".into(), "OWL".into()),
            (_, 0 | 1) => GuildAction::Invite(it.name()),
            (_, 2) => GuildAction::SetRank(
                it.name(),
                it.game.id(it.dice.pick(&["officer", "chief"]).unwrap()),
            ),
            (_, 3..=6) => GuildAction::Deposit(it.held(), it.count()),
            _ => GuildAction::Withdraw(it.item(), it.count()),
        });
    }

    fn duel(&mut self) {
        match (self.own::<Dueling>(), self.own::<DuelScreen>()) {
            (Some(_), _) if self.dice.chance(1, 15) => self.send(|_| DuelAction::Forfeit),
            (Some(duel), _) => self.send(|_| Interact::new(ATTACK, duel.opponent)),
            (_, Some(terms)) if terms.stake.is_empty() => {
                self.send(|it| DuelAction::Stake(it.held(), it.count()))
            }
            (_, Some(terms)) => self.send(|_| DuelAction::Accept(terms.revision)),
            _ => self.send(|it| {
                DuelAction::Challenge(
                    it.own::<DuelView>().and_then(|it| it.challenger).unwrap_or_else(|| it.name()),
                )
            }),
        }
    }

    fn open(&mut self, verb: &'static str, blueprint: &str) {
        self.send(|it| Interact::new(verb, it.game.nearest(it.me, blueprint).unwrap_or_default()));
    }

    fn cast(&mut self, ability: &str) {
        self.send(|it| it.game.ability(ability, AbilityTarget::None));
    }

    /// Now and then it is sent twice, as by a double click.
    fn send<A: Serialize + Clone + Send + 'static>(&mut self, choose: impl FnOnce(&mut Self) -> A) {
        let action = choose(self);
        (0..=u32::from(self.dice.chance(1, 6)))
            .for_each(|_| self.game.act(self.me, action.clone()));
    }

    fn own<C: Component + Clone>(&self) -> Option<C> {
        self.game.replica(self.me).get().cloned()
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *self.dice.pick(choices).unwrap()
    }

    fn name(&mut self) -> String {
        self.pick(&PLAYERS).to_owned()
    }

    fn count(&mut self) -> u32 {
        self.pick(&[0, 1, 1, 2, 2, 3, 5, u32::MAX])
    }

    fn item(&mut self) -> Id<Item> {
        let id = if self.dice.chance(2, 3) { GOODS[0] } else { self.pick(&GOODS) };
        self.game.id(id)
    }

    fn held(&mut self) -> InventoryItem {
        let (item, bag) = (self.item(), self.game.seen::<Inventory>(self.me));
        InventoryItem { slot: bag.iter().find(|it| it.1.item == item).map_or(0, |it| it.0), item }
    }
}

#[test]
fn no_fault_changes_the_total_of_any_item_across_three_worlds() {
    let wanted = [
        "crashes before a delivery was committed",
        "crashes before a task was committed",
        "crashes before an answer was taken",
        "duels won",
        "fenced worlds",
        "hops",
        "instances left",
        "letters",
        "lost replies",
        "messages between worlds",
        "orders filled",
        "parcels",
        "stakes returned after a crash",
        "ticks with a failed write",
        "withdrawals from a guild's bank",
    ];
    run(TOGETHER, 4_800, &wanted);
}
