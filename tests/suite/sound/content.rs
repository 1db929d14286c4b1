use std::fs;

use super::*;

#[test]
fn faults_in_sounds_are_named() {
    let tune = |notes: &str| format!(r#"(parts: [(instrument: "beep", notes: "{notes}")])"#);
    for (sound, expected) in [
        ("()".to_owned(), "exactly one of `file`, `layers` and `parts`"),
        (r#"(file: "gone.wav")"#.to_owned(), "unknown file `gone.wav`"),
        ("(layers: [(hz: 0)])".to_owned(), "`hz` must be from 10 to 14000, not 0"),
        ("(layers: [(decay: NaN)])".to_owned(), "`decay` must be from"),
        ("(layers: [(times: 1000, every: 60)])".to_owned(), "at most 300 seconds"),
        ("(layers: [(times: 1000, every: 0, decay: 60)])".to_owned(), "over 10000 seconds"),
        (
            r#"(parts: [(instrument: "it", notes: "C4")])"#.to_owned(),
            "an instrument needs `layers`",
        ),
        (r#"(parts: [(instrument: "beep", notes: "C4", beat: 0)])"#.to_owned(), "`beat` must be"),
        (tune("C4 H4"), "`H4` is no note"),
        (tune("C4 Cé"), "is no note"),
        (tune("C4:0"), "`C4:0` must have a length"),
        (tune("r | r"), "1 to 4000 notes"),
        (tune(&"C4:64 ".repeat(9)), "at most 300 seconds"),
    ] {
        let errors = content_errors(field(&format!(
            r#"(sounds: {{"beep": (layers: [()]), "it": {sound}}})"#
        )));
        assert!(errors.iter().any(|it| it.message.contains(expected)), "{sound}: {errors:?}");
    }
}

#[test]
fn faults_in_rules_are_named() {
    for (group, expected) in [
        (r#"sound_rules: {"it": (on: Step, play: ["bep"])}"#, "unknown sound `bep`"),
        (r#"sound_rules: {"it": (on: Step, play: [], items: ["gem"])}"#, "`on: Gain`"),
        (r#"sound_sources: {"it": (sound: "beep")}"#, "needs `blueprints` or `grounds`"),
        (r#"soundscapes: {"it": (fade_seconds: -1)}"#, "`fade_seconds` must be"),
    ] {
        let errors =
            content_errors(field(&format!(r#"(sounds: {{"beep": (layers: [()])}}, {group})"#)));
        assert!(errors.len() == 1 && errors[0].message.contains(expected), "{group}: {errors:?}");
    }
}

#[test]
fn volumes_are_kept_and_one_out_of_range_is_reported() {
    let folder = tempfile::TempDir::new().unwrap();
    let launch = || {
        let folder = PreferencesFolder(Some(folder.path().into()));
        let mut game = TestGame(Harness::new(move |app| {
            let content = field(r#"(sounds: {"beep": (layers: [()])})"#);
            app.insert_resource(folder.clone())
                .insert_resource(SoundOutput::Samples)
                .add_plugins((rules(content), SoundPlugin));
        }));
        let ada = game.join("Ada");
        (game, ada)
    };
    let (mut game, ada) = launch();
    game.set_sound(ada, |it| it.interface = 0);
    let (mut game, ada) = launch();
    assert_eq!(peak(&game.play(ada, "beep", None)), 0.0);

    fs::write(folder.path().join("sound.ron"), "(interface: 0, music: 400)").unwrap();
    let (mut game, ada) = launch();
    assert!(game.last_notice(ada).contains("a volume must be from 0 to 100, not 400"));
    assert!(peak(&game.play(ada, "beep", None)) > 0.3);
}
