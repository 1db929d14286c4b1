//! A game with no server. Its world is a second `App`, which is updated in each of the client's frames. It saves to
//! SQLite in memory, and the page keeps a copy of each commit.

use std::{cell::RefCell, sync::mpsc};

use bevy::prelude::*;
use tickrealm::{
    net::systems::RECEIVE,
    online::{
        Account, ConnectedAccounts,
        wire::{Grant, QueuePlace, SOLO_PLAYER, SOLO_WORLD, encode},
    },
    prelude::*,
    ui::{egui::Ui, widgets::caption},
};
use tickrealm_store::prelude::*;
use wasm_bindgen::prelude::*;

use super::{page, spec};

thread_local! {
    static RUNNING: RefCell<Option<LocalWorld>> = const { RefCell::new(None) };
}

struct LocalWorld {
    app: App,
    store: Store,
    account: Account,
    /// How many commits there had been when the page was last given one.
    stored_commits: u64,
}

impl LocalWorld {
    fn open(game: &Game, save: Option<&[u8]>) -> Result<Self, Box<dyn std::error::Error>> {
        let mut store =
            save.map_or_else(|| Store::create(&Database::in_memory()), Store::from_bytes)?;
        store.lock_for_serving()?;

        let record = store
            .account(SOLO_PLAYER)?
            .map_or_else(|| store.create_account(SOLO_PLAYER, None), Ok)?;
        let mut account = Account::new(record.id, record.name);
        account.is_local = true;

        let mut lease_request = LeaseRequest::new(SOLO_WORLD);
        // The journal saves time on a disk, and here it would only make the file larger.
        lease_request.options.journal_above = usize::MAX;
        let app = game.headless_app_with(Role::Server, |app| {
            Saves::attach_inline(app, store.reconnect()?, lease_request)?;
            Ok::<_, Box<dyn std::error::Error>>(())
        })?;
        Ok(Self { app, store, account, stored_commits: 0 })
    }

    fn store_new_commit(&mut self) {
        let status = self.app.world().resource::<Saves>().status();
        if let Some(error) = status.fatal_error() {
            page::crash(&error.to_string());
        } else if std::mem::replace(&mut self.stored_commits, status.commits) != status.commits {
            match self.store.to_bytes() {
                Ok(bytes) => page::store_save(bytes),
                Err(error) => page::crash(&error.to_string()),
            }
        }
    }
}

/// Makes `app` a client of `game`, which goes on from the page's save.
pub(super) fn start(app: &mut App, game: Game) -> Result<(), String> {
    let checked_game = game.clone();
    let check = move |save: Vec<u8>| {
        LocalWorld::open(&checked_game, Some(&save)).err().map(|it| it.to_string())
    };
    let restarted_game = game.clone();
    // The client finds its link closed, and logs in again.
    let restart =
        move |save: Option<Vec<u8>>| match LocalWorld::open(&restarted_game, save.as_deref()) {
            Ok(world) => RUNNING.set(Some(world)),
            Err(error) => page::crash(&error.to_string()),
        };
    page::connect_saves(
        Closure::<dyn Fn(Vec<u8>) -> Option<String>>::new(check).into_js_value(),
        Closure::<dyn Fn(Option<Vec<u8>>)>::new(restart).into_js_value(),
        Closure::<dyn Fn()>::new(flush).into_js_value(),
    );
    let world =
        LocalWorld::open(&game, page::stored_save().as_deref()).map_err(|it| it.to_string())?;
    RUNNING.set(Some(world));

    let (arrive, arrivals) = mpsc::channel();
    let server = Server::local(move |link, _| _ = arrive.send(link));
    let update = move || {
        RUNNING.with_borrow_mut(|running| {
            let Some(running) = running else { return };
            for link in arrivals.try_iter() {
                _ = link.send(encode(&Grant {
                    token: None,
                    world: SOLO_WORLD.to_owned(),
                    standbys: default(),
                }));
                _ = link.send(encode(&QueuePlace::ENTER));
                ConnectedAccounts::admit(running.app.world_mut(), link, running.account.clone());
            }
            running.app.update();
            running.store_new_commit();
        });
    };
    let mut update = bevy::platform::cell::SyncCell::new(update);
    game.add_to(app, Role::Client);
    app.insert_resource(Login::new(server, SOLO_PLAYER, Credentials::Local))
        .declare_system(
            spec(Phase::Network, "web.run_world", "Runs the world of a game with no server.")
                .before(RECEIVE),
            move || update.get()(),
        )
        .declare_panel(
            Panel::settings("web.saves", "Downloads or loads the save.", "Save").order(-1),
            show_panel,
        );
    Ok(())
}

fn flush() {
    RUNNING.with_borrow_mut(|running| {
        if let Some(running) = running {
            // A failure is in the status, and the world reports it.
            _ = Saves::flush(running.app.world_mut());
            running.store_new_commit();
        }
    });
}

fn show_panel(ui: &mut Ui, _: &mut Hud, _: &Player) {
    ui.label(caption(ui, "Your progress is kept in this browser. Clearing its data deletes it."));
    if ui.button(ui.tr("Download or load a save…")).clicked() {
        page::show_saves();
    }
}
