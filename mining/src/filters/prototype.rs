//! The prototype: the slide's most typical grain, which the exemplar need not be.

use crate::vector::{dot, mean_direction, quantile};

/// Starting from `start`, moves to the medoid of the nearer half of `grains` until it stays. All are unit vectors,
/// so the medoid is the one nearest their sum.
pub(crate) fn refine<'a>(start: &'a [f32], grains: &[&'a [f32]]) -> &'a [f32] {
    const MOST_ROUNDS: usize = 100;
    let mut prototype = start;
    for _ in 0..MOST_ROUNDS {
        let Some(median) = quantile(grains.iter().map(|grain| dot(grain, prototype)), 0.5) else { break };
        let nearer = || grains.iter().copied().filter(|grain| dot(grain, prototype) >= median);
        let centre = mean_direction(nearer());
        match nearer().max_by(|a, b| dot(a, &centre).total_cmp(&dot(b, &centre))) {
            Some(medoid) if medoid != prototype => prototype = medoid,
            _ => break,
        }
    }
    prototype
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moves_from_an_odd_exemplar_into_the_crowd_and_ignores_outliers() {
        let at = |angle: f32| [angle.cos(), angle.sin()];
        let grains = [0.47, 0.49, 0.5, 0.51, 0.53, 0.6, 0.2, 2.0, 2.5, -2.0].map(at);
        let (start, grains) = (at(0.0), grains.each_ref().map(|grain| &grain[..]));
        assert_eq!(refine(&start, &grains), at(0.5));
        assert_eq!(refine(&start, &[]), start);
    }
}
