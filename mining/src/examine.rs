//! A close look at a batch of peaks: an outline for each, and the embedding of what it holds.

use exine_hw::Slide;
use exine_models::Models;

use crate::exemplar::Sought;
use crate::filters::{CROP_PX, Foreground, Reference, crop_area, shape};
use crate::geometry::{Outline, Point};
use crate::picture::Picture;
use crate::search::Peak;
use crate::segment::Cell;
use crate::timing::{Stage, Stopwatch};
use crate::{Candidate, Error, Reason, segment};

pub(crate) struct Examined {
    pub peak: Peak,
    /// Judged by its outline alone so far.
    pub candidate: Candidate,
    pub embedding: Vec<f32>,
    pub mean_embedding: Vec<f32>,
}

pub(crate) struct Examiner<'a> {
    pub models: &'a Models,
    pub reference: &'a Reference,
    pub sought: Sought,
    pub stopwatch: &'a Stopwatch,
}

impl Examiner<'_> {
    /// Peaks at which SAM sees nothing are left out.
    pub fn examine(&self, cell: Cell, peaks: &[(&dyn Slide, &Peak)]) -> Result<Vec<Examined>, Error> {
        let guesses = self
            .stopwatch
            .time(Stage::Outline, || segment::outline_peaks(self.models.sam(), cell, peaks, self.sought))?;
        self.stopwatch.time(Stage::Embed, || {
            let (mut crops, mut outlined) = (Vec::new(), Vec::new());
            for (&(slide, peak), guess) in peaks.iter().zip(guesses) {
                let Some(guess) = guess else { continue };
                let crop = Picture::cut(slide, crop_area(&guess.outline), CROP_PX, peak.ground)?;
                let candidate = Candidate {
                    frame: peak.frame,
                    at_edge: touches_unscanned(&guess.outline, &crop),
                    reject: guess.is_cut.then_some(Reason::TooLarge).or(shape::objection(&guess.outline, self.sought)),
                    wall: guess.wall,
                    outline: guess.outline,
                    score: 0.0,
                    gate: 0.0,
                    similarity: 0.0,
                    slot: 0,
                };
                crops.push((crop.pixels, candidate.outline.to_picture(crop.placement)));
                outlined.push((peak.clone(), candidate));
            }
            let examined = outlined.into_iter().zip(Foreground::of(crops, self.models.dino())?).map(
                |((peak, candidate), tokens)| Examined {
                    peak,
                    candidate,
                    embedding: self.reference.attention.embed(&tokens),
                    mean_embedding: tokens.mean(),
                },
            );
            Ok(examined.collect())
        })
    }
}

fn touches_unscanned(outline: &Outline, crop: &Picture) -> bool {
    /// SAM rounds off the corners of a cut grain, and stops this share of the radius short of the cut.
    const SLACK: f32 = 0.08;
    let centre = outline.centre();
    let beyond = |at: Point| Point::new(at.x + SLACK * (at.x - centre.x), at.y + SLACK * (at.y - centre.y));
    outline.vertices().any(|vertex| crop.is_unscanned(beyond(vertex)))
}
