//! Outlines from SAM 2: choosing, among its guesses at a peak, the one that is a single grain.

mod cells;
mod mosaic;
mod trace;

pub(crate) use cells::{Cell, mosaics};
use exine_hw::Slide;
use exine_models::Sam;
use image::RgbImage;
pub(crate) use mosaic::Guess;
use mosaic::{Hint, Mosaic};

use crate::Error;
use crate::exemplar::Sought;
use crate::filters::shape;
use crate::geometry::{Bounds, Outline, Placement};
use crate::picture::Picture;
use crate::search::Peak;

/// The best outline at each peak, in its frame's pixels.
pub(crate) fn outline_peaks(
    sam: &Sam,
    cell: Cell,
    peaks: &[(&dyn Slide, &Peak)],
    sought: Sought,
) -> Result<Vec<Option<Guess>>, Error> {
    let cut = |(slide, peak): &(&dyn Slide, &Peak)| {
        Picture::cut(*slide, cells::area(peak, sought), cell.pixels(), peak.ground)
    };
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

/// The lone island, or else the peak's ring with room for the wall's thickness.
fn own_box(peak: &Peak, sought: Sought) -> Bounds {
    cells::lone_island(peak, sought).unwrap_or(Bounds::square(peak.at, 1.1 * peak.diameter))
}

/// How likely a guess is to be one whole grain, as a logarithm.
fn merit(guess: &Guess, sought: Sought) -> f32 {
    /// A grain may be a fifth larger than the exemplar at no cost. Far larger, it is a clump or the droplet around one.
    const FREE_GROWTH: f32 = 0.2;
    let shrunk = (sought.smallest / guess.outline.diameter()).ln().max(0.0);
    let grown = ((guess.outline.diameter() / sought.largest).ln() - FREE_GROWTH).max(0.0);
    let stretched = (guess.outline.elongation() / sought.elongation).ln().max(0.0);
    let penalty = 2.0 * shrunk.powi(2)
        + 6.0 * grown.powi(2)
        + 0.7 * stretched.powi(2)
        + 4.0 * shape::hollows(&guess.outline, sought);
    0.3 * guess.confidence.max(1e-3).ln() + 1.2 * guess.wall - penalty - if guess.is_cut { 0.5 } else { 0.0 }
}

fn best(guesses: impl Iterator<Item = Guess>, merit: impl Fn(&Guess) -> f32) -> Option<Guess> {
    guesses.map(|guess| (merit(&guess), guess)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, guess)| guess)
}
