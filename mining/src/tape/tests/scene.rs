//! A slide that is drawn as it is read, at 1 µm a pixel. Lengths are in millimetres on the glass.

use exine_hw::{Area, Format, MicronsPerPixel, Region, Slide, SlideInfo};
use image::{Rgb, RgbImage};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::geometry::Point;
use crate::tape::{EarlyEnd, Error, Mounting, Tape};

const BUCKET_MM: f64 = 0.25;
/// Ground is worked out once for a square of this many pixels.
const GROUND_PX: u32 = 4;

type Field<T> = Box<dyn Fn(f64, f64) -> T + Send + Sync>;

pub struct Scene {
    info: SlideInfo,
    /// Particles in a mm².
    density: Field<f64>,
    ground: Field<f64>,
    /// The standard deviation of the blur, in µm.
    blur: Field<f64>,
    scanned: Option<Field<bool>>,
    /// Unscanned parts are then painted at every scale but the finest.
    has_painted_overview: bool,
    /// The largest particle's radius, in µm.
    largest: f64,
    seed: u64,
}

/// A rectangle on the glass.
#[derive(Clone, Copy)]
pub struct Patch {
    pub centre: (f64, f64),
    pub size: (f64, f64),
    pub degrees: f64,
}

impl Patch {
    /// From its left and top edges.
    pub fn within(self, x: f64, y: f64) -> (f64, f64) {
        let ((sin, cos), dx, dy) = (self.degrees.to_radians().sin_cos(), x - self.centre.0, y - self.centre.1);
        (dx * cos + dy * sin + self.size.0 / 2.0, dy * cos - dx * sin + self.size.1 / 2.0)
    }

    /// 1 inside and 0 outside, with a straight ramp of `soft` across each edge.
    pub fn cover(self, x: f64, y: f64, soft: f64) -> f64 {
        let (along, across) = self.within(x, y);
        let ramp = |at: f64, length: f64| (at.min(length - at) / soft.max(1e-9) + 0.5).clamp(0.0, 1.0);
        ramp(along, self.size.0) * ramp(across, self.size.1)
    }

    /// In pixels.
    pub fn point(self, along: f64, across: f64) -> Point {
        let ((sin, cos), u, v) =
            (self.degrees.to_radians().sin_cos(), along - self.size.0 / 2.0, across - self.size.1 / 2.0);
        point(self.centre.0 + u * cos - v * sin, self.centre.1 + u * sin + v * cos)
    }
}

pub fn point(x: f64, y: f64) -> Point {
    Point::new(1000.0 * x as f32, 1000.0 * y as f32)
}

impl Scene {
    pub fn new(width: f64, height: f64, density: impl Fn(f64, f64) -> f64 + Send + Sync + 'static) -> Self {
        let info = SlideInfo {
            name: "scene".into(),
            width: (1000.0 * width) as u32,
            height: (1000.0 * height) as u32,
            um_per_px: None,
            format: Format::Memory,
            downsamples: vec![1.0, 4.0],
        };
        Self {
            seed: info.width.into(),
            info,
            density: Box::new(density),
            ground: Box::new(|x, y| 215.0 + 10.0 * (x / 3.0 + y / 2.0).sin()),
            blur: Box::new(|_, _| 0.3),
            scanned: None,
            has_painted_overview: false,
            largest: 12.0,
        }
    }

    /// A sharp-edged deposit of 250 particles a mm², with 10 of dust everywhere.
    pub fn on_glass(width: f64, height: f64, deposit: Patch) -> Self {
        Self::new(width, height, move |x, y| 10.0 + 250.0 * deposit.cover(x, y, 0.0))
    }

    pub fn ground(self, ground: impl Fn(f64, f64) -> f64 + Send + Sync + 'static) -> Self {
        Self { ground: Box::new(ground), ..self }
    }

    pub fn blur(self, blur: impl Fn(f64, f64) -> f64 + Send + Sync + 'static) -> Self {
        Self { blur: Box::new(blur), ..self }
    }

    pub fn scanned(self, scanned: impl Fn(f64, f64) -> bool + Send + Sync + 'static) -> Self {
        Self { scanned: Some(Box::new(scanned)), ..self }
    }

    pub fn with_painted_overview(self) -> Self {
        Self { has_painted_overview: true, ..self }
    }

    pub fn largest(self, largest: f64) -> Self {
        Self { largest, ..self }
    }

    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    pub fn survey(&self, early_end: EarlyEnd) -> Result<Tape, Error> {
        self.survey_as(&Mounting::hirst(early_end))
    }

