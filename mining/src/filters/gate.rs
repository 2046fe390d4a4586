//! The gate between grains and debris, learnt from the exemplar and the slide.
//!
//! Likeness to the exemplar settles only the clear cases. A linear model is fitted to those, takes in the objects
//! that it is then sure of, and is fitted again. The exemplar's views always count as grains, so the model cannot
//! drift away, and on a slide of debris alone they are all that it knows of grains.

use super::kinship::kin;
use super::{Reference, shape};
use crate::Candidate;
use crate::exemplar::Sought;
use crate::ridge::{Ridge, class};
use crate::vector::quantile;

/// Likeness to the exemplar below which an object starts as debris, and above which as a grain. On the bright-field
/// slides measured, 99 in 100 grains were above the first, and next to no debris was above the second.
const LIKENESS: (f32, f32) = (0.71, 0.86);
/// An object this like the exemplar never teaches as debris. Otherwise each round could push the line a little
/// further, until grains from another scanner than the exemplar's were all debris.
const NEVER_DEBRIS: f32 = 0.8;
/// Only an object with this much wall can be kin, or a link.
const LEAST_WALL: f32 = 0.35;
/// The score from which an object teaches as a grain.
const SURE: f32 = 0.7;
/// The threshold is halfway between debris and grains, or lower where sure grains themselves score that low.
const THRESHOLDS: (f32, f32) = (0.35, 0.5);
/// The threshold lies at least this far below the weakest twentieth of the sure grains.
const MARGIN: f32 = 0.2;
/// The threshold on a slide that has no sure grain to vouch for the doubtful ones.
const UNVOUCHED: f32 = 0.6;
/// Objects that score up to this much below the threshold are doubtful, and teach nothing.
const DOUBT: f32 = 0.15;
const ROUNDS: usize = 5;
const PENALTY: f32 = 0.002;
/// A class of this many objects has half its full weight.
const HALF_WEIGHT_AT: f32 = 5.0;
/// An object that is not surely a grain loses this much score for each unit of hollows beyond those of nine in ten
/// sure grains. Embeddings describe a surface far better than an outline, and a scrap can have a grain's surface.
const RAGGEDNESS_COST: f32 = 10.0;
/// Outlines of round grains are this uneven from SAM alone.
const SMOOTH_HOLLOWS: f32 = 0.015;

/// An object of the slide, as the gate sees it.
pub(crate) struct Object<'a> {
    embedding: &'a [f32],
    likeness: f32,
    /// Its size and shape allow it to be a grain.
    is_shapely: bool,
    wall: f32,
    hollows: f32,
}

impl<'a> Object<'a> {
    pub fn new(candidate: &Candidate, embedding: &'a [f32], reference: &Reference, sought: Sought) -> Self {
        Self {
            embedding,
            likeness: reference.likeness(embedding),
            is_shapely: candidate.reject.is_none(),
            wall: candidate.wall,
            hollows: shape::hollows(&candidate.outline, sought),
        }
    }
}

pub(crate) struct Gate {
    /// `None` until some debris has been seen.
    ridge: Option<Ridge>,
    usual_hollows: f32,
    /// The least score of a grain.
    pub threshold: f32,
}

impl Gate {
    pub fn learn(reference: &Reference, objects: &[Object]) -> Self {
        let members = |flags: &[bool]| -> Vec<&Object> {
            objects.iter().zip(flags).filter(|(_, is)| **is).map(|(object, _)| object).collect()
        };
        let anchored = anchors(objects, reference.has_colour);
        let sure = members(&anchored);
        let mut gate = Self {
            ridge: None,
            usual_hollows: quantile(sure.iter().map(|grain| grain.hollows), 0.9).unwrap_or(0.0).max(SMOOTH_HOLLOWS),
            threshold: if sure.is_empty() { UNVOUCHED } else { THRESHOLDS.1 },
        };
        let mut is_grain = anchored.clone();
        let mut is_debris: Vec<_> =
            objects.iter().zip(&anchored).map(|(it, kin)| it.likeness < LIKENESS.0 && !kin).collect();

        for _ in 0..ROUNDS {
            let [grains, debris] =
                [&is_grain, &is_debris].map(|flags| members(flags).iter().map(|it| it.embedding).collect::<Vec<_>>());
            if debris.is_empty() {
                break;
            }
            let trust = |members: &[_]| members.len() as f32 / (members.len() as f32 + HALF_WEIGHT_AT);
            let (grain_weight, debris_weight) = (trust(&grains), (1.0 + trust(&grains)) * trust(&debris));
            let examples: Vec<_> = class(reference.views().collect(), 1.0, 1.0)
                .chain(class(grains, 1.0, grain_weight))
                .chain(class(debris, 0.0, debris_weight))
                .collect();
            gate.ridge = Some(Ridge::fit(&examples, PENALTY));
            if let Some(weakest) = quantile(sure.iter().map(|grain| gate.score(grain)), 0.05) {
                gate.threshold = (weakest - MARGIN).clamp(THRESHOLDS.0, THRESHOLDS.1);
            }
            for (at, object) in objects.iter().enumerate().filter(|&(at, _)| !anchored[at]) {
                let score = gate.score(object);
                is_debris[at] = gate.is_debris(score) && object.likeness < NEVER_DEBRIS;
                is_grain[at] = object.is_shapely && score > SURE;
            }
        }
        gate
    }

    /// Whether a score is clearly that of debris, and not merely too low for a grain.
    pub fn is_debris(&self, score: f32) -> bool {
        score < self.threshold.min(THRESHOLDS.1) - DOUBT
    }

    /// About 1 for the exemplar and 0 for debris.
    pub fn score(&self, object: &Object) -> f32 {
        /// The likeness of typical debris and of a typical grain, for where there is no debris to learn from.
        const TYPICAL: (f32, f32) = (0.62, 0.9);
        let look = match &self.ridge {
            Some(ridge) => ridge.predict(object.embedding),
            None => (object.likeness - TYPICAL.0) / (TYPICAL.1 - TYPICAL.0),
        };
        // What is misshapen is rejected anyway, and its look tells a broken grain from debris.
        let is_judged_by_shape = object.is_shapely && object.likeness <= LIKENESS.1;
        look - if is_judged_by_shape { RAGGEDNESS_COST * (object.hollows - self.usual_hollows).max(0.0) } else { 0.0 }
    }
}

/// The objects that are grains whatever the model says: those very like the exemplar, and their kin.
fn anchors(objects: &[Object], has_colour: bool) -> Vec<bool> {
    let walled: Vec<usize> =
        (0..objects.len()).filter(|&at| objects[at].is_shapely && objects[at].wall > LEAST_WALL).collect();
    let embeddings: Vec<_> = walled.iter().map(|&at| objects[at].embedding).collect();
    let sure: Vec<_> = walled.iter().map(|&at| objects[at].likeness > LIKENESS.1).collect();
    let mut anchored = vec![false; objects.len()];
    walled.iter().zip(kin(&embeddings, &sure, has_colour)).for_each(|(&at, is_kin)| anchored[at] = is_kin);
    anchored
}
