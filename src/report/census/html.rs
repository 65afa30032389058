//! The report as one web page that needs nothing else.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::{Census, Counts, Digest, grid};
use crate::report::grid::Grid;
use crate::report::markup;

const PAGE: &str = include_str!("page.html");
const HOUR: i64 = 3600;
/// The lengths of time that one bar may stand for, and their names.
const PERIODS: [(i64, &str); 4] = [(HOUR, "hour"), (24 * HOUR, "day"), (168 * HOUR, "week"), (8766 * HOUR, "year")];
const MAX_BARS: i64 = 120;
const WIDTH: f64 = 960.0;
const HEIGHT: f64 = 200.0;

pub fn html(census: &Census) -> String {
    let mut body = format!("<p>{}</p>\n{}", markup::html(&census.summary()), chart(&census.hours));
    let others = census.other_rows.iter().map(|(by, rows)| (*by, rows));
    for (by, rows) in [(census.by, &census.rows)].into_iter().chain(others) {
        body += &section(&format!("By {by}"), &grid(by, rows));
    }
    body +=
        &section("Rules that nothing matched", &Grid::new(&["rule"], census.unused.iter().map(|id| vec![id.clone()])));
    let cells = |Digest { profile, digest, is_old, hosts, last_seen }: &Digest| {
        let (age, old_hosts) = if *is_old { ("old", hosts.join(", ")) } else { ("current", String::new()) };
        vec![profile.clone(), digest.clone(), age.into(), hosts.len().to_string(), format!("{last_seen:.0}"), old_hosts]
    };
    let headings = ["profile", "digest", "build", "machines", "last seen", "to update"];
    body += &section("Builds in use", &Grid::new(&headings, census.digests.iter().map(cells)));
    PAGE.replacen("<!-- report -->\n", &body, 1)
}

fn section(title: &str, grid: &Grid) -> String {
    if grid.rows.is_empty() { String::new() } else { format!("<h2>{title}</h2>\n{}", grid.html()) }
}

/// Each part of a bar: its class in the page's style sheet, its name and its count.
fn parts(counts: &Counts) -> [(&'static str, &'static str, u64); 4] {
    [
        ("denied", "denied", counts.denied),
        ("asked", "asked", counts.asked),
        ("would-deny", "would deny", counts.would_deny),
        ("would-ask", "would ask", counts.would_ask),
    ]
}

/// Stacked bars, over the shortest period that fits.
fn chart(hours: &[(Timestamp, Counts)]) -> String {
    let (Some((first, _)), Some((last, _))) = (hours.first(), hours.last()) else { return String::new() };
    let span = last.as_second() - first.as_second();
    let (length, period) = PERIODS.into_iter().find(|(length, _)| span / length < MAX_BARS).unwrap_or(PERIODS[3]);
    let number = |time: &Timestamp| time.as_second().div_euclid(length);
    let mut bars: BTreeMap<i64, [u64; 4]> = BTreeMap::new();
    for (hour, counts) in hours {
        let bar = bars.entry(number(hour)).or_default();
        bar.iter_mut().zip(parts(counts)).for_each(|(sum, (.., count))| *sum += count);
    }
    let label = |number: i64| {
        let start = Timestamp::from_second(number * length).unwrap_or(*first);
        start.strftime(if length == HOUR { "%F %H:00 UTC" } else { "%F" }).to_string()
    };
    let highest = bars.values().map(|bar| bar.iter().sum::<u64>()).max().unwrap_or(0);
    let step = WIDTH / (number(last) - number(first) + 1) as f64;
    let mut shapes = String::new();
    for (at, bar) in &bars {
        let (x, width, mut top) = ((at - number(first)) as f64 * step + step * 0.1, step * 0.8, HEIGHT);
        for (count, (class, name, _)) in bar.iter().zip(parts(&Counts::default())).filter(|(count, _)| **count > 0) {
            let height = *count as f64 / highest as f64 * HEIGHT;
            top -= height;
            shapes += &format!(
                "<rect class=\"{class}\" x=\"{x:.1}\" y=\"{top:.1}\" width=\"{width:.1}\" height=\"{height:.1}\">\
                 <title>{}: {name} {count}</title></rect>\n",
                label(*at)
            );
        }
    }
    let legend =
        parts(&Counts::default()).map(|(class, name, _)| format!("<span><i class=\"{class}\"></i>{name}</span>"));
    format!(
        "<h2>Stopped calls by {period}</h2>\n<figure>\n<figcaption>{}<span>tallest bar: {highest}</span></figcaption>\n\
         <svg viewBox=\"0 0 {WIDTH} {HEIGHT}\" role=\"img\" aria-label=\"Stopped calls by {period}\">\n{shapes}</svg>\n\
         <div class=\"axis\"><span>{}</span><span>{}</span></div>\n</figure>\n",
        legend.concat(),
        label(number(first)),
        label(number(last)),
    )
}
