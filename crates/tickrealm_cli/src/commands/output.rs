//! What commands print.

use std::io::{self, ErrorKind, Write};

use serde::Serialize;
use tickrealm::prelude::printable;

use crate::commands::Result;

/// Prints to standard output. A closed pipe (as with `head`) is ignored, so that it changes neither what a command does
/// nor its exit status.
pub(crate) fn print(bytes: impl AsRef<[u8]>) -> Result {
    match io::stdout().write_all(bytes.as_ref()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Prints one line. The text may come from other people, so control characters are replaced.
pub(crate) fn print_line(line: impl ToString) -> Result {
    print(printable(&line.to_string()) + "\n")
}

/// Prints one line of JSON.
pub(crate) fn print_json(value: impl Serialize) -> Result {
    print(json_line(value)?)
}

/// Characters that could control a terminal are escaped, not replaced, so that a program reads the original text.
pub(crate) fn json_line(value: impl Serialize) -> Result<String> {
    let (text, mut line) = (serde_json::to_string(&value)?, String::new());
    for (given, shown) in text.chars().zip(printable(&text).chars()) {
        if given == shown {
            line.push(given);
        } else {
            line.extend(given.encode_utf16(&mut [0; 2]).iter().map(|it| format!("\\u{it:04x}")));
        }
    }
    Ok(line + "\n")
}

/// Prints to standard error. `eprintln!` would panic if that is closed.
pub(crate) fn print_stderr(text: &str) {
    text.lines().for_each(|line| _ = writeln!(io::stderr(), "{}", printable(line)));
}
