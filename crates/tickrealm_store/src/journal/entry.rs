//! One change to the rows of state, and its text in a journal.
//!
//! A line `entity KEEPER ENTITY` names the entity that the following lines change. Each of those is `despawn`,
//! `remove KEY` or `write VERSION BYTES KEY`. A `write` is followed by that many bytes of data and a newline.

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

/// It avoids `format!`, which would take several times as long.
pub(super) fn write(entries: &[Entry]) -> String {
    let size = |it: &Entry| if let Edit::Write { data, .. } = it.edit { data.len() } else { 0 };
    let mut text = String::with_capacity(entries.iter().map(|it| 64 + size(it)).sum());
    let ([mut one, mut other], mut numbers) =
        ([Uuid::encode_buffer(); 2], [itoa::Buffer::new(); 2]);
    for run in entries.chunk_by(|a, b| a.target == b.target) {
        let (keeper, entity) = run[0].target;
        let ids = (
            keeper.hyphenated().encode_lower(&mut one),
            entity.hyphenated().encode_lower(&mut other),
        );
        text.extend(["entity ", ids.0, " ", ids.1, "\n"]);
        for entry in run {
            match entry.edit {
                Edit::Despawn => text.push_str("despawn\n"),
                Edit::Remove { key } => text.extend(["remove ", key, "\n"]),
                Edit::Write { key, version, data } => {
                    let [one, other] = &mut numbers;
                    let (version, bytes) = (one.format(version), other.format(data.len()));
                    text.extend(["write ", version, " ", bytes, " ", key, "\n", data, "\n"]);
                }
            }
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
