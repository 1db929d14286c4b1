//! Saving, crashes, and text editors.

use super::*;

fn name_of(site: &Site, blueprint: &str) -> String {
    site.server().resource::<Content>().get::<Blueprint>(site.id(blueprint)).unwrap().name.clone()
}

#[test]
fn a_save_is_recorded_with_its_builder() {
    use tickrealm::core::wire::{History, HistoryEntry};
    let mut site = Site::open(&village());
    site.server_mut().init_resource::<History>();
    site.patch(("props", "lantern"), "Lantern", "Lamp");
    site.save();
    let entries = &site.server().resource::<History>().entries;
    assert!(
        matches!(&entries[..], [(_, HistoryEntry::Command { author, line, .. })] if author == "Ada" && line == "edit world.ron"),
        "{entries:?}"
    );
}

#[test]
fn unsaved_work_survives_a_restart_even_if_its_last_record_is_cut_short() {
    let mut site = Site::open(&village());
    site.patch(("props", "lantern"), "Lantern", "Lamp");
    site.paint(rect((60, 60), (61, 61)), "sand");
    site.paint(rect((0, 0), (0, 0)), "sand");

    let mut site = site.restart(|_| {});
    assert_eq!(files_in(site.folder.path()), village());
    assert_eq!(
        (&*name_of(&site, "lantern"), site.ground(tile(60, 60)), site.ground(tile(0, 0))),
        ("Lamp", "sand", "sand")
    );

    site.paint(rect((1, 0), (1, 0)), "sand");
    let mut site = site.restart(|folder| {
        let journal = fs::read(folder.join(".editor/main.draft")).unwrap();
        fs::write(folder.join(".editor/main.draft"), &journal[..journal.len() - 1]).unwrap();
    });
    assert_eq!((site.ground(tile(0, 0)), site.ground(tile(1, 0))), ("sand", "path"));
    assert_eq!(site.heard().status.unsaved, ["world.ron", "maps/area_1.ron"]);

    site.edit(Change::Discard);
    assert_eq!((&*name_of(&site, "lantern"), site.ground(tile(60, 60))), ("Lantern", ""));
    site.ask(EditorRequest::Undo);
    assert_eq!(site.ground(tile(60, 60)), "sand");
}

#[test]
fn a_draft_that_does_not_load_is_kept_but_never_written() {
    let mut site = Site::open(&village());
    site.patch(("npcs", "trader"), "\"stall\"", "\"stool\"");
    site.paint(rect((0, 0), (0, 0)), "sand");
    assert!(site.try_save().unwrap_err().contains("unknown shop `stool`"));
    assert_eq!((site.ground(tile(0, 0)), files_in(site.folder.path())), ("sand", village()));

    let mut site = site.restart(|_| {});
    let finding = site.heard().findings[0].clone();
    assert_eq!(
        (finding.definition.unwrap().0, &*finding.place),
        (DefinitionKey::new("npcs", "trader"), "story.ron:5")
    );
    site.patch(("npcs", "trader"), "\"stool\"", "\"stall\"");
    assert_eq!(site.try_save().unwrap(), "Saved world.ron.");
    assert_eq!(site.ground(tile(0, 0)), "sand");
}

#[test]
fn a_text_editors_change_to_other_lines_is_merged_and_undo_still_works() {
    let mut site = Site::open(&village());
    site.paint(rect((0, 0), (0, 0)), "sand");
    site.rewrite("world.ron", "// The land", "// By hand.\n// The land");
    site.rewrite("world.ron", "\"Lantern\"", "\"Lamp\"");
    let by_hand = site.text("world.ron");
    site.wait(|it| name_of(it, "lantern") == "Lamp");
    assert_eq!(site.ground(tile(0, 0)), "sand");

    site.save();
    assert_eq!(changed_lines(by_hand.as_bytes(), site.text("world.ron").as_bytes()).1.len(), 1);
    site.ask(EditorRequest::Undo);
    site.save();
    assert_eq!(site.text("world.ron"), by_hand);
}

