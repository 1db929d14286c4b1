//! Compares and merges texts by lines.

use diffy::{ConflictStyle, DiffOptions, Line, MergeOptions};

use crate::Splice;

/// Longer than any run of `<`, `=` or `>` that starts a line of RON.
const MARKER_LENGTH: usize = 71;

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

pub(super) fn merge(base: &str, draft: &str, disk: &str) -> Result<String, Clash> {
    let mut options = MergeOptions::new();
    options.set_conflict_style(ConflictStyle::Merge).set_conflict_marker_length(MARKER_LENGTH);
    options.merge(base, draft, disk).map_err(|marked| {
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
