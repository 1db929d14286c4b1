//! Reports script failures to the log and to operators.

use std::{collections::VecDeque, fmt};

use bevy::prelude::*;
use rhai::EvalAltResult;
use tickrealm_core::prelude::*;

use super::{ScriptSettings, call::Interpreter, hooks::Hook};

const MAX_KEPT: usize = 100;
const MAX_MESSAGE_CHARS: usize = 300;

/// A script call that failed. None of its effects or actions were applied.
#[derive(Clone, Debug, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub struct ScriptFailure {
    /// The script's path in the game's folder.
    pub file: String,
    /// The line number, counted from 1, or 0 if it is not known.
    pub line: usize,
    /// The function that was called, such as `"on_tick"`.
    pub hook: &'static str,
    /// What went wrong.
    pub message: String,
}

impl ScriptFailure {
    pub(super) fn new(
        file: &str,
        hook: Hook,
        mut error: &EvalAltResult,
        limits: &ScriptSettings,
    ) -> Self {
        let (mut file, mut line) = (file, error.position().line());
        while let EvalAltResult::ErrorInFunctionCall(_, module, inner, _) = error {
            if let Some(inner_line) = inner.position().line() {
                (file, line) = (if module.is_empty() { file } else { module }, Some(inner_line));
            }
            error = inner;
        }
        let message = match error {
            EvalAltResult::ErrorTerminated(..) => {
                format!("over {} operations (the setting `scripts.operations`)", limits.operations)
            }
            EvalAltResult::ErrorStackOverflow(_) => {
                format!("calls nested over {} deep (the setting `scripts.depth`)", limits.depth)
            }
            EvalAltResult::ErrorDataTooLarge(what, _) if what == super::memory::MEMORY => {
                format!(
                    "over {} MiB of memory (the setting `scripts.memory_mib`)",
                    limits.memory_mib
                )
            }
            EvalAltResult::ErrorRuntime(thrown, _) => thrown.to_string(),
            other => other.to_string().replace(&format!(" ({})", other.position()), ""),
        };
        Self {
            file: file.to_owned(),
            line: line.unwrap_or(0),
            hook: hook.name(),
            message: message.chars().take(MAX_MESSAGE_CHARS).collect(),
        }
    }
}

impl fmt::Display for ScriptFailure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { file, line, hook, message } = self;
        out.write_str(&printable(&format!("{file}:{line}: `{hook}` failed: {message}")))
    }
}

/// The last 100 failures that were reported. Failures on the same line are reported at most once every
/// [`rest_ticks`](ScriptSettings::rest_ticks).
#[derive(Resource, Debug, Default, Reflect)]
#[reflect(Resource)]
pub struct ScriptFailures(VecDeque<(ScriptFailure, CurrentTick)>);

impl ScriptFailures {
    /// The failures, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &ScriptFailure> {
        self.0.iter().map(|(failure, _)| failure)
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<ScriptFailures>().declare_system(
        SystemSpec::tick(
            TickStage::Expiry,
            "behavior.report_failures",
            "Reports scripts that failed.",
        )
        .priority(1_000),
        report,
    );
}

fn report(
    interpreter: If<Res<Interpreter>>,
    mut reported: ResMut<ScriptFailures>,
    mut outbox: ResMut<Outbox>,
    operators: Query<Entity, With<Operator>>,
    limits: Res<ScriptSettings>,
    now: Res<CurrentTick>,
) {
    for failure in interpreter.usage().failures.drain(..) {
        let is_repeat = |(old, tick): &(ScriptFailure, CurrentTick)| {
            (&old.file, old.line) == (&failure.file, failure.line)
                && now.0 < tick.after(limits.rest_ticks)
        };
        if reported.0.iter().any(is_repeat) {
            continue;
        }
        error!("{failure}");
        operators.iter().for_each(|operator| outbox.tell(operator, &failure));
        if reported.0.len() == MAX_KEPT {
            reported.0.pop_front();
        }
        reported.0.push_back((failure, *now));
    }
}
