//! Which places are worth a close look, judged by a glance.
//!
//! It is learnt on the slide itself, from the verdicts of the close looks so far. So it passes over only what this
//! slide has shown to be debris, and on tape too dirty to tell, counting slows down and stays right.

use crate::naming::Classifier;
use crate::ridge::{Ridge, class};
use crate::vector::quantile;

/// Nothing is passed over until this much debris has been looked at.
const LEAST_DEBRIS: usize = 150;
/// Of each kind. They bound the memory, and the time that a lesson takes.
const MOST_REMEMBERED: usize = 1500;
const PENALTY: f32 = 0.0003;
/// On a scale from debris at 0 to pollen at 1, the highest score that can be passed over.
const HIGHEST_CUT: f32 = 0.33;
/// The cut lies this far below the weakest hundredth of the slide's grains, if that is lower.
const MARGIN: f32 = 0.15;

pub(super) struct Triage {
    /// From the model, so that a taxon which the slide has not shown yet is not passed over.
    known_pollen: Vec<Vec<f32>>,
    pollen: Memory,
    debris: Memory,
    rule: Option<(Ridge, f32)>,
}

/// An even sample of all that it was offered.
struct Memory {
    glances: Vec<Vec<f32>>,
    offered: usize,
    every: usize,
}

impl Memory {
    fn new() -> Self {
        Self { glances: Vec::new(), offered: 0, every: 1 }
    }

    fn offer(&mut self, glance: Vec<f32>) {
        if self.offered.is_multiple_of(self.every) {
            self.glances.push(glance);
        }
        self.offered += 1;
        if self.glances.len() >= MOST_REMEMBERED {
            self.glances = std::mem::take(&mut self.glances).into_iter().step_by(2).collect();
            self.every *= 2;
        }
    }
}

impl Triage {
    pub fn new(classifier: &Classifier) -> Self {
        let known_pollen = classifier.glances.iter().map(|glance| glance.unpack()).collect();
        Self { known_pollen, pollen: Memory::new(), debris: Memory::new(), rule: None }
    }

    pub fn remember(&mut self, glance: Vec<f32>, is_pollen: bool) {
        if is_pollen { &mut self.pollen } else { &mut self.debris }.offer(glance);
    }

    pub fn learn(&mut self) {
        if self.debris.glances.len() < LEAST_DEBRIS {
            return;
        }
        let trust = self.pollen.glances.len() as f32 / (self.pollen.glances.len() as f32 + 30.0);
        let classes = [
            (&self.known_pollen, 1.0, 1.0 - 0.6 * trust),
            (&self.pollen.glances, 1.0, 0.6 * trust),
            (&self.debris.glances, 0.0, 1.0),
        ];
        let examples = classes
            .into_iter()
            .flat_map(|(glances, target, weight)| class(glances.iter().map(Vec::as_slice).collect(), target, weight));
        let ridge = Ridge::fit(&examples.collect::<Vec<_>>(), PENALTY);
        let weakest = quantile(self.pollen.glances.iter().map(|glance| ridge.predict(glance)), 0.01);
        let cut = weakest.map_or(HIGHEST_CUT, |weakest| HIGHEST_CUT.min(weakest - MARGIN));
        tracing::debug!("passing over glances below {cut:.2}, from {} bits of debris", self.debris.offered);
        self.rule = Some((ridge, cut));
    }

    pub fn is_worth_a_look(&self, glance: &[f32]) -> bool {
        self.rule.as_ref().is_none_or(|(ridge, cut)| ridge.predict(glance) >= *cut)
    }
}
