use std::fs;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tickrealm::net::AfterDisconnect;
use tickrealm::net::wire::Listener;

use super::*;

fn self_signed(folder: &TempDir, file: &str) -> (Port, TlsIdentity) {
    let identity = TlsIdentity::self_signed(&folder.path().join(file)).unwrap();
    (Port::open(|it| it.tls = Some(identity.clone())), identity)
}

/// Nobody has greeted `port` if the first to do so is a newcomer who calls now.
#[track_caller]
fn assert_nothing_came(port: &Port) {
    let folder = TempDir::new().unwrap();
    let _newcomer = call(&dialer(&folder), port.address, "newcomer");
    assert_eq!(port.next_caller().greeting, b"newcomer");
}

struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    folder: TempDir,
}

impl Authority {
    fn new() -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, "Test authority");
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        Self { issuer, folder: TempDir::new().unwrap() }
    }

    /// A port with a new certificate for `name`.
    fn vouch_for(&self, name: &str) -> Port {
        let (key, file) = (KeyPair::generate().unwrap(), self.folder.path().join("leaf.pem"));
        let leaf = CertificateParams::new([name.to_owned()]).unwrap().signed_by(&key, &self.issuer);
        fs::write(&file, leaf.unwrap().pem() + &key.serialize_pem()).unwrap();
        Port::open(|it| it.tls = Some(TlsIdentity::from_files(&file, &file).unwrap()))
    }

    fn believer(&self) -> Dialer {
        let file = self.folder.path().join("authority.pem");
        fs::write(&file, self.issuer.pem()).unwrap();
        Dialer::new(Trust::new(self.folder.path().join("pins")).with_authority(&file).unwrap())
    }
}

