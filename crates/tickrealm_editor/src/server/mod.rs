//! The server's side: it holds the draft, and carries out what builders ask for.

mod broadcast;
mod clip;
mod definitions;
mod disk;
mod draft;
mod files;
mod findings;
mod history;
mod index;
mod land;
mod merge;
mod requests;
mod seats;
mod session;
mod text_format;
mod tools;
mod uses;

use std::{error::Error, sync::Arc};

use bevy::prelude::*;
use tickrealm_content::{ContentFolder, LOAD_CONTENT, content_groups, prelude::*};
use tickrealm_core::{LaunchError, prelude::*};
use tickrealm_net::{RemoteView, systems::SYNC};
use tickrealm_online::{LoggedIn, prelude::*};

use self::{
    broadcast::{Broadcaster, SentCells},
    disk::Disk,
    draft::Draft,
    findings::Checker,
    seats::Seat,
    session::Session,
};
use crate::{AllowEditing, Builder, protocol::Inbox};

#[derive(Resource)]
struct Editor {
    session: Session,
    checker: Checker,
    broadcaster: Broadcaster,
    /// How many gestures all builders have made.
    gestures: u64,
}

#[derive(Debug)]
struct CannotEdit(String);

impl std::fmt::Display for CannotEdit {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "the game cannot be edited: {}", self.0)
    }
}

impl Error for CannotEdit {}

pub(crate) fn plugin(app: &mut App) {
    let opens = SystemSpec::once(
        "editor.open",
        "Reads the game's folder and the unsaved draft, if editing is allowed.",
    );
    let runs = SystemSpec::frame(
        Phase::Network,
        "editor.apply",
        "Carries out what builders have asked for.",
    );
    app.declare_system(
        opens.only_on(Role::Server).in_stage(LaunchStage::Content).before(LOAD_CONTENT),
        open,
    )
    // Clients are sent new content during the sync, and must have it before the cells that were edited after it.
    .declare_system(runs.only_on(Role::Server).before(SYNC), run);
}

fn open(world: &mut World) {
    if !world.contains_resource::<AllowEditing>() {
        return;
    }
    match open_session(world) {
        Ok(session) => {
            world.insert_resource(Editor {
                session,
                checker: default(),
                broadcaster: default(),
                gestures: 0,
            });
            world.init_resource::<Inbox>();
            world.add_observer(|arrival: On<Insert, LoggedIn>, mut commands: Commands| {
                commands.entity(arrival.entity).try_remove::<(Seat, RemoteView, SentCells)>();
            });
        }
        Err(error) => LaunchError::raise(world, CannotEdit(error.to_string())),
    }
}

fn open_session(world: &mut World) -> Result<Session, Box<dyn Error>> {
    let folder = ContentFolder::of(world).ok_or("its content does not come from a folder")?;
    let shown = folder.path().display();
    if !folder.list().keys().any(|it| draft::is_ron(it)) {
        return Err(
            format!("{shown} holds no `.ron` files; `new` makes a game to start from").into()
        );
    }
    let (disk, journal, mut contents) =
        Disk::open(&folder, world.resource::<WorldBus>().world_name())
            .map_err(|error| format!("{shown}: {error}"))?;
    let saved = folder.source_with(contents.clone());

    let mut draft = Draft::restore(&journal);
    let missing = draft.files.iter().filter(|file| contents.iter().all(|it| it.0 != file.path));
    contents.extend(missing.map(|it| (it.path.clone(), Arc::default())).collect::<Vec<_>>());
    draft.set_fixed(folder.fixed_texts());
    let mut session = Session::new(folder.clone(), disk, content_groups(world), draft);
    session.take_from_disk(contents);
    (session.history, session.needs_reload) = default();
    session.compact_journal();

    let mut source: ContentSource = session.source(1);
    if session.draft.unsaved().next().is_some() {
        info!("the editor's unsaved changes are restored");
        session.errors = folder.try_load(&source).err().unwrap_or_default();
        source = if session.errors.is_empty() { source } else { saved };
    }
    world.insert_resource(source);
    Ok(session)
}

fn run(
    world: &mut World,
    rights: &mut QueryState<
        (Entity, Has<Operator>, Has<Builder>),
        Or<(With<Operator>, With<Builder>)>,
    >,
    seats: &mut QueryState<(Entity, &Name, &mut Seat)>,
) {
    world.try_resource_scope(|world, editor: Mut<Editor>| {
        let Editor { session, checker, broadcaster, gestures } = editor.into_inner();
        for (player, is_operator, _) in
            rights.iter(world).filter(|it| it.1 != it.2).collect::<Vec<_>>()
        {
            match is_operator {
                true => world.entity_mut(player).insert(Builder),
                false => world.entity_mut(player).remove::<(Builder, Seat, RemoteView)>(),
            };
        }
        session.read_reports(world);
        for (builder, asked) in std::mem::take(&mut world.resource_mut::<Inbox>().0) {
            requests::handle(session, gestures, builder, asked, world);
        }
        session.update_content(world);
        session.write_journal();
        broadcaster.send(session, world);

        let views: Vec<_> = seats
            .iter(world)
            .filter_map(|(_, name, seat)| Some((name.to_string(), seat.view?)))
            .collect();
        if !views.is_empty() {
            checker.update(session, world);
            let (content, mut updates) = (world.resource::<Content>().clone(), Vec::new());
            for (builder, name, mut seat) in seats.iter_mut(world).filter(|it| it.2.view.is_some())
            {
                updates.extend(
                    seat.updates(name, &views, session, &checker.findings, &content)
                        .into_iter()
                        .map(|it| (builder, it)),
                );
            }
            updates.into_iter().for_each(|(builder, update)| {
                world.resource_mut::<Outbox>().to_player(builder, update)
            });
        }
    });
}
