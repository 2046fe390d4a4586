//! Marks whatever differs from the ground around it, in any direction, and groups the marks into islands.
//!
//! This is the only step that visits every pixel of a slide, so it works on whole rows of bytes and on runs.

use std::ops::Range;

use exine_hw::Region;

use crate::geometry::Point;
use crate::picture::{Colour, difference, median_colour};
use crate::vector::quantile;

/// The ground of a cell is the median of the cells within reach, a square of 240 px. The largest grain covers less
/// than half of that.
const CELL_PX: usize = 48;
const REACH_CELLS: usize = 2;
const SAMPLE_EVERY: usize = 8;
/// The mean difference among this share of the samples measures the noise, even where a third is dirt.
const QUIET_SHARE: f32 = 0.6;
/// Times that difference: about three and a half standard deviations.
const NOISE_MARGIN: f32 = 6.0;
/// In grey levels. Compression shows below the first. Above the second the "noise" is a carpet of things.
const THRESHOLDS: (f32, f32) = (6.0, 16.0);

/// The colour of clear tape, and the difference from it that marks a pixel.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ground {
    pub colour: Colour,
    pub threshold: u8,
}

pub(super) struct Grounds {
    columns: usize,
    cells: Vec<Ground>,
}

#[derive(Clone, Debug)]
pub(super) struct Run {
    pub y: usize,
    pub x: Range<usize>,
}

/// Marks that touch, or nearly.
pub(super) struct Island {
    pub x: Range<usize>,
    pub y: Range<usize>,
    pub runs: Vec<Run>,
}

impl Grounds {
    pub fn of(region: &Region) -> Self {
        let (width, height) = (region.pixels.width() as usize, region.pixels.height() as usize);
        let (columns, rows) = (width.div_ceil(CELL_PX), height.div_ceil(CELL_PX));
        let samples = |cell: usize| {
            let axis = |cell: usize, end: usize| (cell * CELL_PX..end.min((cell + 1) * CELL_PX)).step_by(SAMPLE_EVERY);
            let places = axis(cell / columns, height)
                .flat_map(move |y| axis(cell % columns, width).map(move |x| (x as u32, y as u32)));
            places.filter(|&(x, y)| region.is_scanned(x, y)).map(|at| region.pixels[at].0)
        };
        let near = |cell: usize| {
            let around = |at: usize, end: usize| at.saturating_sub(REACH_CELLS)..end.min(at + REACH_CELLS + 1);
            around(cell / columns, rows)
                .flat_map(move |y| around(cell % columns, columns).map(move |x| y * columns + x))
        };
        let own = |cell: usize| {
            let colour = median_colour(samples(cell))?;
            let mut differences: Vec<u8> = samples(cell).map(|it| difference(it, colour)).collect();
            differences.sort_unstable();
            let quiet = &differences[..(QUIET_SHARE * differences.len() as f32).ceil() as usize];
            Some((colour, quiet.iter().map(|&it| f32::from(it)).sum::<f32>() / quiet.len() as f32))
        };
        let own: Vec<_> = (0..columns * rows).map(own).collect();
        let ground = |cell: usize| {
            let near = || near(cell).filter_map(|cell| own[cell]);
            let noise = quantile(near().map(|(_, noise)| noise), 0.5).unwrap_or(0.0);
            Ground {
                colour: median_colour(near().map(|(colour, _)| colour)).unwrap_or([u8::MAX; 3]),
                threshold: (NOISE_MARGIN * noise).clamp(THRESHOLDS.0, THRESHOLDS.1).round() as u8,
            }
        };
        Self { columns, cells: (0..columns * rows).map(ground).collect() }
    }

    pub fn at(&self, x: usize, y: usize) -> Ground {
        self.cells[y / CELL_PX * self.columns + x / CELL_PX]
    }

    pub fn near(&self, point: Point) -> Ground {
        let cell = |position: f32, cells: usize| (position as usize).min(cells * CELL_PX - 1);
        self.at(cell(point.x, self.columns), cell(point.y, self.cells.len() / self.columns))
    }

