//! Prints the registry as a tree of phases, rates, stages and systems.

use std::fmt;

use super::{Rate, SystemEntry, SystemRegistry, spec::TieBreak};

impl fmt::Display for SystemRegistry {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let paths: Vec<_> = self.iter().map(path).collect();
        write_branches(out, &paths, 0, "")
    }
}

/// The headings above a system, then its own line.
fn path(entry: &SystemEntry) -> Vec<String> {
    let phase = format!("{:?}", entry.phase());
    let rate = entry.rate().to_string();
    let mut path = match entry.rate() {
        Rate::Once => vec!["Launch".to_owned(), format!("{:?}", entry.spec.launch_stage)],
        Rate::Tick { stage, .. } => vec![phase, rate, format!("{stage:?}")],
        _ => vec![phase, rate],
    };
    path.push(format!("{}{}: {}", entry.name(), notes(entry), entry.description()));
    path
}

fn notes(entry: &SystemEntry) -> String {
    let mut notes = Vec::new();
    let base = entry.spec.launch_stage.base_priority();
    match (entry.spec.tie_break, entry.priority()) {
        (TieBreak::Last, _) => notes.push("last of all".to_owned()),
        (_, priority) if priority == base => {}
        (_, i32::MIN) => notes.push("first".to_owned()),
        (_, i32::MAX) => notes.push("last".to_owned()),
        (_, priority) => notes.push(format!("priority {priority}")),
    }
    if let Rate::Tick { every: every @ 2.., .. } = entry.rate() {
        notes.push(format!("every {every} ticks"));
    }
    if entry.is_engine_work() {
        notes.push("engine".to_owned());
    }
    if !entry.is_enabled() {
        notes.push("off".to_owned());
    }
    if notes.is_empty() { String::new() } else { format!(" ({})", notes.join(", ")) }
}

fn write_branches(
    out: &mut fmt::Formatter,
    paths: &[Vec<String>],
    depth: usize,
    indent: &str,
) -> fmt::Result {
    let mut branches = paths.chunk_by(|a, b| a[depth] == b[depth]).peekable();
    while let Some(branch) = branches.next() {
        let (fork, stem) = match branches.peek() {
            Some(_) => ("├─ ", "│  "),
            None => ("└─ ", "   "),
        };
        writeln!(out, "{indent}{fork}{}", branch[0][depth])?;
        if branch[0].len() > depth + 1 {
            write_branches(out, branch, depth + 1, &format!("{indent}{stem}"))?;
        }
    }
    Ok(())
}
