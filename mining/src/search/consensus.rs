//! The query views, and the consensus among them that a token lies on a grain.

use exine_models::{Dino, Tokens};
use image::{RgbImage, imageops};

use super::glance::{Glance, glance};
use super::{GRAIN_PX, TOKEN_GRID, TOKENS_ACROSS};
use crate::Error;
use crate::exemplar::{Exemplar, Look, View, Views};
use crate::geometry::Point;
use crate::picture::Colour;
use crate::vector::{dot, maximum, mean_direction, quantile, unit, weighted_sum};

const VIEWS_A_LOOK: usize = 12;
/// The windows that views are drawn in, in tokens: those that grains are most often searched in.
const VIEW_WINDOWS: [u32; 3] = [3, 4, 6];

#[derive(Default)]
pub(crate) struct Consensus {
    /// For each look of each exemplar, a query for each view.
    queries: Vec<Vec<Vec<f32>>>,
    /// What each view would be described as, were it a peak.
    descriptions: Vec<Vec<f32>>,
    glances: Vec<Glance>,
}

impl Consensus {
    pub fn new(exemplars: &[Exemplar], diameter: f32, dino: &Dino) -> Result<Self, Error> {
        let embed = |pixels: RgbImage| Ok::<_, Error>(unit_tokens(&dino.embed_early(&[pixels])?[0]));
        let mut consensus = Self::default();
        for exemplar in exemplars {
            let mut views = Views::new(exemplar, 1);
            let ground = mean_direction(embed(views.bare_ground(4 * Dino::PATCH))?.iter().map(Vec::as_slice));
            for look in Look::ALL {
                let mut queries = Vec::new();
                for window in VIEW_WINDOWS.into_iter().cycle().take(VIEWS_A_LOOK) {
                    let view = shifted_view(&mut views, window, exemplar.diameter() / diameter, look);
                    consensus.glances.extend(glances(&view, &mut views, exemplar.ground()));
                    let (tokens, side) = (embed(view.pixels)?, window as usize);
                    let middle = describe(&tokens, side, TOKEN_GRID.to_picture(view.outline.centre()));
                    let is_rim = |(cell, _): &(Point, _)| view.outline.reach_of(TOKEN_GRID.to_frame(*cell)) > 0.75;
                    let rim = mean_direction(
                        Point::grid(side, side).zip(&tokens).filter(is_rim).map(|(_, token)| &token[..]),
                    );
                    // Less the rim as well as the ground, so that a clump has a peak for each grain in it.
                    queries.push(weighted_sum([(1.0, &middle[..]), (-0.5, &ground[..]), (-0.5, &rim[..])]));
                    consensus.descriptions.push(middle);
                }
                consensus.queries.push(queries);
            }
        }
        Ok(consensus)
    }

    /// The median over the views of a look, for the look that fits best.
    pub fn score(&self, token: &[f32]) -> f32 {
        maximum(self.queries.iter().filter_map(|look| quantile(look.iter().map(|query| dot(query, token)), 0.5)))
    }

    pub fn glances(&self) -> impl Iterator<Item = Glance> {
        self.glances.iter().copied()
    }

    pub fn descriptions(&self) -> impl Iterator<Item = &[f32]> {
        self.descriptions.iter().map(Vec::as_slice)
    }
}

/// A grain falls anywhere on the token grid, and a pale one is often shrunken too.
fn shifted_view(views: &mut Views, window: u32, size: f32, look: Look) -> View {
    let side = window * Dino::PATCH;
    let room = Dino::PATCH as f32 * if window > 3 { 0.5 } else { 0.15 };
    let centre = Point::new(side as f32 / 2.0 + views.jitter(room), side as f32 / 2.0 + views.jitter(room));
    let size = size * if look == Look::Same { 1.0 + views.jitter(0.15) } else { 0.85 + views.jitter(0.25) };
    let pose = views.pose(centre, size * GRAIN_PX);
    views.draw(side, pose, look)
}

/// How the screen would see a view, from a few places near the grain's middle.
fn glances(view: &View, views: &mut Views, ground: Colour) -> [Glance; 4] {
    const TOKEN_PX: u32 = 5;
    let side = view.pixels.width() / Dino::PATCH * TOKEN_PX;
    let (coarse, middle) =
        (imageops::thumbnail(&view.pixels, side, side), TOKEN_GRID.to_picture(view.outline.centre()));
    std::array::from_fn(|_| {
        let [x, y] = [middle.x, middle.y].map(|tokens| tokens * TOKEN_PX as f32 + views.jitter(2.0));
        glance(&coarse, Point::new(x, y), TOKENS_ACROSS * TOKEN_PX as f32, ground)
    })
}

pub(super) fn unit_tokens(tokens: &Tokens) -> Vec<Vec<f32>> {
    tokens.patches().chunks(tokens.cls().len()).map(|token| unit(token.to_vec())).collect()
}

/// The tokens around `centre` in a square window, pooled into one unit vector.
pub(super) fn describe(tokens: &[Vec<f32>], side: usize, centre: Point) -> Vec<f32> {
    const REACH_TOKENS: f32 = 1.2;
    let weights = Point::grid(side, side).map(|cell| REACH_TOKENS - cell.distance(centre));
    unit(weighted_sum(weights.zip(tokens.iter().map(Vec::as_slice)).filter(|(weight, _)| *weight > 0.0)))
}
