//! A game adds a feature with the same declarations that the kit's own use.

use tickrealm::core::LaunchError;

use crate::support::*;

#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
struct Hunger(u32);

#[derive(Serialize, Deserialize)]
struct Snack;

#[derive(Message, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Burp(u32);

fn hunger(app: &mut App) {
    app.declare_shared_state::<Hunger>("test.hunger", Audience::Owner)
        .replicate_message::<Burp>("test.burp")
        .declare_action("test.snack", "Eats.", snack)
        .declare_system(SystemSpec::tick(TickStage::World, "test.starve", "Makes hungry."), starve);
}

fn starve(mut commands: Commands, players: Query<(Entity, Option<&Hunger>), With<Player>>) {
    for (player, hunger) in &players {
        commands.entity(player).insert(Hunger(hunger.map_or(1, |it| it.0 + 1)));
    }
}

fn snack(
    In(request): In<Request<Snack>>,
    mut players: Query<&mut Hunger>,
    mut outbox: ResMut<Outbox>,
) -> Verdict {
    let hunger = players.get_mut(request.player).ok().filter(|it| it.0 >= 3);
    let mut hunger = hunger.ok_or(Refusal::new("You are full."))?;
    outbox.to_viewers(request.player, Burp(std::mem::take(&mut hunger.0)));
    Ok(())
}

#[test]
fn a_plugin_added_once_runs_on_the_server_and_reaches_the_client() {
    let (mut game, ada) = TestGame::start_with("", hunger);
    game.ticks(4);
    assert_eq!(game.seen::<Hunger>(ada), &Hunger(4));
    assert!(game.client(ada).resource::<SystemRegistry>().get("test.starve").is_none());

    game.send(ada, Snack);
    assert_eq!(game.seen::<Hunger>(ada), &Hunger(0));
    assert_eq!(game.messages::<Burp>(ada), [Burp(5)]);

    assert_eq!(game.refused(ada, Snack), "You are full.");
}

#[test]
fn its_state_is_part_of_the_hash() {
    let (mut game, ada) = TestGame::start_with("", hunger);
    game.tick();
    let before = state_hash(game.server());

    game.character(ada).insert(Hunger(99));
    assert_ne!(state_hash(game.server()), before);
}

#[test]
fn a_client_with_other_plugins_is_told_which() {
    let (mut game, _) = TestGame::start_with("", hunger);
    let other = Game::new(|app| _ = app.add_plugins(rules(default()).disable::<StoryPlugin>()));
    let bob = game.connect("Bob", other);
    game.tick();

    let ConnectionStatus::Closed(Farewell { reason, .. }) = game.client(bob).resource() else {
        panic!("the client was let in");
    };
    for name in ["test.hunger", "test.snack", "test.burp", "story.journal"] {
        assert!(reason.contains(name), "{reason}");
    }
}

#[test]
fn declaring_a_feature_twice_stops_the_launch() {
    let launched = Harness::try_new(|app| {
        hunger(app.add_plugins(rules(field(""))));
        hunger(app);
    });
    let error: LaunchError = launched.err().unwrap();
    assert!(error.to_string().contains("two systems are named `test.starve`"), "{error}");
}

#[test]
#[should_panic(expected = "already added")]
fn adding_a_plugin_twice_is_an_error() {
    Harness::new(|app| _ = app.add_plugins((rules(field("")), SkillsPlugin)));
}
