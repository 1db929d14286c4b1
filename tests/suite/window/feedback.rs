//! How the HUD answers what the player does.

use tickrealm::art::AppearanceScreen;

use super::*;

const GEAR: &str = r##"(
    items: {
        "dirk": (name: "Dirk", equip: (slot: Weapon), bonuses: (strength: 3, attack: (stab: 5))),
        "lid": (name: "Lid", equip: (slot: Shield), bonuses: (strength: 1, defence: (stab: 4))),
        "maul": (name: "Maul", equip: (slot: Weapon, two_handed: true, requires: {"attack": 3}), bonuses: (strength: 10)),
        "lesson": (name: "Lesson", consume: (verb: "Read", effects: [GiveXp("attack", 400)])),
    },
)"##;

impl Screen {
    fn give_and_click(&mut self, item: &str) {
        self.give(item, 1);
        self.click_at(hud::slot(0));
        self.until(|it| it.carried(item) == 0);
    }
}

#[test]
fn a_tooltip_compares_gear_with_all_that_it_would_replace() {
    let mut screen = Screen::open(GEAR);
    ["dirk", "lid"].into_iter().for_each(|it| screen.give_and_click(it));
    screen.give("maul", 1);
    screen.point(hud::slot(0) + 2.0);
    screen.frames(20);
    for text in [
        "+10 Strength",
        "6 better",
        "5 worse",
        "4 worse",
        "Compared with: Dirk",
        "Compared with: Lid",
    ] {
        assert!(screen.shows(text), "{text} is not in {:?}", screen.texts());
    }
}

#[test]
fn a_new_level_gets_a_banner_that_names_what_the_levels_on_the_way_allow() {
    let mut screen = Screen::open(GEAR);
    screen.give_and_click("lesson");
    assert!(
        ["+400 Attack", "Attack level 5!", "New: Maul"].iter().all(|it| screen.shows(it)),
        "{:?}",
        screen.texts()
    );
    screen.ticks(45);
    assert!(!screen.shows("Attack level 5!"));
}

#[test]
fn a_click_on_the_ground_is_marked_before_the_server_has_heard_of_it() {
    let mut screen = Screen::open("");
    let at = screen.pixel_of(tile(3, 2), 0.0);
    screen.click_at(at);
    assert!(screen.dot_at(at).is_some());
    screen.frames(20);
    assert!(screen.dot_at(at).is_none());
}

#[test]
fn the_figure_of_a_new_character_changes_before_the_server_has_answered() {
    let mut screen = Screen::open(
        r##"(
        settings: (appearance: (colors: {Top: ["#0000ff"]})),
        models: {"pawn": (parts: [(shape: Box, size: (1, 1, 1), color: "#ff0000", dye: Top)])},
        triggers: {"arrival": (on: Join, once: true, then: [OpenAppearance])},
    )"##,
    );
    let (ada, pawn) = (*screen.ada().get().unwrap(), screen.game.id("pawn"));
    screen.game.entity(ada).insert(Visual(pawn));
    screen.ticks(2);
    let swatch = screen.place_of("Top").min + vec2(12.0, 32.0);
    let figure = swatch + vec2(-115.0, 90.0);
    assert!(matches!(screen.picture_at(figure), Some([1..=255, 0, 0])));
    screen.click_at(swatch);
    assert!(matches!(screen.picture_at(figure), Some([0, 0, 1..=255])));

    screen.click_on("Done");
    screen.until(|it| !it.ada().contains::<AppearanceScreen>());
    assert_eq!(screen.ada().get::<Appearance>().unwrap().color(Dye::Top), Some(Rgb([0, 0, 255])));
}
