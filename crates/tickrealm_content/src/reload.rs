//! Replaces the content of a running server.

use bevy::prelude::*;
use tickrealm_core::{prelude::*, wire::relaunch};

use crate::{ContentError, OptionalPlugins, load, prelude::*};

/// A resource that exists while a reload runs the systems marked
/// [`and_on_reload`](SystemSpec::and_on_reload). The world has its new [`Content`] by then.
#[derive(Resource, Clone)]
pub struct Reloaded {
    before: Content,
    now: Content,
}

impl Reloaded {
    /// Whether this reload adds, edits or removes the definition. Spaces and comments do not count.
    pub fn changes<K: ContentKind>(&self, id: Id<K>) -> bool {
        let read = |content: &Content| content.tables.row(id).map(|it| (it.group, it.mark));
        read(&self.before) != read(&self.now)
    }
}

/// Reads a launched server's [`ContentSource`] again, and puts it into effect there and on the clients.
/// Call it between ticks. On an error the old content stays.
pub fn reload(world: &mut World) -> Result<(), Vec<ContentError>> {
    let Content { schema, handles, .. } = world.resource::<Content>().clone();
    put_into_effect(world, load::load_source(world.resource(), schema, handles))
}

pub(crate) fn put_into_effect(
    world: &mut World,
    load: Result<Content, Vec<ContentError>>,
) -> Result<(), Vec<ContentError>> {
    let content = load.map_err(|mut errors| {
        OptionalPlugins::explain(world, &mut errors);
        errors
    })?;
    let before = world.resource::<Content>().clone();
    swap(world, content).map_err(|causes| {
        _ = swap(world, before);
        causes.into_iter().map(|it| ContentError::about_file("the game:".into(), it)).collect()
    })
}

fn swap(world: &mut World, now: Content) -> Result<(), Vec<String>> {
    let before = world.resource::<Content>().clone();
    load::install(world, now.clone());
    world.insert_resource(Reloaded { before, now });
    let outcome = relaunch(world);
    world.remove_resource::<Reloaded>();
    outcome
}
