//! Replaces the content of a running server.

use bevy::prelude::*;
use tickrealm_core::{prelude::*, tell_operators, wire::run_reload_systems};

use crate::{ContentError, load, prelude::*};

/// A resource that exists while a reload runs the systems marked
/// [`and_on_reload`](SystemSpec::and_on_reload). The world has its new [`Content`] by then.
#[derive(Resource, Clone)]
pub struct Reloaded {
    before: Content,
    now: Content,
}

impl Reloaded {
    /// The content as it was.
    pub fn before(&self) -> &Content {
        &self.before
    }

    /// Whether this reload adds, edits or removes the definition. Spaces and comments do not count.
    pub fn changes<K: ContentKind>(&self, id: Id<K>) -> bool {
        let read = |content: &Content| content.tables.row(id).map(|it| (it.group, it.token_hash));
        read(&self.before) != read(&self.now)
    }
}

/// Reads a launched server's [`ContentSource`] again, and applies it there and on the clients. Call it
/// between ticks. On an error the old content stays.
pub fn reload(world: &mut World) -> Result<(), Vec<ContentError>> {
    let Content { schema, handles, .. } = world.resource::<Content>().clone();
    apply_load(world, load::load_source(world.resource(), schema, handles))
}

pub(crate) fn apply_load(
    world: &mut World,
    load: Result<Content, Vec<ContentError>>,
) -> Result<(), Vec<ContentError>> {
    let content = load?;
    let before = world.resource::<Content>().clone();
    if let Err(causes) = swap(world, content) {
        _ = swap(world, before);
        let error = |cause| ContentError::about_file("the game:".into(), cause);
        return Err(causes.into_iter().map(error).collect());
    }
    report_removals(world, &before);
    Ok(())
}

fn report_removals(world: &mut World, before: &Content) {
    const MAX_NAMED: usize = 20;
    let (now, mut gone) = (world.resource::<Content>().clone(), Vec::new());
    let handles = now.handles.lock();
    for (&kind, table) in &before.tables.0 {
        let ids = table.defined.iter().map(|&it| &table.ids[it as usize]);
        let is_gone = |id: &&String| {
            now.tables.index(kind, handles.renames.get(kind, id).unwrap_or(id)).is_none()
        };
        gone.extend(ids.filter(is_gone).map(|id| format!("{kind} `{id}`")));
    }
    drop(handles);
    if !gone.is_empty() {
        let more = gone.len().saturating_sub(MAX_NAMED);
        gone.truncate(MAX_NAMED);
        gone.extend((more > 0).then(|| format!("{more} more")));
        let text = printable(&format!(
            "No longer defined: {}. What is stored of them is kept for when they are back.",
            gone.join(", ")
        ));
        warn!("{text}");
        tell_operators(world, text);
    }
}

fn swap(world: &mut World, now: Content) -> Result<(), Vec<String>> {
    let before = world.resource::<Content>().clone();
    load::install(world, now.clone());
    world.insert_resource(Reloaded { before, now });
    let outcome = run_reload_systems(world);
    world.remove_resource::<Reloaded>();
    outcome
}
