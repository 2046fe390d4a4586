//! Finds the patches that are out of focus, from the width of their particles' edges.
//!
//! A measure of how much detail a patch has would take clean tape for blurred. An edge's width does not depend on how
//! many there are, and a patch with too few to judge goes with its neighbours.

use exine_hw::{Area, Microns, Slide};
use rayon::prelude::*;

use crate::geometry::Point;
use crate::tape::Error;
use crate::tape::census::{Census, step_for};
use crate::tape::deposit::Deposit;
use crate::tape::grid::{At, Grid};
use crate::tape::specks::greys;
use crate::vector::quantile;

/// About a camera's field, which is what a scanner focuses at once.
const PATCH_MM: f64 = 0.5;
/// Fine enough to show the blur that wipes out a grain's pores and wall.
const DETAIL_PIXEL: Microns = Microns(1.0);
const WINDOW_PX: u32 = 24;
/// The edges measured in a patch, at least and at most.
const EDGES: (usize, usize) = (3, 6);
/// A perfect edge measures 2 px, and one under a Gaussian blur 2.5 standard deviations. A patch is blurred if its edges
/// are this many times as wide as those of the slide's better patches.
const SOFTER: f32 = 1.8;
/// In pixels of 1 µm. Below the first a patch is usable however sharp the rest are. Above the second it is not, even
/// if the whole slide is alike: a blur of 3 µm is a quarter of the smallest grain.
const WIDTH_PX: (f32, f32) = (4.5, 7.5);

/// For each cell.
pub(super) fn blurred(slide: &dyn Slide, census: &Census, deposit: &Deposit) -> Result<Grid<bool>, Error> {
    let side = census.lattice.cells_in(PATCH_MM);
    let step = step_for(slide.info(), census.lattice.um_per_px, DETAIL_PIXEL);
    let patches = census.cells.tiles(side, |patch| patch);
    let measure = |&patch: &At| patch_width(slide, step, clearest_edges(census, deposit, patch, side));
    let values = patches.values.par_iter().map(measure).collect::<Result<_, Error>>()?;
    let widths = Grid { columns: patches.columns, rows: patches.rows, values };

    let usual = quantile(widths.values.iter().flatten().copied(), 0.25).unwrap_or(0.0);
    let widest = (SOFTER * usual).clamp(WIDTH_PX.0, WIDTH_PX.1);
    let verdicts = widths.map(|_, width| width.map(|width| width > widest));
    let votes = |at: At, verdict: bool| verdicts.around(at).filter(|&near| verdicts[near] == Some(verdict)).count();
    // One soft patch among sharp ones holds a few pale particles, or some that lie deep in the adhesive.
    let is_soft = verdicts.map(|at, verdict| match verdict {
        Some(is_soft) => *is_soft && (votes(at, true) >= 3 || votes(at, false) == 0),
        None => votes(at, true) > votes(at, false).max(1),
    });
    // A patch that is half blurred passes by its sharp half, so the neighbours go too.
    let left_out = is_soft.map(|at, _| is_soft.around(at).any(|near| is_soft[near]));
    Ok(census.cells.map(|(column, row), _| left_out[(column / side, row / side)]))
}

/// In full-resolution pixels, the clearest first.
fn clearest_edges(census: &Census, deposit: &Deposit, patch: At, side: usize) -> Vec<Point> {
    let Census { lattice, cells } = census;
    let usable = cells.tile(patch, side).filter(|&at| !cells[at].is_solid() && deposit.contains(lattice.centre(at)));
    let mut edges: Vec<_> = usable.filter_map(|at| Some((at, cells[at].clearest_edge?))).collect();
    edges.sort_by_key(|(_, edge)| std::cmp::Reverse(edge.contrast));
    edges.into_iter().take(EDGES.1).map(|(at, edge)| lattice.pixel_in(at, edge.pixel)).collect()
}

/// The width of the second sharpest edge. Particles lie at several depths, and the sharpest may be a flaw of the camera.
fn patch_width(slide: &dyn Slide, step: f64, edges: Vec<Point>) -> Result<Option<f32>, Error> {
    if edges.len() < EDGES.0 {
        return Ok(None);
    }
    let mut widths = Vec::new();
    for edge in edges {
        let start = |centre: f32| ((f64::from(centre) / step).round() - f64::from(WINDOW_PX / 2)) * step;
        let side = f64::from(WINDOW_PX) * step;
        let window =
            slide.read(Area { x: start(edge.x), y: start(edge.y), width: side, height: side }, WINDOW_PX, WINDOW_PX)?;
        if window.scanned.is_none() {
            widths.extend(edge_width(&greys(&window)));
        }
    }
    widths.sort_by(f32::total_cmp);
    Ok((widths.len() >= EDGES.0).then(|| widths[1]))
}

/// In pixels: the window's range of greys over its steepest slope, by Sobel's operator, which noise moves little.
fn edge_width(greys: &Grid<u8>) -> Option<f32> {
    let mut steepest = 0;
    for (x, y) in greys.places().filter(|&(x, y)| x + 2 < greys.columns && y + 2 < greys.rows) {
        let at = |dx: usize, dy: usize| i32::from(greys[(x + dx, y + dy)]);
        let across = at(2, 0) + 2 * at(2, 1) + at(2, 2) - at(0, 0) - 2 * at(0, 1) - at(0, 2);
        let down = at(0, 2) + 2 * at(1, 2) + at(2, 2) - at(0, 0) - 2 * at(1, 0) - at(2, 0);
        steepest = steepest.max(across * across + down * down);
    }
    let range = greys.values.iter().max()? - greys.values.iter().min()?;
    (steepest > 0).then(|| f32::from(range) / ((steepest as f32).sqrt() / 8.0))
}
