//! Places that could hold a grain of any taxon and size, found without a network.

use exine_hw::{Region, SlideInfo};
use image::{Rgb, RgbImage};

use super::discs::{Disc, Mask};
use super::marks::{Grounds, Island};
use crate::exemplar::Sought;
use crate::geometry::{Bounds, Neighbours, Placement, Point};
use crate::picture::{Colour, difference};
use crate::segment::Cue;
use crate::walls::{RingSet, Walls};

/// The screen's pixel in µm: the finest, the usual and the coarsest. The wall of an unstained grain is about 1 µm.
const SCREEN_UM: (f32, f32, f32) = (0.75, 1.0, 1.3);
/// The radii of the discs within grains of 10 to 140 µm. A triangle or an oval holds a disc of 0.7 of its width.
const RADII_UM: (f32, f32) = (3.6, 85.0);
/// An island is cut at each of these multiples of the ground's threshold. The first holds the palest grain, and the
/// others free a grain from the smear or the pale debris that it lies on.
const LEVELS: [f32; 4] = [1.0, 2.2, 4.5, 8.0];
/// Clear pixels around an island's mask.
const PAD: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// The only disc of an island that is not much larger.
    Lone,
    /// One of several on an island.
    Part,
    /// All of an island of a few discs, since a grain with air sacs holds three.
    Whole,
}

/// In the frame's pixels.
#[derive(Clone, Copy, Debug)]
pub(super) struct Proposal {
    pub frame: usize,
    pub kind: Kind,
    pub at: Point,
    /// A first guess at the object's.
    pub diameter: f32,
    pub island: Bounds,
    pub ground: Colour,
}

impl Proposal {
    pub fn cue(&self) -> Cue {
        let Self { at, diameter, island, ground, .. } = *self;
        let (smallest, largest) = (0.95 * diameter, 1.1 * diameter);
        let sought = Sought { diameter, smallest, largest, solidity: 0.98, elongation: 1.2, contrast: 0.0 };
        match self.kind {
            Kind::Lone | Kind::Whole => Cue::lone(island, at, ground, sought),
            Kind::Part => Cue::crowded(None, at, 1.1 * diameter, ground, sought),
        }
    }
}

/// The frame's pixels to one of the screen's. A stored level needs no resampling.
pub(super) fn screen_step(info: &SlideInfo, um_per_px: f32) -> f32 {
    let mut levels = info.downsamples.iter().map(|&downsample| downsample as f32);
    levels.rfind(|step| (SCREEN_UM.0..SCREEN_UM.2).contains(&(step * um_per_px))).unwrap_or(SCREEN_UM.1 / um_per_px)
}

/// A block as the screen sees it.
pub(super) struct Screen {
    pub frame: usize,
    pub region: Region,
    pub placement: Placement,
    /// Of the frame.
    pub um_per_px: f32,
}

impl Screen {
    /// Those with their centre in `area`, and the block's usual ground.
    pub fn proposals(&self, area: Bounds) -> (Vec<Proposal>, Colour) {
        let grounds = Grounds::of(&self.region);
        let pixels = |microns: f32| microns / self.um_per_px / self.placement.step;
        let radii = (pixels(RADII_UM.0), pixels(RADII_UM.1));
        let mut proposals = Vec::new();
        for island in grounds.islands(&self.region, (2.0 * radii.0) as usize) {
            let origin = Point::new(island.x.start as f32 - PAD as f32, island.y.start as f32 - PAD as f32);
            let window = Placement { origin: self.placement.to_frame(origin), step: self.placement.step };
            let inner = Bounds::of_size(island.x.len() as f32, island.y.len() as f32);
            let bounds = Placement { origin: Point::new(PAD as f32, PAD as f32), step: 1.0 }.bounds_to_frame(inner);
            for (kind, Disc { centre, radius }) in self.places(&island, bounds, &grounds, radii) {
                let at = window.to_frame(centre);
                let ground = grounds.near(self.placement.to_picture(at)).colour;
                let (diameter, island) = (2.0 * radius * window.step, window.bounds_to_frame(bounds));
                proposals.push(Proposal { frame: self.frame, kind, at, diameter, island, ground });
            }
        }
        // Half-open, so that a place on a seam belongs to one block.
        proposals.retain(|it| (area.x0..area.x1).contains(&it.at.x) && (area.y0..area.y1).contains(&it.at.y));
        (proposals, grounds.near(self.placement.to_picture(area.centre())).colour)
    }

