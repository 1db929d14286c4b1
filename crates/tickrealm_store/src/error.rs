/// Why the store did not do something.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum StoreError {
    /// The database cannot be reached, or failed a statement. It may pass.
    #[error("the database failed: {0}")]
    Database(String),
    /// What is stored cannot be read. It is left as it is.
    #[error("the save is damaged, and was left untouched: {0}")]
    Damaged(String),
    /// A later release wrote it. It is left as it is.
    #[error(
        "the save is of format {found}, but this release knows only up to {known}; it was left untouched"
    )]
    NewerFormat {
        /// Its format.
        found: i64,
        /// The latest that this release knows.
        known: i64,
    },
    /// A running server holds it.
    #[error("{0} is in use by a running server")]
    InUse(String),
    /// Another server has taken over this world, or a character from it. Its memory is stale.
    #[error("this world's lease was lost")]
    Fenced,
    /// The character is in this other world, which is running.
    #[error("the character is in the world `{0}`")]
    Elsewhere(String),
    /// There is no such thing.
    #[error("there is no {0}")]
    Missing(String),
    /// There is one of that name already.
    #[error("{0} exists already")]
    Taken(String),
    /// The request makes no sense.
    #[error("{0}")]
    Invalid(String),
    /// A later version of the game wrote some state, with migrations that this one lacks. It is left as it is.
    #[error(
        "the save is from a newer version of the game, and was left untouched: `{key}` is of version {found}, but this game knows only up to {known}"
    )]
    NewerState {
        /// The key under which the state is declared.
        key: String,
        /// Its version in the save.
        found: u32,
        /// The latest that this game knows.
        known: u32,
    },
}

impl StoreError {
    pub(crate) fn file(path: &std::path::Path) -> impl FnOnce(std::io::Error) -> Self {
        move |error| Self::Database(format!("{}: {error}", path.display()))
    }
}
