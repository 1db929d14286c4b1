use super::*;

/// Ada is at a mailbox, and Bob is away.
fn start(database: Backend, groups: &str) -> (Town, Who) {
    let mut town = Town::new(database, groups, &[MAKE_CUP]);
    let (ada, bob) =
        (town.join_with("Ada", MAIN, &[("gem", 5), ("keepsake", 1)]), town.join("Bob", EAST));
    town.log_out(bob);
    town.cast(ada, 0);
    town.uses(ada, OPEN_MAIL, "post_box");
    (town, ada)
}

fn letter(town: &Town, from: Who, text: &str, items: &[(&str, u32)]) -> MailAction {
    let items = items.iter().map(|&(item, count)| (town.held(from, item), count)).collect();
    MailAction::Send { to: "bob".into(), text: text.into(), items }
}

on_both! {
    fn a_letter_waits_with_its_text_and_items_and_they_are_taken_once(database) {
        let (mut town, ada) = start(database, &telling(&["mail_send", "mail_receive"], "{event.player}"));
        let text = r#"'); DROP TABLE records; -- "{player}" ü"#;
        town.does(ada, letter(&town, ada, text, &[("gem", 3), ("cup", 1)]));
        town.assert_told(ada, "mail_send Bob");
        town.crash(MAIN);
        let bob = town.join("Bob", EAST);
        town.assert_told(bob, "mail_receive Ada");
        town.uses(bob, OPEN_MAIL, "post_box");
        let read = town.seen::<MailScreen>(bob).letters[0].clone();
        assert_eq!((&*read.from, &*read.text, read.days_left), ("Ada", text, 30));

        town.game(bob).act(bob.1, MailAction::Take(read.number));
        town.does(bob, MailAction::Take(read.number));
        assert_eq!((town.owned(bob, "gem"), town.game(bob).described(bob.1, "cup")), (3, vec!["Made by: Ada".to_owned()]));
        town.does(bob, MailAction::Delete(read.number));
        assert_eq!((town.seen::<MailScreen>(bob).letters.len(), town.totals()["gem"]), (0, 5));
    }

    fn unclaimed_mail_returns_once(database) {
        let (mut town, ada) = start(database, "");
        town.does(ada, letter(&town, ada, "", &[("gem", 3)]));
        for (days, gems) in [(29, 2), (2, 5)] {
            town.pass_time(days * 86_400);
            town.ticks(110);
            assert_eq!(town.owned(ada, "gem"), gems);
        }
        town.assert_told(ada, "What you sent to Bob has come back.");
    }
}

#[test]
fn what_cannot_be_sent_is_refused_without_loss() {
    let veto = r#"vetoes: {"no": (forbids: ["mail.attach"], when: [Is("event.item == 'cup'")], says: "Fragile.")}"#;
    let (mut town, ada) = start(Backend::Sqlite, veto);
    town.set::<MailSettings>(|it| it.letters = 1);
    town.does(ada, letter(&town, ada, "Hello", &[]));
    for (action, refusal) in [
        (letter(&town, ada, "", &[("gem", 3)]), "The mailbox of Bob is full."),
        (letter(&town, ada, "", &[("gem", 1), ("keepsake", 1)]), "That cannot be traded."),
        (letter(&town, ada, "", &[("cup", 1)]), "Fragile."),
        (letter(&town, ada, "", &[("gem", 1); 7]), "A letter holds at most 6 stacks."),
        (
            MailAction::Send {
                to: "Zed".into(),
                text: "Hi".into(),
                items: vec![(town.held(ada, "gem"), 5)],
            },
            "There is nobody called Zed.",
        ),
    ] {
        assert_eq!(town.answer(ada, action), refusal);
    }
    assert!(town.answer(ada, letter(&town, ada, &"a".repeat(401), &[])).contains("400"));
    assert_eq!((town.owned(ada, "gem"), town.totals()["gem"]), (5, 5));
}

#[test]
fn mail_from_an_ignored_player_is_never_shown_and_its_items_go_back() {
    let (mut town, ada) = start(Backend::Sqlite, "");
    let bob = town.join("Bob", EAST);
    town.does(bob, ContactAction::Ignore("Ada".into()));
    town.does(ada, letter(&town, ada, "Read me", &[("gem", 3)]));
    town.uses(bob, OPEN_MAIL, "post_box");
    assert_eq!(
        (
            town.seen::<MailScreen>(bob).letters.len(),
            town.times_told(bob, "You have mail from Ada.")
        ),
        (0, 0)
    );
    assert_eq!(town.owned(ada, "gem"), 5);
}

#[test]
fn limits_hold_for_a_whole_letter_and_for_each_sender() {
    let veto = r#"vetoes: {"no": (forbids: ["mail.attach"], when: [Is("event.count > 2")], says: "Too many.")}"#;
    let (mut town, ada) = start(Backend::Sqlite, veto);
    town.set::<MailSettings>(|it| it.per_sender = 1);
    let two_gems = letter(&town, ada, "", &[("gem", 2)]);
    assert_eq!(town.answer(ada, letter(&town, ada, "", &[("gem", 2), ("gem", 2)])), "Too many.");
    town.does(ada, two_gems);
    town.does(ada, letter(&town, ada, "", &[("gem", 2)]));
    town.assert_told(ada, "The mailbox of Bob has no room for more from you.");
    assert_eq!(town.owned(ada, "gem"), 3);
}
