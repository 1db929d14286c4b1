//! One use of an ability, from the wish to its effects.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_combat::{Hit, prelude::*, principal};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use super::{AbilityRules, Aim, casting, cooldown};
use crate::prelude::*;

const APPROACH: &str = "abilities.approach";
/// The range of an ability that is aimed at a tile and names none.
const USUAL_TILE_RANGE: u8 = 10;

/// An ability, and what it is aimed at. As a component, one whose user is walking into range.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(storage = "SparseSet")]
pub(super) struct Order {
    pub(super) ability: Id<Ability>,
    pub(super) context: EffectContext,
}

fn definition(content: &Content, id: Id<Ability>) -> Verdict<(&Ability, &AbilityRules)> {
    content.get(id).zip(content.get(id)).ok_or(Refusal::new("There is no such ability."))
}

fn not_so_fast() -> Refusal {
    Refusal::new("Not so fast.")
}

/// Where `user` must stand.
pub(super) fn reach(world: &World, user: EntityRef, ability: Id<Ability>) -> Reach {
    match definition(world.resource(), ability)
        .map(|(it, rules)| (rules.range, rules.attack, it.aim()))
    {
        Ok((Some(tiles @ 2..), ..)) => Reach::Within(tiles),
        Ok((None, _, Aim::Tile)) => Reach::Within(USUAL_TILE_RANGE),
        Ok((None, true, _)) if user.contains::<CombatState>() => {
            CombatState::weapon_reach(world, user)
        }
        _ => Reach::default(),
    }
}

