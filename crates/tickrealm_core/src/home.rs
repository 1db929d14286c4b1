use std::{env, path::PathBuf};

/// The folder for the user's data: `TICKREALM_HOME`, or else `tickrealm` in the system's data folder. It
/// may not exist yet.
pub fn user_folder() -> Option<PathBuf> {
    let chosen = env::var_os("TICKREALM_HOME").filter(|it| !it.is_empty()).map(PathBuf::from);
    chosen.or_else(|| Some(dirs::data_dir()?.join("tickrealm")))
}
