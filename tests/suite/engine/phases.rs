use tickrealm::physics::rapier::prelude::{
    Collider, GravityScale, PhysicsSet, RigidBody, Velocity,
};

use super::*;

fn add_physics(app: &mut App) {
    app.add_plugins((ContentPlugin::default(), NetPlugin, TilesPlugin, PhysicsPlugin));
}

/// Declared last to first, with names that sort the wrong way too.
fn log_every_phase(app: &mut App) {
    use Phase::*;
    add_physics(app);
    let specs = [
        ("PostRender", SystemSpec::frame(PostRender, "a", "")),
        ("Render, late", SystemSpec::frame(Render, "b", "").priority(1)),
        ("Render", SystemSpec::frame(Render, "c", "")),
        ("Audio", SystemSpec::frame(Audio, "d", "")),
        ("Animation", SystemSpec::frame(Animation, "e", "")),
        ("Physics, late", SystemSpec::step(Physics, "f", "").priority(1)),
        ("Physics", SystemSpec::step(Physics, "g", "")),
        ("Logic, step", SystemSpec::step(Logic, "h", "")),
        ("Logic", SystemSpec::frame(Logic, "i", "")),
        ("Network", SystemSpec::frame(Network, "j", "")),
        ("Input", SystemSpec::frame(Input, "k", "")),
    ];
    for (text, spec) in specs {
        declare_logged(app, text, spec);
    }
    let (rapier, transforms) = (Log::system(app, "Rapier"), Log::system(app, "transforms"));
    app.add_systems(FixedPostUpdate, rapier.in_set(PhysicsSet::StepSimulation))
        .add_systems(PostUpdate, transforms.in_set(TransformSystems::Propagate));
}

#[test]
fn phases_run_in_order_in_frames_with_zero_one_and_three_steps() {
    let mut app = bare(log_every_phase);
    for count in [0, 1, 3] {
        Log::take(app.world());
        steps(&mut app, count);

        let expected = [
            &["Input", "Network", "Logic"][..],
            &["Logic, step", "Physics", "Rapier", "Physics, late"].repeat(count as usize),
            &["Animation", "Audio", "Render", "transforms", "Render, late", "PostRender"],
        ];
        assert_eq!(Log::take(app.world()), expected.concat(), "with {count} steps");
    }
}

#[test]
fn the_stages_of_a_tick_run_in_order_before_the_rest_of_its_step() {
    let mut app = bare(|app| {
        for (number, &stage) in TickStage::ALL.iter().rev().enumerate() {
            let spec = SystemSpec::tick(stage, format!("{number:02}"), "");
            declare_logged(app, &format!("{stage:?}"), spec);
        }
        declare_logged(app, "step", SystemSpec::step(Phase::Logic, "step", ""));
    });

    steps(&mut app, 17);
    assert_eq!(Log::take(app.world()), ["step"; 17]);

    steps(&mut app, 1);
    assert_eq!(
        Log::take(app.world()).join(" "),
        "World Actions MobHits MobAct MobMove MobActAgain \
         PlayerHits PlayerAct PlayerMove PlayerActAgain Logins Expiry step"
    );
}

#[test]
fn a_body_with_a_child_that_logic_moves_is_stepped_from_there_in_the_same_frame() {
    #[derive(Component)]
    struct Shoved;

    fn shove(mut commands: Commands, mut bodies: Query<(Entity, &mut Transform), With<Shoved>>) {
        for (body, mut transform) in &mut bodies {
            transform.translation.x = 100.0;
            commands.entity(body).remove::<Shoved>();
        }
    }

    let mut app = bare(|app| {
        add_physics(app);
        app.declare_system(SystemSpec::step(Phase::Logic, "shove", ""), shove);
    });
    let rising = Velocity::linear(Vec3::Y * 30.0);
    let body = (RigidBody::Dynamic, Collider::ball(0.5), GravityScale(0.0), rising);
    let body = app.world_mut().spawn((body, Transform::default())).id();
    let child = app.world_mut().spawn((ChildOf(body), Transform::from_xyz(0.0, 0.0, 2.0))).id();
    let child_at = |app: &App| app.world().get::<GlobalTransform>(child).unwrap().translation();
    steps(&mut app, 2);
    steps(&mut app, 0);
    let height = child_at(&app).y;

    app.world_mut().entity_mut(body).insert(Shoved);
    steps(&mut app, 1);

    let expected = Vec3::new(100.0, height + 1.0, 2.0);
    assert!(child_at(&app).abs_diff_eq(expected, 0.01), "{} is not {expected}", child_at(&app));
}
