use super::*;

fn start() -> (Town, Who) {
    let mut town = Town::new(Backend::Sqlite, "", &[MAKE_CUP]);
    let ada = town.join_with("Ada", MAIN, &[("flat_bench", 2), ("gem", 3)]);
    town.does(ada, HouseAction::Enter);
    (town, ada)
}

fn place(town: &Town, who: Who, (x, z): (i32, i32)) -> HouseAction {
    HouseAction::Place(town.held(who, "flat_bench"), town.at(who).offset(x, z), Edge::South)
}

/// Where each piece in view stands, counted from the player, and which way it faces.
fn furniture(town: &Town, who: Who) -> Vec<(i32, i32, Edge)> {
    let (pieces, me) = (town.worlds[who.0].in_view::<Furniture>(who.1), town.at(who));
    let spot = |it: &EntityRef| {
        Some((
            it.get::<Position>()?.x - me.x,
            it.get::<Position>()?.z - me.z,
            it.get::<Facing>()?.0,
        ))
    };
    pieces.iter().filter_map(spot).collect()
}

#[test]
fn furniture_is_placed_turned_and_picked_up_and_goes_with_its_owner_to_another_world() {
    let (mut town, ada) = start();
    town.does(ada, place(&town, ada, (1, 1)));
    for blocked in [(2, 1), (0, 0), (3, 3), (9, 0), (-200, 0)] {
        assert_eq!(town.answer(ada, place(&town, ada, blocked)), "There is no room here.");
    }
    town.does(ada, HouseAction::Turn(0));
    let turned = furniture(&town, ada);
    assert!(matches!(turned[..], [(1, 1, Edge::East | Edge::West)]), "{turned:?}");
    town.does(ada, place(&town, ada, (2, 1)));
    town.does(ada, HouseAction::Remove(1));

    town.crash(MAIN);
    let ada = town.join("Ada", EAST);
    assert_eq!(town.answer(ada, HouseAction::Remove(0)), "You can do that only in your own house.");
    town.does(ada, HouseAction::Enter);
    assert_eq!((furniture(&town, ada), town.owned(ada, "flat_bench")), (turned, 1));
    assert_eq!(town.totals()["flat_bench"], 2);
}

#[test]
fn storage_keeps_items_with_their_data() {
    let (mut town, ada) = start();
    town.cast(ada, 0);
    town.does(ada, HouseAction::OpenStorage);
    ["gem", "cup"]
        .into_iter()
        .for_each(|it| town.does(ada, HouseAction::Store(town.held(ada, it), 9)));
    town.log_out(ada);
    let ada = town.join("Ada", MAIN);
    assert_eq!(town.answer(ada, HouseAction::Take(town.id("gem"), 2)), "Your storage is not open.");
    [HouseAction::Enter, HouseAction::OpenStorage, HouseAction::Take(town.id("gem"), 2)]
        .into_iter()
        .for_each(|it| town.does(ada, it));
    let cup = town.seen::<HouseStorage>(ada).unique_items().next().unwrap().1;
    town.does(ada, HouseAction::TakeUnique(cup.key()));
    assert_eq!(
        (town.owned(ada, "gem"), town.game(ada).described(ada.1, "cup")),
        (2, vec!["Made by: Ada".to_owned()])
    );
}

#[test]
fn guests_need_permission_can_change_nothing_and_are_put_out_when_it_ends() {
    let (mut town, ada) = start();
    let (bob, visit) =
        (town.join_with("Bob", MAIN, &[("flat_bench", 1)]), HouseAction::Visit("ada".into()));
    town.does(ada, place(&town, ada, (1, 1)));
    assert_eq!(town.answer(bob, visit.clone()), "Ada has not let you in.");
    town.does(ada, HouseAction::AddGuest("bob".into()));
    town.does(bob, visit.clone());
    assert_eq!((town.at(bob), furniture(&town, bob).len()), (town.at(ada), 1));
    for action in [place(&town, bob, (1, 3)), HouseAction::Remove(0), HouseAction::OpenStorage] {
        assert_eq!(town.answer(bob, action), "You can do that only in your own house.");
    }
    town.does(ada, HouseAction::SetAccess(HouseAccess::Nobody));
    assert_eq!(town.at(bob), tile(0, 0));

    town.does(ada, HouseAction::SetAccess(HouseAccess::Everyone));
    town.does(bob, visit);
    assert!(town.has::<InInstance>(bob));
    town.log_out(ada);
    assert_eq!(town.at(bob), tile(0, 0));
}

#[test]
fn whoever_may_not_move_cannot_go_home() {
    let jail = r#"vetoes: {"jail": (forbids: ["*"], says: "You are in jail.")}"#;
    let mut town = Town::new(Backend::Sqlite, jail, &[]);
    let ada = town.join("Ada", MAIN);
    assert_eq!(town.answer(ada, HouseAction::Enter), "You are in jail.");
}
