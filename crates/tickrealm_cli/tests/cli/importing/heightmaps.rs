use super::*;

#[test]
fn a_heightmap_shapes_the_land_for_the_editor_and_the_game() {
    let home = Home::new();
    home.run(&["new", "game"]);
    let pixels = [[0, 255], [255, 255], [51, 255], [255, 0]];
    image::GrayAlphaImage::from_raw(2, 2, pixels.concat())
        .unwrap()
        .save(home.at("Hill.png"))
        .unwrap();
    home.run(&[
        "import",
        "heightmap",
        "Hill.png",
        "game",
        "--origin",
        "-30",
        "-30",
        "--low",
        "-1",
        "--high",
        "4",
    ]);
    home.run(&[
        "import",
        "heightmap",
        "Hill.png",
        "game",
        "--id",
        "isle",
        "--origin",
        "90",
        "0",
        "--ground",
        "sand",
    ]);

    let source = ContentSource::folder(home.at("game"));
    let game = Harness::new(move |app| _ = app.add_plugins(GamePlugins::new(source.clone())));
    let surface = |x, z| game.server().resource::<WorldMap>().surface(Tile::new(x, z));
    assert_eq!(
        [(-30, -29), (-29, -29), (-30, -30)].map(|(x, z)| surface(x, z).unwrap().height),
        [-1.0, 4.0, 0.0]
    );
    assert_eq!(
        (surface(91, 1).map(|it| (it.ground, it.height)), surface(91, 0)),
        (Some((game.id("sand"), 8.0)), None)
    );
    assert!(
        home.text_of("game/maps/hill.ron")
            .contains("\" -1.00  4.00\",\n                \"  0.00     .\",")
    );
}

#[test]
fn a_bad_heightmap_is_refused_and_writes_nothing() {
    let home = Home::new();
    home.run(&["new", "game"]);
    home.put("text.png", "no picture");
    image::GrayImage::new(1_025, 1).save(home.at("wide.png")).unwrap();
    image::GrayImage::new(2, 2).save(home.at("small.png")).unwrap();
    let cases: [(&[&str], _); 4] = [
        (&["text.png"], "PNG or JPEG"),
        (&["wide.png"], "1024"),
        (&["small.png", "--high", "inf"], "1000"),
        (&["small.png", "--ground", "lava"], "lava"),
    ];
    for (arguments, expected) in cases {
        let output = home
            .command(&[&["import", "heightmap"], arguments, &["game"]].concat())
            .output()
            .unwrap();
        assert!(
            !output.status.success() && String::from_utf8_lossy(&output.stderr).contains(expected),
            "{output:?}"
        );
    }
    assert!(!home.at("game/maps").exists());
}
