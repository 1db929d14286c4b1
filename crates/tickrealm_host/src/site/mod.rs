//! The web site on a host's ports: the page, the client and the games' media.
//!
//! No request names a path on disk but a file of the client. Media comes from memory, by its hash.

mod client_folder;
mod description;
mod published;

use std::{path::PathBuf, sync::Arc};

use axum::{
    Router,
    body::{Body, Bytes},
    extract::{Path, Request, State},
    http::{
        HeaderValue, StatusCode,
        header::{
            CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY,
            X_CONTENT_TYPE_OPTIONS,
        },
    },
    middleware::map_response,
    response::{IntoResponse, Response},
    routing::get,
};
use tower_http::{compression::CompressionLayer, services::ServeFile};

pub(crate) use self::published::{PublicWorld, Published};
pub use self::{
    client_folder::ClientFolder,
    description::{SiteDescription, SiteFile},
};
use crate::{Shared, Worlds};

/// For a file whose address changes with its contents.
const IMMUTABLE: &str = "public, max-age=31536000, immutable";

#[derive(Clone)]
struct Sources {
    client: Option<PathBuf>,
    worlds: Arc<Published>,
}

impl Sources {
    /// A folder that is not a client's may have files that are not for the public.
    fn has_client(&self) -> bool {
        self.client.as_deref().and_then(ClientFolder::open).is_some()
    }
}

type Site = State<Sources>;

/// `origins` are the other sites that may show the page in a frame.
pub(crate) fn router(shared: &Arc<Shared>, origins: &[String]) -> Router {
    let policy = security_policy(origins, shared.options.public_address.is_some());
    let add_headers = move |mut response: Response| {
        let headers = response.headers_mut();
        headers.insert(CONTENT_SECURITY_POLICY, policy.clone());
        headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
        headers.insert(REFERRER_POLICY, HeaderValue::from_static("same-origin"));
        headers.entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-cache"));
        std::future::ready(response)
    };
    let host = Arc::downgrade(shared);
    Router::new()
        .route("/", get(page).options(async || ()))
        .route("/index.html", get(page))
        .route("/health", get(async || "OK\n"))
        .route("/ready", get(async move || readiness(host.upgrade().map(Worlds::new))))
        .route("/icon.svg", get(icon))
        .route("/media/{name}", get(media))
        .route("/{name}", get(description))
        .fallback(async || not_found())
        .layer(CompressionLayer::new())
        // These are compressed when they are built.
        .route("/client/{version}/{name}", get(versioned_file))
        .layer(map_response(add_headers))
        .with_state(Sources {
            client: shared.options.web_client.clone(),
            worlds: shared.published.clone(),
        })
}

/// A server that shares its database may send a player on to another.
fn security_policy(origins: &[String], has_peers: bool) -> HeaderValue {
    let is_plain =
        |it: &&str| it.bytes().all(|it| it.is_ascii_alphanumeric() || b":/.-[]".contains(&it));
    let framers: Vec<_> =
        origins.iter().map(|it| it.trim_end_matches('/')).filter(is_plain).collect();
    let policy = format!(
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self' blob:; \
         font-src 'self'; manifest-src 'self'; worker-src 'self'; connect-src 'self'{}; base-uri 'none'; \
         form-action 'none'; frame-ancestors 'self' {}",
        if has_peers { " wss:" } else { "" },
        framers.join(" ")
    );
    policy.trim_end().try_into().expect("it is plain ASCII")
}

fn readiness(worlds: Option<Worlds>) -> (StatusCode, &'static str) {
    match worlds.is_some_and(|it| it.health().iter().any(|it| it.is_ready)) {
        true => (StatusCode::OK, "Ready\n"),
        false => (
            StatusCode::SERVICE_UNAVAILABLE,
            "No world is ticking and being saved on this server.\n",
        ),
    }
}

fn not_found() -> Response {
    (StatusCode::NOT_FOUND, "There is no such file.\n").into_response()
}

async fn page(site: Site, request: Request) -> Response {
    if site.has_client() {
        return client_file(site, "index.html".into(), request).await;
    }
    ([(CONTENT_TYPE, "text/html; charset=utf-8")], include_str!("no_client.html")).into_response()
}

async fn icon(site: Site, request: Request) -> Response {
    if site.has_client() {
        client_file(site, "icon.svg".into(), request).await
    } else {
        not_found()
    }
}

async fn client_file(site: Site, path: PathBuf, request: Request) -> Response {
    let Some(folder) = &site.client else { return not_found() };
    let mut file = ServeFile::new(folder.join(path)).precompressed_br().precompressed_gzip();
    match file.try_call(request).await {
        Ok(response) if response.status() != StatusCode::NOT_FOUND => response.map(Body::new),
        _ => not_found(),
    }
}

async fn versioned_file(
    site: Site,
    Path((version, name)): Path<(String, String)>,
    request: Request,
) -> Response {
    let is_name = name.split_once('.').is_some_and(|(stem, extension)| {
        stem.bytes().all(|it| it.is_ascii_lowercase() || it == b'_')
            && ["js", "wasm", "css", "svg"].contains(&extension)
    });
    if !ClientFolder::is_hash(&version) || !is_name {
        return not_found();
    }
    let mut response =
        client_file(site, ["client", &version, &name].iter().collect(), request).await;
    if response.status() != StatusCode::NOT_FOUND {
        response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static(IMMUTABLE));
    }
    response
}

async fn description(site: Site, Path(name): Path<String>) -> Response {
    let Some(world) = site.worlds.first() else {
        return (StatusCode::SERVICE_UNAVAILABLE, "No world is open on this server.\n")
            .into_response();
    };
    match world.files().iter().find(|it| it.0 == name) {
        Some(SiteFile(_, kind, text)) => ([(CONTENT_TYPE, *kind)], text.clone()).into_response(),
        None => not_found(),
    }
}

async fn media(site: Site, Path(name): Path<String>) -> Response {
    let Some((path, contents)) = site.worlds.media(&name) else {
        return not_found();
    };
    // No other type is named, so that a browser never takes a game's file for a page or a script.
    let kind = match path.rsplit('.').next().map(str::to_ascii_lowercase).as_deref() {
        Some("png") => "image/png",
        Some("jpg" | "jpeg") => "image/jpeg",
        _ => "application/octet-stream",
    };
    ([(CONTENT_TYPE, kind), (CACHE_CONTROL, IMMUTABLE)], Bytes::from_owner(contents))
        .into_response()
}
