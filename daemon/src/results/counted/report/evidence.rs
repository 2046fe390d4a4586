//! The grains behind each number, by taxon and by two hours.

use exine_air::{Period, Row, UNKNOWN};
use exine_mining::spread;
use maud::{Markup, html};

use super::{clock_time, values};
use crate::results::counted::{CountResult, in_words};
use crate::results::crops::Cropped;
use crate::results::findings::Entry;
use crate::results::report::{grains, sheets};

/// About 5 kB each.
const MOST_PICTURES: usize = 800;
/// A line of the page for a bin, and a few lines for a number that has no bins.
const OF_A_BIN: usize = 12;
const OF_A_SLIDE: usize = 60;

/// One number, and its grains from the surest to the least sure.
struct Behind<'a> {
    row: &'a Row,
    grains: Vec<&'a Entry<'a>>,
}

pub fn named(result: &CountResult, cropped: &Cropped) -> anyhow::Result<Markup> {
    let mut taxa = values::found(result);
    taxa.retain(|row| row.taxon != UNKNOWN);
    let numbers: Vec<Vec<Behind>> = taxa.iter().map(|row| by_bin(result, row)).collect();
    let most = if result.sampling.tape().is_some() { OF_A_BIN } else { OF_A_SLIDE };
    let pictures = |each: usize| numbers.iter().flatten().map(|number| number.grains.len().min(each)).sum::<usize>();
    let each = (1..=most).rfind(|&each| pictures(each) <= MOST_PICTURES).unwrap_or(1);
    // With more numbers than pictures, the rarest taxa go without.
    let mut left = MOST_PICTURES;
    let mut sheet = |number: &Behind| {
        let shown = each.min(left).min(number.grains.len());
        left -= shown;
        sample(result, number, shown, cropped)
    };
    Ok(html! {
        @if !taxa.is_empty() {
            h2 { "The grains behind the numbers" }
            p {
                "Up to " (each) " for each number, from the surest to the least sure, with the probability of the name. "
                "All of them are in " code { "grains.csv" } " and " code { "crops/" } "."
            }
        }
        @for (nth, (taxon, numbers)) in taxa.iter().zip(&numbers).enumerate() {
            details open[nth == 0] {
                summary { b { (taxon.taxon) } " " small { (in_words(taxon)) } }
                @for number in numbers { div.bin { (label(number)) (sheet(number)?) } }
            }
        }
    })
}

pub fn unknown(result: &CountResult, cropped: &Cropped) -> anyhow::Result<Markup> {
    let Some(row) = result.rows_of(Period::Slide, UNKNOWN).next() else { return Ok(html! {}) };
    let number = Behind { row, grains: grains_of(result, UNKNOWN) };
    Ok(html! {
        @if !number.grains.is_empty() {
            h2 { "Unknown " small { (grains(number.grains.len())) } }
            p { "Pollen of no taxon that the model knows. It is in the total. If many are alike, mine that taxon and add it." }
            (sample(result, &number, OF_A_SLIDE, cropped)?)
        }
    })
}

fn grains_of<'a>(result: &'a CountResult, taxon: &str) -> Vec<&'a Entry<'a>> {
    let mut grains: Vec<_> = result.findings.grains.iter().filter(|grain| grain.taxon == Some(taxon)).collect();
    grains.sort_by(|a, b| probability(result, b).total_cmp(&probability(result, a)));
    grains
}

/// The bins that have any of a taxon, or its whole slide if there are no bins.
fn by_bin<'a>(result: &'a CountResult, slide: &'a Row) -> Vec<Behind<'a>> {
    let grains = grains_of(result, &slide.taxon);
    if result.sampling.tape().is_none() {
        return vec![Behind { row: slide, grains }];
    }
    let bin = |row: &'a Row| {
        let span = result.position_at(&row.start)..result.position_at(&row.end);
        let is_within = |grain: &&Entry| result.sampling.position(grain.candidate).is_some_and(|at| span.contains(&at));
        Behind { row, grains: grains.iter().copied().filter(is_within).collect() }
    };
    result.rows_of(Period::TwoHours, &slide.taxon).map(bin).filter(|bin| !bin.grains.is_empty()).collect()
}

fn label(Behind { row, grains: behind }: &Behind) -> Markup {
    html! { p {
        @if row.period == Period::TwoHours { b { (clock_time(&row.start)) " to " (clock_time(&row.end)) } br; }
        (grains(behind.len())) br; (in_words(row))
    } }
}

/// Spaced from the least sure, which is always shown, since that is where a mistake would be.
fn sample(result: &CountResult, number: &Behind, most: usize, cropped: &Cropped) -> anyhow::Result<Markup> {
    let rising: Vec<_> = number.grains.iter().rev().copied().collect();
    let mut shown: Vec<_> = spread(&rising, most).copied().collect();
    shown.reverse();
    sheets::sheet(shown, cropped, &|grain| probability(result, grain))
}

fn probability(result: &CountResult, grain: &Entry) -> f32 {
    result.probability(grain).unwrap_or(0.0)
}
