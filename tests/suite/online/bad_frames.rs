//! Whatever one side sends, the other refuses it or plays on.

use std::{io::Write, sync::Arc};

use tickrealm::{
    core::{
        DeclaredActions, Dice,
        wire::{OutgoingActions, Replication},
    },
    net::{LightClient, LightClientKit, MessageTap},
};

use super::*;
use crate::support::fuzz::Rounds;

const LARGEST: [u64; 5] = [0xFFFF, 0x7FFF_FFFF, 0xFFFF_FFFE, 0xFFFF_FFFF, u64::MAX];

/// What a server sends, as the protocol has it.
#[derive(Serialize)]
enum Record<'a> {
    Welcome(&'a str, [u32; 4]),
    Control(u64),
    Tick(u64),
    Select(u64),
    Set(usize, &'a [u8]),
    Unset(usize),
    Leave(u64),
    Message(usize, &'a [u8]),
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).unwrap()
}

fn frame(records: &[Record]) -> Vec<u8> {
    records.iter().flat_map(encode).collect()
}

/// Mostly small numbers, which get further than large ones, and the largest of each size.
fn noise(dice: &mut Dice) -> Vec<u8> {
    let piece = |dice: &mut Dice| match dice.roll(0..=9) {
        0 => vec![dice.roll(0..=255) as u8],
        1 => encode(dice.pick(&LARGEST).unwrap()),
        _ => vec![dice.roll(0..=4) as u8],
    };
    (0..dice.roll(1..=14)).flat_map(|_| piece(dice)).collect()
}

/// One of `frames`, cut off, changed, spliced or replaced.
fn mangle(frames: &[Vec<u8>], dice: &mut Dice) -> Vec<u8> {
    let mut frame = dice.pick(frames).unwrap().clone();
    for _ in 0..dice.roll(1..=6).saturating_sub(3).max(1) {
        let (at, other) =
            (dice.roll(0..=frame.len() as u32 - 1) as usize, dice.pick(frames).unwrap());
        match dice.roll(0..=6) {
            0 => frame.truncate(at.max(1)),
            1 => frame[at] ^= 1 << dice.roll(0..=7),
            2 => frame[at] = dice.roll(0..=255) as u8,
            3 => _ = frame.splice(at..at, noise(dice)),
            4 => _ = frame.splice(at..=at, encode(dice.pick(&LARGEST).unwrap())),
            5 => _ = frame.splice(at.., other[at % other.len()..].iter().copied()),
            _ => frame = noise(dice),
        }
    }
    frame
}

/// A game in which Ada has fought, talked and walked, with what she sent and what she got.
fn recording() -> (TestGame, TestClient, Vec<Vec<u8>>, Vec<Vec<u8>>) {
    let (mut game, ada) = TestGame::start_with("", tap::plugin);
    let tap = Tap::on(&mut game, ada);
    for (blueprint, z) in ["booth", "stall", "bush", "door", "stove"].into_iter().zip(-2..) {
        game.spawn(blueprint, tile(-2, z));
    }
    let rat = game.spawn("rat", tile(1, 0));
    game.arm(ada, "sword", 1);
    game.interact(ada, ATTACK, rat);
    game.send(ada, Say(Channel::Nearby, "Take that!".into()));
    game.ticks(8);
    game.walk(ada, tile(2, 2));
    (game, ada, tap.take_sent(), tap.take_received())
}

/// Both sorts of client, to be sent the same frames.
struct Clients {
    app: App,
    kit: Arc<LightClientKit>,
}

impl Clients {
    fn new() -> Self {
        let app = || field_game("").headless_app(Role::Client).unwrap();
        let kit = LightClientKit::new(app()).keeping::<Position>().keeping::<Inventory>();
        Self { app: app(), kit: Arc::new(kit) }
    }

    /// Sends `frames` on new links, and returns why the app's has ended, if it has.
    fn hear(&mut self, frames: &[&[u8]]) -> Option<String> {
        let [(near, _server), (light, _other_server)] = [(); 2].map(|()| {
            let (near, far) = Link::pair();
            frames.iter().for_each(|it| far.send(it.to_vec()).unwrap());
            (near, far)
        });
        let mut light = LightClient::new(self.kit.clone(), light);
        while light.receive() == Ok(true) {
            light.messages::<Notice>().for_each(drop);
            for id in light.entities() {
                _ = (light.get::<Position>(id), light.get::<Inventory>(id));
            }
        }

        self.app.insert_resource(ServerLink::new(near)).insert_resource(MessageTap::default());
        self.app.insert_resource(ConnectionStatus::Connecting).update();
        match self.app.world().resource() {
            ConnectionStatus::Closed(farewell) => Some(farewell.reason.clone()),
            _ => None,
        }
    }

    /// The number of the component `name`.
    fn number(&self, name: &str) -> usize {
        let mut names = self.app.world().resource::<Replication>().components.keys();
        names.position(|it| *it == name).unwrap()
    }
}

#[test]
fn fuzz_a_world_survives_mangled_frames_and_nonsense_in_every_action() {
    let (mut game, ada, sent, _) = recording();
    let hello = &sent[0];
    let connect = |game: &mut TestGame, name: &str, frames: &[Vec<u8>]| {
        let (near, far) = Link::pair();
        ConnectedAccounts::admit(game.server_mut(), far, Account::named(name).unwrap());
        frames.iter().for_each(|it| near.send(it.clone()).unwrap());
        near
    };
    let has_ended = |link: &Link| link.send(Vec::new()).is_err();

    let gus = connect(&mut game, "Gus", std::slice::from_ref(hello));
    let actions = game.server().resource::<DeclaredActions>().names().count();
    game.settings::<ActionLimits>().per_tick = actions;

    let mut refused = 0;
    for mut dice in Rounds::at_least(35) {
        let dice = &mut dice;
        let first = connect(&mut game, "Eve", &[mangle(&sent[..1], dice)]);
        let later = connect(&mut game, "Fay", std::slice::from_ref(hello));
        for is_in in [false, false, true] {
            (0..3).filter(|_| is_in).for_each(|_| _ = later.send(mangle(&sent[1..], dice)));
            (0..actions)
                .for_each(|number| gus.send(encode(&(1_u8, number, 0_u8, noise(dice)))).unwrap());
            game.tick();
        }
        while gus.receive().expect("well-formed frames end no link").is_some() {}
        refused += usize::from(has_ended(&first)) + usize::from(has_ended(&later));
    }
    assert!(refused > 35, "only {refused} were refused");
    game.walk(ada, tile(5, 5));
    assert_eq!(tickrealm::items::audit(game.server()), []);
}

#[test]
fn an_action_that_is_nested_without_end_is_refused() {
    #[derive(Serialize, Deserialize)]
    struct Doll(Option<Box<Doll>>);

    let (mut game, ada) = TestGame::start_with("", |app| {
        app.declare_action("test.doll", "Takes a doll.", |_: In<Request<Doll>>| -> Verdict {
            Err(Refusal::new("What a fine doll."))
        });
    });
    for (depth, answer) in [(20, "fine doll"), (60_000, "malformed"), (0, "fine doll")] {
        let bytes = [vec![1_u8; depth], vec![0]].concat();
        game.client_mut(ada).resource_mut::<OutgoingActions>().push("test.doll", bytes);
        game.tick();
        assert_says(game.last_notice(ada), answer);
    }
}

#[test]
fn fuzz_the_gate_answers_every_mangled_greeting_and_survives_what_is_no_frame_at_all() {
    let served = serve(|it| it.guesses_per_minute = 1_000_000, |it| it.tls = None);
    let secret = || Secret::from("short");
    let greetings = [
        greeting("Eve", Credentials::Token(secret())),
        greeting("Eve", Credentials::Password(secret())),
        greeting("Eve", Credentials::ChangePassword(secret(), PASSWORD.into())),
    ];
    for mut dice in Rounds::at_least(150) {
        let dice = &mut dice;
        _ = Raw::connect(served.address, &[]).saying(mangle(&greetings, dice)).answer();
        Raw::connect(served.address, &[]).0.get_mut().write_all(&noise(dice)).unwrap();
        std::net::TcpStream::connect(served.address).unwrap().write_all(&noise(dice)).unwrap();
    }

    let mut boaster = Raw::connect(served.address, &[]);
    let header_of_an_exabyte = [&[0x82, 0xFF][..], &(1_u64 << 60).to_be_bytes(), &[0; 4]].concat();
    boaster.0.get_mut().write_all(&header_of_an_exabyte).unwrap();
    assert_says(boaster.answer().unwrap_err(), "the limit `frame_bytes`");

    Raw::connect(served.address, &[]).saying(greeting("Ada", register())).answer().unwrap();
    drop(boaster);
    eventually(|| served.host.metrics().contains("tickrealm_connections 0\n").then_some(()));
}

#[test]
fn fuzz_clients_survive_mangled_frames() {
    let (.., got) = recording();
    let (mut clients, dice) = (Clients::new(), &mut Dice::new(3));
    for _ in 0..20 {
        clients.hear(&[&mangle(&got[..1], dice)]);
    }
    assert_eq!(clients.hear(&got.iter().map(Vec::as_slice).collect::<Vec<_>>()), None);

    let mut outcomes = [0; 2];
    for mut dice in Rounds::at_least(300) {
        outcomes[usize::from(clients.hear(&[&got[1], &mangle(&got[1..], &mut dice)]).is_some())] +=
            1;
    }
    assert!(outcomes.iter().all(|&it| it >= 30), "believed and refused: {outcomes:?}");
}

#[test]
fn clients_survive_nonsense_in_every_component_and_message() {
    let (game, ada, _, got) = recording();
    let (mut clients, dice) = (Clients::new(), &mut Dice::new(4));
    clients.hear(&[&got[0]]);
    let own = postcard::from_bytes(&encode(&game.id_of(ada))).unwrap();
    let Replication { components, messages, .. } = game.server().resource();

    let mut believed = 0;
    for number in (0..=components.len()).flat_map(|number| [number; 10]) {
        let (bytes, message) = (noise(dice), number % (messages.len() + 1));
        let last = match dice.roll(0..=3) {
            0 => Record::Message(message, &bytes),
            _ => Record::Set(number, &bytes),
        };
        let other = dice.roll(0..=components.len() as u32 - 1) as usize;
        let records = [Record::Tick(u64::MAX), Record::Select(own), Record::Unset(other), last];
        believed += usize::from(clients.hear(&[&got[1], &frame(&records)]).is_none());
    }
    assert!(believed > 100, "only {believed} were well formed");
}

#[test]
fn a_client_refuses_content_that_would_swamp_it_and_tames_absurd_clocks() {
    let mut clients = Clients::new();
    let mut welcome = |content: &str, clocks| {
        clients.hear(&[&frame(&[Record::Welcome(content, clocks), Record::Control(1)])])
    };
    let land =
        |number| format!(r#""{number}": (seed: 1, size: (4096, 4096), bands: [(ground: "g")]),"#);
    let lands: String = (0..99).map(land).collect();
    let continents = format!(r#"(grounds: {{"g": ()}}, terrains: {{{lands}}})"#);
    assert_says(welcome(&continents, [1; 4]).unwrap(), "the terrains together");
    assert_says(
        welcome(&format!("(items: {}", "[".repeat(50_000)), [1; 4]).unwrap(),
        "does not fit",
    );

    for clocks in [[0; 4], [u32::MAX; 4]] {
        assert_eq!(welcome("(items: {})", clocks), None);
    }
    clients.app.update();
    assert!(clients.app.world().resource::<Time<Fixed>>().timestep() >= Duration::from_millis(1));
}

#[test]
fn a_client_keeps_no_marks_for_giants_beyond_its_map() {
    let (.., got) = recording();
    let mut clients = Clients::new();
    clients.hear(&[&got[0]]);
    let [prop, size, at] =
        ["core.prop", "tiles.footprint", "tiles.position"].map(|it| clients.number(it));

    for (spot, is_marked) in [(tile(5, 5), true), (tile(900_000, 0), false)] {
        let giant = frame(&[
            Record::Select(9),
            Record::Set(prop, &[]),
            Record::Set(size, &[255, 255]),
            Record::Set(at, &encode(&spot)),
        ]);
        assert_eq!(clients.hear(&[&giant]), None);
        assert_eq!(clients.app.world().resource::<Collision>().has_scenery(spot), is_marked);
    }
}

#[test]
#[ignore = "takes a quarter of a minute"]
fn a_client_refuses_an_endless_parade_even_if_each_entity_leaves_at_once() {
    let parade = frame(&[Record::Select(1), Record::Leave(1)]).repeat(200_001);
    assert_says(Clients::new().hear(&[&parade]).unwrap(), "cannot read");
}
