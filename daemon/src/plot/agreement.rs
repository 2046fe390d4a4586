//! Our daily means beside a reference's.

use exine_air::{Agreement, ComparedDay};
use jiff::ToSpan;
use jiff::civil::Date;
use maud::{Markup, html};

use super::frame::{Frame, HEIGHT, OURS, SOFT};

const WIDTH: f64 = 620.0;
const MOST_LABELS: usize = 7;
const REFERENCE: &str = "#2f6bff";

/// Two lines through the days, each broken where it has no value.
pub fn both_by_day(agreement: &Agreement) -> Markup {
    let (Some(first), Some(last)) = (agreement.days.first(), agreement.days.last()) else { return html! {} };
    let days_in = |date: Date| (first.date.duration_until(date).as_hours() / 24) as usize;
    let length = days_in(last.date) + 1;
    let share = |date: Date| (days_in(date) as f64 + 0.5) / length as f64;
    let values = agreement.days.iter().flat_map(|day| [day.ours, day.reference]).flatten();
    let frame = Frame::new(WIDTH, values.fold(0.0, f64::max));
    let format = if length > 365 { "%b %Y" } else { "%-d %b" };
    let dates = first.date.series(1.day()).take(length).step_by(length.div_ceil(MOST_LABELS));
    let labels: Vec<_> = dates.map(|date| (share(date), date.strftime(format).to_string())).collect();

    let line = |name: &str, colour: &str, at: f64, side: fn(&ComparedDay) -> Option<f64>| {
        let points: Vec<_> = agreement.days.iter().filter_map(|day| Some((day.date, side(day)?))).collect();
        let point = |&(date, value): &(Date, f64)| format!("{} {}", frame.x(share(date)), frame.y(value));
        let runs = points.chunk_by(|a, b| days_in(b.0) == days_in(a.0) + 1);
        // The step of no length at the end makes a lone day a dot.
        let path: String = runs.map(|run| format!("M{}h0", Vec::from_iter(run.iter().map(point)).join(" "))).collect();
        html! {
            path d=(path) fill="none" stroke=(colour) stroke-width="1.5" stroke-linecap="round" stroke-linejoin="round" {}
            @if length <= 100 {
                @for (date, value) in &points { (dot(frame.x(share(*date)), frame.y(*value), colour, format!("{date}: {value:.1}"))) }
            }
            text x=(frame.x(at)) y="-14" fill=(colour) { "● " (name) }
        }
    };
    let marks =
        html! { (line("Reference", REFERENCE, 0.85, |day| day.reference)) (line("Exine", OURS, 0.74, |day| day.ours)) };
    let across = format!("{} to {}", first.date.strftime("%-d %B %Y"), last.date.strftime("%-d %B %Y"));
    frame.draw(&format!("{}, by day", agreement.taxon), [&across, "grains/m³"], &labels, marks)
}

/// A dot for each day, around the line on which both sides agree.
pub fn scatter(agreement: &Agreement) -> Markup {
    let frame = Frame::new(HEIGHT, agreement.pairs().map(|(ours, theirs)| ours.max(theirs)).fold(0.0, f64::max));
    let labels: Vec<_> = frame.ticks().map(|tick| (tick / frame.top(), tick.to_string())).collect();
    let marks = html! {
        path d={ "M0 " (HEIGHT) "L" (HEIGHT) " 0" } stroke=(SOFT) stroke-dasharray="4 4" {}
        @for day in &agreement.days {
            @if let (Some(ours), Some(theirs)) = (day.ours, day.reference) {
                @let about = format!("{}: {ours:.1} against {theirs:.1}", day.date);
                (dot(frame.x(theirs / frame.top()), frame.y(ours), OURS, about))
            }
        }
    };
    frame.draw(&format!("{}, Exine against the reference", agreement.taxon), ["Reference", "Exine"], &labels, marks)
}

/// Its colour is a style, because the reports' style sheet gives every circle one.
fn dot(x: f64, y: f64, colour: &str, about: String) -> Markup {
    html! { circle cx=(x) cy=(y) r="2.5" style={ "fill:" (colour) } fill-opacity="0.7" { title { (about) } } }
}
