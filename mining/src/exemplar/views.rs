//! Views of an exemplar: turned, bent, shifted, crowded, and with more or less of its stain.
//!
//! The grain is handled as optical density, in which stain adds up. Its broad colour can then be weakened apart from
//! its fine relief, which is how an empty or unstained grain differs from a full one.

use std::f32::consts::TAU;

use image::{Rgb, Rgb32FImage, RgbImage, imageops};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::Exemplar;
use crate::geometry::{Outline, Point};
use crate::vector::bilinear_taps;

/// How much stain a grain has taken, beside the exemplar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Look {
    Same,
    Pale,
    Unstained,
}

impl Look {
    pub const ALL: [Self; 3] = [Self::Same, Self::Pale, Self::Unstained];
}

pub(crate) struct View {
    pub pixels: RgbImage,
    pub outline: Outline,
}

/// Optical density at one place of the exemplar.
#[derive(Clone, Copy, Default)]
struct Density {
    stain: [f32; 3],
    relief: [f32; 3],
}

/// A seeded source of views.
pub(crate) struct Views<'a> {
    exemplar: &'a Exemplar,
    density: Vec<Density>,
    rng: ChaCha8Rng,
}

/// How one grain of a view lies, in the view's pixels.
pub(crate) struct Pose {
    pub outline: Outline,
    turn: f32,
    mirror: f32,
}

struct Paint {
    stain: [f32; 3],
    relief: f32,
    is_grey: bool,
    /// Density added along the wall, which an empty grain keeps.
    wall: f32,
    /// How far beyond the outline the exemplar's own surroundings, such as a halo, are carried along.
    surround: f32,
}

impl<'a> Views<'a> {
    pub fn new(exemplar: &'a Exemplar, seed: u64) -> Self {
        let (picture, side) = (&exemplar.picture, exemplar.picture.width());
        let level = |value: u8| f32::from(value) + 1.0;
        let total = Rgb32FImage::from_fn(side, side, |x, y| {
            Rgb([0, 1, 2].map(|channel| (level(exemplar.ground[channel]) / level(picture[(x, y)][channel])).ln()))
        });
        let inside = |x: u32, y: u32| exemplar.outline.contains(Point::new(x as f32 + 0.5, y as f32 + 0.5));
        let stain = blur_within(&total, inside, exemplar.outline.diameter() / 10.0);
        let density = total
            .pixels()
            .zip(stain)
            .map(|(total, stain)| Density { stain, relief: [0, 1, 2].map(|channel| total[channel] - stain[channel]) });
        Self { exemplar, density: density.collect(), rng: ChaCha8Rng::seed_from_u64(seed) }
    }

    /// A number between `-most` and `most`.
    pub fn jitter(&mut self, most: f32) -> f32 {
        self.rng.random_range(-most..=most)
    }

    /// The grain at `centre`, about `diameter` across, turned and bent at random.
    pub fn pose(&mut self, centre: Point, diameter: f32) -> Pose {
        let turn = self.rng.random_range(0.0..TAU);
        let mirror = if self.rng.random() { 1.0 } else { -1.0 };
        let bends = [(2.0, 0.12), (3.0, 0.04)]
            .map(|(lobes, most)| (lobes, self.rng.random_range(0.0..most), self.rng.random_range(0.0..TAU)));
        let source = &self.exemplar.outline;
        let scale = diameter / source.diameter();
        let outline = Outline::from_radii(centre, |angle| {
            let bend: f32 = bends.iter().map(|(lobes, depth, phase)| depth * (lobes * angle + phase).cos()).sum();
            scale * (1.0 + bend) * source.radius(mirror * angle + turn)
        });
        Pose { outline, turn, mirror }
    }

    /// A square view of the posed grain, in some views with others touching it.
    pub fn draw(&mut self, side: u32, pose: Pose, look: Look) -> View {
        let neighbours = [0, 0, 0, 1, 1, 3][self.rng.random_range(0..6)];
        let mut canvas = vec![[0.0; 3]; (side * side * 4) as usize];
        let (diameter, first) = (pose.outline.diameter(), self.rng.random_range(0.0..TAU));
        for nth in 0..neighbours {
            let angle = first + nth as f32 * TAU / 3.0 + self.jitter(0.4);
            let centre = pose.outline.centre().towards(angle, pose.outline.radius(angle) + diameter / 2.0);
            let (neighbour, paint) = (self.pose(centre, diameter), self.paint(Look::Same));
            self.stamp(&mut canvas, side, &neighbour, &paint);
        }
        let paint = self.paint(look);
        self.stamp(&mut canvas, side, &pose, &paint);
        View { pixels: self.expose(&canvas, side), outline: pose.outline }
    }

