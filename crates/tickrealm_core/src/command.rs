//! Text commands for operators, the players with admin rights.

use std::{collections::BTreeMap, fmt::Write, str::FromStr};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Handler, make_essential,
    prelude::*,
    wire::{History, HistoryEntry},
};

const MAX_LINE_CHARS: usize = 300;
/// What follows this in a line is the operator's reason.
const REASON_MARK: &str = " reason: ";

/// Marks a player who may run commands. It is set from their account at each login, and is never saved.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct Operator;

/// Action: run a command, such as `give Ada coins 100`. It is refused unless the player is an [`Operator`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunCommand(pub String);

/// Sent to an operator after the last line of output of an accepted command.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Message)]
#[non_exhaustive]
pub struct CommandFinished {
    /// Whether the command succeeded.
    pub succeeded: bool,
}

/// A command as an operator typed it. Take its arguments in order.
#[derive(Debug)]
pub struct Invocation {
    /// Who typed it.
    pub operator: Entity,
    rest: String,
    usage: String,
}

impl Invocation {
    /// Parses the next argument, if there is one.
    pub fn optional<T: FromStr>(&mut self) -> Verdict<Option<T>> {
        let (word, rest) = self.rest.split_once(' ').unwrap_or((&self.rest, ""));
        let value =
            (!word.is_empty()).then(|| word.parse().map_err(|_| self.usage_error())).transpose();
        self.rest = rest.trim_start().to_owned();
        value
    }

    /// Parses the next argument. If it is missing or invalid, the refusal shows the command's usage.
    pub fn word<T: FromStr>(&mut self) -> Verdict<T> {
        self.optional()?.ok_or_else(|| self.usage_error())
    }

    /// Reads the next argument as the name of a player in this world. Case is ignored, and `_` stands for a space.
    pub fn player(&mut self, world: &World) -> Verdict<Entity> {
        let name: String = self.word()?;
        let wanted = fold_name(&name);
        let is_named =
            |&player: &Entity| world.get::<Name>(player).is_some_and(|it| fold_name(it) == wanted);
        let found = world.resource::<TurnOrder>().of(Side::Players).find(is_named);
        found.ok_or_else(|| Refusal::new(format!("Nobody called {name} is in this world.")))
    }

    /// How many words are left.
    pub fn words_left(&self) -> usize {
        self.rest.split_whitespace().count()
    }

    /// Takes the rest of the line.
    pub fn rest(&mut self) -> String {
        std::mem::take(&mut self.rest)
    }

    /// Sends a command's result to an operator, if they are still in the world.
    pub fn answer(world: &mut World, operator: EntityId, outcome: Verdict<String>) {
        let Some(operator) = world.resource::<EntityIndex>().get(operator) else { return };
        let (mut outbox, succeeded) = (world.resource_mut::<Outbox>(), outcome.is_ok());
        outcome
            .unwrap_or_else(|refusal| refusal.to_string())
            .lines()
            .for_each(|line| outbox.tell(operator, line));
        outbox.to_player(operator, CommandFinished { succeeded });
    }

    /// The refusal that shows how the command is used.
    pub fn usage_error(&self) -> Refusal {
        Refusal::new(format!("Usage: {}", self.usage))
    }
}

/// Declares what operators may do.
pub trait DeclareCommand {
    /// Adds a command. `usage` is its name and its arguments, such as `"kick PLAYER [REASON]"`. The text that `handler`
    /// returns is sent to the operator. A handler that returns an empty string must call [`Invocation::answer`] later.
    fn declare_command<M>(
        &mut self,
        usage: &'static str,
        description: &'static str,
        handler: impl IntoSystem<In<Invocation>, Verdict<String>, M>,
    ) -> &mut Self;
}

#[derive(Clone)]
struct DeclaredCommand {
    usage: &'static str,
    description: &'static str,
    handler: Handler<In<Invocation>, Verdict<String>>,
}

