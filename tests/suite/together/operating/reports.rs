use tickrealm::online::{Offence, ReportPlayer};

use super::*;

fn report(name: &str) -> ReportPlayer {
    ReportPlayer { name: name.into(), offence: Offence::Abuse, comment: "<b>'rude'</b>".into() }
}

on_both! {
    fn a_report_has_what_the_two_said_in_any_world_and_leaves_the_queue_when_closed(database) {
        let mut town = Town::new(database, "", &[]);
        let (ada, bob, cy) = (town.join("Ada", MAIN), town.join("Bob", EAST), town.join("Cy", MAIN));
        for (who, channel, text) in [
            (ada, Channel::Nearby, "Hello"),
            (cy, Channel::Nearby, "A bystander"),
            (bob, Channel::Private("ada".into()), "An insult"),
            (bob, Channel::Private("Cy".into()), "A secret"),
            (bob, Channel::World, "A boast"),
        ] {
            town.pass_time(1);
            town.does(who, Say(channel, text.into()));
        }
        assert!(town.answer(ada, report("bob")).starts_with("Thank you."));
        let id = town.manage("reports", &[])["reports"][0]["id"].as_str().unwrap().to_owned();
        let found = town.manage("report", &[("report", &id)]);
        assert_eq!([&found["reporter"], &found["accused"], &found["comment"]], ["Ada", "Bob", "<b>'rude'</b>"]);
        let lines: Vec<_> = found["chat"].as_array().unwrap().iter().map(|it| [&it["speaker"], &it["channel"], &it["text"]]).collect();
        assert_eq!(lines, [["Ada", "nearby", "Hello"], ["Bob", "private", "An insult"], ["Bob", "world", "A boast"]]);

        town.manage("close", &[("report", &id)]);
        town.is_refused("close", &[("report", &id)], "closed already");
        assert_eq!(town.manage("reports", &[])["reports"], json!([]));
        assert_eq!(town.manage("reports", &[("closed", "true")])["reports"][0]["closed_by"], "Owner");
    }
}

#[test]
fn reports_are_limited_and_checked() {
    let mut town = Town::new(Backend::Sqlite, "", &[]);
    let (ada, _bob) = (town.join("Ada", MAIN), town.join("Bob", MAIN));
    assert_eq!(town.answer(ada, report("Ada")), "That is you.");
    assert_eq!(
        town.answer(ada, report("Nobody")),
        "Nobody is not online, and has not been in this world lately."
    );
    assert!(
        town.answer(ada, ReportPlayer { comment: "a".repeat(201), ..report("Bob") })
            .contains("200")
    );
    (0..3).for_each(|_| town.does(ada, report("Bob")));
    town.log_out(ada);
    let ada = town.join("Ada", MAIN);
    assert!(town.answer(ada, report("Bob")).contains("Please wait"));
    assert_eq!(town.manage("reports", &[])["reports"].as_array().unwrap().len(), 3);
}

#[test]
fn a_player_who_left_without_a_word_can_be_reported_for_a_quarter_of_an_hour() {
    let mut town = Town::new(Backend::Sqlite, "", &[]);
    let (ada, bob) = (town.join("Ada", MAIN), town.join("Bob", MAIN));
    town.log_out(bob);
    for (seconds, answer) in [(800, "Thank you."), (200, "Bob is not online")] {
        town.pass_time(seconds);
        town.ticks(100);
        assert!(town.answer(ada, report("Bob")).starts_with(answer));
    }
}
