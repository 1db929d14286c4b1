//! The terms that need no other plugin.

use bevy::prelude::*;
use tickrealm_core::prelude::*;

use crate::prelude::*;

fn level(scope: &Scope, skill: Id<Skill>) -> Level {
    scope.subject().get::<Levels>().map_or(Level::new(1), |it| it.get(skill))
}

fn blueprint(scope: &Scope) -> Option<String> {
    Some(scope.content().id_text(scope.subject().get::<FromBlueprint>()?.0).to_owned())
}

pub(super) fn plugin(app: &mut App) {
    app.declare_term("event", Term::keyed(|it, key| it.context().values.get(key).cloned()))
        .declare_term("name", Term::new(|it| Phrase::name_of(it.subject())))
        .declare_term(
            "id",
            Term::new(|it| serde_json::json!(it.subject().get::<EntityId>()).as_u64()),
        )
        .declare_term("blueprint", Term::new(blueprint))
        .declare_term("is_player", Term::new(|it| it.subject().contains::<Player>()))
        .declare_term("in_combat", Term::new(|it| it.subject().contains::<InCombat>()))
        .declare_term("health", Term::new(|it| it.subject().get().map(|it: &Health| it.current)))
        .declare_term("max_health", Term::new(|it| it.subject().get().map(|it: &Health| it.max)))
        .declare_term("level", Term::of(|it, skill| level(it, skill).current))
        .declare_term("base_level", Term::of(|it, skill| level(it, skill).base))
        .declare_term("tick", Term::new(|it| it.world().resource::<CurrentTick>().0));
}
