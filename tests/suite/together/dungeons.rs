use super::*;

const ENTER: &str = "social.enter_dungeon";

fn start() -> (Town, [Who; 3]) {
    let mut town = Town::new(
        Backend::Sqlite,
        &telling(&["dungeon_complete", "dungeon_fail"], "{event.instance}"),
        &[],
    );
    let players = ["Ada", "Bob", "Cy"].map(|it| town.join(it, MAIN));
    town.form_party(players[0], &players[1..]);
    players.into_iter().for_each(|it| town.uses(it, ENTER, "cave_mouth"));
    (town, players)
}

#[test]
fn a_party_shares_one_and_those_inside_are_rewarded_once_for_its_boss() {
    let (mut town, [ada, bob, cy]) = start();
    town.assert_told(cy, "There is room for only 2 in there.");
    assert_eq!(town.seen::<InInstance>(ada), town.seen(bob));
    town.uses(ada, ATTACK, "rat_king");
    town.until(80, |it| it.seen::<DungeonView>(bob).is_beaten());
    town.ticks(160);
    town.assert_told(bob, "dungeon_complete cave");
    assert_eq!([ada, bob, cy].map(|it| town.owned(it, "jam")), [1, 1, 0]);
    assert_eq!(town.game(ada).nearest(ada.1, "rat_king"), None);

    [ada, bob].into_iter().for_each(|it| town.does(it, LeaveInstance));
    town.uses(ada, ENTER, "cave_mouth");
    assert!(!town.seen::<DungeonView>(ada).is_beaten());
}

#[test]
fn leaving_the_party_or_running_out_of_time_puts_a_player_out() {
    let (mut town, [ada, bob, _]) = start();
    town.does(bob, PartyAction::Leave);
    assert_eq!([ada, bob].map(|it| town.has::<InInstance>(it)), [true, false]);
    town.until(150, |it| !it.has::<InInstance>(ada));
    town.settle();
    town.assert_told(ada, "dungeon_fail cave");
    assert_eq!((town.owned(ada, "jam"), town.at(ada).floor), (0, 0));
}

#[test]
fn check_finds_a_boss_that_is_never_in_its_dungeon() {
    let finds = |town: String, groups: &str| {
        let (game, _) = TestGame::start_from(field(groups).with_file("town.ron", town));
        game.findings().iter().any(|it| it.contains("the boss `rat_king` is never in the dungeon"))
    };
    let elsewhere = || TOWN.replace(".K.r", "...r").replace("P X", "PKX");
    assert!(!finds(TOWN.to_owned(), ""));
    assert!(finds(elsewhere(), ""));
    assert!(!finds(
        elsewhere(),
        r#"(triggers: {"call": (on: Join, then: [Summon(what: "rat_king")])})"#
    ));
}
