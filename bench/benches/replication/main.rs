//! What a send costs beside `bevy_replicon`, on one thread each.

mod ours;
mod replicon;
mod scene;

use std::time::Duration;

use tickrealm_bench::{Report, Samples};

use self::{
    ours::Ours,
    replicon::Replicon,
    scene::{CLIENTS, Scene},
};

const WARM_UP: usize = 5;
const SENDS: usize = 100;
/// One run of ours is over so soon that a moment's load on the machine would decide it.
const OUR_RUNS: usize = 20;

/// Times the sends of one side, and returns them with the scene as it ends.
fn play(mut send: impl FnMut(&Scene, &[usize]) -> Duration) -> (Vec<Duration>, Scene) {
    let mut scene = Scene::new();
    let times = (0..WARM_UP + SENDS).map(|_| {
        let movers = scene.step();
        send(&scene, &movers)
    });
    (times.collect::<Vec<_>>().into_iter().skip(WARM_UP).collect(), scene)
}

fn main() {
    let (mut ours, mut peer) = (Ours::new(&Scene::new()), Replicon::new(&Scene::new()));
    let mut our_times = Vec::new();
    for _ in 0..OUR_RUNS {
        ours = Ours::new(&Scene::new());
        our_times.extend(play(|scene, movers| ours.send(scene, movers)).0);
    }
    let (peer_times, scene) = play(|scene, movers| peer.send(scene, movers));
    let [our_times, peer_times] = [our_times, peer_times].map(Samples::from_iter);
    let mut in_view = 0;
    for client in 0..CLIENTS {
        let view = scene.view(client);
        assert_eq!(ours.view(client), view);
        assert_eq!(peer.view(client), view);
        in_view += view.len();
    }
    Report::new("replication")
        .figure("in_view", in_view as f64 / CLIENTS as f64)
        .millis("ours_ms", our_times.median())
        .millis("replicon_ms", peer_times.median())
        .ratio("speedup", peer_times.median(), our_times.median())
        .print();
}
