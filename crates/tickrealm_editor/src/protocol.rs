//! What builders' clients and the server say to each other.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::{Ground, Placement, TileRect, Wall, prelude::*};

use crate::Splice;

/// The most tiles that one [`Edit`] may cover.
pub const MAX_TILES: u64 = 65_536;

/// Marks a player who may edit: an operator of a server that [allows](crate::AllowEditing) it.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct Builder;

/// Action: change the draft.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    /// Edits in a row that have the same number are undone together, as the parts of one stroke are.
    pub gesture: u32,
    /// What is changed.
    pub change: Change,
}

/// The tiles that a [`Change`] applies to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cover {
    /// Discs around some tiles.
    Brush {
        /// Where the brush has been.
        centres: Vec<Tile>,
        /// 0 is a single tile.
        radius: u8,
    },
    /// A rectangle.
    Rect(TileRect),
    /// The tiles that are joined to this one by the same ground, with no wall or door between.
    Flood(Tile),
}

/// A change of height. It is weaker toward the rim of a brush.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Sculpt {
    /// By this many tiles, which may be below 0.
    Raise(f32),
    /// Toward the mean of the tiles around.
    Smooth,
    /// To this height.
    Flatten(f32),
}

/// Names a definition.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DefinitionKey {
    /// Such as `"items"`.
    pub group: String,
    /// Its id in that group.
    pub id: String,
}

impl DefinitionKey {
    /// The definition `id` of `group`.
    pub fn new(group: &str, id: &str) -> Self {
        Self { group: group.to_owned(), id: id.to_owned() }
    }
}

/// What an [`Edit`] does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Change {
    /// Lays ground. With none, it takes away what maps have drawn.
    Paint(Cover, Option<Id<Ground>>),
    /// Changes the height of the ground.
    Sculpt(Cover, Sculpt),
    /// Removes things, walls and doors.
    Erase(Cover),
    /// Puts a wall, something such as a door, or neither on each of some edges.
    Edges(Vec<(Tile, Edge)>, Option<Id<Wall>>, Option<Id<Blueprint>>),
    /// Puts a thing on a tile, or removes the one that is there.
    Place(Tile, Option<Placement>),
    /// Moves the thing on the first tile to the second. It keeps its state.
    Move(Tile, Tile),
    /// Puts stairs on a tile, and their top on the floor above.
    Stairs(Tile, Edge),
    /// Removes the end of stairs that is on a tile, and their other end.
    RemoveStairs(Tile),
    /// Puts a spawner on a tile.
    Spawner {
        /// Where.
        tile: Tile,
        /// What it spawns.
        spawn: Id<Blueprint>,
        /// How many.
        count: u8,
        /// How far around.
        radius: u8,
    },
    /// Takes away all that is drawn in a rectangle and on the floors above it, roofs included.
    Clear(TileRect),
    /// Lays what was [copied](EditorRequest::Copy), from this south-west tile.
    Paste(Tile),
    /// Defines a piece with this id, from a rectangle and the floors above it.
    SavePiece(String, TileRect),
    /// Lays the piece with this id, from this south-west tile.
    Stamp(String, Tile),
    /// Defines an empty map with this id.
    NewMap(String, TileRect),
    /// Grows the map with this id, until it holds the rectangle.
    GrowMap(String, TileRect),
    /// Adds a definition, which is given in RON.
    Define(DefinitionKey, String),
    /// Changes the text of a definition.
    Patch {
        /// Which.
        key: DefinitionKey,
        /// The [hash](crate::text_hash) of the text that the builder has seen. If that has changed, the patch is refused.
        seen: u64,
        /// In the order in which they apply. They count from the definition's opening bracket.
        splices: Vec<Splice>,
        /// It comes back in [`OpenDefinition::serial`].
        serial: u32,
    },
    /// Removes a definition.
    Delete(DefinitionKey),
    /// Goes back to the saved files.
    Discard,
    /// Settles the [`Conflict`] in a file.
    Resolve {
        /// The file.
        path: String,
        /// Whether the draft's lines are kept, or the file's.
        keeps_draft: bool,
    },
}

/// Action: all that a builder asks for, other than an [`Edit`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum EditorRequest {
    /// Centres the builder's view here. They are sent [`EditorUpdate`]s from then on.
    Look(Tile),
    /// Leaves the editor, and moves the builder's character to the nearest free tile.
    Play(Tile),
    /// Follows the text of a definition, or stops. The number comes back in [`OpenDefinition::serial`].
    Open(Option<DefinitionKey>, u32),
    /// Remembers a rectangle and the floors above it, for [`Change::Paste`].
    Copy(TileRect),
    /// Takes back the builder's last gesture.
    Undo,
    /// Makes it again.
    Redo,
    /// Writes the draft to the files, if it loads.
    Save,
}

