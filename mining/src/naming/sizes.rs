//! What a grain's size says about its taxon.
//!
//! It is kept apart from the look, so that a size that is unknown, for a grain or for a taxon, is simply left out.

use serde::{Deserialize, Serialize};

/// Student's t with these degrees of freedom: a burst grain or a poor outline must not overrule the look.
const FREEDOM: f32 = 4.0;
/// Of the logarithm of a taxon's diameter, and the number of grains that this belief is worth.
const USUAL_SPREAD: f32 = 0.09;
const USUAL_GRAINS: f32 = 10.0;
/// Mounting swells grains by a few percent from slide to slide, which no one slide shows.
const LEAST_SPREAD: f32 = 0.06;
/// For a taxon of unknown size, around the mean of the others.
const ANY_SPREAD: f32 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SizeUnit {
    Microns,
    /// No source stated a pixel size. Such sizes only break ties between crops, and never make a grain unknown.
    Pixels,
}

impl SizeUnit {
    /// A diameter in this unit, if it can be had.
    pub(super) fn of(self, pixels: f32, um_per_px: Option<f32>) -> Option<f32> {
        if self == Self::Microns { um_per_px.map(|scale| pixels * scale) } else { Some(pixels) }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Size {
    /// Of the diameter's logarithm.
    mean: f32,
    spread: f32,
}

impl Size {
    /// From the known diameters of each taxon.
    pub fn of_taxa(diameters: &[Vec<f32>]) -> Vec<Self> {
        let mean = |values: &[f32]| values.iter().sum::<f32>() / values.len().max(1) as f32;
        let of = |diameters: &Vec<f32>| {
            let logs: Vec<f32> = diameters.iter().map(|diameter| diameter.ln()).collect();
            let mean = mean(&logs);
            let squares =
                logs.iter().map(|log| (log - mean).powi(2)).sum::<f32>() + USUAL_GRAINS * USUAL_SPREAD.powi(2);
            let spread = (squares / (logs.len() as f32 - 1.0 + USUAL_GRAINS)).sqrt().max(LEAST_SPREAD);
            (!logs.is_empty()).then_some(Self { mean, spread })
        };
        let sizes: Vec<_> = diameters.iter().map(of).collect();
        let any = mean(&sizes.iter().flatten().map(|size| size.mean).collect::<Vec<_>>());
        sizes.into_iter().map(|size| size.unwrap_or(Self { mean: any, spread: ANY_SPREAD })).collect()
    }

    /// 0 for the taxon's usual size, and 0.7 for one that is two spreads from it.
    pub fn surprise(self, diameter: f32) -> f32 {
        (((diameter.ln() - self.mean) / self.spread).powi(2) / FREEDOM).ln_1p()
    }

    pub fn log_likelihood(self, diameter: f32) -> f32 {
        -f32::midpoint(FREEDOM, 1.0) * self.surprise(diameter) - self.spread.ln()
    }
}
