//! Celebrates a new level or a finished quest, one banner at a time.

use std::{collections::VecDeque, f32::consts::TAU, ops::RangeInclusive};

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, FontId, Painter, Pos2, Rect, Ui, vec2};
use tickrealm_art::{Icon, prelude::*};
use tickrealm_combat::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_skills::prelude::*;
use tickrealm_story::prelude::*;

use crate::{
    client_spec,
    prelude::*,
    style::{BACKDROP, MARGIN},
    widgets::{outlined_heading, paint_icon},
};

const SECONDS: f32 = 4.0;
/// A banner has this long while others wait.
const HURRIED_SECONDS: f32 = 2.0;
const FADE_SECONDS: f32 = 0.3;
const MAX_WAITING: usize = 8;
const MAX_NAMED: usize = 3;
const ICON: f32 = 60.0;
const RAYS: u8 = 12;

struct Banner {
    icon: Option<Look>,
    title: Phrase,
    detail: Option<Phrase>,
}

#[derive(Resource, Default)]
struct Banners {
    waiting: VecDeque<Banner>,
    /// That of the first, in seconds.
    age: f32,
}

pub(crate) fn is_showing(world: &World) -> bool {
    !world.resource::<Banners>().waiting.is_empty()
}

pub(crate) fn plugin(app: &mut App) {
    let spec = client_spec(
        Phase::Logic,
        "ui.queue_banners",
        "Queues a banner for each new level and finished quest.",
    );
    app.add_message::<LevelUp>()
        .init_resource::<Banners>()
        .declare_system(spec, queue)
        .declare_panel(Panel::overlay("ui.banners", "Shows those banners.").order(-9), show);
}

impl Banners {
    fn lifetime(&self) -> f32 {
        if self.waiting.len() > 1 { HURRIED_SECONDS } else { SECONDS }
    }

    fn advance(&mut self, seconds: f32) {
        self.age += seconds;
        if self.waiting.is_empty() || self.age > self.lifetime() {
            self.waiting.pop_front();
            self.age = 0.0;
        }
    }
}

fn queue(
    mut banners: ResMut<Banners>,
    mut level_ups: MessageReader<LevelUp>,
    (mut old_levels, mut old_quests): (Local<Levels>, Local<Vec<Id<Quest>>>),
    player: Single<(Ref<LocalPlayer>, Option<Ref<Levels>>, Option<Ref<Journal>>)>,
    (content, combat, catalog): (Res<Content>, Option<Res<CombatSettings>>, Res<Catalog>),
    time: Res<Time>,
) {
    banners.advance(time.delta_secs());
    let (marker, levels, journal) = player.into_inner();
    if let Some(journal) = journal.filter(DetectChanges::is_changed) {
        let was_open = std::mem::replace(&mut *old_quests, journal.open_quests());
        let is_done = |&id: &Id<Quest>| {
            !marker.is_added() && journal.status(id, &content) == QuestStatus::Completed
        };
        let finished =
            was_open.into_iter().filter(is_done).filter_map(|id| content.get::<Quest>(id));
        banners.waiting.extend(finished.map(|quest| Banner {
            icon: content.id("icon_quests").map(Look::of),
            title: phrase!("Quest complete!"),
            detail: Some(phrase!(&quest.name)),
        }));
    }
    for &LevelUp { skill, level, .. } in level_ups.read() {
        let gained = (old_levels.get(skill).base + 1).min(level)..=level;
        let names = unlocked(skill, gained, combat.as_deref(), &content);
        let listed: Vec<_> = names.iter().take(MAX_NAMED).map(|&it| catalog.tr(it)).collect();
        let list = listed.join(", ") + if names.len() > MAX_NAMED { "…" } else { "" };
        banners.waiting.push_back(Banner {
            icon: Icon::look_of(skill, &content),
            title: phrase!(
                "{skill} level {level}!",
                skill = phrase!(SkillInfo::name_of(skill, &content)),
                level = level
            ),
            detail: (!names.is_empty()).then(|| phrase!("New: {things}", things = list)),
        });
    }
    banners.waiting.truncate(MAX_WAITING);
    if let Some(levels) = levels.filter(DetectChanges::is_changed) {
        *old_levels = Levels::clone(&levels);
    }
}

