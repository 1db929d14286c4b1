//! Waiting to enter a world, and a world that is full.

use super::*;

#[track_caller]
fn until_place(login: &mut Login, place: u32) {
    eventually(|| {
        assert!(matches!(login.poll(), Ok(None)), "it should still wait");
        login.queue_place().filter(|&it| it == place)
    });
}

#[track_caller]
fn waiting(served: &Served, name: &str, place: u32) -> Login {
    let mut login = Login::new(served.server(), name, register());
    until_place(&mut login, place);
    login
}

/// A world for one player, and a client that holds that place and never greets the world.
fn taken() -> (Served, Link) {
    let served = serve(|it| it.players_per_world = 1, |_| {});
    let mut login = Login::new(served.server(), "First", register());
    let link = eventually(|| login.poll().unwrap());
    (served, link)
}

#[test]
fn players_are_told_their_place_and_enter_in_turn() {
    let (served, first) = taken();
    let [ada, mut bob, mut cy] =
        [("Ada", 1), ("Bob", 2), ("Cy", 3)].map(|it| waiting(&served, it.0, it.1));
    assert_eq!(cy.progress().unwrap().untranslated(), "You are number 3 in the queue.");
    eventually(|| {
        served.host.metrics().contains("waiting_players{world=\"main\"} 3").then_some(())
    });

    drop(ada);
    until_place(&mut cy, 2);
    drop(first);
    let _bob = eventually(|| bob.poll().unwrap());
    assert_eq!(bob.queue_place(), None);
    until_place(&mut cy, 1);
}

#[test]
fn a_client_that_runs_out_of_time_in_the_queue_says_so() {
    let (served, _first) = taken();
    let mut ada = HeadlessClient::new(&served.game, waiting(&served, "Ada", 1)).unwrap();
    let error = ada.wait_for_character(Duration::ZERO).unwrap_err();
    assert_says(error.to_string(), "waiting to enter. You are number 1 in the queue.");
}

#[test]
fn a_second_login_keeps_the_accounts_place() {
    let (served, _first) = taken();
    let (mut ada, _bob) = (waiting(&served, "Ada", 1), waiting(&served, "Bob", 2));
    let _again = waiting(&served, "Ada", 1);
    assert_says(eventually(|| ada.poll().err()).reason, "somewhere else");
}

#[test]
fn an_operator_does_not_wait_and_a_ban_reaches_those_who_do() {
    let (served, _first) = taken();
    let mut ada = waiting(&served, "Ada", 1);
    playing(&served.game, served.host.local_login("Boss")).order("ban Ada", "is banned");
    assert_eq!(eventually(|| ada.poll().err()).reason, "You have been banned.");
}

#[test]
fn a_full_world_refuses_newcomers_but_not_a_player_who_comes_back() {
    let served = serve(|it| it.players_per_world = 1, |_| {});
    let mut ada = served.join("Ada");
    eventually(|| {
        served.host.metrics().contains("tickrealm_players{world=\"main\"} 1").then_some(())
    });
    let mut bob = Login::new(served.server(), "Bob", register());
    // Having been granted a login, it goes on trying.
    eventually(|| {
        bob.poll().ok().and(bob.last_failure()).filter(|it| it.reason.contains("is full")).map(drop)
    });

    eventually(|| {
        (!served.host.metrics().contains("refused_players_total{world=\"main\"} 0")).then_some(())
    });

    let again = served.join("Ada");
    assert_says(ada.farewell(), "somewhere else");
    drop(again);
    playing(&served.game, bob);
}
