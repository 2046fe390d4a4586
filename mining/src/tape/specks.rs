//! What a coarse picture shows in each of its cells: specks, and things too large to have come through the air.
//!
//! A speck is any small object that is darker or lighter than the ground around it, by more than that ground varies.

use exine_hw::{Microns, Region};

use super::grid::{At, Grid, Touch, extent};
use crate::picture::Colour;

pub(super) const CELL_PX: usize = 16;
/// Times the ground's median absolute deviation: about five standard deviations, which noise passes once in 30 mm².
const NOISE_MARGIN: u8 = 7;
/// In grey levels. The least keeps out compression and seams between fields; the most keeps particles in on tape so
/// crowded that they are most of its variation.
const THRESHOLD: (u8, u8) = (10, 40);
/// Longer than the largest grain or a clump of a few.
const LARGEST_SPECK: Microns = Microns(240.0);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cell {
    /// The share of it that was scanned.
    pub scanned: f32,
    pub specks: u8,
    /// The share of it that specks cover. Unlike their number, it changes little with focus.
    pub speckled: f32,
    /// Something larger than a speck reaches into it: a line, a stroke of a pen, a rim.
    pub is_crossed: bool,
    pub is_opaque: bool,
    /// The middle grey of each eighth of its pixels, darkest first.
    pub greys: [u8; 8],
    pub clearest_edge: Option<Edge>,
}

/// A place on a speck's outline, at which focus can be judged.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    /// In the cell's pixels.
    pub pixel: (u8, u8),
    /// In grey levels.
    pub contrast: u8,
}

impl Cell {
    pub fn ground(&self) -> f32 {
        f32::midpoint(self.greys[3].into(), self.greys[4].into())
    }

    /// Whether something lies on it among which specks cannot be counted.
    pub fn is_solid(&self) -> bool {
        self.is_crossed || self.is_opaque
    }
}

pub(super) fn grey([red, green, blue]: Colour) -> u8 {
    ((u16::from(red) + 2 * u16::from(green) + u16::from(blue)) / 4) as u8
}

pub(super) fn greys(region: &Region) -> Grid<u8> {
    let values = region.pixels.as_chunks::<3>().0.iter().copied().map(grey).collect();
    Grid { columns: region.pixels.width() as usize, rows: region.pixels.height() as usize, values }
}

/// `pixel` is the side of one of the region's.
pub(super) fn cells(region: &Region, pixel: Microns) -> Grid<Cell> {
    let greys = greys(region);
    let levels = greys.tiles(CELL_PX, |at| Levels::of(region, &greys, at));
    let mut cells = levels.map(|_, levels| match levels {
        Some(levels) => Cell { scanned: levels.scanned, greys: levels.octiles, ..Cell::default() },
        None => Cell::default(),
    });
    // A median of medians: it passes over a cell that a grain fills, and keeps a step in the ground sharp.
    let grounds = levels.map(|at, _| {
        let near = |of: fn(&Levels) -> u8| median(levels.around(at).filter_map(|near| levels[near].as_ref().map(of)));
        let threshold = near(|levels| levels.deviation).saturating_mul(NOISE_MARGIN).clamp(THRESHOLD.0, THRESHOLD.1);
        (near(|levels| levels.median), threshold)
    });

    let mut marked = Grid { columns: greys.columns, rows: greys.rows, values: vec![false; greys.values.len()] };
    for (y, (marks, row)) in marked.values.chunks_mut(greys.columns).zip(greys.values.chunks(greys.columns)).enumerate()
    {
        for (column, (marks, row)) in marks.chunks_mut(CELL_PX).zip(row.chunks(CELL_PX)).enumerate() {
            let (ground, threshold) = grounds[(column, y / CELL_PX)];
            marks.iter_mut().zip(row).for_each(|(mark, grey)| *mark = grey.abs_diff(ground) >= threshold);
        }
    }
    marked.values.iter_mut().zip(region.scanned.iter().flatten()).for_each(|(mark, scanned)| *mark &= scanned);

    let cell_of = |(x, y): At| (x / CELL_PX, y / CELL_PX);
    let largest = (LARGEST_SPECK.0 / pixel.0) as usize;
    marked.for_each_group(Touch::SidesAndCorners, |group| {
        let (width, height) = extent(group);
        if width.max(height) > largest {
            group.iter().for_each(|&at| cells[cell_of(at)].is_crossed = true);
            return;
        }
        let mut steepest = (0, group[0]);
        for &at in group {
            cells[cell_of(at)].speckled += 1.0 / (CELL_PX * CELL_PX) as f32;
            let beside = [at.0.saturating_sub(1), (at.0 + 1).min(greys.columns - 1)].map(|x| greys[(x, at.1)]);
            steepest = steepest.max((greys[at].abs_diff(beside[0]).max(greys[at].abs_diff(beside[1])), at));
        }
        let (contrast, (x, y)) = steepest;
        let cell = &mut cells[cell_of((x, y))];
        cell.specks = cell.specks.saturating_add(1);
        if cell.clearest_edge.is_none_or(|edge| edge.contrast < contrast) {
            cell.clearest_edge = Some(Edge { pixel: ((x % CELL_PX) as u8, (y % CELL_PX) as u8), contrast });
        }
    });
    cells
}

/// How the greys of one cell's scanned pixels are spread.
struct Levels {
    scanned: f32,
    octiles: [u8; 8],
    median: u8,
    deviation: u8,
}

impl Levels {
    fn of(region: &Region, greys: &Grid<u8>, (column, row): At) -> Option<Self> {
        let (mut histogram, mut pixels) = ([0u16; 256], 0);
        for y in row * CELL_PX..greys.rows.min((row + 1) * CELL_PX) {
            let run =
                y * greys.columns + column * CELL_PX..y * greys.columns + greys.columns.min((column + 1) * CELL_PX);
            pixels += run.len();
            match &region.scanned {
                None => greys.values[run].iter().for_each(|&grey| histogram[usize::from(grey)] += 1),
                Some(scanned) => run.for_each(|at| histogram[usize::from(greys.values[at])] += u16::from(scanned[at])),
            }
        }
        let mut total = 0;
        let up_to = histogram.map(|count| {
            total += count;
            total
        });
        if total == 0 {
            return None;
        }
        let at_sixteenth = |nth: u16| up_to.partition_point(|&count| count <= nth * total / 16) as u8;
        let median = at_sixteenth(8);
        let within = |reach: u8| {
            let below = median.checked_sub(reach).and_then(|grey| grey.checked_sub(1));
            up_to[usize::from(median.saturating_add(reach))] - below.map_or(0, |grey| up_to[usize::from(grey)])
        };
        Some(Self {
            scanned: f32::from(total) / pixels as f32,
            octiles: [1, 3, 5, 7, 9, 11, 13, 15].map(at_sixteenth),
            median,
            deviation: (0..u8::MAX).find(|&reach| 2 * within(reach) >= total).unwrap_or(u8::MAX),
        })
    }
}

/// Of up to nine values; zero for none.
fn median(values: impl Iterator<Item = u8>) -> u8 {
    let mut sorted = [0; 9];
    let count = sorted.iter_mut().zip(values).map(|(slot, value)| *slot = value).count();
    sorted[..count].sort_unstable();
    sorted[count / 2]
}
