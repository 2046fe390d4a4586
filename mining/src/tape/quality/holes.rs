//! Finds what the scanner left out, and tells patches that it skipped from sweeps and crops.

use std::collections::HashMap;

use crate::tape::EarlyEnd;
use crate::tape::axes::{Axes, Span};
use crate::tape::census::Census;
use crate::tape::deposit::Deposit;
use crate::tape::grid::{At, Grid};
use crate::vector::quantile;

/// Some scanners paint what they skip in pure white. It can be told from tape whose ground is darker than the second.
const PAINTED_GREY: (u8, f32) = (254, 248.0);
/// The corners of three separate holes. One or two are more likely a lost tile than a scanner's choice.
const SCATTERED_CORNERS: usize = 12;

/// For each cell, whether none of it was scanned.
pub(super) fn unscanned(census: &Census, deposit: &Deposit) -> Grid<bool> {
    let Census { lattice, cells } = census;
    let is_white = cells.map(|at, cell| cell.greys[1] >= PAINTED_GREY.0 && deposit.contains(lattice.centre(at)));
    let speckled = cells.places().filter(|&at| cells[at].specks > 0 && deposit.contains(lattice.centre(at)));
    let can_tell = quantile(speckled.map(|at| cells[at].ground()), 0.9).is_some_and(|ground| ground < PAINTED_GREY.1);
    // The cells beside a painted one are partly paint too.
    cells.map(|at, cell| cell.scanned == 0.0 || can_tell && cells.around(at).any(|near| is_white[near]))
}

/// A hole has scanned deposit on all four sides. The gaps between sweeps or between rows of fields run right through,
/// along the image's axes or the tape's, and a crop lies outside.
pub(super) fn are_scattered(unscanned: &Grid<bool>, census: &Census, deposit: &Deposit) -> bool {
    let Census { lattice, cells } = census;
    let is_scanned = unscanned.map(|at, unscanned| !unscanned && cells[at].scanned >= 0.5);
    let on_deposit = cells.places().filter(|&at| deposit.contains(lattice.centre(at)));
    let (scanned, mut holes): (Vec<At>, Vec<At>) = on_deposit.partition(|&at| is_scanned[at]);
    for axes in [Axes::new(EarlyEnd::Left, 0.0), deposit.axes] {
        for turned in [false, true] {
            // A line of cells, and the position on it.
            let on_line = |at: At| {
                let (along, across) = (axes.along(lattice.centre(at)), axes.across(lattice.centre(at)));
                let (line, position) = if turned { (along, across) } else { (across, along) };
                ((line / lattice.cell_mm()).floor() as i64, position)
            };
            let mut reaches: HashMap<i64, Span> = HashMap::new();
            for (line, position) in scanned.iter().filter(|_| !holes.is_empty()).map(|&at| on_line(at)) {
                let reach = reaches.entry(line).or_insert(Span { from: position, to: position });
                *reach = Span::covering([reach.from, reach.to, position]);
            }
            // The lines beside it too, so that the ragged border of a slanting sweep makes no holes.
            holes.retain(|&at| {
                let (line, position) = on_line(at);
                (line - 1..=line + 1).all(|line| reaches.get(&line).is_some_and(|reach| reach.contains(position)))
            });
        }
    }

    let mut is_hole = cells.map(|_, _| false);
    holes.into_iter().for_each(|at| is_hole[at] = true);
    let is_corner = |&(x, y): &At| {
        let square = [(x - 1, y - 1), (x, y - 1), (x - 1, y), (x, y)];
        let count = |grid: &Grid<bool>| square.iter().filter(|&&at| grid[at]).count();
        count(&is_hole) % 2 == 1 && count(&is_hole) + count(&is_scanned) == square.len()
    };
    cells.places().filter(|&(x, y)| x > 0 && y > 0).filter(is_corner).count() >= SCATTERED_CORNERS
}
