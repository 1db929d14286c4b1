use std::time::SystemTime;

use tickrealm::{
    audio::{Microphone, Voices},
    online::{InVoiceChat, Speak, Speech},
};

use super::*;

const PITCH: u32 = 300;

impl TestGame {
    fn join_voice(&mut self, name: &str, at: Tile) -> TestClient {
        let client = self.join_at(name, at);
        self.opt_in(client, true);
        client
    }

    fn opt_in(&mut self, client: TestClient, is_in: bool) {
        self.set_sound(client, |it| it.voice_chat = is_in);
        self.until(20, |game| game.has::<InVoiceChat>(client) == is_in);
    }

    /// Holds the button to talk for one frame, and sings these tenths of a second of an endless tone.
    fn sing(&mut self, singer: TestClient, tenths: std::ops::Range<usize>) {
        let wave = |at| 0.3 * (TAU * f64::from(PITCH) * at as f64 / RATE as f64).sin() as f32;
        let tone: Vec<_> = (tenths.start * RATE / 10..tenths.end * RATE / 10).map(wave).collect();
        let mut microphone = self.client_mut(singer).resource_mut::<Microphone>();
        microphone.hold();
        microphone.feed(&tone);
    }

    /// What each of `listeners` hears in the last half of a second of song.
    fn song<const N: usize>(
        &mut self,
        singer: TestClient,
        listeners: [TestClient; N],
    ) -> [Samples; N] {
        let mut heard = [(); N].map(|()| Samples::new());
        for tenth in 0..16 {
            if tenth < 10 {
                self.sing(singer, tenth..tenth + 1);
            }
            self.step();
            for (heard, listener) in heard.iter_mut().zip(listeners) {
                let samples = self.hear(listener, 100);
                heard.extend(samples.into_iter().filter(|_| (5..10).contains(&tenth)));
            }
        }
        heard
    }

    /// The packets that reach `listener` when each of `speakers` sends `count` of `bytes` at once.
    fn relayed(
        &mut self,
        speakers: &[TestClient],
        (count, bytes): (usize, usize),
        listener: TestClient,
    ) -> usize {
        for &speaker in speakers {
            (0..count).for_each(|_| self.act(speaker, Speak(vec![0xFF; bytes])));
        }
        self.record::<Speech>(listener, 12).len()
    }
}

fn duet() -> (TestGame, TestClient, TestClient) {
    let (mut game, ada) = start(&[], "");
    game.opt_in(ada, true);
    let bob = game.join_voice("Bob", tile(3, 0));
    (game, ada, bob)
}

#[test]
fn a_tone_is_heard_by_a_near_client_from_the_speakers_side_and_not_by_a_far_one() {
    let (mut game, ada, bob) = duet();
    // Cy has Ada in view, but is out of earshot.
    let cy = game.join_voice("Cy", tile(13, 0));
    let [own, near, far] = game.song(ada, [ada, bob, cy]);
    assert_eq!(tones_in(&near, &[200, PITCH, 400, 600]), [PITCH]);
    let [left, right] = levels(&near);
    assert!(left > 0.1 && left > 2.0 * right, "{left} and {right}");
    assert_eq!([peak(&own), peak(&far)], [0.0; 2]);
    assert_eq!([bob, cy].map(|it| game.relayed(&[ada], (1, 50), it)), [1, 0]);

    game.set_sound(bob, |it| it.voice = 0);
    assert_eq!(peak(&game.song(ada, [bob])[0]), 0.0);
}

#[test]
fn nobody_is_heard_or_sent_speech_who_has_not_opted_in_or_is_not_holding_the_button() {
    let (mut game, ada, bob) = duet();
    game.client_mut(ada).resource_mut::<Microphone>().feed(&[0.5; RATE]);
    assert_eq!(game.record::<Speech>(bob, 3), []);

    game.opt_in(bob, false);
    assert_eq!(peak(&game.song(bob, [ada])[0]), 0.0);
    assert_eq!([game.relayed(&[ada], (1, 50), bob), game.relayed(&[bob], (1, 50), ada)], [0, 0]);
}

#[test]
fn a_game_can_do_without_voice_chat() {
    let (mut game, ada) = start(&[], "(settings: (voice: (enabled: false)))");
    game.act(ada, tickrealm::online::JoinVoice(true));
    game.tick();
    assert!(!game.character(ada).contains::<InVoiceChat>());
}

