//! A player reports another. The server adds what was said, so that nobody can make it up.

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use bevy::{platform::collections::HashMap, prelude::*};
use serde::{Deserialize, Serialize};
use tickrealm_core::{
    prelude::*,
    wire::{History, HistoryEntry},
};

use crate::{Rate, TokenBucket, WorldDirectory, account::check_name, prelude::*};

const MAX_COMMENT_CHARS: usize = 200;
const REPORT_RATE: Rate = Rate { burst: 3, every: Duration::from_mins(2) };
/// Each speaker's latest lines are kept, for this many seconds after their last.
const KEPT_LINES: usize = 30;
const KEPT_SECONDS: u64 = 900;

/// What a player is reported for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Offence {
    /// Insults, threats or harassment.
    Abuse,
    /// Tricking others out of their items.
    Scam,
    /// Using faults or programs against the rules.
    Cheating,
    /// Flooding the chat, or advertising.
    Spam,
    /// An offensive name.
    Name,
    /// Anything else.
    Other,
}

impl Offence {
    /// All of them.
    pub const ALL: [Self; 6] =
        [Self::Abuse, Self::Scam, Self::Cheating, Self::Spam, Self::Name, Self::Other];

    /// What players and moderators see it called.
    pub fn title(self) -> &'static str {
        match self {
            Self::Abuse => translatable("Abuse"),
            Self::Scam => translatable("Scam"),
            Self::Cheating => translatable("Cheating"),
            Self::Spam => translatable("Spam"),
            Self::Name => translatable("Offensive name"),
            Self::Other => translatable("Something else"),
        }
    }
}

/// Action: report a player to the moderators.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReportPlayer {
    /// Their name. They must be online, or have been in this world lately.
    pub name: String,
    /// What for.
    pub offence: Offence,
    /// At most 200 characters.
    #[serde(default)]
    pub comment: String,
}

/// What has been said in this world lately, by the speaker's case-folded name, and how many lines there have been. It is
/// never saved.
#[derive(Resource, Default)]
pub(crate) struct RecentChat(HashMap<String, VecDeque<SaidLine>>, u64);

struct SaidLine {
    /// Orders the lines of one second.
    number: u64,
    time: u64,
    speaker: EntityUuid,
    channel: Channel,
    text: String,
}

impl RecentChat {
    pub(crate) fn add(world: &mut World, speaker: Entity, line: ChatLine) {
        let (time, speaker) = (
            world.resource::<WallClock>().seconds(),
            world.get(speaker).copied().unwrap_or_default(),
        );
        let Self(by_speaker, count) = world.resource_mut::<Self>().into_inner();
        let lines = by_speaker.entry(fold_name(&line.from)).or_default();
        *count += 1;
        lines.drain(..lines.len().saturating_sub(KEPT_LINES - 1));
        lines.push_back(SaidLine {
            number: *count,
            time,
            speaker,
            channel: line.channel,
            text: line.text,
        });
    }
}

/// The second at which each case-folded name has left this world. Logging out is no escape from a report.
#[derive(Resource, Default)]
struct RecentDepartures(HashMap<String, u64>);

fn note_departure(
    departure: On<Add, Departing>,
    names: Query<&Name>,
    mut departures: ResMut<RecentDepartures>,
    clock: Res<WallClock>,
) {
    departures.0.extend(names.get(departure.entity).map(|it| (fold_name(it), clock.seconds())));
}

/// By account, so that logging in again earns no more reports.
#[derive(Resource, Default)]
struct ReportLimits(BTreeMap<EntityUuid, TokenBucket>);

/// Asks the other worlds for what the two have said there.
#[derive(Serialize, Deserialize)]
struct Reported {
    id: String,
    /// Case-folded.
    names: [String; 2],
}

