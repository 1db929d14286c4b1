use super::*;

impl Desk {
    /// Where `label` is shown for the `number`th time.
    #[track_caller]
    fn nth(&self, label: &str, number: usize) -> Rect {
        let texts = self.texts();
        texts
            .iter()
            .filter(|it| it.0 == label)
            .nth(number)
            .unwrap_or_else(|| panic!("no {label:?} in {texts:?}"))
            .1
    }

    /// Types into the field that is labelled `label` for the `number`th time.
    #[track_caller]
    fn fill(&mut self, label: &str, number: usize, text: &str) {
        let label = self.nth(label, number);
        self.screen.click_at(vec2(label.max.x + 24.0, label.center().y));
        self.holding(Key::Control, |it| it.key(KeyCode::KeyA));
        self.write(text);
        self.key(KeyCode::Enter);
        self.settle();
    }

    /// Opens the picker that says `label` for the `number`th time, and takes its first line for `search`.
    #[track_caller]
    fn pick(&mut self, label: &str, number: usize, search: &str) {
        let button = self.nth(label, number).center();
        self.click_at(button);
        self.frames(2);
        self.write(search);
        self.key(KeyCode::Enter);
        self.settle();
    }

    #[track_caller]
    fn press_button(&mut self, label: &str) {
        self.click_on(label);
        self.settle();
    }

    #[track_caller]
    fn open_definition(&mut self, group: &str, id: &str) {
        self.resize(vec2(1280.0, 1600.0));
        self.key(KeyCode::F3);
        self.click_on(group);
        self.frames(2);
        self.write(id);
        let add = format!("Add {id} to the {group}");
        let line = if self.shows(&add) { &add } else { id };
        self.press_button(line);
    }
}

#[test]
fn a_character_who_gives_a_quest_is_made_in_forms_and_played() {
    let mut desk = Desk::open();
    desk.open_definition("npcs", "miller");
    desk.pick("Add a field", 0, "dialogue");
    desk.pick("Choose…", 0, "mill_talk");
    desk.press_button("Open");
    desk.pick("Choose…", 0, "ask");
    desk.fill("says", 0, "Will you chop a log? It's \"urgent\".");
    desk.pick("Add a field", 1, "responses");
    desk.press_button("Add to responses");
    desk.fill("says", 1, "Yes.");
    desk.pick("Add a field", 1, "then");
    desk.pick("Add to then", 0, "StartQuest");
    desk.pick("Choose…", 0, "one_log");
    desk.press_button("Open");
    desk.fill("summary", 0, "The miller is cold.");
    desk.fill("journal", 0, "Any tree will do.");
    desk.press_button("Add to goals");
    desk.fill("text", 0, "Chop a log");
    desk.pick("Add a field", 0, "on");
    let first = desk.texts().into_iter().skip_while(|it| it.0 != "on").nth(1).unwrap().0;
    desk.pick(&first, 0, "Gather");
    desk.pick("Choose…", 0, "logs");

    desk.key(KeyCode::F3);
    desk.key(KeyCode::KeyA);
    desk.click_on("miller");
    desk.click_tile((1, -1));
    desk.save();
    let expected = r#"
        "mill_talk": (
            start: [
                (node: "ask"),
            ],
            nodes: {
                "ask": (says: "Will you chop a log? It's \"urgent\".", responses: [
                    (says: "Yes.", then: [StartQuest("one_log")]),
                ]),
            },
        ),
    },"#;
    assert!(desk.text("story.ron").contains(expected), "{}", desk.text("story.ron"));

    desk.key(KeyCode::F2);
    desk.settle();
    desk.point_at(tile(1, -1), 0.6);
    desk.click(MouseButton::Left);
    desk.wait(|it| it.texts().iter().any(|it| it.0.ends_with("Yes.")));
    let answer = desk.texts().into_iter().find(|it| it.0.ends_with("Yes.")).unwrap().0;
    desk.press_button(&answer);
    let (quest, content) = (desk.game.id("one_log"), desk.world().resource::<Content>());
    assert_eq!(
        desk.ada().get::<Journal>().unwrap().status(quest, content),
        QuestStatus::InProgress
    );
}

