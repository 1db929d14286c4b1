use bevy::{
    app::AnimationSystems, camera::visibility::VisibilitySystems, gizmos::GizmoMeshSystems,
};

use super::*;

#[derive(Resource, Default)]
struct Ran(Vec<&'static str>);

fn note(text: &'static str) -> impl FnMut(ResMut<Ran>) + Send + Sync + 'static {
    move |mut ran: ResMut<Ran>| ran.0.push(text)
}

fn log_the_frame(app: &mut App) {
    app.add_plugins(rules(field("")))
        .init_resource::<Ran>()
        .add_systems(Last, note("lines").in_set(GizmoMeshSystems))
        .add_systems(
            PostUpdate,
            (
                note("culling").in_set(VisibilitySystems::CheckVisibility),
                note("bounds").in_set(VisibilitySystems::CalculateBounds),
                note("transforms").in_set(TransformSystems::Propagate),
                note("poses").in_set(AnimationSystems),
            ),
        );
    for (name, phase, priority) in [
        ("profiling", Phase::PostRender, 90),
        ("overlays", Phase::PostRender, 0),
        ("counting", Phase::Render, 1),
        ("camera", Phase::Render, 0),
        ("sounds", Phase::Audio, 0),
        ("cues", Phase::Animation, 1),
        ("blends", Phase::Animation, 0),
    ] {
        app.declare_system(SystemSpec::frame(phase, name, "").priority(priority), note(name));
    }
}

#[test]
fn bevys_animation_bounds_culling_and_lines_run_within_their_phases() {
    let mut screen = Screen::open_game(log_the_frame, PreferencesFolder(None));
    screen.app.insert_resource(Ran::default());
    screen.frames(1);
    assert_eq!(
        screen.world().resource::<Ran>().0.join(" "),
        "blends poses cues sounds camera transforms bounds culling counting overlays lines profiling"
    );
}
