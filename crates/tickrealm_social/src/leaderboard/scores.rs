//! Works out players' scores, and posts those that have changed.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{AwaitedEvents, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_online::{AccountErased, AccountRenamed};
use tickrealm_realm::prelude::*;
use tickrealm_skills::prelude::*;

use super::{Board, Leaderboard, LeaderboardSettings, LeaderboardsView};
use crate::players::{announce, name_of, permit, uuid_of};

const TOP: &str = "leaderboard_top";
/// The largest whole number that a formula holds exactly.
const MAX_SCORE: f64 = (1_u64 << 53) as f64;

#[derive(Deserialize)]
struct Scoring {
    /// A formula about the player, rounded down. A score of 0 is not listed. Clients are not sent it.
    score: Formula<f64>,
    /// Only players for whom these conditions hold are listed. Clients are not sent them.
    #[serde(default)]
    when: Conditions,
}

impl Section for Scoring {
    type Of = Leaderboard;
    const SECRET: bool = true;
}

#[derive(Serialize, Deserialize)]
pub(super) struct Score {
    list: String,
    pub(super) name: String,
    pub(super) score: i64,
    pub(super) rank: i64,
    /// The realm's number when it was posted.
    since: u64,
}

impl Stored for Score {
    const KIND: &str = "social.score";
}

impl Record for Score {
    fn place(&self) -> Option<ListPlace> {
        Some(ListPlace { list: self.list.clone(), rank: self.rank, tie: self.since.cast_signed() })
    }
}

impl Score {
    pub(super) fn key(list: &str, owner: EntityUuid) -> String {
        format!("{list} {}", owner.0)
    }
}

/// The scores that a realm has of a player, by list.
#[derive(Component, Serialize, Deserialize)]
struct Posted {
    realm: String,
    scores: BTreeMap<String, i64>,
}

pub(super) fn plugin(app: &mut App) {
    let spec = SystemSpec::tick(
        TickStage::Expiry,
        "social.post_scores",
        "Posts the scores of a share of the players.",
    );
    app.declare_fields::<Scoring>()
        .declare_state::<Posted>("social.posted_scores")
        .exempt_from_rollback("social.posted_scores")
        .add_observer(|it: On<AccountRenamed>, mut commands: Commands| {
            commands.queue(rename(it.account, Some(it.name.clone())))
        })
        .add_observer(|it: On<AccountErased>, mut commands: Commands| {
            commands.queue(rename(it.0, None))
        })
        .declare_guarded(&["leaderboard.list"])
        // Event `leaderboard_top`: the subject took first place from someone else, or is the first on a board. `board`
        //   is the board's id, the skill's id, or `'total'`. A player who has just left the world does not get it.
        .declare_event(TOP, &["board", "score"])
        .declare_system(spec.priority(100).skip_when_empty::<With<LeaderboardsView>>(), post_share)
        // That is the last event of a departure, so it follows whatever content does at a logout.
        .add_observer(
            |last: On<Interrupted>,
             mut commands: Commands,
             leavers: Query<(), (With<Departing>, With<LeaderboardsView>)>| {
                let player = last.entity;
                if leavers.contains(player) {
                    commands.queue(move |world: &mut World| post(world, player));
                }
            },
        );
}

/// Puts `name` on the scores of `owner`, or with none removes them.
fn rename(owner: EntityUuid, name: Option<String>) -> impl Command<Out = ()> {
    move |world: &mut World| {
        let keys: Vec<_> = Board::all(world)
            .into_iter()
            .map(|it| Score::key(&it.list(world.resource()), owner))
            .collect();
        let task = RealmTask::new(move |realm| {
            keys.iter().try_for_each(|key| match realm.get::<Score>(key)?.zip(name.clone()) {
                Some((score, name)) => realm.put(key, &Score { name, ..score }),
                None => realm.remove::<Score>(key),
            })
        });
        task.queue(world);
    }
}

