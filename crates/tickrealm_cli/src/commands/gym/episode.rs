//! One attempt at a task, in a world of its own.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use serde::Serialize;
use tickrealm::{
    content::{GameJson, PreloadedContent},
    core::LaunchError,
    gym::GymTask,
    net::{ViewSettings, systems::SEND},
    online::{Account, LoggedIn, LoginSettings},
    prelude::*,
};

use super::{
    moves::{self, Prepared},
    observation,
    surroundings::Surroundings,
};

/// What all episodes of a task share.
pub(super) struct Setting {
    game: Game,
    content: Content,
    pub(super) task: GymTask,
    /// How many tiles away a thing can be seen and used.
    pub(super) sight: u16,
    with_hashes: bool,
}

impl Setting {
    /// `launched` is a server of `game`.
    pub(super) fn new(game: Game, launched: &World, id: &str, with_hashes: bool) -> Verdict<Self> {
        let content = launched.resource::<Content>().clone();
        let task = content.get::<GymTask>(content.find(id)?).ok_or_else(Refusal::unavailable)?;
        if !launched.contains_resource::<Verbs>() || !launched.contains_resource::<LoginSettings>()
        {
            return Err(Refusal::new("the gym needs `TilesPlugin` and `OnlinePlugin`"));
        }
        let sight = launched.resource::<ViewSettings>().actors;
        Ok(Self { game, task: task.clone(), content, sight, with_hashes })
    }
}

/// What a learner is told after a reset or a step.
#[derive(Serialize)]
pub(super) struct Outcome {
    observation: Vec<f32>,
    pub(super) mask: Vec<bool>,
    reward: f64,
    terminated: bool,
    truncated: bool,
    /// Whether the action was masked, and so became a wait.
    was_masked: bool,
    pub(super) ticks: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    hash: Option<String>,
}

impl Outcome {
    pub(super) fn is_last(&self) -> bool {
        self.terminated || self.truncated
    }
}

pub(super) struct Episode {
    app: App,
    character: Entity,
    surroundings: Surroundings,
    /// What each of the task's actions would send now, or `None` if it is masked.
    choices: Vec<Option<Prepared>>,
    score: f64,
    ticks: u32,
}

impl Episode {
    pub(super) fn start(setting: &Setting, seed: u64) -> Result<(Self, Outcome), String> {
        let mut app = launch(setting, seed).map_err(|error| error.to_string())?;
        let character = spawn_character(app.world_mut()).map_err(|it| it.to_string())?;
        let surroundings = Surroundings::new(app.world_mut(), setting.sight);
        let mut episode =
            Self { app, character, surroundings, choices: Vec::new(), score: 0.0, ticks: 0 };
        // A new character is complete only after a tick, and what set-up changes shows after another.
        episode.tick()?;
        let stage = |plan: &mut Plan| setting.task.setup.stage(plan);
        Plan::carry_out(episode.app.world_mut(), character, stage)
            .map_err(|refusal| format!("the task's `setup` was refused: {refusal}"))?;
        episode.tick()?;
        if episode.is_done(&setting.task) {
            return Err("the task's `done` holds before the first step".to_owned());
        }
        let outcome = Outcome { reward: 0.0, ..episode.outcome(setting, false, false) };
        Ok((episode, outcome))
    }

    pub(super) fn step(&mut self, setting: &Setting, action: usize) -> Result<Outcome, String> {
        let (task, choice) = (&setting.task, self.choices[action].take());
        let was_masked = choice.is_none();
        if let Some(Prepared::Send(name, arguments)) = choice {
            let world = self.app.world_mut();
            let action = GameJson::new(world).action(&name, arguments)?;
            // This joins the character's queue, so the server judges it as it does any player's action.
            Plan::carry_out(world, self.character, |plan| action.stage(plan))
                .map_err(|it| it.to_string())?;
        }
        let mut is_done = false;
        for _ in 0..task.ticks_per_step.min(task.tick_limit - self.ticks) {
            self.tick()?;
            self.ticks += 1;
            is_done = self.is_done(task);
            if is_done {
                break;
            }
        }
        Ok(self.outcome(setting, is_done, was_masked))
    }

