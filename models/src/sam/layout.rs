//! The order in which SAM's tokens are kept.
//!
//! An image is cut into 32 px cells, row by row, and within a cell tokens follow the Z-order curve at every scale.
//! Any aligned square of tokens is then a contiguous run. The windows of Hiera's first two stages, 2 x 2 pooling and
//! 2 x 2 upscaling all become reshapes, which move no data.

use crate::network::Input;

/// The side of a cell, in pixels.
pub const CELL: usize = 32;

/// The place of (`x`, `y`) in a grid `width` tokens wide, whose cells are `cell` tokens across.
pub fn place(x: usize, y: usize, width: usize, cell: usize) -> usize {
    let interleaved = |bit| (x >> bit & 1) << (2 * bit) | (y >> bit & 1) << (2 * bit + 1);
    (y / cell * (width / cell) + x / cell) * cell * cell + (0..cell.ilog2()).map(interleaved).sum::<usize>()
}

/// For each place in one row of cells, the row-major index of its token.
pub fn strip_order(width: usize, cell: usize) -> Input {
    let mut order = vec![0; width * cell];
    for index in 0..order.len() {
        order[place(index % width, index / width, width, cell)] = index as i64;
    }
    Input::Indices(vec![order.len()], order)
}

/// Cuts a square grid into windows of `window` tokens across.
///
/// The first tensor, `[windows, window²]`, lists each window's tokens, with `width²` standing for padding. The second
/// says where each token is in the first.
pub fn windows(width: usize, cell: usize, window: usize) -> [Input; 2] {
    let (across, area, padding) = (width.div_ceil(window), window * window, width * width);
    let mut members = vec![padding as i64; across * across * area];
    let mut slots = vec![0; width * width];
    for (x, y) in (0..width * width).map(|index| (index % width, index / width)) {
        let slot = (y / window * across + x / window) * area + y % window * window + x % window;
        let token = place(x, y, width, cell);
        members[slot] = token as i64;
        slots[token] = slot as i64;
    }
    [Input::Indices(vec![across * across, area], members), Input::Indices(vec![slots.len()], slots)]
}
