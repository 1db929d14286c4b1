//! Who may edit, and several builders at once.

use super::*;

#[test]
fn only_operators_edit_and_only_where_it_is_allowed() {
    let mut site = Site::open(&village());
    let (ada, bob) = (site.ada, site.join("Bob"));
    site.heard.insert(9, (bob, default()));
    let change = site.painting(rect((0, 0), (0, 0)), "sand");
    assert_eq!(site.edit_as(bob, change.clone()).unwrap_err(), "Only operators can edit.");
    assert!(
        site.ask_as(
            bob,
            EditorRequest::Open(Some(DefinitionKey::new("dialogues", "woodcutter")), 0)
        )
        .is_err()
    );
    assert!(site.heard_by(bob).definition.is_none() && !site.replica(bob).contains::<Builder>());

    site.character(ada).remove::<Operator>();
    assert!(site.try_edit(change.clone()).is_err() && !site.replica(ada).contains::<Builder>());
    assert_eq!(site.ground(tile(0, 0)), "path");

    let folder = write_game(&village());
    let (game, ada) = TestGame::start_from(ContentSource::folder(folder.path()));
    let mut site = Site { game, ada, heard: [(0, (ada, default()))].into(), gestures: 0, folder };
    site.character(ada).insert(Operator);
    assert_eq!(site.try_edit(change).unwrap_err(), "Editing is off on this server.");
    assert!(
        !site.replica(ada).contains::<Builder>() && !site.folder.path().join(".editor").exists()
    );
}

#[test]
fn builders_see_each_other_and_undo_only_their_own_work() {
    let mut site = Site::open(&village());
    let bob = site.add_builder("Bob");
    site.ask_as(bob, EditorRequest::Look(tile(9, 9))).unwrap();
    assert_eq!(site.heard().status.others, [("Bob".to_owned(), tile(9, 9))]);

    // Ada's stroke makes the map and the legend's entry that Bob's then uses.
    site.paint(rect((60, 60), (60, 60)), "sand");
    site.edit_as(bob, site.painting(rect((62, 60), (62, 60)), "sand")).unwrap();
    site.ask(EditorRequest::Undo);
    assert_eq!([60, 62].map(|x| site.ground(tile(x, 60))), ["", "sand"]);

    site.edit_as(bob, site.painting(rect((50, 50), (50, 50)), "path")).unwrap();
    site.ask(EditorRequest::Redo);
    site.save();
    let site = site.restart(|_| {});
    assert_eq!(
        [tile(60, 60), tile(62, 60), tile(50, 50)].map(|it| site.ground(it)),
        ["sand", "sand", "path"]
    );
}

#[test]
fn an_undo_that_would_take_anothers_work_is_refused() {
    let mut site = Site::open(&village());
    let bob = site.add_builder("Bob");
    site.paint(rect((3, -3), (3, -3)), "sand");
    site.paint(rect((0, 0), (1, 0)), "sand");
    site.edit_as(bob, site.painting(rect((1, 0), (1, 0)), "planks")).unwrap();

    assert!(
        site.ask_as(site.ada, EditorRequest::Undo)
            .unwrap_err()
            .starts_with("Bob has changed that since")
    );
    site.ask(EditorRequest::Undo);
    assert_eq!(
        [tile(0, 0), tile(1, 0), tile(3, -3)].map(|it| site.ground(it)),
        ["sand", "planks", "grass"]
    );
}

#[test]
fn a_patch_of_a_definition_that_another_has_changed_is_refused() {
    let mut site = Site::open(&village());
    let bob = site.add_builder("Bob");
    let late = site.patching(bob, ("props", "lantern"), "Lantern", "Torch");
    site.patch(("props", "lantern"), "Lantern", "Lamp");

    let refusal = site.edit_as(bob, late).unwrap_err();
    assert!(
        refusal.contains("changed lantern meanwhile") && refusal.ends_with("Torch"),
        "{refusal}"
    );
    assert!(site.heard_by(bob).definition.clone().unwrap().text.unwrap().contains("Lamp"));
}

#[test]
fn a_builder_who_loses_the_connection_finds_the_work_and_its_history_again() {
    let mut site = Site::open(&village());
    let ada = site.ada;
    site.paint(rect((0, 0), (0, 0)), "sand");
    site.disconnect(ada);
    site.ticks(2);

    site.ada = site.add_builder("Ada");
    assert_eq!(site.ground(tile(0, 0)), "sand");
    site.ask(EditorRequest::Undo);
    assert_eq!(site.ground(tile(0, 0)), "path");
}
