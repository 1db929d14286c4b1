//! Compares and merges texts by lines.

use std::{collections::BTreeMap, ops::Range};

use diffy::{ConflictStyle, DiffOptions, Line, MergeOptions};
use tickrealm_content::{read_ron, ron_parts};
use tickrealm_tiles::prelude::*;

use crate::Splice;

/// Longer than any run of `<`, `=` or `>` that starts a line of RON.
const MARKER_LENGTH: usize = 71;
/// Stands for a line end between lines that must be merged as one. Unicode keeps it for such use.
const JOINT: &str = "\u{fdd0}";

/// The splices that turn `old` into `new`, in the order in which they apply.
pub(super) fn difference(old: &str, new: &str) -> Vec<Splice> {
    let patch = DiffOptions::new().set_context_len(old.len()).create_patch(old, new);
    let (mut splices, mut at, mut is_open) = (Vec::<Splice>::new(), 0, false);
    for line in patch.hunks().iter().flat_map(|it| it.lines()) {
        let (removed, added) = match *line {
            Line::Context(text) => {
                (at, is_open) = (at + text.len(), false);
                continue;
            }
            Line::Delete(text) => (text, ""),
            Line::Insert(text) => ("", text),
        };
        if !std::mem::replace(&mut is_open, true) {
            splices.push(Splice { at, old: String::new(), new: String::new() });
        }
        if let Some(splice) = splices.last_mut() {
            splice.old += removed;
            splice.new += added;
        }
        at += added.len();
    }
    splices
}

/// A merge in which both sides have changed the same lines. Each pair has the draft's side first.
#[derive(Default)]
pub(super) struct Clash {
    /// The merged text, with that side's lines where they clash.
    pub(super) texts: [String; 2],
    /// Those lines alone.
    pub(super) lines: [String; 2],
}

/// A map's origin, and the length of each row.
type Extent = (Option<Tile>, Vec<usize>);

/// Where each map is in a file's text, by its id.
fn maps_in(text: &str) -> BTreeMap<&str, (Range<usize>, Extent)> {
    let parts = |range| ron_parts(text, range).unwrap_or_default();
    let field = |range, name: &str| {
        Some(parts(range).into_iter().find(|it| text[it.key.clone()] == *name)?.value)
    };
    let maps = field(0..text.len(), "maps").into_iter().flat_map(parts);
    maps.map(|map| {
        let written = |name| field(map.value.clone(), name).map(|it| &text[it]);
        let rows: Vec<String> = written("rows").and_then(read_ron).unwrap_or_default();
        let extent = (
            written("origin").and_then(read_ron),
            rows.iter().map(|it| it.chars().count()).collect(),
        );
        (&text[map.key], (map.value, extent))
    })
    .collect()
}

/// Makes one line of each map that a side has moved or grown, since the other side's rows do not fit it.
fn join_reshaped_maps(texts: [&str; 3]) -> [String; 3] {
    let maps = texts.map(maps_in);
    std::array::from_fn(|side| {
        let is_reshaped = |id: &str, extent: &Extent| {
            maps.iter().filter_map(|it| it.get(id)).any(|it| it.1 != *extent)
        };
        let mut ranges: Vec<_> = maps[side]
            .iter()
            .filter(|(id, it)| is_reshaped(id, &it.1))
            .map(|it| it.1.0.clone())
            .collect();
        ranges.sort_by_key(|it| it.start);
        let mut text = texts[side].to_owned();
        for range in ranges.into_iter().rev() {
            text.replace_range(range.clone(), &texts[side][range].replace('\n', JOINT));
        }
        text
    })
}

pub(super) fn merge(base: &str, draft: &str, disk: &str) -> Result<String, Clash> {
    if draft == base {
        return Ok(disk.to_owned());
    }
    let [base, draft, disk] = join_reshaped_maps([base, draft, disk]);
    let split = |text: String| text.replace(JOINT, "\n");
    let mut options = MergeOptions::new();
    options.set_conflict_style(ConflictStyle::Merge).set_conflict_marker_length(MARKER_LENGTH);
    options.merge(&base, &draft, &disk).map(split).map_err(|marked| {
        let marked = split(marked);
        let markers = ["<", "=", ">"].map(|it| it.repeat(MARKER_LENGTH));
        let (mut clash, mut side) = (Clash::default(), None);
        for line in marked.split_inclusive('\n') {
            // A marker follows a last line that has no end of its own.
            let marker =
                markers.iter().enumerate().find_map(|(number, it)| Some((number, line.find(it)?)));
            let line = marker.map_or(line, |it| &line[..it.1]);
            for number in (0..2).filter(|&it| side.is_none_or(|side| side == it)) {
                clash.texts[number] += line;
                clash.lines[number] += if side.is_some() { line } else { "" };
            }
            side = marker.map_or(side, |it| (it.0 < 2).then_some(it.0));
        }
        clash
    })
}
