use tickrealm::physics::rapier::prelude::ExternalForce;

use super::*;

const BAR: &str = "blocks: Nothing, body: (mass: 10), collider: Parts([(shape: Box, size: (0.9, 0.2, 0.2), at: (0, 2, 0))])";
const START: Vec3 = vec3(3.5, 0.0, -0.5);

/// A bar of mass 10, two tiles up in the air.
fn hung_by(joint: &str) -> (Yard, EntityId) {
    let mut yard =
        Yard::new(&format!(r#"(props: {{"bar": (name: "Bar", {BAR}, joint: {joint})}})"#));
    let bar = yard.put("bar", tile(3, 0));
    (yard, bar)
}

fn pull(yard: &mut Yard, body: EntityId, force: Vec3) {
    yard.entity(body).insert(ExternalForce { force, ..default() });
    yard.steps(60);
}

#[test]
fn a_joint_holds_up_to_its_limit_and_then_breaks_once() {
    #[derive(Resource, Default)]
    struct Breaks(u32);

    let (mut yard, bar) = hung_by("(kind: Fixed, at: (0, 2, 0), breaks_at: 500)");
    yard.server_mut().init_resource::<Breaks>();
    yard.server_mut().add_observer(|_: On<JointBroke>, mut breaks: ResMut<Breaks>| breaks.0 += 1);
    // Its own weight is 200.
    pull(&mut yard, bar, Vec3::NEG_Y * 250.0);
    assert_near(yard.place_of(bar).translation, START, 0.01);

    pull(&mut yard, bar, Vec3::NEG_Y * 350.0);
    assert_near(yard.place_of(bar).translation, START - Vec3::Y * 1.9, 0.05);
    assert_eq!(yard.server().resource::<Breaks>().0, 1);
}

#[test]
fn a_hinge_turns_to_its_limit_and_its_spring_brings_it_back() {
    let (mut yard, bar) =
        hung_by("(kind: Hinge, at: (-0.45, 2, 0), limits: (-10, 60), spring: 40)");
    pull(&mut yard, bar, Vec3::NEG_Z * 300.0);
    let place = yard.place_of(bar);
    assert_near(place * vec3(-0.45, 2.0, 0.0), START + vec3(-0.45, 2.0, 0.0), 0.02);
    assert_near(place.rotation.to_scaled_axis(), Vec3::Y * 60_f32.to_radians(), 0.03);

    pull(&mut yard, bar, Vec3::ZERO);
    assert_near(yard.place_of(bar).translation, START, 0.03);
}

#[test]
fn a_slider_moves_only_along_its_axis_as_far_as_its_limit() {
    let (mut yard, bar) =
        hung_by("(kind: Slider, at: (0, 2, 0), axis: (0, 0, 1), limits: (-1, 2))");
    pull(&mut yard, bar, vec3(50.0, 0.0, 50.0));
    assert_near(yard.place_of(bar).translation, START + Vec3::Z * 2.0, 0.02);
}

#[test]
fn joined_bodies_hold_each_other_and_sleep_and_wake_together() {
    let ron = format!(
        r#"(props: {{
            "post": (name: "Post", {BAR}, joint: (kind: Fixed, at: (0, 2, 0))),
            "arm": (name: "Arm", {BAR}, joint: (kind: Fixed, at: (-0.5, 2, 0), to: (-1, 0))),
        }})"#
    );
    let mut yard = Yard::new(&ron);
    // A player at (0, 0) keeps the world awake as far as x = 47.
    let (post, arm) = (yard.put("post", tile(47, 0)), yard.put("arm", tile(48, 0)));
    let (ada, loner) = (yard.ada, yard.put("crate", tile(48, 3)));
    for (x, expected) in [(0, [false, false, true]), (-20, [true; 3]), (0, [false, false, true])] {
        yard.teleport(ada, tile(x, 0));
        yard.steps(3 * STEPS_IN_A_TICK);
        let is_asleep = |id| yard.on_server::<RigidBodyDisabled>(id).is_some();
        assert_eq!([post, arm, loner].map(is_asleep), expected, "with Ada at {x}");
        assert_near(yard.place_of(arm).translation, vec3(48.5, 0.0, -0.5), 0.05);
    }

    yard.entity(post).retire();
    yard.teleport(ada, tile(40, 0));
    yard.steps(60);
    assert!(yard.place_of(arm).translation.y < -1.5);
}
