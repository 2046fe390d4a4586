//! Covering islands with square windows of tokens, so that the network sees nothing else.

use crate::geometry::{Bounds, Placement, Point};

/// An island up to this many tokens across gets one window, centred on it.
const LARGEST_WHOLE: u32 = 8;
/// A larger island is tiled. A tile's outermost tokens are context only, since they see half a grain.
const TILE_TOKENS: u32 = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Window {
    pub area: Bounds,
    pub tokens: u32,
    /// The part whose tokens may become peaks.
    pub core: Bounds,
    /// The island, where the window holds all of it.
    pub island: Option<Bounds>,
}

impl Window {
    /// The smallest part that shows every occupied token of the core with its neighbours, and what `occupant` said of
    /// each of that part's tokens. `None` if there are none.
    pub fn trimmed<T: Copy>(self, occupant: impl Fn(Point) -> Option<T>) -> Option<(Self, Vec<Option<T>>)> {
        let (grid, side) = (Placement::showing(self.area, self.tokens), self.tokens as usize);
        let in_core = Point::grid(side, side).filter(|&cell| self.core.contains(grid.to_frame(cell)));
        let occupied: Vec<_> = in_core.filter_map(|cell| Some((cell, occupant(grid.to_frame(cell))?))).collect();
        let needed =
            occupied.iter().map(|(cell, _)| *cell).fold(Bounds::at(occupied.first()?.0), Bounds::including).grown(1.5);
        let tokens = needed.longer_side().min(self.tokens as f32);
        let start = |middle: f32| (middle - tokens / 2.0).floor().clamp(0.0, self.tokens as f32 - tokens);
        let (x0, y0) = (start(needed.centre().x), start(needed.centre().y));
        let cells = Point::grid(tokens as usize, tokens as usize);
        let at = |cell: Point| occupied.iter().find(|(place, _)| *place == Point::new(x0 + cell.x, y0 + cell.y));
        let occupants = cells.map(|cell| at(cell).map(|(_, occupant)| *occupant)).collect();
        let area = grid.bounds_to_frame(Bounds { x0, y0, x1: x0 + tokens, y1: y0 + tokens });
        Some((Self { area, tokens: tokens as u32, ..self }, occupants))
    }
}

/// The windows of `island` that belong to the block `owned`. `pitch` is a token's side in the same pixels.
pub(super) fn cover(island: Bounds, owned: Bounds, pitch: f32) -> Vec<Window> {
    // Two blocks see an island on their seam slightly differently. With slack both may take it, but never neither.
    let owned = owned.grown(pitch / 2.0);
    let tokens = ((island.longer_side() / pitch + 0.2).ceil() as u32).max(3);
    if tokens <= LARGEST_WHOLE {
        let area = Bounds::square(island.centre(), tokens as f32 * pitch);
        let core = island.intersection(owned);
        return core.map(|core| Window { area, tokens, core, island: Some(island) }).into_iter().collect();
    }
    let Some(part) = island.intersection(owned) else { return Vec::new() };
    let stride = (TILE_TOKENS - 2) as f32 * pitch;
    let (columns, rows) = ((part.width() / stride).ceil() as usize, (part.height() / stride).ceil() as usize);
    Point::grid(columns, rows)
        .filter_map(|tile| {
            let core = Bounds::square(Point::new(part.x0 + tile.x * stride, part.y0 + tile.y * stride), stride);
            Some(Window { area: core.grown(pitch), tokens: TILE_TOKENS, core: core.intersection(part)?, island: None })
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn every_point_of_an_island_is_in_a_window_of_some_block() {
        let mut rng = ChaCha8Rng::seed_from_u64(4);
        let blocks = [Bounds::of_size(500.0, 1000.0), Bounds { x0: 500.0, y0: 0.0, x1: 1000.0, y1: 1000.0 }];
        for _ in 0..500 {
            let (x0, y0) = (rng.random_range(300.0..600.0), rng.random_range(0.0..600.0));
            let island =
                Bounds { x0, y0, x1: x0 + rng.random_range(5.0..300.0), y1: y0 + rng.random_range(5.0..300.0) };
            let windows: Vec<_> = blocks.iter().flat_map(|&block| cover(island, block, 14.0)).collect();
            let point = Point::new(rng.random_range(island.x0..island.x1), rng.random_range(island.y0..island.y1));
            assert!(windows.iter().any(|w| w.core.contains(point) && w.area.encloses(w.core)), "{island:?} {point:?}");
        }
    }
}
