//! Past a limit, that client alone is refused, and is told which limit it was.

use super::*;

#[track_caller]
fn assert_works((near, far): &(Link, Link)) {
    near.send("ping".into()).unwrap();
    assert_eq!(next(far).unwrap(), b"ping");
    far.send("pong".into()).unwrap();
    assert_eq!(next(near).unwrap(), b"pong");
}

#[test]
fn a_frame_may_be_as_large_as_frame_bytes_and_no_larger() {
    let port = Port::open(|it| it.limits.frame_bytes = 20_000);
    let other = port.link();
    // The second is only too large once its pieces are put together.
    for size in [20_001, 1 << 20] {
        let (near, far) = port.link();
        near.send(vec![1; 20_000]).unwrap();
        assert_eq!(next(&far).unwrap().len(), 20_000);

        near.send(vec![1; size]).unwrap();
        assert_says(next(&near).unwrap_err(), "the limit `frame_bytes`");
    }
    assert_works(&other);
}

#[test]
fn a_client_may_not_pile_up_more_than_queued_bytes_even_in_tiny_frames() {
    let port = Port::open(|it| it.limits.queued_bytes = 10_000);
    let other = port.link();
    for (count, size) in [(20, 1_000), (1_000, 1)] {
        let (near, _unread) = port.link();
        (0..count).for_each(|_| _ = near.send(vec![1; size]));
        assert_says(next(&near).unwrap_err(), "the limit `queued_bytes`");
    }
    assert_works(&other);
}

#[test]
fn content_that_is_larger_than_queued_bytes_still_arrives() {
    let port = Port::open(|it| it.limits.queued_bytes = 10_000);
    let (near, far) = port.link();
    for _ in 0..20 {
        let (content, view) = (vec![1; 50_000], vec![2; 100]);
        far.send(content).and_then(|()| far.send(view)).unwrap();
        assert_eq!([(); 2].map(|()| next(&near).unwrap().len()), [50_000, 100]);
    }
}

#[test]
fn a_full_server_says_so() {
    let port = Port::open(|it| it.limits.connections = 1);
    let other = port.link();
    assert_says(Raw::connect(port.address, &[]).answer().unwrap_err(), "the limit `connections`");
    assert_works(&other);
}

#[test]
fn a_caller_who_never_logs_in_or_goes_silent_is_hung_up_on_but_a_quiet_player_is_not() {
    let port = Port::open(|it| (it.limits.handshake_seconds, it.limits.idle_seconds) = (3, 3));
    let quiet = port.link();
    let _frozen = Raw::connect(port.address, &[]).saying("hi");
    let frozen = port.next_caller().link;

    let mut speechless = Raw::connect(port.address, &[]);
    assert_says(speechless.answer().unwrap_err(), "the limit `handshake_seconds`");
    assert_says(next(&frozen).unwrap_err(), "the limit `idle_seconds`");
    assert_works(&quiet);
}

#[test]
fn logins_beyond_the_queue_are_turned_away_and_the_rest_get_in() {
    let served = serve(|it| it.queued_logins = 1, |it| it.tls = None);
    let crowd: Vec<_> = (0..60).map(|_| Raw::connect(served.address, &[])).collect();
    let greet = |(it, number): (Raw, u8)| it.saying(greeting(&format!("p{number}"), register()));
    let mut crowd: Vec<_> = crowd.into_iter().zip(0..).map(greet).collect();

    let refusals: Vec<_> = crowd.iter_mut().filter_map(|it| it.answer().err()).collect();
    assert!((1..60).contains(&refusals.len()), "{refusals:?}");
    refusals.iter().for_each(|it| assert_says(it, "the limit `queued_logins`"));

    Raw::connect(served.address, &[]).saying(greeting("Late", register())).answer().unwrap();
}

#[cfg(target_os = "linux")]
#[test]
fn the_longest_queue_of_logins_takes_no_memory_while_it_is_empty() {
    let resident_mib = || {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let line = status.lines().find_map(|it| it.strip_prefix("VmRSS:")).unwrap();
        line.trim_end_matches("kB").trim().parse::<u64>().unwrap() >> 10
    };
    // Other tests share the process, so the least of three counts.
    let hosts = [(); 3].map(|()| {
        let before = resident_mib();
        let served = serve(|it| it.queued_logins = u16::MAX, |it| it.tls = None);
        (resident_mib().saturating_sub(before), served)
    });
    assert!(hosts.iter().any(|(grown, _)| *grown < 400));
}

#[test]
fn actions_wait_their_turn_and_those_beyond_the_queue_are_dropped() {
    let (mut game, ada) = TestGame::start("(settings: (actions: (per_tick: 2, queued: 5)))");
    let bob = game.join("Bob");
    (0..9).for_each(|_| game.act(ada, SetRunning(true)));
    game.act(bob, SetRunning(true));

    let answers =
        game.record::<ActionAnswered>(ada, 5).into_iter().map(|(tick, it)| (tick, it.serial));
    assert_eq!(answers.collect::<Vec<_>>(), [(1, 1), (1, 2), (2, 3), (2, 4), (3, 5)]);
    assert_says(game.last_notice(ada), "the setting `actions.queued`");
    assert_eq!((game.seen::<RunEnergy>(bob).running, game.last_notice(bob)), (true, ""));
}

#[test]
fn a_client_that_talks_and_never_reads_is_dropped_though_little_is_sent_to_it() {
    let port = Port::open(|it| it.limits.idle_seconds = 1);
    let (near, far) = port.link();
    near.stop_reading();
    let farewell = eventually(|| {
        _ = (near.send("chatter".into()), far.send("news".into()));
        far.receive().err()
    });
    assert_says(farewell, "No ping was answered");
}
