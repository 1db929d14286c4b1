//! Players who read different languages, in one world.

mod catalogs;

use tickrealm::net::{AvailableLanguages, PreferredLanguages};

use crate::support::served::*;
use crate::support::*;

const HEADER: &str = "msgid \"\"\nmsgstr \"Plural-Forms: nplurals=2; plural=(n != 1);\\n\"\n\n";

const GAME: &str = r#"(
    npcs: {"sage": (name: "Sage", dialogue: "sage", use_verb: "Ask", script: "sage.rhai")},
    dialogues: {"sage": (start: [(node: "hello")], nodes: {
        "hello": (says: "The word is swordfish, {name}.", responses: [(says: "Thanks.")]),
    })},
    triggers: {"greeting": (on: Join, then: [Tell("Welcome.")])},
)"#;

const SCRIPT: &str = r#"fn on_interact(me, player) {
    me.Say(tr("{who} has {count} {item}.", "{who} has {count} of {item}.", #{
        who: player.name(), count: 1200, item: tr("Gem"),
    }));
}"#;

const GERMAN: &str = r#"
msgctxt "the name of your language, in that language"
msgid "English"
msgstr "Deutsch"

msgid "Welcome."
msgstr "Willkommen."

msgid "The word is swordfish, {name}."
msgstr "{name}, das Wort ist Schwertfisch."

msgid "The word was herring."
msgstr "Das Wort war Hering."

msgid "Gem"
msgstr "Edelstein"

msgid "Foraging"
msgstr "Sammeln"

msgid "You need {count} × {item}."
msgstr "Du brauchst {count} × {item}."

msgid "{who} has {count} {item}."
msgid_plural "{who} has {count} of {item}."
msgstr[0] "{who} hat einen {item}."
msgstr[1] "{who} hat {count} Stück {item}."
"#;

fn content() -> ContentSource {
    field(GAME).with_file("sage.rhai", SCRIPT).with_file("lang/de.po", format!("{HEADER}{GERMAN}"))
}

fn start(content: ContentSource) -> TestGame {
    TestGame(Harness::new(move |app| _ = app.add_plugins(rules(content.clone()))))
}

fn join(game: &mut TestGame, name: &str, languages: &[&str]) -> TestClient {
    let wanted = PreferredLanguages(languages.iter().map(|&it| it.to_owned()).collect());
    let client =
        Game::new(move |app| _ = app.add_plugins(rules(default())).insert_resource(wanted.clone()));
    let client = game.connect(name, client);
    game.ticks(3);
    client
}

#[test]
fn each_player_is_told_in_their_own_language_from_the_first_line_on() {
    let mut game = start(content());
    let [ada, bob, eve] = [("Ada", "de-AT"), ("Bob", "en-GB"), ("Eve", "fr")]
        .map(|(name, tag)| join(&mut game, name, &[tag]));
    assert_eq!(
        [ada, bob, eve].map(|it| game.last_notice(it)),
        ["Willkommen.", "Welcome.", "Welcome."]
    );
    let names: Vec<_> =
        game.client(bob).resource::<AvailableLanguages>().0.iter().map(|it| &it.name).collect();
    assert_eq!(names, ["English", "Deutsch"]);
}

#[test]
fn a_second_choice_counts_and_then_the_games_default() {
    let mut game = start(
        content().with_file("a.ron", r#"(settings: (translation: (default_language: "de")))"#),
    );
    let [ada, bob] = [("Ada", ["fr", "it"]), ("Bob", ["fr", "en_US.UTF-8"])]
        .map(|(name, tags)| join(&mut game, name, &tags));
    assert_eq!([ada, bob].map(|it| game.last_notice(it)), ["Willkommen.", "Welcome."]);
}

#[test]
fn dialogue_is_translated_on_the_server_and_stays_secret() {
    let mut game = start(content());
    let (ada, sage) = (join(&mut game, "Ada", &["de"]), game.spawn("sage", tile(1, 0)));
    let catalog = format!("{:?}", game.client(ada).resource::<Catalog>());
    assert!(catalog.contains("Edelstein") && catalog.contains("Du brauchst"), "{catalog}");
    for secret in ["Schwertfisch", "swordfish", "Hering", "Willkommen", "Stück"] {
        assert!(!catalog.contains(secret), "{secret}");
    }

    game.talk(ada, sage, &[]);
    let said = game.seen::<Conversation>(ada);
    assert_eq!(said.text, "Ada, das Wort ist Schwertfisch.");
    assert_eq!(said.responses, ["Thanks."]);
}

#[test]
fn viewers_each_hear_a_scripts_remark_in_their_language_with_names_left_alone() {
    let mut game = start(content());
    let (gem, bob) = (join(&mut game, "Gem", &["de"]), join(&mut game, "Bob", &[]));
    let sage = game.spawn("sage", tile(1, 0));
    game.act(gem, Interact::new("story.use_object", sage));
    game.until(5, |game| !game.messages::<OverheadSpeech>(gem).is_empty());
    let heard = [gem, bob].map(|it| game.messages::<OverheadSpeech>(it)[0].text.clone());
    assert_eq!(heard, ["Gem hat 1.200 Stück Edelstein.", "Gem has 1,200 of Gem."]);
}

#[test]
fn the_language_can_change_while_playing_and_a_reload_brings_new_translations() {
    let mut game = start(content());
    let ada = join(&mut game, "Ada", &[]);
    let tell = |game: &mut TestGame| {
        let (player, stack) = (game.character(ada).id(), game.stack("gem", 2_500));
        let refusal = game
            .server_mut()
            .transact(|it| it.consume(Cause::new("test"), Inventory::of(player), stack));
        game.server_mut().resource_mut::<Outbox>().tell(player, refusal.unwrap_err().phrase());
        game.tick();
        game.last_notice(ada).to_owned()
    };
    assert_eq!(tell(&mut game), "You need 2,500 × Gem.");
    game.client_mut(ada).insert_resource(PreferredLanguages(vec!["de".to_owned()]));
    game.ticks(2);
    assert_eq!(tell(&mut game), "Du brauchst 2.500 × Edelstein.");

    let edited = format!("{HEADER}{}", GERMAN.replace("Edelstein", "Juwel"));
    game.try_reload(field(GAME).with_file("sage.rhai", SCRIPT).with_file("lang/de.po", edited))
        .unwrap();
    game.tick();
    assert_eq!(tell(&mut game), "Du brauchst 2.500 × Juwel.");
    assert_eq!(game.client(ada).resource::<Catalog>().tr("Gem"), "Juwel");
}

#[test]
fn the_reason_for_a_refused_login_keeps_its_values_for_the_client_to_translate() {
    let served = Served::start("");
    let error =
        served.call("Ada", Credentials::Register("short".into())).wait_for_character(PATIENCE);
    let Err(tickrealm::online::ClientError::Closed(farewell)) = error else { panic!("{error:?}") };
    let phrase = farewell.phrase();
    assert!(phrase.source().contains('{'), "{phrase:?}");
    assert!(
        tickrealm::content::Template::engine().phrases().any(|it| it.source() == phrase.source())
    );
}
