//! Outlines from SAM 2: choosing, among its guesses at a peak, the one that is a single grain.

mod mosaic;
mod trace;

use exine_hw::Slide;
use exine_models::Sam;
use image::RgbImage;
pub(crate) use mosaic::Guess;
use mosaic::{Hint, Mosaic};

use crate::exemplar::Sought;
use crate::filters::shape;
use crate::geometry::{Bounds, Outline, Placement};
use crate::picture::Picture;
use crate::search::Peak;
use crate::{Error, knob};

/// A grain is then 30 to 40 px across. Twice that costs four times as much, and moves few boxes.
const CELL_PX: u32 = 64;
/// Seven cells of 64 px are 448 px, a whole number of the encoder's attention windows.
pub(crate) const MOSAIC_CELLS: usize = 7 * 7;

/// Divides peaks into mosaics. A mosaic is square and costs the same full or not, so all but the last are full, and
/// they come in twos so that a few peaks still keep two cores busy.
pub(crate) fn mosaics<T>(mut peaks: &[T]) -> Vec<&[T]> {
    let mut mosaics = Vec::new();
    while !peaks.is_empty() {
        let size = (peaks.len() / 2).isqrt().max(2).pow(2).min(MOSAIC_CELLS);
        let (pair, rest) = peaks.split_at(peaks.len().min(2 * size));
        mosaics.extend(pair.chunks(size));
        peaks = rest;
    }
    mosaics
}

/// The best outline at each peak, in its frame's pixels.
pub(crate) fn outline_peaks(
    sam: &Sam,
    peaks: &[(&dyn Slide, &Peak)],
    sought: Sought,
) -> Result<Vec<Option<Guess>>, Error> {
    let cut = |(slide, peak): &(&dyn Slide, &Peak)| Picture::cut(*slide, cell_area(peak, sought), CELL_PX, peak.ground);
    let cells = peaks.iter().map(cut).collect::<Result<Vec<_>, _>>()?;
    let mosaic = Mosaic::encode(sam, &cells.iter().map(|cell| &cell.pixels).collect::<Vec<_>>())?;
    let hints = |hint: &dyn Fn(&Peak, Placement) -> Hint| -> Vec<_> {
        peaks.iter().zip(&cells).map(|((_, peak), cell)| hint(peak, cell.placement)).enumerate().collect()
    };
    let by_point = mosaic.ask(&hints(&|peak, cell| Hint::Point(cell.to_picture(peak.at))))?;
    let by_box = |area: &dyn Fn(&Peak) -> Bounds| {
        mosaic.ask(&hints(&|peak, cell| Hint::Box(cell.bounds_to_picture(area(peak)))))
    };
    let by_own_size = by_box(&|peak| own_box(peak, sought))?;
    let by_usual_size = by_box(&|peak| Bounds::square(peak.at, sought.diameter))?;

    let choose = |(nth, (cell, (slide, _))): (usize, (&Picture, &(&dyn Slide, _)))| {
        let frame = Bounds::of_size(slide.info().width as f32, slide.info().height as f32);
        let guesses = [&by_point, &by_own_size, &by_usual_size].into_iter().flat_map(|answers| &answers[nth]);
        let guesses = guesses.map(|guess| Guess { outline: guess.outline.to_frame(cell.placement), ..*guess });
        let inside = guesses.filter(|guess| frame.contains(guess.outline.centre()));
        best(inside, |guess| merit(guess, sought)).map(|guess| Guess { outline: guess.outline.within(frame), ..guess })
    };
    Ok(cells.iter().zip(peaks).enumerate().map(choose).collect())
}

/// The grain in the middle of an exemplar's picture, where the user's crop spans `cropped`.
pub(crate) fn outline_exemplar(sam: &Sam, picture: &RgbImage, cropped: Bounds) -> Result<Option<Outline>, Error> {
    /// A grain fills at least this share of a crop's width, even where the crop is loose.
    const LEAST_SPAN: f32 = 0.2;
    let mosaic = Mosaic::encode(sam, &[picture])?;
    let shrunk = |share: f32| (0, Hint::Box(cropped.grown(-share * cropped.width().min(cropped.height()))));
    let by_box = mosaic.ask(&[0.0, 0.08, 0.2].map(shrunk))?;
    let by_point = mosaic.ask(&[(0, Hint::Point(cropped.centre()))])?;
    let span = |guess: &Guess| guess.outline.diameter() / (cropped.width() * cropped.height()).sqrt();
    // A span above 1.06 is more than any grain can fill of its box: it is the crop itself, against the padding.
    let guesses = by_box.into_iter().chain(by_point).flatten().filter(|guess| {
        !guess.is_cut && (LEAST_SPAN..1.06).contains(&span(guess)) && guess.outline.contains(cropped.centre())
    });
    // Of two good outlines the larger is the whole grain, and the smaller its cytoplasm or one air sac.
    let merit =
        |guess: &Guess| guess.confidence * guess.outline.solidity().powi(2) * span(guess).sqrt() * guess.wall.exp();
    Ok(best(guesses, merit).map(|guess| guess.outline))
}

/// The island, where it could be one grain.
fn lone_island(peak: &Peak, sought: Sought) -> Option<Bounds> {
    peak.island.filter(|island| island.longer_side() < knob("LONE", 1.5) * sought.largest * sought.elongation.sqrt())
}

/// What SAM is shown of a peak: a small island whole, or else room for a large grain wherever the peak lies on it.
fn cell_area(peak: &Peak, sought: Sought) -> Bounds {
    let widest = knob("SPAN", 2.2) * sought.largest * sought.elongation.sqrt();
    match peak.island.filter(|island| island.longer_side() < widest) {
        Some(island) => Bounds::square(island.centre(), (knob("TIGHT", 1.5) * island.longer_side()).min(1.2 * widest)),
        None => Bounds::square(peak.at, widest),
    }
}

fn own_box(peak: &Peak, sought: Sought) -> Bounds {
    lone_island(peak, sought).unwrap_or(Bounds::square(peak.at, knob("BOX", 1.1) * peak.diameter))
}

/// How likely a guess is to be one whole grain, as a logarithm.
fn merit(guess: &Guess, sought: Sought) -> f32 {
    let size = (guess.outline.diameter() / sought.diameter).ln();
    let hollows = shape::hollows(&guess.outline, sought);
    let stretch = (guess.outline.elongation() / sought.elongation).ln().max(0.0);
    let penalty = (if size < 0.0 { 1.5 } else { 3.0 }) * size * size
        + knob("MH", 4.0) * hollows
        + knob("ME", 0.7) * stretch * stretch;
    guess.confidence.max(1e-3).ln() * 0.3 + knob("MW", 0.5) * guess.wall
        - penalty
        - if guess.is_cut { 0.5 } else { 0.0 }
}

fn best(guesses: impl Iterator<Item = Guess>, merit: impl Fn(&Guess) -> f32) -> Option<Guess> {
    guesses.map(|guess| (merit(&guess), guess)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, guess)| guess)
}
