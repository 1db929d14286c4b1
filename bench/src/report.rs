use std::time::Duration;

use serde_json::{Map, Value};

/// The line of JSON that a benchmark ends with.
#[derive(Debug)]
#[must_use]
pub struct Report(Map<String, Value>);

impl Report {
    /// For the benchmark called `name`.
    pub fn new(name: &str) -> Self {
        Self(Map::new()).with("bench", name)
    }

    /// Adds a count, a name or any other value as it is.
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.insert(key.to_owned(), value.into());
        self
    }

    /// Adds a measure, to three decimal places. Panics if it is no number, since nothing was measured then.
    pub fn figure(self, key: &str, value: f64) -> Self {
        assert!(value.is_finite(), "`{key}` was not measured");
        self.with(key, (value * 1e3).round() / 1e3)
    }

    /// Adds a time in milliseconds.
    pub fn millis(self, key: &str, time: Duration) -> Self {
        self.figure(key, time.as_secs_f64() * 1e3)
    }

    /// Adds a time in microseconds.
    pub fn micros(self, key: &str, time: Duration) -> Self {
        self.figure(key, time.as_secs_f64() * 1e6)
    }

    /// Adds how many times as long `time` is as `base`.
    pub fn ratio(self, key: &str, time: Duration, base: Duration) -> Self {
        self.figure(key, time.div_duration_f64(base))
    }

    /// Prints the line.
    pub fn print(self) {
        println!("{}", Value::Object(self.0));
    }
}
