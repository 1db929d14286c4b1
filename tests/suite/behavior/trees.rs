use super::*;

/// An NPC at (2, 0) whose tree is `root`.
fn actor(root: &str) -> String {
    format!(
        r#"(npcs: {{"actor": (name: "Actor", tree: "own")}}, trees: {{"own": (root: {root})}})"#
    )
}

fn said_by(root: &str, ticks: u32) -> Vec<(u32, String)> {
    let (mut game, ada) = TestGame::start(&actor(root));
    let blueprint = game.id("actor");
    game.server_mut().spawn_blueprint(blueprint, Position::new(tile(2, 0)));
    game.remarks(ada, ticks)
}

#[test]
fn a_sequence_waits_and_then_goes_on_from_where_it_was() {
    let said = said_by(r#"Sequence([Do([Say("one")]), Wait(3), Do([Say("two")])])"#, 5);
    assert_eq!(said, [(1, "one".into()), (4, "two".into()), (5, "one".into())]);
}

#[test]
fn a_selector_takes_the_first_child_that_does_not_fail() {
    let root = r#"Select([
        Cooldown(3, Do([Say("rare")])),
        Sequence([Invert(If([IsIdle])), Do([Say("never")])]),
        Do([TakeItem(item: "gem"), Say("refused")]),
        Do([Say("usual")]),
    ])"#;
    assert_eq!(texts(&said_by(root, 4)), ["rare", "usual", "usual", "rare"]);
}

#[test]
fn all_runs_its_children_side_by_side_and_until_waits_for_a_condition() {
    let root = r#"All([
        Sequence([Until([Flag("go")]), Do([Say("off"), SetFlag("go", false)])]),
        Sequence([Wait(2), Do([SetFlag("go", true)]), Wait(50)]),
    ])"#;
    assert_eq!(said_by(root, 10), [(4, "off".into())]);
}

#[test]
fn one_in_succeeds_that_often() {
    let times = said_by(r#"Sequence([OneIn(4), Do([Say("now")])])"#, 200).len();
    assert!((30..70).contains(&times), "{times}");
}

const GUARD: &str = r##"(
    mobs: {"guard": (name: "Guard", tree: "beat", combat: (health: 99, max_hit: 0, leash: 12, aggression: (range: 2)))},
    trees: {"beat": (root: Select([
        Sequence([Run("pick_fights"), If([Not(IsIdle)])]),
        Sequence([Goto(14, 10), Wait(2), GotoFromHome(0, 0), Wait(2)]),
    ]))},
    maps: {"rocks": (origin: (12, 9), legend: "plain", rows: ["#", "#", "#"])},
)"##;

#[test]
fn a_guard_patrols_round_obstacles_breaks_off_to_fight_and_goes_back_to_his_beat() {
    let (mut game, ada) = TestGame::start(GUARD);
    let guard = game.spawn("guard", tile(10, 10));
    for post in [tile(14, 10), tile(10, 10), tile(14, 10)] {
        game.until(12, |game| game.tile_of(guard) == post);
    }

    game.teleport(ada, tile(16, 10));
    game.until(3, |game| game.target_of(guard) == Some(game.id_of(ada)));
    game.ticks(10);
    assert_eq!(game.tile_of(guard), tile(15, 10));

    game.teleport(ada, tile(-10, 10));
    game.until(20, |game| game.tile_of(guard) == tile(10, 10));
}

#[test]
fn a_game_replaces_the_standard_tree_with_its_own() {
    let (mut game, ada) = TestGame::start(r#"(trees: {"standard": (root: Do([Say("Peace.")]))})"#);
    let ogre = game.spawn("ogre", tile(2, 0));
    assert_eq!(texts(&game.remarks(ada, 2)), ["Peace."; 2]);
    assert_eq!(game.target_of(ogre), None);
}

#[test]
fn a_plugins_words_work_in_a_tree() {
    #[derive(Deserialize)]
    struct IsCalled(String);
    impl Condition for IsCalled {
        fn holds(&self, _: &World, subject: EntityRef) -> bool {
            subject.get::<Name>().is_some_and(|name| name.as_str() == self.0)
        }
    }
    #[derive(Deserialize)]
    struct Rename(String);
    impl Effect for Rename {
        fn stage(&self, plan: &mut Plan) -> Verdict {
            let name = Name::new(self.0.clone());
            plan.then(|subject| _ = subject.insert(name));
            Ok(())
        }
    }

    let ron = actor(r#"While([IsCalled("Actor")], Do([Rename("Star")]))"#);
    let (mut game, ada) = TestGame::start_with(&ron, |app| {
        app.declare_condition::<IsCalled>("IsCalled").declare_effect::<Rename>("Rename");
    });
    let actor = game.spawn("actor", tile(2, 0));
    assert_eq!(game.sees::<Name>(ada, actor).unwrap().as_str(), "Star");
}

#[test]
fn trees_that_run_each_other_are_refused_with_the_circle() {
    let errors = content_errors(field(
        r#"(trees: {
            "hen": (root: Sequence([Wait(1), Run("egg")])),
            "egg": (root: Run("hen")),
        })"#,
    ));
    assert_eq!(errors.len(), 2);
    assert_eq!(errors[0].message, "trees run each other in a circle: hen → egg → hen");
    assert_eq!((errors[0].file.as_str(), errors[0].line, errors[0].column), ("test.ron", 2, 50));
}

#[test]
fn a_tree_that_doubles_at_each_level_is_refused_by_its_size() {
    let tree = |at: u32| format!(r#""t{at}": (root: All([Run("t{0}"), Run("t{0}")])),"#, at + 1);
    let trees: String = (0..20).map(tree).collect();
    let errors = content_errors(field(&format!(r#"(trees: {{{trees} "t20": (root: Wait(1))}})"#)));
    assert!(errors.iter().all(|it| it.message.ends_with("it has over 1000 nodes")), "{errors:?}");
}
