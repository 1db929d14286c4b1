use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::prelude::*;

const CLOSE_TIMER: &str = "tiles.close_door";

/// A wall that opens, on the [`Facing`] edge of its tile. Insert a new value to open or shut it.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect,
)]
#[reflect(Component)]
#[component(immutable)]
#[non_exhaustive]
pub struct Door {
    /// Whether it can be passed.
    pub open: bool,
}

impl Door {
    /// A door that is open if `open` is true, and shut otherwise.
    pub const fn new(open: bool) -> Self {
        Self { open }
    }
}

/// Makes it a door: a wall that players can open and shut, as in `door: (shuts_after: 50)`. Place it with the `edges`
/// of a legend.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DoorSection {
    /// Whether it starts open.
    #[serde(default)]
    open: bool,
    /// The ticks after which it shuts by itself. Without this, it stays open.
    shuts_after: Option<u32>,
}

impl Section for DoorSection {
    type Of = Blueprint;

    fn spawn(&self, entity: &mut EntityWorldMut, _: &Content) {
        entity.insert_if_new((Door { open: self.open }, Timers::default()));
    }

    fn strip(entity: &mut EntityWorldMut) {
        if entity.resource::<Content>().of_entity::<Self>(entity.as_readonly()).is_none() {
            entity.remove::<Door>();
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    let verb = Verb::new("tiles.door", "Opens or shuts a door.", |it| {
        Some(if it.target.get::<Door>()?.open { "Shut" } else { "Open" })
    });
    let astride =
        |it: VerbContext| Reach::Astride(it.target.get::<Facing>().copied().unwrap_or_default().0);
    app.declare_section::<DoorSection>("door")
        .declare_shared_state::<Door>("tiles.door", Audience::Everyone)
        .declare_verb(verb.reach(astride), toggle_door)
        .add_observer(shut_on_timer);
}

fn toggle_door(
    In(attempt): In<Attempt>,
    mut commands: Commands,
    mut doors: Query<(&Door, Option<(&FromBlueprint, &mut Timers)>)>,
    content: Res<Content>,
    now: Res<CurrentTick>,
) -> Verdict<Progress> {
    if let Ok((door, timed)) = doors.get_mut(attempt.target) {
        commands.entity(attempt.target).insert(Door { open: !door.open });
        if let Some((blueprint, mut timers)) = timed
            && let Some(ticks) =
                content.get::<DoorSection>(blueprint.0).and_then(|it| it.shuts_after)
        {
            timers.start(CLOSE_TIMER, *now, ticks);
        }
    }
    Ok(Progress::Done)
}

fn shut_on_timer(timer: On<TimerFired>, mut commands: Commands) {
    if timer.label == CLOSE_TIMER {
        commands.entity(timer.entity).try_insert(Door { open: false });
    }
}