/// The names of the spells, prayers, gear and products that `levels` of `skill` allow.
fn unlocked<'a>(
    skill: Id<Skill>,
    levels: RangeInclusive<u32>,
    combat: Option<&CombatSettings>,
    content: &'a Content,
) -> Vec<&'a str> {
    let (magic, prayer) = combat.map_or((None, None), |it| (it.skills.magic, it.skills.prayer));
    let spells = content.iter::<Spell>().map(|(_, it)| (magic, it.level, &*it.name));
    let prayers = content.iter::<Prayer>().map(|(_, it)| (prayer, it.level, &*it.name));
    let gear = content.iter::<Equippable>().filter_map(|(item, it)| {
        Some((Some(skill), *it.requires.get(&skill)?, Item::name_of(item, content)))
    });
    let products = content.iter::<Recipe>().filter_map(|(_, it)| {
        Some((Some(it.skill), it.level, Item::name_of(it.outputs.first()?.item, content)))
    });
    let all = spells.chain(prayers).chain(gear).chain(products);
    let mut names: Vec<_> =
        all.filter(|it| it.0 == Some(skill) && levels.contains(&it.1)).map(|it| it.2).collect();
    names.dedup();
    names
}

fn show(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let banners = hud.world.resource::<Banners>();
    let Some(Banner { icon, title, detail }) = banners.waiting.front() else { return };
    let (whole, palette) = (ui.max_rect(), ui.palette().on_black());
    // Quests are finished in conversations, whose window would cover it.
    let mut painter =
        ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Tooltip, "banner".into()));
    let shown = (banners.age.min(banners.lifetime() - banners.age) / FADE_SECONDS).clamp(0.05, 1.0);
    painter.set_opacity(shown);

    let top = whole.center_top() + vec2(0.0, 0.16 * whole.height() + 40.0 + 12.0 * (1.0 - shown));
    let width = (whole.width() - 4.0 * MARGIN - 32.0).min(420.0);
    if icon.is_some() {
        paint_rays(&painter, top - vec2(0.0, ICON / 2.0), 0.4 * banners.age, palette.accent);
    }
    let behind = painter.add(egui::Shape::Noop);
    let mut rect = outlined_heading(
        &painter,
        top,
        Align2::CENTER_TOP,
        ui.tr(title),
        (28.0, width),
        palette.accent,
    );
    if let Some(detail) = detail {
        let text = painter.layout(ui.tr(detail), FontId::proportional(15.0), palette.text, width);
        let place = Align2::CENTER_TOP.anchor_size(rect.center_bottom(), text.size());
        painter.galley(place.min, text, palette.text);
        rect |= place;
    }
    let plate = egui::epaint::RectShape::new(
        rect.expand2(vec2(16.0, 6.0)),
        6,
        BACKDROP,
        (1.5, palette.accent),
        egui::StrokeKind::Inside,
    );
    painter.set(behind, plate);
    if let Some(icon) = *icon {
        let place = Rect::from_center_size(top - vec2(0.0, ICON / 2.0), vec2(ICON, ICON));
        paint_icon(&painter, hud, icon, place, Color32::WHITE);
    }
}

fn paint_rays(painter: &Painter, centre: Pos2, turn: f32, color: Color32) {
    let mut mesh = egui::Mesh::default();
    mesh.colored_vertex(centre, color);
    for ray in 0..RAYS {
        for side in [-0.13, 0.13] {
            let way = egui::Vec2::angled(turn + side + TAU * f32::from(ray) / f32::from(RAYS));
            mesh.colored_vertex(centre + way * 1.4 * ICON, Color32::TRANSPARENT);
        }
        mesh.add_triangle(0, 1 + 2 * u32::from(ray), 2 + 2 * u32::from(ray));
    }
    painter.add(mesh);
}