fn post_share(
    world: &mut World,
    players: &mut QueryState<(&EntityUuid, Entity), With<LeaderboardsView>>,
) {
    let period = u64::from(world.resource::<LeaderboardSettings>().update_ticks);
    let turn = world.resource::<CurrentTick>().0 % period;
    let due = players.iter(world).filter(|it| it.0.0.as_u64_pair().0 % period == turn);
    let due: BTreeMap<_, _> = due.map(|(id, player)| (id.0, player)).collect();
    due.into_values().for_each(|player| post(world, player));
}

/// A score of 0 is not listed.
fn score_of(world: &World, player: EntityRef, board: Board) -> Option<i64> {
    let content = world.resource::<Content>();
    let score = match board {
        Board::TotalLevel => content
            .iter::<SkillInfo>()
            .map(|it| Some(i64::from(player.get::<Levels>()?.get(it.0).base)))
            .sum::<Option<_>>()?,
        Board::Skill(skill) => (player.get::<Experience>()?.get(skill).in_tenths() / 10).into(),
        Board::Named(id) => {
            let (scoring, scope) = (content.get::<Scoring>(id)?, Scope::new(world, player));
            scoring
                .when
                .holds_in(&scope)
                .then(|| scoring.score.get(&scope).floor().clamp(-MAX_SCORE, MAX_SCORE) as i64)?
        }
    };
    (score != 0).then_some(score)
}

pub(super) fn post(world: &mut World, player: Entity) {
    let (content, realm, is_listed) = (
        world.resource::<Content>(),
        Realm::name(world),
        permit(world, player, "leaderboard.list", &default()).is_ok(),
    );
    // A copy of a world, or an imported character, is in another realm.
    let before = world.get::<Posted>(player).filter(|it| it.realm == realm).map(|it| &it.scores);
    let (mut scores, mut changes) = (before.cloned().unwrap_or_default(), Vec::new());
    for board in Board::all(world) {
        let (list, score) = (
            board.list(content),
            score_of(world, world.entity(player), board).filter(|_| is_listed),
        );
        let old = scores.remove(&list);
        scores.extend(score.map(|it| (list.clone(), it)));
        if old != score || (before.is_none() && world.get::<Posted>(player).is_some()) {
            changes.push((
                board,
                list,
                score.map(|it| (it, if board.is_lowest_first(content) { it } else { -it })),
            ));
        }
    }
    if changes.is_empty() {
        return;
    }
    let (posted, owner, name) = (
        Posted { realm: realm.to_owned(), scores },
        uuid_of(world, player),
        name_of(world, player),
    );
    let wants_top = world.resource::<AwaitedEvents>().contains(TOP);
    world.entity_mut(player).insert(posted);
    let task = RealmTask::new(move |realm| {
        let mut topped = Vec::new();
        for (board, list, score) in &changes {
            let key = Score::key(list, owner);
            let Some((score, rank)) = *score else {
                realm.remove::<Score>(&key)?;
                continue;
            };
            if realm.get::<Score>(&key)?.is_some_and(|it| it.score == score) {
                continue;
            } else if wants_top
                && realm
                    .list::<Score>(list, i64::MIN..=i64::MAX, 1)?
                    .first()
                    .is_none_or(|it| it.0 != key && rank < it.1.rank)
            {
                topped.push((*board, score));
            }
            let since = realm.next_number();
            realm
                .put(&key, &Score { list: list.clone(), name: name.clone(), score, rank, since })?;
        }
        Ok(topped)
    });
    let task = task.then(|world, player, topped| {
        player
            .into_iter()
            .for_each(|player| topped.iter().for_each(|&it| announce_top(world, player, it)))
    });
    task.unhurried().queue_for(world, player);
}

fn announce_top(world: &mut World, player: Entity, (board, score): (Board, i64)) {
    let content = world.resource::<Content>();
    let id = match board {
        Board::TotalLevel => "total",
        Board::Skill(skill) => content.id_text(skill),
        Board::Named(id) => content.id_text(id),
    };
    announce(
        world,
        player,
        TOP,
        EffectContext::default().with_text("board", id).with_number("score", score),
    );
}
