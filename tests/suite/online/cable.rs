//! A TCP relay on loopback, which a test can cut, block, or plug into another server.

use std::{
    io::{Read, Write},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::{Arc, Mutex, Weak},
    thread,
};

use super::*;

pub(super) struct Cable {
    pub(super) address: SocketAddr,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    server: Option<SocketAddr>,
    sockets: Vec<TcpStream>,
    is_blocked: bool,
}

impl Cable {
    pub(super) fn to(server: SocketAddr) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let state = Arc::new(Mutex::new(State { server: Some(server), ..default() }));
        let (address, weak) = (listener.local_addr().unwrap(), Arc::downgrade(&state));
        thread::spawn(move || {
            while let Some(state) = weak.upgrade() {
                _ = listener.accept().map(|(client, _)| splice(client, &state));
                thread::sleep(NAP);
            }
        });
        Self { address, state }
    }

    /// Ends what it carries now. New connections go to `server`, or nowhere.
    pub(super) fn replug(&self, server: Option<SocketAddr>) {
        let mut state = self.state.lock().unwrap();
        state.server = server;
        state.sockets.drain(..).for_each(|it| _ = it.shutdown(Shutdown::Both));
    }

    /// Takes nothing more from the server, as if the client had stopped reading.
    pub(super) fn block(&self) {
        self.state.lock().unwrap().is_blocked = true;
    }

    /// A client that reaches its server through this, and keeps its pins in `folder`.
    pub(super) fn join(&self, game: &Game, folder: &TempDir, name: &str) -> HeadlessClient {
        let server = Server::new(dialer(folder), self.address.to_string().parse().unwrap());
        playing(game, Login::new(server, name, register()))
    }
}

impl Drop for Cable {
    fn drop(&mut self) {
        self.replug(None);
    }
}

fn splice(client: TcpStream, shared: &Arc<Mutex<State>>) -> Option<()> {
    let mut state = shared.lock().unwrap();
    let server = TcpStream::connect(state.server?).ok()?;
    client.set_nonblocking(false).ok()?;
    for (from, to, can_block) in [(&client, &server, false), (&server, &client, true)] {
        let (from, to) = (from.try_clone().ok()?, to.try_clone().ok()?);
        let state = if can_block { Arc::downgrade(shared) } else { Weak::new() };
        thread::spawn(move || carry(from, to, &state));
    }
    state.sockets.extend([client, server]);
    Some(())
}

fn carry(mut from: TcpStream, mut to: TcpStream, state: &Weak<Mutex<State>>) {
    let mut bytes = [0; 4_096];
    while let Ok(count @ 1..) = from.read(&mut bytes) {
        while state.upgrade().is_some_and(|it| it.lock().unwrap().is_blocked) {
            thread::sleep(NAP);
        }
        if to.write_all(&bytes[..count]).is_err() {
            break;
        }
    }
    _ = to.shutdown(Shutdown::Write);
}
