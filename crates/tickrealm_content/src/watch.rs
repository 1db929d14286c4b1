//! Reloads a watched folder. Its files are read and checked on a thread of their own, so no tick waits.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::Duration,
};

use bevy::{platform::cell::SyncCell, prelude::*};
use tickrealm_core::{prelude::*, tell_operators};

use crate::{
    ContentError, FileStamp, handles::SharedHandles, load::load_source, prelude::*,
    reload::apply_load, schema::Schema,
};

/// The folder is polled, because file notifications do not work everywhere, such as on shared folders and
/// in containers.
const POLL_INTERVAL: Duration = Duration::from_millis(150);
/// How many errors operators are shown. The log has all of them.
const MAX_ERRORS_SHOWN: usize = 3;

type Load = Result<Content, Vec<ContentError>>;

#[derive(Resource)]
pub(crate) struct Watcher {
    loads: SyncCell<Receiver<Load>>,
    /// The thread ends when this is dropped.
    _stop_on_drop: Sender<()>,
}

impl Watcher {
    /// Call it before the first load, so that no edit falls between the two.
    pub(crate) fn start(
        source: ContentSource,
        schema: Arc<Schema>,
        handles: SharedHandles,
    ) -> Self {
        let ((done, loads), (stop_on_drop, dropped)) = (mpsc::channel(), mpsc::channel());
        let mut loaded = file_stamps(&source, &schema);
        thread::spawn(move || {
            let mut seen = loaded.clone();
            while dropped.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let before = std::mem::replace(&mut seen, file_stamps(&source, &schema));
                // Wait until two polls agree, since an editor may be halfway through saving.
                if seen == before && seen != loaded {
                    loaded = before;
                    _ = done.send(load_source(&source, schema.clone(), handles.clone()));
                }
            }
        });
        Self { loads: SyncCell::new(loads), _stop_on_drop: stop_on_drop }
    }
}

fn file_stamps(source: &ContentSource, schema: &Schema) -> Vec<(FileStamp, PathBuf)> {
    let files = source.on_disk(schema, &mut Vec::new());
    files.into_iter().map(|it| (it.stamp(), it.path)).collect()
}

pub(crate) fn plugin(app: &mut App) {
    let spec = SystemSpec::frame(
        Phase::Network,
        "content.reload",
        "Reloads the content when its files change.",
    );
    app.declare_system(spec.only_on(Role::Server).priority(-100), apply_pending_load);
}

fn apply_pending_load(world: &mut World) {
    let watcher = world.get_resource_mut::<Watcher>();
    let Some(load) = watcher.and_then(|mut it| it.loads.get().try_recv().ok()) else { return };
    let lines = match apply_load(world, load) {
        Ok(()) => {
            info!("the content is reloaded");
            vec!["The content is reloaded.".to_owned()]
        }
        Err(errors) => {
            errors.iter().for_each(|error| error!("the content is not reloaded\n{error}"));
            let count = errors.len();
            let heading = format!("The old content runs on. Problems in the new: {count}.");
            [heading]
                .into_iter()
                .chain(errors.iter().take(MAX_ERRORS_SHOWN).map(ContentError::one_line))
                .collect()
        }
    };
    lines.iter().for_each(|line| tell_operators(world, line));
}
