//! Any series of edits, followed by their undoing, leaves every character and stored value as it was.

use std::collections::BTreeMap;

use tickrealm::core::{
    Dice,
    wire::{DeclaredState, Storage},
};

use super::*;
use crate::support::views::spelling;

/// What players and game makers count on. The rest, such as the time of the next regeneration, passes by itself.
const LASTING: [&str; 14] = [
    "content.blueprint",
    "core.health",
    "core.key_values",
    "core.levels",
    "core.name",
    "items.bank",
    "items.equipment",
    "items.inventory",
    "items.overflow",
    "skills.experience",
    "story.fired_once",
    "story.journal",
    "tiles.home",
    "tiles.position",
];

/// A game's text, in the parts that are edited.
#[derive(Clone, Debug)]
struct Draft {
    examine: u32,
    given_times: u32,
    imp_health: u32,
    origin: i32,
    /// `None` while the map's file is missing.
    row: Option<Vec<char>>,
    has_pond: bool,
    stages: Vec<String>,
    /// Each rename adds to it.
    ruby_ids: Vec<String>,
    lists_rename: bool,
    has_ruby: bool,
    ruby_stacks: bool,
    hat_slot: &'static str,
    has_skill: bool,
}

fn stage(name: &str) -> String {
    format!(
        r#"(journal: "{name}", goals: [(text: "{name}", on: Signal("{name}"), count: 3)], then: [GiveItem(item: "coins")])"#
    )
}

impl Draft {
    fn first() -> Self {
        Self {
            examine: 0,
            given_times: 0,
            imp_health: 10,
            origin: 0,
            row: Some("jj.i..j.".chars().collect()),
            has_pond: false,
            stages: ["one", "two", "three"].map(stage).into(),
            ruby_ids: vec!["ruby".to_owned()],
            lists_rename: false,
            has_ruby: true,
            ruby_stacks: true,
            hat_slot: "Head",
            has_skill: true,
        }
    }

    fn edit(&mut self, dice: &mut Dice) {
        let mut below = |count: usize| dice.roll(0..=count as u32 - 1) as usize;
        match below(15) {
            0 => self.examine += 1,
            1 => self.given_times = below(4) as u32,
            2 => self.imp_health = 5 + below(20) as u32,
            3 => self.origin = below(5) as i32,
            4 => self.row = self.row.is_none().then(|| "j.ji..j.".chars().collect()),
            5 => self.row.iter_mut().for_each(|row| row.swap(below(8), below(8))),
            6 => self.row.iter_mut().for_each(|row| row[below(8)] = ['j', 'i', '.'][below(3)]),
            7 => self.has_pond ^= true,
            8 => self
                .stages
                .insert(below(self.stages.len() + 1), stage(&format!("new {}", below(999)))),
            9 => match (below(self.stages.len()), below(4)) {
                (at, 0) if self.stages.len() > 1 => _ = self.stages.remove(at),
                (at, 2) => self.stages[at] = self.stages[at].replace("count: 3", "count: 1"),
                (at, 1) => self.stages[at] = stage(&format!("rewritten {}", below(999))),
                (at, _) => self.stages.swap(at, 0),
            },
            12 => self.stages.truncate(1 + below(2)),
            13 => self.row.iter_mut().for_each(|row| row.insert(below(8), '.')),
            10 if self.has_ruby => {
                self.ruby_ids.push(format!("ruby_{}", self.ruby_ids.len()));
                self.lists_rename = true;
            }
            11 => {
                (self.has_ruby, self.ruby_stacks, self.lists_rename) =
                    (below(2) == 0, below(2) == 0, false)
            }
            _ => (self.hat_slot, self.has_skill) = (["Head", "Cape"][below(2)], below(2) == 0),
        }
    }

