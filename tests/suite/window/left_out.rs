use bevy::input::InputPlugin;
use tickrealm::core::LaunchError;

use super::*;
use crate::support::parts::*;

const TABS: [&str; 7] = ["Pack", "Gear", "Skills", "Quests", "Fight", "Prayer", "Magic"];
const PAGES: [&str; 3] = ["Graphics", "Look", "Sound"];

impl Screen {
    fn without(of_rules: LeaveOut, of_window: LeaveOut) -> Self {
        let game = move |app: &mut App| _ = app.add_plugins(of_rules(meadow("")));
        Self::open_app(game, |app| {
            Game::new(game).add_to(app, Role::Client);
            app.add_plugins(of_window(ClientPlugins.build()));
            if !app.is_plugin_added::<PresentationPlugin>() {
                let above = Transform::from_xyz(0.0, 12.0, 8.0).looking_at(Vec3::ZERO, Vec3::Y);
                app.world_mut().spawn((Camera3d::default(), OrbitCamera::default(), above));
            }
        })
    }

    fn walk_by_a_click(&mut self) {
        self.point_at(tile(0, 3), 0.2);
        self.click_at(self.pixel_of(tile(-3, 0), 0.0));
        self.until(|screen| screen.at() == tile(-3, 0));
    }

    /// Opens each tab, page and debug tool, and returns the tabs and pages that are not there.
    fn missing_panels(&mut self) -> Vec<&'static str> {
        self.click_on("Map");
        self.strike(KeyCode::Escape, Key::Escape);
        let mut missing = Vec::new();
        for title in TABS.into_iter().chain(["Settings"]).chain(PAGES) {
            if self.shows(title) { self.click_on(title) } else { missing.push(title) }
        }
        let systems = self.world().resource::<SystemRegistry>().iter();
        systems.filter(|it| it.name().starts_with("debug.")).for_each(|it| it.set_enabled(true));
        self.ticks(2);
        missing
    }
}

#[test]
fn the_window_plays_without_each_optional_rule_and_drops_its_panels() {
    for (name, leave_out) in OPTIONAL {
        println!("without {name}");
        let (of_window, expected): (LeaveOut, &[_]) = match name {
            "StoryPlugin" => (|it| it, &["Quests"]),
            "CombatPlugin" => (|it| it, &["Fight", "Prayer", "Magic"]),
            "SkillsPlugin" => (|it| it, &["Skills", "Fight", "Prayer", "Magic"]),
            "ItemsPlugin" => (|it| it, &["Pack", "Gear", "Skills", "Fight", "Prayer", "Magic"]),
            "ArtPlugin" => {
                (|it| it.disable::<PresentationPlugin>().disable::<SoundPlugin>(), &PAGES)
            }
            _ => (|it| it, &[]),
        };
        let mut screen = Screen::without(leave_out, of_window);
        screen.walk_by_a_click();
        assert_eq!(screen.missing_panels(), expected);
    }
}

#[test]
fn the_window_plays_without_its_sound_its_picture_or_its_hud() {
    let cases: [(LeaveOut, _); 2] = [
        (|it| it.disable::<SoundPlugin>(), ["Sound"]),
        (|it| it.disable::<PresentationPlugin>(), ["Graphics"]),
    ];
    for (leave_out, expected) in cases {
        let mut screen = Screen::without(|it| it, leave_out);
        screen.walk_by_a_click();
        assert_eq!(screen.missing_panels(), expected);
    }
    let mut screen = Screen::without(|it| it, |it| it.disable::<HudPlugin>());
    screen.walk_by_a_click();
    assert_eq!(screen.texts(), []);
}

#[test]
fn a_window_that_lacks_a_plugin_names_it_and_exits() {
    let keep: LeaveOut = |it| it;
    let cases: [([LeaveOut; 3], _); 8] = [
        ([|_| MinimalPlugins.build(), keep, keep], "`PresentationPlugin` needs `AssetPlugin`"),
        ([|_| MinimalPlugins.build(), keep, keep], "`HudPlugin` needs `RenderPlugin`"),
        (
            [|_| MinimalPlugins.build().add(InputPlugin), keep, keep],
            "`ControlsPlugin` needs `WindowPlugin`; add that plugin before it",
        ),
        ([|it| it.disable::<AnimationPlugin>(), keep, keep], "needs `AnimationPlugin`"),
        ([keep, |it| it.disable::<CorePlugin>(), keep], "needs `CorePlugin`"),
        ([keep, |it| it.disable::<ArtPlugin>(), keep], "`SoundPlugin` needs `ArtPlugin`"),
        ([keep, |it| it.disable::<OnlinePlugin>(), keep], "`HudPlugin` needs `OnlinePlugin`"),
        ([keep, keep, |it| it.disable::<ControlsPlugin>()], "`HudPlugin` needs `ControlsPlugin`"),
    ];
    for ([of_bevy, of_rules, of_window], complaint) in cases {
        println!("{complaint}");
        let mut app = App::new();
        app.add_plugins(of_bevy(bevy_with_no_gpu()))
            .insert_resource(Role::Client)
            .insert_resource(PreferencesFolder(None))
            .add_plugins((of_rules(meadow("")), of_window(ClientPlugins.build())));
        app.finish();
        app.cleanup();
        app.update();
        assert_eq!(app.should_exit(), Some(AppExit::error()));
        let error = app.world().resource::<LaunchError>().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}
