use super::*;

const BAKER: &str = r#"(
    npcs: {"baker": (name: "Baker", dialogue: "baker")},
    dialogues: {"baker": (
        start: [(when: [Flag("regular")], node: "again"), (node: "hello")],
        nodes: {
            "hello": (says: "Hello, {name}.", responses: [
                (says: "A gem for you.", when: [HasItem(item: "gem")], then: [TakeItem(item: "gem")]),
                (says: "A loaf.", then: [GiveItem(item: "bread"), SetFlag("regular", true), TakeItem(item: "coins", count: 5)], next: "hello"),
                (says: "Any news?", next: "news"),
                (says: "Your wares.", then: [OpenShop("general")]),
            ]),
            "news": (says: "Flour is up.", next: "farewell"),
            "farewell": (says: "That is all."),
            "again": (says: "You again."),
        },
    )},
)"#;

fn at_the_bakers(item: &str, count: u32) -> (TestGame, TestClient, EntityId) {
    let (mut game, ada) = TestGame::start(BAKER);
    game.give(ada, item, count);
    let baker = game.spawn("baker", tile(3, 0));
    game.talk(ada, baker, &[]);
    (game, ada, baker)
}

fn said(game: &TestGame, client: TestClient) -> Option<&str> {
    game.replica(client).get::<Conversation>().map(|it| &*it.text)
}

#[test]
fn a_conversation_follows_its_graph_to_the_end() {
    let (mut game, ada, _) = at_the_bakers("coins", 1);
    assert_eq!(said(&game, ada), Some("Hello, Ada."));
    assert_eq!(game.seen::<Conversation>(ada).responses, ["A loaf.", "Any news?", "Your wares."]);

    game.send(ada, game.response(ada, "Any news?"));
    for line in ["Flour is up.", "That is all."] {
        assert_eq!(said(&game, ada), Some(line));
        game.send(ada, Respond::new(game.seen::<Conversation>(ada).serial, 0));
    }
    assert_eq!(said(&game, ada), None);
}

#[test]
fn the_effects_of_an_answer_happen_together_or_not_at_all() {
    let (mut game, ada, baker) = at_the_bakers("coins", 4);
    assert_eq!(game.refused(ada, game.response(ada, "A loaf.")), "You need 5 × Coins.");

    game.give(ada, "coins", 1);
    game.talk(ada, baker, &["A loaf."]);
    assert_eq!((game.carried(ada, "bread"), game.carried(ada, "coins")), (1, 0));

    game.talk(ada, baker, &[]);
    assert_eq!(said(&game, ada), Some("You again."));
}

#[test]
fn a_repeated_click_answers_once() {
    let (mut game, ada, _) = at_the_bakers("coins", 50);
    let buy = game.response(ada, "A loaf.");
    game.send(ada, buy);

    assert_eq!(said(&game, ada), Some("Hello, Ada."));
    assert_eq!(game.refused(ada, buy), TOO_LATE);
}

#[test]
fn conditions_are_checked_again_on_choosing() {
    let (mut game, ada, _) = at_the_bakers("gem", 1);
    let offer = game.response(ada, "A gem for you.");
    game.use_item(ada, "items.drop", "gem");

    assert_eq!(game.refused(ada, offer), TOO_LATE);
    assert_eq!(game.refused(ada, Respond::new(offer.serial, 4)), TOO_LATE);
}

#[test]
fn a_shop_opened_in_conversation_stays_open_only_near_the_speaker() {
    let (mut game, ada, _) = at_the_bakers("coins", 1);
    game.send(ada, game.response(ada, "Your wares."));
    assert!(game.has::<ShopScreen>(ada) && !game.has::<Conversation>(ada));

    game.teleport(ada, tile(1, 0));
    assert!(game.has::<ShopScreen>(ada));
    game.teleport(ada, tile(0, 0));
    assert!(!game.has::<ShopScreen>(ada));
}

#[test]
fn a_node_that_does_not_exist_is_a_content_error() {
    let errors = content_errors(field(&BAKER.replace(r#"next: "news""#, r#"next: "nws""#)));
    assert_eq!(errors[0].message, "unknown node `nws`");
}
