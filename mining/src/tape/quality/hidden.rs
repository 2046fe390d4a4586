//! Finds the tape that cannot be seen: under large bubbles, and under anything opaque.

use std::f64::consts::PI;
use std::ops::RangeInclusive;

use super::Fault;
use crate::tape::census::Census;
use crate::tape::grid::{At, Grid, Touch, extent};

/// The area within a bubble's rim, from about 0.35 mm across. Smaller ones are debris, and hide as little as other
/// debris does. A larger enclosure is a coverslip, or a ring drawn round the tape.
const BUBBLE_MM2: RangeInclusive<f64> = 0.04..=80.0;
/// An ellipse has 1 and half a disc 0.96. The ragged gaps between chains of grains or debris have less.
const LEAST_COMPACTNESS: f64 = 0.93;
const MOST_ELONGATION: usize = 3;
/// How far the rim is followed outwards, so that a line which touches it is not taken along.
const RIM_MM: f64 = 0.25;
/// Twice the area of the largest grains, which may be stained nearly black.
const LEAST_OPAQUE_MM2: f64 = 0.04;

/// For each cell.
pub(super) fn hidden(census: &Census) -> Grid<Option<Fault>> {
    let Census { lattice, cells } = census;
    let mut faults = cells.map(|_, _| None);
    let mut rim = enclosed(census);
    rim.iter().for_each(|&at| faults[at] = Some(Fault::Bubble));
    for _ in 0..lattice.cells_in(RIM_MM) {
        let solid = rim.iter().flat_map(|&at| cells.around(at)).filter(|&near| cells[near].is_solid());
        rim = solid.filter(|&near| faults[near].replace(Fault::Bubble).is_none()).collect();
    }
    cells.map(|at, cell| cell.is_opaque && faults[at].is_none()).for_each_group(Touch::Sides, |group| {
        if group.len() as f64 * lattice.cell_mm().powi(2) >= LEAST_OPAQUE_MM2 {
            // The cells around it are partly covered.
            group
                .iter()
                .flat_map(|&at| cells.around(at))
                .for_each(|near| _ = faults[near].get_or_insert(Fault::Obscured));
        }
    });
    faults
}

/// The cells within a rim that closes on itself, or on the image's edge.
fn enclosed(census: &Census) -> Vec<At> {
    let Census { lattice, cells } = census;
    let open = cells.map(|_, cell| !cell.is_solid());
    let all_open = open.values.iter().filter(|&&open| open).count();
    let mut inside = Vec::new();
    open.for_each_group(Touch::Sides, |group| {
        let (width, height) = extent(group);
        let is_round =
            compactness(group) >= LEAST_COMPACTNESS && width.max(height) <= MOST_ELONGATION * width.min(height);
        let is_most_of_the_image = width == cells.columns || height == cells.rows || 2 * group.len() > all_open;
        if is_round && !is_most_of_the_image && BUBBLE_MM2.contains(&(group.len() as f64 * lattice.cell_mm().powi(2))) {
            inside.extend(group);
        }
    });
    inside
}

/// A group's area over that of the ellipse with the same second moments.
fn compactness(group: &[At]) -> f64 {
    let mean = |of: &dyn Fn(f64, f64) -> f64| {
        group.iter().map(|&(x, y)| of(x as f64, y as f64)).sum::<f64>() / group.len() as f64
    };
    let (cx, cy) = (mean(&|x, _| x), mean(&|_, y| y));
    // A cell's own variance is a twelfth.
    let (xx, yy) = (mean(&|x, _| (x - cx).powi(2)) + 1.0 / 12.0, mean(&|_, y| (y - cy).powi(2)) + 1.0 / 12.0);
    let xy = mean(&|x, y| (x - cx) * (y - cy));
    group.len() as f64 / (4.0 * PI * (xx * yy - xy * xy).sqrt())
}
