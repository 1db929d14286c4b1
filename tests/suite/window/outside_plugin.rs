//! Plays `tests/outside_plugin`, which has only the public API.

use std::fs;

use serde_json::json;
use tickrealm::input::DeviceButton;
use tickrealm_outside_plugin::{flight::Flying, horn::BlowHorn, plugin, pouch::*, punch::*, tool};

use super::*;
use crate::support::served::*;

const VOLE: &str = r#"(
    mobs: {"vole": (name: "Vole", model: "missile", loot: "vole", combat: (health: 20, max_hit: 0))},
    loot_tables: {"vole": (always: [(item: "gem")])},
    triggers: {"slain": (on: Kill("vole"), then: [Tell("Credited.")])},
)"#;

fn open(ron: &'static str, preferences: PreferencesFolder) -> Screen {
    Screen::open_game(move |app| _ = app.add_plugins((rules(field(ron)), plugin)), preferences)
}

#[test]
fn it_uses_nothing_hidden() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut hidden = vec!["wire".to_owned()];
    for (_, source) in crate::support::sources::under(&root.join("crates")) {
        let items = source.split("#[doc(hidden)]").skip(1).filter_map(|it| it.split_once("fn "));
        let names = items.filter(|it| it.0.len() < 24).filter_map(|it| it.1.split_once(['(', '<']));
        hidden.extend(names.map(|it| it.0.to_owned()).filter(|it| it != "new" && it != "from"));
    }
    assert!(hidden.len() > 10, "{hidden:?}");
    for (path, source) in crate::support::sources::under(&root.join("tests/outside_plugin")) {
        let is_used = |name: &&String| {
            [format!(".{name}("), format!("::{name}")].iter().any(|it| source.contains(it))
        };
        // `DeclaredActions::names` is public, and shares its name with a hidden method of another type.
        assert_eq!(hidden.iter().filter(|it| *it != "names").find(is_used), None, "{path:?}");
    }
}

#[test]
fn its_hit_is_credited_and_obeys_the_rules() {
    let (mut game, ada) = TestGame::start_with(VOLE, plugin);
    let bob = game.join_at("Bob", tile(0, 1));
    let punch = Punch(game.id_of(bob));
    assert_eq!(game.refused(ada, punch), "There is no fighting here.");
    let sheltered = game.spawn("vole", tile(-25, -25));
    assert_eq!(game.refused(ada, Punch(sheltered)), "There is no fighting here.");

    let vole = game.spawn("vole", tile(3, 0));
    game.send(ada, Punch(vole));
    game.until(12, |game| !game.piles(ada, "gem").is_empty());
    assert_eq!((game.times_told(ada, "Credited."), game.times_told(bob, "Credited.")), (1, 0));
    assert_eq!(game.piles(bob, "gem"), []);
}

#[test]
fn its_control_can_be_pressed_and_rebound_and_is_kept() {
    let folder = tempfile::TempDir::new().unwrap();
    let preferences = || PreferencesFolder(Some(folder.path().to_owned()));
    fs::write(folder.path().join("bindings.ron"), "{r#other.dance: (key: KeyN)}").unwrap();
    let mut screen = open(VOLE, preferences());
    assert!(screen.world().resource::<Bindings>().controls().any(|it| it == (PUNCH, "Punch")));
    screen.app.world_mut().resource_mut::<Bindings>().bind(PUNCH, DeviceButton::Key(KeyCode::KeyR));
    screen.ticks(12);
    drop(screen);
    assert!(
        fs::read_to_string(folder.path().join("bindings.ron")).unwrap().contains("other.dance")
    );

    let mut screen = open(VOLE, preferences());
    let swapped =
        screen.world().resource::<Bindings>().get(Control::ToggleRun).on(Device::Keyboard);
    assert_eq!(swapped, Some(DeviceButton::Key(KeyCode::KeyP)));
    let vole = screen.game.spawn("vole", tile(2, 0));
    screen.ticks(3);
    screen.point_at(tile(2, 0), 0.2);
    screen.strike(KeyCode::KeyR, Key::Character("r".into()));
    screen.until(|screen| screen.game.on_server::<Health>(vole).is_none_or(Health::is_dead));
}

