//! Players' routes, beside `rsmod-pathfinder`.

#[path = "routes/generated.rs"]
mod generated;
#[path = "routes/map.rs"]
mod map;
#[path = "routes/movingai.rs"]
mod movingai;

use std::{env, hint::black_box, iter::Sum, time::Duration};

use rsmod_peer::Peer;
use tickrealm::{prelude::*, tiles::Route};
use tickrealm_bench::{Report, timed};

use self::map::{Map, Request};

const ROUNDS: usize = 15;
/// Few enough requests that some round of them is not interrupted.
const BATCH: usize = 8;

fn main() {
    let folder = env::var_os("TICKREALM_MAPS");
    let maps = folder.as_ref().map_or_else(generated::maps, |it| movingai::maps(it.as_ref()));

    println!("{:<20} {:>8} {:>9} {:>9} {:>8}", "", "requests", "ours", "peer", "speedup");
    let free: Race = maps.iter().map(|map| race(map, "", &map.requests)).sum();
    let blocked: Race = maps.iter().map(|map| race(map, "blocked", &map.blocked_clicks())).sum();
    let field = generated::field();
    let open = race(&field, "blocked", &field.blocked_clicks());

    let mut report = Report::new("routes").with("maps", folder.map_or("generated", |_| "files"));
    for (prefix, race) in [("", free), ("blocked_", blocked), ("open_blocked_", open)] {
        report = report
            .with(&format!("{prefix}requests"), race.requests)
            .micros(&format!("{prefix}ours_us"), race.ours / race.requests)
            .micros(&format!("{prefix}peer_us"), race.peer / race.requests)
            .ratio(&format!("{prefix}speedup"), race.peer, race.ours);
    }
    report.print();
}

/// The time that each side took over the same requests.
#[derive(Default)]
struct Race {
    requests: u32,
    ours: Duration,
    peer: Duration,
}

impl Sum for Race {
    fn sum<I: Iterator<Item = Self>>(races: I) -> Self {
        races.fold(Self::default(), |sum, race| Self {
            requests: sum.requests + race.requests,
            ours: sum.ours + race.ours,
            peer: sum.peer + race.peer,
        })
    }
}

fn race(map: &Map, sort: &str, requests: &[Request]) -> Race {
    let (collision, mut peer) = (map.for_us(), map.for_peer());
    let mut steps = 0;
    for &request in requests {
        let tiles: Vec<_> = our_route(&collision, request).tiles(request.start).collect();
        let expected = tiles_between(request.start, peer_route(&mut peer, request));
        assert_eq!(tiles, expected, "the routes differ on {} for {request:?}", map.name);
        steps += tiles.len();
    }
    assert!(steps > requests.len(), "the routes on {} go nowhere", map.name);

    // Each round goes through every batch, so that no search finds the processor primed by its own twin.
    let batches = requests.chunks(BATCH);
    let mut best = vec![[Duration::MAX; 2]; batches.len()];
    for _ in 0..ROUNDS {
        for (batch, best) in batches.clone().zip(&mut best) {
            let ours =
                timed(|| batch.iter().for_each(|&it| drop(black_box(our_route(&collision, it)))));
            let theirs =
                timed(|| batch.iter().for_each(|&it| drop(black_box(peer_route(&mut peer, it)))));
            *best = [best[0].min(ours.0), best[1].min(theirs.0)];
        }
    }
    let [ours, peer] = [0, 1].map(|side| best.iter().map(|it| it[side]).sum::<Duration>());
    let requests = requests.len() as u32;
    println!(
        "{:<20} {requests:>8} {:>9.1?} {:>9.1?} {:>8.1}",
        format!("{} {sort}", map.name),
        ours / requests,
        peer / requests,
        peer.div_duration_f64(ours),
    );
    Race { requests, ours, peer }
}

fn our_route(collision: &Collision, Request { start, goal }: Request) -> Route {
    collision.route(start.into(), Goal::new(goal, Reach::Upon))
}

fn peer_route(peer: &mut Peer, request: Request) -> impl Iterator<Item = Tile> + use<> {
    peer.route(map::point(request.start), map::point(request.goal)).map(map::tile)
}

fn tiles_between(mut at: Tile, turns: impl Iterator<Item = Tile>) -> Vec<Tile> {
    let mut tiles = Vec::new();
    for turn in turns {
        while let Some(heading) = Heading::along(turn.x - at.x, turn.z - at.z) {
            at = at.step(heading);
            tiles.push(at);
        }
    }
    tiles
}
