//! Works out how an entity's statuses change its look.

use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_mechanics::{StatusLook, VisibleStatuses, prelude::*};

use super::BUILD_MODELS;
use crate::client_spec;

/// The looks of an entity's statuses together. Where two differ, the newer wins.
#[derive(Component, Clone, Copy, Default, PartialEq, Deref)]
pub(super) struct CombinedLook(StatusLook);

pub(super) fn plugin(app: &mut App) {
    app.declare_system(
        client_spec(
            Phase::Animation,
            "presentation.status_looks",
            "Works out how statuses change each entity's look.",
        )
        .priority(-30)
        .before(BUILD_MODELS),
        combine,
    );
}

fn combine(
    mut commands: Commands,
    bearers: Query<
        (Entity, Option<&VisibleStatuses>, Option<&CombinedLook>),
        Or<(With<VisibleStatuses>, With<CombinedLook>)>,
    >,
    content: Res<Content>,
) {
    for (entity, statuses, before) in &bearers {
        let mut all = StatusLook::default();
        for status in
            statuses.iter().flat_map(|it| it.iter()).filter_map(|&it| content.get::<Status>(it))
        {
            all.model = status.look.model.or(all.model);
            all.tint = status.look.tint.or(all.tint);
            all.particles = status.look.particles.or(all.particles);
        }
        if all != before.copied().unwrap_or_default().0 {
            commands.entity(entity).insert(CombinedLook(all));
        }
    }
}
