//! From distances to probabilities, and to how strange a grain is. Both are set on grains that were held out.

use serde::{Deserialize, Serialize};

use super::discriminant::Discriminant;
use super::sizes::{Size, SizeUnit};
use crate::vector::{dot, maximum, quantile, spread};

/// The taxa in the whitened space, with their sizes.
#[derive(Serialize, Deserialize)]
pub(super) struct Taxa {
    pub discriminant: Discriminant,
    pub sizes: Vec<Size>,
    pub unit: SizeUnit,
}

/// How one grain lies among the taxa.
#[derive(Clone, Debug)]
pub(super) struct Evidence {
    /// Squared, to each taxon's mean.
    pub distances: Vec<f32>,
    /// All zero where the grain's size is unknown.
    size_likelihoods: Vec<f32>,
    size_surprises: Vec<f32>,
    /// Squared, to the middle of the taxa.
    from_middle: f32,
}

impl Taxa {
    /// `diameter` is in [`Self::unit`].
    pub fn evidence(&self, whitened: &[f32], diameter: Option<f32>) -> Evidence {
        let from_middle = dot(whitened, whitened);
        let Discriminant { means, squares, .. } = &self.discriminant;
        let distance = |(mean, square): (&Vec<f32>, &f32)| (from_middle - 2.0 * dot(whitened, mean) + square).max(1e-3);
        let by_size = |diameter: Option<f32>, value: fn(Size, f32) -> f32| {
            self.sizes.iter().map(|&size| diameter.map_or(0.0, |diameter| value(size, diameter))).collect()
        };
        Evidence {
            distances: means.iter().zip(squares).map(distance).collect(),
            size_likelihoods: by_size(diameter, Size::log_likelihood),
            size_surprises: by_size(diameter.filter(|_| self.unit == SizeUnit::Microns), Size::surprise),
            from_middle,
        }
    }

    /// How far the grain falls short of `taxon`, on the way out from the middle of the taxa: 0 for a typical grain
    /// and 1 for one that is no more like that taxon than like the rest. An odd size adds to it.
    ///
    /// Plain distance fails here: in so many dimensions a dirty grain of the taxon is further off than a clean one
    /// of another. With `without`, it is as if that taxon had not been learnt.
    pub fn shortfall(&self, evidence: &Evidence, taxon: usize, without: Option<usize>) -> f32 {
        const SIZE_WEIGHT: f32 = 0.1;
        let Discriminant { means, squares, .. } = &self.discriminant;
        let along = |taxon: usize| (evidence.from_middle + squares[taxon] - evidence.distances[taxon]) / 2.0;
        let (mut reached, mut full, others) = (along(taxon), squares[taxon], means.len() as f32 - 1.0);
        if let Some(gone) = without {
            // The middle moves away from the taxon that is gone.
            let across = dot(&means[taxon], &means[gone]) / others;
            let shared = across + squares[gone] / others.powi(2);
            reached += along(gone) / others + shared;
            full += shared + across;
        }
        let look = if others < 1.0 { 0.0 } else { 1.0 - reached / full.max(f32::EPSILON) };
        look + SIZE_WEIGHT * evidence.size_surprises[taxon]
    }
}

/// A grain as a model that had not learnt from it saw it.
pub(super) struct HeldOut {
    pub taxon: usize,
    pub evidence: Evidence,
    /// Its weight, such that every taxon weighs the same.
    pub weight: f32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Calibration {
    /// The weights of the look and of the size in a taxon's log-probability.
    look: f32,
    size: f32,
    /// The median shortfall of a known taxon's grains, and of an unknown one's.
    pub shortfalls: (f32, f32),
    /// Of a grain from its own taxon's mean, squared: the median, and what 99 in 100 stay within.
    pub distances: Option<(f32, f32)>,
}

impl Calibration {
    /// Measured on twelve stained taxa, for where too few grains can be held out.
    pub const USUAL_SHORTFALLS: (f32, f32) = (0.14, 0.68);

