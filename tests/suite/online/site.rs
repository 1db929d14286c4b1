//! The web page and its files, on the game's own port.

use std::{
    fs,
    io::{Read, Write},
    net::{SocketAddr, TcpStream},
};

use super::*;

const VERSION: &str = "0123456789abcdef";
const PAGE: &str = r#"<script src="client/0123456789abcdef/main.js"></script>"#;
const LOGO: &[u8] = b"not quite a picture, but long enough to be worth compressing";
const THEMED: &str = r#"(settings: (theme: (title: "<b>Mine</b>", logo: "logo.png")))"#;

struct Answer {
    status: u16,
    head: String,
    body: Vec<u8>,
}

fn send(address: SocketAddr, request: &str) -> TcpStream {
    let mut stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    stream
}

fn read_head(stream: &mut TcpStream) -> String {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        stream.read_exact(std::slice::from_mut(head.push_mut(0))).unwrap();
    }
    String::from_utf8(head).unwrap()
}

fn ask(address: SocketAddr, line: &str, headers: &str) -> Answer {
    let mut stream =
        send(address, &format!("{line} HTTP/1.1\r\n{headers}Connection: close\r\n\r\n"));
    let (head, mut body) = (read_head(&mut stream), Vec::new());
    stream.read_to_end(&mut body).unwrap();
    Answer { status: head[9..12].parse().unwrap(), head, body }
}

fn get(served: &Served, path: &str) -> Answer {
    ask(served.address, &format!("GET {path}"), "Host: localhost\r\n")
}

/// A server with a logo, a model and a client, whose folder also holds what must stay private.
fn serve_site(adjust: impl FnOnce(&mut ListenOptions)) -> (Served, TempDir) {
    let folder = TempDir::new().unwrap();
    fs::create_dir_all(folder.path().join("client").join(VERSION)).unwrap();
    let own = |name: &str| format!("client/{VERSION}/{name}");
    for (path, text) in [
        ("index.html".to_owned(), PAGE),
        ("tickrealm.db".to_owned(), "private"),
        ("secret.js".to_owned(), "private"),
        (own("key.pem"), "private"),
        (own("main.js"), "plain"),
        (own("main.js.br"), "packed"),
    ] {
        fs::write(folder.path().join(path), text).unwrap();
    }
    let content = field(THEMED).with_file("logo.png", LOGO).with_file("zeros.bin", [0; 100_000]);
    let game = Game::new(move |app| _ = app.add_plugins(rules(content.clone())));
    let mut options = HostOptions::default();
    options.web_client = Some(folder.path().to_owned());
    (Served::start_with(game, options, "main", adjust), folder)
}

#[test]
fn the_page_comes_with_a_strict_policy_and_its_files_may_be_kept() {
    let (served, _folder) = serve_site(|_| {});
    let page = get(&served, "/");
    assert_eq!((page.status, &page.body[..]), (200, PAGE.as_bytes()));
    for part in
        ["default-src 'none'", "frame-ancestors 'self'", "nosniff", "cache-control: no-cache"]
    {
        assert_says(&page.head, part);
    }
    assert!(!page.head.contains("unsafe-inline") && !page.head.contains("'unsafe-eval"));

    let line = format!("GET /client/{VERSION}/main.js");
    let script = ask(served.address, &line, "Host: localhost\r\nAccept-Encoding: gzip, br\r\n");
    assert_eq!(script.body, b"packed");
    for part in ["content-encoding: br", "immutable", "javascript"] {
        assert_says(&script.head, part);
    }
    assert_eq!(ask(served.address, &line, "Host: localhost\r\n").body, b"plain");
}

#[test]
fn media_is_served_by_its_hash_and_the_theme_as_data() {
    let (served, _folder) = serve_site(|_| {});
    let game: serde_json::Value = serde_json::from_slice(&get(&served, "/game.json").body).unwrap();
    assert_eq!(game["title"], "<b>Mine</b>");
    let logo = get(&served, &format!("/{}", game["logo"].as_str().unwrap()));
    assert_eq!(logo.body, LOGO);
    assert_says(&logo.head, "immutable");

    let line = format!("GET /media/{}", Media::of(&[0; 100_000]).file_name());
    let zeros = ask(served.address, &line, "Host: localhost\r\nAccept-Encoding: gzip\r\n");
    assert_says(&zeros.head, "content-encoding: gzip");
    assert!(zeros.status == 200 && zeros.body.len() < 2_000);
    assert_says(get(&served, "/manifest.webmanifest").head, "application/manifest+json");
}

