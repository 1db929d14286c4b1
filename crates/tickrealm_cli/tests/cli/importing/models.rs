use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;
use tickrealm::art::{GltfMapping, ModelExtras};

use super::*;

/// A triangle 300 tall, and then a matrix that halves it.
fn buffer() -> Vec<u8> {
    let triangle = [0.0_f32, 0., 0., 50., 0., 0., 0., 300., 20.];
    let matrix = bevy::math::Mat4::from_scale(bevy::math::Vec3::splat(0.5)).to_cols_array();
    triangle.iter().chain(&matrix).flat_map(|it| it.to_le_bytes()).collect()
}

fn puppet(buffer: Option<&str>) -> Value {
    let clips =
        ["Jump_Idle", "Rig|idle", "WalkBack", "Walking", "Block_Attack", "SwordSlash", "DIE"];
    let channels = json!([{"sampler": 0, "target": {"node": 1, "path": "translation"}}]);
    let clips = clips.map(
        |it| json!({"name": it, "channels": channels, "samplers": [{"input": 2, "output": 0}]}),
    );
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [
            {"name": "Skin", "mesh": 0, "skin": 0},
            {"name": "Hips", "children": [2, 4, 5, 8]},
            {"name": "rig:LeftUpLeg", "children": [3]},
            {"name": "rig:LeftLeg"},
            {"name": "rig:RightUpLeg"},
            {"name": "rig:RightHand", "children": [6, 7]},
            {"name": "Axe", "mesh": 0},
            {"name": "Club", "mesh": 0},
            {"name": "rig:LeftHand"},
        ],
        "skins": [{"joints": [1], "inverseBindMatrices": 1}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "animations": clips,
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
                "min": [0, 0, 0], "max": [50, 300, 20]},
            {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 1, "type": "MAT4"},
            {"bufferView": 0, "byteOffset": 4, "componentType": 5126, "count": 3, "type": "SCALAR"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 100}],
        "buffers": [{"byteLength": 100, "uri": buffer}],
    })
}

fn glb(json: &Value) -> Vec<u8> {
    let mut json = json.to_string().into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |it: usize| (it as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(128 + json.len()), word(json.len()), *b"JSON"];
    [header.as_flattened(), &json, &word(100), b"BIN\0", &buffer()].concat()
}

pub(super) fn fittings(game: &Harness, id: &str) -> (GltfMapping, f32, ModelExtras) {
    let look = Look::of(game.id(id));
    let fittings = look.fittings(game.server().resource());
    let (mapping, scale) = fittings.gltf.clone().unwrap();
    (mapping, scale, fittings)
}

#[test]
fn each_form_of_a_model_gets_the_same_guesses_and_plays() {
    let inline =
        format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(buffer()));
    for (file, contents) in [
        ("Puppet.glb", glb(&puppet(None))),
        ("Puppet.gltf", puppet(Some(&inline)).to_string().into_bytes()),
        ("Puppet.gltf", puppet(Some("my%20data.bin")).to_string().into_bytes()),
    ] {
        let home = Home::new();
        home.put(file, contents);
        home.put("my data.bin", buffer());
        let clips = json!({
            "idle": "Rig|idle", "walk": "Walking", "run": null, "attack": "SwordSlash", "death": "DIE",
            "block": "Block_Attack",
        });
        assert_eq!(home.import("model", file)["clips"], clips);

        let (mut game, ada) = home.enter();
        let (mut mapping, scale, ModelExtras { sockets, .. }) = fittings(&game, "puppet");
        mapping.hide.sort();
        mapping.legs.sort();
        assert_eq!(scale, 0.01);
        assert_eq!(mapping.clips["attack"], "SwordSlash");
        assert_eq!(mapping.hide, ["Axe", "Club"]);
        assert_eq!(mapping.legs, ["rig:LeftUpLeg", "rig:RightUpLeg"]);
        let sockets: Vec<_> = sockets.iter().map(|it| (it.slot, it.node.as_deref())).collect();
        assert_eq!(
            sockets,
            [
                (EquipmentSlot::Weapon, Some("rig:RightHand")),
                (EquipmentSlot::Shield, Some("rig:LeftHand"))
            ]
        );
        walk(&mut game, ada, Tile::new(2, 2), Tile::new(2, 2));
    }
}

