use tickrealm::prelude::*;

/// The yard, with looks borrowed from the starter game.
pub(crate) fn yard() -> ContentSource {
    ContentSource::default()
        .with_file("yard.ron", include_str!("yard.ron"))
        .with_file("models.ron", include_str!("models.ron"))
        .with_file("bell.rhai", include_str!("bell.rhai"))
        .with_file("grounds.ron", include_str!("../../assets/world/grounds.ron"))
        .with_file("nature.ron", include_str!("../../assets/models/nature.ron"))
        .with_file("particles.ron", include_str!("../../assets/models/particles.ron"))
        .with_file("people.ron", include_str!("../../assets/models/people.ron"))
        .with_file("town.ron", include_str!("../../assets/models/town.ron"))
        .with_file("walls.ron", include_str!("../../assets/models/walls.ron"))
}
