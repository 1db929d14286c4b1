//! Who may use the console. `tests/web` tries its pages in a browser.

use super::{
    manage::{manage, request},
    *,
};

const PAGES: [&str; 8] = [
    "overview",
    "players",
    "player?player=Ada",
    "history",
    "history?format=csv",
    "reports",
    "actions",
    "backups",
];

struct Console {
    home: Home,
    address: String,
    _server: Running,
}

fn status(response: &str) -> &str {
    &response[9..12]
}

fn between<'a>(text: &'a str, start: &str, end: char) -> &'a str {
    text.split(start)
        .nth(1)
        .unwrap_or_else(|| panic!("no {start} in {text}"))
        .split(end)
        .next()
        .unwrap()
}

impl Console {
    /// Boss is an operator, Mo a moderator, and Ada a player.
    fn start(arguments: &[&str]) -> Self {
        let home = village(100);
        ["Boss", "Mo", "Ada"]
            .into_iter()
            .for_each(|it| _ = home.run(&["password", it, "--create"]));
        home.run(&["operator", "Boss"]);
        manage(&home, "role Mo moderator");
        let (_server, address) = home.serve("127.0.0.1:0", &[&["game"], arguments].concat());
        Self { home, address: address.replace("wss://", "http://"), _server }
    }

    fn get(&self, page: &str, cookie: &str) -> String {
        request(&self.address, &format!("GET /admin/{page} HTTP/1.1\r\nCookie: {cookie}"), "")
    }

    fn post_with(&self, path: &str, headers: &str, form: &str) -> String {
        request(
            &self.address,
            &format!(
                "POST /admin/{path} HTTP/1.1\r\nContent-Type: application/x-www-form-urlencoded\r\n{headers}"
            ),
            form,
        )
    }

    fn post(&self, path: &str, cookie: &str, form: &str) -> String {
        self.post_with(path, &format!("Origin: {}\r\nCookie: {cookie}", self.address), form)
    }

    fn try_login(&self, name: &str, password: &str) -> String {
        self.post("login", "", &format!("name={name}&password={}", password.replace(' ', "+")))
    }

    fn log_in(&self, name: &str) -> String {
        between(&self.try_login(name, PASSWORD), "set-cookie: ", ';').to_owned()
    }

    /// `fields`, as one of the session's own forms would send them.
    fn form(&self, cookie: &str, fields: &str) -> String {
        let page = self.get("players", cookie);
        let [id, signature] =
            ["id", "signature"].map(|it| between(&page, &format!("name=\"{it}\" value=\""), '"'));
        format!("id={id}&signature={signature}&reason=why&{fields}")
    }

    fn is_banned(&self) -> bool {
        manage(&self.home, "player Ada")["account"]["banned_until"].is_string()
    }
}

#[test]
fn nothing_shows_without_the_login_of_a_role_that_allows_it() {
    let console = Console::start(&[]);
    for (page, cookie) in
        PAGES.into_iter().flat_map(|page| ["", "tickrealm_staff=0"].map(|it| (page, it)))
    {
        let response = console.get(page, cookie);
        assert!(
            status(&response) == "401"
                && !response.contains("Ada")
                && !response.contains("Overview"),
            "{response}"
        );
    }
    for (name, password) in
        [("Ada", PASSWORD), ("Boss", "wrong horse"), ("admin", "admin"), ("", "")]
    {
        assert!(!console.try_login(name, password).contains("set-cookie"));
    }
    assert_says(&console.try_login("Boss", PASSWORD), "HttpOnly; SameSite=Strict");
    let [boss, mo] = ["Boss", "Mo"].map(|it| console.log_in(it));
    assert_eq!(PAGES.map(|it| status(&console.get(it, &boss)) == "200"), [true; 8]);
    assert_eq!(
        ["history", "backups", "server", "mend?player=Ada"]
            .map(|it| status(&console.get(it, &mo)).to_owned()),
        ["200", "403", "403", "403"]
    );
    assert_eq!(
        status(&console.post("do/role", &mo, &console.form(&mo, "player=Ada&role=operator"))),
        "403"
    );

    manage(&console.home, "role Mo none");
    assert_eq!(status(&console.get("history", &mo)), "401");
    console.post("do/log-out", &boss, &console.form(&boss, ""));
    assert_eq!(status(&console.get("history", &boss)), "401");
}

