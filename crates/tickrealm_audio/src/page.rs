//! What the web page does for sound. Its side is `sound.js` and `voice.js`, in `tickrealm_web`.

use js_sys::Promise;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./sound.js")]
extern "C" {
    #[wasm_bindgen(js_name = pauseIfDue)]
    pub(crate) fn pause_if_due() -> Option<Promise>;
    #[wasm_bindgen(js_name = isSoundAllowed)]
    pub(crate) fn is_sound_allowed() -> bool;
}

#[wasm_bindgen(raw_module = "./voice.js")]
extern "C" {
    #[wasm_bindgen(js_name = hasVoice)]
    pub(crate) fn has_voice() -> bool;

    pub(crate) type Recorder;
    #[wasm_bindgen(constructor)]
    pub(crate) fn new() -> Recorder;
    #[wasm_bindgen(method, js_name = takeSamples)]
    pub(crate) fn take_samples(this: &Recorder) -> Vec<f32>;
    #[wasm_bindgen(method, js_name = takeError)]
    pub(crate) fn take_error(this: &Recorder) -> Option<String>;
    #[wasm_bindgen(method)]
    pub(crate) fn close(this: &Recorder);

    pub(crate) type OpusEncoder;
    #[wasm_bindgen(constructor)]
    pub(crate) fn new(bits_per_second: i32, packet_microseconds: u32) -> OpusEncoder;
    #[wasm_bindgen(method)]
    pub(crate) fn push(this: &OpusEncoder, samples: &[f32]);
    #[wasm_bindgen(method)]
    pub(crate) fn take(this: &OpusEncoder) -> Option<Vec<u8>>;
    #[wasm_bindgen(method)]
    pub(crate) fn close(this: &OpusEncoder);

    pub(crate) type OpusDecoder;
    #[wasm_bindgen(constructor)]
    pub(crate) fn new() -> OpusDecoder;
    #[wasm_bindgen(method)]
    pub(crate) fn push(this: &OpusDecoder, packet: &[u8]);
    #[wasm_bindgen(method)]
    pub(crate) fn take(this: &OpusDecoder) -> Option<Vec<f32>>;
    #[wasm_bindgen(method)]
    pub(crate) fn close(this: &OpusDecoder);
}
