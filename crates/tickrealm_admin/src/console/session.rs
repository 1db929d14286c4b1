//! Who is logged in. The role is read again for each request, so taking it away works at once.

use std::{sync::Arc, time::Duration};

use axum::{
    Extension, Form,
    extract::State,
    http::{
        HeaderMap, StatusCode,
        header::{COOKIE, SET_COOKIE},
    },
    response::{IntoResponse, Redirect, Response},
};
use bevy::log::info;
use sha2::{Digest, Sha256};
use tickrealm_net::socket::Caller;
use tickrealm_online::{Secret, wire::hexadecimal};
use tickrealm_store::{StaffRole, Store};

use super::{Console, Fields, foreign, layout::login_page, not_private};
use crate::{Result, Staff};

const COOKIE_NAME: &str = "tickrealm_staff";
const LIFETIME: Duration = Duration::from_hours(12);

pub(super) struct Session {
    token: Secret,
    pub(super) name: String,
    pub(super) role: StaffRole,
}

/// No hash of a game's token has the prefix, so neither kind of token works as the other.
fn stored_form(token: &Secret) -> String {
    format!("console {}", hexadecimal(&Sha256::digest(token.reveal())))
}

pub(super) fn token_in(headers: &HeaderMap) -> Option<Secret> {
    let mut cookies = headers
        .get_all(COOKIE)
        .iter()
        .filter_map(|it| it.to_str().ok())
        .flat_map(|it| it.split(';'));
    cookies.find_map(|it| it.trim().strip_prefix(COOKIE_NAME)?.strip_prefix('=')).map(Secret::from)
}

fn with_cookie(value: &str, lifetime: Duration, is_secure: bool) -> Response {
    let secure = if is_secure { "; Secure" } else { "" };
    let cookie = format!(
        "{COOKIE_NAME}={value}; Path=/admin; Max-Age={}; HttpOnly; SameSite=Strict{secure}",
        lifetime.as_secs()
    );
    ([(SET_COOKIE, cookie)], Redirect::to("/admin/overview")).into_response()
}

impl Session {
    pub(super) fn find(store: &mut Store, token: Secret) -> Result<Option<(Self, Staff<'_>)>> {
        let staff = store
            .account_by_token(&stored_form(&token))?
            .and_then(|account| Staff::of(store, &account).ok());
        Ok(staff.map(|staff| (Self { token, name: staff.name.clone(), role: staff.role }, staff)))
    }

    /// Shows that the form with this id was made for this session.
    pub(super) fn sign(&self, id: &str) -> String {
        hexadecimal(&Sha256::digest(Sha256::digest(format!("{} {id}", self.token.reveal()))))
    }

    pub(super) fn has_signed(&self, id: &str, signature: &str) -> bool {
        // Comparing hashes tells nothing by the time that it takes.
        Sha256::digest(self.sign(id)) == Sha256::digest(signature)
    }

    pub(super) fn log_out(&self, store: &mut Store) -> Result<Response> {
        store.revoke_token(&stored_form(&self.token))?;
        Ok(with_cookie("", Duration::ZERO, false))
    }
}

pub(super) async fn log_in(
    State(console): State<Arc<Console>>,
    Extension(caller): Extension<Option<Caller>>,
    Form(form): Form<Fields>,
) -> Response {
    let caller = match caller {
        None => return not_private(),
        Some(caller) if !caller.is_from_own_page => return foreign(),
        Some(caller) => caller,
    };
    let passwords = console.passwords.clone();
    let attempt = move |store: &mut Store| {
        let account = passwords
            .check(store, form.get("name").trim(), &form.get("password").into(), caller.network)
            .map_err(|it| it.reason)?;
        Staff::of(store, &account)
            .map_err(|_| "That account has no role that may use the console.".to_owned())?;
        let token = Secret::random();
        match store.add_token(&account, &stored_form(&token), LIFETIME) {
            Ok(true) => {
                info!(name = account.name, network = %caller.network, "logged in to the console")
            }
            _ => return Err("That did not work. Please try again.".to_owned()),
        }
        Ok(with_cookie(token.reveal(), LIFETIME, caller.is_secure))
    };
    let refuse = move |reason: String| {
        info!(network = %caller.network, reason, "console login refused");
        login_page(StatusCode::UNAUTHORIZED, Some(&reason))
    };
    console.logins.run(move |store| attempt(store).unwrap_or_else(refuse)).await
}
