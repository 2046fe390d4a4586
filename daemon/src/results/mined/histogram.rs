//! The histogram of diameters.

use maud::{Markup, html};

/// The plot's size and the room for its labels, in SVG units.
const WIDTH: f64 = 720.0;
const HEIGHT: f64 = 180.0;
const MARGIN: f64 = 40.0;

/// `values` are sorted, and there is at least one.
pub fn histogram(values: &[f64], unit: &str) -> Markup {
    let (start, width, counts) = bins(values);
    let (tallest, step) = (counts.iter().copied().max().unwrap_or(1), WIDTH / counts.len() as f64);
    let edge = |bin: usize| format!("{:.*}", (-width.log10().floor()).max(0.0) as usize, start + bin as f64 * width);
    html! {
        svg.histogram role="img" aria-label="Histogram of diameters"
            viewBox={ (-MARGIN) " -12 " (WIDTH + 2.0 * MARGIN) " " (HEIGHT + MARGIN + 16.0) } {
            @for (bin, &count) in counts.iter().enumerate() {
                @let height = HEIGHT * count as f64 / tallest as f64;
                rect x=(bin as f64 * step + 1.0) y=(HEIGHT - height) width=(step - 2.0) height=(height) {
                    title { (edge(bin)) " to " (edge(bin + 1)) " " (unit) ": " (count) }
                }
            }
            path d={ "M0 0V" (HEIGHT) "H" (WIDTH) } {}
            @for bin in (0..=counts.len()).step_by(counts.len().div_ceil(12)) {
                text x=(bin as f64 * step) y=(HEIGHT + 16.0) text-anchor="middle" { (edge(bin)) }
            }
            text x=(WIDTH / 2.0) y=(HEIGHT + 36.0) text-anchor="middle" { "Diameter, " (unit) }
            text x="-6" y="4" text-anchor="end" { (tallest) }
            text x="-6" y=(HEIGHT) text-anchor="end" { "0" }
        }
    }
}

/// The first bin's start, a round width, and the counts.
fn bins(values: &[f64]) -> (f64, f64, Vec<usize>) {
    let (least, most) = (values[0], values[values.len() - 1]);
    let rough = (most - least).max(most / 10.0) / (values.len() as f64).sqrt().clamp(8.0, 40.0);
    let decade = 10f64.powf(rough.log10().floor());
    let width = decade * [1.0, 2.0, 5.0].into_iter().find(|factor| factor * decade >= rough).unwrap_or(10.0);
    let bin = |value: f64| (value / width).floor();
    let mut counts = vec![0; (bin(most) - bin(least)) as usize + 1];
    values.iter().for_each(|&value| counts[(bin(value) - bin(least)) as usize] += 1);
    (bin(least) * width, width, counts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bins_are_round_and_hold_every_value() {
        assert_eq!(bins(&[21.0, 21.9, 24.0, 33.5]), (20.0, 2.0, vec![2, 0, 1, 0, 0, 0, 1]));
        assert_eq!(bins(&[40.2]), (40.0, 1.0, vec![1]));
    }
}