    /// The exemplar's ground with nothing on it.
    pub fn bare_ground(&mut self, side: u32) -> RgbImage {
        self.expose(&vec![[0.0; 3]; (side * side * 4) as usize], side)
    }

    fn paint(&mut self, look: Look) -> Paint {
        let mut between = |low: f32, high: f32| self.rng.random_range(low..high);
        let surround = between(1.1, 1.4);
        match look {
            Look::Same => {
                let depth = between(0.8, 1.2);
                let stain = [(); 3].map(|()| depth * between(0.75, 1.25));
                Paint { stain, relief: 1.0, is_grey: false, wall: 0.0, surround }
            }
            Look::Pale => {
                let depth = between(0.2, 0.6);
                let stain = [(); 3].map(|()| depth * between(0.8, 1.2));
                Paint { stain, relief: between(0.5, 1.0), is_grey: false, wall: between(0.0, 0.3), surround }
            }
            Look::Unstained => {
                // Bare exine absorbs blue, so it is colourless to yellow.
                let depth = between(0.0, 0.25);
                let stain = [depth, depth, depth * between(1.0, 1.8)];
                Paint { stain, relief: between(0.4, 1.0), is_grey: true, wall: between(0.0, 0.3), surround }
            }
        }
    }

    /// Adds one grain to a canvas of twice the view's resolution.
    fn stamp(&self, canvas: &mut [[f32; 3]], side: u32, pose: &Pose, paint: &Paint) {
        let (source, source_side) = (&self.exemplar.outline, self.exemplar.picture.width() as usize);
        let centre = pose.outline.centre();
        for (cell, density) in Point::grid(2 * side as usize, 2 * side as usize).zip(canvas) {
            let (dx, dy) = (cell.x / 2.0 - centre.x, cell.y / 2.0 - centre.y);
            let angle = dy.atan2(dx);
            let reach = (dx * dx + dy * dy).sqrt() / pose.outline.radius(angle);
            let presence = ((paint.surround - reach) / 0.1).min(1.0);
            if presence <= 0.0 {
                continue;
            }
            let source_angle = pose.mirror * angle + pose.turn;
            let from = source.centre().towards(source_angle, reach * source.radius(source_angle));
            let wall = paint.wall * (1.0 - (reach - 0.98).abs() / 0.07).max(0.0);
            for (index, weight) in bilinear_taps(source_side, from.x, from.y) {
                let Density { stain, relief } = self.density[index];
                let tone = |value: [f32; 3]| if paint.is_grey { [value.iter().sum::<f32>() / 3.0; 3] } else { value };
                let (stain, relief) = (tone(stain), tone(relief));
                for c in 0..3 {
                    density[c] += presence * weight * (paint.stain[c] * stain[c] + paint.relief * relief[c] + wall);
                }
            }
        }
    }

    /// Shines a light through the canvas, and takes a slightly soft and noisy picture of it.
    fn expose(&mut self, canvas: &[[f32; 3]], side: u32) -> RgbImage {
        let light = self.rng.random_range(0.93..1.05);
        let sharp = RgbImage::from_fn(2 * side, 2 * side, |x, y| {
            let (density, noise) = (canvas[(y * 2 * side + x) as usize], self.rng.random_range(-6.0..6.0));
            Rgb([0, 1, 2].map(|c| (light * f32::from(self.exemplar.ground[c]) * (-density[c]).exp() + noise) as u8))
        });
        let softness = self.rng.random_range(0.1..1.0) * side as f32 / 32.0;
        imageops::thumbnail(&imageops::blur(&sharp, softness), side, side)
    }
}

/// A blur that mixes only the pixels `inside`, and is zero elsewhere.
fn blur_within(image: &Rgb32FImage, inside: impl Fn(u32, u32) -> bool, sigma: f32) -> Vec<[f32; 3]> {
    let side = image.width();
    let mask = Rgb32FImage::from_fn(side, side, |x, y| Rgb([f32::from(u8::from(inside(x, y))); 3]));
    let masked = Rgb32FImage::from_fn(side, side, |x, y| Rgb(image[(x, y)].0.map(|value| value * mask[(x, y)][0])));
    let (sums, weights) = (imageops::blur(&masked, sigma), imageops::blur(&mask, sigma));
    let cells = sums.pixels().zip(weights.pixels()).zip(mask.pixels());
    cells.map(|((sum, weight), mask)| sum.0.map(|value| mask[0] * value / weight[0].max(1e-3))).collect()
}
