use std::{env, fs, path::Path};

use serde_json::json;
use tickrealm::{
    combat::ATTACK,
    presentation::{ModelTriangles, ModelWarnings},
};

use super::*;

const WIDE_PNG: &str = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAEAEAAAABAQAAAACZmD3vAAAADklEQVR42mNgGAUjGwAAAgIAAXj995MAAAAASUVORK5CYII=";

/// A red triangle 100 units tall, a spare one, and a hand that the clip "Wave" lifts by 50.
fn puppet(buffer: &str) -> ContentSource {
    let floats = [[0., 0., 0., 40., 0., 0., 0., 100., 0.], [0., 1., 0., 0., 50., 0., 0., 100., 0.]];
    let bytes: Vec<_> = floats.concat().into_iter().flat_map(f32::to_le_bytes).collect();
    let view = |at, count, kind| json!({"bufferView": 0, "byteOffset": 4 * at, "componentType": 5126, "count": count, "type": kind});
    let mut accessors = [view(0, 3, "VEC3"), view(9, 2, "SCALAR"), view(12, 2, "VEC3")];
    (accessors[0]["min"], accessors[0]["max"]) = (json!([0, 0, 0]), json!([40, 100, 0]));
    let file = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 3]}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}],
        "nodes": [{"name": "body", "mesh": 0, "children": [1, 2]}, {"name": "hand", "translation": [0, 50, 0]}, {"name": "spare", "mesh": 0}, {"camera": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}],
        "animations": [{"name": "Wave", "samplers": [{"input": 1, "output": 2}], "channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}]}],
        "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}],
        "buffers": [{"uri": buffer, "byteLength": bytes.len()}],
    });
    let ron = r#"(
        models: {"puppet": (
            scale: 0.02,
            gltf: (file: "art/puppet.gltf", hide: ["spare"], clips: {"attack": "Wave", "death": "Swoon"}),
            sockets: [(slot: Weapon, node: "hand")],
        )},
        items: {"club": (name: "Club", model: "missile", equip: (slot: Weapon))},
        mobs: {"puppet": (name: "Puppet", model: "puppet", combat: (health: 1))},
    )"#;
    field(ron)
        .with_file("art/puppet.gltf", file.to_string())
        .with_file("data/cafe\u{301}.bin", &bytes)
        .with_file("data/its points.bin", bytes)
}

pub(super) fn warnings(screen: &Screen) -> Vec<&str> {
    screen.world().resource::<ModelWarnings>().iter().collect()
}

pub(super) fn node<'a>(screen: &'a Screen, top: Entity, name: &str) -> EntityRef<'a> {
    screen
        .tree(top)
        .into_iter()
        .find(|it| it.get::<Name>().is_some_and(|it| it.as_str() == name))
        .unwrap()
}

pub(super) fn height(entity: EntityRef) -> f32 {
    entity.get::<Clickable>().unwrap().height()
}

#[test]
fn a_file_is_scaled_pruned_armed_and_animated_by_its_mapping() {
    let mut screen = Screen::with_content(puppet("../data/its%20points.bin"));
    screen.become_model("puppet");
    screen.load();
    screen.wield("club");
    let ada = screen.ada().id();
    assert_eq!(screen.all::<Camera>().len(), 1, "the file's own is left out");
    assert!((2.0..2.2).contains(&height(screen.ada())));
    assert!(is_shown(node(&screen, ada, "body")) && !is_shown(node(&screen, ada, "spare")));

    let club = screen.meshes_of(node(&screen, ada, "hand").id())[0].id();
    assert!(place(screen.world().entity(club)).scale.abs_diff_eq(Vec3::ONE, 0.001));
    let (dummy, mut highest) = (screen.game.spawn("dummy", tile(1, 0)), 0.0_f32);
    screen.ticks(1);
    screen.app.world_mut().act(Interact::new(ATTACK, dummy));
    let cues =
        screen.watch(15, |it| highest = highest.max(place(it.world().entity(club)).translation.y));
    assert!(highest > 1.8 && cues.contains(&"attack".into()), "{highest} {cues:?}");

    let (look, world) = (Look::of(screen.game.id("puppet")), screen.world());
    world.resource::<ModelTriangles>().get(look, world.resource());
    screen.frames(1);
    let icon =
        screen.world().resource::<ModelTriangles>().get(look, screen.world().resource()).unwrap();
    assert_eq!(icon.iter().map(|it| it.color).collect::<Vec<_>>(), [Rgb([255, 0, 0])]);
}

#[test]
fn a_missing_clip_is_warned_of_once_and_a_built_in_one_plays() {
    let mut screen = Screen::with_content(puppet("../data/its%20points.bin"));
    screen.game.spawn("puppet", tile(3, 3));
    screen.become_model("puppet");
    screen.load();
    assert_eq!(warnings(&screen), ["model `puppet`: its file has no clip `Swoon`"]);

    let (id, mut lowest) = (screen.ada_id(), 1.0_f32);
    screen.game.entity(id).get_mut::<Health>().unwrap().current = 0;
    let upright = |it: &Screen| place(node(it, it.ada().id(), "body")).up().y;
    screen.watch(20, |it| lowest = lowest.min(upright(it)));
    assert!(lowest < 0.9 && upright(&screen) > 0.999, "{lowest} {}", upright(&screen));
}

#[test]
fn a_file_may_refer_to_another_with_its_accents_in_either_form() {
    for buffer in ["../data/café.bin", "../data/cafe\u{301}.bin"] {
        let mut screen = Screen::with_content(puppet(buffer));
        screen.become_model("puppet");
        screen.load();
        assert!(is_shown(node(&screen, screen.ada().id(), "body")));
    }
}

