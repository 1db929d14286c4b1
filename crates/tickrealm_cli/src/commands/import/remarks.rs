//! What an import leaves out or guesses, for its report.

use serde::Serialize;

/// How many names a remark lists before it ends with "and N more".
const MAX_NAMES: usize = 12;

/// Each is a phrase that follows the word "Ignored" or "Guessed".
#[derive(Default, Serialize)]
pub(super) struct Remarks {
    pub(super) ignored: Vec<String>,
    pub(super) guessed: Vec<String>,
}

impl Remarks {
    pub(super) fn lines(&self) -> impl Iterator<Item = String> {
        let guessed = self.guessed.iter().map(|it| format!("Guessed {it}"));
        guessed.chain(self.ignored.iter().map(|it| format!("Ignored {it}")))
    }
}

/// `names` in backticks, or `None` if there are none.
pub(super) fn format_names(names: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    let mut names = names.into_iter();
    let first = names.by_ref().take(MAX_NAMES).map(|it| format!("`{:.80}`", it.as_ref()));
    let first = first.reduce(|all, next| format!("{all}, {next}"))?;
    Some(match names.count() {
        0 => first,
        rest => format!("{first} and {rest} more"),
    })
}
