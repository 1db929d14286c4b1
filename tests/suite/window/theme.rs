//! A game's own look and language, on the login screen and after it.

use std::fs;

use bevy::window::{CursorIcon, Ime};
use tickrealm::ui::SystemLanguages;

use super::{pseudo_language::*, *};
use crate::support::served::*;

const JAPANESE_FONT: &str = "/usr/share/fonts/truetype/vlgothic/VL-Gothic-Regular.ttf";

/// The test world with the example theme, in which `replaced` has other contents.
fn themed(replaced: &[&str]) -> ContentSource {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/theme")).unwrap();
    files.map(Result::unwrap).fold(field(""), |content, file| {
        let (name, mut bytes) =
            (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap());
        bytes.truncate(if replaced.contains(&&*name) { bytes.len() / 2 } else { bytes.len() });
        content.with_file(format!("theme/{name}"), bytes)
    })
}

fn serve(content: ContentSource) -> Served {
    let game = Game::new(move |app| _ = app.add_plugins(rules(content.clone())));
    Served::start_with(game, HostOptions::default(), "main", |_| {})
}

fn open(content: ContentSource) -> Screen {
    Screen::open_game(
        move |app| _ = app.add_plugins(rules(content.clone())),
        PreferencesFolder(None),
    )
}

impl Screen {
    /// A window with no content of its own, at the login screen of `served`.
    fn at_login(served: &Served, language: &str) -> Self {
        let game = TestGame(Harness::new(|app| _ = app.add_plugins(rules(field("")))));
        Self::start(game, |app| {
            let client = Game::new(|app| _ = app.add_plugins(rules(default())));
            app.add_plugins((JoinPlugin::new(client, served.server()), ClientPlugins));
            app.insert_resource(SystemLanguages(vec![language.to_owned()]));
        })
    }

    #[track_caller]
    fn wait_for(&mut self, is_done: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        while !is_done(self) {
            assert!(started.elapsed() < PATIENCE, "it never happened; it shows {:?}", self.texts());
            self.frames(1);
        }
        self.frames(3);
    }

    fn title(&self) -> &str {
        &self.world().get::<Window>(self.window).unwrap().title
    }

    fn has_own_cursor(&self) -> bool {
        matches!(self.world().get(self.window), Some(CursorIcon::Custom(_)))
    }
}

#[test]
fn the_login_screen_is_branded_before_login() {
    let served = serve(themed(&[]));
    let mut screen = Screen::at_login(&served, "en");
    screen.wait_for(|it| it.picture_at(vec2(20.0, 20.0)).is_some() && it.has_own_cursor());

    let [red, _, blue] = screen.picture_at(vec2(20.0, 20.0)).unwrap();
    assert!(blue > 2 * red, "the night sky is blue");
    assert_eq!(screen.title(), "Saltmarsh");
    assert!(screen.shows("Password") && !screen.shows("Welcome"));
    assert!(screen.texts().iter().all(|it| !it.0.to_lowercase().contains("tickrealm")));
    // Nothing else of the game is given to strangers.
    assert!(screen.world().resource::<Content>().id::<Item>("coins").is_none());
}

const SCENE: &str = r##"(
    settings: (theme: (scene: (at: (0, 0)))),
    models: {"goose": (parts: [(shape: Box, size: (1, 1, 1))])},
    npcs: {"goose": (name: "Goose", model: "goose", wander: (radius: 3))},
    legends: {"pond": (tiles: {'g': (spawn: "goose")})},
    maps: {"pond": (origin: (2, 2), legend: "pond", rows: ["g"])},
)"##;

impl Screen {
    fn geese(&self) -> Vec<Vec3> {
        let geese = self.world().try_query_filtered::<&Transform, With<Visual>>();
        geese
            .map(|mut all| all.iter(self.world()).map(|it| it.translation).collect())
            .unwrap_or_default()
    }
}

#[test]
fn the_world_moves_behind_the_login_form_and_gives_way_to_the_real_one() {
    let served = serve(field(SCENE));
    let mut screen = Screen::at_login(&served, "en");
    screen.wait_for(|it| it.geese().len() == 1 && it.world().resource::<Loading>().is_done());
    let before = screen.geese();
    screen.wait_for(|it| it.geese() != before);
    assert!(screen.shows("Password"));

    screen.app.insert_resource(Login::new(
        served.server(),
        "Ada",
        Credentials::Register("long enough, surely".into()),
    ));
    screen.wait_for(|it| it.shows("Health"));
    assert!(!screen.world().contains_resource::<tickrealm::input::FreeCamera>());
    assert_eq!(screen.geese().len(), 1);
}

