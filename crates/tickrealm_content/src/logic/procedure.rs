//! Lists of effects that have a name, so that several definitions can share one.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_core::prelude::*;

use crate::prelude::*;

/// The most calls in one plan. It also ends procedures that call each other in a circle.
const MAX_CALLS: u32 = 32;

#[derive(Deserialize)]
struct Procedure {
    /// The effects that `Call` carries out.
    then: Effects,
}

impl ContentKind for Procedure {
    const NAME: &str = "procedure";
}

impl Section for Procedure {
    type Of = Self;
    const SECRET: bool = true;
}

#[derive(Default)]
struct CallCount(u32);

impl Command for CallCount {
    type Out = ();

    fn apply(self, _: &mut World) {}
}

/// Carries out the effects of a procedure as if they were written here, as in `Call("pay")`. One list makes at most 32
/// calls, and refuses if it needs more.
#[derive(Deserialize)]
#[serde(transparent)]
struct Call(Id<Procedure>);

impl Effect for Call {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let content = plan.world().resource::<Content>();
        let count = &mut plan.draft::<CallCount>().0;
        *count += 1;
        if *count > MAX_CALLS {
            error!(
                "procedure `{}` is not called, since its list has made {MAX_CALLS} calls",
                content.id_text(self.0)
            );
            return Err(Refusal::unavailable());
        }
        content.get::<Procedure>(self.0).ok_or_else(Refusal::unavailable)?.then.stage(plan)
    }
}

pub(super) fn plugin(app: &mut App) {
    app.declare_content::<Procedure>("procedures")
        .declare_fields::<Procedure>()
        .declare_effect::<Call>("Call");
}
