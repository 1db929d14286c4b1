//! All that staff can do. One type is both a subcommand's arguments and a form of the console.

mod audit;
mod history;
mod moderation;
mod players;
mod preview;
mod privacy;
mod repairs;
mod reports;
mod rollback;
mod server;
mod trends;

use serde::{Serialize, de::DeserializeOwned};
use tickrealm_store::StaffRole;

pub(crate) use self::{
    audit::*, history::*, moderation::*, players::*, preview::*, privacy::*, repairs::*,
    reports::*, rollback::*, server::*, trends::*,
};
use crate::{
    AdminError, Result, Staff, refuse,
    table::{Cell, Table},
};

/// The most rows of one answer.
const MAX_ROWS: u32 = 10_000;
/// What an export has in place of the name of a member of staff.
const STAFF: &str = "staff";

/// Something that staff can do. [`Staff::run`] does it.
pub trait Operation: DeserializeOwned {
    /// The lowest role that may.
    const NEEDS: StaffRole;
    /// What it finds, or has done.
    type Output: Show;

    #[doc(hidden)]
    fn run(self, staff: &mut Staff) -> Result<Self::Output>;
}

/// The output of an operation.
pub trait Show: Serialize {
    /// For people to read. The first is the one for a CSV file.
    fn tables(&self) -> Vec<Table>;

    /// The id of the action, if something was changed.
    fn action(&self) -> Option<&str> {
        None
    }
}

/// A change that has been made.
#[derive(Serialize)]
pub struct Done {
    pub(crate) action: String,
    pub(crate) message: String,
}

impl Show for Done {
    fn tables(&self) -> Vec<Table> {
        vec![Table::facts(&self.message, [("Action", Cell::new(&self.action))])]
    }

    fn action(&self) -> Option<&str> {
        Some(&self.action)
    }
}

/// The output of any operation.
pub struct Answer {
    /// For programs.
    pub json: serde_json::Value,
    pub(crate) tables: Vec<Table>,
    pub(crate) action: Option<String>,
}

impl Answer {
    fn new(output: impl Show) -> Self {
        let json = serde_json::to_value(&output).expect("outputs have only text as keys");
        Self { json, tables: output.tables(), action: output.action().map(str::to_owned) }
    }

    /// For a terminal.
    pub fn text(&self) -> String {
        let more =
            self.json["next"].as_str().map(|it| format!("For earlier ones, add --until {it}\n"));
        self.tables.iter().map(Table::text).chain(more).collect::<Vec<_>>().join("\n")
    }

    /// Its first table, for a spreadsheet.
    pub fn csv(&self) -> String {
        self.tables.first().map(Table::csv).unwrap_or_default()
    }
}

/// Reads a form or a query. An empty field counts as missing.
pub(crate) fn from_fields<O: Operation>(fields: &[(String, String)]) -> Result<O> {
    let filled: Vec<_> = fields.iter().filter(|it| !it.1.trim().is_empty()).collect();
    let read = serde_urlencoded::from_str(&serde_urlencoded::to_string(filled).unwrap_or_default());
    read.map_err(|error| {
        AdminError::Refused(format!("the form is not filled in as it must be: {error}"))
    })
}

fn row_limit(asked: Option<u32>, usual: u32) -> Result<u32> {
    match asked.unwrap_or(usual) {
        rows @ 1..=MAX_ROWS => Ok(rows),
        _ => refuse(format!("the limit must be from 1 to {MAX_ROWS}")),
    }
}

macro_rules! operations {
    ($($name:literal $kind:ident,)*) => {
        /// One of the operations, as a subcommand.
        #[derive(clap::Subcommand)]
        #[expect(missing_docs, reason = "clap takes each one's help from its type")]
        #[non_exhaustive]
        pub enum AnyOperation {
            $(#[command(name = $name)] $kind($kind),)*
        }

        impl AnyOperation {
            /// The operation called `name`, with the arguments in a form.
            pub fn from_fields(name: &str, fields: &[(String, String)]) -> std::result::Result<Self, AdminError> {
                match name {
                    $($name => from_fields(fields).map(Self::$kind),)*
                    _ => refuse("there is no such operation"),
                }
            }

            /// Has `staff` do it.
            pub fn run(self, staff: &mut Staff) -> std::result::Result<Answer, AdminError> {
                match self {
                    $(Self::$kind(it) => staff.run(it).map(Answer::new),)*
                }
            }
        }
    };
}

operations! {
    "status" Status,
    "trends" Trends,
    "players" Players,
    "player" Inspect,
    "history" SearchHistory,
    "give" Give,
    "take" Take,
    "set" Set,
    "rollback" RollBack,
    "undo" Undo,
    "reports" Reports,
    "report" ShowReport,
    "close" CloseReport,
    "warn" Warn,
    "kick" Kick,
    "mute" Mute,
    "ban" Ban,
    "rename" Rename,
    "role" SetRole,
    "actions" Actions,
    "export" Export,
    "erase" Erase,
    "announce" Announce,
    "restart" Restart,
    "backups" Backups,
    "back-up" BackUp,
}
