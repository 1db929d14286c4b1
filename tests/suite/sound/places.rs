use super::*;

const TONES: [u32; 4] = [400, 800, 1200, 1600];

const SCAPES: &str = r#"(
    settings: (day: (ticks: 0, first_hour: 12)),
    regions: {"shrine": (name: "Shrine", from: (-26, -26), to: (-24, -24))},
    soundscapes: {
        "any": (music: "400", fade_seconds: 1),
        "night": (time: Night, music: "1600", fade_seconds: 1),
        "arena": (regions: ["arena"], music: "800", fade_seconds: 1),
        "sanctuary": (regions: ["sanctuary"], music: "400", ambience: "1200", fade_seconds: 1),
        "shrine": (regions: ["shrine"], fade_seconds: 1),
    },
)"#;

fn settled(game: &mut TestGame, client: TestClient) -> Vec<u32> {
    game.hear(client, 2_100);
    tones_in(&game.hear(client, 200), &TONES)
}

#[test]
fn music_cross_fades_from_one_region_to_the_next_with_no_dip() {
    let (mut game, ada) = start(&TONES, SCAPES);
    assert_eq!(settled(&mut game, ada), [400]);
    let before = level(&game.hear(ada, 200));

    game.teleport(ada, ARENA);
    let fade = game.hear(ada, 1_200);
    let stages: Vec<_> = fade.chunks(RATE / 10).map(|it| tones_in(it, &TONES)).collect();
    assert_eq!([&stages[0][..], &stages[5], &stages[11]], [&[400][..], &[400, 800], &[800]]);
    let quietest = fade.chunks(RATE / 10).map(level).fold(1.0, f32::min);
    assert!(quietest > 0.8 * before, "{quietest} against {before}");
}

#[test]
fn the_smallest_region_and_then_the_hour_choose_the_soundscape() {
    let (mut game, ada) = start(&TONES, SCAPES);
    game.teleport(ada, tile(-21, -21));
    assert_eq!(settled(&mut game, ada), [400, 1200]);
    game.teleport(ada, SANCTUARY);
    assert_eq!(settled(&mut game, ada), [0; 0]);

    game.client_mut(ada).resource_mut::<DaySettings>().first_hour = 23.0;
    game.teleport(ada, tile(0, 0));
    assert_eq!(settled(&mut game, ada), [1600]);
    game.teleport(ada, ARENA);
    assert_eq!(settled(&mut game, ada), [800]);

    game.client_mut(ada).insert_resource(ConnectionStatus::Closed(Farewell::stop("Goodbye.")));
    game.frame(ada, Duration::ZERO);
    assert_eq!(settled(&mut game, ada), [0; 0]);
}

#[test]
fn what_runs_over_the_end_of_a_loop_is_heard_at_its_start_with_no_click() {
    let ron = r#"(
        sounds: {"hum": (loop_seconds: 0.5, layers: [(hz: 100.5, attack: 0.1, hold: 0.4, decay: 0.3)])},
        soundscapes: {"all": (music: "hum", fade_seconds: 0.05)},
    )"#;
    let (mut game, ada) = start(&[], ron);
    game.hear(ada, 100);
    let rounds = game.hear(ada, 1_600);
    let smooth = 0.5 * TAU as f32 * 100.5 / RATE as f32;
    assert!(jolt(&rounds) < 1.2 * smooth, "{} against {smooth}", jolt(&rounds));
    assert!(rounds.chunks(RATE / 50).all(|it| level(it) > 0.1));
}

#[test]
fn a_source_is_heard_from_the_nearest_thing_or_tile_for_as_long_as_it_is_near() {
    let ron = r#"(
        maps: {"pond": (origin: (3, 0), legend: "plain", layer: 1, rows: ["~~"])},
        sound_sources: {
            "stove": (sound: "400", blueprints: ["stove"]),
            "water": (sound: "800", grounds: ["water"]),
        },
    )"#;
    let (mut game, ada) = start(&TONES, ron);
    let sides = |game: &mut TestGame, hz| {
        game.ticks(2);
        game.hear(ada, 500);
        let heard = game.hear(ada, 200);
        [0, 1].map(|side| strength(&heard.iter().map(|it| [it[side]; 2]).collect::<Vec<_>>(), hz))
    };
    let [left, right] = sides(&mut game, 800);
    assert!(right > 0.1 && right > 2.0 * left, "{left} and {right}");

    game.spawn("stove", tile(6, 0));
    let near = game.spawn("stove", tile(-3, 0));
    let [left, right] = sides(&mut game, 400);
    assert!(left > 0.1 && left > 2.0 * right, "{left} and {right}");
    game.entity(near).retire();
    let [left, right] = sides(&mut game, 400);
    assert!(right > 2.0 * left, "{left} and {right}");

    game.teleport(ada, WILDS);
    assert_eq!(sides(&mut game, 800), [0.0; 2]);
}
