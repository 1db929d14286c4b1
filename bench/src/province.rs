//! The starter game with a province beside it, over which players and mobs are spread.

use bevy::prelude::*;
use tickrealm::{core::Dice, prelude::*};

const ORIGIN: Tile = Tile::new(1_000, 1_000);
const MOBS_PER_PLAYER: u32 = 4;
/// A view is 31 tiles across, and holds 36 actors on average.
const TILES_PER_ACTOR: f64 = 31.0 * 31.0 / 36.0;
const MOBS: [&str; 6] = ["chicken", "cow", "rat", "goblin", "boar", "spider"];

/// A square of woods and lakes that has room for a number of players, with four mobs for each.
#[derive(Resource, Clone, Copy, Debug)]
pub struct Province {
    players: u32,
    mobs: u32,
    content: &'static [&'static str],
}

impl Province {
    /// For this many `players`.
    pub fn new(players: u32) -> Self {
        Self { players, mobs: MOBS_PER_PLAYER * players, content: &[] }
    }

    /// The same land with another number of mobs.
    #[must_use]
    pub fn with_mobs(self, mobs: u32) -> Self {
        Self { mobs, ..self }
    }

    /// The same, with more files of content.
    #[must_use]
    pub fn with_content(self, content: &'static [&'static str]) -> Self {
        Self { content, ..self }
    }

    /// How many players it has room for.
    pub fn players(self) -> u32 {
        self.players
    }

    /// How many mobs it has.
    pub fn mobs(self) -> u32 {
        self.mobs
    }

    /// Its width, in tiles.
    pub fn side(self) -> u32 {
        (f64::from(self.players * (1 + MOBS_PER_PLAYER)) * TILES_PER_ACTOR).sqrt() as u32
    }

    /// Adds the whole game to `app`. New characters start in the province.
    pub fn add_to(self, app: &mut App) {
        let land = include_str!("province.ron").replace("SIDE", &self.side().to_string());
        let spec = SystemSpec::once("province.stock", "Scatters the mobs.").only_on(Role::Server);
        let mut content = starter_content().with_file("province.ron", land);
        for (number, &text) in self.content.iter().enumerate() {
            content = content.with_file(format!("more{number}.ron"), text);
        }
        app.add_plugins(GamePlugins::new(content))
            .insert_resource(self)
            .add_observer(settle)
            .declare_system(spec.priority(100), stock);
    }

    fn free_tile(self, collision: &Collision, dice: &mut Dice) -> Tile {
        let mut along = || dice.roll(0..=self.side() - 1) as i32;
        let mut tiles = std::iter::repeat_with(|| ORIGIN.offset(along(), along()));
        tiles.find(|&tile| collision.is_walkable(tile)).expect("there is always another to try")
    }
}

fn stock(
    mut commands: Commands,
    province: Res<Province>,
    (content, collision): (Res<Content>, Res<Collision>),
) {
    let mut dice = Dice::new(1);
    for id in MOBS.iter().cycle().take(province.mobs() as usize) {
        let (blueprint, home) = (content.id(id), province.free_tile(&collision, &mut dice));
        let blueprint = blueprint.expect("the starter game has these mobs");
        commands.spawn_blueprint(blueprint, (Position::new(home), Home(home)));
    }
}

/// Names end in a number. Each pair gets one home, since that is whom `tickrealm bots` trade with.
fn settle(
    arrival: On<Spawned>,
    mut commands: Commands,
    players: Query<&Name, (With<Player>, With<Home>)>,
    (province, collision): (Res<Province>, Res<Collision>),
) {
    if let Ok(name) = players.get(arrival.entity) {
        let number: u64 = name.trim_start_matches(char::is_alphabetic).parse().unwrap_or_default();
        let home = province.free_tile(&collision, &mut Dice::new(2 + number / 2));
        commands.entity(arrival.entity).insert((Position::new(home), Home(home)));
    }
}