/// What the server tells a builder.
#[derive(Message, Clone, Debug, PartialEq, Serialize, Deserialize, Reflect)]
#[reflect(opaque, Clone, Message)]
#[non_exhaustive]
pub enum EditorUpdate {
    /// The state of the draft.
    Status(DraftStatus),
    /// What the draft defines.
    Outline(GameOutline),
    /// The definition that they have opened.
    Definition(OpenDefinition),
    /// What `check` finds in the draft.
    Findings(Vec<Finding>),
    /// A request has succeeded, and this says how.
    Done(String),
    /// Why a request was not carried out.
    Refused(String),
}

/// The state of the draft, for one builder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DraftStatus {
    /// The files that differ from those on disk.
    pub unsaved: Vec<String>,
    /// The files that cannot be saved as they are.
    pub conflicts: Vec<Conflict>,
    /// Whether the draft loads. If not, the world runs the last one that did.
    pub loads: bool,
    /// Why the draft is not being kept on disk, if it is not.
    pub disk_error: Option<String>,
    /// Whether this builder has anything to undo.
    pub can_undo: bool,
    /// Whether they have anything to redo.
    pub can_redo: bool,
    /// The size of what they have copied.
    pub copied: Option<IVec2>,
    /// The other builders, and where each is looking.
    pub others: Vec<(String, Tile)>,
}

/// A file in which the draft and someone else have changed the same lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Conflict {
    /// From the game's folder.
    pub path: String,
    /// The start of the draft's lines.
    pub in_draft: String,
    /// The start of the lines on disk.
    pub in_file: String,
}

/// What the draft defines, secrets included.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GameOutline {
    /// The ids of each group, sorted. Kinds that have no group, such as scripts, go by their own name.
    pub ids: BTreeMap<String, Vec<String>>,
    /// Each drawn map.
    pub maps: Vec<(String, TileRect)>,
    /// The size of each piece.
    pub pieces: Vec<(String, IVec2)>,
    /// The blueprints that are doors.
    pub doors: Vec<Id<Blueprint>>,
    /// The radius of each spawner.
    pub spawners: BTreeMap<Id<Blueprint>, u8>,
}

/// The text of a definition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OpenDefinition {
    /// Which.
    pub key: DefinitionKey,
    /// Its text, or why there is none to show.
    pub text: Result<String, String>,
    /// Where it is written.
    pub file: String,
    /// The number of the builder's latest request about it.
    pub serial: u32,
    /// What refers to it.
    pub uses: Vec<Use>,
}

/// One place that refers to a definition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Use {
    /// The definition that it is in. A script and the settings have none.
    pub key: Option<DefinitionKey>,
    /// The field, condition or effect that has it, or else the file.
    pub within: String,
}

/// A problem in the draft.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// What is wrong, and how to mend it.
    pub message: String,
    /// The file and the line.
    pub place: String,
    /// The definition that has it, and how many bytes into it.
    pub definition: Option<(DefinitionKey, usize)>,
    /// The tile, if it is in a map's rows.
    pub tile: Option<Tile>,
    /// Whether the game cannot load, or be saved, until it is mended.
    pub stops_loading: bool,
}

#[derive(Debug)]
pub(crate) enum Asked {
    Edit(Edit),
    Request(EditorRequest),
}

/// What builders have sent in this frame.
#[derive(Resource, Default)]
pub(crate) struct Inbox(pub(crate) Vec<(Entity, Asked)>);

pub(crate) fn plugin(app: &mut App) {
    // They are prompt, so that a stroke shows at once and not at the next tick.
    app.replicate::<Builder>("editor.builder", Audience::Owner)
        .replicate_message::<EditorUpdate>("editor.update")
        .declare_prompt_action(
            "editor.edit",
            "Changes the draft of the content.",
            |In(it): In<Request<Edit>>, world: &mut World| {
                receive(world, it.player, Asked::Edit(it.action))
            },
        )
        .declare_prompt_action(
            "editor.request",
            "Looks around, undoes or saves in the editor.",
            |In(it): In<Request<EditorRequest>>, world: &mut World| {
                receive(world, it.player, Asked::Request(it.action))
            },
        );
}

fn receive(world: &mut World, player: Entity, asked: Asked) -> Verdict {
    let is_operator = world.get::<Operator>(player).is_some();
    let why = match world.get_resource_mut::<Inbox>() {
        Some(mut inbox) if is_operator => {
            inbox.0.push((player, asked));
            return Ok(());
        }
        Some(_) => "Only operators can edit.",
        None => "Editing is off on this server.",
    };
    world.resource_mut::<Outbox>().to_player(player, EditorUpdate::Refused(why.to_owned()));
    Ok(())
}
