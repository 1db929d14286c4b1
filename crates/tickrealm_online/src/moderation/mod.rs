//! Players' reports, and what moderators do to accounts.

mod reports;

use std::time::Duration;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::prelude::*;

pub(crate) use self::reports::RecentChat;
pub use self::reports::{Offence, ReportPlayer};
use crate::{Rate, TokenBucket, account::check_name};

/// In ticks, counted as seconds.
const ANSWER_RATE: Rate = Rate { burst: 4, every: Duration::from_secs(10) };

/// What moderators want a player to answer. A player has it only while there is something.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[non_exhaustive]
pub struct AccountNotices {
    /// A warning, in the moderator's words.
    pub warning: Option<String>,
    /// Whether their name has been taken away, so that they may choose another.
    pub must_rename: bool,
}

/// Action: answer the [`AccountNotices`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub enum AnswerNotice {
    /// The warning has been read.
    Acknowledge,
    /// Asks for this name.
    ChooseName(String),
}

/// An [`AnswerNotice`] that the host must put in the database.
#[derive(Event, Clone, Reflect)]
#[doc(hidden)]
pub struct NoticeAnswered {
    pub account: EntityUuid,
    pub notices: AccountNotices,
    pub answer: AnswerNotice,
}

/// On a server, an account has a new name. At least one world of each realm in which it has played hears of it. Observe it to
/// change the name in your records.
#[derive(Event, Clone, Debug, Reflect)]
#[non_exhaustive]
pub struct AccountRenamed {
    /// The account, whose character may be offline.
    pub account: EntityUuid,
    /// Its name now.
    pub name: String,
}

impl AccountRenamed {
    /// `account` is now called `name`.
    pub fn new(account: EntityUuid, name: String) -> Self {
        Self { account, name }
    }
}

/// On a server, an account and its characters have been erased. One world of each realm in which it has played hears of it.
/// Observe it to remove your records of it.
#[derive(Event, Clone, Copy, Debug, Reflect)]
pub struct AccountErased(pub EntityUuid);

#[derive(Component, Clone, Copy, Default)]
struct AnswerLimit(TokenBucket);

pub(crate) fn plugin(app: &mut App) {
    app.replicate::<AccountNotices>("online.notices", Audience::Owner)
        .declare_action(
            "online.answer_notice",
            "Acknowledges a moderator's warning, or chooses a new name.",
            answer,
        )
        .add_plugins(reports::plugin);
}

fn answer(
    In(Request { player, action: answer, .. }): In<Request<AnswerNotice>>,
    mut commands: Commands,
    players: Query<(&EntityUuid, &AccountNotices, Option<&AnswerLimit>)>,
    now: Res<CurrentTick>,
) -> Verdict {
    let (&account, notices, limit) = players.get(player).map_err(|_| Refusal::unavailable())?;
    match &answer {
        AnswerNotice::Acknowledge if notices.warning.is_some() => {}
        AnswerNotice::ChooseName(name) if notices.must_rename => check_name(name)?,
        _ => return Err(Refusal::unavailable()),
    }
    let mut limit = limit.copied().unwrap_or_default();
    if !limit.0.spend(Duration::from_secs(now.0), ANSWER_RATE) {
        return Err(Refusal::new("Wait a moment, and try again."));
    }
    commands.entity(player).insert(limit);
    commands.trigger(NoticeAnswered { account, notices: notices.clone(), answer });
    Ok(())
}
