//! The rigs and clips of common packs.

use base64::{Engine, prelude::BASE64_STANDARD};
use bevy::math::{Mat4, Vec3};
use serde_json::json;

use super::{models::fittings, *};

/// A triangle 2 units tall. It is bound to `Hips`, from which each chain of `bones` hangs, and each
/// clip moves that. As from Mixamo, the armature is scaled by 0.01 and the bind matrix undoes that.
fn figure(bones: &[&[&str]], clips: &[&str]) -> Value {
    let floats = [
        &[-0.4_f32, 0., 0., 0.4, 0., 0.2, 0., 2., 0.][..],
        &[1., 0., 0., 0.].repeat(3),
        &[0., 1.],
        &[0., 0., 0., 0., 0.1, 0.],
        // The first joint moves no vertex, and its matrix is only a filler.
        &Mat4::IDENTITY.to_cols_array(),
        &Mat4::from_scale(Vec3::splat(100.0)).to_cols_array(),
    ];
    let mut bytes: Vec<_> = floats.concat().into_iter().flat_map(f32::to_le_bytes).collect();
    bytes.extend([1, 0, 0, 0].repeat(3));
    let accessor = |at, component, count, kind| json!({"bufferView": 0, "byteOffset": 4 * at, "componentType": component, "count": count, "type": kind});
    let mut accessors = [
        accessor(0, 5126, 3, "VEC3"),
        accessor(9, 5126, 3, "VEC4"),
        accessor(21, 5126, 2, "SCALAR"),
        accessor(23, 5126, 2, "VEC3"),
        accessor(29, 5126, 2, "MAT4"),
        accessor(61, 5121, 3, "VEC4"),
    ];
    (accessors[0]["min"], accessors[0]["max"]) = (json!([-0.4, 0, 0]), json!([0.4, 2, 0.2]));
    let mut nodes = vec![
        json!({"name": "Armature", "scale": [0.01, 0.01, 0.01], "children": [1, 2]}),
        json!({"name": "Figure", "mesh": 0, "skin": 0}),
        json!({"name": "Hips", "children": []}),
    ];
    for chain in bones {
        let mut parent = 2;
        for bone in *chain {
            let index = nodes.len();
            nodes[parent]["children"].as_array_mut().unwrap().push(index.into());
            nodes.push(json!({"name": bone, "translation": [0, 40, 0], "children": []}));
            parent = index;
        }
    }
    let channels = json!([{"sampler": 0, "target": {"node": 2, "path": "translation"}}]);
    let clip =
        |name| json!({"name": name, "channels": channels, "samplers": [{"input": 2, "output": 3}]});
    let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&bytes));
    json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": nodes,
        "skins": [{"joints": [0, 2], "inverseBindMatrices": 4}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "WEIGHTS_0": 1, "JOINTS_0": 5}}]}],
        "animations": clips.iter().map(clip).collect::<Vec<_>>(), "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}],
        "buffers": [{"byteLength": bytes.len(), "uri": uri}],
    })
}

/// Clips with no mesh, under an armature of another name.
fn animations(clips: &[&str]) -> String {
    let mut file = figure(&[], clips);
    file["nodes"] = json!([{"name": "Rig", "children": [2]}, {}, {"name": "mixamorig:Hips"}]);
    file.to_string()
}

fn import(home: &Home, file: &Value) -> Value {
    home.put("hero.gltf", file.to_string());
    home.import("model", "hero.gltf")
}

fn gaits(report: &Value) -> Value {
    json!(["idle", "walk", "run"].map(|it| &report["clips"][it]))
}

#[test]
fn a_figure_is_measured_where_its_joints_put_it() {
    let report = import(&Home::new(), &figure(&[], &[]));
    assert!((report["size"][1].as_f64().unwrap() - 2.0).abs() < 0.001, "{report}");
    assert_eq!(report["scale"], 0.75);
}

#[test]
fn fliers_and_swimmers_stand_and_move_by_the_clips_that_they_have() {
    let home = Home::new();
    for (clips, expected) in [
        (
            &["Moth_Attack", "Moth_Death", "Moth_Flying"][..],
            json!(["Moth_Flying", "Moth_Flying", null]),
        ),
        (&["Fly_Attack", "Fly_Land", "FLYCYCLE"], json!(["FLYCYCLE", "FLYCYCLE", null])),
        (&["Fast_Flying", "Flying_Idle"], json!(["Flying_Idle", "Fast_Flying", "Fast_Flying"])),
        (
            &["Swimming_Fast", "Swimming_Normal"],
            json!(["Swimming_Normal", "Swimming_Normal", "Swimming_Fast"]),
        ),
        (&["Flap", "Hover"], json!(["Hover", "Flap", null])),
        (&["Idle", "Swim"], json!(["Idle", "Swim", null])),
        // One that walks does not swim on land.
        (&["Swim", "walkcycle"], json!([null, "walkcycle", null])),
    ] {
        assert_eq!(gaits(&import(&home, &figure(&[], clips))), expected, "{clips:?}");
    }
}

