//! From a sound's definition to its samples.

mod file;
mod stroke;
mod synth;

pub(crate) use self::{file::decode, synth::synthesise};

/// The sample rate of synthesised sounds, in hertz.
const RATE: u32 = 32_000;

fn samples_in(seconds: f32) -> usize {
    (f64::from(seconds) * f64::from(RATE)).round() as usize
}

/// A number from -1 to 1.
pub(crate) fn random_signed(dice: &mut tickrealm_core::Dice) -> f32 {
    dice.offset(u16::MAX) as f32 / f32::from(u16::MAX)
}

/// In a browser, sounds are made on the thread that draws. This lets it draw, if that is due.
async fn share_thread() {
    #[cfg(target_family = "wasm")]
    if let Some(pause) = crate::page::pause_if_due() {
        _ = wasm_bindgen_futures::JsFuture::from(pause).await;
    }
}