#[test]
fn a_file_that_cannot_be_shown_is_warned_of_once_and_a_bundle_stands_in() {
    let good = || puppet("../data/its%20points.bin");
    let with_nodes = |nodes: serde_json::Value| {
        let file = json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": nodes});
        good().with_file("art/puppet.gltf", file.to_string())
    };
    let with_image = |image: serde_json::Value| {
        let file = json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": []}],
            "textures": [{"source": 0}], "images": [image],
        });
        good().with_file("art/puppet.gltf", file.to_string())
    };
    let chain = (1..50_000).map(|next| json!({"children": [next]})).chain([json!({})]);
    for (content, cause) in [
        (puppet("../../outside.bin"), "`../../outside.bin`, which is not in the game's folder"),
        (good().with_file("art/puppet.gltf", "<html>"), "it is not valid glTF"),
        (
            good().with_file("art/puppet.gltf", r#"{"asset": {"version": "2.0"}}"#),
            "it has no scene",
        ),
        (
            good().with_file("art/puppet.gltf", r#"{"asset": {"version": "2.0"}, "scene": 7}"#),
            "cannot be shown",
        ),
        (with_nodes(json!([{"children": [1, 1]}, {}])), "its node 1 two parents"),
        (with_nodes(chain.collect()), "nested past the limit of 256"),
        (with_image(json!({"uri": "caf%E9.png"})), "`caf%E9.png`, which is not UTF-8"),
        (with_image(json!({"uri": WIDE_PNG})), "4097 by 1 pixels, over the limit of 4096"),
        (good().with_file("data/its points.bin", "short"), "cut short"),
    ] {
        let mut screen = Screen::with_content(content);
        screen.game.spawn("puppet", tile(3, 3));
        screen.become_model("puppet");
        // The largest file comes in eight pieces, and each takes two ticks.
        screen.ticks(18);
        screen.load();
        let [warning] = warnings(&screen)[..] else { panic!("{:?}", warnings(&screen)) };
        assert!(warning.contains(cause), "{warning}");
        assert_eq!(screen.meshes_of(screen.ada().id()).len(), 1);
    }
}

const SAMPLES: &str = include_str!("samples.ron");

#[test]
#[ignore = "needs the models that TICKREALM_SAMPLES names"]
fn the_knight_and_the_fox_walk_and_fight_at_the_right_size() {
    let Some(folder) = env::var_os("TICKREALM_SAMPLES") else {
        return eprintln!("skipped: TICKREALM_SAMPLES is not set");
    };
    let mut content = field(SAMPLES);
    for path in [
        "fox/Fox.glb",
        "kaykit/Knight.glb",
        "kaykit/knight_texture.png",
        "kaykit/sword_1handed.gltf",
        "kaykit/sword_1handed.bin",
    ] {
        content =
            content.with_file(path, fs::read(Path::new(&folder).join("gltf").join(path)).unwrap());
    }
    let mut screen = Screen::with_content(content);
    screen.wield("knights_sword");
    for (model, heights, foot, fist) in [
        ("fox", 0.7..1.1, "b_LeftFoot02_018", "b_Head_05"),
        ("knight", 1.4..1.9, "foot.l", "handslot.r"),
    ] {
        screen.put_ada(tile(0, 0));
        screen.become_model(model);
        screen.load();
        let ada = screen.ada().id();
        assert!(heights.contains(&height(screen.ada())), "{model}: {}", height(screen.ada()));
        let travel = |screen: &mut Screen, name| {
            let mut reach = Vec::new();
            let cues = screen.watch(12, |it| {
                let to_local = it.ada().get::<GlobalTransform>().unwrap().affine().inverse();
                reach.push(to_local.transform_point3(place(node(it, ada, name)).translation));
            });
            (reach.iter().map(|it| it.distance(reach[0])).fold(0.0, f32::max), cues)
        };

        assert_a_browser_could_spawn_the_scenes(screen.world());
        screen.app.world_mut().act(Walk(tile(10, 0)));
        let (stride, cues) = travel(&mut screen, foot);
        assert!(stride > 0.1 && cues.contains(&"step".into()), "{model}: {stride} {cues:?}");
        let dummy = screen.game.spawn("dummy", tile(11, 0));
        screen.ticks(8);
        screen.app.world_mut().act(Interact::new(ATTACK, dummy));
        let (blow, cues) = travel(&mut screen, fist);
        assert!(blow > 0.3 && cues.contains(&"attack".into()), "{model}: {blow} {cues:?}");
        screen.game.entity(dummy).despawn();
    }
    let hand = node(&screen, screen.ada().id(), "handslot.r").id();
    let held: Vec<_> = screen.meshes_of(hand).into_iter().filter(|&it| is_shown(it)).collect();
    assert_eq!(held.len(), 1, "the sword, and none of the Knight's own");
    assert_eq!(warnings(&screen), [""; 0]);
}

/// A browser's build knows only the types that are registered by name.
fn assert_a_browser_could_spawn_the_scenes(world: &World) {
    use bevy::ecs::component::ComponentCloneBehavior::Ignore;
    let mut registry = bevy::reflect::TypeRegistry::empty();
    tickrealm::presentation::register_gltf_types(&mut registry);
    let scenes = world.resource::<Assets<WorldAsset>>();
    assert!(!scenes.is_empty());
    for WorldAsset { world, .. } in scenes.iter().map(|it| it.1) {
        let entities = world
            .archetypes()
            .iter()
            .filter(|it| !it.is_empty() && it.contains(world.component_id::<Transform>().unwrap()));
        for info in entities
            .flat_map(|it| it.iter_components())
            .filter_map(|it| world.components().get_info(it))
        {
            let is_known = registry.contains(info.type_id().unwrap());
            assert!(is_known || matches!(info.clone_behavior(), Ignore), "{}", info.name());
        }
    }
}
