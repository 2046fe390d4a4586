//! The gate between grains and debris, learnt from the exemplar and the slide.
//!
//! Likeness to the exemplar settles only the clear cases. A linear model is fitted to those, takes in the objects
//! that it is then sure of, and is fitted again. The exemplar's views always count as grains, so the model cannot
//! drift away, and on a slide of debris alone they are all that it knows of grains.

use super::Reference;
use super::kinship::kin;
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

/// An object of the slide, as the gate learns from it.
pub(crate) struct Object<'a> {
    pub embedding: &'a [f32],
    /// Its size and shape allow it to be a grain.
    pub is_shapely: bool,
    pub wall: f32,
}

pub(crate) struct Gate<'a> {
    reference: &'a Reference,
    /// `None` until some debris has been seen.
    ridge: Option<Ridge>,
    /// The least score of a grain.
    pub threshold: f32,
}

impl<'a> Gate<'a> {
    pub fn learn(reference: &'a Reference, objects: &[Object]) -> Self {
        let likeness: Vec<f32> = objects.iter().map(|object| reference.likeness(object.embedding)).collect();
        let anchored = anchors(objects, &likeness);
        let mut is_grain = anchored.clone();
        let mut is_debris: Vec<bool> =
            likeness.iter().zip(&anchored).map(|(&like, kin)| like < LIKENESS.0 && !kin).collect();
        let threshold = if anchored.contains(&true) { THRESHOLDS.1 } else { UNVOUCHED };
        let mut gate = Self { reference, ridge: None, threshold };

        for _ in 0..ROUNDS {
            let members = |flags: &[bool]| -> Vec<_> {
                objects.iter().zip(flags).filter(|(_, is)| **is).map(|(object, _)| object.embedding).collect()
            };
            let (grains, debris) = (members(&is_grain), members(&is_debris));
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
            if let Some(weakest) = quantile(members(&anchored).into_iter().map(|sure| gate.score(sure)), 0.05) {
                gate.threshold = (weakest - MARGIN).clamp(THRESHOLDS.0, THRESHOLDS.1);
            }
            for (at, object) in objects.iter().enumerate().filter(|&(at, _)| !anchored[at]) {
                let score = gate.score(object.embedding);
                (is_debris[at], is_grain[at]) =
                    (gate.is_debris(score) && likeness[at] < NEVER_DEBRIS, object.is_shapely && score > SURE);
            }
        }
        gate
    }

    /// Whether a score is clearly that of debris, and not merely too low for a grain.
    pub fn is_debris(&self, score: f32) -> bool {
        score < self.threshold.min(THRESHOLDS.1) - DOUBT
    }

    /// About 1 for the exemplar and 0 for debris.
    pub fn score(&self, embedding: &[f32]) -> f32 {
        /// The likeness of typical debris and of a typical grain, for where there is no debris to learn from.
        const TYPICAL: (f32, f32) = (0.62, 0.9);
        match &self.ridge {
            Some(ridge) => ridge.predict(embedding),
            None => (self.reference.likeness(embedding) - TYPICAL.0) / (TYPICAL.1 - TYPICAL.0),
        }
    }
}

/// The objects that are grains whatever the model says: those very like the exemplar, and their kin.
fn anchors(objects: &[Object], likeness: &[f32]) -> Vec<bool> {
    let walled: Vec<usize> =
        (0..objects.len()).filter(|&at| objects[at].is_shapely && objects[at].wall > LEAST_WALL).collect();
    let embeddings: Vec<_> = walled.iter().map(|&at| objects[at].embedding).collect();
    let sure: Vec<_> = walled.iter().map(|&at| likeness[at] > LIKENESS.1).collect();
    let mut anchored = vec![false; objects.len()];
    walled.iter().zip(kin(&embeddings, &sure)).for_each(|(&at, is_kin)| anchored[at] = is_kin);
    anchored
}
