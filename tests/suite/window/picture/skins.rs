//! Skinned figures, as the common packs ship them.

use serde_json::{Value, json};
use tickrealm::{combat::ATTACK, presentation::ModelTriangles};

use super::{
    gltf::{height, node, warnings},
    *,
};

const FLOATS: [&[f32]; 5] = [
    // A triangle 2 units tall, and the weights of its corners.
    &[0., 0., 0., 0.5, 0., 0., 0., 2., 0.],
    &[1., 0., 0., 0., 1., 0., 0., 0., 1., 0., 0., 0.],
    // The bind matrix of a joint at the origin of an armature that is scaled by 0.01.
    &[100., 0., 0., 0., 0., 100., 0., 0., 0., 0., 100., 0., 0., 0., 0., 1.],
    // Two times, and a hand that stays 200 up for both.
    &[0., 1.],
    &[0., 200., 0., 0., 200., 0.],
];

fn file(nodes: Value) -> Value {
    let accessor = |at, component, count, kind| json!({"bufferView": 0, "byteOffset": 4 * at, "componentType": component, "count": count, "type": kind});
    let mut accessors = [
        accessor(0, 5126, 3, "VEC3"),
        accessor(9, 5126, 3, "VEC4"),
        accessor(21, 5126, 1, "MAT4"),
        accessor(37, 5126, 2, "SCALAR"),
        accessor(39, 5126, 2, "VEC3"),
        accessor(45, 5121, 3, "VEC4"),
    ];
    (accessors[0]["min"], accessors[0]["max"]) = (json!([0, 0, 0]), json!([0.5, 2, 0]));
    json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": nodes, "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": 192}],
        "buffers": [{"uri": "data.bin", "byteLength": 192}],
    })
}

/// As Mixamo gives it through Blender: the mesh is in metres, and the bones in centimetres. It has no clips.
fn figure() -> String {
    let mut file = file(json!([
        {"name": "Armature", "scale": [0.01, 0.01, 0.01], "children": [1, 2]},
        {"name": "Hand", "mesh": 0, "skin": 0},
        {"name": "mixamorig:Hips", "children": [3]},
        {"name": "mixamorig:Hand", "translation": [0, 100, 0]},
    ]));
    file["meshes"] =
        json!([{"primitives": [{"attributes": {"POSITION": 0, "WEIGHTS_0": 1, "JOINTS_0": 5}}]}]);
    file["skins"] = json!([{"joints": [2], "inverseBindMatrices": 2}]);
    file.to_string()
}

/// One clip, and no mesh. At rest its `hand` is `rest` up.
fn clip(name: Option<&str>, hand: &str, rest: f32) -> String {
    let mut file = file(json!([
        {"name": "Rig_Medium", "children": [1]},
        {"name": "mixamorig:Hips", "children": [2]},
        {"name": hand, "translation": [0, rest, 0]},
    ]));
    let channels = json!([{"sampler": 0, "target": {"node": 2, "path": "translation"}}]);
    file["animations"] =
        json!([{"name": name, "samplers": [{"input": 3, "output": 4}], "channels": channels}]);
    file.to_string()
}

/// Ada is the figure, with these `clips` from the files `a.gltf` and `b.gltf`.
fn open(clips: &str, [a, b]: [String; 2]) -> Screen {
    let ron = format!(
        r#"(
            models: {{"hero": (
                gltf: (file: "hero.gltf", clip_files: ["moves/a.gltf", "moves/b.gltf"], clips: {{{clips}}}),
                sockets: [(slot: Weapon, node: "mixamorig:Hand", at: (0, 0.25, 0))],
            )}},
            items: {{"club": (name: "Club", model: "missile", equip: (slot: Weapon))}},
        )"#
    );
    let mut bytes: Vec<_> = FLOATS.concat().into_iter().flat_map(f32::to_le_bytes).collect();
    bytes.resize(192, 0);
    let content = field(&ron)
        .with_file("hero.gltf", figure())
        .with_file("moves/a.gltf", a)
        .with_file("moves/b.gltf", b)
        .with_file("data.bin", &bytes)
        .with_file("moves/data.bin", bytes);
    let mut screen = Screen::with_content(content);
    screen.become_model("hero");
    screen.ticks(8);
    screen.load();
    screen.ticks(1);
    screen
}

