use tickrealm::presentation::FallingDrops;

use super::*;

const STORM: &str = r##"(
    regions: {"moor": (name: "Moor", from: (-2, -2), to: (2, 2))},
    weathers: {"storm": (chance: 100, regions: ["moor"], falls: (drift: 0), clouds: 1, fog: 0.5)},
    roofs: {"barn": (from: (3, -9), to: (9, 9), color: "#884422", gable: "#884422")},
)"##;

impl Screen {
    fn drops(&self) -> Vec<Tile> {
        let Some(mut all) =
            self.world().try_query_filtered::<(&Transform, &Visibility), With<FallingDrops>>()
        else {
            return Vec::new();
        };
        let shown = all.iter(self.world()).filter(|it| it.1 != Visibility::Hidden);
        shown.map(|it| WorldMap::tile_under(it.0.translation, 0)).collect()
    }

    fn sunlight(&self) -> f32 {
        self.world()
            .try_query::<&DirectionalLight>()
            .unwrap()
            .single(self.world())
            .unwrap()
            .illuminance
    }
}

#[test]
fn rain_falls_around_roofs_and_dims_the_sun_until_the_player_leaves_its_region() {
    let mut screen = Screen::open(STORM);
    screen.ticks(4);
    let (drops, dim) = (screen.drops(), screen.sunlight());
    assert!(drops.len() > 50, "{}", drops.len());
    assert!(drops.iter().all(|it| it.x < 3 || it.z.abs() > 9 || it.x > 9), "{drops:?}");

    screen.app.world_mut().act(Walk(tile(-4, 0)));
    screen.ticks(50);
    assert_eq!(screen.drops(), []);
    assert!(screen.sunlight() > 3.0 * dim);
}
