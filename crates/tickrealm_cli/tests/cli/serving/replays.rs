use super::*;
use crate::release_1::assert_keeps_its_fields;

#[test]
#[cfg(unix)]
fn a_run_with_bots_is_repeated_in_another_process_on_other_threads() {
    let home = village(100);
    let arguments = ["game", "--record", "run", "--threads", "1", "--log-json"];
    let (mut server, address) = home.serve("127.0.0.1:0", &arguments);
    for _ in 0..2 {
        home.run(&["bots", &address, "--db", "tickrealm.db", "--count", "12", "--seconds", "4"]);
    }
    Command::new("kill").arg(server.0.id().to_string()).status().unwrap();
    assert!(server.0.wait().unwrap().success());

    let log = read(&home, "serve.log");
    let line = log.lines().find(|it| it.contains("the run is recorded")).unwrap();
    let recorded = serde_json::from_str::<Value>(line).unwrap()["fields"].take();
    let replayed = home.run(&["replay", "run", "game", "--threads", "3", "--json"]);
    let replayed: Value = serde_json::from_str(&replayed).unwrap();
    assert_keeps_its_fields("replay", &replayed);
    assert_eq!([&replayed["last_tick"], &replayed["hash"]], [&recorded["tick"], &recorded["hash"]]);
    assert!(replayed["last_tick"].as_u64() > Some(40) && replayed["whole"] == true, "{replayed}");

    assert_says(&home.fail(&["replay", "run"]), "was recorded with other content");
    assert_says(
        &home.fail(&["replay", "nothing", "game"]),
        "nothing: the recording cannot be read",
    );
}
