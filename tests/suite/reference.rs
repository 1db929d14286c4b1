//! Compares the game's own formulas and routes with the answers of other implementations.

use std::{env, fs, iter};

use serde_json::{Value, json};
use tickrealm::{
    combat::{StanceBonuses, formulas},
    items::Prices,
};

use crate::support::*;

/// An error says why a case could not be run.
type Outcome<T = Value> = Result<T, String>;

#[test]
fn reference_cases() {
    let usual = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reference_cases.json");
    let path = env::var_os("TICKREALM_CASES").unwrap_or(usual.into());
    let text = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path:?}: {error}"));

    let failures = failures(&text);
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
}

#[test]
fn every_wrong_unknown_or_incomplete_case_is_reported_by_id() {
    let file = json!({"cases": [
        {"id": "right", "kind": "xp_for_level", "input": {"level": 2}, "expected": 83},
        {"id": "wrong", "kind": "xp_for_level", "input": {"level": 2}, "expected": 84},
        {"id": "unknown", "kind": "juggling", "input": {}, "expected": 3},
        {"id": "incomplete", "kind": "xp_for_level", "input": {}, "expected": 0},
    ]});

    let failures = failures(&file.to_string());
    let ids: Vec<_> = failures.iter().map(|it| it.split(':').next().unwrap()).collect();
    assert_eq!(ids, ["wrong", "unknown", "incomplete"]);
}

#[test]
fn a_file_with_no_cases_fails() {
    for text in ["", "{}", r#"{"cases": []}"#] {
        assert_eq!(failures(text).len(), 1, "{text:?}");
    }
}

#[derive(Deserialize)]
struct File {
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    id: String,
    kind: String,
    input: Value,
    expected: Value,
}

fn failures(text: &str) -> Vec<String> {
    let failure = |Case { id, kind, input, expected }| match answer(&kind, &Input(input)) {
        Ok(answer) if answer == expected => None,
        Ok(answer) => Some(format!("{id}: expected {expected}, got {answer}")),
        Err(reason) => Some(format!("{id}: {reason}")),
    };
    match serde_json::from_str::<File>(text) {
        Ok(file) if file.cases.is_empty() => vec!["the file has no cases".to_owned()],
        Ok(file) => file.cases.into_iter().filter_map(failure).collect(),
        Err(error) => vec![format!("the file cannot be read: {error}")],
    }
}

fn answer(kind: &str, input: &Input) -> Outcome {
    let settings = CombatSettings::default();
    let number = |name| input.get::<u32>(name);
    let bonus = || input.get::<i32>("bonus");
    let mob_level = || number("level").map(formulas::effective_mob_level);
    let player_level =
        |effective: fn(u32, u32, Stance, DamageKind, StanceBonuses) -> u32| -> Outcome<u32> {
            let (stance, kind) = (input.stance()?, input.damage("type")?);
            Ok(effective(number("level")?, number("prayer_pct")?, stance, kind, settings.stances))
        };
    Ok(match kind {
        "xp_for_level" => json!(Xp::for_level(number("level")?).in_tenths() / 10),
        "level_for_xp" => json!(Xp::whole(number("xp")?).level(number("max_level")?)),
        "combat_level" => json!(formulas::combat_level(formulas::BaseLevels {
            attack: number("attack")?,
            strength: number("strength")?,
            defence: number("defence")?,
            hitpoints: number("hitpoints")?,
            ranged: number("ranged")?,
            magic: number("magic")?,
            prayer: number("prayer")?,
        })),
        "max_hit" => {
            json!(formulas::max_hit(player_level(formulas::effective_strength)?, bonus()?))
        }
        "attack_roll" => json!(formulas::roll(player_level(formulas::effective_attack)?, bonus()?)),
        "player_defence_roll" => {
            json!(formulas::roll(defence_level(input, settings.stances)?, bonus()?))
        }
        "mob_roll" => json!(formulas::roll(mob_level()?, bonus()?)),
        "mob_max_hit" => json!(formulas::max_hit(mob_level()?, bonus()?)),
        "spell_max_hit" => {
            let bonus = input.get("damage_bonus_permille")?;
            json!(formulas::spell_max_hit(number("base_max_hit")?, bonus))
        }
        "hit_chance" => {
            let odds = formulas::hit_chance(input.get("attack_roll")?, input.get("defence_roll")?);
            basis_points(odds.wins, odds.out_of)
        }
        "prayer_ticks" => {
            let bonus = input.get("prayer_bonus")?;
            let (points, drain) = (number("points")?, number("drain")?);
            json!(formulas::prayer_ticks(points, bonus, drain, settings.prayer_resistance))
        }
        "skill_chance" => {
            let chance = SkillChance(input.get("low")?, input.get("high")?);
            basis_points(chance.out_of_256(number("level")?).into(), 256)
        }
        "shop_buy" => total_price(input, Prices::to_buy)?,
        "shop_sell" => total_price(input, Prices::to_sell)?,
        "route" => route(input)?,
        "line_of_sight" => json!(input.collision()?.sees(input.mover()?, input.target()?)),
        "chase" => chase(input)?,
        _ => return Err(format!("unknown kind `{kind}`")),
    })
}

fn basis_points(wins: u64, out_of: u64) -> Value {
    let (wins, out_of) = (u128::from(wins), u128::from(out_of));
    json!(((20_000 * wins + out_of) / (2 * out_of)) as u64)
}

