//! Carries actions up from clients and replicates state down to them, over a [`Link`], which is a pair of
//! queues in memory or a [`socket`].
//!
//! It knows no gameplay type: it carries what plugins declare with `replicate`, `replicate_message` and
//! `declare_action`. The server indexes entities by zone, encodes each change once, and copies those
//! bytes to everyone who has the entity in [view](ViewSettings).
//!
//! ```
//! use bevy::prelude::*;
//! use tickrealm_content::prelude::*;
//! use tickrealm_core::prelude::*;
//! use tickrealm_net::prelude::*;
//!
//! let app = |role: Role| {
//!     let mut app = App::new();
//!     app.insert_resource(role).add_plugins((
//!         MinimalPlugins,
//!         CorePlugin::default(),
//!         ContentPlugin::default(),
//!         NetPlugin,
//!     ));
//!     app
//! };
//! let (mut server, mut client) = (app(Role::Server), app(Role::Client));
//!
//! let (near, far) = Link::pair();
//! let connection = server.world_mut().resource_mut::<Connections>().open(far);
//! client.insert_resource(ServerLink::new(near));
//! client.update();
//! server.update();
//!
//! // `tickrealm_online` gives each arrival a character.
//! let arrivals = server.world_mut().resource_mut::<Connections>().take_arrivals();
//! assert_eq!(arrivals, [connection]);
//! ```

mod client;
mod encoded;
mod immediate;
mod light;
mod link;
mod media;
mod pace;
mod protocol;
mod server;
pub mod socket;
mod stream;
pub mod systems;

use bevy::prelude::*;
use tickrealm_content::ContentPlugin;
use tickrealm_core::Needs;

/// What the host and physics need of the link. Any release may change it.
#[doc(hidden)]
pub mod wire {
    #[cfg(feature = "sockets")]
    pub use crate::socket::listen::{IncomingClient, Listener, SocketCounts};
    pub use crate::{
        link::{MAX_CLIENT_FRAME_BYTES, SendGuard},
        server::IncomingTap,
    };
    #[cfg(feature = "sockets")]
    pub use axum::Router;
}

use crate::link::SendGuard;
pub use crate::{
    client::{AvailableLanguages, MessageTap, PreferredLanguages, Traffic},
    immediate::ImmediateSender,
    light::{LightClient, LightClientKit},
    link::AfterDisconnect,
    media::MediaDownloader,
    prelude::*,
    server::{ConnectionId, RemoteView, SendThreads},
    stream::deserialize_clamped_position,
};

/// What most plugins need.
pub mod prelude {
    pub use crate::{
        NetPlugin,
        client::{ConnectionStatus, NoticeLog, ServerLink},
        link::{Farewell, Link},
        media::MediaLibrary,
        server::{Connections, ViewSettings},
        stream::{Streamed, StreamedPose},
    };
}

/// Adds both ends of the link; the app's `Role` picks one.
#[derive(Debug, Default)]
pub struct NetPlugin;

impl Plugin for NetPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((
            protocol::plugin,
            server::plugin,
            client::plugin,
            stream::plugin,
            media::plugin,
            immediate::plugin,
        ));
    }

    fn finish(&self, app: &mut App) {
        Needs::of(self, app).plugin::<ContentPlugin>();
    }
}
