//! What bots do in parties, dungeons, houses, duels and guilds, and with mail, the market and leaderboards.

use tickrealm::{net::LightClientKit, prelude::*, social::*};

use super::{Activity, Brain, Decision, Sent};

/// A bot with more than this cancels one.
const MOST_ORDERS: usize = 4;
/// All bots offer prices from here, so that many of their orders meet.
const PRICES: std::ops::RangeInclusive<u32> = 1..=4;

pub(super) fn keep_needed_components(kit: LightClientKit) -> LightClientKit {
    kit.keeping::<InInstance>()
        .keeping::<DungeonView>()
        .keeping::<PartyView>()
        .keeping::<HouseView>()
        .keeping::<HouseStorage>()
        .keeping::<HouseStorageScreen>()
        .keeping::<DuelView>()
        .keeping::<DuelScreen>()
        .keeping::<Dueling>()
        .keeping::<GuildView>()
        .keeping::<GuildBankScreen>()
        .keeping::<MailScreen>()
        .keeping::<MarketScreen>()
        .keeping::<LeaderboardsView>()
}

impl Brain {
    fn leads(&self) -> bool {
        self.number.is_multiple_of(2)
    }

    /// Gets out of what an earlier activity has left the bot in. It may be refused, so it is not tried every time.
    pub(super) fn wind_up(&mut self, decision: &mut Decision, activity: Activity) -> Sent {
        let belongs_inside = match activity {
            Activity::House => decision.own::<HouseView>().is_some_and(|it| it.is_home),
            Activity::Dungeon => decision.own::<DungeonView>().is_some(),
            Activity::Duel => decision.own::<Dueling>().is_some(),
            _ => false,
        };
        let is_inside = decision.own::<InInstance>().is_some();
        let is_in_party = decision.own::<PartyView>().is_some_and(|it| !it.members.is_empty());
        match activity {
            _ if belongs_inside => None,
            _ if !(is_inside || is_in_party) || self.dice.chance(1, 2) => None,
            _ if decision.own::<Dueling>().is_some() => decision.send("duel", DuelAction::Forfeit),
            _ if is_inside => decision.send("instance", LeaveInstance),
            Activity::Party | Activity::Dungeon | Activity::Fight => None,
            _ => decision.send("party", PartyAction::Leave),
        }
    }

    /// Sends nothing once the bot is in a party.
    fn join_party(&mut self, decision: &mut Decision) -> Sent {
        let view = decision.own::<PartyView>().filter(|it| it.members.is_empty())?;
        let action = match view.invitations.into_iter().next() {
            Some(leader) => PartyAction::Accept(leader),
            None if self.leads() && self.dice.chance(1, 2) => {
                PartyAction::Invite(self.partner(decision))
            }
            None => return None,
        };
        decision.send("party", action)
    }

    pub(super) fn party(&mut self, decision: &mut Decision) -> Sent {
        if decision.own::<PartyView>()?.members.is_empty() {
            self.join_party(decision)
        } else if self.dice.chance(1, 6) {
            decision.send("party", Say(Channel::Group("party".into()), "This way.".into()))
        } else {
            self.fight(decision)
        }
    }

    pub(super) fn dungeon(&mut self, decision: &mut Decision) -> Sent {
        if decision.own::<InInstance>().is_some() {
            return self.fight(decision);
        }
        self.join_party(decision)
            .or_else(|| self.use_nearby(decision, "dungeon", "social.enter_dungeon"))
    }

    pub(super) fn house(&mut self, decision: &mut Decision) -> Sent {
        let (view, held) = (decision.own::<HouseView>()?, self.pick_carried_item(decision));
        let stored: Vec<_> =
            decision.own::<HouseStorage>().iter().flat_map(|it| it.stacks()).collect();
        let action = match self.dice.roll(0..=5) {
            0 => return None,
            _ if !view.is_home => HouseAction::Enter,
            _ if decision.own::<HouseStorageScreen>().is_none() => HouseAction::OpenStorage,
            1 | 2 => HouseAction::Store(held?, 3),
            _ => HouseAction::Take(self.dice.pick(&stored)?.item, 3),
        };
        decision.send("house", action)
    }

