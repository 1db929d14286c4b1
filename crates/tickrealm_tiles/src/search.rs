//! Finds entities by place, kind and owner, and aims effects at them or at a tile.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::{entities_near, prelude::*, summon::Dismissed};

/// A search for entities, nearest first. It finds only what was made from a blueprint, and nobody who is dead. As a
/// condition, `Finds(within: 3, who: Players)` holds if the search finds anything.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Search {
    /// How far to search, in tiles from the tile that was aimed at, or else from the subject. It is a formula, up
    /// to 255. Without this, the whole world is searched, or the subject's whole instance.
    within: Option<Formula<u8>>,
    /// Measures from the subject, even if a tile was aimed at.
    around_me: bool,
    /// The sort of entity to find. Without this, it is `Anything`.
    who: Sort,
    /// Finds only entities of these blueprints. Without this, any will do.
    blueprints: Vec<Id<Blueprint>>,
    /// Finds only what belongs to the subject.
    owned: bool,
    /// Finds only what can be seen from the centre of the search.
    in_sight: bool,
    /// Whether the subject may be found too.
    include_me: bool,
    /// Conditions that must hold. Each entity that is found is their subject in turn.
    when: Conditions,
    /// The most entities to find, as a formula. Without this, there is no limit.
    most: Option<Formula<u16>>,
    /// Picks by chance, and not by distance.
    random: bool,
    /// A formula about each entity that is found. The greatest result comes first, and distance only breaks ties.
    highest: Option<Formula<f64>>,
}

/// The sort of entity that a search finds.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
enum Sort {
    /// Any entity.
    #[default]
    Anything,
    /// Players' characters.
    Players,
    /// Entities that are defined under `mobs`.
    Mobs,
    /// Entities that are defined under `npcs`.
    Npcs,
    /// Anything that can fight, players included.
    Fighters,
    /// Entities that are defined under `props` or `resources`.
    Scenery,
}

impl Sort {
    fn includes(self, entity: EntityRef) -> bool {
        match self {
            Self::Anything => true,
            Self::Players => entity.contains::<Player>(),
            Self::Mobs => entity.contains::<Mob>(),
            Self::Npcs => entity.contains::<Npc>(),
            Self::Fighters => entity.contains::<Combatant>(),
            Self::Scenery => entity.contains::<Scenery>(),
        }
    }
}

impl Search {
    /// What it finds, nearest first, and how many entities it had to look at.
    pub fn run(&self, scope: &Scope) -> (Vec<Entity>, usize) {
        let (world, me) = (scope.world(), scope.subject());
        let aim = scope.context().tile.filter(|_| !self.around_me);
        let centre = aim.map(|it| Tile::from(it).into()).or_else(|| area_of(me));
        let candidates = self.candidates(scope, centre);
        let looked_at = candidates.len();
        let describe = |entity: EntityRef| {
            let (blueprint, areas) =
                (entity.get::<FromBlueprint>()?.0, centre.zip(area_of(entity)));
            let is_wanted = self.who.includes(entity)
                && (self.include_me || entity.id() != me.id())
                && (self.blueprints.is_empty() || self.blueprints.contains(&blueprint))
                && (!self.owned || entity.get::<Owner>().map(|it| &it.0) == me.get())
                && !entity.get().is_some_and(Health::is_dead)
                && !entity.contains::<Dismissed>()
                && (!self.in_sight
                    || areas.is_some_and(|it| world.resource::<Collision>().sees(it.1, it.0)));
            let distance = areas.map_or(u32::MAX, |(from, to)| from.distance(to));
            is_wanted.then_some((distance, *entity.get::<EntityId>()?, entity.id()))
        };
        let mut found: Vec<_> = candidates.into_iter().filter_map(describe).collect();
        // Conditions may roll dice, so they are tested only once the order is fixed.
        found.sort_unstable();
        if self.random {
            scope.dice().shuffle(&mut found);
        }
        if let Some(rank) = &self.highest {
            let mut ranked: Vec<_> =
                found.iter().map(|&it| (rank.get(&scope.about(world.entity(it.2))), it)).collect();
            ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
            found = ranked.into_iter().map(|it| it.1).collect();
        }
        let most = self.most.as_ref().map_or(usize::MAX, |it| it.get(scope).into());
        let holds = |&it: &Entity| self.when.holds_in(&scope.about(world.entity(it)));
        (found.into_iter().map(|it| it.2).filter(holds).take(most).collect(), looked_at)
    }