#[test]
fn guesses_are_limited() {
    let console = Console::start(&["--limit", "guesses_per_minute=2"]);
    (0..2).for_each(|_| {
        assert_says(&console.try_login("Boss", "wrong horse"), "Wrong name or password.")
    });
    let refusal = console.try_login("Boss", PASSWORD);
    assert!(refusal.contains("Too many wrong logins") && !refusal.contains("set-cookie"));
}

#[test]
fn a_request_from_another_site_changes_nothing() {
    let console = Console::start(&["--origin", "https://friend.test"]);
    let [boss, mo] = ["Boss", "Mo"].map(|it| console.log_in(it));
    let (ban, own) = (console.form(&boss, "player=Ada&length=1h"), &console.address);
    for headers in [
        format!("Cookie: {boss}"),
        format!("Cookie: {boss}\r\nOrigin: https://friend.test"),
        format!("Cookie: {boss}\r\nOrigin: null"),
        format!("Cookie: {boss}\r\nOrigin: {own}\r\nSec-Fetch-Site: cross-site"),
        format!("Cookie: {mo}\r\nOrigin: {own}"),
    ] {
        assert_eq!(status(&console.post_with("do/ban", &headers, &ban)), "403", "{headers}");
    }
    assert_eq!(status(&console.post("do/ban", &boss, "player=Ada&length=1h&reason=why")), "403");
    assert_eq!(status(&console.get(&format!("do/ban?{ban}"), &boss)), "405");
    assert_eq!(status(&console.get(&format!("ban?{ban}&format=csv"), &boss)), "404");
    assert_eq!(
        status(&console.post_with(
            "login",
            "Origin: https://friend.test",
            "name=Boss&password=correct+horse"
        )),
        "403"
    );
    assert!(!console.is_banned());

    assert_says(
        &console.post("do/ban", &boss, &format!("{ban}&back=//elsewhere.test")),
        "location: /admin/overview",
    );
    assert!(console.is_banned());
    assert_says(&console.post("do/ban", &boss, &ban), "sent already");
    assert_says(&console.get("overview", &boss), "frame-ancestors 'none'");
}

#[test]
fn with_no_tls_only_a_local_name_reaches_it_and_it_can_be_switched_off() {
    let console = Console::start(&["--plain"]);
    let response =
        request(&console.address, "GET /admin/overview HTTP/1.1\r\nHost: elsewhere.test", "");
    assert_says(&response, "needs https");
    assert_eq!(status(&Console::start(&["--no-console"]).get("overview", "")), "404");
}

#[test]
fn a_players_text_stays_text_in_pages_and_in_csv() {
    let console = Console::start(&[]);
    let address = console.address.replace("http://", "wss://");
    let [mut ada, mut eve] = ["Ada", "-Eve"].map(|it| Agent::join(&console.home, &address, it));
    let comment = r#"=SUM(1),"<script>x</script>"#;
    eve.next_of("view");
    ada.next(|it| it["entities"].to_string().contains("-Eve"));
    ada.send(json!({"action": "online.report", "args": {"name": "-Eve", "offence": "Spam", "comment": comment}}));
    ada.until_told("Thank you.");
    eventually(|| {
        (manage(&console.home, "reports")["reports"][0]["comment"] == comment).then_some(())
    });

    let mo = console.log_in("Mo");
    let page = console.get("reports", &mo);
    assert!(page.contains("&quot;&lt;script&gt;") && !page.contains("<script"));
    let row = r#""'-Eve","Spam","'=SUM(1),""<script>x</script>""#;
    assert_says(&console.get("reports?format=csv", &mo), row);
    assert_says(&console.home.run(&["manage", "reports", "--csv"]), row);
}