#[test]
fn a_hidden_speaker_is_relayed_only_to_those_who_see_them() {
    let (mut game, ada, bob) = duet();
    let cy = game.join_voice("Cy", tile(0, 3));
    let viewers = ChosenViewers([game.id_of(cy)].into());
    game.character(ada).insert((Private, viewers));
    assert_eq!([bob, cy].map(|it| game.relayed(&[ada], (1, 50), it)), [0, 1]);
}

#[test]
fn the_ignored_and_the_muted_are_not_relayed() {
    let (mut game, ada, bob) = duet();
    let cy = game.join_voice("Cy", tile(0, 3));
    game.send(bob, ContactAction::Ignore("ada".into()));
    assert_eq!([bob, cy].map(|it| game.relayed(&[ada], (1, 50), it)), [0, 1]);

    let (mut account, (near, far)) = (Account::named("Ada").unwrap(), Link::pair());
    account.muted_until = Some(SystemTime::now() + Duration::from_secs(86_400));
    ConnectedAccounts::admit(game.server_mut(), far, account);
    game.client_mut(ada).insert_resource(ServerLink::new(near));
    game.ticks(20);
    assert_eq!(game.relayed(&[ada], (5, 50), cy), 0);
    assert_eq!(game.times_told(ada, "You are muted."), 1);
    assert_eq!(game.relayed(&[cy], (1, 50), ada), 1);
}

#[test]
fn speech_is_limited_in_size_and_in_rate_and_what_is_no_opus_does_no_harm() {
    let (mut game, ada, bob) = duet();
    let sizes = [0, Speak::MOST_BYTES, Speak::MOST_BYTES + 1];
    assert_eq!(sizes.map(|bytes| game.relayed(&[ada], (1, bytes), bob)), [0, 1, 0]);
    assert_eq!(game.last_notice(ada), "A packet of speech must have 1 to 200 bytes.");
    assert_eq!(game.relayed(&[bob], (100, 20), ada), 25);
    assert_eq!(game.last_notice(bob), "Your speech came too fast, and some was dropped.");
    assert_eq!(tones_in(&game.song(bob, [ada])[0], &[PITCH]), [PITCH]);
}

#[test]
fn only_so_many_are_heard_at_once_by_one_player_and_in_one_world() {
    let (mut game, ada, bob) = duet();
    let choir = [bob, game.join_voice("Cy", tile(0, 3)), game.join_voice("Di", tile(0, -3))];
    assert_eq!(game.relayed(&choir, (2, 50), ada), 6);
    game.settings::<VoiceSettings>().heard_at_once = 2;
    assert_eq!(game.relayed(&choir, (2, 50), ada), 4);
    game.settings::<VoiceSettings>().speakers = 1;
    assert_eq!(game.relayed(&choir, (2, 50), ada), 2);
    assert_eq!(
        choir.iter().filter(|&&it| game.last_notice(it).contains("`voice.speakers`")).count(),
        2
    );
}

#[test]
fn speech_does_not_wait_for_the_next_send() {
    let (mut game, ada, bob) = duet();
    game.settings::<Clocks>().send_hz = 1;
    game.client_mut(ada).resource_mut::<Clocks>().send_hz = 1;
    for tenth in 0..8 {
        game.sing(ada, tenth..tenth + 1);
        game.step();
        let count = |game: &TestGame| game.client(bob).resource::<Messages<Speech>>().len();
        game.client_mut(bob).resource_mut::<Messages<Speech>>().clear();
        game.frame(bob, Duration::ZERO);
        assert!(count(&game) >= 2, "{} packets in step {tenth}", count(&game));
    }
    assert!(game.client(bob).resource::<Voices>().speakers().eq([game.id_of(ada)]));
}

#[test]
fn speech_that_comes_in_uneven_bursts_soon_plays_without_a_gap() {
    let (mut game, ada, bob) = duet();
    let (mut heard, mut sung) = (Samples::new(), 0);
    for tenths in [1, 1, 4, 1, 2, 4, 1, 3, 4, 2, 4, 1, 4] {
        for _ in 0..tenths {
            game.sing(ada, 0..0);
            game.step();
            heard.extend(game.hear(bob, 100));
        }
        game.sing(ada, sung..sung + tenths);
        sung += tenths;
    }
    let is_gap = |it: &[[f32; 2]]| level(it) < 0.03;
    let (early, late) = heard.split_at(3 * RATE / 2);
    assert!(
        early.chunks(RATE / 100).skip_while(|it| is_gap(it)).any(is_gap),
        "the first late burst"
    );
    assert!(!late.chunks(RATE / 100).any(is_gap));
    assert!(jolt(&heard) < 0.03, "a click of {}", jolt(&heard));
}
