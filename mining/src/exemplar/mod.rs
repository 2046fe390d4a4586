//! The example grain: finding it in the user's crop, and drawing it anew in the ways that its kin may look.

mod views;

use exine_hw::{MemorySlide, Region};
use exine_models::Sam;
use image::{Rgb, RgbImage, imageops};
pub(crate) use views::{Look, View, Views};

use crate::geometry::{Bounds, Outline, Placement, Point};
use crate::picture::{Colour, Picture, difference, median_colour};
use crate::vector::{maximum, quantile};
use crate::walls::Walls;
use crate::{Error, ExemplarProblem, segment};

/// Below this a grain has no shape or texture to match, and the search would enlarge the slide without end.
const LEAST_DIAMETER_PX: u32 = 10;
/// Grey levels. Sensor noise stays below this once it is averaged, and an unstained grain's wall stays above.
const LEAST_CONTRAST: f32 = 3.0;
/// SAM outlines something even in noise or a slope of light. Those measured under 0.2, and real grains over 0.35.
const LEAST_WALL: f32 = 0.25;
const PICTURE_PX: u32 = 224;
/// Room around the crop, so that a grain cropped to its very edge still has a closed outline.
const PICTURE_SPAN: f32 = 1.5;

/// One grain as the user cropped it.
pub struct Exemplar {
    name: String,
    /// The crop on a square of its own ground colour.
    picture: RgbImage,
    /// The grain within `picture`.
    outline: Outline,
    ground: Colour,
    /// Slide pixels to one of `picture`'s.
    step: f32,
    /// How far the grain stands out from its ground, in grey levels.
    contrast: f32,
}

impl Exemplar {
    /// Outlines the grain in `crop`. `scale` is the number of slide pixels to one of the crop's, usually 1.
    pub fn new(name: &str, crop: &Region, scale: f32, sam: &Sam) -> Result<Self, Error> {
        let refuse = |problem| Error::Exemplar { name: name.to_owned(), problem };
        let (pixels, ground) = on_ground(crop).ok_or_else(|| refuse(ExemplarProblem::Blank))?;
        let whole = Bounds::of_size(pixels.width() as f32, pixels.height() as f32);
        let area = Bounds::square(whole.centre(), PICTURE_SPAN * whole.longer_side());
        let picture = Picture::cut(&MemorySlide::new(name, pixels, None), area, PICTURE_PX, ground)?;
        let cropped = picture.placement.bounds_to_picture(whole);
        if contrast(&picture.pixels, ground, 0.98, |point| cropped.contains(point)) < LEAST_CONTRAST {
            return Err(refuse(ExemplarProblem::Blank));
        }
        let outline = segment::outline_crops(sam, &[(&picture.pixels, cropped)])?.pop().flatten();
        let outline = outline.ok_or_else(|| refuse(ExemplarProblem::NoGrain))?;
        let contrast = contrast(&picture.pixels, ground, 0.8, |point| outline.contains(point));
        if contrast < LEAST_CONTRAST || wall(&picture.pixels, &outline, cropped) < LEAST_WALL {
            return Err(refuse(ExemplarProblem::NoGrain));
        }
        let step = picture.placement.step * scale;
        let exemplar = Self { name: name.to_owned(), picture: picture.pixels, outline, ground, step, contrast };
        if exemplar.diameter() < LEAST_DIAMETER_PX as f32 {
            return Err(refuse(ExemplarProblem::TooSmall { pixels: exemplar.diameter(), least: LEAST_DIAMETER_PX }));
        }
        Ok(exemplar)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether a good part of the grain differs from its ground in hue, and not only in brightness.
    pub(crate) fn has_colour(&self) -> bool {
        /// The spread between the channels' shares of the ground's light.
        const LEAST_TINT: f32 = 0.04;
        let pixels = Point::grid(PICTURE_PX as usize, PICTURE_PX as usize).zip(self.picture.pixels());
        let tints = pixels.filter(|(at, _)| self.outline.contains(*at)).map(|(_, pixel)| {
            let shares = [0, 1, 2].map(|channel| f32::from(pixel[channel]) / f32::from(self.ground[channel].max(1)));
            maximum(shares) + maximum(shares.map(|share| -share))
        });
        quantile(tints, 0.75).is_some_and(|tint| tint > LEAST_TINT)
    }

    pub(crate) fn ground(&self) -> Colour {
        self.ground
    }

    /// In the slide's pixels.
    pub fn diameter(&self) -> f32 {
        self.outline.diameter() * self.step
    }

    /// The crop on a square of its ground colour, and the grain's outline there, to show users what was understood.
    pub fn portrait(&self) -> (&RgbImage, &Outline) {
        (&self.picture, &self.outline)
    }
}

/// What the exemplars say together about the size, shape and visibility of the grains sought.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sought {
    /// The unit of length throughout mining: the geometric mean of the exemplars' diameters, in slide pixels.
    pub diameter: f32,
    pub smallest: f32,
    pub largest: f32,
    pub solidity: f32,
    pub elongation: f32,
    pub contrast: f32,
}

