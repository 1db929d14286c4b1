//! A tap chooses, a long press lists the choices, a drag turns the camera and a pinch zooms.

use std::time::Duration;

use bevy::prelude::*;

use crate::{orbit::ZOOM_PER_NOTCH, prelude::*};

const LONG_PRESS: Duration = Duration::from_millis(500);
/// A finger that moves further than this, in pixels, is dragging.
const DRAG_THRESHOLD: f32 = 12.0;

/// The state of one gesture, from the first finger down to the last finger up.
#[derive(Default)]
pub(crate) struct TouchGesture {
    began_at: Option<Vec2>,
    held: Duration,
    /// Whether it can no longer be a tap or a long press.
    is_consumed: bool,
    /// From the last frame: the midpoint of the fingers, the distance between them, and their count.
    last: (Vec2, f32, usize),
}

impl TouchGesture {
    pub(crate) fn update(
        &mut self,
        touches: &Touches,
        frame: Duration,
        has_menu: bool,
        controls: &mut Controls,
    ) {
        if self.began_at.is_some() {
            self.held += frame;
        } else if let Some(first) = touches.iter_just_pressed().next() {
            // While a menu is open, a touch picks from it or closes it. It must not also tap the world.
            *self =
                Self { began_at: Some(first.start_position()), is_consumed: has_menu, ..default() };
        } else {
            return;
        }
        controls.pointer = self.began_at;

        let fingers: Vec<_> = touches.iter().map(|it| it.position()).collect();
        let has_dragged = touches
            .iter()
            .chain(touches.iter_just_released())
            .any(|it| it.distance().length() > DRAG_THRESHOLD);
        self.is_consumed |= has_dragged || fingers.len() > 1 || touches.any_just_canceled();
        let Some((&first, &last)) = fingers.first().zip(fingers.last()) else {
            controls.just_pressed.extend((!self.is_consumed).then_some(Control::Choose));
            self.began_at = None;
            return;
        };
        if !self.is_consumed && self.held >= LONG_PRESS {
            self.is_consumed = true;
            controls.just_pressed.insert(Control::OpenMenu);
        }

        let now = (first.midpoint(last), first.distance(last), fingers.len());
        match (std::mem::replace(&mut self.last, now), now) {
            ((before, _, 1), (after, _, 1)) if has_dragged => controls.drag += after - before,
            ((_, before @ 1.0.., 2), (_, after @ 1.0.., 2)) => {
                controls.zoom += (before / after).log(ZOOM_PER_NOTCH)
            }
            _ => {}
        }
    }
}