#[test]
fn nothing_else_can_be_fetched() {
    let (served, _folder) = serve_site(|_| {});
    let secret_text = format!("/media/{}", Media::of(THEMED.as_bytes()).file_name());
    for path in [
        "/tickrealm.db",
        "/secret.js",
        "/test.ron",
        "/media/logo.png",
        "/media/../tickrealm.db",
        "/client/../secret.js",
        "/client/%2e%2e/secret.js",
        &format!("/client/{VERSION}/key.pem"),
        &format!("/client/{VERSION}/..%2f..%2fsecret.js"),
        &format!("/client/{VERSION}/..%5c..%5csecret.js"),
        &format!("/client/{VERSION}/missing.js"),
        &secret_text,
    ] {
        let answer = get(&served, path);
        assert_eq!(answer.status, 404, "{path}");
        assert!(!answer.head.contains("immutable"), "{path}");
    }
}

#[test]
fn a_folder_that_holds_no_client_stays_private() {
    let (served, folder) = serve_site(|_| {});
    fs::write(folder.path().join("icon.svg"), "an icon").unwrap();
    assert_eq!(get(&served, "/icon.svg").body, b"an icon");

    fs::write(folder.path().join("index.html"), "private").unwrap();
    assert_says(String::from_utf8(get(&served, "/").body).unwrap(), "tickrealm web build");
    assert_eq!(get(&served, "/icon.svg").status, 404);
}

#[test]
fn with_no_client_the_page_says_how_to_build_one() {
    let served = serve(|_| {}, |it| it.tls = None);
    assert_says(String::from_utf8(get(&served, "/").body).unwrap(), "tickrealm web build");
    assert_eq!(get(&served, "/health").status, 200);
    let head = ask(served.address, "HEAD /", "");
    assert_eq!((head.status, head.body.len()), (200, 0));
    assert_eq!(ask(served.address, "POST /", "").status, 405);
    assert_says(read_head(&mut send(served.address, "what is this\r\n\r\n")), " 400 ");
    let long = format!("GET / HTTP/1.1\r\nX: {}", "x".repeat(16 << 10));
    assert_says(read_head(&mut send(served.address, &long[..16 << 10])), " 431 ");
}

#[test]
fn only_a_browser_on_the_same_machine_may_do_without_tls() {
    let served = serve(|_| {}, |_| {});
    assert_eq!(get(&served, "/").status, 200);
    for headers in
        ["Host: example.org:7439\r\n", "Host: localhost\r\nX-Forwarded-For: 192.0.2.1\r\n"]
    {
        assert_says(ask(served.address, "GET /", headers).head, "location: https://");
    }
    assert_eq!(ask(served.address, "GET /", "").status, 400);

    let own = format!("http://{}", served.address);
    let mut browser =
        Raw::connect(served.address, &[("origin", &own)]).saying(greeting("Ada", register()));
    assert!(browser.answer().is_ok());
    assert_says(read_head(&mut send(served.address, &upgrade("localhost", ""))), " 400 ");
}

fn upgrade(host: &str, headers: &str) -> String {
    format!(
        "GET / HTTP/1.1\r\nHost: {host}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
         Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n{headers}\r\n"
    )
}

/// Asks for a WebSocket on `stream`, and greets the server.
fn greet_from(mut stream: TcpStream, host: &str, origin: &str) -> Result<Vec<u8>, String> {
    use tungstenite::{WebSocket, protocol::Role};
    stream.write_all(upgrade(host, &format!("Origin: {origin}\r\n")).as_bytes()).unwrap();
    assert_says(read_head(&mut stream), " 101 ");
    Raw(WebSocket::from_raw_socket(stream, Role::Client, None))
        .saying(greeting("Ada", register()))
        .answer()
}

#[test]
fn the_servers_own_page_may_connect_and_no_other() {
    let direct = serve(|_| {}, |it| it.tls = None);
    let proxied =
        serve(|_| {}, |it| (it.tls, it.trusted_proxies) = (None, vec![[127, 0, 0, 1].into()]));
    for (served, host, origin, is_allowed) in [
        (&direct, "localhost:7439", "http://localhost:7439", true),
        (&direct, "localhost:7439", "http://localhost:8000", false),
        (&direct, "localhost:7439", "null", false),
        // A stranger's name that has been pointed at loopback.
        (&direct, "example.net:7439", "http://example.net:7439", false),
        (&proxied, "example.org", "https://example.org", true),
        (&proxied, "example.org", "https://example.net", false),
    ] {
        let answer = greet_from(send(served.address, ""), host, origin);
        assert_eq!(answer.is_ok(), is_allowed, "{host} from {origin}: {answer:?}");
    }
}

