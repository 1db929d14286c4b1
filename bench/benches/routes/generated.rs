//! Maps that are the same on every run.

use std::iter::repeat_with;

use tickrealm::{core::Dice, prelude::*};

use crate::map::{Map, RANGE, Request};

const SIDE: u32 = 256;
const REQUESTS: usize = 400;

pub(crate) fn maps() -> Vec<Map> {
    let dice = &mut Dice::new(1);
    [forest(dice), town(dice), caves(dice)].map(|map| with_requests(map, 0, dice)).into()
}

/// Open ground with a tree here and there. No start is within a window's reach of its edge.
pub(crate) fn field() -> Map {
    let dice = &mut Dice::new(2);
    with_requests(scattered("field", 5, dice), 64, dice)
}

fn scattered(name: &str, blocked_in_1000: u32, dice: &mut Dice) -> Map {
    let row = |_| (0..SIDE).map(|_| !dice.chance(blocked_in_1000, 1000)).collect();
    Map::new(name, (0..SIDE).map(row).collect())
}

fn forest(dice: &mut Dice) -> Map {
    scattered("forest", 120, dice)
}

/// Houses with thin walls and one doorway each, of which one in five is shut.
fn town(dice: &mut Dice) -> Map {
    const PLOT: usize = 16;
    let mut map = scattered("town", 20, dice);
    let plots = (0..SIDE as i32).step_by(PLOT);
    for plot in plots.clone().flat_map(|z| plots.clone().map(move |x| Tile::new(x, z))) {
        let size = Footprint::new(dice.roll(5..=13) as u8, dice.roll(5..=13) as u8);
        let house = Area::new(plot.offset(dice.roll(0..=2) as i32, dice.roll(0..=2) as i32), size);
        let edges = house.tiles().flat_map(|tile| Edge::ALL.map(|edge| (tile, edge)));
        let mut walls: Vec<_> =
            edges.filter(|&(tile, edge)| !house.contains(tile.step(edge))).collect();
        if dice.chance(4, 5) {
            walls.swap_remove(dice.roll(0..=walls.len() as u32 - 1) as usize);
        }
        map.walls.extend(walls);
    }
    map
}

/// Noise, smoothed into winding caverns by letting each tile follow most of those about it.
fn caves(dice: &mut Dice) -> Map {
    let mut map = scattered("caves", 450, dice);
    for _ in 0..4 {
        let is_open = |x, z| {
            let about = Area::around(Tile::new(x, z), 1).tiles();
            about.filter(|&tile| map.is_walkable(tile)).count() >= 5
        };
        let row = |z| (0..SIDE as i32).map(|x| is_open(x, z)).collect();
        map.ground = (0..SIDE as i32).map(row).collect();
    }
    map
}

/// Adds pairs of walkable tiles, whether or not a route joins them.
fn with_requests(mut map: Map, margin: u32, dice: &mut Dice) -> Map {
    let random = || {
        let [x, z] = [(); 2].map(|()| dice.roll(margin..=SIDE - 1 - margin) as i32);
        let start = Tile::new(x, z);
        Request { start, goal: start.offset(dice.offset(RANGE), dice.offset(RANGE)) }
    };
    let is_sound =
        |it: &Request| it.is_in_range() && map.is_walkable(it.start) && map.is_walkable(it.goal);
    map.requests = repeat_with(random).filter(is_sound).take(REQUESTS).collect();
    map
}
