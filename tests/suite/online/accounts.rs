use super::*;

const EXPIRED: &str = "Your login has expired. Please log in again.";

#[test]
fn a_name_is_taken_in_every_letter_case_and_form() {
    let served = Served::start("");
    log_in(&served, "Éva Ray", register()).unwrap();
    for name in ["éVA RAY", "Éva_Ray", "Éva Ｒay"] {
        let refusal = log_in(&served, name, Credentials::Register("battery staple".into()));
        assert_eq!(refusal.unwrap_err(), "That name is taken.");
    }

    let eva = playing(&served.game, Login::new(served.server(), "éva-ray", password(PASSWORD)));
    assert_eq!(eva.own::<Name>().unwrap().as_str(), "Éva Ray");
}

#[test]
fn unfit_names_and_passwords_are_refused() {
    let served = Served::start("");
    let names = ["", " Ada", "A\u{1b}[2J", "A\nB", "A\u{202E}B", "\u{3164}", "seventeen letters"];
    for name in names {
        assert_says(log_in(&served, name, register()).unwrap_err(), "A name must be");
    }
    for text in ["seven 7".to_owned(), "x".repeat(129)] {
        let refusal = log_in(&served, "Ada", Credentials::Register(text.into())).unwrap_err();
        assert_says(refusal, "A password must be");
    }
}

#[test]
fn a_wrong_password_and_an_unknown_name_get_the_same_answer() {
    let served = Served::start("");
    log_in(&served, "Ada", register()).unwrap();
    for (name, guess) in [("Ada", "Correct horse"), ("Ada", ""), ("Bob", PASSWORD)] {
        assert_eq!(log_in(&served, name, password(guess)).unwrap_err(), "Wrong name or password.");
    }
    log_in(&served, "Ada", password(PASSWORD)).unwrap();
}

#[test]
fn guessing_is_throttled_on_loopback_too_but_a_good_token_still_gets_in() {
    let served = serve(|it| it.guesses_per_minute = 1, |_| {});
    let token = log_in(&served, "Ada", register()).unwrap();
    log_in(&served, "Ada", password(PASSWORD)).unwrap();
    assert_says(log_in(&served, "Ada", password("a wild guess")).unwrap_err(), "Wrong");

    for guess in [password(PASSWORD), register(), Credentials::Token("a guess".into())] {
        assert_says(log_in(&served, "Ada", guess).unwrap_err(), "the limit `guesses_per_minute`");
    }
    log_in(&served, "Ada", token).unwrap();
}

#[test]
fn a_token_expires() {
    let served = serve(|it| it.token_seconds = 1, |_| {});
    let token = log_in(&served, "Ada", register()).unwrap();
    assert_eq!(eventually(|| log_in(&served, "Ada", token.clone()).err()), EXPIRED);
}

#[test]
fn a_token_opens_only_the_account_that_it_was_given_to() {
    let served = Served::start("");
    log_in(&served, "Bob", register()).unwrap();
    let token = log_in(&served, "Ada", register()).unwrap();

    let client = playing(&served.game, Login::new(served.server(), "Bob", token));
    assert_eq!(client.own::<Name>().unwrap().as_str(), "Ada");
}

#[test]
fn a_new_password_ends_every_earlier_login_and_token() {
    let served = Served::start("");
    let mut thief = served.join("Ada");
    let stolen = Credentials::Token(thief.resource::<Login>().token().cloned().unwrap());

    let change = Credentials::ChangePassword(PASSWORD.into(), "battery staple".into());
    let mut ada = playing(&served.game, Login::new(served.server(), "Ada", change));
    assert_eq!(thief.farewell(), "Your password has been changed.");
    assert_eq!(log_in(&served, "Ada", stolen).unwrap_err(), EXPIRED);
    assert_says(log_in(&served, "Ada", password(PASSWORD)).unwrap_err(), "Wrong");

    ada.walk(tile(2, 0));
    log_in(&served, "Ada", password("battery staple")).unwrap();
}

#[test]
fn a_login_that_is_refused_changes_no_password() {
    let served = Served::start("");
    log_in(&served, "Ada", register()).unwrap();

    let change = Credentials::ChangePassword(PASSWORD.into(), "battery staple".into());
    let mut login = Login::new(served.server(), "Ada", change).in_world(Some("moon".into()));
    assert_says(eventually(|| login.poll().err()), "There is no such world.");
    log_in(&served, "Ada", password(PASSWORD)).unwrap();
}

#[test]
fn the_database_holds_no_password_and_no_token() {
    let (folder, mut options) = (TempDir::new().unwrap(), HostOptions::default());
    options.database = Database::sqlite(folder.path().join("save.db"));
    let served = Served::start_with(field_game(""), options, "main", |_| {});
    let Ok(Credentials::Token(token)) = log_in(&served, "Ada", register()) else {
        panic!("there is no token");
    };
    served.host.shut_down().unwrap();

    let files = std::fs::read_dir(folder.path()).unwrap();
    let bytes: Vec<_> = files.flat_map(|it| std::fs::read(it.unwrap().path())).flatten().collect();
    let text = String::from_utf8_lossy(&bytes);
    assert!(text.contains("$argon2id$"));
    assert!(!text.contains(PASSWORD) && !text.contains(token.reveal()));
    assert!(!format!("{token:?}").contains(token.reveal()));
}

#[test]
fn a_stored_hash_that_would_take_for_ever_holds_up_no_login() {
    let options = HostOptions::default();
    let served = Served::start_with(field_game(""), options.clone(), "main", |_| {});
    let hash =
        format!("$argon2id$v=19$m=19456,t=4000000000,p=1$c2FsdHNhbHRzYWx0${}", "A".repeat(43));
    Store::open(&options.database).unwrap().create_account("Ada", Some(&hash)).unwrap();

    assert_says(log_in(&served, "Ada", password(PASSWORD)).unwrap_err(), "Wrong");
    log_in(&served, "Bob", register()).unwrap();
}
