//! Line charts in SVG. Their labels are HTML, so they stay readable at any width.

use maud::{Markup, html};

use crate::{
    operations::{Point, Series},
    time::Time,
};

const SIZE: (f64, f64) = (600.0, 100.0);

/// The name of a line, and its value at a point.
pub(super) type Line = (&'static str, fn(&Point) -> f64);

/// The first of 1, 2, 5, 10 and so on that is at least `value`.
fn round_up(value: f64) -> f64 {
    let decade = 10_f64.powf(value.max(1.0).log10().floor());
    [1.0, 2.0, 5.0]
        .map(|it| it * decade)
        .into_iter()
        .find(|it| *it >= value)
        .unwrap_or(10.0 * decade)
}

pub(super) fn plot(title: &str, series: &Series, lines: &[Line]) -> Markup {
    let top = round_up(
        lines.iter().flat_map(|line| series.points.iter().map(line.1)).fold(0.0, f64::max),
    );
    let (start, end) = (series.since, Time::now());
    let path = |value: fn(&Point) -> f64| {
        // The line breaks off where no world ran. A round cap shows a point that stands alone.
        let runs = series.points.chunk_by(|a, b| b.time.0 - a.time.0 <= series.step_seconds);
        let corner = |(at, point): (usize, &Point)| {
            let x = SIZE.0 * point.time.0.saturating_sub(start.0) as f64
                / (end.0 - start.0).max(1) as f64;
            format!(
                "{}{x:.1} {:.1}h0",
                if at == 0 { 'M' } else { 'L' },
                SIZE.1 * (1.0 - value(point) / top)
            )
        };
        runs.flat_map(|run| run.iter().enumerate().map(corner)).collect::<String>()
    };
    html! {
        figure {
            figcaption {
                strong { (title) }
                @for (at, (name, _)) in lines.iter().enumerate().filter(|_| lines.len() > 1) { span class={ "key line" (at) } { (name) } }
            }
            span.faint { (top) }
            svg viewBox={ "0 0 " (SIZE.0) " " (SIZE.1) } preserveAspectRatio="none" role="img" aria-label=(title) {
                @for (at, line) in lines.iter().enumerate() { path class={ "line" (at) } d=(path(line.1)) {} }
            }
            div.axis.faint { span { (start) } span { "now" } }
        }
    }
}
