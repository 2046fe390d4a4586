//! A grid that finds what lies near a point in constant time, however large the slide.

use std::collections::HashMap;

use super::Point;

pub(crate) struct Neighbours<T> {
    reach: f32,
    cells: HashMap<(usize, i32, i32), Vec<T>>,
}

impl<T> Neighbours<T> {
    pub fn new(reach: f32) -> Self {
        Self { reach, cells: HashMap::new() }
    }

    pub fn insert(&mut self, frame: usize, point: Point, item: T) {
        let (x, y) = self.cell(point);
        self.cells.entry((frame, x, y)).or_default().push(item);
    }

    /// Every item within the grid's reach of `point`, and some further away, in a repeatable order.
    pub fn near(&self, frame: usize, point: Point) -> impl Iterator<Item = &T> {
        let (x, y) = self.cell(point);
        (y - 1..=y + 1)
            .flat_map(move |y| (x - 1..=x + 1).map(move |x| (frame, x, y)))
            .filter_map(|cell| self.cells.get(&cell))
            .flatten()
    }

    fn cell(&self, point: Point) -> (i32, i32) {
        ((point.x / self.reach).floor() as i32, (point.y / self.reach).floor() as i32)
    }
}
