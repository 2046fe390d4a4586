//! The screen: finds, without a network, the islands of a block where there is anything at all.
//!
//! It marks the pixels that lie on an edge and differ from the clear ground nearby, in any direction, by more than
//! that ground varies. Asking for an edge keeps out uneven light, and the flat insides of large debris.
//! Where no clear ground can be seen it passes everything, so dirty tape is slow, not wrong.

use exine_hw::Region;

use crate::geometry::{Bounds, Point};
use crate::picture::{Colour, difference, median_colour};

/// A little more than a grain, so that a cell with a grain in it is never flat.
const CELL_PX: usize = 16;
/// The ground of a cell is that of the flattest cells within this many.
const REACH_CELLS: usize = 2;
const FLATTEST_CELLS: usize = 7;
/// Times the ground's mean absolute deviation: about three standard deviations.
const NOISE_MARGIN: f32 = 4.0;
/// In grey levels, for ground so smooth that compression would otherwise show.
const LEAST_THRESHOLD: f32 = 4.0;
/// The threshold's range in shares of the exemplar's contrast. An unstained grain keeps about a sixth of it.
const CONTRAST_SHARES: (f32, f32) = (0.06, 0.5);

/// How near and how far from a grain's middle its wall may lie, in diameters of the exemplar.
const WALL_DIAMETERS: (f32, f32) = (0.24, 1.0);
/// Of eight directions, those in which a faint or torn wall may be missed.
const MOST_GAPS: usize = 1;

pub(super) struct Screened {
    width: usize,
    height: usize,
    marked: Vec<bool>,
    grounds: Vec<Colour>,
}

#[derive(Clone, Copy)]
struct Cell {
    colour: Colour,
    roughness: f32,
}

impl Screened {
    /// `contrast` is the exemplar's, in grey levels.
    pub fn new(region: &Region, contrast: f32) -> Self {
        let (width, height) = (region.pixels.width() as usize, region.pixels.height() as usize);
        let (columns, rows) = (width.div_ceil(CELL_PX), height.div_ceil(CELL_PX));
        let pixels = region.pixels.as_chunks::<3>().0;
        let cells: Vec<_> = (0..columns * rows).map(|at| cell(region, at % columns, at / columns)).collect();
        let (grounds, thresholds): (Vec<_>, Vec<_>) = (0..columns * rows)
            .map(|at| {
                let around = |at: usize, end: usize| at.saturating_sub(REACH_CELLS)..end.min(at + REACH_CELLS + 1);
                let near = around(at / columns, rows).flat_map(|y| around(at % columns, columns).map(move |x| (x, y)));
                ground(near.filter_map(|(x, y)| cells[y * columns + x]).collect(), contrast)
            })
            .unzip();

        let mut marked = vec![false; width * height];
        for (y, (marks, row)) in marked.chunks_mut(width).zip(pixels.chunks(width)).enumerate() {
            let (above, below) = (&pixels[y.saturating_sub(1) * width..], &pixels[(y + 1).min(height - 1) * width..]);
            for (x, (mark, &pixel)) in marks.iter_mut().zip(row).enumerate() {
                let at = y / CELL_PX * columns + x / CELL_PX;
                *mark = difference(pixel, grounds[at]) >= thresholds[at] && {
                    let across = difference(row[x.saturating_sub(1)], row[(x + 1).min(width - 1)]);
                    let sides = [above[x], row[x.saturating_sub(1)]].map(|side| difference(side, pixel));
                    across.max(difference(above[x], below[x])).max(sides[0]).max(sides[1]) >= thresholds[at]
                };
            }
        }
        marked.iter_mut().zip(region.scanned.iter().flatten()).for_each(|(mark, scanned)| *mark &= scanned);
        Self { width, height, marked, grounds }
    }

    pub fn ground(&self, point: Point) -> Colour {
        let cell = |position: f32, end: usize| (position as usize).min(end - 1) / CELL_PX;
        self.grounds[cell(point.y, self.height) * self.width.div_ceil(CELL_PX) + cell(point.x, self.width)]
    }

    /// Whether a wall runs round `point`, at a distance that a grain about `diameter` across could have.
    pub fn is_walled(&self, point: Point, diameter: f32) -> bool {
        const DIAGONAL: f32 = std::f32::consts::FRAC_1_SQRT_2;
        let (nearest, furthest) = ((WALL_DIAMETERS.0 * diameter).round() as u32, (WALL_DIAMETERS.1 * diameter) as u32);
        // The picture's edge counts as wall, for the grains that it cuts.
        let is_wall = |x: f32, y: f32| {
            let (column, row) = (x as usize, y as usize);
            x < 0.0 || y < 0.0 || column >= self.width || row >= self.height || self.marked[row * self.width + column]
        };
        let is_open = |&(dx, dy): &(f32, f32)| {
            let mut probes = (2 * nearest..=2 * furthest)
                .map(|half| (point.x + half as f32 * dx / 2.0, point.y + half as f32 * dy / 2.0));
            // Half steps, and two lanes on a diagonal, which could slip between the corners of a thin wall's pixels.
            !probes.any(|(x, y)| is_wall(x, y) || dx * dy != 0.0 && is_wall(x + 1.0, y))
        };
        let directions = [(1.0, 0.0), (0.0, 1.0), (DIAGONAL, DIAGONAL), (DIAGONAL, -DIAGONAL)];
        directions.into_iter().flat_map(|(x, y)| [(x, y), (-x, -y)]).filter(is_open).nth(MOST_GAPS).is_none()
    }

