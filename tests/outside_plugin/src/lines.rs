//! A script language. Each line of a `.lines` file is `if`, `do` or `act`, then a name, then JSON.

use bevy::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use tickrealm::{
    content::{GameJson, TextFault},
    prelude::*,
};

struct Lines(Vec<Line>);

struct Line {
    keyword: String,
    name: String,
    arguments: Vec<Value>,
}

impl ContentKind for Lines {
    const NAME: &str = "my_lines";
}

impl TextFile for Lines {
    const EXTENSION: &str = "lines";

    fn parse(text: &str) -> Result<Self, TextFault> {
        let parse = |line: &str| {
            let mut words = line.splitn(3, ' ').map(str::to_owned);
            let (keyword, name) = (words.next()?, words.next()?);
            Some(Line { keyword, name, arguments: serde_json::from_str(&words.next()?).ok()? })
        };
        let lines = (1..).zip(text.lines()).map(|(number, line)| {
            parse(line).ok_or(TextFault::new((number, 1), "this is no statement"))
        });
        lines.collect::<Result<_, _>>().map(Self)
    }

    fn check(&self, check: &mut Check) {
        for line in self.0.iter().filter(|it| it.keyword == "do") {
            match check.content().effect(&line.name, &line.arguments) {
                Ok(effect) => effect.check(check),
                Err(error) => check.fail(&line.name, error.to_string()),
            }
        }
    }
}

#[derive(Deserialize)]
#[serde(transparent)]
struct RunLines(Id<Lines>);

impl Effect for RunLines {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let (world, refuse) =
            (plan.world(), |error: &dyn ToString| Refusal::new(error.to_string()));
        let content = world.resource::<Content>();
        for Line { keyword, name, arguments } in
            &content.file(self.0).ok_or_else(Refusal::unavailable)?.0
        {
            match keyword.as_str() {
                "if" if content
                    .condition(name, arguments)
                    .map_err(|it| refuse(&it))?
                    .holds(world, plan.subject()) => {}
                "do" => content.effect(name, arguments).map_err(|it| refuse(&it))?.stage(plan)?,
                "act" => GameJson::new(world)
                    .action(name, arguments.clone().into())
                    .map_err(Refusal::new)?
                    .stage(plan)?,
                _ => break,
            }
        }
        Ok(())
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_text_files::<Lines>().declare_effect::<RunLines>("MyRunLines");
}