    fn tick(&mut self) -> Result<(), String> {
        let world = self.app.world();
        let (clocks, before) = (*world.resource::<Clocks>(), *world.resource::<CurrentTick>());
        // Rounded down, so that one update never runs two ticks.
        let steps = (clocks.tick().as_nanos() / clocks.step().as_nanos()).max(1) as u32;
        let mut time = clocks.step() * steps;
        while *self.app.world().resource::<CurrentTick>() == before {
            if let Some(Paused(reason)) = self.app.world().get_resource() {
                return Err(format!("the world is paused: {reason}"));
            }
            advance(&mut self.app, std::mem::replace(&mut time, clocks.step()));
        }
        let world = self.app.world_mut();
        world.resource_mut::<Outbox>().drain();
        world.get_entity(self.character).map(drop).map_err(|_| "the character is gone".to_owned())
    }

    fn is_done(&self, task: &GymTask) -> bool {
        !task.done.is_empty() && task.done.hold(self.app.world(), self.character)
    }

    fn outcome(&mut self, setting: &Setting, terminated: bool, was_masked: bool) -> Outcome {
        let (task, world) = (&setting.task, self.app.world());
        let scope = Scope::new(world, world.entity(self.character));
        let nearby = self.surroundings.around(world, scope.subject());
        self.choices = task.actions.iter().map(|it| moves::prepare(it, &scope, &nearby)).collect();
        let before = std::mem::replace(&mut self.score, task.score.get(&scope));
        Outcome {
            observation: observation::read(task, &scope, &nearby),
            mask: self.choices.iter().map(Option::is_some).collect(),
            reward: self.score - before + task.reward.get(&scope),
            terminated,
            truncated: !terminated && self.ticks >= task.tick_limit,
            was_masked,
            ticks: self.ticks,
            hash: setting.with_hashes.then(|| format!("{:016x}", state_hash(world))),
        }
    }
}

fn launch(setting: &Setting, seed: u64) -> Result<App, LaunchError> {
    let mut app = setting.game.headless_app_with(Role::Server, |app| {
        app.insert_resource(PreloadedContent(setting.content.clone()))
            .insert_resource(Random::new(seed))
            .insert_resource(WallClock::Simulated(Harness::START_TIME * 1_000));
        Ok::<_, LaunchError>(())
    })?;
    let world = app.world_mut();
    // There is no client, so looking for changes to send would be wasted.
    world.resource::<SystemRegistry>().get(SEND).inspect(|it| it.set_enabled(false));
    let mut clocks = world.resource_mut::<Clocks>();
    // A step must not be longer than a tick, or it would run several at once.
    let least = 1_000_u32.div_ceil(clocks.tick_ms.max(1));
    clocks.step_hz = if setting.task.fixed_steps { clocks.step_hz.max(least) } else { least };
    // The first update only starts Bevy's clocks.
    advance(&mut app, Duration::ZERO);
    Ok(app)
}

fn spawn_character(world: &mut World) -> Verdict<Entity> {
    let account = Account::named("Learner")?;
    let chosen = world.resource::<LoginSettings>().character;
    let blueprint = chosen.map_or_else(|| world.resource::<Content>().find("player"), Ok)?;
    let character = world.spawn_blueprint(blueprint, (account.id, Player, Name::new(account.name)));
    world.entity_mut(character).insert(LoggedIn);
    world.flush();
    // Free movement is steered by a device in each fixed step, so a learner walks on tiles.
    #[cfg(feature = "physics")]
    world.entity_mut(character).remove::<FreeMovement>();
    Ok(character)
}

fn advance(app: &mut App, time: Duration) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(time)).update();
}
