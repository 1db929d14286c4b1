//! Counts what Bevy has culled and batched.

use std::{
    any::TypeId,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use bevy::{
    camera::visibility::VisibleEntities,
    core_pipeline::core_3d::{AlphaMask3d, Opaque3d, Transparent3d},
    mesh::PrimitiveTopology,
    pbr::Shadow,
    platform::collections::HashMap,
    prelude::*,
    render::{
        Render, RenderApp, RenderSystems,
        batching::gpu_preprocessing::IndirectParametersBuffers,
        mesh::{RenderMesh, RenderMeshBufferInfo},
        render_asset::RenderAssets,
        render_phase::{
            BinnedPhaseItem, PhaseItem, ViewBinnedRenderPhases, ViewSortedRenderPhases,
        },
    },
};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;

use crate::client_spec;

/// The tool that fills [`RenderStats`].
pub const RENDER_STATS: &str = "debug.render_stats";

/// What is drawn in a frame, while [`RENDER_STATS`] is on. Culling, sorting and batching are Bevy's work.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub struct RenderStats {
    /// The meshes that the player's camera sees.
    pub visible: usize,
    /// The meshes that are out of its sight.
    pub culled: usize,
    /// The meshes that are hidden, wherever they are.
    pub hidden: usize,
    /// The triangles of the visible meshes.
    pub triangles: usize,
    /// Read from the renderer, a frame or two late. `None` where nothing is rendered.
    pub batches: Option<Batches>,
}

/// The instanced draws in Bevy's render phases, over all views. A GPU may take several in one call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub struct Batches {
    /// Batches of opaque and alpha-masked meshes.
    pub opaque: usize,
    /// Batches of alpha-blended meshes, including gizmos.
    pub transparent: usize,
    /// Batches drawn into shadow maps.
    pub shadow: usize,
}

/// Shared by the main world and the render world. The renderer counts only in frames that have a request.
#[derive(Resource, Clone, Default)]
struct RenderChannel(Arc<Mutex<ChannelState>>);

#[derive(Default)]
struct ChannelState {
    /// The visible meshes whose vertices only the renderer still has, and how many there are of each.
    request: Option<Vec<(AssetId<Mesh>, usize)>>,
    /// The batch counts, and the triangles of the requested meshes.
    response: Option<(Batches, usize)>,
}

impl RenderChannel {
    fn state(&self) -> MutexGuard<'_, ChannelState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn plugin(app: &mut App) {
    let channel = RenderChannel::default();
    app.init_resource::<RenderStats>().insert_resource(channel.clone()).declare_system(
        client_spec(Phase::Render, RENDER_STATS, "Counts meshes, batches and triangles.")
            .priority(100)
            .enabled(false),
        count_meshes,
    );
    if let Some(renderer) = app.get_sub_app_mut(RenderApp) {
        renderer.insert_resource(channel).add_systems(
            Render,
            read_phases
                .run_if(|channel: Res<RenderChannel>| channel.state().request.is_some())
                .after(RenderSystems::Prepare)
                .before(RenderSystems::Render),
        );
    }
}

fn count_meshes(
    mut stats: ResMut<RenderStats>,
    seen: Single<&VisibleEntities, With<OrbitCamera>>,
    instances: Query<(&Mesh3d, &InheritedVisibility)>,
    (meshes, channel): (Res<Assets<Mesh>>, Res<RenderChannel>),
) {
    let mut counts = HashMap::<_, usize>::new();
    for (mesh, _) in instances.iter_many(seen.iter(TypeId::of::<Mesh3d>())) {
        *counts.entry(mesh.id()).or_default() += 1;
    }
    let visible = counts.values().sum();
    let hidden = instances.iter().filter(|(_, shown)| !shown.get()).count();
    let (mut triangles, mut unread) = (0, Vec::new());
    for (mesh, count) in counts {
        match meshes.get(mesh).and_then(triangles_of) {
            Some(each) => triangles += each * count,
            None => unread.push((mesh, count)),
        }
    }

    let mut state = channel.state();
    state.request = Some(unread);
    *stats = RenderStats {
        visible,
        culled: instances.count().saturating_sub(visible + hidden),
        hidden,
        triangles: triangles + state.response.map_or(0, |(_, triangles)| triangles),
        batches: state.response.map(|(batches, _)| batches),
    };
}

fn triangles_of(mesh: &Mesh) -> Option<usize> {
    let corners = match mesh.try_indices_option().ok()? {
        Some(indices) => indices.len(),
        None => mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok()?.len(),
    };
    Some(triangles_in(mesh.primitive_topology(), corners))
}

fn triangles_in(topology: PrimitiveTopology, corners: usize) -> usize {
    match topology {
        PrimitiveTopology::TriangleList => corners / 3,
        PrimitiveTopology::TriangleStrip => corners.saturating_sub(2),
        _ => 0,
    }
}

fn read_phases(world: &World) {
    let channel = world.resource::<RenderChannel>();
    let Some(unread) = channel.state().request.take() else { return };
    let triangles = unread.into_iter().filter_map(|(id, count)| {
        let mesh = world.get_resource::<RenderAssets<RenderMesh>>()?.get(id)?;
        let corners = match mesh.buffer_info {
            RenderMeshBufferInfo::Indexed { count, .. } => count,
            RenderMeshBufferInfo::NonIndexed => mesh.vertex_count,
        };
        Some(triangles_in(mesh.primitive_topology(), corners as usize) * count)
    });
    let batches = Batches {
        opaque: count_binned_batches::<Opaque3d>(world)
            + count_binned_batches::<AlphaMask3d>(world),
        transparent: count_sorted_batches(world),
        shadow: count_binned_batches::<Shadow>(world),
    };
    channel.state().response = Some((batches, triangles.sum()));
}

fn count_binned_batches<P: BinnedPhaseItem>(world: &World) -> usize {
    let (mut direct, mut others) = (0, 0);
    for phase in world.get_resource::<ViewBinnedRenderPhases<P>>().iter().flat_map(|it| it.values())
    {
        direct += phase.batchable_meshes.len();
        direct += phase.unbatchable_meshes.values().map(|it| it.entities.len()).sum::<usize>();
        others += phase.non_mesh_items.values().map(|it| it.entities.len()).sum::<usize>();
    }
    // Where the GPU draws indirectly, most bins are private, but each batch has a set of parameters.
    let parameters = world.get_resource::<IndirectParametersBuffers>();
    let indirect = (parameters.and_then(|it| it.buffers.get(&TypeId::of::<P>())))
        .map_or(0, |it| it.indexed.batch_count() + it.non_indexed.batch_count());
    direct.max(indirect) + others
}

/// Counts transparent batches. The first item of a batch covers the items that follow it.
fn count_sorted_batches(world: &World) -> usize {
    let phases = world.get_resource::<ViewSortedRenderPhases<Transparent3d>>();
    let mut batches = 0;
    for phase in phases.iter().flat_map(|it| it.values()) {
        let mut next = 0;
        while let Some((_, item)) = phase.items.get_index(next) {
            batches += usize::from(!item.batch_range().is_empty());
            next += item.batch_range().len().max(1);
        }
    }
    batches
}
