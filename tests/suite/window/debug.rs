use tickrealm::{physics::rapier::prelude::Collider, presentation::debug::*};

use super::*;

const TOOLS: [(&str, &str); 6] = [
    (TILES, "Tiles"),
    (PHYSICS, "Physics"),
    (PROFILER, "Profiler"),
    (RENDER_STATS, "Render stats"),
    (NETWORK, "Network"),
    (INSPECTOR, "Inspector"),
];
/// A wall west of (3, 0), and a boulder on (4, 0).
const YARD: &str = r#"(maps: {"yard": (origin: (2, 0), legend: "plain", edges: true, rows: ["       ", " .|. # ", "       "])})"#;

impl Screen {
    fn tool(&self, name: &str) -> &tickrealm::core::SystemEntry {
        self.world().resource::<SystemRegistry>().get(name).unwrap()
    }

    fn switch(&mut self, name: &str, is_on: bool) {
        self.tool(name).set_enabled(is_on);
        self.frames(4);
    }

    /// The lines that debug tools drew in this frame.
    fn lines(&self) -> Vec<[Vec3; 2]> {
        let all = self.world().resource::<Assets<GizmoAsset>>().iter().map(|it| it.1);
        let ours = all.filter(|it| it.config_typeid() == std::any::TypeId::of::<DebugGizmos>());
        let pairs = ours.flat_map(|it| {
            it.buffer().list_positions.chunks(2).chain(it.buffer().strip_positions.windows(2))
        });
        pairs.map(|it| [it[0], it[1]]).filter(|it| it.iter().all(|end| end.is_finite())).collect()
    }

    /// Whether a line has its middle over a place, at least `height` up.
    fn has_line_over(&self, east: f32, north: f32, height: f32) -> bool {
        let mut middles = self.lines().into_iter().map(|[from, to]| from.midpoint(to));
        middles.any(|it| it.xz().abs_diff_eq(vec2(east, -north), 0.01) && it.y >= height)
    }
}

#[test]
fn tools_never_run_until_their_switch_in_the_list_is_on() {
    let mut screen = Screen::open("");
    let place = |name| (screen.tool(name).phase(), screen.tool(name).priority());
    assert_eq!(
        [PROFILER, RENDER_STATS].map(place),
        [(Phase::PostRender, 90), (Phase::Render, 100)]
    );
    screen.press(Device::Keyboard, &[Control::DebugTools]);
    for (name, title) in TOOLS {
        assert!(!screen.has_drawn(name), "{name}");
        let switch = screen.place_of(title).center();
        screen.click_at(switch);
        screen.frames(2);
        assert!(screen.tool(name).is_enabled() && screen.has_drawn(name), "{name}");

        screen.click_at(switch);
        let timing = screen.tool(name).timing();
        screen.frames(3);
        assert_eq!(screen.tool(name).timing(), timing, "{name}");
    }
    screen.press(Device::Keyboard, &[Control::DebugTools]);
    assert!(!screen.shows("Debug tools") && screen.lines().is_empty());
}

#[test]
fn a_games_own_tool_is_listed_and_closing_its_window_switches_it_off() {
    let game = |app: &mut App| {
        let spec = SystemSpec::frame(Phase::PostRender, "debug.bee_hives", "Counts hives.");
        app.add_plugins(rules(field(""))).declare_system(spec.enabled(false), || {}).declare_panel(
            Panel::tool("test.hives", "Shows hives.", "debug.bee_hives"),
            |ui, _, _: &Player| _ = ui.label("There are no hives about here."),
        );
    };
    let mut screen = Screen::open_game(game, PreferencesFolder(None));
    screen.press(Device::Keyboard, &[Control::DebugTools]);
    assert!(!screen.has_drawn("test.hives"));
    screen.click_on("Bee hives");
    screen.press(Device::Keyboard, &[Control::DebugTools]);
    assert!(screen.shows("There are no hives about here."));
    screen.click_on("×");
    assert!(!screen.tool("debug.bee_hives").is_enabled() && !screen.shows("Bee hives"));
}

