//! Weighted ridge regression, the learner behind the gates, the stopping point and the triage.

use serde::{Deserialize, Serialize};

use crate::vector::{add_scaled, dot, weighted_sum};

pub(crate) struct Example<'a> {
    pub features: &'a [f32],
    pub target: f32,
    pub weight: f32,
}

/// Examples with one target that weigh `weight` together, however many they are.
pub(crate) fn class<'a>(members: Vec<&'a [f32]>, target: f32, weight: f32) -> impl Iterator<Item = Example<'a>> {
    let weight = weight / members.len() as f32;
    members.into_iter().map(move |features| Example { features, target, weight })
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ridge {
    slope: Vec<f32>,
    intercept: f32,
}

impl Ridge {
    /// Minimises the weighted mean squared error plus `penalty` times the squared slope.
    ///
    /// Solved by conjugate gradients: with a penalty this strong a few dozen passes over the examples are enough,
    /// where forming the normal equations would cost a thousand.
    pub fn fit(examples: &[Example], penalty: f32) -> Self {
        const MOST_STEPS: usize = 60;
        const TOLERANCE: f32 = 1e-6;
        let total: f32 = examples.iter().map(|example| example.weight).sum();
        let mean = weighted_sum(examples.iter().map(|example| (example.weight / total, example.features)));
        let mean_target = examples.iter().map(|example| example.weight * example.target).sum::<f32>() / total;
        // Residuals here sum to zero, so the features need no centring.
        let correlate = |residual: &dyn Fn(&Example) -> f32| {
            weighted_sum(examples.iter().map(|example| (example.weight / total * residual(example), example.features)))
        };

        let mut slope = vec![0.0; mean.len()];
        let mut gradient = correlate(&|example| example.target - mean_target);
        let mut direction = gradient.clone();
        let first = dot(&gradient, &gradient);
        let mut size = first;
        for _ in 0..MOST_STEPS {
            if size <= first * TOLERANCE {
                break;
            }
            let offset = dot(&mean, &direction);
            let mut change = correlate(&|example| dot(example.features, &direction) - offset);
            add_scaled(&mut change, penalty, &direction);
            let step = size / dot(&direction, &change);
            add_scaled(&mut slope, step, &direction);
            add_scaled(&mut gradient, -step, &change);
            let previous = std::mem::replace(&mut size, dot(&gradient, &gradient));
            direction = weighted_sum([(1.0, &gradient[..]), (size / previous, &direction[..])]);
        }
        Self { intercept: mean_target - dot(&slope, &mean), slope }
    }

    pub fn predict(&self, features: &[f32]) -> f32 {
        dot(&self.slope, features) + self.intercept
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn recovers_a_linear_rule() {
        let mut rng = ChaCha8Rng::seed_from_u64(2);
        let mut vector = || (0..20).map(|_| rng.random_range(0.0..1.0)).collect::<Vec<f32>>();
        let (rule, unseen) = (vector(), vector());
        let rows: Vec<_> = (0..200).map(|_| vector()).collect();
        let examples: Vec<_> =
            rows.iter().map(|row| Example { features: row, target: dot(row, &rule) + 3.0, weight: row[0] }).collect();
        let error = Ridge::fit(&examples, 1e-6).predict(&unseen) - dot(&unseen, &rule) - 3.0;
        assert!(error.abs() < 0.01, "{error}");
    }

    #[test]
    fn a_class_counts_by_its_weight_and_the_penalty_shrinks() {
        let examples: Vec<_> = class(vec![&[1.0][..]; 99], 1.0, 1.0).chain(class(vec![&[-1.0]], 0.0, 1.0)).collect();
        let ridge = Ridge::fit(&examples, 1.0);
        assert!((ridge.predict(&[0.0]) - 0.5).abs() < 1e-4);
        assert!((ridge.predict(&[1.0]) - 0.75).abs() < 1e-4);
    }
}
