//! Streams the transforms of entities that move freely, and so must be sent more often than once a tick.

use crate::systems::{INTERPOLATE_POSES, SEND};
use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serialize};
use tickrealm_core::prelude::*;

/// Sends an entity's `Transform` as often as [`Clocks::send_hz`] allows. Clients interpolate between the updates.
///
/// If the entity has a [`Location`], that follows the transform, with north as `-Z`.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[require(EntityId, Transform)]
pub struct Streamed {
    teleports: u8,
}

impl Streamed {
    /// Makes clients jump to the entity's next position instead of interpolating.
    pub fn teleport(&mut self) {
        self.teleports = self.teleports.wrapping_add(1);
    }
}

/// The latest pose of a [`Streamed`] entity. On a client, the entity's `Transform` follows this automatically.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct StreamedPose {
    #[serde(deserialize_with = "deserialize_clamped_position")]
    translation: Vec3,
    #[serde(deserialize_with = "unit_rotation")]
    rotation: Quat,
    teleports: u8,
}

/// Deserializes a position from a server, clamped to the range in which an `f32` still tells whole units apart. This
/// keeps a client's arithmetic from overflowing. NaN stays NaN.
pub fn deserialize_clamped_position<'de, D: Deserializer<'de>>(from: D) -> Result<Vec3, D::Error> {
    const FURTHEST: f32 = 16_777_216.0;
    Ok(Vec3::deserialize(from)?.map(|it| it.clamp(-FURTHEST, FURTHEST)))
}

/// Deserializes and normalizes a rotation. One that cannot be normalized becomes NaN.
fn unit_rotation<'de, D: Deserializer<'de>>(from: D) -> Result<Quat, D::Error> {
    let rotation = Quat::deserialize(from)?;
    if rotation.is_normalized() {
        return Ok(rotation);
    }
    Ok(Vec4::from(rotation).try_normalize().map_or(Quat::NAN, Quat::from_vec4))
}

/// On a client: where an entity was drawn when its latest pose arrived, and the time since then.
#[derive(Component)]
struct Interpolation {
    from: StreamedPose,
    seconds: f32,
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_unhashed_state::<Streamed>("net.streamed")
        .replicate::<StreamedPose>("net.pose", Audience::Everyone)
        .add_observer(|stopped: On<Remove, Streamed>, mut commands: Commands| {
            commands.entity(stopped.entity).try_remove::<StreamedPose>();
        })
        .add_observer(|stopped: On<Remove, StreamedPose>, mut commands: Commands| {
            commands.entity(stopped.entity).try_remove::<Interpolation>();
        })
        .declare_system(
            SystemSpec::frame(
                Phase::PostRender,
                "net.stream",
                "Copies the transforms of streamed entities for sending.",
            )
            .essential()
            .only_on(Role::Server)
            .before(SEND)
            .skip_when_empty::<With<Streamed>>(),
            update_poses,
        )
        .declare_system(
            SystemSpec::frame(
                Phase::Animation,
                INTERPOLATE_POSES,
                "Interpolates streamed entities between updates.",
            )
            .priority(-20)
            .only_on(Role::Client)
            .skip_when_empty::<With<StreamedPose>>(),
            interpolate,
        );
}

fn update_poses(
    mut commands: Commands,
    mut bodies: Query<
        (Entity, &Streamed, &Transform, Option<&mut StreamedPose>, Option<&mut Location>),
        Or<(Changed<Transform>, Changed<Streamed>)>,
    >,
) {
    for (
        entity,
        &Streamed { teleports },
        &Transform { translation, rotation, .. },
        current,
        location,
    ) in &mut bodies
    {
        let pose = StreamedPose { translation, rotation, teleports };
        match current {
            Some(mut current) => _ = current.set_if_neq(pose),
            None => _ = commands.entity(entity).insert(pose),
        }
        if let Some(mut location) = location {
            location.set_if_neq(Location {
                x: translation.x.floor() as i32,
                z: (-translation.z).floor() as i32,
                floor: location.floor,
            });
        }
    }
}

fn interpolate(
    mut commands: Commands,
    mut bodies: Query<(Entity, Ref<StreamedPose>, Option<(&mut Interpolation, &mut Transform)>)>,
    clocks: Res<Clocks>,
    time: Res<Time<Real>>,
) {
    for (entity, pose, drawn) in &mut bodies {
        // Each interpolation starts from the previous result, so a single NaN would stay for good.
        if pose.translation.is_nan() || pose.rotation.is_nan() {
            continue;
        }
        let Some((mut interpolation, mut transform)) =
            drawn.filter(|(interpolation, _)| interpolation.from.teleports == pose.teleports)
        else {
            commands.entity(entity).insert((
                Interpolation { from: *pose, seconds: 0.0 },
                Transform::from_translation(pose.translation).with_rotation(pose.rotation),
            ));
            continue;
        };
        if pose.is_changed() {
            *interpolation = Interpolation {
                from: StreamedPose {
                    translation: transform.translation,
                    rotation: transform.rotation,
                    ..*pose
                },
                seconds: 0.0,
            };
        }
        interpolation.seconds += time.delta_secs();
        let done = (interpolation.seconds / clocks.send_interval().as_secs_f32()).min(1.0);
        transform.translation = interpolation.from.translation.lerp(pose.translation, done);
        transform.rotation = interpolation.from.rotation.lerp(pose.rotation, done);
    }
}
