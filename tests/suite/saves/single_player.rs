use super::{hosted::*, *};

fn play(save: &Save) -> App {
    let mut app = App::new();
    let plugin = SinglePlayerPlugin::new(field_game("")).saved_in(save.store.database().clone());
    app.add_plugins((MinimalPlugins, TransformPlugin, plugin));
    app.finish();
    app
}

fn gems_after_update(app: &mut App) -> Option<u32> {
    app.update();
    let world = app.world_mut();
    let bag = world.query_filtered::<&Inventory, With<LocalPlayer>>().single(world).ok()?;
    Some(bag.count(world.resource::<Content>().id("gem")?))
}

#[test]
fn closing_the_window_saves_the_game_which_a_second_window_cannot_open_meanwhile() {
    let save = Save::new();
    let mut app = play(&save);
    eventually(|| gems_after_update(&mut app).is_some());
    app.world_mut().act(RunCommand("give Wanderer gem 2".to_owned()));
    eventually(|| gems_after_update(&mut app) == Some(2));

    let refusal = tickrealm::core::launch(play(&save).world_mut()).unwrap_err();
    assert!(refusal.to_string().contains("is in use by a running server"), "{refusal}");
    app.world_mut().write_message(AppExit::Success);
    app.update();

    let mut again = play(&save);
    eventually(|| gems_after_update(&mut again).is_some());
    assert_eq!(gems_after_update(&mut again), Some(2));
}
