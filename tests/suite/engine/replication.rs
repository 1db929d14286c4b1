use crate::support::*;

#[test]
fn walking_brings_things_into_view_and_takes_them_out() {
    let (mut game, ada) = TestGame::start("");
    let bob = game.join("Bob");
    let rat = game.spawn("rat", tile(17, 0));
    let ada_id = game.id_of(ada);
    assert_eq!(game.nearest(ada, "rat"), None);

    game.walk(ada, tile(2, 0));
    assert_eq!(game.nearest(ada, "rat"), Some(rat));
    assert_eq!(game.sees::<Health>(ada, rat), Some(&Health::full(2)));

    game.walk(ada, tile(-15, 0));
    assert_eq!(game.nearest(ada, "rat"), None);
    assert_eq!(game.sees(bob, ada_id), Some(&Position::new(tile(-15, 0))));

    game.walk(ada, tile(-16, 0));
    assert_eq!(game.sees::<Position>(bob, ada_id), None);
}

#[test]
fn what_changed_out_of_view_is_right_on_return() {
    let (mut game, ada) = TestGame::start("");
    let dummy = game.spawn("dummy", tile(3, 0));
    game.teleport(ada, SANCTUARY);
    game.entity(dummy).insert(Health { current: 4, max: 9000 });
    game.tick();

    game.teleport(ada, tile(0, 0));
    assert_eq!(game.sees::<Health>(ada, dummy).unwrap().current, 4);
}

#[test]
fn scenery_is_seen_from_further_than_actors_but_not_from_another_floor() {
    let (mut game, ada) = TestGame::start("");
    let far = game.spawn("boulder", tile(30, 0));
    let above = game.spawn("boulder", tile(1, 0).on_floor(1));

    assert!(game.sees::<Prop>(ada, far).is_some());
    assert!(game.sees::<Prop>(ada, above).is_none());
}

#[test]
fn others_see_what_is_worn_but_not_what_is_carried_or_said() {
    let (mut game, ada) = TestGame::start("");
    let bob = game.join("Bob");
    game.arm(ada, "sword", 1);
    game.refused(ada, Unequip(EquipmentSlot::Head));

    let ada = game.id_of(ada);
    assert_eq!(game.sees::<Equipment>(bob, ada).unwrap().count(game.id("sword")), 1);
    assert!(game.sees::<Inventory>(bob, ada).is_none() && game.sees::<Bank>(bob, ada).is_none());
    assert!(game.sees::<Experience>(bob, ada).is_none());
    assert_eq!(game.messages::<Notice>(bob), []);
}

#[test]
fn a_component_removed_and_put_back_within_a_tick_stays() {
    let (mut game, ada) = TestGame::start("");
    let rat = game.spawn("rat", tile(3, 0));
    game.entity(rat).insert(Facing(Edge::East));
    game.tick();

    game.entity(rat).remove::<Facing>().insert(Facing(Edge::East));
    game.tick();
    assert_eq!(game.sees(ada, rat), Some(&Facing(Edge::East)));

    game.entity(rat).remove::<Facing>();
    game.tick();
    assert_eq!(game.sees::<Facing>(ada, rat), None);
}

#[test]
fn a_player_who_leaves_is_gone_from_other_clients() {
    let (mut game, ada) = TestGame::start("");
    let bob = game.join("Bob");
    assert_eq!(game.in_view::<RemotePlayer>(ada).len(), 1);

    game.disconnect(bob);
    game.tick();
    assert_eq!(game.in_view::<RemotePlayer>(ada).len(), 0);
}

#[test]
fn a_client_is_sent_the_content_but_not_its_secrets() {
    let (game, ada) = TestGame::start("");
    let (content, rat) = (game.client(ada).resource::<Content>(), game.id("rat"));

    assert_eq!(content.get::<Item>(game.id("gem")).unwrap().value, 500);
    assert!(content.get::<tickrealm::items::LootTable>(rat).is_none());
}
