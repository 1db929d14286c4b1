use bevy::{
    ecs::schedule::{ScheduleLabel, SingleThreadedExecutor},
    prelude::*,
    render::{Render, RenderApp},
};

/// Runs the systems of each schedule one after another, except those of `Update`.
///
/// A frame has over a thousand systems, and most take less time than handing one to another thread does. Rendering
/// still has its own thread, and a system can still spread its own work. Leave this plugin out if a game has heavy
/// systems outside `Update` that can run side by side.
#[derive(Debug, Default)]
pub struct SingleThreadedPlugin;

impl Plugin for SingleThreadedPlugin {
    fn build(&self, _: &mut App) {}

    fn finish(&self, app: &mut App) {
        run_in_sequence(app.world_mut(), Some(&Update));
        if let Some(render) = app.get_sub_app_mut(RenderApp) {
            // Apple's windows must be set up on the main thread, to which only the usual executor sends a system.
            run_in_sequence(render.world_mut(), cfg!(target_vendor = "apple").then_some(&Render));
            // A new executor does not know that the render thread applies these commands.
            render.edit_schedule(ExtractSchedule, |it| _ = it.set_apply_final_deferred(false));
        }
    }
}

fn run_in_sequence(world: &mut World, except: Option<&dyn ScheduleLabel>) {
    for (label, schedule) in world.resource_mut::<Schedules>().iter_mut() {
        if Some(label) != except {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
    }
}
