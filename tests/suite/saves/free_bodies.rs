use tickrealm::physics::rapier::prelude::Velocity;

use super::*;

const SHELF: &str = r#"(props: {"shelf": (
    name: "Shelf", blocks: Nothing, body: (), joint: (kind: Fixed, at: (0, 2, 0), breaks_at: 1000),
    collider: Parts([(shape: Box, size: (0.9, 0.2, 0.9), at: (0, 2, 0))]),
)})"#;

#[test]
fn bodies_joints_and_free_characters_come_back_as_they_were() {
    let (save, content) = (Save::new(), crate::physics::yard(SHELF));
    let rules = Game::new(move |app| _ = app.add_plugins(GamePlugins::new(content.clone())));
    let mut game = save.run(&rules);
    let ada = game.join("Ada");
    let [whole, broken, thrown] =
        [("shelf", 3), ("shelf", 5), ("crate", 7)].map(|(it, z)| game.spawn(it, tile(0, z)));
    game.ticks(2);
    game.entity(broken).insert(Velocity::linear(Vec3::NEG_Y * 5.0));
    for (direction, steps) in [(Vec2::X, 9), (Vec2::ZERO, 45)] {
        game.client_mut(ada).resource_mut::<Steering>().direction = direction;
        game.steps(steps);
    }
    game.entity(thrown).insert(Velocity::linear(vec3(3.0, 30.0, 0.0)));
    game.tick();
    let place = |game: &TestGame, id| game.on_server::<Transform>(id).unwrap().translation;
    let [feet, flying] = [game.id_of(ada), thrown].map(|id| place(&game, id));
    stop(game);

    let mut game = save.run(&rules);
    let ada = game.join("Ada");
    game.ticks(10);
    assert!(place(&game, game.id_of(ada)).abs_diff_eq(feet, 0.01) && feet.x > 1.7, "{feet}");
    assert!(place(&game, whole).y.abs() < 0.02 && place(&game, broken).y < -1.5);
    assert!(
        place(&game, thrown).x > flying.x + 4.0,
        "it flies on from {flying} to {}",
        place(&game, thrown)
    );
}
