use bevy::app::{PluginGroup, PluginGroupBuilder};

use crate::prelude::*;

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
        let content = self.content;
        #[cfg(feature = "starter")]
        let content = content.with_base("starter", starter_content);
        let group = PluginGroupBuilder::start::<Self>()
            .add(CorePlugin::default())
            .add(ContentPlugin::new(content))
            .add(NetPlugin)
            .add(TilesPlugin)
            .add(ItemsPlugin)
            .add(SkillsPlugin)
            .add(CombatPlugin)
            .add(StoryPlugin)
            .add(StatusesPlugin)
            .add(AbilitiesPlugin)
            .add(ScreensPlugin)
            .add(BehaviorPlugin)
            .add(ArtPlugin)
            .add(OnlinePlugin)
            .add(RealmPlugin)
            .add(InstancesPlugin)
            .add(PartiesPlugin)
            .add(DungeonsPlugin)
            .add(HousesPlugin)
            .add(DuelsPlugin)
            .add(GuildsPlugin)
            .add(MailPlugin)
            .add(MarketPlugin)
            .add(LeaderboardsPlugin)
            .add(GymPlugin)
            .add(EditorPlugin)
            .add(crate::optional::plugin);
        #[cfg(feature = "physics")]
        let group = group.add_after::<TilesPlugin>(PhysicsPlugin);
        group
    }
}

/// The window's side of a game: controls, the 3D picture, sound and the HUD. They need Bevy's `DefaultPlugins`.
#[cfg(feature = "client")]
#[derive(Debug, Default)]
pub struct ClientPlugins;

#[cfg(feature = "client")]
impl PluginGroup for ClientPlugins {
    fn build(self) -> PluginGroupBuilder {
        let group = PluginGroupBuilder::start::<Self>()
            .add(ControlsPlugin)
            .add(PresentationPlugin)
            .add(HudPlugin)
            .add(EditorUiPlugin)
            .add(SingleThreadedPlugin);
        #[cfg(feature = "sound")]
        let group = group.add_before::<HudPlugin>(SoundPlugin);
        group
    }
}
