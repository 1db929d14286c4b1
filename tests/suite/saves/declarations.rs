//! A plugin's state is saved because it is declared, and outlives changes to the plugin.

use super::*;

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Pet {
    master: EntityId,
    likes: Id<Item>,
}

#[derive(Resource, Default, Serialize, Deserialize)]
struct Rung(Vec<u64>);

#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
struct Hunger {
    points: u32,
}

#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
struct Needs {
    points: u32,
    #[serde(default)]
    thirst: u32,
}

#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
struct Belly(String);

fn pets(app: &mut App) {
    app.init_resource::<Rung>()
        .declare_state::<Pet>("test.pet")
        .declare_state_resource::<Rung>("test.rung")
        .add_observer(|_: On<TimerFired>, mut rung: ResMut<Rung>, now: Res<CurrentTick>| {
            rung.0.push(now.0)
        });
}

fn hunger(app: &mut App) {
    app.declare_state::<Hunger>("test.hunger");
}

fn belly(app: &mut App) {
    app.declare_state::<Belly>("test.hunger")
        .declare_migration("test.hunger", |old: Hunger| {
            assert!(old.points < 100, "a fault in the plugin");
            Needs { points: old.points, thirst: 1 }
        })
        .declare_migration("test.hunger", |old: Needs| {
            Belly(format!("{} and {}", old.points, old.thirst))
        });
}

/// A save in which Ada has logged out hungry.
fn hungry(points: u32) -> Save {
    let save = Save::new();
    let mut game = save.run(&game_with(hunger));
    let ada = game.join("Ada");
    game.character(ada).insert(Hunger { points });
    game.log_out(ada);
    save
}

fn roll(game: &mut TestGame) -> u32 {
    game.settings::<Random>().stream("test").roll(0..=u32::MAX)
}

#[test]
fn components_resources_references_timers_and_random_streams_come_back() {
    let (save, rules) = (Save::new(), game_with(pets));
    let mut game = save.run(&rules);
    let ada = game.join("Ada");
    let (mut timers, now) = (Timers::default(), game.now());
    timers.repeat("bell", now, 7);
    let pet = Pet { master: game.id_of(ada), likes: game.id("bones") };
    let dog = *game.server_mut().spawn((pet, timers)).get::<EntityId>().unwrap();
    game.ticks(10);
    roll(&mut game);
    commit(&mut game);
    let next_roll = roll(&mut game);

    let mut game = save.run(&rules);
    game.join("Bob");
    let ada = game.join("Ada");
    game.until(10, |game| game.server().resource::<Rung>().0.len() == 2);
    assert_eq!(game.server().resource::<Rung>().0, [now.after(7), now.after(14)]);
    assert_eq!(
        game.on_server(dog),
        Some(&Pet { master: game.id_of(ada), likes: game.id("bones") })
    );
    assert_eq!(roll(&mut game), next_roll);
    let account = Account::named("Ada").unwrap().id.0;
    assert_eq!(save.rows("test.pet"), [format!("(master:\"{account}\",likes:\"bones\")")]);
}

#[test]
fn what_is_removed_or_despawned_stays_gone_and_its_id_is_never_used_again() {
    let (save, rules) = (Save::new(), game_with(hunger));
    let mut game = save.run(&rules);
    let [fed, dead] = [1, 2].map(|x| game.spawn("boulder", tile(x, 0)));
    game.entity(fed).insert(Hunger { points: 1 });
    commit(&mut game);
    game.entity(fed).remove::<Hunger>();
    game.entity(dead).retire();
    stop(game);

    let mut game = save.run(&rules);
    assert_eq!((count_of::<Prop>(&mut game), count_of::<Hunger>(&mut game)), (1, 0));
    assert!(game.spawn("boulder", tile(3, 0)) > dead);
}

#[test]
fn a_missing_field_takes_its_default() {
    let save = hungry(4);
    let mut game = save.run(&game_with(|app| _ = app.declare_state::<Needs>("test.hunger")));
    let ada = game.join("Ada");
    assert_eq!(game.character(ada).get(), Some(&Needs { points: 4, thirst: 0 }));
}

