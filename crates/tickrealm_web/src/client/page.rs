//! What the page does for the program. Each block is one file of the folder `page`.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./bridge.js")]
extern "C" {
    pub(super) fn crash(details: &str);
    #[wasm_bindgen(js_name = serverAddress)]
    pub(super) fn server_address() -> String;
    #[wasm_bindgen(js_name = isHandheld)]
    pub(super) fn is_handheld() -> bool;
    #[wasm_bindgen(js_name = isHidden)]
    pub(super) fn is_hidden() -> bool;
    #[wasm_bindgen(js_name = coveredEdges)]
    pub(super) fn covered_edges() -> Vec<f32>;
    #[wasm_bindgen(js_name = showState)]
    pub(super) fn show_state(state: &str, text: &str);
    #[wasm_bindgen(js_name = showScene)]
    pub(super) fn show_scene(is_shown: bool);
    #[wasm_bindgen(js_name = takeRequest)]
    pub(super) fn take_request() -> Option<String>;
}

#[wasm_bindgen(raw_module = "./download.js")]
extern "C" {
    pub(super) type ContentFile;
    #[wasm_bindgen(method, getter)]
    pub(super) fn path(this: &ContentFile) -> String;
    #[wasm_bindgen(method, getter)]
    pub(super) fn bytes(this: &ContentFile) -> Vec<u8>;

    #[wasm_bindgen(js_name = takeContent)]
    pub(super) fn take_content() -> Option<Vec<ContentFile>>;
    #[wasm_bindgen(js_name = fetchMedia, catch)]
    pub(super) async fn fetch_media(name: &str) -> Result<JsValue, JsValue>;
}

#[wasm_bindgen(raw_module = "./login.js")]
extern "C" {
    #[wasm_bindgen(js_name = keepSession)]
    pub(super) fn keep_session(name: &str, token: &str, world: Option<&str>);
    #[wasm_bindgen(js_name = forgetSession)]
    pub(super) fn forget_session();
}

#[wasm_bindgen(raw_module = "./texts.js")]
extern "C" {
    #[wasm_bindgen(js_name = chooseLanguage)]
    pub(super) fn choose_language(tag: Option<&str>);
}

#[wasm_bindgen(raw_module = "./socket.js")]
extern "C" {
    pub(super) type Socket;
    #[wasm_bindgen(constructor)]
    pub(super) fn new(url: &str, max_queued_bytes: usize) -> Socket;
    #[wasm_bindgen(method)]
    pub(super) fn send(this: &Socket, frame: &[u8]);
    #[wasm_bindgen(method)]
    pub(super) fn take(this: &Socket) -> Option<Vec<u8>>;
    #[wasm_bindgen(method)]
    pub(super) fn close(this: &Socket);
    #[wasm_bindgen(method, getter, js_name = hasOpened)]
    pub(super) fn has_opened(this: &Socket) -> bool;
    #[wasm_bindgen(method, getter)]
    pub(super) fn farewell(this: &Socket) -> Option<String>;
}

#[wasm_bindgen(raw_module = "./typing.js")]
extern "C" {
    #[wasm_bindgen(js_name = setTyping)]
    pub(super) fn set_typing(is_typing: bool, x: f32, y: f32, fields: &[f32]);
    #[wasm_bindgen(js_name = takeTyped)]
    pub(super) fn take_typed() -> Option<String>;
}

#[wasm_bindgen(raw_module = "./saves.js")]
extern "C" {
    #[wasm_bindgen(js_name = storedSave)]
    pub(super) fn stored_save() -> Option<Vec<u8>>;
    #[wasm_bindgen(js_name = storeSave)]
    pub(super) fn store_save(bytes: Vec<u8>);
    #[wasm_bindgen(js_name = refuseSave)]
    pub(super) fn refuse_save(why: &str);
    #[wasm_bindgen(js_name = showSaves)]
    pub(super) fn show_saves();

    #[wasm_bindgen(js_name = connectSaves)]
    pub(super) fn connect_saves(check: JsValue, restart: JsValue, flush: JsValue);
}
