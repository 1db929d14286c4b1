//! The operators' commands that need the database, or other worlds. Each runs on a thread of its own.

use std::{
    cell::Cell,
    fmt::Write,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_store::{AccountChange, prelude::*};

use super::{HostError, Worlds, accounts, lock, worlds::LastWorld};
use tickrealm_online::WorldBus;

const MAX_RUNNING_COMMANDS: usize = 8;

/// The host's worlds, and which of them the operator who gave the command is in.
#[derive(Deref)]
struct CommandContext {
    #[deref]
    worlds: Worlds,
    home: String,
    leaves_home: Cell<bool>,
}

impl CommandContext {
    /// Call it before closing the world `name`, which may be the operator's own.
    fn closing(&self, name: &str) -> &Worlds {
        self.leaves_home.set(name == self.home);
        &self.worlds
    }

    /// Sends the operator the outcome. If their own world was closed, they get it in whichever world they rejoin.
    fn answer(&self, operator: EntityUuid, outcome: &Verdict<String>) {
        const REJOIN_TIMEOUT: Duration = Duration::from_secs(15);
        let tell_in = |name: &String| {
            let outcome = outcome.clone();
            let told = self.with(name, move |world| {
                let mut players = world.query_filtered::<(&EntityId, &EntityUuid), With<Player>>();
                let id = players.iter(world).find(|it| *it.1 == operator).map(|it| *it.0);
                id.map(|id| Invocation::answer(world, id, outcome)).is_some()
            });
            told.unwrap_or(false)
        };
        let started = Instant::now();
        if tell_in(&self.home) || !self.leaves_home.get() {
            return;
        }
        while !self.running().iter().any(tell_in) && started.elapsed() < REJOIN_TIMEOUT {
            thread::sleep(Duration::from_millis(100));
        }
    }
}

type CommandJob = Box<dyn FnOnce(&CommandContext) -> Result<String, HostError> + Send>;

pub(super) fn declare(app: &mut App, worlds: Worlds) {
    let under_way = Arc::new(AtomicUsize::new(0));
    let mut declare = |usage, description, parse: fn(&mut Invocation) -> Verdict<CommandJob>| {
        let (worlds, under_way) = (worlds.clone(), under_way.clone());
        app.declare_command(
            usage,
            description,
            move |In(mut call): In<Invocation>, bus: Res<WorldBus>, ids: Query<&EntityUuid>| {
                let job = parse(&mut call)?;
                if under_way.load(Relaxed) >= MAX_RUNNING_COMMANDS {
                    return Err(Refusal::new(format!(
                        "{MAX_RUNNING_COMMANDS} commands are still under way."
                    )));
                }
                let (worlds, under_way) = (worlds.clone(), under_way.clone());
                let (home, operator) = (
                    bus.world_name().to_owned(),
                    *ids.get(call.operator).map_err(|_| Refusal::unavailable())?,
                );
                under_way.fetch_add(1, Relaxed);
                thread::spawn(move || {
                    let worlds = CommandContext { worlds, home, leaves_home: Cell::new(false) };
                    let outcome = job(&worlds)
                        .map_err(|error| Refusal::new(format!("That failed: {error}.")));
                    info!(?outcome, "a command has finished");
                    worlds.answer(operator, &outcome);
                    under_way.fetch_sub(1, Relaxed);
                });
                Ok(String::new())
            },
        );
    };
    declare(
        "ban PLAYER [MINUTES]",
        "Bans an account, for ever by default. 0 lifts a ban.",
        |call| timed_change(call, AccountChange::Ban, "banned"),
    );
    declare(
        "mute PLAYER [MINUTES]",
        "Mutes an account, for ever by default. 0 lifts a mute.",
        |call| timed_change(call, AccountChange::Mute, "muted"),
    );
    declare(
        "operator PLAYER on|off",
        "Gives an account the operator's role, or takes it away.",
        set_operator,
    );
    declare("worlds", "Lists the worlds and saves.", |_| Ok(Box::new(list_worlds)));
    declare(
        "world create NAME [SEED] [GAME] | start|stop|pause|resume|reset|delete NAME | save NAME SAVE | load SAVE NAME",
        "Manages worlds.",
        manage_world,
    );
}

fn change_account(name: String, change: AccountChange, outcome: String) -> CommandJob {
    Box::new(move |worlds| {
        let (account, message) = accounts::change(&mut lock(&worlds.shared.store), &name, change)?;
        worlds.shared.broadcast(message, None);
        Ok(format!("{} {outcome}.", account.name))
    })
}

fn timed_change(
    call: &mut Invocation,
    change: fn(Duration) -> AccountChange,
    state: &str,
) -> Verdict<CommandJob> {
    let (name, minutes) = (call.word()?, call.optional::<u32>()?);
    let outcome = match minutes {
        None => format!("is {state}"),
        Some(0) => format!("is no longer {state}"),
        Some(minutes) => format!("is {state} for {minutes} minutes"),
    };
    Ok(change_account(
        name,
        change(minutes.map_or(Duration::MAX, |it| Duration::from_mins(it.into()))),
        outcome,
    ))
}

fn set_operator(call: &mut Invocation) -> Verdict<CommandJob> {
    let name = call.word()?;
    match &*call.word::<String>()? {
        "on" => {
            Ok(change_account(name, AccountChange::Operator(true), "is an operator".to_owned()))
        }
        "off" => {
            Ok(change_account(name, AccountChange::Operator(false), "is no operator".to_owned()))
        }
        _ => Err(call.usage_error()),
    }
}

fn list_worlds(worlds: &CommandContext) -> Result<String, HostError> {
    let (here, mut list) = (worlds.running(), String::new());
    for world in worlds.list()? {
        let place = match (here.contains(&world.name), world.is_live) {
            (true, _) => "on this server",
            (false, true) => world.server.as_deref().unwrap_or("on another server"),
            (false, false) if world.is_stopped => "stopped, and not running",
            (false, false) => "not running",
        };
        _ = writeln!(
            list,
            "{}: {}, {place}, tick {}, game {}, realm {}",
            world.name, world.status, world.tick, world.game, world.realm
        );
    }
    Ok(list)
}

/// Instructions for undoing a reset or a deletion. The commands in them can be pasted as they are, in any folder.
fn how_to_undo(worlds: &Worlds, world: &str, copy: Option<PathBuf>) -> String {
    let Some(copy) = copy else { return String::new() };
    let quoted = |path: &Path| {
        let path = std::path::absolute(path).unwrap_or(path.to_owned()).display().to_string();
        shlex::try_quote(&path).unwrap_or_default().into_owned()
    };
    // A URL may hold a password.
    let db = worlds.shared.options.database.path().map_or("postgres://YOUR_URL".to_owned(), quoted);
    let (file, export) = (quoted(&copy), quoted(&copy.with_extension("ron")));
    format!(
        "\nThe whole save as it was, with its characters, is kept in {}.\n\
         To undo this, stop the server and run: tickrealm restore {file} --db {db}\n\
         Or get only this world back, as a new one, with these two:\n\
         tickrealm export {export} --world {world} --db {file}\n\
         tickrealm import save {export} --world restored --db {db}",
        copy.display()
    )
}

fn manage_world(call: &mut Invocation) -> Verdict<CommandJob> {
    let (verb, name): (String, String) = (call.word()?, call.word()?);
    let on_one =
        |method: fn(&Worlds, &str) -> Result<(), HostError>, outcome: &'static str| -> CommandJob {
            let name = name.clone();
            Box::new(move |worlds| {
                method(worlds, &name).map(|()| format!("The world {name} is {outcome}."))
            })
        };
    let job = match &*verb {
        "start" => on_one(
            |worlds, name| {
                lock(&worlds.shared.store).world(name)?;
                worlds.start(name)
            },
            "running",
        ),
        "stop" => Box::new(move |worlds: &CommandContext| {
            worlds.closing(&name).stop_unless(LastWorld::StaysOpen, &name)?;
            Ok(format!("The world {name} is stopped."))
        }),
        "pause" => on_one(Worlds::pause, "paused"),
        "resume" => on_one(Worlds::resume, "resumed"),
        "reset" => Box::new(move |worlds: &CommandContext| {
            let copy = worlds.closing(&name).reset_keeping_copy(&name)?;
            Ok(format!("The world {name} is reset.{}", how_to_undo(worlds, &name, copy)))
        }),
        "delete" => Box::new(move |worlds: &CommandContext| {
            let copy = worlds.closing(&name).delete_unless(LastWorld::StaysOpen, &name)?;
            Ok(format!("The world {name} is deleted.{}", how_to_undo(worlds, &name, copy)))
        }),
        "create" => {
            let mut world = NewWorldOptions::new(name);
            world.seed = call.optional()?;
            world.game = call.optional()?.unwrap_or(world.game);
            Box::new(move |worlds: &CommandContext| {
                let home = lock(&worlds.shared.store).world(&worlds.home)?;
                world.realm = (home.game == world.game).then_some(home.realm);
                worlds.create(&world).map(|()| format!("The world {} is running.", world.name))
            })
        }
        "save" => {
            let save: String = call.word()?;
            Box::new(move |worlds: &CommandContext| {
                worlds
                    .save_as(&name, &save)
                    .map(|()| format!("The world {name} is saved as {save}."))
            })
        }
        "load" => {
            let new: String = call.word()?;
            Box::new(move |worlds: &CommandContext| {
                worlds.load(&name, &new).map(|()| format!("The save {name} is running as {new}."))
            })
        }
        _ => return Err(call.usage_error()),
    };
    if call.rest().is_empty() { Ok(job) } else { Err(call.usage_error()) }
}
