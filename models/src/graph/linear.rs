//! Linear layers as values, so that neighbouring steps can be folded into them before they enter a graph.

use super::rotation::rotate;

pub struct Linear {
    /// One row for each output.
    pub weight: Vec<f32>,
    pub bias: Vec<f32>,
}

impl Linear {
    pub fn new(weight: Vec<f32>, bias: Vec<f32>) -> Self {
        assert!(weight.len().is_multiple_of(bias.len()));
        Self { weight, bias }
    }

    pub fn identity(width: usize) -> Self {
        let weight = (0..width * width).map(|index| f32::from(index / width == index % width)).collect();
        Self::new(weight, vec![0.0; width])
    }

    /// Layers with one input, with their outputs side by side.
    pub fn stacked(layers: &[Self]) -> Self {
        let weight = layers.iter().flat_map(|layer| &layer.weight).copied().collect();
        Self::new(weight, layers.iter().flat_map(|layer| &layer.bias).copied().collect())
    }

    pub fn inputs(&self) -> usize {
        self.weight.len() / self.outputs()
    }

    pub fn outputs(&self) -> usize {
        self.bias.len()
    }

    fn rows_mut(&mut self) -> impl Iterator<Item = (&mut [f32], &mut f32)> {
        let inputs = self.inputs();
        self.weight.chunks_mut(inputs).zip(&mut self.bias)
    }

    /// Takes over the gain and shift of the layer norm before it.
    pub fn after_norm(mut self, (gain, shift): &(Vec<f32>, Vec<f32>)) -> Self {
        for (row, bias) in self.rows_mut() {
            *bias += dot(row, shift);
            row.iter_mut().zip(gain).for_each(|(weight, gain)| *weight *= gain);
        }
        self
    }

    /// Takes over a gain on each output.
    pub fn scaled(mut self, gains: &[f32]) -> Self {
        for ((row, bias), gain) in self.rows_mut().zip(gains) {
            *bias *= gain;
            row.iter_mut().for_each(|weight| *weight *= gain);
        }
        self
    }

    /// Takes over a constant added to the outputs.
    pub fn shifted(mut self, shifts: &[f32]) -> Self {
        self.bias.iter_mut().zip(shifts).for_each(|(bias, shift)| *bias += shift);
        self
    }

    /// This layer and then `next`, as one.
    pub fn then(&self, next: &Self) -> Self {
        let columns = transposed(&self.weight, self.outputs());
        let rows = || next.weight.chunks(next.inputs());
        let weight = rows().flat_map(|row| columns.chunks(self.outputs()).map(move |column| dot(row, column)));
        Self::new(weight.collect(), rows().map(|row| dot(row, &self.bias)).collect()).shifted(&next.bias)
    }

    /// The same layer for an input in the [rotated](super::rotation) basis.
    pub fn reading_rotated(mut self) -> Self {
        self.rows_mut().for_each(|(row, _)| rotate(row));
        self
    }

    /// The same layer with its output in the [rotated](super::rotation) basis.
    pub fn writing_rotated(mut self) -> Self {
        let mut columns = transposed(&self.weight, self.outputs());
        columns.chunks_mut(self.outputs()).for_each(rotate);
        rotate(&mut self.bias);
        Self::new(transposed(&columns, self.inputs()), self.bias)
    }

    /// Int8 weights, one row for each output, and each row's scale.
    ///
    /// Without VNNI, x86 multiplies two neighbouring weights by two bytes of input and adds the products in 16 bits,
    /// saturating. The usual cure is 7-bit weights. It is enough, and loses less, to keep each such pair's sum within
    /// 128, since 128 x 255 fits. The scale keeps it within 127, and rounding adds at most 1.
    pub fn quantised(&self) -> (Vec<i8>, Vec<f32>) {
        let (mut levels, mut scales) = (Vec::with_capacity(self.weight.len()), Vec::new());
        for row in self.weight.chunks(self.inputs()) {
            let pair_sums = row.chunks(2).map(|pair| pair.iter().sum::<f32>());
            let scale = row.iter().copied().chain(pair_sums).map(f32::abs).fold(1e-20, f32::max) / 127.0;
            levels.extend(row.iter().map(|weight| (weight / scale).round() as i8));
            scales.push(scale);
        }
        (levels, scales)
    }
}

fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(&left, &right)| f64::from(left) * f64::from(right)).sum::<f64>() as f32
}

pub fn transposed<T: Copy + Default>(matrix: &[T], rows: usize) -> Vec<T> {
    // Bands of rows, so that each cache line read or written is used more than once.
    const BAND: usize = 8;
    let columns = matrix.len() / rows;
    let mut result = vec![T::default(); matrix.len()];
    for first in (0..rows).step_by(BAND) {
        for column in 0..columns {
            for row in first..rows.min(first + BAND) {
                result[column * rows + row] = matrix[row * columns + column];
            }
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantised_pairs_cannot_saturate_sixteen_bits() {
        let weight: Vec<f32> = (0..64 * 64).map(|index| (index as f32 * 0.37).sin()).collect();
        let (levels, scales) = Linear::new(weight.clone(), vec![0.0; 64]).quantised();
        for pair in levels.chunks(2) {
            assert!(i16::try_from(255 * (i32::from(pair[0]) + i32::from(pair[1]))).is_ok());
        }
        for (index, (&level, weight)) in levels.iter().zip(weight).enumerate() {
            assert!((f32::from(level) * scales[index / 64] - weight).abs() < 0.008);
        }
    }
}
