//! A small starship game with no tiles, combat or skills: the core, the link and the store stand alone.
//!
//! Each flight is a world. A pilot joins one, subscribes to its ship and lights the engine; the flight
//! is then saved, deleted, and resumed from the save with its burn still counting down.

use std::time::Duration;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm::prelude::*;

const CREW: &str = r#"(players: {"player": (name: "Crew")}, settings: (clocks: (tick_ms: 100)))"#;
const BURN: &str = "burn";
const PATIENCE: Duration = Duration::from_secs(60);

/// Only its subscribers are sent a ship.
#[derive(Component, Serialize, Deserialize)]
#[require(Streamed, Motion, Timers, Private, ChosenViewers)]
struct Ship {
    thrust: f32,
}

#[derive(Serialize, Deserialize)]
enum Helm {
    Subscribe,
    Burn { thrust: f32, ticks: u32 },
}

fn flights_plugin(app: &mut App) {
    app.declare_shared_state::<Ship>("flights.ship", Audience::Everyone)
        .declare_action("flights.helm", "Subscribes to the ship, or steers it.", helm)
        .declare_system(
            SystemSpec::once("flights.commission", "Gives a new flight its ship.")
                .only_on(Role::Server),
            commission,
        )
        .declare_system(
            SystemSpec::step(Phase::Logic, "flights.thrust", "Speeds ships up.")
                .only_on(Role::Server),
            thrust,
        )
        .add_observer(|burnt_out: On<TimerFired>, mut ships: Query<&mut Ship>| {
            ships.get_mut(burnt_out.entity).into_iter().for_each(|mut ship| ship.thrust = 0.0);
        });
}

fn commission(mut commands: Commands, resumed: Option<Res<Resumed>>) {
    if resumed.is_none() {
        commands.spawn((Name::new("Petrel"), Ship { thrust: 0.0 }));
    }
}

fn helm(
    In(request): In<Request<Helm>>,
    ship: Single<(&mut Ship, &mut Timers, &mut ChosenViewers)>,
    ids: Query<&EntityId>,
    now: Res<CurrentTick>,
) -> Verdict {
    let (mut ship, mut timers, mut subscribers) = ship.into_inner();
    match request.action {
        Helm::Subscribe => subscribers.extend(ids.get(request.player)),
        Helm::Burn { thrust, .. } if !(-10.0..=10.0).contains(&thrust) => {
            return Err(Refusal::new("The engine cannot do that."));
        }
        Helm::Burn { thrust, ticks } => {
            ship.thrust = thrust;
            timers.start(BURN, *now, ticks);
        }
    }
    Ok(())
}

fn thrust(mut ships: Query<(&Ship, &mut Motion)>, time: Res<Time>) {
    for (ship, mut motion) in ships.iter_mut().filter(|(ship, _)| ship.thrust != 0.0) {
        motion.linear.x += ship.thrust * time.delta_secs();
    }
}

/// Waits until the ship, as the pilot is sent it, is as `wanted`.
fn watch(pilot: &mut HeadlessClient, what: &str, wanted: fn(f32, f32) -> bool) -> Result {
    let (distance, thrust) = pilot.wait_for(PATIENCE, |pilot| {
        let (transform, ship) = pilot.query::<(&Transform, &Ship)>().single(pilot).ok()?;
        Some((transform.translation.x, ship.thrust))
            .filter(|&(distance, thrust)| wanted(distance, thrust))
    })?;
    println!("{what}: {distance:.1} km out, thrust {thrust}");
    Ok(())
}

fn main() -> Result {
    let game = Game::new(|app| {
        let content = ContentPlugin::new(ContentSource::default().with_file("crew.ron", CREW));
        app.add_plugins((CorePlugin::default(), content, NetPlugin, OnlinePlugin, flights_plugin));
    });
    let host = Host::open(game.clone(), HostOptions::default())?;
    let board = |flight: &str| -> Result<HeadlessClient> {
        let mut pilot =
            HeadlessClient::new(&game, host.local_login("Ada").in_world(Some(flight.to_owned())))?;
        pilot.wait_for_character(PATIENCE)?;
        pilot.act(Helm::Subscribe);
        Ok(pilot)
    };
    let flights = host.worlds();
    flights.create(&NewWorldOptions::new("maiden"))?;
    flights.create(&NewWorldOptions::new("docked"))?;

    let mut pilot = board("maiden")?;
    pilot.act(Helm::Burn { thrust: 4.0, ticks: 40 });
    watch(&mut pilot, "Under way", |distance, _| distance > 2.0)?;
    flights.save_as("maiden", "mid-burn")?;
    flights.delete("maiden")?;
    drop(pilot);

    flights.load("mid-burn", "resumed")?;
    let mut pilot = board("resumed")?;
    watch(&mut pilot, "Resumed", |_, _| true)?;
    watch(&mut pilot, "Burn over", |_, thrust| thrust == 0.0)?;
    watch(&mut board("docked")?, "The other flight", |_, _| true)?;
    Ok(host.shut_down()?)
}
