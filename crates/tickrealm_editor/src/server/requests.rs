//! Carries out one thing that a builder has asked for.

use bevy::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_net::RemoteView;
use tickrealm_tiles::prelude::*;

use super::{
    seats::Seat,
    session::{Outcome, Session},
};
use crate::{Builder, Change, Edit, EditorRequest, EditorUpdate, protocol::Asked};

/// How far from the camera's aim a builder may be put down to play.
const LANDING_RADIUS: u8 = 8;

pub(super) fn handle(
    session: &mut Session,
    gestures: &mut u64,
    builder: Entity,
    asked: Asked,
    world: &mut World,
) {
    let Some(mut entity) = world.get_entity_mut(builder).ok().filter(|it| it.contains::<Builder>())
    else {
        return;
    };
    let (name, mut seat) = (
        entity.get::<Name>().map(Name::to_string).unwrap_or_default(),
        entity.take::<Seat>().unwrap_or_default(),
    );
    let outcome = match asked {
        Asked::Edit(Edit { gesture, change }) => {
            let number =
                seat.gesture.filter(|it| it.0 == gesture).map_or_else(|| *gestures + 1, |it| it.1);
            (seat.gesture, *gestures, session.author) =
                (Some((gesture, number)), number.max(*gestures), (name, number));
            edit(session, &mut seat, change, world)
        }
        Asked::Request(request) => answer(session, &mut seat, (builder, &name), request, world),
    };
    session.update_map(world);
    if let Ok(mut entity) = world.get_entity_mut(builder) {
        entity.insert(seat);
    }
    if let Some(update) =
        outcome.map_or_else(|why| Some(EditorUpdate::Refused(why)), |it| it.map(EditorUpdate::Done))
    {
        world.resource_mut::<Outbox>().to_player(builder, update);
    }
}

fn edit(
    session: &mut Session,
    seat: &mut Seat,
    change: Change,
    world: &mut World,
) -> Outcome<Option<String>> {
    match change {
        Change::Define(key, text) => session.define(&key, &text),
        Change::Patch { key, seen, splices, serial } => {
            seat.serial = serial;
            session.patch(&key, seen, &splices)
        }
        Change::Delete(key) => session.delete(&key),
        Change::Resolve { path, keeps_draft } => session.resolve(&path, keeps_draft),
        Change::Discard => {
            session.discard();
            Ok(())
        }
        change => {
            // The tools read the running map, and the ids of the running content.
            session.update_content(world);
            session.whole_index()?;
            let mark = session.history.pushed;
            return session.use_tool(change, seat.copied.as_ref(), world).inspect_err(|_| {
                let steps = session.history.roll_back(mark);
                session.replay(&steps);
            });
        }
    }
    .map(|()| None)
}

fn answer(
    session: &mut Session,
    seat: &mut Seat,
    (builder, name): (Entity, &str),
    request: EditorRequest,
    world: &mut World,
) -> Outcome<Option<String>> {
    match request {
        EditorRequest::Look(tile) => {
            let tile = *seat.view.insert(Plot::original(tile, world.resource()));
            world.entity_mut(builder).insert(RemoteView(tile.into()));
        }
        EditorRequest::Play(tile) => {
            seat.view = None;
            let collision = world.resource::<Collision>();
            let landing = collision
                .nearest_walkable(tile, LANDING_RADIUS)
                .filter(|&it| Plot::at(it).is_none());
            let mut builder = world.entity_mut(builder);
            builder.remove::<RemoteView>();
            match landing {
                Some(tile) => _ = builder.trigger(Interrupted::new).insert(Position::new(tile)),
                None => {
                    let player = builder.id();
                    world.resource_mut::<Outbox>().tell(player, "There is nowhere to stand there.");
                }
            }
        }
        EditorRequest::Open(key, serial) => (seat.open, seat.serial) = (key, serial),
        EditorRequest::Copy(rect) => {
            seat.copied = Some(session.copy(rect, world)?);
            return Ok(Some(format!("Copied {} by {} tiles.", rect.size().x, rect.size().y)));
        }
        EditorRequest::Undo | EditorRequest::Redo => {
            seat.gesture = None;
            let steps = if request == EditorRequest::Undo {
                session.history.undo(name)
            } else {
                session.history.redo(name)
            };
            session.replay(&steps?);
        }
        EditorRequest::Save => return session.save(builder, world),
    }
    Ok(None)
}