#[test]
fn what_a_model_refers_to_is_copied_and_an_edited_mapping_is_kept() {
    let home = Home::new();
    let mut model = puppet(Some("data.bin"));
    model["images"] = json!([{"uri": "../paint/skin.png"}]);
    home.put("art/people/puppet.gltf", model.to_string());
    home.put("art/people/data.bin", buffer());
    home.put("art/paint/skin.png", "first");
    home.import("model", "art/people/puppet.gltf");
    assert_eq!(fs::read(home.at("game/models/puppet/people/data.bin")).unwrap(), buffer());

    home.edit("game/models/puppet.ron", "scale: 0.01", "scale: 0.02");
    home.put("art/paint/skin.png", "second");
    assert_eq!(
        home.import("model", "art/people/puppet.gltf")["kept"],
        json!(["models/puppet.ron"])
    );
    assert_eq!(home.text_of("game/models/puppet/people/../paint/skin.png"), "second");
    assert_eq!(fittings(&home.enter().0, "puppet").1, 0.02);
}

#[test]
fn what_a_client_loads_is_imported_and_reported_as_it_is() {
    let home = Home::new();
    let mut model = puppet(Some("../../data.bin"));
    model["meshes"][0]["primitives"][0]["attributes"]["_BATCHID"] = json!(2);
    model["images"] = json!([{"bufferView": 0, "mimeType": "image/webp"}]);
    model["animations"][0]["name"] = json!("Left\u{202E}Right");
    home.put("art/people/puppet.gltf", model.to_string());
    home.put("data.bin", buffer());

    let line = home.run(&["import", "model", "art/people/puppet.gltf", "game", "--json"]);
    assert!(line.contains(r#""Left\u202eRight""#), "{line}");
    assert_eq!(fs::read(home.at("game/models/puppet/data.bin")).unwrap(), buffer());
    home.run(&["check", "game"]);

    model["textures"] = json!([{"source": 0}]);
    home.put("art/people/puppet.gltf", model.to_string());
    let complaint = home.fail(&["import", "model", "art/people/puppet.gltf", "game"]);
    assert!(complaint.contains("image/webp"), "{complaint}");
}

#[test]
fn a_bad_model_is_refused_by_its_cause_and_nothing_is_written() {
    let with = |key: &str, value: Value| {
        let mut model = puppet(None);
        model[key] = value;
        glb(&model)
    };
    let with_image = |image: Value| {
        let mut model = puppet(None);
        (model["images"], model["textures"]) = (json!([image]), json!([{"source": 0}]));
        glb(&model)
    };
    let with_count = |count: u64, is_sparse: bool| {
        let mut accessors = puppet(None)["accessors"].take();
        accessors[2] = json!({"componentType": 5126, "count": count, "type": "SCALAR"});
        if is_sparse {
            let indices = json!({"bufferView": 0, "componentType": 5121});
            accessors[2]["sparse"] =
                json!({"count": 1, "indices": indices, "values": {"bufferView": 0}});
        } else {
            accessors[2]["bufferView"] = json!(0);
        }
        with("accessors", accessors)
    };
    let with_at = |pointer: &str, key: &str, value: Value| {
        let mut model = puppet(None);
        model.pointer_mut(pointer).unwrap()[key] = value;
        glb(&model)
    };
    // Adds an accessor, number 3, that starts at the first number that is not zero.
    let with_use = |pointer: &str, key: &str, component: u32, kind: &str| {
        let mut model = puppet(None);
        model["accessors"].as_array_mut().unwrap().push(json!({
            "bufferView": 0, "byteOffset": 12, "componentType": component, "count": 1, "type": kind,
        }));
        model.pointer_mut(pointer).unwrap()[key] = json!(3);
        glb(&model)
    };
    let with_changes = |count: u64, offset: u64| {
        let indices = json!({"bufferView": 0, "componentType": 5121});
        let values = json!({"bufferView": 0, "byteOffset": offset});
        with_at(
            "/accessors/0",
            "sparse",
            json!({"count": count, "indices": indices, "values": values}),
        )
    };
    let (mesh, attributes) = ("/meshes/0/primitives/0", "/meshes/0/primitives/0/attributes");
    let (target, sampler) = ("/animations/0/channels/0/target", "/animations/0/samplers/0");
    let (joints, scenes) = (vec![1; 257], vec![json!({"nodes": [0, 1]}); 2_000]);
    let cases = [
        (b"hello".to_vec(), "not valid glTF"),
        (b"glTF\x02\0\0\0\0\0\0\0".to_vec(), "header is damaged"),
        (glb(&puppet(None))[..200].to_vec(), "not valid glTF"),
        (glb(&puppet(Some("lost.bin"))), "lost.bin"),
        (glb(&puppet(Some("/data.bin"))), "not a relative path"),
        (glb(&puppet(Some("notes.txt"))), "is not .bin"),
        (glb(&puppet(Some("my//data.bin"))), "not a relative path"),
        (glb(&puppet(Some("caf%E9.bin"))), "not UTF-8"),
        (glb(&puppet(Some("data:text/plain;base64,AAAA"))), "application/octet-stream"),
        (with("buffers", json!([{"byteLength": 999}])), "cut short"),
        (with("accessors", json!([])), "accessor"),
        (with("scenes", json!([{"nodes": [1, 2]}])), "twice"),
        (with("scenes", json!([{"nodes": [3]}])), "no mesh"),
        (with("extensionsRequired", json!(["KHR_draco_mesh_compression"])), "KHR_draco"),
        (with("skins", json!([{"joints": joints}])), "257 joints, over the limit of 256"),
        (with("scenes", json!(scenes)), "10000 nodes in its scenes"),
        (
            with("bufferViews", json!([{"buffer": 0, "byteOffset": 4, "byteLength": 100}])),
            "outside its buffer",
        ),
        (with_count(0, false), "empty accessor"),
        (with_count(26, false), "outside its view"),
        (with_count(1 << 30, true), "accessors that come to over"),
        (with_changes(0, 0), "empty accessor"),
        (with_changes(4, 0), "more changes than values"),
        (with_changes(1, 96), "outside its view"),
        (with_at("/bufferViews/0", "byteStride", json!(4)), "values overlap"),
        (with("scenes", json!([{"nodes": [0]}, {"nodes": [1]}])), "node 1, outside the scene"),
        (with_at(target, "node", json!(9)), "animates a node, number 9, that is not there"),
        (with_at(target, "path", json!("colour")), "unknown property of its node 1"),
        (with_at(target, "path", json!("rotation")), "type for an animation's values"),
        (with_use(sampler, "input", 5121, "SCALAR"), "type for an animation's times"),
        (with_use("/skins/0", "inverseBindMatrices", 5126, "VEC4"), "type for a skin's matrices"),
        (with_use(mesh, "indices", 5126, "SCALAR"), "type for a mesh's indices"),
        (with_use(mesh, "indices", 5122, "SCALAR"), "type for a mesh's indices"),
        (with_use(mesh, "indices", 5125, "SCALAR"), "3 vertices with an index of 1112014848"),
        (with_use(attributes, "JOINTS_0", 5126, "VEC4"), "type for a mesh's joints"),
        (with_use(attributes, "WEIGHTS_0", 5125, "VEC4"), "type for a mesh's weights"),
        (with_use(attributes, "TEXCOORD_0", 5126, "VEC2"), "1 values for 3 vertices"),
        (with_at("/accessors/0", "type", json!("VEC2")), "type for a mesh's positions"),
        (with_at("/accessors/0", "normalized", json!(true)), "marked as normalized"),
        (with_at(mesh, "targets", json!([{"POSITION": 2}])), "type for a morph target"),
        (with_image(json!({})), "no data"),
        (with_image(json!({"bufferView": 0, "uri": "data:,"})), "no type"),
        (with_image(json!({"bufferView": 0, "mimeType": "image/png"})), "is not image/png"),
        (with_image(json!({"uri": "data:image/png;base64,%FF"})), "not UTF-8"),
    ];
    let home = Home::new();
    for (bytes, cause) in cases {
        home.put("bad.glb", bytes);
        let complaint = home.fail(&["import", "model", "bad.glb", "game"]);
        assert!(
            complaint.starts_with("error: bad.glb: ") && complaint.contains(cause),
            "{complaint}"
        );
        assert!(!home.at("game").exists());
    }
}

#[test]
fn a_texture_may_be_as_large_as_every_gpu_takes() {
    for name in ["skin.png", "skin.jpg"] {
        let home = Home::new();
        let mut model = puppet(None);
        (model["images"], model["textures"]) = (json!([{"uri": name}]), json!([{"source": 0}]));
        home.put("puppet.glb", glb(&model));
        image::GrayImage::new(4096, 1).save(home.at(name)).unwrap();
        home.import("model", "puppet.glb");
        home.run(&["check", "game"]);

        let (tall, cause) = (image::GrayImage::new(1, 4097), "1 by 4097 pixels, over the limit");
        tall.save(home.at(name)).unwrap();
        let complaint = home.fail(&["import", "model", "puppet.glb", "game"]);
        assert!(complaint.contains(cause), "{complaint}");
        tall.save(home.at("game/models/puppet").join(name)).unwrap();
        let report = home.command(&["check", "game"]).output().unwrap().stdout;
        assert!(String::from_utf8(report).unwrap().contains(cause));
    }
}
