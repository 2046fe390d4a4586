//! Which grains are held out together.
//!
//! Grains of one slide share a plant, a stain and a focus, so a model is tried on whole slides that it has not seen.
//! Where a taxon has one slide, whole groups of look-alikes are held out: the nearest that one slide comes to that.

use serde::{Deserialize, Serialize};

use super::Example;
use super::look::TOKENS;
use crate::vector::{add_scaled, dot, mean_direction, unit};

pub(super) const FOLDS: usize = 5;
const GROUPS: usize = 3 * FOLDS;
const ROUNDS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FoldKind {
    BySlide,
    ByLookAlikes,
    /// A single grain cannot be held out.
    None,
}

/// The fold of each of a taxon's grains, which are given with their slides. `offset` evens out the folds' sizes.
pub(super) fn assign(grains: &[(&Example, usize)], offset: usize) -> (FoldKind, Vec<Option<usize>>) {
    let mut slides: Vec<usize> = grains.iter().map(|(_, slide)| *slide).collect();
    slides.sort_unstable();
    // Holding out a slide that has nearly all of a taxon's grains would try a model that is nothing like the real one.
    let is_one_slide = slides.chunk_by(|a, b| a == b).any(|own| own.len() * 10 > grains.len() * 9);
    slides.dedup();
    let (kind, groups) = match (grains.len(), is_one_slide) {
        (0 | 1, _) => return (FoldKind::None, vec![None; grains.len()]),
        (_, true) => (FoldKind::ByLookAlikes, look_alikes(grains)),
        _ => {
            (FoldKind::BySlide, grains.iter().map(|(_, slide)| slides.partition_point(|other| other < slide)).collect())
        }
    };
    // Largest group first into the emptiest fold, so that no fold takes most of a taxon.
    let mut sizes = vec![0usize; groups.iter().max().map_or(0, |last| last + 1)];
    groups.iter().for_each(|&group| sizes[group] += 1);
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.sort_by_key(|&group| std::cmp::Reverse(sizes[group]));
    let (mut filled, mut fold_of) = ([0; FOLDS], vec![0; sizes.len()]);
    for group in order {
        fold_of[group] = (0..FOLDS).map(|fold| (fold + offset) % FOLDS).min_by_key(|&fold| filled[fold]).unwrap_or(0);
        filled[fold_of[group]] += sizes[group];
    }
    if filled.contains(&grains.len()) {
        return (FoldKind::None, vec![None; grains.len()]);
    }
    (kind, groups.into_iter().map(|group| Some(fold_of[group])).collect())
}

/// Spherical k-means, on the grains' departures from their mean.
fn look_alikes(grains: &[(&Example, usize)]) -> Vec<usize> {
    let mut looks: Vec<_> = grains.iter().map(|(grain, _)| grain.look()[TOKENS].to_vec()).collect();
    let mut mean = vec![0.0; TOKENS.len()];
    looks.iter().for_each(|look| add_scaled(&mut mean, 1.0 / grains.len() as f32, look));
    looks.iter_mut().for_each(|look| add_scaled(look, -1.0, &mean));
    let looks: Vec<_> = looks.into_iter().map(unit).collect();
    let nearest = |centres: &[Vec<f32>], look: &[f32]| {
        let cosines = centres.iter().map(|centre| dot(centre, look)).enumerate();
        cosines.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, -1.0))
    };

    // Each first centre is the grain least like those before it.
    let (mut centres, mut likeness) = (Vec::new(), vec![f32::MIN; looks.len()]);
    for _ in 0..GROUPS.min(looks.len()) {
        let next = (0..looks.len()).min_by(|&a, &b| likeness[a].total_cmp(&likeness[b])).unwrap_or(0);
        likeness.iter_mut().zip(&looks).for_each(|(most, look)| *most = most.max(dot(look, &looks[next])));
        centres.push(looks[next].clone());
    }
    let mut groups = Vec::new();
    for _ in 0..ROUNDS {
        groups = looks.iter().map(|look| nearest(&centres, look).0).collect();
        for (group, centre) in centres.iter_mut().enumerate().filter(|(group, _)| groups.contains(group)) {
            let members = looks.iter().zip(&groups).filter(|(_, own)| **own == group);
            *centre = mean_direction(members.map(|(look, _)| &look[..]));
        }
    }
    groups
}
