//! Counting error.

use statrs::distribution::{Continuous, ContinuousCDF, Gamma};

const TAIL: f64 = 0.025;
/// The normal quantile that leaves `TAIL` above it.
const Z: f64 = 1.959_963_984_540_054;

/// Garwood's exact two-sided 95% limits for the mean behind a count.
pub fn poisson_limits(count: u64) -> (f64, f64) {
    let low = if count == 0 { 0.0 } else { gamma_quantile(count as f64, TAIL, -Z) };
    (low, gamma_quantile(count as f64 + 1.0, 1.0 - TAIL, Z))
}

/// Newton's method from Wilson and Hilferty's approximation, which is close enough to converge for any count.
fn gamma_quantile(shape: f64, probability: f64, z: f64) -> f64 {
    let gamma = Gamma::new(shape, 1.0).expect("the shape is at least 1");
    let mut quantile = shape * (1.0 - 1.0 / (9.0 * shape) + z / (3.0 * shape.sqrt())).powi(3);
    for _ in 0..4 {
        quantile -= (gamma.cdf(quantile) - probability) / gamma.ln_pdf(quantile).exp();
    }
    quantile
}
