//! Judging a grain by the company it keeps.
//!
//! One odd grain of a known taxon and one plain grain of an unknown taxon are about equally strange. What differs is
//! the other grains on the slide that each resembles: ordinary ones in the first case, strange ones in the second.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};

use super::Judgement;
use crate::kernel::columns;
use crate::vector::{spread, unit};

/// Of the grains that lean to one taxon, this many stand for the rest, so that the cost is linear.
const MOST_A_TAXON: usize = 120;
const MOST_MEMBERS: usize = 3000;
/// A grain's company is this share of the members that lean to its taxon, and at least this many.
const CIRCLE: (f32, usize) = (0.3, 4);
/// A grain's own strangeness weighs as much as a company with this mean cosine to it.
const OWN_WEIGHT: f32 = 0.05;
const ROUNDS: usize = 8;
/// A circle of few may be strange by chance, so this much over the square of their number is forgiven.
const CHANCE: f32 = 6.0;
/// A company's vote for a taxon is tempered by this much, and then raised to this power.
const VOTE: (f32, f32) = (0.02, 1.5);

/// A grain's place in the whitened space, and what the model makes of it alone.
pub(crate) type Guest<'a> = (Vec<f32>, &'a Judgement);

pub(crate) struct Company {
    /// A unit vector in each column.
    members: Mat<f32>,
    strangeness: Vec<f32>,
    probabilities: Vec<Vec<(usize, f32)>>,
    circle_sizes: Vec<usize>,
}

/// Members with their weights, which add up to the circle's mean cosine.
type Circle = Vec<(usize, f32)>;

impl Company {
    /// Which of the grains that lean to these taxa to found a company on.
    pub fn founders(leanings: &[usize]) -> Vec<usize> {
        let mut order: Vec<usize> = (0..leanings.len()).collect();
        order.sort_by_key(|&nth| leanings[nth]);
        let groups = || order.chunk_by(|&a, &b| leanings[a] == leanings[b]);
        let most = MOST_A_TAXON.min(MOST_MEMBERS / groups().count().max(1)).max(1);
        groups().flat_map(|group| spread(group, most)).copied().collect()
    }

    pub fn new(founders: &[Guest], taxa: usize) -> Self {
        let mut counts = vec![0.0; taxa];
        founders.iter().for_each(|(_, own)| counts[own.taxon] += 1.0);
        let mut company = Self {
            members: directions(founders),
            strangeness: founders.iter().map(|(_, own)| own.strangeness).collect(),
            probabilities: founders.iter().map(|(_, own)| own.probabilities.clone()).collect(),
            circle_sizes: counts.iter().map(|count: &f32| ((CIRCLE.0 * count) as usize).max(CIRCLE.1)).collect(),
        };
        let circles = company.circles(founders);
        for _ in 0..ROUNDS {
            company.strangeness = company.blend(founders, &circles);
        }
        company
    }

    /// Each grain's judgement with its company's say in the taxon, and its strangeness blended with theirs.
    pub fn consult(&self, guests: &[Guest]) -> Vec<(Judgement, f32)> {
        let circles = self.circles(guests);
        let consult = |(((_, own), circle), blend): ((&Guest, &Circle), f32)| {
            let votes = |taxon: usize| -> f32 {
                let share =
                    |member: usize| self.probabilities[member].iter().find(|it| it.0 == taxon).map_or(0.0, |it| it.1);
                circle.iter().map(|&(member, weight)| weight * share(member)).sum()
            };
            let chance = CHANCE / (self.circle_sizes[own.taxon] as f32).powi(2);
            (own.reweighted(|taxon| (votes(taxon) + VOTE.0).powf(VOTE.1)), blend - chance)
        };
        guests.iter().zip(&circles).zip(self.blend(guests, &circles)).map(consult).collect()
    }

    fn blend(&self, guests: &[Guest], circles: &[Circle]) -> Vec<f32> {
        let blend = |((_, own), circle): (&Guest, &Circle)| {
            let others: f32 = circle.iter().map(|&(member, weight)| weight * self.strangeness[member]).sum();
            (OWN_WEIGHT * own.strangeness + others)
                / (OWN_WEIGHT + circle.iter().map(|(_, weight)| weight).sum::<f32>())
        };
        guests.iter().zip(circles).map(blend).collect()
    }

    fn circles(&self, guests: &[Guest]) -> Vec<Circle> {
        /// A member this near is the guest itself.
        const SAME: f32 = 0.999;
        let mut cosines = Mat::zeros(self.members.ncols(), guests.len());
        if !guests.is_empty() && self.members.ncols() > 0 {
            matmul(cosines.as_mut(), Accum::Replace, self.members.transpose(), directions(guests), 1.0, Par::Seq);
        }
        let circle = |(nth, (_, own)): (usize, &Guest)| {
            let near = cosines.col_as_slice(nth).iter().copied().enumerate();
            let mut near: Vec<_> = near.filter(|(_, cosine)| (0.0..SAME).contains(cosine)).collect();
            let size = self.circle_sizes[own.taxon];
            near.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            near.into_iter().take(size).map(|(member, cosine)| (member, cosine / size as f32)).collect()
        };
        guests.iter().enumerate().map(circle).collect()
    }
}

fn directions(guests: &[Guest]) -> Mat<f32> {
    let units: Vec<_> = guests.iter().map(|(place, ..)| unit(place.clone())).collect();
    columns(&units)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equally_odd_grains_are_told_apart_by_their_company() {
        let guest = |axis: usize, nth: usize, strangeness: f32| {
            let mut place = vec![0.0; 40];
            (place[axis], place[2 + nth]) = (1.0, 1.0);
            (place, Judgement { pollen: 1.0, taxon: 0, probabilities: vec![(0, 1.0)], strangeness, remoteness: None })
        };
        let known = (0..10).map(|nth| guest(0, nth, if nth == 0 { 0.55 } else { 0.0 }));
        let unknown = (10..20).map(|nth| guest(1, nth, if nth == 10 { 0.55 } else { 1.0 }));
        let grains: Vec<_> = known.chain(unknown).collect();
        let guests: Vec<_> = grains.iter().map(|(place, judgement)| (place.clone(), judgement)).collect();
        let blended = Company::new(&guests, 1).consult(&guests);
        assert!(blended[0].1 < 0.1 && blended[10].1 > 0.6, "{blended:?}");
    }
}
