//! Edits a game's maps and definitions while it runs. `docs/editor.md` is the manual.
//!
//! A builder's client sends [`Edit`]s. The server turns each into a small patch of a *draft* of the content files,
//! which all builders share, and shows the result to everyone at once. The files change only on a
//! [`Save`](EditorRequest::Save).
//!
//! [`EditorPlugin`] does nothing until a server has the resource [`AllowEditing`]:
//!
//! ```no_run
//! use bevy::prelude::*;
//! use tickrealm_editor::{AllowEditing, Change, Cover, Edit};
//! use tickrealm_content::prelude::*;
//! use tickrealm_core::prelude::*;
//! use tickrealm_tiles::prelude::*;
//!
//! fn set_up_server(app: &mut App) {
//!     app.insert_resource(AllowEditing);
//! }
//!
//! /// On an operator's client.
//! fn dig_pond(mut commands: Commands, content: Res<Content>) {
//!     let cover = Cover::Brush { centres: vec![Tile::new(4, 9)], radius: 3 };
//!     commands.act(Edit { gesture: 1, change: Change::Paint(cover, content.id("water")) });
//! }
//! ```

#[cfg(feature = "client")]
mod client;
mod legend;
mod live;
mod piece;
mod protocol;
mod ron_text;
#[cfg(not(target_family = "wasm"))]
mod server;

use bevy::prelude::*;
use tickrealm_core::Needs;
use tickrealm_online::OnlinePlugin;
use tickrealm_tiles::TilesPlugin;

#[cfg(feature = "client")]
pub use crate::client::{EditorOpen, EditorUiPlugin};
pub use crate::{
    protocol::{
        Builder, Change, Conflict, Cover, DefinitionKey, DraftStatus, Edit, EditorRequest,
        EditorUpdate, Finding, GameOutline, MAX_TILES, OpenDefinition, Sculpt, Use,
    },
    ron_text::{Splice, height_column, text_hash},
};

/// Lets operators edit the game. Give it to a server whose content comes from a folder, before it launches. That
/// folder is then reloaded when its files change.
#[derive(Resource, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Resource)]
pub struct AllowEditing;

/// Adds the editor's actions and the content group `pieces`. Both sides need it.
#[derive(Debug, Default)]
pub struct EditorPlugin;

impl Plugin for EditorPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((protocol::plugin, live::plugin, piece::plugin));
        #[cfg(not(target_family = "wasm"))]
        app.add_plugins(server::plugin);
    }

    fn finish(&self, app: &mut App) {
        Needs::of(self, app).plugin::<TilesPlugin>().plugin::<OnlinePlugin>();
    }
}
