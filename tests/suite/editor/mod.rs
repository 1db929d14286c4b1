//! The editor's server, driven by the actions that a builder's client sends.

mod definitions;
mod files;
mod forms;
mod land;
mod round_trips;
mod together;
mod world;

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use tickrealm::{
    editor::*,
    tiles::{Placement, TileRect},
};

use crate::support::*;

pub(crate) type Files = BTreeMap<String, Vec<u8>>;

/// The files in `folder`, without the editor's own.
pub(crate) fn files_in(folder: &Path) -> Files {
    let (mut files, mut open) = (Files::new(), vec![folder.to_owned()]);
    while let Some(path) = open.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => open
                .extend(entries.map(|it| it.unwrap().path()).filter(|it| !it.ends_with(".editor"))),
            Err(_) => {
                _ = files.insert(
                    path.strip_prefix(folder).unwrap().to_str().unwrap().to_owned(),
                    fs::read(&path).unwrap(),
                )
            }
        }
    }
    files
}

/// The game that `tickrealm new` writes.
pub(crate) fn village() -> Files {
    files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("crates/tickrealm_cli/template/game"))
}

fn starter() -> Files {
    files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("assets"))
}

pub(crate) fn write_game(files: &Files) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (path, bytes) in files {
        fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        fs::write(folder.path().join(path), bytes).unwrap();
    }
    folder
}

pub(crate) fn editable(folder: PathBuf) -> impl Fn(&mut App) + Clone + Send + Sync {
    move |app| {
        _ = app.add_plugins(rules(ContentSource::folder(&folder))).insert_resource(AllowEditing)
    }
}

pub(crate) fn rect(from: (i32, i32), to: (i32, i32)) -> TileRect {
    TileRect::between(tile(from.0, from.1), tile(to.0, to.1))
}

/// All that the map of `world` says about a tile, in ids.
pub(crate) fn describe(world: &World, tile: Tile) -> String {
    let (map, content) = (world.resource::<WorldMap>(), world.resource::<Content>());
    let thing =
        |edge| map.placement(tile, edge).map(|it| (content.id_text(it.blueprint), it.facing));
    let edges = Edge::ALL
        .map(|edge| (map.wall(tile, edge).map(|it| content.id_text(it)), thing(Some(edge))));
    format!(
        "{:?} {:?} {edges:?}",
        map.surface(tile).map(|it| (content.id_text(it.ground), it.height)),
        thing(None)
    )
}

/// What one builder has been told.
#[derive(Default)]
struct Heard {
    status: DraftStatus,
    outline: GameOutline,
    findings: Vec<Finding>,
    definition: Option<OpenDefinition>,
    answer: Option<Result<String, String>>,
}

/// A server that edits a folder. Ada is its first builder.
#[derive(Deref, DerefMut)]
struct Site {
    #[deref]
    game: TestGame,
    ada: TestClient,
    heard: HashMap<usize, (TestClient, Heard)>,
    gestures: u32,
    folder: tempfile::TempDir,
}

impl Site {
    fn open(files: &Files) -> Self {
        Self::in_folder(write_game(files))
    }

    fn in_folder(folder: tempfile::TempDir) -> Self {
        let mut game = TestGame(Harness::new(editable(folder.path().to_owned())));
        let ada = game.join("Ada");
        let mut site = Self { game, ada, heard: default(), gestures: 0, folder };
        site.seat(ada);
        site
    }

    /// Stops the server without a save, and starts it again.
    fn restart(self, meanwhile: impl FnOnce(&Path)) -> Self {
        drop(self.game);
        meanwhile(self.folder.path());
        Self::in_folder(self.folder)
    }

    fn seat(&mut self, builder: TestClient) {
        self.character(builder).insert(Operator);
        self.heard.insert(self.heard.len(), (builder, default()));
        self.ask_as(builder, EditorRequest::Look(tile(0, 0))).unwrap();
    }

    fn add_builder(&mut self, name: &str) -> TestClient {
        let builder = self.join(name);
        self.seat(builder);
        builder
    }

    fn heard_by(&mut self, builder: TestClient) -> &mut Heard {
        &mut self.heard.values_mut().find(|it| it.0 == builder).unwrap().1
    }

    fn heard(&mut self) -> &mut Heard {
        self.heard_by(self.ada)
    }

    fn pass(&mut self) {
        self.game.tick();
        for (builder, heard) in self.heard.values_mut() {
            for update in self.game.messages(*builder) {
                match update {
                    EditorUpdate::Status(status) => heard.status = status,
                    EditorUpdate::Outline(outline) => heard.outline = outline,
                    EditorUpdate::Findings(findings) => heard.findings = findings,
                    EditorUpdate::Definition(definition) => heard.definition = Some(definition),
                    EditorUpdate::Done(text) => heard.answer = Some(Ok(text)),
                    EditorUpdate::Refused(why) => heard.answer = Some(Err(why)),
                    _ => unreachable!(),
                }
            }
        }
    }