    pub fn survey_as(&self, mounting: &Mounting) -> Result<Tape, Error> {
        Tape::survey(self, MicronsPerPixel::new(1.0).unwrap(), mounting)
    }

    /// The centre and radius of each, in µm.
    fn particles(&self, column: i64, row: i64) -> Vec<[f64; 3]> {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed << 40 ^ (column as u64) << 20 ^ row as u64);
        let (left, top) = (column as f64 * BUCKET_MM, row as f64 * BUCKET_MM);
        let corners = [(0.0, 0.0), (0.0, BUCKET_MM), (BUCKET_MM, 0.0), (BUCKET_MM, BUCKET_MM)];
        let most = corners.map(|(dx, dy)| (self.density)(left + dx, top + dy)).into_iter().fold(0.0, f64::max);
        // A Poisson process at the highest density, thinned.
        let (mut particles, mut left_to_go) = (Vec::new(), most * BUCKET_MM * BUCKET_MM);
        loop {
            left_to_go += rng.random_range(1e-12..1.0f64).ln();
            if left_to_go < 0.0 {
                return particles;
            }
            let (x, y) = (left + rng.random_range(0.0..BUCKET_MM), top + rng.random_range(0.0..BUCKET_MM));
            let radius = 1.5 + (self.largest - 1.5) * rng.random::<f64>().powi(4);
            if rng.random::<f64>() * most < (self.density)(x, y) {
                particles.push([1000.0 * x, 1000.0 * y, radius]);
            }
        }
    }
}

impl Slide for Scene {
    fn info(&self) -> &SlideInfo {
        &self.info
    }

    fn read(&self, area: Area, width: u32, height: u32) -> exine_hw::Result<Region> {
        let step = area.width / f64::from(width);
        let um = |x: u32, y: u32| (area.x + (f64::from(x) + 0.5) * step, area.y + (f64::from(y) + 0.5) * step);
        let mut light = vec![1.0f32; (width * height) as usize];
        let buckets = |start: f64, length: f64| {
            let bucket = |um: f64| (um / 1000.0 / BUCKET_MM).floor() as i64;
            bucket(start - 40.0)..=bucket(start + length + 40.0)
        };
        for row in buckets(area.y, area.height) {
            for [cx, cy, radius] in buckets(area.x, area.width).flat_map(|column| self.particles(column, row)) {
                let sigma = (self.blur)(cx / 1000.0, cy / 1000.0).hypot(0.35 * step);
                // Blur spreads a small particle out and makes it paler.
                let depth = 0.75 * (1.0 - (-radius * radius / (2.0 * sigma * sigma)).exp());
                let (edge, reach) = (radius.max(1.2 * sigma), radius + 4.0 * sigma);
                let span = |centre: f64, start: f64, end: u32| {
                    ((centre - reach - start) / step) as u32..end.min(((centre + reach - start) / step + 1.0) as u32)
                };
                for y in span(cy, area.y, height) {
                    for x in span(cx, area.x, width) {
                        let out = ((um(x, y).0 - cx).powi(2) + (um(x, y).1 - cy).powi(2)).sqrt() - edge;
                        light[(y * width + x) as usize] *= (1.0 - depth / (1.0 + (1.7 * out / sigma).exp())) as f32;
                    }
                }
            }
        }

        let mm = |x: u32, y: u32| (um(x, y).0 / 1000.0, um(x, y).1 / 1000.0);
        let (mut pixels, mut grounds, mut noise) = (RgbImage::new(width, height), Vec::new(), self.seed as u32 | 1);
        for ((x, y, pixel), light) in pixels.enumerate_pixels_mut().zip(light) {
            if x == 0 && y % GROUND_PX == 0 {
                let places = (0..width).step_by(GROUND_PX as usize).map(|x| mm(x, y));
                grounds = places.map(|(x, y)| (self.ground)(x, y) as f32).collect();
            }
            noise = noise.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let ground = grounds[(x / GROUND_PX) as usize];
            *pixel = Rgb([(ground * light + (noise >> 29) as f32 - 3.5) as u8; 3]);
        }
        let scanned = self.scanned.as_ref().filter(|_| !self.has_painted_overview || step == 1.0);
        let scanned: Option<Vec<bool>> =
            scanned.map(|scanned| pixels.enumerate_pixels().map(|(x, y, _)| scanned(mm(x, y).0, mm(x, y).1)).collect());
        pixels
            .pixels_mut()
            .zip(scanned.iter().flatten())
            .filter(|(_, on)| !**on)
            .for_each(|(pixel, _)| pixel.0 = [255; 3]);
        Ok(Region { pixels, scanned: scanned.filter(|scanned| scanned.contains(&false)) })
    }
}
