//! Glances: embeddings of a place that need no outline, and cost a small part of a look.

use exine_hw::Slide;
use exine_models::{Dino, Tokens};
use image::RgbImage;

use super::look::{fade_to_white, on_white};
use crate::Error;
use crate::geometry::{Bounds, Point};
use crate::picture::{Colour, Picture};
use crate::vector::{unit, weighted_sum};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Glance {
    /// A fortieth of a look's cost. It sees colour and build.
    Rough,
    /// A twelfth of a look's cost. It sees a grain's surface too.
    Fine,
}

impl Glance {
    pub const BOTH: [Self; 2] = [Self::Rough, Self::Fine];

    /// What it shows of an object about `diameter` across.
    pub fn area(centre: Point, diameter: f32) -> Bounds {
        Bounds::square(centre, 1.3 * diameter)
    }

    pub fn picture(self, slide: &dyn Slide, area: Bounds, ground: Colour) -> Result<RgbImage, Error> {
        let side = Dino::PATCH * if self == Self::Rough { 2 } else { 4 };
        let mut picture = on_white(&Picture::cut(slide, area, side, ground)?.pixels, ground);
        if self == Self::Fine {
            let middle = Point::new(side as f32 / 2.0, side as f32 / 2.0);
            let places = Point::grid(side as usize, side as usize);
            fade_to_white(&mut picture, places.map(|at| (at.distance(middle) / middle.x - 0.85) / 0.2));
        }
        Ok(picture)
    }

    /// A unit vector for each picture. They are all of one kind.
    pub fn embed(pictures: &[RgbImage], dino: &Dino) -> Result<Vec<Vec<f32>>, Error> {
        let pool = |tokens: Tokens| {
            let mean = weighted_sum(tokens.patches().chunks(Tokens::WIDTH).map(|patch| (1.0, patch)));
            unit([unit(tokens.cls().to_vec()), unit(mean)].concat())
        };
        Ok(dino.embed_early(pictures)?.into_iter().map(pool).collect())
    }
}
