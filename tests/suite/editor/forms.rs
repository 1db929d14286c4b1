//! The shapes that forms are made from.

use tickrealm::content::{Form, Shape, content_groups, ron_parts};

use super::*;

fn part<'a>(shape: &'a Shape, path: &[&str]) -> &'a Shape {
    path.iter().fold(shape, |shape, &step| match shape.form() {
        Form::List(item) | Form::Map(_, item) => item,
        Form::Choice(choices) => &choices.iter().find(|it| it.0 == step).unwrap().1,
        Form::Tuple(_, items) => &items[step.parse::<usize>().unwrap()],
        _ => {
            &shape
                .fields()
                .iter()
                .find(|it| it.name == step)
                .unwrap_or_else(|| panic!("no {step}"))
                .shape
        }
    })
}

#[test]
fn shapes_know_references_words_and_required_fields() {
    let (game, _) = TestGame::start("");
    let groups = content_groups(game.server());
    let shape = |group, path: &[&str]| {
        part(&groups.iter().find(|it| it.name == group).unwrap().shape, path).clone()
    };

    assert!(matches!(shape("npcs", &["dialogue"]).form(), Form::Reference("dialogue")));
    assert!(matches!(shape("grounds", &["color"]).form(), Form::Color));
    assert!(matches!(
        shape("quests", &["rewards", "", "GiveXp", "0"]).form(),
        Form::Reference("skill")
    ));
    assert!(matches!(
        shape("quests", &["requires", "", "Not", "HasItem", "item"]).form(),
        Form::Reference("item")
    ));
    assert_eq!(
        shape("roofs", &[]).example(),
        r##"(from: (0, 0), to: (1, 1), color: "#909090", gable: "#909090")"##
    );
    assert_eq!(shape("dialogues", &["nodes", ""]).example(), r#"(says: "")"#);
}

/// The values in `text` that a form would have to show as raw RON.
fn raw_values(text: &str, at: std::ops::Range<usize>, shape: &Shape, found: &mut Vec<String>) {
    let (value, parts) = (&text[at.clone()], ron_parts(text, at.clone()).unwrap_or_default());
    let mut visit = |part: &tickrealm::content::RonPart, shape: &Shape| {
        raw_values(text, part.value.clone(), shape, found)
    };
    match shape.form() {
        Form::List(item) | Form::Map(_, item) => parts.iter().for_each(|it| visit(it, item)),
        Form::Tuple(_, items) => parts.iter().zip(items).for_each(|(it, item)| visit(it, item)),
        Form::Struct(_) => {
            parts.iter().for_each(|it| visit(it, part(shape, &[&text[it.key.clone()]])))
        }
        Form::Choice(_) => match part(shape, &[value.split('(').next().unwrap()]) {
            held if matches!(held.form(), Form::Struct(_) | Form::Tuple(..)) => {
                raw_values(text, at, held, found)
            }
            held => parts.iter().for_each(|it| visit(it, held)),
        },
        Form::Text(_) | Form::Color | Form::Reference(_) if value.starts_with('"') => {}
        Form::Integer | Form::Float | Form::Bool | Form::NumberOrText | Form::Char
            if parts.is_empty() => {}
        Form::Unit if value == "()" => {}
        _ => found.push(value.to_owned()),
    }
}

#[test]
fn every_value_in_the_starter_game_has_a_widget() {
    let (game, _) = TestGame::start("");
    let (groups, mut found, mut definitions) = (content_groups(game.server()), Vec::new(), 0);
    for (_, bytes) in starter().into_iter().filter(|it| it.0.ends_with(".ron")) {
        let text = str::from_utf8(&bytes).unwrap();
        for written in ron_parts(text, 0..text.len()).unwrap() {
            let Some(group) = groups.iter().find(|it| it.name == &text[written.key.clone()]) else {
                continue;
            };
            for definition in ron_parts(text, written.value).unwrap() {
                raw_values(text, definition.value, &group.shape, &mut found);
                definitions += 1;
            }
        }
    }
    assert!(definitions > 500);
    assert_eq!(found, [""; 0]);
}
