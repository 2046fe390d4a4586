//! Kinship: grains that look nothing like the exemplar, but are tied to it by others in between.
//!
//! One anther gives full, half-filled and empty grains, and every stage between. Debris of one kind is also a crowd,
//! but a gap parts it from the grains.

use rayon::prelude::*;

use crate::vector::{dot, quantile};

/// The least cosine of a link. On the slides measured, debris came no nearer than 0.86 and stages no further than 0.88.
const LEAST_LINK: f32 = 0.885;
/// A crowd whose links are this many times longer than its own spacing hangs by a chance thread, not by stages.
const MOST_STRETCH: f32 = 2.2;

/// Which `objects` are linked to the `sure` ones, step by step. Each step needs two links, so that one grain with
/// debris lying on it cannot be a bridge. `is_unlike` marks the objects that only kinship can speak for.
pub(super) fn kin(objects: &[&[f32]], sure: &[bool], is_unlike: &[bool]) -> Vec<bool> {
    if !sure.contains(&true) {
        return sure.to_vec();
    }
    let cosines: Vec<Vec<f32>> = objects.par_iter().map(|a| objects.iter().map(|b| dot(a, b)).collect()).collect();
    // For each object its two best links so far. A link is as weak as the weakest step on its way.
    let mut links: Vec<[f32; 2]> = sure.iter().map(|&sure| [f32::from(u8::from(sure)); 2]).collect();
    let mut linked = vec![false; objects.len()];
    while let Some(next) = (0..objects.len())
        .filter(|&at| !linked[at] && links[at][1] >= LEAST_LINK)
        .max_by(|&a, &b| links[a][1].total_cmp(&links[b][1]))
    {
        linked[next] = true;
        let strength = links[next][1];
        for at in (0..objects.len()).filter(|&at| !linked[at]) {
            let (link, [best, second]) = (strength.min(cosines[next][at]), links[at]);
            links[at] = [best.max(link), second.max(best.min(link))];
        }
    }

    let adopted = || (0..objects.len()).filter(|&at| linked[at] && is_unlike[at]);
    // The nearest is the object itself, so this is the distance to its second neighbour.
    let spacing =
        |at: usize| quantile(cosines[at].iter().map(|cosine| 1.0 - cosine), 2.0 / (objects.len() - 1).max(2) as f32);
    let lengths = quantile(adopted().map(|at| 1.0 - links[at][1]), 0.5);
    match lengths.zip(quantile(adopted().filter_map(spacing), 0.5)) {
        Some((length, spacing)) if length > MOST_STRETCH * spacing => {
            linked.iter().zip(is_unlike).map(|(&linked, &is_unlike)| linked && !is_unlike).collect()
        }
        _ => linked,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Objects on an arc, each with an axis of its own so that no two are closer than `1 - spread`.
    fn kin_along(angles: &[f32], spread: f32) -> Vec<bool> {
        let object = |(nth, angle): (usize, &f32)| {
            let mut vector = vec![0.0; 2 + angles.len()];
            (vector[0], vector[1]) = ((1.0 - spread).sqrt() * angle.cos(), (1.0 - spread).sqrt() * angle.sin());
            vector[2 + nth] = spread.sqrt();
            vector
        };
        let objects: Vec<_> = angles.iter().enumerate().map(object).collect();
        let flags = |test: fn(f32) -> bool| angles.iter().map(|&angle| test(angle)).collect::<Vec<_>>();
        kin(&objects.iter().map(Vec::as_slice).collect::<Vec<_>>(), &flags(|a| a < 0.15), &flags(|a| a > 0.5))
    }

    #[test]
    fn stages_lead_to_unlike_grains_but_not_across_a_gap() {
        let kin = kin_along(&[0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 1.4, 1.4, 1.4], 0.06);
        assert_eq!(kin, [[true; 8].as_slice(), &[false; 3]].concat());
    }

    #[test]
    fn one_object_is_no_bridge() {
        assert_eq!(kin_along(&[0.0, 0.1, 0.3, 0.6, 0.6, 0.6], 0.06), [true, true, true, false, false, false]);
    }

    #[test]
    fn a_tight_crowd_on_long_links_is_not_kin() {
        assert_eq!(kin_along(&[0.0, 0.1, 0.2, 0.2, 0.6, 0.6, 0.6, 0.6], 0.01), [[true; 4], [false; 4]].concat());
    }
}
