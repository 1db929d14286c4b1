//! Single-threaded transform propagation for servers. Bevy's own uses the shared task pool, and a thread
//! that waits on that pool picks up other tasks, such as drawing a window's frame.

use bevy::prelude::*;

/// Brings `GlobalTransform`s up to date on the calling thread, as a server must.
pub fn propagate_transforms(
    moved: Query<Entity, Or<(Changed<Transform>, Changed<ChildOf>)>>,
    mut orphans: RemovedComponents<ChildOf>,
    mut globals: Query<&mut GlobalTransform>,
    (children, helper): (Query<&Children>, TransformHelper),
) {
    for top in moved.iter().chain(orphans.read()) {
        for entity in std::iter::once(top).chain(children.iter_descendants(top)) {
            if let (Ok(mut global), Ok(place)) =
                (globals.get_mut(entity), helper.compute_global_transform(entity))
            {
                *global = place;
            }
        }
    }
}
