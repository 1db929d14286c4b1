/// Why the store did not do something.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum StoreError {
    /// The database cannot be reached, or a statement failed. This may be temporary.
    #[error("the database failed: {0}")]
    Database(String),
    /// What is stored cannot be read. It is left as it is.
    #[error("the save is damaged, and was left untouched: {0}")]
    Damaged(String),
    /// A later release of Tickrealm wrote the save. It is left as it is.
    #[error(
        "the save is of format {found}, but this release knows only up to {known}; it was left untouched"
    )]
    NewerFormat {
        /// The save's format version.
        found: i64,
        /// The latest format version that this release knows.
        known: i64,
    },
    /// A running server is using this database or world.
    #[error("{0} is in use by a running server")]
    InUse(String),
    /// Another server has taken over this world, or one of its characters. The world's state in memory is out of
    /// date.
    #[error("this world's lease was lost")]
    Fenced,
    /// The character is in this other world, which is running.
    #[error("the character is in the world `{0}`")]
    Elsewhere(String),
    /// The character is in this other world, which has stopped committing but still has its lease.
    #[error("the character is in the world `{0}`, which does not answer")]
    Stalled(String),
    /// The named account, world, character or save does not exist.
    #[error("there is no {0}")]
    Missing(String),
    /// There is one of that name already.
    #[error("{0} exists already")]
    Taken(String),
    /// The request is invalid.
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
        /// The latest version that this game knows.
        known: u32,
    },
}

impl StoreError {
    pub(crate) fn file(path: &std::path::Path) -> impl FnOnce(std::io::Error) -> Self {
        move |error| Self::Database(format!("{}: {error}", path.display()))
    }
}
