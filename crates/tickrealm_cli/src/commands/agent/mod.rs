//! Lets a program play. `docs/agents.md` describes the JSON lines that it sends and receives.

mod social;
pub(super) mod view;

use std::{
    io::{self, BufRead, ErrorKind, Read, Write},
    sync::mpsc::{self, SyncSender, TryRecvError},
    thread,
    time::{Duration, Instant},
};

use bevy::prelude::World;
use serde::Deserialize;
use serde_json::{Value, json};
use tickrealm::{
    content::GameJson,
    core::DeclaredActions,
    net::{MessageTap, PreferredLanguages},
    prelude::*,
};

use crate::commands::{
    GameFactory, Result,
    connect::{Connect, enter_world},
    output::json_line,
};

const MAX_LINE_BYTES: usize = 16 << 10;
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// After its input ends, how long it waits for the answers to the last actions.
const FINAL_ANSWER_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub(crate) struct Agent {
    #[command(flatten)]
    connect: Connect,
    /// The account, which is registered if it is new
    #[arg(long)]
    name: String,
    /// How many of the nearest entities a view lists
    #[arg(long, default_value_t = 50, value_name = "N")]
    entities: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Order {
    action: String,
    #[serde(default)]
    args: Value,
    /// Accepted and ignored, so that a program can send an offer back unchanged.
    #[serde(rename = "label", default)]
    _label: Value,
}

fn read_lines(lines: &SyncSender<std::result::Result<Vec<u8>, String>>) -> io::Result<()> {
    let mut input = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        if input.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let is_too_long = line.len() > MAX_LINE_BYTES;
        if is_too_long && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        }
        let line = if is_too_long {
            Err(format!("a line is over the limit of {MAX_LINE_BYTES} bytes"))
        } else {
            Ok(line)
        };
        if line.as_ref().is_ok_and(|it| it.trim_ascii().is_empty()) {
            continue;
        }
        lines.send(line).map_err(io::Error::other)?;
    }
}

/// Sends the action on one line of input, and returns its serial number.
fn send(world: &mut World, line: &[u8]) -> std::result::Result<u32, String> {
    let order: Order =
        serde_json::from_slice(line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line))
            .map_err(|error| error.to_string())?;
    Ok(GameJson::new(world).action(&order.action, order.args)?.send(world))
}

fn emit(line: Value) -> Result {
    Ok(io::stdout().write_all(json_line(line)?.as_bytes())?)
}

impl Agent {
    pub(crate) fn run(self, factory: &GameFactory) -> Result {
        let Err(error) = self.play(factory) else { return Ok(()) };
        // A program that closes the pipe has finished playing, which is not an error.
        let kind = error.downcast_ref::<io::Error>().map(io::Error::kind);
        if kind == Some(ErrorKind::BrokenPipe) { Ok(()) } else { Err(error) }
    }

    fn play(self, factory: &GameFactory) -> Result {
        let mut client =
            self.connect.client(factory, &self.name, self.connect.program_credentials()?)?;
        client.insert_resource(MessageTap::default());
        // A program may look for a text, so the game's default language must not change it.
        client.insert_resource(PreferredLanguages(vec![Catalog::SOURCE_LANGUAGE.to_owned()]));
        enter_world(&mut client)?;
        let declared = client.resource::<DeclaredActions>();
        let actions: Vec<_> = declared
            .names()
            .map(|name| json!({"action": name, "description": declared.description(name)}))
            .collect();
        emit(json!({"type": "hello", "version": env!("CARGO_PKG_VERSION"), "actions": actions}))?;

        let (typed, lines) = mpsc::sync_channel(16);
        thread::spawn(move || read_lines(&typed));
        let (mut shown, mut unsent, mut unanswered, mut ended) =
            (None, None, None, None::<Instant>);
        loop {
            for (name, data) in std::mem::take(&mut client.resource_mut::<MessageTap>().0) {
                unanswered.take_if(|serial: &mut u32| {
                    name == "core.answered" && data["serial"] == *serial
                });
                let is_ignored = |from| {
                    client
                        .character()
                        .and_then(|it| it.get::<Contacts>())
                        .is_some_and(|it| it.ignores(from))
                };
                if name != "online.chat" || !data["from"].as_str().is_some_and(is_ignored) {
                    emit(json!({"type": "message", "name": name, "data": data}))?;
                }
            }
            let now = *client.resource::<CurrentTick>();
            if let Some(character) = client.character().filter(|_| shown.replace(now) != Some(now))
            {
                emit(view::describe(&client, character, self.entities))?;
            }
            if ended
                .is_some_and(|since| unanswered.is_none() || since.elapsed() > FINAL_ANSWER_TIMEOUT)
            {
                return Ok(());
            }
            // It reads ahead, so that it sees its input end while it is reconnecting too.
            if unsent.is_none() {
                match lines.try_recv() {
                    Ok(line) => unsent = Some(line),
                    Err(TryRecvError::Disconnected) => _ = ended.get_or_insert_with(Instant::now),
                    Err(TryRecvError::Empty) => {}
                }
            }
            if let Some(line) = unsent.take_if(|_| client.character().is_some()) {
                emit(match line.and_then(|line| send(&mut client, &line)) {
                    Ok(serial) => json!({"type": "sent", "serial": unanswered.insert(serial)}),
                    Err(error) => json!({"type": "error", "error": error}),
                })?;
            }
            thread::sleep(POLL_INTERVAL);
            client.update()?;
        }
    }
}
