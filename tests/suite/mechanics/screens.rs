use tickrealm::mechanics::{ContentScreen, Widget};

use super::*;

const PAWNSHOP: &str = r#"screens: {"pawn": (title: "Pawn", parts: [
    Text("You have {carried.coins}."),
    Number(name: "bet", label: "Bet", min: 1, max: "carried.coins"),
    Field(name: "motto", label: "Motto", longest: 8),
    Button(label: "Bet", when: [HasItem(item: "coins")], then: [
        TakeItem(item: "coins", count: "event.bet"),
        Tell("{event.motto}!"),
    ]),
    Carried(when: [Is("item_value > 100")], then: [UseUpItem, GiveItem(item: "coins", count: "item_value / 100")]),
    Each((within: 5, who: Players), [Button(label: "Poke {target.name}", then: [OnTarget([Tell("Poked.")]), CloseScreen])]),
])}"#;

fn at_pawnshop() -> (TestGame, TestClient) {
    let (mut game, ada) = start(PAWNSHOP, &[r#"OpenScreen("pawn")"#]);
    game.give(ada, "coins", 10);
    game.cast(ada, "0");
    (game, ada)
}

#[test]
fn a_screen_follows_its_values_and_its_fields_are_checked() {
    let (mut game, ada) = at_pawnshop();
    game.press(ada, "Bet", &[("bet", " 4 "), ("motto", "{name}")]);
    assert_eq!(
        (game.screen_lines(ada), game.last_notice(ada)),
        (vec!["You have 6.".into()], "{name}!")
    );
    for fields in [
        ("bet", "7"),
        ("bet", "-1"),
        ("bet", "1.5"),
        ("bet", ""),
        ("motto", "far too long"),
        ("motto", "a\nb"),
    ] {
        let mut press = game.button(ada, "Bet").unwrap();
        press.fields.insert(fields.0.into(), fields.1.into());
        game.refused(ada, press);
    }
}

#[test]
fn only_what_is_on_offer_now_can_be_pressed() {
    let (mut game, ada) = at_pawnshop();
    let bet = game.button(ada, "Bet").unwrap();
    game.press(ada, "Bet", &[("bet", "10")]);
    assert_eq!(game.refused(ada, bet.clone()), "That is no longer on offer.");
    game.give(ada, "coins", 10);
    game.send(ada, Walk(tile(1, 0)));
    assert_eq!(game.refused(ada, bet), "That is no longer on offer.");
}

#[test]
fn a_list_of_carried_items_acts_on_the_one_that_was_pressed() {
    let (mut game, ada) = at_pawnshop();
    game.give(ada, "gem", 2);
    let view = game.seen::<ContentScreen>(ada);
    let button = |it: &Widget| if let Widget::Item { button, .. } = it { *button } else { None };
    let presses: Vec<_> = view
        .rows
        .iter()
        .flatten()
        .filter_map(button)
        .map(|it| PressButton::new(view, it))
        .collect();
    assert_eq!(presses.len(), 2);
    game.send(ada, presses[1].clone());
    game.refused(ada, presses[1].clone());
    assert_eq!((game.held(ada, "gem").slot, game.carried(ada, "coins")), (1, 15));
}

#[test]
fn a_row_still_means_its_entity_when_the_list_shifts() {
    let (mut game, ada) = at_pawnshop();
    let bob = game.join_at("Bob", tile(3, 0));
    let poke = game.button(ada, "Poke Bob").unwrap();
    let cy = game.join_at("Cy", tile(1, 0));
    game.send(ada, poke);
    assert_eq!([bob, cy].map(|it| game.times_told(it, "Poked.")), [1, 0]);
    assert!(!game.has::<ContentScreen>(ada));
}
