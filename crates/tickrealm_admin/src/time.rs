//! Times and spans, as operators type and read them. All are in UTC.

use std::time::{Duration, SystemTime};

use serde::{Serialize, Serializer};
use tickrealm_store::wire::Stamp;

use crate::{Result, refuse};

/// The last second that can be written with a year of four digits.
const LAST_SECOND: u64 = 253_402_300_799;

/// In seconds since 1970. It is serialized as in RFC 3339.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Time(pub(crate) u64);

impl Time {
    pub(crate) fn now() -> Self {
        Stamp::now().into()
    }

    pub(crate) fn rfc_3339(self) -> String {
        humantime::format_rfc3339_seconds(
            SystemTime::UNIX_EPOCH + Duration::from_secs(self.0.min(LAST_SECOND)),
        )
        .to_string()
    }
}

impl From<Stamp> for Time {
    fn from(stamp: Stamp) -> Self {
        Self(stamp.second())
    }
}

impl From<SystemTime> for Time {
    fn from(time: SystemTime) -> Self {
        Self(time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs())
    }
}

impl std::fmt::Display for Time {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(self.rfc_3339().replace('T', " ").trim_end_matches('Z'))
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.rfc_3339())
    }
}

/// How an exact stamp is written.
pub(crate) fn stamp_text(stamp: Stamp) -> String {
    format!("@{}", stamp.0)
}

/// The first and the last stamp of what `text` names: a second, or an exact stamp.
pub(crate) fn parse_time(text: &str) -> Result<(Stamp, Stamp)> {
    let text = text.trim();
    if let Some(exact) = text.strip_prefix('@').and_then(|it| it.parse().ok()) {
        return Ok((Stamp(exact), Stamp(exact)));
    }
    let whole = format!("{text}{}", "0000-00-00 00:00:00".get(text.len()..).unwrap_or_default());
    let second = match (
        humantime::parse_rfc3339_weak(&whole),
        humantime::parse_duration(text.trim_end_matches("ago")),
    ) {
        (Ok(time), _) => Time::from(time).0,
        (_, Ok(ago)) => Time::now().0.saturating_sub(ago.as_secs()),
        _ => {
            return refuse(format!(
                "{text:?} is no time; write one in UTC like `2027-01-31 18:30`, or how long ago like `90m`"
            ));
        }
    };
    Ok((Stamp::at_second(second), Stamp(Stamp::at_second(second + 1).0 - 1)))
}

pub(crate) fn parse_span(text: &str) -> Result<Duration> {
    match text.trim() {
        "forever" => Ok(Duration::MAX),
        "0" => Ok(Duration::ZERO),
        text => humantime::parse_duration(text).or_else(|_| {
            refuse(format!(
                "{text:?} is no length of time; write one like `30s`, `10m`, `2h` or `7d`"
            ))
        }),
    }
}