#[test]
fn a_change_to_the_same_line_is_a_conflict_that_the_builder_settles() {
    for (keeps_draft, is_running) in [(true, true), (false, true), (false, false)] {
        let mut site = Site::open(&village());
        site.patch(("props", "lantern"), "Lantern", "Lamp");
        site.paint(rect((0, 0), (0, 0)), "sand");
        let by_hand = site
            .text("world.ron")
            .replace("\"Lantern\"", "\"Torch\"")
            .replace("\"Tree\"", "\"Elm\"");
        let write = |folder: &Path| fs::write(folder.join("world.ron"), &by_hand).unwrap();
        if is_running {
            write(site.folder.path());
        } else {
            site = site.restart(write);
        }
        // The save may come before the editor has noticed.
        assert!(site.try_save().unwrap_err().contains("world.ron"));
        site.wait(|it| !it.heard().status.conflicts.is_empty());
        let Conflict { path, in_draft, in_file, .. } = site.heard().status.conflicts[0].clone();
        assert!(
            in_draft.contains("Lamp") && in_file.contains("Torch") && in_file.lines().count() == 1,
            "{in_draft} {in_file}"
        );
        assert!(site.try_save().is_err() && site.text("world.ron") == by_hand);

        site.edit(Change::Resolve { path, keeps_draft });
        let [kept, other] = if keeps_draft { ["Lamp", "Torch"] } else { ["Torch", "Lamp"] };
        site.save();
        assert!(site.text("world.ron").contains(kept));
        assert_eq!((&*name_of(&site, "tree"), site.ground(tile(0, 0))), ("Elm", "sand"));
        site.ask(EditorRequest::Undo);
        assert_eq!(name_of(&site, "lantern"), other);
    }
}

#[test]
fn rows_are_never_merged_into_a_map_that_has_grown() {
    const PATH: &str = "maps/area_1.ron";
    for keeps_draft in [true, false] {
        let mut site = Site::open(&village());
        site.paint(rect((60, 60), (61, 61)), "sand");
        site.save();
        site.paint(rect((55, 58), (56, 58)), "path");
        site.edit(Change::Sculpt(Cover::Rect(rect((55, 58), (56, 58))), Sculpt::Raise(1.0)));
        let saved = site.text(PATH);
        // Rubs out the southern row of sand.
        let row = saved.lines().rfind(|it| it.ends_with("\",") && it.contains('.')).unwrap();
        let (north, south) = saved.rsplit_once(row).unwrap();
        let by_hand = format!("{north}{}{south}", row.replace('.', " "));
        fs::write(site.folder.path().join(PATH), &by_hand).unwrap();
        site.wait(|it| !it.heard().status.conflicts.is_empty());
        assert!(site.heard().status.conflicts[0].in_draft.contains("origin"));

        site.edit(Change::Resolve { path: PATH.to_owned(), keeps_draft });
        site.save();
        assert_eq!(
            [tile(60, 61), tile(60, 60), tile(55, 58)].map(|it| site.ground(it)),
            if keeps_draft { ["sand", "sand", "path"] } else { ["sand", "", ""] }
        );
        assert_eq!(site.text(PATH).contains("heights"), keeps_draft);
    }
}

#[test]
fn a_file_that_a_text_editor_has_broken_is_left_alone() {
    let mut site = Site::open(&village());
    site.rewrite("world.ron", "maps: {", "maps: {{");
    site.wait(|it| !it.heard().status.loads);
    assert!(
        site.try_edit(site.painting(rect((0, 0), (0, 0)), "sand"))
            .unwrap_err()
            .contains("world.ron has a syntax error")
    );

    site.rewrite("world.ron", "maps: {{", "maps: {");
    site.wait(|it| it.heard().status.loads);
    site.paint(rect((0, 0), (0, 0)), "sand");
}

#[test]
#[cfg(unix)]
fn a_link_that_leaves_the_folder_is_never_written_through() {
    let (folder, elsewhere) = (write_game(&village()), tempfile::tempdir().unwrap());
    std::os::unix::fs::symlink(elsewhere.path(), folder.path().join("maps")).unwrap();
    let mut site = Site::in_folder(folder);
    site.paint(rect((0, 0), (0, 0)), "sand");
    site.paint(rect((60, 60), (61, 61)), "sand");

    assert!(site.try_save().unwrap_err().contains("outside the game's folder"));
    assert_eq!(
        (files_in(elsewhere.path()), files_in(site.folder.path())),
        (Files::new(), village())
    );
}

#[test]
fn a_builder_is_told_while_the_draft_cannot_be_kept_on_disk() {
    let mut site = Site::open(&village());
    let journal = site.folder.path().join(".editor/main.draft");
    site.wait(|_| journal.exists());
    fs::remove_file(&journal).and_then(|()| fs::create_dir(&journal)).unwrap();
    site.paint(rect((0, 0), (0, 0)), "sand");
    site.wait(|it| it.heard().status.disk_error.is_some());

    fs::remove_dir(&journal).unwrap();
    site.paint(rect((1, 0), (1, 0)), "sand");
    site.wait(|it| it.heard().status.disk_error.is_none());
    let site = site.restart(|_| {});
    assert_eq!([0, 1].map(|x| site.ground(tile(x, 0))), ["sand"; 2]);
}

#[test]
fn a_second_program_cannot_edit_the_same_world() {
    let site = Site::open(&village());
    let error =
        Harness::try_new(editable(site.folder.path().to_owned())).err().unwrap().to_string();
    assert!(error.contains("another program is editing it"), "{error}");
}