    fn text(&self) -> String {
        let Self { examine, given_times, imp_health, origin, ruby_stacks, hat_slot, .. } = self;
        let when = |is_there: bool, text: String| if is_there { text } else { String::new() };
        let (ruby, former) = self.ruby_ids.split_last().unwrap();
        let rename = former
            .last()
            .filter(|_| self.lists_rename)
            .map(|old| format!(r#""item": {{"{old}": "{ruby}"}}"#));
        let row = self.row.as_ref().map(String::from_iter);
        let yard = row.map(|row| {
            format!(r#""yard": (origin: ({origin}, 3), legend: "yard", rows: ["{row}"]),"#)
        });
        format!(
            r#"(settings: (renames: {{{}}}), maps: {{{} {}}}, skills: {{{}}},
                items: {{"hat": (name: "Hat", equip: (slot: {hat_slot})), {}}},
                props: {{"jar": (name: "Jar", examine: "{examine}", data: {{"times": Int({given_times})}})}},
                mobs: {{"imp": (name: "Imp", combat: (health: {imp_health}), regeneration: (ticks: 9000))}},
                legends: {{"yard": (tiles: {{'j': (spawn: "jar"), 'i': (spawn: "imp"), '.': (ground: "grass")}})}},
                quests: {{"errand": (name: "Errand", summary: "An errand.", stages: [{}])}},
                triggers: {{"errand": (on: Join, once: true, then: [StartQuest("errand")])}})"#,
            rename.unwrap_or_default(),
            yard.unwrap_or_default(),
            when(
                self.has_pond,
                r#""pond": (origin: (-1, 0), legend: "plain", rows: ["~~~"]),"#.to_owned()
            ),
            when(self.has_skill, r#""yews": (name: "Yews")"#.to_owned()),
            when(self.has_ruby, format!(r#""{ruby}": (name: "Ruby", stackable: {ruby_stacks})"#)),
            self.stages.join(", "),
        )
    }
}

/// Gives two characters and the things of the map something to lose.
fn play(game: &mut TestGame) -> [TestClient; 2] {
    let players = ["Ada", "Bob"].map(|name| game.join(name));
    for player in players {
        game.give(player, "ruby", 5);
        game.arm(player, "hat", 1);
        game.train_to(player, "yews", 20);
        for name in ["one", "one", "one", "two"] {
            let id = game.id_of(player);
            game.server_mut()
                .resource_mut::<Happenings>()
                .report(id, Happening::Signal(name.to_owned()));
            game.tick();
        }
    }
    let mut things = game.server_mut().query_filtered::<(Option<&mut KeyValues>, Option<&mut Health>), (With<FromBlueprint>, Without<Player>)>();
    for (times, (values, health)) in (1..).zip(things.iter_mut(game.server_mut())) {
        values
            .into_iter()
            .for_each(|mut it| _ = it.insert("times".to_owned(), DataValue::Int(times)));
        health.into_iter().for_each(|mut it| it.current -= 2);
    }
    players
}

fn lasting_state(game: &TestGame) -> BTreeMap<(EntityId, &'static str), String> {
    let (world, mut state) = (game.server(), BTreeMap::new());
    for (id, entity) in world.resource::<EntityIndex>().iter() {
        for key in LASTING {
            let part = &world.resource::<DeclaredState>()[key];
            let Storage::Component { get, .. } = part.storage else {
                panic!("`{key}` is no component")
            };
            let text = get(world.entity(entity))
                .map(|it| spelling(world).scope(|| part.to_text(&it)).unwrap());
            // A container that has been emptied still lists its slots.
            state.extend(
                text.map(|it| ((id, key), it.replace("None,", "").replace("[None]", "[]"))),
            );
        }
    }
    state
}

#[test]
fn edits_and_their_undoing_leave_every_character_and_stored_value_as_it_was() {
    let seeds = std::env::var("TICKREALM_EDIT_SEEDS").map_or(12, |it| it.parse().unwrap());
    for seed in 0..seeds {
        let (save, mut dice, mut drafts) = (Save::new(), Dice::new(seed), vec![Draft::first()]);
        let mut game = save.run(&field_game(&drafts[0].text()));
        let [_, bob] = play(&mut game);
        let before = lasting_state(&game);
        game.log_out(bob);

        for _ in 0..dice.roll(2..=8) {
            let mut draft = drafts[drafts.len() - 1].clone();
            (0..dice.roll(1..=3)).for_each(|_| draft.edit(&mut dice));
            drafts.push(draft);
        }
        // They are undone one by one, or all at once.
        let undone = drafts.iter().rev().skip(if dice.chance(1, 2) { 1 } else { drafts.len() - 1 });
        for draft in drafts[1..].iter().chain(undone) {
            if dice.chance(1, 3) {
                stop(game);
                game = save.run(&field_game(&draft.text()));
                game.join("Ada");
            } else {
                game.reload(&draft.text());
            }
            if dice.chance(1, 4) {
                let bob = game.join("Bob");
                game.log_out(bob);
            }
        }

        game.join("Bob");
        let after = lasting_state(&game);
        for key in before.keys().chain(after.keys()) {
            assert_eq!(before.get(key), after.get(key), "seed {seed}: {key:?} after {drafts:#?}");
        }
        assert_eq!(audit(game.server()), []);
    }
}
