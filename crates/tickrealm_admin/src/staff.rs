//! Who is doing an operation, and the checks and records that all operations share.

use std::path::PathBuf;

use tickrealm_core::prelude::*;
use tickrealm_store::{AccountRecord, StaffRole, Store, WorldRecord, WorldStatus, wire::NewAction};

use crate::{AdminError, Operation, Result, backups::BackupFolder, operations::Done, refuse};

const MAX_TEXT_CHARS: usize = 300;

/// A member of staff at work on a database.
pub struct Staff<'a> {
    pub(crate) store: &'a mut Store,
    pub(crate) name: String,
    pub(crate) role: StaffRole,
    pub(crate) backups: BackupFolder,
    reason: String,
    /// The id that the next action gets. `None` while nothing may be changed.
    pub(crate) action_id: Option<String>,
}

/// Checks a short text that a member of staff has typed.
pub(crate) fn typed<'t>(what: &str, text: &'t str) -> Result<&'t str> {
    plain_text(text, MAX_TEXT_CHARS)
        .or_else(|_| refuse(format!("{what} must be 1 to {MAX_TEXT_CHARS} printable characters")))
}

impl<'a> Staff<'a> {
    /// Someone who has the database itself, and so may do everything. Their actions are recorded under `name`.
    pub fn owner(store: &'a mut Store, name: String) -> Self {
        let (backups, action_id) =
            (BackupFolder::new(None, store.database()), Some(NewAction::new_id()));
        Self { store, name, role: StaffRole::Operator, backups, reason: String::new(), action_id }
    }

    /// The holder of `account`, who may do what its role allows.
    pub fn of(store: &'a mut Store, account: &AccountRecord) -> Result<Self> {
        let role = account.role.filter(|_| account.banned_until.is_none());
        let role = role.ok_or_else(|| {
            AdminError::Forbidden(format!("{} is not a member of staff", account.name))
        })?;
        Ok(Self { role, ..Self::owner(store, account.name.clone()) })
    }

    /// Gives the reason for what they do.
    pub fn because(self, reason: Option<&str>) -> Result<Self> {
        let reason =
            reason.filter(|it| !it.trim().is_empty()).map(Self::check_reason).transpose()?;
        Ok(Self { reason: reason.unwrap_or_default().to_owned(), ..self })
    }

    /// Refuses a reason that is too long, or is not printable.
    pub fn check_reason(reason: &str) -> Result<&str> {
        typed("a reason", reason)
    }

    /// Names the folder for backups, if that is not the usual one.
    #[must_use]
    pub fn with_backups(self, folder: Option<PathBuf>) -> Self {
        Self { backups: BackupFolder::new(folder, self.store.database()), ..self }
    }

    /// Does `operation`, if their role allows it.
    pub fn run<O: Operation>(&mut self, operation: O) -> Result<O::Output> {
        if self.role < O::NEEDS {
            let (needed, own) = (O::NEEDS.name(), self.role.name());
            return Err(AdminError::Forbidden(format!(
                "that needs the role `{needed}`, and {} has `{own}`",
                self.name
            )));
        }
        operation.run(self)
    }

    /// Records something that they have done by other means.
    pub fn record(&mut self, account: Option<&AccountRecord>, what: &str) -> Result {
        let action = NewAction {
            account: account.map(|it| it.id),
            ..self.new_action(None, what.to_owned())?
        };
        self.store.begin_action(&action)?;
        Ok(self.store.end_action(&action.id, &Ok("Done.".to_owned()))?)
    }

    pub(crate) fn reason(&self) -> &str {
        &self.reason
    }

    pub(crate) fn account(&mut self, name: &str) -> Result<AccountRecord> {
        let account = self.store.account(typed("a name", name)?)?;
        account.map_or_else(|| refuse(format!("there is no account called {name:?}")), Ok)
    }

    /// The world called `name`, or else the one that players go to first.
    pub(crate) fn world(&mut self, name: Option<&str>) -> Result<WorldRecord> {
        if let Some(name) = name {
            return Ok(self.store.world(name)?);
        }
        let worlds = self.store.worlds()?.into_iter().filter(|it| it.status != WorldStatus::Saved);
        let first = worlds.min_by_key(|it| (it.is_stopped, it.place.unwrap_or(u64::MAX)));
        first.map_or_else(|| refuse("the save has no world"), Ok)
    }

    /// An action about an account needs a reason, and a role above that account's.
    pub(crate) fn new_action(
        &self,
        about: Option<&AccountRecord>,
        what: String,
    ) -> Result<NewAction> {
        let Some(id) = self.action_id.clone() else {
            return refuse("that must be sent from a form");
        };
        if let Some(account) = about {
            if self.role < StaffRole::Operator && account.role >= Some(self.role) {
                return Err(AdminError::Forbidden(format!(
                    "the role of {} is not below yours",
                    account.name
                )));
            } else if self.reason.is_empty() {
                return refuse("give a reason, which is kept with the action");
            }
        }
        let (author, reason) = (self.name.clone(), self.reason.clone());
        Ok(NewAction {
            id,
            author,
            account: about.map(|it| it.id),
            what: printable(&what),
            reason,
            undoes: None,
        })
    }

    /// Does `work`, and records it with its outcome. It is recorded first, so that nothing is done unrecorded.
    pub(crate) fn act(
        &mut self,
        about: Option<&AccountRecord>,
        what: String,
        work: impl FnOnce(&mut Self) -> Result<String>,
    ) -> Result<Done> {
        let action = self.new_action(about, what)?;
        if !self.store.begin_action(&action)? {
            return refuse("that form has been sent already");
        }
        let outcome = work(self);
        self.store
            .end_action(&action.id, &outcome.as_ref().cloned().map_err(AdminError::to_string))?;
        outcome.map(|message| Done { action: action.id, message })
    }
}
