//! A drawn slide with known truth, for the demo and for tests. Nothing in it is a measurement of real pollen.

use std::f32::consts::TAU;
use std::path::Path;

use image::{Rgb, RgbImage};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Area, MicronsPerPixel, Result, write_pyramid};

const UM_PER_PX: f64 = 0.4;
/// A birch-like grain of 24 µm.
const GRAIN_RADIUS: f32 = 30.0;
const GLASS: [f32; 3] = [233.0, 229.0, 232.0];
/// Optical density of fuchsin in red, green and blue.
const STAIN: [f32; 3] = [0.16, 0.95, 0.42];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Grain,
    Grit,
    Bubble,
}

#[derive(Clone, Copy, Debug)]
struct Particle {
    kind: Kind,
    x: f32,
    y: f32,
    radius: f32,
    turn: f32,
    /// How strongly it absorbs, about 1.
    depth: f32,
}

pub struct SimulatedSlide {
    width: u32,
    height: u32,
    particles: Vec<Particle>,
}

impl SimulatedSlide {
    /// Scatters up to `grains` three-pored grains, some pale and some touching, among `debris` bits of grit and
    /// bubbles. Fewer are placed where there is no room.
    pub fn new(width: u32, height: u32, grains: usize, debris: usize, seed: u64) -> Self {
        const TRIES: usize = 50;
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut slide = Self { width, height, particles: Vec::new() };
        for nth in 0..grains + debris {
            let (kind, radius, depth) = match nth {
                _ if nth < grains && nth % 9 == 8 => (Kind::Grain, GRAIN_RADIUS * rng.random_range(0.7..0.85), 0.3),
                _ if nth < grains => {
                    (Kind::Grain, GRAIN_RADIUS * rng.random_range(0.9..1.1), rng.random_range(0.8..1.2))
                }
                _ if nth % 12 == 0 => (Kind::Bubble, rng.random_range(20.0..70.0), 1.0),
                _ => (Kind::Grit, 3.0 + 28.0 * rng.random::<f32>().powi(3), rng.random_range(0.4..1.6)),
            };
            let beside = slide.particles.last().copied().filter(|_| nth < grains && nth % 6 == 5);
            let place = |_| {
                let turn = rng.random_range(0.0..TAU);
                let (x, y) = match beside {
                    Some(other) => {
                        (other.x + (other.radius + radius) * turn.cos(), other.y + (other.radius + radius) * turn.sin())
                    }
                    None => (rng.random_range(0.0..width as f32), rng.random_range(0.0..height as f32)),
                };
                Particle { kind, x, y, radius, turn, depth }
            };
            let placed = (0..TRIES).map(place).find(|particle| slide.has_room_for(particle));
            slide.particles.extend(placed);
        }
        slide
    }

    pub fn um_per_px() -> MicronsPerPixel {
        MicronsPerPixel::new(UM_PER_PX).expect("a plausible constant")
    }

