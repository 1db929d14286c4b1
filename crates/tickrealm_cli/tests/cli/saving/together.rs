//! Bots play together on real servers. `TICKREALM_KILL_ROUNDS=40` makes the kills a long run.

use serde_json::Value;
use tickrealm::core::Dice;

use super::{recount::held, *};

const WORLDS: [&str; 2] = ["main", "east"];

fn home_with_town() -> Home {
    let home = home_with_game();
    let yard = include_str!("yard.ron").replace("T   T", "     ");
    fs::write(path(&home, "game/yard.ron"), yard).unwrap();
    fs::write(path(&home, "game/together.ron"), include_str!("together.ron")).unwrap();
    home
}

#[test]
fn bots_do_all_eight_things() {
    let (home, all) = (home_with_town(), "party,dungeon,house,duel,guild,mail,market,leaderboard");
    let server = Server::start(&home);
    let report = home.run(&[
        "bots",
        &server.address,
        "--count",
        "16",
        "--seconds",
        "12",
        "--only",
        all,
        "--json",
    ]);
    let report: Value = serde_json::from_str(&report).unwrap();
    for kind in all.split(',') {
        assert!(report["accepted"][kind].as_u64() > Some(0), "no {kind} in {report}");
    }
    assert!(server.shut_down().success() && report["disconnects"] == 0, "{report}");
    let save = recount_of(&home, "tickrealm.db");
    assert_eq!(held(&save.rows), save.booked());
    for key in ["social.guild", "social.order", "social.score", "social.house_storage"] {
        assert!(save.under(key).count() > 0, "there is no {key}");
    }
}

/// A server for one world, and its bots.
fn open(home: &Home, url: &str, world: &str) -> (Server, Running) {
    let server =
        Server::start_with(home, &["--listen", "127.0.0.1:0", "--db", url, "--world", world]);
    let bots = send_bots(home, &server, world);
    (server, bots)
}

fn send_bots(home: &Home, server: &Server, world: &str) -> Running {
    let prefix = format!("{world}-");
    let mut bots = command(
        home,
        &["bots", &server.address, "--count", "6", "--prefix", &prefix, "--only", "market"],
    );
    Running(bots.args(["--seconds", "600"]).stdout(Stdio::null()).spawn().unwrap())
}

#[test]
#[ignore = "needs PostgreSQL"]
fn servers_killed_while_bots_trade_across_two_worlds_leave_every_item_counted() {
    let rounds: u32 = env::var("TICKREALM_KILL_ROUNDS").map_or(3, |it| it.parse().unwrap());
    let (home, url, mut dice) = (home_with_town(), new_postgres("market_kills"), Dice::new(18));
    let mut servers = WORLDS.map(|it| Some(open(&home, &url, it)));
    let number = |query: &str| psql(&url, query).trim().parse::<u64>().unwrap();
    let progress = || number("SELECT coalesce(max(counter), 0) FROM realms");
    let recount = |name: String| {
        home.run(&["backup", &name, "--db", &url]);
        let save = recount_of(&home, &name);
        assert_eq!(held(&save.rows), save.booked(), "in {name}");
        save
    };

    for round in 0..rounds {
        let fatal = progress() + u64::from(dice.roll(100..=300));
        wait_until(|| {
            // The first bot does not retry a login that a busy machine has held up.
            for ((server, bots), world) in servers.iter_mut().flatten().zip(WORLDS) {
                assert_eq!(server.process.0.try_wait().unwrap(), None, "{}", log_of(&home));
                if bots.0.try_wait().unwrap().is_some() {
                    *bots = send_bots(&home, server, world);
                }
            }
            progress() >= fatal
                && number("SELECT count(*) FROM characters WHERE left_on IS NULL") == 12
        });
        thread::sleep(Duration::from_micros(dice.roll(0..=25_000).into()));
        let victims = [0..1, 1..2, 0..2][round as usize % 3].clone();
        victims.clone().for_each(|it| servers[it] = None);
        let save = recount(format!("round-{round}.db"));
        println!(
            "round {round}: {} orders, {} parcels",
            save.under("social.order").count(),
            save.under("social.market_news").count()
        );
        // Waiting for the lease to run out would only take time.
        for at in victims {
            psql(&url, &format!("UPDATE worlds SET lease_until = 0 WHERE name = '{}'", WORLDS[at]));
            servers[at] = Some(open(&home, &url, WORLDS[at]));
        }
    }
    let taxed = "SELECT count(*) FROM (SELECT data FROM state UNION ALL SELECT changes FROM journal) AS it WHERE data LIKE '%market tax%'";
    wait_until(|| number(taxed) > 0);
    for (server, _bots) in servers.into_iter().flatten() {
        assert!(server.shut_down().success(), "{}", log_of(&home));
    }

    let save = recount("last.db".to_owned());
    let runes_of = |world| {
        let accounts = psql(&url, &format!("SELECT id FROM accounts WHERE name LIKE '{world}-%'"));
        let is_theirs = |row: &&recount::Row| {
            accounts
                .lines()
                .any(|id| row.keeper == id || row.data.contains(&format!("owner:\"{id}")))
        };
        let own = held(save.rows.iter().filter(is_theirs));
        [own["runes"], own["nails"]]
    };
    assert_ne!(runes_of("main"), [54_000; 2], "nothing has passed between the worlds");
    assert!(save.booked()["coins"] < 12 * 90_000, "no tax was paid");
    assert_eq!([save.booked()["runes"], save.booked()["nails"]], [12 * 9_000; 2]);
    println!("{} numbers given out, {:?} and {:?}", progress(), runes_of("main"), runes_of("east"));
}
