use std::f32::consts::PI;

use super::*;

fn from_tile(game: &mut TestGame, ada: TestClient, at: Tile) -> Samples {
    let boulder = game.spawn("boulder", at);
    game.hear(ada, 300);
    game.play(ada, "440", Some(boulder))
}

#[test]
fn a_source_on_the_left_is_louder_on_the_left_until_the_camera_turns_round() {
    let (mut game, ada) = start(&[440], "");
    let [left, right] = levels(&from_tile(&mut game, ada, tile(-4, 0)));
    assert!(left > 2.0 * right && right > 0.0, "{left} and {right}");
    let [left, right] = levels(&from_tile(&mut game, ada, tile(4, 0)));
    assert!(right > 2.0 * left, "{left} and {right}");

    let mut camera = OrbitCamera::default();
    camera.yaw = PI;
    game.client_mut(ada).spawn(camera);
    let [left, right] = levels(&from_tile(&mut game, ada, tile(5, 0)));
    assert!(left > 2.0 * right, "{left} and {right}");
}

#[test]
fn distance_fades_a_sound_to_nothing_at_its_range() {
    let (mut game, ada) = start(&[440], "");
    let heard = [3, 7, 11, 17].map(|north| level(&from_tile(&mut game, ada, tile(0, north))));
    assert!(heard[0] > 0.1 && heard[2] > 0.0 && heard[3] == 0.0, "{heard:?}");
    assert!(heard[0] > 1.5 * heard[1] && heard[1] > 3.0 * heard[2], "{heard:?}");
}

#[test]
fn a_muted_bus_is_silent_and_leaves_the_others() {
    const TONES: [u32; 3] = [400, 800, 1200];
    let (mut game, ada) =
        start(&TONES, r#"(soundscapes: {"all": (music: "400", fade_seconds: 0.05)})"#);
    let mut with = |set: fn(&mut SoundPreferences)| {
        game.set_sound(ada, |it| {
            (it.master, it.music, it.effects, it.interface) = (100, 100, 100, 100);
            set(it);
        });
        game.hear(ada, 100);
        let (sound, at) = (game.id("800"), Some(game.id_of(ada)));
        game.write(ada, PlaySound::new(sound, at));
        game.play(ada, "1200", None)
    };
    assert_eq!(tones_in(&with(|_| {}), &TONES), TONES);
    assert_eq!(tones_in(&with(|it| it.music = 0), &TONES), [800, 1200]);
    assert_eq!(tones_in(&with(|it| it.effects = 0), &TONES), [400, 1200]);
    assert_eq!(tones_in(&with(|it| it.interface = 0), &TONES), [400, 800]);
    assert_eq!(peak(&with(|it| (it.music, it.effects, it.interface) = (0, 0, 0))), 0.0);
    assert_eq!(peak(&with(|it| it.master = 0)), 0.0);

    let half = peak(&with(|it| (it.music, it.effects, it.interface) = (0, 0, 50)));
    assert!((half - 0.3 / 4.0).abs() < 0.005, "{half}");
}

#[test]
fn a_din_does_not_clip() {
    let (mut game, ada) = start(&[440], "");
    let (sound, at) = (game.id("440"), Some(game.id_of(ada)));
    game.client_mut(ada).write_message_batch([PlaySound::new(sound, at); 500]);
    game.frame(ada, Duration::ZERO);
    let loudest = peak(&game.hear(ada, 400));
    assert!((0.5..1.0).contains(&loudest), "{loudest}");
    assert!(level(&game.play(ada, "440", at)) > 0.05, "the mixer has room again");
}

#[test]
fn a_tune_plays_its_notes_in_time() {
    let tune = r#"(sounds: {
        "organ": (layers: [(held: true, decay: 0.01)]),
        "tune": (tempo: 300, parts: [(instrument: "organ", notes: "A4 r | A5+A3:2 C#5")]),
    })"#;
    let (mut game, ada) = start(&[], tune);
    let heard = [game.play(ada, "tune", None), game.hear(ada, 800)].concat();
    let beats: Vec<_> =
        heard.chunks(RATE / 5).map(|it| tones_in(it, &[220, 440, 554, 880])).collect();
    let expected: [&[u32]; 6] = [&[440], &[], &[220, 880], &[220, 880], &[554], &[]];
    assert_eq!(beats, expected);
}

#[test]
fn with_no_output_the_game_runs_on() {
    let ron = r#"(
        sounds: {"hum": (layers: [()])},
        soundscapes: {"all": (music: "hum")},
        sound_rules: {"gain": (on: Gain, play: ["hum"])},
    )"#;
    let (mut game, ada) = TestGame::start_with(ron, |app| {
        app.insert_resource(PreferencesFolder(None))
            .insert_resource(SoundOutput::Silence)
            .add_plugins(SoundPlugin);
    });
    game.give(ada, "bread", 1);
    game.walk(ada, tile(3, 3));
    assert_eq!(game.at(ada), tile(3, 3));
    assert!(!game.client(ada).contains_resource::<Mixer>());
}

#[test]
fn the_audio_phase_runs_settings_then_sounds_then_footsteps_then_voice() {
    let (game, ada) = start(&[], "");
    let registry = game.client(ada).resource::<SystemRegistry>();
    let expected =
        [("audio.settings", -20), ("audio.play", 0), ("audio.footsteps", 10), ("audio.voice", 20)];
    let found: Vec<_> = (registry.iter())
        .filter(|it| it.phase() == Phase::Audio && it.timing().is_some_and(|it| it.runs > 0))
        .map(|it| (it.name(), it.priority()))
        .filter(|it| expected.contains(it))
        .collect();
    assert_eq!(found, expected);
    assert!(registry.warnings().is_empty());
}
