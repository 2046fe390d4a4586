//! What SAM is shown and told of each place, and which places share a pass.

use crate::exemplar::Sought;
use crate::geometry::{Bounds, Point};
use crate::picture::Colour;
use crate::search::Peak;

/// A whole number of the encoder's attention windows. A larger mosaic costs more for each cell.
const MOSAIC_PX: u32 = 448;
/// In grain lengths: the longest island that could be one grain, and the side of a wide cell.
const LONE_LENGTHS: f32 = 1.5;
const WIDE_LENGTHS: f32 = 2.5;
/// A tight cell's side, in lengths of its island.
const TIGHT_SPAN: f32 = 1.5;

/// In either kind a grain is about 40 px across. At 30 px SAM no longer parts a grain from what it touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cell {
    /// Fitted round a lone island.
    Tight,
    /// With room for a large grain wherever the peak lies on it.
    Wide,
}

impl Cell {
    pub(super) fn pixels(self) -> u32 {
        match self {
            Self::Tight => 64,
            Self::Wide => 96,
        }
    }
}

/// A place to outline, in its frame's pixels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cue {
    pub cell: Cell,
    /// The part of the frame that the cell shows.
    pub area: Bounds,
    pub at: Point,
    /// Two guesses at the object's extent.
    pub boxes: [Bounds; 2],
    pub ground: Colour,
    /// What the outline is expected to be like.
    pub sought: Sought,
}

impl Cue {
    /// For an object that fills `island` and touches nothing.
    pub fn lone(island: Bounds, at: Point, ground: Colour, sought: Sought) -> Self {
        let area = Bounds::square(island.centre(), TIGHT_SPAN * island.longer_side());
        Self { cell: Cell::Tight, area, at, boxes: [island, Bounds::square(at, sought.diameter)], ground, sought }
    }

    /// For an object about `diameter` across among others, on `island` if that is a small one.
    pub fn crowded(island: Option<Bounds>, at: Point, diameter: f32, ground: Colour, sought: Sought) -> Self {
        let wide = WIDE_LENGTHS * sought.length();
        let centre = island.filter(|island| island.longer_side() < 0.85 * wide).map_or(at, Bounds::centre);
        // The first box has room for the wall's thickness.
        let boxes = [Bounds::square(at, 1.1 * diameter), Bounds::square(at, sought.diameter)];
        Self { cell: Cell::Wide, area: Bounds::square(centre, wide), at, boxes, ground, sought }
    }

    pub fn of_peak(peak: &Peak, sought: Sought) -> Self {
        match peak.island.filter(|island| island.longer_side() < LONE_LENGTHS * sought.length()) {
            Some(island) => Self::lone(island, peak.at, peak.ground, sought),
            None => Self::crowded(peak.island, peak.at, peak.diameter, peak.ground, sought),
        }
    }
}

/// Divides places into mosaics of one kind of cell, keeping their order.
///
/// A mosaic is square and costs the same full or not, so all but the last are full. They come in twos, so that a few
/// places still keep two cores busy.
pub(crate) fn mosaics<T>(places: &[T], cell_of: impl Fn(&T) -> Cell) -> Vec<Vec<&T>> {
    let mut mosaics = Vec::new();
    for cell in [Cell::Tight, Cell::Wide] {
        let alike: Vec<_> = places.iter().filter(|place| cell_of(place) == cell).collect();
        let mut rest = &alike[..];
        while !rest.is_empty() {
            let size = (rest.len() / 2).isqrt().clamp(2, (MOSAIC_PX / cell.pixels()) as usize).pow(2);
            let pair = rest.split_off(..rest.len().min(2 * size)).unwrap_or_default();
            mosaics.extend(pair.chunks(size).map(<[_]>::to_vec));
        }
    }
    mosaics
}
