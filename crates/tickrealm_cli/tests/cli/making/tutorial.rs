//! Follows `docs/tutorial.md`, block by block. A `Harness` stands in for each window.

#[expect(dead_code, reason = "its `main` is only compiled; its `game` is played")]
mod program;

use bevy::prelude::{App, Name};
use tickrealm::prelude::*;

use crate::support::{Home, Running};

const PAGE: &str = include_str!("../../../../../docs/tutorial.md");

struct Reader {
    home: Home,
    folder: &'static str,
    server: Option<(Running, String)>,
    /// Everything that the commands have printed.
    printed: String,
}

struct Play {
    game: Harness,
    me: TestClient,
}

impl Reader {
    /// Takes the steps under the next of `sections`, and returns the lines that it says to type in chat.
    fn follow(
        &mut self,
        sections: &mut impl Iterator<Item = &'static str>,
        title: &str,
    ) -> Vec<&'static str> {
        let section = sections.next().unwrap();
        assert!(section.starts_with(title), "{title} is not next");
        let mut chat = Vec::new();
        for block in section.split("```").skip(1).step_by(2) {
            match block.split_once('\n').unwrap() {
                ("sh", lines) => lines.lines().for_each(|line| self.run(line)),
                ("text", lines) => chat.extend(lines.lines()),
                ("ron" | "rust", text) => {
                    let path = text.lines().next().unwrap().strip_prefix("// ").unwrap();
                    self.home.write(path, text);
                }
                (language, _) => panic!("a block in {language:?} is not followed"),
            }
        }
        chat
    }

    fn run(&mut self, line: &'static str) {
        let words: Vec<_> = line.split(' ').collect();
        let address = self.server.as_ref().map_or(String::new(), |it| it.1.clone());
        self.printed += &match words[..] {
            ["tickrealm", "play", folder] => return self.folder = folder,
            ["cargo", "run", "--release", "--manifest-path", manifest, "--", "play", folder] => {
                assert!(self.home.read(manifest).contains("tickrealm_cli"));
                return self.folder = folder;
            }
            ["tickrealm", "serve", ref rest @ .., "--listen", _] => {
                return self.server = Some(self.home.serve("127.0.0.1:0", rest));
            }
            ["tickrealm", "join", _, ref rest @ ..] => {
                self.home.run(&[&["agent", &address], rest].concat())
            }
            ["tickrealm", "admin", _, ref rest @ ..] => {
                self.home.run(&[&["admin", &address], rest].concat())
            }
            ["tickrealm", "restore", file] => {
                self.home.run(&["password", "Latecomer"]);
                self.server = None;
                self.home.run(&["restore", file])
            }
            ["tickrealm", ref rest @ .., "PATH/TO/tickrealm"] => {
                self.home.run(&[rest, &[concat!(env!("CARGO_MANIFEST_DIR"), "/../..")]].concat())
            }
            ["tickrealm", ref rest @ ..] => self.home.run(rest),
            _ => panic!("{line:?} is not followed"),
        };
    }

    fn play_with(&self, add: fn(&mut App, ContentSource)) -> Play {
        let content = ContentSource::folder(self.home.0.path().join(self.folder));
        let mut game = Harness::new(move |app| add(app, content.clone()));
        let me = game.join("Wanderer");
        game.character(me).insert(Operator);
        Play { game, me }
    }

    fn play(&self) -> Play {
        self.play_with(|app, content| _ = app.add_plugins(GamePlugins::new(content)))
    }
}

impl Play {
    /// As the window does when a file is saved.
    fn reload(&mut self) {
        tickrealm::content::reload(self.game.server_mut()).unwrap();
        self.game.tick();
    }

    fn type_in(&mut self, lines: &[&str]) {
        for line in lines {
            self.game.act(self.me, RunCommand(line.strip_prefix('/').unwrap().to_owned()));
            self.game.ticks(2);
        }
    }

    fn carried(&self, item: &str) -> u32 {
        self.game.seen::<Inventory>(self.me).count(self.game.id(item))
    }

