//! Plays the `sandbox` example.

#[path = "../../../examples/sandbox/content.rs"]
mod content;

use super::*;

#[test]
fn the_gate_swings_open_for_a_walker_and_shuts_behind() {
    let mut yard = Yard::of(content::yard(), Duration::ZERO);
    let gate = yard.nearest(yard.ada, "gate").unwrap();
    let swing =
        |yard: &Yard| yard.place_of(gate).rotation.angle_between(Quat::IDENTITY).to_degrees();
    let widest = (0..60).map(|_| {
        yard.hold(NORTH, 1);
        swing(&yard)
    });
    assert!(widest.fold(0.0, f32::max) > 50.0);
    assert!(yard.at(yard.ada).z >= 5, "{}", yard.feet());

    yard.go(EAST, 10);
    yard.steps(120);
    assert!(swing(&yard) < 5.0, "{}", swing(&yard));
}

#[test]
fn the_cart_rings_the_bell_and_knocks_the_sign_over() {
    let mut yard = Yard::of(content::yard(), Duration::ZERO);
    let ada = yard.ada;
    let [cart, sign, bell] = ["cart", "sign", "bell"].map(|it| yard.nearest(ada, it).unwrap());
    let planted = yard.place_of(sign).translation;
    yard.act(ada, Interact::new(DRIVE, cart));
    yard.steps(5 * STEPS_IN_A_TICK);
    yard.go(NORTH, 75);

    assert_eq!(yard.times_told(ada, "You have rung the bell."), 1);
    assert!(matches!(yard.on_server::<KeyValues>(bell).unwrap()["rings"], DataValue::Int(2..)));
    assert!(yard.place_of(sign).translation.distance(planted) > 1.0);
}
