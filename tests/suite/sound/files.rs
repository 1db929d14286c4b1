use super::*;

/// Half a second of 660 Hz.
const OGG: &[u8] = include_bytes!("../../fixtures/tone.ogg");

/// A WAV file of floats at 8 kHz.
fn wav(channels: u16, samples: &[f32]) -> Vec<u8> {
    let bytes = 4 * samples.len() as u32;
    let header: [&[u8]; 12] = [
        b"RIFF",
        &(36 + bytes).to_le_bytes(),
        b"WAVEfmt ",
        &16_u32.to_le_bytes(),
        &3_u16.to_le_bytes(),
        &channels.to_le_bytes(),
        &8_000_u32.to_le_bytes(),
        &(32_000 * u32::from(channels)).to_le_bytes(),
        &(4 * channels).to_le_bytes(),
        &32_u16.to_le_bytes(),
        b"data",
        &bytes.to_le_bytes(),
    ];
    header.concat().into_iter().chain(samples.iter().flat_map(|it| it.to_le_bytes())).collect()
}

fn with_file(path: &str, file: &[u8]) -> ContentSource {
    field(&format!(r#"(sounds: {{"own": (file: "{path}", volume: 0.5)}})"#)).with_file(path, file)
}

/// What is heard of a file that the client has to fetch from its server.
fn played(path: &str, file: &[u8]) -> (Samples, Vec<String>) {
    let (mut game, ada) = start_from(with_file(path, file));
    game.client_mut(ada).insert_resource(ContentSource::default());
    assert_eq!(peak(&game.play(ada, "own", None)), 0.0);
    game.ticks(3);
    let heard = game.hear(ada, 400);
    game.play(ada, "own", None);
    game.tick();
    let notices = game.client(ada).resource::<NoticeLog>().iter().filter(|it| it.contains("own"));
    (heard, notices.map(str::to_owned).collect())
}

#[test]
fn an_ogg_file_is_fetched_and_played() {
    let (heard, notices) = played("my sounds/bell.ogg", OGG);
    assert!((strength(&heard, 660) - 0.25).abs() < 0.03, "{}", strength(&heard, 660));
    assert_eq!(notices, [""; 0]);
}

#[test]
fn a_stereo_wav_file_keeps_its_sides_and_its_wild_samples_are_tamed() {
    let tone = |at| [0.8 * (TAU * 500.0 * f64::from(at) / 8_000.0).sin() as f32, 0.0];
    let mut samples: Vec<_> = (0..4_000).flat_map(tone).collect();
    (samples[100], samples[102]) = (f32::NAN, f32::INFINITY);
    let (heard, _) = played("left.wav", &wav(2, &samples));
    let [left, right] = levels(&heard);
    assert!((left - 0.4 / 2_f32.sqrt()).abs() < 0.02 && right == 0.0, "{left} and {right}");
    assert_eq!(tones_in(&heard, &[300, 500, 700]), [500]);
}

#[test]
fn a_file_that_cannot_be_played_is_reported_once() {
    for (path, file, reason) in [
        ("cut.ogg", &OGG[..200], ""),
        ("empty.wav", &wav(1, &[]), "it holds no sound"),
        ("surround.wav", &wav(6, &[0.1; 600]), "it must be mono or stereo"),
    ] {
        let (heard, notices) = played(path, file);
        let expected = format!("The sound `own` cannot be played: {reason}");
        assert!(notices.len() == 1 && notices[0].starts_with(&expected), "{path}: {notices:?}");
        assert_eq!(peak(&heard), 0.0);
    }
}

#[test]
fn a_server_refuses_a_file_of_another_format() {
    let errors = content_errors(with_file("song.ogg", b"ID3, as an MP3 begins"));
    assert_eq!(errors[0].message, "this file is neither Ogg Vorbis nor WAV");
}
