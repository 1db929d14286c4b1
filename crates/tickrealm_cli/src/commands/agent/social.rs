//! The offers of parties, instances, houses, duels, guilds, mail, the market, leaderboards and moderators' notices.
//!
//! Where an action needs a name, a text or a price, its offer has an example that the agent replaces.

use bevy::prelude::*;
use serde::Serialize;
use serde_json::Value;
use tickrealm::{
    items::{UniqueItem, UniqueItemKey},
    online::{AccountNotices, AnswerNotice},
    prelude::*,
    social::*,
};

use super::view::{offer, unique_name};

const NAME: &str = "NAME";

struct Offers<'a> {
    world: &'a World,
    content: &'a Content,
    me: EntityRef<'a>,
    all: Vec<Value>,
}

impl<'a> Offers<'a> {
    fn new(world: &'a World, me: EntityRef<'a>) -> Self {
        Self { world, content: world.resource(), me, all: Vec::new() }
    }

    fn add(&mut self, label: impl AsRef<str>, action: impl Serialize + 'static) {
        self.all.push(offer(self.world, label.as_ref(), action));
    }

    fn notices(&mut self, notices: &AccountNotices) {
        if notices.warning.is_some() {
            self.add("Acknowledge the moderator's warning", AnswerNotice::Acknowledge);
        }
        if notices.must_rename {
            self.add("Choose a new name", AnswerNotice::ChooseName(NAME.to_owned()));
        }
    }

    fn is_me(&self, name: &str) -> bool {
        self.me.get::<Name>().is_some_and(|it| it.as_str() == name)
    }

