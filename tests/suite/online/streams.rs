//! Bodies that move freely are sent between ticks, and glide on clients.

use bevy::time::TimeUpdateStrategy;

use super::*;

const FRAME: Duration = Duration::from_millis(25);

/// A server that ticks once a second and sends ten times, and a client of it, both at 40 frames a second.
struct Scene {
    server: App,
    client: App,
    body: Entity,
}

impl Scene {
    fn new() -> Self {
        let game = field_game("");
        let [mut server, mut client] = [Role::Server, Role::Client].map(|role| {
            let mut app = game.headless_app(role).unwrap();
            app.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
            app
        });
        let (world, (near, far)) = (server.world_mut(), Link::pair());
        world.resource_mut::<Clocks>().tick_ms = 1_000;
        let body = world.spawn((Streamed::default(), Location::default())).id();
        ConnectedAccounts::admit(world, far, Account::named("Ada").unwrap());
        client.insert_resource(ServerLink::new(near));
        let mut scene = Self { server, client, body };
        assert_eq!(scene.watch(50).last(), Some(&Some(0.0)));
        scene
    }

    fn body(&mut self) -> EntityWorldMut<'_> {
        self.server.world_mut().entity_mut(self.body)
    }

    fn move_to(&mut self, x: f32) {
        self.body().insert(Transform::from_xyz(x, 0.0, 0.0));
    }

    /// Where the client draws the body in each of the next frames.
    fn watch(&mut self, frames: usize) -> Vec<Option<f32>> {
        let id = EntityId::of(self.server.world(), self.body);
        let frame = |_| {
            self.server.update();
            self.client.update();
            let world = self.client.world();
            Some(world.get::<Transform>(world.resource::<EntityIndex>().get(id)?)?.translation.x)
        };
        (0..frames).map(frame).collect()
    }

    /// The places at which the body is drawn, in order, until it has settled.
    fn places(&mut self) -> Vec<f32> {
        let mut places: Vec<_> = self.watch(12).into_iter().flatten().collect();
        places.dedup();
        places
    }
}

#[test]
fn a_body_glides_to_its_new_place_unless_it_teleported() {
    let mut scene = Scene::new();
    scene.move_to(4.0);
    assert!(scene.places().ends_with(&[1.0, 2.0, 3.0, 4.0]));

    scene.move_to(12.0);
    scene.body().get_mut::<Streamed>().unwrap().teleport();
    assert!(matches!(scene.places()[..], [4.0, 12.0] | [12.0]));
}

#[test]
fn a_body_is_sent_at_the_send_rate_and_not_each_frame_or_tick() {
    let mut scene = Scene::new();
    let mut sends = 0;
    for frame in 1..=80 {
        scene.move_to(frame as f32 / 10.0);
        scene.server.update();
        sends += usize::from(scene.server.world().resource::<Connections>().backlog() > 0);
        scene.client.update();
    }
    assert!((19..=21).contains(&sends), "{sends} sends in two seconds");
}

#[test]
fn a_body_leaves_the_view_as_it_flies_off() {
    let mut scene = Scene::new();
    scene.move_to(40.0);
    assert_eq!(scene.watch(8).last(), Some(&None));
}

#[test]
fn a_pose_that_is_no_number_is_passed_over() {
    let mut scene = Scene::new();
    scene.move_to(f32::NAN);
    assert_eq!(scene.places(), [0.0]);

    scene.move_to(4.0);
    assert_eq!(scene.places().last(), Some(&4.0));
}

#[test]
fn a_pose_that_is_out_of_all_proportion_is_brought_within_bounds() {
    let mut scene = Scene::new();
    scene.body().remove::<Location>();
    let bloated = Quat::from_xyzw(0.0, 1e15, 0.0, 0.0);
    for (sent, drawn) in [(f32::MAX, 16_777_216.0), (f32::NEG_INFINITY, -16_777_216.0), (4.0, 4.0)]
    {
        scene.body().insert(Transform::from_xyz(sent, 0.0, 0.0).with_rotation(bloated));
        scene.body().get_mut::<Streamed>().unwrap().teleport();
        assert_eq!(scene.watch(12).last(), Some(&Some(drawn)));

        let world = scene.client.world_mut();
        let mut bodies = world.query_filtered::<&Transform, With<StreamedPose>>();
        assert!(bodies.single(world).unwrap().rotation.is_normalized());
    }
}
