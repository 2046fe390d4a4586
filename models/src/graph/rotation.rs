//! A change of basis that makes a transformer's residual stream fit int8.
//!
//! A few channels of the stream are many times larger than the rest, and would set the quantisation step for all.
//! A Walsh-Hadamard transform spreads them out. It is orthogonal, so it folds into the layers that write and read the
//! stream and needs no calibration data. A reflection then returns the all-ones direction to its place, so that means
//! are kept as well as lengths, and a layer norm without gain works the same in either basis.

pub fn rotate(vector: &mut [f32]) {
    let block = 1 << vector.len().trailing_zeros();
    let root = (block as f32).sqrt();
    let sum: f32 = vector.iter().sum();
    vector.chunks_mut(block).for_each(walsh_hadamard);
    vector.iter_mut().for_each(|value| *value /= root);

    // The transform sends all-ones to `root` at the start of each block. The mirror's normal is that minus all-ones.
    let along_normal = sum - vector.iter().sum::<f32>();
    let half_normal_squared = vector.len() as f32 * (1.0 - 1.0 / root);
    let step = along_normal / half_normal_squared;
    vector.iter_mut().for_each(|value| *value += step);
    vector.iter_mut().step_by(block).for_each(|value| *value -= step * root);
}

fn walsh_hadamard(block: &mut [f32]) {
    for level in 0..block.len().ilog2() {
        for group in block.chunks_mut(2 << level) {
            let (low, high) = group.split_at_mut(1 << level);
            low.iter_mut().zip(high).for_each(|(low, high)| (*low, *high) = (*low + *high, *low - *high));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spreads_an_outlier_and_keeps_mean_and_length() {
        for width in [96, 112, 384] {
            let mut vector = vec![0.5; width];
            vector[7] = 40.0;
            let moments = |vector: &[f32]| [1, 2].map(|power| vector.iter().map(|x| x.powi(power)).sum::<f32>());
            let before = moments(&vector);
            rotate(&mut vector);
            assert!(moments(&vector).iter().zip(before).all(|(after, before)| (after / before - 1.0).abs() < 1e-4));
            assert!(vector.iter().all(|value| value.abs() < 12.0));
        }
    }
}
