//! Cutting small pictures from a slide for the networks.

use exine_hw::{Area, Slide};
use image::{Rgb, RgbImage};

use crate::Error;
use crate::geometry::{Bounds, Outline, Placement, Point};

pub(crate) type Colour = [u8; 3];

pub(crate) struct Picture {
    pub pixels: RgbImage,
    pub placement: Placement,
    scanned: Option<Vec<bool>>,
}

impl Picture {
    /// The square `area` at `side` pixels. What was never scanned is painted as `ground`, so it reads as empty glass.
    pub fn cut(slide: &dyn Slide, area: Bounds, side: u32, ground: Colour) -> Result<Self, Error> {
        let mut region = slide.read(area.into(), side, side)?;
        for (pixel, _) in
            region.pixels.pixels_mut().zip(region.scanned.iter().flatten()).filter(|(_, scanned)| !**scanned)
        {
            *pixel = Rgb(ground);
        }
        Ok(Self { pixels: region.pixels, placement: Placement::showing(area, side), scanned: region.scanned })
    }

    /// Whether the edge of what was scanned cuts the object, whose outline is in the frame's pixels.
    pub fn cuts(&self, outline: &Outline) -> bool {
        /// SAM rounds off the corners of a cut grain, and stops this share of the radius short of the cut.
        const SLACK: f32 = 0.08;
        let centre = outline.centre();
        let beyond = |at: Point| Point::new(at.x + SLACK * (at.x - centre.x), at.y + SLACK * (at.y - centre.y));
        outline.vertices().any(|vertex| self.is_unscanned(beyond(vertex)))
    }

    fn is_unscanned(&self, point: Point) -> bool {
        let (Point { x, y }, side) = (self.placement.to_picture(point), self.pixels.width() as usize);
        let cell = |position: f32| (position as usize).min(side - 1);
        self.scanned.as_ref().is_some_and(|scanned| !scanned[cell(y) * side + cell(x)])
    }
}

impl From<Bounds> for Area {
    fn from(bounds: Bounds) -> Self {
        let [x, y, width, height] = [bounds.x0, bounds.y0, bounds.width(), bounds.height()].map(f64::from);
        Self { x, y, width, height }
    }
}

/// The largest difference in any channel: a grain may be darker or brighter than its ground, or only another hue.
pub(crate) fn difference(a: Colour, b: Colour) -> u8 {
    a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2]))
}

pub(crate) fn median_colour(colours: impl IntoIterator<Item = Colour>) -> Option<Colour> {
    let mut colours: Vec<Colour> = colours.into_iter().collect();
    let middle = colours.len().checked_sub(1)? / 2;
    Some([0, 1, 2].map(|channel| colours.select_nth_unstable_by_key(middle, |colour| colour[channel]).1[channel]))
}
