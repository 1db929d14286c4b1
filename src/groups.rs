use bevy::app::{App, PluginGroup, PluginGroupBuilder};

use crate::{content::OptionalPlugins, prelude::*};

/// The rules of the game and the link. Both sides add these, and none needs a window.
///
/// Leave one out with `.build().disable::<P>()`. The launch fails, naming it, if another needs it.
#[derive(Debug, Default)]
pub struct GamePlugins {
    content: ContentSource,
}

impl GamePlugins {
    /// The game that `content` defines.
    pub fn new(content: ContentSource) -> Self {
        Self { content }
    }
}

impl PluginGroup for GamePlugins {
    fn build(self) -> PluginGroupBuilder {
        PluginGroupBuilder::start::<Self>()
            .add(CorePlugin::default())
            .add(ContentPlugin::new(self.content))
            .add(NetPlugin)
            .add(TilesPlugin)
            .add(PhysicsPlugin)
            .add(ItemsPlugin)
            .add(SkillsPlugin)
            .add(CombatPlugin)
            .add(StoryPlugin)
            .add(BehaviorPlugin)
            .add(ArtPlugin)
            .add(OnlinePlugin)
            .add(name_optional_plugins)
    }
}

fn name_optional_plugins(app: &mut App) {
    let plugins = app.world_mut().remove_resource::<OptionalPlugins>().unwrap_or_default();
    let plugins = plugins.with::<TilesPlugin>().with::<PhysicsPlugin>().with::<ItemsPlugin>();
    let plugins = plugins.with::<SkillsPlugin>().with::<CombatPlugin>().with::<StoryPlugin>();
    app.insert_resource(plugins.with::<BehaviorPlugin>().with::<ArtPlugin>());
}

/// The window's side of a game: controls, the 3D picture, sound and the HUD. They need Bevy's `DefaultPlugins`.
#[cfg(feature = "client")]
#[derive(Debug, Default)]
pub struct ClientPlugins;

#[cfg(feature = "client")]
impl PluginGroup for ClientPlugins {
    fn build(self) -> PluginGroupBuilder {
        PluginGroupBuilder::start::<Self>()
            .add(ControlsPlugin)
            .add(PresentationPlugin)
            .add(SoundPlugin)
            .add(HudPlugin)
    }
}