#[test]
fn migrations_run_in_order_and_once() {
    let save = hungry(4);
    for _ in 0..2 {
        let mut game = save.run(&game_with(belly));
        let ada = game.join("Ada");
        assert_eq!(game.character(ada).get(), Some(&Belly("4 and 1".to_owned())));
        game.log_out(ada);
    }
}

#[test]
fn a_character_that_cannot_be_loaded_is_turned_away_untouched_while_others_play() {
    let newer = hungry(4);
    newer.sql().execute_batch("UPDATE state SET version = 9 WHERE key = 'test.hunger'").unwrap();
    for save in [newer, hungry(100)] {
        let (rules, before) = (game_with(belly), save.rows("test.hunger"));
        let mut game = save.run(&rules);
        let ada = game.connect("Ada", rules);
        game.join("Bob");

        let refusal = Farewell::stop(
            "Your character cannot be loaded. It is untouched; please tell an operator.",
        );
        assert_eq!(
            game.client(ada).resource::<ConnectionStatus>(),
            &ConnectionStatus::Closed(refusal)
        );
        stop(game);
        assert_eq!(save.rows("test.hunger"), before);
    }
}

#[test]
fn a_world_with_a_row_that_cannot_be_read_does_not_start() {
    let save = hungry(4);
    save.sql().execute_batch("UPDATE state SET data = 'soon' WHERE key = 'core.tick'").unwrap();

    let error = save.try_run(&game_with(hunger), "main").err().unwrap();
    assert!(error.contains("damaged, and was left untouched: `core.tick`"), "{error}");
    assert_eq!(save.rows("core.tick"), ["soon"]);
}

#[test]
fn operators_cannot_switch_saving_off() {
    let save = Save::new();
    let game = save.run(&field_game(""));
    let registry = game.server().resource::<SystemRegistry>();
    assert!(
        ["store.restore", "store.save"].iter().all(|it| registry.get(it).unwrap().is_essential())
    );
}

#[test]
fn a_row_from_a_newer_version_of_the_game_is_not_called_damaged() {
    let save = hungry(4);
    save.sql().execute_batch("UPDATE state SET version = 9 WHERE key = 'core.tick'").unwrap();

    let error = save.try_run(&game_with(hunger), "main").err().unwrap();
    let expected = "the save is from a newer version of the game, and was left untouched: \
        `core.tick` is of version 9, but this game knows only up to 1";
    assert!(error.contains(expected), "{error}");
    assert_eq!(save.column::<i64>("SELECT version FROM state WHERE key = 'core.tick'"), [9]);
}

#[test]
fn the_state_of_an_absent_plugin_is_reported_kept_and_comes_back() {
    let save = hungry(4);
    let mut game = save.run(&game_with(pets));
    game.settings::<Rung>().0.push(9);
    let pet = Pet { master: default(), likes: game.id("bones") };
    let dog =
        *game.server_mut().spawn((EntityId::default(), pet.clone())).get::<EntityId>().unwrap();
    stop(game);

    let mut game = save.run(&field_game(""));
    let ada = game.join("Ada");
    let unknown: Vec<_> = game.server().resource::<LoadReport>().unknown_keys().keys().collect();
    assert_eq!(unknown, ["test.hunger", "test.pet", "test.rung"]);
    game.log_out(ada);

    let mut game = save.run(&game_with(|app| _ = app.add_plugins((pets, hunger))));
    let ada = game.join("Ada");
    assert_eq!(game.character(ada).get(), Some(&Hunger { points: 4 }));
    assert_eq!(game.on_server(dog), Some(&pet));
    assert_eq!(game.server().resource::<Rung>().0, [9]);
}

#[test]
fn a_handle_that_leads_nowhere_does_not_stop_the_saving() {
    let (save, rules) = (Save::new(), game_with(pets));
    let mut game = save.run(&rules);
    game.server_mut()
        .spawn((EntityId::default(), Pet { master: default(), likes: Id::from_index(9_999) }));
    stop(game);
    assert_eq!(count_of::<Pet>(&mut save.run(&rules)), 1);
}
