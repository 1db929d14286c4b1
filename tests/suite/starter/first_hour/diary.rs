//! Notes each thing that a client meets for the first time.

use std::{collections::BTreeSet, fmt};

use tickrealm::story::{Hint, QuestOffers};

use super::TICKS_IN_A_MINUTE;
use crate::support::*;

/// The report marks a stretch with nothing new if it has more ticks than this.
const DULL: u64 = TICKS_IN_A_MINUTE;

#[derive(Resource, Default)]
pub(super) struct Diary {
    met: BTreeSet<String>,
    /// Each with its tick.
    firsts: Vec<(u64, String)>,
    /// The words of hints and of the journal that have not been read yet.
    pub(super) unread: usize,
    /// The quests that were finished with more to do and none on offer.
    pub(super) unguided: Vec<String>,
}

impl Diary {
    fn note(&mut self, now: u64, what: String) -> bool {
        let is_new = self.met.insert(what.clone());
        self.firsts.extend(is_new.then_some((now, what)));
        is_new
    }

    /// Its ticks, and what came before it.
    pub(super) fn longest_gap(&self, end: u64) -> (u64, &str) {
        let ends = self.firsts.iter().skip(1).map(|it| it.0).chain([end]);
        self.firsts.iter().zip(ends).map(|((from, what), to)| (to - from, &**what)).max().unwrap()
    }
}

impl fmt::Display for Diary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut before = 0;
        for (tick, what) in &self.firsts {
            if tick - before > DULL {
                writeln!(out, "       nothing new for {}", time(tick - before))?;
            }
            writeln!(out, "{:>6} {what}", time(*tick))?;
            before = *tick;
        }
        Ok(())
    }
}

pub(super) fn time(ticks: u64) -> String {
    format!(
        "{}:{:02}",
        ticks / TICKS_IN_A_MINUTE,
        ticks % TICKS_IN_A_MINUTE * 60 / TICKS_IN_A_MINUTE
    )
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Diary>().add_systems(Last, write);
}

fn write(
    mut diary: ResMut<Diary>,
    player: Single<
        (&Position, &Inventory, &Focus, Option<&Journal>, Option<&QuestOffers>, Option<&Statuses>),
        With<LocalPlayer>,
    >,
    (mut hints, mut levels): (MessageReader<Hint>, MessageReader<LevelUp>),
    (things, index): (Query<&FromBlueprint>, Res<EntityIndex>),
    (content, now): (Res<Content>, Res<CurrentTick>),
) {
    let (at, pack, focus, journal, offers, statuses) = *player;
    let words = |text: &str| text.split(' ').count();
    let target = focus.0.and_then(|it| things.get(index.get(it)?).ok());
    let met = (Region::all_at(&content, at.tile()).map(|it| format!("place {}", it.1.name)))
        .chain(pack.stacks().map(|it| format!("item {}", content.id_text(it.item))))
        .chain(target.map(|it| format!("thing {}", content.id_text(it.0))))
        .chain(
            statuses
                .into_iter()
                .flat_map(|it| it.iter())
                .map(|it| format!("status {}", content.id_text(it.status))),
        )
        .chain(levels.read().map(|it| format!("first level in {}", content.id_text(it.skill))));
    met.for_each(|it| _ = diary.note(now.0, it));
    for hint in hints.read() {
        diary.note(now.0, format!("hint {:?}", hint.text));
        diary.unread += words(&hint.text);
    }

    let Some(journal) = journal else { return };
    let is_done = |id| journal.status(id, &content) == QuestStatus::Completed;
    for (id, quest) in content.iter::<Quest>() {
        if let Some(stage) = journal.stage(id, &content) {
            let name = format!("{}: {}", quest.name, stage.goals[0].text);
            if diary.note(now.0, format!("stage {name}")) {
                diary.unread += stage.goals.iter().map(|it| words(&it.text)).sum::<usize>();
            }
        } else if is_done(id) && diary.note(now.0, format!("END OF {}", quest.name)) {
            let has_next =
                !journal.open_quests().is_empty() || offers.is_some_and(|it| !it.is_empty());
            if !has_next && !content.iter::<Quest>().all(|it| is_done(it.0)) {
                diary.unguided.push(quest.name.clone());
            }
        }
    }
}
