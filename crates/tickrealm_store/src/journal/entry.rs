//! One change to the rows of state, and its text in a journal.
//!
//! A line `entity KEEPER ENTITY` names the entity that the following lines change. Each of those is `despawn`,
//! `remove KEY` or `write VERSION BYTES KEY`. A `write` is followed by that many bytes of data and a newline.

use std::fmt::Write;

use uuid::Uuid;

#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    /// The keeper and the entity.
    pub(crate) target: (Uuid, Uuid),
    pub(crate) edit: Edit<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Edit<'a> {
    Despawn,
    Remove { key: &'a str },
    Write { key: &'a str, version: u32, data: &'a str },
}

pub(super) fn write(entries: &[Entry]) -> String {
    let mut text = String::new();
    for run in entries.chunk_by(|a, b| a.target == b.target) {
        _ = writeln!(text, "entity {} {}", run[0].target.0, run[0].target.1);
        for entry in run {
            _ = match entry.edit {
                Edit::Despawn => writeln!(text, "despawn"),
                Edit::Remove { key } => writeln!(text, "remove {key}"),
                Edit::Write { key, version, data } => {
                    writeln!(text, "write {version} {} {key}\n{data}", data.len())
                }
            };
        }
    }
    text
}

pub(super) fn read(mut rest: &str) -> Option<Vec<Entry<'_>>> {
    let (mut entries, mut target) = (Vec::new(), None);
    while !rest.is_empty() {
        let line;
        (line, rest) = rest.split_once('\n')?;
        let edit = match line.split_once(' ').unwrap_or((line, "")) {
            ("entity", ids) => {
                let (keeper, entity) = ids.split_once(' ')?;
                target = Some((keeper.parse().ok()?, entity.parse().ok()?));
                continue;
            }
            ("despawn", "") => Edit::Despawn,
            ("remove", key) => Edit::Remove { key },
            ("write", header) => {
                let (version, header) = header.split_once(' ')?;
                let (bytes, key) = header.split_once(' ')?;
                let (data, after) = rest.split_at_checked(bytes.parse().ok()?)?;
                rest = after.strip_prefix('\n')?;
                Edit::Write { key, version: version.parse().ok()?, data }
            }
            _ => return None,
        };
        entries.push(Entry { target: target?, edit });
    }
    Some(entries)
}
