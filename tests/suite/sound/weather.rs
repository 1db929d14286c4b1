use super::*;

#[test]
fn weather_is_heard_more_softly_under_a_roof_and_not_outside_its_region() {
    let (mut game, ada) = start(
        &[440],
        r##"(
        regions: {"moor": (name: "Moor", from: (-9, -9), to: (9, 9))},
        weathers: {"storm": (chance: 100, regions: ["moor"], sound: "440")},
        roofs: {"barn": (from: (3, 3), to: (6, 6), color: "#884422", gable: "#884422")},
    )"##,
    );
    let [outside, inside, away] = [tile(0, 0), tile(4, 4), tile(15, 0)].map(|place| {
        game.teleport(ada, place);
        game.ticks(3);
        game.hear(ada, 4_000);
        strength(&game.hear(ada, 500), 440)
    });
    assert!(outside > 0.02 && (0.2..0.5).contains(&(inside / outside)), "{outside} and {inside}");
    assert!(away < outside / 100.0);
}

#[test]
fn weather_comes_as_often_as_its_chance_and_formulas_can_read_it() {
    let (mut game, ada) = TestGame::start(
        r#"(
        settings: (weather: (ticks: 2)),
        weathers: {"rain": (chance: 30)},
        triggers: {"count": (every: 2, when: [Is("weather == 'rain'")], then: [Add("value.wet", 1)])},
    )"#,
    );
    game.ticks(600);
    assert!((65.0..115.0).contains(&game.value(ada, "wet")), "{}", game.value(ada, "wet"));
}
