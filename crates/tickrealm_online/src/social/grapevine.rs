//! What worlds tell each other. A world hears its own bulletins too, so one world alone needs no host.

use std::{collections::BTreeMap, time::Duration};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::prelude::*;
use tickrealm_net::prelude::*;

use super::{Channel, ChatLine, Contacts};
use crate::{Account, Visitors, login::LoggedIn};

/// Each world repeats who is in it this often, since bulletins can be lost.
const ROLL_CALL: Duration = Duration::from_secs(20);
/// A world that has been silent for this long is taken to have died.
const MEMORY: Duration = Duration::from_secs(50);
/// So that a bulletin fits in one notification of PostgreSQL's.
const NAMES_AT_ONCE: usize = 80;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Bulletin {
    Present { world: String, names: Vec<String> },
    Absent { world: String, name: String },
    Closed { world: String },
    RollCall,
    Whisper { from: String, to: String, text: String },
    Broadcast(String),
    Kick { name: String, reason: String },
    Changed(Account),
}

#[derive(Resource)]
pub(crate) struct Grapevine {
    pub(crate) world: String,
    pub(crate) incoming: Vec<Bulletin>,
    /// `None` while no host carries them to other worlds.
    pub(crate) outgoing: Option<Vec<Bulletin>>,
}

impl Grapevine {
    /// That of a world which is on its own.
    pub(crate) fn of(world: &str) -> Self {
        Self { world: world.to_owned(), incoming: Vec::new(), outgoing: None }
    }

    pub(crate) fn post(&mut self, bulletin: Bulletin) {
        self.outgoing.iter_mut().for_each(|outgoing| outgoing.push(bulletin.clone()));
        self.incoming.push(bulletin);
    }

    /// Acts on the bulletins that have come.
    pub(crate) fn catch_up(world: &mut World) {
        let now = world.resource::<Time<Real>>().elapsed();
        for bulletin in std::mem::take(&mut world.resource_mut::<Self>().incoming) {
            hear(world, bulletin, now);
        }
    }

    pub(crate) fn arrive(&mut self, name: &str) {
        self.post(Bulletin::Present { world: self.world.clone(), names: vec![name.to_owned()] });
    }

    pub(crate) fn depart(&mut self, name: String) {
        self.post(Bulletin::Absent { world: self.world.clone(), name });
    }
}

/// Who is where, on every server, each with when that was last heard.
#[derive(Resource, Default)]
pub(crate) struct Directory {
    /// By folded name.
    players: BTreeMap<String, (String, Duration)>,
    worlds: BTreeMap<String, Duration>,
}

impl Directory {
    pub(crate) fn world_of(&self, folded_name: &str) -> Option<&str> {
        self.players.get(folded_name).map(|(world, _)| &**world)
    }

    pub(crate) fn has_world(&self, name: &str) -> bool {
        self.worlds.contains_key(name)
    }

    pub(crate) fn worlds(&self) -> impl Iterator<Item = &String> {
        self.worlds.keys()
    }
}

pub(super) fn plugin(app: &mut App) {
    let spec = SystemSpec::frame(
        Phase::Network,
        "online.bulletins",
        "Acts on word from this world and others.",
    )
    .essential();
    app.insert_resource(Grapevine::of("main"))
        .init_resource::<Directory>()
        .declare_system(spec.only_on(Role::Server).after("net.sync").before("online.chat"), listen)
        .declare_command("players", "Lists who is in each world.", list_players)
        .declare_command("kick PLAYER [REASON]", "Hangs up on a player, in whichever world.", kick)
        .declare_command("broadcast TEXT", "Tells everyone in every world.", broadcast);
}

fn listen(world: &mut World, mut last_roll_call: Local<Option<Duration>>) {
    let now = world.resource::<Time<Real>>().elapsed();
    match *last_roll_call {
        None => world.resource_mut::<Grapevine>().post(Bulletin::RollCall),
        Some(last) if now - last >= ROLL_CALL => {
            answer_roll_call(world);
            let mut directory = world.resource_mut::<Directory>();
            directory.players.retain(|_, (_, heard)| now - *heard < MEMORY);
            directory.worlds.retain(|_, heard| now - *heard < MEMORY);
        }
        Some(_) => {}
    }
    last_roll_call.take_if(|last| now - *last >= ROLL_CALL);
    last_roll_call.get_or_insert(now);
    Grapevine::catch_up(world);
}

