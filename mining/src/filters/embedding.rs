//! Attention re-embedding: each outlined object is cropped, centred and embedded on its own.

use exine_models::{Dino, Tokens};
use image::RgbImage;

use crate::Error;
use crate::geometry::{Bounds, Outline, Placement, Point};
use crate::vector::{dot, unit, weighted_sum};

pub(crate) const CROP_PX: u32 = 6 * Dino::PATCH;
const CROP_SPAN: f32 = 1.25;
/// Early blocks describe colour and texture, and late ones form. Together they tell grains from debris better than
/// any one of them.
const DEPTHS: usize = Dino::TAPS.len();
pub const EMBEDDING_WIDTH: usize = DEPTHS * Tokens::WIDTH;
/// How the embeddings that mining hands on are made. It changes whenever they do.
pub const EMBEDDING_RECIPE: &str = "84px-span1.25-blocks4+8+12-outline-mean";

/// The square that is embedded for an outline.
pub fn crop_area(outline: &Outline) -> Bounds {
    let bounds = outline.bounds();
    Bounds::square(bounds.centre(), CROP_SPAN * bounds.longer_side())
}

/// The tokens of one crop that lie on its object.
pub(crate) struct Foreground {
    by_depth: [Tokens; DEPTHS],
    /// Token indices, with the share of each that the outline covers.
    covered: Vec<(usize, f32)>,
}

impl Foreground {
    /// Each outline is in its crop's pixels.
    pub fn of(crops: Vec<(RgbImage, Outline)>, dino: &Dino) -> Result<Vec<Self>, Error> {
        let (pictures, outlines): (Vec<_>, Vec<_>) = crops.into_iter().unzip();
        let objects = dino.embed(&pictures)?.into_iter().zip(&outlines);
        Ok(objects.map(|(by_depth, outline)| Self { by_depth, covered: coverage(outline, CROP_PX) }).collect())
    }

    /// A unit vector: the mean token within the outline, at each depth.
    pub fn mean(&self) -> Vec<f32> {
        let mean = |depth| unit(weighted_sum(self.tokens(depth).map(|(token, share)| (share, token))));
        unit((0..DEPTHS).flat_map(mean).collect())
    }

    fn tokens(&self, depth: usize) -> impl Iterator<Item = (&[f32], f32)> {
        let patches = self.by_depth[depth].patches();
        self.covered.iter().map(move |&(at, share)| (&patches[at * Tokens::WIDTH..][..Tokens::WIDTH], share))
    }
}

/// The exemplars' own foreground tokens at each depth, which attend to a candidate's.
pub(crate) struct Attention {
    queries: Vec<Vec<Vec<f32>>>,
}

impl Attention {
    pub fn new<'a>(exemplars: impl Iterator<Item = &'a Foreground> + Clone) -> Self {
        let queries = |depth| {
            let tokens = exemplars.clone().flat_map(|exemplar| exemplar.tokens(depth));
            tokens.filter(|(_, share)| *share >= 0.5).map(|(token, _)| unit(token.to_vec())).collect()
        };
        Self { queries: (0..DEPTHS).map(queries).collect() }
    }

    /// A unit vector in which the parts that resemble the exemplar count most, and dirt on a grain counts less.
    pub fn embed(&self, object: &Foreground) -> Vec<f32> {
        let scale = (Tokens::WIDTH as f32).sqrt();
        let pooled = self.queries.iter().enumerate().flat_map(|(depth, queries)| {
            let mut attention = vec![0.0; object.covered.len()];
            for query in queries {
                let pull: Vec<f32> =
                    object.tokens(depth).map(|(key, share)| share * (dot(key, query) / scale).exp()).collect();
                let total: f32 = pull.iter().sum();
                attention.iter_mut().zip(pull).for_each(|(attention, pull)| *attention += pull / total);
            }
            unit(weighted_sum(attention.into_iter().zip(object.tokens(depth).map(|(token, _)| token))))
        });
        unit(pooled.collect())
    }
}

/// The tokens that an outline covers, with the share of each.
pub(crate) fn coverage(outline: &Outline, side: u32) -> Vec<(usize, f32)> {
    const SAMPLES: usize = 3;
    let across = (side / Dino::PATCH) as usize;
    let share = |token: Point| {
        let area =
            Bounds::square(Point::new(token.x * Dino::PATCH as f32, token.y * Dino::PATCH as f32), Dino::PATCH as f32);
        let samples = Point::grid(SAMPLES, SAMPLES).map(|at| Placement::showing(area, SAMPLES as u32).to_frame(at));
        let inside = samples.filter(|&sample| outline.contains(sample)).count();
        // The token at the centre always counts, so that the thinnest sliver has an embedding.
        (inside + usize::from(area.contains(outline.centre()))).min(SAMPLES * SAMPLES) as f32
            / (SAMPLES * SAMPLES) as f32
    };
    Point::grid(across, across).map(share).enumerate().filter(|(_, share)| *share > 0.0).collect()
}