    fn candidates<'a>(&self, scope: &Scope<'a>, centre: Option<Area>) -> Vec<EntityRef<'a>> {
        let world = scope.world();
        let Some(within) = &self.within else {
            let all = match self.who {
                Sort::Players => all_with::<Player>(world),
                _ if self.owned => all_with::<Owner>(world),
                _ => all_with::<FromBlueprint>(world),
            };
            let (all, plot) =
                (all.into_iter().map(|it| world.entity(it)), Plot::of(scope.subject()));
            return all.filter(|&it| plot.is_none() || Plot::of(it) == plot).collect();
        };
        let tiles = within.get(scope);
        centre.into_iter().flat_map(|it| entities_near(world, it, tiles)).collect()
    }
}

fn all_with<C: Component>(world: &World) -> Vec<Entity> {
    let all = world.try_query_filtered::<Entity, With<C>>();
    all.map(|mut it| it.iter(world).collect()).unwrap_or_default()
}

impl Condition for Search {
    fn holds_in(&self, scope: &Scope) -> bool {
        !self.run(scope).0.is_empty()
    }
}

/// Effect: carries out a list with each entity that a search finds as the subject, as in
/// `OnEach((within: 3, who: Mobs), [Damage(1)])`. The search has brackets of its own.
#[derive(Deserialize)]
struct OnEach(Search, Effects);

impl Effect for OnEach {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        plan.then_for_each(self.0.run(&plan.scope()).0, &self.1);
        Ok(())
    }
}

/// Effect: carries out a list aimed at a tile, as in `OnTile(3, "z + 1", [SetHome])`. It takes formulas for `x` and
/// `z`, and then the list. A formula for the floor may follow; without one, it is the subject's floor.
#[derive(Deserialize)]
struct OnTile(Formula<i32>, Formula<i32>, Effects, #[serde(default)] Option<Formula<i32>>);

impl Effect for OnTile {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let scope = plan.scope();
        let own_floor = original(&scope, scope.subject().get().copied()).map_or(0, |at| at.floor);
        let floor = self.3.as_ref().map_or(own_floor.into(), |it| it.get(&scope));
        let tile =
            Tile::from_numbers(&[self.0.get(&scope), self.1.get(&scope), floor].map(i64::from));
        let tile = tile.ok_or_else(Refusal::unavailable)?;
        let tile = match Plot::of(scope.subject()).filter(|_| self.3.is_none()) {
            Some(plot) => plot.copy_of(tile, scope.content()),
            None => Plot::translate_for(tile, &scope),
        };
        plan.with_context(scope.context().clone().with_tile(Location::from(tile)), |plan| {
            self.2.stage(plan)
        })
    }
}

/// In a plot, content knows tiles by their originals.
fn original(scope: &Scope, place: Option<Location>) -> Option<Tile> {
    place.map(|it| Plot::original(it.into(), scope.content()))
}

fn distance(scope: &Scope) -> Option<u32> {
    Some(area_of(scope.subject())?.distance(area_of(scope.target()?)?))
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_condition::<Search>("Finds")
        .declare_effect::<OnEach>("OnEach")
        .declare_effect::<OnTile>("OnTile")
        // Term `distance`: the tiles between the subject and the target.
        .declare_term("distance", Term::new(distance))
        // Term `x`: how far east the subject's tile is. In an instance, it is that of the original tile.
        .declare_term("x", Term::new(|it| original(it, it.subject().get().copied()).map(|at| at.x)))
        // Term `z`: how far north the subject's tile is. In an instance, it is that of the original tile.
        .declare_term("z", Term::new(|it| original(it, it.subject().get().copied()).map(|at| at.z)))
        // Term `floor`: the subject's floor. In an instance, it is that of the original tile.
        .declare_term(
            "floor",
            Term::new(|it| original(it, it.subject().get().copied()).map(|at| at.floor)),
        )
        // Term `aim_x`: the `x` of the tile that was aimed at, or else of the subject's tile.
        .declare_term("aim_x", Term::new(|it| original(it, it.tile()).map(|at| at.x)))
        // Term `aim_z`: the `z` of the tile that was aimed at, or else of the subject's tile.
        .declare_term("aim_z", Term::new(|it| original(it, it.tile()).map(|at| at.z)));
}
