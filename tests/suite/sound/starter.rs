use std::collections::BTreeSet;

use tickrealm::art::sound::{SoundRule, SoundSource, Soundscape};

use super::*;

/// The starter game, with no soundscape at (0, 0) and `ron` added.
fn hushed(ron: &str) -> (TestGame, TestClient) {
    let hush = r#"(
        regions: {"hush": (name: "Hush", from: (0, 0), to: (0, 0))},
        soundscapes: {"hush": (regions: ["hush"])},
    )"#;
    start_from(starter_content().with_file("hush.ron", hush).with_file("test.ron", ron))
}

fn content_of(game: &TestGame) -> Content {
    game.server().resource::<Content>().clone()
}

#[test]
fn steps_on_stone_and_on_grass_differ() {
    let yard = r#"(
        legends: {"yard": (tiles: {',': (ground: "grass"), 'o': (ground: "cobbles")})},
        maps: {"yard": (origin: (500, 500), legend: "yard", rows: [",o"])},
        regions: {"yard": (name: "Yard", from: (500, 500), to: (501, 500))},
        soundscapes: {"yard": (regions: ["yard"])},
    )"#;
    let (mut game, ada) = hushed(yard);
    let [grass, stone] = [500, 501].map(|x| {
        game.teleport(ada, tile(x, 500));
        game.ticks(3);
        game.hear(ada, 1_000);
        let me = game.id_of(ada);
        let step = game.cue(ada, me, "step");
        assert!(peak(&step) > 0.04, "{}", peak(&step));
        // Stone is a tap, and grass a rustle that lasts.
        level(&step[..RATE / 100]) / level(&step[RATE / 50..RATE / 10])
    });
    assert!(stone > 3.0 * grass, "{stone} against {grass}");
}

#[test]
fn every_effect_is_audible_does_not_clip_and_dies_away() {
    let (mut game, ada) = hushed("");
    game.set_sound(ada, |it| it.effects = 0);
    game.hear(ada, 100);
    let content = content_of(&game);
    let effects: BTreeSet<_> = content.iter::<SoundRule>().flat_map(|it| &it.1.play).collect();
    assert!(effects.len() > 30);
    for name in effects.into_iter().map(|&it| content.id_text(it)) {
        let mut heard = game.play(ada, name, None);
        while heard.last_chunk::<500>().is_some_and(|it| peak(it) > 0.0) {
            assert!(heard.len() < 8 * RATE, "{name} does not end");
            heard.extend(game.hear(ada, 400));
        }
        let end = heard.iter().rposition(|it| it[0] != 0.0).unwrap_or(0);
        assert!((0.08..0.7).contains(&peak(&heard)), "{name} peaks at {}", peak(&heard));
        assert!(peak(&heard[end - 20..]) < 0.002, "{name} is cut off");
    }
}

#[test]
fn every_loop_is_audible_throughout_does_not_clip_and_has_no_seam() {
    let content = content_of(&hushed("").0);
    let scapes = content.iter::<Soundscape>().flat_map(|(_, it)| [it.music, it.ambience]).flatten();
    let loops: BTreeSet<_> =
        scapes.chain(content.iter::<SoundSource>().map(|it| it.1.sound)).collect();
    let booths = loops.iter().enumerate().map(|(x, &sound)| {
        let name = content.id_text(sound);
        (
            format!(r#""booth_{x}": (name: "Booth", from: ({x}, 500), to: ({x}, 500)),"#),
            format!(
                r#""booth_{x}": (regions: ["booth_{x}"], music: "{name}", fade_seconds: 0.05),"#
            ),
        )
    });
    let (regions, scapes): (String, String) = booths.unzip();
    let (mut game, ada) =
        hushed(&format!("(regions: {{ {regions} }}, soundscapes: {{ {scapes} }})"));
    game.set_sound(ada, |it| it.effects = 0);

    assert!(loops.len() > 10);
    for (x, id) in (0..).zip(loops) {
        let (name, sound) = (content.id_text(id), content.get::<Sound>(id).unwrap());
        let seconds = sound.loop_seconds.unwrap_or(sound.beats() * sound.beat_seconds());
        game.teleport(ada, tile(x, 500));
        let heard = game.hear(ada, (seconds * 1e3) as u64 + 1_000);
        let loudest = peak(&heard);
        assert!((0.03..0.7).contains(&loudest), "{name} peaks at {loudest}");
        let quietest = heard.chunks_exact(RATE / 2).map(level).fold(1.0, f32::min);
        assert!(quietest > loudest / 150.0, "{name} sinks to {quietest}");

        // A tune starts with a note, as its other bars do.
        let seam = (f64::from(seconds) * RATE as f64) as usize;
        let (at_seam, before) =
            (jolt(&heard[seam - 12..seam + 12]), &heard[seam - 4 * RATE..seam - 12]);
        assert!(at_seam <= jolt(before), "{name} clicks: {at_seam} against {}", jolt(before));
    }
}
