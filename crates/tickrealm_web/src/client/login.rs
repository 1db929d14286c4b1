//! Takes logins from the page's form, and tells the page how the connection is doing.

use std::time::Duration;

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm::{net::AfterDisconnect, prelude::*, presentation::TitleScene};

use super::{page, spec};

/// What the player has asked for on the page.
#[derive(Deserialize)]
#[serde(tag = "type")]
enum Request {
    LogIn { name: String, credentials: Credentials, world: Option<String> },
    Cancel,
    Language { tag: Option<String> },
}

pub(super) fn plugin(app: &mut App) {
    app.declare_system(
        spec(Phase::Input, "web.take_requests", "Takes what the page's form has sent."),
        take_requests,
    )
    .declare_system(
        spec(Phase::PostRender, "web.show_state", "Tells the page what to show."),
        show_state,
    );
}

fn take_requests(world: &mut World) {
    while let Some(request) = page::take_request() {
        match (serde_json::from_str(&request), world.get_resource::<Server>().cloned()) {
            (Ok(Request::LogIn { name, credentials, world: chosen }), Some(server)) => {
                let login = Login::new(server, name, credentials).in_world(chosen);
                world.insert_resource(login);
            }
            (Ok(Request::Cancel), _) => {
                world.remove_resource::<Login>();
                ServerLink::leave(world);
            }
            (Ok(Request::Language { tag }), _) => {
                world.resource_mut::<InterfacePreferences>().language = tag;
            }
            _ => error!("the page has sent a request that cannot be read"),
        }
    }
}

#[derive(Default)]
struct Shown {
    state: (&'static str, String),
    /// The token and the world that the page has been given to keep.
    session: Option<(Secret, Option<String>)>,
    /// Whether the current login has got into the world.
    has_played: bool,
    has_scene: bool,
}

fn show_state(
    login: Option<ResMut<Login>>,
    (status, catalog): (Res<ConnectionStatus>, Res<Catalog>),
    preferences: Res<InterfacePreferences>,
    (scene, loading): (Option<Res<TitleScene>>, Res<Loading>),
    mut shown: Local<Shown>,
) {
    let has_scene = scene.is_some() && loading.progress().is_none();
    if std::mem::replace(&mut shown.has_scene, has_scene) != has_scene {
        page::show_scene(has_scene);
    }
    if preferences.is_changed() {
        page::choose_language(preferences.language.as_deref());
    }
    let reason = |farewell: Option<&Farewell>| {
        farewell.map(|it| catalog.tr(it.phrase())).unwrap_or_default()
    };
    let state = match (login, &*status) {
        (Some(login), _) if login.is_logging_out() => {
            if shown.session.take().is_some() {
                page::forget_session();
            }
            ("leaving", String::new())
        }
        (Some(mut login), status) => {
            let session = login.token().map(|it| (it.clone(), login.world().map(str::to_owned)));
            if let Some((token, world)) = session.as_ref().filter(|_| session != shown.session) {
                page::keep_session(login.name(), token.reveal(), world.as_deref());
                shown.session = session;
            }
            if login.token().is_some() {
                // A phone may sleep for hours.
                login.set_retry_for(Duration::MAX);
            }
            shown.has_played |= *status == ConnectionStatus::Playing;
            let progress = login.progress().map(|it| catalog.tr(it)).unwrap_or_default();
            match status {
                ConnectionStatus::Playing => ("playing", String::new()),
                _ if shown.has_played => ("reconnecting", progress),
                _ => ("entering", progress),
            }
        }
        (None, status) => {
            let farewell = if let ConnectionStatus::Closed(it) = status { Some(it) } else { None };
            // A token that never got in has expired. One that did may be in use by the tab that has taken over.
            let is_refused = farewell.is_some_and(|it| it.then == AfterDisconnect::Stop);
            if shown.session.take().is_some() && !shown.has_played && is_refused {
                page::forget_session();
            }
            shown.has_played = false;
            ("login", reason(farewell))
        }
    };
    if shown.state != state {
        page::show_state(state.0, &state.1);
        shown.state = state;
    }
}
