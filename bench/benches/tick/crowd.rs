//! 2,046 players of the starter game in a box 13 tiles across, all walking and talking in every tick.

use tickrealm::{core::Dice, net::SendThreads, prelude::*};
use tickrealm_bench::{Report, Samples, Stage, cpu_of, helpers_cpu};

const PLAYERS: usize = 2_046;
const SIDE: i32 = 13;
const CORNER: Tile = Tile::new(1_000, 1_000);
const LINE: &str = "Selling fine oak logs, cheap, west side of the box";
const WARM_UP: usize = 10;
const TICKS: usize = 60;

const BOX: &str = r#"(
    settings: (chat: (ticks_per_line: 1)),
    terrains: {"box": (seed: 1, origin: (1000, 1000), size: (13, 13), bands: [(ground: "grass")])},
)"#;

pub(crate) fn measure() -> Report {
    assert_eq!(LINE.len(), 50);
    let game = Game::new(|app| {
        let content = starter_content().with_file("box.ron", BOX);
        app.add_plugins(GamePlugins::new(content)).insert_resource(SendThreads(1));
    });
    let mut stage =
        Stage::new(&game, game.headless_app(Role::Server).expect("it launches"), PLAYERS);
    for number in 0..PLAYERS {
        let (character, cell) = (stage.character(number).id(), number as i32 % (SIDE * SIDE));
        let at = Position::new(CORNER.offset(cell % SIDE, cell / SIDE));
        stage.server.world_mut().entity_mut(character).insert(at);
    }

    let (mut dice, [mut sends, mut frames]) = (Dice::new(1), [(); 2].map(|()| Samples::default()));
    for tick in 0..WARM_UP + TICKS {
        let goals: Vec<_> =
            (0..PLAYERS).map(|it| neighbour(tile_of(&stage, it), &mut dice)).collect();
        for (client, &goal) in stage.clients.iter_mut().zip(&goals) {
            client.act(&Walk(goal));
            client.act(&Say(Channel::Nearby, LINE.to_owned()));
        }
        let helped = helpers_cpu();
        let frame = cpu_of(|| _ = stage.step_to_tick()) + (helpers_cpu() - helped);
        let send = stage.server.world().resource::<SystemRegistry>().get("net.send");
        let send = send.and_then(|it| it.timing()).expect("it is timed").last;
        let mut heard = 0;
        stage.receive(|client| {
            heard += client.message_names().filter(|&it| it == "online.chat").count()
        });
        if tick >= WARM_UP {
            assert!((0..PLAYERS).all(|it| tile_of(&stage, it) == goals[it]), "all have moved");
            assert_eq!(heard, PLAYERS * 251, "each hears 250 others and themselves");
            sends.push(send);
            frames.push(frame);
        }
    }
    stage.check_replicas();
    assert!(stage.witnesses().all(|it| it.entities().count() == 251));
    Report::new("crowd").millis("cpu_ms", frames.mean()).millis("send_ms", sends.median())
}

fn tile_of(stage: &Stage, client: usize) -> Tile {
    stage.character(client).get::<Position>().expect("it is on the map").tile()
}

fn neighbour(of: Tile, dice: &mut Dice) -> Tile {
    let is_inside =
        |it: &Tile| [it.x - CORNER.x, it.z - CORNER.z].iter().all(|it| (0..SIDE).contains(it));
    let mut tiles = std::iter::repeat_with(|| of.offset(dice.offset(1), dice.offset(1)));
    tiles.find(|it| *it != of && is_inside(it)).expect("there is always another to try")
}
