//! The whole window's side, with no GPU and no display, driven by the events that devices would send.

mod bindings;
mod buttons;
mod debug;
mod editor;
mod examining;
mod feedback;
mod frame_order;
mod guidance;
mod host_app;
mod hud;
mod interface;
mod left_out;
mod maps;
mod outside_plugin;
mod painted;
mod phone;
mod picture;
mod preferences;
mod pseudo_language;
mod sound;
mod theme;
mod together;
mod touch;
mod world;

use std::time::{Duration, Instant};

use bevy::{
    input::{
        ButtonState,
        keyboard::{Key, KeyboardInput},
        mouse::MouseButtonInput,
    },
    log::LogPlugin,
    render::{RenderPlugin, settings::WgpuSettings},
    time::TimeUpdateStrategy,
    window::{PrimaryWindow, WindowEvent},
    winit::WinitPlugin,
};

use crate::support::*;

const FRAME: Duration = Duration::from_millis(25);
/// The test world's tick is 100 ms.
const FRAMES_IN_A_TICK: usize = 4;

/// Ada plays in the window, on the server of `game`, where Bob is a headless client.
struct Screen {
    game: TestGame,
    bob: TestClient,
    app: App,
    window: Entity,
}

impl Screen {
    fn open(ron: &str) -> Self {
        Self::open_with(ron, PreferencesFolder(None))
    }

    fn open_with(ron: &str, preferences: PreferencesFolder) -> Self {
        let content = field(ron);
        Self::open_game(move |app| _ = app.add_plugins(rules(content.clone())), preferences)
    }

    fn open_game(
        add_plugins: impl Fn(&mut App) + Clone + Send + Sync + 'static,
        preferences: PreferencesFolder,
    ) -> Self {
        let game = Game::new(add_plugins.clone());
        Self::open_app(add_plugins, |app| {
            game.add_to(app, Role::Client);
            app.add_plugins(ClientPlugins).insert_resource(preferences);
        })
    }

    /// The server has `add_plugins`. The window has Bevy's plugins, and what `set_up` adds.
    fn open_app(
        add_plugins: impl Fn(&mut App) + Send + Sync + 'static,
        set_up: impl FnOnce(&mut App),
    ) -> Self {
        let mut screen = Self::start(TestGame(Harness::new(add_plugins)), set_up);
        let (near, far) = Link::pair();
        ConnectedAccounts::admit(screen.game.server_mut(), far, Account::named("Ada").unwrap());
        screen.app.insert_resource(ServerLink::new(near));
        screen.ticks(4);
        screen.load();
        screen
    }

    /// A window that is not connected yet.
    fn start(mut game: TestGame, set_up: impl FnOnce(&mut App)) -> Self {
        let bob = game.join_at("Bob", tile(-6, 6));
        let mut app = App::new();
        app.add_plugins(bevy_with_no_gpu()).insert_resource(PreferencesFolder(None));
        set_up(app.insert_resource(tickrealm::ui::SystemLanguages(Vec::new())));
        app.add_plugins(painted::plugin)
            .insert_resource(SoundOutput::Samples)
            .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
        app.finish();
        app.cleanup();
        let window = app
            .world_mut()
            .query_filtered::<Entity, With<PrimaryWindow>>()
            .single(app.world())
            .unwrap();
        Self { game, bob, app, window }
    }

    /// Waits for what other threads build. The game's clock stands still, however long that takes.
    fn load(&mut self) {
        let started = Instant::now();
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
        self.frames(2);
        while self.world().get_resource::<Loading>().is_some_and(|it| !it.is_done()) {
            assert!(started.elapsed() < Duration::from_secs(120), "it never loaded");
            self.frames(1);
        }
        self.frames(2);
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
    }

    fn frames(&mut self, count: usize) {
        (0..count).for_each(|_| self.app.update());
    }

    fn ticks(&mut self, count: u32) {
        for _ in 0..count {
            self.frames(FRAMES_IN_A_TICK / 2);
            self.game.tick();
            self.frames(FRAMES_IN_A_TICK / 2);
        }
    }

    #[track_caller]
    fn until(&mut self, is_done: impl Fn(&Self) -> bool) {
        for _ in 0..40 {
            if is_done(self) {
                return;
            }
            self.ticks(1);
        }
        panic!("it never happened; the log says {:?}", self.world().resource::<NoticeLog>());
    }

