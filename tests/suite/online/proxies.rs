//! Who a caller is taken to be. The addresses here are only ever text in a header.

use tickrealm::net::socket::Address;

use super::*;

const FORWARDED: &str = "x-forwarded-for";

fn behind_proxy(options: &mut ListenOptions) {
    (options.tls, options.trusted_proxies) = (None, vec![[127, 0, 0, 1].into()]);
}

#[test]
fn an_address_keeps_its_query_and_refuses_a_fragment() {
    let read = |text: &str| text.parse::<Address>().map(|it| it.to_string());
    assert_eq!(read("wss://game.test/play?realm=2").unwrap(), "wss://game.test:443/play?realm=2");
    assert_eq!(read("ws://game.test:81?realm=2").unwrap(), "ws://game.test:81/?realm=2");
    assert_says(read("wss://game.test/play#2").unwrap_err(), "is no address");
}

#[test]
fn a_web_page_must_be_listed() {
    let port = Port::open(|it| it.origins = vec!["https://game.test/".into()]);
    for page in ["https://game.test.evil.test", "http://game.test", "null"] {
        let mut browser = Raw::connect(port.address, &[("origin", page)]).saying("unlisted");
        assert_says(browser.answer().unwrap_err(), "`origins`");
    }

    let _browser = Raw::connect(port.address, &[("origin", "https://game.test")]).saying("listed");
    assert_eq!(port.next_caller().greeting, b"listed");
}

#[test]
fn only_a_listed_proxy_is_believed_and_only_for_the_hop_that_it_saw() {
    let network = |port: &Port, hops| {
        let _caller = Raw::connect(port.address, &[(FORWARDED, hops)]).saying("hi");
        port.next_caller().network.to_string()
    };
    assert_eq!(network(&Port::open(|_| {}), "192.0.2.1"), "127.0.0.1");

    let port = Port::open(behind_proxy);
    assert_eq!(network(&port, "192.0.2.9, 192.0.2.1"), "192.0.2.1");
    assert_eq!(network(&port, "192.0.2.1, 127.0.0.1"), "192.0.2.1");
    assert_eq!(network(&port, "2001:db8:0:1:2:3:4:5"), "2001:db8:0:1::");
    let mut garbled = Raw::connect(port.address, &[(FORWARDED, "nonsense")]);
    assert_says(garbled.answer().unwrap_err(), "X-Forwarded-For");
}

#[test]
fn connections_are_capped_for_each_address_but_loopback() {
    let port = Port::open(|it| {
        behind_proxy(it);
        it.limits.connections_per_address = 2;
    });
    let from = |address| Raw::connect(port.address, &[(FORWARDED, address)]).saying(address);
    let addresses = ["192.0.2.1", "192.0.2.1", "192.0.2.2", "::1", "::1", "::1"];
    let mut held = Vec::from(addresses.map(|address| (from(address), port.next_caller())));

    assert_says(from("192.0.2.1").answer().unwrap_err(), "the limit `connections_per_address`");

    held.remove(0);
    let mut retries = Vec::new();
    eventually(|| {
        retries.push(from("192.0.2.1"));
        port.caller()
    });
}

#[test]
fn registrations_are_capped_for_each_address_but_loopback() {
    let served = serve(|it| it.registrations_per_hour = 1, behind_proxy);
    let join = |address, name| {
        let caller = Raw::connect(served.address, &[(FORWARDED, address)]);
        caller.saying(greeting(name, register())).answer()
    };
    join("192.0.2.1", "Ada").unwrap();
    assert_says(join("192.0.2.1", "Bob").unwrap_err(), "the limit `registrations_per_hour`");

    for (address, name) in [("192.0.2.1", "Ada"), ("192.0.2.2", "Bob"), ("::1", "C"), ("::1", "D")]
    {
        join(address, name).unwrap();
    }
}

#[test]
fn guessing_is_throttled_by_address_and_by_account() {
    let served = serve(|it| it.guesses_per_minute = 1, behind_proxy);
    let join = |address, name, credentials| {
        let caller = Raw::connect(served.address, &[(FORWARDED, address)]);
        caller.saying(greeting(name, credentials)).answer()
    };
    join("192.0.2.1", "Ada", register()).unwrap();
    join("192.0.2.1", "Bob", register()).unwrap();
    assert_says(join("192.0.2.2", "Ada", password("a wild guess")).unwrap_err(), "Wrong");

    for (address, name) in [("192.0.2.2", "Bob"), ("192.0.2.3", "ADA")] {
        let refusal = join(address, name, password("another guess")).unwrap_err();
        assert_says(refusal, "the limit `guesses_per_minute`");
    }
    join("192.0.2.1", "Bob", password(PASSWORD)).unwrap();
}

#[test]
fn a_strangers_guesses_do_not_lock_an_owner_out_at_their_usual_address() {
    let served = serve(|it| it.guesses_per_minute = 1, behind_proxy);
    let join = |address, credentials| {
        Raw::connect(served.address, &[(FORWARDED, address)])
            .saying(greeting("Ada", credentials))
            .answer()
    };
    join("192.0.2.1", register()).unwrap();
    assert_says(join("198.51.100.1", password("a wild guess")).unwrap_err(), "Wrong");
    assert_says(join("198.51.100.2", password(PASSWORD)).unwrap_err(), "`guesses_per_minute`");
    join("192.0.2.1", password(PASSWORD)).unwrap();
}

#[test]
fn a_stranger_does_not_lock_out_an_owner_who_has_no_usual_address_yet() {
    let mut options = HostOptions::default();
    options.logins.guesses_per_minute = 2;
    let mut store = Store::create(&options.database).unwrap();
    let hash = tickrealm::online::hash_password(&PASSWORD.into()).unwrap();
    store.create_account("Ada", Some(&hash)).unwrap();
    let served = Served::start_with(field_game(""), options, "main", behind_proxy);
    let join = |address, credentials| {
        Raw::connect(served.address, &[(FORWARDED, address)])
            .saying(greeting("Ada", credentials))
            .answer()
    };
    for _ in 0..2 {
        assert_says(join("198.51.100.1", password("a wild guess")).unwrap_err(), "Wrong");
    }
    assert_says(join("198.51.100.1", password(PASSWORD)).unwrap_err(), "`guesses_per_minute`");
    join("192.0.2.1", password(PASSWORD)).unwrap();
}

#[test]
fn a_proxy_may_write_the_port_or_brackets_around_an_address() {
    let port = Port::open(behind_proxy);
    for (header, network) in [
        ("192.0.2.2:51234", "192.0.2.2"),
        ("[2001:db8::2]:51234", "2001:db8::"),
        ("[2001:db8::2]", "2001:db8::"),
        ("junk, 192.0.2.3:80, 127.0.0.1:9,", "192.0.2.3"),
    ] {
        let _caller = Raw::connect(port.address, &[(FORWARDED, header)]).saying("hello");
        assert_eq!(port.next_caller().network.to_string(), network, "{header}");
    }
}
