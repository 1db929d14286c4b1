//! The editor in the window, driven by the mouse and the keys.

mod forms;
mod tools;

use std::fs;

use tickrealm::editor::EditorOpen;

use super::*;
use crate::editor::{Files, describe, editable, files_in, village, write_game};

#[derive(Deref, DerefMut)]
struct Desk {
    #[deref]
    screen: Screen,
    folder: tempfile::TempDir,
}

impl Desk {
    /// The village, with the editor open.
    fn open() -> Self {
        Self::open_game(&village(), |_| {})
    }

    fn open_game(files: &Files, plugin: fn(&mut App)) -> Self {
        let folder = write_game(files);
        let game = editable(folder.path().to_owned());
        let screen =
            Screen::open_game(move |app| game(app.add_plugins(plugin)), PreferencesFolder(None));
        let mut desk = Self { screen, folder };
        assert!(!desk.shows("Edit (F2)"));
        let ada = *desk.ada().get().unwrap();
        desk.game.entity(ada).insert(Operator);
        desk.settle();
        desk.click_on("Edit (F2)");
        desk.settle();
        desk
    }

    /// Lets an edit go to the server and back.
    fn settle(&mut self) {
        self.ticks(4);
    }

    #[track_caller]
    fn wait(&mut self, is_done: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        while !is_done(self) {
            assert!(
                started.elapsed() < Duration::from_secs(60),
                "it never happened: {:?}",
                self.texts_even_if_clipped()
            );
            self.ticks(1);
        }
    }

    fn key(&mut self, code: KeyCode) {
        let logical = match code {
            KeyCode::F1 => Key::F1,
            KeyCode::F2 => Key::F2,
            KeyCode::F3 => Key::F3,
            KeyCode::Enter => Key::Enter,
            KeyCode::Escape => Key::Escape,
            KeyCode::Delete => Key::Delete,
            KeyCode::PageUp => Key::PageUp,
            KeyCode::PageDown => Key::PageDown,
            KeyCode::ArrowRight => Key::ArrowRight,
            KeyCode::BracketLeft => Key::Character("[".into()),
            KeyCode::BracketRight => Key::Character("]".into()),
            letter => Key::Character(format!("{letter:?}")[3..].to_lowercase().into()),
        };
        self.strike(code, logical);
    }

    fn holding(&mut self, modifier: Key, work: impl FnOnce(&mut Self)) {
        let code = if modifier == Key::Shift { KeyCode::ShiftLeft } else { KeyCode::ControlLeft };
        self.set_key(code, modifier.clone(), ButtonState::Pressed);
        self.frames(1);
        work(self);
        self.set_key(code, modifier, ButtonState::Released);
        self.frames(1);
    }

    fn control(&mut self, code: KeyCode) {
        self.holding(Key::Control, |it| it.key(code));
        self.settle();
    }

    fn write(&mut self, text: &str) {
        self.strike(KeyCode::KeyQ, Key::Character(text.into()));
    }

    /// Where in the window a point of the edited floor is, in tiles east and north.
    fn pixel(&self, (east, north): (f32, f32)) -> Vec2 {
        let floor = self.world().resource::<tickrealm::input::FreeCamera>().floor;
        let place = self.world().resource::<WorldMap>().ground_point(east, north, floor);
        let mut cameras = self
            .world()
            .try_query_filtered::<(&Camera, &GlobalTransform), With<OrbitCamera>>()
            .unwrap();
        let (camera, eye) = cameras.single(self.world()).unwrap();
        camera.world_to_viewport(eye, place).unwrap()
    }

    fn drag_between(&mut self, button: MouseButton, from: Vec2, to: Vec2) {
        self.point(from);
        self.button(button, ButtonState::Pressed);
        self.frames(1);
        (1..=3).for_each(|step| self.point(from.lerp(to, step as f32 / 3.0)));
        self.button(button, ButtonState::Released);
        self.settle();
    }

    fn drag(&mut self, from: (f32, f32), to: (f32, f32)) {
        self.drag_between(MouseButton::Left, self.pixel(from), self.pixel(to));
    }

    /// From the middle of one tile to that of another.
    fn drag_tiles(&mut self, from: (i32, i32), to: (i32, i32)) {
        let middle = |(x, z): (i32, i32)| (x as f32 + 0.5, z as f32 + 0.5);
        self.drag(middle(from), middle(to));
    }

    fn click_tile(&mut self, at: (i32, i32)) {
        self.drag_tiles(at, at);
    }

    fn map(&self) -> &WorldMap {
        self.world().resource()
    }

    fn ground(&self, at: Tile) -> &str {
        self.map()
            .surface(at)
            .map_or("", |it| self.world().resource::<Content>().id_text(it.ground))
    }