#[test]
fn its_container_has_its_own_rule_and_its_slots_work_like_the_others() {
    let mut screen = open("", PreferencesFolder(None));
    screen.give("coins", 10);
    for count in [3, 1] {
        let stack = screen.game.stack("coins", count);
        screen.app.world_mut().act(Stow::In(stack));
    }
    screen.until(|screen| {
        screen
            .world()
            .resource::<NoticeLog>()
            .iter()
            .any(|it| it == "The pouch would burst with 4.")
    });
    assert_eq!(screen.carried("coins"), 7);

    let title = screen.place_of("Pouch");
    screen.point(vec2(title.min.x + 20.0, title.max.y + 25.0));
    screen.frames(1);
    assert_eq!(screen.hovered().unwrap(), "Take out Coins");
    screen.click(MouseButton::Left);
    screen.until(|screen| screen.carried("coins") == 10);
    assert_eq!(screen.game.on_server::<Moves>(*screen.ada().get().unwrap()).unwrap().0, 2);
    assert_eq!(tickrealm::items::audit(screen.game.server()), []);
}

#[test]
fn its_movement_mode_replaces_walking() {
    let mut screen = open("", PreferencesFolder(None));
    for (x, z) in (-1..=1).flat_map(|x| (-1..=1).map(move |z| (x, z))).filter(|&it| it != (0, 0)) {
        screen.game.spawn("boulder", tile(x, z));
    }
    screen.set_key(KeyCode::KeyW, Key::Character("w".into()), ButtonState::Pressed);
    screen.ticks(6);
    assert_eq!(screen.at(), tile(0, 0));

    let ada = *screen.ada().get().unwrap();
    screen.game.entity(ada).insert(Flying::default());
    screen.until(|screen| screen.at().distance(tile(0, 0)) >= 3);
}

#[test]
fn its_script_language_has_conditions_effects_and_actions() {
    let script = "do GiveItem [\"coins\", 5]\nact tiles.walk [2, 3]\nif HasItem [\"gem\"]\ndo Tell [\"Rich.\"]";
    let content = |script| {
        field(r#"(triggers: {"a": (on: Join, then: [MyRunLines("gift.lines")])})"#)
            .with_file("gift.lines", script)
    };
    let launch = |content: ContentSource| {
        Harness::try_new(move |app| _ = app.add_plugins((rules(content.clone()), plugin)))
    };
    let mut game = TestGame(launch(content(script)).unwrap());
    let ada = game.join("Ada");
    game.until(10, |game| game.at(ada) == tile(2, 3));
    assert_eq!((game.carried(ada, "coins"), game.times_told(ada, "Rich.")), (5, 0));

    let error = launch(content("do GiveItem [\"coin\"]")).err().unwrap().to_string();
    assert!(error.contains("gift.lines:1:4") && error.contains("coin"), "{error}");
}

#[test]
fn its_message_reaches_one_other_world_or_all() {
    let game = Game::new(|app| _ = app.add_plugins((rules(field("")), plugin)));
    let served = Served::start_with(game, HostOptions::default(), "main", |_| {});
    served.host.worlds().start("far").unwrap();
    let login = served.host.local_login("Bob").in_world(Some("far".to_owned()));
    let (mut ada, mut bob) =
        (served.join("Ada"), HeadlessClient::new(&served.game, login).unwrap());
    bob.wait_for_character(PATIENCE).unwrap();

    let heard = |client: &HeadlessClient, text| {
        client.resource::<NoticeLog>().iter().filter(|&it| it == text).count()
    };
    ada.act(BlowHorn(Some("far".to_owned())));
    bob.wait_for(PATIENCE, |bob| {
        ada.update().ok().filter(|()| heard(bob, "Ada blows a horn in main.") == 1)
    })
    .unwrap();
    bob.act(BlowHorn(None));
    let is_heard = |it: &HeadlessClient| heard(it, "Bob blows a horn in far.") == 1;
    ada.wait_for(PATIENCE, |ada| bob.update().ok().filter(|()| is_heard(ada) && is_heard(&bob)))
        .unwrap();
    assert_eq!(heard(&ada, "Ada blows a horn in main."), 0);
}

#[test]
fn its_tool_plays_through_json() {
    let (mut game, ada) = TestGame::start_with("", plugin);
    game.give(ada, "coins", 2);
    let stow = |item| json!({"In": {"item": item, "count": 2, "noted": false}});
    assert!(
        tool::send(game.client_mut(ada), "my_game.stow", stow("coin"))
            .unwrap_err()
            .contains("coin")
    );
    let serial = tool::send(game.client_mut(ada), "my_game.stow", stow("coins")).unwrap();
    game.tick();

    let seen = tool::look(game.client_mut(ada)).unwrap();
    assert!(seen["actions"].as_array().unwrap().contains(&json!("my_game.punch")));
    assert_eq!(seen["me"]["my_game.pouch"]["slots"][0]["item"], "coins");
    let answer = json!(["core.answered", {"serial": serial, "accepted": true}]);
    assert!(seen["messages"].as_array().unwrap().contains(&answer), "{seen}");
}
