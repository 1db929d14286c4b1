use super::*;

const LAMP: &str = r#"(
    props: {"lamp": (name: "Lamp", machine: "lamp")},
    machines: {"lamp": (start: "dark", states: {
        "dark": (leave: [Say("click")], next: [(when: [PlayerWithin(2)], to: "lit")]),
        "lit": (enter: [Say("on")], tree: "hum", next: [(after: 3, to: "dark")]),
    })},
    trees: {"hum": (root: While([InState("lit")], Do([Say("hum")])))},
)"#;

#[test]
fn a_machine_changes_state_by_condition_and_by_time_and_runs_the_tree_of_its_state() {
    let (mut game, ada) = TestGame::start(LAMP);
    let lamp = game.spawn("lamp", tile(5, 0));
    assert_eq!(game.remarks(ada, 3), []);

    game.character(ada).insert(Position::new(tile(4, 0)));
    assert_eq!(texts(&game.remarks(ada, 1)), ["click", "on"]);
    game.character(ada).insert(Position::new(tile(0, 0)));
    assert_eq!(texts(&game.remarks(ada, 10)), ["hum"; 3]);
    assert_eq!(game.on_server::<MachineState>(lamp).unwrap().name, "dark");
}

#[test]
fn a_way_to_a_state_that_is_not_there_is_refused() {
    let errors = content_errors(field(&LAMP.replace(r#"to: "lit""#, r#"to: "lid""#)));
    assert_eq!((errors[0].message.as_str(), errors[0].line), ("unknown state `lid`", 4));
    assert_eq!(errors[0].help, "did you mean `lit`?");
}

#[test]
fn the_starter_boss_stamps_when_hurt_and_then_breaks_into_pebblings() {
    let (mut game, ada) = TestGame::start_from(starter_content());
    game.train_to(ada, "hitpoints", 99);
    game.teleport(ada, tile(37, 27).on_floor(-1));
    let golem = game.nearest(ada, "golem").unwrap();
    game.until(20, |game| game.health(ada) < 99 || game.target_of(golem).is_some());
    game.act(ada, CombatAction::Retaliate(false));
    assert_eq!(game.remarks(ada, 15), []);

    game.entity(golem).get_mut::<Health>().unwrap().current = 60;
    let said = game.remarks(ada, 5);
    assert_eq!(texts(&said), ["WHO IS MAKING THAT NOISE?", "UP GOES THE FOOT...", "DOWN."]);
    assert_eq!(gaps(&said), [1, 3]);
    assert!(
        game.messages::<HitLanded>(ada)
            .iter()
            .any(|hit| hit.victim == game.id_of(ada) && hit.damage >= 4)
    );

    game.entity(golem).get_mut::<Health>().unwrap().current = 20;
    game.ticks(2);
    assert_eq!(game.target_of(game.nearest(ada, "pebbling").unwrap()), Some(game.id_of(ada)));
}

#[test]
fn the_starter_watchman_walks_his_whole_beat_and_remembers_faces() {
    let (mut game, ada) = TestGame::start_from(starter_content());
    let watchman = game.nearest(ada, "watchman").unwrap();
    for post in [tile(-15, 1), tile(1, 16), tile(15, 1), tile(-15, 1)] {
        game.until(60, |game| game.tile_of(watchman) == post);
    }
    game.teleport(ada, tile(-15, 0));
    game.interact(ada, USE, watchman);
    assert_eq!(
        game.messages::<OverheadSpeech>(ada).last().unwrap().text,
        "A new face. That makes 1."
    );
}
