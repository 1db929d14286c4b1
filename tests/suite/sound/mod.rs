//! What a client's mixer puts out, as samples. Each sound of these tests is a tone of its own pitch.

mod content;
mod files;
mod mixer;
mod occasions;
mod places;
mod starter;
mod voice;
mod weather;

use std::{f64::consts::TAU, time::Duration};

use tickrealm::audio::Mixer;

use crate::support::*;

type Samples = Vec<[f32; 2]>;

const RATE: usize = Mixer::SAMPLE_RATE as usize;

/// A game of `content` whose clients have a mixer, and a player.
fn start_from(content: ContentSource) -> (TestGame, TestClient) {
    let mut game = TestGame(Harness::new(move |app| {
        app.insert_resource(PreferencesFolder(None))
            .insert_resource(SoundOutput::Samples)
            .add_plugins((rules(content.clone()), SoundPlugin));
    }));
    let ada = game.join("Ada");
    game.set_sound(ada, |it| (it.master, it.music) = (100, 100));
    game.hear(ada, 50);
    (game, ada)
}

/// The test world with `ron`, and for each of `tones` a sound, such as `"440"`, that can be looped.
fn start(tones: &[u32], ron: &str) -> (TestGame, TestClient) {
    let tone =
        |hz| format!(r#""{hz}": (volume: 0.3, layers: [(hz: {hz}, hold: 0.3, decay: 0.01)]),"#);
    let tones = format!("(sounds: {{ {} }})", tones.iter().map(tone).collect::<String>());
    start_from(field(ron).with_file("tones.ron", tones))
}

impl TestGame {
    /// What `client` plays in the next `milliseconds`.
    fn hear(&mut self, client: TestClient, milliseconds: u64) -> Samples {
        let mut mixer = self.client_mut(client).resource_mut::<Mixer>();
        mixer.render(Duration::from_millis(milliseconds))
    }

    fn set_sound(&mut self, client: TestClient, set: impl FnOnce(&mut SoundPreferences)) {
        set(&mut self.client_mut(client).resource_mut());
        self.frame(client, Duration::ZERO);
    }

    fn write<M: Message>(&mut self, client: TestClient, message: M) {
        self.client_mut(client).write_message(message);
        self.frame(client, Duration::ZERO);
    }

    fn play(&mut self, client: TestClient, sound: &str, at: Option<EntityId>) -> Samples {
        let sound = self.id(sound);
        self.write(client, PlaySound::new(sound, at));
        self.hear(client, 400)
    }

    /// What is heard when the animation of `actor` comes to `name`.
    fn cue(&mut self, client: TestClient, actor: EntityId, name: &'static str) -> Samples {
        let entity = self.client(client).resource::<EntityIndex>().get(actor).unwrap();
        self.write(client, Cue::new(entity, name));
        self.hear(client, 400)
    }
}

/// The root of the mean square, on the left and on the right.
fn levels(samples: &[[f32; 2]]) -> [f32; 2] {
    let sum = |side: usize| samples.iter().map(|it| f64::from(it[side]).powi(2)).sum::<f64>();
    [0, 1].map(|side| (sum(side) / samples.len() as f64).sqrt() as f32)
}

fn level(samples: &[[f32; 2]]) -> f32 {
    levels(samples).iter().sum::<f32>() / 2.0
}

fn peak(samples: &[[f32; 2]]) -> f32 {
    samples.as_flattened().iter().fold(0.0, |peak, it| it.abs().max(peak))
}

/// The greatest step from one sample to the next, which is what a click is.
fn jolt(samples: &[[f32; 2]]) -> f32 {
    samples.windows(2).fold(0.0, |most, it| (it[1][0] - it[0][0]).abs().max(most))
}

/// The amplitude at `hz`, as a mean of stretches of 50 ms.
fn strength(samples: &[[f32; 2]], hz: u32) -> f32 {
    let of_stretch = |stretch: &[[f32; 2]]| {
        let turned = stretch.iter().enumerate().map(|(at, [left, right])| {
            let angle = TAU * f64::from(hz) * at as f64 / RATE as f64;
            Vec2::from_angle(angle as f32) * (left + right)
        });
        turned.sum::<Vec2>().length() / stretch.len() as f32
    };
    let stretches = samples.chunks_exact(RATE / 20);
    stretches.clone().map(of_stretch).sum::<f32>() / stretches.len() as f32
}

/// Those of `tones` that can be heard.
fn tones_in(samples: &[[f32; 2]], tones: &[u32]) -> Vec<u32> {
    tones.iter().copied().filter(|&hz| strength(samples, hz) > 0.02).collect()
}