fn plain_clips() -> [String; 2] {
    ["Wave", "Bow"].map(|it| clip(Some(it), "mixamorig:Hand", 100.0))
}

/// In tiles over Ada's feet.
fn hand_height(screen: &Screen) -> f32 {
    let hand = node(screen, screen.ada().id(), "mixamorig:Hand");
    place(hand).translation.y - place(screen.ada()).translation.y
}

#[test]
fn a_scaled_armature_shrinks_neither_the_click_box_nor_gear_nor_the_icon() {
    let mut screen = open("", plain_clips());
    assert!((2.0..2.2).contains(&height(screen.ada())), "{}", height(screen.ada()));

    screen.wield("club");
    let hand = node(&screen, screen.ada().id(), "mixamorig:Hand");
    let club = place(screen.meshes_of(hand.id())[0]);
    assert!(club.scale.abs_diff_eq(Vec3::ONE, 0.001), "{club:?}");
    assert!((club.translation.distance(place(hand).translation) - 0.25).abs() < 0.001);

    let (look, world) = (Look::of(screen.game.id("hero")), screen.world());
    world.resource::<ModelTriangles>().get(look, world.resource());
    screen.frames(1);
    let icon =
        screen.world().resource::<ModelTriangles>().get(look, screen.world().resource()).unwrap();
    assert!(icon[0].corners[2].abs_diff_eq(Vec3::Y * 2.0, 0.001), "{:?}", icon[0].corners);
}

#[test]
fn a_clip_from_another_file_moves_the_bones_of_the_same_names() {
    let mixamo = |hand| clip(Some("mixamo.com"), hand, 100.0);
    let other = || clip(Some("Other"), "Tail", 100.0);
    for (name, files, expected) in [
        ("Bow", plain_clips(), 2.0),
        ("b.gltf#mixamo.com", [mixamo("Tail"), mixamo("mixamorig1:Hand")], 2.0),
        ("Animation0", [other(), clip(None, "mixamorigHand", 100.0)], 2.0),
        // That skeleton is in units of which it takes 4 to make one of the figure's.
        ("Bow", [other(), clip(Some("Bow"), "mixamorig:Hand", 400.0)], 0.5),
    ] {
        let screen = open(&format!(r#""idle": "{name}""#), files);
        assert!((hand_height(&screen) - expected).abs() < 0.02, "{name}: {}", hand_height(&screen));
        assert_eq!(warnings(&screen), [""; 0]);
    }
}

#[test]
fn a_gesture_from_another_file_plays_and_gives_its_cue() {
    let mut screen = open(r#""attack": "Wave""#, plain_clips());
    assert!((hand_height(&screen) - 1.0).abs() < 0.02);
    let (dummy, mut highest) = (screen.game.spawn("dummy", tile(1, 0)), 0.0_f32);
    screen.ticks(1);
    screen.app.world_mut().act(Interact::new(ATTACK, dummy));
    let cues = screen.watch(15, |it| highest = highest.max(hand_height(it)));
    assert!(highest > 1.9 && cues.contains(&"attack".into()), "{highest} {cues:?}");
}

#[test]
fn a_clip_file_that_is_of_no_use_is_warned_of_and_the_figure_still_shows() {
    let draco =
        json!({"asset": {"version": "2.0"}, "extensionsRequired": ["KHR_draco_mesh_compression"]});
    let screen = open(r#""idle": "Wag""#, [draco.to_string(), clip(Some("Wag"), "Tail", 100.0)]);
    let mut warnings = warnings(&screen);
    warnings.sort_unstable();
    let [file, clip] = warnings[..] else { panic!("{warnings:?}") };
    assert!(file.contains("moves/a.gltf gives no clips: it is compressed with Draco"), "{file}");
    assert!(file.contains("Export it again"), "{file}");
    assert!(clip.contains("the clip `Wag` of moves/b.gltf moves none of its bones"), "{clip}");
    assert!((2.0..2.2).contains(&height(screen.ada())));
}