    /// The islands that are at least `least` pixels wide and high.
    pub fn islands(&self, region: &Region, least: usize) -> Vec<Island> {
        let (runs, row_starts) = self.runs(region);
        let mut roots = Roots((0..runs.len()).collect());
        for y in 1..row_starts.len() - 1 {
            // Two rows back too, and a pixel to each side, which bridges a gap of one pixel in a faint wall.
            for earlier in y.saturating_sub(2)..y {
                let (mut above, end) = (row_starts[earlier], row_starts[earlier + 1]);
                for own in row_starts[y]..row_starts[y + 1] {
                    while above < end && runs[above].x.end + 1 < runs[own].x.start {
                        above += 1;
                    }
                    let touching = (above..end).take_while(|&other| runs[other].x.start <= runs[own].x.end + 1);
                    touching.for_each(|other| roots.join(own, other));
                }
            }
        }
        let mut grouped: Vec<_> = runs.into_iter().enumerate().map(|(nth, run)| (roots.find(nth), run)).collect();
        grouped.sort_by_key(|(root, _)| *root);
        let island = |group: &[(usize, Run)]| {
            let x = group.iter().map(|(_, run)| run.x.clone()).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))?;
            let y = group[0].1.y..group[group.len() - 1].1.y + 1;
            let runs = || group.iter().map(|(_, run)| run.clone()).collect();
            (x.len().min(y.len()) >= least).then(|| Island { x, y, runs: runs() })
        };
        grouped.chunk_by(|a, b| a.0 == b.0).filter_map(island).collect()
    }

    /// The runs of marks, and where those of each row start among them.
    fn runs(&self, region: &Region) -> (Vec<Run>, Vec<usize>) {
        /// Bytes that are tested together: a whole number of pixels and of vector registers.
        const STRETCH: usize = 48;
        let width = region.pixels.width() as usize;
        let (mut runs, mut row_starts) = (Vec::<Run>::new(), vec![0]);
        let (mut colours, mut thresholds) = (Vec::new(), Vec::new());
        for (y, row) in region.pixels.chunks(3 * width).enumerate() {
            if y % CELL_PX == 0 {
                colours = (0..width).flat_map(|x| self.at(x, y).colour).collect();
                thresholds = (0..width).flat_map(|x| [self.at(x, y).threshold; 3]).collect();
            }
            let stretches = row.chunks(STRETCH).zip(colours.chunks(STRETCH).zip(thresholds.chunks(STRETCH)));
            for (nth, (bytes, (colours, thresholds))) in stretches.enumerate() {
                let excess = |at: Range<usize>| {
                    let levels = bytes[at.clone()].iter().zip(&colours[at.clone()]).zip(&thresholds[at]);
                    levels.fold(0, |any, ((level, ground), most)| any | level.abs_diff(*ground).saturating_sub(*most))
                };
                if excess(0..bytes.len()) == 0 {
                    continue;
                }
                let marked = (0..bytes.len() / 3).filter(|pixel| excess(3 * pixel..3 * pixel + 3) > 0);
                for x in marked.map(|pixel| nth * STRETCH / 3 + pixel) {
                    match runs.last_mut() {
                        _ if !region.is_scanned(x as u32, y as u32) => {}
                        Some(run) if run.y == y && run.x.end + 1 >= x => run.x.end = x + 1,
                        _ => runs.push(Run { y, x: x..x + 1 }),
                    }
                }
            }
            row_starts.push(runs.len());
        }
        (runs, row_starts)
    }
}

/// A union-find forest.
struct Roots(Vec<usize>);

impl Roots {
    fn find(&mut self, mut at: usize) -> usize {
        while self.0[at] != at {
            self.0[at] = self.0[self.0[at]];
            at = self.0[at];
        }
        at
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b);
    }
}

#[cfg(test)]
mod tests {
    use image::{Rgb, RgbImage};

    use super::*;

    #[test]
    fn darker_brighter_and_merely_tinted_things_are_islands_and_uneven_light_is_not() {
        let things = [(100, [150; 3]), (300, [245; 3]), (500, [212, 190, 212])];
        let picture = RgbImage::from_fn(700, 300, |x, y| {
            let thing = things.iter().find(|(left, _)| (*left..left + 20).contains(&x) && (140..160).contains(&y));
            Rgb(thing.map_or([200 + (x / 35) as u8; 3], |(_, colour)| *colour))
        });
        let region = Region::from(picture);
        let islands = Grounds::of(&region).islands(&region, 8);
        let found: Vec<_> = islands.into_iter().map(|island| (island.x, island.y)).collect();
        assert_eq!(found, [(100..120, 140..160), (300..320, 140..160), (500..520, 140..160)]);
    }
}
