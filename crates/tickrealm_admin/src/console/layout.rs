//! The frame of every page, and tables in HTML.

use axum::{
    http::StatusCode,
    response::{Html, IntoResponse, Response},
};
use maud::{DOCTYPE, Markup, html};
use tickrealm_store::StaffRole;

use super::{forms::signed, session::Session};
use crate::table::{Cell, Table};

const MENU: [(&str, &str, StaffRole); 7] = [
    ("overview", "Overview", StaffRole::Moderator),
    ("players", "Players", StaffRole::Moderator),
    ("history", "History", StaffRole::Moderator),
    ("reports", "Reports", StaffRole::Moderator),
    ("actions", "Actions", StaffRole::Moderator),
    ("backups", "Backups", StaffRole::Operator),
    ("server", "Server", StaffRole::Support),
];

pub(super) fn page(
    status: StatusCode,
    session: Option<&Session>,
    title: &str,
    body: Markup,
) -> Response {
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Console" }
                link rel="stylesheet" href="/admin/console.css";
                link rel="icon" href="data:,";
            }
            body {
                @if let Some(session) = session {
                    header {
                        nav {
                            @for (path, label, _) in MENU.iter().filter(|it| it.2 <= session.role) {
                                a href={ "/admin/" (path) } aria-current=[(*label == title).then_some("page")] { (label) }
                            }
                        }
                        form method="post" action="/admin/do/log-out" {
                            (signed(session))
                            span { (session.name) ", " (session.role.name()) }
                            button.quiet { "Log out" }
                        }
                    }
                }
                main { (body) }
            }
        }
    };
    (status, Html(document.into_string())).into_response()
}

/// An error as a sentence.
pub(super) fn sentence(error: &impl ToString) -> String {
    let mut text = error.to_string();
    text.get_mut(..1).map(str::make_ascii_uppercase);
    if text.ends_with(['.', '?']) { text } else { text + "." }
}

pub(super) fn problem(status: StatusCode, session: Option<&Session>, text: &str) -> Response {
    let body = html! {
        p.problem role="alert" { (text) }
        p { "Go back to change it, or to the " a href="/admin/overview" { "overview" } "." }
    };
    page(status, session, "Not done", body)
}

pub(super) fn login_page(status: StatusCode, complaint: Option<&str>) -> Response {
    let body = html! {
        form.login method="post" action="/admin/login" {
            h1 { "Console" }
            @if let Some(complaint) = complaint { p.problem role="alert" { (complaint) } }
            label { "Name" input name="name" autocomplete="username" autocapitalize="off" required autofocus; }
            label { "Password" input name="password" type="password" autocomplete="current-password" required; }
            button { "Log in" }
        }
    };
    page(status, None, "Log in", body)
}

fn cell(cell: &Cell) -> Markup {
    html! {
        @match &cell.link {
            Some(link) => a href=(link) .button[cell.is_button] { (cell.text) },
            None if cell.is_alarming => strong.alarm { (cell.text) },
            None => (cell.text),
        }
    }
}

pub(super) fn table(table: &Table) -> Markup {
    html! {
        section {
            h2 { (table.title) }
            @if table.head.is_empty() {
                dl { @for row in &table.rows { dt { (row[0].text) } dd { (cell(&row[1])) } } }
            } @else if table.rows.is_empty() {
                p.faint { "None." }
            } @else {
                table {
                    thead { tr { @for label in table.head { th { (label) } } th {} } }
                    tbody {
                        @for row in &table.rows {
                            tr { @for (at, it) in row.iter().enumerate() { td data-label=[table.head.get(at)] { (cell(it)) } } }
                        }
                    }
                }
            }
        }
    }
}

pub(super) fn tables(all: &[Table]) -> Markup {
    html! { @for it in all { (table(it)) } }
}
