use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::{IgnoreList, prelude::*};

use super::{WorldBus, WorldDirectory};
use crate::account::check_name;

const MAX_CONTACTS: usize = 200;

/// A player's friends and ignored players: at most 200 together.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[serde(default)]
pub struct Contacts {
    /// Both maps go from the case-folded name to the name as it was typed.
    friends: BTreeMap<String, String>,
    ignored: BTreeMap<String, String>,
}

impl Contacts {
    /// The names of friends.
    pub fn friends(&self) -> impl Iterator<Item = &str> {
        self.friends.values().map(String::as_str)
    }

    /// The names of the ignored.
    pub fn ignored(&self) -> impl Iterator<Item = &str> {
        self.ignored.values().map(String::as_str)
    }

    /// Whether `name` is ignored, in any letter case.
    pub fn ignores(&self, name: &str) -> bool {
        !self.ignored.is_empty() && self.ignored.contains_key(&fold_name(name))
    }
}

/// Action: change the [`Contacts`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ContactAction {
    /// Makes this name a friend.
    Befriend(String),
    /// Ignores this name, so that its player is no longer heard.
    Ignore(String),
    /// Takes this name off both lists.
    Forget(String),
}

/// What a player is shown of other worlds and of friends.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[non_exhaustive]
pub struct SocialView {
    /// The world that they are in.
    pub world: String,
    /// Every running world.
    pub worlds: Vec<String>,
    /// The world of each friend who is online.
    pub friends_online: BTreeMap<String, String>,
}

pub(super) fn plugin(app: &mut App) {
    app.declare_shared_state::<Contacts>("online.contacts", Audience::Owner)
        .exempt_from_rollback("online.contacts")
        .replicate::<SocialView>("online.social_view", Audience::Owner)
        .declare_action("online.contact", "Befriends, ignores or forgets a name.", change_contacts)
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "online.presence",
                "Shows players which friends are online.",
            )
            .even_when_paused(),
            show_presence,
        )
        .declare_system(
            SystemSpec::tick(
                TickStage::PlayerHits,
                "online.ignoring",
                "Lets other plugins know whom each player ignores.",
            ),
            share_ignored,
        );
}

fn share_ignored(
    mut commands: Commands,
    players: Query<(Entity, &Contacts, Has<IgnoreList>), Changed<Contacts>>,
) {
    for (player, contacts, did_ignore) in &players {
        if did_ignore || !contacts.ignored.is_empty() {
            commands.entity(player).insert(IgnoreList::new(contacts.ignored()));
        }
    }
}

fn change_contacts(
    In(Request { player, action, .. }): In<Request<ContactAction>>,
    mut players: Query<(&Name, &mut Contacts)>,
) -> Verdict {
    let (own_name, mut contacts) = players.get_mut(player).map_err(|_| Refusal::unavailable())?;
    let (ContactAction::Befriend(name) | ContactAction::Ignore(name) | ContactAction::Forget(name)) =
        &action;
    check_name(name)?;
    let (key, mut changed) = (fold_name(name), contacts.clone());
    let was_listed = changed.friends.remove(&key).or(changed.ignored.remove(&key)).is_some();
    match &action {
        ContactAction::Forget(_) if !was_listed => {
            return Err(Refusal::new("That name is not on your lists."));
        }
        ContactAction::Forget(_) => {}
        _ if key == fold_name(own_name) => return Err(Refusal::new("That is you.")),
        _ if changed.friends.len() + changed.ignored.len() >= MAX_CONTACTS => {
            return Err(
                phrase!("Your lists hold at most {limit} names.", limit = MAX_CONTACTS).into()
            );
        }
        ContactAction::Befriend(_) => _ = changed.friends.insert(key, name.clone()),
        ContactAction::Ignore(_) => _ = changed.ignored.insert(key, name.clone()),
    }
    *contacts = changed;
    Ok(())
}

fn show_presence(
    mut commands: Commands,
    mut outbox: ResMut<Outbox>,
    players: Query<(Entity, Option<&Contacts>, Option<&SocialView>), With<Player>>,
    directory: Res<WorldDirectory>,
    bus: Res<WorldBus>,
    mut worlds: Local<Vec<String>>,
) {
    let has_same_worlds = worlds.iter().eq(directory.worlds());
    *worlds = directory.worlds().cloned().collect();
    for (player, contacts, shown) in &players {
        let online = || {
            contacts
                .iter()
                .flat_map(|it| &it.friends)
                .filter_map(|(key, name)| Some((name, directory.world_of(key)?)))
        };
        let is_current = |shown: &SocialView| {
            has_same_worlds
                && online().count() == shown.friends_online.len()
                && online().all(|(name, world)| {
                    shown.friends_online.get(name).is_some_and(|it| it == world)
                })
        };
        if shown.is_some_and(is_current) {
            continue;
        }
        for (name, _) in online()
            .filter(|(name, _)| shown.is_some_and(|it| !it.friends_online.contains_key(*name)))
        {
            outbox.tell(player, phrase!("{player} is online.", player = name));
        }
        let friends_online =
            online().map(|(name, world)| (name.clone(), world.to_owned())).collect();
        let view = SocialView { world: bus.world.clone(), worlds: worlds.clone(), friends_online };
        commands.entity(player).insert(view).insert_if_new(Contacts::default());
    }
}