fn answer_roll_call(world: &mut World) {
    let names: Vec<_> =
        world.query_filtered::<&Name, With<LoggedIn>>().iter(world).map(Name::to_string).collect();
    let mut grapevine = world.resource_mut::<Grapevine>();
    for names in names.chunks(NAMES_AT_ONCE).chain(names.is_empty().then_some(&[][..])) {
        let present = Bulletin::Present { world: grapevine.world.clone(), names: names.to_vec() };
        grapevine.post(present);
    }
}

fn hear(world: &mut World, bulletin: Bulletin, now: Duration) {
    let mut directory = world.resource_mut::<Directory>();
    match bulletin {
        Bulletin::Present { world, names } => {
            directory
                .players
                .extend(names.iter().map(|name| (fold_name(name), (world.clone(), now))));
            directory.worlds.insert(world, now);
        }
        Bulletin::Absent { world, name } => {
            if directory.world_of(&fold_name(&name)) == Some(&world) {
                directory.players.remove(&fold_name(&name));
            }
        }
        Bulletin::Closed { world } => {
            directory.players.retain(|_, (place, _)| *place != world);
            directory.worlds.remove(&world);
        }
        Bulletin::RollCall => answer_roll_call(world),
        Bulletin::Whisper { from, to, text } => whisper(world, from, &to, text),
        Bulletin::Broadcast(text) => world.resource_mut::<Outbox>().to_everyone(Notice(text)),
        Bulletin::Kick { name, reason } => Visitors::expel(world, &name, &Farewell::stop(reason)),
        Bulletin::Changed(account) => Visitors::update(world, &account),
    }
}

fn whisper(world: &mut World, from: String, to: &str, text: String) {
    let (is_here, to) = (
        world.resource::<Directory>().world_of(&fold_name(to))
            == Some(&world.resource::<Grapevine>().world),
        fold_name(to),
    );
    let mut players = world.query_filtered::<(Entity, &Name, &Contacts), With<LoggedIn>>();
    let listener =
        is_here.then(|| players.iter(world).find(|(_, name, _)| fold_name(name) == to)).flatten();
    if let Some((player, name, _)) = listener.filter(|(.., contacts)| !contacts.ignores(&from)) {
        let line =
            ChatLine { channel: Channel::Private(name.to_string()), from, speaker: None, text };
        super::chat::tell_privately(world, player, line);
    }
}

fn list_players(_: In<Invocation>, directory: Res<Directory>) -> Verdict<String> {
    const MOST_NAMED: usize = 100;
    let line = |world: &String| {
        let names: Vec<_> = directory
            .players
            .iter()
            .filter(|(_, (place, _))| place == world)
            .map(|(name, _)| &**name)
            .collect();
        format!("{world} ({}): {}\n", names.len(), names[..names.len().min(MOST_NAMED)].join(", "))
    };
    Ok(directory
        .worlds()
        .map(line)
        .reduce(|all, line| all + &line)
        .unwrap_or("No world has answered yet.".to_owned()))
}

fn kick(
    In(mut call): In<Invocation>,
    mut grapevine: ResMut<Grapevine>,
    directory: Res<Directory>,
) -> Verdict<String> {
    let name: String = call.word()?;
    directory
        .world_of(&fold_name(&name))
        .ok_or_else(|| Refusal::new(format!("{name} is not online.")))?;
    let answer = format!("{name} is kicked.");
    grapevine.post(Bulletin::Kick {
        name,
        reason: format!("An operator has kicked you. {}", call.rest()).trim().to_owned(),
    });
    Ok(answer)
}

fn broadcast(In(mut call): In<Invocation>, mut grapevine: ResMut<Grapevine>) -> Verdict<String> {
    let text = Some(call.rest()).filter(|it| !it.is_empty()).ok_or_else(|| call.misuse())?;
    grapevine.post(Bulletin::Broadcast(format!("Announcement: {text}")));
    Ok("It is announced.".to_owned())
}