impl Order {
    fn target<'a>(&self, world: &'a World) -> Option<EntityRef<'a>> {
        Some(world.entity(world.resource::<EntityIndex>().get(self.context.target?)?))
    }

    /// The same, with the tile on which its target stands now.
    fn aimed(mut self, world: &World) -> Self {
        if definition(world.resource(), self.ability).is_ok_and(|it| it.0.aim().is_at_entity()) {
            self.context.tile = self.target(world).and_then(|it| it.get().copied());
        }
        self
    }

    /// Whether nothing but time and distance keeps `user` from it.
    pub(super) fn check(&self, world: &World, user: Entity) -> Verdict {
        let (ability, _) = definition(world.resource(), self.ability)?;
        self.check_guards(world, user)?;
        self.check_target(world, user, ability.aim())?;
        self.clone().aimed(world).check_means(world, user)
    }

    pub(super) fn check_guards(&self, world: &World, user: Entity) -> Verdict {
        let (ability, _) = definition(world.resource(), self.ability)?;
        let slot = self.context.item.as_ref().filter(|it| !it.is_worn).map(|it| it.slot);
        let target = self.target(world).map(|it| it.id());
        if world.get(user).is_some_and(Health::is_dead) {
            return Err(Refusal::new("You are in no state to do that."));
        }
        let mut names = ability.guard_names(self.ability, world.resource());
        names.try_for_each(|name| {
            GuardContext::new(user, &name).with_target(target).with_slot(slot).check(world)
        })
    }

    /// Whether its conditions hold, and `user` could pay for it.
    pub(super) fn check_means(&self, world: &World, user: Entity) -> Verdict {
        let (_, rules) = definition(world.resource(), self.ability)?;
        let scope = Scope::new(world, world.entity(user)).with_context(&self.context);
        if !rules.when.holds_in(&scope) {
            return Err(rules
                .says
                .as_ref()
                .map_or(phrase!("You cannot do that now."), |it| it.fill(&scope))
                .into());
        }
        Plan::dry_run(world, user, |plan| {
            plan.with_context(self.context.clone(), |plan| rules.cost.stage(plan))
        })
    }

    fn check_target(&self, world: &World, user: Entity, aim: Aim) -> Verdict {
        if !aim.is_at_entity() {
            return Ok(());
        }
        let target = self.target(world).filter(|it| !it.get().is_some_and(Health::is_dead));
        let target = target.ok_or(Refusal::new("That is no longer there."))?;
        let sides_with_players = |it| world.get::<Player>(principal(world, it)).is_some();
        let is_friend = target.contains::<Combatant>()
            && sides_with_players(user) == sides_with_players(target.id());
        match aim {
            Aim::Enemy if target.id() == user => {
                Err(Refusal::new("You cannot do that to yourself."))
            }
            Aim::Enemy => Hit::new(user, target.id(), 0).check(world),
            Aim::Friend if !is_friend => Err(Refusal::new("That is no friend of yours.")),
            _ => Ok(()),
        }
    }

    /// Whether `user` need wait no longer, for its cooldown or for their next attack.
    pub(super) fn is_ready(&self, world: &World, user: Entity) -> bool {
        let now = world.resource::<CurrentTick>().0;
        let is_attack = definition(world.resource(), self.ability).is_ok_and(|it| it.1.attack);
        cooldown::ticks_left(world, world.entity(user), self.ability) == 0
            && !(is_attack
                && world.get::<CombatState>(user).is_some_and(|it| it.next_attack() > now))
    }

    /// Whether `user` is in range of what it is aimed at, and sees it.
    pub(super) fn is_in_range(&self, world: &World, user: Entity) -> bool {
        let (user, collision) = (world.entity(user), world.resource::<Collision>());
        let there = match definition(world.resource(), self.ability).map(|it| it.0.aim()) {
            Ok(Aim::Me | Aim::Item) => return true,
            Ok(Aim::Tile) => self.context.tile.map(|it| Tile::from(it).into()),
            _ => self.target(world).and_then(area_of),
        };
        area_of(user).zip(there).is_some_and(|(here, there)| {
            let reach = reach(world, user, self.ability);
            // Sight is tested from the player's end, as it is for verbs.
            let (from, to) = if user.contains::<Player>() { (here, there) } else { (there, here) };
            here.distance(there) == 0 || collision.reaches(from, Goal::new(to, reach))
        })
    }

    /// A target may step away during a cast, but not far.
    pub(super) fn check_target_is_near(&self, world: &World, user: Entity) -> Verdict {
        const SLACK_TILES: u32 = 4;
        let (ability, _) = definition(world.resource(), self.ability)?;
        let range = if let Reach::Within(tiles) = reach(world, world.entity(user), self.ability) {
            tiles
        } else {
            1
        };
        let there = self.target(world).filter(|_| ability.aim().is_at_entity()).and_then(area_of);
        match area_of(world.entity(user)).zip(there) {
            Some((here, there)) if here.distance(there) > u32::from(range) + SLACK_TILES => {
                Err(Refusal::new("That is out of range."))
            }
            _ => Ok(()),
        }
    }

    /// Has `user` use it at once, or walk up to its target first.
    pub(super) fn give(mut self, world: &mut World, user: Entity) -> Verdict {
        self.check(world, user)?;
        let (ability, rules) = definition(world.resource(), self.ability)?;
        let other = self.target(world).filter(|it| ability.aim().is_at_entity() && it.id() != user);
        if !rules.repeats && cooldown::ticks_left(world, world.entity(user), self.ability) > 0 {
            return Err(Refusal::new("That is not ready yet."));
        }
        if let Some(target) = other.and_then(|it| it.get().copied()) {
            self.context.suspend(world);
            world.entity_mut(user).insert(self);
            return Interact::new(APPROACH, target).start(world, user);
        } else if !self.is_in_range(world, user) {
            return Err(Refusal::new("That is out of range."));
        } else if !self.is_ready(world, user) {
            return Err(not_so_fast());
        }
        self.begin(world, user)
    }

    /// For a verb whose user is in range: begins it if it is ready, and otherwise waits.
    pub(super) fn attempt(self, world: &mut World, user: Entity) -> Verdict<Progress> {
        self.check(world, user)?;
        let (_, rules) = definition(world.resource(), self.ability)?;
        let repeats = rules.repeats;
        if self.is_ready(world, user) {
            self.begin(world, user)?;
        } else if repeats || cooldown::ticks_left(world, world.entity(user), self.ability) == 0 {
            return Ok(Progress::Continue);
        } else {
            return Err(Refusal::new("That is not ready yet."));
        }
        // What it has its user do next may equal this verb, which `Done` would end.
        let goes_on = repeats && world.get::<casting::Casting>(user).is_none();
        Ok(if goes_on { Progress::Continue } else { Progress::Done })
    }

    /// Starts the cast, or finishes it at once if it takes no time.
    pub(super) fn begin(mut self, world: &mut World, user: Entity) -> Verdict {
        self = self.aimed(world);
        let content = world.resource::<Content>().clone();
        let (_, rules) = definition(&content, self.ability)?;
        if world.get::<casting::Casting>(user).is_some() {
            return Err(not_so_fast());
        }
        let ticks =
            rules.cast.get(&Scope::new(world, world.entity(user)).with_context(&self.context));
        rules.on_start.run(world, user, &self.context)?;
        match ticks {
            0 => self.finish(world, user),
            _ => {
                casting::start(world, user, self, ticks, rules.warning);
                Ok(())
            }
        }
    }

    /// Pays for it and carries out its effects, both or neither.
    pub(super) fn finish(mut self, world: &mut World, user: Entity) -> Verdict {
        let content = world.resource::<Content>().clone();
        let (ability, rules) = definition(&content, self.ability)?;
        let ticks =
            rules.cooldown.get(&Scope::new(world, world.entity(user)).with_context(&self.context));
        let start_cooldown = cooldown::Start(self.ability, ticks);
        let effects =
            Effects::default().and(start_cooldown).and(rules.cost.clone()).and(rules.then.clone());
        effects.run(world, user, &self.context)?;
        if rules.attack && world.get::<CombatState>(user).is_some() {
            CombatState::start_cooldown(world, user);
        }
        GameEvent::announce(world, user, "ability", |_| {
            self.context.clone().with_text("ability", content.id_text(self.ability))
        });
        let is_free = world.get::<Player>(user).is_some() && ability.aim().is_at_entity();
        match self.context.target.filter(|_| is_free) {
            Some(target) if rules.repeats => {
                self.context.suspend(world);
                world.entity_mut(user).insert(self);
                _ = Interact::new(APPROACH, target).start(world, user);
            }
            Some(target) if rules.attack => _ = Interact::new(ATTACK, target).start(world, user),
            _ => {}
        }
        Ok(())
    }
}