    pub(super) fn duel(&mut self, decision: &mut Decision, home: Tile) -> Sent {
        decision.own::<DuelView>()?;
        let action = match (decision.own::<Dueling>(), decision.own::<DuelScreen>()) {
            (Some(_), _) if self.dice.chance(1, 8) => DuelAction::Forfeit,
            (Some(duel), _) => return decision.send("duel", Interact::new(ATTACK, duel.opponent)),
            (_, Some(terms)) => match self.pick_carried_item(decision) {
                Some(held) if terms.stake.is_empty() && self.dice.chance(2, 3) => {
                    DuelAction::Stake(held, 2)
                }
                _ => DuelAction::Accept(terms.revision),
            },
            _ if self.dice.chance(1, 3) => return decision.send("walk", Walk(home)),
            _ => DuelAction::Challenge(self.partner(decision)),
        };
        decision.send("duel", action)
    }

    pub(super) fn guild(&mut self, decision: &mut Decision) -> Sent {
        let view = decision.own::<GuildView>().filter(|_| self.dice.chance(2, 3))?;
        let action = match (
            view.guild,
            view.invitations.into_iter().next(),
            decision.own::<GuildBankScreen>(),
        ) {
            (None, Some(invitation), _) => GuildAction::Join(invitation.guild),
            (None, ..) if self.leads() => {
                let tag: String =
                    (0..4).map(|_| char::from(b'A' + self.dice.roll(0..=25) as u8)).collect();
                GuildAction::Found(format!("The {tag} Bots"), tag)
            }
            (None, ..) => return None,
            (Some(guild), ..) if guild.members.len() == 1 && self.dice.chance(1, 4) => {
                GuildAction::Invite(self.partner(decision))
            }
            _ if self.dice.chance(1, 8) => {
                return decision
                    .send("guild", Say(Channel::Group("guild".into()), "Anyone about?".into()));
            }
            (.., None) => return self.use_nearby(decision, "guild", "social.open_guild_bank"),
            (.., Some(bank)) => match self.dice.pick(&bank.goods.iter().collect::<Vec<_>>()) {
                Some((stack, _)) if self.dice.chance(1, 2) => GuildAction::Withdraw(stack.item, 3),
                _ => GuildAction::Deposit(self.pick_carried_item(decision)?, 3),
            },
        };
        decision.send("guild", action)
    }

    pub(super) fn mail(&mut self, decision: &mut Decision) -> Sent {
        let Some(screen) = decision.own::<MailScreen>() else {
            return self.use_nearby(decision, "mail", "social.open_mail");
        };
        let action = match self.dice.pick(&screen.letters) {
            Some(letter) if letter.goods.is_empty() => MailAction::Delete(letter.number),
            Some(letter) => MailAction::Take(letter.number),
            None => MailAction::Send {
                to: self.partner(decision),
                text: "For you.".into(),
                items: self.pick_carried_item(decision).map(|it| (it, 2)).into_iter().collect(),
            },
        };
        decision.send("mail", action)
    }

    pub(super) fn market(&mut self, decision: &mut Decision) -> Sent {
        let Some(screen) = decision.own::<MarketScreen>() else {
            return self.use_nearby(decision, "market", "social.open_market");
        };
        let (count, price) = (self.dice.roll(1..=3), self.dice.roll(PRICES));
        let action = match (
            screen.orders.iter().find(|it| !it.to_collect.is_empty()),
            self.dice.pick(&screen.found),
        ) {
            (Some(order), _) => MarketAction::Collect(order.number),
            _ if screen.orders.len() > MOST_ORDERS => MarketAction::Cancel(screen.orders[0].number),
            (_, Some(listing)) if self.dice.chance(1, 2) => {
                MarketAction::Buy(listing.item, count, price)
            }
            _ => match self.pick_carried_item(decision).filter(|_| self.dice.chance(5, 6)) {
                Some(held) => MarketAction::Sell(held.item, count, price),
                None => MarketAction::Search(String::new()),
            },
        };
        decision.send("market", action)
    }

    pub(super) fn leaderboard(&mut self, decision: &mut Decision) -> Sent {
        decision.own::<LeaderboardsView>().filter(|_| self.dice.chance(1, 3))?;
        let named = decision.client.content().iter::<Leaderboard>().map(|it| Board::Named(it.0));
        let boards: Vec<_> = named.chain([Board::TotalLevel]).collect();
        decision.send("leaderboard", ShowLeaderboard(*self.dice.pick(&boards)?))
    }
}
