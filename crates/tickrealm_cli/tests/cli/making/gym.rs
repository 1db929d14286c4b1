//! The content of `gym`. The tests in `python/` play it.

use crate::support::Home;

fn task(action: &str, rest: &str) -> String {
    format!(
        r#"(gym_tasks: {{"chore": (
            actions: [(name: "wait", does: Wait), {action}],
            observations: [(name: "busy", reads: Busy)],
            {rest}
        )}})"#
    )
}

#[test]
fn tasks_are_listed() {
    let home = Home::with_game();
    assert!(home.fail(&["gym", "game"]).contains("defines no `gym_tasks`"));
    home.write("game/gym.ron", task("", r#"description: "Idle.", reward: 1, tick_limit: 5"#));
    assert_eq!(home.run(&["gym", "game"]), "chore: Idle.\n");
}

#[test]
fn the_manuals_task_passes_the_check_and_plays() {
    let page = include_str!("../../../../../docs/content/gym-tasks.md");
    let home = Home::new();
    home.write("game/gym.ron", page.split("```").nth(1).unwrap().strip_prefix("ron").unwrap());
    home.run(&["check", "game"]);
    let report = home.run(&["gym", "game", "--task", "lumber", "--benchmark", "5"]);
    assert!(report.contains(r#""steps":5,"ticks":20,"resets":1,"#), "{report}");
}

#[test]
fn check_finds_what_is_wrong_with_a_task() {
    const SOUND: &str = "reward: 1, tick_limit: 5";
    let home = Home::with_game();
    for (action, rest, complaint) in [
        (r#"(name: "a", does: Verb("skills.gathr"))"#, SOUND, "did you mean `skills.gather`?"),
        (r#"(name: "a", does: Combine("coins", "nail"))"#, SOUND, "unknown item `nail`"),
        (r#"(name: "wait", does: Wait)"#, SOUND, "two `actions` have the name `wait`"),
        ("", "tick_limit: 5", "never pays anything"),
        ("", "reward: 1, tick_limit: 0", "`tick_limit`"),
        ("", r#"score: "helth", tick_limit: 5"#, "helth"),
    ] {
        home.write("game/gym.ron", task(action, rest));
        let output = home.command(&["check", "game"]).output().unwrap();
        let said = String::from_utf8(output.stdout).unwrap();
        assert!(!output.status.success() && said.contains(complaint), "{complaint}: {said}");
    }
}
