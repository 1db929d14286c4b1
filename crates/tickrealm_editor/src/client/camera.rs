//! The free camera.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use tickrealm_input::{FreeCamera, prelude::*};
use tickrealm_tiles::prelude::*;
use tickrealm_ui::{
    egui::{Event, Key, MouseWheelUnit, PointerButton},
    prelude::*,
};

use super::{
    link::Link,
    viewport::{Viewport, centre_of, point_on},
};
use crate::EditorRequest;

const DISTANCES: RangeInclusive<f32> = 3.0..=60.0;
const RADIANS_PER_POINT: f32 = 0.006;
const ZOOM_PER_NOTCH: f32 = 0.88;
/// As shares of the camera's distance, so that the picture moves at one speed at any zoom.
const PAN_PER_POINT: f32 = 0.0016;
const PAN_PER_SECOND: f32 = 1.2;
const RISE_RATE: f32 = 6.0;
/// The server's view is much wider than this, so it need not hear of each step.
const REPORT_TILES: u32 = 3;

#[derive(Default)]
pub(super) struct EditorCamera {
    pub(super) free: FreeCamera,
    /// The game's limits of zoom, while the editor has the camera.
    game_distances: Option<RangeInclusive<f32>>,
    /// Where the server was last told that it looks.
    reported: Option<Tile>,
    is_dragged: bool,
}

impl EditorCamera {
    /// Returns whether it did not have the camera yet.
    pub(super) fn take_over(&mut self, orbit: &mut Mut<OrbitCamera>) -> bool {
        let is_new = self.game_distances.is_none();
        if is_new {
            self.game_distances = Some(std::mem::replace(&mut orbit.distances, DISTANCES));
        }
        is_new
    }

    /// Returns whether it had the camera.
    pub(super) fn give_back(&mut self, orbit: &mut Mut<OrbitCamera>) -> bool {
        self.reported = None;
        self.game_distances.take().map(|it| orbit.distances = it).is_some()
    }

    pub(super) fn forget_report(&mut self) {
        self.reported = None;
    }

    pub(super) fn tile(&self) -> Tile {
        WorldMap::tile_under(self.free.aim, self.free.floor)
    }

    pub(super) fn go_to(&mut self, tile: Tile, map: &WorldMap) {
        (self.free.aim, self.free.floor) = (point_on(map, centre_of(tile), tile.floor), tile.floor);
    }

    pub(super) fn climb(&mut self, floors: i16, map: &WorldMap) {
        let tile = self.tile().on_floor(self.free.floor.saturating_add(floors));
        if Plot::at(tile).is_none() {
            self.go_to(tile, map);
        }
    }

    pub(super) fn steer(
        &mut self,
        view: &Viewport,
        shows_roofs: bool,
        link: &mut Link,
        hud: &mut Hud,
    ) {
        let Some(mut orbit) = view
            .world
            .try_query::<&OrbitCamera>()
            .and_then(|mut it| it.single(view.world).ok().cloned())
        else {
            return;
        };
        let (input, is_typing) =
            (view.context().input(Clone::clone), view.context().text_edit_focused());
        let (seconds, mut pan) = (input.stable_dt.min(0.25), Vec2::ZERO);
        let is_inside = input.pointer.latest_pos().is_some_and(|it| view.contains(it));
        let is_spaced = input.key_down(Key::Space) && !is_typing;
        let is_held = [PointerButton::Middle, PointerButton::Secondary]
            .into_iter()
            .any(|it| input.pointer.button_down(it))
            || (is_spaced && input.pointer.primary_down());
        if self.is_dragged {
            let drag = vec2(input.pointer.delta().x, input.pointer.delta().y);
            if input.modifiers.shift || is_spaced {
                pan = vec2(-drag.x, drag.y) * PAN_PER_POINT;
            } else {
                orbit.yaw -= drag.x * RADIANS_PER_POINT;
                orbit.pitch += drag.y * RADIANS_PER_POINT;
            }
        }
        self.is_dragged =
            is_held && (self.is_dragged || (is_inside && input.pointer.any_pressed()));
        for event in input.events.iter().filter(|_| is_inside) {
            if let Event::MouseWheel { unit, delta, .. } = event {
                let notches = if *unit == MouseWheelUnit::Point { delta.y / 50.0 } else { delta.y };
                orbit.distance *= ZOOM_PER_NOTCH.powf(notches.clamp(-2.0, 2.0));
            }
        }
        if !is_typing {
            let is_down = |key| f32::from(input.key_down(key) || input.key_pressed(key));
            pan += vec2(
                is_down(Key::ArrowRight) - is_down(Key::ArrowLeft),
                is_down(Key::ArrowUp) - is_down(Key::ArrowDown),
            ) * PAN_PER_SECOND
                * seconds;
        }

        let at = vec2(self.free.aim.x, -self.free.aim.z)
            + Vec2::from_angle(orbit.yaw).rotate(pan) * orbit.distance;
        let (ground, mut height) = (point_on(view.map, at, self.free.floor), self.free.aim.y);
        // The picture stays still under a stroke that raises the ground.
        if !input.pointer.primary_down() || is_spaced {
            height.smooth_nudge(&ground.y, RISE_RATE, seconds);
        }
        self.free.aim = ground.with_y(height);
        if self.reported.is_none_or(|it| it.distance(self.tile()) > REPORT_TILES) {
            link.request(EditorRequest::Look(*self.reported.insert(self.tile())));
        }
        let mut free = self.free;
        free.shows_overhead |= shows_roofs;
        hud.queue(move |world| {
            world.insert_resource(free);
            for mut camera in world.query::<&mut OrbitCamera>().iter_mut(world) {
                camera.yaw = orbit.yaw;
                camera.pitch = orbit.pitch.max(*orbit.pitches.start()).min(*orbit.pitches.end());
                camera.distance = orbit.distance.clamp(*DISTANCES.start(), *DISTANCES.end());
            }
        });
    }
}