#[test]
fn the_tiles_tool_draws_walls_obstacles_and_the_route_round_them() {
    let mut screen = Screen::open(YARD);
    screen.switch(TILES, true);
    assert!(
        screen.has_line_over(3.0, 0.5, 1.0) && !screen.has_line_over(2.0, 0.5, 0.0),
        "the wall"
    );
    assert!(
        screen.has_line_over(4.5, 0.5, 0.0) && !screen.has_line_over(3.5, 0.5, 0.0),
        "the boulder's cross"
    );

    let route = screen
        .world()
        .resource::<Collision>()
        .route(tile(0, 0).into(), Goal::new(tile(3, 0), Reach::Upon));
    let steps: Vec<_> =
        route.tiles(tile(0, 0)).map(|it| vec2(it.x as f32, it.z as f32) + 0.5).collect();
    let is_drawn = |screen: &Screen| {
        steps
            .windows(2)
            .map(|it| it[0].midpoint(it[1]))
            .all(|it| screen.has_line_over(it.x, it.y, 0.0))
    };
    assert!(steps.len() > 3 && !is_drawn(&screen));
    Choice::walk(tile(3, 0)).take(screen.app.world_mut());
    screen.frames(2);
    assert!(is_drawn(&screen));
}

#[test]
fn the_physics_tool_outlines_colliders_and_frees_those_built_for_it() {
    let game = |app: &mut App| _ = app.add_plugins(GamePlugins::new(field(YARD)));
    let mut screen = Screen::open_game(game, PreferencesFolder(None));
    let colliders = |screen: &Screen| {
        screen.world().try_query::<&Collider>().map_or(0, |mut it| it.iter(screen.world()).count())
    };
    assert_eq!(colliders(&screen), 0);
    screen.switch(PHYSICS, true);
    // The top of the wall, which is 0.16 thick, and of the boulder, which is 0.8 wide.
    screen.until(|screen| {
        screen.has_line_over(3.08, 0.5, 2.4) && screen.has_line_over(4.9, 0.5, 2.4)
    });
    assert!(!screen.has_line_over(2.08, 0.5, 1.0));
    screen.switch(PHYSICS, false);
    screen.until(|screen| colliders(screen) == 0 && screen.lines().is_empty());
}

#[test]
fn the_profiler_finds_a_slow_system_and_its_phase() {
    const NAP: Duration = Duration::from_millis(4);
    let game = |app: &mut App| {
        let spec =
            SystemSpec::frame(Phase::Audio, "test.nap", "Wastes time.").only_on(Role::Client);
        app.add_plugins(rules(field(""))).declare_system(spec, || std::thread::sleep(NAP));
    };
    let mut screen = Screen::open_game(game, PreferencesFolder(None));
    let before = screen.tool("test.nap").timing().unwrap().total;
    screen.switch(PROFILER, true);
    screen.until(|screen| {
        screen.shows("Profiler") && !screen.world().resource::<Profile>().systems.is_empty()
    });
    screen.frames(1);

    let profile = screen.world().resource::<Profile>();
    let nap = profile.systems.iter().find(|it| it.name == "test.nap").unwrap();
    assert!(NAP <= nap.mean && nap.mean <= nap.peak && nap.mean <= profile.of_phase(Phase::Audio));
    let since = screen.tool("test.nap").timing().unwrap().total - before;
    assert!(nap.mean * 20 <= since, "the 20 frames of half a second hold no time from before");
    assert!(
        profile.frames.len() >= 20
            && profile.frames.iter().all(|it| it.whole == FRAME && it.systems >= NAP)
    );
    assert!(screen.shows(&profile.systems[0].name) && screen.shows("Audio"));
}

