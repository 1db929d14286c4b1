//! The least that a server could cost: one thread that only moves frames over TLS sockets on loopback.
//!
//! Arguments: `sockets=N`, `seconds=N`, and for one tick `sent_frames=N`, `sent_bytes=N`, `received_frames=N` and
//! `received_bytes=N`. The clients are a second process, which is not measured.

use std::{
    env,
    io::{ErrorKind, Read, Write},
    net::{TcpListener, TcpStream},
    process::Command,
    sync::Arc,
    time::{Duration, Instant},
};

use cpu_time::ProcessTime;
use mio::{Events, Interest, Poll, Token};
use rustls::{
    ClientConfig, ClientConnection, Connection, RootCertStore, ServerConfig, ServerConnection,
    crypto::CryptoProvider,
    pki_types::{CertificateDer, PrivatePkcs8KeyDer, pem::PemObject},
};
use tickrealm_bench::{Report, argument};

const TICK: Duration = Duration::from_millis(600);
/// `tickrealm bots` act every 20 ms.
const BURSTS_OF_CLIENTS: u32 = 30;
const CERTIFICATE: &str = "TICKREALM_BENCH_CERTIFICATE";

fn wanted(name: &str) -> u32 {
    argument(name).unwrap_or_else(|| panic!("give `{name}=N`"))
}

#[expect(deprecated, reason = "it is the one that the server uses")]
fn crypto() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

struct Sockets {
    poll: Poll,
    all: Vec<(Connection, mio::net::TcpStream)>,
}

impl Sockets {
    fn open(mut connect: impl FnMut() -> (Connection, TcpStream)) -> Self {
        let poll = Poll::new().expect("it opens");
        let open = |number| {
            let (mut tls, mut tcp) = connect();
            tcp.set_nodelay(true).expect("it is open");
            tls.complete_io(&mut tcp).expect("the handshake works");
            tcp.set_nonblocking(true).expect("it is open");
            let mut tcp = mio::net::TcpStream::from_std(tcp);
            poll.registry().register(&mut tcp, Token(number), Interest::READABLE).expect("room");
            (tls, tcp)
        };
        let all = (0..wanted("sockets") as usize).map(open).collect();
        Self { poll, all }
    }

    /// Sends one direction's frames in `bursts` to a tick, and reads between them. Returns the bytes read.
    fn run(&mut self, direction: &str, bursts: u32, ticks: u32) -> usize {
        let [frames, bytes] = ["frames", "bytes"].map(|it| wanted(&format!("{direction}_{it}")));
        let (frame, mut buffer) = (vec![0; (bytes / frames) as usize], vec![0; 1 << 16]);
        let (mut events, started, mut read) = (Events::with_capacity(1_024), Instant::now(), 0);
        for burst in 0..ticks * bursts {
            let sent_before = |burst: u32| burst as usize * frames as usize / bursts as usize;
            for number in sent_before(burst)..sent_before(burst + 1) {
                let count = self.all.len();
                let (tls, tcp) = &mut self.all[number % count];
                tls.writer().write_all(&frame).expect("there is room");
                tls.write_tls(tcp).expect("the other end reads");
            }
            let due = started + TICK * (burst + 1) / bursts;
            while let Some(left) = due.checked_duration_since(Instant::now()) {
                self.poll.poll(&mut events, Some(left)).expect("it waits");
                for event in &events {
                    let (tls, tcp) = &mut self.all[event.token().0];
                    if tls.read_tls(tcp).is_err_and(|it| it.kind() == ErrorKind::WouldBlock) {
                        continue;
                    }
                    tls.process_new_packets().expect("it is TLS");
                    read += tls.reader().read(&mut buffer).unwrap_or_default();
                }
            }
        }
        read
    }
}

fn main() {
    let ticks = Duration::from_secs(wanted("seconds").into()).div_duration_f64(TICK) as u32;
    if let Ok(certificate) = env::var(CERTIFICATE) {
        return run_clients(&certificate, ticks);
    }
    let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).expect("a key");
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    let config =
        ServerConfig::builder_with_provider(crypto()).with_safe_default_protocol_versions();
    let config = config.expect("it has them").with_no_client_auth();
    let config = Arc::new(
        config.with_single_cert(vec![made.cert.der().clone()], key.into()).expect("it fits"),
    );
    let listener = TcpListener::bind("127.0.0.1:0").expect("a port");
    let mut clients = Command::new("nice")
        .args(["-n", "6"])
        .args(env::args())
        .arg(format!("port={}", listener.local_addr().expect("it is bound").port()))
        .env(CERTIFICATE, made.cert.pem())
        .spawn()
        .expect("it starts");
    let mut sockets = Sockets::open(|| {
        let tls = ServerConnection::new(config.clone()).expect("it is configured");
        (tls.into(), listener.accept().expect("a client").0)
    });

    let started = ProcessTime::now();
    let read = sockets.run("sent", 1, ticks);
    let cpu = started.elapsed();
    assert!(clients.wait().is_ok_and(|it| it.success()));
    assert!(read as u32 / ticks > wanted("received_bytes") * 4 / 5, "only {read} bytes came");
    Report::new("floor").millis("cpu_ms", cpu / ticks).print();
}

fn run_clients(certificate: &str, ticks: u32) {
    let mut roots = RootCertStore::empty();
    let certificate = CertificateDer::from_pem_slice(certificate.as_bytes()).expect("it is PEM");
    roots.add(certificate).expect("it is valid");
    let config =
        ClientConfig::builder_with_provider(crypto()).with_safe_default_protocol_versions();
    let config =
        Arc::new(config.expect("it has them").with_root_certificates(roots).with_no_client_auth());
    let mut sockets = Sockets::open(|| {
        let tls = ClientConnection::new(config.clone(), "localhost".try_into().expect("a name"));
        let tcp = TcpStream::connect(("127.0.0.1", wanted("port") as u16));
        (tls.expect("it is configured").into(), tcp.expect("the server listens"))
    });
    // One tick more, so that the server never writes to a closed socket.
    let read = sockets.run("received", BURSTS_OF_CLIENTS, ticks + 1);
    assert!(
        read / ticks as usize > wanted("sent_bytes") as usize * 9 / 10,
        "only {read} bytes came"
    );
}