#[test]
fn the_hands_of_common_rigs_get_sockets() {
    let home = Home::new();
    for (right, hand) in [
        (["LowerArm.R", "Palm.R", "MiddleHand.R"], 1),
        (["LowerArm.R", "Fist.R", "Fist.R_end"], 1),
        (["LowerArm.R", "Wrist.R", "Index1.R"], 1),
        (["ORG-hand.R", "DEF-hand.R", "DEF-palm.01.R"], 1),
        (["Bip01 R Forearm", "Bip01 R Hand", "Bip01 R Finger0"], 1),
        (["RForeArm", "RHand", "RThumb"], 1),
        (["rightforearm", "righthand", "IKHandRight"], 1),
        (["ik_hand_r", "hand_r", "weapon_r"], 2),
    ] {
        let left = right.map(|it| {
            let sides =
                [(".R", ".L"), (" R ", " L "), ("_r", "_l"), ("right", "left"), ("Right", "Left")];
            let name = sides.iter().fold(it.to_owned(), |name, it| name.replace(it.0, it.1));
            name.strip_prefix('R').map_or(name.clone(), |rest| format!("L{rest}"))
        });
        let report = import(&home, &figure(&[&right, &left.each_ref().map(String::as_str)], &[]));
        assert_eq!(report["sockets"], json!({"Weapon": right[hand], "Shield": left[hand]}));
    }
}

#[test]
fn an_arm_stands_in_for_a_hand_and_the_report_says_what_was_not_found() {
    let home = Home::new();
    let report = import(&home, &figure(&[&["UpperArm.R", "LowerArm.R", "Index1.R"]], &[]));
    assert_eq!(report["sockets"], json!({"Weapon": "LowerArm.R"}));
    let at = fittings(&home.enter().0, "hero").2.sockets[0].transform().translation;
    assert!(at.abs_diff_eq(Vec3::Y * 0.3, 0.001), "{at}");
    let text = home.run(&["import", "model", "hero.gltf", "game"]);
    for remark in ["the arm `LowerArm.R`", "no hand for a Shield", "no clips were found", "--clips"]
    {
        assert!(guessed(&report).contains(remark) && text.contains(remark), "{remark}: {text}");
    }
}

