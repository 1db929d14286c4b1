//! Joints from content. Each is rebuilt from where the map placed its bodies, so only whether it broke is saved.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::systems::JOINTS;
use crate::{body::DynamicBody, prelude::*, server_step};

/// The stiffness of a breakable joint, and how far it stretches before it breaks.
const BREAKABLE_STIFFNESS: f32 = 1e6;
const BREAK_DISTANCE: f32 = 0.05;

/// Holds a `body` where it was placed, by joining it to the world or to another body.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Joint {
    /// How the body may still move.
    kind: JointKind,
    /// The point that is held, as `(x, y, z)` in the body's own space. Each coordinate is from -100 to 100. The default
    /// is `(0, 0, 0)`.
    #[serde(default)]
    at: [f32; 3],
    /// The direction that a hinge turns about or a slider moves along, in the body's own space. The default is
    /// `(0, 1, 0)`, which is up.
    #[serde(default = "upright")]
    axis: [f32; 3],
    /// How far it may move each way: the least, from -180 to 0, and the most, from 0 to 180. They are degrees for a
    /// hinge, and tiles for a slider. Without them, there is no limit.
    limits: Option<(f32, f32)>,
    /// How hard a hinge or a slider pulls back to where it started.
    #[serde(default)]
    spring: f32,
    /// The tiles east and north to where the other body was placed, when this one faces south. Without it, the body is
    /// joined to the world.
    to: Option<(i8, i8)>,
    /// The force that breaks it, at least 0.01. A body weighs its `mass` times gravity. A break is saved. Without it,
    /// the joint never breaks.
    breaks_at: Option<f32>,
}

fn upright() -> [f32; 3] {
    Vec3::Y.into()
}

/// How a joint lets its body move.
#[derive(Clone, Copy, PartialEq, Deserialize)]
enum JointKind {
    /// The body cannot move or turn.
    Fixed,
    /// The body turns about the joint's `axis`, as a gate does.
    Hinge,
    /// The body moves along the joint's `axis`, as a drawer does.
    Slider,
}

impl Section for Joint {
    type Of = Blueprint;
    const SECRET: bool = true;

    fn check(&self, check: &mut Check) {
        if check.sibling::<DynamicBody>().is_none() {
            check.fail("kind", "a `joint` needs a `body` beside it");
        }
        if Dir3::new(self.axis.into()).is_err() {
            check.fail("axis", "`axis` must have a direction");
        }
        if self.to == Some((0, 0)) {
            check.fail("to", "`to` must lead to another tile");
        }
        self.at.iter().for_each(|&length| check.within("at", length, -100.0..=100.0));
        check.within("spring", self.spring, 0.0..=10_000.0);
        check.at_least("breaks_at", self.breaks_at.unwrap_or(1.0), 0.01);
        if let Some((least, most)) = self.limits {
            check.within("limits", least, -180.0..=0.0);
            check.within("limits", most, 0.0..=180.0);
        }
    }

    fn spawn(&self, entity: &mut EntityWorldMut, _: &Content) {
        entity.insert(Jointed);
    }
}

impl Joint {
    /// `own` and `other` are where the two bodies were put.
    fn between(&self, own: Transform, other: Transform) -> TypedJoint {
        let (locked, free, unit) = match self.kind {
            JointKind::Fixed => (JointAxesMask::LOCKED_FIXED_AXES, None, 1.0),
            JointKind::Hinge => {
                (JointAxesMask::LOCKED_REVOLUTE_AXES, Some(JointAxis::AngX), 1_f32.to_radians())
            }
            JointKind::Slider => (JointAxesMask::LOCKED_PRISMATIC_AXES, Some(JointAxis::LinX), 1.0),
        };
        let basis = Quat::from_rotation_arc(Vec3::X, Vec3::from(self.axis).normalize());
        let inverse_rotation = other.rotation.inverse();
        let mut joint = GenericJoint::new(locked);
        joint
            .set_local_anchor1(inverse_rotation * (own * Vec3::from(self.at) - other.translation))
            .set_local_basis1(inverse_rotation * own.rotation * basis)
            .set_local_anchor2(self.at.into())
            .set_local_basis2(basis)
            .set_contacts_enabled(false);
        if let Some((axis, (least, most))) = free.zip(self.limits) {
            joint.set_limits(axis, [least * unit, most * unit]);
        }
        if let Some(axis) = free.filter(|_| self.spring > 0.0) {
            joint.set_motor_position(axis, 0.0, self.spring, 3.0 * self.spring.sqrt());
        }
        // Rapier does not keep the force that an impact put on a rigid joint. So a breakable joint is held by motors of
        // limited force, and breaks when they give way.
        if let Some(force) = self.breaks_at {
            for axis in [JointAxis::LinX, JointAxis::LinY, JointAxis::LinZ] {
                if Some(axis) != free {
                    joint.raw.locked_axes.remove(axis.into());
                    joint
                        .set_motor_position(
                            axis,
                            0.0,
                            BREAKABLE_STIFFNESS,
                            BREAKABLE_STIFFNESS / 100.0,
                        )
                        .set_motor_max_force(axis, force);
                }
            }
        }
        TypedJoint::GenericJoint(joint)
    }

