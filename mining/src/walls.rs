//! Evidence of a wall: edges that run along a closed curve.
//!
//! Only an edge's direction counts, not its sign and hardly its strength. So the faint wall of an unstained grain,
//! or the seam between two grains of one colour, weighs as much as a glint or a speck of soot.

use std::f32::consts::TAU;

use image::RgbImage;

use crate::geometry::{Bounds, Outline, Point};

/// In grey levels a pixel. A slope this steep counts half, and noise, which is weaker, next to nothing.
const HALF_SLOPE: f32 = 2.0;
const RING_SAMPLES: usize = 24;

/// Each pixel's edge as the cosine and sine of twice its normal's angle, in which opposite slopes agree.
pub(crate) struct Walls {
    side: usize,
    edges: Vec<[f32; 2]>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ring {
    pub centre: Point,
    pub radius: f32,
    /// 1 for a wall all the way round, and 0 for edges at random.
    pub evidence: f32,
}

/// An offset from a ring's centre, and the edge that the ring would have there.
type Sample = ([i32; 2], [f32; 2]);

/// Rings of a few radii.
pub(crate) struct RingSet(Vec<(f32, [Sample; RING_SAMPLES])>);

impl RingSet {
    pub fn new(radii: impl IntoIterator<Item = f32>) -> Self {
        let samples = |radius: f32| {
            std::array::from_fn(|nth| {
                let angle = nth as f32 * TAU / RING_SAMPLES as f32;
                let offset = Point::default().towards(angle, radius);
                ([offset.x.round() as i32, offset.y.round() as i32], doubled(angle))
            })
        };
        Self(radii.into_iter().map(|radius| (radius, samples(radius))).collect())
    }
}

impl Walls {
    /// Of a square picture.
    pub fn of(picture: &RgbImage) -> Self {
        let (side, bytes) = (picture.width() as usize, picture.as_raw());
        let (row, inner) = (3 * side, 3 * (side - 2));
        let mut edges = vec![[0.0; 2]; side * side];
        let (mut across, mut down) = (vec![0.0; inner], vec![0.0; inner]);
        for y in 1..side - 1 {
            let line = |dy: usize, dx: usize| &bytes[(y + dy - 1) * row + 3 * dx..][..inner];
            sobel(&mut across, [line(0, 2), line(1, 2), line(2, 2)], [line(0, 0), line(1, 0), line(2, 0)]);
            sobel(&mut down, [line(2, 0), line(2, 1), line(2, 2)], [line(0, 0), line(0, 1), line(0, 2)]);
            let slopes = across.as_chunks::<3>().0.iter().zip(down.as_chunks::<3>().0);
            for (edge, (u, v)) in edges[y * side + 1..].iter_mut().zip(slopes) {
                let product = |a: &[f32; 3], b: &[f32; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
                let (uu, vv, uv) = (product(u, u), product(v, v), product(u, v));
                let scale = 1.0 / (uu + vv + 3.0 * HALF_SLOPE * HALF_SLOPE);
                *edge = [(uu - vv) * scale, 2.0 * uv * scale];
            }
        }
        // Softened, so that a ring a pixel or two off still meets the wall.
        for step in [1, side] {
            let sharp = edges.clone();
            let (before, own, after) = (&sharp[..], &sharp[step..], &sharp[2 * step..]);
            for (edge, ((before, own), after)) in edges[step..].iter_mut().zip(before.iter().zip(own).zip(after)) {
                *edge = [0, 1].map(|part| (before[part] + own[part] + after[part]) / 3.0);
            }
        }
        Self { side, edges }
    }

    /// Forgets the edges outside `area`.
    pub fn keep_within(&mut self, area: Bounds) {
        let outside = Point::grid(self.side, self.side).zip(&mut self.edges).filter(|(at, _)| !area.contains(*at));
        outside.for_each(|(_, edge)| *edge = [0.0; 2]);
    }

    /// The best of `rings` with its centre in `area`.
    pub fn best_ring(&self, area: Bounds, rings: &RingSet) -> Ring {
        const STRIDE: usize = 2;
        let mut best = Ring { centre: area.centre(), radius: 0.0, evidence: f32::NEG_INFINITY };
        for y in (area.y0 as i32..area.y1 as i32).step_by(STRIDE) {
            for x in (area.x0 as i32..area.x1 as i32).step_by(STRIDE) {
                for (radius, samples) in &rings.0 {
                    let total: f32 = samples.iter().map(|([dx, dy], edge)| self.agreement(x + dx, y + dy, *edge)).sum();
                    let evidence = total / RING_SAMPLES as f32;
                    if evidence > best.evidence {
                        best = Ring { centre: Point::new(x as f32 + 0.5, y as f32 + 0.5), radius: *radius, evidence };
                    }
                }
            }
        }
        best
    }

    /// The evidence for a wall along `outline`, on the scale of [`Ring::evidence`].
    pub fn along(&self, outline: &Outline) -> f32 {
        let corners: Vec<Point> = outline.vertices().collect();
        let count = corners.len();
        let at_corner = |nth: usize| {
            let (before, at, after) = (corners[(nth + count - 2) % count], corners[nth], corners[(nth + 2) % count]);
            let normal = (before.x - after.x).atan2(after.y - before.y);
            self.agreement(at.x as i32, at.y as i32, doubled(normal))
        };
        (0..count).map(at_corner).sum::<f32>() / count as f32
    }

    fn agreement(&self, x: i32, y: i32, [cos, sin]: [f32; 2]) -> f32 {
        let (x, y) = (x as usize, y as usize);
        if x >= self.side || y >= self.side {
            return 0.0;
        }
        let edge = self.edges[y * self.side + x];
        edge[0] * cos + edge[1] * sin
    }
}

fn doubled(angle: f32) -> [f32; 2] {
    [(2.0 * angle).cos(), (2.0 * angle).sin()]
}

fn sobel(slopes: &mut [f32], after: [&[u8]; 3], before: [&[u8]; 3]) {
    let ([a0, a1, a2], [b0, b1, b2]) =
        (after.map(|line| &line[..slopes.len()]), before.map(|line| &line[..slopes.len()]));
    for (at, slope) in slopes.iter_mut().enumerate() {
        let weighted = |a: u8, b: u8, c: u8| i16::from(a) + 2 * i16::from(b) + i16::from(c);
        *slope = f32::from(weighted(a0[at], a1[at], a2[at]) - weighted(b0[at], b1[at], b2[at])) / 8.0;
    }
}

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::*;

    #[test]
    fn a_faint_disc_is_found_beside_a_strong_line_whether_it_is_dark_or_bright() {
        let centre = Point::new(30.5, 34.5);
        for change in [-20.0, 20.0] {
            let walls = Walls::of(&RgbImage::from_fn(70, 70, |x, y| {
                let inside =
                    ((16.0 - centre.distance(Point::new(x as f32 + 0.5, y as f32 + 0.5))) / 3.0 + 0.5).clamp(0.0, 1.0);
                Rgb([if x > 55 { 0 } else { (200.0 + change * inside) as u8 }; 3])
            }));
            let ring = walls.best_ring(Bounds::of_size(70.0, 70.0), &RingSet::new([12.0, 16.0, 20.0]));
            assert_eq!((ring.centre, ring.radius), (centre, 16.0));
            assert!(walls.along(&Outline::from_radii(centre, |_| 16.0)) > 0.6);
            assert!(walls.along(&Outline::from_radii(centre, |_| 8.0)).abs() < 0.05);
        }
    }
}
