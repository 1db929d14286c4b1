//! Writes a stroke into the maps. Room is made for it first, in steps of their own.

use std::collections::{BTreeMap, BTreeSet};

use tickrealm_content::prelude::*;
use tickrealm_tiles::{Ground, Terrains, Wall, prelude::*};

use super::{
    LEGEND, Land, MAP,
    legend::{PARTS, entry_text, free_key},
    plan::{Plan, Stroke},
};
use crate::{
    Splice, height_column,
    legend::{CLEAR, Meaning},
    ron_text::{Container, block, quote},
    server::{
        draft::{Draft, FileId},
        history::Effect,
        index::Span,
        session::{Outcome, Session},
    },
};

/// A stroke needs at most a map for each floor, then heights, longer rows and legends' entries.
const MAX_ROUNDS: usize = 24;

impl Draft {
    pub(super) fn splice(&self, span: &Span, new: impl Into<String>) -> (FileId, Splice) {
        (span.file, Splice::replace(&self.files[span.file].text, span.range.clone(), new))
    }

    pub(super) fn container(&self, span: &Span) -> Option<Container<'_>> {
        Container::at(&self.files[span.file].text, span.range.clone())
    }
}

impl Span {
    pub(super) fn end(&self) -> Self {
        Self { file: self.file, range: self.range.end..self.range.end }
    }

    pub(super) fn start(&self) -> Self {
        Self { file: self.file, range: self.range.start..self.range.start }
    }
}

fn check(stroke: &Stroke, content: &Content) -> Outcome {
    // Maps reach a little past what is drawn.
    if stroke.places().iter().any(|&(tile, _)| {
        Plot::at(tile).is_some()
            || !tile.offset(16, 16).is_in_bounds()
            || !tile.offset(-16, -16).is_in_bounds()
    }) {
        return Err("No map can lie there.".to_owned());
    }
    let things = stroke.things.values().flatten().map(|it| it.blueprint);
    let are_defined =
        stroke.grounds.values().flatten().all(|&it| content.get::<Ground>(it).is_some())
            && stroke
                .edges
                .values()
                .filter_map(|it| it.wall)
                .all(|it| content.get::<Wall>(it).is_some())
            && things
                .chain(stroke.edges.values().filter_map(|it| it.spawn))
                .all(|it| content.group_of(it).is_some_and(|it| it != "players"));
    if are_defined { Ok(()) } else { Err("That is not something which a map can have.".to_owned()) }
}

impl Session {
    pub(in crate::server) fn draw(&mut self, stroke: Stroke, content: &Content) -> Outcome {
        check(&stroke, content)?;
        let terrains = Terrains::of(content);
        for _ in 0..MAX_ROUNDS {
            let land = self.land(content);
            if let Some(id) = &land.unreadable {
                return Err(format!(
                    "The map {id} has rows that are not ordinary strings, so the editor cannot read it."
                ));
            }
            let (plan, structure) = (land.plan(&stroke, &self.draft, &terrains), self.structure);
            if !plan.homeless.is_empty() {
                self.make_room(&plan.homeless, &land)?;
                continue;
            }
            self.add_heights(&plan, &land);
            if self.structure == structure {
                self.lengthen_rows(&plan, &land);
            }
            if self.structure == structure {
                self.add_keys(&plan, &land, content);
            }
            if self.structure == structure {
                let places = plan
                    .characters
                    .iter()
                    .map(|it| it.1)
                    .chain(plan.heights.iter().map(|it| (it.1, None)))
                    .collect();
                let splices = cell_splices(&plan, &land, &self.draft);
                self.commit_together(Effect::Cells { places, moves: stroke.moves }, splices);
                return Ok(());
            }
        }
        Err("The maps have no room for that.".to_owned())
    }

    fn add_heights(&mut self, plan: &Plan, land: &Land) {
        let (index, mut splices) = (self.index(), Vec::new());
        let sheets: BTreeSet<_> = plan.heights.iter().map(|it| it.0).collect();
        for sheet in
            sheets.into_iter().map(|it| &land.sheets[it]).filter(|it| it.heights.is_empty())
        {
            let Some(definition) = index.get(MAP, &sheet.id) else { continue };
            let row = quote(&height_column(None).repeat(sheet.size().x as usize));
            let rows = || (0..sheet.size().y).map(|_| row.clone());
            splices.extend(match definition.field("heights") {
                Some(empty) => Some(self.draft.splice(empty, block("[]", "", rows()))),
                None => self.draft.container(&definition.value).map(|it| {
                    (
                        definition.value.file,
                        it.push(|indent| format!("heights: {}", block("[]", indent, rows()))),
                    )
                }),
            });
        }
        self.commit_together(Effect::Room { reloads: false }, splices);
    }

