//! Shows what characters wear, and how they have chosen to look.

use bevy::prelude::*;
use tickrealm_art::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;

use super::{BUILD_MODELS, CombinedLook, ModelInstance, Rigs, Socket};
use crate::{client_spec, material::Palette};

/// On the model of an item or a hairstyle.
#[derive(Component)]
#[relationship(relationship_target = WornModels)]
struct WornBy(Entity);

#[derive(Component)]
#[relationship_target(relationship = WornBy)]
struct WornModels(Vec<Entity>);

pub(super) fn plugin(app: &mut App) {
    app.declare_system(
        client_spec(Phase::Animation, "presentation.equip", "Shows equipment and appearance.")
            .priority(-20)
            .after(BUILD_MODELS),
        equip,
    );
}

fn equip(
    mut commands: Commands,
    mut rigs: Rigs,
    changed: Query<
        (
            Entity,
            &ModelInstance,
            Option<&Equipment>,
            Option<&Appearance>,
            Has<Player>,
            Option<&CombinedLook>,
        ),
        (
            Or<(With<Player>, With<Equipment>, With<Appearance>, With<CombinedLook>)>,
            Or<(Changed<ModelInstance>, Changed<Equipment>, Changed<Appearance>)>,
        ),
    >,
    (mut palette, choices): (Palette, Res<AppearanceSettings>),
) {
    let content = rigs.content.clone();
    for (wearer, instance, equipment, appearance, is_player, statuses) in &changed {
        let worn = |slot| Some(ItemLook::of(equipment?.worn(slot)?.item, &content));
        let Appearance { mut colors, hairstyle, .. } = appearance.cloned().unwrap_or_default();
        colors.extend(appearance.and_then(|it| Some((Dye::Hands, it.color(Dye::Hands)?))));
        colors.extend(
            Palette::CLOTHES.iter().filter_map(|&(slot, dye)| Some((dye, worn(slot)?.tint?))),
        );
        let tag = palette.tag(colors, statuses.and_then(|it| it.tint));
        for entity in instance.joints.iter().map(|it| it.0).chain([instance.root]) {
            commands.entity(entity).insert(tag.clone());
        }

        // A model from a file has hair of its own.
        let usual = choices.hairstyles.first().filter(|_| is_player).map(|it| it.1);
        let hair =
            hairstyle.or(usual).filter(|_| instance.rig.fittings.gltf.is_none()).map(Look::of);
        commands.entity(wearer).despawn_related::<WornModels>();
        for &Socket { slot, parent, place } in &instance.sockets {
            if let Some(look) = worn(slot).or(hair.filter(|_| slot == EquipmentSlot::Head)) {
                rigs.spawn(
                    &mut commands,
                    look,
                    (place, tag.clone(), ChildOf(parent), WornBy(wearer)),
                );
            }
        }
    }
}
