//! Packs small pictures into one for SAM, and asks for the outlines in each.
//!
//! SAM's cost is its encoder's, which grows with the picture's area. A grain needs only a few dozen pixels across,
//! so one pass serves many grains, and the decoder looks at one cell at a time.

use exine_models::{PointKind, Prompt, Sam, SamEmbedding};
use image::{RgbImage, imageops};

use super::trace::trace;
use crate::Error;
use crate::geometry::{Bounds, Outline, Placement, Point};
use crate::walls::Walls;

/// SAM gives one logit for this many pixels each way.
const LOGIT_PX: f32 = 4.0;

/// What SAM is told about a cell, in the cell's pixels.
#[derive(Clone, Copy)]
pub(super) enum Hint {
    /// The object is at this point. SAM answers with three guesses of its extent.
    Point(Point),
    Box(Bounds),
}

/// One of SAM's answers, in the cell's pixels.
pub(crate) struct Guess {
    pub outline: Outline,
    /// SAM's estimate of the mask's IoU, lowered where the mask does not fill its outline.
    pub confidence: f32,
    /// The evidence for a wall along the outline.
    pub wall: f32,
    /// The object runs on beyond the cell.
    pub is_cut: bool,
}

pub(super) struct Mosaic<'a> {
    sam: &'a Sam,
    embedding: SamEmbedding,
    walls: Vec<Walls>,
    cell: u32,
    across: u32,
}

impl<'a> Mosaic<'a> {
    /// The cells are squares of one size, a whole number of SAM's tokens.
    pub fn encode(sam: &'a Sam, cells: &[&RgbImage]) -> Result<Self, Error> {
        let (cell, across) = (cells[0].width(), (cells.len() as f32).sqrt().ceil() as u32);
        let side = (across * cell).next_multiple_of(2 * Sam::TOKEN);
        let mut pixels = RgbImage::from_pixel(side, side, cells[0][(0, 0)]);
        for (nth, picture) in (0..).zip(cells) {
            imageops::replace(&mut pixels, *picture, i64::from(nth % across * cell), i64::from(nth / across * cell));
        }
        Ok(Self {
            sam,
            embedding: sam.encode(&pixels)?,
            walls: cells.iter().map(|cell| Walls::of(cell)).collect(),
            cell,
            across,
        })
    }

    /// The guesses for each hint, given with the index of its cell. The hints are all of one kind.
    pub fn ask(&self, hints: &[(usize, Hint)]) -> Result<Vec<Vec<Guess>>, Error> {
        let window = self.cell / Sam::TOKEN;
        let prompts: Vec<_> = hints.iter().map(|&(cell, hint)| self.prompt(cell as u32, hint)).collect();
        let logits = Placement { origin: Point::default(), step: LOGIT_PX };
        let whole = Bounds::of_size(self.cell as f32, self.cell as f32);
        let answers = self.sam.decode(&self.embedding, window, &prompts)?.into_iter().zip(hints);
        let guesses = answers.map(|(masks, (cell, hint))| {
            let (seed, outputs) = match *hint {
                Hint::Point(point) => (point, 1..4),
                Hint::Box(bounds) => (bounds.centre(), 0..1),
            };
            let guess = |output: usize| {
                let traced = trace(masks.logits(output), masks.side, logits.to_picture(seed))?;
                let outline = traced.outline.to_frame(logits);
                let is_cut = !whole.grown(-LOGIT_PX / 2.0).encloses(outline.bounds());
                Some(Guess {
                    wall: self.walls[*cell].along(&outline),
                    outline,
                    confidence: masks.iou[output] * traced.fill,
                    is_cut,
                })
            };
            outputs.filter_map(guess).collect()
        });
        Ok(guesses.collect())
    }

    fn prompt(&self, cell: u32, hint: Hint) -> Prompt {
        let [left, top] = [cell % self.across, cell / self.across].map(|place| place * self.cell);
        // SAM counts from pixel centres.
        let point =
            |x: f32, y: f32, kind| exine_models::Point { x: left as f32 + x - 0.5, y: top as f32 + y - 0.5, kind };
        let points = match hint {
            Hint::Point(at) => vec![point(at.x, at.y, PointKind::Inside)],
            Hint::Box(b) => {
                vec![point(b.x0, b.y0, PointKind::BoxTopLeft), point(b.x1, b.y1, PointKind::BoxBottomRight)]
            }
        };
        Prompt { window_origin: [left / Sam::TOKEN, top / Sam::TOKEN], points }
    }
}