    /// A row that ends too soon is filled to the width of its map.
    fn lengthen_rows(&mut self, plan: &Plan, land: &Land) {
        let characters = plan.characters.iter().filter_map(|&(sheet, place, _)| {
            let (sheet, (row, column)) = (&land.sheets[sheet], land.sheets[sheet].position(place)?);
            Some((&sheet.rows[row], column, sheet.width, CLEAR.to_string()))
        });
        let heights = plan.heights.iter().filter_map(|&(sheet, tile, _)| {
            let (sheet, (row, column)) =
                (&land.sheets[sheet], land.sheets[sheet].height_position(tile)?);
            Some((&sheet.heights[row], column, sheet.size().x as usize, height_column(None)))
        });
        let short = characters.chain(heights).filter(|(row, column, ..)| *column >= row.length);
        let splices: BTreeMap<_, _> = short
            .map(|(row, _, width, filler)| {
                (
                    (row.inside.file, row.inside.range.end),
                    self.draft.splice(&row.inside.end(), filler.repeat(width - row.length)),
                )
            })
            .collect();
        self.commit_together(Effect::Room { reloads: false }, splices.into_values().collect());
    }

    fn add_keys(&mut self, plan: &Plan, land: &Land, content: &Content) {
        let mut missing = BTreeMap::<_, BTreeSet<Meaning>>::new();
        for &(sheet, (_, edge), meaning) in &plan.characters {
            let (legend, part) = (&land.sheets[sheet].legend, usize::from(edge.is_some()));
            if let Some(meaning) =
                meaning.filter(|&it| land.legends[legend].key_for(part, it, CLEAR).is_none())
            {
                missing.entry((legend, part)).or_default().insert(meaning);
            }
        }
        for ((legend, part), meanings) in missing {
            let Some(mut span) = self
                .index()
                .get(LEGEND, legend)
                .map(|it| it.field(PARTS[part]).cloned().ok_or(it.value.clone()))
            else {
                continue;
            };
            let (mut taken, mut splices) =
                (BTreeSet::from_iter(land.legends[legend].parts[part].keys().copied()), Vec::new());
            let mut entries = meanings.into_iter().map(|meaning| {
                let key = free_key(meaning, content, |it| taken.contains(&it));
                taken.insert(key);
                entry_text(key, meaning, content)
            });
            match &mut span {
                Ok(span) => {
                    let mut text = self.draft.files[span.file].text.clone();
                    while let Some((entry, container)) =
                        entries.next().zip(Container::at(&text, span.range.clone()))
                    {
                        let splice = container.push(|_| entry.clone());
                        span.range.end += splice.new.len() - splice.old.len();
                        splice.apply(&mut text);
                        splices.push((span.file, splice));
                    }
                }
                Err(definition) => {
                    let entries: Vec<_> = entries.collect();
                    let field = |indent: &str| {
                        format!("{}: {}", PARTS[part], block("{}", indent, entries.clone()))
                    };
                    splices.extend(
                        self.draft
                            .container(definition)
                            .map(|it| (definition.file, it.push(field))),
                    );
                }
            }
            self.commit(Effect::Room { reloads: false }, splices);
        }
    }
}

fn cell_splices(plan: &Plan, land: &Land, draft: &Draft) -> Vec<(FileId, Splice)> {
    let mut splices = BTreeMap::new();
    let mut add = |span: &Span, new: &str| {
        _ = splices.insert((span.file, span.range.start), draft.splice(span, new).1)
    };
    for &(sheet, place, meaning) in &plan.characters {
        let sheet = &land.sheets[sheet];
        let Some(span) =
            sheet.position(place).and_then(|(row, column)| sheet.rows[row].span(column))
        else {
            continue;
        };
        let preferred = if place.1 == Some(Edge::West) { '|' } else { '-' };
        let key = meaning.and_then(|it| {
            land.legends[&sheet.legend].key_for(usize::from(place.1.is_some()), it, preferred)
        });
        // The stroke depends on the legend's entry, so whoever has added that cannot undo it.
        key.inspect(|it| add(it.1, it.1.text(draft)));
        let quoted = quote(&key.map_or(CLEAR, |it| it.0).to_string());
        add(&span, &quoted[1..quoted.len() - 1]);
    }
    for &(sheet, tile, height) in &plan.heights {
        let sheet = &land.sheets[sheet];
        let Some((row, column)) =
            sheet.height_position(tile).map(|(row, column)| (&sheet.heights[row], column))
        else {
            continue;
        };
        let text = height_column(height);
        row.span(column)
            .inspect(|span| add(span, if row.is_even() { &text } else { text.trim_start() }));
    }
    let mut runs = Vec::<(FileId, Splice)>::new();
    for ((file, at), splice) in splices {
        match runs
            .last_mut()
            .filter(|(last_file, last)| *last_file == file && last.at + last.old.len() == at)
        {
            Some((_, last)) => {
                last.old += &splice.old;
                last.new += &splice.new;
            }
            None => runs.push((file, splice)),
        }
    }
    runs
}
