//! Runs lists of effects that other effects set off, and stops those that set each other off without end.

use bevy::prelude::*;
use tickrealm_core::{prelude::*, tell_operators};

use crate::prelude::*;

const MAX_DEPTH: u32 = 16;
/// The most lists that one list may set off, directly or through others.
const MAX_LISTS: u32 = 50_000;
/// A runaway is reported at most once in this many ticks.
const QUIET_TICKS: u32 = 100;

#[derive(Resource, Default)]
pub(super) struct Nesting {
    depth: u32,
    lists: u32,
    quiet_until: u64,
}

impl Effects {
    /// Carries out the list for `subject`, whole or not at all.
    pub fn run(&self, world: &mut World, subject: Entity, context: &EffectContext) -> Verdict {
        if self.is_empty() {
            return Ok(());
        }
        Plan::carry_out_nested(world, subject, |plan| {
            plan.with_context(context.clone(), |plan| self.stage(plan))
        })
    }
}

impl Plan<'_> {
    /// Like [`carry_out`](Self::carry_out), for a plan that another may have set off. It refuses in a runaway.
    pub fn carry_out_nested(
        world: &mut World,
        subject: Entity,
        stage: impl FnOnce(&mut Plan) -> Verdict,
    ) -> Verdict {
        nested(world, subject, |world| Plan::carry_out(world, subject, stage))
    }

    /// Adds a step that carries out `effects` for each of `subjects` in turn. Each has a plan of its own, so a refusal
    /// stops neither the others nor this plan.
    pub fn then_for_each(&mut self, subjects: Vec<Entity>, effects: &Effects) {
        let (effects, context) = (effects.clone(), self.scope().handed_on());
        self.then(move |first| {
            let first_subject = first.id();
            let run_all = |world: &mut World| {
                subjects.into_iter().for_each(|it| _ = effects.run(world, it, &context));
                Ok(())
            };
            _ = first.world_scope(|world| nested(world, first_subject, run_all));
        });
    }
}

fn nested(world: &mut World, subject: Entity, run: impl FnOnce(&mut World) -> Verdict) -> Verdict {
    let now = *world.resource::<CurrentTick>();
    let nesting = world.resource_mut::<Nesting>().into_inner();
    nesting.lists = if nesting.depth == 0 { 1 } else { nesting.lists.saturating_add(1) };
    if nesting.depth >= MAX_DEPTH || nesting.lists > MAX_LISTS {
        if now.0 >= nesting.quiet_until {
            nesting.quiet_until = now.after(QUIET_TICKS);
            report_runaway(world, subject);
        }
        return Err(Refusal::unavailable());
    }
    nesting.depth += 1;
    let verdict = run(world);
    world.resource_mut::<Nesting>().depth -= 1;
    verdict
}

fn report_runaway(world: &mut World, subject: Entity) {
    let name = world.get::<Name>(subject).map_or("", Name::as_str);
    let text = printable(&format!(
        "effects on `{name}` were stopped: they set off over {MAX_LISTS} lists of effects, or went over {MAX_DEPTH} \
         deep. Do they set each other off in a circle?"
    ));
    error!("{text}");
    tell_operators(world, text);
}
