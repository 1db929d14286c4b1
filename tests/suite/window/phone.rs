//! The HUD at the size of a phone.

use bevy::{camera::RenderTarget, input::touch::TouchPhase::*};
use tickrealm::ui::PlatformUi;

use super::*;

const UPRIGHT: (Vec2, [f32; 4]) = (vec2(390.0, 844.0), [47.0, 0.0, 34.0, 0.0]);
const ON_ITS_SIDE: (Vec2, [f32; 4]) = (vec2(844.0, 390.0), [0.0, 47.0, 21.0, 47.0]);

impl Screen {
    /// Returns it with its safe area.
    fn phone((size, covered): (Vec2, [f32; 4])) -> (Self, Rect) {
        let mut screen = Self::open_game(
            |app| _ = app.add_plugins(rules(starter_content())),
            PreferencesFolder(None),
        );
        screen.skip_the_welcome();
        let mut platform = screen
            .app
            .insert_resource(FormFactor::Handheld)
            .world_mut()
            .resource_mut::<PlatformUi>();
        (platform.covered, platform.has_keyboard) = (covered, true);
        screen.resize(size);
        screen.frames(4);
        let [top, right, bottom, left] = covered;
        (screen, Rect::new(left, top, size.x - right, size.y - bottom))
    }

    fn tap_on(&mut self, text: &str) {
        self.touch(self.place_of(text).center(), 1);
        self.frames(3);
    }

    fn open_bank(&mut self) {
        let banker = self.game.spawn("bank_booth", self.at().offset(1, 0));
        self.ticks(1);
        self.app.world_mut().act(Interact::new("items.open_bank", banker));
        self.until(|it| it.ada().contains::<BankScreen>());
        self.frames(4);
    }

    #[track_caller]
    fn assert_inside(&self, safe: Rect, texts: &[&str]) {
        for text in texts {
            assert_eq!(safe.union(self.place_of(text)), safe, "{text}");
        }
    }
}

#[test]
fn tabs_and_windows_fit_the_safe_area_both_ways_up() {
    for shape in [UPRIGHT, ON_ITS_SIDE] {
        let (mut screen, safe) = Screen::phone(shape);
        screen.assert_inside(safe, &["Health", "Settings", "Pack", "Chat"]);
        assert!(!screen.shows("Strength"));
        screen.tap_on("Skills");
        screen.assert_inside(safe, &["Strength"]);
        screen.tap_on("Skills");
        assert!(!screen.shows("Strength"));

        screen.tap_on("Settings");
        screen.assert_inside(safe, &["×", "Interface", "Controls"]);
        screen.tap_on("×");
        screen.open_bank();
        screen.assert_inside(safe, &["×", "Bank", "Deposit pack"]);
        screen.tap_on("Deposit pack");
        screen.until(|it| it.carried("bronze_sword") == 0);
        screen.tap_on("Chat");
        assert!(
            screen.shows("Tap to chat.  /all TEXT   /to NAME TEXT") && screen.shows("Deposit pack")
        );
    }
}

#[test]
fn a_tab_is_as_high_as_a_finger() {
    let (mut screen, _) = Screen::phone(UPRIGHT);
    // The title is under the icon.
    let middle = screen.place_of("Skills").center() - Vec2::Y * 14.5;
    for (off, is_open) in [(-21.0, true), (21.0, false)] {
        screen.touch(middle + Vec2::Y * off, 1);
        screen.frames(3);
        assert_eq!(screen.shows("Strength"), is_open);
    }
}

#[test]
fn holding_an_item_says_what_a_tooltip_would() {
    let (mut screen, _) = Screen::phone(UPRIGHT);
    screen.give("coins", 777);
    screen.tap_on("Pack");
    let coins = screen.place_of("777").center() + Vec2::splat(8.0);
    screen.touch(coins - Vec2::X * 118.0, 30);
    screen.frames(2);
    assert_eq!(screen.menu()[0], "Wield Bronze sword");
    assert!(screen.shows("+6 Strength"));
    assert_eq!(screen.carried("bronze_sword"), 1, "letting go takes no choice");
}

#[test]
fn a_swipe_over_a_full_bank_scrolls_it_and_moves_nothing() {
    let (mut screen, _) = Screen::phone(UPRIGHT);
    screen.open_bank();
    let content = screen.world().resource::<Content>().clone();
    let items: Vec<_> =
        content.iter::<Item>().map(|(id, _)| content.id_text(id)).take(48).collect();
    for batch in items.chunks(24) {
        batch.iter().for_each(|item| screen.give(item, 1));
        screen.tap_on("Deposit pack");
        screen.ticks(2);
    }
    let entries = |screen: &Screen| screen.ada().get::<Bank>().unwrap().entries();
    let before = entries(&screen);
    // The first slot has the coins that every bank starts with.
    let count = before[0].0.count.to_string();
    let coins = screen.place_of(&count).center();

    let start = coins + vec2(8.0, 150.0);
    screen.finger(0, Started, start);
    (1..=10).for_each(|step| screen.finger(0, Moved, start - Vec2::Y * 12.0 * step as f32));
    screen.finger(0, Ended, start - Vec2::Y * 120.0);
    screen.ticks(2);
    assert!(!screen.texts().iter().any(|(text, _)| *text == count));
    assert_eq!(entries(&screen), before);
}

#[test]
fn the_world_can_be_drawn_smaller_than_the_hud_and_still_be_pointed_at() {
    let mut screen = Screen::open("");
    screen.app.insert_resource(WorldResolution::Percent(50));
    screen.frames(6);
    let mut cameras =
        screen.world().try_query_filtered::<(&Camera, &RenderTarget), With<OrbitCamera>>().unwrap();
    let (camera, target) = cameras.single(screen.world()).unwrap();
    let image = screen.world().resource::<Assets<Image>>().get(target.as_image().unwrap()).unwrap();
    assert_eq!(image.size(), uvec2(640, 360));
    assert_eq!(camera.logical_viewport_size(), Some(vec2(1280.0, 720.0)));

    screen.touch(screen.pixel_of(tile(2, 1), 0.0), 2);
    screen.until(|screen| screen.at() == tile(2, 1));
}