impl Sought {
    /// One taxon spans less than this. More means crops from another magnification.
    const WIDEST_RANGE: f32 = 3.0;

    /// No outline that mining draws is larger across than this.
    pub fn reach(&self) -> f32 {
        3.0 * self.length()
    }

    /// Of the largest exemplar, along its long axis.
    pub fn length(&self) -> f32 {
        self.largest * self.elongation.sqrt()
    }

    pub fn of(exemplars: &[Exemplar]) -> Result<Self, Error> {
        let least = |value: fn(&Exemplar) -> f32| exemplars.iter().map(value).fold(f32::INFINITY, f32::min);
        let largest = exemplars.iter().max_by(|a, b| a.diameter().total_cmp(&b.diameter())).ok_or(Error::NoExemplar)?;
        let smallest = least(Exemplar::diameter);
        let ratio = largest.diameter() / smallest;
        if ratio > Self::WIDEST_RANGE {
            return Err(Error::Exemplar { name: largest.name.clone(), problem: ExemplarProblem::OtherSize { ratio } });
        }
        Ok(Self {
            diameter: (exemplars.iter().map(|e| e.diameter().ln()).sum::<f32>() / exemplars.len() as f32).exp(),
            smallest,
            largest: largest.diameter(),
            solidity: least(|exemplar| exemplar.outline.solidity()),
            elongation: maximum(exemplars.iter().map(|exemplar| exemplar.outline.elongation())),
            contrast: least(|exemplar| exemplar.contrast),
        })
    }
}

/// The crop with its ground colour, which also replaces anything transparent. `None` if its middle is.
pub(crate) fn on_ground(crop: &Region) -> Option<(RgbImage, Colour)> {
    /// Stands in for the glass behind a grain that was cut out along its wall.
    const CLEAR_GLASS: Colour = [235; 3];
    let (width, height) = crop.pixels.dimensions();
    let colours = |is_at: fn(f32) -> bool| {
        let from_middle = |at: u32, size: u32| (at as f32 + 0.5) / size as f32 - 0.5;
        let is_taken = move |x, y| is_at(from_middle(x, width).hypot(from_middle(y, height))) && crop.is_scanned(x, y);
        crop.pixels.enumerate_pixels().filter(move |&(x, y, _)| is_taken(x, y)).map(|(_, _, pixel)| pixel.0)
    };
    let grain = median_colour(colours(|radius| radius < 0.25))?;
    // Outside the inscribed ellipse there is ground even in the tightest crop, but there may be other grains too.
    let corners = || colours(|radius| radius > 0.52);
    let unlike_grain = quantile(corners().map(|colour| f32::from(difference(colour, grain))), 0.75).unwrap_or(0.0);
    let clear = corners().filter(|&colour| f32::from(difference(colour, grain)) >= unlike_grain / 2.0);
    let ground = median_colour(clear).unwrap_or(CLEAR_GLASS);
    let pixels =
        RgbImage::from_fn(width, height, |x, y| if crop.is_scanned(x, y) { crop.pixels[(x, y)] } else { Rgb(ground) });
    Some((pixels, ground))
}

/// The evidence for a wall along the outline, at the scale that mining sees grains at.
fn wall(picture: &RgbImage, outline: &Outline, cropped: Bounds) -> f32 {
    const GRAIN_PX: f32 = 48.0;
    let side = ((PICTURE_PX as f32 * GRAIN_PX / outline.diameter()) as u32).min(PICTURE_PX);
    let placement = Placement::showing(Bounds::of_size(PICTURE_PX as f32, PICTURE_PX as f32), side);
    let mut walls = Walls::of(&imageops::resize(picture, side, side, imageops::FilterType::Triangle));
    // The crop's own border is an edge too, against the padding.
    walls.keep_within(placement.bounds_to_picture(cropped).grown(-2.0));
    walls.along(&outline.to_picture(placement))
}

/// A quantile of the difference from the ground, about as coarsely as the screen will see it.
fn contrast(picture: &RgbImage, ground: Colour, share: f32, counts: impl Fn(Point) -> bool) -> f32 {
    const COARSE_PX: u32 = 28;
    let coarse = imageops::thumbnail(picture, COARSE_PX, COARSE_PX);
    let placement = Placement::showing(Bounds::of_size(PICTURE_PX as f32, PICTURE_PX as f32), COARSE_PX);
    let cells = Point::grid(COARSE_PX as usize, COARSE_PX as usize).zip(coarse.pixels());
    let counted = cells.filter(|(cell, _)| counts(placement.to_frame(*cell)));
    quantile(counted.map(|(_, pixel)| f32::from(difference(pixel.0, ground))), share).unwrap_or(0.0)
}