    /// With nothing held out, a grain at its taxon's mean is this many times likelier to be of it than of the next.
    pub fn guessed(taxa: &Taxa) -> Self {
        const LOG_ODDS: f32 = 8.0;
        let means: Vec<_> = taxa.discriminant.means.iter().collect();
        let apart = |a: &[f32], b: &[f32]| dot(a, a) - 2.0 * dot(a, b) + dot(b, b);
        let nearest = |(nth, mean): (usize, &&Vec<f32>)| {
            means
                .iter()
                .enumerate()
                .filter(|(other, _)| *other != nth)
                .map(|(_, other)| apart(mean, other))
                .reduce(f32::min)
        };
        let usual = quantile(means.iter().enumerate().filter_map(nearest), 0.5).unwrap_or(1.0).max(1.0);
        Self { look: LOG_ODDS / usual, size: 0.5, shortfalls: Self::USUAL_SHORTFALLS, distances: None }
    }

    /// The weights under which the held-out grains' own taxa are likeliest.
    pub fn fitted(self, held_out: &[HeldOut]) -> Self {
        const MOST_TRIED: usize = 4000;
        // Platt's correction: however few mistakes there were, one more is allowed for, or certainty has no bound.
        let doubt = 1.0 / (held_out.len() as f32 + 2.0);
        let loss = |calibration: &Self| -> f32 {
            let of = |grain: &HeldOut| {
                let probabilities = calibration.probabilities(&grain.evidence);
                let rival =
                    maximum(probabilities.iter().enumerate().filter(|(at, _)| *at != grain.taxon).map(|(_, p)| *p));
                let log = |probability: f32| probability.max(1e-30).ln();
                -grain.weight * ((1.0 - doubt) * log(probabilities[grain.taxon]) + doubt * log(rival))
            };
            spread(held_out, MOST_TRIED).map(of).sum()
        };
        let looks = (-12..=12).map(|step| self.look * 1.2f32.powi(step));
        let choices = looks.flat_map(|look| [0.5, 0.0, 0.25, 0.75, 1.0].map(|size| Self { look, size, ..self }));
        let best = choices.map(|choice| (loss(&choice), choice)).min_by(|a, b| a.0.total_cmp(&b.0));
        let distance = |share| quantile(held_out.iter().map(|grain| grain.evidence.distances[grain.taxon]), share);
        Self { distances: distance(0.5).zip(distance(0.99)), ..best.map_or(self, |(_, best)| best) }
    }

    /// Of each taxon, given that the grain is of one of them. All are equally likely beforehand: how many grains of
    /// each were learnt says nothing about the air.
    pub fn probabilities(&self, evidence: &Evidence) -> Vec<f32> {
        let logits = evidence.distances.iter().zip(&evidence.size_likelihoods);
        let logits: Vec<f32> = logits.map(|(distance, size)| self.size * size - self.look * distance).collect();
        let top = maximum(logits.iter().copied());
        let total: f32 = logits.iter().map(|logit| (logit - top).exp()).sum();
        logits.iter().map(|logit| (logit - top).exp() / total).collect()
    }

    /// 0 for a typical grain of a known taxon, and 1 for a typical one of an unknown taxon.
    pub fn strangeness(&self, taxa: &Taxa, evidence: &Evidence, taxon: usize) -> f32 {
        let (known, unknown) = self.shortfalls;
        let by_shortfall = (taxa.shortfall(evidence, taxon, None) - known) / (unknown - known);
        // What is far from everything may reach a taxon by chance. With few taxa, that is the only sign there is.
        let furthest = if taxa.sizes.len() < 3 { 1.0 } else { 2.5 };
        let by_distance = |(usual, most): (f32, f32)| {
            let most = furthest * most.max(1.5 * usual);
            (evidence.distances[taxon] / usual).ln() / (most / usual).ln() * 2.0 - 1.0
        };
        by_shortfall.max(self.distances.map_or(f32::MIN, by_distance))
    }
}

/// The likeliest, with its probability.
pub(super) fn likeliest(probabilities: &[f32]) -> (usize, f32) {
    probabilities.iter().copied().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, 0.0))
}
