//! How well a model named the grains that were held out.

use serde::{Deserialize, Serialize};

use super::folds::FoldKind;
use super::sizes::SizeUnit;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Validation {
    pub taxa: Vec<TaxonValidation>,
    /// For each taxon, how many of its held-out grains were given each name.
    pub confusion: Vec<Vec<usize>>,
    pub accuracy: Option<f32>,
    /// The same by the second namer of a model that has only a person's crops, which sees their ground too.
    pub accuracy_as_photographed: Option<f32>,
    /// The mean gap between the probability given and the share that was right, over ten bands of probability.
    pub calibration_error: Option<f32>,
    /// Whether enough grains were held out to calibrate on.
    pub is_calibrated: bool,
    pub size_unit: SizeUnit,
    pub debris: usize,
    /// Rejects of mining that look like pollen, and were not learnt as debris.
    pub debris_set_aside: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TaxonValidation {
    pub taxon: String,
    pub grains: usize,
    pub folds: FoldKind,
    pub precision: Option<f32>,
    pub recall: Option<f32>,
    /// Mined grains that are plainly of another taxon. They were not learnt from, and count as mistakes above.
    pub set_aside: usize,
    pub median_diameter: Option<f32>,
}

/// A held-out grain's taxon, and the name that it was given with its probability.
pub(super) type Answer = (usize, (usize, f32));

/// For each taxon, how many of its grains were given each name.
pub(super) struct Confusion(pub Vec<Vec<usize>>);

impl Confusion {
    pub fn new(answers: &[Answer], taxa: usize) -> Self {
        let mut counts = vec![vec![0; taxa]; taxa];
        answers.iter().for_each(|&(taxon, (named, _))| counts[taxon][named] += 1);
        Self(counts)
    }

    pub fn precision(&self, taxon: usize) -> Option<f32> {
        self.recall(taxon).and(self.share(self.0[taxon][taxon], self.0.iter().map(|row| row[taxon]).sum()))
    }

    pub fn recall(&self, taxon: usize) -> Option<f32> {
        self.share(self.0[taxon][taxon], self.0[taxon].iter().sum())
    }

    pub fn accuracy(&self) -> Option<f32> {
        self.share((0..self.0.len()).map(|taxon| self.0[taxon][taxon]).sum(), self.0.iter().flatten().sum())
    }

    /// With one taxon there is no mistake to make, so nothing was tested.
    fn share(&self, part: usize, whole: usize) -> Option<f32> {
        (whole > 0 && self.0.len() > 1).then(|| part as f32 / whole as f32)
    }
}

pub(super) fn calibration_error(answers: &[Answer]) -> f32 {
    let mut gaps = [0.0; 10];
    for &(taxon, (named, probability)) in answers {
        gaps[((10.0 * probability) as usize).min(9)] += probability - f32::from(u8::from(named == taxon));
    }
    gaps.iter().map(|gap: &f32| gap.abs()).sum::<f32>() / answers.len() as f32
}
