//! The server's messages as lines of text, kept until a reply takes them.

use std::collections::VecDeque;

use bevy::prelude::*;
use serde_json::Value;
use tickrealm::prelude::*;

use super::marking::{Marker, plain, theirs};

const MAX_LINES: usize = 60;
/// Messages that only drive pictures, sound and connections, that a notice repeats, or that are for operators.
const IGNORED: [&str; 10] = [
    "core.answered",
    "core.gesture",
    "core.command_finished",
    "combat.projectile",
    "online.speech",
    "online.standbys",
    "skills.level_up",
    "art.",
    "net.",
    "editor.",
];

struct Line {
    text: String,
    times: u32,
    /// Chat and remarks, which give way to other lines when the log is full.
    is_talk: bool,
}

#[derive(Default)]
pub(super) struct Events {
    lines: VecDeque<Line>,
    dropped: usize,
}

impl Events {
    pub(super) fn record(
        &mut self,
        world: &World,
        me: EntityRef,
        marker: &Marker,
        (name, data): (&str, &Value),
    ) {
        let Some(text) = describe(world, me, marker, name, data) else { return };
        if let Some(last) = self.lines.back_mut().filter(|it| it.text == text) {
            last.times += 1;
            return;
        }
        let is_talk = matches!(name, "online.chat" | "core.remark");
        self.lines.push_back(Line { text, times: 1, is_talk });
        if self.lines.len() > MAX_LINES {
            self.lines.remove(self.lines.iter().position(|it| it.is_talk).unwrap_or(0));
            self.dropped += 1;
        }
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().map(|it| it.text.as_str())
    }

    pub(super) fn take(&mut self) -> Vec<String> {
        let Self { lines, dropped } = std::mem::take(self);
        let lines = lines.into_iter().map(|Line { text, times, .. }| match times {
            1 => format!("- {text}"),
            _ => format!("- {text} ({times} times)"),
        });
        let dropped = (dropped > 0).then(|| format!("- ({dropped} older events were dropped)"));
        dropped.into_iter().chain(lines).collect()
    }
}

fn describe(
    world: &World,
    me: EntityRef,
    marker: &Marker,
    name: &str,
    data: &Value,
) -> Option<String> {
    let entity = |field: &str| {
        let id = serde_json::from_value::<EntityId>(data[field].clone()).ok()?;
        Some(world.entity(world.resource::<EntityIndex>().get(id)?))
    };
    let text = |field: &str| data[field].as_str();
    Some(match name {
        "core.notice" => marker.quoted(data.as_str()?),
        "online.chat" => chat(me, text("from")?, &data["channel"], text("text")?)?,
        "core.remark" => {
            let (speaker, words) = (entity("speaker")?, text("text")?);
            // Content can have a character repeat what its player typed.
            match (marker.name_of(speaker), speaker.contains::<Player>()) {
                (who, true) => format!("Player {who} says: {}", theirs(words)),
                (who, false) => format!("{who} says: {}", marker.quoted(words)),
            }
        }
        "combat.hit" => {
            let (victim, damage) = (entity("victim")?, data["damage"].as_u64()?);
            let is_target = me.get().is_some_and(|it: &Focus| it.0 == victim.get().copied());
            if victim.id() == me.id() {
                (damage > 0).then(|| format!("You take {damage} damage"))?
            } else {
                let name = marker.name_of(victim);
                (is_target && damage > 0).then(|| format!("{name} takes {damage} damage"))?
            }
        }
        "skills.xp_gained" => format!("+{} {} XP", data["xp"].as_f64()?, plain(text("skill")?)),
        _ if IGNORED.iter().any(|it| name.starts_with(it)) => return None,
        _ => format!("{name} {}", marker.data(data)),
    })
}

fn chat(me: EntityRef, from: &str, channel: &Value, text: &str) -> Option<String> {
    let is_own = me.get::<Name>().is_some_and(|it| it.as_str() == from);
    if is_own || me.get::<Contacts>().is_some_and(|it| it.ignores(from)) {
        return None;
    }
    let audience = match serde_json::from_value(channel.clone()).ok()? {
        Channel::World => "to the world".to_owned(),
        Channel::Private(_) => "to you".to_owned(),
        Channel::Group(group) => format!("to the {}", plain(&group)),
        _ => "nearby".to_owned(),
    };
    Some(format!("Player {} says {audience}: {}", theirs(from), theirs(text)))
}