    fn is_overstretched(&self, made: &GenericJoint, own: &Transform, other: &Transform) -> bool {
        let gap = *own * made.local_anchor2() - *other * made.local_anchor1();
        let free = own.rotation * Vec3::from(self.axis);
        let strain = if self.kind == JointKind::Slider { gap.reject_from(free) } else { gap };
        self.breaks_at.is_some() && strain.length() > BREAK_DISTANCE
    }
}

/// A body whose joint has not broken.
#[derive(Component, Serialize, Deserialize)]
struct Jointed;

/// On a server, a joint was pulled harder than its `breaks_at`. It stays broken.
#[derive(EntityEvent, Clone, Copy, Debug, Reflect)]
#[non_exhaustive]
pub struct JointBroke {
    /// The body that had it.
    pub entity: Entity,
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_section::<Joint>("joint")
        .declare_unhashed_state::<Jointed>("physics.jointed")
        .declare_system(
            server_step(
                Phase::Physics,
                JOINTS,
                "Makes joints, and breaks those under too much force.",
            )
            .priority(5)
            .after(RAPIER)
            .skip_when_empty::<With<Jointed>>(),
            update_joints,
        );
}

fn update_joints(
    mut commands: Commands,
    mut anchor: Local<Option<Entity>>,
    jointed: Query<(Entity, &FromBlueprint, Option<&ImpulseJoint>), With<Jointed>>,
    bodies: Query<(Entity, &Home, Option<&Footprint>, Option<&Facing>), With<DynamicBody>>,
    transforms: Query<&Transform>,
    (map, content): (Res<WorldMap>, Res<Content>),
) {
    let stance_of = |body| {
        let (_, home, size, facing) = bodies.get(body).ok()?;
        Some(map.stance(
            Area::new(home.0, size.copied().unwrap_or_default()),
            facing.copied().unwrap_or_default(),
        ))
    };
    let mut join = |commands: &mut Commands, body, joint: &Joint| {
        let (own, &Home(home)) = (stance_of(body)?, bodies.get(body).ok()?.1);
        let Some((east, north)) = joint.to else {
            let world = anchor.get_or_insert_with(|| {
                commands.spawn((RigidBody::Fixed, Transform::IDENTITY)).id()
            });
            return Some(ImpulseJoint::new(*world, joint.between(own, Transform::IDENTITY)));
        };
        let way = (own.rotation * vec3(east.into(), 0.0, -f32::from(north))).round();
        let (other, ..) =
            bodies.iter().find(|it| it.1.0 == home.offset(way.x as i32, -way.z as i32))?;
        Some(ImpulseJoint::new(other, joint.between(own, stance_of(other)?)))
    };

    for (body, blueprint, made) in &jointed {
        let Some(joint) = content.get::<Joint>(blueprint.0) else { continue };
        if let Some(made) = made {
            let ends = transforms.get_many([body, made.parent]);
            if ends.is_ok_and(|[own, other]| joint.is_overstretched(made.data.as_ref(), own, other))
            {
                commands
                    .entity(body)
                    .remove::<(Jointed, ImpulseJoint)>()
                    .trigger(|entity| JointBroke { entity });
            }
        } else if let Some(made) = join(&mut commands, body, joint) {
            commands.entity(body).insert(made);
        } else {
            warn!(blueprint = content.id_text(blueprint.0), "a joint finds no body to hold on to");
            commands.entity(body).remove::<Jointed>();
        }
    }
}
