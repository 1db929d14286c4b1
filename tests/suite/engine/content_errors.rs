use tickrealm::content::ContentError;

use crate::support::*;

#[track_caller]
fn only_error(ron: &str) -> ContentError {
    let mut errors = content_errors(field(ron));
    assert_eq!(errors.len(), 1, "{errors:#?}");
    errors.remove(0)
}

#[test]
fn an_unknown_id_is_pointed_at_with_a_suggestion() {
    let line = r#"    "mouse": (name: "Möuse", loot: "ratt"),"#;
    let error = only_error(&format!("(mobs: {{\n{line}\n}})"));

    assert_eq!((&*error.file, error.line, error.column, &*error.text), ("test.ron", 2, 37, line));
    assert_eq!(error.message, "unknown loot table `ratt`");
    assert_eq!(error.help, "did you mean `rat`?");
    let printed = error.to_string();
    assert!(printed.contains("test.ron:2:37") && printed.contains(line), "{printed}");
}

#[test]
fn an_unknown_field_group_choice_or_word_gets_a_suggestion() {
    let slips = [
        (r#"(items: {"a": (nmae: "A")})"#, "nmae", "name"),
        (r#"(mobs: {"a": (name: "A", combat: (helth: 3))})"#, "helth", "health"),
        (r#"(itmes: {"a": (name: "A")})"#, "itmes", "items"),
        (r#"(items: {"a": (name: "A", equip: (slot: Haed))})"#, "Haed", "Head"),
        (r#"(triggers: {"a": (on: Join, then: [Tel("Hi")])})"#, "Tel", "Tell"),
        (r#"(settings: (movement: (run_step: 3)))"#, "run_step", "run_steps"),
    ];
    for (ron, slip, meant) in slips {
        let error = only_error(ron);
        assert_eq!(error.column, ron.find(slip).unwrap() + 1, "{error}");
        assert!(error.to_string().contains(&format!("did you mean `{meant}`?")), "{error}");
    }
}

#[test]
fn all_errors_come_at_once_in_the_order_of_the_files() {
    let faulty = r#"(
        items: {"a": (
            name: 5,
            value: "much",
        )},
        mobs: {"b": (name: "B", combat: (interval: 0))},
        shops: {"c": (name: "C", currency: "conis", stock: [])},
    )"#;
    let errors = content_errors(field(faulty).with_file("broken.ron", "(items: {\n\"d\" ()})"));

    let places: Vec<_> = errors.iter().map(|error| (&*error.file, error.line)).collect();
    let expected =
        [("broken.ron", 2), ("test.ron", 3), ("test.ron", 4), ("test.ron", 6), ("test.ron", 7)];
    assert_eq!(places, expected, "{errors:#?}");
}

#[test]
fn an_id_defined_twice_names_both_places() {
    let error = only_error(r#"(items: {"gem": (name: "Another gem")})"#);
    assert_eq!((&*error.file, &*error.message), ("test.ron", "item `gem` is defined twice"));
    assert!(error.help.starts_with("also at world.ron:"));
}

#[test]
fn a_field_given_twice_is_an_error() {
    let error = only_error(r#"(items: {"a": (name: "A", value: 1, value: 2)})"#);
    assert_eq!((error.column, &*error.message), (37, "`value` is given twice"));
}

#[test]
fn a_number_out_of_range_names_its_limits() {
    let error = only_error(r#"(props: {"a": (name: "A", size: (17, 1))})"#);
    assert_eq!(error.message, "`size` must be from 1 to 16, not 17");
}

#[test]
fn a_character_that_the_legend_lacks_is_pointed_at() {
    let ron = r#"(maps: {"a": (legend: "plain", rows: ["..?."])})"#;
    assert_eq!(only_error(ron).column, ron.find('?').unwrap() + 1);
}

#[test]
fn a_loot_table_cannot_contain_itself() {
    let error = only_error(r#"(loot_tables: {"a": (always: [(table: "a")])})"#);
    assert!(error.message.contains("contains itself"), "{error}");
}

#[test]
fn nesting_without_end_is_refused_by_its_limit() {
    let (open, close) = ("Not(".repeat(10_000), ")".repeat(10_000));
    let ron =
        format!(r#"(triggers: {{"a": (on: Join, then: [], when: [{open}Flag("a"){close}])}})"#);
    assert!(only_error(&ron).message.contains("nested deeper than the limit"));
}

#[test]
fn a_huge_or_garbled_file_is_refused_by_name() {
    let content = field("")
        .with_file("huge.ron", vec![b' '; (16 << 20) + 1])
        .with_file("latin.ron", b"(\n// caf\xE9\n)");

    let errors = content_errors(content);
    let said: Vec<_> = errors.iter().map(|it| format!("{} {}", it.file, it.message)).collect();
    let expected = [
        "huge.ron is larger than the limit of 16 MiB",
        "latin.ron is not UTF-8 text at line 2; save it as UTF-8",
    ];
    assert_eq!(said, expected);
}

/// To read the file for each error would take hours, and to keep the line for each 18 GB.
#[test]
fn many_errors_on_one_line_far_down_a_file_are_all_placed() {
    let entry = r#""é": (name: "É"), "#;
    let ron = format!("(items: {{{}{}}})", "\n".repeat(999_999), entry.repeat(30_000));
    let errors = content_errors(field(&ron));

    assert_eq!(errors.len(), 29_999);
    for (before, error) in (1_usize..).zip(&errors) {
        assert_eq!((error.line, error.column), (1_000_000, before * entry.chars().count() + 1));
        assert_eq!(error.help, "also at test.ron:1000000");
        assert!(error.text.contains(entry) && error.text.len() < 200, "{}", error.text);
    }
    let last = errors.last().unwrap();
    let printed = last.to_string();
    assert!(printed.contains(&format!("test.ron:1000000:{}", last.column)), "{printed}");
    assert!(printed.contains("^^^ also at"), "{printed}");
}

#[test]
fn only_the_first_of_very_many_unknown_ids_are_compared_with_all_that_are_known() {
    let items: String = (0..1_000).map(|it| format!(r#""i{it}": (name: "I"),"#)).collect();
    let drops = r#"(item: "j1"),"#.repeat(300);
    let ron = format!(r#"(items: {{{items}}}, loot_tables: {{"a": (always: [{drops}])}})"#);
    let mut errors = content_errors(field(&ron));

    errors.retain(|it| it.message == "unknown item `j1`");
    assert_eq!(errors.len(), 300);
    assert_eq!(errors[0].help, "did you mean `i1`?");
    assert_eq!(errors[299].help, "check its spelling");
}

#[test]
fn only_the_first_of_very_many_faults_in_a_section_are_searched_for() {
    let row: String = ('\u{4E00}'..).take(250).collect();
    let ron = format!(r#"(maps: {{"a": (legend: "plain", rows: ["{row}"])}})"#);
    let errors = content_errors(field(&ron));

    let at_start = errors.iter().filter(|it| it.column == errors[0].column).count();
    assert_eq!((errors.len(), at_start), (250, 50));
}

#[test]
fn a_tune_of_endless_notes_is_refused_without_counting_them_all() {
    let (chord, rests) = (["C4"; 4_000].join("+"), "r:64 ".repeat(30));
    let quick = format!(r#"(instrument: "beep", notes: "{chord}:0.125", beat: 0.125),"#).repeat(15);
    let error = only_error(&format!(
        r#"(sounds: {{
            "beep": (layers: [()]),
            "din": (tempo: 400, parts: [{quick} (instrument: "beep", notes: "C4 {rests}")]),
        }})"#
    ));
    assert!(error.message.contains("laid end to end"), "{}", error.message);
}

#[test]
fn two_kinds_of_one_name_stop_the_launch() {
    enum Trinket {}

    impl ContentKind for Trinket {
        const NAME: &'static str = "item";
    }

    let launched = Harness::try_new(|app| {
        app.add_plugins(rules(field(""))).declare_content::<Trinket>("trinkets");
    });
    let error = launched.err().unwrap().to_string();
    assert!(error.contains("two kinds of content are named `item`"), "{error}");
}

#[derive(Deserialize)]
#[serde(transparent)]
struct Password(String);

impl Section for Password {
    type Of = Blueprint;
    const SECRET: bool = true;
}

#[derive(Deserialize)]
struct Lock;

impl Section for Lock {
    type Of = Blueprint;

    fn check(&self, check: &mut Check) {
        if check.sibling::<Password>().is_none_or(|it| it.0.is_empty()) {
            check.fail("lock", "a lock needs a password");
        }
    }
}

#[test]
fn content_that_no_client_could_load_is_refused_at_its_place() {
    let launched = Harness::try_new(|app| {
        app.add_plugins(rules(field(
            "(props: {\n\"safe\": (name: \"Safe\", lock: (), password: \"x\")})",
        )))
        .declare_section::<Password>("password")
        .declare_section::<Lock>("lock");
    });
    let error = launched.err().expect("it is refused");
    let [error] = error.causes::<tickrealm::content::ContentError>().collect::<Vec<_>>()[..] else {
        panic!("{error}")
    };
    assert_eq!((&*error.file, error.line), ("test.ron", 2));
    assert_eq!(error.message, "no client could load this: a lock needs a password");
}
