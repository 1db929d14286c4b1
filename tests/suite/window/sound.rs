use tickrealm::{
    audio::{Microphone, Mixer},
    online::{InVoiceChat, JoinVoice, Speech},
};

use super::*;

impl Screen {
    fn loudest(&mut self) -> f32 {
        let samples =
            self.app.world_mut().resource_mut::<Mixer>().render(Duration::from_millis(300));
        samples.as_flattened().iter().fold(0.0, |peak, it| it.abs().max(peak))
    }

    fn is_talking(&self) -> bool {
        self.world().resource::<Microphone>().is_talking()
    }
}

#[test]
fn a_click_on_the_hud_sounds_and_one_on_the_world_does_not() {
    let ron = r#"(sounds: {"tick": (layers: [()])}, sound_rules: {"click": (on: Click, play: ["tick"])})"#;
    let mut screen = Screen::open(ron);
    screen.give("bread", 1);
    screen.click_at(screen.pixel_of(tile(2, 0), 0.0));
    assert_eq!(screen.loudest(), 0.0);
    screen.click_at(hud::slot(0));
    assert!(screen.loudest() > 0.2);
}

#[test]
fn the_key_to_talk_sends_speech_while_it_is_held_once_voice_chat_is_on() {
    let mut screen = Screen::open("");
    let bob = screen.bob;
    screen.game.act(bob, JoinVoice(true));
    screen.set_key(KeyCode::KeyV, Key::Character("v".into()), ButtonState::Pressed);
    screen.ticks(2);
    assert!(!screen.is_talking());

    screen.app.world_mut().resource_mut::<SoundPreferences>().voice_chat = true;
    screen.until(|screen| screen.ada().contains::<InVoiceChat>() && screen.is_talking());
    screen.app.world_mut().resource_mut::<Microphone>().feed(&[0.1; 4_000]);
    screen.ticks(1);
    assert!(screen.has_drawn("ui.voice"));
    assert_eq!(screen.game.messages::<Speech>(bob).len(), 2);

    screen.set_key(KeyCode::KeyV, Key::Character("v".into()), ButtonState::Released);
    screen.ticks(1);
    assert!(!screen.is_talking());
    assert_eq!(screen.game.messages::<Speech>(bob).len(), 1, "the end of the last word");
}
