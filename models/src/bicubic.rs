//! Bicubic resampling along one axis, as a matrix.
//!
//! The graphs take these matrices as inputs and multiply their position embeddings by them. One graph then serves
//! every image size, and can resample just the part of a canvas that it needs.

use std::ops::Range;

use crate::network::Input;

/// The kernel parameter of PyTorch's `bicubic` mode.
const A: f64 = -0.75;

/// The `wanted` rows of the `to` x `from` matrix that equals `interpolate(mode="bicubic", align_corners=False)`.
pub fn matrix(from: usize, to: usize, wanted: Range<usize>) -> Input {
    let mut weights = vec![0.0; wanted.len() * from];
    for (target, row) in wanted.clone().zip(weights.chunks_mut(from)) {
        let centre = (target as f64 + 0.5) * from as f64 / to as f64 - 0.5;
        for step in -1..=2 {
            let tap = centre.floor() + f64::from(step);
            row[tap.clamp(0.0, (from - 1) as f64) as usize] += kernel((tap - centre).abs()) as f32;
        }
    }
    Input::Floats(vec![wanted.len(), from], weights)
}

fn kernel(x: f64) -> f64 {
    if x <= 1.0 { ((A + 2.0) * x - (A + 3.0)) * x * x + 1.0 } else { A * (((x - 5.0) * x + 8.0) * x - 4.0) }
}
