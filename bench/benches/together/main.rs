//! Instances, and the market. `TICKREALM_DB` names an empty PostgreSQL database to use in place of SQLite.

mod instances;
mod market;

use std::{env, path::Path, time::Duration};

use tickrealm::{online::HostError, prelude::*};
use tickrealm_bench::{Report, Stage};

const HOUR: Duration = Duration::from_secs(3_600);

/// A saved world that is a realm of its own.
fn open(content: ContentSource, world: &str, players: usize, folder: &Path) -> Stage {
    let game = Game::new(move |app| _ = app.add_plugins(GamePlugins::new(content.clone())));
    let server = game.headless_app_with(Role::Server, |app| {
        let database = env::var("TICKREALM_DB")
            .map_or_else(|_| Ok(Database::sqlite(folder.join(world))), |it| it.parse())?;
        let (mut store, mut options) = (Store::create(&database)?, NewWorldOptions::new(world));
        options.realm = Some(world.to_owned());
        store.create_world(&options)?;
        let mut lease_request = LeaseRequest::new(world);
        // The game's clock runs far ahead of the disk's.
        (lease_request.options.lease, lease_request.options.pause_after) = (HOUR, HOUR);
        Ok::<_, HostError>(Saves::attach(app, store, &lease_request).map(drop)?)
    });
    Stage::new(&game, server.expect("it launches"), players)
}

fn commit(stage: &mut Stage) {
    Saves::flush(stage.server.world_mut()).expect("it commits");
}

/// Runs a tick and its commit, and lets the clients read.
fn settle(stage: &mut Stage) {
    stage.step_to_tick();
    commit(stage);
    stage.receive(|_| {});
}

fn use_ability(stage: &Stage, id: &str) -> UseAbility {
    UseAbility::new(
        stage.server.world().resource::<Content>().id(id).expect("it is defined"),
        AbilityTarget::None,
    )
}

fn main() {
    let folder = tempfile::tempdir().expect("a folder");
    let report = Report::new("together");
    let report = instances::churn(report, folder.path());
    let report = instances::live(report, folder.path());
    market::matching(report, folder.path()).print();
}