    /// The starter game greets a new player with hints.
    fn skip_the_welcome(&mut self) {
        self.app.world_mut().resource_mut::<InterfacePreferences>().hints = false;
        self.ticks(2);
    }

    fn world(&self) -> &World {
        self.app.world()
    }

    fn ada(&self) -> EntityRef<'_> {
        let mut characters =
            self.world().try_query_filtered::<Entity, With<LocalPlayer>>().unwrap();
        self.world().entity(characters.single(self.world()).unwrap())
    }

    fn give(&mut self, item: &str, count: u32) {
        let (stack, id) = (self.game.stack(item, count), *self.ada().get().unwrap());
        let bag = Inventory::of(self.game.entity(id).id());
        self.game
            .server_mut()
            .transact(|items| items.produce(Cause::new("test"), bag, stack))
            .unwrap();
        self.ticks(1);
    }

    fn carried(&self, item: &str) -> u32 {
        self.ada().get::<Inventory>().unwrap().count(self.game.id(item))
    }

    fn send<M: Message + Clone>(&mut self, event: M)
    where
        WindowEvent: From<M>,
    {
        self.app.world_mut().write_message(WindowEvent::from(event.clone()));
        self.app.world_mut().write_message(event);
    }

    fn point(&mut self, position: Vec2) {
        self.app
            .world_mut()
            .get_mut::<Window>(self.window)
            .unwrap()
            .set_cursor_position(Some(position));
        self.send(CursorMoved { window: self.window, position, delta: None });
        self.frames(1);
    }

    /// Where in the window a place is, `height` above the ground.
    fn pixel_of(&self, tile: Tile, height: f32) -> Vec2 {
        let place = self.world().resource::<WorldMap>().centre(tile.into()) + Vec3::Y * height;
        let mut cameras =
            self.world().try_query::<(&Camera, &GlobalTransform, &OrbitCamera)>().unwrap();
        let (camera, eye, _) = cameras.single(self.world()).unwrap();
        camera.world_to_viewport(eye, place).unwrap()
    }

    fn point_at(&mut self, tile: Tile, height: f32) {
        self.point(self.pixel_of(tile, height));
    }

    fn at(&self) -> Tile {
        self.ada().get::<Position>().unwrap().tile()
    }

    fn camera(&self) -> OrbitCamera {
        self.world().try_query::<&OrbitCamera>().unwrap().single(self.world()).unwrap().clone()
    }

    fn set_key(&mut self, key_code: KeyCode, logical_key: Key, state: ButtonState) {
        let text = if let Key::Character(text) = &logical_key { Some(text.clone()) } else { None };
        self.send(KeyboardInput {
            key_code,
            logical_key,
            state,
            text,
            repeat: false,
            window: self.window,
        });
    }

    /// Down for a frame, and up again.
    fn strike(&mut self, key_code: KeyCode, logical_key: Key) {
        for state in [ButtonState::Pressed, ButtonState::Released] {
            self.set_key(key_code, logical_key.clone(), state);
            self.frames(2);
        }
    }

    fn button(&mut self, button: MouseButton, state: ButtonState) {
        self.send(MouseButtonInput { button, state, window: self.window });
    }

    /// Down and up within one frame.
    fn click(&mut self, button: MouseButton) {
        self.button(button, ButtonState::Pressed);
        self.button(button, ButtonState::Released);
        self.frames(2);
    }

    /// What the hover text says.
    fn hovered(&self) -> Option<String> {
        self.world().resource::<Choices>().first().map(phrase)
    }

    fn menu(&self) -> Vec<String> {
        self.world()
            .get_resource::<Menu>()
            .iter()
            .flat_map(|menu| &menu.choices)
            .map(phrase)
            .collect()
    }
}

fn bevy_with_no_gpu() -> bevy::app::PluginGroupBuilder {
    let no_gpu = RenderPlugin {
        render_creation: WgpuSettings { backends: None, ..default() }.into(),
        ..default()
    };
    DefaultPlugins
        .set(no_gpu)
        .disable::<WinitPlugin>()
        .disable::<LogPlugin>()
        // Without it, despawning a light or a camera panics.
        .add(bevy::render::sync_world::SyncWorldPlugin)
}

fn phrase(choice: &Choice) -> String {
    format!("{} {}", choice.verb, choice.subject).trim().to_owned()
}
