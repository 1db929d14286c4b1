use super::*;

/// What `tickrealm check` says of `groups`, which stand on the second line of their file.
fn reports(groups: &str) -> Vec<String> {
    let content = field(&format!("(\n{groups}\n)"));
    match Harness::try_new(move |app| _ = app.add_plugins(rules(content.clone()))) {
        Ok(game) => {
            TestGame(game).findings().into_iter().filter(|it| it.contains("test.ron")).collect()
        }
        Err(error) => {
            error.causes::<tickrealm::content::ContentError>().map(ToString::to_string).collect()
        }
    }
}

#[test]
fn a_slip_is_reported_with_its_place_and_the_likely_word() {
    let trigger = |effects| {
        format!(
            r#"statuses: {{"stun": (name: "Stun")}}, triggers: {{"a": (on: Join, then: [{effects}])}}"#
        )
    };
    for (groups, slip, meant) in [
        (trigger(r#"Heal("1 + helth")"#), "helth", "health"),
        (trigger(r#"Heal("target.level.magci")"#), "magci", "magic"),
        (trigger(r#"Heal("taget.level.magic")"#), "", "target"),
        (trigger(r#"Heal("flor(2)")"#), "", "floor"),
        (trigger(r#"Tell("At {target.helth}.")"#), "helth", "health"),
        (trigger(r#"AddStatus("stnu")"#), "", "stun"),
        (trigger(r#"RemoveStatus("stnu")"#), "", "stun"),
        (trigger(r#"After(2, [Heal("helth")])"#), "helth", "health"),
        (trigger(r#"Add("value.kills", 1), Heal("value.kils")"#), "kils", "kills"),
        (trigger(r#"After(1, [], "fuse"), Cancel("fuze")"#), "", "fuse"),
        (trigger(r#"If([Is("target.blueprint == 'orge'")], [])"#), "orge", "ogre"),
        (trigger(r#"Set("value.kills", "value.kills"), Add("value.kils", 1)"#), "kils", "kills"),
        (trigger(r#"UseVerb("combat.atack")"#), "", "combat.attack"),
        (trigger("OnEach((withn: 2), [])"), "withn", "within"),
        (r#"triggers: {"a": (on: Event("kil"), then: [])}"#.into(), "", "kill"),
        (r#"statuses: {"a": (name: "A", stats: {"move_sped": 5})}"#.into(), "", "move_speed"),
        (
            r#"statuses: {"a": (name: "A", forbids: ["tiles.mov"])}"#.into(),
            "tiles.mov",
            "tiles.move",
        ),
        (r#"abilities: {"a": (name: "A", cooldwon: 2)}"#.into(), "cooldwon", "cooldown"),
        (r#"screens: {"a": (parts: [Buton(label: "A")])}"#.into(), "Buton", "Button"),
        (r#"extends: "startr""#.into(), "", "starter"),
    ] {
        let said = reports(&groups).concat();
        let column = groups.rfind(slip).filter(|_| !slip.is_empty()).map(|at| (at + 1).to_string());
        assert!(
            said.contains(&format!("test.ron:2:{}", column.unwrap_or_default())),
            "{groups}\n{said}"
        );
        assert!(said.contains(&format!("did you mean `{meant}`?")), "{groups}\n{said}");
    }
}

#[test]
fn what_cannot_work_is_refused_with_the_cause() {
    let trigger = |effects: &str| format!(r#"triggers: {{"a": (on: Join, then: [{effects}])}}"#);
    for (groups, cause) in [
        (trigger(r#"Set("health", 5)"#), "can only be read"),
        (trigger("Repeat(every: 1, then: [])"), "nothing could ever stop"),
        (trigger(&format!(r#"Heal("{}1")"#, "1 + ".repeat(300))), "1000 bytes"),
        (trigger(&format!(r#"Heal("{}1{}")"#, "(".repeat(100), ")".repeat(100))), "deep"),
        (r#"statuses: {"a": (name: "A", every: 2)}"#.into(), "go together"),
        (r#"abilities: {"a": (name: "A", warning: 1)}"#.into(), "during the `cast`"),
        (r#"abilities: {"a": (name: "A")}"#.into(), "nobody can use"),
        (
            r#"triggers: {"a": (on: Event("hurt"), then: [Heal("event.amount")])}"#.into(),
            "`hurt` has no value `amount`",
        ),
        (r#"triggers: {"a": (on: Join, immediate: true, then: [])}"#.into(), "`hurt` or `xp`"),
        (r#"triggers: {"a": (at: Daily(24, 0), then: [])}"#.into(), "from 0 to 23"),
    ] {
        let said = reports(&groups).concat();
        assert!(said.contains(cause) && said.contains("test.ron:2:"), "{groups}\n{said}");
    }
}
