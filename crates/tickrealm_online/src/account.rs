use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tickrealm_core::prelude::*;
use web_time::SystemTime;

use crate::moderation::{AccountNotices, AccountRenamed};

const MAX_NAME_CHARS: usize = 16;

/// The character of single player. A window and a browser use the same, so that a save can move between them.
pub const SOLO_PLAYER: &str = "Wanderer";
/// The world of single player.
pub const SOLO_WORLD: &str = "main";

/// The authenticated identity of a client.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Account {
    /// The UUID of its character.
    pub id: EntityUuid,
    /// Its name.
    pub name: String,
    /// Whether it may run commands.
    pub is_operator: bool,
    /// It cannot chat until then.
    pub muted_until: Option<SystemTime>,
    /// What its player must answer.
    #[serde(default)]
    pub notices: AccountNotices,
    /// Logged in from inside the server's process, and so an operator whatever the database says.
    #[serde(skip)]
    #[doc(hidden)]
    pub is_local: bool,
}

impl Account {
    /// An account that is no operator, and is not muted.
    pub fn new(id: EntityUuid, name: String) -> Self {
        Self {
            id,
            name,
            is_operator: false,
            muted_until: None,
            notices: default(),
            is_local: false,
        }
    }

    /// An account that is in no database, as for a test. Its id is derived from its name, which must be 1 to 16
    /// letters, digits, `-`, `_` and inner spaces.
    pub fn named(name: &str) -> Verdict<Self> {
        check_name(name)?;
        let digest = Sha256::digest(fold_name(name));
        let id = uuid::Builder::from_random_bytes(std::array::from_fn(|at| digest[at])).into_uuid();
        Ok(Self::new(EntityUuid(id), name.to_owned()))
    }

    /// Updates the character's name, role, mute and notices to match the account.
    pub(crate) fn apply(&self, character: &mut EntityWorldMut) {
        let is_renamed = character.get::<Name>().is_some_and(|it| it.as_str() != self.name);
        character
            .remove::<(Operator, Muted, AccountNotices)>()
            .insert(Name::new(self.name.clone()));
        if is_renamed {
            character.world_scope(|world| {
                world.trigger(AccountRenamed::new(self.id, self.name.clone()))
            });
        }
        if self.notices != default() {
            character.insert(self.notices.clone());
        }
        if self.is_operator || self.is_local {
            character.insert(Operator);
        }
        if let Some(until) = self.muted_until {
            character.insert(Muted { until });
        }
    }
}

/// A character whose account may not chat.
#[derive(Component)]
pub(crate) struct Muted {
    pub(crate) until: SystemTime,
}

/// Refuses if `player` is muted at the time `now`. Call it before others are shown what a player has typed.
pub fn check_not_muted(player: EntityRef, now: RealTime) -> Verdict {
    let now = SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(now.0);
    match player.get::<Muted>().is_some_and(|it| now < it.until) {
        true => Err(Refusal::new("You are muted.")),
        false => Ok(()),
    }
}

/// Refuses a name that an account cannot have.
pub fn check_name(name: &str) -> Verdict {
    // Some letters are blank, and some turn into a whole phrase when they are folded.
    let is_blank = |it| matches!(it, '\u{115F}' | '\u{1160}' | '\u{3164}' | '\u{FFA0}');
    let is_allowed =
        |it: char| (it.is_alphanumeric() && !is_blank(it)) || matches!(it, ' ' | '-' | '_');
    let is_valid = plain_text(name, MAX_NAME_CHARS) == Ok(name)
        && name.chars().all(is_allowed)
        && fold_name(name).chars().count() <= 2 * MAX_NAME_CHARS;
    is_valid.then_some(()).ok_or_else(|| {
        Refusal::from(phrase!(
            "A name must be 1 to {longest} letters, digits, `-`, `_` and inner spaces.",
            longest = MAX_NAME_CHARS
        ))
    })
}