#[test]
fn a_server_on_which_nobody_can_register_keeps_its_scene_to_itself() {
    let game = Game::new(|app| _ = app.add_plugins(rules(field(SCENE))));
    let mut options = HostOptions::default();
    options.logins.registrations_per_hour = 0;
    let served = Served::start_with(game, options, "main", |_| {});
    let mut screen = Screen::at_login(&served, "en");
    screen.wait_for(|it| it.world().resource::<Content>().is_loaded());
    assert!(screen.world().resource::<Content>().id::<Item>("coins").is_none());
    assert!(screen.shows("Password") && screen.geese().is_empty());
}

#[test]
fn the_login_screen_and_its_refusals_are_in_the_players_language() {
    let served = serve(starter_in_pseudo_language());
    let mut screen = Screen::at_login(&served, "xx");
    screen.wait_for(|it| it.world().resource::<Catalog>().language() == "xx");
    assert_eq!(screen.world().resource::<Catalog>().tr("Bronze sword"), "Bronze sword");

    let before = screen.texts().len();
    screen.app.insert_resource(Login::new(
        served.server(),
        "Ada",
        Credentials::Register("short".into()),
    ));
    screen.wait_for(|it| matches!(it.world().resource(), ConnectionStatus::Closed(_)));
    assert_eq!(screen.texts().len(), before + 1);
    let texts = screen.texts_even_if_clipped().into_iter().filter(|it| !it.starts_with("wss://"));
    assert_eq!(untranslated(texts), default());

    screen.click_on("Deutsch");
    screen.wait_for(|it| it.shows("Passwort"));
}

#[test]
fn the_hud_takes_the_theme_and_drops_it_when_it_is_edited_away() {
    let mut screen = open(themed(&[]));
    let in_side_panel = vec2(1_040.0, 500.0);
    screen.until(|it| it.picture_at(in_side_panel).is_some() && it.has_own_cursor());
    assert_eq!(screen.title(), "Saltmarsh");

    screen.game.reload("");
    screen.until(|it| it.picture_at(in_side_panel).is_none() && !it.has_own_cursor());
    assert_ne!(screen.title(), "Saltmarsh");
}

#[test]
fn a_broken_font_or_picture_is_named_and_the_rest_still_shows() {
    let mut screen = open(themed(&["capitals.ttf", "frame.png"]));
    let names = |screen: &Screen, file| {
        screen.world().resource::<NoticeLog>().iter().filter(|it| it.contains(file)).count()
    };
    screen.until(|it| {
        names(it, "theme/capitals.ttf") + names(it, "theme/frame.png") == 2 && it.has_own_cursor()
    });
    screen.ticks(4);
    assert_eq!(names(&screen, "theme/"), 2);
    assert!(screen.shows("Settings") && screen.picture_at(vec2(1_040.0, 500.0)).is_none());
}

#[test]
#[ignore = "needs the package fonts-vlgothic"]
fn japanese_is_drawn_wrapped_and_typed_through_an_input_method() {
    let says = "むかしむかし、あるところに小さな村がありました。".repeat(4);
    let ron = format!(
        r#"(
            settings: (theme: (fonts: (fallback: ["gothic.ttf"]))),
            npcs: {{"elder": (name: "長老", dialogue: "tale")}},
            dialogues: {{"tale": (start: [(node: "a")], nodes: {{"a": (says: "{says}")}})}},
        )"#
    );
    let mut screen = open(field(&ron).with_file("gothic.ttf", fs::read(JAPANESE_FONT).unwrap()));
    let elder = screen.game.spawn("elder", tile(1, 0));
    screen.app.world_mut().act(Interact::new(TALK, elder));
    screen.until(|it| it.shows(&says));
    // Without the font every character is the same box.
    screen.until(|it| it.distinct_glyphs(&says) > 12);
    let place = screen.place_of(&says);
    assert!(place.max.x < 1_040.0 && place.height() > 30.0, "{place:?}");
    screen.strike(KeyCode::Escape, Key::Escape);

    screen.strike(KeyCode::Enter, Key::Enter);
    let window = screen.window;
    screen.send(Ime::Preedit { window, value: "にほん".to_owned(), cursor: Some((9, 9)) });
    screen.frames(2);
    // The key that confirms the word must not send the line.
    screen.send(Ime::Preedit { window, value: String::new(), cursor: None });
    screen.send(Ime::Commit { window, value: "日本".to_owned() });
    screen.strike(KeyCode::Enter, Key::Enter);
    screen.send(Ime::Commit { window, value: "語".to_owned() });
    screen.frames(3);
    screen.strike(KeyCode::Enter, Key::Enter);
    screen
        .until(|it| it.game.messages::<ChatLine>(it.bob).iter().any(|line| line.text == "日本語"));
}
