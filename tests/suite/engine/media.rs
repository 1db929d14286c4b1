use crate::support::*;

const PATH: &str = "my tunes/reel.tune";

fn game_of(content: ContentSource) -> Game {
    Game::new(move |app| _ = app.add_plugins(rules(content.clone())).declare_media(&["tune"]))
}

/// The file as a client gets it whose own folder has `own` in its place, and the ticks that this takes.
fn fetched(served: &[u8], own: &[u8]) -> (Vec<u8>, usize) {
    let server = game_of(field("").with_file(PATH, served));
    let mut game = Harness::new(move |app| server.add_to(app, Role::Server));
    let ada = game.connect("Ada", game_of(ContentSource::default().with_file(PATH, own)));
    game.tick();
    let (id, content) = (game.id::<Media>(PATH), game.client(ada).resource::<Content>().clone());
    for ticks in 0..20 {
        if let Some(file) = game.client_mut(ada).resource_mut::<MediaLibrary>().get(id, &content) {
            return (file.to_vec(), ticks);
        }
        game.tick();
        let (done, all) = game.client(ada).resource::<MediaLibrary>().progress();
        assert!(done <= all && [0, served.len()].contains(&all));
    }
    panic!("it never came");
}

#[test]
fn a_client_fetches_a_file_in_pieces_unless_it_has_the_same_one() {
    let tune: Vec<_> = (0..300_000_u32).map(|at| (at % 251) as u8).collect();
    let (file, ticks) = fetched(&tune, b"an older one");
    assert!(file == tune && ticks >= 3, "{} bytes after {ticks} ticks", file.len());
    assert_eq!(fetched(&tune, &tune).1, 1);
    assert_eq!(fetched(b"", b"other").0, b"");
}

#[test]
fn a_file_over_the_limit_is_refused_by_name() {
    let game = game_of(field("").with_file(PATH, vec![0; (32 << 20) + 1]));
    let error = game.headless_app(Role::Server).unwrap_err().to_string();
    assert!(error.contains("reel.tune is larger than the limit of 32 MiB"), "{error}");
}

#[test]
fn a_send_carries_at_most_eight_pieces_and_clients_take_turns() {
    const PIECE: usize = 128 << 10;
    let server = game_of(field("").with_file(PATH, vec![7; 10 * PIECE]));
    let mut game = Harness::new(move |app| server.add_to(app, Role::Server));
    let clients: Vec<_> =
        (0..24).map(|n| game.connect(&format!("Fan{n}"), game_of(default()))).collect();
    game.tick();
    for &client in &clients {
        let (id, content) = (game.id(PATH), game.client(client).resource::<Content>().clone());
        game.client_mut(client).resource_mut::<MediaLibrary>().get(id, &content);
    }

    let mut before = 0;
    for _ in 0..9 {
        game.tick();
        let pieces = |&client| game.client(client).resource::<MediaLibrary>().progress().0 / PIECE;
        let got: Vec<_> = clients.iter().map(pieces).collect();
        let all: usize = got.iter().sum();
        assert!(all - before <= 8, "{got:?} after {before}");
        assert!(got.iter().max().unwrap() - got.iter().min().unwrap() <= 1, "{got:?}");
        before = all;
    }
    assert!(before >= 64, "{before}");
}

#[test]
fn media_cannot_be_listed_by_hand() {
    let errors = content_errors(field(r#"(media: {"ghost.tune": (bytes: 9, hash: 1)})"#));
    assert_eq!(
        (errors[0].file.as_str(), errors[0].column, errors[0].message.as_str()),
        ("test.ron", 2, "the group `media` cannot be written by hand")
    );
}
