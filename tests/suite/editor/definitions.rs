use super::*;

#[test]
fn a_new_definition_goes_after_the_others_in_their_layout() {
    let mut site = Site::open(&village());
    site.edit(Change::Define(DefinitionKey::new("props", "post"), "(name: \"Post\")".to_owned()));
    site.edit(Change::Define(DefinitionKey::new("walls", "hedge"), "(blocks: Walking)".to_owned()));
    site.edit(Change::Define(
        DefinitionKey::new("instances", "yard"),
        "(name: \"Yard\", from: (0, 0), to: (1, 1), entrance: (0, 0))".to_owned(),
    ));
    site.edit(Change::Delete(DefinitionKey::new("triggers", "welcome")));
    site.save();

    let world = site.text("world.ron");
    assert!(
        world.ends_with("blocks: Walking),\n        \"post\": (name: \"Post\"),\n    },\n)\n"),
        "{world}"
    );
    assert!(world.contains(r#"(model: "window"), "hedge": (blocks: Walking)},"#), "{world}");
    assert_eq!(
        site.text("instances.ron"),
        "(\n    instances: {\n        \"yard\": (name: \"Yard\", from: (0, 0), to: (1, 1), entrance: (0, 0)),\n    },\n)\n"
    );
    assert!(site.text("story.ron").ends_with("    triggers: {\n    },\n)\n"));
}

#[test]
fn a_patch_cannot_reach_past_its_definition() {
    let mut site = Site::open(&village());
    for new in ["\"a\"), \"evil\": (name: \"b\"", "\"a\" //", "\"a", &"[".repeat(5_000)] {
        let change = site.patching(site.ada, ("props", "lantern"), "\"Lantern\"", new);
        assert!(site.try_edit(change).unwrap_err().contains("not RON"), "{new}");
    }
    for (group, id, text) in [
        ("props", "a b", "()"),
        ("nonsense", "a", "()"),
        ("props", "trader", "()"),
        ("props", "a", "(), \"b\": ()"),
    ] {
        assert!(
            site.try_edit(Change::Define(DefinitionKey::new(group, id), text.to_owned())).is_err(),
            "{id}"
        );
    }
    assert_eq!(site.heard().status.unsaved, [""; 0]);
}

#[test]
fn uses_go_by_kind_and_not_by_spelling() {
    let mut site = Site::open(&village());
    let mut uses = |group, id| {
        let uses = site.open_definition(site.ada, &DefinitionKey::new(group, id)).uses.into_iter();
        uses.map(|it| {
            format!(
                "{} {}",
                it.key.map_or(String::new(), |it| format!("{}.{}", it.group, it.id)),
                it.within
            )
        })
        .collect::<Vec<_>>()
    };
    assert_eq!(uses("dialogues", "woodcutter"), ["npcs.woodcutter dialogue"]);
    assert_eq!(uses("npcs", "woodcutter"), ["legends.village spawn"]);
    let quest = ["CanStart", "CompleteQuest", "QuestIs", "StartQuest"]
        .map(|it| format!("dialogues.woodcutter {it}"));
    assert_eq!(uses("quests", "firewood"), quest);
    assert!(uses("skills", "hitpoints").contains(&" player.ron".to_owned()));
}

#[test]
fn checks_findings_follow_the_draft_and_lead_to_their_tile() {
    let mut site = Site::open(&village());
    site.place(tile(9, 0), "trader");
    site.wait(|it| !it.heard().findings.is_empty());
    let finding = site.heard().findings[0].clone();
    assert!(
        finding.message.contains("`water` is not walkable") && !finding.stops_loading,
        "{finding:?}"
    );
    assert_eq!(finding.tile, Some(tile(9, 0)));

    site.ask(EditorRequest::Undo);
    site.wait(|it| it.heard().findings.is_empty());
}