#[test]
fn a_certificate_is_pinned_on_first_use_and_a_changed_one_is_told_nothing() {
    let folder = TempDir::new().unwrap();
    let (port, identity) = self_signed(&folder, "own.pem");
    let cable = Cable::to(port.address);
    let _first = call(&dialer(&folder), cable.address, "first");
    assert_eq!(port.next_caller().greeting, b"first");
    let pins = || fs::read_to_string(folder.path().join("pins")).unwrap();
    let pinned = format!("{} {}\n", cable.address, identity.fingerprint());
    assert_eq!(pins(), pinned);

    let (impostor, _) = self_signed(&folder, "other.pem");
    cable.replug(Some(impostor.address));
    let farewell = next(&call(&dialer(&folder), cable.address, "secret")).unwrap_err();
    assert_says(&farewell, "has changed, so nothing was sent");
    assert_eq!((farewell.then, pins()), (AfterDisconnect::Stop, pinned));
    assert_nothing_came(&impostor);

    let (restarted, _) = self_signed(&folder, "own.pem");
    cable.replug(Some(restarted.address));
    let _again = call(&dialer(&folder), cable.address, "again");
    assert_eq!(restarted.next_caller().greeting, b"again");
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_the_key_that_a_server_makes() {
    use std::os::unix::fs::MetadataExt;
    let folder = TempDir::new().unwrap();
    self_signed(&folder, "own.pem");
    assert_eq!(fs::metadata(folder.path().join("own.pem")).unwrap().mode() & 0o077, 0);
}

#[test]
fn an_authority_may_renew_a_certificate_but_a_self_signed_one_cannot_follow() {
    let authority = Authority::new();
    let (own, _) = self_signed(&authority.folder, "own.pem");
    let cable = Cable::to(own.address);
    for _ in 0..2 {
        let port = authority.vouch_for("127.0.0.1");
        cable.replug(Some(port.address));
        let _link = call(&authority.believer(), cable.address, "hello");
        assert_eq!(port.next_caller().greeting, b"hello");
    }

    cable.replug(Some(own.address));
    let link = call(&authority.believer(), cable.address, "secret");
    assert_says(next(&link).unwrap_err(), "has changed");
    assert_nothing_came(&own);
}

#[test]
fn an_authoritys_certificate_for_another_name_is_refused() {
    let authority = Authority::new();
    let port = authority.vouch_for("elsewhere.test");

    let farewell = next(&call(&authority.believer(), port.address, "secret")).unwrap_err();
    assert_says(&farewell, "not valid for name");
    assert_eq!(farewell.then, AfterDisconnect::Stop);
    assert_nothing_came(&port);
}

#[test]
fn a_server_keeps_plain_text_to_loopback() {
    let mut options = ListenOptions::default();
    assert!(options.address.ip().is_loopback());
    options.address = ([0, 0, 0, 0], 0).into();
    assert_says(
        Listener::open(options, default(), default(), drop).unwrap_err(),
        "would show passwords",
    );
}

/// Linux takes 0.0.0.0, which is no loopback address, to mean this machine.
#[cfg(target_os = "linux")]
#[test]
fn a_client_keeps_plain_text_to_loopback_unless_it_is_told_otherwise() {
    let (folder, port) = (TempDir::new().unwrap(), Port::open(|_| {}));
    let address = format!("ws://0.0.0.0:{}", port.address.port());
    let link = call(&dialer(&folder), &address, "secret");
    assert_says(next(&link).unwrap_err(), "would show your password");

    let _link = call(&dialer(&folder).allowing_plain(true), &address, "allowed");
    assert_eq!(port.next_caller().greeting, b"allowed");
}

#[test]
fn a_client_never_falls_back_to_plain_text() {
    let (folder, port) = (TempDir::new().unwrap(), Port::open(|_| {}));
    assert!(next(&call(&dialer(&folder), port.address, "secret")).is_err());

    let _plain = Raw::connect(port.address, &[]).saying("plain");
    assert_eq!(port.next_caller().greeting, b"plain");
}

/// A name for a port on this machine that is not one of loopback's.
#[cfg(target_os = "linux")]
fn from_afar(port: u16) -> String {
    format!("0.0.0.0:{port}")
}

#[cfg(target_os = "linux")]
#[test]
fn a_new_certificate_is_told_nothing_until_its_fingerprint_is_confirmed() {
    let folder = TempDir::new().unwrap();
    let (port, identity) = self_signed(&folder, "own.pem");
    let (address, trust) = (from_afar(port.address.port()), Trust::new(folder.path().join("pins")));
    let wrong = trust.clone().with_fingerprint(&"0".repeat(64)).unwrap();
    for trust in [&trust, &wrong] {
        let farewell = next(&call(&Dialer::new(trust.clone()), &address, "secret")).unwrap_err();
        assert_says(&farewell, identity.fingerprint());
    }
    assert!(!folder.path().join("pins").exists());
    assert_nothing_came(&port);

    let right = trust.clone().with_fingerprint(&identity.fingerprint().to_uppercase()).unwrap();
    for trust in [right, trust] {
        let _link = call(&Dialer::new(trust), &address, "hello");
        assert_eq!(port.next_caller().greeting, b"hello");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_login_waits_for_a_person_to_confirm_a_new_certificate() {
    let (served, folder) = (Served::start(""), TempDir::new().unwrap());
    let server = Server::new(dialer(&folder), from_afar(served.address.port()).parse().unwrap());
    let mut login = Login::new(server, "Ada", register()).with_certificate_prompt();
    eventually(|| {
        assert!(login.poll().unwrap().is_none());
        login.new_certificate().map(drop)
    });
    login.confirm_certificate();
    eventually(|| login.poll().unwrap());
}

#[cfg(target_os = "linux")]
#[test]
fn a_host_that_an_authority_has_vouched_for_is_not_pinned_on_another_port() {
    let authority = Authority::new();
    let (vouched, (own, identity)) =
        (authority.vouch_for("0.0.0.0"), self_signed(&authority.folder, "own.pem"));
    let _link = call(&authority.believer(), from_afar(vouched.address.port()), "hello");
    assert_eq!(vouched.next_caller().greeting, b"hello");

    let trust =
        authority.believer().trust().clone().with_fingerprint(identity.fingerprint()).unwrap();
    let link = call(&Dialer::new(trust.clone()), from_afar(own.address.port()), "secret");
    assert_says(next(&link).unwrap_err(), "has changed");
    assert_eq!(trust.take_unconfirmed(), None);
}

#[test]
fn a_renewed_certificate_is_used_without_a_restart_and_a_broken_one_is_not() {
    let folder = TempDir::new().unwrap();
    let (port, first) = self_signed(&folder, "own.pem");
    let second = TlsIdentity::self_signed(&folder.path().join("next.pem")).unwrap();
    let shown = || {
        let newcomer = TempDir::new().unwrap();
        let _link = call(&dialer(&newcomer), port.address, "hello");
        port.next_caller();
        fs::read_to_string(newcomer.path().join("pins")).unwrap()
    };
    fs::write(folder.path().join("own.pem"), "half written").unwrap();
    std::thread::sleep(std::time::Duration::from_millis(1_100));
    assert_says(shown(), first.fingerprint());

    fs::rename(folder.path().join("next.pem"), folder.path().join("own.pem")).unwrap();
    eventually(|| shown().contains(second.fingerprint()).then_some(()));
}