#[derive(Resource, Default)]
struct DeclaredCommands(BTreeMap<&'static str, DeclaredCommand>);

impl DeclareCommand for App {
    fn declare_command<M>(
        &mut self,
        usage: &'static str,
        description: &'static str,
        handler: impl IntoSystem<In<Invocation>, Verdict<String>, M>,
    ) -> &mut Self {
        let word = usage.split(' ').next().unwrap_or(usage);
        let spec = SystemSpec::on_demand(Phase::Logic, format!("command.{word}"), description)
            .only_on(Role::Server);
        let handler = self.declare_handler(spec, handler);
        add_command(self.world_mut(), word, DeclaredCommand { usage, description, handler });
        self
    }
}

fn add_command(world: &mut World, word: &'static str, command: DeclaredCommand) {
    world.get_resource_or_init::<DeclaredCommands>().0.insert(word, command);
}

pub(crate) fn plugin(app: &mut App) {
    app.replicate::<Operator>("core.operator", Audience::Owner)
        .replicate_message::<CommandFinished>("core.command_finished")
        .declare_action("core.command", "Runs an operator's command.", run_command)
        .declare_command("help", "Lists the commands.", help)
        .declare_command(
            "systems [FILTER]",
            "Lists the systems whose names contain the filter, with their mean run time.",
            list_systems,
        )
        .declare_command("system NAME on|off", "Switches a system on or off.", switch_system);
    for name in ["core.command", "command.system", "command.systems"] {
        make_essential(app, name);
    }
}

fn run_command(
    In(Request { player, action }): In<Request<RunCommand>>,
    world: &mut World,
) -> Verdict {
    if !world.entity(player).contains::<Operator>() {
        return Err(Refusal::new("Only operators can do that."));
    }
    let line = plain_text(&action.0, MAX_LINE_CHARS)?;
    let (line, reason) = line.split_once(REASON_MARK).unwrap_or((line, ""));
    let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
    let command = world.resource::<DeclaredCommands>().0.get(word).cloned();
    let command = command
        .ok_or_else(|| Refusal::new(format!("There is no command `{word}`. Try `help`.")))?;
    let author = world.get::<Name>(player).map(Name::to_string).unwrap_or_default();
    info!(operator = author, line, "command");

    let invocation = Invocation {
        operator: player,
        rest: rest.trim_start().to_owned(),
        usage: command.usage.to_owned(),
    };
    let answer =
        command.handler.run(world, invocation).unwrap_or_else(|| Err(Refusal::unavailable()));
    let (line, reason) = (format!("/{line}"), reason.to_owned());
    let outcome = answer.clone().map_err(|refusal| refusal.to_string());
    History::record(world, HistoryEntry::Command { author, line, reason, outcome });
    let answer = answer?;
    if !answer.is_empty() {
        Invocation::answer(world, EntityId::of(world, player), Ok(answer));
    }
    Ok(())
}

fn help(_: In<Invocation>, commands: Res<DeclaredCommands>) -> Verdict<String> {
    Ok(commands.0.values().map(|it| format!("{}: {}\n", it.usage, it.description)).collect())
}

fn list_systems(In(mut call): In<Invocation>, registry: Res<SystemRegistry>) -> Verdict<String> {
    let (filter, mut list) = (call.rest(), String::new());
    for system in registry.iter().filter(|it| it.name().contains(&filter)) {
        let timing = system.timing().unwrap_or_default();
        let state = if system.is_enabled() { "on" } else { "off" };
        _ = writeln!(
            list,
            "{} {state} {} µs",
            system.name(),
            timing.total.as_micros() / u128::from(timing.runs.max(1))
        );
    }
    if list.is_empty() { Err(Refusal::new("No system has such a name.")) } else { Ok(list) }
}

fn switch_system(In(mut call): In<Invocation>, registry: Res<SystemRegistry>) -> Verdict<String> {
    let (name, state): (String, String) = (call.word()?, call.word()?);
    let system =
        registry.get(&name).ok_or_else(|| Refusal::new(format!("There is no system `{name}`.")))?;
    match &*state {
        "off" if system.is_essential() => {
            return Err(Refusal::new("The world cannot be run, or switched back, without that."));
        }
        "on" | "off" => system.set_enabled(state == "on"),
        _ => return Err(call.usage_error()),
    }
    Ok(format!("{name} is {state}."))
}

/// Sends `text` to every operator in the world.
pub fn tell_operators(world: &mut World, text: impl ToString) {
    let mut operators = world.query_filtered::<Entity, With<Operator>>();
    for operator in operators.iter(world).collect::<Vec<_>>() {
        world.resource_mut::<Outbox>().tell(operator, text.to_string());
    }
}
