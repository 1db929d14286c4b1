use tickrealm::{combat::ATTACK, presentation::Particle};

use super::*;

fn stage() -> Screen {
    let mut screen = Screen::open(&format!(
        r##"(
            models: {{{PERSON}, "shrub": (struck: "leaves", parts: [(shape: Box, size: (1, 1, 1))])}},
            particles: {{"leaves": (count: 3)}},
            resources: {{"shrub": (name: "Shrub", model: "shrub", gather: (
                verb: "Pick", skill: "foraging", yields: [(item: "berry", xp: 30, chance: (256, 256))],
            ))}},
        )"##
    ));
    screen.become_model("person");
    screen
}

/// How far the limb whose top is at `pivot` has swung.
fn swing(screen: &Screen, pivot: Vec3) -> f32 {
    let limbs = screen
        .meshes_of(screen.ada().id())
        .into_iter()
        .filter_map(|it| it.get::<Transform>().copied());
    limbs
        .into_iter()
        .find(|it| it.translation.abs_diff_eq(pivot, 0.01))
        .unwrap()
        .rotation
        .to_axis_angle()
        .1
}

const RIGHT_ARM: Vec3 = vec3(-0.3, 1.15, 0.0);
const LEFT_LEG: Vec3 = vec3(0.1, 0.7, 0.0);

#[test]
fn speed_sets_the_blend_of_idle_walk_and_run_and_each_step_is_cued() {
    let mut screen = stage();
    assert_eq!(screen.watch(10, |it| assert_eq!(it.animator().blend(), [1.0, 0.0, 0.0])), [""; 0]);

    let mut strides = Vec::new();
    for (gait, goal) in [(1, tile(20, 0)), (2, tile(-20, 0))] {
        screen.app.world_mut().act(SetRunning(gait == 2));
        screen.app.world_mut().act(Walk(goal));
        screen.ticks(7);
        let mut widest = 0.0_f32;
        let cues = screen.watch(8, |it| widest = widest.max(swing(it, LEFT_LEG)));
        assert!(screen.animator().blend()[gait] > 0.9, "{:?}", screen.animator().blend());
        assert!(cues.len() >= 4 && cues.iter().all(|it| it == "step"), "{cues:?}");
        strides.push(widest);
    }
    assert!(strides[0] > 0.4 && strides[1] > strides[0] + 0.2, "{strides:?}");

    screen.ticks(30);
    assert_eq!(screen.animator().blend(), [1.0, 0.0, 0.0]);
    assert!(swing(&screen, LEFT_LEG) < 0.01);
}

#[test]
fn a_gesture_plays_over_a_walk_and_its_blow_is_cued_once() {
    let mut screen = stage();
    screen.app.world_mut().act(Walk(tile(30, 0)));
    screen.ticks(6);
    let (id, mut highest, mut stride) = (screen.ada_id(), 0.0_f32, 0.0_f32);
    let ada = screen.game.entity(id).id();
    Gesture::show(screen.game.server_mut(), ada, "attack");
    let cues = screen.watch(10, |it| {
        if it.animator().gesture() == Some("attack") {
            (highest, stride) =
                (highest.max(swing(it, RIGHT_ARM)), stride.max(swing(it, LEFT_LEG)));
        }
    });
    assert!(highest > 2.0 && stride > 0.4, "{highest} {stride}");
    assert_eq!(cues.iter().filter(|&it| it == "attack").count(), 1);
    assert_eq!(screen.animator().gesture(), None);
}

fn particles(screen: &Screen, kind: &str) -> usize {
    screen
        .all::<Particle>()
        .iter()
        .filter(|it| it.get::<Particle>().unwrap().kind == screen.game.id(kind))
        .count()
}

#[test]
fn a_victim_blocks_sparks_fly_and_the_dead_fall() {
    let mut screen = stage();
    screen.game.spawn("ogre", tile(1, 0));
    let (mut gestures, mut sparks, mut lowest) = (Vec::new(), 0, 1.0_f32);
    for _ in 0..400 {
        screen.watch(1, |it| {
            gestures.extend(it.animator().gesture().map(str::to_owned));
            sparks = sparks.max(particles(it, "hit"));
            lowest = lowest.min(place(it.meshes_of(it.ada().id())[0]).up().y);
        });
        if lowest < 0.5 {
            break;
        }
    }
    assert!(gestures.iter().any(|it| it == "block"));
    assert_eq!(gestures.last().unwrap(), "death");
    assert!(sparks > 0 && lowest < 0.5, "{sparks} {lowest}");
    screen.until(|it| it.animator().gesture() != Some("death"));
}

#[test]
fn spells_are_cast_and_bows_are_shot() {
    let (mut game, ada) = TestGame::start("");
    let dummy = game.spawn("dummy", tile(3, 0));
    game.arm(ada, "bow", 1);
    game.arm(ada, "arrow", 9);
    game.give(ada, "rune", 20);
    let gestures = |game: &mut TestGame| {
        game.interact(ada, ATTACK, dummy);
        let mut seen = game.record::<Gesture>(ada, 12).into_iter().map(|it| it.1);
        seen.rfind(|it| it.actor != dummy).unwrap().name
    };
    assert_eq!(gestures(&mut game), "shoot");
    game.act(ada, CombatAction::Cast(Some(game.id("spark"))));
    assert_eq!(gestures(&mut game), "cast");
}

#[test]
fn work_throws_what_its_target_is_made_of_and_a_new_level_is_cheered() {
    let mut screen = stage();
    let shrub = screen.game.spawn("shrub", tile(1, 0));
    screen.ticks(2);
    screen.app.world_mut().act(Interact::new("skills.gather", shrub));
    let (mut leaves, mut confetti) = (0, 0);
    let cues = screen.watch(40, |it| {
        (leaves, confetti) =
            (leaves.max(particles(it, "leaves")), confetti.max(particles(it, "level_up")));
    });
    assert!(cues.contains(&"gather".into()) && cues.contains(&"cheer".into()), "{cues:?}");
    assert_eq!(leaves, 3);
    assert!(confetti >= 70);

    screen.app.world_mut().act(Walk(tile(-1, 0)));
    screen.ticks(40);
    assert!(screen.all::<Particle>().is_empty());
}
