use std::path::Path;

use super::*;

fn offer(view: &Value, label: &str) -> Option<Value> {
    let entities = view["entities"].as_array()?.iter();
    let mut offers = entities.flat_map(|it| it["offers"].as_array().unwrap());
    offers.find(|it| it["label"] == label).cloned()
}

#[test]
fn an_agent_is_shown_its_view_takes_an_offer_and_is_told_of_bad_lines() {
    let home = village(100);
    let (_server, address) = home.serve("127.0.0.1:0", &["game"]);
    let mut ada = Agent::join(&home, &address, "Ada");
    let hello = ada.next_of("hello");
    assert_eq!(hello["version"], env!("CARGO_PKG_VERSION"));
    assert_says(&hello["actions"].to_string(), "online.say");
    let view = ada.next(|it| offer(it, "Pick").is_some());
    assert_eq!(view["me"]["name"], "Ada");

    for (line, complaint) in [
        ("walk north".to_owned(), "expected value"),
        (json!({"action": "fly"}).to_string(), "there is no action `fly`"),
        (json!({"action": "online.say", "args": 7}).to_string(), "`online.say`: invalid type"),
        ("[".repeat(20_000), "over the limit"),
    ] {
        ada.send(line);
        assert_says(ada.next_of("error")["error"].as_str().unwrap(), complaint);
    }

    ada.send(offer(&view, "Pick").unwrap());
    ada.next(|it| it["inventory"][0]["item"] == "berry");
    ada.send(json!({"action": "online.say", "args": ["World", "Berries!"]}));
    assert_eq!(ada.next(|it| it["name"] == "online.chat")["data"]["text"], "Berries!");

    ada.send(json!({"action": "core.command", "args": "help"}));
    ada.process.0.stdin = None;
    ada.until_told("Only operators can do that.");
    assert!(ada.process.0.wait().unwrap().success());
}

#[test]
fn an_agent_and_the_log_say_that_a_world_is_full() {
    let home = village(100);
    let (_server, address) = home.serve("127.0.0.1:0", &["game", "--limit", "players_per_world=0"]);
    let mut agent = home.command(&["agent", &address, "--name", "Ada"]);
    let mut agent = Running(agent.stderr(Stdio::piped()).spawn().unwrap());
    let mut said = BufReader::new(agent.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(said.any(|it| it == "The world is full. Try again in a moment."));
    eventually(|| read(&home, "serve.log").contains("because the world is full").then_some(()));
}

#[test]
fn an_agent_stops_when_its_input_ends_while_the_server_is_away() {
    let home = village(100);
    let (server, address) = home.serve("127.0.0.1:0", &["game"]);
    let mut ada = Agent::join(&home, &address, "Ada");
    ada.next_of("view");
    drop(server);
    // A new connection shows that it has noticed.
    let listener = std::net::TcpListener::bind(address.replace("wss://", "")).unwrap();
    listener.set_nonblocking(true).unwrap();
    eventually(|| listener.accept().ok());
    drop(listener);
    ada.process.0.stdin = None;
    assert!(eventually(|| ada.process.0.try_wait().unwrap()).success());
}

#[test]
fn an_agent_is_offered_each_way_of_playing_together() {
    let home = Home::new();
    let (_server, address) = home.serve("127.0.0.1:0", &[]);
    let mut ada = Agent::join(&home, &address, "Ada");
    let own = |view: &Value, label: &str| {
        view["me"]["offers"].as_array()?.iter().find(|it| it["label"] == label).cloned()
    };
    let view = ada.next(|it| offer(it, "Market").is_some() && own(it, "Found a guild").is_some());
    for (label, action) in [
        ("Invite to a party", "party"),
        ("Challenge to a duel", "duel"),
        ("Found a guild", "guild"),
        ("Go to your house", "house"),
    ] {
        assert_eq!(own(&view, label).unwrap()["action"], format!("social.{action}"));
    }
    for (counter, label, action) in
        [("Mail", "Send a letter", "social.mail"), ("Market", "Search the market", "social.market")]
    {
        ada.send(offer(&view, counter).unwrap());
        assert_eq!(own(&ada.next(|it| own(it, label).is_some()), label).unwrap()["action"], action);
    }
    ada.send(own(&view, "Go to your house").unwrap());
    ada.next(|it| own(it, "Leave this place").is_some());
}

#[test]
fn an_agent_reads_english_whatever_the_games_default_language() {
    let home = village(100);
    let game = home.0.path().join("game");
    fs::create_dir(game.join("lang")).unwrap();
    fs::write(game.join("lang/de.po"), include_str!("../../../../../assets/lang/de.po")).unwrap();
    let settings = r#"(settings: (translation: (default_language: "de")))"#;
    fs::write(game.join("german.ron"), settings).unwrap();
    let (_server, address) = home.serve("127.0.0.1:0", &["game"]);
    let mut ada = Agent::join(&home, &address, "Ada");
    ada.send(json!({"action": "core.command", "args": "help"}));
    ada.until_told("Only operators can do that.");
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy_folder(&entry.path(), &to.join(entry.file_name())),
            false => _ = fs::copy(entry.path(), to.join(entry.file_name())).unwrap(),
        }
    }
}