/// Effect: makes the subject use an ability, as in `UseAbility("meteor")`, on the same target, tile and item as this
/// effect has. This lets a tree or a trigger use one. It refuses if the ability is forbidden, not ready or out of
/// range, if its `when` does not hold, or if the subject cannot pay for it.
#[derive(Deserialize)]
#[serde(transparent)]
struct Use(Id<Ability>);

impl Effect for Use {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let (scope, world, user) = (plan.scope(), plan.world(), plan.subject().id());
        let mut context = scope.handed_on().with_source(None);
        context.tile = context.tile.or_else(|| scope.target()?.get().copied());
        let order = Order { ability: self.0, context };
        order.check(world, user)?;
        if !order.is_ready(world, user) || !order.is_in_range(world, user) {
            return Err(Refusal::new("That is not ready yet."));
        }
        plan.then(move |it| _ = it.world_scope(|world| order.begin(world, user)));
        Ok(())
    }
}

pub(super) fn plugin(app: &mut App) {
    // An order is not replicated, so no client's menu shows this.
    let approach = Verb::new(APPROACH, "Uses an ability once its target is in range.", |it| {
        (it.actor.get::<Order>()?.context.target.as_ref() == it.target.get()).then_some("Use")
    });
    let approach = approach.reach_in_world(|it, world| {
        it.actor.get::<Order>().map_or(default(), |order| reach(world, it.actor, order.ability))
    });
    app.declare_state::<Order>("abilities.order")
        .declare_effect::<Use>("UseAbility")
        .declare_verb(approach, arrive)
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "abilities.forget_orders",
                "Forgets the abilities that players no longer walk up to use.",
            )
            .skip_when_empty::<With<Order>>(),
            forget_orders,
        );
}

fn arrive(In(Attempt { actor, .. }): In<Attempt>, world: &mut World) -> Verdict<Progress> {
    let mut order = world.get::<Order>(actor).ok_or_else(Refusal::unavailable)?.clone();
    order.context.resume(world);
    super::bar::check_still_offered(world, actor, &order)?;
    order.attempt(world, actor)
}

fn forget_orders(mut commands: Commands, users: Query<(Entity, &Intent), With<Order>>) {
    for (user, intent) in &users {
        if !matches!(intent, Intent::Interact(it) if it.verb == APPROACH) {
            commands.entity(user).remove::<Order>();
        }
    }
}
