//! One taxon's two-hourly concentrations, with their limits and gaps.

use exine_air::{Flag, Period, Row};
use jiff::ZonedDateTime;
use maud::{Markup, html};

use super::frame::{DOUBTFUL, FAINT, Frame, OURS, SOFT, tenths};

const WIDTH: f64 = 480.0;
const MOST_LABELS: usize = 7;

/// Draws the `2h` rows of `taxon`, which are in order of time, or nothing if there are none.
///
/// A bin is a step, since it is a mean over its time. Its limits are a pale box, which is open to the top where the
/// value is a lower bound. A bin with a flag is orange, and one with no value is grey from top to bottom.
pub fn curve(rows: &[Row], taxon: &str) -> Markup {
    let bins: Vec<_> = rows.iter().filter(|row| row.period == Period::TwoHours && row.taxon == taxon).collect();
    let (Some(first), Some(last)) = (bins.first(), bins.last()) else { return html! {} };
    let share = |time: &ZonedDateTime| {
        time.duration_since(&first.start).div_duration_f64(last.end.duration_since(&first.start))
    };
    let frame = Frame::new(WIDTH, bins.iter().filter_map(|bin| bin.high.or(bin.per_m3)).fold(0.0, f64::max));
    let edges = bins.iter().map(|bin| &bin.start).chain([&last.end]).step_by(bins.len().div_ceil(MOST_LABELS));
    let labels: Vec<_> = edges.map(|time| (share(time), time.strftime("%H:%M").to_string())).collect();

    let marks = html! {
        @for bin in &bins {
            @let (left, right) = (frame.x(share(&bin.start)), frame.x(share(&bin.end)));
            @let column = |from: f64, to: f64| format!("M{left} {}H{right}V{}H{left}z", frame.y(from), frame.y(to));
            g {
                title { (description(bin)) }
                @if let Some(value) = bin.per_m3 {
                    @let is_doubtful = bin.flags.iter().any(|flag| flag != Flag::Fallback && flag != Flag::WithMembers);
                    @let colour = if is_doubtful { DOUBTFUL } else { OURS };
                    path.limits d=(column(bin.low.unwrap_or(value), bin.high.unwrap_or(frame.top())))
                        fill=(colour) fill-opacity="0.16" {}
                    path.value d={ "M" (left) " " (frame.y(value)) "H" (right) } stroke=(colour) stroke-width="2.5" {}
                } @else {
                    path.gap d=(column(0.0, frame.top())) fill=(FAINT) fill-opacity="0.8" {}
                    text transform={ "translate(" (tenths((left + right) / 2.0 + 4.0)) " " (frame.y(frame.top() / 2.0)) ") rotate(-90)" }
                        text-anchor="middle" fill=(SOFT) { "no value" }
                }
            }
        }
    };
    let across = format!("From {}", first.start.strftime("%-d %B %Y, %H:%M %:Q"));
    frame.draw(&format!("{taxon}, by two hours"), [&across, "grains/m³"], &labels, marks)
}

fn description(bin: &Row) -> String {
    let value = match (bin.per_m3, bin.low.zip(bin.high)) {
        (Some(value), Some((low, high))) => format!("{value:.1} grains/m³ ({low:.1} to {high:.1})"),
        (Some(value), None) => format!("{value:.1} grains/m³"),
        (None, _) => "no value".to_owned(),
    };
    let reasons: String = bin.flags.iter().map(|flag| format!("; {}", flag.meaning())).collect();
    format!("{} to {}: {value}{reasons}", bin.start.strftime("%-d %b %H:%M"), bin.end.strftime("%H:%M"))
}

#[cfg(test)]
mod tests {
    use exine_air::{Clock, Examined, Exposure, Flags, Grain, Strip, TapeMm, Taxa, Trap};
    use jiff::tz::TimeZone;

    use super::*;

    #[test]
    fn bins_without_a_value_are_gaps_and_names_stay_text() {
        let strip = Strip { from: TapeMm(0.0), to: TapeMm(48.0), area_mm2: 672.0, flags: Flags::NONE };
        let exposure = Exposure {
            start: "2026-04-10T09:00:00Z".parse().unwrap(),
            trap: Trap::default(),
            examined: Examined::Strips(vec![strip]),
            flags: Flags::NONE,
            known_taxa: vec!["<script>".into()],
            grains: vec![Grain { taxon: "<script>".into(), at: Some(TapeMm(13.0)) }; 12],
        };
        let rows = exposure.rows(&Clock::midnight(TimeZone::UTC), &Taxa::builtin()).unwrap();
        let svg = curve(&rows, "<script>").into_string();
        assert_eq!((svg.matches("class=\"gap\"").count(), svg.matches("class=\"value\"").count()), (2, 11));
        assert!(svg.contains("10 Apr 14:00 to 16:00: 10.0 grains/m³ (5.2 to 17.5)") && !svg.contains("<script>"));
        assert_eq!(curve(&rows, "Betula").into_string(), "");
    }
}
