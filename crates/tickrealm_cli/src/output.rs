//! What commands print.

use std::io::{self, ErrorKind, Write};

use serde::Serialize;
use tickrealm::prelude::printable;

use crate::Result;

/// A reader that stops early, such as `head`, changes neither what a command does nor its status.
pub(crate) fn print(bytes: impl AsRef<[u8]>) -> Result {
    match io::stdout().write_all(bytes.as_ref()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Prints one line that may hold other people's text.
pub(crate) fn say(line: impl ToString) -> Result {
    print(printable(&line.to_string()) + "\n")
}

/// Prints one line of JSON.
pub(crate) fn say_json(value: impl Serialize) -> Result {
    print(json_line(value)?)
}

/// What could steer a terminal is escaped, not replaced, so that a program gets the text as it was.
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
pub(crate) fn remark(text: &str) {
    text.lines().for_each(|line| _ = writeln!(io::stderr(), "{}", printable(line)));
}