pub(super) fn plugin(app: &mut App) {
    let spec = SystemSpec::tick(
        TickStage::Expiry,
        "online.forget_chat",
        "Forgets chat that is too old for a report.",
    );
    app.init_resource::<RecentChat>()
        .init_resource::<RecentDepartures>()
        .init_resource::<ReportLimits>()
        .declare_world_message::<Reported>("online.reported")
        .declare_action(
            "online.report",
            r#"Reports a player to the moderators: {"name": …, "offence": "Abuse", "comment": …}."#,
            report,
        )
        .declare_system(spec.every(100), forget)
        .add_observer(note_departure)
        .add_observer(
            |heard: On<FromWorldBus<Reported>>, mut commands: Commands, bus: Res<WorldBus>| {
                if heard.world != bus.world_name() {
                    let (id, names) = (heard.message.id.clone(), heard.message.names.clone());
                    commands.queue(move |world: &mut World| {
                        attach_chat(world, &Reported { id, names })
                    });
                }
            },
        );
}

fn forget(
    mut chat: ResMut<RecentChat>,
    mut departures: ResMut<RecentDepartures>,
    mut limits: ResMut<ReportLimits>,
    clock: Res<WallClock>,
) {
    let now = clock.seconds();
    chat.0.retain(|_, lines| lines.back().is_some_and(|it| it.time + KEPT_SECONDS > now));
    departures.0.retain(|_, left| *left + KEPT_SECONDS > now);
    limits.0.retain(|_, it| !it.is_full(Duration::from_secs(now)));
}

fn report(
    In(Request { player, action, .. }): In<Request<ReportPlayer>>,
    world: &mut World,
) -> Verdict {
    let ReportPlayer { name, offence, comment } = action;
    check_name(&name)?;
    let comment =
        if comment.trim().is_empty() { "" } else { plain_text(&comment, MAX_COMMENT_CHARS)? }
            .to_owned();
    let (Some(&reporter), Some(own_name)) =
        (world.get::<EntityUuid>(player), world.get::<Name>(player))
    else {
        return Err(Refusal::unavailable());
    };
    let names = [fold_name(own_name), fold_name(&name)];
    let is_known = world.resource::<WorldDirectory>().world_of(&name).is_some()
        || world.resource::<RecentDepartures>().0.contains_key(&names[1]);
    let now = Duration::from_secs(world.resource::<WallClock>().seconds());
    if names[0] == names[1] {
        return Err(Refusal::new("That is you."));
    } else if !is_known {
        return Err(phrase!(
            "{player} is not online, and has not been in this world lately.",
            player = name
        )
        .into());
    } else if !world.contains_resource::<History>() {
        return Err(Refusal::unavailable());
    } else if !world
        .resource_mut::<ReportLimits>()
        .0
        .entry(reporter)
        .or_default()
        .spend(now, REPORT_RATE)
    {
        return Err(Refusal::new("You have sent several reports. Please wait two minutes."));
    }

    let reported =
        Reported { id: uuid::Uuid::new_v4().simple().to_string()[..12].to_owned(), names };
    let (id, offence) = (reported.id.clone(), offence.title());
    History::record(world, HistoryEntry::Report { id, reporter, accused: name, offence, comment });
    attach_chat(world, &reported);
    // The report stands without what other worlds have.
    _ = world.resource_mut::<WorldBus>().broadcast(&reported);
    world.resource_mut::<Outbox>().tell(player, "Thank you. The moderators have your report.");
    Ok(())
}

/// What either has said in private to a third player is left out.
fn attach_chat(world: &mut World, Reported { id, names }: &Reported) {
    let (chat, now) = (world.resource::<RecentChat>(), world.resource::<WallClock>().seconds());
    let mut lines: Vec<_> = names.iter().filter_map(|name| chat.0.get(name)).flatten().collect();
    lines.sort_by_key(|it| it.number);
    let entry = |&SaidLine { time, speaker, ref channel, ref text, .. }| {
        let channel = match channel {
            Channel::Nearby => "nearby",
            Channel::World => "world",
            Channel::Private(to) => names.contains(&fold_name(to)).then_some("private")?,
            Channel::Group(group) => group,
        };
        let (report, channel, text) = (id.clone(), channel.to_owned(), text.clone());
        Some(HistoryEntry::ReportedLine { report, time, speaker, channel, text })
    };
    let entries: Vec<_> =
        lines.into_iter().filter(|it| it.time + KEPT_SECONDS > now).filter_map(entry).collect();
    entries.into_iter().for_each(|it| History::record(world, it));
}