    /// Waits for the editor's other threads.
    #[track_caller]
    fn wait(&mut self, is_done: impl Fn(&mut Self) -> bool) {
        let started = Instant::now();
        while !is_done(self) {
            assert!(
                started.elapsed() < Duration::from_secs(120),
                "it never happened: {:?}",
                self.heard().findings
            );
            std::thread::sleep(Duration::from_millis(10));
            self.pass();
        }
    }

    fn send(
        &mut self,
        builder: TestClient,
        action: impl Serialize + Send + 'static,
    ) -> Result<String, String> {
        self.heard_by(builder).answer = None;
        self.act(builder, action);
        (0..3).for_each(|_| self.pass());
        self.heard_by(builder).answer.clone().unwrap_or(Ok(String::new()))
    }

    fn ask_as(&mut self, builder: TestClient, request: EditorRequest) -> Result<String, String> {
        self.send(builder, request)
    }

    fn edit_as(&mut self, builder: TestClient, change: Change) -> Result<String, String> {
        self.gestures += 1;
        self.send(builder, Edit { gesture: self.gestures, change })
    }

    fn try_edit(&mut self, change: Change) -> Result<String, String> {
        self.edit_as(self.ada, change)
    }

    #[track_caller]
    fn edit(&mut self, change: Change) {
        self.try_edit(change).unwrap();
    }

    #[track_caller]
    fn ask(&mut self, request: EditorRequest) {
        self.ask_as(self.ada, request).unwrap();
    }

    fn try_save(&mut self) -> Result<String, String> {
        _ = self.ask_as(self.ada, EditorRequest::Save);
        self.wait(|it| it.heard().answer.is_some());
        self.heard().answer.clone().unwrap()
    }

    /// Returns the folder's files.
    #[track_caller]
    fn save(&mut self) -> Files {
        self.try_save().unwrap();
        files_in(self.folder.path())
    }

    fn text(&self, path: &str) -> String {
        fs::read_to_string(self.folder.path().join(path)).unwrap()
    }

    /// Changes a file as a text editor would.
    fn rewrite(&self, path: &str, old: &str, new: &str) {
        assert!(self.text(path).contains(old));
        fs::write(self.folder.path().join(path), self.text(path).replace(old, new)).unwrap();
    }

    fn painting(&self, area: TileRect, ground: &str) -> Change {
        Change::Paint(Cover::Rect(area), Some(self.id(ground)))
    }

    fn placing(&self, at: Tile, thing: &str) -> Change {
        Change::Place(at, Some(Placement { blueprint: self.id(thing), facing: None }))
    }

    #[track_caller]
    fn paint(&mut self, area: TileRect, ground: &str) {
        self.edit(self.painting(area, ground));
    }

    #[track_caller]
    fn place(&mut self, at: Tile, thing: &str) {
        self.edit(self.placing(at, thing));
    }

    fn open_definition(&mut self, builder: TestClient, key: &DefinitionKey) -> OpenDefinition {
        self.ask_as(builder, EditorRequest::Open(Some(key.clone()), 0)).unwrap();
        self.heard_by(builder).definition.clone().unwrap()
    }

    /// The patch that puts `new` in place of `old` in a definition.
    fn patching(
        &mut self,
        builder: TestClient,
        (group, id): (&str, &str),
        old: &str,
        new: &str,
    ) -> Change {
        let key = DefinitionKey::new(group, id);
        let text = self.open_definition(builder, &key).text.unwrap();
        let splice =
            Splice { at: text.find(old).unwrap(), old: old.to_owned(), new: new.to_owned() };
        Change::Patch { key, seen: text_hash(&text), splices: vec![splice], serial: 0 }
    }

    #[track_caller]
    fn patch(&mut self, key: (&str, &str), old: &str, new: &str) {
        let change = self.patching(self.ada, key, old, new);
        self.edit(change);
    }

    /// The ground of a tile, as Ada's client has it.
    fn ground(&self, at: Tile) -> &str {
        let world = self.client(self.ada);
        world
            .resource::<WorldMap>()
            .surface(at)
            .map_or("", |it| world.resource::<Content>().id_text(it.ground))
    }

    fn height(&self, at: Tile) -> f32 {
        self.client(self.ada).resource::<WorldMap>().surface(at).unwrap().height
    }

    /// The blueprint of the entity that the map has put on a tile.
    fn standing(&self, at: Tile) -> Option<(&str, Entity)> {
        let mut all = self.server().try_query_filtered::<(Entity, &Home, &FromBlueprint), (With<EntityId>, Without<Player>)>().unwrap();
        let found: Vec<_> = all.iter(self.server()).filter(|it| it.1.0 == at).collect();
        assert!(found.len() <= 1, "{at:?} has {} things", found.len());
        found.first().map(|it| (self.server().resource::<Content>().id_text(it.2.0), it.0))
    }
}

/// The lines that only `before` has, and those that only `after` has.
fn changed_lines(before: &[u8], after: &[u8]) -> (Vec<String>, Vec<String>) {
    let [before, after] =
        [before, after].map(|it| str::from_utf8(it).unwrap().lines().collect::<Vec<_>>());
    let only = |one: &[&str], other: &[&str]| {
        one.iter().filter(|it| !other.contains(it)).map(|it| it.trim().to_owned()).collect()
    };
    (only(&before, &after), only(&after, &before))
}
