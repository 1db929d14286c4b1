use super::*;

/// The middle of an inventory slot, in a window of 1280 by 720.
pub(super) fn slot(index: usize) -> Vec2 {
    Vec2::new(1072.0 + 55.0 * (index % 4) as f32, 387.0 + 48.0 * (index / 4) as f32)
}

pub(super) fn tab(index: usize) -> Vec2 {
    Vec2::new(1072.0 + 55.0 * (index % 4) as f32, 311.0 + 28.0 * (index / 4) as f32)
}

impl Screen {
    pub(super) fn click_at(&mut self, position: Vec2) {
        self.point(position);
        self.click(MouseButton::Left);
    }

    pub(super) fn has_drawn(&self, panel: &str) -> bool {
        self.world().resource::<SystemRegistry>().get(panel).unwrap().timing().unwrap().runs > 0
    }
}

#[test]
fn a_click_on_an_item_uses_it_and_never_reaches_the_world() {
    let mut screen = Screen::open("");
    screen.give("sword", 1);
    screen.point(slot(0));
    screen.frames(1);
    assert_eq!(screen.hovered().unwrap(), "Wield Sword");

    screen.click(MouseButton::Left);
    screen.click_at(slot(9));
    screen.ticks(4);
    assert!(screen.ada().get::<Equipment>().unwrap().worn(EquipmentSlot::Weapon).is_some());
    assert_eq!(screen.ada().get::<Position>().unwrap().tile(), tile(0, 0));
}

#[test]
fn an_item_is_dragged_to_another_slot() {
    let mut screen = Screen::open("");
    screen.give("gem", 1);
    screen.point(slot(0));
    screen.button(MouseButton::Left, ButtonState::Pressed);
    screen.frames(1);
    [1, 2, 6].into_iter().for_each(|index| screen.point(slot(index)));
    screen.button(MouseButton::Left, ButtonState::Released);
    screen.until(|screen| screen.ada().get::<Inventory>().unwrap().get(6).is_some());
}

#[test]
fn an_item_is_picked_and_then_used_on_something_in_the_world() {
    let mut screen = Screen::open("");
    let stove = screen.game.spawn("stove", tile(1, 0));
    // The test world has no models, and a prop without one cannot be seen.
    let model = Visual(screen.game.id("missile"));
    screen.game.entity(stove).insert(model);
    screen.give("berry", 2);

    screen.click_at(slot(0));
    screen.point_at(tile(1, 0), 0.2);
    assert_eq!(screen.hovered().unwrap(), "Use Berry on Stove");
    screen.click(MouseButton::Left);
    screen.until(|screen| screen.has_drawn("ui.recipes"));
    assert_eq!(screen.hovered().as_deref().filter(|it| it.starts_with("Use Berry")), None);
}

#[test]
fn at_a_bank_a_click_on_an_item_deposits_it() {
    let mut screen = Screen::open("");
    let booth = screen.game.spawn("booth", tile(1, 0));
    screen.give("bread", 2);
    screen.click_at(tab(2));
    screen.app.world_mut().act(Interact::new("items.open_bank", booth));
    screen.until(|screen| screen.has_drawn("ui.bank"));

    screen.click_at(slot(1));
    screen.until(|screen| screen.carried("bread") == 1);
    assert_eq!(screen.ada().get::<Bank>().unwrap().count(screen.game.id("bread")), 1);
}

#[test]
fn each_tab_opens_its_own_panel() {
    let mut screen = Screen::open("");
    let pages = [
        "ui.equipment",
        "ui.skills",
        "ui.journal",
        "ui.combat",
        "ui.prayers",
        "ui.spells",
        "ui.friends",
    ];
    for (index, page) in (1..).zip(pages) {
        assert!(!screen.has_drawn(page), "{page}");
        screen.click_at(tab(index));
        assert!(screen.has_drawn(page), "{page}");
    }
}

#[expect(dead_code, reason = "its `main` opens a window")]
#[path = "../../../examples/hunger.rs"]
mod hunger;

#[test]
fn the_hunger_example_shows_in_the_hud() {
    let mut screen = Screen::open_game(hunger::game, PreferencesFolder(None));
    let ada = screen.ada().get::<EntityId>().copied().unwrap();
    screen.game.entity(ada).insert(hunger::Hunger(100));
    screen.ticks(12);
    assert!(screen.shows("Hunger 100"));
}
