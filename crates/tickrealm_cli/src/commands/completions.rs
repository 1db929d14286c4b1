use std::{env, path::PathBuf};

use clap::CommandFactory;
use clap_complete::Shell;

use crate::commands::{Command, Result, output::print};

#[derive(clap::Args)]
pub(crate) struct Completions {
    shell: Shell,
}

impl Completions {
    pub(crate) fn run(self) -> Result {
        // A game with plugins of its own has a program with a name of its own.
        let program = PathBuf::from(env::args_os().next().unwrap_or_default());
        let name = program.file_stem().and_then(|it| it.to_str()).unwrap_or("tickrealm");
        // Buffered first, since `generate` panics on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Command::command(), name, &mut script);
        print(script)
    }
}
