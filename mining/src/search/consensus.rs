//! The query views, and the consensus among them that a token lies on a grain.

use exine_models::{Dino, Tokens};
use image::RgbImage;

use super::glance::{Glance, glance};
use super::{PATCH_PX, tokens_across};
use crate::Error;
use crate::exemplar::{Exemplar, Look, View, Views};
use crate::geometry::Point;
use crate::vector::{dot, maximum, mean_direction, quantile, unit, weighted_sum};

const VIEWS_A_LOOK: usize = 12;
/// The windows that views are drawn in, in tokens: those that grains are most often searched in.
const VIEW_WINDOWS: [u32; 3] = [3, 4, 6];

/// The views of one exemplar in one look.
struct Group {
    /// Each view's middle tokens less its ground, so that the map peaks on a grain's middle.
    queries: Vec<Vec<f32>>,
}

pub(crate) struct Consensus {
    groups: Vec<Group>,
    /// What each view would be described as, were it a peak.
    descriptions: Vec<Vec<f32>>,
    glances: Vec<Glance>,
}

impl Consensus {
    pub fn new(exemplars: &[Exemplar], diameter: f32, dino: &Dino) -> Result<Self, Error> {
        let (mut groups, mut descriptions) = (Vec::new(), Vec::new());
        let mut glances = Vec::new();
        for exemplar in exemplars {
            let mut views = Views::new(exemplar, 1);
            let embed = |pixels: RgbImage| Ok::<_, Error>(dino.embed_early(&[pixels])?.remove(0));
            let ground =
                mean_direction(unit_tokens(&embed(views.bare_ground(4 * PATCH_PX))?).iter().map(Vec::as_slice));
            for look in Look::ALL {
                let mut queries = Vec::new();
                for window in VIEW_WINDOWS.into_iter().cycle().take(VIEWS_A_LOOK) {
                    let View { pixels, outline } =
                        shifted_view(&mut views, window, exemplar.diameter() / diameter, look);
                    let coarse = image::imageops::thumbnail(&pixels, window * 5, window * 5);
                    for _ in 0..4 {
                        let at = Point::new(
                            outline.centre().x * 5.0 / 14.0 + views.jitter(2.0),
                            outline.centre().y * 5.0 / 14.0 + views.jitter(2.0),
                        );
                        glances.push(glance(&coarse, at, 5.0 * tokens_across(), exemplar.ground()));
                    }
                    let tokens = unit_tokens(&embed(pixels)?);
                    let centre = outline.centre();
                    let centre = Point::new(centre.x / PATCH_PX as f32, centre.y / PATCH_PX as f32);
                    let middle = describe(&tokens, window as usize, centre);
                    let cells = Point::grid(window as usize, window as usize);
                    let rim = cells.zip(&tokens).filter(|(cell, _)| {
                        outline.reach_of(Point::new(cell.x * PATCH_PX as f32, cell.y * PATCH_PX as f32)) > 0.75
                    });
                    let rim = mean_direction(rim.map(|(_, token)| token.as_slice()));
                    let r = crate::knob("RIM", 0.5);
                    queries.push(weighted_sum([(1.0, &middle[..]), (r - 1.0, &ground[..]), (-r, &rim[..])]));
                    descriptions.push(middle);
                }
                groups.push(Group { queries });
            }
        }
        Ok(Self { groups, descriptions, glances })
    }

    /// The median over the views of a look, for the look that fits best.
    pub fn score(&self, token: &[f32]) -> f32 {
        maximum(self.groups.iter().filter_map(|group| quantile(group.queries.iter().map(|q| dot(q, token)), 0.5)))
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
    let side = window * PATCH_PX;
    let room = PATCH_PX as f32 * if window > 3 { 0.5 } else { 0.15 };
    let centre = Point::new(side as f32 / 2.0 + views.jitter(room), side as f32 / 2.0 + views.jitter(room));
    let size = size
        * match look {
            Look::Same => 1.0 + views.jitter(0.15),
            Look::Pale | Look::Unstained => 0.85 + views.jitter(0.25),
            Look::Deep => 1.15 + views.jitter(0.25),
        };
    let pose = views.pose(centre, size * tokens_across() * PATCH_PX as f32);
    views.draw(side, pose, look)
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
