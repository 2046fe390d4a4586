//! What SAM is shown of each peak, and which peaks share a pass.

use crate::exemplar::Sought;
use crate::geometry::Bounds;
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
    fn of(peak: &Peak, sought: Sought) -> Self {
        if lone_island(peak, sought).is_some() { Self::Tight } else { Self::Wide }
    }

    pub(super) fn pixels(self) -> u32 {
        match self {
            Self::Tight => 64,
            Self::Wide => 96,
        }
    }
}

/// Divides peaks into mosaics of one kind of cell, keeping their order.
///
/// A mosaic is square and costs the same full or not, so all but the last are full. They come in twos, so that a few
/// peaks still keep two cores busy.
pub(crate) fn mosaics(peaks: &[Peak], sought: Sought) -> Vec<(Cell, Vec<&Peak>)> {
    let mut mosaics = Vec::new();
    for cell in [Cell::Tight, Cell::Wide] {
        let alike: Vec<_> = peaks.iter().filter(|peak| Cell::of(peak, sought) == cell).collect();
        let mut rest = &alike[..];
        while !rest.is_empty() {
            let size = (rest.len() / 2).isqrt().clamp(2, (MOSAIC_PX / cell.pixels()) as usize).pow(2);
            let pair = rest.split_off(..rest.len().min(2 * size)).unwrap_or_default();
            mosaics.extend(pair.chunks(size).map(|peaks| (cell, peaks.to_vec())));
        }
    }
    mosaics
}

/// The peak's island, where it could be one grain.
pub(super) fn lone_island(peak: &Peak, sought: Sought) -> Option<Bounds> {
    peak.island.filter(|island| island.longer_side() < LONE_LENGTHS * sought.length())
}

/// The part of the frame that the peak's cell shows.
pub(super) fn area(peak: &Peak, sought: Sought) -> Bounds {
    let wide = WIDE_LENGTHS * sought.length();
    match (lone_island(peak, sought), peak.island) {
        (Some(island), _) => Bounds::square(island.centre(), TIGHT_SPAN * island.longer_side()),
        (None, Some(island)) if island.longer_side() < 0.85 * wide => Bounds::square(island.centre(), wide),
        _ => Bounds::square(peak.at, wide),
    }
}