#[test]
fn render_stats_count_what_is_seen_culled_and_hidden() {
    let mut screen = Screen::open("");
    screen.switch(RENDER_STATS, true);
    screen.ticks(2);
    let stats = |screen: &Screen| *screen.world().resource::<RenderStats>();
    let before = stats(&screen);

    let world = screen.app.world_mut();
    let cube = Mesh3d(world.resource_mut::<Assets<Mesh>>().add(Cuboid::default()));
    let places = [
        (0.0, Visibility::Visible, 3),
        (300.0, Visibility::Visible, 2),
        (0.0, Visibility::Hidden, 1),
    ];
    for (south, visibility, count) in places {
        world.spawn_batch(vec![
            (cube.clone(), Transform::from_xyz(0.0, 0.0, south), visibility);
            count
        ]);
    }
    screen.frames(4);
    let after = stats(&screen);
    let counts = |it: RenderStats| {
        IVec4::from([it.visible, it.culled, it.hidden, it.triangles].map(|it| it as i32))
    };
    assert_eq!(counts(after) - counts(before), ivec4(3, 2, 1, 3 * 12));
    assert!(
        after.batches.is_none() && screen.shows("Nothing is rendered.") && screen.shows("Culled")
    );
}

#[test]
fn network_stats_follow_the_traffic_and_time_an_answer() {
    let mut screen = Screen::open("");
    screen.switch(NETWORK, true);
    let stats = |screen: &Screen| *screen.world().resource::<NetworkStats>();
    let before = stats(&screen);
    assert_eq!((before.bytes_out, before.answer_time), (0.0, None));
    assert!(
        before.traffic.bytes_in > screen.world().resource::<Content>().public_text().len() as u64
    );

    screen.app.world_mut().act(Walk(tile(3, 0)));
    screen.frames(12);
    screen.until(|screen| screen.at() == tile(3, 0));
    let after = stats(&screen);
    assert_eq!(after.traffic.frames_out, before.traffic.frames_out + 1);
    assert!(after.bytes_out > 0.0 && after.bytes_in > 0.0 && after.tick > before.tick);
    assert!((10 * FRAME..=16 * FRAME).contains(&after.answer_time.unwrap()), "{after:?}");
    assert!(after.entities == 2 && screen.shows("Action to answer"));
}

#[test]
fn the_inspector_searches_and_shows_live_values() {
    let mut screen = Screen::open("");
    let dummy = screen.game.spawn("dummy", tile(5, -2));
    screen.give("gem", 1);
    screen.switch(INSPECTOR, true);
    let value = |screen: &Screen, name: &str| {
        let components = &screen.world().resource::<Inspection>().components;
        components.iter().find(|it| it.name == name).unwrap().value.clone().unwrap()
    };
    assert!(value(&screen, "Inventory").contains(r#""item":"gem""#));
    assert!(value(&screen, "Transform").contains("translation"));

    screen.point_at(tile(5, -2), 0.15);
    let choices = screen.world().resource::<Choices>().to_vec();
    choices.iter().find(|it| phrase(it) == "Inspect Dummy").unwrap().take(screen.app.world_mut());
    screen.game.entity(dummy).get_mut::<Health>().unwrap().current = 17;
    screen.until(|screen| screen.shows(r#"{"current":17,"max":9000}"#));
    screen.click_on("Bob");
    assert_eq!(value(&screen, "Position"), "[-6,6,0]");

    for (search, lists_all, names) in [
        ("", false, &["Ada", "Dummy", "Bob"][..]),
        ("DUM", false, &["Dummy"]),
        ("player", false, &["Ada", "Bob"]),
        ("OrbitCamera", false, &[]),
        ("OrbitCamera", true, &[""]),
    ] {
        let mut inspection = screen.app.world_mut().resource_mut::<Inspection>();
        (inspection.search, inspection.lists_all) = (search.to_owned(), lists_all);
        screen.frames(1);
        let listed = &screen.world().resource::<Inspection>().entities;
        assert_eq!(listed.iter().map(|it| &it.name).collect::<Vec<_>>(), names, "{search}");
    }
}
