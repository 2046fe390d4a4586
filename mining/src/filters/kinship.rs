//! Kinship: grains that look nothing like the exemplar, but are tied to it by others in between.
//!
//! One anther gives full, half-filled and empty grains, and every stage between. Debris of one kind is also a crowd,
//! but a gap parts it from the grains.

use rayon::prelude::*;

use crate::vector::dot;

/// The least cosine of a link. On the stained slides measured, crowds of debris were tied at 0.86 at most, and stages
/// at 0.89 at least.
const LEAST_LINK: f32 = 0.885;
/// Without colour everything lies closer together, and debris was tied at 0.90.
const LEAST_COLOURLESS_LINK: f32 = 0.925;
/// An object needs a link for every so many objects, and at least two. With a fixed number, a large enough slide
/// would always hold a few freaks that bridge the gap.
const OBJECTS_A_LINK: usize = 75;
/// Those links must be among this many times as many of its nearest neighbours: however near debris comes to
/// the grains, its own kind is nearer.
const NEIGHBOURS_A_LINK: usize = 7;

/// Which `objects` are tied, step by step, to the `sure` ones.
pub(super) fn kin(objects: &[&[f32]], sure: &[bool], has_colour: bool) -> Vec<bool> {
    let least_link = if has_colour { LEAST_LINK } else { LEAST_COLOURLESS_LINK };
    let needed = (objects.len() / OBJECTS_A_LINK).max(2);
    let neighbours = |at: usize| {
        let others =
            (0..objects.len()).filter(|&other| other != at).map(|other| (dot(objects[at], objects[other]), other));
        let mut near: Vec<_> = others.filter(|(cosine, _)| *cosine >= least_link).collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        (at, near.into_iter().take(NEIGHBOURS_A_LINK * needed).map(|(_, other)| other).collect::<Vec<_>>())
    };
    let mut waiting: Vec<_> = (0..objects.len()).into_par_iter().filter(|&at| !sure[at]).map(neighbours).collect();
    let mut is_kin = sure.to_vec();
    loop {
        let is_tied = |(_, near): &mut (_, Vec<usize>)| near.iter().filter(|&&other| is_kin[other]).count() >= needed;
        let tied: Vec<_> = waiting.extract_if(.., is_tied).collect();
        if tied.is_empty() {
            return is_kin;
        }
        tied.iter().for_each(|&(at, _)| is_kin[at] = true);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of crowds on an arc, given as angle and number, how many are kin to the first. Links reach 0.48 radians.
    fn kin_among(crowds: &[(f32, usize)]) -> usize {
        let angles: Vec<f32> = crowds.iter().flat_map(|&(angle, count)| vec![angle; count]).collect();
        let objects: Vec<_> = angles.iter().map(|angle| [angle.cos(), angle.sin()]).collect();
        let sure: Vec<_> = angles.iter().map(|&angle| angle == 0.0).collect();
        kin(&objects.iter().map(|object| &object[..]).collect::<Vec<_>>(), &sure, true).iter().filter(|&&is| is).count()
    }

    #[test]
    fn stages_lead_to_unlike_grains_but_not_across_a_gap() {
        assert_eq!(kin_among(&[(0.0, 10), (0.4, 2), (0.8, 2), (1.2, 10), (1.8, 30)]), 24);
    }

    #[test]
    fn freaks_are_no_bridge_on_a_small_slide_or_a_large_one() {
        assert_eq!(kin_among(&[(0.0, 10), (0.4, 1), (0.8, 10)]), 11);
        assert_eq!(kin_among(&[(0.0, 800), (0.39, 10), (0.8, 700)]), 810);
    }

    #[test]
    fn a_near_crowd_that_keeps_to_itself_is_not_kin() {
        assert_eq!(kin_among(&[(0.0, 50), (0.4, 50)]), 50);
    }
}
