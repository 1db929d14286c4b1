//! Hints, the tracker, and the marks of quests.

use super::*;

/// The marks are plain blocks here, each of its own colour.
const VILLAGE: &str = r##"(
    models: {
        "post": (parts: [(shape: Box, size: (0.4, 1, 0.4), at: (0, 0.5, 0))]),
        "icon_quest_offer": (parts: [(shape: Box, size: (1, 1, 1), color: "#ff0000")]),
        "icon_quest_ready": (parts: [(shape: Box, size: (1, 1, 1), color: "#00ff00")]),
        "icon_goal": (parts: [(shape: Box, size: (1, 1, 1), color: "#0000ff")]),
    },
    npcs: {"cook": (name: "Cook", model: "post", use_verb: "Ask", on_use: [
        (when: [CanStart("errand")], then: [StartQuest("errand")]),
        (then: [CompleteQuest("errand")]),
    ])},
    props: {
        "bell": (name: "Bell", model: "post", use_verb: "Ring", on_use: [(then: [])]),
        "hatch": (name: "Hatch", model: "post", stairs: (verb: "Climb", to: Floors(-1))),
    },
    legends: {"village": (tiles: {
        'c': (spawn: "cook"), 'b': (spawn: "bell"), 'h': (spawn: "hatch"), '.': (ground: "grass"),
    })},
    maps: {
        "cook": (origin: (2, 0), legend: "village", rows: ["c"]),
        "near_bell": (origin: (-3, 0), legend: "village", rows: ["b"]),
        "far_bell": (origin: (40, 0), legend: "village", rows: ["b"]),
        "hatch": (origin: (0, -12), legend: "village", rows: ["h"]),
        "cellar": (origin: (0, -12, -1), legend: "village", rows: ["..."]),
    },
    quests: {"errand": (
        name: "Errand", summary: "", giver: "cook", hand_in: "Go back.", requires: [HasItem(item: "gem")],
        stages: [
            (journal: "", goals: [(text: "Ring", find: "bell", when: [HasItem(item: "berry")])]),
            (journal: "", goals: [(text: "Ring the far one", find: "bell", near: (36, 4), when: [HasItem(item: "jam")])]),
            (journal: "", goals: [(text: "Go below", near: (2, -12, -1), when: [HasItem(item: "bread")])]),
        ],
    )},
    triggers: {
        "pebble": (on: Event("drop"), then: [Hint(text: "Click it, {name}.", touch: "Tap it.", tab: "ui.skills")]),
    },
)"##;
const COOK: Tile = tile(2, 0);
const OFFER: Option<usize> = Some(0);
const READY: Option<usize> = Some(1);
const GOAL: Option<usize> = Some(2);

impl Screen {
    /// Which mark is just above `at`, by the strongest part of its colour.
    fn mark_above(&self, at: Vec2, heights: std::ops::Range<u8>) -> Option<usize> {
        let is_pure = |color: &[u8; 3]| color.iter().filter(|&&it| it > 0).count() == 1;
        let color =
            heights.filter_map(|up| self.picture_at(at - Vec2::Y * f32::from(up))).find(is_pure)?;
        color.iter().position(|&it| it > 0)
    }

    fn mark_over(&self, tile: Tile) -> Option<usize> {
        self.mark_above(self.pixel_of(tile, 1.0), 10..60)
    }

    fn ask_the_cook(&mut self) {
        let cook = self.game.nearest(self.bob, "cook").unwrap();
        self.app.world_mut().act(Interact::new("story.use_object", cook));
        self.ticks(8);
    }

    fn drop_pebble(&mut self) {
        self.give("pebble", 1);
        let (slot, stack) = self.ada().get::<Inventory>().unwrap().iter().last().unwrap();
        let held = InventoryItem { slot, item: stack.item };
        self.app.world_mut().act(UseItem::new(held, "items.drop"));
        self.ticks(4);
    }
}

#[test]
fn a_quest_is_pointed_out_from_its_offer_to_its_end() {
    let mut screen = Screen::open(VILLAGE);
    assert!(
        !screen.shows("Errand") && screen.mark_over(COOK).is_none(),
        "its requirement is not met"
    );
    screen.give("gem", 1);
    screen.until(|it| it.shows("See Cook to begin."));
    assert_eq!(screen.mark_over(COOK), OFFER);

    screen.ask_the_cook();
    assert!(screen.shows("• Ring"));
    assert_eq!([COOK, tile(-3, 0)].map(|it| screen.mark_over(it)), [None, GOAL]);

    screen.give("berry", 1);
    screen.until(|it| it.shows(&format!("{} tiles east", 40 - it.at().x)));
    assert_eq!(screen.mark_over(tile(-3, 0)), None);
    screen.strike(KeyCode::KeyM, Key::Character("m".into()));
    screen.frames(4);
    let east = 6.0 * (40 - screen.at().x) as f32;
    assert_eq!(screen.mark_above(vec2(640.0 + east, 360.0), 0..30), GOAL);
    screen.strike(KeyCode::Escape, Key::Escape);

    screen.give("jam", 1);
    screen.until(|it| it.shows("12 tiles south"));

    screen.give("bread", 1);
    screen.until(|it| it.shows("Go back."));
    assert_eq!(screen.mark_over(COOK), READY);
    screen.ask_the_cook();
    assert!(screen.shows("Quest complete!") && screen.mark_over(COOK).is_none());
}

#[test]
fn a_hint_shows_until_it_is_read_and_none_does_once_they_are_turned_off() {
    let mut screen = Screen::open(VILLAGE);
    screen.drop_pebble();
    assert!(screen.shows("Click it, Ada."));
    screen.click_on("Got it");
    assert!(!screen.shows("Click it, Ada."));

    screen.drop_pebble();
    screen.click_on("No more hints");
    screen.drop_pebble();
    screen.give("gem", 1);
    screen.until(|it| it.mark_over(COOK) == OFFER);
    assert!(!screen.shows("Click it, Ada.") && !screen.shows("See Cook to begin."));
    assert_eq!(screen.at(), tile(0, 0), "no click went through to the world");

    ["Settings", "Interface", "Show hints", "For touch", "×"]
        .into_iter()
        .for_each(|it| screen.click_on(it));
    screen.drop_pebble();
    assert!(screen.shows("Tap it."));
}