#[test]
fn clips_come_from_other_files_and_stay_when_the_figure_is_imported_again() {
    let home = Home::new();
    home.put("pack/hero.gltf", figure(&[], &["mixamo.com"]).to_string());
    home.put("pack/General.gltf", animations(&["Idle_A", "Death_A", "T-Pose"]));
    home.put("pack/Walking.gltf", animations(&["Take 001", "mixamo.com"]));
    home.put("Fast Run.gltf", animations(&["mixamo.com"]));
    let import = ["import", "model", "pack/hero.gltf", "game"];
    let text = home.run(&[&import[..], &["--clips", "pack", "--clips", "Fast Run.gltf"]].concat());
    assert!(text.contains("death: Death_A") && !text.contains("no clips"), "{text}");
    home.run(&["check", "game"]);

    let report = home.import("model", "pack/hero.gltf");
    assert_eq!(
        gaits(&report),
        json!(["Idle_A", "Walking.gltf#mixamo.com", "Fast Run.gltf#mixamo.com"])
    );
    assert_eq!(report["clip_files"][1], "models/hero/clips/general/General.gltf");
    assert_eq!(fittings(&home.enter().0, "hero").0.clip_files.len(), 3);

    home.edit("game/models/hero.ron", "scale: 0.75", "scale: 0.7");
    home.put("Cheer.gltf", animations(&["Cheer"]));
    let text = home.run(&[&import[..], &["--clips", "Cheer.gltf"]].concat());
    assert!(text.contains(r#"add `clip_files: ["models/hero/clips/cheer/Cheer.gltf""#), "{text}");
}

#[test]
fn a_file_of_clips_that_does_not_fit_is_refused_by_import_and_found_by_check() {
    let home = Home::new();
    home.put("hero.gltf", figure(&[], &[]).to_string());
    let import = ["import", "model", "hero.gltf", "game", "--clips", "moves.gltf"];
    let strange = animations(&["Walk"]).replace("Hips", "Tail");
    for (file, cause) in [(&strange, "is for another skeleton"), (&animations(&[]), "has no clips")]
    {
        home.put("moves.gltf", file);
        assert!(home.fail(&import).contains(&format!("moves.gltf: {cause}")));
    }
    home.put("moves.gltf", animations(&["Walk"]));
    assert!(home.fail(&["import", "model", "moves.gltf", "game"]).contains("--clips"));
    assert!(!home.at("game").exists());

    home.run(&import);
    for (file, problem) in [
        (strange, "moves no bone of models/hero/hero.gltf"),
        (animations(&["Walks"]), "did you mean `Walks`?"),
        ("junk".to_owned(), "moves.gltf is not valid glTF"),
    ] {
        home.put("game/models/hero/clips/moves/moves.gltf", file);
        let problems = home.problems();
        assert!(problems.len() == 1 && problems[0].contains(problem), "{problems:?}");
    }
}

#[test]
fn a_compressed_file_is_refused_with_its_cause_and_the_remedy() {
    let home = Home::new();
    import(&home, &figure(&[], &[]));
    for (extension, cause, remedy) in [
        ("KHR_draco_mesh_compression", "compressed with Draco", "cli copy IN.glb"),
        ("EXT_meshopt_compression", "compressed with meshopt", "cli dequantize"),
        ("KHR_mesh_quantization", "quantized meshes", "cli dequantize"),
        ("KHR_texture_basisu", "KTX2 textures", "cli ktxdecompress"),
        ("EXT_texture_webp", "WebP textures", "cli png"),
        ("ACME_sparkles", "requires the extension ACME_sparkles", "Export it again"),
    ] {
        let mut file = figure(&[], &[]);
        // Such files leave out what plain glTF must have.
        file["accessors"][0].as_object_mut().unwrap().remove("bufferView");
        (file["textures"], file["extensionsRequired"]) = (json!([{}]), json!([extension]));
        home.put("packed.gltf", file.to_string());
        home.put("game/models/hero/hero.gltf", file.to_string());
        for said in
            [home.fail(&["import", "model", "packed.gltf", "game"]), home.problems().concat()]
        {
            assert!(
                said.contains(cause) && said.contains(remedy) && !said.contains("not valid"),
                "{said}"
            );
        }
    }
}

#[test]
fn a_texture_that_is_damaged_past_its_header_is_found_before_a_client_gets_it() {
    let home = Home::new();
    let mut file = figure(&[], &[]);
    (file["images"], file["textures"]) = (json!([{"uri": "skin.png"}]), json!([{"source": 0}]));
    image::GrayImage::from_fn(64, 64, |x, y| [(x * y) as u8].into())
        .save(home.at("skin.png"))
        .unwrap();
    import(&home, &file);

    let whole = fs::read(home.at("skin.png")).unwrap();
    ["skin.png", "game/models/hero/skin.png"]
        .iter()
        .for_each(|it| home.put(it, &whole[..whole.len() / 2]));
    assert!(home.fail(&["import", "model", "hero.gltf", "game"]).contains("that is damaged"));
    assert!(home.problems().concat().contains("that is damaged"));
}

#[test]
fn a_wall_that_would_be_drawn_as_a_bundle_is_found() {
    let home = Home::new();
    import(&home, &figure(&[], &[]));
    home.put("game/wall.ron", r#"(walls: {"hedge": (model: "hero")})"#);
    assert!(home.problems().concat().contains("`hero` has only a glTF file"));
}

#[test]
fn other_line_ends_in_a_model_and_its_mapping_are_no_edits() {
    let home = Home::new();
    let pretty = |clip| serde_json::to_string_pretty(&figure(&[], &[clip])).unwrap();
    for (from, to) in [("\n", "\r\n"), ("\r\n", "\n")] {
        home.put("hero.gltf", format!("\u{feff}{}", pretty("Idle").replace('\n', from)));
        home.import("model", "hero.gltf");
        home.edit("game/models/hero/hero.gltf", from, to);
        let mapping = home.text_of("game/models/hero.ron");
        home.put("game/models/hero.ron", format!("\u{feff}{}", mapping.replace('\n', "\r\n")));

        home.put("hero.gltf", pretty("Stand"));
        assert_eq!(home.import("model", "hero.gltf")["kept"], json!([]));
        assert_eq!(fittings(&home.enter().0, "hero").0.clips["idle"], "Stand");
    }
}

#[test]
fn a_slot_elsewhere_on_the_body_is_not_taken_for_the_hand() {
    let home = Home::new();
    import(
        &home,
        &figure(&[&["Head", "EyeSocket.R"], &["Thigh.R", "WeaponHolster.R"], &["Hand.R"]], &[]),
    );
    let mapping = home.text_of("game/models/hero.ron");
    assert!(
        mapping.contains("Hand.R") && !mapping.contains("Socket.R") && !mapping.contains("Holster"),
        "{mapping}"
    );
}
