//! `TICKREALM_KILL_ROUNDS=200` makes this the long run that precedes a release.

use std::collections::BTreeMap;

use tickrealm::core::Dice;

use super::{
    recount::{Recount, held},
    *,
};

/// Eight pairs, so that each of a bot's chores is always being done.
const BOTS: u64 = 16;
const TICK: Duration = Duration::from_millis(25);
/// By then they have lost most of what they had, and new ones take over.
const ROUNDS_PER_BAND: u32 = 4;
/// On a busy machine bots may need longer to get everything done.
const SPARE_ROUNDS: u32 = 20;
const KIT: [(&str, i64); 4] = [("gem", 10), ("runes", 500), ("nails", 500), ("coins", 500)];

/// How many characters show, in the save itself, that they have done each thing.
fn deeds(save: &Recount) -> [(&'static str, usize); 4] {
    let mut by_keeper = BTreeMap::<_, Vec<_>>::new();
    save.rows.iter().for_each(|row| by_keeper.entry(&row.keeper).or_default().push(row));
    by_keeper.retain(|_, rows| rows.iter().any(|row| row.key == "core.player"));
    let owned = by_keeper.into_values().map(held);
    let has_gained =
        |own: &recount::Totals| KIT.iter().any(|(item, count)| own.get(*item) > Some(count));
    [
        ("traded", owned.filter(has_gained).count()),
        ("dropped", save.under("items.pile").count()),
        ("banked", save.under("items.bank").filter(|&bank| held([bank]).len() > 1).count()),
        ("died", save.under("combat.remains").count()),
    ]
}

#[test]
fn a_server_killed_at_random_restarts_with_every_item_and_at_most_five_seconds_lost() {
    let rounds: u32 = env::var("TICKREALM_KILL_ROUNDS").map_or(3, |it| it.parse().unwrap());
    let (home, mut dice) = (home_with_game(), Dice::new(5));
    let (mut saved_tick, mut most_lost, mut witnessed) = (0, Duration::ZERO, BTreeMap::new());

    for round in 0.. {
        if round >= rounds && witnessed.values().all(|&most| most > 0) {
            break;
        }
        assert!(round < rounds + SPARE_ROUNDS, "the bots got only as far as {witnessed:?}");
        let server = Server::start(&home);
        let (count, prefix) = (BOTS.to_string(), format!("band{}-", round / ROUNDS_PER_BAND));
        let mut bots =
            command(&home, &["bots", &server.address, "--count", &count, "--prefix", &prefix]);
        let mut bots = Running(bots.stdout(Stdio::null()).spawn().unwrap());
        wait_until(|| {
            assert_eq!(bots.0.try_wait().unwrap(), None, "the bots gave up: {}", log_of(&home));
            server.metric("players") > 0
        });

        // A login forces a commit, so only a kill long after the last shows that timed ones are made.
        let lifetime = if round % ROUNDS_PER_BAND == 0 { 320..=400 } else { 5..=120 };
        let ticks = || server.metric("tick_seconds_count");
        let fatal_tick = ticks() + u64::from(dice.roll(lifetime));
        wait_until(|| ticks() >= fatal_tick);
        thread::sleep(Duration::from_micros(dice.roll(0..=25_000).into()));
        assert_eq!(server.metric("reloads_total"), 0, "{}", log_of(&home));
        let live_tick = saved_tick + ticks();
        drop((server, bots));

        let save = recount_of(&home, "tickrealm.db");
        assert_eq!(held(&save.rows), save.booked(), "in round {round}");
        let lost = TICK * live_tick.saturating_sub(save.tick) as u32;
        assert!(
            save.tick > saved_tick && lost <= Duration::from_secs(5),
            "round {round} lost {lost:?}"
        );
        (saved_tick, most_lost) = (save.tick, most_lost.max(lost));
        for (deed, count) in deeds(&save) {
            let most = witnessed.entry(deed).or_default();
            *most = count.max(*most);
        }
        println!("round {round}: tick {saved_tick}, {lost:?} lost, {:?}", deeds(&save));
    }

    let before = recount_of(&home, "tickrealm.db").booked();
    assert!(Server::start(&home).shut_down().success(), "{}", log_of(&home));
    let save = recount_of(&home, "tickrealm.db");
    assert_eq!(held(&save.rows), save.booked());
    assert!(before["coins"] > 0 && save.tick >= saved_tick);
    println!("at most {most_lost:?} lost; {witnessed:?}");
}