    fn name_of(&self, item: Id<Item>) -> &'a str {
        Item::name_of(item, self.content)
    }

    fn withdrawals<'b, A: Serialize + 'static>(
        &mut self,
        goods: impl Iterator<Item = (Stack, Option<&'b ItemData>)>,
        plain: fn(Id<Item>, u32) -> A,
        unique: fn(UniqueItemKey) -> A,
    ) {
        for (Stack { item, count, .. }, data) in goods {
            let name = unique_name(self.content, item, data.unwrap_or(&default()));
            let key = data.map(|it| UniqueItem { item, data: it.clone() }.key());
            self.add(format!("Withdraw {name}"), key.map_or(plain(item, count), unique));
        }
    }

    fn party(&mut self, view: &PartyView) {
        for name in &view.invitations {
            self.add(format!("Join the party of {name}"), PartyAction::Accept(name.clone()));
            self.add(format!("Decline the party of {name}"), PartyAction::Decline(name.clone()));
        }
        let leads = view.members.first().is_none_or(|it| self.is_me(&it.name));
        if leads {
            self.add("Invite to a party", PartyAction::Invite(NAME.into()));
        }
        for PartyMember { name, .. } in view.members.iter().skip(1).filter(|_| leads) {
            self.add(format!("Kick {name} from the party"), PartyAction::Kick(name.clone()));
            self.add(format!("Let {name} lead the party"), PartyAction::Promote(name.clone()));
        }
        if !view.members.is_empty() {
            self.add("Talk to the party", Say(Channel::Group("party".into()), "TEXT".into()));
            self.add("Leave the party", PartyAction::Leave);
        }
    }

    fn house(&mut self, view: &HouseView) {
        if !view.is_home {
            self.add("Go to your house", HouseAction::Enter);
            return self.add("Visit a house", HouseAction::Visit(NAME.into()));
        }
        self.add("Open the house's storage", HouseAction::OpenStorage);
        self.add("Add a guest", HouseAction::AddGuest(NAME.into()));
        self.add("Let everyone in", HouseAction::SetAccess(HouseAccess::Everyone));
        self.add("Let only guests in", HouseAction::SetAccess(HouseAccess::Guests));
        if let Some(house) = self.me.get::<House>() {
            for name in &house.guests {
                self.add(
                    format!("Remove the guest {name}"),
                    HouseAction::RemoveGuest(name.clone()),
                );
            }
            for (slot, stack) in house.container().iter() {
                self.add(format!("Turn {}", self.name_of(stack.item)), HouseAction::Turn(slot));
                self.add(
                    format!("Pick up {}", self.name_of(stack.item)),
                    HouseAction::Remove(slot),
                );
            }
        }
        if let Some(storage) =
            self.me.get::<HouseStorageScreen>().and(self.me.get::<HouseStorage>())
        {
            let goods = storage.iter().map(|(slot, stack)| (stack, storage.data(slot)));
            self.withdrawals(goods, HouseAction::Take, HouseAction::TakeUnique);
        }
    }

    fn duel(&mut self, view: &DuelView) {
        if self.me.contains::<Dueling>() {
            return self.add("Give up the duel", DuelAction::Forfeit);
        }
        let Some(terms) = self.me.get::<DuelScreen>() else {
            return match &view.challenger {
                Some(name) => {
                    self.add(format!("Duel with {name}"), DuelAction::Challenge(name.clone()))
                }
                None => self.add("Challenge to a duel", DuelAction::Challenge(NAME.into())),
            };
        };
        self.add("Accept the duel", DuelAction::Accept(terms.revision));
        for (id, rule) in self.content.iter::<DuelRule>() {
            let is_on = terms.rules.contains(&id);
            let label = format!("{} the rule: {}", if is_on { "Drop" } else { "Add" }, rule.name);
            self.add(label, DuelAction::SetRule(id, !is_on));
        }
        for &StakeLine { slot, stack, .. } in &terms.stake {
            self.add(
                format!("Take back {}", self.name_of(stack.item)),
                DuelAction::Unstake(slot, stack.count),
            );
        }
    }

    fn guild(&mut self, view: &GuildView) {
        for GuildInvitation { guild, .. } in &view.invitations {
            self.add(format!("Join the guild {guild}"), GuildAction::Join(guild.clone()));
            self.add(format!("Decline the guild {guild}"), GuildAction::Decline(guild.clone()));
        }
        let own = view.guild.iter().flat_map(|it| &it.members).find(|it| self.is_me(&it.name));
        let Some(&RosterEntry { rank, .. }) = own else {
            return self.add("Found a guild", GuildAction::Found(NAME.into(), "TAG".into()));
        };
        let lowest = GuildRank::all(self.content).last().map_or(rank, |it| it.0);
        for (permission, label, action) in [
            (GuildPermission::Invite, "Invite to the guild", GuildAction::Invite(NAME.into())),
            (GuildPermission::Kick, "Kick from the guild", GuildAction::Kick(NAME.into())),
            (GuildPermission::Promote, "Give a rank", GuildAction::SetRank(NAME.into(), lowest)),
        ] {
            if GuildRank::allows(rank, permission, self.content) {
                self.add(label, action);
            }
        }
        self.add("Talk to the guild", Say(Channel::Group("guild".into()), "TEXT".into()));
        self.add("Leave the guild", GuildAction::Leave);
        if GuildRank::is_leaders(rank, self.content) {
            self.add("Disband the guild", GuildAction::Disband);
        }
        if let Some(bank) = self.me.get::<GuildBankScreen>() {
            self.withdrawals(bank.goods.iter(), GuildAction::Withdraw, GuildAction::WithdrawUnique);
        }
    }

    fn mail(&mut self, screen: &MailScreen) {
        self.add(
            "Send a letter",
            MailAction::Send { to: NAME.into(), text: "TEXT".into(), items: Vec::new() },
        );
        for LetterView { number, from, goods, .. } in &screen.letters {
            if !goods.is_empty() {
                self.add(format!("Take the items from {from}"), MailAction::Take(*number));
            }
            self.add(format!("Delete the letter from {from}"), MailAction::Delete(*number));
        }
    }

    fn market(&mut self, screen: &MarketScreen) {
        self.add("Search the market", MarketAction::Search("TEXT".into()));
        for &MarketListing { item, .. } in &screen.found {
            self.add(format!("Look at {}", self.name_of(item)), MarketAction::Look(item));
        }
        let chosen = screen.chosen.iter().map(|it| (it.item, it.sells.first().map(|it| it.0)));
        for (item, asked) in chosen.chain(screen.found.iter().map(|it| (it.item, it.best_sell))) {
            let price = asked.unwrap_or(self.value_of(item));
            self.add(
                format!("Buy 1 {} for {price}", self.name_of(item)),
                MarketAction::Buy(item, 1, price),
            );
        }
        for order in &screen.orders {
            let name = self.name_of(order.item);
            if !order.to_collect.is_empty() {
                self.add(
                    format!("Collect the order for {name}"),
                    MarketAction::Collect(order.number),
                );
            }
            self.add(format!("Cancel the order for {name}"), MarketAction::Cancel(order.number));
        }
    }

    fn value_of(&self, item: Id<Item>) -> u32 {
        self.content.get::<Item>(item).map_or(1, |it| it.value.max(1))
    }

    fn leaderboards(&mut self) {
        let shown = if self.me.contains::<LeaderboardScreen>() { usize::MAX } else { 1 };
        for board in Board::all(self.world).into_iter().take(shown) {
            self.add(
                format!("Leaderboard: {}", board.name(self.content).untranslated()),
                ShowLeaderboard(board),
            );
        }
    }
}

