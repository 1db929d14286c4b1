//! The model that a blueprint gives its entities.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::prelude::*;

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

/// The model that a character's blueprint last gave them. One that a game gives them later stays until
/// this changes.
#[derive(Component, PartialEq, Serialize, Deserialize)]
struct Given(Id<Model>);

pub(crate) fn plugin(app: &mut App) {
    let spec = SystemSpec::once("art.remodel", "Gives characters their blueprint's new model.");
    app.declare_section::<BlueprintModel>("model")
        .declare_state::<Given>("art.given_model")
        .declare_system(spec.and_on_reload().only_on(Role::Server), remodel_all)
        .add_observer(remodel_arrival);
}

fn remodel_all(mut commands: Commands, players: Query<Entity, With<Player>>) {
    players.iter().for_each(|player| _ = commands.entity(player).queue(remodel));
}

fn remodel_arrival(
    arrival: On<Spawned>,
    mut commands: Commands,
    players: Query<(), With<Player>>,
    role: Res<Role>,
) {
    if *role == Role::Server && players.contains(arrival.entity) {
        commands.entity(arrival.entity).queue_silenced(remodel);
    }
}

fn remodel(mut player: EntityWorldMut) {
    let model = player.resource::<Content>().of_entity(player.as_readonly());
    if let Some(&BlueprintModel(model)) = model
        && player.get() != Some(&Given(model))
    {
        player.insert((Given(model), Visual(model)));
    }
}
