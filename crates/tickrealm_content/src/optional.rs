//! Explains content that is written for a plugin which the game leaves out.

use std::{any::type_name, collections::BTreeSet};

use bevy::prelude::*;

use crate::{ContentError, schema::Schema};

/// Plugins that a game may leave out. If content uses a group, field, condition or effect of one that is
/// left out, the error names the plugin.
#[derive(Resource, Clone, Default)]
pub struct OptionalPlugins(Vec<(&'static str, fn(&mut App))>);

impl OptionalPlugins {
    /// Adds `P`, which must be able to build in an empty `App`.
    #[must_use]
    pub fn with<P: Plugin + Default>(mut self) -> Self {
        self.0.push((type_name::<P>(), |app| _ = app.add_plugins(P::default())));
        self
    }

    pub(crate) fn explain(world: &World, errors: &mut [ContentError]) {
        let is_unknown = |it: &ContentError| it.message.starts_with("unknown ");
        let plugins = world.get_resource::<Self>().filter(|_| errors.iter().any(is_unknown));
        for &(name, add) in plugins.iter().flat_map(|it| &it.0) {
            let mut alone = App::new();
            add(&mut alone);
            let lacking = &unknown_name_errors(alone.world()) - &unknown_name_errors(world);
            for error in errors.iter_mut() {
                if let Some(message) = lacking.iter().find(|it| error.message.starts_with(*it)) {
                    error.message.clone_from(message);
                    let name = ShortName(name);
                    error.help = format!("it needs `{name}`, which this game leaves out");
                }
            }
        }
    }
}

/// For each name declared in `world`, the error message that the loader would give if it were not declared.
fn unknown_name_errors(world: &World) -> BTreeSet<String> {
    let Some(schema) = world.get_resource::<Schema>() else { return default() };
    let groups = schema.groups.keys().map(|key| ("group", key));
    let fields = schema.sections.iter().flat_map(|it| &it.keys).map(|key| ("field", key));
    let settings = schema.settings.keys().map(|key| ("settings", key));
    let names = groups.chain(fields).chain(settings).chain(schema.logic.names());
    names.map(|(sort, name)| format!("unknown {sort} `{name}`")).collect()
}
