use super::*;

const ANVIL: &str = r#"(items: {"anvil": (name: "Anvil", grams: 90000)})"#;

fn energy(game: &TestGame, client: TestClient) -> u32 {
    game.seen::<RunEnergy>(client).points
}

#[test]
fn only_a_tick_of_two_steps_costs_energy_and_any_other_restores_it() {
    let (mut game, ada) = TestGame::start("");
    game.act(ada, SetRunning(true));

    assert_eq!(trace(&mut game, ada, Walk(tile(5, 0)), 2), [(2, 0), (4, 0)]);
    let cost = 60 * (300 - 1) / 300;
    assert_eq!(energy(&game, ada), 10_000 - 2 * cost);

    game.ticks(2);
    assert_eq!((game.at(ada), energy(&game, ada)), (tile(5, 0), 10_000 - 2 * cost + 2 * 15));
}

#[test]
fn a_load_makes_running_dearer_and_agility_makes_it_cheaper() {
    let (mut game, ada) = TestGame::start(ANVIL);
    game.give(ada, "anvil", 1);
    game.train_to(ada, "agility", 50);

    game.act(ada, SetRunning(true));
    game.send(ada, Walk(tile(2, 0)));
    let cost = (60 + 67) * (300 - 50) / 300;
    assert_eq!(energy(&game, ada), 10_000 - cost);

    game.tick();
    assert_eq!(energy(&game, ada), 10_000 - cost + 20);
}

#[test]
fn a_runner_out_of_energy_drops_to_a_walk() {
    let (mut game, ada) = TestGame::start("");
    game.character(ada).insert(RunEnergy::new(100, true));

    assert_eq!(trace(&mut game, ada, Walk(tile(9, 0)), 4), [(2, 0), (4, 0), (5, 0), (6, 0)]);
    assert!(!game.seen::<RunEnergy>(ada).running);
}

#[test]
fn what_load_and_agility_do_is_a_setting() {
    let (mut game, ada) = TestGame::start(
        r#"(
            items: {"anvil": (name: "Anvil", grams: 90000)},
            settings: (movement: (exertion: (heaviest_kg: 180, tireless_agility: 100, agility_per_rest: 2))),
        )"#,
    );
    game.give(ada, "anvil", 1);
    game.train_to(ada, "agility", 50);

    game.act(ada, SetRunning(true));
    game.send(ada, Walk(tile(2, 0)));
    game.tick();
    assert_eq!(energy(&game, ada), 10_000 - (60 + 67 / 2) / 2 + 15 + 25);
}

#[test]
fn a_setting_that_would_divide_by_zero_is_refused() {
    let errors = content_errors(field("(settings: (movement: (exertion: (heaviest_kg: 0))))"));
    assert_eq!(errors[0].message, "`heaviest_kg` must be from 1 to 10000, not 0");
}
