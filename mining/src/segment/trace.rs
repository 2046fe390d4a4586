//! From SAM's coarse grid of logits to an outline finer than that grid.

use crate::geometry::{Bounds, Outline, Point};
use crate::vector::bilinear_taps;

/// In the logits' own cells.
pub(super) struct Traced {
    pub outline: Outline,
    /// The share of the outline's area that the mask fills: low for a ring or a crescent.
    pub fill: f32,
}

/// The outline of the patch of positive logits at or next to `seed`.
pub(super) fn trace(logits: &[f32], side: usize, seed: Point) -> Option<Traced> {
    const STEP: f32 = 0.25;
    let cells: Vec<Point> = Point::grid(side, side).collect();
    let is_inside = |at: usize| logits[at] > 0.0;
    let distance = |at: &usize| cells[*at].distance(seed);
    let near_seed = (0..cells.len()).filter(|&at| is_inside(at) && distance(&at) < 2.0);
    let start = near_seed.min_by(|a, b| distance(a).total_cmp(&distance(b)))?;

    // Other patches are specks or neighbours: they keep their magnitude, for a smooth edge, but turn negative.
    let mut field: Vec<f32> = logits.iter().map(|logit| -logit.abs()).collect();
    let (mut patch, mut next) = (vec![start], 0);
    field[start] = logits[start];
    while let Some(&at) = patch.get(next) {
        next += 1;
        let (x, y) = (at % side, at / side);
        let sides = [
            (x > 0, at.wrapping_sub(1)),
            (x + 1 < side, at + 1),
            (y > 0, at.wrapping_sub(side)),
            (y + 1 < side, at + side),
        ];
        for (exists, near) in sides {
            if exists && field[near] < 0.0 && is_inside(near) {
                field[near] = logits[near];
                patch.push(near);
            }
        }
    }

    let count = patch.len() as f32;
    let mean = |axis: fn(Point) -> f32| patch.iter().map(|&at| axis(cells[at])).sum::<f32>() / count;
    let centre = Point::new(mean(|cell| cell.x), mean(|cell| cell.y));
    let furthest = patch.iter().map(|&at| cells[at].distance(centre)).fold(0.0, f32::max) + 1.5;
    let outline = Outline::from_radii(centre, |angle| {
        let (sin, cos) = angle.sin_cos();
        let value = |radius: f32| {
            let taps = bilinear_taps(side, centre.x + radius * cos, centre.y + radius * sin);
            taps.iter().map(|&(at, weight)| weight * field[at]).sum::<f32>()
        };
        // Inwards from outside, so that holes are closed.
        let inwards = (0..=(furthest / STEP) as u32).rev().map(|step| step as f32 * STEP);
        inwards.into_iter().find(|&radius| value(radius) > 0.0).map_or(0.0, |radius| {
            let (inner, outer) = (value(radius), value(radius + STEP).min(0.0));
            radius + STEP * inner / (inner - outer)
        })
    });
    let outline = outline.within(Bounds::of_size(side as f32, side as f32));
    (outline.area() > 1.0).then(|| Traced { fill: (count / outline.area()).min(1.0), outline })
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn a_disc_is_traced_finer_than_the_grid_without_its_hole_or_its_neighbour() {
        let mut rng = ChaCha8Rng::seed_from_u64(5);
        for _ in 0..100 {
            let centre = Point::new(rng.random_range(8.0..10.0), rng.random_range(8.0..16.0));
            let radius = rng.random_range(4.0..6.0);
            let logit = |cell: Point| {
                let own = (radius - cell.distance(centre)).min(cell.distance(centre) - 0.8);
                own.max(2.0 - cell.distance(Point::new(21.0, 12.0)))
            };
            let logits: Vec<f32> = Point::grid(24, 24).map(logit).collect();
            let outline = trace(&logits, 24, centre).expect("a disc").outline;
            assert!(outline.vertices().all(|vertex| (vertex.distance(centre) - radius).abs() < 0.1), "{outline:?}");
        }
    }

    #[test]
    fn a_mask_away_from_the_prompt_is_no_outline() {
        let logits: Vec<f32> = Point::grid(24, 24).map(|cell| 3.0 - cell.distance(Point::new(4.0, 4.0))).collect();
        assert!(trace(&logits, 24, Point::new(12.0, 12.0)).is_none());
    }
}
