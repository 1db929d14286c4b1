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
    // Term `event.NAME`: a value that came with an event or a signal, or was typed into a screen.
    app.declare_term("event", Term::keyed(|it, key| it.context().values.get(key).cloned()))
        // Term `name`: the subject's name.
        .declare_term("name", Term::new(|it| Phrase::name_of(it.subject())))
        // Term `id`: a number that tells the subject from other entities, as in `target.owner.id == id`. It does not
        //   last, so do not store it.
        .declare_term(
            "id",
            Term::new(|it| serde_json::json!(it.subject().get::<EntityId>()).as_u64()),
        )
        // Term `blueprint`: the id of the subject's blueprint, as in `blueprint == 'goblin'`.
        .declare_term("blueprint", Term::new(blueprint))
        // Term `is_player`: whether the subject is a player.
        .declare_term("is_player", Term::new(|it| it.subject().contains::<Player>()))
        // Term `in_combat`: whether the subject is in a fight.
        .declare_term("in_combat", Term::new(|it| it.subject().contains::<InCombat>()))
        // Term `health`: the points of health that the subject has left.
        .declare_term("health", Term::new(|it| it.subject().get().map(|it: &Health| it.current)))
        // Term `max_health`: the subject's health when it is full.
        .declare_term("max_health", Term::new(|it| it.subject().get().map(|it: &Health| it.max)))
        // Term `level.SKILL`: the current level in a skill, with boosts and drains.
        .declare_term("level", Term::of(|it, skill| level(it, skill).current))
        // Term `base_level.SKILL`: the level in a skill, without boosts and drains.
        .declare_term("base_level", Term::of(|it, skill| level(it, skill).base))
        // Term `tick`: the number of this tick.
        .declare_term("tick", Term::new(|it| it.world().resource::<CurrentTick>().0));
}