#[cfg(unix)]
#[test]
fn the_python_example_chops_logs_in_the_starter_game() {
    let (home, root) = (Home::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."));
    copy_folder(&root.join("assets"), &home.0.path().join("game"));
    let haste = "(settings: (clocks: (step_hz: 10, tick_ms: 100, send_hz: 10)))";
    fs::write(home.0.path().join("game/haste.ron"), haste).unwrap();
    let (_server, address) = home.serve("127.0.0.1:0", &["game"]);

    let mut python = Command::new("python3");
    python.arg(root.join("examples/agent.py")).args([&address, env!("CARGO_BIN_EXE_tickrealm")]);
    let output = python.env("TICKREALM_HOME", home.0.path()).output().expect("Python is installed");
    assert!(output.status.success(), "{output:?}");
    assert_says(&String::from_utf8_lossy(&output.stdout), "Chopped");
}

#[test]
fn an_agent_is_offered_abilities_and_buttons_and_sees_statuses_and_item_data() {
    const MECHANICS: &str = r#"(
        items: {"cobble": (name: "Cobble", tradeable: false)},
        item_properties: {"ripeness": (name: "Ripeness")},
        statuses: {"full": (name: "Full")},
        screens: {"order": (parts: [
            Number(name: "ripeness", label: "Ripeness", max: 9),
            Button(label: "Order", then: [GiveItem(item: "berry", count: 2, properties: {"ripeness": "event.ripeness"})]),
        ])},
        abilities: {
            "post": (name: "Post", on_bar: [], then: [SendParcel(to: "name", item: "cobble", count: 40)]),
            "ring": (name: "Ring", on_bar: [], then: [OpenScreen("order")]),
            "mash": (name: "Mash", using: ["berry"], on_items: ["berry"], then: [AddStatus("full")]),
        },
    )"#;
    let home = village(100);
    fs::write(home.0.path().join("game/mechanics.ron"), MECHANICS).unwrap();
    let (_server, address) = home.serve("127.0.0.1:0", &["game"]);
    let mut ada = Agent::join(&home, &address, "Ada");
    let mut offered = |place: &str, label: &str| {
        let find = |view: &Value| {
            view.pointer(place)?["offers"]
                .as_array()?
                .iter()
                .find(|it| it["label"] == label)
                .cloned()
        };
        let view = ada.next(|it| find(it).is_some());
        let mut offer = find(&view).unwrap();
        if let Some(field) = offer.pointer_mut("/args/fields/ripeness") {
            *field = json!("7");
        }
        ada.send(offer);
        view
    };
    offered("/me", "Ring");
    offered("/me", "Order");
    assert_eq!(
        offered("/inventory/0", "Mash")["inventory"][0]["properties"],
        json!({"ripeness": 7})
    );
    offered("/me", "Post");
    let view = offered("/me", "Reclaim");
    assert_eq!(view["me"]["components"]["statuses.active"][0]["status"], "full");
}
