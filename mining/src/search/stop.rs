//! The stopping point: which places are not worth a closer look, going by what closer looks have shown so far.
//!
//! There are two, each learnt from the gate's verdicts. The first spares the search network whatever has the colours
//! of known debris. The second spares SAM the peaks whose tokens are further from the grains than any grain's were.

use super::{Consensus, Glance, Peak, lot};
use crate::geometry::Point;
use crate::ridge::{Ridge, class};
use crate::vector::quantile;

/// A glance is dismissed when known debris is this many times nearer than any grain or view. What is new to the
/// slide is far from both, and passes.
const NEARER: f32 = 2.1;
const PENALTY: f32 = 0.001;
/// On a scale from debris at 0 to grains at 1, the cut lies this far below the weakest grains, and never above `MOST`.
const MARGIN: f32 = 0.15;
const MOST: f32 = 0.33;
/// One dismissed place in this many is looked at anyway, so that a kind of grain that was missed can still be learnt.
const AUDIT_EVERY: u64 = 64;

#[derive(Default)]
pub(crate) struct Stop {
    grains: Vec<Glance>,
    debris: Vec<Glance>,
    cut: Option<(Ridge, f32)>,
}

impl Stop {
    /// From peaks that proved to be grains, and peaks that proved to be none.
    pub fn learn(consensus: &Consensus, grains: &[&Peak], debris: &[&Peak]) -> Self {
        if debris.is_empty() {
            return Self::default();
        }
        let examples: Vec<_> = class(consensus.descriptions().collect(), 1.0, 0.4)
            .chain(class(grains.iter().map(|peak| &peak.description[..]).collect(), 1.0, 0.6))
            .chain(class(debris.iter().map(|peak| &peak.description[..]).collect(), 0.0, 1.0))
            .collect();
        let ridge = Ridge::fit(&examples, PENALTY);
        let scores =
            examples.iter().filter(|example| example.target > 0.0).map(|example| ridge.predict(example.features));
        let threshold = quantile(scores, 0.005).map_or(0.0, |weakest| (weakest - MARGIN).min(MOST));
        Self {
            grains: consensus.glances().chain(grains.iter().map(|peak| peak.glance)).collect(),
            debris: debris.iter().map(|peak| peak.glance).collect(),
            cut: Some((ridge, threshold)),
        }
    }

    /// Where the ranking of peaks is cut, once that has been learnt.
    pub fn threshold(&self) -> Option<f32> {
        self.cut.as_ref().map(|(_, threshold)| *threshold)
    }

    pub fn is_worth_searching(&self, glance: &Glance) -> bool {
        let squared = |other: &Glance| {
            let parts = other.as_chunks::<4>().0.iter().zip(glance.as_chunks::<4>().0);
            parts
                .fold([0.0; 4], |sum, (a, b)| [0, 1, 2, 3].map(|at| sum[at] + (a[at] - b[at]).powi(2)))
                .iter()
                .sum::<f32>()
        };
        let nearest_grain = self.grains.iter().map(squared).fold(f32::INFINITY, f32::min);
        let reach = nearest_grain / NEARER.powi(2);
        !self.debris.iter().any(|debris| squared(debris) < reach)
    }

    pub fn is_worth_outlining(&self, peak: &Peak) -> bool {
        self.cut.as_ref().is_none_or(|(ridge, threshold)| ridge.predict(&peak.description) >= *threshold)
    }
}

pub(crate) fn is_audited(frame: usize, at: Point) -> bool {
    lot(frame, at).is_multiple_of(AUDIT_EVERY)
}
