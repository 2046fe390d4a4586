//! What SAM is asked, and what it answers.

use super::decoder::MASKS;

#[derive(Clone, Debug, PartialEq)]
pub struct Prompt {
    /// The window's top-left token, as column and row.
    pub window_origin: [u32; 2],
    /// A box is its two corners, top-left first.
    pub points: Vec<Point>,
}

/// A place in the encoded image, in pixels. Whole numbers are pixel centres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub x: f32,
    pub y: f32,
    pub kind: PointKind,
}

/// The numbers are SAM's labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointKind {
    Outside = 0,
    Inside = 1,
    BoxTopLeft = 2,
    BoxBottomRight = 3,
}

/// SAM's four masks for one prompt: its single-mask output, then its three multimask outputs.
#[derive(Clone, Debug, PartialEq)]
pub struct Masks {
    /// Logits across the window, one for each 4 px.
    pub side: usize,
    /// SAM's own estimate of each mask's IoU.
    pub iou: [f32; MASKS],
    pub(super) logits: Vec<f32>,
}

impl Masks {
    /// One mask, row by row. Positive is inside.
    ///
    /// # Panics
    /// If `mask` is over 3.
    pub fn logits(&self, mask: usize) -> &[f32] {
        let area = self.side * self.side;
        &self.logits[mask * area..][..area]
    }
}
