//! Linear discriminant analysis: a space in which the grains of one taxon scatter evenly in every direction.
//!
//! It needs only each taxon's mean and one scatter that all share. So it works from one grain of a taxon, and
//! is refitted in seconds.

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Accum, Mat, MatRef, Par, Side};
use serde::{Deserialize, Serialize};

use super::Example;
use super::look::{LOOK_WIDTH, SHAPE, STAIN, TOKENS};
use crate::packed::{self, Packed};
use crate::vector::{add_scaled, dot, weighted_sum};

/// A grain's setting says nothing of its taxon, and is left out.
pub(super) const WIDTH: usize = SHAPE.end;
/// The share of the scatter that is replaced by a sphere. Anything from 0.1 to 0.6 did as well.
const SHRINKAGE: f32 = 0.2;
/// A plain measure weighs as much as this many of the network's values, of which there are far more.
const MEASURE_WEIGHT: f32 = 8.0;
/// Each value's spread is drawn towards a usual one as if that had been seen in this many looks.
const USUAL_LOOKS: f32 = 20.0;
/// Of the plain measures within a taxon. Views of one grain all share them, so they need it most.
const USUAL_MEASURE_SPREAD: f32 = 0.08;
/// No taxon weighs more in the scatter than this many grains.
const MOST_WEIGHT: f32 = 200.0;
/// One grain's squared distance from its taxon, over that taxon's from the middle. Allowing for it named 60% of the
/// grains of one-grain taxa right among 73, in place of 21%.
const ODDITY: f32 = 1.5;
const ROWS_AT_ONCE: usize = 256;

#[derive(Serialize, Deserialize)]
pub(super) struct Discriminant {
    centre: Vec<f32>,
    scale: Vec<f32>,
    /// The scatter's lower Cholesky factor, column by column.
    #[serde(with = "packed::as_packed")]
    factor: Vec<f32>,
    /// Of each taxon, whitened.
    pub means: Vec<Vec<f32>>,
    /// The squared length that each mean would have with endless grains. That of a few is mostly their own
    /// oddities, which would put a rare taxon far from every grain.
    pub squares: Vec<f32>,
}

impl Discriminant {
    /// From each taxon's grains, of which there is at least one.
    pub fn fit(taxa: &[Vec<&Example>]) -> Self {
        let mean = |grains: &Vec<&Example>| {
            let mut mean = vec![0.0; LOOK_WIDTH];
            grains.iter().for_each(|grain| add_scaled(&mut mean, 1.0 / grains.len() as f32, &grain.look()));
            mean
        };
        let means: Vec<_> = taxa.iter().map(mean).collect();
        let centre = weighted_sum(means.iter().map(|mean| (1.0 / taxa.len() as f32, &mean[..WIDTH])));

        let (scatter, weight) = scatter(taxa, &means);
        let token_variance = TOKENS.map(|at| scatter[(at, at)]).sum::<f32>() / (TOKENS.len() as f32 * weight);
        let scale = |at: usize| {
            let (usual, importance) = if at < STAIN.start {
                (token_variance.max(1e-9), 1.0)
            } else {
                (USUAL_MEASURE_SPREAD.powi(2), MEASURE_WEIGHT)
            };
            (importance * (weight + USUAL_LOOKS) / (scatter[(at, at)] + USUAL_LOOKS * usual)).sqrt()
        };
        let scale: Vec<f32> = (0..WIDTH).map(scale).collect();
        let shrunk = Mat::from_fn(WIDTH, WIDTH, |row, column| {
            let sphere = if row == column { SHRINKAGE } else { 0.0 };
            sphere + (1.0 - SHRINKAGE) * scatter[(row, column)] * scale[row] * scale[column] / weight
        });
        let cholesky = shrunk.llt(Side::Lower).expect("a scatter plus a sphere is positive definite");
        let lower = cholesky.L();
        let factor = (0..WIDTH)
            .flat_map(|column| (0..WIDTH).map(move |row| if row < column { 0.0 } else { lower[(row, column)] }));
        // Rounded as it will be stored, so that a model gives the same answers before and after it is saved.
        let factor = Packed::new(&factor.collect::<Vec<_>>()).unpack();

        let mut fitted = Self { centre, scale, factor, means: Vec::new(), squares: Vec::new() };
        fitted.means = fitted.whiten(&means);
        // Where every taxon has one grain, the scatter knows no oddities, and they weigh less.
        let oddity = ODDITY.min(0.5 * taxa.iter().map(Vec::len).max().unwrap_or(1) as f32);
        let square = |(mean, grains): (&Vec<f32>, &Vec<_>)| dot(mean, mean) / (1.0 + oddity / grains.len() as f32);
        fitted.squares = fitted.means.iter().zip(taxa).map(square).collect();
        fitted
    }

    /// The origin is the middle of the taxa's means.
    pub fn whiten(&self, looks: &[Vec<f32>]) -> Vec<Vec<f32>> {
        let mut columns =
            Mat::from_fn(WIDTH, looks.len(), |at, nth| (looks[nth][at] - self.centre[at]) * self.scale[at]);
        let factor = MatRef::from_column_major_slice(&self.factor, WIDTH, WIDTH);
        solve_lower_triangular_in_place(factor, columns.as_mut(), Par::Seq);
        (0..looks.len()).map(|nth| columns.col_as_slice(nth).to_vec()).collect()
    }
}

/// The lower half of the weighted sum of each look's squared departure from its taxon's mean, and the total weight.
fn scatter(taxa: &[Vec<&Example>], means: &[Vec<f32>]) -> (Mat<f32>, f32) {
    let (mut scatter, mut total, mut pending) = (Mat::zeros(WIDTH, WIDTH), 0.0, Vec::new());
    let mut add = |pending: &mut Vec<f32>| {
        let columns = MatRef::from_column_major_slice(pending, WIDTH, pending.len() / WIDTH);
        let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
        matmul(scatter.as_mut(), lower, Accum::Add, columns, full, columns.transpose(), full, 1.0, Par::Seq);
        pending.clear();
    };
    for (grains, mean) in taxa.iter().zip(means) {
        let weight = (MOST_WEIGHT / grains.len() as f32).min(1.0);
        for look in grains.iter().flat_map(|grain| grain.looks()) {
            pending.extend(look.iter().zip(mean).take(WIDTH).map(|(value, mean)| (value - mean) * weight.sqrt()));
            total += weight;
            if pending.len() == ROWS_AT_ONCE * WIDTH {
                add(&mut pending);
            }
        }
    }
    add(&mut pending);
    (scatter, total)
}
