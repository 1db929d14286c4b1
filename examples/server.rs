//! Hosts the starter game on loopback until Enter is pressed. The `client` example joins it.

use std::{env, io};

use bevy::prelude::*;
use tickrealm::{
    net::socket::{ListenOptions, TlsIdentity},
    prelude::*,
};

fn main() -> Result {
    let game = Game::new(|app| {
        app.add_plugins(GamePlugins::new(starter_content()));
    });
    let folder = env::temp_dir().join("tickrealm-example");
    let mut options = HostOptions::default();
    options.database = Database::sqlite(folder.join("save.db"));
    let mut host = Host::open(game, options)?;
    host.worlds().start("main")?;

    let mut listen = ListenOptions::default();
    listen.tls = Some(TlsIdentity::self_signed(&folder.join("server.pem"))?);
    println!(
        "Listening on {}, and saving in {}. Press Enter to stop.",
        host.listen(listen)?,
        folder.display()
    );
    io::stdin().read_line(&mut String::new())?;
    Ok(host.shut_down()?)
}
