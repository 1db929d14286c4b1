//! The console's pages. Each shows what an operation finds, with forms for those that may follow.

use axum::{http::StatusCode, response::Response};
use maud::{Markup, html};
use tickrealm_store::StaffRole;

use super::{
    Fields,
    forms::{Forms, choice, field, hidden, reason, required, search},
    layout::{self, table, tables},
    plot::plot,
    session::Session,
};
use crate::{
    AdminError, Result, Staff,
    operations::*,
    table::{Table, page_address},
};

/// The pages that can be had as CSV. Each has the name of its operation.
pub(super) const LISTS: [&str; 5] = ["history", "players", "reports", "actions", "trends"];
const TIME_HINT: &str = "2h, or 2027-01-31 18:30";

struct Page<'a> {
    staff: Staff<'a>,
    session: &'a Session,
    query: &'a Fields,
}

pub(super) fn show(
    name: &str,
    staff: Staff,
    session: &Session,
    query: &Fields,
) -> Result<Response> {
    let mut page = Page { staff, session, query };
    let (title, body) = match name {
        "overview" => ("Overview", page.overview()?),
        "players" => ("Players", page.players()?),
        "player" => ("Player", page.player()?),
        "mend" => ("Mend", page.mend()?),
        "rollback" => ("Roll back", page.preview::<RollBack>("rollback", "Roll back")?),
        "undo" => ("Undo", page.preview::<Undo>("undo", "Undo")?),
        "history" => ("History", page.history()?),
        "reports" => ("Reports", page.reports()?),
        "report" => ("Report", page.report()?),
        "actions" => ("Actions", page.actions()?),
        "backups" => ("Backups", page.backups()?),
        "server" => ("Server", page.server()?),
        _ => {
            return Ok(layout::problem(
                StatusCode::NOT_FOUND,
                Some(session),
                "There is no such page.",
            ));
        }
    };
    Ok(layout::page(StatusCode::OK, Some(session), title, html! { (page.last_action()?) (body) }))
}

/// Shows the `preview` that a form has led to, and lets it be sent again with the preview's `code`.
pub(super) fn confirmation(
    forms: &Forms,
    operation: &str,
    sent: &Fields,
    code: &str,
    preview: &[Table],
) -> Response {
    let kept = sent.0.iter().filter(|it| !["id", "signature", "back", "confirm"].contains(&&*it.0));
    let fields =
        html! { @for (name, value) in kept { (hidden(name, value)) } (hidden("confirm", code)) };
    let body = html! { (tables(preview)) (forms.open(operation, "Confirm", fields)) };
    layout::page(StatusCode::OK, Some(forms.session), "Confirm", body)
}

impl<'a> Page<'a> {
    fn run<O: Operation>(&mut self) -> Result<O::Output> {
        self.staff.run(from_fields::<O>(&self.query.0)?)
    }

