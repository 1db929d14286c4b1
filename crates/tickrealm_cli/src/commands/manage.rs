//! What the console does, from the command line.

use std::path::PathBuf;

use serde_json::json;
use tickrealm::{
    admin::{Answer, AnyOperation, Staff},
    prelude::*,
};

use crate::commands::{Result, output::print, print_json, saves::Db};

#[derive(clap::Args)]
pub(crate) struct Manage {
    #[command(subcommand)]
    operation: AnyOperation,
    /// Why. It is kept with the action, and whatever is done to an account needs one
    #[arg(long, global = true, value_name = "TEXT")]
    reason: Option<String>,
    /// Acts as this member of staff, within their role [default: as the owner of the save]
    #[arg(long = "as", global = true, value_name = "NAME")]
    author: Option<String>,
    /// Prints one line of JSON
    #[arg(long, global = true)]
    json: bool,
    /// Prints the first table as CSV
    #[arg(long, global = true, conflicts_with = "json")]
    csv: bool,
    /// The folder of backups, if `serve` is given one
    #[arg(long, global = true, value_name = "FOLDER", env = "TICKREALM_BACKUPS")]
    backups: Option<PathBuf>,
    #[command(flatten)]
    db: Db,
}

/// Whoever runs this program. No account can have such a name.
pub(crate) fn owner(store: &mut Store) -> Staff<'_> {
    let user = std::env::var("SUDO_USER").ok().or_else(|| whoami::username().ok());
    Staff::owner(
        store,
        format!("{} (command line)", printable(user.as_deref().unwrap_or("someone"))),
    )
}

impl Manage {
    pub(crate) fn run(self) -> Result {
        let (json, csv) = (self.json, self.csv);
        match self.answer() {
            Ok(answer) if json => print_json(answer.json),
            Ok(answer) => print(if csv { answer.csv() } else { answer.text() }),
            Err(error) if json => print_json(json!({"error": error.to_string()})).and(Err(error)),
            Err(error) => Err(error),
        }
    }

    fn answer(self) -> Result<Answer> {
        let mut store = self.db.open()?;
        let staff = match self.author {
            Some(name) => {
                let account = store
                    .account(&name)?
                    .ok_or_else(|| format!("there is no account called {name:?}"))?;
                Staff::of(&mut store, &account)?
            }
            None => owner(&mut store),
        };
        let mut staff = staff.because(self.reason.as_deref())?.with_backups(self.backups);
        Ok(self.operation.run(&mut staff)?)
    }
}