#[test]
fn a_form_changes_only_what_is_edited_and_keeps_comments() {
    let mut desk = Desk::open();
    desk.open_definition("players", "player");
    desk.fill("count", 0, "seven");
    assert!(desk.shows("Write a number.") && desk.shows("Unsaved (0)"));
    desk.fill("count", 0, "7");
    let levels = desk.nth("levels", 0);
    let is_its_cross = |(text, at): &(String, Rect)| {
        text == "×" && (at.center().y - levels.center().y).abs() < 6.0
    };
    let cross = desk.texts().into_iter().find(is_its_cross).unwrap().1;
    desk.click_at(cross.center());
    desk.settle();

    let before = String::from_utf8(village()["player.ron"].clone()).unwrap();
    let after = before
        .replace("count: 3", "count: 7")
        .replace(r#"levels: {"hitpoints": 10, "attack": 10, "strength": 15}, "#, "");
    desk.save();
    assert_eq!(desk.text("player.ron"), after);
    (0..2).for_each(|_| desk.control(KeyCode::KeyZ));
    assert_eq!(desk.save(), village());
}

#[test]
fn what_is_being_typed_is_sent_at_a_pause_and_with_a_save() {
    let mut desk = Desk::open();
    desk.open_definition("props", "lantern");
    desk.click_on("Lantern");
    desk.write("X");
    desk.wait(|it| it.shows("Unsaved (1)"));
    desk.write("Y");
    desk.save();
    assert!(desk.text("world.ron").contains("XY"), "{}", desk.text("world.ron"));
}

#[test]
fn a_broken_reference_is_shown_in_its_form_and_blocks_the_save() {
    let mut desk = Desk::open();
    desk.open_definition("npcs", "woodcutter");
    desk.pick("Add a field", 0, "shop");
    assert!(desk.texts().iter().any(|it| it.0.starts_with("unknown shop")));
    desk.control(KeyCode::KeyS);
    assert!(desk.texts().iter().any(|it| it.0.starts_with("Nothing was saved")));
    assert_eq!(files_in(desk.folder.path()), village());
}

#[test]
fn a_quests_graph_and_uses_lead_to_its_dialogue_and_that_graph_to_a_node() {
    let mut desk = Desk::open();
    desk.open_definition("quests", "firewood");
    desk.click_on("Uses (4)");
    assert!(desk.shows("woodcutter (dialogues), in StartQuest"));
    desk.click_on("Graph");
    assert!(
        desk.place_of("Stage 1").max.y < desk.place_of("Stage 2").min.y
            && desk.shows("Squash slimes")
    );

    desk.press_button("woodcutter");
    desk.click_on("Graph");
    assert!(desk.place_of("Start").max.y < desk.place_of("ask").min.y && desk.shows("Gladly."));
    desk.resize(vec2(1280.0, 720.0));
    desk.click_on("Form");
    assert!(!desk.shows("Mind the big one, east of the pond."));
    desk.click_on("Graph");
    desk.press_button("thank");
    desk.ticks(8);
    assert!(desk.shows("A fire at last! Take my grandmother's sword."), "{:?}", desk.texts());
}

#[derive(Deserialize)]
struct Song {
    verses: u32,
    prize: Option<Id<Item>>,
}

impl ContentKind for Song {
    const NAME: &str = "song";
}

impl Section for Song {
    type Of = Self;
}

#[test]
fn a_plugins_own_content_gets_a_form() {
    let mut desk = Desk::open_game(&village(), |app| {
        _ = app.declare_content::<Song>("songs").declare_fields::<Song>()
    });
    desk.open_definition("songs", "dawn");
    desk.fill("verses", 0, "3");
    desk.pick("Add a field", 0, "prize");
    desk.pick("Choose…", 0, "bre");

    let song = desk.game.server().resource::<Content>().get::<Song>(desk.game.id("dawn")).unwrap();
    assert_eq!((song.verses, song.prize), (3, Some(desk.game.id("bread"))));
}
