//! The interface scale, the settings window and name plates.

use std::fs;

use tempfile::TempDir;

use super::{bindings::open_in, *};

const PEOPLE: &str = r#"(npcs: {"ann": (name: "Ann"), "bea": (name: "Bea"), "cy": (name: "Cy")})"#;

impl Screen {
    /// As measured from a text, which has a size of its own at the usual scale.
    fn text_height(&self) -> f32 {
        self.place_of("Pack").height()
    }
}

#[test]
fn the_hud_grows_with_the_window_and_always_fits_it() {
    let mut screen = Screen::open("");
    let usual = screen.text_height();
    for (size, scale) in
        [((1024, 600), 1.0), ((1920, 1080), 1.25), ((3840, 2160), 2.5), ((800, 450), 0.75)]
    {
        let size = UVec2::from(size).as_vec2();
        screen.resize(size);
        assert!((screen.text_height() / usual - scale).abs() < 0.08 * scale, "at {size}");
        let window = Rect::from_corners(Vec2::ZERO, size);
        for (text, place) in screen.texts() {
            assert_eq!(window.union(place), window, "{text:?} at {size}");
        }
        // Clicks land where things are drawn, on the HUD and beside it.
        screen.click_on("Skills");
        assert!(screen.shows("Hitpoints"));
        screen.click_on("Pack");
        let goal = screen.at().offset(1, 0);
        screen.click_at(screen.pixel_of(goal, 0.0));
        screen.until(|screen| screen.at() == goal);
        screen.ticks(3);
    }
}

#[test]
fn a_scale_is_chosen_in_the_settings_kept_and_held_to_what_fits() {
    let folder = TempDir::new().unwrap();
    let mut screen = open_in(&folder);
    let usual = screen.text_height();
    screen.resize(vec2(2560.0, 1440.0));
    ["Settings", "Interface", "300%"].into_iter().for_each(|it| screen.click_on(it));
    assert_eq!(screen.world().resource::<InterfacePreferences>().scale, None, "it would not fit");
    screen.click_on("200%");
    screen.frames(2);
    assert!((screen.text_height() / usual - 2.0).abs() < 0.1);

    let mut screen = open_in(&folder);
    assert!((screen.text_height() / usual - 1.2).abs() < 0.1, "720 pixels have room for 120%");
    screen.resize(vec2(2560.0, 1440.0));
    assert!((screen.text_height() / usual - 2.0).abs() < 0.1);
}

#[test]
fn a_scale_out_of_range_is_reported() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("interface.ron"), "(scale: 5)").unwrap();
    let screen = open_in(&folder);
    let log = screen.world().resource::<NoticeLog>().iter().next().unwrap();
    assert!(
        log.contains("interface.ron") && log.contains("`scale` must be from 50 to 400"),
        "{log}"
    );
    assert_eq!(screen.world().resource::<InterfacePreferences>().scale, None);
}

#[test]
fn the_settings_window_has_room_for_many_pages_in_a_small_window() {
    const PAGES: [&str; 6] =
        ["Accessibility", "Camera", "Chat filters", "Language", "Mods", "Hints"];
    let game = |app: &mut App| {
        app.add_plugins(rules(field("")));
        for title in PAGES {
            app.declare_panel(Panel::settings(title, "A page.", title), |ui, _, _: &Player| {
                _ = ui.label("More")
            });
        }
    };
    let mut screen = Screen::open_game(game, PreferencesFolder(None));
    screen.resize(vec2(1024.0, 600.0));
    screen.click_on("Settings");
    let close = screen.place_of("×");
    for title in PAGES {
        let place = screen.place_of(title);
        assert!(
            place.min.x > 0.0 && place.max.x < close.max.x + 8.0 && place.min.y > close.max.y,
            "{title}"
        );
        assert!(!screen.has_drawn(title));
        screen.click_on(title);
        assert!(screen.has_drawn(title));
    }
}

#[test]
fn name_plates_show_over_players_and_near_people_as_the_setting_says() {
    let mut screen = Screen::open(PEOPLE);
    screen.game.teleport(screen.bob, tile(-3, 1));
    for (blueprint, at) in [("ann", tile(2, 1)), ("bea", tile(0, 12)), ("dummy", tile(4, 3))] {
        screen.game.spawn(blueprint, at);
    }
    screen.ticks(4);
    let named = |screen: &Screen| {
        ["Ada", "Bob", "Ann", "Bea", "Dummy"]
            .into_iter()
            .filter(|it| screen.shows(it))
            .collect::<Vec<_>>()
    };
    assert_eq!(named(&screen), ["Bob", "Ann"]);
    let (plate, feet) = (screen.place_of("Ann"), screen.pixel_of(tile(2, 1), 0.0));
    assert!((plate.center().x - feet.x).abs() < 15.0 && plate.max.y < feet.y);

    ["Settings", "Interface", "Players"].into_iter().for_each(|it| screen.click_on(it));
    assert_eq!(named(&screen), ["Bob"]);
    screen.click_on("Nobody");
    assert!(named(&screen).is_empty() && !screen.shows("☠"));

    let skull: Skulled = serde_json::from_str(r#"{"until": 9000}"#).unwrap();
    screen.game.character(screen.bob).insert(skull);
    screen.until(|screen| screen.shows("☠"));
}

#[test]
fn in_a_crowd_no_name_covers_another_and_a_players_wins() {
    let mut screen = Screen::open(PEOPLE);
    screen.game.teleport(screen.bob, tile(2, 1));
    screen.game.spawn("ann", tile(2, 1));
    for at in Area::new(tile(-4, -3), Footprint::new(6, 8)).tiles() {
        screen.game.spawn("cy", at);
    }
    screen.ticks(4);
    assert!(screen.shows("Bob") && !screen.shows("Ann"));
    let plates: Vec<_> =
        screen.texts().into_iter().filter(|it| ["Bob", "Cy"].contains(&&*it.0)).collect();
    assert_eq!(plates.len(), 20);
    for (at, (_, plate)) in plates.iter().enumerate() {
        assert!(plates[..at].iter().all(|(_, other)| other.intersect(*plate).is_empty()));
    }
}
