//! The web console. Its pages are plain HTML with no script, made on threads of their own.

mod forms;
mod layout;
mod pages;
mod plot;
mod session;
mod workers;

use std::sync::Arc;

use axum::{
    Extension, Form, Router,
    extract::{DefaultBodyLimit, Path, Query, State},
    http::{
        HeaderMap, HeaderValue, StatusCode,
        header::{
            CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE,
            REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
        },
    },
    middleware::map_response,
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};
use tickrealm_host::PasswordChecker;
use tickrealm_net::socket::Caller;
use tickrealm_store::Store;

use self::{forms::Forms, layout::problem, session::Session, workers::Workers};
use crate::{AdminError, AnyOperation, Result, Staff, backups::BackupFolder, table::page_address};

const MAX_FORM_BYTES: usize = 256 << 10;
const POLICY: &str = "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

struct Console {
    pages: Workers,
    /// Apart from the others, so that a flood of guesses holds up nobody who is logged in.
    logins: Workers,
    passwords: PasswordChecker,
    backups: BackupFolder,
}

/// A query or a form.
#[derive(Clone, serde::Deserialize)]
#[serde(transparent)]
struct Fields(Vec<(String, String)>);

impl Fields {
    /// Empty if there is none.
    fn get(&self, name: &str) -> &str {
        self.0.iter().find(|it| it.0 == name).map_or("", |it| &it.1)
    }
}

pub(crate) fn router(store: &Store, passwords: PasswordChecker, backups: &BackupFolder) -> Router {
    let console = Console {
        pages: Workers::start(store, 3),
        logins: Workers::start(store, 1),
        passwords,
        backups: backups.clone(),
    };
    let style = async || ([(CONTENT_TYPE, "text/css; charset=utf-8")], include_str!("console.css"));
    Router::new()
        .route("/admin", get(async || Redirect::to("/admin/overview")))
        .route("/admin/", get(async || Redirect::to("/admin/overview")))
        .route("/admin/console.css", get(style))
        .route("/admin/login", post(session::log_in).get(async || Redirect::to("/admin/overview")))
        .route("/admin/{page}", get(show))
        .route("/admin/do/{operation}", post(act))
        .layer(DefaultBodyLimit::max(MAX_FORM_BYTES))
        .layer(map_response(add_headers))
        .with_state(Arc::new(console))
}

async fn add_headers(mut response: Response) -> Response {
    // With `no-referrer`, a browser would not name the origin of a form.
    let headers = [
        (CONTENT_SECURITY_POLICY, POLICY),
        (CACHE_CONTROL, "no-store"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "same-origin"),
    ];
    response
        .headers_mut()
        .extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

fn not_private() -> Response {
    problem(
        StatusCode::FORBIDDEN,
        None,
        "The console needs https, or the name localhost on the server's own machine.",
    )
}

fn foreign() -> Response {
    problem(
        StatusCode::FORBIDDEN,
        None,
        "That form did not come from this console, so nothing was done.",
    )
}

fn download(name: &str, kind: &'static str, text: String) -> Response {
    (
        [
            (CONTENT_TYPE, kind.to_owned()),
            (CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\"")),
        ],
        text,
    )
        .into_response()
}

impl Console {
    /// Runs `work` for the member of staff who is logged in, or else asks for a login.
    async fn as_staff(
        &self,
        headers: &HeaderMap,
        work: impl FnOnce(Staff, &Session) -> Result<Response> + Send + 'static,
    ) -> Response {
        let (Some(token), backups) = (session::token_in(headers), self.backups.clone()) else {
            return layout::login_page(StatusCode::UNAUTHORIZED, None);
        };
        let job = move |store: &mut Store| {
            let (session, staff) = match Session::find(store, token) {
                Ok(Some(found)) => found,
                Ok(None) => return layout::login_page(StatusCode::UNAUTHORIZED, None),
                Err(_) => {
                    return problem(
                        StatusCode::SERVICE_UNAVAILABLE,
                        None,
                        "The database does not answer.",
                    );
                }
            };
            work(Staff::with_backups(staff, Some(backups.0)), &session).unwrap_or_else(|error| {
                let status = if matches!(error, AdminError::Forbidden(_)) {
                    StatusCode::FORBIDDEN
                } else {
                    StatusCode::UNPROCESSABLE_ENTITY
                };
                problem(status, Some(&session), &layout::sentence(&error))
            })
        };
        self.pages.run(job).await
    }
}

async fn show(
    State(console): State<Arc<Console>>,
    Extension(caller): Extension<Option<Caller>>,
    Path(page): Path<String>,
    headers: HeaderMap,
    Query(query): Query<Fields>,
) -> Response {
    if caller.is_none() {
        return not_private();
    }
    let work = move |mut staff: Staff, session: &Session| {
        staff.action_id = None;
        if query.get("format") == "csv" && pages::LISTS.contains(&&*page) {
            let table = AnyOperation::from_fields(&page, &query.0)?.run(&mut staff)?.csv();
            // The mark tells a spreadsheet that it is UTF-8.
            return Ok(download(
                &format!("{page}.csv"),
                "text/csv; charset=utf-8",
                format!("\u{FEFF}{table}"),
            ));
        }
        pages::show(&page, staff, session, &query)
    };
    console.as_staff(&headers, work).await
}

async fn act(
    State(console): State<Arc<Console>>,
    Extension(caller): Extension<Option<Caller>>,
    Path(operation): Path<String>,
    headers: HeaderMap,
    Form(form): Form<Fields>,
) -> Response {
    match caller {
        None => return not_private(),
        Some(caller) if !caller.is_from_own_page => return foreign(),
        Some(_) => {}
    }
    let work = move |staff: Staff, session: &Session| {
        let (mut staff, id) = (staff.because(Some(form.get("reason")))?, form.get("id"));
        if !session.has_signed(id, form.get("signature")) {
            return Ok(foreign());
        } else if operation == "log-out" {
            return session.log_out(staff.store);
        }
        staff.action_id = Some(id.to_owned());
        let answer = AnyOperation::from_fields(&operation, &form.0)?.run(&mut staff)?;
        if operation == "export" {
            return Ok(download(
                "account.json",
                "application/json",
                format!("{:#}\n", answer.json),
            ));
        }
        let back = Some(form.get("back"))
            .filter(|it| it.starts_with("/admin/") && it.bytes().all(|it| it.is_ascii_graphic()));
        let back = back.map_or_else(|| page_address("overview", &[]), str::to_owned);
        if let Some(code) = answer.json["confirm"].as_str() {
            let forms = Forms { session, back };
            return Ok(pages::confirmation(&forms, &operation, &form, code, &answer.tables));
        }
        Ok(Redirect::to(&format!("{back}&done={}", answer.action.unwrap_or_default()))
            .into_response())
    };
    console.as_staff(&headers, work).await
}
