use super::*;

#[test]
fn admin_runs_commands_once_the_database_has_made_it_an_operator() {
    let home = village(100);
    home.run(&["password", "Boss", "--create"]);
    let (_server, address) = home.serve("127.0.0.1:0", &["game"]);
    let admin = ["admin", &address, "--name", "Boss"];
    let refused = home.command(&admin).arg("players").output().unwrap();
    assert_eq!(
        (refused.status.code(), &*refused.stdout),
        (Some(1), &b"Only operators can do that.\n"[..])
    );

    home.run(&["operator", "Boss"]);
    let mut ada = Agent::join(&home, &address, "Ada");
    ada.next_of("view");
    let script = [
        ("players", "main (2): ada, boss"),
        ("/give Ada coins 5", "Gave 5 × Coins."),
        ("spawn rat 2", "Spawned 2 × rat."),
        ("system tiles.move_players off", "tiles.move_players is off."),
        ("systems move_players", "tiles.move_players off"),
        ("mute Ada 5", "Ada is muted for 5 minutes."),
        ("broadcast Back soon.", "It is announced."),
        ("kick Nobody", "Nobody is not online."),
        ("operator Ada off", "Ada is no operator."),
    ];
    fs::write(home.0.path().join("script"), script.map(|it| it.0).join("\n")).unwrap();
    let input = File::open(home.0.path().join("script")).unwrap();
    let output = home.command(&admin).stdin(input).output().unwrap();
    script.iter().for_each(|it| assert_says(&String::from_utf8_lossy(&output.stdout), it.1));
    assert_says(&String::from_utf8_lossy(&output.stderr), "1 of the commands failed");
    ada.until_told("Announcement: Back soon.");

    let moved = home.run(&[&admin[..], &["teleport", "Ada", "-9", "4"]].concat());
    assert_says(&moved, "Teleported to -9 4 0.");
    ada.next(|it| it["me"]["at"] == json!([-9, 4, 0]));

    home.run(&[&admin[..], &["ban", "Ada"]].concat());
    assert!(!ada.process.0.wait().unwrap().success());
    assert_says(&home.fail(&["agent", &address, "--name", "Ada"]), "You are banned.");
}

#[test]
fn admin_never_passes_over_the_rest_of_a_script_in_silence() {
    let home = village(100);
    home.run(&["password", "Boss", "--create"]);
    home.run(&["operator", "Boss"]);
    let (_server, address) = home.serve("127.0.0.1:0", &["game"]);
    let complaint_at = |script: &[u8]| {
        fs::write(home.0.path().join("script"), script).unwrap();
        let mut admin = home.command(&["admin", &address, "--name", "Boss"]);
        admin.stdin(File::open(home.0.path().join("script")).unwrap());
        // Nothing reads its answers.
        let output = admin.stdout(std::io::pipe().unwrap().1).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    };
    let marked = "\u{FEFF}players\r\nkick Nobody\r\n";
    assert_says(&complaint_at(marked.as_bytes()), "1 of the commands failed");
    assert_says(&complaint_at(b"players\nbroadcast Caf\xE9\nplayers\n"), "UTF-8");
}