    /// In the pixels of the island's padded window, in which it spans `bounds`.
    fn places(&self, island: &Island, bounds: Bounds, grounds: &Grounds, radii: (f32, f32)) -> Vec<(Kind, Disc)> {
        /// In diameters of an island's only disc: the longest that is one object. An oval grain reaches 2.
        const LONE_SPAN: f32 = 1.75;
        /// In diameters of its largest disc: the longest island that may be one grain. A pine's reaches 2.2.
        const WHOLE_SPAN: f32 = 2.6;
        let (width, strengths) = self.strengths(island, grounds);
        let (mut discs, mut taken) = (Vec::new(), Neighbours::<Disc>::new(radii.1));
        let mut area = 0;
        for level in LEVELS {
            let marked = Mask { width, is_set: strengths.iter().map(|&strength| strength > level).collect() };
            if (marked.area() as f32) < 4.0 * radii.0 {
                break;
            }
            let filled = marked.filled();
            area = area.max(filled.area());
            // Filling a pale grain's wall gives its disc, but filling the gap within a ring of grains hides theirs.
            let unfilled = if filled.area() > marked.area() + 4 { marked.discs(radii) } else { Vec::new() };
            for disc in filled.discs(radii).into_iter().chain(unfilled) {
                if !taken.near(0, disc.centre).any(|earlier| is_same_place(*earlier, disc)) {
                    taken.insert(0, disc.centre, disc);
                    discs.push(disc);
                }
            }
        }

        let whole = Disc { centre: bounds.centre(), radius: (area as f32 / std::f32::consts::PI).sqrt() };
        let Some(largest) = discs.iter().copied().max_by(|a, b| a.radius.total_cmp(&b.radius)) else {
            return self.torn_wall(island, radii).map(|disc| (Kind::Part, disc)).into_iter().collect();
        };
        let span = bounds.longer_side() / (2.0 * largest.radius);
        let is_apart = |disc: &Disc| disc.centre.distance(largest.centre) > largest.radius;
        if span < LONE_SPAN && !discs.iter().any(is_apart) {
            let inner = discs.into_iter().filter(|disc| *disc != largest).map(|disc| (Kind::Part, disc));
            let radius = whole.radius.min(1.3 * largest.radius);
            return [(Kind::Lone, Disc { radius, ..largest })].into_iter().chain(inner).collect();
        }
        // A grain is a little larger than the disc within it.
        let parts = discs.into_iter().map(|disc| (Kind::Part, Disc { radius: 1.1 * disc.radius, ..disc }));
        let whole = (span < WHOLE_SPAN && whole.radius < radii.1).then_some((Kind::Whole, whole));
        parts.chain(whole).collect()
    }

    /// The width of the island's padded window, and each pixel's difference from the ground there in thresholds.
    fn strengths(&self, island: &Island, grounds: &Grounds) -> (usize, Vec<f32>) {
        let width = island.x.len() + 2 * PAD;
        let mut strengths = vec![0.0; width * (island.y.len() + 2 * PAD)];
        for run in &island.runs {
            for x in run.x.clone() {
                let (ground, pixel) = (grounds.at(x, run.y), self.region.pixels[(x as u32, run.y as u32)].0);
                strengths[(run.y + PAD - island.y.start) * width + x + PAD - island.x.start] =
                    f32::from(difference(pixel, ground.colour)) / f32::from(ground.threshold);
            }
        }
        (width, strengths)
    }

    /// The ring that an island follows, if it is the visible part of a nearly invisible grain's wall.
    fn torn_wall(&self, island: &Island, radii: (f32, f32)) -> Option<Disc> {
        const LEAST_EVIDENCE: f32 = 0.3;
        let length = island.x.len().max(island.y.len());
        if length as f32 > radii.1 || (length as f32) < 3.0 * radii.0 {
            return None;
        }
        let (side, pixels) = (2 * length, &self.region.pixels);
        let [left, top] = [&island.x, &island.y].map(|span| ((span.start + span.end) / 2) as i64 - length as i64);
        let window = RgbImage::from_fn(side as u32, side as u32, |x, y| {
            let within = |at: i64, end: u32| at.clamp(0, i64::from(end) - 1) as u32;
            Rgb(pixels[(within(left + i64::from(x), pixels.width()), within(top + i64::from(y), pixels.height()))].0)
        });
        let length = length as f32;
        let rings = RingSet::new([0.4, 0.47, 0.55].map(|share| share * length));
        let ring = Walls::of(&window).best_ring(Bounds::square(Point::new(length, length), 0.5 * length), &rings);
        let shift = |start: i64, island: usize| (start + PAD as i64 - island as i64) as f32;
        let centre =
            Point::new(ring.centre.x + shift(left, island.x.start), ring.centre.y + shift(top, island.y.start));
        (ring.evidence > LEAST_EVIDENCE).then_some(Disc { centre, radius: ring.radius })
    }
}

/// Whether SAM, prompted by either disc, would outline the same thing.
fn is_same_place(a: Disc, b: Disc) -> bool {
    let (smaller, larger) = (a.radius.min(b.radius), a.radius.max(b.radius));
    smaller > 0.62 * larger && a.centre.distance(b.centre) < 0.6 * larger
}
