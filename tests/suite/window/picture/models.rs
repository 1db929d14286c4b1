use std::collections::BTreeSet;

use bevy::mesh::MeshTag;

use super::*;

fn wardrobe() -> String {
    format!(
        r##"(
            settings: (appearance: (
                colors: {{Top: ["#ff0000", "#00ff00"]}},
                hairstyles: [("Short", "short"), ("Long", "long")],
            )),
            models: {{
                {PERSON},
                "short": (parts: [(shape: Box, size: (0.3, 0.1, 0.3))]),
                "long": (parts: [(shape: Ball, size: (0.3, 0.5, 0.3))]),
                "stick": (parts: [(shape: Cone, size: (0.1, 1, 0.1))]),
            }},
            items: {{
                "stick": (name: "Stick", model: "stick", equip: (slot: Weapon)),
                "cap": (name: "Cap", model: "stick", equip: (slot: Head)),
                "coat": (name: "Coat", tint: "#0000ff", equip: (slot: Body)),
            }},
            mobs: {{"twin": (name: "Twin", model: "person", combat: (health: 1))}},
        )"##
    )
}

fn kinds(meshes: Vec<EntityRef>) -> BTreeSet<AssetId<Mesh>> {
    meshes.iter().map(|it| it.get::<Mesh3d>().unwrap().id()).collect()
}

#[test]
fn a_weapon_shows_in_the_hand_and_a_hat_takes_the_place_of_hair() {
    let mut screen = Screen::open(&wardrobe());
    screen.become_model("person");
    let drawn = |screen: &Screen| kinds(screen.meshes_of(screen.ada().id()));
    let bare = drawn(&screen);
    assert_eq!(bare.len(), 6, "a trunk, four limbs and hair");

    screen.wield("stick");
    let is_new = |it: &EntityRef| !bare.contains(&it.get::<Mesh3d>().unwrap().id());
    let stick = screen.meshes_of(screen.ada().id()).into_iter().find(is_new).unwrap();
    let hand = place(screen.ada()) * vec3(-0.3, 0.65, 0.0);
    assert!(place(stick).translation.distance(hand) < 0.1);

    screen.wield("cap");
    assert_eq!(screen.meshes_of(screen.ada().id()).len(), 7);
    assert_eq!(bare.difference(&drawn(&screen)).count(), 1);
}

#[test]
fn any_number_of_colours_are_shown_as_they_are() {
    let mut screen = Screen::open(&wardrobe());
    screen.become_model("person");
    let (ada, mut tags) = (screen.ada().id(), BTreeSet::new());
    for number in 0..300_u16 {
        let ([high, low], mut appearance) = (number.to_be_bytes(), Appearance::default());
        appearance.colors.insert(Dye::Top, Rgb([7, high, low]));
        screen.app.world_mut().entity_mut(ada).insert(appearance);
        screen.frames(1);

        let tag = screen.meshes_of(ada)[0].get::<MeshTag>().unwrap().0 as usize;
        let mut images = screen.world().resource::<Assets<Image>>().iter().map(|it| it.1);
        let start = 4 * (8 * tag + Dye::Top as usize);
        assert!(images.any(|it| {
            it.data.as_ref().and_then(|it| it.get(start..start + 4)) == Some(&[7, high, low, 255])
        }));
        tags.insert(tag);
    }
    assert!(tags.len() < 300, "outfits that nobody wears make room");
}

#[test]
fn colours_and_copies_add_no_meshes() {
    let mut screen = Screen::open(&wardrobe());
    screen.become_model("person");
    screen.load();
    let before = kinds(screen.all::<Mesh3d>());
    let tag = |screen: &Screen| screen.meshes_of(screen.ada().id())[0].get::<MeshTag>().unwrap().0;
    let mut tags = BTreeSet::from([tag(&screen)]);

    for color in [[0xff, 0, 0], [0, 0xff, 0]] {
        screen.app.world_mut().act(Restyle::Color(Dye::Top, Rgb(color)));
        screen.ticks(3);
        tags.insert(tag(&screen));
    }
    screen.wield("coat");
    tags.insert(tag(&screen));
    (1..10).for_each(|east| _ = screen.game.spawn("twin", tile(east, 2)));
    screen.ticks(2);

    assert_eq!((tags.len(), screen.all::<Mob>().len()), (4, 9));
    assert_eq!(kinds(screen.all::<Mesh3d>()), before);
}

#[test]
fn the_look_page_changes_the_hair_for_everyone() {
    let mut screen = Screen::open(&wardrobe());
    screen.become_model("person");
    let before = kinds(screen.meshes_of(screen.ada().id()));
    for label in ["Settings", "Look", "Long"] {
        screen.click_on(label);
    }
    screen.ticks(3);
    let seen = screen.game.sees::<Appearance>(screen.bob, screen.ada_id()).unwrap();
    assert_eq!(seen.hairstyle, Some(screen.game.id("long")));
    assert_ne!(kinds(screen.meshes_of(screen.ada().id())), before);
}

#[test]
fn a_change_of_model_shows_and_so_does_its_loss() {
    let mut screen = Screen::open(&wardrobe());
    let (id, count) = (screen.ada_id(), |it: &Screen| it.meshes_of(it.ada().id()).len());
    screen.become_model("person");
    assert_eq!(count(&screen), 6);
    screen.game.entity(id).remove::<Visual>();
    screen.ticks(2);
    assert_eq!(count(&screen), 1);
}

#[test]
fn faults_in_art_are_named() {
    let box_with = |fields| {
        format!(r#"(models: {{"m": (parts: [(shape: Box, size: (1, 1, 1), {fields})])}})"#)
    };
    for (ron, cause) in [
        (&*box_with("glows: true, dye: Top"), "takes only one of"),
        (r#"(models: {"m": (gltf: (file: "gone.glb"))})"#, "gone.glb"),
        (r#"(models: {"m": (gltf: (file: "skin.png"))})"#, "must be a .glb or .gltf"),
        (r#"(models: {"m": (lights: [(range: 99)])})"#, "`range` must be from 0.1 to 32"),
        (r#"(grounds: {"g": (spans: "grass")})"#, "`spans` must name water"),
        (r#"(grounds: {"g": (cover: [("missile", 9)])})"#, "over 8 models"),
        (r#"(particles: {"p": (colors: [])})"#, "from 1 to 8 colours"),
        (
            r##"(roofs: {"r": (from: (2, 2), to: (1, 2), color: "#000000", gable: "#000000")})"##,
            "north-east",
        ),
    ] {
        let errors = content_errors(field(ron).with_file("skin.png", ""));
        assert!(errors.len() == 1 && errors[0].to_string().contains(cause), "{ron}: {errors:?}");
    }
}
