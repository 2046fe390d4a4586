//! Outlines from SAM 2: choosing, among its guesses at a peak, the one that is a single grain.

mod cells;
mod mosaic;
mod trace;

pub(crate) use cells::{Cue, mosaics};
use exine_hw::Slide;
use exine_models::Sam;
use image::{GrayImage, RgbImage};
pub(crate) use mosaic::Guess;
use mosaic::{Hint, Mosaic};

use crate::Error;
use crate::exemplar::Sought;
use crate::filters::shape;
use crate::geometry::{Bounds, Outline, Placement, Point};
use crate::picture::Picture;

/// The best outline at each cue, in its frame's pixels. The cues are those of one mosaic.
pub(crate) fn outline_cues(sam: &Sam, cues: &[(&dyn Slide, Cue)]) -> Result<Vec<Option<Guess>>, Error> {
    let cut = |(slide, cue): &(&dyn Slide, Cue)| Picture::cut(*slide, cue.area, cue.cell.pixels(), cue.ground);
    let cells = cues.iter().map(cut).collect::<Result<Vec<_>, _>>()?;
    let mosaic = Mosaic::encode(sam, &cells.iter().map(|cell| &cell.pixels).collect::<Vec<_>>())?;
    let ask = |hint: &dyn Fn(&Cue, Placement) -> Hint| {
        let hints = cues.iter().zip(&cells).map(|((_, cue), cell)| hint(cue, cell.placement));
        mosaic.ask(&hints.enumerate().collect::<Vec<_>>())
    };
    let by_box = |nth: usize| ask(&|cue, cell| Hint::Box(cell.bounds_to_picture(cue.boxes[nth])));
    let answers = [ask(&|cue, cell| Hint::Point(cell.to_picture(cue.at)))?, by_box(0)?, by_box(1)?];

    let choose = |(nth, (cell, (slide, cue))): (usize, (&Picture, &(&dyn Slide, Cue)))| {
        let frame = Bounds::of_size(slide.info().width as f32, slide.info().height as f32);
        let guesses = answers.iter().flat_map(|answers| &answers[nth]);
        let guesses = guesses.map(|guess| Guess { outline: guess.outline.to_frame(cell.placement), ..*guess });
        let inside = guesses.filter(|guess| frame.contains(guess.outline.centre()));
        let best = best(inside, |guess| merit(guess, cue.sought));
        best.map(|guess| Guess { outline: guess.outline.within(frame), ..guess })
    };
    Ok(cells.iter().zip(cues).enumerate().map(choose).collect())
}

/// The grain in the middle of each picture, where a person's crop spans the bounds. The pictures are of one size.
pub(crate) fn outline_crops(sam: &Sam, crops: &[(&RgbImage, Bounds)]) -> Result<Vec<Option<Outline>>, Error> {
    /// A grain fills at least this share of a crop's width, even where the crop is loose.
    const LEAST_SPAN: f32 = 0.2;
    const INSETS: [f32; 3] = [0.0, 0.08, 0.2];
    let mosaic = Mosaic::encode(sam, &crops.iter().map(|(picture, _)| *picture).collect::<Vec<_>>())?;
    let outline = |(nth, &(_, cropped)): (usize, &(&RgbImage, Bounds))| {
        let shrunk = |share: f32| (nth, Hint::Box(cropped.grown(-share * cropped.width().min(cropped.height()))));
        let by_box = mosaic.ask(&INSETS.map(shrunk))?;
        let by_point = mosaic.ask(&[(nth, Hint::Point(cropped.centre()))])?;
        let span = |guess: &Guess| guess.outline.diameter() / (cropped.width() * cropped.height()).sqrt();
        // A span above 1.06 is more than any grain can fill of its box: it is the crop itself, against the padding.
        let guesses = by_box.into_iter().chain(by_point).flatten().filter(|guess| {
            !guess.is_cut && (LEAST_SPAN..1.06).contains(&span(guess)) && guess.outline.contains(cropped.centre())
        });
        // Of two good outlines the larger is the whole grain, and the smaller its cytoplasm or one air sac.
        let merit =
            |guess: &Guess| guess.confidence * guess.outline.solidity().powi(2) * span(guess).sqrt() * guess.wall.exp();
        Ok(best(guesses, merit).map(|guess| guess.outline))
    };
    crops.iter().enumerate().map(outline).collect()
}

/// The outline of the white patch in the middle of a square mask.
pub(crate) fn outline_mask(mask: &GrayImage) -> Option<Outline> {
    let logits: Vec<f32> = mask.iter().map(|&level| f32::from(level) - 127.5).collect();
    let side = mask.width() as usize;
    let inside = Point::grid(side, side).zip(&logits).filter(|(_, logit)| **logit > 0.0).map(|(at, _)| at);
    let middle = Point::new(side as f32 / 2.0, side as f32 / 2.0);
    let seed = inside.min_by(|a, b| a.distance(middle).total_cmp(&b.distance(middle)))?;
    trace::trace(&logits, side, seed).map(|traced| traced.outline)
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
