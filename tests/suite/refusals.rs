//! A stale, repeated or impossible action is refused with a reason, and changes nothing at all.

use crate::support::*;

const NOWHERE: u32 = u32::MAX;

/// Two worlds in the same state. Only one is sent the actions that should be refused.
struct Twins {
    games: [TestGame; 2],
    ada: TestClient,
}

impl Twins {
    fn new(scene: fn(&mut TestGame, TestClient)) -> Self {
        let [(mut one, ada), (mut other, _)] = [(); 2].map(|()| TestGame::start(""));
        scene(&mut one, ada);
        scene(&mut other, ada);
        Self { games: [one, other], ada }
    }

    #[track_caller]
    fn refuse<A: Serialize + Send + 'static>(&mut self, action: A, reason: &str) {
        let [tried, untouched] = &mut self.games;
        assert_eq!(tried.refused(self.ada, action), reason);
        untouched.tick();
        assert_eq!(state_hash(tried.server()), state_hash(untouched.server()), "{reason}");
    }
}

#[test]
fn actions_on_items_that_are_not_there_change_nothing() {
    let mut twins = Twins::new(|game, ada| game.give(ada, "gem", 1));
    let (gem, bread) = (twins.games[0].held(twins.ada, "gem"), twins.games[0].id("bread"));
    let use_item = |held, verb: &'static str| UseItem::new(held, verb);

    for stale in [
        InventoryItem { item: bread, ..gem },
        InventoryItem { slot: 1, ..gem },
        InventoryItem { slot: usize::MAX, ..gem },
    ] {
        let gone = "You no longer have that.";
        twins.refuse(use_item(stale, "items.drop"), gone);
        twins.refuse(SwapSlots { from: stale, to: 3 }, gone);
        twins.refuse(UseItemOn::new(gem, UseTarget::Entity(default())), "That is no longer there.");
        twins.refuse(UseItemOn::new(stale, UseTarget::Item(gem)), gone);
    }
    twins.refuse(use_item(gem, "items.equip"), "You cannot do that.");
    twins.refuse(use_item(gem, "no such verb"), "You cannot do that.");
    twins.refuse(Unequip(EquipmentSlot::Ring), "There is nothing there.");
    twins.refuse(Reclaim, "There is nothing that you can reclaim.");
}

#[test]
fn actions_for_screens_that_are_not_open_change_nothing() {
    let mut twins = Twins::new(|game, ada| {
        game.give(ada, "berry", 2);
        let booth = game.spawn("booth", tile(1, 0));
        game.interact(ada, "items.open_bank", booth);
    });
    let (berry, jam) = (twins.games[0].held(twins.ada, "berry"), twins.games[0].id("jam"));

    twins.refuse(ShopAction::Sell(berry, 1), "You are not at a shop.");
    twins.refuse(TradeAction::Accept(0), "You are not trading.");
    twins.refuse(Make(jam, 1), "You cannot make that here.");
    twins.refuse(Respond::new(0, 0), "That answer is no longer on offer.");
    twins.refuse(BankAction::Deposit(berry, 0), "There is nothing there.");
    twins.refuse(BankAction::Withdraw(Stack::new(berry.item, 1)), "There is nothing there.");
}

#[test]
fn impossible_targets_and_choices_leave_the_player_at_their_work() {
    let mut twins = Twins::new(|game, ada| {
        let bush = game.spawn("bush", tile(12, 0));
        game.interact(ada, GATHER, bush);
    });
    let (ada, game) = (twins.ada, &twins.games[0]);
    let (herself, bush) = (game.id_of(ada), game.nearest(ada, "bush").unwrap());

    twins.refuse(Interact::new(ATTACK, bush), "You cannot do that.");
    twins.refuse(Interact::new(ATTACK, herself), "You cannot do that to yourself.");
    twins.refuse(Interact::new(GATHER, default()), "That is no longer there.");
    twins.refuse(Follow(bush), "That is not going anywhere.");
    twins.refuse(Walk(tile(i32::MAX, 0)), "The action `tiles.walk` was malformed.");
    twins.refuse(CombatAction::Style(3), "Your weapon has no such style.");
    twins.refuse(CombatAction::Cast(Some(Id::from_index(NOWHERE))), "There is no such spell.");
    twins.refuse(SetPrayer(Id::from_index(NOWHERE), true), "There is no such prayer.");
    twins.refuse(TrackQuest(Some(Id::from_index(NOWHERE))), "You are not on that quest.");
}

#[test]
fn five_actions_are_applied_in_a_tick_and_a_flood_is_cut_off() {
    let (mut game, ada) = TestGame::start("");
    (0..45).for_each(|_| game.act(ada, Reclaim));

    game.tick();
    assert_eq!(
        game.times_told(
            ada,
            "Too many actions: at most 40 can wait (the setting `actions.queued`)."
        ),
        1
    );
    assert_eq!(game.times_told(ada, "There is nothing that you can reclaim."), 5);
    game.ticks(10);
    assert_eq!(game.times_told(ada, "There is nothing that you can reclaim."), 40);
}
