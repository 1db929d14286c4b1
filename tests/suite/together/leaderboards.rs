use super::*;

fn rows(town: &mut Town, who: Who, board: Board) -> (Vec<String>, Option<u32>) {
    town.does(who, ShowLeaderboard(board));
    let screen = town.seen::<LeaderboardScreen>(who);
    (screen.rows.iter().map(|(name, score)| format!("{name} {score}")).collect(), screen.own_place)
}

on_both! {
    fn boards_rank_skills_and_named_values_across_worlds_with_those_who_are_away(database) {
        let groups = telling(&["leaderboard_top"], "{event.board}")
            + r#", vetoes: {"no": (forbids: ["leaderboard.list"], when: [Is("name == 'Dee'")], says: "No.")}"#;
        let mut town = Town::new(database, &groups, &[r#"Set("value.lap", 30)"#, r#"Set("value.lap", 20)"#]);
        let [ada, bob, cy, dee] = [("Ada", MAIN), ("Bob", EAST), ("Cy", EAST), ("Dee", MAIN)].map(|it| town.join(it.0, it.1));
        for (who, level, lap) in [(ada, 2, 0), (bob, 3, 1), (cy, 2, 0), (dee, 9, 1)] {
            town.game(who).train_to(who.1, "cooking", level);
            town.cast(who, lap);
            town.settle();
        }
        assert_eq!([ada, bob, cy].map(|it| town.times_told(it, "leaderboard_top laps")), [1, 1, 0]);
        town.game(bob).train_to(bob.1, "cooking", 4);
        town.log_out(bob);

        let (cooking, laps) = (Board::Skill(town.id("cooking")), Board::Named(town.id("laps")));
        assert_eq!(rows(&mut town, ada, cooking), (["Bob 276", "Ada 83", "Cy 83"].map(String::from).into(), Some(2)));
        assert_eq!(rows(&mut town, dee, laps), (["Bob 20", "Ada 30", "Cy 30"].map(String::from).into(), None));
        assert_eq!(rows(&mut town, cy, Board::TotalLevel).0[0], "Bob 22");
    }
}
