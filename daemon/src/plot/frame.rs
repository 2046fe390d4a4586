//! The axes that all plots share.

use maud::{Markup, html};

pub const OURS: &str = "#00874a";
pub const DOUBTFUL: &str = "#d97a00";
pub const SOFT: &str = "#5d6675";
pub const FAINT: &str = "#e6e9ee";

pub const HEIGHT: f64 = 180.0;

/// A plot of grains/m³ from zero upwards. Lengths are in SVG units.
pub struct Frame {
    width: f64,
    step: f64,
    steps: u32,
}

impl Frame {
    /// Its axis ends at a round number, no lower than `largest`.
    pub fn new(width: f64, largest: f64) -> Self {
        let largest = largest.max(4.0);
        let decade = 10f64.powf((largest / 5.0).log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().map(|it| it * decade).find(|step| step * 5.0 >= largest);
        let step = step.unwrap_or(10.0 * decade);
        Self { width, step, steps: (largest / step).ceil() as u32 }
    }

    pub fn top(&self) -> f64 {
        self.step * f64::from(self.steps)
    }

    pub fn ticks(&self) -> impl Iterator<Item = f64> {
        (0..=self.steps).map(|tick| self.step * f64::from(tick))
    }

    /// `share` runs from 0 at the left to 1 at the right.
    pub fn x(&self, share: f64) -> f64 {
        tenths(share * self.width)
    }

    pub fn y(&self, per_m3: f64) -> f64 {
        tenths(HEIGHT * (1.0 - per_m3 / self.top()))
    }

    /// `labels` stand under the plot, each at its share of the width.
    pub fn draw(&self, name: &str, titles: [&str; 2], labels: &[(f64, String)], marks: Markup) -> Markup {
        let [across, up] = titles;
        html! {
            svg.plot role="img" aria-label=(name) font-size="12" fill=(SOFT)
                viewBox={ "-56 -28 " (self.width + 84.0) " " (HEIGHT + 70.0) } {
                @for tick in self.ticks() {
                    path d={ "M0 " (self.y(tick)) "H" (self.width) } stroke=(if tick == 0.0 { SOFT } else { FAINT }) {}
                    text x="-6" y=(self.y(tick) + 4.0) text-anchor="end" { (tick) }
                }
                @for (share, label) in labels {
                    path d={ "M" (self.x(*share)) " " (HEIGHT) "v4" } stroke=(SOFT) {}
                    text x=(self.x(*share)) y=(HEIGHT + 17.0) text-anchor="middle" { (label) }
                }
                text x="-50" y="-14" { (up) }
                text x=(self.width / 2.0) y=(HEIGHT + 36.0) text-anchor="middle" { (across) }
                (marks)
            }
        }
    }
}

pub fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}
