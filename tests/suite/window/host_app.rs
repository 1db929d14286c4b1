//! An app that has its own camera, egui and Rapier.

use tickrealm::{
    physics::rapier::prelude::{Collider, NoUserData, RapierPhysicsPlugin, RigidBody},
    ui::{
        bevy_egui::{EguiContexts, EguiPlugin, EguiPrimaryContextPass, PrimaryEguiContext},
        egui,
    },
};

use super::*;

const LOOKOUT: Transform = Transform::from_xyz(3.0, 40.0, 3.0);

#[derive(Component)]
struct Theirs;

fn their_plugin(app: &mut App) {
    app.add_plugins((EguiPlugin::default(), RapierPhysicsPlugin::<NoUserData>::default()))
        .add_systems(EguiPrimaryContextPass, |mut contexts: EguiContexts| -> Result {
            let area = egui::Area::new("theirs".into()).fixed_pos([300.0, 20.0]);
            area.show(contexts.ctx_mut()?, |ui| ui.label("Theirs"));
            Ok(())
        });
}

fn spawn_at_startup(bundle: impl Bundle + Clone) -> impl Fn(&mut App) + Send + Sync {
    move |app| {
        let bundle = bundle.clone();
        app.add_systems(Startup, move |mut commands: Commands| {
            commands.spawn((Theirs, Camera3d::default(), LOOKOUT, bundle.clone()));
        });
    }
}

impl Screen {
    fn inside(before: impl FnOnce(&mut App), after: impl FnOnce(&mut App)) -> Self {
        let game = |app: &mut App| _ = app.add_plugins(GamePlugins::new(field("")));
        Self::open_app(game, |app| {
            before(app);
            Game::new(game).add_to(app, Role::Client);
            after(app.add_plugins(ClientPlugins));
        })
    }

    fn the<C: Component>(&self) -> EntityRef<'_> {
        let mut all = self.world().try_query_filtered::<Entity, With<C>>().unwrap();
        self.world().entity(all.single(self.world()).unwrap())
    }

    #[track_caller]
    fn assert_plays(&mut self) {
        let goal = self.at().offset(3, 0);
        self.click_at(self.pixel_of(goal, 0.0));
        self.until(|screen| screen.at() == goal);
        self.ticks(4);
        assert!(self.shows("Health"), "{:?}", self.texts());
    }
}

#[test]
fn their_camera_egui_and_rapier_work_beside_ours_in_either_order() {
    let theirs = |app: &mut App| {
        spawn_at_startup(())(app.add_plugins(their_plugin));
        app.world_mut().spawn((RigidBody::Dynamic, Collider::ball(0.5), LOOKOUT));
    };
    for mut screen in [Screen::inside(theirs, |_| {}), Screen::inside(|_| {}, theirs)] {
        screen.assert_plays();
        assert!(screen.shows("Theirs"));
        let (theirs, ours) = (screen.the::<Theirs>(), screen.the::<OrbitCamera>());
        assert_eq!(theirs.get(), Some(&LOOKOUT));
        assert_eq!([theirs, ours].map(|it| it.get::<Camera>().unwrap().order), [0, 1]);
        assert!(ours.contains::<PrimaryEguiContext>());
        let ball = screen.the::<RigidBody>().get::<Transform>().unwrap();
        assert!(ball.translation.y < LOOKOUT.translation.y - 1.0, "their ball falls");
    }
}

#[test]
fn a_camera_with_the_marker_is_the_only_one_and_follows_the_player() {
    let mut screen = Screen::inside(spawn_at_startup(OrbitCamera::default()), |_| {});
    screen.assert_plays();
    let camera = screen.the::<Camera>();
    assert!(camera.contains::<Theirs>() && camera.contains::<DistanceFog>());
    assert_eq!(camera.get::<Transform>().unwrap().translation.x, 3.5);
}

#[test]
fn a_camera_may_be_handed_over_and_taken_back_in_play() {
    let mut screen = Screen::inside(|_| {}, |_| {});
    let health = screen.place_of("Health");
    let theirs = screen.app.world_mut().spawn((Camera3d::default(), OrbitCamera::default())).id();
    screen.ticks(2);
    assert_eq!(screen.the::<Camera>().id(), theirs);
    assert_eq!(screen.the::<Camera>().get(), Some(&Msaa::Off), "it has the quality settings");
    screen.assert_plays();
    assert_eq!(screen.place_of("Health"), health, "the HUD has its theme");

    screen.app.world_mut().despawn(theirs);
    screen.ticks(2);
    screen.assert_plays();
    assert!(screen.the::<Camera>().contains::<PrimaryEguiContext>());
}

#[test]
fn the_hud_goes_where_the_app_has_put_the_primary_context() {
    let mut screen = Screen::inside(spawn_at_startup(PrimaryEguiContext), their_plugin);
    screen.assert_plays();
    assert!(screen.the::<PrimaryEguiContext>().contains::<Theirs>());
}