    /// The bounds of each group of marks, bridging gaps of one pixel.
    pub fn islands(&self) -> Vec<Bounds> {
        let mut unvisited = self.marked.clone();
        let (mut islands, mut frontier, mut start) = (Vec::new(), Vec::new(), 0);
        let centre_of = |at: usize| Point::new((at % self.width) as f32 + 0.5, (at / self.width) as f32 + 0.5);
        while let Some(offset) = unvisited[start..].iter().position(|&mark| mark) {
            start += offset;
            unvisited[start] = false;
            frontier.push(start);
            let mut bounds = Bounds::at(centre_of(start));
            while let Some(at) = frontier.pop() {
                bounds = bounds.including(centre_of(at));
                let (x, y) = (at % self.width, at / self.width);
                for row in y.saturating_sub(2)..self.height.min(y + 3) {
                    let run = row * self.width + x.saturating_sub(2)..row * self.width + self.width.min(x + 3);
                    frontier.extend(run.filter(|&near| std::mem::take(&mut unvisited[near])));
                }
            }
            islands.push(bounds.grown(0.5));
        }
        islands
    }
}

/// From every other pixel of every other row. `None` where too little of the cell was scanned to judge it.
fn cell(region: &Region, column: usize, row: usize) -> Option<Cell> {
    const SAMPLES: usize = CELL_PX * CELL_PX / 4;
    let (width, height) = (region.pixels.width() as usize, region.pixels.height() as usize);
    let pixels = region.pixels.as_chunks::<3>().0;
    let (mut samples, mut count) = ([[0; 3]; SAMPLES], 0);
    for y in (row * CELL_PX..height.min((row + 1) * CELL_PX)).step_by(2) {
        for x in (column * CELL_PX..width.min((column + 1) * CELL_PX)).step_by(2) {
            if region.is_scanned(x as u32, y as u32) {
                samples[count] = pixels[y * width + x];
                count += 1;
            }
        }
    }
    let samples = &samples[..count];
    (count > SAMPLES / 2).then(|| {
        let mean = |c: usize| (samples.iter().map(|pixel| usize::from(pixel[c])).sum::<usize>() + count / 2) / count;
        let colour = [0, 1, 2].map(|channel| mean(channel) as u8);
        let deviation: u32 = samples.iter().map(|&pixel| u32::from(difference(pixel, colour))).sum();
        Cell { colour, roughness: deviation as f32 / count as f32 }
    })
}

/// The ground among some cells, and the difference from it that marks a pixel.
fn ground(mut cells: Vec<Cell>, contrast: f32) -> (Colour, u8) {
    const MARK_ALL: u8 = 0;
    cells.sort_by(|a, b| a.roughness.total_cmp(&b.roughness));
    cells.truncate(FLATTEST_CELLS.min(cells.len().div_ceil(3)));
    let Some(colour) = median_colour(cells.iter().map(|cell| cell.colour)) else { return ([u8::MAX; 3], MARK_ALL) };
    let noise = NOISE_MARGIN * cells[cells.len() / 2].roughness;
    let (least, most) = (CONTRAST_SHARES.0 * contrast, CONTRAST_SHARES.1 * contrast);
    if noise > most {
        return (colour, MARK_ALL);
    }
    (colour, noise.max(least).max(LEAST_THRESHOLD).min(most).ceil() as u8)
}

#[cfg(test)]
mod tests {
    use image::{Rgb, RgbImage};
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    const CENTRE: Point = Point::new(70.0, 50.0);

    /// Noisy ground under uneven light, with `grain` giving the change in colour at each distance from the centre.
    fn scene(noise: f32, grain: impl Fn(f32) -> [f32; 3]) -> Region {
        let mut rng = ChaCha8Rng::seed_from_u64(3);
        let pixels = RgbImage::from_fn(160, 128, |x, y| {
            let ground = 150.0 + x as f32 / 16.0 + rng.random_range(-noise..noise);
            Rgb(grain(CENTRE.distance(Point::new(x as f32 + 0.5, y as f32 + 0.5)))
                .map(|change| (ground + change) as u8))
        });
        Region { pixels, scanned: None }
    }

    #[test]
    fn finds_dark_bright_tinted_and_hollow_grains() {
        for (change, hollow) in [([-90.0; 3], 0.0), ([60.0; 3], 0.0), ([15.0, -15.0, 0.0], 0.0), ([-12.0; 3], 4.5)] {
            let region = scene(1.5, |distance| if (hollow..6.0).contains(&distance) { change } else { [0.0; 3] });
            let screened = Screened::new(&region, 90.0);
            assert_eq!(screened.islands(), [Bounds::square(CENTRE, 12.0)], "{change:?}");
            assert!(screened.is_walled(CENTRE, 12.0));
            assert!(!screened.is_walled(Point::new(80.0, 50.0), 12.0));
        }
    }

    #[test]
    fn passes_everything_where_the_ground_is_as_rough_as_a_grain() {
        let screened = Screened::new(&scene(40.0, |_| [0.0; 3]), 60.0);
        assert!(screened.marked.iter().all(|&mark| mark));
    }

    #[test]
    fn unscanned_area_is_neither_an_island_nor_ground() {
        let mut region = scene(1.5, |distance| [if distance < 40.0 { -150.0 } else { 0.0 }; 3]);
        region.scanned = Some(Point::grid(160, 128).map(|point| CENTRE.distance(point) >= 40.0).collect());
        assert_eq!(Screened::new(&region, 90.0).islands(), []);
    }
}
