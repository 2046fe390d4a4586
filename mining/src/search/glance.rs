//! A glance: the colour and roughness around a point of the screen, at a thousandth of a token's cost.

use image::RgbImage;

use crate::geometry::Point;
use crate::picture::Colour;

/// Zones around the point: how far each reaches in diameters, and how much it counts.
const ZONES: [(f32, f32); 3] = [(0.22, 1.0), (0.42, 0.7), (0.65, 0.4)];
/// Hue tells more than depth of stain, which varies from grain to grain.
const HUE_WEIGHT: f32 = 2.5;

pub(crate) type Glance = [f32; 4 * ZONES.len()];

/// `diameter` is the exemplar's in the picture's pixels.
pub(super) fn glance(picture: &RgbImage, at: Point, diameter: f32, ground: Colour) -> Glance {
    let reach = ZONES[ZONES.len() - 1].0 * diameter;
    let span = |middle: f32, end: u32| (middle - reach) as u32..end.min((middle + reach) as u32 + 1);
    // For each zone: pixels, the sums of each channel's share of the ground's light, and of the squared brightness.
    let mut sums = [[0.0f32; 5]; ZONES.len()];
    let scale = ground.map(|level| 1.0 / f32::from(level.max(1)));
    for y in span(at.y, picture.height()) {
        for x in span(at.x, picture.width()) {
            let squared = (x as f32 + 0.5 - at.x).powi(2) + (y as f32 + 0.5 - at.y).powi(2);
            let Some(zone) = ZONES.iter().position(|(reach, _)| squared < (reach * diameter).powi(2)) else { continue };
            let [r, g, b] = [0, 1, 2].map(|channel| f32::from(picture[(x, y)][channel]) * scale[channel]);
            let values = [1.0, r, g, b, ((r + g + b) / 3.0).powi(2)];
            sums[zone].iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
        }
    }
    let mut glance = Glance::default();
    for ((features, sums), (_, weight)) in glance.as_chunks_mut::<4>().0.iter_mut().zip(sums).zip(ZONES) {
        let [_, r, g, b, squared] = sums.map(|sum| sum / sums[0].max(1.0));
        let brightness = (r + g + b) / 3.0;
        let roughness = (squared - brightness * brightness).max(0.0).sqrt();
        *features =
            [brightness, HUE_WEIGHT * (r - g), HUE_WEIGHT * (b - g), 2.0 * roughness].map(|value| weight * value);
    }
    glance
}
