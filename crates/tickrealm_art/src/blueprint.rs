//! The model that a blueprint gives its entities.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::prelude::*;

/// The model that it is drawn with. Without one, an actor, resource or door is drawn as a plain bundle. Other scenery
/// is then not drawn, and cannot be clicked.
#[derive(Deserialize)]
#[serde(transparent)]
struct BlueprintModel(Id<Model>);

impl Section for BlueprintModel {
    type Of = Blueprint;

    fn spawn(&self, entity: &mut EntityWorldMut, _: &Content) {
        entity.insert(Visual(self.0));
    }

    fn strip(entity: &mut EntityWorldMut) {
        entity.remove::<Visual>();
    }
}

impl Look {
    /// The look of what is made from `blueprint`, if that has a model.
    pub fn of_blueprint(blueprint: Id<Blueprint>, content: &Content) -> Option<Self> {
        content.get::<BlueprintModel>(blueprint).map(|model| Self::of(model.0))
    }
}

/// The model that a character's blueprint last gave them. If a game gives them another model, that one stays until the
/// blueprint's model changes.
#[derive(Component, PartialEq, Serialize, Deserialize)]
struct LastBlueprintModel(Id<Model>);

pub(crate) fn plugin(app: &mut App) {
    let spec = SystemSpec::once("art.remodel", "Gives characters their blueprint's new model.")
        .in_stage(LaunchStage::Setup);
    app.declare_section::<BlueprintModel>("model")
        .declare_state::<LastBlueprintModel>("art.given_model")
        .declare_system(spec.and_on_reload().only_on(Role::Server), update_all_players)
        .add_observer(update_spawned_player);
}

fn update_all_players(mut commands: Commands, players: Query<Entity, With<Player>>) {
    players.iter().for_each(|player| _ = commands.entity(player).queue(apply_blueprint_model));
}

fn update_spawned_player(
    arrival: On<Spawned>,
    mut commands: Commands,
    players: Query<(), With<Player>>,
    role: Res<Role>,
) {
    if *role == Role::Server && players.contains(arrival.entity) {
        commands.entity(arrival.entity).queue_silenced(apply_blueprint_model);
    }
}

fn apply_blueprint_model(mut player: EntityWorldMut) {
    let model = player.resource::<Content>().of_entity(player.as_readonly());
    if let Some(&BlueprintModel(model)) = model
        && player.get() != Some(&LastBlueprintModel(model))
    {
        player.insert((LastBlueprintModel(model), Visual(model)));
    }
}