/// What `character` can do that is about no other entity and no carried item.
pub(super) fn own_offers(world: &World, character: EntityRef) -> Vec<Value> {
    let mut offers = Offers::new(world, character);
    character.get().inspect(|it| offers.notices(it));
    character.get().inspect(|it| offers.party(it));
    character.get().inspect(|it| offers.house(it));
    character.get().inspect(|it| offers.duel(it));
    character.get().inspect(|it| offers.guild(it));
    character.get().inspect(|it| offers.mail(it));
    character.get().inspect(|it| offers.market(it));
    character.get::<LeaderboardsView>().inspect(|_| offers.leaderboards());
    character.get::<InInstance>().inspect(|_| offers.add("Leave this place", LeaveInstance));
    offers.all
}

/// Verbs cover parties and duels.
pub(super) fn player_offers(world: &World, character: EntityRef, other: EntityRef) -> Vec<Value> {
    let mut offers = Offers::new(world, character);
    if let Some(name) = other.get::<Name>().filter(|_| other.contains::<Player>())
        && character.get::<GuildView>().is_some_and(|it| it.guild.is_some())
        && !other.contains::<GuildTag>()
    {
        offers.add("Invite to the guild", GuildAction::Invite(name.to_string()));
    }
    offers.all
}

pub(super) fn item_offers(
    world: &World,
    character: EntityRef,
    held: InventoryItem,
    stack: Stack,
) -> Vec<Value> {
    let (mut offers, Stack { item, count, .. }) = (Offers::new(world, character), stack);
    if character.contains::<HouseStorageScreen>() {
        offers.add("Store", HouseAction::Store(held, count));
    }
    if let Some(at) = character.get::<Position>()
        && character.get::<HouseView>().is_some_and(|it| it.is_home)
        && offers.content.get::<Furnishing>(item).is_some()
    {
        offers.add("Place", HouseAction::Place(held, at.tile().offset(0, 1), Edge::South));
    }
    if !stack.is_tradeable(offers.content) {
        return offers.all;
    }
    if character.contains::<DuelScreen>() {
        offers.add("Stake", DuelAction::Stake(held, count));
    } else if character.contains::<GuildBankScreen>() {
        offers.add("Deposit", GuildAction::Deposit(held, count));
    } else if character.contains::<MailScreen>() {
        offers.add(
            "Mail",
            MailAction::Send { to: NAME.into(), text: String::new(), items: vec![(held, count)] },
        );
    } else if character.contains::<MarketScreen>()
        && world.resource::<MarketSettings>().trades(item, offers.content)
    {
        let price = offers.value_of(item);
        offers.add(format!("Sell for {price} each"), MarketAction::Sell(item, count, price));
    }
    offers.all
}