    #[track_caller]
    fn until(&mut self, is_done: impl Fn(&Self) -> bool) {
        for _ in 0..200 {
            self.game.tick();
            if is_done(self) {
                return;
            }
        }
        panic!("it never happened; the last notice is {:?}", self.game.last_notice(self.me));
    }

    fn interact(&mut self, verb: &'static str, blueprint: &str) {
        let target = self.game.nearest(self.me, blueprint).unwrap();
        self.game.act(self.me, Interact::new(verb, target));
    }

    fn talk(&mut self) {
        self.interact(TALK, "beekeeper");
        self.until(|it| it.game.replica(it.me).contains::<Conversation>());
    }
}

#[test]
fn the_tutorial_can_be_followed_and_its_game_played() {
    let mut reader = Reader { home: Home::new(), folder: "", server: None, printed: String::new() };
    let page = &mut PAGE.split("\n## ");
    reader.follow(page, "# Tutorial");

    let mut play = reader.play();

    let chat = reader.follow(page, "An item");
    play.reload();
    play.type_in(&chat);
    play.game.character(play.me).get_mut::<Health>().unwrap().current = 1;
    let honey = play.game.id("honey");
    let bag = play.game.seen::<Inventory>(play.me);
    let slot = (0..28).find(|&slot| bag.get(slot).is_some_and(|it| it.item == honey)).unwrap();
    play.game.act(play.me, UseItem::new(InventoryItem { slot, item: honey }, "combat.consume"));
    play.until(|it| it.carried("honey") == 0);
    assert_eq!(play.game.seen::<Health>(play.me).current, 6);

    let chat = reader.follow(page, "A mob");
    play.reload();
    play.game.act(play.me, Walk(Tile::new(5, 0)));
    play.game.ticks(8);
    play.type_in(&chat);
    play.interact(ATTACK, "wasp");
    play.until(|it| {
        it.game
            .in_view::<Pile>(it.me)
            .iter()
            .any(|pile| pile.get::<Name>().is_some_and(|name| name.as_str() == "Honey"))
    });

    for title in ["A skill", "A quest"] {
        reader.follow(page, title);
        play.reload();
    }
    reader.follow(page, "A map");
    assert!(reader.home.0.path().join("map.png").is_file());
    let mut play = reader.play();
    let quest = play.game.id::<Quest>("honey_thief");
    let stage = |it: &Play| it.game.seen::<Journal>(it.me).progress(quest).unwrap().stage;
    play.talk();
    let serial = play.game.seen::<Conversation>(play.me).serial;
    play.game.act(play.me, Respond::new(serial, 0));
    play.game.tick();
    play.interact(ATTACK, "wasp");
    play.until(|it| stage(it) == 1);
    play.interact(GATHER, "hive");
    play.until(|it| stage(it) == 2);
    let earned = play.game.seen::<Experience>(play.me).get(play.game.id("beekeeping"));
    assert_eq!((play.carried("honey"), earned.in_tenths()), (2, 600));
    play.talk();
    assert_eq!(play.carried("coins"), 50);

    reader.follow(page, "A model");
    play.reload();
    play.until(|it| it.game.nearest(it.me, "wasp").is_some());
    let Play { game, me } = play;
    let wasp = game.client(me).resource::<EntityIndex>().get(game.nearest(me, "wasp").unwrap());
    assert_eq!(game.client(me).get(wasp.unwrap()), Some(&Visual(game.id("wasp"))));

    reader.follow(page, "A plugin");
    assert_eq!(reader.home.read("my_program/src/main.rs"), include_str!("tutorial/program.rs"));
    let mut play = reader.play_with(program::game);
    play.interact(GATHER, "hive");
    play.until(|it| {
        let mut log = it.game.client(it.me).resource::<NoticeLog>().iter();
        log.any(|line| line == "That is harvest number 2.")
    });

    reader.follow(page, "Hosting");
    assert!(reader.printed.contains("It is announced."), "{}", reader.printed);
    reader.follow(page, "Backup");
    assert!(reader.home.0.path().join("tickrealm.db.pem").is_file());
    reader.home.run(&["operator", "Ada", "--revoke"]);
    reader.home.fail(&["operator", "Latecomer"]);
    assert_eq!(page.next(), None);
}