#[test]
fn a_connection_that_has_fetched_a_page_can_still_become_a_socket() {
    let served = serve(|_| {}, |it| it.tls = None);
    let mut stream = send(served.address, "HEAD / HTTP/1.1\r\nHost: localhost\r\n\r\n");
    assert_says(read_head(&mut stream), " 200 ");
    assert!(greet_from(stream, "localhost", "http://localhost").is_ok());
}

#[test]
fn downloads_and_players_do_not_take_each_others_places() {
    let served = serve(
        |_| {},
        |it| {
            (it.limits.connections, it.limits.http_connections) = (1, 2);
            it.limits.handshake_seconds = 600;
        },
    );
    let hold = || {
        let mut stream = send(served.address, "HEAD / HTTP/1.1\r\nHost: localhost\r\n\r\n");
        assert_says(read_head(&mut stream), " 200 ");
        stream
    };
    let held = [hold(), hold()];
    let refused = get(&served, "/");
    assert_eq!(refused.status, 503);
    assert_says(String::from_utf8(refused.body).unwrap(), "http_connections");

    let _ada = served.join("Ada");
    drop(held);
    eventually(|| (get(&served, "/").status == 200).then_some(()));
    assert_says(log_in(&served, "Bob", register()).unwrap_err(), "full");
}

#[test]
fn slow_requests_and_idle_connections_are_ended() {
    let served = serve(|_| {}, |it| it.limits.handshake_seconds = 1);
    let lasting =
        serve(|_| {}, |it| (it.limits.handshake_seconds, it.limits.http_seconds) = (600, 1));
    let whole = "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n";
    for (served, request) in [(&served, "GET / HT"), (&served, whole), (&lasting, whole)] {
        send(served.address, request).read_to_end(&mut Vec::new()).expect("the server hangs up");
    }
}

#[test]
fn a_page_is_sent_signs_of_life_and_large_frames_compressed() {
    let port = Port::open(|it| {
        (it.limits.idle_seconds, it.origins) = (3, vec!["https://example.org".into()])
    });
    let mut page = Raw::connect(port.address, &[("origin", "https://example.org")]).saying("hi");
    let caller = port.next_caller();
    caller.link.send(vec![7; 100_000]).unwrap();
    let frame = page.answer().unwrap();
    assert!(frame.starts_with(&[0x1f, 0x8b]) && frame.len() < 2_000);
    assert_eq!(page.answer(), Ok(Vec::new()));
}

#[test]
fn logging_out_revokes_that_token_alone() {
    let served = serve(|_| {}, |_| {});
    let other = log_in(&served, "Ada", register()).unwrap();
    let mut ada = served.join("Ada");
    let token = ada.resource::<Login>().token().unwrap().clone();

    Login::log_out(&mut ada);
    assert!(ada.character().is_none());
    assert_eq!(ada.farewell(), "You have logged out.");
    assert_says(log_in(&served, "Ada", Credentials::Token(token)).unwrap_err(), "expired");
    assert!(log_in(&served, "Ada", other).is_ok());
}

#[test]
fn media_comes_from_a_downloader_or_else_over_the_link() {
    use bevy::tasks::IoTaskPool;
    use tickrealm::net::MediaDownloader;
    let (served, _folder) = serve_site(|_| {});
    let without_files = Game::new(|app| _ = app.add_plugins(rules(ContentSource::default())));
    let mut ada = playing(&without_files, Login::new(served.server(), "Ada", register()));
    // It has only the logo, whatever it is asked for.
    ada.insert_resource(MediaDownloader(|_| {
        IoTaskPool::get().spawn(async { Some(LOGO.to_vec()) })
    }));

    let content = ada.resource::<Content>().clone();
    let mut fetch = |path: &str| {
        let (id, before) =
            (content.id(path).unwrap(), ada.resource::<ServerLink>().traffic().last_action);
        let file = ada.wait_for(PATIENCE, |it| it.resource_mut::<MediaLibrary>().get(id, &content));
        (file.unwrap().len(), ada.resource::<ServerLink>().traffic().last_action != before)
    };
    assert_eq!(fetch("logo.png"), (LOGO.len(), false));
    assert_eq!(fetch("zeros.bin"), (100_000, true));
}