fn defence_level(input: &Input, stances: StanceBonuses) -> Outcome<u32> {
    let (level, prayer) = (input.get("defence")?, input.get("defence_prayer_pct")?);
    Ok(if input.damage("against")? == DamageKind::Magic {
        let magic = (input.get("magic")?, input.get_or("magic_prayer_pct", 100)?);
        formulas::effective_magic_defence(magic, (level, prayer), input.stance()?, stances)
    } else {
        formulas::effective_defence(level, prayer, input.stance()?, stances)
    })
}

fn total_price<I: Iterator<Item = u64>>(
    input: &Input,
    units: fn(Prices, u32, u32, u32) -> I,
) -> Outcome {
    let mut prices = Prices::default();
    prices.asks = input.get("rate_permille")?;
    prices.pays = prices.asks;
    prices.change = input.get("change_permille")?;
    let units = units(prices, input.get("value")?, input.get("base_stock")?, input.get("stock")?);
    Ok(json!(units.take(input.get("count")?).sum::<u64>()))
}

fn route(input: &Input) -> Outcome {
    let goal = match &*input.get::<String>("goal")? {
        "tile" => Goal::new(input.target()?, Reach::Upon),
        "adjacent" => Goal::new(input.target()?, Reach::default()),
        other => return Err(format!("unknown goal `{other}`")),
    };
    let search = if input.get("fallback")? { Collision::route } else { Collision::exact_route };
    let mover = input.mover()?;
    Ok(coordinates(search(&input.collision()?, mover, goal).tiles(mover.corner)))
}

fn chase(input: &Input) -> Outcome {
    let (collision, mut mob, target) = (input.collision()?, input.mover()?, input.target()?);
    let tiles = iter::repeat_with(|| {
        if !collision.reaches(mob, Goal::new(target, Reach::default()))
            && let Some(heading) = collision.chase_step(mob, target)
        {
            mob.corner = mob.corner.step(heading);
        }
        mob.corner
    });
    Ok(coordinates(tiles.take(input.get("ticks")?)))
}

fn coordinates(tiles: impl Iterator<Item = Tile>) -> Value {
    tiles.map(|tile| json!([tile.x, tile.z])).collect()
}

struct Input(Value);

#[derive(Deserialize)]
struct Wall {
    at: Tile,
    side: char,
    blocks_sight: bool,
}

impl Input {
    fn get<T: serde::de::DeserializeOwned>(&self, name: &str) -> Outcome<T> {
        T::deserialize(&self.0[name]).map_err(|error| format!("`{name}`: {error}"))
    }

    fn get_or<T: serde::de::DeserializeOwned>(&self, name: &str, usual: T) -> Outcome<T> {
        Ok(self.get::<Option<T>>(name)?.unwrap_or(usual))
    }

    fn stance(&self) -> Outcome<Stance> {
        let name = self.get::<String>("stance")?.to_lowercase().replace([' ', '_', '-'], "");
        Ok(match &*name {
            "accurate" => Stance::Accurate,
            "aggressive" => Stance::Aggressive,
            "defensive" => Stance::Defensive,
            "controlled" => Stance::Controlled,
            "rapid" => Stance::Rapid,
            "longrange" => Stance::Longrange,
            "autocast" | "manualcast" | "spell" => Stance::Spell,
            "defensiveautocast" | "defensivespell" => Stance::DefensiveSpell,
            other => return Err(format!("unknown stance `{other}`")),
        })
    }

    fn damage(&self, name: &str) -> Outcome<DamageKind> {
        Ok(match &*self.get::<String>(name)? {
            "melee" => DamageKind::Crush,
            "ranged" => DamageKind::Ranged,
            "magic" => DamageKind::Magic,
            other => return Err(format!("unknown type `{other}`")),
        })
    }

    fn mover(&self) -> Outcome<Area> {
        let side = self.get_or("size", 1)?;
        Ok(Area::new(self.get("from")?, Footprint::new(side, side)))
    }

    fn target(&self) -> Outcome<Area> {
        let (width, length) = self.get_or("to_size", (1, 1))?;
        Ok(Area::new(self.get("to")?, Footprint::new(width, length)))
    }

    fn collision(&self) -> Outcome<Collision> {
        let mut collision = Collision::default();
        for (z, row) in (0..).zip(self.get::<Vec<String>>("map")?.iter().rev()) {
            for (x, key) in (0..).zip(row.chars()) {
                let blocks = match key {
                    '.' | '~' => Blocks::Nothing,
                    'o' => Blocks::Walking,
                    '#' => Blocks::WalkingAndSight,
                    other => return Err(format!("unknown tile `{other}`")),
                };
                collision.set_ground(tile(x, z), key != '~');
                collision.add_object(tile(x, z).into(), blocks);
            }
        }
        for Wall { at, side, blocks_sight } in self.get_or("walls", Vec::new())? {
            let edge = match side {
                'N' => Edge::North,
                'E' => Edge::East,
                'S' => Edge::South,
                'W' => Edge::West,
                other => return Err(format!("unknown side `{other}`")),
            };
            let blocks = if blocks_sight { Blocks::WalkingAndSight } else { Blocks::Walking };
            collision.add_wall(at, edge, blocks);
        }
        Ok(collision)
    }
}
