//! Plays the starter game in a made-up language, in which every Latin letter is a Cyrillic one. A Latin letter on the
//! screen is then a text that has bypassed the catalogue, or that `translate extract` does not find.

use std::collections::BTreeSet;

use tickrealm::{
    content::{Template, source_texts},
    core::placeholders,
    ui::SystemLanguages,
};

use super::*;

const CLOCKS: &str = "(settings: (clocks: (step_hz: 10, tick_ms: 100, send_hz: 10)))";

pub(super) fn pseudo(text: &str) -> String {
    let kept: Vec<_> = placeholders(text).map(|it| it.0).collect();
    let convert = |(at, letter): (usize, char)| match letter {
        'a'..='z' | 'A'..='Z' if !kept.iter().any(|it| it.contains(&at)) => {
            char::from_u32(0x430 + letter as u32 % 32).unwrap()
        }
        other => other,
    };
    text.char_indices().map(convert).collect()
}

pub(super) fn starter_in_pseudo_language() -> ContentSource {
    let mut template = Template::engine().clone();
    template.extend(source_texts(
        Harness::new(|app| _ = app.add_plugins(rules(starter_content()))).server(),
    ));
    let entry = |phrase: Phrase| {
        let (context, source) = (phrase.context(), phrase.source());
        let forms = match phrase.plural() {
            Some(many) => format!(
                "msgid_plural {many:?}\nmsgstr[0] {:?}\nmsgstr[1] {:?}",
                pseudo(source),
                pseudo(many)
            ),
            None => format!("msgstr {:?}", pseudo(source)),
        };
        format!("msgctxt {context:?}\nmsgid {source:?}\n{forms}\n\n")
    };
    starter_content()
        .with_file("clocks.ron", CLOCKS)
        .with_file("lang/xx.po", template.phrases().map(entry).collect::<String>())
}

/// The words of `texts` that have Latin letters. The names of players, worlds and languages, and the letters on keys, are not translated.
pub(super) fn untranslated(texts: impl IntoIterator<Item = String>) -> BTreeSet<String> {
    let is_latin = |word: &str| {
        word.len() > 1 && !["Ada", "Bob", "main", "English", "Deutsch"].contains(&word)
    };
    let has_latin = |text: &String| text.split(|it: char| !it.is_ascii_alphabetic()).any(is_latin);
    texts.into_iter().filter(has_latin).collect()
}

pub(super) struct Tour {
    pub(super) screen: Screen,
    seen: BTreeSet<String>,
}

impl Tour {
    pub(super) fn start() -> Self {
        let content = starter_in_pseudo_language();
        let rules = move |app: &mut App| _ = app.add_plugins(rules(content.clone()));
        let screen = Screen::open_app(rules.clone(), |app| {
            Game::new(rules).add_to(app, Role::Client);
            app.add_plugins(ClientPlugins).insert_resource(SystemLanguages(vec!["xx".to_owned()]));
        });
        Self { screen, seen: BTreeSet::new() }
    }

    pub(super) fn look(&mut self) {
        self.screen.frames(2);
        self.seen.extend(self.screen.texts_even_if_clipped());
        self.seen.extend(self.screen.world().resource::<NoticeLog>().iter().map(str::to_owned));
    }

    pub(super) fn act(&mut self, action: impl Serialize + Send + 'static) {
        self.screen.app.world_mut().act(action);
        self.screen.ticks(2);
        self.look();
    }

    pub(super) fn click_on(&mut self, source: &str) {
        self.screen.click_on(&pseudo(source));
        self.look();
    }

    /// Rests the pointer at `at` until a tooltip shows.
    fn hover(&mut self, at: Vec2) {
        self.screen.point(at);
        self.screen.frames(12);
        self.look();
    }

    #[track_caller]
    pub(super) fn finish(self, at_least: usize) {
        assert_eq!(untranslated(self.seen.clone()), BTreeSet::new());
        assert!(self.seen.len() >= at_least, "only {} texts were seen", self.seen.len());
    }
}

#[test]
fn every_page_of_the_hud_is_translated() {
    let mut tour = Tour::start();
    for item in ["bronze_sword", "coins", "logs"] {
        tour.screen.give(item, if item == "coins" { 12_345_678 } else { 1 });
    }
    (0..3).for_each(|index| tour.hover(hud::slot(index)));
    tour.screen.click(MouseButton::Right);
    tour.look();
    tour.screen.strike(KeyCode::Escape, Key::Escape);
    for index in 0..8 {
        tour.screen.click_at(hud::tab(index));
        (0..3).for_each(|row| tour.hover(hud::slot(row * 4)));
    }
    tour.screen.strike(KeyCode::KeyM, Key::Character("m".into()));
    tour.look();
    tour.screen.strike(KeyCode::Escape, Key::Escape);
    tour.click_on("Settings");
    ["Controls", "Interface", "Graphics", "Sound", "Look"]
        .into_iter()
        .for_each(|it| tour.click_on(it));
    tour.finish(200);
}

#[test]
fn all_that_comes_of_using_each_thing_in_the_game_is_translated() {
    let mut tour = Tour::start();
    let content = tour.screen.game.server().resource::<Content>().clone();
    let (ada, start) = (*tour.screen.ada().get::<EntityId>().unwrap(), tour.screen.at());
    let is_usable = |id: &Id<Blueprint>| content.group_of(*id) != Some("players");
    for blueprint in content.iter::<Blueprint>().map(|it| it.0).filter(is_usable) {
        let thing = tour.screen.game.spawn(content.id_text(blueprint), start.offset(1, 0));
        let server = tour.screen.game.server();
        let [actor, target] =
            [ada, thing].map(|it| server.entity(server.resource::<EntityIndex>().get(it).unwrap()));
        let offers = server.resource::<Verbs>().offers(VerbContext::new(actor, target, &content));
        let verbs: Vec<_> = offers.iter().map(|it| it.verb).collect();
        let catalog = tour.screen.world().resource::<Catalog>();
        let Blueprint { name, examine, .. } = content.get(blueprint).unwrap();
        tour.seen.extend(
            offers
                .iter()
                .map(|it| catalog.tr(phrase!("verb" => it.label)))
                .chain([name, examine].map(|it| catalog.tr(it))),
        );
        for verb in verbs {
            tour.act(Interact::new(verb, thing));
            tour.screen.game.entity(ada).insert(Position::new(start));
        }
        tour.screen.game.entity(thing).retire();
    }

    tour.screen.game.teleport(tour.screen.bob, start.offset(1, 0));
    let bob = tour.screen.game.id_of(tour.screen.bob);
    tour.act(Interact::new("items.ask_to_trade", bob));
    tour.screen.game.act(tour.screen.bob, Interact::new("items.ask_to_trade", ada));
    tour.screen.until(|it| it.ada().contains::<Trading>());
    tour.look();
    tour.finish(300);
}
