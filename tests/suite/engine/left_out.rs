use tickrealm::content::ContentError;

use super::*;
use crate::support::parts::*;

#[test]
fn a_player_plays_with_each_optional_plugin_left_out_and_with_all() {
    let all: LeaveOut = |game| OPTIONAL.iter().fold(game, |game, (_, leave_out)| leave_out(game));
    for (name, leave_out) in OPTIONAL.into_iter().chain([("all", all)]) {
        println!("without {name}");
        let mut game =
            TestGame(Harness::new(move |app| _ = app.add_plugins(leave_out(meadow("")))));
        let ada = game.join("Ada");
        game.walk(ada, tile(4, 1));
        game.ticks(30);
        assert!(game.nearest(ada, "mole").is_some());
    }
}

#[test]
fn a_missing_plugin_is_named_with_one_that_needs_it() {
    let cases: [(LeaveOut, _); 6] = [
        (|it| it.disable::<CorePlugin>(), "`ContentPlugin` needs `CorePlugin`"),
        (|it| it.disable::<ContentPlugin>(), "`TilesPlugin` needs `ContentPlugin`"),
        (|it| it.disable::<NetPlugin>(), "`OnlinePlugin` needs `NetPlugin`"),
        (|it| it.disable::<TilesPlugin>(), "`ItemsPlugin` needs `TilesPlugin`"),
        (|it| it.disable::<ItemsPlugin>(), "`SkillsPlugin` needs `ItemsPlugin`"),
        (|it| it.disable::<SkillsPlugin>(), "`CombatPlugin` needs `SkillsPlugin`"),
    ];
    for (leave_out, complaint) in cases {
        let game = Game::new(move |app| _ = app.add_plugins(leave_out(meadow(""))));
        for role in [Role::Server, Role::Client] {
            let error = game.headless_app(role).err().unwrap().to_string();
            assert!(error.contains(complaint), "{error}");
        }
        // An app that nobody launches by hand must stop too.
        let mut app = App::new();
        game.add_to(app.add_plugins(MinimalPlugins), Role::Server);
        app.finish();
        app.update();
        assert_eq!(app.should_exit(), Some(AppExit::error()), "{complaint}");
    }
}

#[test]
fn what_bevy_must_provide_is_named() {
    let complaint = |prepare: fn(&mut App)| {
        let mut app = App::new();
        prepare(app.add_plugins(meadow("")));
        tickrealm::core::launch(app.world_mut()).unwrap_err().to_string()
    };
    assert!(complaint(App::finish).contains("`CorePlugin` needs `TimePlugin`"));
    assert!(complaint(|app| _ = app.add_plugins(MinimalPlugins)).contains("needs `App::finish`"));
}

#[test]
fn content_for_a_plugin_that_is_left_out_names_the_plugin() {
    for (plugin, ron, message) in [
        ("StoryPlugin", "(quests: {})", "unknown group `quests`"),
        ("PhysicsPlugin", r#"(props: {"a": (name: "A", body: ())})"#, "unknown field `body`"),
        ("ArtPlugin", "(settings: (lighting: ()))", "unknown settings `lighting`"),
        (
            "ItemsPlugin",
            r#"(triggers: {"a": (on: Join, then: [OpenBank])})"#,
            "unknown effect `OpenBank`",
        ),
    ] {
        let (_, leave_out) = OPTIONAL.into_iter().find(|it| it.0 == plugin).unwrap();
        let launched = Harness::try_new(move |app| _ = app.add_plugins(leave_out(meadow(ron))));
        let error = launched.err().unwrap();
        let said: Vec<_> =
            error.causes().map(|it: &ContentError| (&*it.message, &it.help)).collect();
        let help = format!("it needs `{plugin}`, which this game leaves out");
        assert_eq!(said, [(message, &help)]);
    }
}

#[test]
fn every_key_of_every_optional_plugin_is_explained() {
    use tickrealm::content::{KeyKind, declared_keys};
    let keys =
        |game| declared_keys(App::new().add_plugins(MinimalPlugins).add_plugins(game).world());
    let all = keys(meadow(""));
    for (plugin, leave_out) in OPTIONAL {
        let left = keys(leave_out(meadow("")));
        let mut unexplained = Vec::new();
        for &(kind, key) in all.iter().filter(|it| !left.contains(it)) {
            let ron = match kind {
                KeyKind::Group => format!("({key}: {{}})"),
                KeyKind::Settings => format!("(settings: ({key}: ()))"),
                KeyKind::Field => format!(r#"(props: {{"a": (name: "A", {key}: ())}})"#),
                KeyKind::Condition => format!("(test_logic: {{\"a\": (when: [{key}])}})"),
                _ => format!("(test_logic: {{\"a\": (then: [{key}])}})"),
            };
            let launched = Harness::try_new(move |app| {
                app.add_plugins(leave_out(meadow(&ron)))
                    .declare_content::<Logic>("test_logic")
                    .declare_fields::<Logic>();
            });
            let error = launched.err().unwrap();
            if !error.causes().any(|it: &ContentError| it.help.starts_with("it needs")) {
                unexplained.push((kind, key));
            }
        }
        assert_eq!(unexplained, [], "src/optional.rs lacks these for {plugin}");
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Logic {
    when: Conditions,
    then: Effects,
}

impl ContentKind for Logic {
    const NAME: &str = "logic";
}

impl Section for Logic {
    type Of = Self;
}
