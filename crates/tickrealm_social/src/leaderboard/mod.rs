//! Leaderboards, which rank all the characters of a realm.

mod scores;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_realm::prelude::*;
use tickrealm_tiles::prelude::*;

use self::scores::Score;
use crate::{
    players::{offer_view, uuid_of},
    screens::{RealmScreen, declare_realm_screen, refresh},
};

/// A place that is this far down is not counted exactly.
const LAST_COUNTED_PLACE: u32 = 10_000;

/// The rules of leaderboards.
#[derive(Resource, Clone, Copy, Debug, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LeaderboardSettings {
    /// With `false` the game has no leaderboards, whatever it defines. Default true.
    pub enabled: bool,
    /// Whether each skill has a board, by experience, and the sum of all base levels has one too. Default false.
    pub skills: bool,
    /// How many places are shown. Default 25.
    pub shown: u8,
    /// About how many ticks pass between updates of a player's scores while they play. Default 100.
    pub update_ticks: u32,
}

impl Default for LeaderboardSettings {
    fn default() -> Self {
        Self { enabled: true, skills: false, shown: 25, update_ticks: 100 }
    }
}

impl Settings for LeaderboardSettings {
    fn check(&self, check: &mut Check) {
        check.within("shown", self.shown, 1..=100);
        check.at_least("update_ticks", self.update_ticks, 10);
    }
}

/// The definition of a leaderboard for a value that content names.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Leaderboard {
    /// What players see it called.
    pub name: String,
    /// Whether a lower score is better, as for a time.
    #[serde(default)]
    pub lowest_first: bool,
}

impl ContentKind for Leaderboard {
    const NAME: &str = "leaderboard";
}

impl Section for Leaderboard {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        check.translatable(&self.name);
    }
}

/// One of a game's leaderboards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub enum Board {
    /// The sum of a player's levels.
    TotalLevel,
    /// The experience in a skill.
    Skill(Id<Skill>),
    /// One that content defines.
    Named(Id<Leaderboard>),
}

impl Board {
    /// All that the game has.
    pub fn all(world: &World) -> Vec<Self> {
        let (content, settings) =
            (world.resource::<Content>(), world.resource::<LeaderboardSettings>());
        let skills = [Self::TotalLevel]
            .into_iter()
            .chain(content.iter::<SkillInfo>().map(|it| Self::Skill(it.0)));
        content
            .iter::<Leaderboard>()
            .map(|it| Self::Named(it.0))
            .chain(skills.filter(|_| settings.skills))
            .filter(|_| settings.enabled)
            .collect()
    }

    /// What players see it called.
    pub fn name(self, content: &Content) -> Phrase {
        match self {
            Self::TotalLevel => phrase!("Total level"),
            Self::Skill(skill) => phrase!(SkillInfo::name_of(skill, content)),
            Self::Named(id) => phrase!(content.get::<Leaderboard>(id).map_or("", |it| &it.name)),
        }
    }

    fn is_lowest_first(self, content: &Content) -> bool {
        matches!(self, Self::Named(id) if content.get::<Leaderboard>(id).is_some_and(|it| it.lowest_first))
    }

    /// The name of its list. Turning a board round starts it afresh.
    fn list(self, content: &Content) -> String {
        match self {
            Self::TotalLevel => "total".to_owned(),
            Self::Skill(skill) => format!("skill {}", content.id_text(skill)),
            Self::Named(id) => format!(
                "{} {}",
                if self.is_lowest_first(content) { "lowest" } else { "highest" },
                content.id_text(id)
            ),
        }
    }
}

/// Every player has one, if the game has leaderboards.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect,
)]
#[reflect(Component)]
pub struct LeaderboardsView;

/// A player who is looking at a leaderboard, and what it shows.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[component(storage = "SparseSet")]
#[non_exhaustive]
pub struct LeaderboardScreen {
    /// Which one.
    pub board: Board,
    /// The best names, with their scores. Of equal scores, the earlier comes first.
    pub rows: Vec<(String, i64)>,
    /// The player's own score, if they have one.
    pub own_score: Option<i64>,
    /// One more than the number of better scores, if that is at most 10,000.
    pub own_place: Option<u32>,
}

impl RealmScreen for LeaderboardScreen {
    fn load(&self, world: &World, player: Entity) -> RealmTask<Self> {
        let (board, list, owner) =
            (self.board, self.board.list(world.resource()), uuid_of(world, player));
        let shown = world.resource::<LeaderboardSettings>().shown;
        RealmTask::new(move |realm| {
            let rows = realm
                .list::<Score>(&list, i64::MIN..=i64::MAX, shown.into())?
                .into_iter()
                .map(|(_, it)| (it.name, it.score))
                .collect();
            let own = realm.get::<Score>(&Score::key(&list, owner))?;
            let better = own
                .as_ref()
                .map(|it| realm.count::<Score>(&list, i64::MIN..=it.rank - 1))
                .transpose()?;
            Ok(Self {
                board,
                rows,
                own_score: own.map(|it| it.score),
                own_place: better.map(|it| it + 1).filter(|&it| it <= LAST_COUNTED_PLACE),
            })
        })
    }

    fn updated(&self, loaded: Self) -> Option<Self> {
        (self.board == loaded.board).then_some(loaded)
    }
}

/// Action: look at a leaderboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShowLeaderboard(pub Board);

pub(crate) fn plugin(app: &mut App) {
    declare_realm_screen::<LeaderboardScreen>(
        app,
        "social.leaderboard_screen",
        "social.refresh_leaderboards",
    );
    offer_view::<LeaderboardsView>(app, "social.offer_leaderboards", |world| {
        !Board::all(world).is_empty()
    });
    app.declare_settings::<LeaderboardSettings>("leaderboards")
        .declare_content::<Leaderboard>("leaderboards")
        .declare_fields::<Leaderboard>()
        .replicate::<LeaderboardsView>("social.leaderboards", Audience::Owner)
        .declare_action("social.leaderboard", "Shows a leaderboard.", show)
        .add_plugins(scores::plugin);
}

fn show(
    In(Request { player, action: ShowLeaderboard(board), .. }): In<Request<ShowLeaderboard>>,
    world: &mut World,
) -> Verdict {
    Board::all(world)
        .contains(&board)
        .then_some(())
        .ok_or(Refusal::new("There is no such leaderboard."))?;
    Realm::count_request(world, player)?;
    scores::post(world, player);
    world.entity_mut(player).open_screen(
        LeaderboardScreen { board, rows: Vec::new(), own_score: None, own_place: None },
        None,
    );
    refresh::<LeaderboardScreen>(world, player);
    Ok(())
}