    /// The square around each grain. Its side is the grain's mean diameter.
    pub fn grains(&self) -> impl Iterator<Item = Area> + '_ {
        self.particles.iter().filter(|particle| particle.kind == Kind::Grain).map(|grain| {
            let [x, y, side] = [grain.x - grain.radius, grain.y - grain.radius, 2.0 * grain.radius].map(f64::from);
            Area { x, y, width: side, height: side }
        })
    }

    /// One typical grain, as a user would crop it. It is not on any slide.
    pub fn exemplar() -> RgbImage {
        let side = (2.5 * GRAIN_RADIUS) as u32;
        let middle = side as f32 / 2.0;
        let grain = Particle { kind: Kind::Grain, x: middle, y: middle, radius: GRAIN_RADIUS, turn: 0.4, depth: 1.0 };
        Self { width: side, height: side, particles: vec![grain] }.image()
    }

    pub fn image(&self) -> RgbImage {
        let mut image = RgbImage::new(self.width, self.height);
        self.paint(0, 0, &mut image);
        image
    }

    /// Saves it as a pyramidal TIFF that states its pixel size.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        write_pyramid(path, self.width, self.height, Some(Self::um_per_px()), |x, y, tile| self.paint(x, y, tile))
    }

    fn has_room_for(&self, new: &Particle) -> bool {
        let margin = new.x.min(new.y).min(self.width as f32 - new.x).min(self.height as f32 - new.y);
        let is_apart = |old: &Particle| (old.x - new.x).hypot(old.y - new.y) > 0.98 * (old.radius + new.radius);
        margin > new.reach() && self.particles.iter().all(is_apart)
    }

    fn paint(&self, left: u32, top: u32, tile: &mut RgbImage) {
        let (width, height) = tile.dimensions();
        let mut density = vec![[0.0; 3]; (width * height) as usize];
        for particle in &self.particles {
            let span = |centre: f32, start: u32, length: u32| {
                let offset = centre - start as f32;
                (offset - particle.reach()) as u32..length.min((offset + particle.reach()) as u32)
            };
            for y in span(particle.y, top, height) {
                for x in span(particle.x, left, width) {
                    let own =
                        particle.density((left + x) as f32 + 0.5 - particle.x, (top + y) as f32 + 0.5 - particle.y);
                    density[(y * width + x) as usize].iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
                }
            }
        }
        let mut rng = ChaCha8Rng::seed_from_u64(u64::from(left) << 32 | u64::from(top));
        for ((x, y, pixel), density) in tile.enumerate_pixels_mut().zip(density) {
            let lamp = 0.97 + 0.03 * ((left + x) as f32 / 700.0 + (top + y) as f32 / 1100.0).sin();
            let noise = rng.random_range(-2.5..2.5);
            *pixel = Rgb([0, 1, 2].map(|channel| (lamp * GLASS[channel] * (-density[channel]).exp() + noise) as u8));
        }
    }
}

impl Particle {
    fn reach(&self) -> f32 {
        1.4 * self.radius + 2.0
    }

    /// Optical density at an offset from the centre.
    fn density(&self, dx: f32, dy: f32) -> [f32; 3] {
        let angle = dy.atan2(dx) + self.turn;
        let wave = |lobes: f32| (lobes * angle + lobes * lobes * self.turn).cos();
        let edge = match self.kind {
            Kind::Grain => 1.0 + 0.035 * (3.0 * angle).cos(),
            Kind::Grit => 1.0 + 0.17 * wave(2.0) + 0.1 * wave(3.0) + 0.07 * wave(5.0) + 0.04 * wave(8.0),
            Kind::Bubble => 1.0,
        };
        let out = dx.hypot(dy) / (self.radius * edge);
        let cover = ((1.0 - out) * self.radius / 1.5 + 0.5).clamp(0.0, 1.0);
        let bump = |distance: f32, width: f32| (-(distance / width).powi(2)).exp();
        // Three waves of unrelated lengths look like granules on a grain, and blotches on grit.
        let fineness = if self.kind == Kind::Grain { 1.0 } else { 0.3 };
        let granules: f32 = [(0.0, 0.83), (2.1, 1.07), (4.4, 0.61)]
            .map(|(turn, pace): (f32, f32)| {
                (fineness * pace * (dx * (self.turn + turn).cos() + dy * (self.turn + turn).sin())).sin()
            })
            .iter()
            .sum();
        match self.kind {
            Kind::Grain => {
                let pore = bump(out - 0.88, 0.16) * bump((1.5 * angle).sin(), 0.25);
                let wall = bump(out - 0.94, 0.06) * (1.0 - pore);
                let body = self.depth * (1.0 - 0.35 * out * out) * (1.0 - 0.75 * pore);
                STAIN.map(|stain| cover * (stain * (body + 0.5 * wall) + 0.22 * wall + 0.025 * granules))
            }
            Kind::Grit => [0.8, 0.9, 1.15].map(|tint| cover * tint * self.depth * (1.0 + 0.08 * granules)),
            Kind::Bubble => [cover * 1.8 * out.min(1.0).powi(6); 3],
        }
    }
}
