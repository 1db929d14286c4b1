//! Puts players' answers to moderators' notices in the database.

use std::{
    sync::{Arc, Weak, mpsc},
    thread,
};

use bevy::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_online::{AnswerNotice, wire::NoticeAnswered};
use tickrealm_store::{AccountChange, prelude::*};

use crate::{Shared, Worlds, accounts, lock};

/// Further answers are dropped, and their players are still asked.
const MAX_WAITING: usize = 64;

/// Its thread ends with the world.
pub(super) fn declare(app: &mut App, shared: &Arc<Shared>, world: String) {
    let ((answers, waiting), shared) =
        (mpsc::sync_channel::<NoticeAnswered>(MAX_WAITING), Arc::downgrade(shared));
    app.add_observer(move |answered: On<NoticeAnswered>| {
        _ = answers.try_send(answered.event().clone())
    });
    thread::spawn(move || {
        for (answered, shared) in waiting.iter().map_while(|it| Some((it, Weak::upgrade(&shared)?)))
        {
            let refusal = match apply(&shared, &answered) {
                Ok(()) => continue,
                Err(StoreError::Taken(_) | StoreError::Invalid(_)) => {
                    phrase!("That name is taken.")
                }
                Err(_) => Refusal::unavailable().phrase().clone(),
            };
            _ = Worlds::new(shared).with(&world, move |world| {
                let player = world.resource::<EntityIndex>().by_uuid(answered.account);
                player.into_iter().for_each(|it| world.resource_mut::<Outbox>().tell(it, &refusal));
            });
        }
    });
}

fn apply(
    shared: &Shared,
    NoticeAnswered { account, notices, answer }: &NoticeAnswered,
) -> Result<(), StoreError> {
    let mut store = lock(&shared.store);
    let Some(account) = store.account_by_id(*account)? else { return Ok(()) };
    let change = match answer {
        // A newer warning has not been read.
        AnswerNotice::Acknowledge if account.warning == notices.warning => {
            AccountChange::Warning(None)
        }
        AnswerNotice::ChooseName(name) if account.must_rename => {
            if store.former_names(account.id)?.contains(&fold_name(name)) {
                return Err(StoreError::Taken(name.clone()));
            }
            AccountChange::Rename { name: name.clone(), is_temporary: false }
        }
        _ => return Ok(()),
    };
    let (_, message) = accounts::change(&mut store, &account.name, change)?;
    drop(store);
    shared.broadcast(message, None);
    Ok(())
}