    fn thing(&self, at: Tile) -> &str {
        self.map().placed(at).map_or("", |it| self.world().resource::<Content>().id_text(it))
    }

    #[track_caller]
    fn save(&mut self) -> Files {
        self.control(KeyCode::KeyS);
        self.wait(|it| it.shows("Unsaved (0)"));
        files_in(self.folder.path())
    }

    fn text(&self, path: &str) -> String {
        fs::read_to_string(self.folder.path().join(path)).unwrap()
    }
}

#[test]
fn one_key_switches_between_editing_and_playing_from_that_spot() {
    let mut desk = Desk::open();
    assert!(desk.shows("Play (F2)") && !desk.shows("Edit (F2)"));
    desk.key(KeyCode::KeyR);
    desk.click_tile((2, -2));
    assert_eq!(desk.at(), tile(0, 0), "a click in the editor is no order to walk");

    let (middle, yaw) = (vec2(640.0, 400.0), desk.camera().yaw);
    desk.holding(Key::Shift, |it| {
        it.drag_between(MouseButton::Middle, middle, middle + vec2(0.0, -200.0))
    });
    let aim = desk.world().resource::<tickrealm::input::FreeCamera>().aim;
    assert!(aim.z > 3.0 && desk.camera().yaw == yaw, "{aim}");
    desk.drag_between(MouseButton::Right, middle, middle + vec2(100.0, 0.0));
    assert!(desk.camera().yaw < yaw);

    desk.key(KeyCode::F2);
    desk.settle();
    assert_eq!(desk.at(), WorldMap::tile_under(aim, 0));
    assert!(desk.shows("Edit (F2)") && !desk.world().contains_resource::<EditorOpen>());
    assert_eq!(desk.camera().distances, OrbitCamera::default().distances);
    desk.key(KeyCode::F2);
    desk.settle();
    assert!(desk.shows("Play (F2)"));
}

#[test]
fn the_editors_keys_do_not_reach_the_game() {
    let mut desk = Desk::open();
    desk.key(KeyCode::F3);
    desk.key(KeyCode::F2);
    desk.settle();
    assert!(desk.shows("Edit (F2)") && !desk.shows("Debug tools"), "{:?}", desk.texts());
    desk.key(KeyCode::F3);
    assert!(desk.shows("Debug tools"));
}

#[test]
fn the_shortcuts_are_listed() {
    let mut desk = Desk::open();
    desk.key(KeyCode::F1);
    assert!(desk.shows("Ctrl+Z") && desk.shows("Turn the camera"), "{:?}", desk.texts());
}

#[test]
fn overlays_show_collision_regions_and_spawn_areas() {
    let mut desk = Desk::open();
    desk.key(KeyCode::KeyA);
    desk.click_on("As a spawner");
    desk.click_on("slime");
    desk.click_tile((2, -2));
    desk.key(KeyCode::KeyE);
    assert!(
        !desk.shows("village") && !desk.shows("slime_spawner_1") && desk.filled_polygons() == 0
    );

    desk.click_on("View");
    ["Regions", "Spawn areas", "Collision"].into_iter().for_each(|it| desk.click_on(it));
    assert!(desk.shows("village") && desk.shows("slime_spawner_1") && desk.filled_polygons() > 20);
}

#[test]
fn a_finding_leads_to_its_place() {
    let mut desk = Desk::open();
    desk.key(KeyCode::KeyA);
    desk.click_on("slime");
    desk.click_tile((7, 0));
    desk.wait(|it| it.shows("Problems (1)"));
    desk.click_on("Problems (1)");
    let finding = desk.texts().into_iter().find(|it| it.0.contains("is not walkable")).unwrap().0;
    desk.click_on(&finding);
    assert_eq!(
        WorldMap::tile_under(desk.world().resource::<tickrealm::input::FreeCamera>().aim, 0),
        tile(7, 0)
    );

    desk.key(KeyCode::Delete);
    desk.wait(|it| it.shows("Problems (0)"));
}

#[test]
fn a_conflict_is_shown_with_both_sides() {
    let mut desk = Desk::open();
    desk.click_on("sand");
    desk.click_tile((0, 0));
    let by_hand = desk.text("world.ron").replace("..............:", "====..........:");
    fs::write(desk.folder.path().join("world.ron"), &by_hand).unwrap();
    desk.wait(|it| it.shows("Keep the file's lines"));
    let texts = desk.texts_even_if_clipped();
    assert!(
        ["====..........:", ".......:::....:"]
            .iter()
            .all(|row| texts.iter().any(|it| it.contains(row))),
        "{texts:?}"
    );

    desk.click_on("Keep the file's lines");
    desk.settle();
    assert_eq!(desk.save()["world.ron"], by_hand.as_bytes());
}
