//! The effects that move an actor, or tell it what to do.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::{passage::Teleport, prelude::*};

/// A follower that falls further behind its owner than this is put beside them.
const MAX_TRAILING_TILES: u32 = 12;

fn set_intent(plan: &mut Plan, intent: Intent) -> Verdict {
    plan.then(move |actor| _ = actor.get_mut::<Intent>().map(|mut it| it.set_if_neq(intent)));
    Ok(())
}

fn aim(plan: &Plan) -> Verdict<Tile> {
    plan.scope().tile().map(Tile::from).ok_or_else(Refusal::unavailable)
}

/// Effect: does what `Teleport` does, to the tile that was aimed at. It refuses if no tile there is free.
#[derive(Deserialize)]
struct TeleportToAim;

impl Effect for TeleportToAim {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        Teleport(aim(plan)?).stage(plan)
    }
}

/// Effect: has the subject walk to the tile that was aimed at.
#[derive(Deserialize)]
struct WalkToAim;

impl Effect for WalkToAim {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        set_intent(plan, Intent::Walk(aim(plan)?))
    }
}

/// Effect: makes the tile that was aimed at the subject's home. A mob wanders about its home, and a player returns
/// there after death.
#[derive(Deserialize)]
struct SetHome;

impl Effect for SetHome {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let home = Home(aim(plan)?);
        plan.then(move |subject| _ = subject.insert(home));
        Ok(())
    }
}

/// Effect: moves the subject a number of tiles away from the source, as in `Push(2)`. The number is a formula, and
/// counts as at most 32 either way. Below 0 it pulls the subject toward the source. Obstacles stop the move.
#[derive(Deserialize)]
#[serde(transparent)]
struct Push(Formula<i32>);

impl Effect for Push {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let scope = plan.scope();
        let areas = area_of(scope.subject()).zip(scope.source().and_then(area_of));
        let Some((start, source)) = areas.filter(|_| scope.subject().contains::<Actor>()) else {
            return Ok(());
        };
        let (tiles, from) = (self.0.get(&scope).clamp(-32, 32), source.nearest(start.corner));
        let away = |own: i32, other: i32| (own - other).signum() * tiles.signum();
        let heading = Heading::along(away(start.corner.x, from.x), away(start.corner.z, from.z));
        let step = |area: &Area| {
            let heading =
                heading.filter(|&it| scope.world().resource::<Collision>().can_step(*area, it))?;
            Some(area.at(area.corner.step(heading))).filter(|next| next.distance(source) > 0)
        };
        let path = std::iter::successors(Some(start), step).skip(1);
        if let Some(end) = path.take(tiles.unsigned_abs() as usize).last() {
            plan.then(move |subject| _ = subject.insert(Position::new(end.corner)));
        }
        Ok(())
    }
}

/// Effect: has the subject walk up to the target and use a verb on it, as in `UseVerb("combat.attack")`. Without a
/// target, nothing happens.
#[derive(Deserialize)]
#[serde(transparent)]
struct UseVerb(String);

impl Effect for UseVerb {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let verb = plan.world().resource::<Verbs>().names().find(|&it| it == self.0);
        let Some((verb, target)) = verb.zip(plan.scope().target().and_then(|it| it.get().copied()))
        else {
            return Ok(());
        };
        let actor = plan.subject().id();
        plan.then(move |it| {
            _ = it.world_scope(|world| Interact::new(verb, target).start(world, actor))
        });
        Ok(())
    }
}

/// Effect: has the subject follow its owner, unless it is busy with a verb. If it is over 12 tiles away, it is
/// teleported beside the owner. This does one tick of following, so put it in a behavior tree.
#[derive(Deserialize)]
struct FollowOwner;

impl Effect for FollowOwner {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let (me, owner) = (plan.subject(), plan.scope().owner().and_then(area_of));
        let Some(((here, there), &Owner(id))) = area_of(me).zip(owner).zip(me.get()) else {
            return Ok(());
        };
        if here.distance(there) > MAX_TRAILING_TILES {
            Teleport(there.corner).stage(plan)?;
        } else if matches!(me.get(), Some(Intent::Interact(_))) {
            return Ok(());
        }
        set_intent(plan, Intent::Follow(id))
    }
}

fn review_verbs(review: &mut tickrealm_content::Review) {
    let known: Vec<_> = review.world().resource::<Verbs>().names().collect();
    for mention in review.mentions("UseVerb") {
        mention.string.inspect(|verb| review.one_of(verb, "verb", verb, &known));
    }
}

pub(super) fn plugin(app: &mut App) {
    app.declare_effect::<TeleportToAim>("TeleportToAim")
        .declare_effect::<WalkToAim>("WalkToAim")
        .declare_effect::<SetHome>("SetHome")
        .declare_effect::<Push>("Push")
        .declare_effect::<UseVerb>("UseVerb")
        .declare_effect::<FollowOwner>("FollowOwner")
        .declare_review("verbs", review_verbs);
}
