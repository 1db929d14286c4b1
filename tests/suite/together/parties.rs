use super::*;

fn start(groups: &str) -> (Town, [Who; 3]) {
    let mut town =
        Town::new(Backend::Sqlite, groups, &[r#"OnParty([Tell("one of {party_size}")])"#]);
    let players = ["Ada", "Bob", "Cy"].map(|it| town.join(it, MAIN));
    town.form_party(players[0], &players[1..2]);
    (town, players)
}

fn members(town: &Town, who: Who) -> Vec<&str> {
    town.seen::<PartyView>(who).members.iter().map(|it| &*it.name).collect()
}

fn kill_rat(town: &mut Town, who: Who) {
    let rat = town.game(who).spawn("rat_king", tile(3, 0));
    town.does(who, Interact::new(ATTACK, rat));
    town.until(200, |it| it.worlds[MAIN].on_server::<Position>(rat).is_none());
    town.ticks(2);
}

#[test]
fn the_leader_invites_kicks_and_hands_over_and_a_logout_leaves() {
    let (mut town, [ada, bob, cy]) = start(&telling(&["party_join", "party_leave"], ""));
    assert_eq!(
        town.answer(cy, PartyAction::Accept("Ada".into())),
        "That invitation no longer stands."
    );
    assert_eq!(town.answer(bob, PartyAction::Invite("Cy".into())), "Only the leader can do that.");
    town.form_party(ada, &[cy]);
    town.does(ada, PartyAction::Promote("cy".into()));
    assert_eq!(members(&town, bob), ["Cy", "Ada", "Bob"]);
    town.does(cy, PartyAction::Kick("Bob".into()));
    town.assert_told(bob, "party_join ");
    town.assert_told(bob, "party_leave ");
    town.log_out(cy);
    assert_eq!((members(&town, ada), members(&town, bob)), (vec!["Ada"], vec![]));
}

#[test]
fn a_full_party_a_veto_and_the_ignore_list_stop_an_invitation() {
    let veto = r#"vetoes: {"no": (forbids: ["party.invite"], when: [Is("name == 'Cy'")], says: "Not you.")}"#;
    let (mut town, [ada, _, cy]) = start(veto);
    let dee = town.join("Dee", MAIN);
    assert_eq!(town.answer(cy, PartyAction::Invite("Dee".into())), "Not you.");
    town.does(dee, ContactAction::Ignore("Ada".into()));
    town.does(ada, PartyAction::Invite("Dee".into()));
    assert!(town.seen::<PartyView>(dee).invitations.is_empty());
    town.set::<PartySettings>(|it| it.size = 2);
    assert_eq!(
        town.answer(ada, PartyAction::Invite("Cy".into())),
        "A party has at most 2 members."
    );
}

#[test]
fn members_alone_hear_its_chat_and_see_each_others_health_and_place() {
    let (mut town, [ada, bob, cy]) = start("");
    town.game(ada).act(ada.1, Say(Channel::Group("party".into()), "Psst".into()));
    assert_eq!(
        town.hear::<ChatLine>(&[ada, bob, cy]).iter().map(Vec::len).collect::<Vec<_>>(),
        [1, 1, 0]
    );
    town.cast(bob, 0);
    assert_eq!([ada, bob, cy].map(|it| town.times_told(it, "one of 2")), [1, 1, 0]);

    town.game(bob).teleport(bob.1, tile(45, 45));
    town.game(bob).set_health(bob.1, 4);
    let seen = &town.seen::<PartyView>(ada).members[1];
    assert_eq!((seen.at, seen.health.current), (tile(45, 45), 4));
}

#[test]
fn experience_loot_and_kills_are_shared_with_those_in_range() {
    let count = r#"triggers: {"count": (on: Kill("rat_king"), then: [Add("value.kills", 1)])}"#;
    let (mut town, [ada, bob, cy]) = start(count);
    town.form_party(ada, &[cy]);
    town.game(cy).teleport(cy.1, tile(45, 45));
    (0..2).for_each(|_| kill_rat(&mut town, ada));

    let game = &town.worlds[MAIN];
    let earned = [ada, bob, cy].map(|it| game.xp(it.1, "attack").in_tenths());
    assert_eq!(earned, [80, 80, 0], "4 points of damage are worth 16");
    assert_eq!([ada, bob, cy].map(|it| game.value(it.1, "kills")), [2.0, 2.0, 0.0]);
    assert_eq!([ada, bob].map(|it| game.piles(it.1, "bones").len()), [1, 1]);

    town.set::<PartySettings>(|it| {
        (it.loot, it.xp_share, it.shares_kills) = (LootRule::Killer, 0, false)
    });
    kill_rat(&mut town, ada);
    let game = &town.worlds[MAIN];
    assert_eq!((game.xp(bob.1, "attack").in_tenths(), game.value(bob.1, "kills")), (80, 2.0));
    assert_eq!([ada, bob].map(|it| game.piles(it.1, "bones").len()), [2, 1]);
}

#[test]
fn members_cannot_hurt_each_other() {
    let (mut town, [ada, bob, _]) = start("");
    [ada, bob].into_iter().for_each(|it| town.game(it).teleport(it.1, WILDS));
    assert_eq!(town.answer(ada, Interact::new(ATTACK, *town.seen(bob))), "They are in your party.");
}

#[test]
fn one_who_is_left_alone_can_join_another_party() {
    let (mut town, [ada, bob, cy]) = start("");
    assert_eq!(town.answer(cy, PartyAction::Invite("Ada".into())), "They are in a party already.");
    town.does(bob, PartyAction::Leave);
    town.form_party(cy, &[ada]);
    assert_eq!(members(&town, ada), ["Cy", "Ada"]);
}