    fn forms(&self, page: &str, query: &[(&str, &str)]) -> Forms<'a> {
        Forms { session: self.session, back: page_address(page, query) }
    }

    fn needs(&self, role: StaffRole) -> Result {
        (self.session.role >= role)
            .then_some(())
            .ok_or_else(|| AdminError::Forbidden(format!("that needs the role `{}`", role.name())))
    }

    /// The address of `page` with this one's query, and `changes` to that.
    fn varied(&self, page: &str, changes: &[(&str, &str)]) -> String {
        let kept = self
            .query
            .0
            .iter()
            .filter(|it| it.0 != "done" && changes.iter().all(|change| change.0 != it.0));
        page_address(
            page,
            &kept.map(|it| (&*it.0, &*it.1)).chain(changes.iter().copied()).collect::<Vec<_>>(),
        )
    }

    /// The links under a list.
    fn more(&self, page: &str, next: Option<&str>) -> Markup {
        html! {
            p.links {
                @if let Some(next) = next { a href=(self.varied(page, &[("until", next)])) { "Older" } }
                a href=(self.varied(page, &[("format", "csv"), ("limit", "10000")])) { "Download as CSV" }
            }
        }
    }

    /// The words come from the database, so that a link cannot put any on the page.
    fn last_action(&mut self) -> Result<Markup> {
        let id = Some(self.query.get("done"))
            .filter(|it| !it.is_empty() && it.bytes().all(|it| it.is_ascii_hexdigit()));
        let action = id
            .map(|it| self.staff.store.find_action(it))
            .transpose()?
            .flatten()
            .filter(|it| it.succeeded == Some(true));
        Ok(html! {
            @if let Some(action) = action {
                p.done role="status" {
                    @if action.undo.is_some() {
                        "Done: " (action.what) ". " a href=(page_address("undo", &[("action", &action.id)])) { "Undo" }
                    } @else {
                        (action.outcome.unwrap_or_default())
                    }
                }
            }
        })
    }

    fn overview(&mut self) -> Result<Markup> {
        let (status, series) = (self.run::<Status>()?, self.run::<Trends>()?);
        let shown =
            Some(self.query.get("over")).filter(|it| !it.is_empty()).unwrap_or(DEFAULT_SPAN);
        Ok(html! {
            (tables(&status.tables()))
            section {
                h2 { "Over time" }
                p.links {
                    @for (span, label) in [("2h", "2 hours"), ("1d", "A day"), ("7d", "A week"), ("30d", "30 days")] {
                        a href=(page_address("overview", &[("over", span)])) aria-current=[(span == shown).then_some("true")] { (label) }
                    }
                    a href=(self.varied("trends", &[("format", "csv")])) { "Download as CSV" }
                }
                div.plots {
                    (plot("Players", &series, &[("players", |it| it.players as f64)]))
                    (plot("Tick time in ms", &series, &[("tick", |it| it.tick_milliseconds)]))
                    (plot("Money", &series, &[("created", |it| it.money_created as f64), ("destroyed", |it| it.money_destroyed as f64)]))
                }
            }
            (table(&series.table_of_money()))
        })
    }

    fn players(&mut self) -> Result<Markup> {
        Ok(html! {
            (search("players", "Find", field("Name", "find", self.query.get("find"), "Any part of it")))
            (tables(&self.run::<Players>()?.tables()))
            (self.more("players", None))
        })
    }

    fn player(&mut self) -> Result<Markup> {
        let found = self.run::<Inspect>()?;
        let (all, name, world) = (found.tables(), &*found.account.name, self.query.get("world"));
        let about = [("player", name), ("world", world)];
        let (forms, who, role) =
            (self.forms("player", &about), hidden("player", name), self.session.role);
        let roles = ["none", "moderator", "support", "operator"].map(|it| (it, it));
        let worlds = self.staff.store.worlds()?;
        let others = worlds.iter().filter(|it| worlds.iter().any(|other| other.realm != it.realm));
        Ok(html! {
            (table(&all[0]))
            p.links {
                a.button href=(page_address("history", &about[..1])) { "History of items" }
                @if role >= StaffRole::Support && found.character.is_some() { a.button href=(page_address("mend", &about)) { "Mend" } }
                @for world in others { a href=(page_address("player", &[about[0], ("world", &world.name)])) { "In " (world.name) } }
            }
            (forms.moderation(name))
            @if role >= StaffRole::Operator {
                (forms.folded("role", "Set the role", html! { (who) (choice("Role", "role", roles, found.account.role.map_or("none", StaffRole::name))) }))
                (forms.folded("export", "Export the account's data", who.clone()))
                (self.forms("players", &[]).folded("erase", "Erase the account for good", html! { (who) (required("Its name, to confirm", "confirm", "", "")) }))
            }
            (tables(&all[1..]))
        })
    }

    fn mend(&mut self) -> Result<Markup> {
        self.needs(StaffRole::Support)?;
        let (found, query) = (self.run::<Inspect>()?, self.query);
        let (name, world) = (&*found.account.name, query.get("world"));
        let (forms, who) = (
            self.forms("player", &[("player", name), ("world", world)]),
            html! { (hidden("player", name)) (hidden("world", world)) },
        );
        let items = html! {
            (who)
            (required("Item", "item", query.get("item"), "Its id"))
            (field("Count", "count", query.get("count"), "1"))
            (field("Data", "data", query.get("data"), "Only if it is one of a kind"))
            (reason())
        };
        let times: Vec<_> = found.snapshots.iter().map(ToString::to_string).collect();
        Ok(html! {
            h1 { "Mend " a href=(forms.back) { (name) } }
            section { h2 { "Give items" } (forms.open("give", "Give", items.clone())) }
            section { h2 { "Take items" } (forms.open("take", "Take", items)) }
            section {
                h2 { "Roll back" }
                @if !query.get("to").is_empty() {
                    p { a.button href=(self.varied("rollback", &[])) { "Preview going back to before that move" } }
                }
                (search("rollback", "Preview", html! { (who) (choice("To a snapshot", "to", times.iter().map(|it| (&**it, &**it)), "")) }))
            }
            section {
                h2 { "Change its state" }
                @for (key, value) in found.character.iter().flat_map(|it| &it.state) {
                    details {
                        summary { (key) }
                        (forms.open("set", "Set", html! { (who) (hidden("key", key)) label.wide { "Value" textarea name="value" rows="3" { (value) } } (reason()) }))
                    }
                }
            }
        })
    }

    fn preview<O: Operation<Output = Outcome>>(
        &mut self,
        operation: &str,
        button: &str,
    ) -> Result<Markup> {
        let outcome = self.run::<O>()?;
        let Outcome::Preview(preview) = &outcome else { return Ok(tables(&outcome.tables())) };
        let fields = html! {
            @for name in ["player", "world", "to", "action"] { (hidden(name, self.query.get(name))) }
            (hidden("confirm", &preview.confirm)) (reason())
        };
        let forms = self
            .forms("player", &[("player", &preview.player), ("world", self.query.get("world"))]);
        Ok(html! { (tables(&outcome.tables())) (forms.open(operation, button, fields)) })
    }

    fn history(&mut self) -> Result<Markup> {
        let (found, query) = (self.run::<SearchHistory>()?, self.query);
        let fields = html! {
            (field("Player", "player", query.get("player"), ""))
            (field("Item", "item", query.get("item"), "Its id"))
            (field("Since", "since", query.get("since"), TIME_HINT))
            (field("Until", "until", query.get("until"), TIME_HINT))
        };
        Ok(
            html! { (search("history", "Search", fields)) (tables(&found.tables())) (self.more("history", found.next.as_deref())) },
        )
    }

    fn reports(&mut self) -> Result<Markup> {
        Ok(html! {
            p.links { a href="/admin/reports" { "Open" } a href="/admin/reports?closed=true" { "Closed" } }
            (tables(&self.run::<Reports>()?.tables()))
            (self.more("reports", None))
        })
    }

    fn report(&mut self) -> Result<Markup> {
        let found = self.run::<ShowReport>()?;
        let report = &found.report;
        Ok(html! {
            (tables(&found.tables()))
            @if let Some(accused) = &report.accused {
                section { h2 { "Deal with " (accused) } (self.forms("report", &[("report", &report.id)]).moderation(accused)) }
            }
            @if report.closed_by.is_none() {
                (self.forms("reports", &[]).open("close", "Close the report", html! { (hidden("report", &report.id)) (reason()) }))
            }
        })
    }

    fn actions(&mut self) -> Result<Markup> {
        let found = self.run::<Actions>()?;
        Ok(html! {
            (search("actions", "Search", field("Player", "player", self.query.get("player"), "")))
            (tables(&found.tables()))
            (self.more("actions", found.next.as_deref()))
        })
    }

    fn backups(&mut self) -> Result<Markup> {
        Ok(html! {
            (tables(&self.run::<Backups>()?.tables()))
            (self.forms("backups", &[]).open("back-up", "Back up now", html! {}))
            p.faint { "To go back to one, stop the server and run " code { "tickrealm restore FILE" } "." }
        })
    }

    fn server(&mut self) -> Result<Markup> {
        self.needs(StaffRole::Support)?;
        let (forms, why) = (self.forms("server", &[]), field("Reason", "reason", "", "Optional"));
        let spans = [
            ("10s", "10 seconds"),
            ("1m", "A minute"),
            ("5m", "5 minutes"),
            ("30m", "30 minutes"),
            ("cancel", "Call it off"),
        ];
        Ok(html! {
            (tables(&self.run::<Status>()?.tables()[1..]))
            section { h2 { "Tell everyone" } (forms.open("announce", "Announce", html! { (required("Text", "text", "", "")) (why) })) }
            @if self.session.role >= StaffRole::Operator {
                section { h2 { "Restart" } (forms.open("restart", "Set the countdown", html! { (choice("In", "after", spans, "5m")) (why) })) }
            }
        })
    }
}
